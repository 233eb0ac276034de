//! BVH files whose right answers are worked out by hand.

use crate::support::*;
use sweatbox::Shot;

pub const CHAIN: &str = "HIERARCHY
ROOT a
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT b
  {
    OFFSET 0 1 0
    CHANNELS 3 Xrotation Yrotation Zrotation
    JOINT c
    {
      OFFSET 0 1 0
      CHANNELS 6 Xposition Yposition Zposition Yrotation Zrotation Xrotation
      End Site
      {
        OFFSET 0 0.5 0
      }
    }
  }
}
MOTION
Frames: 3
Frame Time: .0083333
0 0 0 90 90 0 0 0 0 0 1 0 0 0 0
0 0 0 0 0 0 90 0 90 0 1 0 0 0 0
2.5 0 0 0 0 0 0 0 0 0 1 0 0 0 0
";

fn bake(text: impl AsRef<[u8]>, overrides: &[&str]) -> Shot {
    shot(Folder::new().write("take.BVH", text), &[&["actor.main.unit=1", "actor.main.up=y"], overrides].concat())
}

#[test]
fn each_joint_has_its_own_channel_order_and_positions_replace_offsets() {
    let shot = bake(CHAIN, &[]);
    assert_eq!((shot.rate().fraction(), shot.frames().to_string()), ((120, 1), "0-2".into()));
    assert_near(joint(&shot, 0, "b"), [0.0, 0.0, 1.0], 1e-6);
    assert_near(joint(&shot, 1, "c"), [-1.0, 1.0, 0.0], 1e-6);
    assert_near(joint(&shot, 2, "c"), [2.5, 2.0, 0.0], 1e-6);
}

