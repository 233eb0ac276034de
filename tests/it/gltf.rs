//! glTF files whose right answers are worked out by hand.

use crate::builder::Gltf;
use crate::support::*;
use glam::Vec3;
use serde_json::{Value, json};
use std::f32::consts::FRAC_1_SQRT_2;
use sweatbox::Shot;

pub const TRIANGLE: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 0.0]];

pub fn bake(gltf: &Gltf, overrides: &[&str]) -> Shot {
    shot(Folder::new().write("model.glb", gltf.glb()), overrides)
}

/// A triangle on node 0, skinned to the nodes that follow.
fn skinned(joints: &[Value]) -> Gltf {
    let mut gltf = Gltf::new([json!({ "mesh": 0, "skin": 0 })].iter().chain(joints).cloned().collect());
    gltf.mesh(&TRIANGLE);
    gltf.push("skins", json!({ "joints": (1..=joints.len()).collect::<Value>() }));
    gltf
}

/// Uses most of the core format at once.
pub fn rigged() -> Gltf {
    let mut gltf =
        skinned(&[json!({ "name": "root", "children": [2] }), json!({ "name": "tip", "translation": [0, 1, 0] })]);
    gltf.weigh(0, [0, 1, 0, 0], [0.5, 0.5, 0.0, 0.0]);
    let (indices, delta) = (gltf.accessor(5123, &[[0_u16], [1], [2]]), gltf.floats(&TRIANGLE));
    gltf.json["meshes"][0]["primitives"][0]["indices"] = indices.into();
    gltf.json["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": delta }]);
    gltf.json["skins"][0]["inverseBindMatrices"] = gltf.floats(&[glam::Mat4::IDENTITY.to_cols_array(); 2]).into();
    gltf.animate(2, "rotation", "LINEAR", &[0.0, 0.25], &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.6, 0.8]]);
    gltf.animate(0, "weights", "CUBICSPLINE", &[0.0, 0.25], &[[0.0], [0.0], [1.0], [0.0], [1.0], [0.0]]);
    gltf
}

fn first_vertex(gltf: &Gltf, skinning: &str) -> Vec3 {
    vertices(&bake(gltf, &[&format!("actor.main.skinning={skinning}")]), 1)[0]
}

#[test]
fn only_joints_move_a_skinned_mesh() {
    let mut gltf = skinned(&[json!({})]);
    gltf.weigh(0, [0; 4], [1.0, 0.0, 0.0, 0.0]);
    gltf.json["nodes"][0]["translation"] = json!([5, 0, 0]);
    gltf.push("nodes", json!({ "children": [0], "translation": [0, 7, 0] }));
    assert_eq!(first_vertex(&gltf, "lbs"), Vec3::X);
}

#[test]
fn weights_that_do_not_sum_to_one_are_repaired() {
    let joints = [json!({ "translation": [99, 0, 0] }), json!({ "translation": [99, 0, 0] })];
    let [mut short, mut none, mut bytes] = [(); 3].map(|()| skinned(&joints));
    short.weigh(0, [0, 1, 0, 0], [0.49, 0.49, 0.0, 0.0]);
    none.weigh(0, [0, 1, 0, 0], [0.0; 4]);
    bytes.weigh(0, [0, 1, 0, 0], [0.0; 4]);
    let accessor = bytes.accessor(5121, &[[128_u8, 128, 0, 0]; 3]);
    bytes.json["accessors"][accessor]["normalized"] = true.into();
    bytes.attribute("WEIGHTS_0", accessor);
    for (gltf, method) in [&short, &none, &bytes].into_iter().flat_map(|gltf| [(gltf, "lbs"), (gltf, "dqs")]) {
        assert_near(first_vertex(gltf, method), [100.0, 0.0, 0.0], 1e-4);
    }
    assert_contains(&warnings(&bake(&short, &[])), &["3 vertices do not sum to 1"]);
}

#[test]
fn all_eight_influences_count() {
    let mut gltf = skinned(&(0..8).map(|joint| json!({ "translation": [joint / 4, 0, 0] })).collect::<Vec<_>>());
    gltf.weigh(0, [0, 1, 2, 3], [0.125; 4]);
    gltf.weigh(1, [4, 5, 6, 7], [0.125; 4]);
    assert_near(first_vertex(&gltf, "lbs"), [1.5, 0.0, 0.0], 1e-6);
    assert_near(first_vertex(&gltf, "dqs"), [1.5, 0.0, 0.0], 1e-6);
}

