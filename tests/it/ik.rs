//! Inverse kinematics against closed forms, and on real rigs.

use crate::support::*;
use glam::{Quat, Vec3};
use sweatbox::Shot;

const MANNEQUIN: &str = "builtin:mannequin";
const ARM: [&str; 3] = ["upperarm_l", "lowerarm_l", "hand_l"];
const LEG: [&str; 3] = ["thigh_r", "calf_r", "foot_r"];

fn at_rest(overrides: &[&str]) -> Shot {
    shot(MANNEQUIN, &[&["actor.main.clip=false"], overrides].concat())
}

/// A keyed value with one point on each frame, from frame 1.
fn keys(points: &[Vec3], ease: &str) -> String {
    format!(
        "{{{}ease='{ease}'}}",
        points.iter().zip(1..).map(|(point, frame)| format!("{frame}={point},")).collect::<String>()
    )
}

/// A chain of joints `j0`, `j1` and so on up the Y axis, without a mesh. `offsets` are the bones' lengths.
fn chain(folder: &Folder, offsets: &[f32], overrides: &[&str]) -> Shot {
    let mut text = "HIERARCHY\nROOT j0 { OFFSET 0 0 0 CHANNELS 3 Zrotation Xrotation Yrotation\n".to_owned();
    for (length, index) in offsets.iter().zip(1..) {
        text += &format!("JOINT j{index} {{ OFFSET 0 {length} 0 CHANNELS 3 Zrotation Xrotation Yrotation\n");
    }
    text += &format!(
        "End Site {{ OFFSET 0 0.1 0 }}\n{}MOTION\nFrames: 1\nFrame Time: 0.04\n{}",
        "}\n".repeat(offsets.len() + 1),
        "0 0 0 ".repeat(offsets.len() + 1)
    );
    shot(
        folder.write("chain.bvh", text),
        &[&["actor.main.unit=1", "actor.main.up=y", "shot.frames=1"], overrides].concat(),
    )
}

#[test]
fn a_thousand_reachable_targets_are_met_within_a_millimetre_and_within_limits() {
    let rest = at_rest(&[]);
    let mut random = seeded(1);
    // Each target comes from a pose: the limb's top joint is swung and twisted within its limits, and its hinge is bent.
    for (limb, neutral, cone, bends_towards) in
        [(ARM, Vec3::new(0.8, -0.35, 0.5), 95.0, Vec3::Z), (LEG, Vec3::new(-0.2, -0.7, 0.7), 40.0, Vec3::NEG_Z)]
    {
        let [top, middle, end] = limb.map(|name| joint(&rest, 1, name));
        let upper = (middle - top).normalize();
        let neutral = neutral.normalize();
        let target = |_| {
            let bent =
                Quat::from_axis_angle(upper.cross(bends_towards).normalize(), (75.0 + 70.0 * random()).to_radians())
                    * upper
                    * middle.distance(end);
            let swing = Vec3::new(random(), random(), random()).reject_from(neutral).clamp_length_max(1.0)
                * f32::to_radians(cone);
            top + Quat::from_scaled_axis(swing)
                * Quat::from_axis_angle(neutral, 0.7 * random())
                * Quat::from_rotation_arc(upper, neutral)
                * (middle - top + bent)
        };
        // The weight is 0 on every other frame, so each target is solved from the clip's pose.
        let targets: Vec<Vec3> = (0..500).map(target).collect();
        let spaced: Vec<Vec3> = targets.iter().flat_map(|&target| [target; 2]).collect();
        let weights: String = (1..=1000).map(|frame| format!("{frame}={},", 1 - frame % 2)).collect();
        let handle = format!(
            "actor.main.ik.a={{joint='{}',target={},weight={{{weights}ease='step'}}}}",
            limb[2],
            keys(&spaced, "step")
        );
        let shot = at_rest(&[&handle]);
        for (target, frame) in targets.into_iter().zip((2..).step_by(2)) {
            assert_near(joint(&shot, frame, limb[2]), target, 1e-3);
            assert_near(joint(&shot, frame, limb[0]), top, 1e-6);
            assert!(bend(&shot, frame, limb) <= 150.1);
            let swung = (joint(&shot, frame, limb[1]) - top).angle_between(neutral).to_degrees();
            assert!(swung <= if limb == ARM { 156.0 } else { 91.0 }, "{swung}");
        }
    }
}

