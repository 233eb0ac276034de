//! Prints a drag track: the drags of each puppet in world space, so that playing it back needs no camera or other actor.

use super::merge::KeyType;
use super::plan::{Actor, Drag, Point};
use super::print::print;
use super::spec::{DragSpec, Named, ScenePath, Target, TrackSpec, TrackedActorSpec, VERSION, Written};
use crate::base::diagnostic::Result;

/// `actors` pairs each actor with its drags as they were performed.
pub fn print_track<'a>(actors: impl Iterator<Item = (&'a Actor, &'a [Drag])>) -> Result<String> {
    let mut track = TrackSpec { version: Some(VERSION), actor: Named::default() };
    for (actor, drags) in actors {
        let drags = drags.iter().map(|drag| (drag.name.clone(), drag_spec(actor, drag))).collect();
        track.actor.0.push((actor.name.clone(), TrackedActorSpec { drag: Named(drags) }));
    }
    print(&track, &KeyType::of::<TrackSpec>(), None, &mut ScenePath::absolute_text)
}

fn drag_spec(actor: &Actor, drag: &Drag) -> DragSpec {
    let target = match &drag.target {
        Some(Point::Keyed(keyed)) => Some(Target::Point(keyed.map(Into::into))),
        _ => None,
    };
    DragSpec {
        joint: Some(actor.model.skeleton.nodes()[drag.joint].name.clone()),
        target,
        screen: None,
        frames: drag.frames.map(Written),
        leash: drag.leash,
    }
}
