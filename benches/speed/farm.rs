//! The time that a farm chunk spends on baking the whole of a long shot.

use crate::measure::medians;
use crate::support::{HUMAN, corpus, sweatbox};
use std::path::Path;

pub fn run(folder: &Path) {
    let human = corpus(HUMAN);
    for (name, model) in [("the mannequin", Path::new("builtin:mannequin")), ("the Mesh2Motion human", &human)] {
        let [short, long] = medians([100, 10_000].map(|frames| {
            let shot = format!(
                "--clip backflip --set actor.main.clip.loop=true --set camera.follow=main --set shot.frames=1-{frames}"
            );
            sweatbox(folder, "render", model, &format!("{shot} --overlay physics --frames {} -o a.png", frames / 2))
        }));
        println!(
            "  one frame of {name}: {:.2} s from 100 frames, {:.2} s from 10,000, ratio {:.2}",
            short.seconds,
            long.seconds,
            long.seconds / short.seconds
        );
    }
}