#[test]
fn two_bones_follow_the_law_of_cosines_from_fully_straight() {
    let folder = Folder::new();
    for reach in [0.3_f32, 0.5, 0.8, 0.99] {
        let wanted =
            180.0 - ((0.6_f32.powi(2) + 0.4_f32.powi(2) - reach * reach) / (2.0 * 0.6 * 0.4)).acos().to_degrees();
        for kind in ["type='ball'", "type='pin',axis=[0,0,1],bend=[0,170]"] {
            let shot = chain(
                &folder,
                &[0.6, 0.4],
                &[
                    &format!("actor.main.ik.a={{joint='j2',target=[0,{reach},0]}}"),
                    &format!("actor.main.joints.j1={{{kind}}}"),
                ],
            );
            assert_near(joint(&shot, 1, "j2"), Vec3::Y * reach, 1e-3);
            assert!((bend(&shot, 1, ["j0", "j1", "j2"]) - wanted).abs() < 0.1, "{reach} {kind}");
        }
    }
}

#[test]
fn pins_and_slides_keep_to_their_axis_and_limits() {
    let folder = Folder::new();
    let rules = [
        "actor.main.joints.j0={type='pin',axis=[0,0,1],bend=[-90,30]}",
        "actor.main.joints.j1={type='prismatic',axis=[0,1,0],slide=[0,0.5]}",
    ];
    let end = |target: &str| {
        joint(
            &chain(
                &folder,
                &[0.5, 0.5],
                &[rules[0], rules[1], &format!("actor.main.ik.a={{joint='j2',target={target}}}")],
            ),
            1,
            "j2",
        )
    };
    assert_near(end("[0.8,0.9,0.4]"), [0.8, 0.9, 0.0], 1e-3);
    assert_near(end("[-3,3,0]"), Vec3::new(-0.5, 0.75_f32.sqrt(), 0.0) * 1.5, 1e-3);
}

#[test]
fn orientation_pointing_and_poles_are_met() {
    let foot = |more: &str| at_rest(&[&format!("actor.main.ik.a={{joint='foot_r',target=[-0.15,0.3,0.1],{more}}}")]);
    let rest = at_rest(&[]);
    let turned = foot("orientation=[20,-15,0]");
    let sole = |shot: &Shot| joint(shot, 1, "ball_r") - joint(shot, 1, "foot_r");
    assert_near(
        sole(&turned),
        Quat::from_rotation_y(-15_f32.to_radians()) * Quat::from_rotation_x(20_f32.to_radians()) * sole(&rest),
        1e-3,
    );
    for pole in [Vec3::new(-0.6, 0.6, 1.0), Vec3::new(0.2, 0.6, 1.0)] {
        let [hip, knee, ankle] = LEG.map(|name| joint(&foot(&format!("pole={pole}")), 1, name));
        assert!((knee - hip).reject_from(ankle - hip).angle_between((pole - hip).reject_from(ankle - hip)) < 0.02);
    }
    let forearm = |goal: &str| {
        let shot = at_rest(&[&format!("actor.main.ik.a={{joint='lowerarm_l',{goal}}}")]);
        (joint(&shot, 1, "lowerarm_l"), (joint(&shot, 1, "hand_l") - joint(&shot, 1, "lowerarm_l")).normalize())
    };
    assert_near(forearm("direction=[0,3,4]").1, [0.0, 0.6, 0.8], 2e-3);
    let (elbow, pointing) = forearm("look_at=[0,2,2]");
    assert_near(pointing, (Vec3::new(0.0, 2.0, 2.0) - elbow).normalize(), 2e-3);
}

#[test]
fn weights_blend_with_the_clip_and_between_conflicting_targets() {
    let plain = shot(MANNEQUIN, &[]);
    let target = Vec3::new(0.3, 1.3, 0.5);
    let faded = shot(
        MANNEQUIN,
        &[&format!("actor.main.ik.a={{joint='hand_l',target={target},weight={{3=0,11=1,19=0,ease='linear'}}}}")],
    );
    assert_near(joint(&faded, 7, "hand_l"), joint(&plain, 7, "hand_l").midpoint(target), 1e-3);
    for frame in [3, 19] {
        assert_near(joint(&faded, frame, "lowerarm_l"), joint(&plain, frame, "lowerarm_l"), 1e-6);
    }
    let conflicting = at_rest(&[
        "actor.main.ik.a={joint='hand_l',target=[0.2,1.2,0.3]}",
        "actor.main.ik.b={joint='hand_l',target=[0.4,1.2,0.3],weight=3}",
    ]);
    assert_near(joint(&conflicting, 1, "hand_l"), [0.35, 1.2, 0.3], 1e-3);
}