#[test]
fn a_wrong_rate_can_be_overridden_without_renumbering() {
    let shot = bake(CHAIN, &["actor.main.fps=48"]);
    assert_eq!((shot.rate().fraction(), shot.frames().to_string()), ((48, 1), "0-2".into()));
    assert_near(joint(&shot, 2, "a"), [2.5, 0.0, 0.0], 1e-6);
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let variants = [
        format!("\u{FEFF}{}", CHAIN.replace('\n', "\r\n")).into_bytes(),
        CHAIN.replace('\n', "\r").replace(' ', "\t").into_bytes(),
        CHAIN.to_lowercase().replace('.', ",").into_bytes(),
        CHAIN
            .replace("\n  {", " {")
            .replace("Frames: ", "Frames :")
            .replace("0 1 0 0 0 0\n", "0 1\n0 0 0 0\n\n")
            .into_bytes(),
        CHAIN.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for variant in variants {
        assert_eq!(vertices(&bake(variant, &[]), 2), vertices(&bake(CHAIN, &[]), 2));
    }
}

#[test]
fn joint_names_in_a_code_page_keep_their_letters() {
    for (encoding, names) in [
        (encoding_rs::WINDOWS_1251, ["Таз", "Спина", "Голова"]),
        (encoding_rs::WINDOWS_1252, ["bassin", "cœur", "tête"]),
        (encoding_rs::SHIFT_JIS, ["センター", "上半身", "首"]),
    ] {
        let mut text = CHAIN.to_owned();
        for (plain, name) in [" a\n", " b\n", " c\n"].into_iter().zip(names) {
            text = text.replace(plain, &format!(" {name}\n"));
        }
        let shot = bake(encoding.encode(&text).0, &[]);
        for (name, height) in names.into_iter().zip([0.0, 1.0, 2.0]) {
            assert_near(joint(&shot, 2, name), [2.5, height, 0.0], 1e-6);
        }
    }
}

#[test]
fn damage_is_located() {
    let folder = Folder::new();
    let cases = [
        ("Frames: 3", "Frames: 4", ["a.bvh:23", "cut off: it claims 4 frames"]),
        ("Frames: 3", "Frames: 900000", ["a.bvh:23", "cannot hold them"]),
        ("90 0 90 0 1", "90 0 90 1", ["a.bvh:25", "14 values, but the joints have 15"]),
        ("2.5", "nan", ["a.bvh:26", "NaN"]),
        ("3 Xrotation", "3 Xrotaton", ["a.bvh:9", "did you mean `Xrotation`?"]),
        ("}\nMOTION", "MOTION", ["a.bvh:20", "`a` is never closed"]),
        (".0083333", "0", ["a.bvh:23", "frame time"]),
    ];
    for (valid, broken, parts) in cases {
        folder.write("a.bvh", CHAIN.replace(valid, broken));
        folder.refuses("check a.bvh", &parts);
    }
    folder.write("a.bvh", format!("HIERARCHY\n{}", "JOINT a {\n".repeat(5000)));
    folder.refuses("check a.bvh", &["nesting is over the limit"]);
}

/// A person in a T-pose who then walks off with lowered arms, in `unit` metres and with `up` as axis 1 or 2.
/// Joints are named by `rename` from Mixamo's names.
pub fn person(unit: f32, up: usize, rename: impl Fn(&str) -> String) -> String {
    let point = |[x, y, z]: [f32; 3]| {
        if up == 1 { [x, y, z] } else { [x, -z, y] }.map(|metres| (metres / unit).to_string()).join(" ")
    };
    let forward_axis = if up == 1 { "Zrotation Xrotation Yrotation" } else { "Yrotation Xrotation Zrotation" };
    let chain = |bones: &[(String, [f32; 3])], inner: &str| {
        let open = |(name, offset): &(String, [f32; 3])| {
            format!("JOINT {}\n{{\nOFFSET {}\nCHANNELS 3 {forward_axis}\n", rename(name), point(*offset))
        };
        bones.iter().map(open).collect::<String>() + inner + &"}\n".repeat(bones.len())
    };
    let limbs = |bones: [(&str, [f32; 3]); 3]| {
        [("Left", 1.0), ("Right", -1.0)]
            .map(|(side, sign)| chain(&bones.map(|(name, [x, y, z])| (format!("{side}{name}"), [x * sign, y, z])), ""))
            .concat()
    };
    let arms = limbs([("Arm", [0.18, 0.35, 0.0]), ("ForeArm", [0.28, 0.0, 0.0]), ("Hand", [0.25, 0.0, 0.0])]);
    let legs = limbs([("UpLeg", [0.09, -0.05, 0.0]), ("Leg", [0.0, -0.42, 0.0]), ("Foot", [0.0, -0.42, 0.0])]);
    let trunk = chain(&[("Spine".into(), [0.0, 0.1, 0.0])], &(arms + &chain(&[("Head".into(), [0.0, 0.52, 0.0])], "")));
    let frame = |frame: u8| {
        let drop = f32::from(frame > 0) * (70.0 + f32::from(frame)) * if up == 1 { -1.0 } else { 1.0 };
        format!(
            "{} 0 0 0 0 0 0 {drop} 0 0 0 0 0 0 0 0 {} 0 0 {}\n",
            point([0.0, 0.97, 0.05 * f32::from(frame)]),
            -drop,
            "0 0 0 ".repeat(9)
        )
    };
    let root =
        format!("ROOT {}\n{{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition {forward_axis}\n", rename("Hips"));
    format!(
        "HIERARCHY\n{root}{trunk}{legs}}}\nMOTION\nFrames: 10\nFrame Time: 0.0333333\n{}",
        (0..10).map(frame).collect::<String>()
    )
}

#[test]
fn unit_and_up_are_guessed_and_reported_and_a_body_is_fitted() {
    for (unit, up, guess) in
        [(1.0, 1, "1 m a unit, y up"), (0.01, 2, "0.01 m a unit, z up"), (0.0254, 1, "0.0254 m a unit, y up")]
    {
        let shot = shot(Folder::new().write("a.bvh", person(unit, up, str::to_owned)), &[]);
        assert_contains(&warnings(&shot), &[guess, "`actor.main.unit`", "`actor.main.up`"]);
        assert_near(joint(&shot, 4, "Head"), [0.0, 1.59, 0.2], 1e-4);
        let (soles, crown) =
            vertices(&shot, 4).iter().fold((f32::MAX, 0.0), |(low, high), point| (point.y.min(low), point.y.max(high)));
        assert!(soles.abs() < 0.01 && (1.7..1.82).contains(&crown), "{soles} to {crown}");
    }
}

#[test]
fn an_added_t_pose_is_left_out_of_the_range_but_keeps_its_frame() {
    let text = person(1.0, 1, str::to_owned);
    let shot = bake(&text, &[]);
    assert_eq!(shot.frames().to_string(), "1-9");
    assert_contains(&warnings(&shot), &["T-pose"]);
    assert_near(joint(&bake(&text, &["shot.frames=0-9"]), 0, "LeftHand"), [0.71, 1.42, 0.0], 1e-5);
}
