//! How loading grows with the size of a skinned `.glb`.

use crate::builder::Gltf;
use crate::measure::medians;
use serde_json::{Value, json};
use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

const JOINTS: usize = 32;

/// A 1.8 m column of about that many triangles, with normals, UVs and four influences, that bends at its middle.
pub fn column(folder: &Path, triangles: usize) -> PathBuf {
    let side = (triangles as f32 / 2.0).sqrt() as u32;
    let uvs: Vec<[f32; 2]> =
        (0..=side).flat_map(|row| (0..side).map(move |step| [step, row].map(|at| at as f32 / side as f32))).collect();
    let normals: Vec<[f32; 3]> = uvs.iter().map(|[u, _]| [(TAU * u).sin(), 0.0, (TAU * u).cos()]).collect();
    let place = |([_, v], [x, _, z]): (&[f32; 2], &[f32; 3])| {
        let radius = 0.15 * (1.0 - (2.0 * v - 1.0).powi(8)).sqrt();
        [radius * x, 1.8 * v, radius * z]
    };
    let joint = |at: usize| if at < JOINTS { json!({ "children": [at + 1] }) } else { json!({}) };
    let mut gltf = Gltf::new([json!({ "mesh": 0, "skin": 0 })].into_iter().chain((1..=JOINTS).map(joint)).collect());
    gltf.push("scenes", json!({ "nodes": [0, 1] }));
    gltf.push("skins", json!({ "joints": (1..=JOINTS).collect::<Value>() }));
    let quad = |at: u32| {
        let next = at - at % side + (at + 1) % side;
        [at, next, at + side, next, next + side, at + side].map(|index| [index])
    };
    let indices = gltf.accessor(5125, &(0..side * side).flat_map(quad).collect::<Vec<_>>());
    gltf.mesh(&uvs.iter().zip(&normals).map(place).collect::<Vec<_>>())["indices"] = indices.into();
    let joints: Vec<[u8; 4]> =
        uvs.iter().map(|[_, v]| [0, 1, 2, 3].map(|step| (v * (JOINTS - 4) as f32) as u8 + step)).collect();
    let attributes = [
        ("NORMAL", gltf.floats(&normals)),
        ("TEXCOORD_0", gltf.floats(&uvs)),
        ("JOINTS_0", gltf.accessor(5121, &joints)),
        ("WEIGHTS_0", gltf.floats(&vec![[0.1, 0.4, 0.3, 0.2]; uvs.len()])),
    ];
    attributes.into_iter().for_each(|(name, accessor)| gltf.attribute(name, accessor));
    gltf.animate(JOINTS / 2, "rotation", "LINEAR", &[0.0, 2.0], &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.1, 0.995]]);
    let path = folder.join(format!("{triangles}.glb"));
    std::fs::write(&path, gltf.glb()).expect("room for the model");
    path
}

pub fn run(folder: &Path) {
    let sizes = [100_000, 1_000_000];
    let costs = medians(sizes.map(|triangles| crate::sweatbox(folder, "check", &column(folder, triangles), "")));
    for (triangles, cost) in sizes.iter().zip(costs) {
        println!("  {triangles:9} triangles  {:.3} s  {:.0} MB", cost.seconds, cost.peak_megabytes);
    }
    let [small, large] = costs;
    println!(
        "  ten times the triangles: {:.1} times the time, {:.1} times the memory",
        large.seconds / small.seconds,
        large.peak_megabytes / small.peak_megabytes
    );
}
