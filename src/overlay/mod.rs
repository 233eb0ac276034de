//! What is drawn over the actors. Animated is blue with discs; physically right is red with diamonds.

mod balance;
mod ballistic;
mod graph;
mod mass;
mod momentum;
mod skeleton;

pub use graph::Graphs;

use crate::color::Color;
use crate::draw::Canvas;
use crate::escape::figure;
use crate::eval::{ActorFrame, BakedActor, Frame, Shot};
use crate::physics::Dynamics;
use crate::scene::{Overlay, Role};
use glam::{Vec2, Vec3};

const ANIMATED: Color = Color::hex(0x4D_A8FF);
const PHYSICAL: Color = Color::hex(0xFF_5A4A);
const TEXT: Color = Color::hex(0xEC_EEF0);

/// One actor on one frame, as an overlay sees it.
struct Subject<'a> {
    shot: &'a Shot,
    baked: &'a BakedActor,
    shown: &'a ActorFrame,
    overlays: &'a [Overlay],
}

impl Subject<'_> {
    fn dynamics(&self) -> Option<&Dynamics> {
        self.baked.dynamics(self.shot).ok()
    }

    /// Of the pose that is displayed, where it is displayed.
    fn center_of_mass(&self, dynamics: &Dynamics) -> Vec3 {
        self.shown
            .world_from_model()
            .transform_point3(dynamics.masses.center(&self.shown.figure.posed.model_from_nodes))
    }
}

enum Painter {
    Plain(fn(&Subject, &mut Canvas)),
    Physical(fn(&Subject, &Dynamics, &mut Canvas)),
}

/// In the order of drawing, so that markers lie over lines however the scene lists them.
const LAYERS: [(Overlay, Painter); 8] = [
    (Overlay::Inertia, Painter::Physical(mass::draw_inertia)),
    (Overlay::Skeleton, Painter::Plain(skeleton::draw)),
    (Overlay::Balance, Painter::Physical(balance::draw)),
    (Overlay::CenterOfMass, Painter::Physical(mass::draw_path)),
    (Overlay::Ballistic, Painter::Physical(ballistic::draw_flights)),
    (Overlay::LinearMomentum, Painter::Physical(momentum::draw_linear)),
    (Overlay::AngularMomentum, Painter::Physical(momentum::draw_angular)),
    (Overlay::CenterOfMass, Painter::Physical(mass::draw_center)),
];

/// `forced` replaces the overlays of every actor that moves.
pub fn draw(shot: &Shot, frame: &Frame, forced: Option<&[Overlay]>, canvas: &mut Canvas) {
    ballistic::draw_planned(&shot.plan.arcs, canvas);
    for (baked, shown) in shot.actors.iter().zip(&frame.actors) {
        let actor = &baked.motion.actor;
        let subject = Subject {
            shot,
            baked,
            shown,
            overlays: forced.filter(|_| actor.moves() && actor.role == Role::Cast).unwrap_or(&actor.overlays),
        };
        for (_, painter) in LAYERS.iter().filter(|(overlay, _)| subject.overlays.contains(overlay)) {
            match painter {
                Painter::Plain(draw) => draw(&subject, canvas),
                Painter::Physical(draw) => {
                    subject.dynamics().into_iter().for_each(|dynamics| draw(&subject, dynamics, canvas))
                }
            }
        }
        match actor.role {
            Role::Ghost => canvas.legend("■ corrected", PHYSICAL),
            _ if actor.role == Role::Reference || actor.reference.is_some() => draw_height(&subject, canvas),
            _ => {}
        }
    }
}

fn draw_height(subject: &Subject, canvas: &mut Canvas) {
    let (motion, first) = (&subject.baked.motion, subject.shot.plan.frames.first);
    let bounds = crate::math::Aabb::of(motion.outline(&subject.shown.figure.posed));
    let height = if motion.actor.role == Role::Reference { bounds.size().y } else { motion.size(first) };
    let top = subject.shown.shown_from_posed.transform_point3(bounds.center().with_y(bounds.max.y));
    canvas.callout(format!("{} {height:.2} m", motion.actor.name), TEXT, top, Vec2::NEG_Y);
}
