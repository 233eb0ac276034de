//! A few outermost vertices for each joint. They stand in for the mesh wherever a whole shot is read:
//! framing, the floor, contacts. Unlike a box's corners they lie on the surface, so a sole touches the floor.

use crate::model::{Model, Part};
use glam::{Affine3A, Vec3};
use std::collections::BTreeMap;

/// To the faces, edges and corners of a cube.
const DIRECTIONS: usize = 26;

#[derive(Clone, Debug, Default)]
pub struct Hull {
    pub groups: Vec<HullGroup>,
}

/// Points that move rigidly with one node.
#[derive(Clone, Debug)]
pub struct HullGroup {
    pub node: usize,
    /// The node whose visibility these points follow.
    pub shown_with: usize,
    /// In the node's space.
    pub points: Vec<Vec3>,
}

type Extremes = [(f32, Vec3); DIRECTIONS];

impl Hull {
    /// `morph_ranges` holds each morph's least and greatest weight, by which the hull grows.
    pub fn new(model: &Model, morph_ranges: &[[f32; 2]]) -> Self {
        let mut groups: Vec<HullGroup> = model.parts.iter().flat_map(|part| part_groups(part, morph_ranges)).collect();
        // Instances put thousands of parts on one node.
        groups.dedup_by(|next, kept| {
            let same = (next.node, next.shown_with) == (kept.node, kept.shown_with);
            if same {
                kept.points.append(&mut next.points);
            }
            same
        });
        Self { groups }
    }

    /// The points of the parts that are shown, in the space that `from_nodes` leads to.
    pub fn points<'a>(&'a self, from_nodes: &'a [Affine3A], shown: &'a [bool]) -> impl Iterator<Item = Vec3> + 'a {
        let groups = self.groups.iter().filter(|group| shown[group.shown_with]);
        groups.flat_map(|group| group.points.iter().map(|&point| from_nodes[group.node].transform_point3(point)))
    }
}

pub fn hull_directions() -> [Vec3; DIRECTIONS] {
    std::array::from_fn(|index| {
        let cell = index + usize::from(index >= DIRECTIONS / 2);
        Vec3::new((cell % 3) as f32, (cell / 3 % 3) as f32, (cell / 9) as f32) - 1.0
    })
}

fn part_groups(part: &Part, morph_ranges: &[[f32; 2]]) -> Vec<HullGroup> {
    let directions = hull_directions();
    let mut reach: BTreeMap<u32, [Vec3; DIRECTIONS]> = BTreeMap::new();
    for target in &part.mesh.morph_targets {
        let [low, high] = morph_ranges[part.first_morph + target.channel];
        let shares = [0.0, 0.25, 0.5, 0.75, 1.0].map(|step| target.ramp.share(low + (high - low) * step));
        let least = shares.into_iter().fold(f32::INFINITY, f32::min);
        let most = shares.into_iter().fold(f32::NEG_INFINITY, f32::max);
        for delta in target.deltas.iter().filter(|_| least != 0.0 || most != 0.0) {
            for (offset, direction) in reach.entry(delta.vertex).or_default().iter_mut().zip(directions) {
                *offset += delta.position * if delta.position.dot(direction) > 0.0 { most } else { least };
            }
        }
    }

    let skinned = part.skinned();
    let mut extremes: Vec<Option<Box<Extremes>>> = vec![None; skinned.map_or(1, |(skin, _)| skin.joints.len())];
    for (vertex, &position) in part.mesh.vertices.positions.iter().enumerate() {
        let slot = skinned.map_or(0, |(_, influences)| influences.of(vertex)[0].joint as usize);
        let extremes = extremes[slot].get_or_insert_with(|| Box::new([(f32::NEG_INFINITY, position); DIRECTIONS]));
        let offsets = reach.get(&(vertex as u32)).unwrap_or(&[Vec3::ZERO; DIRECTIONS]);
        for ((extreme, direction), offset) in extremes.iter_mut().zip(directions).zip(offsets) {
            let point = position + *offset;
            if point.dot(direction) > extreme.0 {
                *extreme = (point.dot(direction), point);
            }
        }
    }

    let group = |(slot, extremes): (usize, Option<Box<Extremes>>)| {
        let (node, node_from_mesh) = skinned
            .map_or((part.node, part.node_from_mesh), |(skin, _)| (skin.joints[slot], skin.joint_from_mesh[slot]));
        let mut points = Vec::new();
        for point in extremes?.map(|(_, point)| node_from_mesh.transform_point3(point)) {
            if !points.contains(&point) {
                points.push(point);
            }
        }
        Some(HullGroup { node, shown_with: part.node, points })
    };
    extremes.into_iter().enumerate().filter_map(group).collect()
}
