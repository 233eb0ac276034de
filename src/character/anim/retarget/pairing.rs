//! Which joint follows which, and how the two rest poses are brought into line.

use super::Rig;
use crate::base::math::{arc, rotation_of};
use crate::character::anim::{Humanoid, Pose, foot_alignment};
use crate::model::{Clip, Model, Skeleton, Track};
use glam::{Quat, Vec3};
use std::collections::HashMap;

/// How one of the model's joints is driven.
#[derive(Clone)]
pub struct Pair {
    /// Two of the source's nodes, mixed by `share`: spines differ in their number of joints.
    pub partners: [usize; 2],
    pub share: f32,
    /// Turns the joint's rest pose into its partner's, in model space.
    pub alignment: Quat,
    /// It carries the body's travel.
    pub is_root: bool,
    /// The joint that it rides on, where the hierarchy does not hang it there.
    pub anchor: Option<usize>,
}

impl Pair {
    fn with(partner: usize) -> Self {
        Self { partners: [partner; 2], share: 0.0, alignment: Quat::IDENTITY, is_root: false, anchor: None }
    }
}

pub struct Pairing<'a> {
    pub source: Rig<'a>,
    pub target: Rig<'a>,
    pub source_rest_turns: Vec<Quat>,
    /// By the target's node.
    pub pairs: Vec<Option<Pair>>,
    /// The target's size over the source's.
    pub scale: f32,
    /// The joints match by name, and have the same bones on the same axes.
    pub is_same_rig: bool,
}

impl<'a> Pairing<'a> {
    pub fn new(source: &'a Model, model: &'a Model, map: &[(usize, usize)]) -> Self {
        let mut namesakes = namesakes(&source.skeleton, &model.skeleton);
        map.iter().for_each(|&(ours, theirs)| namesakes[ours] = Some(theirs));
        // A mapped joint borrows its partner's name, so one recognised skeleton is enough.
        let recognise = |own: &Skeleton, other: &Skeleton, partner: &dyn Fn(usize) -> Option<usize>| {
            let borrowed = || {
                Humanoid::recognise_named(own, |node| {
                    &partner(node).map_or(&own.nodes()[node], |partner| &other.nodes()[partner]).name
                })
            };
            Humanoid::recognise(own).or_else(borrowed)
        };
        let ours = recognise(&model.skeleton, &source.skeleton, &|node| {
            map.iter().find(|pair| pair.0 == node).map(|pair| pair.1)
        });
        let theirs = recognise(&source.skeleton, &model.skeleton, &|node| {
            map.iter().find(|pair| pair.1 == node).map(|pair| pair.0)
        });
        let target = Rig::new(model, &Pose::rest(model), ours);
        let mut reference = Pose::rest(source);
        let likeness = Likeness::of(&Rig::new(source, &reference, None), &target, &namesakes);
        if likeness.same_axes && source.parts.is_empty() {
            // A file of motion alone often rests in its first frame. On the same axes, the model's rest pose serves it too.
            let inner = |node: usize| model.skeleton.ancestors(node).any(|above| namesakes[above].is_some());
            let limbs = namesakes
                .iter()
                .enumerate()
                .filter(|&(node, _)| inner(node))
                .filter_map(|(node, partner)| Some((node, (*partner)?)));
            limbs.for_each(|(node, partner)| {
                reference.locals[partner].rotation = model.skeleton.nodes()[node].rest.rotation
            });
        }
        let source = Rig::new(source, &reference, theirs);
        let mut pairing = Self {
            source_rest_turns: source.matrices.iter().map(|matrix| rotation_of(&matrix.matrix3)).collect(),
            pairs: namesakes.iter().map(|partner| partner.map(Pair::with)).collect(),
            scale: likeness.scale,
            is_same_rig: likeness.same_axes && likeness.same_lengths,
            source,
            target,
        };
        match (pairing.source.humanoid.clone(), pairing.target.humanoid.clone()) {
            _ if pairing.is_same_rig => {}
            (Some(theirs), Some(ours)) => pairing.pair_humanoids(&theirs, &ours, map),
            _ => pairing.align_by_children(),
        }
        pairing
    }

    /// The turn that, after `inherited`, lays the target's bone between two paired joints along the source's.
    fn along(&self, from: usize, to: usize, inherited: Quat) -> Quat {
        let (Some(start), Some(end)) = (&self.pairs[from], &self.pairs[to]) else { return inherited };
        let theirs = self.source.places[end.partners[0]] - self.source.places[start.partners[0]];
        arc(inherited * (self.target.places[to] - self.target.places[from]), theirs) * inherited
    }

    fn align(&mut self, joint: usize, alignment: Quat) {
        self.pairs[joint].iter_mut().for_each(|pair| pair.alignment = alignment);
    }

    fn paired_parent(&self, node: usize) -> Option<usize> {
        self.target.model.skeleton.ancestors(node).find(|&above| self.pairs[above].is_some())
    }