#[test]
fn a_target_that_circles_in_and_out_of_reach_gives_no_pop() {
    let path: Vec<Vec3> = (0..240)
        .map(|step| step as f32 * 0.05)
        .map(|t| {
            Vec3::new(0.18, 1.4, 0.0)
                + Vec3::new(t.sin(), 0.8 * (0.7 * t).sin(), t.cos()) * (0.5 + 0.2 * (1.3 * t).sin())
        })
        .collect();
    let shot = at_rest(&[&format!("actor.main.ik.a={{joint='hand_l',target={}}}", keys(&path, "linear"))]);
    for name in ["lowerarm_l", "hand_l"] {
        // The target passes behind the back, where the arm must flip to reach it from the other side.
        let places: Vec<Vec3> = (1..=240).map(|frame| joint(&shot, frame, name)).collect();
        let jolt = places.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).length()).fold(0.0, f32::max);
        assert!(jolt < 0.12, "the step of {name} changes by {jolt} m in a frame");
    }
}

#[test]
fn an_unreachable_target_gives_the_nearest_pose_a_warning_and_a_finding() {
    let handle = "actor.main.ik.far={joint='hand_l',target=[2,1.6,1]}";
    let shot = at_rest(&[handle]);
    let shoulder = joint(&shot, 1, "upperarm_l");
    assert_near(joint(&shot, 1, "hand_l"), shoulder.move_towards(Vec3::new(2.0, 1.6, 1.0), 0.55), 1e-3);
    assert_contains(&warnings(&shot), &["`actor.main.ik.far` is not reached"]);
    let folder = Folder::new();
    let report = folder.analyze(&format!("{MANNEQUIN} --clip false --set {handle}"));
    assert_within(
        number(&report["frames"][0]["ik"]["far"]["residual_m"]),
        shoulder.distance(Vec3::new(2.0, 1.6, 1.0)) - 0.55,
        1e-3,
    );
    assert_eq!(kinds(&report), ["unreached"]);
    folder.exits(1, &format!("analyze {MANNEQUIN} --set {handle} --fail-on unreached"));
}

#[test]
fn balance_brings_the_centre_of_mass_over_the_standing_foot_or_a_point() {
    let folder = Folder::new();
    let lifted = format!("{MANNEQUIN} --clip false --set actor.main.ik.lift={{joint='foot_l',target=[0.25,0.4,0.1]}}");
    assert!(number(&folder.analyze(&lifted)["frames"][0]["overhang_m"]) > 0.05);
    let frame = &folder.analyze(&format!("{lifted} --set actor.main.ik.stand.balance=true"))["frames"][0];
    assert_eq!(number(&frame["overhang_m"]), 0.0);
    assert_eq!(frame["ik"]["lift"]["reached"], true);
    assert_eq!(frame["ik"]["stand"]["reached"], true);
    let frame = &folder.analyze(&format!("{lifted} --set actor.main.ik.stand.support=-0.1,0,0.06"))["frames"][0];
    assert_near(vector(&frame["center_of_mass"]).with_y(0.0), [-0.1, 0.0, 0.06], 1e-3);
}

#[test]
fn pinned_feet_stop_sliding() {
    let folder = Folder::new();
    let skating =
        format!("{MANNEQUIN} --clip walk --set actor.main.position={{1=[0,0,0],49=[0.3,0,0.4],ease='linear'}}");
    assert!(kinds(&folder.analyze(&skating)).contains(&"foot-slide"));
    assert_eq!(kinds(&folder.analyze(&format!("{skating} --set actor.main.ik.feet.pin_feet=true"))), [""; 0]);
}

