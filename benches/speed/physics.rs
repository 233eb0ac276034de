//! What masses and the `physics` overlays cost.

use crate::measure::{MANY_ROUNDS, medians, medians_over, per_frame};
use crate::sweatbox;
use std::path::Path;

pub fn run(folder: &Path) {
    let (column, sintel) =
        (crate::loading::column(folder, 100_000), crate::corpus("characters/Sintel/human-sintel.glb"));
    // Three Sintels are open, layered and overlapping, as a closed column is not.
    let actor =
        |index: usize| format!("[actor.a{index}]\nmodel = {sintel:?}\nposition = [0, 0, {}]\n", index as f32 * 0.5);
    std::fs::write(folder.join("trio.toml"), (0..3).map(actor).collect::<String>()).expect("room for the scene");
    assert!(
        sweatbox(folder, "export", "trio.toml".as_ref(), "-o trio.glb").output().expect("the export").status.success()
    );
    for (name, model) in [
        ("a closed 100,000-triangle column", column),
        ("three Sintels as one 124,000-triangle model", folder.join("trio.glb")),
    ] {
        let [loaded, weighed] =
            medians(["", "--overlay center_of_mass"].map(|flags| sweatbox(folder, "check", &model, flags)));
        println!("  masses of {name}: {:.3} s", weighed.seconds - loaded.seconds);
    }

    const FRAMES: usize = 60;
    let human = crate::corpus("characters/Mesh2Motion-human/human-addon-animations.glb");
    let render = |overlay: &str, frames: usize| {
        sweatbox(
            folder,
            "render",
            &human,
            &format!("--clip Backflip --overlay {overlay} --frames 1-{frames} -o a.####.png"),
        )
    };
    let [plain_first, plain_all, first, all] = medians_over(
        MANY_ROUNDS,
        [render("none", 1), render("none", FRAMES), render("physics", 1), render("physics", FRAMES)],
    );
    let (plain, overlaid) = (per_frame(plain_first, plain_all, FRAMES), per_frame(first, all, FRAMES));
    println!(
        "  a 1080p frame of the backflip: {plain:.1} ms plain, {overlaid:.1} ms with physics, {:+.0}%",
        100.0 * (overlaid / plain - 1.0)
    );
}
