//! Builds a floor of a house with 2,000,000 triangles, most of them in other rooms than the camera's.

use crate::builder::Gltf;
use glam::{Vec3, vec3};
use serde_json::json;
use std::f32::consts::{PI, TAU};
use std::path::{Path, PathBuf};

/// The rooms stand in this many rows of this many. The first row's middle room is round the origin.
const ROWS: i32 = 5;
/// Each room has this many vases, and each vase has twice this number squared of triangles.
const VASES: i32 = 16;
const VASE_STEPS: u32 = 50;
// These are in metres.
const ROOM: f32 = 6.0;
const HEIGHT: f32 = 3.0;
const DOOR: [f32; 2] = [1.1, 2.1];
const WALL: f32 = 0.12;
const UNSIGNED_INT: u32 = 5125;

/// Writes the set, and gives its path. The names of its floors, walls and ceilings start with `shell`.
pub fn interior(folder: &Path) -> PathBuf {
    let mut gltf = Gltf::new(json!([]));
    for color in [[0.62, 0.6, 0.55], [0.3, 0.22, 0.15], [0.15, 0.3, 0.45], [0.55, 0.25, 0.15], [0.25, 0.42, 0.25]] {
        let [red, green, blue] = color;
        let factors = json!({ "baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0 });
        gltf.push("materials", json!({ "pbrMetallicRoughness": factors }));
    }
    for room in 0..ROWS * ROWS {
        let center = vec3((room % ROWS - ROWS / 2) as f32, 0.0, -(room / ROWS) as f32) * ROOM;
        add_shell(&mut gltf, center);
        for vase in 0..VASES {
            let side = if vase % 2 == 0 { -1.0 } else { 1.0 };
            let along = (vase / 2) as f32;
            // Half of them stand along the side walls, and half along the far one.
            let place = if along < 4.0 { vec3(2.4, 0.0, along - 1.8) } else { vec3(0.5 * along - 1.0, 0.0, -2.5) };
            add_vase(&mut gltf, center + place * vec3(side, 1.0, 1.0), room * VASES + vase);
        }
    }
    let nodes: Vec<usize> = (0..gltf.json["nodes"].as_array().map_or(0, Vec::len)).collect();
    gltf.push("scenes", json!({ "nodes": nodes }));
    let path = folder.join("interior.glb");
    std::fs::write(&path, gltf.glb()).expect("room for the set");
    path
}

fn add_shell(gltf: &mut Gltf, center: Vec3) {
    let half = ROOM / 2.0;
    let [door, lintel] = [DOOR[0] / 2.0, DOOR[1]];
    let boxes = [
        (1, [-half, -WALL, -half], [half, 0.0, half]),
        (0, [-half, HEIGHT, -half], [half, HEIGHT + WALL, half]),
        (0, [-half, 0.0, -half], [WALL - half, HEIGHT, half]),
        (0, [half - WALL, 0.0, -half], [half, HEIGHT, half]),
        (0, [-half, 0.0, -half], [-door, HEIGHT, WALL - half]),
        (0, [door, 0.0, -half], [half, HEIGHT, WALL - half]),
        (0, [-door, lintel, -half], [door, HEIGHT, WALL - half]),
    ];
    for (material, min, max) in boxes {
        let corners: Vec<[f32; 3]> = (0..8)
            .map(|corner| [0, 1, 2].map(|axis| if corner >> axis & 1 == 0 { min[axis] } else { max[axis] }))
            .collect();
        let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        add_mesh(gltf, "shell", center, material, &corners, quads.into_iter());
    }
}

/// `number` gives each vase a shape of its own.
fn add_vase(gltf: &mut Gltf, place: Vec3, number: i32) {
    let height = 0.7 + 0.15 * (number % 7) as f32;
    let point = |turn: f32, up: f32| {
        let radius = (PI * up).sin().abs().powf(0.3) * (0.16 + 0.05 * (7.0 * up + number as f32).sin());
        vec3(radius * (TAU * turn).sin(), height * up, radius * (TAU * turn).cos())
    };
    let step = 1.0 / VASE_STEPS as f32;
    let grid =
        (0..=VASE_STEPS).flat_map(|row| (0..VASE_STEPS).map(move |column| (column as f32 * step, row as f32 * step)));
    let positions: Vec<[f32; 3]> = grid.clone().map(|(turn, up)| point(turn, up).into()).collect();
    let normal = |(turn, up): (f32, f32)| {
        let up = up.clamp(step, 1.0 - step);
        let across = point(turn + step, up) - point(turn - step, up);
        across.cross(point(turn, up + step) - point(turn, up - step)).normalize().into()
    };
    let normals: Vec<[f32; 3]> = grid.map(normal).collect();
    let quad = |at: u32| {
        let next = at - at % VASE_STEPS + (at + 1) % VASE_STEPS;
        [at, next, next + VASE_STEPS, at + VASE_STEPS]
    };
    add_mesh(gltf, "vase", place, 2 + number % 3, &positions, (0..VASE_STEPS * VASE_STEPS).map(quad));
    let normals = gltf.floats(&normals);
    gltf.attribute("NORMAL", normals);
}

fn add_mesh(
    gltf: &mut Gltf,
    name: &str,
    place: Vec3,
    material: i32,
    positions: &[[f32; 3]],
    quads: impl Iterator<Item = [u32; 4]>,
) {
    let indices: Vec<[u32; 1]> = quads.flat_map(|[a, b, c, d]| [a, b, c, a, c, d].map(|index| [index])).collect();
    let indices = gltf.accessor(UNSIGNED_INT, &indices);
    let bounds =
        [f32::min, f32::max].map(|pick| [0, 1, 2].map(|axis| positions.iter().map(|at| at[axis]).reduce(pick)));
    let primitive = gltf.mesh(positions);
    primitive["indices"] = indices.into();
    primitive["material"] = material.into();
    // three.js culls a mesh by these.
    let accessor = &mut gltf.json["accessors"][indices + 1];
    [accessor["min"], accessor["max"]] = bounds.map(|corner| json!(corner));
    let mesh = gltf.json["meshes"].as_array().map_or(0, Vec::len) - 1;
    gltf.push("nodes", json!({ "name": format!("{name}{mesh}"), "mesh": mesh, "translation": place.to_array() }));
}
