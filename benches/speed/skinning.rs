//! What centres of rotation and a comparison's panels cost.

use crate::measure::{medians, per_frame};
use crate::sweatbox;
use std::path::Path;

pub fn run(folder: &Path) {
    let sintel = crate::corpus("characters/Sintel/human-sintel.glb");
    let [linear, centred] = medians(
        ["lbs", "cor"].map(|method| sweatbox(folder, "export", &sintel, &format!("--skinning {method} -o a.obj"))),
    );
    println!("  centres of rotation for Sintel: {:.2} s", centred.seconds - linear.seconds);

    const FRAMES: usize = 60;
    let human = crate::corpus("characters/Mesh2Motion-human/human-addon-animations.glb");
    let job = |command: &str, frames: usize| {
        sweatbox(folder, command, &human, &format!("--clip Backflip --frames 1-{frames} -o a.####.png"))
    };
    let [plain_first, plain_all, first, all] =
        medians([job("render", 1), job("render", FRAMES), job("compare", 1), job("compare", FRAMES)]);
    let (plain, panels) = (per_frame(plain_first, plain_all, FRAMES), per_frame(first, all, FRAMES));
    println!(
        "  a 1080p frame of the backflip: {plain:.1} ms plain, {panels:.1} ms in three panels, ratio {:.2}",
        panels / plain
    );
}
