//! FBX animation and skins, as Maya plays them.

use crate::fbx::properties;
use crate::fbx_scene::*;
use crate::support::*;
use glam::Vec3;
use sweatbox::Shot;

fn slides(shot: &Shot, frames: [i32; 4]) -> [f32; 4] {
    frames.map(|frame| (joint(shot, frame, "card").x * 1000.0).round() / 1000.0)
}

#[test]
fn curves_cycle_mirror_and_run_on_before_and_after_their_keys() {
    for (infinity, wanted) in [
        ("C", [0.0, 0.0, 4.0, 4.0]),
        ("R", [1.0, 3.0, 1.0, 3.0]),
        ("M", [3.0, 1.0, 3.0, 1.0]),
        ("A", [-9.0, -1.0, 5.0, 15.0]),
        ("K", [-9.0, -1.0, 5.0, 15.0]),
    ] {
        let mut fbx = Fbx::new(Some([0, 40]));
        let card = fbx.mesh("card", 0, &[]);
        fbx.curve(card, "Lcl Translation.X", &[(10, 0.0), (14, 4.0)], LINEAR, infinity);
        let frames = if "RM".contains(infinity) { [7, 9, 15, 25] } else { [1, 9, 15, 25] };
        assert_eq!(slides(&fbx.bake(&[]), frames), wanted, "{infinity}");
    }
}

#[test]
fn steps_and_visibility_cycle_on_the_very_frame() {
    let mut fbx = Fbx::new(Some([0, 400]));
    let card = fbx.mesh("card", 0, &[]);
    fbx.curve(card, "Lcl Translation.X", &[(0, 0.0), (3, 1.0), (7, 0.0)], STEPPED, "R");
    fbx.curve(card, "Visibility", &[(0, 1.0), (2, 0.0), (5, 1.0)], STEPPED, "R");
    let shot = fbx.bake(&["shot.fps=48"]);
    for half_frame in 0..800 {
        assert_eq!(joint(&shot, half_frame, "card").x, f32::from(half_frame % 14 >= 6), "{half_frame}");
        assert_eq!(vertices(&shot, half_frame).is_empty(), half_frame % 10 >= 4, "{half_frame}");
    }
}

#[test]
fn a_cycling_scale_moves_the_joints_that_compensate_for_it() {
    let mut fbx = Fbx::new(Some([0, 20]));
    let top = fbx.joint("top", 0, [0.0; 3]);
    fbx.joint("card", top, [1.0, 0.0, 0.0]);
    fbx.curve(top, "Lcl Scaling.X", &[(0, 1.0), (4, 5.0)], LINEAR, "M");
    assert_eq!(slides(&fbx.bake(&[]), [2, 5, 8, 11]), [3.0, 4.0, 1.0, 4.0]);
}

#[test]
fn a_take_without_a_range_has_that_of_its_keys() {
    let mut fbx = Fbx::new(None);
    let card = fbx.mesh("card", 0, &[]);
    fbx.keys(card, "Lcl Translation.X", &[(10, 0.0), (20, 4.0)]);
    assert_eq!(fbx.bake(&[]).frames().to_string(), "10-20");
}

#[test]
fn a_muted_layer_does_not_play() {
    for (mute, wanted) in [("0", 11.0), ("1", 1.0)] {
        let mut fbx = Fbx::new(Some([0, 1]));
        let card = fbx.mesh("card", 0, &[]);
        fbx.keys(card, "Lcl Translation.X", &[(0, 0.0), (1, 1.0)]);
        fbx.layer = fbx.add("AnimationLayer", "tweak", "", &properties(&[("Mute", mute), ("Weight", "100")]));
        fbx.link(fbx.layer, TAKE);
        fbx.keys(card, "Lcl Translation.X", &[(0, 0.0), (1, 10.0)]);
        assert_eq!(joint(&fbx.bake(&[]), 1, "card").x, wanted);
    }
}

pub const LEFT_HANDED: [(&str, &str); 6] = [
    ("UpAxis", "1"),
    ("UpAxisSign", "1"),
    ("FrontAxis", "2"),
    ("FrontAxisSign", "1"),
    ("CoordAxis", "0"),
    ("CoordAxisSign", "-1"),
];

