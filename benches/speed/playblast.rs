//! 1080p playblasts with the default look, beside the peers.

use crate::peers::Race;
use std::path::Path;

pub fn run(folder: &Path) {
    let (from, to, target) = ([-1.5, 1.4, 4.2], [2.5, 1.4, 3.7], [0.0, 0.75, 0.0]);
    let walk = |to| Race::new(crate::corpus("khronos/CesiumMan/CesiumMan.glb"), [from, to, target], 48);
    let [ours, three] = walk(to).against_three(folder, "CesiumMan, moving camera");
    let mut soonest = three.first.seconds;
    for (name, script) in [("F3D", "benches/peers/with_f3d.py"), ("Blender", "benches/peers/with_blender.py")] {
        let theirs = walk(to).python_peer(folder, script);
        println!("    {name} {theirs}; {:.1} times as fast", theirs.milliseconds / ours.milliseconds);
        soonest = soonest.min(theirs.first.seconds);
    }
    println!("    the first frame takes {:.2} of the fastest peer's time", ours.first.seconds / soonest);
    walk(from).against_three(folder, "CesiumMan, locked camera");

    let human = crate::corpus("characters/Mesh2Motion-human/human-addon-animations.glb");
    let flip = Race::new(human, [[-5.0, 1.4, 3.0], [-5.5, 1.6, -1.0], [0.0, 1.1, 0.0]], 60);
    Race { clip: "Backflip", hold: 2, extras: "--overlay physics --burn-in", is_movie: true, ..flip }
        .against_three(folder, "the backflip to H.264");
}
