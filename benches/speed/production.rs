//! The shots that people really render: a close-up, a crowd and an interior, beside three.js.

use crate::interior::interior;
use crate::measure::{MANY_ROUNDS, medians_over, per_frame};
use crate::peers::PeerShot;
use crate::serial;
use crate::support::{corpus, export};
use std::path::Path;
use toml::Value;

const FRAMES: usize = 24;
/// three.js takes seconds for a frame of these shots, so it renders only their first frames. Each run still lasts about half a
/// minute, so that its start-up of a few seconds adds little noise.
const CROWD_PEER_FRAMES: usize = 5;
const INTERIOR_PEER_FRAMES: usize = 12;

pub fn run(folder: &Path) {
    // three.js cannot retarget a clip, so it gets the close-up's actor with her clip baked in.
    let dancer = export(folder, &corpus("../cases/speed/close_up.toml").to_string_lossy(), "dancer.glb");
    let close_up = shot_like("close_up", &dancer);
    close_up.compare_with_three(folder, "the close-up");
    serial::print_shares(close_up.ours(folder, FRAMES));
    looks(folder, &close_up);
    let crowd = shot_like("crowd", &dancer);
    crowd.compare_with_frames_of_three(folder, "the crowd", CROWD_PEER_FRAMES);
    serial::print_shares(crowd.ours(folder, FRAMES));
    let indoors = PeerShot {
        places: vec![[-0.7, 0.0, -0.6], [0.9, 0.0, -1.2]],
        focal_length: 24.0,
        set: Some(interior(folder)),
        ..PeerShot::new(dancer, [[-0.8, 1.5, 2.6], [0.9, 1.5, 2.4], [0.0, 1.1, -1.0]], FRAMES)
    };
    indoors.compare_with_frames_of_three(folder, "the interior", INTERIOR_PEER_FRAMES);
    serial::print_shares(indoors.ours(folder, FRAMES));
}

/// Reads the camera and the actors' places from one of the corpus's scenes, which sweatbox then renders as it is.
fn shot_like(name: &str, dancer: &Path) -> PeerShot {
    let path = corpus(&format!("../cases/speed/{name}.toml"));
    let scene: toml::Table = std::fs::read_to_string(&path).expect("the scene").parse().expect("TOML");
    let point = |value: &Value| -> [f32; 3] { value.clone().try_into().expect("a point") };
    let camera = &scene["camera"];
    let actors = scene["actor"].as_table().expect("actors");
    let path_and_target = [&camera["position"]["1"], &camera["position"]["24"], &camera["target"]].map(point);
    PeerShot {
        places: actors.values().map(|actor| actor.get("position").map_or([0.0; 3], point)).collect(),
        leads: actors.values().map(|actor| 1 - actor.get("start").and_then(Value::as_integer).unwrap_or(1)).collect(),
        focal_length: camera["focal_length"].clone().try_into().expect("a focal length"),
        own_scene: Some(path),
        ..PeerShot::new(dancer.to_owned(), path_and_target, FRAMES)
    }
}

fn looks(folder: &Path, close_up: &PeerShot) {
    const VARIANTS: [(&str, &str); 4] = [
        ("the default look", ""),
        ("`clay`", "--look clay"),
        ("`pbr`", "--look pbr"),
        ("an ACES 2.0 view", "--set color.config=ocio://studio-config-latest"),
    ];
    let command = |index: usize| {
        PeerShot { extra_flags: VARIANTS[index / 2].1, ..close_up.clone() }.ours(folder, [1, FRAMES][index % 2])
    };
    let costs = medians_over::<{ 2 * VARIANTS.len() }>(MANY_ROUNDS, std::array::from_fn(command));
    let (costs, _) = costs.as_chunks();
    let [plain_one, plain_all] = costs[0];
    for ((name, _), &[one, all]) in VARIANTS.iter().zip(costs).skip(1) {
        let milliseconds = per_frame(one, all, FRAMES);
        println!(
            "    with {name}: {milliseconds:.0} ms, {:.2} default frames; {:+.2} s to the first frame",
            milliseconds / per_frame(plain_one, plain_all, FRAMES),
            one.seconds - plain_one.seconds
        );
    }
}
