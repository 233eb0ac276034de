//! Trims, loops and sequences, and clips from other files.

use crate::bvh::person;
use crate::gltf::{bake, rigged, slider};
use crate::support::*;
use sweatbox::Shot;

fn slid(shot: &Shot, frames: [i32; 4]) -> [f32; 4] {
    frames.map(|frame| (joint(shot, frame, "slider").x * 1000.0).round() / 1000.0)
}

#[test]
fn a_loop_has_no_pause_and_gathers_root_motion() {
    let looped = |table: &str| bake(&slider(), &[&format!("actor.main.clip={table}"), "shot.frames=0-70"]);
    assert_eq!(slid(&looped("{ loop = true }"), [3, 25, 26, 66]), [-2.0, 20.0, 21.0, 61.0]);
    assert_eq!(slid(&looped("{ loop = true, root_motion = false }"), [24, 25, 26, 66]), [19.0, 0.0, 1.0, 1.0]);
    assert_eq!(slid(&looped("{ loop = 2 }"), [3, 26, 45, 66]), [0.0, 21.0, 40.0, 40.0]);
}

#[test]
fn trim_and_speed_set_the_default_range() {
    let shot = bake(&slider(), &["actor.main.clip={ trim = '10-20', speed = 0.5 }"]);
    assert_eq!((shot.frames().to_string(), slid(&shot, [10, 11, 20, 30])), ("10-30".into(), [5.0, 5.5, 10.0, 15.0]));
}

#[test]
fn a_sequence_goes_on_from_where_the_last_clip_ended_without_a_pop() {
    let shot = shot("builtin:mannequin", &["actor.main.clip=['walk', { name = 'run', fade = 8 }]"]);
    assert_eq!(shot.frames().to_string(), "1-73");
    let steps: Vec<f32> =
        (1..73).map(|frame| joint(&shot, frame + 1, "pelvis").z - joint(&shot, frame, "pelvis").z).collect();
    assert!(steps.iter().all(|step| (0.03..0.19).contains(step)) && steps[5] < 0.06 && steps[65] > 0.12, "{steps:?}");
}

#[test]
fn the_same_rig_matches_by_name_across_namespaces_and_lists_what_is_left() {
    let (folder, mut motion) = (Folder::new(), rigged());
    motion.json["nodes"][1]["name"] = "mixamorig:Root".into();
    motion.json["nodes"][2]["name"] = "mixamorig:tip".into();
    let clip = format!("actor.main.clip.file={}", folder.write("motion.glb", motion.glb()).display());
    let borrowed = bake(&rigged(), &[&clip]);
    assert_near(vertices(&borrowed, 3)[0], vertices(&bake(&rigged(), &[]), 3)[0], 1e-4);

    motion.json["nodes"][2]["name"] = "other".into();
    folder.write("motion.glb", motion.glb());
    assert_contains(&warnings(&bake(&rigged(), &[&clip])), &["`other`", "`actor.main.clip.map`"]);
    assert_near(
        vertices(&bake(&rigged(), &[&clip, "actor.main.clip.map.tip=other"]), 3)[0],
        vertices(&borrowed, 3)[0],
        1e-4,
    );
}

#[test]
fn a_t_posed_giant_in_centimetres_retargets_onto_the_a_posed_mannequin() {
    let folder = Folder::new();
    let unnamed = [
        "pelvis=xHipsx",
        "head=xHeadx",
        "upperarm_l=xLeftArmx",
        "lowerarm_l=xLeftForeArmx",
        "hand_l=xLeftHandx",
        "upperarm_r=xRightArmx",
        "lowerarm_r=xRightForeArmx",
        "hand_r=xRightHandx",
        "thigh_l=xLeftUpLegx",
        "calf_l=xLeftLegx",
        "foot_l=xLeftFootx",
        "thigh_r=xRightUpLegx",
        "calf_r=xRightLegx",
        "foot_r=xRightFootx",
    ];
    folder.write("named.bvh", person(0.01, 2, |name| format!("mixamorig:{name}")));
    folder.write("unnamed.bvh", person(0.01, 2, |name| format!("x{name}x")));
    folder.refuses("check builtin:mannequin --clip unnamed.bvh", &["none of the clip's joints", "map = "]);
    for (file, map) in [("named.bvh", &[][..]), ("unnamed.bvh", &unnamed[..])] {
        let keys = [format!("file={}", folder.path(file).display()), "unit=0.03".into(), "up=z".into()];
        let keys: Vec<String> = keys
            .into_iter()
            .chain(map.iter().map(|pair| format!("map.{pair}")))
            .map(|key| format!("actor.main.clip.{key}"))
            .collect();
        let shot = shot("builtin:mannequin", &keys.iter().map(String::as_str).collect::<Vec<_>>());
        let arm = (joint(&shot, 5, "hand_l") - joint(&shot, 5, "upperarm_l")).normalize();
        assert_near(arm, [75_f32.to_radians().cos(), -75_f32.to_radians().sin(), 0.0], 1e-3);
        // Its legs are 0.85 m to the clip's 0.84, so it covers that much more ground.
        assert!((joint(&shot, 9, "pelvis").z - joint(&shot, 1, "pelvis").z - 0.4 * 0.85 / 0.84).abs() < 2e-3);
        assert!(vertices(&shot, 5).iter().map(|point| point.y).fold(f32::MAX, f32::min).abs() < 0.005);
    }
}
