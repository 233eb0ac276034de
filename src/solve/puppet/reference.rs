//! Converts a pose to the world-space state in which the springs are at rest, and converts balls back to a pose.

use super::forces::FloorPlane;
use super::rig::{PuppetRig, PuppetSegment};
use crate::base::math::{inverse_or_identity, mean_scale, rotation_of};
use crate::character::anim::Pose;
use crate::character::deform::Hull;
use crate::character::rigging::{Articulation, JointRange, JointRule, rotation_from_angles};
use crate::model::Model;
use glam::{Affine3A, DMat3, DQuat, DVec3};

/// A widened limit stays under this many radians, since a swing near half a turn has no stable axis.
const MAX_WIDENED_LIMIT: f64 = 2.5;
/// Each segment gets the extra inertia of this radius, in body sizes, so that its tensor can always be inverted.
const MIN_GYRATION_RADIUS: f64 = 1e-3;
/// The smallest scale of an actor that is divided by.
const MIN_SCALE: f64 = 1e-9;

/// An actor that is to be simulated.
pub struct Puppet<'a> {
    pub model: &'a Model,
    pub rig: &'a PuppetRig,
    pub rules: &'a [JointRule],
    /// The points of the skin that collide with the floor.
    pub hull: &'a Hull,
    pub kilograms: f64,
    /// Gives the animated pose on a frame, and the matrix from model space to the world.
    pub clip: &'a dyn Fn(i32) -> (Pose, Affine3A),
}

/// The pose in which the springs are at rest, in world space.
pub struct ReferencePose {
    pub pose: Pose,
    pub world_from_nodes: Vec<Affine3A>,
    /// The balls' positions.
    pub positions: Vec<DVec3>,
    /// The squares of the springs' rest lengths.
    pub squared_lengths: Vec<f64>,
    pub segments: Vec<ReferenceSegment>,
    /// The metres of world space in one metre of model space.
    pub scale: f64,
}

/// A segment in the reference pose. A segment's rotation is always measured from here.
pub struct ReferenceSegment {
    inverse_triad: DQuat,
    pub mass: f64,
    pub center: DVec3,
    pub inverse_inertia: DMat3,
    /// The joint's axes as they are fixed to the parent segment.
    pub parent_axes: DQuat,
    /// The joint's axes as they are fixed to this segment.
    pub child_axes: DQuat,
    pub angles: DVec3,
    pub range: JointRange,
    /// The points that collide with the floor, relative to `center`.
    pub contact_points: Vec<DVec3>,
    /// The distance to the farthest contact point.
    pub bounding_radius: f64,
    /// How far the animation already has the segment under the floor. The floor ignores this much.
    pub allowed_penetration: f64,
}

impl ReferenceSegment {
    /// The segment's rotation from the reference pose, when the balls are at `positions`. `balls` are the segment's.
    pub fn rotation(&self, positions: &[DVec3], balls: &[usize]) -> DQuat {
        triad(positions, balls) * self.inverse_triad
    }
}

/// The axes that a segment's first three balls define. X runs along the bone, and the third ball sets the twist.
fn triad(positions: &[DVec3], balls: &[usize]) -> DQuat {
    let bone = positions[balls[1]] - positions[balls[0]];
    let along = bone.normalize_or(DVec3::X);
    let normal = bone.cross(positions[balls[2]] - positions[balls[0]]);
    let across = normal.try_normalize().unwrap_or_else(|| along.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(along, across, along.cross(across)))
}

/// A segment's joint in a pose.
struct PosedJoint {
    articulation: Articulation,
    /// The joint's axes in the world, before its own rotation.
    parent_axes: DQuat,
}

