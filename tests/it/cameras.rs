//! Lenses, and cameras that are taken from files or track an actor.

use crate::builder::Gltf;
use crate::support::*;
use glam::{Vec2, Vec3};
use serde_json::json;
use sweatbox::Shot;

#[track_caller]
fn assert_projects_to(shot: &Shot, frame: i32, point: impl Into<Vec3>, wanted: [f32; 2]) {
    let found = Vec2::from(shot.frame(frame).unwrap().project(point.into().into()).unwrap());
    assert!(found.distance(wanted.into()) < 0.05, "{found} is not at {wanted:?}");
}

/// A shot whose camera is 10 m from the origin, and looks at it along -Z.
fn facing(keys: &[&str]) -> Shot {
    shot("builtin:box", &[&["camera.position=0,0,10", "camera.target=0,0,0", "output.size=1000x500"], keys].concat())
}

#[test]
fn film_back_fit_shift_and_roll_follow_the_pinhole() {
    // A metre at 10 m is 5 mm of film under a 50 mm lens.
    assert_projects_to(&facing(&["camera.film_back=25,20"]), 1, Vec3::X, [700.0, 250.0]);
    assert_projects_to(&facing(&["camera.film_back=25,20", "camera.fit=vertical"]), 1, Vec3::X, [625.0, 250.0]);
    assert_projects_to(&facing(&["camera.shift=0.1,0.05"]), 1, Vec3::ZERO, [400.0, 300.0]);
    assert_projects_to(&facing(&["camera.film_offset=3.6,0"]), 1, Vec3::ZERO, [400.0, 250.0]);
    assert_projects_to(&facing(&["camera.film_back=25,20", "camera.roll=90"]), 1, Vec3::X, [500.0, 450.0]);
}

#[test]
fn an_orthographic_view_has_no_perspective() {
    let shot = facing(&["camera.orthographic=front", "camera.width=4"]);
    assert_projects_to(&shot, 1, [1.0, 0.5, 0.0], [750.0, 125.0]);
    assert_projects_to(&shot, 1, [1.0, 0.5, -3.0], [750.0, 125.0]);
}

#[test]
fn a_camera_from_a_separate_file_moves_with_its_keys_and_an_unknown_one_gets_the_list() {
    let folder = Folder::new();
    let mut gltf = Gltf::new(json!([{ "name": "shotCam", "camera": 0 }]));
    gltf.push(
        "cameras",
        json!({ "type": "perspective", "perspective": { "yfov": 2.0 * 0.25f32.atan(), "znear": 0.1 } }),
    );
    gltf.animate(0, "translation", "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 10.0], [2.0, 0.0, 10.0]]);
    let file = format!("camera.file={}", folder.write("camera.glb", gltf.glb()).display());
    let seen = |size: &str| shot("builtin:box", &[&file, "camera.from=shotCam", "shot.frames=0-24", size]);
    assert_projects_to(&seen("output.size=1000x500"), 12, Vec3::Y, [400.0, 150.0]);
    assert_projects_to(&seen("output.size=500x1000"), 12, Vec3::Y, [50.0, 300.0]);
    folder.refuses("check builtin:box --set camera.file=camera.glb --set camera.from=witness", &["witness", "shotCam"]);

    assert_eq!(warnings(&seen("shot.frames=20-40")), "");
    let late = "shot.frames=2001-2024";
    assert_contains(&warnings(&seen(late)), &["`shotCam` has its keys on frames 0-24", "`camera.start` = 2001"]);
    assert_eq!(warnings(&shot("builtin:box", &[&file, late, "camera.start=2001"])), "");

    // A camera in an attached actor's file rides with it.
    let rig = format!("actor.rig={{ model = '{}', attach = 'main' }}", folder.path("camera.glb").display());
    let riding =
        shot("builtin:box", &[&rig, "actor.main.position=7,0,0", "camera.from=shotCam", "output.size=1000x500"]);
    assert_projects_to(&riding, 12, [7.0, 1.0, 0.0], [400.0, 150.0]);
}

#[test]
fn a_camera_aims_at_the_unheld_motion() {
    let keys = ["actor.main.clip=run", "camera.position=4,1,0", "camera.aim=main.head", "camera.smoothing=0"];
    let ones = shot("builtin:mannequin", &keys);
    let held = shot("builtin:mannequin", &[&keys[..], &["actor.main.holds.on=4"]].concat());
    assert_projects_to(&held, 7, joint(&ones, 7, "head"), [960.0, 540.0]);
}
