//! Aim targets and keyed lenses, in FBX and glTF.

use crate::builder::Gltf;
use crate::fbx_motion::LEFT_HANDED;
use crate::fbx_scene::*;
use crate::gltf::{TRIANGLE, bake};
use crate::support::*;
use glam::Vec2;
use serde_json::json;
use sweatbox::Shot;

const THROUGH_SHOT: [&str; 3] = ["camera.from=shot", "output.size=480x270", "shot.frames=1-11"];
/// A metre at 5 m covers this many of 480 pixels, through 50 mm on a film back of 36 mm.
const METRE: f32 = 480.0 * 50.0 / 36.0 / 5.0;

/// A square, and a 50 mm camera 5 m in front of the origin. Gives the camera's node and its attribute too.
fn with_camera(rotation: &str, lens: Properties) -> (Fbx, u32, u32) {
    let mut fbx = Fbx::new(Some([1, 11]));
    fbx.mesh("card", 0, &[]);
    let node = fbx.node("shot", 0, &[("Lcl Translation", "0,0,5"), ("Lcl Rotation", rotation)]);
    let film = [("FilmWidth", "1.4173228"), ("FilmHeight", "0.9448819"), ("FocalLength", "50"), ("GateFit", "2")];
    let mode = if lens.iter().any(|(name, _)| *name == "ApertureMode") { None } else { Some(("ApertureMode", "3")) };
    let attribute = fbx.attribute(node, "Camera", &[&film, lens, mode.as_slice()].concat());
    (fbx, node, attribute)
}

/// Checks where a point is seen, in pixels rightwards and upwards from the picture's centre.
#[track_caller]
fn assert_seen_at(shot: &Shot, frame: i32, point: [f32; 3], wanted: [f32; 2]) {
    let pixel = Vec2::from(shot.frame(frame).unwrap().project(point).unwrap());
    let found = (pixel - Vec2::new(240.0, 135.0)) * Vec2::new(1.0, -1.0);
    assert!(found.distance(wanted.into()) < 0.05, "{found} is not {wanted:?}");
}

#[test]
fn a_camera_looks_at_its_aim_target_with_its_top_towards_its_up_target() {
    let (mut fbx, camera, attribute) = with_camera("0,0,0", &[]);
    let aim = fbx.node("shot_aim", 0, &[]);
    fbx.link_to(aim, camera, "LookAtProperty");
    assert_seen_at(&fbx.bake(&THROUGH_SHOT), 1, [1.0, 0.5, 0.0], [METRE, METRE / 2.0]);

    let mut rolled = fbx.clone();
    rolled.keys(attribute, "Roll", &[(1, 0.0), (11, 90.0)]);
    assert_seen_at(&rolled.bake(&THROUGH_SHOT), 11, [1.0, 0.0, 0.0], [0.0, METRE]);

    let mut panned = fbx.clone();
    panned.keys(aim, "Lcl Translation.X", &[(1, 0.0), (11, 10.0)]);
    assert_seen_at(&panned.bake(&THROUGH_SHOT), 4, [3.0, 0.0, 0.0], [0.0, 0.0]);

    let up = fbx.node("shot_up", 0, &[("Lcl Translation", "-2,0,5")]);
    fbx.link_to(up, camera, "UpVectorProperty");
    assert_seen_at(&fbx.bake(&THROUGH_SHOT), 1, [1.0, 0.0, 0.0], [0.0, -METRE]);
}

#[test]
fn a_camera_in_a_left_handed_file_still_faces_its_subject() {
    let (mut fbx, ..) = with_camera("0,90,0", &[]);
    fbx.settings.extend(LEFT_HANDED);
    assert_seen_at(&fbx.bake(&THROUGH_SHOT), 1, [1.0, 0.5, 0.0], [METRE, METRE / 2.0]);
}

