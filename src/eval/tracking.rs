//! The smoothed paths of the points that cameras follow and aim at. They come from the motion before holds.

use super::Motion;
use super::physics::Scales;
use crate::base::math::Aabb;
use crate::character::rigging::Bones;
use crate::scene::{Anchor, Plan, Tracking};
use glam::Vec3;
use rayon::prelude::*;

/// Seconds that a camera takes to ease from one joint of a range of motion to the next.
const STAGE_EASE: f32 = 0.14;

/// For each frame of the shot.
#[derive(Debug, Default)]
pub struct Track {
    pub points: Vec<Vec3>,
    /// For a close-up: the metres round the point that must show.
    pub radii: Vec<f32>,
    /// For a range of motion: towards the camera.
    pub directions: Vec<Vec3>,
}

pub fn path(plan: &Plan, motions: &[Motion], scales: &Scales, anchor: Anchor, smoothing: f32) -> Vec<Vec3> {
    let motion = &motions[anchor.actor];
    let masses = anchor.node.is_none().then(|| scales.weigh(plan, &motion.actor).ok()).flatten();
    let point = |frame: i32| {
        let posed = motion.posed(plan.still_pose().unwrap_or(frame).into());
        match (anchor.node, &masses) {
            (Some(node), _) => posed.node_position(node),
            (None, Some(masses)) => posed.world_from_model.transform_point3(masses.center(&posed.model_from_nodes)),
            (None, None) => Aabb::of(motion.outline(&posed)).center(),
        }
    };
    smoothed(plan, &plan.frames.iter().into_par_iter().map(point).collect::<Vec<_>>(), smoothing)
}

pub fn track(plan: &Plan, motions: &[Motion], scales: &Scales, tracking: Tracking, smoothing: f32) -> Track {
    let scale = |actor: usize| motions[actor].actor.scale.at(plan.frames.first).abs().max_element();
    match tracking {
        Tracking::Follow(anchor) => {
            Track { points: path(plan, motions, scales, anchor, smoothing), ..Track::default() }
        }
        Tracking::Focus(actor, node) => {
            let model = &motions[actor].actor.model;
            let radius = (Bones::new(model).surroundings(&model.skeleton, node) * scale(actor))
                .max(0.1 * motions[actor].size(plan.frames.first));
            Track {
                points: path(plan, motions, scales, Anchor { actor, node: Some(node) }, smoothing),
                radii: vec![radius; plan.frames.count()],
                ..Track::default()
            }
        }
        Tracking::RangeOfMotion(actor) => {
            let (motion, model) = (&motions[actor], &motions[actor].actor.model);
            let bones = Bones::new(model);
            let aims = plan.frames.iter().filter_map(|frame| {
                let ((stage, _), posed) = (motion.tested_joint(frame)?, motion.posed(frame.into()));
                let radius = bones.surroundings(&model.skeleton, stage.joint) * scale(actor);
                Some((
                    posed.node_position(stage.joint),
                    Vec3::splat(radius),
                    posed.world_from_model.transform_vector3(stage.to_camera).normalize_or(Vec3::Z),
                ))
            });
            let (points, radii, directions): (Vec<_>, Vec<_>, Vec<_>) = aims.collect();
            let [points, radii, directions] =
                [points, radii, directions].map(|values| smoothed(plan, &values, STAGE_EASE));
            Track { points, radii: radii.into_iter().map(|radius| radius.x).collect(), directions }
        }
    }
}

/// A straight line fitted under a Gaussian of `seconds` round each frame. Unlike an average, it does not lag at the shot's ends.
pub fn smoothed(plan: &Plan, values: &[Vec3], seconds: f32) -> Vec<Vec3> {
    let sigma = f64::from(seconds) * plan.rate.fps();
    let reach = (3.0 * sigma).min(2000.0) as usize;
    let fitted = |at: usize| {
        let (mut moments, mut mean, mut trend) = ([0.0; 3], glam::DVec3::ZERO, glam::DVec3::ZERO);
        for (other, value) in values.iter().enumerate().take(at + reach + 1).skip(at.saturating_sub(reach)) {
            let offset = other as f64 - at as f64;
            let weight = (-0.5 * (offset / sigma).powi(2)).exp();
            moments = [moments[0] + weight, moments[1] + weight * offset, moments[2] + weight * offset * offset];
            (mean, trend) = (mean + value.as_dvec3() * weight, trend + value.as_dvec3() * weight * offset);
        }
        let determinant = moments[0] * moments[2] - moments[1] * moments[1];
        if determinant > 1e-9 { ((mean * moments[2] - trend * moments[1]) / determinant).as_vec3() } else { values[at] }
    };
    (0..values.len()).into_par_iter().map(fitted).collect()
}
