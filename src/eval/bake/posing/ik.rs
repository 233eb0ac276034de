//! Solves an actor's handles on every frame, and warns of those that are not reached.

use super::context::SolveContext;
use super::feet;
use super::terms::HandleTerms;
use crate::base::diagnostic::{Result, Warnings};
use crate::base::math::mean_scale;
use crate::base::time::FrameSet;
use crate::character::anim::{Pose, PoseTrack};
use crate::eval::motion::{Motion, Posed};
use crate::eval::solved::{BakedIk, HandleResult, MAX_MISS_DEGREES};
use crate::physics::Masses;
use crate::scene::{Goal, Handle, Posing, Reach};
use crate::solve::ik::{IkRig, IkSolver, Miss};
use glam::Vec3;
use std::sync::Arc;

/// A handle whose joint is further off than this share of the actor's size has missed. For a person it is under 2 mm.
const MAX_MISS_DISTANCE: f32 = 1e-3;
/// The smallest scale of an actor that is divided by.
const MIN_SCALE: f32 = 1e-9;

/// A handle's goal, with whatever had to be computed over the whole shot first.
enum PreparedGoal<'a> {
    Reach(&'a Reach),
    /// For each foot and frame, the translation that cancels its sliding.
    PinFeet([Vec<Vec3>; 2]),
    /// `centers` is where the centre of mass must be on each frame. It is `None` until the contacts are known.
    Balance {
        masses: Masses,
        centers: Option<Vec<Vec3>>,
    },
}

pub fn bake(context: &SolveContext, motion: &Motion, posing: &Posing, warnings: &mut Warnings) -> Result<BakedIk> {
    let goals = posing.handles.iter().map(|handle| prepare(context, motion, handle, warnings));
    let mut handles = ActorHandles { context, motion, posing, goals: goals.collect::<Result<_>>()? };
    if handles.goals.iter().any(|goal| matches!(goal, PreparedGoal::Balance { centers: None, .. })) {
        handles.find_balanced_centers()?;
    }
    let baked = handles.solve();
    warn_of_misses(&baked, &posing.handles, warnings);
    Ok(baked)
}

fn prepare<'a>(
    context: &SolveContext,
    motion: &Motion,
    handle: &'a Handle,
    warnings: &mut Warnings,
) -> Result<PreparedGoal<'a>> {
    Ok(match &handle.goal {
        Goal::Reach(reach) => PreparedGoal::Reach(reach),
        Goal::PinFeet => PreparedGoal::PinFeet(feet::pin_offsets(context, motion, &handle.place, warnings)?),
        Goal::Balance(support) => PreparedGoal::Balance {
            masses: context.mass_cache.masses(context.plan, &motion.actor)?,
            centers: support
                .as_ref()
                .map(|point| context.frames.iter().map(|frame| context.point(point, frame)).collect()),
        },
    })
}

fn warn_of_misses(baked: &BakedIk, handles: &[Handle], warnings: &mut Warnings) {
    for (index, Handle { place, .. }) in handles.iter().enumerate() {
        let missed = baked.frames.iter().filter(|&frame| baked.at(frame)[index].is_missed);
        let Some(frames) = FrameSet::collect(missed) else { continue };
        let miss = baked.describe_worst_miss(index, frames.as_slice().iter().copied());
        let warning = place.warning(format!("`{}` is not reached on frames {frames}: {miss}", place.name()));
        let help = "the nearest pose is used. `from` lets more joints move, and `joints.NAME` sets their limits";
        warnings.push(warning.help(help));
    }
}

/// One actor's handles, ready to be solved.
struct ActorHandles<'a> {
    context: &'a SolveContext<'a>,
    motion: &'a Motion,
    posing: &'a Posing,
    /// One for each handle.
    goals: Vec<PreparedGoal<'a>>,
}

