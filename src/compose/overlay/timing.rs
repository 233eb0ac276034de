//! The animator's timing aids: trails, onion skins, the exposure sheet, and the witnessed camera.

use super::{ANIMATED, Subject, TEXT};
use crate::base::color::Color;
use crate::eval::Shot;
use crate::model::{Alpha, CameraView, Material, Topology};
use crate::render::draw::{Canvas, LabelStyle, Marker, MeshDraw, Pen};
use glam::{Vec2, Vec3};
use std::sync::{Arc, LazyLock};

const TRAIL_COLORS: [u32; 6] = [0x4D_A8FF, 0xFF_B340, 0x7B_E08A, 0xE0_8AE8, 0x5F_E0C8, 0xF2_E863];
/// Before and after.
const ONION_COLORS: [Color; 2] = [Color::hex(0xFF_8A3C), Color::hex(0x3C_D6A0)];
/// The exposure sheet shows this many frames at most, round the playhead.
const SHEET_FRAMES: i32 = 60;

/// A knot a frame, larger on poses.
pub fn draw_trails(subject: &Subject, canvas: &mut Canvas) {
    let (baked, shot, trails) = (subject.baked, subject.shot, &subject.baked.motion.actor.trails);
    let frames: Vec<i32> = (subject.number - trails.frames..=subject.number + trails.frames)
        .filter(|&frame| shot.plan.frames.contains(frame))
        .collect();
    let poses: Vec<_> = frames
        .iter()
        .map(|&frame| if trails.on_screen { baked.displayed(shot, frame) } else { baked.motion.posed(frame.into()) })
        .collect();
    let joints = if trails.joints.is_empty() { baked.motion.ends() } else { trails.joints.clone() };
    for (&joint, rgb) in joints.iter().zip(TRAIL_COLORS.into_iter().cycle()) {
        let knots = frames.iter().zip(&poses).filter_map(|(&frame, posed)| {
            let (place, then) = (posed.node_position(joint), shot.cameras.view(&shot.plan, frame));
            let knot = if trails.on_screen {
                then.is_ahead(place).then(|| canvas.view.unproject(then.project(place), then.depth(place)))?
            } else {
                place
            };
            Some((knot, baked.poses.pose_frame(frame) == frame))
        });
        let knots: Vec<(Vec3, bool)> = knots.collect();
        let pen = Pen::new(Color::hex(rgb), 2.0).when_hidden(if trails.on_screen { 1.0 } else { 0.55 });
        canvas.knotted_path(pen, Marker::Disc, 5.5, &knots.iter().map(|knot| knot.0).collect::<Vec<_>>());
        if knots.iter().any(|knot| !knot.1) {
            canvas.markers(pen, Marker::Disc, 11.0, knots.iter().filter(|knot| knot.1).map(|knot| knot.0));
        }
        canvas.legend(format!("● {}", baked.motion.actor.model.skeleton.nodes()[joint].name), pen.color);
    }
}

/// The poses before and after, where they were struck, fainter the farther off they are.
pub fn onion_skins(subject: &Subject, canvas: &mut Canvas) -> Vec<MeshDraw> {
    static TINTS: LazyLock<[[Arc<Material>; 8]; 2]> = LazyLock::new(|| {
        let tint = |color: Color, step: usize| {
            Arc::new(Material {
                alpha: Alpha::Blend,
                ..Material::plain(color.linear().with_w(0.36 / (1.0 + 0.6 * step as f32)))
            })
        };
        ONION_COLORS.map(|color| std::array::from_fn(|step| tint(color, step)))
    });
    let (baked, now) = (subject.baked, subject.shown.pose_frame);
    let [before, after] = baked.motion.actor.onion;
    let sides: [Vec<i32>; 2] =
        [baked.poses.before(now).take(before).collect(), baked.poses.after(now).take(after).collect()];
    let mut draws = Vec::new();
    for ((frames, tints), (word, color)) in
        sides.iter().zip(&*TINTS).zip(["■ before", "■ after"].into_iter().zip(ONION_COLORS))
    {
        canvas.legend(word, color);
        for (figure, tint) in frames.iter().map(|&frame| baked.motion.deformed(frame)).zip(tints) {
            let solid = figure.parts.iter().filter(|part| part.mesh.topology == Topology::Triangles);
            draws.extend(solid.map(|part| MeshDraw {
                material: tint.clone(),
                ..super::mesh_draw(part, figure.posed.world_from_model)
            }));
        }
    }
    draws
}

/// The room that an exposure sheet takes, in pixels of a 1080p picture.
pub const SHEET_HEIGHT: f32 = 76.0;