    fn align_by_children(&mut self) {
        let paired: Vec<(usize, Option<usize>)> = (0..self.pairs.len())
            .filter(|&node| self.pairs[node].is_some())
            .map(|node| (node, self.paired_parent(node)))
            .collect();
        for &(node, parent) in &paired {
            let inherited =
                parent.and_then(|parent| self.pairs[parent].as_ref()).map_or(Quat::IDENTITY, |pair| pair.alignment);
            let children: Vec<usize> =
                paired.iter().filter(|pair| pair.1 == Some(node)).map(|pair| pair.0).take(2).collect();
            self.align(node, if let [child] = children[..] { self.along(node, child, inherited) } else { inherited });
            // A root on the floor often stands still above hips that travel.
            let is_root = parent.is_none_or(|parent| {
                self.paired_parent(parent).is_none() && paired.iter().filter(|pair| pair.1 == Some(parent)).count() == 1
            });
            self.pairs[node].iter_mut().for_each(|pair| pair.is_root = is_root);
        }
    }

    fn pair_humanoids(&mut self, theirs: &Humanoid, ours: &Humanoid, map: &[(usize, usize)]) {
        let skeleton = &self.target.model.skeleton;
        self.scale = ours.leg_length(&self.target.places) / theirs.leg_length(&self.source.places);
        let facing = theirs.facing(&self.source.places) * ours.facing(&self.target.places).inverse();
        // Namesakes stay paired outside the body's own bones, as tails and capes are. Within it names mislead.
        let limb_ends =
            || ours.arms.iter().chain(&ours.legs).map(|limb| limb.chain[2]).chain(ours.trunk.last().copied());
        for node in (0..self.pairs.len()).filter(|&node| {
            limb_ends().any(|end| skeleton.is_within(end, node)) || !skeleton.is_within(node, ours.hips())
        }) {
            self.pairs[node] = None;
        }
        self.pair_trunks(theirs, ours);
        for (theirs, ours) in theirs.arms.iter().chain(&theirs.legs).zip(ours.arms.iter().chain(&ours.legs)) {
            let fingers = theirs
                .fingers
                .iter()
                .zip(&ours.fingers)
                .filter(|(theirs, _)| theirs.len() > 1)
                .flat_map(|(theirs, ours)| ours.iter().copied().zip(theirs.iter().copied()));
            let bones = ours
                .chain
                .into_iter()
                .zip(theirs.chain)
                .chain(ours.clavicle.zip(theirs.clavicle))
                .chain(ours.toe.zip(theirs.toe));
            bones.chain(fingers).for_each(|(ours, theirs)| self.pairs[ours] = Some(Pair::with(theirs)));
        }
        let carrier = ours.carrier(skeleton, &self.target.places);
        self.pairs[carrier] = Some(Pair::with(theirs.hips()));
        map.iter().for_each(|&(ours, theirs)| self.pairs[ours] = Some(Pair::with(theirs)));
        self.pairs[carrier].iter_mut().for_each(|pair| pair.is_root = true);

        let mut own_alignments = HashMap::new();
        for limb in ours.arms.iter().chain(&ours.legs) {
            let [upper, lower, end] = limb.chain;
            let upper_turn = self.along(upper, lower, facing);
            let lower_turn = self.along(lower, end, upper_turn);
            let is_leg = ours.legs.iter().any(|leg| leg.chain == limb.chain);
            let end_turn = match limb.fingers[2].first() {
                _ if is_leg => foot_alignment(lower_turn, facing, ours.facing(&self.target.places)),
                Some(&knuckle) => self.along(end, knuckle, lower_turn),
                None => lower_turn,
            };
            own_alignments.extend([(upper, upper_turn), (lower, lower_turn), (end, end_turn)]);
            let top = limb.clavicle.filter(|&clavicle| self.pairs[clavicle].is_some()).unwrap_or(upper);
            let levels = ours.trunk_levels(&self.target.places);
            let anchor = if is_leg {
                ours.hips()
            } else {
                ours.trunk[levels.partition_point(|&level| level < 0.95).saturating_sub(1)]
            };
            self.pairs[top]
                .iter_mut()
                .for_each(|pair| pair.anchor = (!skeleton.is_within(top, ours.hips())).then_some(anchor));
        }
        for node in 0..self.pairs.len() {
            let inherited = self
                .paired_parent(node)
                .and_then(|parent| self.pairs[parent].as_ref())
                .map_or(facing, |pair| pair.alignment);
            self.align(node, own_alignments.get(&node).copied().unwrap_or(inherited));
        }
    }

