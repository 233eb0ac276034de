//! USD's own rules. The right values follow from its specification, or are those that OpenUSD 26.11 gives.

mod bad_input;
mod cameras;
mod composition;
mod geometry;
mod looks;
pub mod skel;
mod subdivision;
mod value_clips;

use crate::support::*;
use glam::Vec3;
use std::path::PathBuf;
use sweatbox::Shot;

const METRES: &str = "metersPerUnit = 1";

/// The faces of a mesh that is one triangle.
const TRIANGLE: &str = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n";

/// Writes a text layer.
fn layer(folder: &Folder, name: &str, metadata: &str, prims: &str) -> PathBuf {
    folder.write(name, format!("#usda 1.0\n(\n{metadata}\n)\n{prims}\n"))
}

/// Bakes a stage of one layer, in metres.
fn stage(folder: &Folder, prims: &str, keys: &[&str]) -> Shot {
    shot(layer(folder, "shot.usda", METRES, prims), keys)
}

/// The example stage, from `usdcat scenes/published.usda -o tests/it/usd/published.usdc`.
pub const BINARY: &[u8] = include_bytes!("published.usdc");

/// The attributes that move a prim along X.
fn moved(x: impl std::fmt::Display) -> String {
    format!("double3 xformOp:translate = ({x}, 0, 0)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n")
}

/// The attributes that move a prim along X, by pairs of a time code and a distance.
fn sliding(keys: &[[i32; 2]]) -> String {
    let samples: Vec<String> = keys.iter().map(|[time, x]| format!("{time}: ({x}, 0, 0)")).collect();
    let order = "uniform token[] xformOpOrder = [\"xformOp:translate\"]";
    format!("double3 xformOp:translate.timeSamples = {{ {} }}\n{order}\n", samples.join(", "))
}

/// The lowest and the highest corner of all that is shown.
fn bounds(shot: &Shot, frame: i32) -> [Vec3; 2] {
    let points = vertices(shot, frame);
    [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap())
}

/// The X of each cube's centre, to a thousandth, in a stage that shows only cubes.
fn cubes(shot: &Shot, frame: i32) -> Vec<f32> {
    /// Each face of a cube has its own four vertices.
    const VERTICES: usize = 24;
    let center = |cube: &[Vec3]| cube.iter().map(|point| point.x).sum::<f32>() / VERTICES as f32;
    vertices(shot, frame).chunks(VERTICES).map(|cube| (center(cube) * 1000.0).round() / 1000.0).collect()
}
