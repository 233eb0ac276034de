//! Chooses the joints that a puppet simulates. The others move rigidly with them.

use crate::character::anim::Humanoid;
use crate::character::rigging::{Bones, JointKind, JointRule};
use crate::model::Model;
use crate::physics::Masses;
use glam::Vec3;

/// A joint that is nearer than this to its parent, in body sizes, moves with it. So short a bone would be unstable.
pub const MIN_BONE_LENGTH: f32 = 0.05;
/// A creature's root is the lowest joint that carries this share of what the top joint carries.
const MIN_ROOT_LOAD: f32 = 0.98;
/// A creature's joint that carries less than this share of its mass, such as a finger, is not simulated.
const MIN_JOINT_LOAD: f32 = 0.002;

#[derive(Clone, Copy)]
pub struct SimulatedJoint {
    pub node: usize,
    /// The index of the simulated joint that this one is attached to.
    pub parent: Option<usize>,
}

struct Candidates {
    root: usize,
    /// The joints that may be simulated, parents first.
    joints: Vec<usize>,
    /// The joints that are simulated even if their bones are short.
    required: Vec<usize>,
}

impl Candidates {
    fn of_humanoid(model: &Model, bones: &Bones, human: &Humanoid) -> Self {
        let limbs: Vec<usize> = human.arms.iter().chain(&human.legs).flat_map(|limb| limb.chain).collect();
        Self {
            root: human.carrier(&model.skeleton, &bones.places()),
            joints: [&human.trunk[1..], &limbs].concat(),
            required: limbs.iter().chain(human.trunk.last()).copied().collect(),
        }
    }

    /// Chooses by the mass that each joint carries. Returns `None` if there are no joints.
    fn of_creature(model: &Model, masses: &Masses) -> Option<Self> {
        let skeleton = &model.skeleton;
        let load = |joint: usize| {
            let carried = masses.segments.iter().filter(|segment| skeleton.is_within(segment.node, joint));
            carried.map(|segment| segment.mass).sum::<f32>() / masses.mass()
        };
        let max_load = skeleton.joints().map(load).fold(0.0, f32::max);
        let root = skeleton.joints().filter(|&joint| load(joint) >= MIN_ROOT_LOAD * max_load).last()?;
        let joints =
            skeleton.joints().filter(|&joint| !skeleton.is_within(root, joint) && load(joint) > MIN_JOINT_LOAD);
        Some(Self { root, joints: joints.collect(), required: Vec::new() })
    }
}

/// The simulated joints, with the root first and parents before children. Returns `None` if there are no joints.
pub fn simulated_joints(
    model: &Model,
    bones: &Bones,
    human: Option<&Humanoid>,
    rules: &[JointRule],
    masses: &Masses,
) -> Option<Vec<SimulatedJoint>> {
    let Candidates { root, mut joints, required } = match human {
        Some(human) => Candidates::of_humanoid(model, bones, human),
        None => Candidates::of_creature(model, masses)?,
    };
    joints.retain(|&joint| matches!(rules[joint].kind, JointKind::Ball | JointKind::Pin));
    let position = |node: usize| Vec3::from(bones.model_from_nodes[node].translation);
    let head = human.and_then(|human| human.trunk.last().copied());

    let mut chosen = vec![SimulatedJoint { node: root, parent: None }];
    for joint in joints {
        let distance = |other: usize| position(other).distance(position(joint));
        let index_of = |node: usize| chosen.iter().position(|other| other.node == node);
        // Some rigs parent their limbs to the root, and tied them to the trunk only with constraints.
        let nearest_in_trunk = || {
            (0..chosen.len())
                .filter(|&index| human.is_none_or(|human| human.trunk.contains(&chosen[index].node)))
                .min_by(|&a, &b| distance(chosen[a].node).total_cmp(&distance(chosen[b].node)))
        };
        let parent = model.skeleton.ancestors(joint).find_map(index_of).or_else(nearest_in_trunk).unwrap_or(0);
        let is_too_near = |other: usize| distance(other) < MIN_BONE_LENGTH * bones.size;
        let has_short_bone = is_too_near(chosen[parent].node) || head.is_some_and(is_too_near);
        if required.contains(&joint) || !has_short_bone {
            chosen.push(SimulatedJoint { node: joint, parent: Some(parent) });
        }
    }
    Some(chosen)
}
