//! One actor on one frame, with all that is needed to draw it.

use crate::character::deform::DeformedPart;
use crate::eval::{ActorFrame, BakedActor, Frame, Shot};
use crate::physics::Dynamics;
use crate::render::draw::MeshDraw;
use crate::scene::{Actor, Overlay, Role};
use glam::{Affine3A, Vec3};

pub struct Subject<'a> {
    pub shot: &'a Shot,
    /// The actor's index in the shot.
    index: usize,
    pub baked: &'a BakedActor,
    pub shown: &'a ActorFrame,
    /// The overlays to draw for this actor.
    pub overlays: &'a [Overlay],
    /// The number of the frame. During a hold, the pose comes from an earlier frame, `shown.pose_frame`.
    pub number: i32,
}

impl<'a> Subject<'a> {
    /// Lists every actor of the frame. `forced` replaces the overlays of each member of the cast that moves.
    pub fn all(shot: &'a Shot, frame: &'a Frame, forced: Option<&'a [Overlay]>) -> Vec<Self> {
        let subject = |(index, (baked, shown)): (usize, (&'a BakedActor, &'a ActorFrame))| {
            let actor = &baked.motion.actor;
            let overlays = match forced {
                Some(forced) if actor.moves() && !actor.is_set() && actor.role == Role::Cast => forced,
                _ => &actor.overlays[..],
            };
            Self { shot, index, baked, shown, overlays, number: frame.number }
        };
        shot.actors.iter().zip(&frame.actors).enumerate().map(subject).collect()
    }

    pub fn actor(&self) -> &'a Actor {
        &self.baked.motion.actor
    }

    /// One of the actor's parts where it is displayed, with the actor's material if the scene gives it one.
    pub fn part_draw(&self, part: &DeformedPart) -> MeshDraw {
        let mut draw = mesh_draw(part, self.shown.world_from_model());
        // A set has its own ground, which may be lower than the stage's floor.
        draw.sinks_into_floor = !self.shown.is_stuck && !self.actor().is_set_part(part.part);
        draw.casts_shadow = self.casts_shadow(part.part);
        if let Some(material) = &self.actor().material {
            draw.material = material.clone();
        }
        draw
    }

    fn casts_shadow(&self, part: usize) -> bool {
        self.actor().casts_shadow.unwrap_or_else(|| !self.shot.staging.enclosure.contains(&[self.index, part]))
    }

    /// The centre of mass of the displayed pose, in world space.
    pub fn center_of_mass(&self, dynamics: &Dynamics) -> Vec3 {
        let center = dynamics.masses_on(self.shown.pose_frame).center(&self.shown.deformed.posed.model_from_nodes);
        self.shown.world_from_model().transform_point3(center)
    }

    /// The frame of the puppet's simulation that is displayed. It differs from the pose's frame after a retime.
    pub fn solved_frame(&self) -> i32 {
        self.baked.motion.unwarped(self.shown.pose_frame.into()).round() as i32
    }

    /// The start of a label that says which actor it is about. It is empty if the shot has only one besides its set.
    pub fn label_prefix(&self) -> String {
        if self.shot.performers().nth(1).is_some() { format!("{}: ", self.shown.name) } else { String::new() }
    }
}

/// Places a deformed part in the world, with its own material.
pub fn mesh_draw(part: &DeformedPart, world_from_model: Affine3A) -> MeshDraw {
    let world_from_vertices = world_from_model * part.model_from_vertices;
    MeshDraw {
        clockwise: part.is_clockwise(&world_from_vertices),
        ..MeshDraw::new(part.mesh.clone(), part.vertices.clone(), world_from_vertices)
    }
}
