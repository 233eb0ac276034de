//! Recognises a human skeleton under the common naming schemes: Mixamo, HumanIK, Unreal, CMU, Rigify, Daz,
//! Biped and VRM. Hands and feet are found by name. The rest is read up their chains of parents, which
//! settles what a name cannot: `Shoulder` and `Leg` mean different bones in different schemes.

use crate::model::Skeleton;
use glam::{Mat3, Quat, Vec3};

/// Node indices.
#[derive(Clone, Debug)]
pub struct Humanoid {
    /// From the hips up to the head, or as far up as there are joints.
    pub trunk: Vec<usize>,
    pub has_head: bool,
    /// Left, then right.
    pub arms: [Limb; 2],
    pub legs: [Limb; 2],
}

#[derive(Clone, Debug)]
pub struct Limb {
    pub clavicle: Option<usize>,
    /// Upper arm, lower arm and hand; or thigh, shin and foot.
    pub chain: [usize; 3],
    pub toe: Option<usize>,
    /// From the thumb to the little finger, each from its knuckle out. Any may be empty.
    pub fingers: [Vec<usize>; 5],
}

#[derive(Clone, Copy, PartialEq)]
enum Bone {
    Hips,
    Spine,
    Head,
    Clavicle,
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    Thigh,
    Leg,
    Shin,
    Foot,
    Toe,
    Finger(usize),
}

const WORDS: [(Bone, &[&str]); 18] = [
    (Bone::Hips, &["hips", "hip", "pelvis"]),
    (Bone::Spine, &["spine", "chest", "neck", "abdomen", "torso"]),
    (Bone::Head, &["head"]),
    (Bone::Clavicle, &["clavicle", "collar", "collarbone"]),
    (Bone::Shoulder, &["shoulder"]),
    (Bone::UpperArm, &["upperarm", "uparm", "armupper", "arm", "shldr", "shldrbend", "humerus"]),
    (Bone::LowerArm, &["lowerarm", "lowarm", "armlower", "forearm", "forearmbend", "elbow", "radius"]),
    (Bone::Hand, &["hand", "wrist"]),
    (Bone::Thigh, &["upperleg", "upleg", "legupper", "thigh", "thighbend", "femur"]),
    (Bone::Leg, &["leg"]),
    (Bone::Shin, &["lowerleg", "lowleg", "leglower", "shin", "calf", "knee", "tibia"]),
    (Bone::Foot, &["foot", "ankle"]),
    (Bone::Toe, &["toe", "toes", "toebase", "ball", "forefoot", "footthumb"]),
    (Bone::Finger(0), &["thumb"]),
    (Bone::Finger(1), &["index"]),
    (Bone::Finger(2), &["middle", "mid"]),
    (Bone::Finger(3), &["ring"]),
    (Bone::Finger(4), &["pinky", "little"]),
];
/// Words that mark a rig's controls, not its bones.
const CONTROLS: [&str; 11] = ["ik", "fk", "mch", "ctrl", "control", "target", "pole", "tweak", "vis", "end", "leaf"];
const FILLERS: [&str; 7] = ["joint", "jnt", "bone", "bind", "bnd", "def", "deform"];

/// `mixamorig:LeftForeArm_02` is `left`, `fore`, `arm`.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.rsplit([':', '|']).next().unwrap_or(name).chars().collect();
    let mut spaced = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let starts_word = letter.is_uppercase()
            && at > 0
            && (letters[at - 1].is_lowercase() || letters.get(at + 1).is_some_and(|next| next.is_lowercase()));
        spaced.extend(starts_word.then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.replace("left", " left ").replace("right", " right ").split_whitespace().map(str::to_owned).collect()
}

/// The bone that a name ends in, and its side: 0 left, 1 right.
fn classify(name: &str) -> Option<(Bone, Option<usize>)> {
    let side_of = |word: &str| [["l", "left", "lf"], ["r", "right", "rt"]].iter().position(|side| side.contains(&word));
    let bone_of = |word: &str| WORDS.iter().find(|(_, known)| known.contains(&word)).map(|(bone, _)| *bone);
    let mut words = words(name);
    if words.iter().any(|word| CONTROLS.contains(&word.as_str())) {
        return None;
    }
    let side = words.iter().find_map(|word| side_of(word));
    words.retain(|word| side_of(word).is_none() && !FILLERS.contains(&word.as_str()));
    let ending = (0..words.len()).find_map(|skipped| bone_of(&words[skipped..].concat()));
    // CMU's own names run the side into the bone: `lfemur`.
    let run_together =
        || words.last()?.split_at_checked(1).and_then(|(side, bone)| Some((bone_of(bone)?, Some(side_of(side)?))));
    ending.map(|bone| (bone, side)).or_else(run_together)
}