    /// Hips follow hips and head follows head. Each bone between follows the source's at the same level of the body.
    fn pair_trunks(&mut self, theirs: &Humanoid, ours: &Humanoid) {
        let middles = |human: &Humanoid, places: &[Vec3]| {
            let levels = human.trunk_levels(places);
            let top = levels[levels.len() - 1].max(1.001);
            // The neck runs from 1 to 2 whatever its length.
            let even: Vec<f32> =
                levels.iter().map(|&level| level.min(1.0) + (level - 1.0).max(0.0) / (top - 1.0)).collect();
            (0..even.len())
                .map(|at| even.get(at + 1).map_or(even[at] + 0.3, |next| f32::midpoint(even[at], *next)))
                .collect::<Vec<_>>()
        };
        let their_middles = middles(theirs, &self.source.places);
        let last = theirs.trunk.len() - 1;
        for (at, (&joint, middle)) in ours.trunk.iter().zip(middles(ours, &self.target.places)).enumerate() {
            let above = their_middles.partition_point(|&theirs| theirs < middle).min(last);
            let below = above.saturating_sub(1);
            let share = ((middle - their_middles[below]) / (their_middles[above] - their_middles[below]).max(1e-6))
                .clamp(0.0, 1.0);
            self.pairs[joint] = Some(match at {
                0 => Pair::with(theirs.hips()),
                _ if ours.has_head && at + 1 == ours.trunk.len() => Pair::with(theirs.trunk[last]),
                _ => Pair { partners: [theirs.trunk[below], theirs.trunk[above]], share, ..Pair::with(0) },
            });
        }
    }

    /// The target's joints that nothing drives, and the source's moving joints that drive nothing.
    pub fn unmatched(&self, clip: &Clip) -> [Vec<String>; 2] {
        let (ours, theirs) = (&self.target.model.skeleton, &self.source.model.skeleton);
        // A joint above a driven one takes part through it, and a tip has nothing to move.
        let has_child = |joint: usize| ours.nodes().iter().skip(joint).any(|node| node.parent == Some(joint));
        let driven: Vec<usize> = (0..self.pairs.len()).filter(|&node| self.pairs[node].is_some()).collect();
        let idle =
            ours.joints().filter(|&joint| has_child(joint) && !driven.iter().any(|&node| ours.is_within(node, joint)));
        let used: Vec<usize> = self.pairs.iter().flatten().flat_map(|pair| pair.partners).collect();
        let turns = |joint: usize| {
            clip.channels.iter().any(|channel| match &channel.track {
                Track::Rotation(curve) if channel.target == joint => {
                    curve.values().any(|turn| turn.angle_between(curve.sample(clip.start)) > 0.02)
                }
                _ => false,
            })
        };
        let unused =
            theirs.joints().filter(|&joint| turns(joint) && !used.iter().any(|&node| theirs.is_within(node, joint)));
        [
            idle.map(|joint| ours.nodes()[joint].name.clone()).collect(),
            unused.map(|joint| theirs.nodes()[joint].name.clone()).collect(),
        ]
    }
}

/// For each of the model's joints, the source's node of the same name. A prop without joints goes by its nodes.
fn namesakes(source: &Skeleton, model: &Skeleton) -> Vec<Option<usize>> {
    // Joints go in last, so that they win over a mesh of the same name.
    let by_name: HashMap<String, usize> = (0..source.nodes().len())
        .chain(source.joints())
        .map(|node| (Skeleton::bare_name(&source.nodes()[node].name), node))
        .collect();
    let has_joints = model.joints().next().is_some();
    let namesake = |node: &crate::model::Node| {
        by_name
            .get(&Skeleton::bare_name(&node.name))
            .copied()
            .filter(|_| !node.name.is_empty() && (node.is_joint || !has_joints))
    };
    model.nodes().iter().map(namesake).collect()
}

/// How alike the bones between namesakes are.
struct Likeness {
    same_axes: bool,
    same_lengths: bool,
    scale: f32,
}

impl Likeness {
    fn of(source: &Rig, target: &Rig, namesakes: &[Option<usize>]) -> Self {
        let skeleton = &target.model.skeleton;
        let bone = |rig: &Rig, from: usize, to: usize| {
            rotation_of(&rig.matrices[from].matrix3).inverse() * (rig.places[to] - rig.places[from])
        };
        let bones = namesakes.iter().enumerate().filter_map(|(node, partner)| {
            let (parent, partners_parent) =
                skeleton.ancestors(node).find_map(|above| Some((above, namesakes[above]?)))?;
            // From a root on the floor to the hips is a place, not a bone.
            let is_inner = skeleton.ancestors(parent).any(|above| namesakes[above].is_some());
            is_inner.then_some((bone(target, parent, node), bone(source, partners_parent, (*partner)?)))
        });
        let bones: Vec<(Vec3, Vec3)> =
            bones.filter(|(ours, theirs)| ours.length().max(theirs.length()) > 1e-6).collect();
        let (our_length, their_length) =
            bones.iter().fold((0.0, 0.0), |sum, (ours, theirs)| (sum.0 + ours.length(), sum.1 + theirs.length()));
        let most = |holds: fn(Vec3, Vec3) -> bool| {
            bones.iter().filter(|(ours, theirs)| holds(*ours, *theirs)).map(|(ours, _)| ours.length()).sum::<f32>()
                >= 0.9 * our_length
        };
        let mostly_named = namesakes.iter().flatten().count() * 2
            > skeleton.joints().count().min(source.model.skeleton.joints().count());
        Self {
            same_axes: mostly_named
                && most(|ours, theirs| ours.normalize_or_zero().dot(theirs.normalize_or_zero()) > 0.98),
            same_lengths: most(|ours, theirs| ours.distance(theirs) < 0.01 * ours.length()),
            scale: if their_length > 0.0 { our_length / their_length } else { 1.0 },
        }
    }
}
