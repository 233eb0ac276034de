//! What skinning, centres of rotation and a comparison's panels cost.

use crate::measure::{medians, per_frame};
use crate::sweatbox;
use std::path::Path;

/// Through the library, on one thread: posing and skinning a whole frame.
fn kernels(folder: &Path) {
    let (model, pool) = (
        crate::loading::column(folder, 100_000),
        rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread"),
    );
    for method in ["lbs", "dqs"] {
        let mut scene = sweatbox::Scene::open(&model).expect("the model");
        scene.set_skinning(None, method).expect("the method");
        let shot = sweatbox::Shot::new(&scene).expect("the shot");
        let vertices = shot.frame(1).ok().and_then(|frame| frame.vertices("main")).expect("the vertices").len();
        let time = |round: i32| {
            let start = std::time::Instant::now();
            drop(std::hint::black_box(shot.frame(round % 48)));
            start.elapsed().as_secs_f64()
        };
        let mut seconds: Vec<f64> = pool.install(|| (0..400).map(time).collect());
        seconds.sort_by(f64::total_cmp);
        println!(
            "  {method} with four influences and normals: {:.0} million vertices a second",
            vertices as f64 / seconds[200] / 1e6
        );
    }
}

pub fn run(folder: &Path) {
    kernels(folder);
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
