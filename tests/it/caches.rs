//! What works on a mesh that has no joints: physics, holds, framing, exports and farms.

use crate::alembic_writer::{AlembicWriter, torus};
use crate::support::*;
use glam::{Quat, Vec3};
use std::path::PathBuf;
use sweatbox::{Picture, Scene, Shot};

const RADIUS: f32 = 0.4;
const THICKNESS: f32 = 0.15;

/// Writes a torus on frames 1 to `frames` at 24 fps, with each of its points moved by `moved(frame, point)`.
fn write_torus(folder: &Folder, frames: i32, moved: impl Fn(i32, Vec3) -> Vec3) -> PathBuf {
    let (points, corners) = torus(RADIUS, THICKNESS, [64, 48]);
    let mut abc = AlembicWriter::create(&folder.path("m.abc"));
    let sampling = abc.sampling(Some(1.0 / 24.0), &[1.0 / 24.0]);
    let samples = (1..=frames).map(|frame| points.iter().flat_map(|&point| moved(frame, point).to_array()).collect());
    let members = abc.quads(&corners, sampling, samples);
    let mesh = abc.schema("ring", "PolyMesh", members, Vec::new());
    abc.finish("", vec![mesh]);
    folder.path("m.abc")
}

/// Rests for 12 frames, flies for one second while it flips and wobbles, and rests again.
fn jump(frame: i32, point: Vec3) -> Vec3 {
    let seconds = ((frame - 12) as f32 / 24.0).clamp(0.0, 1.0);
    let squash = 1.0 + 0.2 * (std::f32::consts::TAU * seconds).sin();
    let body = Quat::from_rotation_z(std::f32::consts::PI * seconds) * (point * Vec3::new(squash, 1.0, 1.0 / squash));
    body + Vec3::new(seconds, THICKNESS + 9.81 / 2.0 * seconds * (1.0 - seconds), 0.0)
}

#[test]
fn a_cache_of_a_true_jump_gives_its_volume_its_contacts_and_gravity() {
    let folder = Folder::new();
    write_torus(&folder, 48, jump);
    let actor = folder.analyze("m.abc");
    assert_within(number(&actor["volume_m3"]), 2.0 * std::f32::consts::PI.powi(2) * RADIUS * THICKNESS.powi(2), 0.02);
    let [flight] = list(&actor["flights"]) else { panic!("{}", actor["flights"]) };
    assert_within(number(&flight["gravity"]), 9.81, 0.02);
    for row in list(&actor["frames"]) {
        let frame = number(&row["frame"]) as i32;
        assert_near(vector(&row["center_of_mass"]), jump(frame, Vec3::ZERO), 0.005);
        assert!(
            (11..=13).contains(&frame) || (35..=37).contains(&frame) || row["airborne"] == (12..36).contains(&frame)
        );
    }
    let apex = &actor["frames"][23];
    assert_within(vector(&apex["linear_momentum"]).x, number(&actor["mass_kg"]), 0.02);
    assert!(vector(&apex["angular_momentum"]).normalize().z > 0.99);
}

#[test]
fn a_cache_is_held_and_its_own_holds_are_detected_from_a_single_point() {
    let folder = Folder::new();
    let poses =
        |shot: &Shot| (1..=8).map(|frame| shot.frame(frame).unwrap().pose_frame("main").unwrap()).collect::<Vec<_>>();
    let file = write_torus(&folder, 8, |frame, point| point + Vec3::X * frame as f32);
    let held = shot(&file, &["actor.main.holds.on=3"]);
    assert_eq!(poses(&held), [1, 1, 1, 4, 4, 4, 7, 7]);
    assert_eq!(vertices(&held, 6), vertices(&shot(&file, &[]), 4));

    let twitching = torus(RADIUS, THICKNESS, [64, 48]).0[1001];
    write_torus(&folder, 8, |frame, point| point + Vec3::Y * 0.001 * f32::from(point == twitching && frame >= 6));
    assert_eq!(poses(&shot(&file, &["actor.main.holds.detect=true"])), [1, 1, 1, 1, 1, 6, 6, 6]);
}

#[test]
fn a_held_cache_sticks_to_a_moving_camera() {
    let folder = Folder::new();
    let file = write_torus(&folder, 8, |frame, point| point + Vec3::X * frame as f32 * 0.2);
    let shot = shot(file, &["actor.main.holds.on=4", "actor.main.holds.stick=camera", "camera.follow=main"]);
    let on_screen =
        |frame| glam::Vec2::from(shot.frame(frame).unwrap().project(vertices(&shot, frame)[0].into()).unwrap());
    assert!(vertices(&shot, 1)[0].distance(vertices(&shot, 4)[0]) > 0.1);
    assert!(on_screen(1).distance(on_screen(4)) < 0.01);
}

