//! A movie beside the live scene, and `diff` on movies.
#![cfg(feature = "video")]

use crate::support::*;
use sweatbox::Picture;

const SCENE: &str = "shot.frames = '1001-1008'\noutput.size = [320, 180]\nstage.background = '#c04020'\n\
                     actor.main = { model = 'builtin:mannequin', clip = 'jump', start = 980 }\n";

/// The mean difference of the channels, of 255, under the labels and away from a wipe's edge.
fn difference(folder: &Folder, names: [&str; 2]) -> f32 {
    let [a, b] = names.map(|name| Picture::open(folder.path(name)).unwrap());
    let pixels = a.pixels().iter().zip(b.pixels()).enumerate().filter(|(at, _)| at / 320 > 33 && at % 320 < 290);
    let gaps: Vec<f32> =
        pixels.flat_map(|(_, (a, b))| (0..3).map(|channel| f32::from(a[channel].abs_diff(b[channel])))).collect();
    gaps.iter().sum::<f32>() / gaps.len() as f32
}

#[test]
fn a_movie_comes_back_frame_for_frame_in_its_own_colours_without_its_slate() {
    let folder = Folder::new();
    for color in
        ["", "color.config = 'ocio://studio-config-latest'\n"].into_iter().take(1 + usize::from(cfg!(feature = "ocio")))
    {
        folder.write("a.toml", format!("{SCENE}{color}"));
        folder.run("render a.toml --slate --codec prores_4444 -o old.mov -o old.####.png");
        for (movie, limit) in [("old.mov", 0.7), ("old.####.png", 0.0)] {
            for (offset, shown) in [(0, "old.1004.png"), (2, "old.1002.png")] {
                let view = format!(
                    "--set view.old.movie={movie} --set view.old.offset={offset} --set layout.arrange=wipe --set layout.wipe=0.95"
                );
                folder.run(&format!("render a.toml --frames 1004 {view} -o wipe.png"));
                let gap = difference(&folder, ["wipe.png", shown]);
                assert!(
                    gap <= limit && difference(&folder, ["wipe.png", "old.1003.png"]) > gap + 0.3,
                    "{movie} {offset}: {gap}"
                );
            }
        }
    }
    folder.refuses("check a.toml --set view.old.movie=gone.mov", &["gone.mov"]);
    folder.refuses("check a.toml --set view.old.offset=2", &["offset", "movie"]);
}

#[test]
fn diff_reads_movies_skips_slates_and_can_leave_out_burn_ins() {
    let folder = Folder::new();
    folder.write("a.toml", SCENE);
    folder.run("render a.toml --codec prores_4444 --burn-in --set shot.version=v1 -o a.mov -o a.####.png");
    folder.run("render a.toml --codec prores_4444 --burn-in --set shot.version=v22 --slate -o b.mov -o b.####.png");
    folder.run("render a.toml --codec prores_4444 --set actor.main.start=979 -o c.mov");
    assert_contains(&folder.exits(1, "diff a.mov b.mov --tolerance 8").0, &["frame 1001", "8 of 8"]);
    for pair in ["a.mov b.mov --tolerance 8", "a.####.png b.mov --tolerance 8", "a.####.png b.####.png"] {
        assert_contains(&folder.run(&format!("diff {pair} --ignore-burn-ins")), &["all 8 frames match"]);
    }
    folder.exits(1, "diff a.mov c.mov --tolerance 8 --ignore-burn-ins");
    folder.refuses("diff a.mov a.1001.png", &["one of each"]);
}