#[test]
fn a_lens_follows_whichever_of_its_properties_is_keyed() {
    let angle = |side: f32, focal_length: f32| 2.0 * (side / 2.0 / focal_length).atan().to_degrees();
    let [wide, high] = [36.0, 24.0].map(|side| [angle(side, 50.0), angle(side, 25.0)]);
    for (mode, property, [from, to]) in [
        ("1", "FieldOfView", wide),
        ("2", "FieldOfView", high),
        ("0", "FieldOfViewX", wide),
        ("3", "FieldOfView", wide),
        ("3", "FocalLength", [50.0, 25.0]),
        ("1", "FocalLength", [50.0, 25.0]),
        ("3", "FilmWidth", [36.0 / 25.4, 72.0 / 25.4]),
    ] {
        let rest = if mode == "2" { high[0] } else { wide[0] }.to_string();
        let lens = [("ApertureMode", mode), ("FieldOfView", &rest), ("FieldOfViewX", &rest)];
        let (mut fbx, _, attribute) = with_camera("0,90,0", &lens);
        fbx.keys(attribute, property, &[(1, from), (11, to)]);
        let shot = fbx.bake(&THROUGH_SHOT[..2]);
        assert_eq!(shot.frames().to_string(), "1-11");
        assert_seen_at(&shot, 1, [1.0, 0.0, 0.0], [METRE, 0.0]);
        assert_seen_at(&shot, 11, [1.0, 0.0, 0.0], [METRE / 2.0, 0.0]);
    }
    let (mut fbx, _, attribute) = with_camera("0,90,0", &[("FilmRollValue", "5")]);
    fbx.keys(attribute, "FilmOffsetX", &[(1, 0.0), (11, 9.0 / 25.4)]);
    let shot = fbx.bake(&THROUGH_SHOT);
    assert_seen_at(&shot, 6, [0.0; 3], [-60.0, 0.0]);
    assert_contains(&warnings(&shot), &["`shot.FilmRollValue`"]);
}

/// Adds a clip that keys what `pointer` names on frames 1 and 11.
pub fn animate_pointer<const WIDTH: usize>(
    gltf: &mut Gltf,
    pointer: &str,
    interpolation: &str,
    values: [[f32; WIDTH]; 2],
) {
    gltf.animate(0, "", interpolation, &[1.0 / 24.0, 11.0 / 24.0], &values);
    gltf.json["extensionsUsed"] = json!(["KHR_animation_pointer"]);
    let clip = gltf.json["animations"].as_array_mut().unwrap().last_mut().unwrap();
    clip["channels"][0]["target"] =
        json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
}

#[test]
fn a_gltf_pointer_keys_a_lens_or_a_node_and_is_named_otherwise() {
    let mut gltf = Gltf::new(json!([{ "mesh": 0 }, { "name": "shot", "camera": 0, "translation": [0, 0, 5] }]));
    gltf.mesh(&TRIANGLE);
    gltf.push("cameras", json!({ "type": "perspective", "perspective": { "yfov": 0.4, "znear": 0.1 } }));
    animate_pointer(&mut gltf, "/cameras/0/perspective/yfov", "LINEAR", [[0.4], [0.8]]);
    let shot = bake(&gltf, &THROUGH_SHOT);
    assert_seen_at(&shot, 6, [1.0, 0.0, 0.0], [135.0 / 0.3_f32.tan() / 5.0, 0.0]);
    assert_eq!(warnings(&shot), "");

    animate_pointer(&mut gltf, "/nodes/1/translation", "LINEAR", [[0.0, 0.0, 5.0], [0.0, 0.0, 2.0]]);
    animate_pointer(&mut gltf, "/materials/0/alphaCutoff", "LINEAR", [[0.0], [1.0]]);
    let shot = bake(&gltf, &THROUGH_SHOT);
    assert_seen_at(&shot, 11, [1.0, 0.0, 0.0], [135.0 / 0.4_f32.tan() / 2.0, 0.0]);
    assert_contains(&warnings(&shot), &["`/materials/0/alphaCutoff`"]);
}
