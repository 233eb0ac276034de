//! Keys the moves of a range of motion, one after another.

use super::anatomy::{AnatomicalJoint, MoveRecipe, SIDE_SUFFIXES};
use super::body::Body;
use crate::base::math::{inverse_or_identity, smoothstep};
use crate::character::anim::Pose;
use crate::model::{Channel, Clip, Curve, Track};
use glam::{Quat, Vec3};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A move goes out, holds briefly and comes back in this time.
const MOVE_SECONDS: f64 = 1.0;
const KEYS_PER_MOVE: usize = 48;
/// A move holds its extreme pose between these shares of its time, long enough for the eye to judge it.
const HOLD_START: f32 = 0.42;
const HOLD_END: f32 = 0.58;

/// The camera's direction is the sum of three terms. It looks mostly along the bend's axis, where a bend shows best.
const CAMERA_ALONG_HINGE: f32 = 0.8;
/// It leans to the front and a little above, in the body's axes.
const CAMERA_IN_FRONT: Vec3 = Vec3::new(0.0, 0.15, 0.55);
/// It leans to the joint's own side, so that the trunk does not hide the joint.
const CAMERA_OUTWARD: f32 = 0.25;
/// Of the two ends of the bend's axis, the camera takes the one nearer to this direction, for a joint on the left.
const PREFERRED_SIDE: Vec3 = Vec3::new(1.0, 1.5, 0.5);

#[derive(Clone, Debug)]
pub struct RangeOfMotion {
    /// The clip starts at 0 seconds.
    pub clip: Arc<Clip>,
    /// These are in the order in which they play. There is at least one.
    pub moves: Vec<Move>,
}

#[derive(Clone, Debug, Default)]
pub struct Move {
    pub name: String,
    pub is_built_in: bool,
    /// The largest of the angles that the move was given. It is 0 for a morph.
    pub degrees: f32,
    /// Each joint that moves, with its full turn in model space.
    pub turns: Vec<(usize, Quat)>,
    pub morphs: Vec<usize>,
    /// The direction to a camera that sees the move well, in model space.
    pub to_camera: Vec3,
}

impl RangeOfMotion {
    /// Plays `recipes`, and then each of `morphs`. What the body lacks keeps its time, so that two versions of a rig
    /// stay in step. Gives `None` if there is no move.
    pub fn new(body: &Body, recipes: &[MoveRecipe], morphs: &[String]) -> Option<Self> {
        let mut moves = Vec::new();
        for recipe in recipes {
            let sides: &[Option<usize>] = if recipe.is_one_sided { &[Some(0), Some(1)] } else { &[None] };
            moves.extend(sides.iter().map(|&side| Move::of_recipe(body, recipe, side)));
        }
        for name in morphs {
            let morphs = (0..body.model.morphs.len()).filter(|&morph| body.model.morphs[morph].name == *name).collect();
            let to_camera = body.facing * CAMERA_IN_FRONT.normalize();
            moves.push(Move { name: format!("morph {name}"), is_built_in: true, morphs, to_camera, ..Move::default() });
        }
        let end = moves.len() as f64 * MOVE_SECONDS;
        let clip =
            |moves: &[Move]| Clip { name: "range of motion".into(), start: 0.0, end, channels: channels(body, moves) };
        (!moves.is_empty()).then(|| Self { clip: Arc::new(clip(&moves)), moves })
    }

    /// The index of the move that plays at a time in the clip, and how far it has gone, from 0 to 1.
    pub fn progress_at(&self, seconds: f64) -> (usize, f32) {
        let index = ((seconds / MOVE_SECONDS) as usize).min(self.moves.len() - 1);
        (index, amount((seconds / MOVE_SECONDS - index as f64) as f32))
    }

    /// The times in the clip at which a move starts, and at which it is fullest.
    pub fn start_and_peak(index: usize) -> [f64; 2] {
        [0.0, 0.5].map(|phase| (index as f64 + phase) * MOVE_SECONDS)
    }
}

impl Move {
    fn of_recipe(body: &Body, recipe: &MoveRecipe, side: Option<usize>) -> Self {
        let name = format!("{}{}", recipe.name, side.map_or("", |side| SIDE_SUFFIXES[side]));
        let mut made =
            Self { name, is_built_in: recipe.is_built_in, to_camera: body.facing * Vec3::Z, ..Self::default() };
        let mut joints = Vec::new();
        for (part, angles) in &recipe.parts {
            for (joint, own_side) in body.joints_of(part, side) {
                joints.push((joint, if side == Some(1) && own_side.is_none() { angles.mirrored() } else { *angles }));
            }
        }
        joints.sort_by_key(|(joint, _)| joint.node);
        for (joint, angles) in joints {
            let is_clavicle = |node: usize| {
                body.human
                    .iter()
                    .flat_map(|human| &human.arms)
                    .any(|arm| arm.clavicle == Some(node) && arm.chain[0] == joint.node)
            };
            let carried =
                made.turns.iter().find(|(node, _)| is_clavicle(*node)).map_or(Quat::IDENTITY, |(_, turn)| *turn);
            let turn = joint.turn(angles, carried);
            made.turns.push((joint.node, turn));
            if angles.size() > made.degrees {
                made.degrees = angles.size();
                let is_twist = angles.flexion == 0.0 && angles.abduction == 0.0;
                made.to_camera =
                    to_camera(body, &joint, if is_twist { joint.flexion_axis() } else { turn.to_axis_angle().0 });
            }
        }
        made
    }

