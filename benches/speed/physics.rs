//! The cost of measuring masses, of the `physics` overlays, and of `analyze` on a long shot.

use crate::column::column;
use crate::measure::{MANY_ROUNDS, medians, medians_over, per_frame};
use crate::support::{HUMAN, SINTEL, corpus, export, sweatbox};
use std::path::{Path, PathBuf};

pub fn run(folder: &Path) {
    masses(folder);
    overlays(folder);
    gate(folder);
}

/// Writes a bumpy yard of 1,002,528 triangles. All of them are ground, and each is 4 cm wide.
fn yard(folder: &Path) -> PathBuf {
    const SIDE: usize = 709;
    let vertex = |index: usize| {
        let [x, z] = [index % SIDE, index / SIDE].map(|step| (step as f32 / SIDE as f32 - 0.5) * 30.0);
        format!("v {x} {:.4} {z}\n", 0.01 * (3.0 * x).sin() * (2.0 * z).cos())
    };
    let face = |first: usize| format!("f {first} {} {} {}\n", first + SIDE, first + SIDE + 1, first + 1);
    let faces = (1..SIDE * (SIDE - 1)).filter(|first| first % SIDE != 0).map(face);
    let path = folder.join("yard.obj");
    std::fs::write(&path, (0..SIDE * SIDE).map(vertex).chain(faces).collect::<String>()).expect("room for the set");
    path
}

fn gate(folder: &Path) {
    let set = yard(folder);
    let actor = "{ model = 'builtin:mannequin', clip = { name = 'jump', loop = true } }";
    let scene =
        format!("shot.frames = '1-10000'\nactor.hero = {actor}\nactor.yard = {{ model = {set:?}, set = true }}");
    std::fs::write(folder.join("long.toml"), scene).expect("room for the scene");
    let [cost] = medians([sweatbox(folder, "analyze", Path::new("long.toml"), "-o long.json")]);
    println!("  `analyze` of 10,000 frames in a set of 1,000,000 triangles: {:.1} s", cost.seconds);
}

fn masses(folder: &Path) {
    // The column is the easy case. Three Sintels are the hard one, with open, layered and overlapping meshes.
    let sintel = corpus(SINTEL);
    let actor =
        |index: usize| format!("[actor.a{index}]\nmodel = {sintel:?}\nposition = [0, 0, {}]\n", index as f32 * 0.5);
    std::fs::write(folder.join("trio.toml"), (0..3).map(actor).collect::<String>()).expect("room for the scene");
    for (name, model) in [
        ("a closed 100,000-triangle column", column(folder, 100_000)),
        ("three Sintels as one 124,000-triangle model", export(folder, "trio.toml", "trio.glb")),
    ] {
        let [loaded, weighed] =
            medians(["", "--overlay center_of_mass"].map(|flags| sweatbox(folder, "check", &model, flags)));
        println!("  masses of {name}: {:.3} s", weighed.seconds - loaded.seconds);
    }
}

fn overlays(folder: &Path) {
    const FRAMES: usize = 60;
    let human = corpus(HUMAN);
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
    let plain = per_frame(plain_first, plain_all, FRAMES);
    let overlaid = per_frame(first, all, FRAMES);
    println!(
        "  a 1080p frame of the backflip: {plain:.1} ms plain, {overlaid:.1} ms with physics, {:+.0}%",
        100.0 * (overlaid / plain - 1.0)
    );
}
