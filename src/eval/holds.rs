//! Where an actor's poses fall. They are counted over the whole shot, never from a chunk of it.

use super::Motion;
use super::camera::Cameras;
use crate::base::limits;
use crate::base::time::FrameRange;
use crate::character::anim::PoseFrames;
use crate::scene::{Plan, Poses};
use glam::{Vec2, Vec3};

/// A cut starts a new pose, so that no pose is dragged from one camera to another.
pub fn bake(plan: &Plan, cameras: &Cameras, motion: &Motion) -> PoseFrames {
    let shot = plan.frames;
    let poses: Vec<i32> = match &motion.actor.holds.poses {
        Poses::Pattern(pattern) => {
            // Handles do not change which frames of the cut are poses.
            let period = pattern.iter().map(|&length| u64::from(length)).sum::<u64>();
            let lead = (plan.handles as u64).next_multiple_of(period).min(limits::FRAME_NUMBER as u64);
            patterned(FrameRange { first: plan.cut().first - lead as i32, ..shot }, pattern).collect()
        }
        Poses::Ranges(ranges) => {
            let on_ones = shot.iter().filter(|&frame| ranges.iter().all(|(range, _)| !range.contains(frame)));
            ranges.iter().flat_map(|(range, pattern)| patterned(*range, pattern)).chain(on_ones).collect()
        }
        Poses::PerSecond(per_second) => {
            // Counting poses in f64 from the cut's start keeps 12 a second exact at 23.976.
            let step = |frame: i32| f64::from(per_second.at(frame)).min(plan.rate.fps()) / plan.rate.fps();
            let in_handle: f64 = (shot.first..plan.cut().first).map(step).sum();
            let counts = shot.iter().scan(1e-6 - in_handle, |count: &mut f64, frame| {
                let before = *count;
                *count += step(frame);
                Some((frame + 1, count.floor() > before.floor()))
            });
            counts.filter_map(|(frame, is_pose)| is_pose.then_some(frame)).collect()
        }
        Poses::Listed(poses) => poses.clone(),
        Poses::Keys(node) => motion.key_frames(*node, shot),
        Poses::Detected => motion.new_pose_frames(shot),
        &Poses::Automatic { longest, pixels } => automatic(plan, cameras, motion, longest as i32, pixels),
    };
    PoseFrames::new(shot, poses.into_iter().chain(plan.cuts.iter().map(|cut| cut.0)))
}

fn patterned(range: FrameRange, pattern: &[u32]) -> impl Iterator<Item = i32> {
    let starts = pattern
        .iter()
        .cycle()
        .scan(i64::from(range.first), |next, &length| Some(std::mem::replace(next, *next + i64::from(length))));
    starts.take_while(move |&frame| frame <= range.last.into()).map(|frame| frame as i32)
}

/// Holds a pose until a joint has moved `pixels` from it, as the pose's own camera sees it, or the motion reaches an extreme.
fn automatic(plan: &Plan, cameras: &Cameras, motion: &Motion, longest: i32, pixels: f32) -> Vec<i32> {
    let (size, ends) = (glam::UVec2::from(plan.view_size()).as_vec2(), motion.ends());
    let limit = pixels * crate::render::draw::picture_ratio(plan.size);
    let places = |frame: i32| {
        let posed = motion.posed(frame.into());
        let anchor = motion.anchor(&posed);
        ends.iter().map(|&node| posed.node_position(node)).chain([anchor]).collect::<Vec<Vec3>>()
    };
    let (mut poses, mut window) = (vec![plan.frames.first], [-1, 0, 1].map(|step| places(plan.frames.first + step)));
    let (mut pose, mut held) = (plan.frames.first, window[1].clone());
    for frame in plan.frames.iter().skip(1) {
        window.rotate_left(1);
        window[2] = places(frame + 1);
        let view = cameras.view(plan, pose);
        let moves = |from: &[Vec3], to: &[Vec3]| {
            from.iter().zip(to).map(|(&from, &to)| view.pixel(to, size) - view.pixel(from, size)).collect::<Vec<Vec2>>()
        };
        let (since, arriving, leaving) =
            (moves(&held, &window[1]), moves(&window[0], &window[1]), moves(&window[1], &window[2]));
        // An extreme is where whatever has moved most since the pose turns back, or comes to rest.
        let leader = (0..since.len()).max_by(|&a, &b| since[a].length().total_cmp(&since[b].length())).unwrap_or(0);
        let is_extreme = arriving[leader].length() > 0.01 && arriving[leader].dot(leaving[leader]) <= 0.0;
        if is_extreme || since[leader].length() > limit || frame - pose >= longest {
            (pose, held) = (frame, window[1].clone());
            poses.push(frame);
        }
    }
    poses
}
