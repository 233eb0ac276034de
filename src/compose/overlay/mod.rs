//! The actors as they are drawn, and what is drawn over them. Animated is blue with discs; physically right is red with diamonds.

mod balance;
mod ballistic;
mod burn_in;
mod cards;
mod graph;
mod look;
mod mass;
mod momentum;
mod posing;
mod skeleton;
mod skin;
mod timing;
mod tokens;
mod turntable;

pub use burn_in::BurnIns;
pub use cards::{ContactSheetBuilder, slate};
pub use graph::Graphs;
pub use turntable::reference_balls;

use crate::base::color::Color;
use crate::base::escape::figure;
use crate::character::deform::DeformedPart;
use crate::eval::{ActorFrame, BakedActor, Frame, Shot};
use crate::model::Topology;
use crate::physics::Dynamics;
use crate::render::draw::{Canvas, Marker, MeshDraw, Pen};
use crate::scene::{Overlay, Role};
use glam::{Affine3A, Vec2, Vec3, Vec4};

const ANIMATED: Color = Color::hex(0x4D_A8FF);
const PHYSICAL: Color = Color::hex(0xFF_5A4A);
const TEXT: Color = Color::hex(0xEC_EEF0);

/// One actor on one frame, as an overlay sees it.
struct Subject<'a> {
    shot: &'a Shot,
    baked: &'a BakedActor,
    shown: &'a ActorFrame,
    overlays: &'a [Overlay],
    /// The frame, which may hold an earlier one's pose.
    number: i32,
}

impl Subject<'_> {
    fn dynamics(&self) -> Option<&Dynamics> {
        self.baked.dynamics(self.shot).ok()
    }

    /// Of the pose that is displayed, where it is displayed.
    fn center_of_mass(&self, dynamics: &Dynamics) -> Vec3 {
        self.shown
            .world_from_model()
            .transform_point3(dynamics.masses.center(&self.shown.deformed.posed.model_from_nodes))
    }
}

enum Painter {
    Plain(fn(&Subject, &mut Canvas)),
    Physical(fn(&Subject, &Dynamics, &mut Canvas)),
}

/// In the order of drawing, so that markers lie over lines however the scene lists them.
const LAYERS: [(Overlay, Painter); 11] = [
    (Overlay::Inertia, Painter::Physical(mass::draw_inertia)),
    (Overlay::Skeleton, Painter::Plain(skeleton::draw)),
    (Overlay::Puppet, Painter::Plain(posing::draw_puppet)),
    (Overlay::Ik, Painter::Plain(posing::draw_handles)),
    (Overlay::Trails, Painter::Plain(timing::draw_trails)),
    (Overlay::Balance, Painter::Physical(balance::draw)),
    (Overlay::CenterOfMass, Painter::Physical(mass::draw_path)),
    (Overlay::Ballistic, Painter::Physical(ballistic::draw_flights)),
    (Overlay::LinearMomentum, Painter::Physical(momentum::draw_linear)),
    (Overlay::AngularMomentum, Painter::Physical(momentum::draw_angular)),
    (Overlay::CenterOfMass, Painter::Physical(mass::draw_center)),
];

/// Draws the frame's overlays, and gives its triangle meshes. `forced` replaces the overlays of every actor that moves.
pub fn draw(shot: &Shot, frame: &Frame, forced: Option<&[Overlay]>, canvas: &mut Canvas) -> Vec<MeshDraw> {
    draw_ground_line(shot, frame.number, canvas);
    turntable::draw(shot, canvas);
    ballistic::draw_planned(&shot.plan.arcs, canvas);
    let (mut meshes, mut sheets) = (Vec::new(), 0);
    for (baked, shown) in shot.actors.iter().zip(&frame.actors) {
        let actor = &baked.motion.actor;
        let overlays = forced.filter(|_| actor.moves() && actor.role == Role::Cast).unwrap_or(&actor.overlays);
        let subject = Subject { shot, baked, shown, overlays, number: frame.number };
        meshes.extend(actor_meshes(&subject, canvas));
        if overlays.contains(&Overlay::Onion) {
            meshes.extend(timing::onion_skins(&subject, canvas));
        }
        for (_, painter) in LAYERS.iter().filter(|(overlay, _)| overlays.contains(overlay)) {
            match painter {
                Painter::Plain(draw) => draw(&subject, canvas),
                Painter::Physical(draw) => {
                    subject.dynamics().into_iter().for_each(|dynamics| draw(&subject, dynamics, canvas))
                }
            }
        }
        if overlays.contains(&Overlay::Exposure) {
            timing::draw_exposure_sheet(&subject, sheets, canvas);
            sheets += 1;
        }
        if let Some((stage, is_twisting)) = baked.motion.tested_joint(frame.number).filter(|_| forced.is_none()) {
            canvas.legend(
                format!(
                    "{}: {}",
                    actor.model.skeleton.nodes()[stage.joint].name,
                    if is_twisting { "twist" } else { "bend" }
                ),
                TEXT,
            );
        }
        match actor.role {
            Role::Ghost => canvas.legend("■ corrected", PHYSICAL),
            _ if actor.role == Role::Reference || actor.reference.is_some() => draw_height(&subject, canvas),
            _ => {}
        }
    }
    if shot.cameras.witness_view(&shot.plan, frame.number).is_some() {
        timing::draw_witnessed(shot, frame, canvas);
    }
    meshes
}

