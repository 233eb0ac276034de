//! Measures one actor's skin under each skinning method, frame by frame.

use crate::base::diagnostic::{Error, Result};
use crate::base::time::FrameSet;
use crate::character::deform::DeformedPart;
use crate::character::rigging::{Bones, SkinMetrics, StrayInfluence};
use crate::eval::{BakedActor, Posed, Shot};
use crate::model::{Model, Part};
use crate::scene::{Plan, Shading};
use glam::Vec3;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Frames are measured this many at a time, so that memory does not grow with the shot.
const BATCH_FRAMES: usize = 32;

/// One actor's skin in each of a shot's views: its volume, where it collapses and bulges, and how far the views differ.
#[derive(Debug)]
pub struct Comparison<'a> {
    pub(crate) plan: &'a Plan,
    /// There is at least one method.
    pub(crate) methods: Vec<MeasuredMethod<'a>>,
    pub(super) metrics: SkinMetrics,
    /// For each frame, the vertex that two methods put farthest apart. Its value is that distance, in metres.
    pub(super) differences: Vec<Extreme>,
    pub(super) strays: Vec<StrayInfluence>,
}

/// One skinning method, which is one view of the shot.
#[derive(Debug)]
pub struct MeasuredMethod<'a> {
    pub name: &'a str,
    pub shot: &'a Shot,
    pub baked: &'a BakedActor,
    /// Each frame's number, with the ratio of the skin's volume to its volume at rest.
    pub volumes: Vec<(i32, Option<f32>)>,
    pub joints: JointExtremes,
}

/// The extremes of the skin that each joint moves most, by the joint's node.
pub type JointExtremes = BTreeMap<usize, VolumeExtremes>;

/// The lowest and the highest change of local volume. A value of -0.2 is a loss of 20%.
#[derive(Clone, Copy, Debug)]
pub struct VolumeExtremes {
    pub collapse: Extreme,
    pub bulge: Extreme,
}

/// A measured value, with the frame and the vertex that have it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extreme {
    pub value: f32,
    pub frame: i32,
    /// The joint with the largest weight at the vertex.
    pub joint: usize,
    pub part: usize,
    pub vertex: usize,
    /// The position and the normal are in world space.
    pub position: Vec3,
    pub normal: Vec3,
}

/// What one frame adds to a comparison.
struct FrameMeasures {
    frame: i32,
    /// Each method's volume ratio and extremes.
    methods: Vec<(Option<f32>, JointExtremes)>,
    difference: Extreme,
}

/// The actor on one frame, skinned with one method.
struct SkinnedPose<'a> {
    model: &'a Model,
    frame: i32,
    posed: Posed,
    parts: Vec<DeformedPart>,
}

impl<'a> Comparison<'a> {
    /// Measures `actor`, or the first with a skin, in every view that does not show a difference.
    /// [`Scene::make_comparison`](crate::Scene::make_comparison) sets such views up.
    pub fn new(shot: &'a Shot, frames: &FrameSet, actor: Option<&str>) -> Result<Self> {
        shot.require_frames(frames.as_slice())?;
        let index = find_skinned_actor(shot, actor)?;
        let model = &shot.cast()[index].motion.actor.model;
        let methods = methods_of(shot, index)?;
        let metrics = SkinMetrics::new(model.clone());
        // Weights are painted on the cage, so that is where their faults are counted.
        let strays = match &shot.cast()[index].motion.actor.cage {
            Some(cage) => Bones::new(cage).stray_influences(cage),
            None => metrics.bones.stray_influences(model),
        };
        let mut comparison = Self { plan: &shot.plan, methods, metrics, differences: Vec::new(), strays };
        for batch in frames.as_slice().chunks(BATCH_FRAMES) {
            let measured: Vec<FrameMeasures> = batch.par_iter().map(|&frame| comparison.measure(frame)).collect();
            for measures in measured {
                comparison.add(measures);
            }
        }
        shot.check_caches()?;
        Ok(comparison)
    }

    fn add(&mut self, measures: FrameMeasures) {
        self.differences.push(measures.difference);
        for (method, (volume, joints)) in self.methods.iter_mut().zip(measures.methods) {
            method.volumes.push((measures.frame, volume));
            for extremes in joints.into_values() {
                keep_if_extreme(&mut method.joints, extremes.collapse);
                keep_if_extreme(&mut method.joints, extremes.bulge);
            }
        }
    }

    fn measure(&self, frame: i32) -> FrameMeasures {
        let model = &*self.metrics.model;
        let poses: Vec<_> = self.methods.iter().map(|method| SkinnedPose::new(model, method, frame)).collect();
        let methods = poses.iter().map(|pose| (self.metrics.volume_ratio(&pose.parts), self.volume_extremes(pose)));

        let first_joint = model.skeleton.joints().next().unwrap_or(0);
        let mut difference = Extreme { frame, joint: first_joint, ..Extreme::default() };
        for (index, pose) in poses.iter().enumerate() {
            for part in pose.skinned_parts() {
                for other in &poses[..index] {
                    pose.keep_largest_distance(part, &other.parts[part.part], &mut difference);
                }
            }
        }
        FrameMeasures { frame, methods: methods.collect(), difference }
    }

