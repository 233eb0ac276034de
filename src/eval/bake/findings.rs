//! Gathers all that is wrong with an actor: its forces, its smoothness, and what shows only on screen.

use super::shot::{BakedActor, Shot};
use crate::base::time::{FrameRange, FrameSet};
use crate::eval::solved::HandleResult;
use crate::physics::{Dynamics, Finding, FindingKind, smoothness_findings};
use crate::render::draw::picture_ratio;
use crate::scene::Waiver;
use glam::Vec3;
use rayon::prelude::*;

/// A finding may pass its waiver's frames by this many, since a small change can move a take-off.
const WAIVER_SLACK: i32 = 2;
/// Two runs of one fault are reported as one if they are at most this many seconds apart, as the steps of a walk are.
const MAX_JOINED_GAP: f64 = 0.35;

impl BakedActor {
    /// The findings in the order of their first frames. They are computed on first use.
    pub fn findings(&self, shot: &Shot, dynamics: &Dynamics) -> &[Finding] {
        self.findings.get_or_init(|| self.find_all(shot, dynamics))
    }

    /// The name of the joint or the mesh that moves a hull group.
    fn name_of_group(&self, group: usize) -> String {
        let skeleton = &self.motion.actor.model.skeleton;
        skeleton.nodes()[skeleton.owner(self.motion.hull.groups[group].node)].name.clone()
    }

    fn find_all(&self, shot: &Shot, dynamics: &Dynamics) -> Vec<Finding> {
        let plan = &shot.plan;
        let actor = &self.motion.actor;
        let mut findings = Vec::new();
        // A static prop is not judged: if it could not stand, that is no fault of the animation.
        if actor.moves() || self.motion.humanoid.is_some() {
            let balance = |frame| self.balance(shot, frame);
            findings = dynamics.findings(plan.ground.is_given(), plan.physics.gravity, &actor.thresholds, &balance);
            findings.extend(smoothness_findings(&dynamics.track, &actor.thresholds, |group| self.name_of_group(group)));
        }
        findings.extend(self.strobing(shot, true).into_iter().map(|frames| strobe_finding(shot, self, frames)));
        findings.extend(self.slip_findings(shot, dynamics.track.size));
        // While an actor is carried, its motion is its carrier's doing.
        findings.retain(|finding| actor.carrier_on(finding.frames.first).is_none());
        if plan.ground.is_given() && (actor.moves() || self.motion.humanoid.is_some()) {
            findings.extend(self.penetration_findings(shot, dynamics.track.size));
        }
        findings.extend(unreached_findings(shot, self));
        findings.extend(self.static_finding(shot));
        for finding in &mut findings {
            finding.waiver =
                actor.waivers.iter().find(|waiver| covers(waiver, finding)).map(|waiver| waiver.reason.clone());
        }
        findings.sort_by_key(|finding| finding.frames.first);
        findings
    }

    fn slip_findings(&self, shot: &Shot, size: f32) -> Vec<Finding> {
        let limit = self.motion.actor.thresholds.slip * size;
        let finding = |(frames, slip, ()): (FrameRange, f32, ())| {
            let message = format!("Sticking drags a planted hand or foot by up to {:.0} cm.", 100.0 * slip);
            Finding::new(FindingKind::Slip, frames, [slip, limit], message)
        };
        runs_over(shot, limit, |frame| (self.strobe(shot, frame, true).slip, ())).into_iter().map(finding).collect()
    }

    /// This judges the pose where it is shown, since sticking can drag it into the ground.
    fn penetration_findings(&self, shot: &Shot, size: f32) -> Vec<Finding> {
        let limit = self.motion.actor.thresholds.penetration * size;
        let groups = &self.motion.hull.groups;
        let skeleton = &self.motion.actor.model.skeleton;
        let deepest = |frame: i32| {
            let posed = self.displayed(shot, frame);
            let mut points = Vec::new();
            let mut deepest = (0.0, 0);
            for (index, group) in groups.iter().enumerate().filter(|(_, group)| posed.shown[group.shown_with]) {
                let world_from_node = posed.world_from_node(group.node);
                points.clear();
                points.extend(group.points.iter().map(|&point| world_from_node.transform_point3(point)));
                // A whole foot may be under the floor, but the joint above it is not.
                let above = skeleton
                    .parent_joint(skeleton.principal(group.node))
                    .filter(|&joint| skeleton.parent_joint(joint).is_some());
                let inside = above.map_or_else(
                    || points.iter().sum::<Vec3>() / points.len() as f32,
                    |joint| posed.node_position(joint),
                );
                let depth = shot.plan.ground.depth_of(&points, inside);
                if depth > deepest.0 {
                    deepest = (depth, index);
                }
            }
            deepest
        };
        let finding = |(frames, depth, group): (FrameRange, f32, usize)| {
            let message =
                format!("`{}` goes {:.0} cm into the ground or the set.", self.name_of_group(group), 100.0 * depth);
            Finding::new(FindingKind::Penetration, frames, [depth, limit], message).in_group(group)
        };
        runs_over(shot, limit, deepest).into_iter().map(finding).collect()
    }