/// A cell a pose, as long as its hold, with a playhead. `row` counts the sheets already drawn below it.
pub fn draw_exposure_sheet(subject: &Subject, row: usize, canvas: &mut Canvas) {
    let (shot, poses, scale, now) = (subject.shot.plan.frames, &subject.baked.poses, canvas.scale, subject.number);
    let count = SHEET_FRAMES.min((canvas.size.x / (26.0 * scale)) as i32).clamp(1, shot.count() as i32);
    let first = (now - count / 2).clamp(shot.first, shot.last + 1 - count);
    let (margin, bottom) =
        (20.0 * scale, canvas.size.y - canvas.margins[1] - (20.0 + SHEET_HEIGHT * row as f32) * scale);
    let (top, width) = (bottom - 34.0 * scale, canvas.size.x - 2.0 * margin);
    let x = |frame: f32| margin + width * ((frame - first as f32) / count as f32).clamp(0.0, 1.0);
    let on_top = |color: Color, width: f32| Pen::new(color, width).when_hidden(1.0).plain();
    let block = |canvas: &mut Canvas, color: Color, [left, right]: [f32; 2], grow: f32| {
        let corners = [
            (left - grow, top - grow),
            (right + grow, top - grow),
            (right + grow, bottom + grow),
            (left - grow, bottom + grow),
        ];
        canvas.fill(on_top(color, 1.0), &corners.map(|corner| canvas.at_pixel(corner.into())));
    };
    block(canvas, Color::hex(0x16_171A), [margin, margin + width], 4.0 * scale);
    let starts =
        [poses.pose_frame(first)].into_iter().chain(poses.after(first)).take_while(|&pose| pose < first + count);
    for pose in starts {
        let end = poses.after(pose).next().unwrap_or(shot.last + 1);
        let (span, is_now) = ([x(pose as f32) + 1.5 * scale, x(end as f32) - 1.5 * scale], (pose..end).contains(&now));
        block(canvas, if is_now { ANIMATED } else { Color::hex(0x4A_4F57) }, span, 0.0);
        let middle = Vec2::new(span[0].midpoint(span[1]), top.midpoint(bottom));
        canvas.label(
            (end - pose).to_string(),
            if is_now { Color::hex(0x10_1114) } else { TEXT },
            middle,
            Vec2::splat(0.5),
            19.0,
            LabelStyle::Bare,
        );
    }
    let head = x(now as f32 + 0.5);
    let pointer =
        [(head - 7.0 * scale, top - 9.0 * scale), (head + 7.0 * scale, top - 9.0 * scale), (head, top + 3.0 * scale)];
    canvas.fill(
        Pen::new(Color::hex(0xFF_D23F), 1.0).when_hidden(1.0),
        &pointer.map(|corner| canvas.at_pixel(corner.into())),
    );
    let name = if subject.shot.cast().len() > 1 { format!("{}: ", subject.shown.name) } else { String::new() };
    let anchor = Vec2::new((head - margin) / width, 1.0);
    canvas.label(
        format!("{name}frame {now}, pose {}", subject.shown.pose_frame),
        TEXT,
        Vec2::new(head, top - 11.0 * scale),
        anchor,
        18.0,
        LabelStyle::Boxed,
    );
}

/// The shot's camera with its path and its field of view, and a line along which each stuck pose is dragged.
pub fn draw_witnessed(shot: &Shot, frame: &crate::eval::Frame, canvas: &mut Canvas) {
    const CAMERA: Pen = Pen::new(Color::hex(0xFF_D23F), 2.5);
    let view: CameraView = shot.cameras.view(&shot.plan, frame.number);
    let size = shot.staging.subject_size;
    let gate = |depth: f32| {
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]
            .map(|corner| view.unproject(corner.into(), depth))
    };
    let path: Vec<Vec3> =
        shot.plan.frames.sample(240).into_iter().map(|frame| shot.cameras.view(&shot.plan, frame).position()).collect();
    canvas.knotted_path(CAMERA.width(1.5), Marker::Disc, 5.0, &path);
    let (eye, near) = (gate(0.0), gate(0.3 * size));
    canvas.segments(CAMERA, eye.into_iter().zip(near).map(Into::into));
    canvas.path(CAMERA, &near);
    canvas.legend("▣ the shot's camera", CAMERA.color);
    for (baked, shown) in shot.actors.iter().zip(&frame.actors).filter(|(baked, _)| baked.motion.actor.moves()) {
        let struck = baked.motion.anchor(&shown.deformed.posed);
        let (dragged, faint) =
            (shown.shown_from_posed.transform_point3(struck), Pen::new(CAMERA.color.with_opacity(0.45), 1.4).plain());
        let far = gate(view.depth(dragged).max(0.3 * size));
        canvas.segments(faint, near.into_iter().zip(far).take(4).map(Into::into));
        canvas.path(faint, &far);
        canvas.markers(Pen::new(ANIMATED, 2.5).when_hidden(0.9), Marker::Ring, 14.0, [struck]);
        canvas.arrow(Pen::new(ANIMATED, 3.0).when_hidden(0.9), struck, dragged);
        canvas.legend("○ where the pose was struck", ANIMATED);
    }
}
