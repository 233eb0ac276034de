//! Builds a puppet's balls, springs and segments from a model's rest pose and masses.

use super::joints::{MIN_BONE_LENGTH, SimulatedJoint, simulated_joints};
use super::rig::{Ball, BallKind, PuppetRig, PuppetSegment, Spring};
use crate::base::math::inverse_or_identity;
use crate::character::anim::Humanoid;
use crate::character::rigging::{Bones, JointKind, JointRule};
use crate::model::Model;
use crate::physics::Masses;
use glam::{DVec3, Mat3A, Vec3};

/// How far a side ball is from its bone, in body sizes. This is about the thickness of a limb.
const SIDE_BALL_DISTANCE: f32 = 0.08;
/// An end ball is this many times as far from the joint as the centre of mass, which puts it just inside the tip.
const END_BALL_REACH: f32 = 1.8;
/// A ball that is nearer than this to a bone, in body sizes, does not define a plane with it.
const MIN_PLANE_WIDTH: f32 = 0.01;
/// A vector shorter than this, relative to the body, gives no reliable direction.
const MIN_DIRECTION: f32 = 1e-4;
/// No ball is lighter than this share of the body. A spring between a very light and a heavy ball would be soft.
const MIN_BALL_MASS: f64 = 0.003;
/// The bounds of a segment's collision radius, in body sizes.
const MIN_RADIUS: f32 = 0.01;
const MAX_RADIUS: f32 = 0.25;
/// A joint's load is at least this far out, in body sizes, so that every joint has some friction.
const MIN_LOAD_DISTANCE: f32 = 0.02;
/// Each ball gets at least this much of an equal share of its segment's mass.
const MIN_MASS_SHARE: f32 = 0.25;
/// How many times mass is moved between two balls to find the shares. A segment has only a few balls.
const MASS_TRANSFERS: usize = 200;

impl PuppetRig {
    /// `size` is the body's, in metres of model space. Returns `None` for a model whose joints move no mass.
    pub fn new(
        model: &Model,
        human: Option<&Humanoid>,
        rules: &[JointRule],
        masses: &Masses,
        size: f32,
    ) -> Option<Self> {
        let skeleton = &model.skeleton;
        let nodes = 0..skeleton.nodes().len();
        let is_body: Vec<bool> = nodes.clone().map(|node| skeleton.nodes()[skeleton.owner(node)].is_joint).collect();
        let masses = masses_of(masses, |node| is_body[node]);
        if masses.segments.is_empty() {
            return None;
        }
        let mut bones = Bones::new(model);
        bones.size = size;
        let joints = simulated_joints(model, &bones, human, rules, &masses)?;

        let index_of = |node: usize| joints.iter().position(|joint| joint.node == node);
        let owner = |node: usize| index_of(node).or_else(|| skeleton.ancestors(node).find_map(index_of)).unwrap_or(0);
        let joint_ball =
            |joint: &SimulatedJoint| Ball { kind: BallKind::Joint, node: joint.node, point: Vec3::ZERO, mass: 0.0 };
        let rig = Self {
            balls: joints.iter().map(joint_ball).collect(),
            segments: Vec::new(),
            springs: Vec::new(),
            owners: nodes.map(owner).collect(),
            is_body,
            size: size.into(),
        };
        Some(RigBuilder { model, human, rules, masses: &masses, bones: &bones, joints: &joints, size, rig }.build())
    }
}

/// Adds to a rig that has only its joints' balls. Positions are in model space, in the rest pose.
struct RigBuilder<'a> {
    model: &'a Model,
    human: Option<&'a Humanoid>,
    rules: &'a [JointRule],
    masses: &'a Masses,
    bones: &'a Bones,
    /// A joint, its ball and its segment all have the same index.
    joints: &'a [SimulatedJoint],
    size: f32,
    rig: PuppetRig,
}