    fn static_finding(&self, shot: &Shot) -> Option<Finding> {
        let plan = &shot.plan;
        let actor = &self.motion.actor;
        let cut = plan.cut();
        let [first, last] = actor.playback.span()?.map(|seconds| (seconds * plan.rate.fps()).round());
        let [start, end] = [cut.first, cut.last].map(|frame| self.motion.unwarped(frame.into()));
        let is_over = last <= start && !actor.playback.loops_for_ever();
        let never_plays = last > first && end > start && (is_over || first >= end);
        let message =
            format!("The clip plays on frames {first}-{last}, outside the shot, so the actor holds one pose.");
        (never_plays && plan.turntable.is_none())
            .then(|| Finding::new(FindingKind::Static, cut, [cut.count() as f32, 0.0], message))
    }
}

/// Gives each run of frames on which a figure is over `limit`, with its worst figure and what `measure` gave beside that.
fn runs_over<T: Send>(shot: &Shot, limit: f32, measure: impl Fn(i32) -> (f32, T) + Sync) -> Vec<(FrameRange, f32, T)> {
    let figures = shot.plan.frames.iter().into_par_iter().map(|frame| (frame, measure(frame)));
    let mut runs: Vec<(FrameRange, f32, T)> = Vec::new();
    for (frame, (figure, detail)) in figures.filter(|(_, (figure, _))| *figure > limit).collect::<Vec<_>>() {
        match runs.last_mut() {
            Some(run) if shot.plan.rate.seconds(frame - run.0.last - 1) <= MAX_JOINED_GAP => {
                run.0.last = frame;
                if figure > run.1 {
                    run.1 = figure;
                    run.2 = detail;
                }
            }
            _ => runs.push((FrameRange { first: frame, last: frame }, figure, detail)),
        }
    }
    runs
}

fn covers(waiver: &Waiver, finding: &Finding) -> bool {
    let holds = |frames: FrameRange| {
        frames.overlaps(finding.frames)
            && finding.frames.first >= frames.first - WAIVER_SLACK
            && finding.frames.last <= frames.last + WAIVER_SLACK
    };
    waiver.kinds.contains(&finding.kind) && waiver.frames.is_none_or(holds)
}

/// Gives a finding for each run of frames on which an IK handle misses its target.
fn unreached_findings(shot: &Shot, baked: &BakedActor) -> Vec<Finding> {
    let Some(posing) = &baked.motion.actor.posing else { return Vec::new() };
    let mut findings = Vec::new();
    for (index, handle) in posing.handles.iter().enumerate() {
        let result = |frame: i32| &baked.handle_results(frame)[index];
        let missed = shot.plan.frames.iter().filter(|&frame| result(frame).is_missed);
        let Some(missed) = FrameSet::collect(missed) else { continue };
        for frames in missed.runs() {
            let worst = HandleResult::describe_worst(frames.iter().map(result));
            let message = format!("The handle `{}` cannot be met: {worst}.", handle.name);
            let metres = frames.iter().map(|frame| result(frame).metres).fold(0.0, f32::max);
            findings.push(Finding::new(FindingKind::Unreached, frames, [metres, 0.0], message));
        }
    }
    findings
}

fn strobe_finding(shot: &Shot, baked: &BakedActor, frames: FrameRange) -> Finding {
    let max_pixels = frames.iter().map(|frame| baked.strobe(shot, frame, true).pixels).fold(0.0, f32::max);
    let max_slide = frames.iter().map(|frame| baked.slip_if_stuck(shot, frame)).fold(0.0, f32::max);
    let message = format!(
        "Held poses slip back by up to {max_pixels:.0} pixels a frame under the moving camera. \
         Sticking these frames removes that, and slides planted hands and feet by up to {:.1} cm.",
        100.0 * max_slide,
    );
    let limit = baked.motion.actor.thresholds.strobe * picture_ratio(shot.plan.size);
    Finding::new(FindingKind::Strobe, frames, [max_pixels, limit], message)
}
