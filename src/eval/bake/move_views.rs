//! Frames each move of a range of motion, from a side where the rest of the body does not hide it.

use crate::base::math::Aabb;
use crate::base::triangle_tree::{Triangle, TriangleTree};
use crate::character::anim::Pose;
use crate::character::rigging::{Bones, Move, RangeOfMotion};
use crate::eval::motion::Motion;
use crate::model::Model;
use glam::{Quat, Vec3};
use rayon::prelude::*;

/// The camera tries these turns about the vertical, in degrees, until the body hides no more than this share of the bones.
const DETOURS: [f32; 8] = [0.0, 35.0, -35.0, 70.0, -70.0, 110.0, -110.0, 180.0];
const MAX_HIDDEN_SHARE: f32 = 0.25;
/// A view shows this share of the model's size round each joint that turns, so that a hand is seen with its forearm.
const SURROUNDINGS: f32 = 0.05;
/// A view is no closer than this share of the size, so that a paw is seen with its leg.
const MIN_RADIUS: f32 = 0.09;
/// A morph is framed on the vertices that it moves by at least this share of its longest offset.
const MIN_OFFSET_SHARE: f32 = 0.1;
/// The picture leaves this much room round the move.
const MARGIN: f32 = 1.12;

/// These are in model space.
pub struct MoveView {
    pub center: Vec3,
    pub radius: f32,
    pub to_camera: Vec3,
}

pub fn move_views(motion: &Motion, test: &RangeOfMotion) -> Vec<MoveView> {
    let model = &*motion.actor.model;
    let bones = Bones::new(model);
    let body = body_tree(model, &bones);
    let view = |(index, made): (usize, &Move)| {
        let mut is_moved = vec![false; bones.model_from_nodes.len()];
        for (node, own) in model.skeleton.nodes().iter().enumerate() {
            is_moved[node] =
                own.parent.is_some_and(|parent| is_moved[parent]) || made.turns.iter().any(|turn| turn.0 == node);
        }
        let poses = RangeOfMotion::start_and_peak(index)
            .map(|time| Pose::of_clip(model, &test.clip, time).model_from_nodes(model));
        let mut points = morphed_points(model, &bones, made);
        let mut bone_middles = Vec::new();
        for nodes in &poses {
            for group in motion.hull.groups.iter().filter(|group| is_moved[group.node]) {
                points.extend(group.points.iter().map(|&point| nodes[group.node].transform_point3(point)));
            }
            for &(node, _) in &made.turns {
                let pivot = Vec3::from(nodes[node].translation);
                let offsets = Vec3::AXES.map(|axis| axis * SURROUNDINGS * bones.size);
                points.extend(offsets.into_iter().flat_map(|offset| [pivot - offset, pivot + offset]));
                let posed_from_rest = nodes[node] * bones.model_from_nodes[node].inverse();
                bone_middles.push(pivot + posed_from_rest.transform_vector3(bones.bone(node)) / 2.0);
            }
        }
        if points.is_empty() {
            points.extend(motion.hull.points(&poses[0], &vec![true; is_moved.len()]));
        }
        let center = Aabb::of(points.iter().copied()).center();
        let radius = points.iter().map(|point| point.distance(center)).fold(MIN_RADIUS * bones.size, f32::max);

        // The skin at a joint is partly its parent's, and must not count as hiding it.
        for parent in made.turns.iter().filter_map(|&(node, _)| model.skeleton.parent_joint(node)) {
            is_moved[parent] = true;
        }
        let hidden_share = |to_camera: Vec3| {
            let is_hidden = |&&point: &&Vec3| {
                body.as_ref().is_some_and(|tree| {
                    tree.cast(point, to_camera, f32::INFINITY, |node| !is_moved[node as usize]).is_some()
                })
            };
            bone_middles.iter().filter(is_hidden).count() as f32 / bone_middles.len().max(1) as f32
        };
        let directions = DETOURS.map(|degrees| Quat::from_rotation_y(degrees.to_radians()) * made.to_camera);
        let cost = |direction: &Vec3| hidden_share(*direction).max(MAX_HIDDEN_SHARE);
        let to_camera = directions.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(made.to_camera);
        MoveView { center, radius: MARGIN * radius, to_camera }
    };
    test.moves.par_iter().enumerate().map(view).collect()
}

/// The triangles at rest. Each one's id is the node that carries its first corner.
fn body_tree(model: &Model, bones: &Bones) -> Option<TriangleTree> {
    let mut triangles = Vec::new();
    for (source, part) in model.parts.iter().zip(&bones.parts) {
        for corners in part.mesh.triangles() {
            let heaviest =
                source.skinned().map(|(skin, weights)| skin.joints[weights.of(corners[0] as usize)[0].joint as usize]);
            let place = |vertex: u32| {
                part.model_from_vertices.transform_point3(part.vertices.positions[vertex as usize]).into()
            };
            triangles.push(Triangle { corners: corners.map(place), id: heaviest.unwrap_or(source.node) as u32 });
        }
    }
    (!triangles.is_empty()).then(|| TriangleTree::new(triangles))
}

/// The rest positions of the vertices that a move's morphs shift.
fn morphed_points(model: &Model, bones: &Bones, made: &Move) -> Vec<Vec3> {
    let mut points = Vec::new();
    for (source, part) in model.parts.iter().zip(&bones.parts) {
        let targets = source
            .mesh
            .morph_targets
            .iter()
            .filter(|target| made.morphs.contains(&(source.first_morph + target.channel)));
        let deltas = targets.flat_map(|target| &target.deltas);
        let longest = deltas.clone().map(|delta| delta.position.length()).fold(0.0, f32::max);
        let shifted = deltas.filter(|delta| delta.position.length() > MIN_OFFSET_SHARE * longest);
        points
            .extend(shifted.map(|delta| {
                part.model_from_vertices.transform_point3(part.vertices.positions[delta.vertex as usize])
            }));
    }
    points
}
