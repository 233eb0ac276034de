//! Held poses, and sticking them to the camera.

use crate::builder::Gltf;
use crate::corruption::seeded;
use crate::support::*;
use glam::Vec2;
use proptest::prelude::*;
use serde_json::json;
use sweatbox::Shot;

const HELD: [&str; 6] = [
    "shot.frames=2-20",
    "actor.main.holds.on=3",
    "actor.main.holds.stick=camera",
    "camera.position={ 1 = [0, 0.5, 2], 20 = [2, 1, 1], ease = 'linear' }",
    "camera.target={ 1 = [0, 0, 0], 20 = [0.3, 0.3, 0], ease = 'linear' }",
    "output.size=480x270",
];

fn held(changes: &[&str]) -> Shot {
    shot("builtin:arm", &[&HELD[..], changes].concat())
}

/// The farthest that any vertex moves on screen between two frames, in pixels.
fn slip(shot: &Shot, frames: [i32; 2]) -> f32 {
    let [from, to] = frames.map(|number| {
        let frame = shot.frame(number).unwrap();
        frame
            .vertices("main")
            .unwrap()
            .into_iter()
            .map(|point| Vec2::from(frame.project(point).unwrap()))
            .collect::<Vec<_>>()
    });
    from.into_iter().zip(to).map(|(from, to)| from.distance(to)).fold(0.0, f32::max)
}

fn pose_frames(shot: &Shot, frames: std::ops::RangeInclusive<i32>) -> Vec<i32> {
    frames.map(|frame| shot.frame(frame).unwrap().pose_frame("main").unwrap()).collect()
}

#[test]
fn holds_count_from_the_shots_first_frame_and_a_cut_starts_a_new_pose() {
    assert_eq!(pose_frames(&held(&[]), 2..=9), [2, 2, 2, 5, 5, 5, 8, 8]);
    assert_eq!(pose_frames(&held(&["cameras.close.azimuth=90", "shot.cuts.6=close"]), 2..=8)[..6], [2, 2, 2, 5, 6, 6]);
}

#[test]
fn a_stuck_pose_keeps_its_pixels_and_an_unstuck_one_its_place_in_the_world() {
    let stuck = held(&[]);
    let loose = held(&["actor.main.holds.stick=none"]);
    assert!(slip(&stuck, [5, 7]) < 0.01 && slip(&loose, [5, 7]) > 5.0);
    assert_eq!(vertices(&loose, 7), vertices(&held(&["actor.main.holds.on=1"]), 5));
    assert_eq!(vertices(&stuck, 8), vertices(&loose, 8));
}

#[test]
fn sticking_stops_outside_its_frames() {
    let shot = held(&["actor.main.holds.stick_frames=2-7"]);
    assert!(slip(&shot, [5, 7]) < 0.01 && slip(&shot, [8, 10]) > 5.0);
}

#[test]
fn the_floor_does_not_hide_an_actor_that_is_dragged_under_it() {
    let shot =
        held(&["stage.floor=true", "camera.position=0,1,3", "camera.target={ 2 = [0, 0.2, 0], 3 = [0, -0.4, 0] }"]);
    let elbow = joint(&shot, 3, "forearm");
    assert!(elbow.y < -0.2);
    let at = shot.frame(3).unwrap().project(elbow.into()).unwrap();
    assert!(pixel(&render(&shot, 3), at)[0] > 130);
}

/// A camera that moves, turns, rolls and zooms over frames 1 to 9, from well outside the arm.
fn moving_camera() -> impl Strategy<Value = Vec<String>> {
    let key = (-180.0..180f32, -60.0..60f32, 2.5..6f32, -0.3..0.3f32, -40.0..40f32, 25.0..70f32);
    [key.clone(), key].prop_map(|[from, to]| {
        vec![
            format!("camera.azimuth={{ 1 = {:?}, 9 = {:?} }}", from.0, to.0),
            format!("camera.elevation={{ 1 = {:?}, 9 = {:?} }}", from.1, to.1),
            format!("camera.distance={{ 1 = {:?}, 9 = {:?} }}", from.2, to.2),
            format!("camera.target={{ 1 = [{:?}, 0, 0], 9 = [0, {:?}, 0] }}", from.3, to.3),
            format!("camera.roll={{ 1 = {:?}, 9 = {:?} }}", from.4, to.4),
            format!("camera.focal_length={{ 1 = {:?}, 9 = {:?} }}", from.5, to.5),
        ]
    })
}

