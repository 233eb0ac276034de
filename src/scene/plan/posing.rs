//! An actor's checked IK handles, joint limits and puppet.

use super::anchor::Anchor;
use crate::base::time::FrameRange;
use crate::character::anim::Keyed;
use crate::character::rigging::JointRule;
use crate::scene::document::Place;
use crate::solve::puppet::Impulse;
use glam::{Vec2, Vec3};

/// What the solvers do to an actor, on top of its clip.
#[derive(Clone, Debug)]
pub struct Posing {
    /// There is one rule for each node of the model.
    pub rules: Vec<JointRule>,
    pub handles: Vec<Handle>,
    pub puppet: Option<PuppetOptions>,
}

/// A point in the world that a handle or a drag moves towards.
#[derive(Clone, Debug)]
pub enum Point {
    Keyed(Keyed<Vec3>),
    /// An actor's joint or origin, with an offset in metres that turns with it.
    Of(Anchor, Vec3),
}

#[derive(Clone, Debug)]
pub struct Handle {
    pub name: String,
    pub place: Place,
    pub weight: Keyed<f32>,
    /// A factor on how strongly the joints keep to the clip.
    pub closeness: f32,
    /// The joints that the handle may move.
    pub chain: Vec<usize>,
    pub goal: Goal,
}

#[derive(Clone, Debug)]
pub enum Goal {
    Reach(Box<Reach>),
    /// The centre of mass goes over this point, or else over the feet.
    Balance(Option<Point>),
    PinFeet,
}

#[derive(Clone, Debug)]
pub struct Reach {
    pub joint: usize,
    pub target: Option<Point>,
    /// The joint keeps the position and the rotation that it has on this frame.
    pub stay: Option<i32>,
    /// The angles are in degrees about the world's axes, from the rest pose.
    pub orientation: Option<Keyed<Vec3>>,
    pub direction: Option<Keyed<Vec3>>,
    pub look_at: Option<Point>,
    /// The axis that `direction` and `look_at` aim, as a unit vector in the joint's space.
    pub axis: Vec3,
    /// The pole target, with the three joints of the limb that it turns.
    pub pole: Option<(Point, [usize; 3])>,
}

#[derive(Clone, Debug)]
pub struct PuppetOptions {
    pub place: Place,
    /// The frame on which gravity takes over from the clip.
    pub ragdoll: Option<i32>,
    pub drags: Vec<Drag>,
    pub impulses: Vec<Impulse>,
    pub wind: Keyed<Vec3>,
    pub friction: f32,
    pub blend: Keyed<f32>,
}

#[derive(Clone, Debug)]
pub struct Drag {
    pub name: String,
    pub place: Place,
    pub joint: usize,
    pub target: Option<Point>,
    pub screen: Option<Keyed<Vec2>>,
    /// The frames from the grab to the release. `None` is the whole shot.
    pub frames: Option<FrameRange>,
    /// How far the joint may go from where it was grabbed, in metres.
    pub leash: Option<f32>,
}

impl Handle {
    /// Indices into `points`.
    pub const TARGET: usize = 0;
    pub const POLE: usize = 2;

    /// The handle's target or support, the point that it looks at, and its pole.
    pub fn points(&self) -> [Option<&Point>; 3] {
        match &self.goal {
            Goal::Reach(reach) => {
                [reach.target.as_ref(), reach.look_at.as_ref(), reach.pole.as_ref().map(|pole| &pole.0)]
            }
            Goal::Balance(support) => [support.as_ref(), None, None],
            Goal::PinFeet => [None; 3],
        }
    }

    /// The joint that the handle places or aims.
    pub fn joint(&self) -> Option<usize> {
        if let Goal::Reach(reach) = &self.goal { Some(reach.joint) } else { None }
    }
}

impl Posing {
    pub fn drags(&self) -> &[Drag] {
        self.puppet.as_ref().map_or(&[], |puppet| &puppet.drags)
    }

    /// Every point of the handles and drags, each with the place of its table.
    pub fn points(&self) -> impl Iterator<Item = (&Place, &Point)> {
        let of_handles = self
            .handles
            .iter()
            .flat_map(|handle| handle.points().into_iter().flatten().map(|point| (&handle.place, point)));
        of_handles.chain(self.drags().iter().filter_map(|drag| Some((&drag.place, drag.target.as_ref()?))))
    }

    pub fn keyed_frames(&self) -> Vec<i32> {
        let mut frames: Vec<i32> = Vec::new();
        for (_, point) in self.points() {
            if let Point::Keyed(keyed) = point {
                frames.extend(keyed.frames());
            }
        }
        for handle in &self.handles {
            frames.extend(handle.weight.frames());
            if let Goal::Reach(reach) = &handle.goal {
                frames.extend([&reach.orientation, &reach.direction].into_iter().flatten().flat_map(Keyed::frames));
            }
        }
        frames.extend(self.drags().iter().filter_map(|drag| drag.frames).flat_map(|range| [range.first, range.last]));
        if let Some(puppet) = &self.puppet {
            frames.extend(puppet.blend.frames());
            frames.extend(puppet.wind.frames());
            frames.extend(puppet.impulses.iter().map(|impulse| impulse.frame));
        }
        frames
    }

    /// Whether the solvers animate an actor that has no clip.
    pub fn animates(&self) -> bool {
        self.puppet.is_some()
            || self.keyed_frames().len() > 1
            || self.points().any(|(_, point)| matches!(point, Point::Of(..)))
    }
}
