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
    /// An IK handle: a goal that is solved for on top of the clip.
    pub struct HandleSpec {
        pub joint: Option<String>,
        /// Where the joint should be.
        pub target: Option<Target>,
        /// Metres added to `target`. If that is a joint, the offset turns with it.
        #[schemars(extend("x-needs" = ["target"]))]
        pub offset: Option<[f32; 3]>,
        /// In place of `target` and `orientation`: the frame whose position and rotation the joint keeps.
        #[schemars(extend("x-rivals" = ["target"]))]
        pub stay: Option<i32>,
        /// Degrees about the world's X, then Y, then Z, from how the joint stands in the rest pose.
        pub orientation: Option<Keyed<[f32; 3]>>,
        /// Where `axis` should point, as a vector in the world.
        pub direction: Option<Keyed<[f32; 3]>>,
        /// What `axis` should point at.
        #[schemars(extend("x-rivals" = ["direction"]))]
        pub look_at: Option<Target>,
        /// The axis that is aimed, as a vector in the rest pose. Default: forwards for a head, else along the bone.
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
        /// A factor on how strongly its joints keep to the clip. Default: 1.
        pub closeness: Option<f32>,
    }

    /// How a joint may move under the solvers. Limits are always widened to include the clip's own motion.
    pub struct JointRuleSpec {
        /// Default: "pin" for a humanoid's knees, elbows and toes, else "ball".
        #[serde(rename = "type")]
        pub kind: Option<JointKind>,
        /// The axis that it bends about or slides along, as a vector in the rest pose.
        pub axis: Option<[f32; 3]>,
        /// The minimum and maximum bend, in degrees.
        pub bend: Option<[f32; 2]>,
        /// The minimum and maximum twist, in degrees.
        pub twist: Option<[f32; 2]>,
        /// The minimum and maximum sideways bend, in degrees.
        pub side: Option<[f32; 2]>,
        /// The minimum and maximum slide, in metres.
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
        /// The friction against the floor. Default: 0.8.
        pub friction: Option<f32>,
        /// 1 is the puppet, and 0 the clip. Default: 1.
        pub blend: Option<Keyed<f32>>,
    }

    /// Pulls a joint. With neither `target` nor `screen`, it holds the joint where it was grabbed.
    pub struct DragSpec {
        pub joint: Option<String>,
        pub target: Option<Target>,
        /// A point in the picture, from [0, 0] at the top left to [1, 1]. The joint keeps its distance from the camera.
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
