//! Cut and corrupted files give an error or a picture, never a panic or a hang.

use crate::support::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use std::sync::LazyLock;
use sweatbox::{Cut, ErrorKind, Scene, Shot};

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(24), failure_persistence: None, ..Config::default() }
}

const FULL_SCENE: &str = r#"
shot = { frames = "1-8", fps = 24, handles = 1, cuts = { 4 = "near" }, timecode = "01:00:00:00" }
cameras.near = { follow = "a", smoothing = 0.2, distance = 2, film_back = [36, 24], shift = [0, 0.1] }
light.key = { position = [1, 2, 3], cone = 40, intensity = { 1 = 0.5, 5 = 1, ease = "bezier" } }
stage = { floor_slope = [1, 2], exposure = 1 }
arc.a = { from = [0, 1, 0], velocity = [1, 2, 0], frames = [4, 9] }
actor.ball = { model = "builtin:ball", attach = { 1 = "a.hand", 5 = false }, holds.ranges = { "1-4" = [2, 1] } }
[actor.a]
model = "builtin:arm"
start = 2
unit = 1.5
twist = 2
holds.per_second = 12
pose.forearm.twist = { 1 = 0, 6 = 90 }
ik.reach = { joint = "hand", target = [0.3, 0.2, 0], weight = 0.5 }
joints.forearm = { bend = [0, 120], stiffness = 2 }
overlay = ["trails", "onion"]
trails.frames = 3
onion.before = 1
"#;

static SAMPLES: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let scene = "shot.frames = '1-9'\ncamera = { position = { 1 = [0, 1, 5], 9 = [2, 1, 4] }, focal_length = 35 }\n\
                 [actor.a]\nmodel = 'builtin:arm'\nscale = 2\nholds = { on = 2, stick = 'camera' }\nclip = [{ loop = 2, speed = 3 }, { fade = 4, trim = '2-7' }]";
    let arm = format!("#usda 1.0\n{}", crate::usd::skel::arm("", crate::usd::skel::WEIGHTS));
    let mut gltf = crate::gltf::rigged();
    let data = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, &gltf.binary);
    gltf.json["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{data}").into();
    vec![
        ("a.gltf", gltf.json.to_string().into()),
        ("b.toml", FULL_SCENE.into()),
        ("a.abc", crate::alembic::sample()),
        ("a.edl", crate::timelines::EDL.into()),
        ("a.otio", crate::timelines::sample().into()),
        ("a.usd", crate::usd::BINARY.into()),
        ("b.usd", std::fs::read(project("scenes/published.usda")).unwrap()),
        ("c.usd", arm.into()),
        ("a.glb", crate::gltf::rigged().glb()),
        ("b.glb", crate::compressed::packed("KHR_meshopt_compression").glb()),
        ("a.bvh", crate::bvh::CHAIN.into()),
        ("b.bvh", crate::bvh::person(0.01, 1, |name| name.replace("Foot", "Paw")).into()),
        ("a.fbx", crate::fbx::stepping().into()),
        ("a.obj", crate::fbx::WALL_OBJ.into()),
        ("a.toml", scene.into()),
    ]
});

/// Lists a timeline's cut, or draws a shot's first frame.
fn read(name: &str, bytes: &[u8]) -> sweatbox::Result<()> {
    let folder = Folder::new();
    let file = folder.write(name, bytes);
    if Cut::is_timeline(&file) {
        let cut = Cut::new([file]).rate("24".parse()?).shots("missing/{clip}.toml").placeholders(true);
        cut.inspect()?;
        return cut.frames("1".parse()?).set("output.size", "16x16").output(folder.path("a.gif")).render().map(drop);
    }
    let mut scene = Scene::open(file)?;
    scene.set("output.size", "16x16")?;
    let shot = Shot::new(&scene)?;
    let first = shot.frames().as_slice()[0];
    shot.frame(first)?;
    assert_eq!(render(&shot, first).size(), [16, 16]);
    Ok(())
}

fn survives(name: &str, bytes: &[u8]) {
    if let Err(error) = read(name, bytes) {
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(name), "{error}");
    }
}

/// The fuzzer starts from the files that this leaves.
#[test]
fn the_samples_are_good_files() {
    let seeds = project("target/fuzz/seeds");
    std::fs::create_dir_all(&seeds).unwrap();
    for (name, bytes) in SAMPLES.iter() {
        read(name, bytes).unwrap();
        std::fs::write(seeds.join(name), bytes).unwrap();
    }
}

proptest! {
    #![proptest_config(seeded(800))]

    #[test]
    fn cut_anywhere(sample: Index, at: Index) {
        let (name, bytes) = sample.get(&SAMPLES).clone();
        survives(name, &bytes[..at.index(bytes.len())]);
    }

    #[test]
    fn bytes_overwritten(sample: Index, changes in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        let (name, mut bytes) = sample.get(&SAMPLES).clone();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        survives(name, &bytes);
    }

    /// Most of these still parse, and so reach the checks behind the parser.
    #[test]
    fn digits_changed(sample: Index, changes in prop::collection::vec(any::<(Index, Index)>(), 1..4)) {
        let (name, mut bytes) = sample.get(&SAMPLES).clone();
        let digits: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).collect();
        changes.into_iter().for_each(|(at, digit)| bytes[*at.get(&digits)] = *digit.get(b"0001239e-"));
        survives(name, &bytes);
    }
}