struct Reader<'a> {
    skeleton: &'a Skeleton,
    bones: Vec<Option<(Bone, Option<usize>)>>,
}

impl Reader<'_> {
    fn all(&self, bone: Bone, side: Option<usize>) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.bones.len()).filter(move |&node| self.bones[node] == Some((bone, side)))
    }

    /// Nearest first.
    fn above(&self, node: usize, bone: Bone, side: usize) -> impl Iterator<Item = usize> {
        self.skeleton.ancestors(node).filter(move |&above| self.bones[above] == Some((bone, Some(side))))
    }

    fn below(&self, node: usize, bone: Bone, side: usize) -> impl Iterator<Item = usize> {
        self.all(bone, Some(side)).filter(move |&below| self.skeleton.is_within(below, node))
    }

    // A bone that is split for twist starts at its topmost piece, hence each `last`.
    fn arm(&self, side: usize) -> Option<Limb> {
        self.all(Bone::Hand, Some(side)).find_map(|hand| {
            let lower = self.above(hand, Bone::LowerArm, side).last()?;
            let upper = self
                .above(lower, Bone::UpperArm, side)
                .last()
                .or_else(|| self.above(lower, Bone::Shoulder, side).next())?;
            let clavicle =
                self.above(upper, Bone::Clavicle, side).chain(self.above(upper, Bone::Shoulder, side)).next();
            let fingers = std::array::from_fn(|finger| self.below(hand, Bone::Finger(finger), side).take(3).collect());
            Some(Limb { clavicle, chain: [upper, lower, hand], toe: None, fingers })
        })
    }

    fn leg(&self, side: usize) -> Option<Limb> {
        self.all(Bone::Foot, Some(side)).find_map(|foot| {
            let shin =
                self.above(foot, Bone::Shin, side).last().or_else(|| self.above(foot, Bone::Leg, side).next())?;
            let loosely = || self.above(shin, Bone::Leg, side).chain(self.above(shin, Bone::Hips, side)).next();
            let thigh = self.above(shin, Bone::Thigh, side).last().or_else(loosely)?;
            Some(Limb {
                clavicle: None,
                chain: [thigh, shin, foot],
                toe: self.below(foot, Bone::Toe, side).next(),
                fingers: Default::default(),
            })
        })
    }

    fn common_ancestor(&self, a: usize, b: usize) -> Option<usize> {
        self.skeleton.ancestors(a).find(|&above| self.skeleton.is_within(b, above))
    }
}

impl Humanoid {
    pub fn recognise(skeleton: &Skeleton) -> Option<Self> {
        Self::recognise_named(skeleton, |node| &skeleton.nodes()[node].name)
    }

