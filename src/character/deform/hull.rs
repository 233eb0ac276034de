//! A few outermost vertices for each joint. They stand in for the mesh wherever a whole shot is read:
//! framing, the floor, contacts. Unlike a box's corners they lie on the surface, so a sole touches the floor.

use crate::model::{Model, Part};
use glam::{Affine3A, IVec3, Vec3};
use std::collections::BTreeMap;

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

impl Hull {
    /// `morph_ranges` holds each morph's least and greatest weight, by which the hull grows.
    pub fn new(model: &Model, morph_ranges: &[[f32; 2]]) -> Self {
        Self::towards(&cube_cells(1).collect::<Vec<_>>(), model, morph_ranges)
    }

    /// For one pose, with as many points as keep each joint's outline within `tolerance` metres: a helmet that rolls needs
    /// more than a shin.
    pub fn close_to(model: &Model, model_from_nodes: &[Affine3A], morphs: &[f32], tolerance: f32) -> Self {
        let directions: Vec<Vec3> = cube_cells(1).chain(cube_cells(3)).map(Vec3::normalize).collect();
        let mut hull = Self::towards(&directions, model, &morphs.iter().map(|&weight| [weight; 2]).collect::<Vec<_>>());
        for HullGroup { node, points, .. } in &mut hull.groups {
            let mut kept: Vec<Vec3> = Vec::new();
            for direction in &directions {
                let along = model_from_nodes[*node].matrix3.transpose() * *direction;
                let farthest = points.iter().max_by(|a, b| a.dot(along).total_cmp(&b.dot(along)));
                kept.extend(
                    farthest.filter(|point| kept.iter().all(|other| (**point - *other).dot(along) > tolerance)),
                );
            }
            *points = kept;
        }
        hull
    }

    fn towards(directions: &[Vec3], model: &Model, morph_ranges: &[[f32; 2]]) -> Self {
        let mut groups: Vec<HullGroup> =
            model.parts.iter().flat_map(|part| part_groups(part, morph_ranges, directions)).collect();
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

/// The cells on the surface of a cube that reaches this many from its middle one. 1 gives its faces, edges and corners.
fn cube_cells(reach: i32) -> impl Iterator<Item = Vec3> {
    let side = 2 * reach + 1;
    let cells =
        (0..side.pow(3)).map(move |cell| IVec3::new(cell % side, cell / side % side, cell / side / side) - reach);
    cells.filter(move |cell| cell.abs().max_element() == reach).map(|cell| cell.as_vec3())
}

fn part_groups(part: &Part, morph_ranges: &[[f32; 2]], directions: &[Vec3]) -> Vec<HullGroup> {
    let unmoved = vec![Vec3::ZERO; directions.len()];
    let mut reach: BTreeMap<u32, Vec<Vec3>> = BTreeMap::new();
    for target in &part.mesh.morph_targets {
        let [low, high] = morph_ranges[part.first_morph + target.channel];
        let shares = [0.0, 0.25, 0.5, 0.75, 1.0].map(|step| target.ramp.share(low + (high - low) * step));
        let least = shares.into_iter().fold(f32::INFINITY, f32::min);
        let most = shares.into_iter().fold(f32::NEG_INFINITY, f32::max);
        for delta in target.deltas.iter().filter(|_| least != 0.0 || most != 0.0) {
            for (offset, &direction) in
                reach.entry(delta.vertex).or_insert_with(|| unmoved.clone()).iter_mut().zip(directions)
            {
                *offset += delta.position * if delta.position.dot(direction) > 0.0 { most } else { least };
            }
        }
    }

    let skinned = part.skinned();
    let mut extremes: Vec<Option<Vec<(f32, Vec3)>>> = vec![None; skinned.map_or(1, |(skin, _)| skin.joints.len())];
    for (vertex, &position) in part.mesh.vertices.positions.iter().enumerate() {
        let slot = skinned.map_or(0, |(_, influences)| influences.of(vertex)[0].joint as usize);
        let extremes = extremes[slot].get_or_insert_with(|| vec![(f32::NEG_INFINITY, position); directions.len()]);
        let offsets = reach.get(&(vertex as u32)).unwrap_or(&unmoved);
        for ((extreme, &direction), offset) in extremes.iter_mut().zip(directions).zip(offsets) {
            let point = position + *offset;
            if point.dot(direction) > extreme.0 {
                *extreme = (point.dot(direction), point);
            }
        }
    }

    let group = |(slot, extremes): (usize, Option<Vec<(f32, Vec3)>>)| {
        let (node, node_from_mesh) = skinned
            .map_or((part.node, part.node_from_mesh), |(skin, _)| (skin.joints[slot], skin.joint_from_mesh[slot]));
        let mut points = Vec::new();
        for point in extremes?.into_iter().map(|(_, point)| node_from_mesh.transform_point3(point)) {
            if !points.contains(&point) {
                points.push(point);
            }
        }
        Some(HullGroup { node, shown_with: part.node, points })
    };
    extremes.into_iter().enumerate().filter_map(group).collect()
}
