//! Prepares a model for one skinning method, and measures how well that method keeps the model's shape.
//!
//! `Rigging` inserts twist joints and limits influences. `Bones` reads the rest skeleton as line segments, against
//! which `SkinMetrics` measures volume, thickness and stretch. `RangeOfMotion` generates a test clip. `JointRule` says
//! how far each joint may move, for IK and the puppet.

mod articulation;
mod bones;
mod joint_limits;
mod measure;
mod method;
mod prepared;
mod range_of_motion;
mod twist;
mod weights;

pub use articulation::{
    Articulation, JointKind, JointRange, JointRule, UNLIMITED, angles_from_rotation, rotation_from_angles,
};
pub use bones::{Bones, StrayInfluence};
pub use joint_limits::default_rules;
pub use measure::{CrossSection, SkinMetrics};
pub use method::{Method, SkinningOptions};
pub use prepared::Rigging;
pub use range_of_motion::{JointTest, RangeOfMotion};
pub use twist::default_twist_bones;
