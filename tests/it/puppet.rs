//! The puppet against closed-form physics, and on real rigs.

use crate::support::*;
use glam::Vec3;
use std::path::Path;
use sweatbox::Shot;

const MANNEQUIN: &str = "builtin:mannequin";
const LIMBS: [[&str; 3]; 2] = [["upperarm_l", "lowerarm_l", "hand_l"], ["thigh_l", "calf_l", "foot_l"]];

/// The largest distance between corresponding vertices, which must all be finite.
fn farthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert!(a.iter().chain(b).all(|vertex| vertex.is_finite()));
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// Checks that a puppet on which no force acts plays its clip unchanged.
fn assert_undisturbed(model: &Path, clip: &str, limbs: [[&str; 3]; 2]) {
    let [plain, puppet] = ["false", "true"].map(|is_on| {
        shot(
            model,
            &[
                &format!("actor.main.clip={clip}"),
                "shot.fps=24",
                "shot.frames=2-40",
                &format!("actor.main.puppet={is_on}"),
            ],
        )
    });
    for frame in (2..=40).step_by(2) {
        for bone in limbs.iter().flat_map(|limb| limb.windows(2)) {
            let [ours, theirs] =
                [&puppet, &plain].map(|shot| joint(shot, frame, bone[1]) - joint(shot, frame, bone[0]));
            assert!(ours.normalize().distance(theirs.normalize()).to_degrees() < 0.1, "{model:?} {bone:?} on {frame}");
        }
        // A tenth of a degree moves skin that is 10 cm from its joint by 0.17 mm.
        assert!(farthest(&vertices(&puppet, frame), &vertices(&plain, frame)) < 1.7e-4, "{model:?} on {frame}");
    }
}

/// Drops a ragdoll from a metre up. It must come to rest on the floor, keep its bones' lengths, and respect its limits.
fn assert_comes_to_rest(model: &Path, clip: &str, rotation: Vec3, limbs: [[&str; 3]; 2]) {
    let keys = [
        &format!("actor.main.clip={clip}"),
        "shot.fps=24",
        "shot.frames=2-110",
        "stage.floor=true",
        "actor.main.puppet.ragdoll=2",
        &format!("actor.main.rotation={rotation}"),
    ];
    let lowest = |shot: &Shot, frame| vertices(shot, frame).iter().map(|vertex| vertex.y).fold(f32::MAX, f32::min);
    let lift = 1.0 - lowest(&shot(model, &[&keys[..], &["shot.frames=2"]].concat()), 2);
    let shot = shot(model, &[&keys[..], &[&format!("actor.main.position=0,{lift},0")]].concat());
    let case = format!("{model:?} at {rotation}");
    assert!(farthest(&vertices(&shot, 98), &vertices(&shot, 110)) < 1e-5, "{case} still moves");
    assert!(lowest(&shot, 110).abs() < 0.03, "{case} rests at {}", lowest(&shot, 110));
    assert!(joint(&shot, 110, limbs[1][0]).y < 0.7, "{case} still stands");
    for (limb, frame) in limbs.into_iter().flat_map(|limb| (2..=110).step_by(3).map(move |frame| (limb, frame))) {
        let length = |frame| {
            limb.windows(2).map(|bone| joint(&shot, frame, bone[0]).distance(joint(&shot, frame, bone[1]))).sum::<f32>()
        };
        assert_within(length(frame), length(2), 0.01);
        assert!(bend(&shot, frame, limb) < 158.0, "{case}");
    }
}

#[test]
fn an_undisturbed_puppet_returns_its_clip() {
    for clip in ["false", "walk", "backflip"] {
        assert_undisturbed(MANNEQUIN.as_ref(), clip, LIMBS);
    }
}

#[test]
fn dropped_any_way_up_it_comes_to_rest_within_four_seconds() {
    let mut random = seeded(3);
    for rotation in (0..8).map(|index| Vec3::new(random(), random(), random()) * if index == 0 { 0.0 } else { 180.0 }) {
        assert_comes_to_rest(MANNEQUIN.as_ref(), "false", rotation, LIMBS);
    }
}

