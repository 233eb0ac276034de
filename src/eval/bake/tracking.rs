//! The smoothed paths of the points that cameras follow and aim at. They come from the motion before holds.

use super::masses::MassCache;
use super::move_views::{MoveView, move_views};
use crate::base::math::{Aabb, mean_scale};
use crate::base::time::FrameRange;
use crate::eval::motion::{Motion, Posed};
use crate::scene::{Anchor, Plan};
use glam::{Affine3A, DVec3, Vec3};
use rayon::prelude::*;

/// In a range of motion, the camera's move from one part of the body to the next is smoothed over this many seconds.
const RANGE_OF_MOTION_SMOOTHING: f32 = 0.14;
/// The smoothing window ends at this many standard deviations, and at this many frames, which bounds the work.
const WINDOW_SIGMAS: f64 = 3.0;
const MAX_WINDOW_FRAMES: f64 = 2000.0;
/// Under this determinant the window holds only one frame, and no line can be fitted.
const MIN_DETERMINANT: f64 = 1e-9;

/// A smoothed value for each frame of some stretches of the shot. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Path(Vec<(FrameRange, Vec<Vec3>)>);

impl Path {
    /// A frame that was not tracked gets the value of an earlier one, or else the first.
    pub fn at(&self, frame: f64) -> Option<Vec3> {
        let frame = frame.round() as i32;
        let (frames, values) =
            self.0.get(self.0.partition_point(|(frames, _)| frames.first <= frame).saturating_sub(1))?;
        Some(values[frames.index(frame)])
    }
}

/// What a camera follows. A path that does not apply is empty.
#[derive(Clone, Debug, Default)]
pub struct TrackedPath {
    pub points: Path,
    /// For a range of motion, how many metres around the point must be in the picture, in each component.
    pub radii: Path,
    /// For a range of motion, the direction from the point to the camera.
    pub to_camera: Path,
}

/// Tracks points for one camera, over only the frames that it needs. So many cuts cost no more than one long take.
pub struct Tracker<'a> {
    pub plan: &'a Plan,
    pub motions: &'a [Motion],
    pub mass_cache: &'a MassCache,
    /// These lie in the shot, and are sorted by their first frames.
    pub needed: Vec<FrameRange>,
}

impl Tracker<'_> {
    /// The path of a joint. For a whole actor it is that of the centre of mass, or else of the bounds.
    /// `smoothing` is in seconds.
    pub fn anchor(&self, anchor: Anchor, smoothing: f32) -> Path {
        let motion = &self.motions[anchor.actor];
        let masses = if anchor.node.is_none() { self.mass_cache.masses(self.plan, &motion.actor).ok() } else { None };
        self.point(motion, smoothing, |posed| match (anchor.node, &masses) {
            (Some(node), _) => posed.node_position(node),
            (None, Some(masses)) => posed.world_from_model.transform_point3(masses.center(&posed.model_from_nodes)),
            (None, None) => Aabb::of(motion.outline(posed)).center(),
        })
    }

    pub fn point(&self, motion: &Motion, smoothing: f32, point_of: impl Fn(&Posed) -> Vec3 + Sync) -> Path {
        self.path(smoothing, |frame| point_of(&motion.posed(self.plan.still_pose().unwrap_or(frame).into())))
    }

    /// A view of whichever part of the body is being tested.
    pub fn range_of_motion(&self, motion: &Motion) -> TrackedPath {
        let Some(test) = &motion.actor.range_of_motion else { return TrackedPath::default() };
        let views = move_views(motion, test);
        let path = |value_of: &(dyn Fn(&MoveView, Affine3A) -> Vec3 + Sync)| {
            self.path(RANGE_OF_MOTION_SMOOTHING, |frame| {
                let (index, _) = test.progress_at(motion.clip_seconds(frame.into()));
                value_of(&views[index], motion.placement(frame.into()))
            })
        };
        TrackedPath {
            points: path(&|view, world_from_model| world_from_model.transform_point3(view.center)),
            radii: path(&|view, world_from_model| Vec3::splat(view.radius * mean_scale(&world_from_model.matrix3))),
            to_camera: path(&|view, world_from_model| {
                world_from_model.transform_vector3(view.to_camera).normalize_or(Vec3::Z)
            }),
        }
    }

    /// Each stretch is widened by the smoothing window, so its values are those of a path over the whole shot.
    fn path(&self, smoothing: f32, value_on: impl Fn(i32) -> Vec3 + Sync) -> Path {
        let shot = self.plan.frames;
        let radius = window_radius(self.plan, smoothing) as i32;
        let mut stretches: Vec<FrameRange> = Vec::new();
        for needed in &self.needed {
            let first = (needed.first - radius).max(shot.first);
            let last = (needed.last + radius).min(shot.last);
            match stretches.last_mut() {
                Some(earlier) if first <= earlier.last => earlier.last = earlier.last.max(last),
                _ => stretches.push(FrameRange { first, last }),
            }
        }
        let tracked = |frames: FrameRange| {
            let values: Vec<Vec3> = frames.iter().into_par_iter().map(&value_on).collect();
            (frames, smoothed(self.plan, &values, smoothing))
        };
        Path(stretches.into_iter().map(tracked).collect())
    }
}

/// How many frames to each side the smoothing reads.
fn window_radius(plan: &Plan, seconds: f32) -> usize {
    (WINDOW_SIGMAS * (f64::from(seconds) * plan.rate.fps())).min(MAX_WINDOW_FRAMES) as usize
}

/// Smooths one value a frame by local linear regression, with Gaussian weights whose standard deviation is `seconds`.
/// Unlike a moving average, this does not lag at the ends of the shot.
pub fn smoothed(plan: &Plan, values: &[Vec3], seconds: f32) -> Vec<Vec3> {
    let sigma = f64::from(seconds) * plan.rate.fps();
    let radius = window_radius(plan, seconds);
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
