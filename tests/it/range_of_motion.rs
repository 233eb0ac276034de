//! The generated range of motion, and the moves that a scene adds to it.

use crate::support::*;
use glam::Vec3;
use sweatbox::Shot;

/// A move takes a second, and this is its fullest frame.
fn peak(index: i32) -> i32 {
    13 + 24 * index
}

fn mannequin(keys: &[&str]) -> Shot {
    shot("builtin:mannequin", &[&["actor.main.rom=true"], keys].concat())
}

fn direction(shot: &Shot, frame: i32, [from, to]: [&str; 2]) -> Vec3 {
    (joint(shot, frame, to) - joint(shot, frame, from)).normalize()
}

#[test]
fn the_arms_go_overhead_down_and_across_and_a_squat_keeps_the_feet() {
    let shot = mannequin(&[]);
    let arm = |index| direction(&shot, peak(index), ["upperarm_l", "lowerarm_l"]);
    assert_within(arm(0).angle_between(Vec3::NEG_Y).to_degrees(), 155.0, 0.01);
    assert_within(arm(1).angle_between(Vec3::NEG_Y).to_degrees(), 14.0, 0.02);
    assert!(arm(2).x < -0.4 && arm(2).z > 0.7);
    let lowest = (0..40)
        .map(peak)
        .take_while(|&frame| shot.frame(frame).is_ok())
        .min_by_key(|&frame| (1e3 * joint(&shot, frame, "pelvis").y) as i32);
    let squat = lowest.unwrap();
    assert!(joint(&shot, squat, "pelvis").y < 0.7 * joint(&shot, 1, "pelvis").y);
    assert!((joint(&shot, squat, "foot_l").y - joint(&shot, 1, "foot_l").y).abs() < 1e-3);
    assert_within(bend(&shot, squat, ["thigh_l", "calf_l", "foot_l"]), 115.0, 0.02);
}

#[test]
fn a_scene_changes_adds_and_drops_moves() {
    let keys = [
        "actor.main.rom.arms_overhead.shoulder.abduction=120",
        "actor.main.rom.arms_down=false",
        "actor.main.rom.kick={ hip_r = { extension = 30 }, calf_r = { flexion = 40 } }",
    ];
    let changed = mannequin(&keys);
    assert_eq!(changed.frames().as_slice().len(), mannequin(&[]).frames().as_slice().len());
    assert_within(
        direction(&changed, peak(0), ["upperarm_r", "lowerarm_r"]).angle_between(Vec3::NEG_Y).to_degrees(),
        120.0,
        0.01,
    );
    let kick = changed.frames().as_slice().last().unwrap() - 12;
    assert_near(direction(&changed, kick, ["thigh_r", "calf_r"]), [0.0, -0.866, -0.5], 0.01);
    assert_within(bend(&changed, kick, ["thigh_r", "calf_r", "foot_r"]), 40.0, 0.02);

    let folder = Folder::new();
    folder.refuses("check builtin:mannequin --set actor.main.rom.sqat=false", &["sqat", "squat"]);
    folder.refuses("check builtin:mannequin --set actor.main.rom.a.elbw.flexion=9", &["elbw", "elbow"]);
    folder.refuses("check builtin:mannequin --set actor.main.rom.a.elbow.flexion=400", &["flexion", "180"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_finger_curls_towards_the_palm() {
    for side in ["l", "r"] {
        let human = corpus("characters/Mesh2Motion-human/human-addon-animations.glb");
        let shot = shot(human, &[&format!("actor.main.rom_joints=middle_01_{side}")]);
        assert!(direction(&shot, peak(0), [&format!("middle_01_{side}"), &format!("middle_02_{side}")]).y < -0.9);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_fox_wags_its_tail_and_the_camera_stays_outside_it() {
    let shot = shot(corpus("khronos/Fox/Fox.glb"), &["actor.main.rom=true", "output.size=160x90"]);
    let frames: Vec<i32> = (0..shot.frames().as_slice().len() as i32 / 24).map(peak).collect();
    let tail = |frame: i32| joint(&shot, frame, "b_Tail03_014").x;
    assert!(frames.iter().any(|&frame| tail(frame) > 10.0) && frames.iter().any(|&frame| tail(frame) < -10.0));
    for frame in frames {
        let picture = render(&shot, frame);
        let is_orange = |pixel: &&[u8; 4]| pixel[0] > pixel[2].saturating_add(30);
        let share = picture.pixels().iter().filter(is_orange).count() as f32 / picture.pixels().len() as f32;
        assert!(share > 0.01 && share < 0.6, "frame {frame}: {share}");
    }
}