#[test]
fn knees_never_bend_backwards() {
    let cases = [
        "impulse.a={frame=3,joint='calf_l',impulse=[0,0,-60]}",
        "impulse.a={frame=3,joint='spine_03',impulse=[0,0,150]}",
        "drag.a={joint='foot_l',target={1=[0.1,0.1,0],20=[0.1,2,1]}}",
    ];
    for case in cases {
        let shot = shot(
            MANNEQUIN,
            &[
                "actor.main.clip=false",
                "shot.frames=1-60",
                "actor.main.puppet.ragdoll=1",
                &format!("actor.main.puppet.{case}"),
            ],
        );
        // The skin in front of the knee tells which way it faces, whatever the joints' axes are.
        let rest = vertices(&shot, 1);
        let front = joint(&shot, 1, "calf_l") + Vec3::new(0.0, 0.15, 0.1);
        let kneecap =
            (0..rest.len()).min_by(|&a, &b| rest[a].distance(front).total_cmp(&rest[b].distance(front))).unwrap();
        for frame in 1..=60 {
            let [hip, knee, ankle] = LIMBS[1].map(|name| joint(&shot, frame, name));
            let forwards = (vertices(&shot, frame)[kneecap] - knee).reject_from(knee - hip).normalize();
            assert!((ankle - knee).normalize().dot(forwards) < 5_f32.to_radians(), "{case} on {frame}");
        }
    }
}

#[test]
fn in_free_fall_it_takes_the_clips_velocity_and_follows_gravity() {
    let folder = Folder::new();
    let report = folder.analyze(&format!("{MANNEQUIN} --clip backflip --set actor.main.position=0,20,0 --set actor.main.puppet.ragdoll=26 --set shot.frames=26-62"));
    assert_within(number(&report["flights"][0]["gravity"]), 9.81, 0.02);
    let centers = |more: &str| folder.analyze(&format!("{MANNEQUIN} --clip jump {more}"))["frames"].clone();
    let clip = centers("");
    let limp = centers("--set actor.main.puppet.ragdoll=24");
    assert_near(vector(&limp[29]["center_of_mass"]), vector(&clip[29]["center_of_mass"]), 0.015);
}

#[test]
fn impulses_wind_and_slopes_move_it_as_physics_says() {
    let folder = Folder::new();
    let report = |more: &str| {
        folder.analyze(&format!(
            "{MANNEQUIN} --clip false --set shot.frames=1-73 --set actor.main.puppet.ragdoll=1 {more}"
        ))
    };
    let velocity = |report: &serde_json::Value, frame: usize| {
        (vector(&report["frames"][frame + 6]["center_of_mass"])
            - vector(&report["frames"][frame - 6]["center_of_mass"]))
            * 2.0
    };
    let struck = report(
        "--set physics.gravity=0.001 --set actor.main.position=0,9,0 --set actor.main.puppet.impulse.a={frame=2,joint='head',impulse=[40,0,0]}",
    );
    assert_within(velocity(&struck, 40).x * number(&struck["mass_kg"]), 40.0, 0.05);
    assert!(velocity(&report("--set actor.main.position=0,90,0 --set actor.main.puppet.wind=20,0,0"), 24).x > 1.0);

    // A body accelerates down a slope at g (sin θ − μ cos θ), and stays still if friction is high enough.
    let slope = |friction: f32| {
        report(&format!(
            "--set actor.main.position=0,0.1,0 --set stage.floor_slope=20,0 --set actor.main.puppet.friction={friction}"
        ))
    };
    let sliding = slope(0.1);
    let angle = 20_f32.to_radians();
    assert_within(
        (velocity(&sliding, 66).length() - velocity(&sliding, 42).length()).abs(),
        9.81 * (angle.sin() - 0.1 * angle.cos()),
        0.05,
    );
    assert!(velocity(&slope(0.8), 66).length() < 0.02);
}

#[test]
fn without_gravity_it_follows_a_drag_as_far_as_its_leash_and_blends_back() {
    let dragged = |more: &str| {
        shot(
            MANNEQUIN,
            &[
                "actor.main.clip=false",
                "shot.frames=1-60",
                "actor.main.puppet.drag.a={joint='hand_l',target={1=[0.5,1.1,0],24=[1.4,1.9,0.5]},frames='1-60'}",
                more,
            ],
        )
    };
    let free = dragged("actor.main.puppet.blend={40=1,60=0}");
    assert_near(joint(&free, 40, "hand_l"), [1.4, 1.9, 0.5], 0.005);
    assert!(joint(&free, 40, "pelvis").x > 0.3);
    assert!(farthest(&vertices(&free, 60), &vertices(&free, 1)) < 1e-4);
    let leashed = dragged("actor.main.puppet.drag.a.leash=0.3");
    assert_within(joint(&leashed, 60, "hand_l").distance(joint(&leashed, 1, "hand_l")), 0.3, 0.02);
}

