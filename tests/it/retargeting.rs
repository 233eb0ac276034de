//! Which joints a clip from another file drives: characters, tables of bones, and rigs that hardly match.

use crate::builder::Gltf;
use crate::bvh::person;
use crate::fbx_scene::*;
use crate::support::*;
use glam::Vec3;
use serde_json::json;

/// Two people, of whom the first slides to x = -2 and the second to x = 2.
fn pair(prefixes: [&str; 2], groups: [&str; 2]) -> Fbx {
    let mut fbx = Fbx::new(Some([1, 11]));
    for ((prefix, group), x) in prefixes.into_iter().zip(groups).zip([-2.0, 2.0]) {
        let group = fbx.node(group, 0, &[]);
        fbx.person(prefix, group);
        fbx.keys(group, "Lcl Translation.X", &[(1, 0.0), (11, x)]);
    }
    fbx
}

fn alone(prefix: &str) -> Fbx {
    let mut fbx = Fbx::new(None);
    fbx.person(prefix, 0);
    fbx
}

#[test]
fn each_character_takes_the_motion_of_its_own_namespace() {
    let folder = Folder::new();
    let both = pair(["anna:", "bert:"], ["a", "b"]);
    let clip = format!("actor.main.clip.file={}", folder.write("shot.fbx", both.text()).display());
    for (prefix, x) in [("anna:", -2.0), ("bert:", 2.0)] {
        let shot = alone(prefix).bake(&[&clip]);
        assert_near(joint(&shot, 11, "Hips"), [x, 0.95, 0.0], 1e-4);
        assert_eq!(warnings(&shot), "");
        assert_near(joint(&both.bake(&[&clip]), 11, &format!("{prefix}Hips")), [x, 0.95, 0.0], 1e-4);
    }
    let swapped = alone("anna:").bake(&[&clip, "actor.main.clip.namespace=bert"]);
    assert_near(joint(&swapped, 11, "Hips"), [2.0, 0.95, 0.0], 1e-4);
    folder.refuses(
        "check builtin:mannequin --clip shot.fbx --set actor.main.clip.namespace=ana",
        &["did you mean `anna`?"],
    );
}

#[test]
fn a_choice_of_characters_is_an_error_until_a_namespace_settles_it() {
    let folder = Folder::new();
    folder.write("carl.fbx", alone("carl:").text());
    for (prefixes, [first, second]) in [
        (["anna:", "bert:"], ["anna", "bert"]),
        (["", ""], ["Armature", "Armature.001"]),
        (["Character1_", "Character2_"], ["Armature", "Armature.001"]),
    ] {
        let path = folder.write("shot.fbx", pair(prefixes, ["Armature", "Armature.001"]).text());
        let listed = format!("`{first}`, `{second}`");
        for model in ["builtin:mannequin", "carl.fbx"] {
            folder.refuses(&format!("check {model} --clip shot.fbx"), &[&listed, "`clip.namespace`"]);
        }
        let keys = [format!("actor.main.clip.file={}", path.display()), format!("actor.main.clip.namespace={first}")];
        assert!((joint(&shot("builtin:mannequin", &[&keys[0], &keys[1]]), 11, "pelvis").x + 2.0).abs() < 0.05);
    }
}

#[test]
fn one_clip_moves_one_of_a_models_characters() {
    let folder = Folder::new();
    let both = pair(["anna:", "bert:"], ["a", "b"]);
    folder.write("both.fbx", both.text());
    let clip = format!("actor.main.clip.file={}", folder.write("walk.bvh", person(1.0, 1, str::to_owned)).display());
    folder.refuses("check both.fbx --clip walk.bvh", &["the model holds several characters", "`anna`, `bert`"]);
    let shot = both.bake(&[&clip, "actor.main.clip.namespace=bert"]);
    assert!(joint(&shot, 8, "anna:Hips").z == 0.0 && (joint(&shot, 8, "bert:Hips").z - 0.4).abs() < 0.01);
}

#[test]
fn a_few_matching_joints_are_refused_and_never_leave_the_body() {
    let mut robot = Fbx::new(None);
    let mut parent = 0;
    for (name, height) in [("base", 0.0), ("trunk", 0.8), ("Head", 0.6), ("aerial", 0.3)] {
        parent = robot.joint(name, parent, [0.0, height, 0.0]);
    }
    let folder = Folder::new();
    folder.write("robot.fbx", robot.text());
    let clip = format!("actor.main.clip.file={}", folder.write("walk.bvh", person(1.0, 1, str::to_owned)).display());
    folder.refuses("check robot.fbx --clip walk.bvh", &["too few", "only `Head`", "`map`"]);
    let shot = robot.bake(&[&clip, "actor.main.clip.map.Head=Head"]);
    assert_near(joint(&shot, 9, "Head") - joint(&shot, 9, "trunk"), [0.0, 0.6, 0.0], 1e-5);
}