    fn volume_extremes(&self, pose: &SkinnedPose) -> JointExtremes {
        let mut joints = JointExtremes::new();
        for part in pose.skinned_parts() {
            let ratios = self.metrics.local_volumes(part, &pose.posed.model_from_nodes, &pose.posed.pose.morphs);
            for (vertex, ratio) in ratios.into_iter().enumerate() {
                keep_if_extreme(&mut joints, pose.extreme(part, vertex, ratio - 1.0));
            }
        }
        joints
    }

    pub(super) fn joint_name(&self, joint: usize) -> &str {
        let skeleton = &self.metrics.model.skeleton;
        &skeleton.nodes()[skeleton.principal(joint)].name
    }

    /// If several frames have the largest difference, this gives the first.
    pub(super) fn largest_difference(&self) -> Option<&Extreme> {
        self.differences.iter().rev().max_by(|a, b| a.value.total_cmp(&b.value))
    }

    /// Counts the vertices whose weights in the file do not sum to 1.
    pub(super) fn unnormalised_vertices(&self) -> usize {
        self.metrics.model.parts.iter().filter_map(Part::skinned).map(|(_, influences)| influences.unnormalised).sum()
    }

    /// Counts the vertices that have no weight in the file.
    pub(super) fn unweighted_vertices(&self) -> usize {
        self.metrics.model.parts.iter().filter_map(Part::skinned).map(|(_, influences)| influences.unweighted).sum()
    }
}

/// Gives the index in the cast of the named actor, or of the first that has a skin.
fn find_skinned_actor(shot: &Shot, name: Option<&str>) -> Result<usize> {
    let index = shot.cast().iter().position(|baked| {
        let actor = &baked.motion.actor;
        actor.model.parts.iter().any(|part| part.skinned().is_some()) && name.is_none_or(|name| name == actor.name)
    });
    index.ok_or_else(|| shot.plan.place.error("there is nothing to compare: the model has no skin"))
}

/// Lists the methods that the views apply to the actor at `index`, with nothing measured yet.
fn methods_of(shot: &Shot, index: usize) -> Result<Vec<MeasuredMethod<'_>>> {
    let mut methods = Vec::new();
    let name = &shot.cast()[index].motion.actor.name;
    for view in &shot.views {
        // A view may hide actors, so the index can differ there.
        let Some(baked) = view.content.cast().iter().find(|baked| baked.motion.actor.name == *name) else { continue };
        if baked.motion.actor.look.shading != Shading::Difference {
            methods.push(MeasuredMethod {
                name: &view.name,
                shot: &view.content,
                baked,
                volumes: Vec::new(),
                joints: JointExtremes::new(),
            });
        }
    }
    let model = &shot.cast()[index].motion.actor.model;
    let shows_model = |method: &MeasuredMethod| {
        let shown = &method.baked.motion.actor.model;
        shown.files == model.files && shown.vertex_count() == model.vertex_count()
    };
    if methods.is_empty() || !methods.iter().all(shows_model) {
        return Err(Error::input("a comparison needs views that all show the same model"));
    }
    Ok(methods)
}

fn keep_if_extreme(joints: &mut JointExtremes, found: Extreme) {
    let extremes = joints.entry(found.joint).or_insert(VolumeExtremes { collapse: found, bulge: found });
    if found.value < extremes.collapse.value {
        extremes.collapse = found;
    }
    if found.value > extremes.bulge.value {
        extremes.bulge = found;
    }
}

impl<'a> SkinnedPose<'a> {
    /// Hidden parts are skinned too, so that every method gives the same list of parts.
    fn new(model: &'a Model, method: &MeasuredMethod, frame: i32) -> Self {
        let all_shown = vec![true; model.skeleton.nodes().len()];
        let posed = method.baked.displayed(method.shot, frame);
        let parts = method.baked.motion.actor.rigging.deform(&posed.pose, &posed.model_from_nodes, &all_shown);
        Self { model, frame, posed, parts }
    }

    fn skinned_parts(&self) -> impl Iterator<Item = &DeformedPart> {
        self.parts.iter().filter(|part| self.model.parts[part.part].skinned().is_some())
    }

    /// Replaces `largest` if a vertex of `part` is farther than that from the same vertex of `other`.
    fn keep_largest_distance(&self, part: &DeformedPart, other: &DeformedPart, largest: &mut Extreme) {
        for (vertex, (ours, theirs)) in part.vertices.positions.iter().zip(&other.vertices.positions).enumerate() {
            let distance = self.posed.world_from_model.transform_vector3(*ours - *theirs).length();
            if distance > largest.value {
                *largest = self.extreme(part, vertex, distance);
            }
        }
    }

    fn extreme(&self, part: &DeformedPart, vertex: usize, value: f32) -> Extreme {
        let source = &self.model.parts[part.part];
        let joint = match source.skinned() {
            Some((skin, influences)) => skin.joints[influences.of(vertex)[0].joint as usize],
            None => source.node,
        };
        let world_from_model = self.posed.world_from_model;
        let position = world_from_model.transform_point3(part.vertices.positions[vertex]);
        let normal = world_from_model.transform_vector3(part.vertices.normals.get(vertex).copied().unwrap_or_default());
        Extreme { value, frame: self.frame, joint, part: part.part, vertex, position, normal }
    }
}
