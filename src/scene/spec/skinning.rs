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
    /// These keys pose one joint on top of the clip.
    pub struct JointSpec {
        /// Turn the joint by these degrees about its own X, then Y, then Z.
        pub rotation: Option<Keyed<[f32; 3]>>,
        /// Turn the joint by these degrees about its bone.
        pub twist: Option<Keyed<f32>>,
        /// Move the joint by these metres along its parent's axes.
        pub translation: Option<Keyed<[f32; 3]>>,
        /// Scale the joint by one number, or by three.
        pub scale: Option<Keyed<Scale>>,
        /// Set this to true to start the joint from its rest pose, and to leave the clip out.
        pub replace: Option<bool>,
    }
}

choice! {
    /// A shading colours the skin by a measure, in place of its materials.
    #[derive(Default)]
    pub enum Shading {
        /// The actor shows its own materials.
        #[default]
        Material,
        /// This shows the distance to the methods in `against`, in millimetres.
        Difference,
        /// This shows local loss and gain of volume, judged by the thickness of the flesh around its bones.
        Volume,
        /// This shows stretch and compression of the surface.
        Stretch,
        /// This shows the weights of `shading_joint`, from blue to red.
        Weights,
        /// This shows all weights at once, with a colour for each joint. The legend names the 12 longest bones.
        Joints,
        /// This shows the number of joints that move each vertex.
        Influences,
        /// This shows a checker that is fixed in the skin, and needs no UVs.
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
