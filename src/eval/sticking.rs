//! How a held pose is dragged with the camera, what that cures, and what it costs.

use super::camera::Cameras;
use super::{BakedActor, Motion, Posed, Shot};
use crate::base::math::rotation_of;
use crate::base::time::{FrameRange, FrameSet};
use crate::model::View;
use crate::scene::{Plan, Stick};
use glam::{Affine3A, Mat3A, Quat, Vec2, Vec3, Vec3A};

/// A hand or foot that moves less than this, in body sizes a second, is planted.
const PLANTED: f32 = 0.15;

/// What holding does on one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strobe {
    /// How far the actor slips on screen since the last frame, beyond what it would do on 1s.
    pub pixels: f32,
    /// How far a planted hand or foot is from where it was planted, in metres.
    pub slip: f32,
}

/// Takes every point to the one that `now` shows at the pixel and depth where `then` showed it. Without a
/// zoom that is world_from_camera(now) × camera_from_world(then).
fn with_camera(then: &View, now: &View) -> Affine3A {
    let zoom = now.projection.half_extent / then.projection.half_extent;
    let shift = Vec3A::from((now.projection.center - zoom * then.projection.center).extend(0.0));
    let mut lens = Affine3A::from_scale(zoom.extend(1.0));
    match now.projection.orthographic {
        true => lens.translation = shift,
        false => lens.matrix3.z_axis -= shift,
    }
    now.world_from_camera * lens * then.camera_from_world()
}

/// The move that sticks a pose; `None` where it stays in the world.
fn drag(
    plan: &Plan,
    cameras: &Cameras,
    motion: &Motion,
    posed: &Posed,
    [pose_frame, frame]: [i32; 2],
) -> Option<Affine3A> {
    let holds = &motion.actor.holds;
    let [then, now] = [pose_frame, frame].map(|frame| cameras.view(plan, frame));
    let strength = holds.strength.at(frame);
    if then == now || strength == 0.0 || holds.stick_frames.as_ref().is_some_and(|frames| !frames.contains(frame)) {
        return None;
    }
    let (whole, anchor) = (with_camera(&then, &now), motion.anchor(posed));
    if holds.stick == Stick::Translation {
        // Going deeper as the lens zooms in keeps its size on screen as well as its place.
        let zoom = if now.projection.orthographic {
            1.0
        } else {
            then.projection.half_extent.x / now.projection.half_extent.x
        };
        let depth = then.depth(anchor);
        let place = if depth > 1e-4 {
            now.unproject(then.project(anchor), depth * zoom)
        } else {
            whole.transform_point3(anchor)
        };
        return Some(Affine3A::from_translation((place - anchor) * strength));
    }
    if strength == 1.0 {
        return Some(whole);
    }
    let turn = rotation_of(&whole.matrix3);
    let stretch = Mat3A::IDENTITY * (1.0 - strength) + Mat3A::from_quat(turn.inverse()) * whole.matrix3 * strength;
    let matrix3 = Mat3A::from_quat(Quat::IDENTITY.slerp(turn, strength)) * stretch;
    Some(Affine3A {
        matrix3,
        translation: (anchor.lerp(whole.transform_point3(anchor), strength) - matrix3 * anchor).into(),
    })
}

impl BakedActor {
    /// Carries a held pose to where it shows on `frame`: with the body's travel, or stuck to the camera.
    pub fn carried(&self, shot: &Shot, posed: &Posed, pose_frame: i32, frame: i32) -> Option<Affine3A> {
        let (motion, holds) = (&self.motion, &self.motion.actor.holds);
        if frame == pose_frame {
            return None;
        }
        if holds.root_on_ones {
            let now = motion.posed(frame.into());
            let placed = now.world_from_model * crate::base::math::inverse_or_identity(&posed.world_from_model);
            return Some(
                Affine3A::from_translation(motion.anchor(&now) - placed.transform_point3(motion.anchor(posed)))
                    * placed,
            );
        }
        let sticks = match holds.stick {
            Stick::None => false,
            Stick::Auto => self.strobing_holds.iter().any(|range| range.contains(frame)),
            Stick::Camera | Stick::Translation => true,
        };
        sticks.then(|| drag(&shot.plan, &shot.cameras, motion, posed, [pose_frame, frame])).flatten()
    }

