//! Evaluates the frames of a baked shot.

use super::evaluated::{ActorFrame, Frame};
use super::unseen::Visibility;
use crate::base::diagnostic::Result;
use crate::eval::bake::{BakedActor, Shot};
use crate::eval::deformed::DeformedPose;
use crate::eval::motion::Posed;
use glam::Affine3A;
use rayon::prelude::*;
use std::sync::Arc;

impl Shot {
    /// Evaluates one frame. A frame outside the shot is an error.
    pub fn frame(&self, number: i32) -> Result<Frame> {
        self.require_frames(&[number])?;
        Evaluator::new(self).frame(number)
    }
}

/// Evaluates frames in any order. Consecutive frames that hold the same pose deform it only once.
pub struct Evaluator<'a> {
    shot: &'a Shot,
    /// For each actor, the pose that it showed last.
    cache: Vec<Option<CachedPose>>,
    skips_unseen: bool,
}

#[derive(Clone)]
struct CachedPose {
    /// The first frame that shows this pose.
    since: i32,
    posed: Posed,
    /// This is `None` until a frame shows the actor.
    deformed: Option<Arc<DeformedPose>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(shot: &'a Shot) -> Self {
        Self { shot, cache: vec![None; shot.actors.len()], skips_unseen: false }
    }

    /// In this evaluator's frames, an actor has no meshes if neither it nor its shadow can be seen.
    pub fn for_pictures(shot: &'a Shot) -> Self {
        Self { skips_unseen: true, ..Self::new(shot) }
    }

    /// This fails if a geometry cache cannot be read.
    pub fn frame(&mut self, number: i32) -> Result<Frame> {
        let shot = self.shot;
        let actors = shot.actors.par_iter().zip(&mut self.cache);
        let view = shot.cameras.displayed_view(&shot.plan, number);
        let visibility = self.skips_unseen.then(|| Visibility::new(shot, &view, number));
        let frame = Frame {
            number,
            view,
            actors: actors.map(|(baked, cached)| baked.evaluate(shot, number, visibility.as_ref(), cached)).collect(),
            cast_count: shot.cast().len(),
            size: shot.plan.view_size(),
        };
        shot.check_caches()?;
        Ok(frame)
    }
}

impl BakedActor {
    fn evaluate(
        &self,
        shot: &Shot,
        frame: i32,
        visibility: Option<&Visibility>,
        cached: &mut Option<CachedPose>,
    ) -> ActorFrame {
        let actor = &self.motion.actor;
        let since = self.last_change(shot, frame);
        // A stale pose is freed first, so that two are never in memory at once.
        cached.take_if(|cached| cached.since != since && actor.moves());
        let cached =
            cached.get_or_insert_with(|| CachedPose { since, posed: self.held_pose(shot, frame), deformed: None });
        let shown = self.shown_from_posed(shot, frame);
        let shown_from_posed = turned(shot, frame, shown.transform);
        let pose_frame = self.shown_pose_frame(shot, frame);
        let posed = &cached.posed;
        let deformed = if visibility.is_some_and(|view| view.hides(self, posed, shown_from_posed, shown.is_stuck)) {
            let posed = self.motion.with_twist_joints(posed.clone());
            Arc::new(DeformedPose { posed, parts: Vec::new(), compared_parts: Vec::new() })
        } else {
            cached.deformed.get_or_insert_with(|| Arc::new(self.motion.deform(posed.clone(), pose_frame))).clone()
        };
        ActorFrame {
            name: actor.name.clone(),
            model: actor.rigging.model.clone(),
            pose_frame,
            deformed,
            shown_from_posed,
            is_stuck: shown.is_stuck,
        }
    }

    /// The pose that a frame shows, placed where it is shown. No mesh is deformed.
    pub fn displayed(&self, shot: &Shot, frame: i32) -> Posed {
        let mut posed = self.motion.with_twist_joints(self.held_pose(shot, frame));
        let shown_from_posed = turned(shot, frame, self.shown_from_posed(shot, frame).transform);
        posed.world_from_model = shown_from_posed * posed.world_from_model;
        posed
    }
}

/// Adds a turntable's rotation to a transform.
fn turned(shot: &Shot, frame: i32, transform: Affine3A) -> Affine3A {
    let Some(turntable) = &shot.plan.turntable else { return transform };
    turntable.rotation(shot.staging.turn_center, frame.into()) * transform
}