#[test]
fn a_left_handed_file_is_converted_with_its_keys_and_skins() {
    let mut fbx = Fbx::new(Some([0, 10]));
    fbx.settings.extend(LEFT_HANDED);
    fbx.mesh("card", 0, &[]);
    let bone = fbx.joint("bone", 0, [5.0, 0.0, 0.0]);
    fbx.skin("Linear", Vec3::ZERO, &[(bone, Vec3::X * 5.0)]);
    fbx.keys(bone, "Lcl Rotation.Z", &[(0, 0.0), (10, 90.0)]);
    let shot = fbx.bake(&[]);
    assert_near(joint(&shot, 0, "bone"), [-5.0, 0.0, 0.0], 1e-5);
    assert_near(center(&shot, 0), [-0.5, 0.5, 0.0], 1e-5);
    assert_near(center(&shot, 10), [-4.5, -4.5, 0.0], 1e-5);
}

fn center(shot: &Shot, frame: i32) -> Vec3 {
    let points = vertices(shot, frame);
    points.iter().sum::<Vec3>() / points.len() as f32
}

/// A square that was bound at x = 4 to a joint at the origin, which rises by 1 m over 10 frames.
fn rising_skin(parent: u32, fbx: &mut Fbx) -> u32 {
    let bone = fbx.joint("bone", parent, [0.0; 3]);
    fbx.skin("Linear", Vec3::X * 4.0, &[(bone, Vec3::ZERO)]);
    fbx.keys(bone, "Lcl Translation.Y", &[(0, 0.0), (10, 1.0)]);
    fbx.mesh("card", parent, &[("Lcl Translation", "4,0,0")])
}

#[test]
fn a_skinned_mesh_follows_its_own_node_in_maya_alone() {
    for (application, wanted) in [("Maya", [2.5, 0.5, 0.0]), ("3ds Max", [4.5, 1.5, 0.0])] {
        let mut fbx = Fbx { application, ..Fbx::new(Some([0, 10])) };
        let card = rising_skin(0, &mut fbx);
        fbx.keys(card, "Lcl Rotation.Z", &[(0, 0.0), (10, 90.0)]);
        assert_near(center(&fbx.bake(&[]), 10), wanted, 1e-5);

        let folder = Folder::new();
        folder.write("a.fbx", fbx.text());
        folder.run("export a.fbx -o a.glb");
        assert_near(center(&shot(folder.path("a.glb"), &[]), 10), wanted, 1e-5);
    }
}

#[test]
fn an_instance_of_a_skinned_mesh_stands_at_its_own_node() {
    let mut fbx = Fbx::new(Some([0, 10]));
    rising_skin(0, &mut fbx);
    fbx.mesh("twin", 0, &[("Lcl Translation", "0,0,3"), ("Lcl Scaling", "2,2,2")]);
    assert_near(center(&fbx.bake(&["actor.main.hide=twin"]), 10), [4.5, 1.5, 0.0], 1e-5);
    assert_near(center(&fbx.bake(&["actor.main.hide=card"]), 10), [1.0, 3.0, 3.0], 1e-5);
    assert_eq!(list(&fbx.inspect("")["joints"]).len(), 1);
}

#[test]
fn a_group_that_carries_mesh_and_joints_moves_the_mesh_once() {
    let mut fbx = Fbx::new(Some([0, 10]));
    let group = fbx.node("hero", 0, &[]);
    rising_skin(group, &mut fbx);
    fbx.keys(group, "Lcl Translation.Z", &[(0, 0.0), (10, 2.0)]);
    assert_near(center(&fbx.bake(&[]), 10), [4.5, 1.5, 2.0], 1e-5);
}

#[test]
fn dual_quaternions_turn_what_the_blended_scale_has_moved() {
    let mut fbx = Fbx::new(None);
    fbx.mesh("card", 0, &[]);
    let still = fbx.joint("still", 0, [0.0; 3]);
    let turned = fbx.node("turned", 0, &[("Lcl Rotation", "90,0,0"), ("Lcl Scaling", "1,3,1")]);
    fbx.skin("DualQuaternion", Vec3::ZERO, &[(still, Vec3::ZERO), (turned, Vec3::ZERO)]);
    // The square's centre is stretched to twice its height, and then turned by 45 degrees.
    assert_near(center(&fbx.bake(&[]), 1), [0.5, 0.5_f32.sqrt(), 0.5_f32.sqrt()], 1e-5);
}

