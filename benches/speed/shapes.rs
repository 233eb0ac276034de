//! Fitting a shape space to 500 OBJ files of 10,000 vertices.

use crate::measure::medians;
use std::path::Path;

const SIDE: usize = 100;
const MESHES: usize = 500;

pub fn run(folder: &Path) {
    let corners = (1..=SIDE * (SIDE - 1)).filter(|corner| corner % SIDE != 0);
    let faces: String =
        corners.map(|corner| format!("f {corner} {} {} {}\n", corner + 1, corner + SIDE + 1, corner + SIDE)).collect();
    let noise = |numbers: [usize; 2]| {
        (xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&numbers)) >> 40) as f32 / (1 << 24) as f32 - 0.5
    };
    for mesh in 0..MESHES {
        // A tube with thirty smooth modes, and a scanner's noise.
        let vertex = |at: usize| {
            let (angle, height) = ((at % SIDE) as f32 * 0.0628, (at / SIDE) as f32 * 0.018);
            let modes = (1..=30).map(|mode| {
                noise([mesh, mode]) * 0.1 / mode as f32 * (mode as f32 * height + (mode % 4) as f32 * angle).sin()
            });
            let radius = 0.3 + modes.sum::<f32>() + 0.001 * noise([at + MESHES, mesh]);
            format!("v {:.6} {height:.6} {:.6}\n", radius * angle.sin(), radius * angle.cos())
        };
        std::fs::write(folder.join(format!("{mesh}.obj")), (0..SIDE * SIDE).map(vertex).collect::<String>() + &faces)
            .expect("room for the meshes");
    }
    let names: String = (0..MESHES).map(|mesh| format!("{mesh}.obj ")).collect();
    let costs = medians(
        ["", "--components 499"]
            .map(|flags| crate::sweatbox(folder, "shape", "fit".as_ref(), &format!("{names} {flags} -o space.glb"))),
    );
    for (cost, kept) in costs.into_iter().zip(["99.9% of the variance", "all components"]) {
        println!("  keeping {kept}: {:.2} s, {:.0} MB", cost.seconds, cost.peak_megabytes);
    }
}