#[test]
fn morphs_come_before_skinning_and_may_be_sparse() {
    let mut gltf = skinned(&[json!({ "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2] })]);
    gltf.weigh(0, [0; 4], [1.0, 0.0, 0.0, 0.0]);
    let (places, values) = (gltf.view(&[0]), gltf.view(bytemuck::cast_slice(&[1.0_f32, 0.0, 0.0])));
    let sparse = json!({ "count": 1, "indices": { "bufferView": places, "componentType": 5121 }, "values": { "bufferView": values } });
    let delta = gltf.push("accessors", json!({ "componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse }));
    gltf.json["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": delta }]);
    gltf.json["meshes"][0]["weights"] = json!([1]);
    let moved = vertices(&bake(&gltf, &[]), 1);
    assert_near(moved[0], [0.0, 2.0, 0.0], 1e-6);
    assert_near(moved[1], [-1.0, 0.0, 0.0], 1e-6);
}

#[test]
fn framing_comes_from_the_skinned_mesh_under_a_scaled_armature() {
    let mut gltf = skinned(&[json!({ "scale": [0.01, 0.01, 0.01] })]);
    let tall = gltf.floats(&[[50.0, 0.0, 0.0], [0.0, 180.0, 0.0], [-50.0, 0.0, 0.0]]);
    gltf.attribute("POSITION", tall);
    gltf.weigh(0, [0; 4], [1.0, 0.0, 0.0, 0.0]);
    let shot = bake(&gltf, &[]);
    let rows: Vec<f32> =
        vertices(&shot, 1).iter().map(|point| shot.frame(1).unwrap().project(point.to_array()).unwrap()[1]).collect();
    assert!(rows.iter().all(|row| (20.0..1060.0).contains(row)) && rows[0] - rows[1] > 800.0, "{rows:?}");
}

pub fn slider() -> Gltf {
    let mut gltf = Gltf::new(json!([{ "name": "slider", "mesh": 0 }]));
    gltf.mesh(&TRIANGLE);
    gltf.animate(0, "translation", "LINEAR", &[5.0 / 24.0, 25.0 / 24.0], &[[0.0; 3], [20.0, 0.0, 0.0]]);
    gltf
}

#[test]
fn a_clip_keeps_its_own_frame_numbers_until_start_moves_it() {
    assert_eq!(bake(&slider(), &[]).frames().to_string(), "5-25");
    let moved = bake(&slider(), &["actor.main.start=1001", "shot.frames=990-1030"]);
    for (frame, x) in [(990, 0.0), (1001, 0.0), (1011, 10.0), (1021, 20.0), (1030, 20.0)] {
        assert_near(joint(&moved, frame, "slider"), [x, 0.0, 0.0], 1e-4);
    }
    assert_contains(
        &warnings(&bake(&slider(), &["shot.frames=1001-1010"])),
        &["frames 5-25", "`actor.main.start` = 1001"],
    );
}

#[test]
fn data_may_be_external_with_an_escaped_name_or_embedded() {
    use base64::Engine;
    let (folder, mut gltf) = (Folder::new(), slider());
    folder.write("my data.bin", &gltf.binary);
    let embedded =
        format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&gltf.binary));
    for uri in ["my%20data.bin", "my data.bin", &embedded] {
        gltf.json["buffers"][0]["uri"] = uri.into();
        assert_near(
            vertices(&shot(folder.write("model.gltf", gltf.json.to_string()), &[]), 15)[0],
            [11.0, 0.0, 0.0],
            1e-4,
        );
    }
}

#[test]
fn a_channel_without_a_node_is_skipped_with_a_warning() {
    let mut gltf = slider();
    gltf.json["animations"][0]["channels"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "sampler": 0, "target": { "path": "pointer" } }));
    let shot = bake(&gltf, &[]);
    assert_near(joint(&shot, 15, "slider"), [10.0, 0.0, 0.0], 1e-4);
    assert_contains(&warnings(&shot), &["target no node"]);
}
