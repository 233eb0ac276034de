//! One evaluated frame. Pictures, exports and reports all read it.

use crate::eval::deformed::DeformedPose;
use crate::model::{CameraView, Model};
use glam::{Affine3A, UVec2, Vec3};
use std::sync::Arc;

/// A frame as it is displayed. Positions are in world space, in metres, with Y up.
#[derive(Clone, Debug)]
pub struct Frame {
    pub(crate) number: i32,
    pub(crate) view: CameraView,
    /// The scene's own actors, and after them the ghosts and references.
    pub(crate) actors: Vec<ActorFrame>,
    /// How many of `actors` are the scene's own.
    pub(super) cast_count: usize,
    /// The view's width and height in pixels.
    pub(super) size: [u32; 2],
}

/// One actor on one frame.
#[derive(Clone, Debug)]
pub struct ActorFrame {
    pub name: String,
    /// The actor's model, with its twist joints.
    pub model: Arc<Model>,
    /// The frame whose pose is shown.
    pub pose_frame: i32,
    pub deformed: Arc<DeformedPose>,
    /// Moves the pose from where it is on its own frame to where it is shown, for a turntable, sticking or a held carrier.
    pub shown_from_posed: Affine3A,
    /// Whether sticking has moved the actor. If so, the floor must not hide it.
    pub is_stuck: bool,
}

impl ActorFrame {
    pub fn world_from_model(&self) -> Affine3A {
        self.shown_from_posed * self.deformed.posed.world_from_model
    }

    pub fn world_from_node(&self, node: usize) -> Affine3A {
        self.world_from_model() * self.deformed.posed.model_from_nodes[node]
    }

    pub fn node_position(&self, node: usize) -> Vec3 {
        self.world_from_model().transform_point3a(self.deformed.posed.model_from_nodes[node].translation).into()
    }

    /// The name and index of each joint, or of each node if the model has no joints.
    pub fn joints(&self) -> impl Iterator<Item = (&str, usize)> {
        let nodes = self.model.skeleton.nodes();
        let has_joints = nodes.iter().any(|node| node.is_joint);
        let own = if has_joints { nodes } else { &nodes[..self.model.own_node_count()] };
        let listed = own.iter().enumerate().filter(move |(_, node)| node.is_joint || !has_joints);
        listed.map(|(index, node)| (node.name.as_str(), index))
    }

    pub fn vertices(&self) -> impl Iterator<Item = Vec3> {
        self.deformed.parts.iter().flat_map(|part| {
            let world_from_vertices = self.world_from_model() * part.model_from_vertices;
            part.vertices.positions.iter().map(move |&position| world_from_vertices.transform_point3(position))
        })
    }
}

impl Frame {
    /// The scene's own actors, without ghosts and references.
    pub(crate) fn cast(&self) -> &[ActorFrame] {
        &self.actors[..self.cast_count]
    }

    fn actor(&self, name: &str) -> Option<&ActorFrame> {
        self.cast().iter().find(|actor| actor.name == name)
    }

    /// The frame whose pose an actor shows. Returns `None` for an unknown actor.
    pub fn pose_frame(&self, actor: &str) -> Option<i32> {
        self.actor(actor).map(|actor| actor.pose_frame)
    }

    /// A joint's position. Returns `None` for an unknown actor or joint.
    pub fn joint(&self, actor: &str, joint: &str) -> Option<[f32; 3]> {
        let actor = self.actor(actor)?;
        Some(actor.node_position(actor.model.skeleton.find(joint)?).into())
    }

    /// All deformed vertices of an actor's visible meshes. Returns `None` for an unknown actor.
    pub fn vertices(&self, actor: &str) -> Option<Vec<[f32; 3]>> {
        self.actor(actor).map(|actor| actor.vertices().map(Vec3::into).collect())
    }

    /// Where a point appears, in pixels from the picture's top left corner. Returns `None` if it is behind the camera.
    pub fn project(&self, point: [f32; 3]) -> Option<[f32; 2]> {
        let point = Vec3::from(point);
        self.view.is_ahead(point).then(|| self.view.pixel(point, UVec2::from(self.size).as_vec2()).into())
    }
}
