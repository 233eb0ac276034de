//! Solves an actor's handles on every frame.

use super::context::SolveContext;
use super::feet;
use super::groups::{self, Group};
use super::targets::Targets;
use super::terms::HandleTerms;
use crate::base::diagnostic::{Result, Warnings};
use crate::base::math::mean_scale;
use crate::base::time::FrameRange;
use crate::character::anim::{Pose, PoseTrack};
use crate::eval::bake::masses::LoadedMasses;
use crate::eval::motion::{Motion, Posed};
use crate::eval::solved::{BakedIk, HandleResult, MAX_MISS_DEGREES};
use crate::scene::{Goal, Handle, Posing, Reach};
use crate::solve::ik::{IkRig, IkSolver, Miss};
use glam::Vec3;
use std::sync::Arc;

/// A handle whose joint is further off than this share of the actor's size has missed. For a person it is under 2 mm.
const MAX_MISS_DISTANCE: f32 = 1e-3;
/// The smallest scale of an actor that is divided by.
const MIN_SCALE: f32 = 1e-9;

/// A handle's goal, with whatever had to be computed over the whole shot first.
enum PreparedGoal {
    Reach(Box<Reach>),
    /// For each foot and frame, the translation that cancels its sliding.
    PinFeet([Vec<Vec3>; 2]),
    /// `centers` is where the centre of mass must be on each frame. It is empty for a handle with a `support`, and
    /// until the contacts are known.
    Balance {
        masses: LoadedMasses,
        centers: Vec<Vec3>,
    },
}

/// One actor's handles, ready to be solved.
pub struct ActorHandles {
    /// The motion before the handles.
    pub motion: Motion,
    posing: Arc<Posing>,
    /// The frames that `goals` cover.
    frames: FrameRange,
    fps: f64,
    /// The actor's size, in model space.
    size: f32,
    /// The joint that carries a humanoid's whole body.
    hips: Option<usize>,
    /// One for each handle.
    goals: Vec<PreparedGoal>,
    groups: Vec<Group>,
}

/// One frame's pose, and the result of each handle.
#[derive(Clone)]
struct Solution {
    pose: Pose,
    results: Vec<HandleResult>,
}

impl Solution {
    fn copy_group(&mut self, group: &Group, from: &Self) {
        for &node in &group.nodes {
            self.pose.locals[node] = from.pose.locals[node];
        }
        for &handle in &group.handles {
            self.results[handle] = from.results[handle].clone();
        }
    }
}

impl ActorHandles {
    pub fn new(
        context: &SolveContext,
        motion: Motion,
        posing: Arc<Posing>,
        targets: &Targets,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let goals = posing.handles.iter().map(|handle| prepare(context, &motion, handle, warnings));
        let model = &motion.actor.model;
        let humanoid = motion.humanoid.as_ref();
        let mut handles = Self {
            goals: goals.collect::<Result<_>>()?,
            groups: groups::divide(&motion, &posing.handles),
            frames: context.frames,
            fps: context.plan.rate.fps(),
            size: motion.model_size(),
            hips: humanoid.map(|human| human.carrier(&model.skeleton, &Pose::rest(model).node_positions(model))),
            motion,
            posing,
        };
        if handles.all().iter().any(|handle| matches!(handle.goal, Goal::Balance(None))) {
            handles.find_balanced_centers(context, targets)?;
        }
        Ok(handles)
    }

    pub fn all(&self) -> &[Handle] {
        &self.posing.handles
    }

    /// Solves the other handles first, to find the contacts that the balance handles must stand on.
    fn find_balanced_centers(&mut self, context: &SolveContext, targets: &Targets) -> Result<()> {
        let mut unbalanced = self.motion.clone();
        unbalanced.ik = Some(Arc::new(self.solve(targets)));
        for (handle, goal) in self.posing.handles.iter().zip(&mut self.goals) {
            if let (Goal::Balance(None), PreparedGoal::Balance { masses, centers }) = (&handle.goal, goal) {
                *centers = feet::balanced_centers(context, &unbalanced, masses)?;
            }
        }
        Ok(())
    }

    pub fn solve(&self, targets: &Targets) -> BakedIk {
        self.solve_frames(targets, None)
    }

