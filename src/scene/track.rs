//! A drag track: a puppet's performance as its drags alone, in the world, so that it needs no camera or other actor.

use super::spec::{self, DragSpec, Named, Target, TrackSpec, TrackedActorSpec, Written};
use super::{Actor, Drag, Point};
use crate::base::diagnostic::Result;

/// Each actor comes with its drags as they were performed.
pub fn print_track<'a>(actors: impl Iterator<Item = (&'a Actor, &'a [Drag])>) -> Result<String> {
    let tracked = |(actor, drags): (&Actor, &[Drag])| {
        let written = |drag: &Drag| DragSpec {
            joint: Some(actor.model.skeleton.nodes()[drag.joint].name.clone()),
            target: if let Some(Point::Keyed(keyed)) = &drag.target {
                Some(Target::Point(keyed.map(Into::into)))
            } else {
                None
            },
            screen: None,
            frames: drag.frames.map(Written),
            leash: drag.leash,
        };
        (
            actor.name.clone(),
            TrackedActorSpec { drag: Named(drags.iter().map(|drag| (drag.name.clone(), written(drag))).collect()) },
        )
    };
    spec::print(&TrackSpec { version: Some(spec::VERSION), actor: Named(actors.map(tracked).collect()) })
}