    /// `as_displayed` takes sticking into account; without it, this is what there is to cure.
    pub fn strobe(&self, shot: &Shot, frame: i32, as_displayed: bool) -> Strobe {
        let (motion, plan, pose_frame) = (&self.motion, &shot.plan, self.poses.pose_frame(frame));
        if pose_frame == frame || plan.turntable.is_some() {
            return Strobe::default();
        }
        let posed = motion.posed(pose_frame.into());
        let carried =
            |frame: i32| self.carried(shot, &posed, pose_frame, frame).filter(|_| as_displayed).unwrap_or_default();
        let size = glam::UVec2::from(plan.view_size()).as_vec2();
        let step = |place: &dyn Fn(i32) -> Vec3| {
            let [before, now] = [frame - 1, frame].map(|frame| {
                Some((shot.cameras.view(plan, frame), place(frame))).filter(|(view, place)| view.is_ahead(*place))
            });
            before
                .zip(now)
                .map_or(Vec2::ZERO, |(before, now)| now.0.pixel(now.1, size) - before.0.pixel(before.1, size))
        };
        let held = step(&|frame| carried(frame).transform_point3(motion.anchor(&posed)));
        // In a clip that is itself stepped, the motion on 1s is the straight line to its next pose.
        let next = self.poses.after(pose_frame).next().unwrap_or(frame);
        let (from, to) = (motion.anchor(&posed), motion.anchor(&motion.posed(next.into())));
        let on_ones = step(&|frame| from.lerp(to, (frame - pose_frame) as f32 / (next - pose_frame) as f32));
        let pixels = (held.length() - on_ones.dot(held.normalize_or_zero()).max(0.0)).max(0.0);

        Strobe { pixels, slip: self.slip(shot, pose_frame, carried(frame)) }
    }

    /// How far `drag` moves the hands and feet that are planted during a hold, in metres.
    fn slip(&self, shot: &Shot, pose_frame: i32, drag: Affine3A) -> f32 {
        let (motion, next) = (&self.motion, self.poses.after(pose_frame).next().unwrap_or(shot.plan.frames.last));
        let [posed, later] = [pose_frame, next].map(|frame| motion.posed(frame.into()));
        let reach = PLANTED * motion.size(pose_frame) * shot.plan.rate.seconds(next - pose_frame) as f32;
        let places =
            motion.contact_joints().into_iter().map(|node| (posed.node_position(node), later.node_position(node)));
        places
            .filter(|(now, later)| now.distance(*later) < reach)
            .map(|(place, _)| drag.transform_point3(place).distance(place))
            .fold(0.0, f32::max)
    }

    /// The slip that sticking fully to the camera would cause on a frame.
    pub fn price_of_sticking(&self, shot: &Shot, frame: i32) -> f32 {
        let pose_frame = self.poses.pose_frame(frame);
        let [then, now] = [pose_frame, frame].map(|frame| shot.cameras.view(&shot.plan, frame));
        self.slip(shot, pose_frame, with_camera(&then, &now))
    }

    /// The runs of holds in which the actor slips by more than the scene's threshold.
    pub fn strobing(&self, shot: &Shot, as_displayed: bool) -> Vec<FrameRange> {
        let (plan, poses) = (&shot.plan, self.poses.as_slice());
        let least = plan.physics.thresholds.strobe * crate::render::draw::picture_ratio(plan.size);
        let holds =
            poses.iter().zip(poses[1..].iter().copied().chain([plan.frames.last + 1])).map(|(&pose, next)| pose..next);
        let frames = holds
            .filter(|hold| hold.clone().any(|frame| self.strobe(shot, frame, as_displayed).pixels > least))
            .flatten();
        let mut runs: Vec<FrameRange> = FrameSet::collect(frames).map_or(Vec::new(), |frames| frames.runs().collect());
        // A few poses on 1s between two runs do not make them two faults.
        runs.dedup_by(|next, kept| {
            let is_near = (kept.last + 1..next.first).all(|frame| self.poses.pose_frame(frame) == frame)
                && next.first - kept.last <= 4;
            kept.last = if is_near { next.last } else { kept.last };
            is_near
        });
        runs
    }
}
