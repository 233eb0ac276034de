//! A few outermost vertices for each joint.
//!
//! They stand in for the mesh wherever every frame of a shot is read: for framing, the floor's height and contacts.
//! Unlike the corners of a bounding box they lie on the surface, so a sole touches the floor.

use crate::model::{Model, Part};
use glam::{Affine3A, IVec3, Vec3};
use std::collections::BTreeMap;

/// An in-between target peaks inside its weight's range, so the range is sampled at these shares of its length.
const WEIGHT_STEPS: [f32; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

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
    /// The points are in the node's space.
    pub points: Vec<Vec3>,
}

impl Hull {
    /// `morph_ranges` holds each morph's minimum and maximum weight. The hull holds the mesh over those ranges.
    pub fn new(model: &Model, morph_ranges: &[[f32; 2]]) -> Self {
        let directions: Vec<Vec3> = cube_directions(1).collect();
        Self::extremes_along(&directions, model, morph_ranges)
    }

    /// A hull for one pose, with enough points to keep each joint's outline within `tolerance` metres.
    /// A round helmet gets more points than a shin.
    pub fn close_to(model: &Model, model_from_nodes: &[Affine3A], morphs: &[f32], tolerance: f32) -> Self {
        let directions: Vec<Vec3> = cube_directions(1).chain(cube_directions(3)).map(Vec3::normalize).collect();
        let morph_ranges: Vec<[f32; 2]> = morphs.iter().map(|&weight| [weight; 2]).collect();
        let mut hull = Self::extremes_along(&directions, model, &morph_ranges);
        for HullGroup { node, points, .. } in &mut hull.groups {
            let mut kept: Vec<Vec3> = Vec::new();
            for direction in &directions {
                let along = model_from_nodes[*node].matrix3.transpose() * *direction;
                if let Some(&farthest) = points.iter().max_by(|a, b| a.dot(along).total_cmp(&b.dot(along)))
                    && kept.iter().all(|&other| (farthest - other).dot(along) > tolerance)
                {
                    kept.push(farthest);
                }
            }
            *points = kept;
        }
        hull
    }

    fn extremes_along(directions: &[Vec3], model: &Model, morph_ranges: &[[f32; 2]]) -> Self {
        let mut groups: Vec<HullGroup> =
            model.parts.iter().flat_map(|part| part_groups(part, morph_ranges, directions)).collect();
        // Instancing can put thousands of parts on one node, so their groups are merged.
        groups.dedup_by(|next, kept| {
            let is_same = next.node == kept.node && next.shown_with == kept.shown_with;
            if is_same {
                kept.points.append(&mut next.points);
            }
            is_same
        });
        Self { groups }
    }

    /// The points of the visible parts, each transformed by its node's matrix in `from_nodes`.
    pub fn points<'a>(&'a self, from_nodes: &'a [Affine3A], shown: &'a [bool]) -> impl Iterator<Item = Vec3> + 'a {
        let groups = self.groups.iter().filter(|group| shown[group.shown_with]);
        groups.flat_map(|group| group.points.iter().map(|&point| from_nodes[group.node].transform_point3(point)))
    }
}

/// The whole-numbered points on the surface of a cube around the origin. A `half_side` of 1 gives the 26 directions
/// to the cube's faces, edges and corners.
fn cube_directions(half_side: i32) -> impl Iterator<Item = Vec3> {
    let side = 2 * half_side + 1;
    let cells =
        (0..side.pow(3)).map(move |cell| IVec3::new(cell % side, cell / side % side, cell / side / side) - half_side);
    cells.filter(move |cell| cell.abs().max_element() == half_side).map(|cell| cell.as_vec3())
}

/// For each vertex that morphs move, and each direction: the offset that takes the vertex farthest that way.
fn morph_offsets(part: &Part, morph_ranges: &[[f32; 2]], directions: &[Vec3]) -> BTreeMap<u32, Vec<Vec3>> {
    let mut offsets_by_vertex = BTreeMap::new();
    for target in &part.mesh.morph_targets {
        let [low, high] = morph_ranges[part.first_morph + target.channel];
        let shares = WEIGHT_STEPS.map(|step| target.ramp.share(low + (high - low) * step));
        let min_share = shares.into_iter().fold(f32::INFINITY, f32::min);
        let max_share = shares.into_iter().fold(f32::NEG_INFINITY, f32::max);
        if min_share == 0.0 && max_share == 0.0 {
            continue;
        }
        for delta in &target.deltas {
            let offsets = offsets_by_vertex.entry(delta.vertex).or_insert_with(|| vec![Vec3::ZERO; directions.len()]);
            for (offset, &direction) in offsets.iter_mut().zip(directions) {
                let share = if delta.position.dot(direction) > 0.0 { max_share } else { min_share };
                *offset += delta.position * share;
            }
        }
    }
    offsets_by_vertex
}

/// The farthest point found so far in one direction.
#[derive(Clone, Copy)]
struct ExtremePoint {
    distance: f32,
    point: Vec3,
}

/// One group for each of the part's joints or patches, or one for a rigid part. A vertex belongs to its heaviest joint.
fn part_groups(part: &Part, morph_ranges: &[[f32; 2]], directions: &[Vec3]) -> Vec<HullGroup> {
    let offsets_by_vertex = morph_offsets(part, morph_ranges, directions);
    let no_offsets = vec![Vec3::ZERO; directions.len()];
    let skinned = part.carriers();
    let mut extremes_by_slot = BTreeMap::new();
    for (vertex, &position) in part.mesh.vertices.positions.iter().enumerate() {
        let slot = skinned.map_or(0, |(_, influences)| influences.of(vertex)[0].joint as usize);
        let unset = ExtremePoint { distance: f32::NEG_INFINITY, point: position };
        let extremes = extremes_by_slot.entry(slot).or_insert_with(|| vec![unset; directions.len()]);
        let offsets = offsets_by_vertex.get(&(vertex as u32)).unwrap_or(&no_offsets);
        for ((extreme, &direction), offset) in extremes.iter_mut().zip(directions).zip(offsets) {
            let point = position + *offset;
            let distance = point.dot(direction);
            if distance > extreme.distance {
                *extreme = ExtremePoint { distance, point };
            }
        }
    }

    let mut groups = Vec::new();
    for (slot, extremes) in extremes_by_slot {
        let (node, node_from_mesh) = match skinned {
            Some((skin, _)) => (skin.joints[slot], skin.joint_from_mesh[slot]),
            None => (part.node, part.node_from_mesh),
        };
        let mut points = Vec::new();
        for extreme in extremes {
            let point = node_from_mesh.transform_point3(extreme.point);
            if !points.contains(&point) {
                points.push(point);
            }
        }
        groups.push(HullGroup { node, shown_with: part.node, points });
    }
    groups
}
