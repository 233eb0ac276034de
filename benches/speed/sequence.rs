//! The memory of a long cut against a short one, and a cut of kept frames against the encoder alone.

use crate::measure::{medians, medians_over};
use crate::support::{CESIUM_MAN, corpus, sweatbox};
use std::path::Path;
use std::process::Command;

pub fn run(folder: &Path) {
    // Each shot has a model of its own, so that none can be shared.
    for index in 0..50 {
        std::fs::copy(corpus(CESIUM_MAN), folder.join(format!("{index}.glb"))).expect("a copy");
        let scene = format!(
            "burn_in = true\nshot.frames = '1-8'\nactor.a.model = '{index}.glb'\ncamera.azimuth = {}",
            7 * index
        );
        std::fs::write(folder.join(format!("{index}.toml")), scene).expect("a scene");
    }
    let cut = |count: usize, flags: &str| {
        let more: String = (1..count).map(|index| format!("{index}.toml ")).collect();
        sweatbox(folder, "cut", Path::new("0.toml"), &format!("{more}{flags}"))
    };
    let [few, many] = medians_over(1, [cut(5, "-o few.mp4"), cut(50, "--resume -o many.mp4")]);
    println!(
        "  50 shots against 5: {:.0} MB against {:.0}, {:.2} times",
        many.peak_megabytes,
        few.peak_megabytes,
        many.peak_megabytes / few.peak_megabytes
    );

    let mut ffmpeg = Command::new("ffmpeg");
    let arguments = "-v error -y -framerate 24 -pattern_type glob -i many.mp4.frames/*/*.png -c:v libx264 -preset veryfast -crf 18 -pix_fmt yuv420p peer.mp4";
    ffmpeg.current_dir(folder).args(arguments.split(' '));
    let [ours, theirs] = medians([cut(50, "--resume -o many.mp4"), ffmpeg]);
    println!(
        "  400 kept frames, with burn-ins: {:.1} s, against {:.1} s for FFmpeg on the same files, {:.2} times",
        ours.seconds,
        theirs.seconds,
        ours.seconds / theirs.seconds
    );
}