impl ActorHandles<'_> {
    /// Solves the other handles first, to find the contacts that the balance handles must stand on.
    fn find_balanced_centers(&mut self) -> Result<()> {
        let mut unbalanced = self.motion.clone();
        unbalanced.ik = Some(Arc::new(self.solve()));
        for goal in &mut self.goals {
            if let PreparedGoal::Balance { masses, centers: centers @ None } = goal {
                *centers = Some(feet::balanced_centers(self.context, &unbalanced, masses)?);
            }
        }
        Ok(())
    }

    fn solve(&self) -> BakedIk {
        let frames = self.context.frames;
        let model = &self.motion.actor.model;
        let size = self.motion.model_size();
        let nodes = self.movable_nodes();
        let joints: Vec<(usize, f64)> = nodes.iter().map(|&node| (node, self.closeness(node))).collect();
        let humanoid = self.motion.humanoid.as_ref();
        let hips = humanoid.map(|human| human.carrier(&model.skeleton, &Pose::rest(model).node_positions(model)));
        // Pinned feet may move the hips as far as the feet slid, but another handle must not use that to pull the body.
        let limits_hips =
            hips.is_some_and(|hips| self.handles_moving(hips).all(|handle| matches!(handle.goal, Goal::PinFeet)));

        let rig = IkRig::new(model, &self.posing.rules, hips, &joints, size.into());
        let mut solver = IkSolver::new(&rig, self.context.plan.rate.fps());
        let mut baked = BakedIk { track: PoseTrack::new(frames, nodes), frames, results: Vec::new() };
        for frame in frames.iter() {
            let (pose, results) = self.solve_frame(&mut solver, frame, size, limits_hips);
            baked.track.push(&pose);
            baked.results.push(results);
        }
        baked
    }

    /// Returns the pose and each handle's result. `size` is the actor's, in model space.
    fn solve_frame(
        &self,
        solver: &mut IkSolver,
        frame: i32,
        size: f32,
        limits_hips: bool,
    ) -> (Pose, Vec<HandleResult>) {
        let posed = self.motion.posed(frame.into());
        let mut weighted_terms = Vec::new();
        let mut term_ranges = Vec::new();
        let mut results = Vec::new();
        for (handle, goal) in self.posing.handles.iter().zip(&self.goals) {
            let weight = handle.weight.at(frame).max(0.0);
            let HandleTerms { terms, markers, .. } = self.terms(handle, goal, &posed, frame, weight);
            term_ranges.push(weighted_terms.len()..weighted_terms.len() + terms.len());
            weighted_terms.extend(terms.into_iter().map(|term| (term, f64::from(weight))));
            results.push(HandleResult { weight, marks: markers, ..HandleResult::default() });
        }

        let scale = mean_scale(&posed.world_from_model.matrix3);
        let max_hips_shift = limits_hips.then(|| f64::from(self.largest_pin_offset(frame) / scale.max(MIN_SCALE)));
        let joint_weight = |node: usize| self.joint_weight(node, frame);
        let (pose, misses) = solver.solve(&posed.pose, weighted_terms, joint_weight, max_hips_shift);

        for (result, terms) in results.iter_mut().zip(term_ranges) {
            let miss = misses[terms].iter().copied().fold(Miss::default(), Miss::max);
            result.metres = miss.metres as f32 * scale;
            result.degrees = miss.radians.to_degrees() as f32;
            result.is_missed = miss.metres as f32 > MAX_MISS_DISTANCE * size || result.degrees > MAX_MISS_DEGREES;
        }
        (pose, results)
    }

    /// One handle's terms on a frame. A foot that has a handle of its own is left to that handle.
    fn terms<'p>(
        &self,
        handle: &Handle,
        goal: &PreparedGoal,
        posed: &'p Posed,
        frame: i32,
        weight: f32,
    ) -> HandleTerms<'p> {
        let mut terms = HandleTerms::new(posed, weight);
        if weight == 0.0 {
            return terms;
        }
        let index = self.context.frames.index(frame);
        match goal {
            PreparedGoal::Reach(reach) => terms.reach(self.context, self.motion, reach, frame),
            PreparedGoal::PinFeet(offsets) => {
                for (foot, offsets) in self.feet().into_iter().zip(offsets) {
                    if !self.has_own_handle(foot, frame) {
                        terms.plant(foot, offsets[index]);
                    }
                }
            }
            PreparedGoal::Balance { masses, centers } => {
                let are_pinned = self.active_handles(frame).any(|other| matches!(other.goal, Goal::PinFeet));
                for foot in self.feet() {
                    if handle.chain.contains(&foot) && !are_pinned && !self.has_own_handle(foot, frame) {
                        terms.plant(foot, Vec3::ZERO);
                    }
                }
                if let Some(centers) = centers {
                    terms.balance(masses, centers[index]);
                }
            }
        }
        terms
    }

    /// A humanoid's two ankles. Other actors have none.
    fn feet(&self) -> Vec<usize> {
        self.motion.humanoid.as_ref().map_or(Vec::new(), |human| human.legs.iter().map(|leg| leg.chain[2]).collect())
    }

    fn active_handles(&self, frame: i32) -> impl Iterator<Item = &Handle> {
        self.posing.handles.iter().filter(move |handle| handle.weight.at(frame) > 0.0)
    }

    /// Whether an active handle is on the foot or on one of its toes.
    fn has_own_handle(&self, foot: usize, frame: i32) -> bool {
        let skeleton = &self.motion.actor.model.skeleton;
        self.active_handles(frame)
            .any(|handle| matches!(&handle.goal, Goal::Reach(reach) if skeleton.is_within(reach.joint, foot)))
    }

    /// The nodes that any handle may move, parents first.
    fn movable_nodes(&self) -> Vec<usize> {
        let mut nodes: Vec<usize> =
            self.posing.handles.iter().flat_map(|handle| handle.chain.iter().copied()).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    fn handles_moving(&self, node: usize) -> impl Iterator<Item = &Handle> {
        self.posing.handles.iter().filter(move |handle| handle.chain.contains(&node))
    }

    /// The highest closeness of the handles that move a node.
    fn closeness(&self, node: usize) -> f64 {
        self.handles_moving(node).map(|handle| f64::from(handle.closeness)).fold(0.0, f64::max)
    }

    /// The highest weight of the handles that move a node, from 0 to 1.
    fn joint_weight(&self, node: usize, frame: i32) -> f64 {
        self.handles_moving(node).map(|handle| handle.weight.at(frame).clamp(0.0, 1.0)).fold(0.0, f32::max).into()
    }

    /// How far pinning moves a foot on a frame at most, in metres of the world.
    fn largest_pin_offset(&self, frame: i32) -> f32 {
        let index = self.context.frames.index(frame);
        let largest = |goal: &PreparedGoal| match goal {
            PreparedGoal::PinFeet([left, right]) => left[index].length().max(right[index].length()),
            _ => 0.0,
        };
        self.goals.iter().map(largest).fold(0.0, f32::max)
    }
}