impl Puppet<'_> {
    fn world_from_parent(&self, node: usize, world_from_root: Affine3A, world_from_nodes: &[Affine3A]) -> Affine3A {
        self.model.skeleton.nodes()[node].parent.map_or(world_from_root, |parent| world_from_nodes[parent])
    }

    /// The clip's pose on a frame, as a reference pose.
    pub(super) fn reference_pose(&self, frame: i32, floor: FloorPlane) -> ReferencePose {
        let (pose, world_from_model) = (self.clip)(frame);
        let world_from_nodes: Vec<Affine3A> =
            pose.model_from_nodes(self.model).into_iter().map(|matrix| world_from_model * matrix).collect();
        let world_from_root = world_from_model * pose.travel * self.model.basis.model_from_file();
        let scale = f64::from(mean_scale(&world_from_model.matrix3)).max(MIN_SCALE);

        let posed_joint = |segment: &PuppetSegment| {
            let articulation = self.rules[segment.node].articulate(pose.locals[segment.node].rotation);
            let parent = self.world_from_parent(segment.node, world_from_root, &world_from_nodes);
            let parent_axes = rotation_of(&parent.matrix3).as_dquat().normalize() * articulation.before;
            PosedJoint { articulation, parent_axes }
        };
        let joints: Vec<PosedJoint> = self.rig.segments.iter().map(posed_joint).collect();
        let positions = self.ball_positions(&world_from_nodes, &joints);
        let outlines = self.outlines(&pose, &world_from_nodes);

        let mut segments = Vec::with_capacity(joints.len());
        for ((segment, joint), outline) in self.rig.segments.iter().zip(&joints).zip(outlines) {
            segments.push(self.reference_segment(segment, joint, outline, &positions, scale, floor));
        }
        let spring_ends = self.rig.springs.iter().map(|spring| spring.balls);
        let squared_lengths = spring_ends.map(|[a, b]| positions[a].distance_squared(positions[b])).collect();
        ReferencePose { pose, world_from_nodes, positions, squared_lengths, segments, scale }
    }

    fn ball_positions(&self, world_from_nodes: &[Affine3A], joints: &[PosedJoint]) -> Vec<DVec3> {
        let balls = self.rig.balls.iter();
        let mut positions: Vec<DVec3> = balls
            .map(|ball| world_from_nodes[ball.node].as_daffine3().transform_point3(ball.point.as_dvec3()))
            .collect();
        // A clip may rotate a hinge off its axis, so each hinge's ball is put back on the axis.
        for (segment, joint) in self.rig.segments.iter().zip(joints) {
            let Some(ball) = segment.hinge_ball else { continue };
            let pivot = positions[segment.balls[0]];
            let distance = (positions[ball] - pivot).length();
            let handedness = f64::from(world_from_nodes[segment.node].matrix3.determinant().signum());
            positions[ball] = pivot + joint.parent_axes * DVec3::X * distance * handedness;
        }
        positions
    }

    /// For each segment, the visible points of the hull that move with it, in the world.
    fn outlines(&self, pose: &Pose, world_from_nodes: &[Affine3A]) -> Vec<Vec<DVec3>> {
        let shown = pose.shown(self.model);
        let mut outlines = vec![Vec::new(); self.rig.segments.len()];
        for group in self.hull.groups.iter().filter(|group| shown[group.shown_with] && self.rig.is_body[group.node]) {
            let points = group.points.iter().map(|&point| world_from_nodes[group.node].transform_point3(point));
            outlines[self.rig.owners[group.node]].extend(points.map(|point| point.as_dvec3()));
        }
        outlines
    }

    fn reference_segment(
        &self,
        segment: &PuppetSegment,
        joint: &PosedJoint,
        outline: Vec<DVec3>,
        positions: &[DVec3],
        scale: f64,
        floor: FloorPlane,
    ) -> ReferenceSegment {
        let (mass, center, inertia) = self.mass_properties(segment, positions);
        let min_inertia = DMat3::IDENTITY * mass * (MIN_GYRATION_RADIUS * self.rig.size * scale).powi(2);

        let mut points = if outline.is_empty() { vec![positions[segment.balls[0]]] } else { outline };
        for point in &mut points {
            *point -= center;
        }
        let angles = joint.articulation.angles;
        let [low, high] = match self.rules[segment.node].range {
            Some(range) if segment.limit_scale > 1.0 => {
                range.map(|end| (end * segment.limit_scale).clamp_length_max(MAX_WIDENED_LIMIT))
            }
            _ => joint.articulation.range,
        };
        ReferenceSegment {
            inverse_triad: triad(positions, &segment.balls).inverse(),
            mass,
            center,
            inverse_inertia: (inertia + min_inertia).inverse(),
            parent_axes: joint.parent_axes,
            child_axes: joint.parent_axes * rotation_from_angles(angles),
            angles,
            range: [low.min(angles), high.max(angles)],
            bounding_radius: points.iter().map(|point| point.length_squared()).fold(0.0, f64::max).sqrt(),
            allowed_penetration: points.iter().map(|&point| -floor.height_of(center + point)).fold(0.0, f64::max),
            contact_points: points,
        }
    }

    /// The mass of a segment's balls, their centre of mass, and their inertia tensor about it.
    fn mass_properties(&self, segment: &PuppetSegment, positions: &[DVec3]) -> (f64, DVec3, DMat3) {
        let balls = || segment.balls.iter().map(|&ball| (positions[ball], self.rig.balls[ball].mass));
        let mass: f64 = balls().map(|(_, mass)| mass).sum();
        let center = balls().map(|(position, mass)| position * mass).sum::<DVec3>() / mass;
        let inertias = balls().map(|(position, mass)| {
            let arm = position - center;
            (DMat3::IDENTITY * arm.length_squared() - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)) * mass
        });
        (mass, center, inertias.sum())
    }

    /// The balls' positions when the segments have these rotations and the root joint is at `root_position`.
    /// Bones keep their length exactly.
    pub(super) fn assemble(&self, reference: &ReferencePose, rotations: &[DQuat], root_position: DVec3) -> Vec<DVec3> {
        let mut positions = reference.positions.clone();
        positions[0] = root_position;
        for (segment, rotation) in self.rig.segments.iter().zip(rotations) {
            let joint = segment.balls[0];
            for &ball in &segment.balls[1..] {
                positions[ball] =
                    positions[joint] + *rotation * (reference.positions[ball] - reference.positions[joint]);
            }
        }
        positions
    }

    /// The clip's pose on a frame, with its joints replaced so that the segments have these rotations and the root
    /// joint is at `root_position`.
    pub(super) fn read_pose(
        &self,
        frame: i32,
        reference: &ReferencePose,
        rotations: &[DQuat],
        root_position: DVec3,
    ) -> Pose {
        let skeleton = &self.model.skeleton;
        let positions = self.assemble(reference, rotations, root_position);
        let (mut pose, world_from_model) = (self.clip)(frame);
        let world_from_root = world_from_model * pose.travel * self.model.basis.model_from_file();
        let mut world_from_nodes: Vec<Affine3A> = Vec::with_capacity(pose.locals.len());
        for (node, local) in pose.locals.iter_mut().enumerate() {
            let parent = self.world_from_parent(node, world_from_root, &world_from_nodes);
            if skeleton.nodes()[node].is_joint {
                *local = reference.pose.locals[node];
            }
            let index = self.rig.owners[node];
            let segment = &self.rig.segments[index];
            if segment.node == node {
                let reference_parent = reference.world_from_nodes[node] * inverse_or_identity(&local.to_affine());
                let change = rotation_of(&parent.matrix3).inverse()
                    * rotations[index].as_quat()
                    * rotation_of(&reference_parent.matrix3);
                local.rotation = (change * local.rotation).normalize();
                // The root, and a limb that the skeleton does not parent to its segment, must also be translated.
                let follows_parent =
                    segment.parent.is_some_and(|above| skeleton.is_within(node, self.rig.segments[above].node));
                if !follows_parent {
                    let parent_from_world = inverse_or_identity(&parent).as_daffine3();
                    local.translation = parent_from_world.transform_point3(positions[index]).as_vec3();
                }
            }
            world_from_nodes.push(parent * local.to_affine());
        }
        pose
    }
}
