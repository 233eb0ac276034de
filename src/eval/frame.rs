//! One evaluated frame. Pictures, exports and reports all read it.

use super::{BakedActor, Posed, Shot};
use crate::base::math::turn_about;
use crate::character::deform::DeformedPart;
use crate::character::rigging::Rigging;
use crate::model::{Model, View};
use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// A frame as it is displayed, in world space: metres, Y up.
#[derive(Clone, Debug)]
pub struct Frame {
    pub(crate) number: i32,
    pub(crate) view: View,
    /// The cast, then ghosts and references.
    pub(crate) actors: Vec<ActorFrame>,
    cast: usize,
    size: [u32; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct ActorFrame {
    pub name: String,
    /// With its twist joints.
    pub model: Arc<Model>,
    /// The frame whose pose is shown.
    pub pose_frame: i32,
    pub figure: Arc<Figure>,
    /// Carries the pose from where it was struck to where it is shown: a turntable's turn, or sticking.
    pub shown_from_posed: Affine3A,
    /// Sticking has moved it, so the floor must not hide it.
    pub is_dragged: bool,
}

/// A pose with its meshes deformed, shared by all the frames that hold it.
#[derive(Debug)]
pub(crate) struct Figure {
    pub posed: Posed,
    pub parts: Vec<DeformedPart>,
    /// The same under each method that it is compared with.
    pub rival_parts: Vec<Vec<DeformedPart>>,
}

impl ActorFrame {
    pub fn world_from_model(&self) -> Affine3A {
        self.shown_from_posed * self.figure.posed.world_from_model
    }

    pub fn node_position(&self, node: usize) -> Vec3 {
        self.world_from_model().transform_point3a(self.figure.posed.model_from_nodes[node].translation).into()
    }

    /// The joints; for a model that has none, its nodes.
    pub fn joints(&self) -> impl Iterator<Item = (&str, Vec3)> {
        let nodes = self.model.skeleton.nodes();
        let has_joints = nodes.iter().any(|node| node.is_joint);
        let listed = nodes.iter().enumerate().filter(move |(_, node)| node.is_joint || !has_joints);
        listed.map(|(index, node)| (node.name.as_str(), self.node_position(index)))
    }

    pub fn vertices(&self) -> impl Iterator<Item = Vec3> {
        self.figure.parts.iter().flat_map(|part| {
            let world_from_vertices = self.world_from_model() * part.model_from_vertices;
            part.vertices.positions.iter().map(move |&position| world_from_vertices.transform_point3(position))
        })
    }
}

impl Frame {
    pub(crate) fn cast(&self) -> &[ActorFrame] {
        &self.actors[..self.cast]
    }

    fn actor(&self, name: &str) -> Option<&ActorFrame> {
        self.cast().iter().find(|actor| actor.name == name)
    }

    /// The frame whose pose an actor shows. `None` for an unknown actor, here and below.
    pub fn pose_frame(&self, actor: &str) -> Option<i32> {
        self.actor(actor).map(|actor| actor.pose_frame)
    }

    /// Where a joint is. `None` for an unknown joint too.
    pub fn joint(&self, actor: &str, joint: &str) -> Option<[f32; 3]> {
        let actor = self.actor(actor)?;
        Some(actor.node_position(actor.model.skeleton.find(joint)?).into())
    }

    /// All deformed vertices of an actor's visible meshes.
    pub fn vertices(&self, actor: &str) -> Option<Vec<[f32; 3]>> {
        self.actor(actor).map(|actor| actor.vertices().map(Vec3::into).collect())
    }

    /// Where a point falls, in pixels from the picture's top left corner. `None` behind the camera.
    pub fn project(&self, point: [f32; 3]) -> Option<[f32; 2]> {
        self.view
            .is_ahead(point.into())
            .then(|| self.view.pixel(point.into(), glam::UVec2::from(self.size).as_vec2()).into())
    }
}

/// Evaluates frames in any order, deforming a held pose only once while it stays the same.
pub(crate) struct Evaluator<'a> {
    shot: &'a Shot,
    /// For each actor, the last figure and the frame that it is of.
    held: Vec<Option<(i32, Arc<Figure>)>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(shot: &'a Shot) -> Self {
        Self { shot, held: vec![None; shot.actors.len()] }
    }

    pub fn frame(&mut self, number: i32) -> Frame {
        let shot = self.shot;
        let actors =
            shot.actors.par_iter().zip(&mut self.held).map(|(baked, held)| actor_frame(shot, baked, held, number));
        Frame {
            number,
            view: shot
                .cameras
                .witness_view(&shot.plan, number)
                .unwrap_or_else(|| shot.cameras.view(&shot.plan, number)),
            actors: actors.collect(),
            cast: shot.cast().len(),
            size: shot.plan.view_size(),
        }
    }
}

impl BakedActor {
    /// With its twist joints.
    fn rigged(&self, frame: i32) -> Posed {
        let mut posed = self.motion.posed(frame.into());
        self.motion.actor.rigging.extend(&mut posed.pose, &mut posed.model_from_nodes, &mut posed.shown);
        posed
    }

    pub fn figure(&self, frame: i32) -> Figure {
        let (actor, posed) = (&self.motion.actor, self.rigged(frame));
        let rebound = actor
            .reshaping()
            .map(|reshaping| reshaping.rebound(&posed.model_from_nodes, self.motion.unwarped(frame.into())));
        let deform = |rigging: &Arc<Rigging>| {
            rigging.deform(&posed.pose, rebound.as_ref().unwrap_or(&posed.model_from_nodes), &posed.shown)
        };
        Figure { parts: deform(&actor.rigging), rival_parts: actor.look.rivals.iter().map(deform).collect(), posed }
    }

    fn shown_pose_frame(&self, shot: &Shot, number: i32) -> i32 {
        shot.plan.still_pose().unwrap_or_else(|| self.poses.pose_frame(number))
    }

    /// The turntable's turn, or whatever carries a held pose.
    fn shown_from_posed(&self, shot: &Shot, posed: &Posed, number: i32) -> Option<Affine3A> {
        match &shot.plan.turntable {
            Some(turntable) => {
                Some(turn_about(shot.staging.turn_center, Quat::from_rotation_y(turntable.moment(number.into()).model)))
            }
            None => self.carried(shot, posed, self.poses.pose_frame(number), number),
        }
    }

    /// The pose that a frame shows, where it shows it, without deforming any mesh.
    pub fn displayed(&self, shot: &Shot, number: i32) -> Posed {
        let posed = self.rigged(self.shown_pose_frame(shot, number));
        Posed {
            world_from_model: self.shown_from_posed(shot, &posed, number).unwrap_or_default() * posed.world_from_model,
            ..posed
        }
    }
}

fn actor_frame(shot: &Shot, baked: &BakedActor, held: &mut Option<(i32, Arc<Figure>)>, number: i32) -> ActorFrame {
    let (actor, pose_frame) = (&baked.motion.actor, baked.shown_pose_frame(shot, number));
    let kept = held.take().filter(|(frame, _)| *frame == pose_frame || !actor.moves());
    let figure = kept.map_or_else(|| Arc::new(baked.figure(pose_frame)), |(_, figure)| figure);
    *held = Some((pose_frame, figure.clone()));
    let moved = baked.shown_from_posed(shot, &figure.posed, number);
    let is_dragged = moved.is_some() && shot.plan.turntable.is_none() && !actor.holds.root_on_ones;
    ActorFrame {
        name: actor.name.clone(),
        model: actor.rigging.model.clone(),
        pose_frame,
        figure,
        shown_from_posed: moved.unwrap_or_default(),
        is_dragged,
    }
}
