//! Recognises a human skeleton under the common naming schemes: Mixamo, HumanIK, Unreal, CMU, Rigify, Daz, Biped,
//! MakeHuman and VRM.
//!
//! Hands and feet are found by name. The other limb bones are found by walking up from them, which settles what a name
//! cannot: `Shoulder` and `Leg` mean different bones in different schemes.
//!
//! A parameter named `positions` holds each node's position in model space.

use super::bone_names::{BoneKind, classify};
use crate::model::Skeleton;
use glam::{Mat3, Quat, Vec3};

/// Any joints of a finger after this many are end markers.
const JOINTS_PER_FINGER: usize = 3;
/// A joint above the hips belongs to the body if it is within this many leg lengths of them. A root on the floor is
/// not.
const MAX_CARRIER_DISTANCE: f32 = 0.3;
/// Rest poses lean a little, so a direction snaps to a world axis above this cosine, which is about 18°.
const SNAP_COSINE: f32 = 0.95;
/// Legs that rest farther apart than this many radians were rotated out together with their feet. CMU's are at 20°.
const MAX_NATURAL_SPLAY: f32 = 0.22;

/// The main joints of a human skeleton, as node indices.
#[derive(Clone, Debug)]
pub struct Humanoid {
    /// The joints from the hips up to the head, or as far up as the skeleton goes. There is at least one.
    pub trunk: Vec<usize>,
    /// Whether the last joint of the trunk is the head.
    pub has_head: bool,
    /// The left limb is first in each pair.
    pub arms: [Limb; 2],
    pub legs: [Limb; 2],
}

#[derive(Clone, Debug)]
pub struct Limb {
    pub clavicle: Option<usize>,
    /// The upper arm, lower arm and hand, or the thigh, shin and foot.
    pub chain: [usize; 3],
    pub toe: Option<usize>,
    /// The fingers from the thumb to the little finger, each with its joints from the knuckle outwards. Any may be
    /// empty.
    pub fingers: [Vec<usize>; 5],
}

/// A skeleton with the bone and the side that each joint's name means.
struct LabelledSkeleton<'a> {
    skeleton: &'a Skeleton,
    labels: Vec<Option<(BoneKind, Option<usize>)>>,
}

impl LabelledSkeleton<'_> {
    fn all(&self, bone: BoneKind, side: Option<usize>) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.labels.len()).filter(move |&node| self.labels[node] == Some((bone, side)))
    }

    /// The ancestors of a node that are this bone, with the nearest first. A bone that is split into twist joints has
    /// several, and starts at the last of them.
    fn above(&self, node: usize, bone: BoneKind, side: usize) -> impl Iterator<Item = usize> {
        self.skeleton.ancestors(node).filter(move |&above| self.labels[above] == Some((bone, Some(side))))
    }

    fn below(&self, node: usize, bone: BoneKind, side: usize) -> impl Iterator<Item = usize> {
        self.all(bone, Some(side)).filter(move |&below| self.skeleton.is_within(below, node))
    }

    fn arm(&self, side: usize) -> Option<Limb> {
        self.all(BoneKind::Hand, Some(side)).find_map(|hand| {
            let shoulder_above = |node: usize| self.above(node, BoneKind::Shoulder, side).next();
            let lower = self.above(hand, BoneKind::LowerArm, side).last()?;
            let upper = self.above(lower, BoneKind::UpperArm, side).last().or_else(|| shoulder_above(lower))?;
            let clavicle = self.above(upper, BoneKind::Clavicle, side).next().or_else(|| shoulder_above(upper));
            let finger = |number| self.below(hand, BoneKind::Finger(number), side).take(JOINTS_PER_FINGER).collect();
            Some(Limb { clavicle, chain: [upper, lower, hand], toe: None, fingers: std::array::from_fn(finger) })
        })
    }

    fn leg(&self, side: usize) -> Option<Limb> {
        self.all(BoneKind::Foot, Some(side)).find_map(|foot| {
            let nearest_above = |node: usize, bone: BoneKind| self.above(node, bone, side).next();
            let shin = self.above(foot, BoneKind::Shin, side).last().or_else(|| nearest_above(foot, BoneKind::Leg))?;
            let thigh = self
                .above(shin, BoneKind::Thigh, side)
                .last()
                .or_else(|| nearest_above(shin, BoneKind::Leg))
                .or_else(|| nearest_above(shin, BoneKind::Hips))?;
            let toe = self.below(foot, BoneKind::Toe, side).next();
            Some(Limb { clavicle: None, chain: [thigh, shin, foot], toe, fingers: Default::default() })
        })
    }

    /// The joints from the skeleton's root up to the head. Without a head, they end at the top of the spine, or else
    /// where the arms branch off.
    fn root_to_head(&self, head: Option<usize>, arms: &[Limb; 2]) -> Option<Vec<usize>> {
        let skeleton = self.skeleton;
        let chest = skeleton.ancestors(arms[0].chain[0]).find(|&above| skeleton.is_within(arms[1].chain[0], above));
        let top = head.or_else(|| self.all(BoneKind::Spine, None).next_back()).or(chest)?;
        let mut joints: Vec<usize> =
            [top].into_iter().chain(skeleton.ancestors(top)).filter(|&node| skeleton.nodes()[node].is_joint).collect();
        joints.reverse();
        Some(joints)
    }
}

