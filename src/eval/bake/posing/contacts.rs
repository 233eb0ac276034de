//! Keeps handles on the joints that they name, after corrections, holds and sticking have moved those on screen.
//!
//! Cameras and physics were taken from the motion before holds, and do not see the result. So a camera may follow an
//! actor whose hand, in turn, follows a pose that is stuck to that camera.

use super::targets::{self, Cast, Targets};
use super::unheld::{Solved, SolvedActor};
use crate::base::diagnostic::{WarningKind, Warnings};
use crate::base::time::FrameSet;
use crate::eval::bake::shot::{BakedActor, Shot};
use crate::eval::motion::{Motion, Posed};
use crate::eval::solved::{Contacts, HandleResult};
use crate::scene::{Handle, Point};

impl Cast for Shot {
    fn motion(&self, actor: usize) -> &Motion {
        &self.actors[actor].motion
    }

    fn pose_frame(&self, actor: usize, frame: i32) -> i32 {
        self.actors[actor].poses.pose_frame(frame)
    }

    fn posed(&self, actor: usize, frame: i32) -> Posed {
        let baked = &self.actors[actor];
        // A prop may have been picked up before the shot, where nothing is held.
        if !self.plan.frames.contains(frame) {
            return baked.motion.posed(frame.into());
        }
        let mut posed = baked.held_pose(self, frame);
        posed.world_from_model = baked.shown_from_posed(self, frame).transform * posed.world_from_model;
        posed
    }
}

/// Gives actors their contacts and their grips on screen. Each may move the other, so both are repeated until they settle.
pub fn keep_contacts(shot: &mut Shot, solved: &Solved, warnings: &mut Warnings) {
    // A turntable shows other frames than those that were solved, and nothing sticks.
    if shot.plan.turntable.is_some() {
        return;
    }
    shot.regrip_on_screen();
    let mut last_targets: Vec<Option<Targets>> = vec![None; solved.actors.len()];
    for rounds_left in (0..targets::max_rounds(&shot.plan)).rev() {
        let mut has_changed = false;
        for (actor, last) in solved.actors.iter().zip(&mut last_targets) {
            let motion = &shot.actors[actor.index].motion;
            let Some(ik) = motion.ik.as_ref().filter(|_| motion.puppet.is_none()) else { continue };
            let targets = on_screen(shot, actor);
            let unheld = actor.targets.held_like(&targets);
            let before = last.as_ref().unwrap_or(&unheld);
            if targets.is_like(before) {
                continue;
            }
            if rounds_left == 0 {
                targets.warn_if_unsettled(before, actor.handles.all(), warnings);
            }
            let ik = actor.handles.solve_again(&targets, ik, &unheld);
            shot.actors[actor.index].contacts = Some(Contacts { ik, changes: targets.changes() });
            shot.regrip_on_screen();
            *last = Some(targets);
            has_changed = true;
        }
        if !has_changed {
            break;
        }
    }
    for actor in solved.actors.iter().filter(|actor| shot.actors[actor.index].motion.puppet.is_some()) {
        warn_of_puppet_drift(shot, actor, warnings);
    }
}

fn on_screen(shot: &Shot, actor: &SolvedActor) -> Targets {
    Targets::read(shot, actor.index, &actor.handles.motion, actor.handles.all(), shot.plan.frames)
}

/// A puppet is simulated over its handles, so those cannot be solved again.
fn warn_of_puppet_drift(shot: &Shot, actor: &SolvedActor, warnings: &mut Warnings) {
    let targets = on_screen(shot, actor);
    let unheld = actor.targets.held_like(&targets);
    for (index, handle) in actor.handles.all().iter().enumerate() {
        let Some(Point::Of(anchor, _)) = handle.points()[Handle::TARGET] else { continue };
        let Some(distance) = targets.describe_move(&unheld, index).filter(|_| anchor.actor != actor.index) else {
            continue;
        };
        let message = format!(
            "`{}` drifts by up to {distance} on screen, since a puppet follows `{}` as it moves before holds and \
             corrections",
            handle.place.name(),
            shot.plan.actors[anchor.actor].name,
        );
        warnings.push(
            handle
                .place
                .warning(WarningKind::UnreachedTarget, message)
                .help("give both actors the same holds, with `holds.like`"),
        );
    }
}

/// Warns of each handle that is not reached.
pub fn warn_of_misses(baked: &BakedActor, warnings: &mut Warnings) {
    let Some(posing) = &baked.motion.actor.posing else { return };
    let Some(unheld) = &baked.motion.ik else { return };
    let ik = baked.contacts.as_ref().map_or(&**unheld, |contacts| &contacts.ik);
    for (index, Handle { place, .. }) in posing.handles.iter().enumerate() {
        let missed = ik.frames.iter().filter(|&frame| ik.at(frame)[index].is_missed);
        let Some(frames) = FrameSet::collect(missed) else { continue };
        let miss = HandleResult::describe_worst(frames.as_slice().iter().map(|&frame| &ik.at(frame)[index]));
        let warning = place.warning(
            WarningKind::UnreachedTarget,
            format!("`{}` is not reached on frames {frames}: {miss}", place.name()),
        );
        let help = "the nearest pose is used. `from` lets more joints move, and `joints.NAME` sets their limits";
        warnings.push(warning.help(help));
    }
}
