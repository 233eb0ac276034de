//! Which joints become balls, and how balls and springs make up the body's rigid segments.

use crate::base::math::inverse_or_identity;
use crate::character::anim::Humanoid;
use crate::character::rigging::{Bones, JointKind, JointRule};
use crate::model::Model;
use crate::physics::Masses;
use glam::{Affine3A, DVec3, Vec3};

/// In body sizes: joints nearer than this to the one above move with it; and how far a side ball stands off its bone.
const SHORTEST_BONE: f32 = 0.05;
const SIDE_REACH: f32 = 0.08;
/// No ball is lighter than this share of the body, which keeps springs between light and heavy ones stiff.
const LIGHTEST: f64 = 0.003;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BallKind {
    Joint,
    /// At the tip of a head, a hand or a foot.
    End,
    /// Beside a bone, so that its twist is the balls' to decide too. Both bones at a hinge share one on its axis.
    Side,
}

#[derive(Clone, Copy, Debug)]
pub struct Ball {
    pub kind: BallKind,
    pub node: usize,
    /// In the node's space.
    pub point: Vec3,
    pub mass: f64,
}

/// Balls that springs hold together as one body.
#[derive(Clone, Debug)]
pub struct Segment {
    /// The joint that it turns.
    pub node: usize,
    /// Always below its own index.
    pub parent: Option<usize>,
    /// Its joint's, its far end's, one off that line, and any more.
    pub balls: Vec<usize>,
    /// The side ball on its joint's axis, if that is a hinge.
    pub hinge_ball: Option<usize>,
    /// A factor on its joint's limits, where it bends for joints that are not simulated.
    pub slack: f64,
    pub radius: f64,
    /// Of itself and all that hangs on it: the mass, and how far out that lies.
    pub load: (f64, f64),
}

#[derive(Clone, Copy, Debug)]
pub struct Spring {
    pub balls: [usize; 2],
    /// Not along a bone.
    pub is_brace: bool,
    /// How much of its slack each ball takes up.
    pub shares: [f64; 2],
}

/// Masses are shares of the whole, and lengths are in metres of model space.
#[derive(Clone, Debug)]
pub struct Frame {
    pub balls: Vec<Ball>,
    pub segments: Vec<Segment>,
    pub springs: Vec<Spring>,
    /// For each node, the segment that it moves with.
    pub owners: Vec<usize>,
    /// For each node. Scenery in the same file hangs on no joint, and takes no part.
    pub is_body: Vec<bool>,
    pub size: f64,
}

/// The joints that are simulated, each with the index of the one that it hangs on.
fn chosen_joints(
    model: &Model,
    bones: &Bones,
    human: Option<&Humanoid>,
    rules: &[JointRule],
    masses: &Masses,
) -> Vec<(usize, Option<usize>)> {
    let (skeleton, place) = (&model.skeleton, |node: usize| Vec3::from(bones.model_from_nodes[node].translation));
    let carried = |joint: usize| {
        masses
            .segments
            .iter()
            .filter(|segment| skeleton.is_within(segment.node, joint))
            .map(|segment| segment.mass)
            .sum::<f32>()
            / masses.mass()
    };
    let (root, mut candidates, essential): (usize, Vec<usize>, Vec<usize>) = match human {
        Some(human) => {
            let limbs: Vec<usize> = human.arms.iter().chain(&human.legs).flat_map(|limb| limb.chain).collect();
            (
                human.carrier(skeleton, &bones.places()),
                [&human.trunk[1..], &limbs].concat(),
                limbs.iter().chain(human.trunk.last()).copied().collect(),
            )
        }
        None => {
            let heaviest = skeleton.joints().map(carried).fold(0.0, f32::max);
            let Some(root) = skeleton.joints().filter(|&joint| carried(joint) >= 0.98 * heaviest).last() else {
                return Vec::new();
            };
            (
                root,
                skeleton.joints().filter(|&joint| !skeleton.is_within(root, joint) && carried(joint) > 0.002).collect(),
                Vec::new(),
            )
        }
    };
    candidates.retain(|&joint| matches!(rules[joint].kind, JointKind::Ball | JointKind::Pin));
    let mut chosen = vec![(root, None)];
    for joint in candidates {
        let index_of = |node: usize| chosen.iter().position(|entry| entry.0 == node);
        // Some rigs hang their limbs on the root, and only constraints tied them to the trunk.
        let nearest = || {
            (0..chosen.len()).filter(|&index| human.is_none_or(|human| human.trunk.contains(&chosen[index].0))).min_by(
                |&a, &b| {
                    place(chosen[a].0).distance(place(joint)).total_cmp(&place(chosen[b].0).distance(place(joint)))
                },
            )
        };
        let parent = skeleton.ancestors(joint).find_map(index_of).or_else(nearest).unwrap_or(0);
        let is_crowded = |other: usize| place(other).distance(place(joint)) < SHORTEST_BONE * bones.size;
        if essential.contains(&joint)
            || !is_crowded(chosen[parent].0)
                && !human.and_then(|human| human.trunk.last()).is_some_and(|&head| is_crowded(head))
        {
            chosen.push((joint, Some(parent)));
        }
    }
    chosen
}

