//! A frame is a pure function of the scene and its number, however a farm cuts, kills and resumes the work.

use crate::support::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::process::{Child, Stdio};
use std::time::Duration;

/// A property test runner that draws the same cases every time.
fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    })
}

#[test]
fn random_chunks_in_random_order_on_any_threads_give_the_same_bytes() {
    let folder = Folder::new();
    folder.write("scene.toml", include_str!("everything.toml"));
    for frame in -3..=44 {
        folder.write(
            &format!("bg.{frame}.png"),
            crate::pictures::png(16, 9, |x, y| [8 * x as u8, 9 * y as u8, 100 + frame as u8 % 100, 255]),
        );
    }
    folder.run("render scene.toml -o whole/a.####.png");
    let names = folder.names("whole");
    assert_eq!(names.len(), 48);
    // Each frame gets one of five chunks. A chunk is either a run of frames, or frames scattered over the shot.
    let owners = prop::collection::vec(0..5_usize, 48).prop_flat_map(|mut scattered| {
        let anywhere = scattered.clone();
        scattered.sort_unstable();
        prop_oneof![Just(scattered), Just(anywhere)]
    });
    let chunks = (owners, Just(vec![0, 1, 2, 3, 4]).prop_shuffle(), prop::array::uniform5(1..=5_usize));
    let result = runner(2).run(&chunks, |(owners, order, threads)| {
        for chunk in order {
            let frames: Vec<String> = (-3..=44)
                .zip(&owners)
                .filter(|(_, owner)| **owner == chunk)
                .map(|(frame, _)| frame.to_string())
                .collect();
            if !frames.is_empty() {
                folder.run(&format!(
                    "render scene.toml --frames {} --threads {} -o cut/a.####.png",
                    frames.join(","),
                    threads[chunk]
                ));
            }
        }
        for name in &names {
            prop_assert!(folder.read(&format!("whole/{name}")) == folder.read(&format!("cut/{name}")), "{name}");
        }
        std::fs::remove_dir_all(folder.path("cut")).unwrap();
        Ok(())
    });
    result.unwrap();
}

/// Keys of an actor that are baked over the shot, or kept between frames. No two set the same key.
const FEATURES: [&str; 16] = [
    "ik.a = { joint = 'hand_l', target = [0.2, 1.2, 0.3] }\nik.b = { joint = 'foot_l', target = [0.25, 0.4, 0.1] }\n\
     ik.c = { balance = true }",
    "ik.far = { joint = 'hand_r', target = [-3, 3, 0] }",
    "ik.look = { joint = 'head', look_at = 'ball' }",
    "ik.feet = { pin_feet = true }",
    "puppet.ragdoll = 2",
    "puppet.wind = [4, 0, 0]",
    "holds.on = 3",
    "holds.stick = 'camera'",
    "shape.coefficients = { 1 = [1, -1], 8 = [-1, 1] }",
    "method = 'dqs+twist'",
    "against = 'lbs'\nshading = 'difference'",
    "overlay = ['physics', 'trails', 'onion', 'ik']",
    "correct = { path = 'arc', ghost = true }",
    "rotation = { 3 = [0, 0, 0], 6 = [0, 40, 0] }",
    "attach = { 1 = false, 3 = 'ball', 7 = false }\nmass.with_carrier = true",
    "ik.touch = { joint = 'hand_r', target = 'ball' }",
];

/// Each actor is its clip and its features. The camera and the ball move.
fn generated_scene(actors: &[(&str, Vec<&str>)]) -> String {
    let mut scene = String::from(
        "shot.frames = '1-8'\noutput = { size = [240, 136], depth = true }\ncamera.azimuth = { 1 = -10, 8 = 10 }\n\
         actor.ball = { model = 'builtin:ball', position = { 1 = [-1, 1, 1], 8 = [1, 1, 1] } }\n\
         actor.hat = { model = 'builtin:ball', attach = { 1 = 'a0.head', 6 = 'a1.head' }, holds.like = 'a2' }\n",
    );
    for (index, (clip, features)) in actors.iter().enumerate() {
        let place = format!("position = [{}, 0, {}]", index % 4, -(index as i32) / 4);
        scene += &format!("[actor.a{index}]\nmodel = 'builtin:mannequin'\nclip = {clip}\n{place}\n");
        scene += &(features.join("\n") + "\n");
    }
    scene
}