#[test]
fn a_cache_is_framed_whole_by_a_locked_camera_a_following_one_and_a_turntable() {
    let folder = Folder::new();
    let file = write_torus(&folder, 48, jump);
    let mut turntable = Scene::open(&file).unwrap();
    turntable.make_turntable().unwrap();
    turntable.set("turntable.pose", "20").unwrap();
    for shot in [shot(&file, &[]), shot(&file, &["camera.follow=main"]), Shot::new(&turntable).unwrap()] {
        let mut reach = 0.0_f32;
        for &number in shot.frames().as_slice().iter().step_by(5) {
            let frame = shot.frame(number).unwrap();
            for point in frame.vertices("main").unwrap() {
                let [x, y] = frame.project(point).unwrap();
                reach = reach.max((x / 960.0 - 1.0).abs()).max((y / 540.0 - 1.0).abs());
            }
        }
        assert!((0.5..1.0).contains(&reach), "{reach}");
    }
}

#[test]
fn a_baked_gltf_plays_the_cache_and_a_table_lists_only_the_files_nodes() {
    let folder = Folder::new();
    let file = write_torus(&folder, 48, jump);
    folder.run("export m.abc --frames 18-22 -o m.glb -o m.csv");
    let (cache, baked) = (shot(file, &[]), shot(folder.path("m.glb"), &[]));
    for frame in 18..=22 {
        for (found, wanted) in vertices(&baked, frame).into_iter().zip(vertices(&cache, frame)) {
            assert_near(found, wanted, 1e-5);
        }
    }
    assert_eq!(folder.text("m.csv").lines().count(), 1 + 5);
}

#[test]
fn what_needs_joints_says_so() {
    let folder = Folder::new();
    write_torus(&folder, 2, jump);
    for arguments in [
        "compare m.abc -o a.#.png",
        "check m.abc --set actor.main.rom=true",
        "check m.abc --set actor.main.ik.a.joint=hand_l --set actor.main.ik.a.target=0,0,0",
        "check m.abc --set actor.main.puppet=true",
        "check m.abc --set actor.main.pose.hand_l.rotation=0,0,0",
        "check m.abc --set actor.main.clip.file=builtin:arm",
        "check m.abc --set actor.main.shading=weights",
    ] {
        let message = folder.exits(2, arguments).1;
        assert!(message.contains("no joints"), "{arguments}: {message}");
    }
}

#[test]
fn a_chunk_equals_the_full_run_and_onion_skins_show() {
    let folder = Folder::new();
    write_torus(&folder, 24, jump);
    let render = "render m.abc --size 96x54 --set actor.main.holds.on=2";
    folder.run(&format!("{render} --overlay physics,onion,trails --frames 14-18 -o all.##.png"));
    folder.run(&format!("{render} --overlay physics,onion,trails --frames 18 -o one.##.png"));
    assert_eq!(folder.read("all.18.png"), folder.read("one.18.png"));
    folder.run(&format!("{render} --overlay physics,trails --frames 18 -o plain.##.png"));
    assert_ne!(Picture::open(folder.path("plain.18.png")).unwrap(), Picture::open(folder.path("one.18.png")).unwrap());
}

#[test]
fn a_bad_sample_fails_the_frame_that_reads_it_and_writes_nothing() {
    let folder = Folder::new();
    // The shot is too long for its framing to read every frame.
    write_torus(&folder, 500, |frame, point| if frame == 2 { Vec3::NAN } else { point * frame as f32 });
    folder.run("export m.abc --frames 1 -o a.#.obj");
    for command in ["export -o b.#.obj", "export -o b.glb", "render --size 32x18 -o b.#.png", "analyze -o b.json"] {
        folder.refuses(&format!("{command} m.abc --frames 2"), &["m.abc", "`/ring`", "0.083 s", "not a finite number"]);
    }
    assert_eq!(folder.names(""), ["a.1.obj", "m.abc"]);
}

#[test]
fn a_cache_that_is_overwritten_under_a_shot_is_an_error_and_a_renamed_one_is_not_mixed_in() {
    let folder = Folder::new();
    let file = write_torus(&folder, 8, |frame, point| point + Vec3::X * frame as f32);
    let open = shot(&file, &[]);
    let before = vertices(&open, 1);
    std::fs::rename(&file, folder.path("old.abc")).unwrap();
    write_torus(&folder, 8, |_, point| point);
    (2..=8).for_each(|frame| drop(vertices(&open, frame)));
    assert_eq!(vertices(&open, 1), before);
    folder.write("old.abc", "Ogawa");
    let error = open.frame(4).unwrap_err();
    assert_eq!(error.kind(), sweatbox::ErrorKind::Machine);
    assert_contains(&error.to_string(), &["m.abc", "overwritten"]);
}