fn mesh_draw(part: &DeformedPart, world_from_model: Affine3A) -> MeshDraw {
    let world_from_vertices = world_from_model * part.model_from_vertices;
    MeshDraw {
        clockwise: part.is_clockwise(&world_from_vertices),
        ..MeshDraw::new(part.mesh.clone(), part.vertices.clone(), world_from_vertices)
    }
}

fn actor_meshes(subject: &Subject, canvas: &mut Canvas) -> Vec<MeshDraw> {
    let mut draws = Vec::new();
    for part in &subject.shown.deformed.parts {
        let mut draw =
            MeshDraw { sinks_into_floor: !subject.shown.is_stuck, ..mesh_draw(part, subject.shown.world_from_model()) };
        draw.material = subject.baked.motion.actor.material.clone().unwrap_or(draw.material);
        match part.mesh.topology {
            Topology::Triangles => draws.push((part, draw)),
            Topology::Lines | Topology::Points => draw_wire_mesh(&draw, canvas),
        }
    }
    look::apply(subject, &mut draws);
    skin::dress(subject, &mut draws, canvas);
    draws.into_iter().map(|(_, draw)| draw).collect()
}

/// A device's own lines and points are one pixel wide at any picture size, so a model's are drawn as shapes.
fn draw_wire_mesh(draw: &MeshDraw, canvas: &mut Canvas) {
    let place = |vertex: u32| draw.world_from_vertices.transform_point3(draw.vertices.positions[vertex as usize]);
    for element in draw.mesh.indices.chunks(if draw.mesh.topology == Topology::Lines { 2 } else { 1 }) {
        let tint = draw.mesh.colors.get(element[0] as usize).unwrap_or(&Vec4::ONE);
        let pen =
            Pen::new(Color::from_linear((draw.material.base_color * *tint).with_w(1.0)), 2.5).when_hidden(0.0).plain();
        match *element {
            [from, to] => canvas.segments(pen, [[place(from), place(to)]]),
            _ => canvas.markers(pen, Marker::Disc, 7.0, [place(element[0])]),
        }
    }
}

/// Seen edge-on without perspective, the floor is only a line.
fn draw_ground_line(shot: &Shot, frame: i32, canvas: &mut Canvas) {
    let (view, up) = (canvas.view, shot.plan.stage.floor_tilt * Vec3::Y);
    if let Some(floor) = shot
        .staging
        .floor(&shot.plan, frame)
        .filter(|_| view.projection.orthographic && view.forward().dot(up).abs() < 1e-3)
    {
        let (middle, across) = (
            view.position() - up * (view.position() - Vec3::Y * floor.height).dot(up),
            view.forward().cross(up) * 2.0 * view.projection.half_extent.length(),
        );
        canvas.segments(Pen::new(Color::hex(0x8A_8F97), 2.0).plain(), [[middle - across, middle + across]]);
    }
}

fn draw_height(subject: &Subject, canvas: &mut Canvas) {
    let (motion, first) = (&subject.baked.motion, subject.shot.plan.frames.first);
    let bounds = crate::base::math::Aabb::of(motion.outline(&subject.shown.deformed.posed));
    let height = if motion.actor.role == Role::Reference { bounds.size().y } else { motion.size(first) };
    let top = subject.shown.shown_from_posed.transform_point3(bounds.center().with_y(bounds.max.y));
    canvas.callout(format!("{} {height:.2} m", motion.actor.name), TEXT, top, Vec2::NEG_Y);
}