/// The arm, with poses on frames 1, 4 and 7.
fn on_threes(camera: &[String], stick: &str) -> Shot {
    on_threes_of("builtin:arm", camera, stick)
}

fn on_threes_of(model: &str, camera: &[String], stick: &str) -> Shot {
    let stick = format!("actor.main.holds.stick={stick}");
    let keys =
        ["shot.frames=1-9", "actor.main.holds.on=3", &stick].into_iter().chain(camera.iter().map(String::as_str));
    shot(model, &keys.collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn under_camera_every_vertex_keeps_its_pixel(camera in moving_camera()) {
        let shot = on_threes(&camera, "camera");
        for hold in [[1, 2], [4, 5], [4, 6], [7, 9]] {
            prop_assert!(slip(&shot, hold) < 0.01, "{} px over {hold:?}", slip(&shot, hold));
        }
    }

    #[test]
    fn under_translation_the_anchor_keeps_its_pixel_and_the_body_its_facing(camera in moving_camera()) {
        let shot = on_threes_of("builtin:mannequin", &camera, "translation");
        let [posed, held] = [4, 6].map(|number| {
            let frame = shot.frame(number).unwrap();
            let anchor = joint(&shot, number, "pelvis");
            (Vec2::from(frame.project(anchor.into()).unwrap()), ["head", "hand_l"].map(|name| (joint(&shot, number, name) - anchor).normalize()))
        });
        prop_assert!(posed.0.distance(held.0) < 0.01, "{posed:?} {held:?}");
        prop_assert!(posed.1.iter().zip(held.1).all(|(posed, held)| posed.distance(held) < 1e-4));
    }

    #[test]
    fn sticking_changes_nothing_on_a_pose_frame_or_under_a_still_camera(camera in moving_camera(), azimuth in -180..180) {
        let still = [format!("camera.azimuth={azimuth}")];
        for stick in ["camera", "translation", "auto"] {
            prop_assert_eq!(vertices(&on_threes(&camera, stick), 4), vertices(&on_threes(&camera, "none"), 4));
            prop_assert_eq!(vertices(&on_threes(&still, stick), 6), vertices(&on_threes(&still, "none"), 6));
        }
    }
}

#[test]
fn sticking_stops_where_its_keyed_strength_is_zero() {
    let shot = held(&["actor.main.holds.stick_strength={ 7 = 1, 8 = 0 }"]);
    assert!(slip(&shot, [5, 7]) < 0.01);
    assert_near(joint(&shot, 10, "hand"), joint(&shot, 8, "hand"), 1e-6);
}

#[test]
fn poses_fall_by_pattern_range_list_or_rate() {
    let poses = |keys: &[&str]| pose_frames(&shot("builtin:arm", &[&["shot.frames=1-10"], keys].concat()), 1..=10);
    assert_eq!(poses(&["actor.main.holds.on=1,2,3"]), [1, 2, 2, 4, 4, 4, 7, 8, 8, 10]);
    assert_eq!(poses(&["actor.main.holds.ranges={ '1-4' = 2, '7-10' = 4 }"]), [1, 1, 3, 3, 5, 6, 7, 7, 7, 7]);
    assert_eq!(poses(&["actor.main.holds.poses=1,4,9"]), [1, 1, 1, 4, 4, 4, 4, 4, 9, 9]);
    assert_eq!(poses(&["shot.fps=48", "actor.main.holds.per_second=6"]), [1, 1, 1, 1, 1, 1, 1, 1, 9, 9]);
}

#[test]
fn a_rate_in_poses_a_second_does_not_drift_at_ntsc_rates() {
    let shot = shot("builtin:box", &["shot.frames=1-30000", "shot.fps=29.97", "actor.main.holds.per_second=10"]);
    let mut poses = pose_frames(&shot, 1..=30000);
    poses.dedup();
    assert_eq!(poses.len(), 10010, "30000 frames last 1001 seconds");
}

#[test]
fn stepped_animation_is_detected_under_baked_linear_keys_and_sparse_keys_are_poses() {
    let folder = Folder::new();
    let poses = |frames: &[u8], places: &[f32], source: &str| {
        let mut gltf = Gltf::new(json!([{ "name": "prop", "mesh": 0 }]));
        gltf.mesh(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        let times: Vec<f32> = frames.iter().map(|&frame| f32::from(frame) / 24.0).collect();
        gltf.animate(0, "translation", "LINEAR", &times, &places.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>());
        pose_frames(&shot(folder.write("a.glb", gltf.glb()), &[source]), 1..=7)
    };
    let baked = poses(&[1, 2, 3, 4, 5, 6, 7], &[0.0, 0.0, 1.0, 1.0, 1.0, 2.0, 2.0], "actor.main.holds.detect=true");
    assert_eq!(baked, [1, 1, 3, 3, 3, 6, 6]);
    assert_eq!(poses(&[1, 4, 7], &[0.0, 1.0, 3.0], "actor.main.holds.keys=prop"), [1, 1, 1, 4, 4, 4, 7]);
}

#[test]
fn the_automatic_rate_mixes_lengths_up_to_its_limit() {
    let shot = shot("builtin:mannequin", &["actor.main.clip=jump", "actor.main.holds.auto=4"]);
    let poses = pose_frames(&shot, 1..=57);
    let lengths: Vec<usize> = poses.chunk_by(|a, b| a == b).map(<[i32]>::len).collect();
    assert_eq!((lengths.iter().min(), lengths.iter().max()), (Some(&1), Some(&4)));
}

#[test]
fn root_motion_can_stay_on_ones() {
    let run = |keys: &[&str]| shot("builtin:mannequin", &[&["actor.main.clip=run"], keys].concat());
    let ones = run(&[]);
    let held = run(&["actor.main.holds.on=3", "actor.main.holds.root_on_ones=true"]);
    assert_near(joint(&held, 3, "pelvis"), joint(&ones, 3, "pelvis"), 1e-5);
    let reach = |shot: &Shot, frame: i32| joint(shot, frame, "hand_l") - joint(shot, frame, "pelvis");
    assert_near(reach(&held, 3), reach(&ones, 1), 1e-5);
}

#[test]
fn strobe_is_several_pixels_when_held_and_none_when_stuck() {
    let folder = Folder::new();
    std::fs::copy(project("scenes/strobe.toml"), folder.path("strobe.toml")).unwrap();
    let views = |flags: &str| {
        folder.run(&format!("analyze strobe.toml {flags} -o a.json"));
        let report: serde_json::Value = serde_json::from_slice(&folder.read("a.json")).unwrap();
        ["ones", "held", "stuck"].map(|view| report["views"][view]["actors"]["runner"].clone())
    };
    let largest = |actor: &serde_json::Value, field: &str| {
        list(&actor["frames"]).iter().map(|frame| number(&frame[field])).fold(0.0, f32::max)
    };
    let [ones, held, stuck] = views("");
    assert!(
        largest(&ones, "strobe_px") == 0.0 && largest(&held, "strobe_px") > 5.0 && largest(&stuck, "strobe_px") < 0.1
    );
    assert!(kinds(&held).contains(&"strobe") && !kinds(&stuck).contains(&"strobe"));
    assert!(largest(&held, "slip_m") == 0.0 && largest(&stuck, "slip_m") > 0.05);
    assert_eq!(held["frames"][3]["pose_frame"], 3);
    assert!(!kinds(&views("--set view.held.actor.runner.holds.stick=auto")[1]).contains(&"strobe"));
}

#[test]
fn bad_holds_are_located() {
    let folder = Folder::new();
    let cases = [
        ("on = 2\nposes = [1, 3]", "poses"),
        ("on = 0", "at least 1"),
        ("poses = [5, 3]", "order"),
        ("poses = [1, 900]", "900"),
        ("keys = 'hnd'", "hand"),
    ];
    for (keys, cause) in cases {
        folder.write("a.toml", format!("[actor.a]\nmodel = 'builtin:arm'\n[actor.a.holds]\n{keys}\n"));
        folder.refuses("check a.toml", &["a.toml:", cause]);
    }
}