    fn turn_of(&self, node: usize) -> Option<Quat> {
        self.turns.iter().filter(|(turned, _)| *turned == node).map(|(_, turn)| *turn).reduce(|a, b| b * a)
    }
}

fn to_camera(body: &Body, joint: &AnatomicalJoint, hinge: Vec3) -> Vec3 {
    let outward = body.facing * PREFERRED_SIDE.with_x(joint.handedness);
    let direction = hinge * hinge.dot(outward).signum() * CAMERA_ALONG_HINGE
        + body.facing * (CAMERA_IN_FRONT + Vec3::X * joint.handedness * CAMERA_OUTWARD);
    direction.normalize_or(Vec3::Z)
}

fn amount(phase: f32) -> f32 {
    smoothstep(0.0, HOLD_START, phase) * smoothstep(1.0, HOLD_END, phase)
}

fn channels(body: &Body, moves: &[Move]) -> Vec<Channel> {
    let keys = 0..=moves.len() * KEYS_PER_MOVE;
    let times = keys.clone().map(|key| key as f64 / KEYS_PER_MOVE as f64 * MOVE_SECONDS).collect();
    let progress = keys.map(|key| {
        let phase = (key % KEYS_PER_MOVE) as f32 / KEYS_PER_MOVE as f32;
        (&moves[(key / KEYS_PER_MOVE).min(moves.len() - 1)], amount(phase))
    });
    let mut channels = Vec::new();
    let nodes: BTreeSet<usize> = moves.iter().flat_map(|made| &made.turns).map(|(node, _)| *node).collect();
    for target in nodes {
        let rotations = progress.clone().map(|(made, amount)| local_rotation(body, made, target, amount));
        channels.push(Channel { target, track: Track::Rotation(Curve::sampled(&times, rotations)) });
    }
    for &target in moves.iter().flat_map(|made| &made.morphs) {
        let rest = body.model.morphs[target].rest;
        let weight = |(made, amount): (&Move, f32)| {
            if made.morphs.contains(&target) { rest + (1.0 - rest) * amount } else { rest }
        };
        channels.push(Channel { target, track: Track::Morph(Curve::sampled(&times, progress.clone().map(weight))) });
    }
    if let Some(human) = &body.human {
        let skeleton = &body.model.skeleton;
        let target = human.carrier(skeleton, &body.bones.places());
        let parent = skeleton.nodes()[target].parent;
        let model_from_parent =
            parent.map_or(body.model.basis.model_from_file(), |node| body.bones.model_from_nodes[node]);
        let parent_from_model = inverse_or_identity(&model_from_parent);
        let legs = human.legs.each_ref().map(|leg| leg.chain);
        let place = |(made, amount)| {
            skeleton.nodes()[target].rest.translation
                - parent_from_model.transform_vector3(foot_drift(body, legs, made, amount))
        };
        channels.push(Channel { target, track: Track::Translation(Curve::sampled(&times, progress.map(place))) });
    }
    channels
}

fn local_rotation(body: &Body, made: &Move, node: usize, amount: f32) -> Quat {
    let rest = body.model.skeleton.nodes()[node].rest.rotation;
    let Some(turn) = made.turn_of(node) else { return rest };
    let (axis, angle) = turn.to_axis_angle();
    let joint_from_model = inverse_or_identity(&body.bones.model_from_nodes[node]).matrix3;
    // An axis of rotation flips under a mirror.
    let axis = (joint_from_model * axis).normalize_or(Vec3::X) * joint_from_model.determinant().signum();
    rest * Quat::from_axis_angle(axis, angle * amount)
}

/// How far a move that bends both knees would take the feet. The body is moved back by this, so that it squats.
fn foot_drift(body: &Body, legs: [[usize; 3]; 2], made: &Move, amount: f32) -> Vec3 {
    if legs.iter().any(|[_, knee, _]| made.turn_of(*knee).is_none()) {
        return Vec3::ZERO;
    }
    let mut pose = Pose::rest(body.model);
    for &(node, _) in &made.turns {
        pose.locals[node].rotation = local_rotation(body, made, node, amount);
    }
    let places = pose.node_positions(body.model);
    let drifts = legs.map(|[_, _, ankle]| places[ankle] - Vec3::from(body.bones.model_from_nodes[ankle].translation));
    drifts[0].midpoint(drifts[1])
}