    /// Solves for the targets on screen. A group whose targets are still the `unheld` ones keeps its `first` solution.
    pub fn solve_again(&self, targets: &Targets, first: &BakedIk, unheld: &Targets) -> BakedIk {
        let is_kept = |group: &Group| !group.inputs.iter().any(|&handle| targets.has_moved(unheld, handle));
        self.solve_frames(targets, Some((first, self.groups.iter().map(is_kept).collect())))
    }

    /// `first` is an earlier solution, and for each group whether it keeps that.
    fn solve_frames(&self, targets: &Targets, first: Option<(&BakedIk, Vec<bool>)>) -> BakedIk {
        let frames = targets.frames;
        let rigs: Vec<IkRig> = self.groups.iter().map(|group| self.rig(group)).collect();
        let mut solvers: Vec<IkSolver> = rigs.iter().map(|rig| IkSolver::new(rig, self.fps, first.is_some())).collect();
        let nodes = self.groups.iter().flat_map(|group| group.nodes.iter().copied()).collect();
        let mut baked = BakedIk { track: PoseTrack::new(frames, nodes), frames, results: Vec::new() };
        // A solver starts from its last solution, so it would creep even where nothing is animated.
        let is_still = !self.motion.actor.moves();
        let mut previous: Option<Solution> = None;
        for frame in frames.iter() {
            let time = targets.time(frame);
            let results = vec![HandleResult::default(); self.goals.len()];
            let mut solution = Solution { pose: self.motion.pose(time), results };
            for (index, (group, solver)) in self.groups.iter().zip(&mut solvers).enumerate() {
                if let Some(previous) = previous.as_ref().filter(|_| is_still || targets.is_held(frame, &group.handles))
                {
                    solution.copy_group(group, previous);
                    solver.skip_frame();
                } else if let Some((first, _)) = first.as_ref().filter(|(_, is_kept)| is_kept[index]) {
                    let results = first.at(time.round() as i32).to_vec();
                    let mut kept = Solution { pose: solution.pose.clone(), results };
                    first.track.apply(&mut kept.pose, time);
                    solution.copy_group(group, &kept);
                } else {
                    self.solve_group(group, solver, targets, frame, &mut solution);
                }
            }
            baked.track.push(&solution.pose);
            baked.results.push(solution.results.clone());
            previous = Some(solution);
        }
        baked
    }

