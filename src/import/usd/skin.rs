//! A shape's UsdSkel joint weights as a skin.

use super::layer::value::Value;
use super::primvar::UsdPrimvar;
use super::skeleton::UsdSkeleton;
use super::stage::{Prim, list_at};
use super::transform::affine;
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings, bail, ensure};
use crate::base::limits::check_numbers;
use crate::model::{Influence, Influences, Mesh, Scope, Skin, Skinning};
use glam::{Affine3A, DMat4};
use std::collections::HashMap;

pub struct SkinWeights {
    indices: UsdPrimvar,
    weights: UsdPrimvar,
}

/// A skin that does not know its joints' nodes yet.
pub struct UnplacedSkin {
    /// One for each joint of the skeleton. One more follows if some points move with the skeleton's own prim.
    joint_from_mesh: Vec<Affine3A>,
    method: Skinning,
}

impl UnplacedSkin {
    /// `nodes` are the skeleton's joints, then its own node.
    pub fn placed(&self, nodes: &[usize]) -> Skin {
        let joints = nodes[..self.joint_from_mesh.len()].to_vec();
        Skin { joints, joint_from_mesh: self.joint_from_mesh.clone(), method: self.method, blends_scale_first: false }
    }
}

impl SkinWeights {
    pub fn find(shape: &Prim) -> Result<Option<Self>> {
        let indices = UsdPrimvar::find(shape, "skel:jointIndices")?;
        let weights = UsdPrimvar::find(shape, "skel:jointWeights")?;
        Ok(indices.zip(weights).map(|(indices, weights)| Self { indices, weights }))
    }

    /// The ids of the prims that the weights come from.
    pub fn owners(&self) -> [Option<usize>; 2] {
        [Some(self.indices.owner), Some(self.weights.owner)]
    }

    /// Constant weights bind the whole shape rigidly.
    pub fn is_rigid(&self) -> bool {
        self.indices.scope == Scope::Mesh
    }

    /// Gives each of a shape's meshes its influences.
    pub fn bind(
        &self,
        shape: &Prim,
        skeleton: &UsdSkeleton,
        meshes: &mut [Mesh],
        warnings: &mut Warnings,
    ) -> Result<UnplacedSkin> {
        let joint_count = skeleton.joint_paths.len();
        let bind_count = skeleton.bind_matrices.len();
        ensure!(bind_count == joint_count, "its skeleton has {bind_count} `bindTransforms` for {joint_count} joints");
        if self.indices.is_animated() || self.weights.is_animated() {
            warnings.push(Warning::new(
                WarningKind::UnreadAnimation,
                format!("the skin weights of `{}` are animated, and keep their first values", shape.name()),
            ));
        }
        let influences = self.influences(shape, skeleton)?;
        let size = self.indices.element_size;
        let mut slot_count = joint_count;
        for mesh in meshes {
            let mut own = Influences::with_capacity(mesh.points.len());
            for &point in &mesh.points {
                let element = if self.is_rigid() { 0 } else { point as usize };
                let Some(of_point) = influences.chunks_exact(size).nth(element) else {
                    bail!("there are skin weights for only {} points", influences.len() / size);
                };
                own.push(of_point.iter().copied(), joint_count as u32);
            }
            slot_count = slot_count.max(own.highest_joint().map_or(0, |joint| joint as usize + 1));
            mesh.influences = Some(own);
        }

        let bind_from_mesh =
            inherited(shape, "primvars:skel:geomBindTransform")?.into_matrices().pop().unwrap_or_default();
        let binds = skeleton.bind_matrices.iter().chain([&DMat4::IDENTITY]).take(slot_count);
        // A joint that was scaled to nothing has no inverse, and is unlikely to have any weight.
        let inverse = |bind: &DMat4| if bind.determinant() == 0.0 { DMat4::IDENTITY } else { bind.inverse() };
        let joint_from_mesh: Vec<Affine3A> = binds.map(|bind| affine(inverse(bind) * bind_from_mesh)).collect();
        joint_from_mesh.iter().try_for_each(|matrix| check_numbers(&matrix.to_cols_array()))?;
        let is_dual = inherited(shape, "primvars:skel:skinningMethod")?.into_strings() == ["dualQuaternion"];
        Ok(UnplacedSkin { joint_from_mesh, method: if is_dual { Skinning::Dqs } else { Skinning::Lbs } })
    }

    /// Every point's influences in turn, numbered in the skeleton's order.
    fn influences(&self, shape: &Prim, skeleton: &UsdSkeleton) -> Result<Vec<Influence>> {
        let joint_count = skeleton.joint_paths.len() as u32;
        let numbers: HashMap<&String, u32> = skeleton.joint_paths.iter().zip(0..).collect();
        let own_order = inherited(shape, "skel:joints")?.into_strings();
        let order = if own_order.is_empty() { &skeleton.joint_paths } else { &own_order };
        // A joint that the skeleton lacks does not move.
        let slots: Vec<u32> = order.iter().map(|path| numbers.get(path).copied().unwrap_or(joint_count)).collect();

        let indices = self.indices.flat_at(shape.rest_time())?;
        let weights = self.weights.flat_at(shape.rest_time())?;
        check_numbers(&weights)?;
        ensure!(
            indices.len() == weights.len(),
            "there are {} joint indices for {} weights",
            indices.len(),
            weights.len()
        );
        let influence = |(index, weight): (f32, f32)| match slots.get(index as i64 as usize) {
            Some(&joint) => Ok(Influence { joint, weight }),
            None if weight == 0.0 => Ok(Influence { joint: 0, weight }),
            None => bail!("a skin weight names joint {index}, but there are only {}", slots.len()),
        };
        indices.into_iter().zip(weights).map(influence).collect()
    }
}

/// The value on the prim, or on its nearest ancestor that has one.
fn inherited(prim: &Prim, name: &str) -> Result<Value> {
    let attribute = prim.lineage().find_map(|owner| owner.attribute(name).transpose()).transpose()?;
    list_at(&attribute, prim.rest_time())
}