#[test]
fn a_screen_drag_follows_the_cameras_ray_and_its_track_replays_identically() {
    let folder = Folder::new();
    let actor = "[shot]\nframes = '1-40'\n[actor.main]\nmodel = 'builtin:mannequin'\nclip = 'walk'\n[actor.main.puppet]\nragdoll = 30\n";
    let drags = "drag.a = { joint = 'hand_r', screen = { 3 = [0.45, 0.5], 20 = [0.35, 0.2], 28 = [0.35, 0.2] } }\ndrag.b = { joint = 'foot_l', frames = '33-40' }\n";
    let live = shot(
        folder.write("live.toml", format!("{actor}{drags}[camera]\nposition = [-4, 1.5, 3]\ntarget = [0, 1, 0.5]")),
        &[],
    );
    let hand = joint(&live, 28, "hand_r");
    let camera = Vec3::new(-4.0, 1.5, 3.0);
    let [x, y] = live.frame(28).unwrap().project(hand.into()).unwrap();
    assert!((x - 0.35 * 1920.0).hypot(y - 0.2 * 1080.0) < 4.0, "{x} {y}");
    assert_within(hand.distance(camera), joint(&live, 3, "hand_r").distance(camera), 0.002);

    folder.run("export live.toml -o take.toml -o baked.glb");
    assert!(folder.read("take.toml").len() < 2000);
    let replayed = shot(folder.write("replay.toml", format!("{actor}track = 'take.toml'")), &[]);
    assert!(vertices(&replayed, 40) == vertices(&live, 40));
    assert!(farthest(&vertices(&shot(folder.path("baked.glb"), &[]), 40), &vertices(&live, 40)) < 1e-4);
    folder.refuses("check live.toml --set camera.aim=main", &["live.toml", "`screen` drag"]);
    folder.refuses("check live.toml --set actor.main.puppet.drag.a.joint=hand_x", &["did you mean"]);
}

#[test]
fn huge_forces_and_opposite_drags_do_not_tear_the_body_apart() {
    let cases = [
        "impulse.a={frame=2,joint='hand_l',impulse=[1e9,-1e9,1e8]}",
        "wind=[1e9,0,0]",
        "drag={a={joint='hand_l',target=[1e6,0,0]},b={joint='foot_r',target=[-1e6,5,0]}}",
    ];
    for case in cases {
        let shot =
            shot(MANNEQUIN, &["shot.frames=1-48", "actor.main.puppet.ragdoll=1", &format!("actor.main.puppet.{case}")]);
        let hips = joint(&shot, 48, "pelvis");
        assert!(vertices(&shot, 48).iter().all(|vertex| vertex.distance(hips) < 1.5), "{case}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn real_rigs_return_their_clips_and_come_to_rest() {
    for (file, clip, limbs) in crate::ik::RIGS {
        assert_undisturbed(&corpus(file), clip, limbs);
        for rotation in [Vec3::ZERO, Vec3::new(70.0, 20.0, 130.0)] {
            assert_comes_to_rest(&corpus(file), clip, rotation, limbs);
        }
    }
    // The first rig's legs are parented to its spine, and the fox is a hundred metres long.
    for (file, hips) in [("fbx/ozz-pab/arnaud.fbx", "Pelvis"), ("khronos/Fox/Fox.glb", "b_Hip_01")] {
        let fallen = shot(corpus(file), &["shot.fps=24", "shot.frames=1-300", "actor.main.puppet.ragdoll=2"]);
        assert!(joint(&fallen, 300, hips).y < 0.6 * joint(&fallen, 1, hips).y, "{file}");
    }
    assert_undisturbed(
        &corpus("khronos/Fox/Fox.glb"),
        "Walk",
        [["b_LeftUpperArm_09", "b_LeftForeArm_010", "b_LeftHand_011"]; 2],
    );
}
