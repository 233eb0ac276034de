//! Tests of each finding on either side of its threshold, and of walks over ground that is not level.

use crate::support::*;
use glam::{Vec3, vec3};
use serde_json::Value;
use std::fmt::Write;

const STANDING: &str = "builtin:mannequin --clip false --set shot.frames=1-30";

fn size() -> f32 {
    number(&Folder::new().analyze(STANDING)["size_m"])
}

/// Checks that a fault of 90% of `limit` passes, and that one of 110% is found and measured. Gives that finding.
#[track_caller]
fn assert_threshold(kind: &str, limit: f32, analyze: impl Fn(f32) -> Value) -> Value {
    assert_eq!(kinds(&analyze(0.9 * limit)), [""; 0]);
    let actor = analyze(1.1 * limit);
    assert_eq!(kinds(&actor), [kind]);
    let finding = actor["findings"][0].clone();
    assert_within(number(&finding["figure"]), 1.1 * limit, 0.03);
    assert_within(number(&finding["limit"]), limit, 1e-3);
    assert_eq!((&finding["severity"], &finding["unit"]), (&"minor".into(), &"m".into()));
    finding
}

/// The mannequin at rest, moved along x by `shift` on each frame.
fn shifted(shift: impl Fn(i32) -> f32) -> Value {
    let keys: Vec<String> = (1..=30).map(|frame| format!("{frame}=[{},0,0]", shift(frame))).collect();
    Folder::new().analyze(&format!("{STANDING} --set actor.main.position={{{}}}", keys.join(",")))
}

#[test]
fn a_body_above_a_given_floor_hovers_and_one_below_it_penetrates() {
    let folder = Folder::new();
    let over_floor = |height: f32| folder.analyze(&format!("{STANDING} --set stage.floor_height={}", -height));
    assert_threshold("hovering", 0.04 * size(), over_floor);
    assert_threshold("penetration", 0.04 * size(), |depth| over_floor(-depth));
    assert_eq!(over_floor(0.5)["findings"][0]["severity"], "major");
    assert!(kinds(&folder.analyze(&format!("{STANDING} --set actor.main.position=0,0.5,0"))).is_empty());
}

#[test]
fn a_hand_in_a_wall_penetrates() {
    let folder = Folder::new();
    let reach =
        vertices(&shot("builtin:mannequin", &["actor.main.clip=false"]), 1).iter().fold(0.0, |x, at| at.x.max(x));
    let finding = assert_threshold("penetration", 0.04 * size(), |depth| {
        let x = reach - depth;
        folder.write("wall.obj", format!("v {x} 0 -3\nv {x} 3 -3\nv {x} 3 3\nv {x} 0 3\nf 1 2 3 4\n"));
        let actors =
            "actor.a = { model = 'builtin:mannequin', clip = false }\nactor.wall = { model = 'wall.obj', set = true }";
        folder.write("a.toml", format!("shot.frames = '1-10'\n{actors}"));
        folder.analyze("a.toml")
    });
    assert_contains(finding["message"].as_str().unwrap(), &["`hand_l`"]);
}

#[test]
fn a_jump_of_one_frame_is_a_pop() {
    let finding = assert_threshold("pop", 0.025 * size(), |jump| shifted(|frame| if frame == 12 { jump } else { 0.0 }));
    assert_eq!((&finding["first"], &finding["last"]), (&12.into(), &12.into()));
}

#[test]
fn a_tremble_is_jitter() {
    // The sixth difference of ±a is 64 a. That of white noise of size s is s √924.
    let amplitude = |noise: f32| noise * 924.0_f32.sqrt() / 64.0;
    let tremble = |noise: f32| shifted(|frame| if frame % 2 == 0 { amplitude(noise) } else { -amplitude(noise) });
    assert_threshold("jitter", 0.004 * size(), tremble);
}

#[test]
fn sticking_that_drags_a_planted_foot_is_a_slip() {
    let folder = Folder::new();
    // On 3s, a stuck pose travels with the camera for two frames.
    let dragged = |slip: f32| {
        let end = slip / 2.0 * 29.0;
        let keyed = |y: f32, z: f32| format!("{{ 1 = [0, {y}, {z}], 30 = [{end}, {y}, {z}], ease = 'linear' }}");
        let camera = format!("[camera]\nposition = {}\ntarget = {}", keyed(1.0, 8.0), keyed(1.0, 0.0));
        let actor = "[actor.a]\nmodel = 'builtin:mannequin'\nclip = false\nholds = { on = 3, stick = 'camera' }";
        folder.write("a.toml", format!("shot.frames = '1-30'\n{camera}\n{actor}"));
        folder.analyze("a.toml")
    };
    assert_threshold("slip", 0.03 * size(), dragged);
}