    fn rig(&self, group: &Group) -> IkRig<'_> {
        let joints: Vec<(usize, f64)> = group.nodes.iter().map(|&node| (node, self.closeness(node))).collect();
        IkRig::new(&self.motion.actor.model, &self.posing.rules, self.hips, &joints, self.size.into())
    }

    /// Solves one group on one frame, over what the earlier groups have put in `solution`.
    fn solve_group(
        &self,
        group: &Group,
        solver: &mut IkSolver,
        targets: &Targets,
        frame: i32,
        solution: &mut Solution,
    ) {
        let time = targets.time(frame);
        let posed = self.motion.place(solution.pose.clone(), time);
        let mut weighted_terms = Vec::new();
        let mut term_ranges = Vec::new();
        for &index in &group.handles {
            let handle = &self.all()[index];
            let weight = handle.weight.at(time).max(0.0);
            let points = targets.in_world(frame, index, handle, &posed.world_from_model);
            let HandleTerms { terms, markers, .. } = self.terms(index, points, &posed, time, weight);
            term_ranges.push(weighted_terms.len()..weighted_terms.len() + terms.len());
            weighted_terms.extend(terms.into_iter().map(|term| (term, f64::from(weight))));
            solution.results[index] = HandleResult { weight, marks: markers, ..HandleResult::default() };
        }

        // Pinned feet may move the hips as far as the feet slid, but another handle must not use that to pull the body.
        let limits_hips =
            self.hips.is_some_and(|hips| self.handles_moving(hips).all(|handle| matches!(handle.goal, Goal::PinFeet)));
        let scale = mean_scale(&posed.world_from_model.matrix3);
        let max_hips_shift = limits_hips.then(|| f64::from(self.largest_pin_offset(time) / scale.max(MIN_SCALE)));
        let joint_weight = |node: usize| self.joint_weight(node, time);
        let (pose, misses) = solver.solve(&posed.pose, weighted_terms, joint_weight, max_hips_shift);

        solution.pose = pose;
        for (&index, terms) in group.handles.iter().zip(term_ranges) {
            let miss = misses[terms].iter().copied().fold(Miss::default(), Miss::max);
            let result = &mut solution.results[index];
            result.metres = miss.metres as f32 * scale;
            result.degrees = miss.radians.to_degrees() as f32;
            result.is_missed = miss.metres as f32 > MAX_MISS_DISTANCE * self.size || result.degrees > MAX_MISS_DEGREES;
        }
    }

    /// The terms of the handle at `index`. A foot that has a handle of its own is left to that handle.
    fn terms<'p>(
        &self,
        index: usize,
        points: [Option<Vec3>; 3],
        posed: &'p Posed,
        time: f64,
        weight: f32,
    ) -> HandleTerms<'p> {
        let mut terms = HandleTerms::new(posed, weight);
        if weight == 0.0 {
            return terms;
        }
        let frame = time.round() as i32;
        let at = self.frames.index(frame);
        match &self.goals[index] {
            PreparedGoal::Reach(reach) => terms.reach(&self.motion, reach, points, time),
            PreparedGoal::PinFeet(offsets) => {
                for (foot, offsets) in self.feet().into_iter().zip(offsets) {
                    if !self.has_own_handle(foot, time) {
                        terms.plant(foot, offsets[at]);
                    }
                }
            }
            PreparedGoal::Balance { masses, centers } => {
                let are_pinned = self.active_handles(time).any(|other| matches!(other.goal, Goal::PinFeet));
                for foot in self.feet() {
                    if self.all()[index].chain.contains(&foot) && !are_pinned && !self.has_own_handle(foot, time) {
                        terms.plant(foot, Vec3::ZERO);
                    }
                }
                if let Some(center) = points[Handle::TARGET].or(centers.get(at).copied()) {
                    terms.balance(&masses.on(frame), center);
                }
            }
        }
        terms
    }

    /// A humanoid's two ankles. Other actors have none.
    fn feet(&self) -> Vec<usize> {
        self.motion.humanoid.as_ref().map_or(Vec::new(), |human| human.legs.iter().map(|leg| leg.chain[2]).collect())
    }

    fn active_handles(&self, time: f64) -> impl Iterator<Item = &Handle> {
        self.all().iter().filter(move |handle| handle.weight.at(time) > 0.0)
    }

    /// Whether an active handle is on the foot or on one of its toes.
    fn has_own_handle(&self, foot: usize, time: f64) -> bool {
        let skeleton = &self.motion.actor.model.skeleton;
        self.active_handles(time).filter_map(Handle::joint).any(|joint| skeleton.is_within(joint, foot))
    }

    fn handles_moving(&self, node: usize) -> impl Iterator<Item = &Handle> {
        self.all().iter().filter(move |handle| handle.chain.contains(&node))
    }

    /// The highest closeness of the handles that move a node.
    fn closeness(&self, node: usize) -> f64 {
        self.handles_moving(node).map(|handle| f64::from(handle.closeness)).fold(0.0, f64::max)
    }

    /// The highest weight of the handles that move a node, from 0 to 1.
    fn joint_weight(&self, node: usize, time: f64) -> f64 {
        self.handles_moving(node).map(|handle| handle.weight.at(time).clamp(0.0, 1.0)).fold(0.0, f32::max).into()
    }

    /// How far pinning moves a foot on a frame at most, in metres of the world.
    fn largest_pin_offset(&self, time: f64) -> f32 {
        let index = self.frames.index(time.round() as i32);
        let largest = |goal: &PreparedGoal| match goal {
            PreparedGoal::PinFeet([left, right]) => left[index].length().max(right[index].length()),
            _ => 0.0,
        };
        self.goals.iter().map(largest).fold(0.0, f32::max)
    }
}

fn prepare(context: &SolveContext, motion: &Motion, handle: &Handle, warnings: &mut Warnings) -> Result<PreparedGoal> {
    Ok(match &handle.goal {
        Goal::Reach(reach) => PreparedGoal::Reach(reach.clone()),
        Goal::PinFeet => PreparedGoal::PinFeet(feet::pin_offsets(context, motion, &handle.place, warnings)?),
        Goal::Balance(_) => {
            PreparedGoal::Balance { masses: context.mass_cache.loaded(context.plan, motion)?, centers: Vec::new() }
        }
    })
}
