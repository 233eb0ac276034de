//! CesiumMan at 1080p to PNG with the default look and a moving camera, beside three.js.

use crate::measure::{medians, per_frame};
use serde_json::json;
use std::path::Path;
use std::process::Command;

const FRAMES: usize = 48;

pub fn run(folder: &Path) {
    let model = crate::corpus("khronos/CesiumMan/CesiumMan.glb");
    let (from, to, target) = (json!([-1.5, 1.4, 4.2]), json!([2.5, 1.4, 3.7]), json!([0, 0.75, 0]));
    let shot =
        json!({ "size": [1920, 1080], "position": [from, to], "target": target, "focalLength": 50, "frames": FRAMES });
    let ours = |frames: usize| {
        let camera =
            format!("--set camera.position={{1={from},{FRAMES}={to},ease='linear'}} --set camera.target={target}");
        crate::sweatbox(
            folder,
            "render",
            &model,
            &format!("{camera} --adapter cpu --frames 1-{frames} -o ours.####.png"),
        )
    };
    let three = |frames: usize| {
        let mut node = Command::new("node");
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/three/render.js"));
        node.arg(&model).arg(shot.to_string()).arg(frames.to_string()).arg(folder);
        node
    };
    let [our_first, our_all, their_first, their_all] = medians([ours(1), ours(FRAMES), three(1), three(FRAMES)]);
    let (our_frame, their_frame) = (per_frame(our_first, our_all, FRAMES), per_frame(their_first, their_all, FRAMES));
    println!(
        "  sweatbox  {our_frame:6.1} ms a frame, first frame in {:.2} s, {:.0} MB",
        our_first.seconds, our_all.peak_megabytes
    );
    println!("  three.js  {their_frame:6.1} ms a frame, first frame in {:.2} s", their_first.seconds);
    println!("  sweatbox takes {:.2} of three.js's time a frame", our_frame / their_frame);
}
