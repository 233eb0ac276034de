//! What a witness camera shows: the shot's own camera with its path and frustum, and how sticking moves each actor.

use crate::compose::palette::{ANIMATED, YELLOW};
use crate::eval::{Frame, Shot};
use crate::model::CameraView;
use crate::render::draw::{Canvas, Marker, Pen};
use glam::{Vec2, Vec3};

const CAMERA: Pen = Pen::new(YELLOW, 2.5);
/// The camera's path is drawn through at most this many frames.
const MAX_PATH_KNOTS: usize = 240;
/// The depth of the pyramid that stands for the camera, as a share of the subject's size.
const CAMERA_DEPTH: f32 = 0.3;

pub fn draw(shot: &Shot, frame: &Frame, canvas: &mut Canvas) {
    let frames = shot.plan.frames.sample(MAX_PATH_KNOTS);
    let path: Vec<Vec3> = frames.into_iter().map(|frame| shot.cameras.view(&shot.plan, frame).position()).collect();
    canvas.knotted_path(CAMERA.width(1.5), Marker::Disc, 5.0, &path);

    let view = shot.cameras.view(&shot.plan, frame.number);
    let near_depth = CAMERA_DEPTH * shot.staging.subject_size;
    let near = gate(&view, near_depth);
    canvas.segments(CAMERA, gate(&view, 0.0).into_iter().zip(near).map(Into::into));
    canvas.path(CAMERA, &near);
    canvas.legend("▣ the shot's camera", CAMERA.color);

    let faint = Pen::new(CAMERA.color.with_opacity(0.45), 1.4).plain();
    for (baked, shown) in shot.actors.iter().zip(&frame.actors).filter(|(baked, _)| baked.motion.actor.moves()) {
        let animated = baked.motion.anchor(&shown.deformed.posed);
        let displayed = shown.shown_from_posed.transform_point3(animated);
        let far = gate(&view, view.depth(displayed).max(near_depth));
        canvas.segments(faint, near.into_iter().zip(far).take(4).map(Into::into));
        canvas.path(faint, &far);
        canvas.markers(Pen::new(ANIMATED, 2.5).when_hidden(0.9), Marker::Ring, 14.0, [animated]);
        canvas.arrow(Pen::new(ANIMATED, 3.0).when_hidden(0.9), animated, displayed);
        canvas.legend("○ where the pose was struck", ANIMATED);
    }
}

/// The outline of the picture at `depth` metres ahead of the camera. The first corner is repeated to close it.
fn gate(view: &CameraView, depth: f32) -> [Vec3; 5] {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]];
    corners.map(|corner| view.unproject(Vec2::from(corner), depth))
}
