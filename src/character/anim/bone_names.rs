//! Reads which bone of a human skeleton a joint's name means, and on which side of the body it is.

/// `Shoulder` and `Leg` are ambiguous. Each means different bones in different naming schemes.
#[derive(Clone, Copy, PartialEq)]
pub enum BoneKind {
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
    /// Fingers are numbered from 0 for the thumb to 4 for the little finger.
    Finger(usize),
}

/// The names of each bone, in lower case and without separators.
const BONE_NAMES: [(BoneKind, &[&str]); 18] = [
    (BoneKind::Hips, &["hips", "hip", "pelvis"]),
    (BoneKind::Spine, &["spine", "chest", "neck", "abdomen", "torso"]),
    (BoneKind::Head, &["head"]),
    (BoneKind::Clavicle, &["clavicle", "collar", "collarbone"]),
    (BoneKind::Shoulder, &["shoulder"]),
    (BoneKind::UpperArm, &["upperarm", "uparm", "armupper", "arm", "shldr", "shldrbend", "humerus"]),
    (BoneKind::LowerArm, &["lowerarm", "lowarm", "loarm", "armlower", "forearm", "forearmbend", "elbow", "radius"]),
    (BoneKind::Hand, &["hand", "wrist"]),
    (BoneKind::Thigh, &["upperleg", "upleg", "legupper", "thigh", "thighbend", "femur"]),
    (BoneKind::Leg, &["leg"]),
    (BoneKind::Shin, &["lowerleg", "lowleg", "loleg", "leglower", "shin", "calf", "knee", "tibia"]),
    (BoneKind::Foot, &["foot", "ankle"]),
    (BoneKind::Toe, &["toe", "toes", "toebase", "ball", "forefoot", "footthumb"]),
    (BoneKind::Finger(0), &["thumb"]),
    (BoneKind::Finger(1), &["index"]),
    (BoneKind::Finger(2), &["middle", "mid"]),
    (BoneKind::Finger(3), &["ring"]),
    (BoneKind::Finger(4), &["pinky", "little"]),
];
/// The words for left, then those for right.
const SIDE_WORDS: [[&str; 3]; 2] = [["l", "left", "lf"], ["r", "right", "rt"]];
/// A name with one of these words belongs to a control or a helper, not to a bone.
const CONTROL_WORDS: [&str; 11] =
    ["ik", "fk", "mch", "ctrl", "control", "target", "pole", "tweak", "vis", "end", "leaf"];
/// These words say nothing about which bone is meant.
const FILLER_WORDS: [&str; 7] = ["joint", "jnt", "bone", "bind", "bnd", "def", "deform"];

/// The bone that a name ends in, and its side: 0 for left, 1 for right, and `None` for the middle.
pub fn classify(name: &str) -> Option<(BoneKind, Option<usize>)> {
    let mut words = split_words(name);
    if words.iter().any(|word| CONTROL_WORDS.contains(&word.as_str())) {
        return None;
    }
    let side = words.iter().find_map(|word| side_of(word));
    words.retain(|word| side_of(word).is_none() && !FILLER_WORDS.contains(&word.as_str()));
    if words.last().is_some_and(|word| word == "finger")
        && let Some(finger) = makehuman_finger(name)
    {
        return Some((BoneKind::Finger(finger), side));
    }
    // The longest ending is tried first, so that `fore arm` is not read as `arm`.
    if let Some(bone) = (0..words.len()).find_map(|skipped| bone_of(&words[skipped..].concat())) {
        return Some((bone, side));
    }
    // CMU's names join the side to the bone, as in `lfemur`.
    let (side, bone) = words.last()?.split_at_checked(1)?;
    Some((bone_of(bone)?, Some(side_of(side)?)))
}

/// The side that a name gives, for any bone: 0 for left and 1 for right.
pub fn side_of_name(name: &str) -> Option<usize> {
    split_words(name).iter().find_map(|word| side_of(word))
}

/// Whether one of a name's words is `word`, which is in lower case.
pub fn has_word(name: &str, word: &str) -> bool {
    split_words(name).iter().any(|own| own == word)
}

/// MakeHuman numbers fingers from 1 for the thumb, and then their joints, as in `finger2-1.L`.
fn makehuman_finger(name: &str) -> Option<usize> {
    name.as_bytes().windows(3).find_map(|letters| match letters {
        [finger @ b'1'..=b'5', b'-', b'1'..=b'4'] => Some(usize::from(finger - b'1')),
        _ => None,
    })
}

fn side_of(word: &str) -> Option<usize> {
    SIDE_WORDS.iter().position(|words| words.contains(&word))
}

fn bone_of(word: &str) -> Option<BoneKind> {
    BONE_NAMES.iter().find(|(_, names)| names.contains(&word)).map(|(bone, _)| *bone)
}

/// Drops the namespace and splits the rest into lower-case words. `mixamorig:LeftForeArm_02` gives `left`, `fore`,
/// `arm`.
fn split_words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.rsplit([':', '|']).next().unwrap_or(name).chars().collect();
    let mut spaced = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let follows_lower_case = at > 0 && letters[at - 1].is_lowercase();
        let precedes_lower_case = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && (follows_lower_case || precedes_lower_case) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.replace("left", " left ").replace("right", " right ").split_whitespace().map(str::to_owned).collect()
}
