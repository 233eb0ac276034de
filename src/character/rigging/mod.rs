//! Prepares a model for one skinning method, and measures how well that method keeps the model's shape.
//!
//! `Rigging` repairs weights, inserts twist joints and limits influences. `Bones` reads the rest skeleton as line
//! segments, against which `SkinMetrics` measures volume, thickness and stretch. `RangeOfMotion` generates a test clip,
//! and `SignOff` finds the rig's own faults. `JointRule` says how far each joint may move, for IK and the puppet.

mod articulation;
mod bones;
mod correspondence;
mod density;
mod flesh;
mod joint_limits;
mod measure;
mod method;
mod prepared;
mod repair;
mod rom;
mod signoff;
mod skin_graph;
mod symmetry;
mod twist;
mod weights;

pub use articulation::{
    Articulation, JointKind, JointRange, JointRule, UNLIMITED, angles_from_rotation, rotation_from_angles,
};
pub use bones::{Bones, StrayInfluence};
pub use correspondence::Correspondence;
pub use density::default_mush_passes;
pub use joint_limits::default_rules;
pub use measure::{CrossSection, SkinMetrics};
pub use method::{Method, SkinningOptions};
pub use prepared::Rigging;
pub use repair::{Repairs, Side};
pub use rom::{Angles, Body, MORPHS, Move, MoveRecipe, RangeOfMotion};
pub use signoff::{Finding, ProblemKind, SignOff, SignOffLimits, TestPose};
pub use skin_graph::SkinGraph;
pub use symmetry::Symmetry;
pub use twist::default_twist_bones;
pub use weights::Weights;