#[test]
fn a_clip_that_never_plays_in_the_shot_is_static() {
    let folder = Folder::new();
    let starting = |start: i32| {
        folder
            .analyze(&format!("builtin:mannequin --clip jump --set shot.frames=101-120 --set actor.main.start={start}"))
    };
    // The clip has 57 frames.
    for (start, wanted) in [(45, vec!["static"]), (46, vec![]), (119, vec![]), (120, vec!["static"])] {
        assert_eq!(kinds(&starting(start)), wanted, "{start}");
    }
}

#[test]
fn a_body_that_glides_through_the_air_hovers_and_does_not_slide() {
    let path = "{1=[0,0,0],10=[0,0,0],18=[0,1,0.5],42=[0,1,2],50=[0,0,2.5],60=[0,0,2.5]}";
    let actor = Folder::new().analyze(&format!("builtin:mannequin --clip false --set actor.main.position={path}"));
    assert!(kinds(&actor).contains(&"hovering") && !kinds(&actor).contains(&"foot-slide"), "{:?}", kinds(&actor));
}

const TREAD: f32 = 0.34;

/// Writes a walk of eight steps along z that gains `rise` with each, on a stair or a slope.
fn climb(rise: f32, is_stair: bool) -> Folder {
    const FRAMES_A_STEP: f32 = 14.0;
    let mut outline = vec![(-3.0, if is_stair { 0.0 } else { -3.0 * rise / TREAD })];
    for step in (1..=12).map(|step| step as f32) {
        let nosing = step * TREAD - 0.1;
        if is_stair {
            outline.extend([(nosing, (step - 1.0) * rise), (nosing, step * rise)]);
        } else {
            outline.push((step * TREAD, step * rise));
        }
    }
    let mut ground: String = outline.iter().map(|(z, y)| format!("v -3 {y} {z}\nv 3 {y} {z}\n")).collect();
    for first in (1..2 * outline.len() - 2).step_by(2) {
        writeln!(ground, "f {first} {} {} {}", first + 2, first + 3, first + 1).unwrap();
    }

    let stride = vec3(0.0, rise, TREAD);
    let keys = |place: &dyn Fn(f32) -> Vec3| {
        let key = |frame: i32| format!("{frame} = {:?}", place(frame as f32 / FRAMES_A_STEP).to_array());
        format!("{{ {} }}", (0..=112).map(key).collect::<Vec<_>>().join(", "))
    };
    let ease = |share: f32| share.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * share.clamp(0.0, 1.0));
    let rest = shot("builtin:mannequin", &["actor.main.clip=false"]);
    let pitch = if is_stair { 0.0 } else { -(rise / TREAD).atan().to_degrees() };
    let body = keys(&|steps| stride * (steps + 0.6) - Vec3::Y * (0.05 + 0.6 * rise));
    let mut scene =
        "actor.ground = { model = 'ground.obj', set = true }\n[actor.a]\nmodel = 'builtin:mannequin'\n".to_owned();
    writeln!(scene, "clip = false\nposition = {body}").unwrap();
    for (foot, lag) in [("foot_l", 0.0), ("foot_r", 1.0)] {
        let target = keys(&|steps| {
            let strides = ((steps - lag) / 2.0).floor();
            let swing = ((steps - lag - 2.0 * strides) / 0.8).min(1.0);
            // The foot rises before it goes forwards, to clear the step between.
            let moved = stride * vec3(0.0, ease(1.6 * swing), ease(swing));
            let lift = Vec3::Y * 0.06 * (std::f32::consts::PI * swing).sin().powi(2);
            joint(&rest, 1, foot) + stride * (2.0 * strides + lag) + 2.0 * moved + lift
        });
        writeln!(scene, "joints.{foot}.bend = [-90, 90]").unwrap();
        writeln!(scene, "ik.{foot} = {{ joint = '{foot}', target = {target}, orientation = [{pitch}, 0, 0] }}")
            .unwrap();
    }
    let folder = Folder::new();
    folder.write("ground.obj", ground);
    folder.write("a.toml", scene);
    folder
}