#[test]
fn any_mix_of_features_on_still_and_moving_actors_gives_the_same_frames_in_a_chunk() {
    let check = |actors: &[(&str, Vec<&str>)]| {
        let folder = Folder::new();
        let scene = generated_scene(actors);
        folder.write("scene.toml", &scene);
        // The depth in an EXR shows a difference that is far smaller than a pixel.
        folder.run("render scene.toml -o whole/a.#.exr");
        folder.run("render scene.toml --frames 5,8 -o cut/a.#.exr");
        for name in folder.names("cut") {
            assert!(folder.read(&format!("cut/{name}")) == folder.read(&format!("whole/{name}")), "{name}:\n{scene}");
        }
    };
    check(&FEATURES.map(|feature| ("false", vec![feature])));
    let clips = prop::sample::select(vec!["false", "{ name = 'walk', trim = '5-5' }", "'jump'"]);
    let actors = prop::collection::vec((clips, prop::sample::subsequence(FEATURES.to_vec(), 2..=4)), 3);
    let result = runner(4).run(&actors, |actors| {
        check(&actors);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn a_frame_alone_equals_that_frame_of_a_full_run() {
    for (scene, flags, frames) in [
        ("props", "", [1, 20, 49]),
        ("turntable", "--set turntable.length=4", [1, 6, 12]),
        ("two_hander", "--overlay physics,exposure --set burn_in.mask=2.39", [1002, 1024, 1048]),
    ] {
        let folder = Folder::new();
        folder.write("scene.toml", std::fs::read(project(&format!("scenes/{scene}.toml"))).unwrap());
        let render = format!("render scene.toml --size 240x136 {flags}");
        folder.run(&format!("{render} -o all/a.####.png"));
        for frame in frames {
            folder.run(&format!("{render} --frames {frame} -o one.png"));
            assert!(folder.read("one.png") == folder.read(&format!("all/a.{frame:04}.png")), "{scene}, frame {frame}");
        }
    }
}

/// Starts a run, and returns once it has written a frame.
fn start(folder: &Folder, arguments: &str) -> Child {
    let count = || folder.names("out").iter().filter(|name| !name.starts_with('.')).count();
    let before = count();
    let mut child = std::process::Command::new(env!("CARGO_BIN_EXE_sweatbox"))
        .current_dir(folder.path(""))
        .args(arguments.split(' '))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while count() == before && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

#[test]
fn fifty_kills_and_resumes_leave_no_damaged_or_missing_frame() {
    let folder = Folder::new();
    let render = "render builtin:arm --size 96x54 --set actor.main.clip.loop=true --set shot.frames=1-100000";
    let result = runner(50).run(&(0..12_000_u64), |microseconds| {
        let mut child = start(&folder, &format!("{render} --resume -o out/a.####.png"));
        std::thread::sleep(Duration::from_micros(microseconds));
        prop_assert!(child.try_wait().unwrap().is_none(), "the render stopped by itself");
        child.kill().unwrap();
        child.wait().unwrap();
        for name in folder.names("out").iter().filter(|name| !name.starts_with('.')) {
            prop_assert!(sweatbox::Picture::open(folder.path(&format!("out/{name}"))).is_ok(), "{name}");
        }
        Ok(())
    });
    result.unwrap();
    let render = format!("{render} --frames 1-{}", folder.names("out").len() + 20);
    folder.run(&format!("{render} --resume -o out/a.####.png"));
    folder.run(&format!("{render} -o whole/a.####.png"));
    assert_eq!(folder.names("out"), folder.names("whole"));
    assert!(
        folder
            .names("out")
            .iter()
            .all(|name| folder.read(&format!("out/{name}")) == folder.read(&format!("whole/{name}")))
    );
}

#[test]
#[cfg(unix)]
fn interrupts_stop_a_run_and_leave_only_finished_frames() {
    use std::os::unix::process::ExitStatusExt;
    for signal in [2, 15] {
        let folder = Folder::new();
        let mut child =
            start(&folder, "render builtin:arm --size 96x54 --set shot.frames=1-100000 -o out/a.####.png -o out/a.gif");
        assert!(
            std::process::Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert!(folder.names("out").iter().all(|name| name.ends_with(".png")), "{:?}", folder.names("out"));
    }
}

/// A lock would keep FFmpeg out on SMB, and tells other nodes nothing on some NFS mounts.
#[test]
#[cfg(target_os = "linux")]
fn a_live_writers_file_has_no_lock_and_stays_until_the_writer_is_gone() {
    let folder = Folder::new();
    let render = "render builtin:arm --size 96x54 --set shot.frames=1-100000 -o out/a.gif";
    let mut writer = start(&folder, &format!("{render} -o out/a.####.png"));
    let unfinished = || folder.names("out").into_iter().filter(|name| name.starts_with(".a.gif")).collect::<Vec<_>>();
    let live = unfinished();
    let lock = std::fs::File::open(folder.path(&format!("out/{}", live[0]))).unwrap().try_lock();
    let second_run = folder.command(&format!("{render} --frames 1")).ok();
    let kept = unfinished();
    writer.kill().unwrap();
    writer.wait().unwrap();
    assert!(lock.is_ok() && second_run.is_ok());
    assert_eq!(kept, live);
    folder.run(&format!("{render} --frames 1"));
    assert_eq!(unfinished(), [""; 0]);
}

#[test]
fn two_runs_of_the_same_frames_do_no_harm() {
    let folder = Folder::new();
    let render = "render builtin:arm --size 96x54 --set shot.frames=1-150";
    let mut first = start(&folder, &format!("{render} -o out/a.####.png"));
    folder.run(&format!("{render} --resume -o out/a.####.png"));
    assert!(first.wait().unwrap().success());
    folder.run(&format!("{render} -o whole/a.####.png"));
    assert_eq!(folder.names("out"), folder.names("whole"));
    folder.run("diff out/a.####.png whole/a.####.png --tolerance 0 --max-bad-pixels 0");
}
