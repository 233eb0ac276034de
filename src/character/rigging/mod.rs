//! A model prepared for one way of skinning, and measures of how well that holds its shape.

mod articulation;
mod bones;
mod measure;
mod method;
mod range_of_motion;
mod twist;

pub use articulation::{
    Articulation, JointKind, JointRange, JointRule, UNLIMITED, angles_from_rotation, default_rules,
    rotation_from_angles,
};
pub use bones::{Bones, StrayInfluence};
pub use measure::{CrossSection, SkinMetrics};
pub use method::{Method, SkinningOptions};
pub use range_of_motion::{JointTest, RangeOfMotion};
pub use twist::default_twist_bones;

use crate::character::anim::Pose;
use crate::character::deform::{DeformedPart, Deformer};
use crate::model::{Influence, Influences, Mesh, Model, Skinning};
use glam::Affine3A;
use std::sync::Arc;
use twist::Twist;

#[derive(Debug)]
pub struct Rigging {
    /// The actor's model with twist joints after its own nodes, and with its weights spread and capped.
    pub model: Arc<Model>,
    pub deformer: Deformer,
    twists: Vec<Twist>,
    /// As a scene would write its method.
    pub name: String,
}

impl Rigging {
    /// `skinning` of `None` follows the file.
    pub fn new(model: &Arc<Model>, skinning: Option<Skinning>, blend: Option<f32>, cures: &SkinningOptions) -> Self {
        let mut model = model.clone();
        let twists: Vec<Twist> = cures
            .twist
            .iter()
            .filter(|(_, count)| *count > 0)
            .filter_map(|&(bone, count)| Twist::insert(Arc::make_mut(&mut model), bone, count))
            .collect();
        if let Some(most) = cures.max_influences {
            reweigh(Arc::make_mut(&mut model), |_, _, influences| {
                Some(influences.iter().copied().take(most).collect())
            });
        }
        let of_file =
            model.parts.iter().find_map(|part| part.skinned()).map(|(skin, _)| skin.method).unwrap_or_default();
        let method = Method {
            skinning: skinning.unwrap_or(of_file),
            twist: !twists.is_empty(),
            mush: cures.mush > 0,
            max_influences: cures.max_influences,
        };
        Self {
            deformer: Deformer::new(&model, &Pose::rest(&model).model_from_nodes(&model), skinning, blend, cures.mush),
            model,
            twists,
            name: method.to_string(),
        }
    }

    /// Adds the twist joints to a pose of the actor's own model, and to its matrices and visibility.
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

    /// Deforms a pose of the actor's own model. Another rigging's twist joints in it are ignored.
    pub fn deform(&self, pose: &Pose, model_from_nodes: &[Affine3A], shown: &[bool]) -> Vec<DeformedPart> {
        let own = self.model.skeleton.nodes().len() - self.twists.iter().map(Twist::count).sum::<usize>();
        let (mut pose, mut matrices, mut shown) =
            (pose.clone(), model_from_nodes[..own].to_vec(), shown[..own].to_vec());
        self.extend(&mut pose, &mut matrices, &mut shown);
        self.deformer.deform(&self.model, &matrices, &pose.morphs, &shown)
    }
}

/// Replaces each skinned vertex's influences by what `change` makes of them, given the part's index and the vertex.
fn reweigh(model: &mut Model, change: impl Fn(usize, usize, &[Influence]) -> Option<Vec<Influence>>) {
    for (index, part) in model.parts.iter_mut().enumerate() {
        let Some((_, old)) = part.skinned() else { continue };
        let mut new = Influences::with_capacity(part.mesh.vertices.positions.len());
        for vertex in 0..part.mesh.vertices.positions.len() {
            new.push(change(index, vertex, old.of(vertex)).unwrap_or_else(|| old.of(vertex).to_vec()), 0);
        }
        // The file's own faults stay on record.
        (new.dual_quaternion_shares, new.unnormalised, new.unweighted) =
            (old.dual_quaternion_shares.clone(), old.unnormalised, old.unweighted);
        part.mesh = Arc::new(Mesh { influences: Some(new), ..Mesh::clone(&part.mesh) });
    }
}
