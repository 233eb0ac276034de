//! Builds a model's nodes and their animation from sampled matrices, which is how USD and Alembic give them.

use crate::base::diagnostic::Result;
use crate::base::limits::{self, check_numbers};
use crate::base::math::{Transform, principal_axes, rotation_of};
use crate::model::{Channel, Clip, Curve, Interpolation, Model, Node, Publish, Skeleton, Track};
use glam::{Affine3A, Mat3A, Quat, Vec3};
use std::sync::Arc;

/// A matrix is sheared if scale and rotation alone miss it by more than this share of its size.
const SHEAR_TOLERANCE: f32 = 2e-5;

/// These formats have one timeline, which has no name of its own.
const CLIP_NAME: &str = "timeline";

/// Nodes with their parents first, and the channels that animate them.
#[derive(Default)]
pub struct Hierarchy {
    pub nodes: Vec<Node>,
    /// The full path of each node: its parent's, then its name. Overwrite it for a node that has another parent.
    pub paths: Vec<String>,
    channels: Vec<Channel>,
    depths: Vec<usize>,
    key_count: usize,
}

impl Hierarchy {
    /// Adds a node that stands still, and gives its index.
    pub fn push(&mut self, node: Node) -> Result<usize> {
        limits::NODES.check(self.nodes.len() + 1)?;
        self.depths.push(limits::NESTING.check(node.parent.map_or(1, |parent| self.depths[parent] + 1))?);
        self.paths.push(self.child_path(node.parent, &node.name));
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }

    /// Returns the path of a node's child. A child without a name has the node's own path.
    pub fn child_path(&self, parent: Option<usize>, name: &str) -> String {
        let above = parent.map_or("", |parent| &self.paths[parent]);
        if name.is_empty() { above.to_owned() } else { format!("{above}/{name}") }
    }

    /// Adds a node with a matrix to its parent at each of `times` (seconds, rising), and gives its index. One matrix
    /// needs no time. Shear is kept, by putting two nodes without a name above the named one.
    pub fn add(&mut self, name: &str, parent: Option<usize>, times: &[f64], matrices: &[Affine3A]) -> Result<usize> {
        matrices.iter().try_for_each(|matrix| check_numbers(&matrix.to_cols_array()))?;
        let transforms: Vec<Transform> = matrices.iter().map(Transform::from_affine).collect();
        if !matrices.iter().zip(&transforms).any(|(matrix, transform)| is_sheared(matrix, transform)) {
            return self.add_transforms(name, parent, times, &transforms);
        }
        let factors: Vec<[Transform; 3]> = matrices.iter().map(factor_shear).collect();
        let factor = |index: usize| factors.iter().map(|factors| factors[index]).collect::<Vec<_>>();
        let rigid = self.add_transforms("", parent, times, &factor(0))?;
        let stretch = self.add_transforms("", Some(rigid), times, &factor(1))?;
        self.add_transforms(name, Some(stretch), times, &factor(2))
    }

    /// Adds a node that rests at its first transform.
    pub fn add_transforms(
        &mut self,
        name: &str,
        parent: Option<usize>,
        times: &[f64],
        transforms: &[Transform],
    ) -> Result<usize> {
        let node = self.push(Node::new(name, parent, transforms.first().copied().unwrap_or(Transform::IDENTITY)))?;
        self.animate(node, times, transforms)?;
        Ok(node)
    }

    /// Keys a node linearly. A part of the transform that never leaves its rest value gets no channel.
    pub fn animate(&mut self, node: usize, times: &[f64], transforms: &[Transform]) -> Result<()> {
        let rest = self.nodes[node].rest;
        if transforms.iter().all(|transform| *transform == rest) {
            return Ok(());
        }
        let times: Arc<[f64]> = times.into();
        let tracks = [
            Curve::if_changing(&times, rest.translation, transforms.iter().map(|key| key.translation))?
                .map(Track::Translation),
            Curve::if_changing(&times, rest.rotation, transforms.iter().map(|key| key.rotation))?.map(Track::Rotation),
            Curve::if_changing(&times, rest.scale, transforms.iter().map(|key| key.scale))?.map(Track::Scale),
        ];
        tracks.into_iter().flatten().try_for_each(|track| self.add_channel(node, track))
    }