impl Frame {
    /// `None` for a model whose joints move nothing.
    pub fn new(
        model: &Model,
        human: Option<&Humanoid>,
        rules: &[JointRule],
        masses: &Masses,
        size: f32,
    ) -> Option<Self> {
        let (skeleton, mut bones) = (&model.skeleton, Bones::new(model));
        let is_body: Vec<bool> =
            (0..skeleton.nodes().len()).map(|node| skeleton.nodes()[skeleton.owner(node)].is_joint).collect();
        let masses =
            &Masses { segments: masses.segments.iter().filter(|segment| is_body[segment.node]).cloned().collect() };
        bones.size = size;
        let chosen = Some(chosen_joints(model, &bones, human, rules, masses))
            .filter(|chosen| !chosen.is_empty() && !masses.segments.is_empty())?;
        let rest: &[Affine3A] = &bones.model_from_nodes;
        let owner = |node: usize| {
            [node]
                .into_iter()
                .chain(skeleton.ancestors(node))
                .find_map(|above| chosen.iter().position(|entry| entry.0 == above))
        };
        let mut frame = Self {
            balls: Vec::new(),
            segments: Vec::new(),
            springs: Vec::new(),
            owners: (0..rest.len()).map(|node| owner(node).unwrap_or(0)).collect(),
            size: size.into(),
            is_body,
        };
        frame.balls.extend(chosen.iter().map(|&(node, _)| Ball {
            kind: BallKind::Joint,
            node,
            point: Vec3::ZERO,
            mass: 0.0,
        }));
        let place = |ball: &Ball| rest[ball.node].transform_point3(ball.point);
        let children =
            |index: usize| (0..chosen.len()).filter(|&child| chosen[child].1 == Some(index)).collect::<Vec<_>>();
        let add = |balls: &mut Vec<Ball>, kind, node: usize, at: Vec3| {
            balls.push(Ball { kind, node, point: inverse_or_identity(&rest[node]).transform_point3(at), mass: 0.0 });
            balls.len() - 1
        };
        let hinge_balls: Vec<Option<usize>> = chosen
            .iter()
            .map(|&(node, parent)| {
                let is_hinge = parent.is_some() && rules[node].kind == JointKind::Pin;
                let entry = &skeleton.nodes()[node];
                let axis = entry
                    .parent
                    .map_or(model.basis.model_from_file(), |parent| rest[parent])
                    .transform_vector3((rules[node].articulate(entry.rest.rotation).before * DVec3::X).as_vec3());
                is_hinge.then(|| {
                    add(
                        &mut frame.balls,
                        BallKind::Side,
                        node,
                        Vec3::from(rest[node].translation) + axis.normalize_or_zero() * SIDE_REACH * size,
                    )
                })
            })
            .collect();

        for (index, &(node, parent)) in chosen.iter().enumerate() {
            let own = Masses {
                segments: masses
                    .segments
                    .iter()
                    .filter(|segment| frame.owners[segment.node] == index)
                    .cloned()
                    .collect(),
            };
            let joint = place(&frame.balls[index]);
            let center = if own.segments.is_empty() { joint + bones.bone(node) / 2.0 } else { own.center(rest) };
            let mut balls = [vec![index], children(index)].concat();
            if balls.iter().all(|&ball| place(&frame.balls[ball]).distance(joint) < 0.5 * SHORTEST_BONE * size) {
                let reach =
                    (center - joint).normalize_or(Vec3::Y) * (1.8 * center.distance(joint)).max(SHORTEST_BONE * size);
                balls.push(add(&mut frame.balls, BallKind::End, node, joint + reach));
            }
            let bones_end = balls.len();
            frame.springs.extend(balls[1..].iter().map(|&ball| Spring {
                balls: [index, ball],
                is_brace: false,
                shares: [0.5; 2],
            }));
            balls[1..].sort_by(|&a, &b| {
                place(&frame.balls[b]).distance(joint).total_cmp(&place(&frame.balls[a]).distance(joint))
            });
            let (bone, is_fork) = (place(&frame.balls[balls[1]]) - joint, bones_end > 2);
            balls.extend(children(index).into_iter().chain([index]).filter_map(|other| hinge_balls[other]));
            let off_line = |balls: &[Ball], ball: usize| (place(&balls[ball]) - joint).reject_from(bone);
            let widest = |all: &[Ball], balls: &[usize]| {
                (1..balls.len())
                    .max_by(|&a, &b| off_line(all, balls[a]).length().total_cmp(&off_line(all, balls[b]).length()))
                    .unwrap_or(1)
            };
            let wing = off_line(&frame.balls, balls[widest(&frame.balls, &balls)]);
            // A fork is nearly flat, and would fold without a ball off its plane.
            if is_fork || wing.length() < 0.5 * SIDE_REACH * size {
                let out =
                    if wing.length() > 0.01 * size { bone.cross(wing) } else { (center - joint).reject_from(bone) };
                let out = if out.length() > 1e-4 * size * size.min(1.0) {
                    out.normalize()
                } else {
                    bone.normalize().any_orthonormal_vector()
                };
                balls.push(add(
                    &mut frame.balls,
                    BallKind::Side,
                    node,
                    joint + bone / 2.0 + out * out.dot(center - joint).signum() * SIDE_REACH * size,
                ));
            }
            let third = widest(&frame.balls, &balls).max(2);
            balls.swap(2, third);
            for (a, b) in (0..balls.len())
                .flat_map(|a| (a + 1..balls.len()).map(move |b| (a, b)))
                .map(|(a, b)| (balls[a], balls[b]))
            {
                if !frame.springs.iter().any(|spring| spring.balls == [a, b] || spring.balls == [b, a]) {
                    frame.springs.push(Spring { balls: [a, b], is_brace: true, shares: [0.5; 2] });
                }
            }
            let mass = f64::from(own.mass() / masses.mass());
            let places: Vec<Vec3> = balls.iter().map(|&ball| place(&frame.balls[ball])).collect();
            balls
                .iter()
                .zip(shares(&places, center))
                .for_each(|(&ball, share)| frame.balls[ball].mass += mass * f64::from(share));
            // A solid cylinder's inertia about its axis is m r² / 2.
            let (spin, axis) = (
                if own.segments.is_empty() { glam::Mat3A::ZERO } else { own.inertia(rest) / own.mass() },
                bone.normalize(),
            );
            let radius = (2.0 * axis.dot(spin * axis)).max(0.0).sqrt().clamp(0.01 * size, 0.25 * size);
            let in_trunk = |joints: &mut dyn Iterator<Item = usize>| {
                joints.filter(|joint| human.is_some_and(|human| human.trunk[1..].contains(joint))).count() as f64
            };
            let slack = match in_trunk(&mut [node].into_iter()) > 0.0 {
                true => {
                    1.0 + in_trunk(
                        &mut skeleton
                            .ancestors(node)
                            .take_while(|&above| Some(above) != parent.map(|parent| chosen[parent].0)),
                    )
                }
                false => 1.0,
            };
            frame.segments.push(Segment {
                node,
                parent,
                balls,
                hinge_ball: hinge_balls[index],
                slack,
                radius: radius.into(),
                load: (mass.max(LIGHTEST), f64::from(center.distance(joint).max(0.02 * size))),
            });
        }
        frame.balls.iter_mut().for_each(|ball| ball.mass = ball.mass.max(LIGHTEST));
        for (index, &(_, parent)) in chosen.iter().enumerate().rev() {
            if let Some(parent) = parent {
                let ((mass, reach), (own, own_reach)) = (frame.segments[index].load, frame.segments[parent].load);
                let apart = f64::from(place(&frame.balls[index]).distance(place(&frame.balls[parent])));
                frame.segments[parent].load = (own + mass, (own * own_reach + mass * (reach + apart)) / (own + mass));
            }
        }
        frame.prepare_springs();
        Some(frame)
    }

