//! The speed of 1080p playblasts with the default look, compared with other renderers.

use crate::peers::{BLENDER, F3D, PeerShot};
use crate::support::{CESIUM_MAN, HUMAN, corpus};
use std::path::Path;

pub fn run(folder: &Path) {
    let start = [-1.5, 1.4, 4.2];
    let walk = |end| PeerShot::new(corpus(CESIUM_MAN), [start, end, [0.0, 0.75, 0.0]], 48);
    let moving = walk([2.5, 1.4, 3.7]);
    let ours = moving.compare_with_three(folder, "CesiumMan, moving camera");
    for peer in [F3D, BLENDER] {
        let theirs = moving.peer_cost(folder, peer);
        println!("    {} {theirs}; {:.1} times as fast", peer.name, theirs.milliseconds / ours.milliseconds);
    }
    moving.compare_first_frames(folder);
    walk(start).compare_with_three(folder, "CesiumMan, locked camera");

    let backflip = PeerShot {
        clip: "Backflip",
        hold: 2,
        extra_flags: "--overlay physics --burn-in",
        is_movie: true,
        ..PeerShot::new(corpus(HUMAN), [[-7.5, 1.8, 4.5], [-8.4, 2.0, -1.5], [0.0, 1.55, 0.0]], 60)
    };
    backflip.compare_with_three(folder, "the backflip to H.264");
}
