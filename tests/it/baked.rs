//! Baked glTF exports are valid, and give the same vertices when they are read back.

use crate::support::*;
use std::path::Path;
use sweatbox::{Job, Shot};

/// Runs Khronos's glTF validator.
#[track_caller]
pub fn assert_valid(glb: &Path) {
    let output = std::process::Command::new("node")
        .arg(project("tests/validate.js"))
        .arg(glb)
        .output()
        .expect("node, which scripts/test installs");
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

/// Exports a shot and compares what is read back. Its only actor must be `main`, with all its parts visible.
#[track_caller]
pub fn assert_round_trip(original: &Shot) {
    let folder = Folder::new();
    Job::new(original).output(folder.path("a.glb")).export().unwrap();
    assert_valid(&folder.path("a.glb"));
    let read_back = shot(folder.path("a.glb"), &[]);
    assert_eq!((read_back.frames(), read_back.rate()), (original.frames(), original.rate()));
    for &frame in original.frames().as_slice().iter().step_by(7) {
        let ours = vertices(original, frame);
        let theirs = vertices(&read_back, frame);
        assert_eq!(ours.len(), theirs.len());
        for (ours, theirs) in ours.into_iter().zip(theirs) {
            assert_near(theirs, ours, 1e-4 * (1.0 + ours.length()));
        }
    }
}

#[test]
fn holds_sticking_loops_and_placement_all_survive() {
    let keys = [
        "shot={ frames = '1001-1040', fps = 23.976 }",
        "camera.azimuth={ 1001 = 0, 1040 = 90 }",
        "actor.main={ model = 'builtin:mannequin', start = 990, clip = { name = 'run', loop = true }, scale = [1, 1.2, 1], rotation = [0, 40, 0] }",
        "actor.main.holds={ on = 3, stick = 'camera' }",
    ];
    assert_round_trip(&shot("builtin:mannequin", &keys));
    assert_round_trip(&shot("builtin:arm", &[]));
    assert_round_trip(&crate::gltf::bake(&crate::gltf::rigged(), &["actor.main.clip=1", "actor.main.up=z"]));
}

#[test]
fn what_gltf_cannot_store_gets_a_warning() {
    let (_, log) = Folder::new().exits(0, "export builtin:arm --skinning dqs --set shot.frames=-2-5 -o a.glb");
    assert_contains(&log, &["linear skinning only", "frame -2 becomes frame 0"]);
}
