//! Picks the frames on which a rig is judged. A fault is worst in an extreme pose, so most frames can be left out.

use super::subject::Subject;
use crate::character::anim::Pose;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A clip gives at most this many poses.
const MAX_POSES: usize = 48;
/// They are chosen from at most this many frames, so that memory does not grow with the shot.
const MAX_CANDIDATES: usize = 2000;
/// A pose is left out if no joint is this many radians from a pose that was chosen, and no morph differs as much.
const MIN_DIFFERENCE: f32 = 0.03;

/// The result is in rising order, and is not empty.
pub fn test_frames(subject: &Subject, frames: &[i32]) -> Vec<i32> {
    let motion = &subject.baked.motion;
    let Some(test) = &motion.actor.range_of_motion else { return most_different(subject, frames) };
    let mut fullest = BTreeMap::new();
    for &frame in frames {
        let (index, amount) = test.progress_at(motion.clip_seconds(frame.into()));
        let best = fullest.entry(index).or_insert((frame, amount));
        if amount > best.1 {
            *best = (frame, amount);
        }
    }
    fullest.into_values().map(|(frame, _)| frame).collect()
}

/// This is farthest-point sampling from the rest pose.
fn most_different(subject: &Subject, frames: &[i32]) -> Vec<i32> {
    let frames: Vec<i32> = frames.iter().copied().step_by(frames.len().div_ceil(MAX_CANDIDATES)).collect();
    let poses: Vec<Pose> = frames.par_iter().map(|&frame| subject.posed(frame).pose).collect();
    let skeleton = &subject.model().skeleton;
    let joints: Vec<usize> = skeleton.joints().filter(|&joint| skeleton.parent_joint(joint).is_some()).collect();
    let difference = |a: &Pose, b: &Pose| {
        let of_joint = |&joint: &usize| {
            let [a, b] = [a, b].map(|pose| pose.locals[joint]);
            let slide = a.translation.distance(b.translation) / a.translation.length().max(b.translation.length());
            a.rotation.angle_between(b.rotation).max(a.scale.distance(b.scale)).max(slide)
        };
        let of_morphs = a.morphs.iter().zip(&b.morphs).map(|(a, b)| (a - b).abs());
        joints.iter().map(of_joint).chain(of_morphs).map(|part| part * part).sum::<f32>().sqrt()
    };

    let mut last = &Pose::rest(subject.model());
    let mut gaps = vec![f32::MAX; poses.len()];
    let mut chosen = Vec::new();
    while chosen.len() < MAX_POSES {
        for (gap, pose) in gaps.iter_mut().zip(&poses) {
            *gap = gap.min(difference(pose, last));
        }
        let farthest = (0..gaps.len()).rev().max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])).unwrap_or(0);
        if gaps[farthest] < MIN_DIFFERENCE && !chosen.is_empty() {
            break;
        }
        chosen.push(frames[farthest]);
        last = &poses[farthest];
    }
    chosen.sort_unstable();
    chosen
}
