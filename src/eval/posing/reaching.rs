//! An actor's handles turned into terms of the energy, and solved over the shot.

use super::{Setting, feet};
use crate::base::diagnostic::{Result, Warnings};
use crate::base::math::{arc, inverse_or_identity, quat_from_degrees, rotation_of};
use crate::base::time::{FrameRange, FrameSet};
use crate::character::anim::{Pose, PoseTrack};
use crate::eval::{Motion, Posed};
use crate::physics::Masses;
use crate::scene::{Goal, Handle, Posing, Reach};
use crate::solve::ik::{Miss, Rig, Solver, Term, WeightedPoint};
use glam::{Affine3A, DVec3, Quat, Vec3};
use std::sync::Arc;

/// A handle misses beyond this share of the actor's size, or this angle in degrees.
const UNREACHED: [f32; 2] = [1e-3, 1.0];

#[derive(Clone, Debug)]
pub struct Reaching {
    pub track: PoseTrack,
    frames: FrameRange,
    /// For each frame, each handle's.
    outcomes: Vec<Vec<Outcome>>,
}

/// How a handle fared on a frame.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub weight: f32,
    pub metres: f32,
    pub degrees: f32,
    pub is_missed: bool,
    pub marks: Vec<Mark>,
}

/// A point in the world that a handle was given, with the joint that it concerns.
#[derive(Clone, Copy, Debug)]
pub enum Mark {
    Target(usize, Vec3),
    /// Of a pole, or of a look.
    Guide(usize, Vec3),
    /// Under the centre of mass.
    Support(Vec3),
}

/// What a handle needs of the whole shot.
enum Prepared {
    Nothing,
    Pins([Vec<Vec3>; 2]),
    /// With where its centre should be on each frame, once that is known.
    Masses(Masses, Vec<Vec3>),
}

/// Gathers one handle's terms on one frame. Under a weight below 1, each target is only that share of the way from the clip.
struct Terms<'a> {
    posed: &'a Posed,
    model_from_world: Affine3A,
    share: f32,
    terms: Vec<Term>,
    marks: Vec<Mark>,
}

impl Terms<'_> {
    fn matrix(&self, node: usize) -> Affine3A {
        self.posed.world_from_model * self.posed.model_from_nodes[node]
    }

    fn point(&self, point: Vec3) -> DVec3 {
        self.model_from_world.transform_point3(point).as_dvec3()
    }

    fn direction(&self, vector: Vec3) -> DVec3 {
        self.model_from_world.transform_vector3(vector).as_dvec3().normalize_or_zero()
    }

    fn place(&mut self, node: usize, target: Vec3) {
        let target = self.posed.node_position(node).lerp(target, self.share);
        self.terms.push(Term::Position {
            points: vec![WeightedPoint { node, point: DVec3::ZERO, share: 1.0 }],
            target: self.point(target),
            free: DVec3::ZERO,
        });
        self.marks.push(Mark::Target(node, target));
    }

    /// `turn` is from where the clip has the joint, in the world.
    fn turn(&mut self, node: usize, axes: &[Vec3], turn: Quat) {
        for &axis in axes {
            let target =
                self.direction(Quat::IDENTITY.slerp(turn, self.share) * self.matrix(node).transform_vector3(axis));
            self.terms.push(Term::Direction { node, axis: axis.as_dvec3(), target });
        }
    }

    fn orient(&mut self, node: usize, rotation: Quat) {
        self.turn(node, &[Vec3::X, Vec3::Y], rotation * rotation_of(&self.matrix(node).matrix3).inverse());
    }

    /// Keeps a foot as the clip has it, moved by `offset`.
    fn plant(&mut self, node: usize, offset: Vec3) {
        self.place(node, self.posed.node_position(node) + offset);
        self.turn(node, &[Vec3::X, Vec3::Y], Quat::IDENTITY);
    }

    fn reach(&mut self, setting: &Setting, motion: &Motion, reach: &Reach, frame: i32) {
        let (node, model) = (reach.joint, &motion.actor.model);
        let (here, pointing) = (self.posed.node_position(node), self.matrix(node).transform_vector3(reach.axis));
        let stay = reach
            .stay
            .map(|frame| motion.posed(frame.into()))
            .map(|posed| posed.world_from_model * posed.model_from_nodes[node]);
        // A pole alone swings the limb about its ends.
        let target = reach
            .target
            .as_ref()
            .map(|point| setting.point(point, frame))
            .or(stay.map(|matrix| matrix.translation.into()))
            .or(reach.pole.as_ref().map(|_| here));
        target.into_iter().for_each(|target| self.place(node, target));
        let from_rest = |degrees| {
            quat_from_degrees(degrees) * rotation_of(&Pose::rest(model).model_from_nodes(model)[node].matrix3)
        };
        let kept = stay
            .filter(|_| reach.direction.is_none() && reach.look_at.is_none())
            .map(|matrix| rotation_of(&matrix.matrix3));
        reach
            .orientation
            .as_ref()
            .map(|keyed| from_rest(keyed.at(frame)))
            .or(kept)
            .into_iter()
            .for_each(|rotation| self.orient(node, rotation));
        reach.direction.iter().for_each(|keyed| self.turn(node, &[reach.axis], arc(pointing, keyed.at(frame))));
        if let Some(point) = reach.look_at.as_ref().map(|point| setting.point(point, frame)) {
            let seen = here
                + Quat::IDENTITY.slerp(arc(pointing, point - here), self.share)
                    * pointing.normalize_or_zero()
                    * point.distance(here);
            self.terms.push(Term::LookAt { node, axis: reach.axis.as_dvec3(), point: self.point(seen) });
            self.marks.push(Mark::Guide(node, seen));
        }
        if let Some((point, nodes)) = &reach.pole {
            let ([top, middle, end], point) =
                (nodes.map(|node| self.posed.node_position(node)), setting.point(point, frame));
            let own = middle + (middle - top.midpoint(end)).normalize_or_zero() * point.distance(middle);
            self.terms.push(Term::Pole { nodes: *nodes, point: self.point(own.lerp(point, self.share)) });
            self.marks.push(Mark::Guide(nodes[1], point));
        }
    }

    fn balance(&mut self, masses: &Masses, over: Vec3) {
        let target = masses.center(&self.posed.world_from_nodes()).lerp(over, self.share);
        let points = masses.segments.iter().map(|segment| WeightedPoint {
            node: segment.node,
            point: segment.center.as_dvec3(),
            share: f64::from(segment.mass) / f64::from(masses.mass()),
        });
        self.terms.push(Term::Position {
            points: points.collect(),
            target: self.point(target),
            free: self.direction(Vec3::Y),
        });
        self.marks.push(Mark::Support(target.with_y(0.0)));
    }
}