impl RigBuilder<'_> {
    fn build(mut self) -> PuppetRig {
        let hinge_balls: Vec<_> = self.joints.iter().map(|&joint| self.add_hinge_ball(joint)).collect();
        for index in 0..self.joints.len() {
            self.add_segment(index, &hinge_balls);
        }
        for ball in &mut self.rig.balls {
            ball.mass = ball.mass.max(MIN_BALL_MASS);
        }
        self.accumulate_loads();
        self.share_springs_by_mass();
        self.interleave_springs();
        self.rig
    }

    fn position(&self, ball: usize) -> Vec3 {
        let Ball { node, point, .. } = self.rig.balls[ball];
        self.bones.model_from_nodes[node].transform_point3(point)
    }

    fn children(&self, index: usize) -> Vec<usize> {
        (0..self.joints.len()).filter(|&child| self.joints[child].parent == Some(index)).collect()
    }

    /// Adds a ball without mass, and returns its index.
    fn add_ball(&mut self, kind: BallKind, node: usize, position: Vec3) -> usize {
        let point = inverse_or_identity(&self.bones.model_from_nodes[node]).transform_point3(position);
        self.rig.balls.push(Ball { kind, node, point, mass: 0.0 });
        self.rig.balls.len() - 1
    }

    fn add_spring(&mut self, balls: [usize; 2], is_brace: bool) {
        self.rig.springs.push(Spring { balls, is_brace, shares: [0.5; 2] });
    }

    /// Adds a ball on the joint's axis, if the joint is a hinge.
    fn add_hinge_ball(&mut self, SimulatedJoint { node, parent }: SimulatedJoint) -> Option<usize> {
        if parent.is_none() || self.rules[node].kind != JointKind::Pin {
            return None;
        }
        let rest = &self.bones.model_from_nodes;
        let entry = &self.model.skeleton.nodes()[node];
        let model_from_parent = entry.parent.map_or(self.model.basis.model_from_file(), |parent| rest[parent]);
        let local_axis = self.rules[node].articulate(entry.rest.rotation).before * DVec3::X;
        let axis = model_from_parent.transform_vector3(local_axis.as_vec3()).normalize_or_zero();
        let position = Vec3::from(rest[node].translation) + axis * SIDE_BALL_DISTANCE * self.size;
        Some(self.add_ball(BallKind::Side, node, position))
    }

    fn add_segment(&mut self, index: usize, hinge_balls: &[Option<usize>]) {
        let SimulatedJoint { node, parent } = self.joints[index];
        let masses = masses_of(self.masses, |node| self.rig.owners[node] == index);
        let joint = self.position(index);
        let center = if masses.segments.is_empty() {
            joint + self.bones.bone(node) / 2.0
        } else {
            masses.center(&self.bones.model_from_nodes)
        };

        let mut balls = self.add_bones(index, center);
        let is_fork = balls.len() > 2;
        let bone = self.position(balls[1]) - joint;
        balls.extend(self.children(index).into_iter().chain([index]).filter_map(|other| hinge_balls[other]));
        let (_, widest) = self.farthest_from_bone(&balls);
        // A fork, such as the hips, is nearly flat, and would fold without a ball off its plane.
        if is_fork || widest.length() < 0.5 * SIDE_BALL_DISTANCE * self.size {
            let position = joint + bone / 2.0 + self.side_ball_offset(bone, widest, center - joint);
            balls.push(self.add_ball(BallKind::Side, node, position));
        }
        let (third, _) = self.farthest_from_bone(&balls);
        balls.swap(2, third.max(2));
        self.add_braces(&balls);

        let mass = f64::from(masses.mass() / self.masses.mass());
        let positions: Vec<Vec3> = balls.iter().map(|&ball| self.position(ball)).collect();
        for (&ball, share) in balls.iter().zip(mass_shares(&positions, center)) {
            self.rig.balls[ball].mass += mass * f64::from(share);
        }
        let segment = PuppetSegment {
            node,
            parent,
            balls,
            hinge_ball: hinge_balls[index],
            limit_scale: self.limit_scale(index),
            radius: self.radius(&masses, bone.normalize()).into(),
            load_mass: mass.max(MIN_BALL_MASS),
            load_distance: center.distance(joint).max(MIN_LOAD_DISTANCE * self.size).into(),
        };
        self.rig.segments.push(segment);
    }

    /// Adds a spring from a joint to each child, and to a new end ball if no child is far enough to give a direction.
    /// Returns the joint's ball and then the others, farthest first. `center` is the segment's centre of mass.
    fn add_bones(&mut self, index: usize, center: Vec3) -> Vec<usize> {
        let joint = self.position(index);
        let mut ends = self.children(index);
        if ends.iter().all(|&ball| self.position(ball).distance(joint) < 0.5 * MIN_BONE_LENGTH * self.size) {
            let length = (END_BALL_REACH * center.distance(joint)).max(MIN_BONE_LENGTH * self.size);
            let tip = joint + (center - joint).normalize_or(Vec3::Y) * length;
            ends.push(self.add_ball(BallKind::End, self.joints[index].node, tip));
        }
        for &end in &ends {
            self.add_spring([index, end], false);
        }
        ends.sort_by(|&a, &b| self.position(b).distance(joint).total_cmp(&self.position(a).distance(joint)));
        ends.insert(0, index);
        ends
    }

    /// The ball that is farthest from the line through the first two, as its index in `balls` and its offset.
    fn farthest_from_bone(&self, balls: &[usize]) -> (usize, Vec3) {
        let joint = self.position(balls[0]);
        let bone = self.position(balls[1]) - joint;
        let offset = |index: usize| (self.position(balls[index]) - joint).reject_from(bone);
        let farthest = (1..balls.len()).max_by(|&a, &b| offset(a).length().total_cmp(&offset(b).length())).unwrap_or(1);
        (farthest, offset(farthest))
    }

    /// The offset of a side ball from the middle of `bone`: off the plane of the other balls, on the side of the mass.
    fn side_ball_offset(&self, bone: Vec3, widest: Vec3, to_center: Vec3) -> Vec3 {
        let size = self.size;
        let has_plane = widest.length() > MIN_PLANE_WIDTH * size;
        let outward = if has_plane { bone.cross(widest) } else { to_center.reject_from(bone) };
        let outward = if outward.length() > MIN_DIRECTION * size * size.min(1.0) {
            outward.normalize()
        } else {
            bone.normalize().any_orthonormal_vector()
        };
        outward * outward.dot(to_center).signum() * SIDE_BALL_DISTANCE * size
    }

    /// Joins every two of `balls` that have no spring yet.
    fn add_braces(&mut self, balls: &[usize]) {
        for (index, &a) in balls.iter().enumerate() {
            for &b in &balls[index + 1..] {
                if !self.rig.springs.iter().any(|spring| spring.balls == [a, b] || spring.balls == [b, a]) {
                    self.add_spring([a, b], true);
                }
            }
        }
    }

    /// The radius of the solid cylinder that has the same inertia about `axis`, from `I = m r² / 2`.
    fn radius(&self, masses: &Masses, axis: Vec3) -> f32 {
        let inertia = if masses.segments.is_empty() {
            Mat3A::ZERO
        } else {
            masses.inertia(&self.bones.model_from_nodes) / masses.mass()
        };
        (2.0 * axis.dot(inertia * axis)).max(0.0).sqrt().clamp(MIN_RADIUS * self.size, MAX_RADIUS * self.size)
    }

    /// How many of the skeleton's spine joints a simulated joint bends for, itself included. It is 1 outside the spine.
    fn limit_scale(&self, index: usize) -> f64 {
        let SimulatedJoint { node, parent } = self.joints[index];
        let spine = self.human.map_or(&[][..], |human| &human.trunk[1..]);
        if !spine.contains(&node) {
            return 1.0;
        }
        let parent_node = parent.map(|parent| self.joints[parent].node);
        let skipped = self.model.skeleton.ancestors(node).take_while(|&above| Some(above) != parent_node);
        1.0 + skipped.filter(|joint| spine.contains(joint)).count() as f64
    }

    /// Adds each segment's load to its parent's, from the tips inwards.
    fn accumulate_loads(&mut self) {
        for (index, joint) in self.joints.iter().enumerate().rev() {
            let Some(parent) = joint.parent else { continue };
            let bone_length = f64::from(self.position(index).distance(self.position(parent)));
            let PuppetSegment { load_mass, load_distance, .. } = self.rig.segments[index];
            let parent = &mut self.rig.segments[parent];
            let moment = parent.load_mass * parent.load_distance + load_mass * (load_distance + bone_length);
            parent.load_mass += load_mass;
            parent.load_distance = moment / parent.load_mass;
        }
    }

    fn share_springs_by_mass(&mut self) {
        for spring in &mut self.rig.springs {
            let [a, b] = spring.balls.map(|ball| self.rig.balls[ball].mass);
            spring.shares = [b / (a + b), a / (a + b)];
        }
    }

    /// Puts springs that have no ball in common next to each other, so that the processor can overlap their work.
    /// Springs that share a ball keep their order, so the result is the same.
    fn interleave_springs(&mut self) {
        let mut last_batches = vec![0; self.rig.balls.len()];
        let mut batched = Vec::new();
        for &spring in &self.rig.springs {
            let [a, b] = spring.balls;
            let batch = last_batches[a].max(last_batches[b]) + 1;
            last_batches[a] = batch;
            last_batches[b] = batch;
            batched.push((batch, spring));
        }
        batched.sort_by_key(|(batch, _)| *batch);
        self.rig.springs = batched.into_iter().map(|(_, spring)| spring).collect();
    }
}

/// The part of `masses` that is on the nodes that `includes` accepts.
fn masses_of(masses: &Masses, includes: impl Fn(usize) -> bool) -> Masses {
    Masses { segments: masses.segments.iter().filter(|segment| includes(segment.node)).cloned().collect() }
}

/// Shares a mass among `positions` so that its centre is as near to `center` as it can be, by coordinate descent.
/// The whole body then falls and tumbles about its true centre of mass.
fn mass_shares(positions: &[Vec3], center: Vec3) -> Vec<f32> {
    let count = positions.len();
    let min_share = MIN_MASS_SHARE / count as f32;
    let mut shares = vec![1.0 / count as f32; count];
    let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
    for (from, to) in pairs.cycle().take(MASS_TRANSFERS) {
        let error = center - positions.iter().zip(&shares).map(|(position, share)| position * share).sum::<Vec3>();
        let direction = positions[to] - positions[from];
        let ideal = error.dot(direction) / direction.length_squared().max(1e-20);
        let moved = ideal.min(shares[from] - min_share).max(min_share - shares[to]);
        shares[from] -= moved;
        shares[to] += moved;
    }
    shares
}