#[test]
fn a_clip_of_one_limb_plays_on_the_body_where_it_is() {
    let mut limb = Fbx::new(Some([1, 11]));
    let arm = limb.joint("LeftArm", 0, [0.0; 3]);
    let forearm = limb.joint("LeftForeArm", arm, [0.28, 0.0, 0.0]);
    limb.joint("LeftHand", forearm, [0.26, 0.0, 0.0]);
    limb.keys(arm, "Lcl Rotation.Z", &[(1, 0.0), (11, 90.0)]);
    let folder = Folder::new();
    let shot = alone("").bake(&[&format!("actor.main.clip.file={}", folder.write("wave.fbx", limb.text()).display())]);
    assert_near(joint(&shot, 11, "LeftHand"), [0.18, 1.45 + 0.54, 0.0], 1e-4);
}

#[test]
fn a_vrm_is_a_humanoid_by_its_own_table() {
    let mut bones = vec![
        ("hips".to_owned(), [0.0, 0.95, 0.0], vec![1, 6, 12]),
        ("spine".to_owned(), [0.0, 0.35, 0.0], vec![2, 3, 9]),
        ("head".to_owned(), [0.0, 0.3, 0.0], vec![]),
    ];
    for (side, x) in [("left", 1.0), ("right", -1.0)] {
        let arm =
            [("UpperArm", [0.18 * x, 0.15, 0.0]), ("LowerArm", [0.28 * x, 0.0, 0.0]), ("Hand", [0.26 * x, 0.0, 0.0])];
        let leg = [("UpperLeg", [0.09 * x, 0.0, 0.0]), ("LowerLeg", [0.0, -0.42, 0.0]), ("Foot", [0.0, -0.42, 0.0])];
        for (step, (name, offset)) in arm.into_iter().chain(leg).enumerate() {
            bones.push((format!("{side}{name}"), offset, if step % 3 == 2 { vec![] } else { vec![bones.len() + 1] }));
        }
    }
    let numbered = || bones.iter().enumerate();
    let nodes =
        numbered().map(|(at, bone)| json!({ "name": format!("骨{at}"), "translation": bone.1, "children": bone.2 }));
    let listed: Vec<_> = numbered().map(|(at, bone)| json!({ "bone": bone.0, "node": at })).collect();
    let keyed: serde_json::Map<_, _> = numbered().map(|(at, bone)| (bone.0.clone(), json!({ "node": at }))).collect();
    let mut gltf = Gltf::new(nodes.collect());
    let folder = Folder::new();
    let clip = format!("actor.main.clip.file={}", folder.write("walk.bvh", person(1.0, 1, str::to_owned)).display());
    for (extension, table) in [("VRM", json!(listed)), ("VRMC_vrm", json!(keyed))] {
        gltf.json["extensionsUsed"] = json!([extension]);
        gltf.json["extensions"] = json!({ extension: { "humanoid": { "humanBones": table } } });
        let shot = shot(folder.write("a.vrm", gltf.glb()), &[&clip]);
        let arm = (joint(&shot, 5, "骨5") - joint(&shot, 5, "骨3")).normalize();
        assert_near(arm, [75_f32.to_radians().cos(), -75_f32.to_radians().sin(), 0.0], 1e-3);
        assert!(!warnings(&shot).contains("ignored"));
    }
}

#[test]
fn a_z_up_capture_in_place_stands_upright_under_makehumans_names_too() {
    let renamed = |bones: [&'static str; 6]| {
        move |name: &str| {
            let Some(side) = ["Left", "Right"].into_iter().find(|side| name.starts_with(side)) else {
                return name.to_owned();
            };
            let bone =
                ["Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot"].iter().position(|bone| name[side.len()..] == **bone);
            format!("{}{}", bones[bone.unwrap()], &side[..1])
        }
    };
    let old = renamed(["UpArm_", "LoArm_", "Hand_", "UpLeg_", "LoLeg_", "Foot_"]);
    let new = renamed(["upperarm01.", "lowerarm01.", "wrist.", "upperleg01.", "lowerleg01.", "foot."]);
    for up in [1, 2] {
        for text in [person(0.01, up, str::to_owned), person(0.01, up, old), person(0.01, up, new)] {
            let (header, frames) = text.split_once("0.0333333\n").unwrap();
            let at_origin = frames.lines().map(|line| format!("0 0 0 {}\n", line.splitn(4, ' ').last().unwrap()));
            let text = format!("{header}0.0333333\n{}", at_origin.collect::<String>());
            let shot = shot(Folder::new().write("a.bvh", text), &[]);
            assert_near(joint(&shot, 4, "Head") - joint(&shot, 4, "Hips"), Vec3::Y * 0.62, 1e-4);
        }
    }
}