impl Humanoid {
    /// The file's own table of bones is preferred to the joints' names.
    pub fn recognise(skeleton: &Skeleton) -> Option<Self> {
        let nodes = skeleton.nodes();
        Self::recognise_named(skeleton, |node| nodes[node].humanoid_bone.as_deref().unwrap_or_default())
            .or_else(|| Self::recognise_named(skeleton, |node| &nodes[node].name))
    }

    /// Works like `recognise`, but takes each joint's name from `name_of`.
    pub fn recognise_named<'a>(skeleton: &Skeleton, name_of: impl Fn(usize) -> &'a str) -> Option<Self> {
        // Rigify has several copies of every bone, and only the `DEF` ones deform the mesh.
        let is_def_bone = |node: usize| name_of(node).starts_with("DEF-");
        let is_rigify = skeleton.joints().any(is_def_bone);
        let label = |node: usize| {
            let is_bone = skeleton.nodes()[node].is_joint && (!is_rigify || is_def_bone(node));
            if is_bone { classify(name_of(node)) } else { None }
        };
        let labelled = LabelledSkeleton { skeleton, labels: (0..skeleton.nodes().len()).map(label).collect() };
        let arms = [labelled.arm(0)?, labelled.arm(1)?];
        let legs = [labelled.leg(0)?, labelled.leg(1)?];
        let head = labelled.all(BoneKind::Head, None).next();
        let mut trunk = labelled.root_to_head(head, &arms)?;

        // The trunk starts where the legs branch off. If the legs are parented to the root or outside the trunk, it
        // starts at the first joint that has the name of a trunk bone.
        let branch = trunk.iter().rposition(|&joint| legs.iter().all(|leg| skeleton.is_within(leg.chain[0], joint)));
        let first_named = trunk
            .iter()
            .position(|&joint| matches!(labelled.labels[joint], Some((BoneKind::Hips | BoneKind::Spine, None))));
        let has_named_hips = first_named.is_some_and(|at| labelled.labels[trunk[at]] == Some((BoneKind::Hips, None)));
        let branches_at_root = branch.is_some_and(|at| name_of(trunk[at]).eq_ignore_ascii_case("root"));
        let start = if is_rigify || branches_at_root && has_named_hips { first_named } else { branch.or(first_named) };
        trunk.drain(..start?);
        // Rigify's head is the last bone of its spine.
        let has_head = trunk.len() > 1 && (head.is_some() || is_rigify);
        Some(Self { trunk, has_head, arms, legs })
    }

    pub fn hips(&self) -> usize {
        self.trunk[0]
    }

    pub fn head(&self) -> Option<usize> {
        if self.has_head { self.trunk.last().copied() } else { None }
    }

    /// The two arms, then the two legs.
    pub fn limbs(&self) -> impl Iterator<Item = &Limb> {
        self.arms.iter().chain(&self.legs)
    }

    /// The joint that carries the whole body. It is the hips, or their topmost ancestor that is still close to them, as
    /// in a rig whose legs are parented to its spine.
    pub fn carrier(&self, skeleton: &Skeleton, positions: &[Vec3]) -> usize {
        let max_distance = MAX_CARRIER_DISTANCE * self.leg_length(positions);
        skeleton
            .ancestors(self.hips())
            .take_while(|&node| positions[node].distance(positions[self.hips()]) < max_distance)
            .filter(|&node| skeleton.nodes()[node].is_joint)
            .last()
            .unwrap_or(self.hips())
    }

    /// The point midway between the tops of the thighs.
    pub fn hip_center(&self, positions: &[Vec3]) -> Vec3 {
        positions[self.legs[0].chain[0]].midpoint(positions[self.legs[1].chain[0]])
    }

    /// The point midway between the tops of the upper arms.
    pub fn shoulder_center(&self, positions: &[Vec3]) -> Vec3 {
        positions[self.arms[0].chain[0]].midpoint(positions[self.arms[1].chain[0]])
    }

    /// The length of thigh and shin together, averaged over both legs.
    pub fn leg_length(&self, positions: &[Vec3]) -> f32 {
        let bones = self.legs.iter().flat_map(|leg| leg.chain.windows(2));
        bones.map(|bone| positions[bone[0]].distance(positions[bone[1]])).sum::<f32>() / 2.0
    }

    /// The rotation that takes X, Y and Z to the body's left, up and front.
    pub fn facing(&self, positions: &[Vec3]) -> Quat {
        let up = snap_to_axis((self.shoulder_center(positions) - self.hip_center(positions)).normalize_or(Vec3::Y));
        let top = |limb: &Limb| positions[limb.chain[0]];
        let across = top(&self.legs[0]) - top(&self.legs[1]) + top(&self.arms[0]) - top(&self.arms[1]);
        let across = snap_to_axis(across.normalize_or(Vec3::X));
        let left = across.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).normalize()
    }

    /// How far up the body each trunk joint is: 0 at the hip centre and 1 at the shoulder centre. A joint's level is
    /// never below that of the joint before it.
    pub fn trunk_levels(&self, positions: &[Vec3]) -> Vec<f32> {
        let bottom = self.hip_center(positions);
        let rise = self.shoulder_center(positions) - bottom;
        let mut levels = Vec::new();
        let mut level = f32::MIN;
        for &joint in &self.trunk {
            level = level.max((positions[joint] - bottom).dot(rise) / rise.length_squared().max(1e-20));
            levels.push(level);
        }
        levels
    }
}