    /// Shows or hides a node from each of `times` on. One flag needs no time. Hiding a node hides all below it.
    pub fn set_visibility(&mut self, node: usize, times: &[f64], flags: &[bool]) -> Result<()> {
        self.nodes[node].visible = flags.first().is_none_or(|&first| first);
        if flags.iter().all(|&flag| flag == flags[0]) {
            return Ok(());
        }
        let values = flags.iter().map(|&flag| f32::from(flag)).collect();
        self.add_channel(node, Track::Visibility(Curve::new(times.into(), values, Interpolation::Step)?))
    }

    /// `target` is a node's index, or a morph's for `Track::Morph`.
    pub fn add_channel(&mut self, target: usize, track: Track) -> Result<()> {
        self.key_count = limits::KEYS.check(self.key_count + track.times().len())?;
        self.channels.push(Channel { target, track });
        Ok(())
    }

    /// Gives `model` its skeleton, whose nodes keep their indices, and `publish` its paths. If anything is animated,
    /// the model gets one clip. `range` is that clip's first and last second, where the file states them.
    pub fn finish(self, model: &mut Model, publish: Publish, range: Option<[f64; 2]>) -> Result<()> {
        limits::JOINTS.check(self.nodes.iter().filter(|node| node.is_joint).count())?;
        let keys = self.channels.iter().map(|channel| channel.track.times());
        let samples = model.parts.iter().filter_map(|part| part.mesh.cache()).map(|cache| cache.times());
        let lenses = model.cameras.iter().flat_map(|camera| &camera.lens_animations).flat_map(|(_, lens)| lens.times());
        let spans = keys.chain(samples).chain(lenses).map(|times| [times[0], times[times.len() - 1]]);
        if let Some([start, end]) = range.or(spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])) {
            model.clips = vec![Arc::new(Clip { name: CLIP_NAME.into(), start, end, channels: self.channels })];
        }
        model.skeleton = Skeleton::from_ordered(self.nodes);
        model.publish = Some(Arc::new(Publish { paths: self.paths, ..publish }));
        Ok(())
    }
}

fn is_sheared(matrix: &Affine3A, transform: &Transform) -> bool {
    let tolerance = SHEAR_TOLERANCE * transform.scale.abs().max_element();
    !transform.to_affine().matrix3.abs_diff_eq(matrix.matrix3, tolerance)
}

/// Writes a matrix as a rigid move, a scale along turned axes, and the inverse of that turn (Shoemake and Duff 1992).
fn factor_shear(matrix: &Affine3A) -> [Transform; 3] {
    let rotation = rotation_of(&matrix.matrix3);
    let stretch = Mat3A::from_quat(rotation.inverse()) * matrix.matrix3;
    let (scale, axes) = principal_axes(&((stretch + stretch.transpose()) * 0.5));
    let turn: Quat = rotation_of(&axes);
    [
        Transform { translation: matrix.translation.into(), rotation, scale: Vec3::ONE },
        Transform { translation: Vec3::ZERO, rotation: turn, scale },
        Transform { rotation: turn.inverse(), ..Transform::IDENTITY },
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shear_and_mirrors_are_kept() {
        for mirror in [1.0, -1.0] {
            let matrix = Affine3A::from_cols_array(&[mirror, 0.2, 0.0, 0.7, 2.0, 0.1, 0.0, -0.4, 0.5, 1.0, 2.0, 3.0]);
            let mut hierarchy = Hierarchy::default();
            let node = hierarchy.add("box", None, &[], &[matrix]).unwrap();
            assert_eq!(hierarchy.nodes[node].name, "box");
            let product: Affine3A =
                hierarchy.nodes.iter().map(|node| node.rest.to_affine()).collect::<Vec<_>>().iter().product();
            assert!(product.abs_diff_eq(matrix, 1e-5), "{product}");
        }
    }
}
