//! A UsdSkel `Skeleton` as joints, and its `SkelAnimation` as their keys and as blend shape weights.

use super::layer::value::unit;
use super::stage::{Prim, list_at};
use super::timing::StageTiming;
use super::transform::affine;
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings, ensure};
use crate::base::limits::{self, check_numbers};
use crate::base::math::Transform;
use crate::import::hierarchy::Hierarchy;
use crate::model::Node;
use glam::{Affine3A, DMat4};
use std::collections::HashMap;

pub struct UsdSkeleton {
    /// Such as `Hips/Spine`.
    pub joint_paths: Vec<String>,
    names: Vec<String>,
    parents: Vec<Option<usize>>,
    /// Each joint's place in the world when the meshes were bound.
    pub bind_matrices: Vec<DMat4>,
    /// Relative to each joint's parent.
    rest_matrices: Vec<Affine3A>,
}

/// The keys of a `SkelAnimation`. Times are in seconds.
#[derive(Default)]
pub struct SkelAnimation {
    joint_times: Vec<f64>,
    joints: HashMap<String, Vec<Transform>>,
    pub weight_times: Vec<f64>,
    /// By the name of the blend shape.
    pub weights: HashMap<String, Vec<f32>>,
}

/// The target of a relationship on the prim, or on its nearest ancestor that has one.
pub fn inherited_target<'a>(prim: &Prim<'a>, name: &str, warnings: &mut Warnings) -> Result<Option<Prim<'a>>> {
    for owner in prim.lineage() {
        let Some(targets) = owner.targets(name)? else { continue };
        let Some(path) = targets.first() else { break };
        let target = owner.find(path);
        if target.is_none() {
            warnings.push(Warning::new(
                WarningKind::MissingReference,
                format!("`{name}` names `{path}`, which is not in the stage"),
            ));
        }
        return Ok(target);
    }
    Ok(None)
}

impl UsdSkeleton {
    pub fn read(prim: &Prim) -> Result<Self> {
        let joint_paths = prim.list("joints")?.into_strings();
        let count = limits::JOINTS.check(joint_paths.len())?;
        let indices: HashMap<&str, usize> = joint_paths.iter().map(String::as_str).zip(0..).collect();
        let mut parents = Vec::new();
        for (index, path) in joint_paths.iter().enumerate() {
            let parent = path.rmatch_indices('/').find_map(|(end, _)| indices.get(&path[..end]).copied());
            ensure!(parent.is_none_or(|parent| parent < index), "the joint `{path}` is listed before its parent");
            parents.push(parent);
        }
        // Some exporters number the joints in their paths, and give the artist's names apart.
        let given_names = prim.list("jointNames")?.into_strings();
        let names = if given_names.len() == count { &given_names } else { &joint_paths };
        let names = names.iter().map(|name| name.rsplit('/').next().unwrap_or_default().to_owned()).collect();
        let bind_matrices = prim.list("bindTransforms")?.into_matrices();
        let mut rest = prim.list("restTransforms")?.into_matrices();
        if rest.len() != count {
            ensure!(bind_matrices.len() == count, "there are {} `restTransforms` for {count} joints", rest.len());
            let parent_inverse =
                |parent: &Option<usize>| parent.map_or(DMat4::IDENTITY, |parent| bind_matrices[parent].inverse());
            rest = parents.iter().zip(&bind_matrices).map(|(parent, bind)| parent_inverse(parent) * *bind).collect();
        }
        let rest_matrices: Vec<Affine3A> = rest.into_iter().map(affine).collect();
        rest_matrices.iter().try_for_each(|matrix| check_numbers(&matrix.to_cols_array()))?;
        Ok(Self { joint_paths, names, parents, bind_matrices, rest_matrices })
    }

