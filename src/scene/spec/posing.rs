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
    /// An IK handle is a goal that is solved for on top of the clip.
    pub struct HandleSpec {
        /// Name the joint that the handle places.
        pub joint: Option<String>,
        /// Give the point at which the joint should be.
        pub target: Option<Target>,
        /// Add these metres to `target`. If the target is a joint, the offset turns with it.
        #[schemars(extend("x-needs" = ["target"]))]
        pub offset: Option<[f32; 3]>,
        /// Keep the position and the rotation that the joint has on this frame, in place of `target` and `orientation`.
        #[schemars(extend("x-rivals" = ["target"]))]
        pub stay: Option<i32>,
        /// Turn the joint by these degrees about the world's X, then Y, then Z, from how it stands in the rest pose.
        pub orientation: Option<Keyed<[f32; 3]>>,
        /// Point `axis` along this vector in the world.
        pub direction: Option<Keyed<[f32; 3]>>,
        /// Point `axis` at this point.
        #[schemars(extend("x-rivals" = ["direction"]))]
        pub look_at: Option<Target>,
        /// Give the axis that is aimed, as a vector in the rest pose. The default is forwards for the head and the
        /// trunk, else along the bone.
        #[schemars(extend("x-needs" = ["direction", "look_at"]))]
        pub axis: Option<[f32; 3]>,
        /// Turn the knee or elbow above the joint towards this point. This gives way to a target.
        pub pole: Option<Target>,
        /// Set this to true to bring the centre of mass over the feet, or over `support`.
        #[schemars(extend("x-rivals" = ["target", "stay", "orientation", "direction", "look_at", "pole"]))]
        pub balance: Option<bool>,
        /// Bring the centre of mass over this point.
        #[schemars(extend("x-rivals" = ["target", "stay", "orientation", "direction", "look_at", "pole"]))]
        pub support: Option<Target>,
        /// Set this to true to keep a humanoid's feet from sliding while they are on the ground.
        #[schemars(extend("x-rivals" = ["target", "stay", "orientation", "direction", "look_at", "pole", "balance", "support"]))]
        pub pin_feet: Option<bool>,
        /// Name the highest joint that may move. The default is the top of the limb, the neck or the unbranched chain.
        /// A humanoid's hips also shift.
        pub from: Option<String>,
        /// Move the target from the clip (0) to the handle (1). Between handles that disagree, the heavier wins in
        /// proportion. The default is 1.
        pub weight: Option<Keyed<f32>>,
        /// Scale how strongly the handle's joints keep to the clip. The default is 1.
        pub closeness: Option<f32>,
    }

    /// A rule says how a joint may move under the solvers. Limits are always widened to include the clip's own motion.
    pub struct JointRuleSpec {
        /// Choose the joint's type. The default is "pin" for a humanoid's knees, elbows and toes, else "ball".
        #[serde(rename = "type")]
        pub kind: Option<JointKind>,
        /// Give the axis that the joint bends about or slides along, as a vector in the rest pose. Angles then count
        /// from the rest pose.
        pub axis: Option<[f32; 3]>,
        /// Give the least and the most bend about the axis, in degrees.
        pub bend: Option<[f32; 2]>,
        /// Give the least and the most twist about the bone, in degrees.
        pub twist: Option<[f32; 2]>,
        /// Give the least and the most sideways bend, in degrees.
        pub side: Option<[f32; 2]>,
        /// Give the least and the most slide, in metres.
        pub slide: Option<[f32; 2]>,
        /// Scale how much the joint resists inverse kinematics. The default is 1.
        pub stiffness: Option<f32>,
    }

    /// A puppet simulates the actor as balls on springs, from the shot's first frame.
    pub struct PuppetSpec {
        /// Let gravity take over on this frame, with the clip's velocity. A shot without `frames` runs three seconds
        /// past it.
        pub ragdoll: Option<i32>,
        /// Pull joints, each under a name of your choice.
        pub drag: Named<DragSpec>,
        /// Replay a file of drags, as `export -o NAME.toml` writes it.
        pub track: Option<ScenePath>,
        /// Strike the body, each time under a name of your choice.
        pub impulse: Named<ImpulseSpec>,
        /// Give the air's velocity, in m/s.
        pub wind: Option<Keyed<[f32; 3]>>,
        /// Set the friction against the floor. The default is 0.8.
        pub friction: Option<f32>,
        /// Mix from the clip (0) to the puppet (1). The default is 1.
        pub blend: Option<Keyed<f32>>,
    }

    /// A drag pulls a joint. With neither `target` nor `screen`, it holds the joint where it was grabbed.
    pub struct DragSpec {
        /// Name the joint that is pulled. This is required.
        pub joint: Option<String>,
        /// Pull the joint to this point. The joint joins the point's path over the first 0.3 s.
        pub target: Option<Target>,
        /// Pull the joint to this place in the picture, from `[0, 0]` at the top left to `[1, 1]`. It keeps its
        /// distance from the camera.
        #[schemars(extend("x-rivals" = ["target"]))]
        pub screen: Option<Keyed<[f32; 2]>>,
        /// Give the frames of the grab and the release. The default is the span of the drag's keys, else the whole
        /// shot.
        pub frames: Option<Written<FrameRange>>,
        /// Let the joint go this many metres from where it was grabbed. The default is the actor's size. A ragdoll has
        /// no limit.
        pub leash: Option<f32>,
    }

    /// An impulse strikes the puppet once.
    pub struct ImpulseSpec {
        /// Strike on this frame.
        pub frame: Option<i32>,
        /// Name the joint that is struck. By default, the whole body is.
        pub joint: Option<String>,
        /// Give the impulse in newton seconds, which is the mass times the change of velocity.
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
