//! The speed of heavy meshes and of crowds at 1080p.

use crate::column::column;
use crate::peers::PeerShot;
use crate::support::export;
use std::path::Path;

pub fn run(folder: &Path) {
    heavy_mesh(folder);
    crowd(folder);
}

fn heavy_mesh(folder: &Path) {
    let camera = [[-1.5, 1.4, 4.8], [-1.0, 1.4, 4.8], [0.0, 0.9, 0.0]];
    let shot = |triangles| PeerShot::new(column(folder, triangles), camera, 7);
    let heavy = shot(1_000_000).compare_with_three(folder, "1,000,000 skinned triangles");
    let light = shot(100_000).our_cost(folder);
    println!("    {:.1} times the time of 100,000", heavy.milliseconds / light.milliseconds);
}

fn crowd(folder: &Path) {
    let mannequin = export(folder, "builtin:mannequin", "mannequin.glb");
    let camera = [[-6.0, 6.0, 18.0], [-5.0, 6.0, 18.0], [0.0, 0.5, 0.0]];
    // They stand in rows of ten, 1.2 m apart, round the origin.
    let place = |index: usize| [(index % 10) as f32 * 1.2 - 5.4, 0.0, 5.4 - (index / 10) as f32 * 1.2];
    let shot = |count: usize| PeerShot {
        places: (0..count).map(place).collect(),
        ..PeerShot::new(mannequin.clone(), camera, 5)
    };
    let hundred = shot(100).compare_with_three(folder, "100 mannequins");
    let ten = shot(10).our_cost(folder);
    println!("    {:.1} times the time of 10", hundred.milliseconds / ten.milliseconds);
}
