//! The cost of skinning, of centres of rotation, and of a comparison's panels.

use crate::column::column;
use crate::measure::{medians, per_frame};
use crate::support::{HUMAN, SINTEL, corpus, sweatbox};
use std::path::Path;

pub fn run(folder: &Path) {
    kernels(folder);
    centres_of_rotation(folder);
    sign_off(folder);
    panels(folder);
}

fn sign_off(folder: &Path) {
    let report = |flags: &str| sweatbox(folder, "compare", &corpus(SINTEL), flags);
    let [json, page] = medians([report("--rom --report a.json"), report("--rom --report a.html")]);
    println!("  Sintel's report over the range of motion: {:.1} s, or {:.1} s as a page", json.seconds, page.seconds);
}

/// Times the posing and skinning of whole frames, through the library and on one thread.
fn kernels(folder: &Path) {
    const ROUNDS: i32 = 400;
    const CLIP_FRAMES: i32 = 48;
    let model = column(folder, 100_000);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
    for method in ["lbs", "dqs"] {
        let mut scene = sweatbox::Scene::open(&model).expect("the model");
        scene.set_skinning(None, method).expect("the method");
        let shot = sweatbox::Shot::new(&scene).expect("the shot");
        let vertices = shot.frame(1).ok().and_then(|frame| frame.vertices("main")).expect("the vertices").len();
        let time = |round: i32| {
            let start = std::time::Instant::now();
            drop(std::hint::black_box(shot.frame(round % CLIP_FRAMES)));
            start.elapsed().as_secs_f64()
        };
        let mut seconds: Vec<f64> = pool.install(|| (0..ROUNDS).map(time).collect());
        seconds.sort_by(f64::total_cmp);
        let millions = vertices as f64 / seconds[seconds.len() / 2] / 1e6;
        println!("  {method} with four influences and normals: {millions:.0} million vertices a second");
    }
}

fn centres_of_rotation(folder: &Path) {
    let export = |method: &str| sweatbox(folder, "export", &corpus(SINTEL), &format!("--skinning {method} -o a.obj"));
    let [lbs, cor] = medians([export("lbs"), export("cor")]);
    println!("  centres of rotation for Sintel: {:.2} s", cor.seconds - lbs.seconds);
}

fn panels(folder: &Path) {
    const FRAMES: usize = 60;
    let job = |(command, flags): (&str, &str), frames: usize| {
        sweatbox(folder, command, &corpus(HUMAN), &format!("--clip Backflip {flags} --frames 1-{frames} -o a.####.png"))
    };
    // A comparison's camera follows its actor, so a plain render is timed both with and without that.
    let kinds = [("compare", ""), ("render", "--set camera.follow=main"), ("render", "")];
    let costs: [_; 6] = medians(std::array::from_fn(|index| job(kinds[index / 2], [1, FRAMES][index % 2])));
    let [panels, followed, locked] = [0, 2, 4].map(|index| per_frame(costs[index], costs[index + 1], FRAMES));
    println!("  a 1080p frame of the backflip in three panels: {panels:.1} ms");
    for (camera, plain) in [("following", followed), ("locked", locked)] {
        println!("    plain, with a {camera} camera: {plain:.1} ms, ratio {:.2}", panels / plain);
    }
}
