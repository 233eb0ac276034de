//! The `trails` overlay: the motion trails of joints, with a knot on each frame and a larger one on each pose.

use crate::base::color::Color;
use crate::compose::palette::{ANIMATED, GREEN, ORANGE, TEAL, VIOLET};
use crate::compose::subject::Subject;
use crate::model::CameraView;
use crate::render::draw::{Canvas, Marker, Pen};
use glam::Vec3;

const COLORS: [Color; 6] = [ANIMATED, ORANGE, GREEN, VIOLET, TEAL, Color::hex(0xF2_E863)];
const FRAME_DIAMETER: f32 = 5.5;
const POSE_DIAMETER: f32 = 11.0;

pub fn draw(subject: &Subject, canvas: &mut Canvas) {
    let &Subject { shot, baked, number, .. } = subject;
    let trails = &subject.actor().trails;
    let frames = (number - trails.frames..=number + trails.frames).filter(|&frame| shot.plan.frames.contains(frame));
    let pose =
        |frame: i32| if trails.on_screen { baked.displayed(shot, frame) } else { baked.motion.posed(frame.into()) };
    let poses: Vec<_> = frames.map(|frame| (frame, pose(frame))).collect();
    let joints = if trails.joints.is_empty() { baked.motion.ends() } else { trails.joints.clone() };

    for (joint, color) in joints.into_iter().zip(COLORS.into_iter().cycle()) {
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
        canvas.legend(format!("● {}", subject.actor().model.skeleton.nodes()[joint].name), color);
    }
}

/// Gives the point that `to` sees on the same pixel as `from` sees `point`, or `None` if `point` is behind `from`.
fn reproject(point: Vec3, from: &CameraView, to: &CameraView) -> Option<Vec3> {
    from.is_ahead(point).then(|| to.unproject(from.project(point), from.depth(point)))
}
