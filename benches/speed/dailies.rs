//! The cost of long movies and of burn-ins.

use crate::measure::{MANY_ROUNDS, medians, medians_over, per_frame};
use crate::support::{CESIUM_MAN, corpus, sweatbox};
use std::path::Path;

pub fn run(folder: &Path) {
    let model = corpus(CESIUM_MAN);
    long_movie(folder, &model);
    burn_ins(folder, &model);
}

fn long_movie(folder: &Path, model: &Path) {
    let movie = |frames: usize| {
        let flags = format!(
            "--set actor.main.clip.loop=true --set camera.follow=main --set shot.frames=1-{frames} --size 640x360 --burn-in -o a.mp4"
        );
        sweatbox(folder, "render", model, &flags)
    };
    let [short, long] = medians([movie(500), movie(5000)]);
    println!(
        "  a 640x360 movie: 500 frames in {:.1} s and {:.0} MB, 5,000 in {:.1} s and {:.0} MB; {:.1} times the time, {:+.1}% memory",
        short.seconds,
        short.peak_megabytes,
        long.seconds,
        long.peak_megabytes,
        long.seconds / short.seconds,
        100.0 * (long.peak_megabytes / short.peak_megabytes - 1.0)
    );
}

fn burn_ins(folder: &Path, model: &Path) {
    const FRAMES: usize = 200;
    let frames = |flags: &str, last: usize| {
        let orbit = "--set camera.azimuth={1=0,200=90,ease='linear'} --set shot.frames=1-200";
        sweatbox(folder, "render", model, &format!("{orbit} {flags} --frames 1-{last} -o a.####.png"))
    };
    let [plain_first, plain_all, first, all] = medians_over(
        MANY_ROUNDS,
        [frames("", 1), frames("", FRAMES), frames("--burn-in", 1), frames("--burn-in", FRAMES)],
    );
    let plain = per_frame(plain_first, plain_all, FRAMES);
    let burnt = per_frame(first, all, FRAMES);
    println!(
        "  a 1080p frame: {plain:.1} ms plain, {burnt:.1} ms with burn-ins, {:+.1}%",
        100.0 * (burnt / plain - 1.0)
    );
}