    /// Like `recognise`, with each joint going by the name that `name_of` gives it.
    pub fn recognise_named<'a>(skeleton: &Skeleton, name_of: impl Fn(usize) -> &'a str) -> Option<Self> {
        // Rigify has every bone several times over, and only the `DEF` ones move the mesh.
        let is_deforming = |node: usize| name_of(node).starts_with("DEF-");
        let is_rigify = skeleton.joints().any(is_deforming);
        let bone = |node: usize| {
            classify(name_of(node)).filter(|_| skeleton.nodes()[node].is_joint && is_rigify == is_deforming(node))
        };
        let reader = Reader { skeleton, bones: (0..skeleton.nodes().len()).map(bone).collect() };
        let (arms, legs) = ([reader.arm(0)?, reader.arm(1)?], [reader.leg(0)?, reader.leg(1)?]);

        let head = reader.all(Bone::Head, None).next();
        let chest = reader.common_ancestor(arms[0].chain[0], arms[1].chain[0]);
        let top = head.or_else(|| reader.all(Bone::Spine, None).next_back()).or(chest)?;
        let mut trunk: Vec<usize> =
            [top].into_iter().chain(skeleton.ancestors(top)).filter(|&node| skeleton.nodes()[node].is_joint).collect();
        trunk.reverse();
        // The trunk starts where the legs branch off; in a rig whose legs hang from its root, at the first of its bones.
        let branch = trunk.iter().rposition(|&joint| legs.iter().all(|leg| skeleton.is_within(leg.chain[0], joint)));
        let named =
            trunk.iter().position(|&joint| matches!(reader.bones[joint], Some((Bone::Hips | Bone::Spine, None))));
        let is_detached = is_rigify
            || branch.is_none_or(|at| {
                name_of(trunk[at]).eq_ignore_ascii_case("root")
                    && named.is_some_and(|at| reader.bones[trunk[at]] == Some((Bone::Hips, None)))
            });
        trunk.drain(..if is_detached { named } else { branch }?);
        // Rigify's head is the last of its spine.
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

    /// The joint that carries the whole body: the hips, or in a rig whose legs hang from its spine, the highest joint beside them.
    pub fn carrier(&self, skeleton: &Skeleton, places: &[Vec3]) -> usize {
        let is_beside = |&joint: &usize| places[joint].distance(places[self.hips()]) < 0.3 * self.leg_length(places);
        skeleton
            .ancestors(self.hips())
            .take_while(is_beside)
            .filter(|&node| skeleton.nodes()[node].is_joint)
            .last()
            .unwrap_or(self.hips())
    }

    /// Midway between the hip joints, given each node's place.
    pub fn hip_center(&self, places: &[Vec3]) -> Vec3 {
        places[self.legs[0].chain[0]].midpoint(places[self.legs[1].chain[0]])
    }

    /// Midway between the shoulder joints.
    pub fn shoulder_center(&self, places: &[Vec3]) -> Vec3 {
        places[self.arms[0].chain[0]].midpoint(places[self.arms[1].chain[0]])
    }

    /// From hip to ankle, along the bones.
    pub fn leg_length(&self, places: &[Vec3]) -> f32 {
        self.legs
            .iter()
            .flat_map(|leg| leg.chain.windows(2))
            .map(|bone| places[bone[0]].distance(places[bone[1]]))
            .sum::<f32>()
            / 2.0
    }

    /// Turns X, Y and Z to the body's left, up and front. Rest poses lean a little, so near axes snap.
    pub fn facing(&self, places: &[Vec3]) -> Quat {
        let snapped = |direction: Vec3, fallback: Vec3| {
            let direction = direction.normalize_or(fallback);
            let axis = Vec3::AXES[direction.abs().max_position()];
            if direction.dot(axis).abs() > 0.95 { axis * direction.dot(axis).signum() } else { direction }
        };
        let up = snapped(self.shoulder_center(places) - self.hip_center(places), Vec3::Y);
        let across = places[self.legs[0].chain[0]] - places[self.legs[1].chain[0]] + places[self.arms[0].chain[0]]
            - places[self.arms[1].chain[0]];
        let left = snapped(across, Vec3::X).reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).normalize()
    }

    /// Where each trunk joint is along the body: 0 at the seat and 1 at the yoke, never falling.
    pub fn trunk_levels(&self, places: &[Vec3]) -> Vec<f32> {
        let (seat, rise) = (self.hip_center(places), self.shoulder_center(places) - self.hip_center(places));
        let levels =
            self.trunk.iter().map(|&joint| (places[joint] - seat).dot(rise) / rise.length_squared().max(1e-20));
        let mut highest = f32::MIN;
        let rising = levels.map(|level| {
            highest = highest.max(level);
            highest
        });
        rising.collect()
    }
}

/// How a foot lines up with another rig's, given how the `shin` and the whole `body` do; `facing` is its own body's.
/// Feet rest flat whatever their shins do, except in skeletons whose legs rest wide apart, feet and all, as CMU's do.
pub fn foot_alignment(shin: Quat, body: Quat, facing: Quat) -> Quat {
    const WIDE: f32 = 0.22;
    let leg = facing.inverse() * body.inverse() * shin * facing * Vec3::NEG_Y;
    let splay = leg.x.atan2(-leg.y);
    if splay.abs() > WIDE { body * Quat::from_axis_angle(facing * Vec3::Z, splay) } else { body }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::Transform;
    use crate::model::Node;

    /// A trunk with two arms from its last joint but one, and two legs from its first. `{}` is the side.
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
        let (long, short) = (["Left", "Right"], ["L", "R"]);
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