#[test]
fn joints_keep_their_names_and_tree_under_segment_scale_compensation() {
    let mut fbx = Fbx::new(Some([1, 11]));
    let joints = fbx.person("", 0);
    for &joint in &joints {
        fbx.keys(joint, "Lcl Scaling.XYZ", &[(1, 1.0), (11, 1.1)]);
    }
    fbx.keys(joints[LEFT_ARM], "Lcl Rotation.Z", &[(1, 0.0), (11, 60.0)]);
    let report = fbx.inspect("");
    let orphans: Vec<_> = list(&report["joints"]).iter().filter(|joint| joint["parent"].is_null()).collect();
    assert_eq!((orphans.len(), &orphans[0]["name"]), (1, &"Hips".into()));
    assert_eq!(list(&report["joints"]).iter().filter(|joint| joint["name"] != "").count(), joints.len());

    let folder = Folder::new();
    let clip = format!("actor.main.clip.file={}", folder.write("a.fbx", fbx.text()).display());
    let shot = shot("builtin:mannequin", &[&clip]);
    let arm = (joint(&shot, 11, "hand_l") - joint(&shot, 11, "upperarm_l")).normalize();
    assert_near(arm, [0.5, 0.75_f32.sqrt(), 0.0], 1e-3);
}

/// An upper arm and a forearm, with the square bound to both.
fn arm() -> (Fbx, [u32; 2]) {
    let mut fbx = Fbx::new(Some([0, 10]));
    let upper = fbx.joint("upper", 0, [0.0; 3]);
    let lower = fbx.joint("lower", upper, [1.0, 0.0, 0.0]);
    fbx.joint("hand", lower, [1.0, 0.0, 0.0]);
    fbx.mesh("card", 0, &[]);
    fbx.skin("Linear", Vec3::ZERO, &[(upper, Vec3::ZERO), (lower, Vec3::X)]);
    (fbx, [upper, lower])
}

#[test]
fn a_stretched_and_bent_limb_plays_on_the_same_rig_from_another_file() {
    let (mut motion, [upper, lower]) = arm();
    motion.keys(upper, "Lcl Scaling.X", &[(0, 1.0), (10, 2.0)]);
    motion.keys(lower, "Lcl Rotation.Z", &[(0, 0.0), (10, 45.0)]);
    let folder = Folder::new();
    let clip = format!("actor.main.clip.file={}", folder.write("motion.fbx", motion.text()).display());
    let half = 0.5_f32.sqrt();
    for shot in [motion.bake(&[]), arm().0.bake(&[&clip]), motion.bake(&[&clip])] {
        assert_near(joint(&shot, 10, "hand"), [2.0 + half, half, 0.0], 1e-5);
        assert_near(center(&shot, 10), Vec3::new(1.0, 0.5, 0.0).midpoint(Vec3::new(2.0 - half, 0.0, 0.0)), 1e-5);
    }
}

#[test]
fn motion_that_is_not_played_is_named_once() {
    let mut fbx = Fbx::new(Some([0, 10]));
    let card = fbx.mesh("card", 0, &[]);
    fbx.keys(card, "GeometricTranslation.X", &[(0, 1.0), (10, 1.0)]);
    fbx.add("Constraint", "off", "Parent-Child", &properties(&[("Active", "0")]));
    assert_eq!(warnings(&fbx.bake(&[])), "");

    let target = fbx.node("target", 0, &[]);
    fbx.link_to(target, card, "LookAtProperty");
    fbx.keys(card, "GeometricScaling.X", &[(0, 1.0), (10, 2.0)]);
    fbx.add("Constraint", "sword_to_hand", "Parent-Child", &properties(&[("Active", "1")]));
    fbx.add("Deformer", "squash", "Lattice", "");
    fbx.add("Constraint", "hero", "Character", "");
    let control = fbx.node("wrist_effector", 0, &[]);
    fbx.attribute(control, "IKEffector", &[]);
    fbx.keys(control, "Lcl Translation.X", &[(0, 0.0), (10, 1.0)]);
    let text = warnings(&fbx.bake(&[]));
    for name in ["`sword_to_hand`", "`Lattice squash`", "`card.GeometricScaling`", "`card`", "`hero`"] {
        assert_eq!(text.matches(name).count(), 1, "{name} in {text}");
    }
}