impl Reaching {
    pub(super) fn bake(setting: &Setting, motion: &Motion, posing: &Posing, warnings: &mut Warnings) -> Result<Self> {
        let mut prepared = Vec::new();
        for Handle { goal, place, .. } in &posing.handles {
            prepared.push(match goal {
                Goal::Reach(_) => Prepared::Nothing,
                Goal::PinFeet => Prepared::Pins(feet::pins(setting, motion, place, warnings)?),
                Goal::Balance(support) => {
                    let centers =
                        support.iter().flat_map(|point| setting.frames.iter().map(|frame| setting.point(point, frame)));
                    Prepared::Masses(setting.scales.weigh(setting.plan, &motion.actor)?, centers.collect())
                }
            });
        }
        let mut reaching = Arc::new(Self::solve(setting, motion, posing, &prepared));
        // Which feet are down is known only once the other handles have had their way.
        if prepared.iter().any(|each| matches!(each, Prepared::Masses(_, centers) if centers.is_empty())) {
            let unbalanced = Motion { reaching: Some(reaching), ..motion.clone() };
            for each in &mut prepared {
                if let Prepared::Masses(masses, centers) = each
                    && centers.is_empty()
                {
                    *centers = feet::balanced_centers(setting, &unbalanced, masses, motion.humanoid.as_ref())?;
                }
            }
            reaching = Arc::new(Self::solve(setting, motion, posing, &prepared));
        }
        for (index, handle) in posing.handles.iter().enumerate() {
            if let Some(frames) =
                FrameSet::collect(setting.frames.iter().filter(|&frame| reaching.at(frame)[index].is_missed))
            {
                let warning = handle.place.warning(format!(
                    "`{}` is not reached on frames {frames}: {}",
                    handle.place.name(),
                    reaching.worst(index, frames.as_slice().iter().copied())
                ));
                warnings.push(
                    warning
                        .help("it gets the nearest pose. `from` lets more joints move, and `joints.NAME` sets limits"),
                );
            }
        }
        Ok(Arc::unwrap_or_clone(reaching))
    }

