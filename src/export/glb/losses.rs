//! Warns of what a shot loses when it is exported to glTF.

use crate::base::diagnostic::{Warning, WarningKind, Warnings};
use crate::eval::Shot;
use crate::model::Track;
use crate::scene::Actor;

pub fn warn_of_losses(shot: &Shot, frames: &[i32], warnings: &mut Warnings) {
    if frames[0] < 0 {
        warnings.push(Warning::new(
            WarningKind::LossyExport,
            format!("glTF has no negative times, so frame {} becomes frame 0", frames[0]),
        ));
    }
    for baked in shot.cast() {
        warn_of_skinning(&baked.motion.actor, warnings);
    }
}

fn warn_of_skinning(actor: &Actor, warnings: &mut Warnings) {
    const USE_OBJ: &str = "OBJ keeps the exact shape";
    let name = &actor.name;
    let skinned: Vec<_> = actor.model.parts.iter().filter_map(|part| Some((part, part.skinned()?.0))).collect();
    let mut warn = |message: String| warnings.push(Warning::new(WarningKind::LossyExport, message));

    if skinned.iter().any(|(_, skin)| !actor.rigging.deformer.is_linear(skin)) {
        warn(format!("glTF has linear skinning only, so `{name}` will deform differently; {USE_OBJ}"));
    }
    if actor.cage.is_some() && !skinned.is_empty() {
        warn(format!("glTF cannot subdivide after skinning, so `{name}` will deform a little differently; {USE_OBJ}"));
    }
    if actor.reshaping().is_some() && !skinned.is_empty() {
        warn(format!(
            "glTF cannot key bind matrices, so the changing shape of `{name}` will deform differently; {USE_OBJ}"
        ));
    }
    let is_above_skin = |node: usize| skinned.iter().any(|(part, _)| actor.model.skeleton.is_within(part.node, node));
    let mut channels = actor.playback.plays().flat_map(|play| &play.clip.channels);
    if channels.any(|channel| matches!(channel.track, Track::Visibility(_)) && is_above_skin(channel.target)) {
        warn(format!("glTF cannot hide a skinned mesh for some frames, so those of `{name}` show throughout"));
    }
}
