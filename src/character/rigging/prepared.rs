//! A model that is prepared for one skinning method.

use super::method::{Method, SkinningOptions};
use super::twist::TwistJoints;
use super::weights::limit_influences;
use crate::character::anim::Pose;
use crate::character::deform::{DeformedPart, Deformer, SmoothModel};
use crate::model::{Model, Skinning};
use glam::Affine3A;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Rigging {
    /// The actor's model, with twist joints added after its own nodes and with its weights changed to match.
    pub model: Arc<Model>,
    pub deformer: Deformer,
    twists: Vec<TwistJoints>,
    /// With this, the deformer moves the cage, and `model` has the subdivided meshes.
    subdivision: Option<SmoothModel>,
    /// The method as a scene writes it, such as `lbs+twist`.
    pub name: String,
}

impl Rigging {
    /// If `skinning` is `None`, each skin uses the method from its file.
    pub fn new(model: &Arc<Model>, skinning: Option<Skinning>, blend: Option<f32>, options: &SkinningOptions) -> Self {
        let mut model = model.clone();
        options.repairs.apply(&mut model);
        let mut twists = Vec::new();
        for &(bone, count) in &options.twist {
            if count > 0 {
                twists.extend(TwistJoints::insert(Arc::make_mut(&mut model), bone, count));
            }
        }
        if let Some(max_influences) = options.max_influences {
            limit_influences(Arc::make_mut(&mut model), max_influences);
        }
        let file_skinning = model.parts.iter().find_map(|part| part.skinned()).map(|(skin, _)| skin.method);
        let method = Method {
            skinning: skinning.or(file_skinning).unwrap_or_default(),
            twist: !twists.is_empty(),
            mush: options.mush > 0,
            max_influences: options.max_influences,
            clean: options.repairs.clean,
            smooth: options.repairs.smooth,
            mirror: options.repairs.mirror.is_some(),
        };
        let rest = Pose::rest(&model).model_from_nodes(&model);
        let deformer = Deformer::new(&model, &rest, skinning, blend, options.mush);
        Self { model, deformer, twists, subdivision: None, name: method.to_string() }
    }

    /// `smooth` was made from this rigging's model.
    pub fn set_subdivision(&mut self, smooth: SmoothModel) {
        self.model = smooth.model.clone();
        self.subdivision = Some(smooth);
    }

    /// The model before any subdivision. Only its meshes have geometry caches.
    pub fn cage(&self) -> &Model {
        self.subdivision.as_ref().map_or(&self.model, |smooth| &smooth.cage)
    }

    /// One part with its cache played and subdivided, but neither morphed nor skinned.
    pub fn played(&self, part: usize, cache_seconds: Option<f64>) -> DeformedPart {
        let cage = DeformedPart::played(self.cage(), part, cache_seconds);
        let Some(smooth) = &self.subdivision else { return cage };
        smooth.subdivide(&[cage], None, cache_seconds).remove(0)
    }

    /// Appends the twist joints to a pose of the actor's own model, and to that pose's matrices and visibility.
    pub fn extend(&self, pose: &mut Pose, model_from_nodes: &mut Vec<Affine3A>, shown: &mut Vec<bool>) {
        for twist in &self.twists {
            for local in twist.locals(model_from_nodes) {
                model_from_nodes.push(model_from_nodes[twist.bone] * local.to_affine());
                pose.locals.push(local);
                pose.visible.push(true);
                shown.push(shown[twist.bone]);
            }
        }
    }

    /// How many of the model's nodes are the actor's own. The twist joints come after them.
    pub fn own_node_count(&self) -> usize {
        self.model.skeleton.nodes().len() - self.twists.iter().map(TwistJoints::count).sum::<usize>()
    }

    /// A copy of a pose and its matrices, with this rigging's twist joints in place of any other's.
    pub fn extended(&self, pose: &Pose, model_from_nodes: &[Affine3A]) -> (Pose, Vec<Affine3A>) {
        let own_nodes = self.own_node_count();
        let mut pose = pose.clone();
        let mut model_from_nodes = model_from_nodes[..own_nodes].to_vec();
        self.extend(&mut pose, &mut model_from_nodes, &mut vec![true; own_nodes]);
        (pose, model_from_nodes)
    }

    /// Deforms every part, whether it is shown or not, and does not subdivide.
    pub fn deform_cage(&self, pose: &Pose, model_from_nodes: &[Affine3A]) -> Vec<DeformedPart> {
        let (pose, model_from_nodes) = self.extended(pose, model_from_nodes);
        self.deformer.deform(self.cage(), &model_from_nodes, &pose, &vec![true; model_from_nodes.len()])
    }

    /// Deforms a pose of the actor's own model. If the pose holds another rigging's twist joints, they are ignored.
    pub fn deform(&self, pose: &Pose, model_from_nodes: &[Affine3A], shown: &[bool]) -> Vec<DeformedPart> {
        let (pose, model_from_nodes) = self.extended(pose, model_from_nodes);
        let parts = self.deformer.deform(self.cage(), &model_from_nodes, &pose, shown);
        let Some(smooth) = &self.subdivision else { return parts };
        smooth.subdivide(&parts, Some(&model_from_nodes), pose.cache_seconds)
    }
}