    fn solve(setting: &Setting, motion: &Motion, posing: &Posing, prepared: &[Prepared]) -> Self {
        let (frames, handles, model, size) =
            (setting.frames, &posing.handles, &motion.actor.model, motion.model_size());
        let mut nodes: Vec<usize> = handles.iter().flat_map(|handle| handle.chain.clone()).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let users = |node: usize| handles.iter().filter(move |handle| handle.chain.contains(&node));
        let joints: Vec<(usize, f64)> = nodes
            .iter()
            .map(|&node| (node, users(node).map(|handle| f64::from(handle.closeness)).fold(0.0, f64::max)))
            .collect();
        let hips = motion
            .humanoid
            .as_ref()
            .map(|human| human.carrier(&model.skeleton, &Pose::rest(model).node_positions(model)));
        let rig = Rig::new(model, &posing.rules, hips, &joints, size.into());
        // Pinned feet may need the hips to give as far as they slipped, but must not let another handle haul the body about.
        let only_pins_move_hips =
            hips.is_some_and(|hips| users(hips).all(|handle| matches!(handle.goal, Goal::PinFeet)));
        let slip = |at: usize| {
            let pins = prepared
                .iter()
                .filter_map(|each| if let Prepared::Pins(offsets) = each { Some(offsets) } else { None });
            pins.flatten().map(|offsets| offsets[at].length()).fold(0.0, f32::max)
        };
        let mut solver = Solver::new(&rig, setting.plan.rate.fps());
        let mut reaching = Self { track: PoseTrack::new(frames, nodes), frames, outcomes: Vec::new() };
        let feet: Vec<usize> =
            motion.humanoid.iter().flat_map(|human| human.legs.each_ref().map(|leg| leg.chain[2])).collect();
        for frame in frames.iter() {
            let (posed, at) = (motion.posed(frame.into()), frames.index(frame));
            // A foot with a handle of its own is that handle's, as far as its weight goes.
            let left_of = |foot: usize, pins_count: bool| {
                let takes = |handle: &&Handle| {
                    matches!(&handle.goal, Goal::Reach(reach) if model.skeleton.is_within(reach.joint, foot))
                        || pins_count && matches!(handle.goal, Goal::PinFeet)
                };
                handles.iter().filter(takes).all(|handle| handle.weight.at(frame) <= 0.0)
            };
            let (mut all, mut outcomes) = (Vec::new(), Vec::new());
            for (handle, prepared) in handles.iter().zip(prepared) {
                let weight = handle.weight.at(frame).max(0.0);
                let mut terms = Terms {
                    posed: &posed,
                    model_from_world: inverse_or_identity(&posed.world_from_model),
                    share: weight.min(1.0),
                    terms: Vec::new(),
                    marks: Vec::new(),
                };
                match (&handle.goal, prepared) {
                    _ if weight == 0.0 => {}
                    (Goal::Reach(reach), _) => terms.reach(setting, motion, reach, frame),
                    (_, Prepared::Pins(offsets)) => feet
                        .iter()
                        .zip(offsets)
                        .filter(|(foot, _)| left_of(**foot, false))
                        .for_each(|(&foot, offsets)| terms.plant(foot, offsets[at])),
                    (_, Prepared::Masses(masses, centers)) => {
                        feet.iter()
                            .filter(|&&foot| left_of(foot, true) && handle.chain.contains(&foot))
                            .for_each(|&foot| terms.plant(foot, Vec3::ZERO));
                        centers.get(at).into_iter().for_each(|&center| terms.balance(masses, center));
                    }
                    _ => {}
                }
                outcomes.push((terms.terms.len(), Outcome { weight, marks: terms.marks, ..Outcome::default() }));
                all.extend(terms.terms.into_iter().map(|term| (term, f64::from(weight))));
            }
            let scale = posed.world_from_model.matrix3.determinant().abs().cbrt();
            let engagement =
                |node| users(node).map(|handle| handle.weight.at(frame).clamp(0.0, 1.0)).fold(0.0, f32::max).into();
            let leeway = only_pins_move_hips.then(|| f64::from(slip(at) / scale.max(1e-9)));
            let (pose, misses) = solver.solve(&posed.pose, all, engagement, leeway);
            let mut misses = misses.into_iter();
            let judged = |(count, outcome): (usize, Outcome)| {
                let miss = misses.by_ref().take(count).fold(Miss::default(), Miss::or);
                let degrees = miss.radians.to_degrees() as f32;
                Outcome {
                    metres: miss.metres as f32 * scale,
                    degrees,
                    is_missed: miss.metres as f32 > UNREACHED[0] * size || degrees > UNREACHED[1],
                    ..outcome
                }
            };
            reaching.outcomes.push(outcomes.into_iter().map(judged).collect());
            reaching.track.push(&pose);
        }
        reaching
    }

    /// One for each handle.
    pub fn at(&self, frame: i32) -> &[Outcome] {
        &self.outcomes[self.frames.index(frame)]
    }

    /// A handle's worst miss over some frames, in words.
    pub fn worst(&self, handle: usize, frames: impl Iterator<Item = i32>) -> String {
        let worse = |worst: Outcome, other: &Outcome| Outcome {
            metres: worst.metres.max(other.metres),
            degrees: worst.degrees.max(other.degrees),
            ..worst
        };
        format!(
            "it misses by up to {}",
            frames.map(|frame| &self.at(frame)[handle]).fold(Outcome::default(), worse).miss_in_words()
        )
    }
}

impl Outcome {
    pub fn miss_in_words(&self) -> String {
        let (length, angle) =
            (format!("{} cm", crate::base::escape::figure(100.0 * self.metres)), format!("{:.0}°", self.degrees));
        match (self.degrees > UNREACHED[1], self.metres > 1e-3) {
            (true, true) => format!("{length} and {angle}"),
            (true, false) => angle,
            (false, _) => length,
        }
    }
}
