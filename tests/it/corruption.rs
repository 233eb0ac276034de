//! Cut and corrupted files give an error or a picture, never a panic or a hang.

use crate::support::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use sweatbox::{ErrorKind, Scene, Shot};

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(24), failure_persistence: None, ..Config::default() }
}

fn samples() -> [(&'static str, Vec<u8>); 7] {
    let scene = "shot.frames = '1-9'\ncamera = { position = { 1 = [0, 1, 5], 9 = [2, 1, 4] }, focal_length = 35 }\n\
                 [actor.a]\nmodel = 'builtin:arm'\nscale = 2\nholds = { on = 2, stick = 'camera' }\nclip = [{ loop = 2, speed = 3 }, { fade = 4, trim = '2-7' }]";
    [
        ("a.glb", crate::gltf::rigged().glb()),
        ("b.glb", crate::compressed::packed("KHR_meshopt_compression").glb()),
        ("a.bvh", crate::bvh::CHAIN.into()),
        ("b.bvh", crate::bvh::person(0.01, 1, |name| name.replace("Foot", "Paw")).into()),
        ("a.fbx", crate::fbx::stepping().into()),
        ("a.obj", crate::fbx::WALL_OBJ.into()),
        ("a.toml", scene.into()),
    ]
}

fn survives(name: &str, bytes: &[u8]) {
    let folder = Folder::new();
    let baked = Scene::open(folder.write(name, bytes))
        .and_then(|mut scene| scene.set("output.size", "16x16").and_then(|()| Shot::new(&scene)));
    match baked {
        Ok(shot) => assert_eq!(render(&shot, shot.frames().as_slice()[0]).size(), [16, 16]),
        Err(error) => assert!(error.kind() == ErrorKind::Input && error.to_string().contains(name), "{error}"),
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn cut_anywhere(sample: Index, at: Index) {
        let (name, bytes) = sample.get(&samples()).clone();
        survives(name, &bytes[..at.index(bytes.len())]);
    }

    #[test]
    fn bytes_overwritten(sample: Index, changes in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        let (name, mut bytes) = sample.get(&samples()).clone();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        survives(name, &bytes);
    }

    /// Most of these still parse, and so reach the checks behind the parser.
    #[test]
    fn digits_changed(sample: Index, changes in prop::collection::vec(any::<(Index, Index)>(), 1..4)) {
        let (name, mut bytes) = sample.get(&samples()).clone();
        let digits: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).collect();
        changes.into_iter().for_each(|(at, digit)| bytes[*at.get(&digits)] = *digit.get(b"0001239e-"));
        survives(name, &bytes);
    }
}