#[test]
fn a_walk_up_a_slope_or_a_stair_has_no_findings_until_the_ground_is_moved() {
    for (rise, is_stair) in [(0.09, false), (0.16, true)] {
        let folder = climb(rise, is_stair);
        let actor = folder.analyze("a.toml");
        assert_eq!(actor["findings"], serde_json::json!([]), "{is_stair}");
        assert_eq!(actor["flights"], serde_json::json!([]), "{is_stair}");
        for (height, wanted) in [(-0.15, "hovering"), (0.12, "penetration")] {
            let actor = folder.analyze(&format!("a.toml --set actor.ground.position=0,{height},0"));
            assert!(kinds(&actor).contains(&wanted), "{is_stair}: {:?}", kinds(&actor));
        }
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn pops_and_jitter_are_found_in_real_captures_at_any_rate() {
    let folder = Folder::new();
    for name in ["02_01_walk", "09_01_run", "02_04_jump_balance"] {
        let text = std::fs::read_to_string(corpus(&format!("bvh/cmu/{name}.bvh"))).unwrap();
        let (head, motion) = text.split_at(text.find("Frame Time").unwrap());
        let joints: Vec<&str> = head.lines().filter_map(|line| line.trim().strip_prefix("JOINT ")).collect();
        let shoulder = 6 + 3 * joints.iter().position(|&joint| joint == "LeftArm").unwrap();
        let mut noise = seeded(1);
        let pop: Vec<f32> = (0..1000).map(|sample| if sample == 60 { 25.0 } else { 0.0 }).collect();
        let jitter: Vec<f32> = (0..1000).map(|_| 8.0 * noise()).collect();
        for (kind, degrees) in [("pop", pop), ("jitter", jitter)] {
            let mut lines = motion.lines();
            let mut planted = format!("{head}{}\n", lines.next().unwrap());
            for (line, degrees) in lines.zip(degrees) {
                let mut values: Vec<f32> = line.split_whitespace().map(|word| word.parse().unwrap()).collect();
                values[shoulder] += degrees;
                writeln!(planted, "{}", values.iter().map(f32::to_string).collect::<Vec<_>>().join(" ")).unwrap();
            }
            folder.write("a.bvh", planted);
            for fps in [120, 24] {
                let actor = folder.analyze(&format!("a.bvh --fps {fps} --set actor.main.unit=0.056444"));
                assert!(kinds(&actor).contains(&kind), "{name} at {fps}: {kind} is not in {:?}", kinds(&actor));
            }
        }
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn a_captures_t_pose_stays_out_of_the_default_range_at_any_rate() {
    let walk = corpus("bvh/cmu/02_01_walk.bvh");
    for fps in ["shot.fps=24", "shot.fps=30", "shot.fps=120"] {
        let shot = shot(&walk, &[fps, "actor.main.unit=0.056444"]);
        let first = shot.frames().as_slice()[0];
        assert!(joint(&shot, first, "LeftHand").distance(joint(&shot, first, "RightHand")) < 0.8, "{fps}");
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn a_jump_is_judged_even_if_a_pointed_toe_stays_near_the_ground() {
    let folder = Folder::new();
    folder.write("a.glb", std::fs::read(corpus("characters/KayKit-Knight/Knight.glb")).unwrap());
    for (clip, wanted) in [("Jump_Full_Long", "floaty"), ("Jump_Full_Short", "heavy")] {
        assert!(kinds(&folder.analyze(&format!("a.glb --clip {clip}"))).contains(&wanted), "{clip}");
    }
}

#[test]
fn a_run_that_travels_is_no_in_place_cycle() {
    for fps in [24, 30, 60] {
        let actor = Folder::new().analyze(&format!("builtin:mannequin --clip run --fps {fps}"));
        assert!(actor["in_place"] == false && kinds(&actor).is_empty(), "{fps}: {:?}", kinds(&actor));
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn an_in_place_cycle_does_not_hide_the_fault_that_follows_it() {
    let folder = Folder::new();
    let model = corpus("characters/Mesh2Motion-human/human-addon-animations.glb");
    let clips = "[{ name = 'Run Anime', loop = 8 }, { name = 'Backflip', speed = 0.5 }]";
    folder.write("a.toml", format!("[actor.a]\nmodel = {model:?}\nclip = {clips}"));
    let actor = folder.analyze("a.toml");
    assert!(kinds(&actor).contains(&"floaty") && actor["in_place"] == false, "{:?}", kinds(&actor));
}