    /// Shares slack by mass, and brings springs that have no ball in common next to each other, so that the processor can
    /// work on them at once. Those that share a ball keep their order, and so the result is the same.
    fn prepare_springs(&mut self) {
        let (mut turns, mut ordered) = (vec![0; self.balls.len()], Vec::new());
        for &spring in &self.springs {
            let ([a, b], masses) = (spring.balls, spring.balls.map(|ball| self.balls[ball].mass));
            let turn = turns[a].max(turns[b]) + 1;
            (turns[a], turns[b]) = (turn, turn);
            ordered.push((
                turn,
                Spring { shares: [masses[1], masses[0]].map(|mass| mass / (masses[0] + masses[1])), ..spring },
            ));
        }
        ordered.sort_by_key(|(turn, _)| *turn);
        self.springs = ordered.into_iter().map(|(_, spring)| spring).collect();
    }
}

/// Shares of a mass for each place, none too small, that put their centre as near `center` as they can. The whole body
/// then falls and tumbles about its true centre of mass.
fn shares(places: &[Vec3], center: Vec3) -> Vec<f32> {
    let least = 0.25 / places.len() as f32;
    let mut shares = vec![1.0 / places.len() as f32; places.len()];
    for (from, to) in (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b))).cycle().take(200) {
        let (miss, step) = (
            center - places.iter().zip(&shares).map(|(place, share)| place * share).sum::<Vec3>(),
            places[to] - places[from],
        );
        let moved =
            (miss.dot(step) / step.length_squared().max(1e-20)).min(shares[from] - least).max(least - shares[to]);
        (shares[from], shares[to]) = (shares[from] - moved, shares[to] + moved);
    }
    shares
}
