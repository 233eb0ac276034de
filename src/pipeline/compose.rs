//! An evaluated frame to a draw list.

use crate::color::Color;
use crate::draw::{Canvas, DrawList, Marker, MeshDraw, Pen};
use crate::eval::{Frame, Shot};
use crate::model::Topology;
use crate::overlay;
use glam::Vec4;

/// A model's own lines and points, in pixels at 1080p.
const LINE_WIDTH: f32 = 2.5;
const POINT_DIAMETER: f32 = 7.0;

pub fn compose(shot: &Shot, frame: &Frame) -> DrawList {
    let mut canvas = Canvas::new(frame.view, shot.plan.size);
    let mut meshes = Vec::new();
    for (baked, actor) in shot.actors.iter().zip(&frame.actors) {
        for part in &actor.figure.parts {
            let world_from_vertices = actor.world_from_model() * part.model_from_vertices;
            let draw = MeshDraw {
                mesh: part.mesh.clone(),
                vertices: part.vertices.clone(),
                material: baked.motion.actor.material.as_ref().unwrap_or(&part.mesh.material).clone(),
                world_from_vertices,
                clockwise: part.is_clockwise(&world_from_vertices),
                sinks_into_floor: !actor.is_dragged,
            };
            match part.mesh.topology {
                Topology::Triangles => meshes.push(draw),
                Topology::Lines | Topology::Points => draw_wire_mesh(&draw, &mut canvas),
            }
        }
    }
    overlay::draw(shot, frame, &mut canvas);
    let (staging, plan) = (&shot.staging, &shot.plan);
    DrawList {
        size: plan.size,
        view: frame.view,
        background: plan.stage.background,
        floor: staging.floor,
        lighting: staging.lighting,
        meshes,
        shapes: canvas.shapes,
    }
}

/// A device's own lines and points are one pixel wide at any picture size, so these are drawn as shapes.
fn draw_wire_mesh(draw: &MeshDraw, canvas: &mut Canvas) {
    let place = |vertex: u32| draw.world_from_vertices.transform_point3(draw.vertices.positions[vertex as usize]);
    for element in draw.mesh.indices.chunks(if draw.mesh.topology == Topology::Lines { 2 } else { 1 }) {
        let tint = draw.mesh.colors.get(element[0] as usize).unwrap_or(&Vec4::ONE);
        let pen = Pen::new(Color::from_linear((draw.material.base_color * *tint).with_w(1.0)), LINE_WIDTH)
            .when_hidden(0.0)
            .plain();
        match *element {
            [from, to] => canvas.segments(pen, [[place(from), place(to)]]),
            _ => canvas.markers(pen, Marker::Disc, POINT_DIAMETER, [place(element[0])]),
        }
    }
}
