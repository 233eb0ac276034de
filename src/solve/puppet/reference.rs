//! The pose that the springs rest in, in the world, and the way from balls back to joint rotations.

use super::{Floor, Puppet};
use crate::character::anim::Pose;

use crate::base::math::{inverse_or_identity, rotation_of};
use crate::character::rigging::{Range, rotation_from_angles};
use glam::{Affine3A, DMat3, DQuat, DVec3};

pub struct Reference {
    pub pose: Pose,
    pub world_from_nodes: Vec<Affine3A>,
    pub places: Vec<DVec3>,
    /// Of the springs.
    pub squared_lengths: Vec<f64>,
    pub bodies: Vec<Body>,
    /// Metres of the world for one of model space.
    pub scale: f64,
}

/// A segment as it stands in the reference. A turn of it is always counted from here.
pub struct Body {
    untriad: DQuat,
    pub mass: f64,
    pub center: DVec3,
    pub inverse_inertia: DMat3,
    /// Its joint's axes as the parent carries them, and as it carries them itself.
    pub socket: DQuat,
    pub plug: DQuat,
    pub angles: DVec3,
    pub range: Range,
    /// From the centre.
    pub pads: Vec<DVec3>,
    pub reach: f64,
    /// How far it is under the floor already, which is the animation's affair.
    pub sunk: f64,
}

/// Axes from a segment's first three balls: the first runs along its bone, and the third ball settles the twist about that.
fn triad(places: &[DVec3], balls: &[usize]) -> DQuat {
    let bone = places[balls[1]] - places[balls[0]];
    let (along, across) = (bone.normalize_or(DVec3::X), bone.cross(places[balls[2]] - places[balls[0]]));
    let across = across.try_normalize().unwrap_or_else(|| along.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(along, across, along.cross(across)))
}

impl Body {
    /// The arc from the bone's reference direction to its present one, with the twist that its side ball shows.
    pub fn turn(&self, places: &[DVec3], balls: &[usize]) -> DQuat {
        triad(places, balls) * self.untriad
    }
}

