//! Keyed joints, twist joints, and the shadings that measure a skin.

use super::declare::{schema, table};
use super::values::{Named, Scale, Written};
use crate::base::choice::choice;
use crate::character::anim::Keyed;
use crate::character::rigging::Method;
use schemars::json_schema;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use std::fmt;

table! {
    /// Keys for one joint, on top of the clip.
    pub struct JointSpec {
        /// Degrees about the joint's own X, then Y, then Z.
        pub rotation: Option<Keyed<[f32; 3]>>,
        /// Degrees about its bone.
        pub twist: Option<Keyed<f32>>,
        /// Metres along its parent's axes.
        pub translation: Option<Keyed<[f32; 3]>>,
        pub scale: Option<Keyed<Scale>>,
        /// Starts from the rest pose, and leaves the clip out.
        pub replace: Option<bool>,
    }
}

choice! {
    /// Colours the skin by a measure, in place of its materials.
    #[derive(Default)]
    pub enum Shading {
        /// Its own materials.
        #[default]
        Material,
        /// The distance to the methods in `against`, in millimetres.
        Difference,
        /// Local loss and gain of volume.
        Volume,
        /// Stretch and compression of the surface.
        Stretch,
        /// The weights of `shading_joint`, from blue to red.
        Weights,
        /// All weights at once, with a colour for each joint.
        Joints,
        /// The number of joints that move each vertex.
        Influences,
        /// A checker that is fixed in the skin.
        Checker,
    }
}

schema!(for Written<Method>, |_| json_schema!({ "type": "string", "examples": ["dqs", "lbs+twist", "cor+mush", "lbs+4"] }));

/// How many twist joints: on every limb's bones, or by joint.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum TwistSpec {
    Everywhere(u32),
    ByJoint(Named<u32>),
}

impl<'de> Deserialize<'de> for TwistSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms;
        impl<'de> Visitor<'de> for Forms {
            type Value = TwistSpec;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a number of twist joints, or a table of joint = number")
            }

            fn visit_i64<E: de::Error>(self, count: i64) -> Result<TwistSpec, E> {
                u32::try_from(count)
                    .map(TwistSpec::Everywhere)
                    .map_err(|_| E::invalid_value(de::Unexpected::Signed(count), &self))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<TwistSpec, A::Error> {
                Named::deserialize(de::value::MapAccessDeserializer::new(map)).map(TwistSpec::ByJoint)
            }
        }
        deserializer.deserialize_u32(Forms)
    }
}
