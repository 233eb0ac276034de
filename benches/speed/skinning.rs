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
    let job = |(command, flags): (&str, &str), frames: usize| {
        sweatbox(folder, command, &human, &format!("--clip Backflip {flags} --frames 1-{frames} -o a.####.png"))
    };
    // A comparison's camera follows its actor, and a plain frame's does not unless it is told to.
    let kinds = [("compare", ""), ("render", "--set camera.follow=main"), ("render", "")];
    let costs: [_; 6] = medians(std::array::from_fn(|index| job(kinds[index / 2], [1, FRAMES][index % 2])));
    let [panels, followed, locked] = [0, 2, 4].map(|index| per_frame(costs[index], costs[index + 1], FRAMES));
    println!("  a 1080p frame of the backflip in three panels: {panels:.1} ms");
    for (camera, plain) in [("following", followed), ("locked", locked)] {
        println!("    plain, with a {camera} camera: {plain:.1} ms, ratio {:.2}", panels / plain);
    }
}