    /// Adds the joints under `root`, and gives their nodes. A joint that is not animated stays at rest.
    pub fn add_joints(&self, animation: &SkelAnimation, root: usize, hierarchy: &mut Hierarchy) -> Result<Vec<usize>> {
        let mut nodes: Vec<usize> = Vec::new();
        for (joint, path) in self.joint_paths.iter().enumerate() {
            let name = &self.names[joint];
            let rest = &self.rest_matrices[joint];
            let parent = Some(self.parents[joint].map_or(root, |parent| nodes[parent]));
            let node = match animation.joints.get(path) {
                Some(keys) => {
                    let node = hierarchy.push(Node::new(name, parent, Transform::from_affine(rest)))?;
                    hierarchy.animate(node, &animation.joint_times, keys)?;
                    node
                }
                None => hierarchy.add(name, parent, &[], &[*rest])?,
            };
            hierarchy.nodes[node].is_joint = true;
            nodes.push(node);
        }
        Ok(nodes)
    }
}

impl SkelAnimation {
    pub fn read(prim: &Prim, timing: StageTiming, warnings: &mut Warnings) -> Result<Self> {
        let mut animation = Self::default();
        animation.read_joints(prim, timing, warnings)?;
        animation.read_weights(prim, timing, warnings)?;
        Ok(animation)
    }

    fn read_joints(&mut self, prim: &Prim, timing: StageTiming, warnings: &mut Warnings) -> Result<()> {
        let joints = prim.list("joints")?.into_strings();
        let attributes = [prim.attribute("translations")?, prim.attribute("rotations")?, prim.attribute("scales")?];
        let times = timing.key_times(attributes.iter().flatten(), true)?;
        limits::KEYS.check(joints.len().saturating_mul(times.len()))?;
        let mut keys = vec![Vec::with_capacity(times.len()); joints.len()];
        for &time in &times {
            let translations = list_at(&attributes[0], time)?.into_vectors();
            let rotations = list_at(&attributes[1], time)?.into_quaternions();
            let scales = list_at(&attributes[2], time)?.into_vectors();
            if [translations.len(), rotations.len(), scales.len()] != [joints.len(); 3] {
                let cause =
                    format!("it lacks a translation, a rotation or a scale for some of its {} joints", joints.len());
                warnings.push(Warning::new(
                    WarningKind::BrokenDeformer,
                    format!("the animation `{}` moves no joint: {cause}", prim.path()),
                ));
                return Ok(());
            }
            check_numbers(bytemuck::cast_slice(&translations))?;
            check_numbers(bytemuck::cast_slice(&scales))?;
            for (joint, keys) in keys.iter_mut().enumerate() {
                keys.push(Transform {
                    translation: translations[joint],
                    rotation: unit(rotations[joint]).as_quat(),
                    scale: scales[joint],
                });
            }
        }
        self.joint_times = timing.seconds(&times);
        self.joints = joints.into_iter().zip(keys).collect();
        Ok(())
    }

    fn read_weights(&mut self, prim: &Prim, timing: StageTiming, warnings: &mut Warnings) -> Result<()> {
        let shapes = prim.list("blendShapes")?.into_strings();
        let Some(attribute) = prim.attribute("blendShapeWeights")? else { return Ok(()) };
        let times = timing.key_times([&attribute], true)?;
        limits::KEYS.check(shapes.len().saturating_mul(times.len()))?;
        let mut keys = vec![Vec::with_capacity(times.len()); shapes.len()];
        for &time in &times {
            let weights = attribute.list_at(time)?.into_floats();
            check_numbers(&weights)?;
            if weights.len() < shapes.len() {
                warnings.push(Warning::new(
                    WarningKind::BrokenDeformer,
                    format!("the animation `{}` lacks some weights, which are taken as 0", prim.path()),
                ));
            }
            for (shape, keys) in keys.iter_mut().enumerate() {
                keys.push(weights.get(shape).copied().unwrap_or(0.0));
            }
        }
        self.weight_times = timing.seconds(&times);
        self.weights = shapes.into_iter().zip(keys).collect();
        Ok(())
    }
}
