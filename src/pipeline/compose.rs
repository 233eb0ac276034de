//! An evaluated frame to a sheet of draw lists.

use crate::color::Color;
use crate::draw::{Canvas, DrawList, Label, Marker, MeshDraw, Panel, Pen, Sheet, pixel_scale};
use crate::eval::{Evaluator, Frame, Shot};
use crate::model::Topology;
use crate::overlay::{self, Graphs};
use crate::scene::Overlay;
use glam::{Vec2, Vec4};

/// A model's own lines and points, in pixels at 1080p.
const LINE_WIDTH: f32 = 2.5;
const POINT_DIAMETER: f32 = 7.0;

/// Turns a shot's frames into sheets, in any order.
pub struct Composer<'a> {
    shot: &'a Shot,
    evaluator: Evaluator<'a>,
    size: [u32; 2],
    /// The part of `size` that the camera fills.
    view_size: [u32; 2],
    graphs: Graphs,
    /// In place of the moving actors' own.
    overlays: Option<&'a [Overlay]>,
}

impl<'a> Composer<'a> {
    pub fn new(shot: &'a Shot) -> Self {
        Self {
            shot,
            evaluator: Evaluator::new(shot),
            size: shot.plan.size,
            view_size: shot.plan.view_size(),
            graphs: Graphs::new(shot),
            overlays: None,
        }
    }

    /// For the camera's picture alone, within a square of `side` pixels.
    pub fn thumbnails(shot: &'a Shot, side: u32, overlays: &'a [Overlay]) -> Self {
        let full = shot.plan.view_size();
        let size = full.map(|length| (length * side / full[0].max(full[1])).max(1));
        Self { size, view_size: size, overlays: Some(overlays), ..Self::new(shot) }
    }

    pub fn sheet(&mut self, number: i32) -> Sheet {
        let frame = self.evaluator.frame(number);
        let (list, mut labels) = camera_panel(self.shot, &frame, self.view_size, self.overlays);
        let mut panels = vec![Panel { list, corner: [0, 0], first_column: 0 }];
        if self.view_size != self.size {
            let (top, size) = (self.view_size[1], [self.size[0], self.size[1] - self.view_size[1]]);
            let mut canvas = Canvas::flat(size, pixel_scale(self.size));
            self.graphs.draw(number, &mut canvas);
            labels.extend(canvas.labels.drain(..).map(|label| Label { at: label.at + Vec2::Y * top as f32, ..label }));
            panels.push(Panel {
                list: DrawList::flat(size, Graphs::BACKGROUND, canvas),
                corner: [0, top],
                first_column: 0,
            });
        }
        Sheet { size: self.size, background: self.shot.plan.stage.background, panels, labels }
    }
}

fn camera_panel(shot: &Shot, frame: &Frame, size: [u32; 2], overlays: Option<&[Overlay]>) -> (DrawList, Vec<Label>) {
    let mut canvas = Canvas::new(frame.view, size);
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
    overlay::draw(shot, frame, overlays, &mut canvas);
    let (staging, plan) = (&shot.staging, &shot.plan);
    let list = DrawList {
        size,
        view: frame.view,
        background: plan.stage.background,
        floor: staging.floor,
        lighting: staging.lighting,
        meshes,
        shapes: canvas.shapes,
    };
    (list, canvas.labels)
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
