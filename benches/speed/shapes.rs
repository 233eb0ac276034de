//! The cost of fitting a shape space to 500 OBJ files of 10,000 vertices.

use crate::measure::medians;
use crate::support::sweatbox;
use std::path::Path;

/// Each mesh is a tube with this many vertices round it and along it.
const SIDE: usize = 100;
const MESHES: usize = 500;
/// The meshes differ by this many smooth modes, and by noise like a scanner's.
const MODES: usize = 30;

/// A fixed number from -0.5 to 0.5 for each seed.
fn noise(seed: [usize; 2]) -> f32 {
    (xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&seed)) >> 40) as f32 / (1 << 24) as f32 - 0.5
}

fn vertex_line(mesh: usize, vertex: usize) -> String {
    let angle = (vertex % SIDE) as f32 * 0.0628;
    let height = (vertex / SIDE) as f32 * 0.018;
    let modes = (1..=MODES)
        .map(|mode| noise([mesh, mode]) * 0.1 / mode as f32 * (mode as f32 * height + (mode % 4) as f32 * angle).sin());
    let radius = 0.3 + modes.sum::<f32>() + 0.001 * noise([vertex + MESHES, mesh]);
    format!("v {:.6} {height:.6} {:.6}\n", radius * angle.sin(), radius * angle.cos())
}

pub fn run(folder: &Path) {
    let corners = (1..=SIDE * (SIDE - 1)).filter(|corner| corner % SIDE != 0);
    let faces: String =
        corners.map(|corner| format!("f {corner} {} {} {}\n", corner + 1, corner + SIDE + 1, corner + SIDE)).collect();
    for mesh in 0..MESHES {
        let vertices: String = (0..SIDE * SIDE).map(|vertex| vertex_line(mesh, vertex)).collect();
        std::fs::write(folder.join(format!("{mesh}.obj")), vertices + &faces).expect("room for the meshes");
    }

    let names: String = (0..MESHES).map(|mesh| format!("{mesh}.obj ")).collect();
    let fit = |flags: &str| sweatbox(folder, "shape", "fit".as_ref(), &format!("{names} {flags} -o space.glb"));
    let costs = medians([fit(""), fit("--components 499")]);
    for (cost, kept) in costs.into_iter().zip(["99.9% of the variance", "all components"]) {
        println!("  keeping {kept}: {:.2} s, {:.0} MB", cost.seconds, cost.peak_megabytes);
    }
}
