//! A model's own line and point meshes.
//!
//! A GPU draws these one pixel wide at any picture size, so they are drawn as overlay shapes instead.

use crate::base::color::Color;
use crate::compose::subject::Subject;
use crate::model::Topology;
use crate::render::draw::{Canvas, Marker, MeshDraw, Pen};
use glam::Vec4;

const LINE_WIDTH: f32 = 2.5;
const POINT_DIAMETER: f32 = 7.0;

pub fn draw(subject: &Subject, canvas: &mut Canvas) {
    for part in subject.shown.deformed.parts.iter().filter(|part| part.mesh.topology != Topology::Triangles) {
        draw_mesh(&subject.part_draw(part), canvas);
    }
}

fn draw_mesh(draw: &MeshDraw, canvas: &mut Canvas) {
    let place = |vertex: u32| draw.world_from_vertices.transform_point3(draw.vertices.positions[vertex as usize]);
    let vertices_per_element = if draw.mesh.topology == Topology::Lines { 2 } else { 1 };
    for element in draw.mesh.indices.chunks(vertices_per_element) {
        let tint = draw.mesh.colors.get(element[0] as usize).unwrap_or(&Vec4::ONE);
        let color = Color::from_linear((draw.material.base_color * *tint).with_w(1.0));
        let pen = Pen::new(color, LINE_WIDTH).when_hidden(0.0).plain();
        match *element {
            [from, to] => canvas.segments(pen, [[place(from), place(to)]]),
            _ => canvas.markers(pen, Marker::Disc, POINT_DIAMETER, [place(element[0])]),
        }
    }
}
