//! Chooses the frames on which an actor takes a new pose. They are counted over the whole shot, so all chunks agree.

use super::camera::Cameras;
use crate::base::limits;
use crate::base::time::FrameRange;
use crate::character::anim::{Keyed, PoseFrames};
use crate::eval::motion::Motion;
use crate::render::draw::picture_ratio;
use crate::scene::{Attachment, Plan, Poses};
use glam::{UVec2, Vec2, Vec3};

/// Keeps rounding from delaying a pose that falls exactly on a frame.
const POSE_COUNT_TOLERANCE: f64 = 1e-6;
/// A joint that moves less than this many pixels in a frame is at rest.
const MIN_MOVE_PIXELS: f32 = 0.01;

/// The pose frames of each of `motions`.
pub fn pose_frames(plan: &Plan, cameras: &Cameras, motions: &[Motion]) -> Vec<PoseFrames> {
    let mut all = vec![PoseFrames::new(plan.frames, []); motions.len()];
    for index in plan.order.iter().copied().chain(plan.actors.len()..motions.len()) {
        all[index] = of_actor(plan, cameras, &motions[index], &all);
    }
    all
}

/// `others` has the pose frames of the actors that this one follows.
fn of_actor(plan: &Plan, cameras: &Cameras, motion: &Motion, others: &[PoseFrames]) -> PoseFrames {
    let shot = plan.frames;
    let poses: Vec<i32> = match &motion.actor.holds.poses {
        Poses::Pattern(pattern) => by_pattern(plan, pattern),
        Poses::Ranges(ranges) => {
            let on_ones = shot.iter().filter(|&frame| ranges.iter().all(|(range, _)| !range.contains(frame)));
            ranges.iter().flat_map(|(range, pattern)| repeat_pattern(*range, pattern)).chain(on_ones).collect()
        }
        Poses::PerSecond(per_second) => by_rate(plan, per_second),
        Poses::Listed(poses) => poses.clone(),
        Poses::Keys(node) => motion.key_frames(*node, shot),
        Poses::Detected => motion.new_pose_frames(shot),
        &Poses::Automatic { longest, pixels } => by_screen_motion(plan, cameras, motion, longest as i32, pixels),
        Poses::Like(leader) => others[*leader].as_slice().to_vec(),
        Poses::Carried => {
            let carrier = |frame: i32| motion.actor.carrier_on(frame).map(|carrier| &others[carrier.actor]);
            shot.iter().filter(|&frame| carrier(frame).is_none_or(|poses| poses.pose_frame(frame) == frame)).collect()
        }
    };
    let hand_overs = motion.actor.attachment.iter().flat_map(Attachment::hand_overs);
    // A cut starts a new pose, so that sticking never carries a pose from one camera to another.
    PoseFrames::new(shot, poses.into_iter().chain(hand_overs).chain(plan.cuts.iter().map(|cut| cut.0)))
}

/// The pattern starts a whole number of periods before the cut, so that handles do not change the cut's pose frames.
fn by_pattern(plan: &Plan, pattern: &[u32]) -> Vec<i32> {
    let period: u64 = pattern.iter().map(|&length| u64::from(length)).sum();
    let lead = (plan.handles as u64).next_multiple_of(period).min(limits::FRAME_NUMBER as u64);
    repeat_pattern(FrameRange { first: plan.cut().first - lead as i32, ..plan.frames }, pattern).collect()
}

/// The first frame of each hold in `range`. `pattern` gives the holds' lengths, and repeats.
fn repeat_pattern(range: FrameRange, pattern: &[u32]) -> impl Iterator<Item = i32> {
    let starts = pattern.iter().cycle().scan(i64::from(range.first), |next, &length| {
        let start = *next;
        *next += i64::from(length);
        Some(start)
    });
    starts.take_while(move |&frame| frame <= range.last.into()).map(|frame| frame as i32)
}

/// Poses are counted in `f64` from the start of the cut, so that 12 a second does not drift at 23.976 fps.
fn by_rate(plan: &Plan, per_second: &Keyed<f32>) -> Vec<i32> {
    let fps = plan.rate.fps();
    let poses_in = |frame: i32| f64::from(per_second.at(frame)).min(fps) / fps;
    let in_handle: f64 = (plan.frames.first..plan.cut().first).map(poses_in).sum();
    let mut count = POSE_COUNT_TOLERANCE - in_handle;
    let mut poses = Vec::new();
    for frame in plan.frames.iter() {
        let before = count;
        count += poses_in(frame);
        if count.floor() > before.floor() {
            poses.push(frame + 1);
        }
    }
    poses
}

/// Holds a pose until a joint has moved `pixels` from it, the motion reaches an extreme, or `max_length` frames pass.
/// Motion is measured through the camera of the pose's own frame, so that a camera move does not count.
fn by_screen_motion(plan: &Plan, cameras: &Cameras, motion: &Motion, max_length: i32, pixels: f32) -> Vec<i32> {
    let size = UVec2::from(plan.view_size()).as_vec2();
    let max_pixels = pixels * picture_ratio(plan.size);
    let ends = motion.ends();
    let points_on = |frame: i32| -> Vec<Vec3> {
        let posed = motion.posed(frame.into());
        ends.iter().map(|&node| posed.node_position(node)).chain([motion.anchor(&posed)]).collect()
    };
    let mut pose_frame = plan.frames.first;
    let mut poses = vec![pose_frame];
    let mut current = points_on(pose_frame);
    let mut next = points_on(pose_frame + 1);
    let mut held = current.clone();
    for frame in plan.frames.iter().skip(1) {
        let previous = current;
        current = next;
        next = points_on(frame + 1);
        let view = cameras.view(plan, pose_frame);
        let on_screen = |from: Vec3, to: Vec3| -> Vec2 { view.pixel(to, size) - view.pixel(from, size) };
        let drift = |index: usize| on_screen(held[index], current[index]).length();
        // An extreme is where the point that has moved furthest from the pose turns back or stops.
        let leader = (0..held.len()).max_by(|&a, &b| drift(a).total_cmp(&drift(b))).unwrap_or(0);
        let arriving = on_screen(previous[leader], current[leader]);
        let leaving = on_screen(current[leader], next[leader]);
        let is_extreme = arriving.length() > MIN_MOVE_PIXELS && arriving.dot(leaving) <= 0.0;
        if is_extreme || drift(leader) > max_pixels || frame - pose_frame >= max_length {
            pose_frame = frame;
            held.clone_from(&current);
            poses.push(frame);
        }
    }
    poses
}
