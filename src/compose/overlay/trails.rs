//! The `trails` overlay: the motion trails of joints, with a knot on each frame and a larger one on each pose.

use crate::base::color::Color;
use crate::compose::palette::{GREEN, ORANGE, TEAL, VIOLET};
use crate::compose::subject::Subject;
use crate::eval::BakedActor;
use crate::model::CameraView;
use crate::render::draw::{Canvas, Marker, Pen};
use crate::scene::Overlay;
use glam::Vec3;

/// Blue and yellow discs are left to the centre of mass.
const COLORS: [Color; 6] = [VIOLET, ORANGE, GREEN, TEAL, Color::hex(0xFF_FFFF), Color::hex(0xFF_9FB4)];
const FRAME_DIAMETER: f32 = 5.5;
const POSE_DIAMETER: f32 = 11.0;

pub fn draw(subject: &Subject, canvas: &mut Canvas) {
    let &Subject { shot, baked, number, .. } = subject;
    let trails = &subject.actor().trails;
    let frames = (number - trails.frames..=number + trails.frames).filter(|&frame| shot.plan.frames.contains(frame));
    let pose =
        |frame: i32| if trails.on_screen { baked.displayed(shot, frame) } else { baked.motion.posed(frame.into()) };
    let poses: Vec<_> = frames.map(|frame| (frame, pose(frame))).collect();
    // A colour stands for one name in the whole shot, whichever actors have that joint.
    let mut names: Vec<&str> = Vec::new();
    for other in shot.actors.iter().filter(|other| other.motion.actor.overlays.contains(&Overlay::Trails)) {
        for (_, name) in trailed_joints(other) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }

    for (joint, name) in trailed_joints(baked) {
        let color = COLORS[names.iter().position(|&other| other == name).unwrap_or(0) % COLORS.len()];
        let mut knots = Vec::new();
        let mut pose_knots = Vec::new();
        for (frame, posed) in &poses {
            let mut knot = posed.node_position(joint);
            if trails.on_screen {
                let filmed_from = shot.cameras.view(&shot.plan, *frame);
                let Some(on_screen) = reproject(knot, &filmed_from, &canvas.view) else { continue };
                knot = on_screen;
            }
            knots.push(knot);
            if baked.poses.pose_frame(*frame) == *frame {
                pose_knots.push(knot);
            }
        }

        // A trail in screen space has no true depth, so the body does not dim it.
        let pen = if trails.on_screen { Pen::new(color, 2.0).when_hidden(1.0) } else { Pen::new(color, 2.0) };
        canvas.knotted_path(pen, Marker::Disc, FRAME_DIAMETER, &knots);
        // On ones every frame is a pose, and larger knots would say nothing.
        if pose_knots.len() < knots.len() {
            canvas.markers(pen, Marker::Disc, POSE_DIAMETER, pose_knots);
        }
        canvas.legend(format!("● {name}"), color);
    }
}

/// The index and the name of each joint that leaves a trail.
fn trailed_joints(baked: &BakedActor) -> Vec<(usize, &str)> {
    let actor = &baked.motion.actor;
    let joints = if actor.trails.joints.is_empty() { baked.motion.ends() } else { actor.trails.joints.clone() };
    joints.into_iter().map(|joint| (joint, actor.model.skeleton.nodes()[joint].name.as_str())).collect()
}

/// Gives the point that `to` sees on the same pixel as `from` sees `point`, or `None` if `point` is behind `from`.
fn reproject(point: Vec3, from: &CameraView, to: &CameraView) -> Option<Vec3> {
    from.is_ahead(point).then(|| to.unproject(from.project(point), from.depth(point)))
}
