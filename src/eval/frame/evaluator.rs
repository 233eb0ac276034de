//! Evaluates the frames of a baked shot.

use super::evaluated::{ActorFrame, Frame};
use crate::base::diagnostic::Result;
use crate::base::math::turn_about;
use crate::eval::bake::{BakedActor, Shot};
use crate::eval::deformed::DeformedPose;
use crate::eval::motion::Posed;
use glam::{Affine3A, Quat};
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
}

#[derive(Clone)]
struct CachedPose {
    pose_frame: i32,
    deformed: Arc<DeformedPose>,
}

impl<'a> Evaluator<'a> {
    pub fn new(shot: &'a Shot) -> Self {
        Self { shot, cache: vec![None; shot.actors.len()] }
    }

    /// This fails if a geometry cache cannot be read.
    pub fn frame(&mut self, number: i32) -> Result<Frame> {
        let shot = self.shot;
        let actors = shot.actors.par_iter().zip(&mut self.cache);
        let frame = Frame {
            number,
            view: shot.cameras.displayed_view(&shot.plan, number),
            actors: actors.map(|(baked, cached)| baked.evaluate(shot, number, cached)).collect(),
            cast_count: shot.cast().len(),
            size: shot.plan.view_size(),
        };
        shot.check_caches()?;
        Ok(frame)
    }
}

impl BakedActor {
    fn evaluate(&self, shot: &Shot, frame: i32, cached: &mut Option<CachedPose>) -> ActorFrame {
        let actor = &self.motion.actor;
        let pose_frame = self.shown_pose_frame(shot, frame);
        // A stale pose is freed first, so that two are never in memory at once.
        cached.take_if(|cached| cached.pose_frame != pose_frame && actor.moves());
        let cached = cached
            .get_or_insert_with(|| CachedPose { pose_frame, deformed: Arc::new(self.motion.deformed(pose_frame)) });
        let shown_from_posed = self.shown_from_posed(shot, &cached.deformed.posed, frame);
        ActorFrame {
            name: actor.name.clone(),
            model: actor.rigging.model.clone(),
            pose_frame,
            deformed: cached.deformed.clone(),
            shown_from_posed: shown_from_posed.unwrap_or_default(),
            is_stuck: shown_from_posed.is_some() && shot.plan.turntable.is_none() && !actor.holds.root_on_ones,
        }
    }

    /// The pose that a frame shows, placed where it is shown. No mesh is deformed.
    pub fn displayed(&self, shot: &Shot, frame: i32) -> Posed {
        let mut posed = self.motion.posed_with_twist_joints(self.shown_pose_frame(shot, frame));
        let shown_from_posed = self.shown_from_posed(shot, &posed, frame).unwrap_or_default();
        posed.world_from_model = shown_from_posed * posed.world_from_model;
        posed
    }

    fn shown_pose_frame(&self, shot: &Shot, frame: i32) -> i32 {
        shot.plan.still_pose().unwrap_or_else(|| self.poses.pose_frame(frame))
    }

    /// The turntable's rotation, or the move of a held pose. It is `None` if the pose stays where it is.
    fn shown_from_posed(&self, shot: &Shot, posed: &Posed, frame: i32) -> Option<Affine3A> {
        let Some(turntable) = &shot.plan.turntable else {
            return self.hold_transform(shot, posed, self.poses.pose_frame(frame), frame);
        };
        let rotation = Quat::from_rotation_y(turntable.moment(frame.into()).model);
        Some(turn_about(shot.staging.turn_center, rotation))
    }
}
