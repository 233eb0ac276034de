//! Converts one handle on one frame, in world space, to the solver's terms, in model space.

use super::context::rest_rotation;
use crate::base::math::{arc, inverse_or_identity, quat_from_degrees, rotation_of};
use crate::eval::motion::{Motion, Posed};
use crate::eval::solved::HandleMarker;
use crate::physics::Masses;
use crate::scene::Reach;
use crate::solve::ik::{Term, WeightedPoint};
use glam::{Affine3A, DVec3, Quat, Vec3};

/// Two axes are enough to fix an orientation.
const ORIENTATION_AXES: [Vec3; 2] = [Vec3::X, Vec3::Y];

/// The terms of one handle, and the markers that show them.
pub struct HandleTerms<'a> {
    /// The pose before inverse kinematics.
    posed: &'a Posed,
    model_from_world: Affine3A,
    /// Each target is moved this share of the way from the clip to where the handle wants it.
    blend: f32,
    pub terms: Vec<Term>,
    pub markers: Vec<HandleMarker>,
}

impl<'a> HandleTerms<'a> {
    /// A `weight` under 1 blends the targets towards the clip.
    pub fn new(posed: &'a Posed, weight: f32) -> Self {
        let model_from_world = inverse_or_identity(&posed.world_from_model);
        Self { posed, model_from_world, blend: weight.min(1.0), terms: Vec::new(), markers: Vec::new() }
    }

    /// Adds everything that a handle on a joint asks for. `points` are its `Handle::points`, in the world.
    pub fn reach(&mut self, motion: &Motion, reach: &Reach, points: [Option<Vec3>; 3], frame: f64) {
        let [target, look_at, pole] = points;
        let node = reach.joint;
        let stay = reach.stay.map(|frame| motion.posed(frame.into()).world_from_node(node));
        if let Some(target) = target {
            self.position(node, target);
        } else if let Some(stay) = stay {
            self.position(node, stay.translation.into());
        } else if reach.pole.is_some() {
            // A pole vector alone swings the limb while its end stays in place.
            self.position(node, self.posed.node_position(node));
        }

        let is_aimed = reach.direction.is_some() || reach.look_at.is_some();
        if let Some(degrees) = &reach.orientation {
            self.orient(node, quat_from_degrees(degrees.at(frame)) * rest_rotation(&motion.actor.model, node));
        } else if !is_aimed && let Some(stay) = stay {
            self.orient(node, rotation_of(&stay.matrix3));
        }

        if let Some(direction) = &reach.direction {
            self.rotate(node, &[reach.axis], arc(self.world_axis(node, reach.axis), direction.at(frame)));
        }
        if let Some(point) = look_at {
            self.look_at(node, reach.axis, point);
        }
        if let Some((point, (_, limb))) = pole.zip(reach.pole.as_ref()) {
            self.pole(*limb, point);
        }
    }

    /// Keeps a foot as the clip has it, translated by `offset`.
    pub fn plant(&mut self, foot: usize, offset: Vec3) {
        self.position(foot, self.posed.node_position(foot) + offset);
        self.rotate(foot, &ORIENTATION_AXES, Quat::IDENTITY);
    }

    /// Brings the centre of mass onto the vertical line through `point`.
    pub fn balance(&mut self, masses: &Masses, point: Vec3) {
        let target = masses.center(&self.posed.world_from_nodes()).lerp(point, self.blend);
        let points = masses.segments.iter().map(|segment| WeightedPoint {
            node: segment.node,
            point: segment.center.as_dvec3(),
            weight: f64::from(segment.mass) / f64::from(masses.mass()),
        });
        self.terms.push(Term::Position {
            points: points.collect(),
            target: self.model_point(target),
            free_axis: self.model_direction(Vec3::Y),
        });
        self.markers.push(HandleMarker::Support(target.with_y(0.0)));
    }

    fn position(&mut self, node: usize, target: Vec3) {
        let target = self.posed.node_position(node).lerp(target, self.blend);
        self.terms.push(Term::Position {
            points: vec![WeightedPoint { node, point: DVec3::ZERO, weight: 1.0 }],
            target: self.model_point(target),
            free_axis: DVec3::ZERO,
        });
        self.markers.push(HandleMarker::Target(node, target));
    }

    /// Rotates some of a node's axes by `change`, from where the clip has them.
    fn rotate(&mut self, node: usize, axes: &[Vec3], change: Quat) {
        let change = Quat::IDENTITY.slerp(change, self.blend);
        for &axis in axes {
            let target = self.model_direction(change * self.world_axis(node, axis));
            self.terms.push(Term::Direction { node, axis: axis.as_dvec3(), target });
        }
    }

    fn orient(&mut self, node: usize, rotation: Quat) {
        let in_clip = rotation_of(&self.posed.world_from_node(node).matrix3);
        self.rotate(node, &ORIENTATION_AXES, rotation * in_clip.inverse());
    }

    fn look_at(&mut self, node: usize, axis: Vec3, point: Vec3) {
        let joint = self.posed.node_position(node);
        let in_clip = self.world_axis(node, axis);
        let change = Quat::IDENTITY.slerp(arc(in_clip, point - joint), self.blend);
        let target = joint + change * in_clip.normalize_or_zero() * point.distance(joint);
        self.terms.push(Term::LookAt { node, axis: axis.as_dvec3(), point: self.model_point(target) });
        self.markers.push(HandleMarker::Guide(node, target));
    }

    fn pole(&mut self, limb: [usize; 3], point: Vec3) {
        let [top, middle, end] = limb.map(|node| self.posed.node_position(node));
        // This is the pole vector that would give the clip's own bend.
        let in_clip = middle + (middle - top.midpoint(end)).normalize_or_zero() * point.distance(middle);
        self.terms.push(Term::Pole { nodes: limb, point: self.model_point(in_clip.lerp(point, self.blend)) });
        self.markers.push(HandleMarker::Guide(limb[1], point));
    }

    /// Where the clip points an axis that is given in a node's space.
    fn world_axis(&self, node: usize, axis: Vec3) -> Vec3 {
        self.posed.world_from_node(node).transform_vector3(axis)
    }

    fn model_point(&self, point: Vec3) -> DVec3 {
        self.model_from_world.transform_point3(point).as_dvec3()
    }

    fn model_direction(&self, vector: Vec3) -> DVec3 {
        self.model_from_world.transform_vector3(vector).as_dvec3().normalize_or_zero()
    }
}
