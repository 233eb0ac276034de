//! Builds a skinned model with any number of triangles.

use crate::builder::Gltf;
use serde_json::{Value, json};
use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

const JOINTS: usize = 32;
// These are in metres.
const HEIGHT: f32 = 1.8;
const RADIUS: f32 = 0.15;
// These are glTF component types.
const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_INT: u32 = 5125;

/// Writes a closed column that bends at its middle, and gives its path. It has normals, UVs and four influences.
pub fn column(folder: &Path, triangles: usize) -> PathBuf {
    let side = (triangles as f32 / 2.0).sqrt() as u32;
    let uvs: Vec<[f32; 2]> =
        (0..=side).flat_map(|row| (0..side).map(move |step| [step, row].map(|at| at as f32 / side as f32))).collect();
    let normals: Vec<[f32; 3]> = uvs.iter().map(|[u, _]| [(TAU * u).sin(), 0.0, (TAU * u).cos()]).collect();
    let position = |([_, v], [x, _, z]): (&[f32; 2], &[f32; 3])| {
        // The radius falls to zero at both ends, which closes the mesh.
        let radius = RADIUS * (1.0 - (2.0 * v - 1.0).powi(8)).sqrt();
        [radius * x, HEIGHT * v, radius * z]
    };
    let positions: Vec<[f32; 3]> = uvs.iter().zip(&normals).map(position).collect();
    let joints: Vec<[u8; 4]> =
        uvs.iter().map(|[_, v]| [0, 1, 2, 3].map(|step| (v * (JOINTS - 4) as f32) as u8 + step)).collect();
    let quad = |at: u32| {
        let next = at - at % side + (at + 1) % side;
        [at, next, at + side, next, next + side, at + side].map(|index| [index])
    };

    let mut gltf = joint_chain();
    let indices = gltf.accessor(UNSIGNED_INT, &(0..side * side).flat_map(quad).collect::<Vec<_>>());
    gltf.mesh(&positions)["indices"] = indices.into();
    let attributes = [
        ("NORMAL", gltf.floats(&normals)),
        ("TEXCOORD_0", gltf.floats(&uvs)),
        ("JOINTS_0", gltf.accessor(UNSIGNED_BYTE, &joints)),
        ("WEIGHTS_0", gltf.floats(&vec![[0.1, 0.4, 0.3, 0.2]; uvs.len()])),
    ];
    for (name, accessor) in attributes {
        gltf.attribute(name, accessor);
    }
    gltf.animate(JOINTS / 2, "rotation", "LINEAR", &[0.0, 2.0], &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.1, 0.995]]);
    let path = folder.join(format!("{triangles}.glb"));
    std::fs::write(&path, gltf.glb()).expect("room for the model");
    path
}

/// Node 0 is for the mesh, and the other nodes are its joints, each the child of the one before.
fn joint_chain() -> Gltf {
    let joint = |node: usize| if node < JOINTS { json!({ "children": [node + 1] }) } else { json!({}) };
    let mut gltf = Gltf::new([json!({ "mesh": 0, "skin": 0 })].into_iter().chain((1..=JOINTS).map(joint)).collect());
    gltf.push("scenes", json!({ "nodes": [0, 1] }));
    gltf.push("skins", json!({ "joints": (1..=JOINTS).collect::<Value>() }));
    gltf
}
