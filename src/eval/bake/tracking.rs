//! The smoothed paths of the points that cameras follow and aim at. They come from the motion before holds.

use super::masses::MassCache;
use crate::base::math::Aabb;
use crate::character::rigging::Bones;
use crate::eval::motion::Motion;
use crate::scene::{Anchor, Plan, Tracking};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// In a range of motion, the camera's move from one joint to the next is smoothed over this many seconds.
const RANGE_OF_MOTION_SMOOTHING: f32 = 0.14;
/// A close-up shows at least this share of the actor's size around its joint, so that the joint can be recognised.
const MIN_CLOSE_UP_RADIUS: f32 = 0.1;
/// The smoothing window ends at this many standard deviations, and at this many frames, which bounds the work.
const WINDOW_SIGMAS: f64 = 3.0;
const MAX_WINDOW_FRAMES: f64 = 2000.0;
/// Under this determinant the window holds only one frame, and no line can be fitted.
const MIN_DETERMINANT: f64 = 1e-9;

/// What a camera follows. Each list has one value for each frame of the shot, or is empty.
#[derive(Clone, Debug, Default)]
pub struct TrackedPath {
    pub points: Vec<Vec3>,
    /// For a close-up, how many metres around the point must be in the picture.
    pub radii: Vec<f32>,
    /// For a range of motion, the direction from the point to the camera.
    pub to_camera: Vec<Vec3>,
}

impl TrackedPath {
    /// `smoothing` is in seconds.
    pub fn new(plan: &Plan, motions: &[Motion], mass_cache: &MassCache, tracking: Tracking, smoothing: f32) -> Self {
        let path = |anchor: Anchor| anchor_path(plan, motions, mass_cache, anchor, smoothing);
        match tracking {
            Tracking::Follow(anchor) => Self { points: path(anchor), ..Self::default() },
            Tracking::Focus(actor, node) => {
                let motion = &motions[actor];
                let radius = joint_radius(plan, motion, &Bones::new(&motion.actor.model), node);
                let radius = radius.max(MIN_CLOSE_UP_RADIUS * motion.size(plan.frames.first));
                let points = path(Anchor { actor, node: Some(node) });
                Self { points, radii: vec![radius; plan.frames.count()], ..Self::default() }
            }
            Tracking::RangeOfMotion(actor) => Self::of_range_of_motion(plan, &motions[actor]),
        }
    }

    /// A close-up of whichever joint is being tested.
    fn of_range_of_motion(plan: &Plan, motion: &Motion) -> Self {
        let bones = Bones::new(&motion.actor.model);
        let mut points = Vec::new();
        let mut radii = Vec::new();
        let mut to_camera = Vec::new();
        for frame in plan.frames.iter() {
            let Some((test, _)) = motion.tested_joint(frame) else { continue };
            let posed = motion.posed(frame.into());
            points.push(posed.node_position(test.joint));
            radii.push(Vec3::splat(joint_radius(plan, motion, &bones, test.joint)));
            to_camera.push(posed.world_from_model.transform_vector3(test.to_camera).normalize_or(Vec3::Z));
        }
        let smooth = |values: &[Vec3]| smoothed(plan, values, RANGE_OF_MOTION_SMOOTHING);
        Self {
            points: smooth(&points),
            radii: smooth(&radii).into_iter().map(|radius| radius.x).collect(),
            to_camera: smooth(&to_camera),
        }
    }
}

/// The radius of the part of the body around a joint, in metres of the world.
fn joint_radius(plan: &Plan, motion: &Motion, bones: &Bones, joint: usize) -> f32 {
    let scale = motion.actor.scale.at(plan.frames.first).abs().max_element();
    bones.surroundings(&motion.actor.model.skeleton, joint) * scale
}

/// The smoothed position of a joint on each frame. For a whole actor it is the centre of mass, or else of the bounds.
pub fn anchor_path(
    plan: &Plan,
    motions: &[Motion],
    mass_cache: &MassCache,
    anchor: Anchor,
    smoothing: f32,
) -> Vec<Vec3> {
    let motion = &motions[anchor.actor];
    let masses = if anchor.node.is_none() { mass_cache.masses(plan, &motion.actor).ok() } else { None };
    let point = |frame: i32| {
        let posed = motion.posed(plan.still_pose().unwrap_or(frame).into());
        match (anchor.node, &masses) {
            (Some(node), _) => posed.node_position(node),
            (None, Some(masses)) => posed.world_from_model.transform_point3(masses.center(&posed.model_from_nodes)),
            (None, None) => Aabb::of(motion.outline(&posed)).center(),
        }
    };
    let points: Vec<Vec3> = plan.frames.iter().into_par_iter().map(point).collect();
    smoothed(plan, &points, smoothing)
}

/// Smooths one value a frame by local linear regression, with Gaussian weights whose standard deviation is `seconds`.
/// Unlike a moving average, this does not lag at the ends of the shot.
pub fn smoothed(plan: &Plan, values: &[Vec3], seconds: f32) -> Vec<Vec3> {
    let sigma = f64::from(seconds) * plan.rate.fps();
    let radius = (WINDOW_SIGMAS * sigma).min(MAX_WINDOW_FRAMES) as usize;
    let fitted = |at: usize| {
        // These are the weighted sums of 1, x, x², y and xy, where x is the offset in frames and y is the value.
        let [mut sum, mut sum_x, mut sum_xx] = [0.0; 3];
        let [mut sum_y, mut sum_xy] = [DVec3::ZERO; 2];
        for (other, value) in values.iter().enumerate().take(at + radius + 1).skip(at.saturating_sub(radius)) {
            let x = other as f64 - at as f64;
            let weight = (-0.5 * (x / sigma).powi(2)).exp();
            sum += weight;
            sum_x += weight * x;
            sum_xx += weight * x * x;
            sum_y += value.as_dvec3() * weight;
            sum_xy += value.as_dvec3() * weight * x;
        }
        let determinant = sum * sum_xx - sum_x * sum_x;
        if determinant > MIN_DETERMINANT {
            ((sum_y * sum_xx - sum_xy * sum_x) / determinant).as_vec3()
        } else {
            values[at]
        }
    };
    (0..values.len()).into_par_iter().map(fitted).collect()
}