/// The head joint of a humanoid, or of any other creature whose joints have the usual names.
pub fn find_head(skeleton: &Skeleton) -> Option<usize> {
    let is_head = |&joint: &usize| classify(&skeleton.nodes()[joint].name) == Some((BoneKind::Head, None));
    Humanoid::recognise(skeleton).and_then(|human| human.head()).or_else(|| skeleton.joints().find(is_head))
}

fn snap_to_axis(direction: Vec3) -> Vec3 {
    let axis = Vec3::AXES[direction.abs().max_position()];
    let cosine = direction.dot(axis);
    if cosine.abs() > SNAP_COSINE { axis * cosine.signum() } else { direction }
}

/// The rotation that aligns a foot's rest pose with that of another rig. `shin` and `body` are the rotations that align
/// the shin and the whole body, and `facing` is that of the foot's own body.
///
/// Feet rest flat whatever the shins do. The exception is a skeleton whose legs rest wide apart with their feet tilted
/// too.
pub fn foot_alignment(shin: Quat, body: Quat, facing: Quat) -> Quat {
    let leg = facing.inverse() * body.inverse() * shin * facing * Vec3::NEG_Y;
    let splay = leg.x.atan2(-leg.y);
    if splay.abs() > MAX_NATURAL_SPLAY { body * Quat::from_axis_angle(facing * Vec3::Z, splay) } else { body }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::Transform;
    use crate::model::Node;

    /// Builds a skeleton from lists of names, in which `{}` stands for the side. The legs start at the first joint of
    /// the trunk, and the arms at its last joint but one. Gives the names found for the left arm and the right leg.
    fn recognised(trunk: &str, arm: &str, leg: &str, sides: [&str; 2]) -> Vec<String> {
        let mut nodes = Vec::new();
        let mut chain = |names: String, root: Option<usize>| {
            for (step, name) in names.split(',').enumerate() {
                nodes.push(Node::joint(
                    name,
                    if step == 0 { root } else { Some(nodes.len() - 1) },
                    Transform::IDENTITY,
                ));
            }
        };
        chain(trunk.to_owned(), None);
        for side in sides {
            chain(arm.replace("{}", side), Some(trunk.split(',').count() - 2));
            chain(leg.replace("{}", side), Some(0));
        }
        let skeleton = Skeleton::from_ordered(nodes);
        let human = Humanoid::recognise(&skeleton).unwrap_or_else(|| panic!("{arm}"));
        assert!(human.has_head && human.hips() == 0);
        [human.arms[0].chain, human.legs[1].chain]
            .concat()
            .into_iter()
            .map(|joint| skeleton.nodes()[joint].name.clone())
            .collect()
    }

    #[test]
    fn the_common_schemes_are_recognised() {
        let long = ["Left", "Right"];
        let short = ["L", "R"];
        let schemes = [
            (
                "m:Hips,m:Spine,m:Head",
                "m:{}Shoulder,m:{}Arm,m:{}ForeArm,m:{}Hand",
                "m:{}UpLeg,m:{}Leg,m:{}Foot",
                long,
                "m:LeftArm m:LeftForeArm m:LeftHand m:RightUpLeg m:RightLeg m:RightFoot",
            ),
            (
                "C1_Hips_01,C1_Spine_02,C1_Head_03",
                "C1_{}Arm_04,C1_{}ForeArm_05,C1_{}Hand_06",
                "C1_{}UpLeg,C1_{}Leg,C1_{}Foot",
                long,
                "C1_LeftArm_04 C1_LeftForeArm_05 C1_LeftHand_06 C1_RightUpLeg C1_RightLeg C1_RightFoot",
            ),
            (
                "pelvis,spine_01,head",
                "clavicle_{},upperarm_{},lowerarm_{},hand_{}",
                "thigh_{},calf_{},foot_{},ball_{}",
                ["l", "r"],
                "upperarm_l lowerarm_l hand_l thigh_r calf_r foot_r",
            ),
            (
                "Hips,Chest,Head",
                "{}Collar,{}Shoulder,{}Elbow,{}Wrist",
                "HipJoint,{}Hip,{}Knee,{}Ankle",
                long,
                "LeftShoulder LeftElbow LeftWrist RightHip RightKnee RightAnkle",
            ),
            (
                "root,thorax,head",
                "{}clavicle,{}humerus,{}radius,{}wrist,{}hand",
                "{}hipjoint,{}femur,{}tibia,{}foot",
                ["l", "r"],
                "lhumerus lradius lwrist rfemur rtibia rfoot",
            ),
            (
                "Bip01 Pelvis,Bip01 Spine,Bip01 Head",
                "Bip01 {} UpperArm,Bip01 {} Forearm,Bip01 {} Hand",
                "{} Thigh,{} Calf,{} Foot",
                short,
                "Bip01 L UpperArm Bip01 L Forearm Bip01 L Hand R Thigh R Calf R Foot",
            ),
            (
                "DEF-spine,DEF-spine.001,DEF-spine.006",
                "DEF-upper_arm.{},DEF-upper_arm.{}.001,DEF-forearm.{},DEF-forearm.{}.001,DEF-hand.{}",
                "ORG-thigh.{},DEF-thigh.{},DEF-thigh.{}.001,DEF-shin.{},DEF-foot.{}",
                short,
                "DEF-upper_arm.L DEF-forearm.L DEF-hand.L DEF-thigh.R DEF-shin.R DEF-foot.R",
            ),
        ];
        for (trunk, arm, leg, sides, wanted) in schemes {
            assert_eq!(recognised(trunk, arm, leg, sides).join(" "), wanted);
        }
    }
}
