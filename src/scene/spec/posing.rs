//! IK handles, joint limits, puppets and drag tracks.

use super::declare::{schema, table};
use super::keyed::whole_list;
use super::path::ScenePath;
use super::values::{Named, Written};
use crate::base::time::FrameRange;
use crate::character::anim::Keyed;
use crate::character::rigging::JointKind;
use schemars::json_schema;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use std::fmt;

table! {
    /// Something that inverse kinematics should bring about, over the clip.
    pub struct HandleSpec {
        pub joint: Option<String>,
        /// Where the joint should be.
        pub target: Option<Target>,
        /// Metres added to `target`. From another joint, they turn as it does from its rest pose.
        #[schemars(extend("x-needs" = ["target"]))]
        pub offset: Option<[f32; 3]>,
        /// In place of `target` and `orientation`: the frame whose place and turn the joint keeps.
        #[schemars(extend("x-rivals" = ["target"]))]
        pub stay: Option<i32>,
        /// Degrees about the world's X, then Y, then Z, from how the joint stands in the rest pose.
        pub orientation: Option<Keyed<[f32; 3]>>,
        /// Where `axis` should point, as a vector in the world.
        pub direction: Option<Keyed<[f32; 3]>>,
        /// What `axis` should point at.
        #[schemars(extend("x-rivals" = ["direction"]))]
        pub look_at: Option<Target>,
        /// A vector in the rest pose. Default: forwards for a head, else along the bone.
        #[schemars(extend("x-needs" = ["direction", "look_at"]))]
        pub axis: Option<[f32; 3]>,
        /// What the knee or elbow above the joint should point towards.
        pub pole: Option<Target>,
        /// Brings the centre of mass over the feet, or over `support`.
        #[schemars(extend("x-rivals" = ["target", "stay", "orientation", "direction", "look_at", "pole"]))]
        pub balance: Option<bool>,
        #[schemars(extend("x-rivals" = ["target", "stay", "orientation", "direction", "look_at", "pole"]))]
        pub support: Option<Target>,
        /// Keeps the feet from sliding while they are on the ground.
        #[schemars(extend("x-rivals" = ["target", "stay", "orientation", "direction", "look_at", "pole", "balance", "support"]))]
        pub pin_feet: Option<bool>,
        /// The highest joint that may move. Default: the top of the limb.
        pub from: Option<String>,
        /// 0 is the clip, and 1 the target. Above 1 it wins over other handles. Default: 1.
        pub weight: Option<Keyed<f32>>,
        /// A factor on how hard its joints keep to the clip. Default: 1.
        pub closeness: Option<f32>,
    }

    /// How a joint may move under the solvers. Limits always stretch to take in the clip.
    pub struct JointRuleSpec {
        /// Default: "pin" for a humanoid's knees, elbows and toes, else "ball".
        #[serde(rename = "type")]
        pub kind: Option<JointKind>,
        /// What it bends about or slides along, as a vector in the rest pose.
        pub axis: Option<[f32; 3]>,
        /// The least and the most, in degrees.
        pub bend: Option<[f32; 2]>,
        pub twist: Option<[f32; 2]>,
        pub side: Option<[f32; 2]>,
        /// The least and the most, in metres.
        pub slide: Option<[f32; 2]>,
        /// A factor on how much it resists being moved. Default: 1.
        pub stiffness: Option<f32>,
    }

    /// Simulates the actor as balls on springs, from the shot's first frame.
    pub struct PuppetSpec {
        /// The frame on which gravity takes over, with the clip's velocity.
        pub ragdoll: Option<i32>,
        pub drag: Named<DragSpec>,
        /// A file of drags, as `export -o NAME.toml` writes it.
        pub track: Option<ScenePath>,
        pub impulse: Named<ImpulseSpec>,
        /// The air's velocity in m/s.
        pub wind: Option<Keyed<[f32; 3]>>,
        /// Against the floor. Default: 0.8.
        pub friction: Option<f32>,
        /// 1 is the puppet, and 0 the clip. Default: 1.
        pub blend: Option<Keyed<f32>>,
    }

    /// Pulls a joint. With neither `target` nor `screen`, it holds the joint where it was grabbed.
    pub struct DragSpec {
        pub joint: Option<String>,
        pub target: Option<Target>,
        /// From [0, 0] at the picture's top left to [1, 1], as far from the camera as the joint was when grabbed.
        #[schemars(extend("x-rivals" = ["target"]))]
        pub screen: Option<Keyed<[f32; 2]>>,
        /// From the grab to the release. Default: from the first key to the last, or the whole shot.
        pub frames: Option<Written<FrameRange>>,
        /// Metres that the joint may go from where it was grabbed. Default: the actor's size, or no limit for a ragdoll.
        pub leash: Option<f32>,
    }

    pub struct ImpulseSpec {
        pub frame: Option<i32>,
        /// Default: the whole body.
        pub joint: Option<String>,
        /// Newton seconds: the mass times the change of velocity.
        pub impulse: Option<[f32; 3]>,
    }

    /// A drag track.
    pub struct TrackSpec {
        pub version: Option<u32>,
        pub actor: Named<TrackedActorSpec>,
    }

    pub struct TrackedActorSpec {
        pub drag: Named<DragSpec>,
    }
}

/// A point in the world: keyed metres, "actor" for its origin, or "actor.joint".
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Target {
    Point(Keyed<[f32; 3]>),
    Named(String),
}

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms;
        impl<'de> Visitor<'de> for Forms {
            type Value = Target;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("[x, y, z], a table of frame = [x, y, z], or \"actor.joint\"")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Target, E> {
                Ok(Target::Named(name.to_owned()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Target, A::Error> {
                whole_list(list).map(|point| Target::Point(Keyed::Constant(point)))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Target, A::Error> {
                Deserialize::deserialize(de::value::MapAccessDeserializer::new(map)).map(Target::Point)
            }
        }
        deserializer.deserialize_identifier(Forms)
    }
}

schema!(for Target, |generator| json_schema!({ "anyOf": [generator.subschema_for::<Keyed<[f32; 3]>>(), { "type": "string" }] }));