impl Puppet<'_> {
    fn parent_matrix(&self, node: usize, root: Affine3A, world_from_nodes: &[Affine3A]) -> Affine3A {
        self.model.skeleton.nodes()[node].parent.map_or(root, |parent| world_from_nodes[parent])
    }

    pub(super) fn reference(&self, (pose, world_from_model): (Pose, Affine3A), floor: Floor) -> Reference {
        let frame = self.frame;
        let world_from_nodes: Vec<Affine3A> =
            pose.model_from_nodes(self.model).into_iter().map(|matrix| world_from_model * matrix).collect();
        let root = world_from_model * pose.travel * self.model.basis.model_from_file();
        let scale = f64::from(world_from_model.matrix3.determinant().abs().cbrt()).max(1e-9);
        let mut places: Vec<DVec3> = frame
            .balls
            .iter()
            .map(|ball| world_from_nodes[ball.node].as_daffine3().transform_point3(ball.point.as_dvec3()))
            .collect();
        let joints: Vec<_> = frame
            .segments
            .iter()
            .map(|segment| {
                let joint = self.rules[segment.node].articulate(pose.locals[segment.node].rotation);
                let socket = rotation_of(&self.parent_matrix(segment.node, root, &world_from_nodes).matrix3)
                    .as_dquat()
                    .normalize()
                    * joint.before;
                if let Some(ball) = segment.hinge_ball {
                    let (pivot, old) = (places[segment.balls[0]], places[ball] - places[segment.balls[0]]);
                    places[ball] = pivot
                        + socket
                            * DVec3::X
                            * old.length()
                            * world_from_nodes[segment.node].matrix3.determinant().signum() as f64;
                }
                (joint, socket)
            })
            .collect();

        let (mut outlines, shown) = (vec![Vec::new(); frame.segments.len()], pose.shown(self.model));
        for group in self.hull.groups.iter().filter(|group| shown[group.shown_with] && frame.is_body[group.node]) {
            let points = group.points.iter().map(|&point| world_from_nodes[group.node].transform_point3(point));
            outlines[frame.owners[group.node]].extend(points.map(|point| point.as_dvec3()));
        }
        let bodies = frame.segments.iter().zip(joints).zip(outlines).map(|((segment, (joint, socket)), mut points)| {
            let weighted = || segment.balls.iter().map(|&ball| (places[ball], frame.balls[ball].mass));
            let mass: f64 = weighted().map(|ball| ball.1).sum();
            let center = weighted().map(|(place, mass)| place * mass).sum::<DVec3>() / mass;
            let inertia: DMat3 = weighted()
                .map(|(place, mass)| (place - center, mass))
                .map(|(arm, mass)| {
                    (DMat3::IDENTITY * arm.length_squared() - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z))
                        * mass
                })
                .sum();
            if points.is_empty() {
                points.push(places[segment.balls[0]]);
            }
            points.iter_mut().for_each(|point| *point -= center);
            let [low, high] = self.rules[segment.node]
                .range
                .filter(|_| segment.slack > 1.0)
                .map_or(joint.range, |range| range.map(|end| (end * segment.slack).clamp_length_max(2.5)));
            Body {
                untriad: triad(&places, &segment.balls).inverse(),
                mass,
                center,
                inverse_inertia: (inertia + DMat3::IDENTITY * mass * (1e-3 * frame.size * scale).powi(2)).inverse(),
                socket,
                plug: socket * rotation_from_angles(joint.angles),
                angles: joint.angles,
                range: [low.min(joint.angles), high.max(joint.angles)],
                reach: points.iter().map(|point| point.length_squared()).fold(0.0, f64::max).sqrt(),
                sunk: points.iter().map(|&point| -floor.height_of(center + point)).fold(0.0, f64::max),
                pads: points,
            }
        });
        let (bodies, squared_lengths) = (
            bodies.collect(),
            frame
                .springs
                .iter()
                .map(|spring| places[spring.balls[0]].distance_squared(places[spring.balls[1]]))
                .collect(),
        );
        Reference { pose, world_from_nodes, places, squared_lengths, bodies, scale }
    }

    /// Where the balls are if the segments have these turns and the first joint is at `origin`. Bones keep their length exactly.
    pub(super) fn assemble(&self, reference: &Reference, turns: &[DQuat], origin: DVec3) -> Vec<DVec3> {
        let mut places = reference.places.clone();
        places[0] = origin;
        for (segment, turn) in self.frame.segments.iter().zip(turns) {
            let joint = segment.balls[0];
            segment.balls[1..].iter().for_each(|&ball| {
                places[ball] = places[joint] + *turn * (reference.places[ball] - reference.places[joint])
            });
        }
        places
    }

    /// `clip` with its joints where the balls are, as parent-relative rotations.
    pub(super) fn read_pose(
        &self,
        reference: &Reference,
        turns: &[DQuat],
        origin: DVec3,
        (mut clip, world_from_model): (Pose, Affine3A),
    ) -> Pose {
        let (skeleton, places) = (&self.model.skeleton, self.assemble(reference, turns, origin));
        let root = world_from_model * clip.travel * self.model.basis.model_from_file();
        let mut matrices: Vec<Affine3A> = Vec::with_capacity(clip.locals.len());
        for (node, local) in clip.locals.iter_mut().enumerate() {
            let (parent, index) = (self.parent_matrix(node, root, &matrices), self.frame.owners[node]);
            if skeleton.nodes()[node].is_joint {
                *local = reference.pose.locals[node];
            }
            let segment = &self.frame.segments[index];
            if segment.node == node {
                let was = reference.world_from_nodes[node] * inverse_or_identity(&local.to_affine());
                local.rotation = (rotation_of(&parent.matrix3).inverse()
                    * turns[index].as_quat()
                    * rotation_of(&was.matrix3)
                    * local.rotation)
                    .normalize();
                if segment.parent.is_none_or(|above| !skeleton.is_within(node, self.frame.segments[above].node)) {
                    local.translation =
                        inverse_or_identity(&parent).as_daffine3().transform_point3(places[index]).as_vec3();
                }
            }
            matrices.push(parent * local.to_affine());
        }
        clip
    }
}
