//! Scene-linear EXR.

use crate::support::*;
use std::collections::BTreeMap;

/// Renders the mannequin, and gives each channel's values by its name.
fn channels(flags: &str) -> BTreeMap<String, Vec<f32>> {
    let folder = Folder::new();
    folder.run(&format!("render builtin:mannequin --frames 1 --size 160x160 {flags} -o a.exr"));
    let image = exr::prelude::read_first_flat_layer_from_file(folder.path("a.exr")).unwrap();
    let channels = image.layer_data.channel_data.list.iter();
    channels.map(|channel| (channel.name.to_string(), channel.sample_data.values_as_f32().collect())).collect()
}

#[test]
fn two_more_stops_give_four_times_the_light_without_a_clamp() {
    for look in ["shaded", "pbr", "clay"] {
        let red = |stops: i32| {
            channels(&format!("--look {look} --set output.linear=true --set stage.exposure={stops}"))["R"].clone()
        };
        let [dim, bright] = [1, 3].map(red);
        assert!(bright.iter().any(|&value| value > 2.0), "{look}");
        for (dim, bright) in dim.into_iter().zip(bright) {
            assert_within(bright, 4.0 * dim, 2e-3);
        }
    }
    assert!(
        channels("--set stage.exposure=3")["R"].iter().all(|&value| value <= 1.0),
        "without the key, EXR is the picture"
    );
}

#[test]
fn overlays_and_burn_ins_leave_the_light_alone() {
    let clean = channels("--set output.linear=true");
    assert!(clean["overlay.A"].iter().all(|&alpha| alpha == 0.0));
    for flags in ["--overlay skeleton", "--set burn_in={text_size=90}"] {
        let marked = channels(&format!("--set output.linear=true --set camera.distance=4 {flags}"));
        let unmarked = channels("--set output.linear=true --set camera.distance=4");
        assert!(["R", "G", "B"].iter().all(|&name| marked[name] == unmarked[name]), "{flags}");
        assert!(marked["overlay.A"].iter().filter(|&&alpha| alpha > 0.5).count() > 20, "{flags}");
    }
}