#[test]
fn pinned_feet_do_not_let_another_handle_pull_the_hips() {
    let plain = ["actor.main.clip=walk"];
    let pulled =
        shot(MANNEQUIN, &[plain[0], "actor.main.ik={feet={pin_feet=true},grip={joint='hand_l',target=[1,1.2,-1]}}"]);
    assert_near(joint(&pulled, 20, "pelvis"), joint(&shot(MANNEQUIN, &plain), 20, "pelvis"), 0.02);
    assert_contains(&warnings(&pulled), &["ik.grip` is not reached"]);
}

#[test]
fn a_hand_follows_another_actor_under_any_placement_and_an_export_keeps_the_pose() {
    let folder = Folder::new();
    let scene = "[actor.main]\nmodel = 'builtin:mannequin'\nclip = false\nposition = [0.2, 0, 0.9]\nrotation = [0, 170, 0]\nscale = [-1.1, 1.1, 1.1]\n\
                 ik.a = { joint = 'hand_l', target = 'other.hand_l' }\n[actor.other]\nmodel = 'builtin:mannequin'\nclip = false\n\
                 ik.a = { joint = 'hand_l', target = { 1 = [0.3, 1.3, 0.4], 9 = [0.2, 1.5, 0.45] } }";
    let path = folder.write("a.toml", scene);
    assert_near(joint(&shot(&path, &[]), 9, "hand_l"), [0.2, 1.5, 0.45], 1e-3);
    folder.run("export a.toml -o baked.glb");
    assert_near(joint(&shot(folder.path("baked.glb"), &[]), 9, "hand_l"), [0.2, 1.5, 0.45], 1e-3);
    folder.refuses("check a.toml --set actor.other.ik.a.target=main.head", &["which in turn depends on it"]);
    folder.refuses("check a.toml --set actor.main.ik.a.joint=hnd_l", &["did you mean `hand_l`?"]);
    folder.refuses("check a.toml --set actor.main.ik.a.from=foot_l", &["lie above it"]);
    folder.refuses("check a.toml --set actor.main.ik.b.joint=head", &["needs a `target`"]);
}

#[test]
fn bones_without_length_stay_finite() {
    let folder = Folder::new();
    let shot = chain(
        &folder,
        &[0.0, 0.5, 0.0, 0.5],
        &["actor.main.ik.a={joint='j4',target=[0.3,0.4,0],pole=[0,0,0],look_at=[0.3,0.4,0]}"],
    );
    assert!(vertices(&shot, 1).iter().all(|vertex| vertex.is_finite()));
    assert_near(joint(&shot, 1, "j4"), [0.3, 0.4, 0.0], 0.1);
}

/// Each row has a file, one of its clips, and the joints of its left arm and left leg.
pub const RIGS: [(&str, &str, [[&str; 3]; 2]); 3] = [
    (
        "characters/Mesh2Motion-human/human-addon-animations.glb",
        "Dance Charleston",
        [["upperarm_l", "lowerarm_l", "hand_l"], ["thigh_l", "calf_l", "foot_l"]],
    ),
    (
        "characters/KayKit-Knight/Knight.glb",
        "Walking_A",
        [["upperarm.l", "lowerarm.l", "wrist.l"], ["upperleg.l", "lowerleg.l", "foot.l"]],
    ),
    ("bvh/cmu/02_01_walk.bvh", "0", [["LeftArm", "LeftForeArm", "LeftHand"], ["LeftUpLeg", "LeftLeg", "LeftFoot"]]),
];

#[test]
#[ignore = "needs the corpus"]
fn real_rigs_reach_what_their_own_clips_reach() {
    for (file, clip, limbs) in RIGS {
        let clip = format!("actor.main.clip={clip}");
        let played = shot(corpus(file), &[&clip, "shot.fps=24", "shot.frames=2-24"]);
        for limb in limbs {
            // Each frame's target is where the limb's end will be four frames later, relative to the limb's top.
            let target = |frame: i32| {
                joint(&played, frame.max(2), limb[0])
                    + 0.9 * (joint(&played, frame + 4, limb[2]) - joint(&played, frame + 4, limb[0]))
            };
            let targets: Vec<Vec3> = (1..=20).map(target).collect();
            let handle = format!("actor.main.ik.a={{joint='{}',target={}}}", limb[2], keys(&targets, "linear"));
            let solved = shot(corpus(file), &[&clip, "shot.fps=24", "shot.frames=2-20", &handle]);
            for frame in 2..=20 {
                assert_near(joint(&solved, frame, limb[2]), target(frame), 1e-3);
            }
        }
    }
}
