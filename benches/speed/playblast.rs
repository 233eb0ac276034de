//! 1080p playblasts with the default look, beside the peers.

use crate::measure::{MANY_ROUNDS, ROUNDS};
use crate::peers::{BLENDER, F3D, Race};
use std::path::Path;

pub fn run(folder: &Path) {
    let (from, to, target) = ([-1.5, 1.4, 4.2], [2.5, 1.4, 3.7], [0.0, 0.75, 0.0]);
    let walk = |to| Race::new(crate::corpus("khronos/CesiumMan/CesiumMan.glb"), [from, to, target], 48);
    let [ours, _] = walk(to).against_three(folder, "CesiumMan, moving camera", MANY_ROUNDS);
    for peer in [F3D, BLENDER] {
        let theirs = walk(to).slow_peer(folder, peer);
        println!("    {} {theirs}; {:.1} times as fast", peer.name, theirs.milliseconds / ours.milliseconds);
    }
    walk(to).to_first_frame(folder);
    walk(from).against_three(folder, "CesiumMan, locked camera", MANY_ROUNDS);

    let human = crate::corpus("characters/Mesh2Motion-human/human-addon-animations.glb");
    let flip = Race::new(human, [[-7.5, 1.8, 4.5], [-8.4, 2.0, -1.5], [0.0, 1.55, 0.0]], 60);
    Race { clip: "Backflip", hold: 2, extras: "--overlay physics --burn-in", is_movie: true, ..flip }.against_three(
        folder,
        "the backflip to H.264",
        ROUNDS,
    );
}
