//! Actors that ride other actors: offsets, hand-overs, holds, masses and exports.

use crate::alembic_writer::{AlembicWriter, torus};
use crate::support::*;
use glam::{Quat, Vec3};
use serde_json::Value;
use std::collections::HashMap;
use sweatbox::{Job, Shot};

/// Two people who walk side by side under a crane, and a staff in the hero's right hand.
const SCENE: &str = "
shot = { frames = '1-24', fps = 24 }
output.size = [320, 180]
camera.position = { 1 = [-4, 3, 0], 24 = [-4, 1, 3], ease = 'linear' }
camera.target = { 1 = [0, 0.9, 0], 24 = [0, 0.9, 1.2], ease = 'linear' }
[actor.staff]
model = 'builtin:box'
scale = [0.04, 0.8, 0.04]
attach = 'hero.hand_r'
[actor.hero]
model = 'builtin:mannequin'
clip = { name = 'walk', loop = true }
[actor.friend]
model = 'builtin:mannequin'
clip = { name = 'walk', loop = true }
position = [-0.7, 0, 0]
";
const STUCK: &str = "actor.hero.holds={ on = 4, stick = 'camera' }";

fn scene(changes: &[&str]) -> Shot {
    shot(Folder::new().write("a.toml", SCENE), changes)
}

fn staff(shot: &Shot, frame: i32) -> Vec3 {
    point(shot, frame, "staff.box")
}

fn corners(shot: &Shot, frame: i32, actor: &str) -> Vec<Vec3> {
    shot.frame(frame).unwrap().vertices(actor).unwrap().into_iter().map(Vec3::from).collect()
}

#[track_caller]
fn assert_same_points(found: Vec<Vec3>, wanted: Vec<Vec3>) {
    assert_eq!(found.len(), wanted.len());
    for (found, wanted) in found.into_iter().zip(wanted) {
        assert_near(found, wanted, 1e-4);
    }
}

/// The exported position and rotation of each `actor.joint` on each frame.
fn exported(shot: &Shot) -> HashMap<(i32, String), (Vec3, Quat)> {
    let folder = Folder::new();
    Job::new(shot).output(folder.path("a.csv")).rotations(true).export().unwrap();
    let text = folder.text("a.csv");
    let row = |line: &str| {
        let cells: Vec<&str> = line.split(',').collect();
        let numbers: Vec<f32> = cells[3..].iter().map(|cell| cell.parse().unwrap()).collect();
        let key = (cells[0].parse().unwrap(), format!("{}.{}", cells[1], cells[2]));
        (key, (Vec3::from_slice(&numbers), Quat::from_slice(&numbers[3..])))
    };
    text.lines().skip(1).map(row).collect()
}

#[test]
fn position_and_rotation_are_offsets_from_the_joint_whatever_moves_it() {
    let offsets = ["actor.staff.position=0.1,0.2,-0.05", "actor.staff.rotation=0,0,30"];
    let jump = ["actor.hero.clip={ name = 'jump', loop = false, speed = 0.6 }", "shot.frames=1-90"];
    let cases: [&[&str]; 9] = [
        &[],
        &[STUCK],
        &["actor.hero.holds={ on = 3, stick = 'translation', stick_strength = 0.5 }"],
        &["actor.hero.holds={ on = 3, root_on_ones = true }"],
        &["actor.hero.scale=2", "actor.hero.rotation=0,70,0"],
        &["actor.hero.ik.a={ joint = 'hand_r', target = 'friend.head' }", "actor.friend.holds.on=3"],
        &["actor.hero.puppet.ragdoll=8"],
        &[jump[0], jump[1], "actor.hero.correct={ path = 'retime', spin = true }", STUCK],
        &["turntable={ animate = true }"],
    ];
    for case in cases {
        let shot = scene(&[&offsets, case].concat());
        let rows = exported(&shot);
        for &frame in shot.frames().as_slice() {
            let [(hand, hand_rotation), (staff, rotation)] =
                ["hero.hand_r", "staff.box"].map(|name| rows[&(frame, name.to_owned())]);
            assert!(staff.distance(hand + hand_rotation * Vec3::new(0.1, 0.2, -0.05)) < 1e-4, "{frame} {case:?}");
            let wanted = hand_rotation * Quat::from_rotation_z(30_f32.to_radians());
            assert!((rotation * Vec3::X).distance(wanted * Vec3::X) < 1e-4, "{frame} {case:?}");
        }
        let box_corners = corners(&shot, 7, "staff");
        assert_within(box_corners[0].distance(box_corners[7]), Vec3::new(0.04, 0.8, 0.04).length(), 1e-3);
    }
}

#[test]
fn a_prop_keeps_its_pixels_with_a_stuck_carrier_under_a_zoom_and_a_chain_follows() {
    let flag = "actor.flag={ model = 'builtin:ball', attach = 'staff', position = [0, 0.8, 0] }";
    let shot = scene(&[STUCK, flag, "camera.focal_length={ 1 = 30, 24 = 80 }"]);
    for actor in ["staff", "flag"] {
        let [posed, held] = [9, 12].map(|number| {
            let frame = shot.frame(number).unwrap();
            assert_eq!(frame.pose_frame(actor), Some(9));
            glam::Vec2::from(frame.project(corners(&shot, number, actor)[3].into()).unwrap())
        });
        assert!(posed.distance(held) < 0.01, "{actor}: {posed} {held}");
    }
    assert_within(point(&shot, 9, "flag.ball").distance(staff(&shot, 9)), 0.8, 1e-4);
}

#[test]
fn changing_hands_and_letting_go_leave_no_jump_even_in_the_middle_of_a_hold() {
    let passed = "actor.staff.attach={ 1 = 'hero.hand_r', 11 = 'friend.hand_l' }";
    let dropped = "actor.staff.attach={ 1 = 'hero.hand_r', 11 = 'friend.hand_l', 18 = false }";
    let cases: [&[&str]; 2] = [&[], &[STUCK, "actor.friend.holds={ on = 3, stick = 'translation' }"]];
    for holds in cases {
        let [kept, passed, dropped] =
            ["actor.staff.attach=hero.hand_r", passed, dropped].map(|attach| scene(&[holds, &[attach]].concat()));
        for frame in 1..=11 {
            assert_same_points(corners(&dropped, frame, "staff"), corners(&kept, frame, "staff"));
        }
        let grip = |frame: i32| corners(&passed, frame, "staff")[7].distance(point(&passed, frame, "friend.hand_l"));
        for frame in 12..=24 {
            assert_within(grip(frame), grip(11), 1e-3);
            assert_same_points(corners(&dropped, frame, "staff"), corners(&passed, frame.min(18), "staff"));
        }
        assert!(staff(&passed, 24).distance(staff(&passed, 11)) > 0.3);
    }
}

#[test]
fn keys_after_letting_go_move_a_prop_in_the_world_and_trimming_the_shot_changes_nothing() {
    let keys = [
        "actor.staff.attach={ 1 = 'hero.hand_r', 10 = 'none' }",
        "actor.staff.position={ 10 = [0, 0.1, 0], 20 = [0, -0.4, 0] }",
    ];
    let shot = scene(&keys);
    assert_near(staff(&shot, 20), staff(&shot, 10) - Vec3::Y * 0.5, 1e-5);
    assert_near(staff(&scene(&[keys[0], keys[1], "shot.frames=15-24"]), 20), staff(&shot, 20), 1e-5);
}

#[test]
fn a_hand_reaches_for_a_prop_picks_it_up_and_passes_it_to_a_hand_that_reaches_for_it() {
    let keys = [
        "actor.hero.clip=false",
        "actor.friend.clip=false",
        "actor.staff.position=-0.3,1.15,0.3",
        "actor.staff.attach={ 1 = false, 8 = 'hero.hand_r', 16 = 'friend.hand_l' }",
        "actor.hero.ik.take={ joint = 'hand_r', target = 'staff', weight = { 1 = 0, 7 = 1, 9 = 1, 20 = 0.5 } }",
        "actor.hero.ik.look={ joint = 'head', look_at = 'staff', weight = 0.3 }",
        "actor.friend.ik.take={ joint = 'hand_l', target = 'staff', weight = { 9 = 0, 15 = 1, 17 = 1, 24 = 0 } }",
    ];
    for holds in ["actor.hero.holds.on=1", "actor.hero.holds.on=2"] {
        let shot = scene(&[&keys[..], &[holds]].concat());
        assert_eq!(warnings(&shot), "");
        assert_near(staff(&shot, 8), [-0.3, 1.15, 0.3], 1e-5);
        for frame in 8..=24 {
            let hand = if frame < 16 { "hero.hand_r" } else { "friend.hand_l" };
            assert_near(staff(&shot, frame), point(&shot, frame, hand), 2e-3);
        }
        assert!(staff(&shot, 16).distance(staff(&shot, 8)) > 0.02 && staff(&shot, 24).distance(staff(&shot, 16)) > 0.1);
    }
}

#[test]
fn the_other_hand_holds_a_staff_that_the_first_one_carries() {
    let shot = scene(&[
        STUCK,
        "actor.hero.ik.left={ joint = 'hand_l', target = 'staff', offset = [0, 0.2, 0] }",
        "actor.hero.ik.right={ joint = 'hand_r', target = 'hero.pelvis', offset = [0, 0.2, 0.25], orientation = [0, 0, -60] }",
        "actor.hero.ik.right.closeness=0.5",
    ]);
    let rows = exported(&shot);
    for frame in 1..=24 {
        let (staff, rotation) = rows[&(frame, "staff.box".to_owned())];
        assert_near(point(&shot, frame, "hero.hand_l"), staff + rotation * Vec3::Y * 0.2, 2e-3);
    }
}

#[test]
fn bad_attachments_and_circles_are_located() {
    let folder = Folder::new();
    folder.write("a.toml", SCENE);
    folder.write("circle.toml", format!("{SCENE}attach = 'staff'"));
    let circle = "`staff` is attached to `hero`, which is attached to `friend`, which is attached to `staff`";
    folder.refuses("check circle.toml --set actor.hero.attach=friend", &["circle.toml:9", circle]);
    let cases: [(&str, &[&str]); 6] = [
        ("hero.holds.like=staff", &["circle", "holds like `staff`"]),
        ("staff.attach=staff", &["circle", "`staff` is attached to `staff`"]),
        ("staff.attach=hero.hnd_r", &["did you mean `hand_r`?"]),
        ("staff.attach=true", &["\"actor.joint\""]),
        ("staff.attach={1-5='hero'}", &["`1-5` is not a frame number"]),
        ("staff.attach={1='hero',ease='linear'}", &["no `ease`"]),
    ];
    for (key, parts) in cases {
        folder.refuses(&format!("check a.toml --set actor.{key}"), parts);
    }
}

#[test]
fn likely_mistakes_warn_and_a_later_layer_detaches() {
    assert_eq!(warnings(&scene(&[])), "");
    assert_contains(&warnings(&scene(&["actor.staff.attach=hero"])), &["rides the origin", "\"hero.pelvis\""]);
    assert_contains(&warnings(&scene(&["actor.staff.attach={ 9 = 'hero.head' }"])), &["attach.1` = false"]);
    assert_eq!(staff(&scene(&["actor.staff.attach=false"]), 9), Vec3::ZERO);

    let folder = Folder::new();
    folder.write("a.toml", SCENE);
    let printed = folder.run("check a.toml --set actor.staff.attach={1='hero.head',5=false} --print-scene");
    let shot = shot(folder.write("b.toml", printed), &[]);
    assert_near(staff(&shot, 9), point(&shot, 5, "hero.head"), 1e-5);
}

#[test]
fn a_mirrored_carrier_keeps_a_prop_upright() {
    let shot = scene(&["actor.hero.clip=false", "actor.hero.scale=-1,1,1", "actor.staff.position=0,0.3,0.1"]);
    assert_near(staff(&shot, 1), point(&shot, 1, "hero.hand_r") + Vec3::new(0.0, 0.3, 0.1), 1e-5);
}

fn analysed(changes: &str) -> Value {
    let folder = Folder::new();
    folder.write("a.toml", SCENE);
    folder.run(&format!("analyze a.toml --set actor.staff.mass.total=20 {changes} -o a.json"));
    serde_json::from_slice::<Value>(&folder.read("a.json")).unwrap()["actors"].take()
}

#[test]
fn a_props_mass_counts_with_whoever_carries_it_and_a_carried_prop_is_not_judged() {
    let passed = "--set actor.staff.attach={1='hero.hand_r',12='friend.hand_l'}";
    let apart = analysed(passed);
    let loaded = analysed(&format!("{passed} --set actor.staff.mass.with_carrier=true"));
    assert!(list(&apart["staff"]["flights"]).is_empty() && kinds(&apart["staff"]).is_empty());
    let center = |actor: &Value, frame: usize| vector(&actor["frames"][frame - 1]["center_of_mass"]);
    for (name, carrying, free) in [("hero", 6, 18), ("friend", 18, 6)] {
        let mass = number(&apart[name]["mass_kg"]);
        assert_within(number(&loaded[name]["mass_kg"]), mass + 20.0, 1e-5);
        let together = center(&apart[name], carrying).lerp(center(&apart["staff"], carrying), 20.0 / (mass + 20.0));
        assert_near(center(&loaded[name], carrying), together, 1e-4);
        assert_near(center(&loaded[name], free), center(&apart[name], free), 1e-5);
    }
}

#[test]
fn balance_leans_against_a_load() {
    let keys =
        "--set actor.hero.clip=false --set actor.hero.ik.a.support=0,0,0.03 --set actor.staff.mass.with_carrier=true";
    let center = vector(&analysed(keys)["hero"]["frames"][0]["center_of_mass"]);
    assert_near(center.with_y(0.0), [0.0, 0.0, 0.03], 3e-3);
}

#[test]
fn a_glb_holds_the_prop_as_it_is_shown_and_a_csv_has_rotations_only_on_request() {
    let original = scene(&[STUCK, "actor.staff.attach={ 1 = 'hero.hand_r', 11 = 'friend.hand_l', 18 = false }"]);
    let folder = Folder::new();
    Job::new(&original).output(folder.path("a.glb")).export().unwrap();
    crate::baked::assert_valid(&folder.path("a.glb"));
    let read_back = shot(folder.path("a.glb"), &[]);
    for frame in [1, 7, 11, 15, 22] {
        let all = vertices(&read_back, frame);
        for corner in corners(&original, frame, "staff") {
            assert!(all.iter().any(|vertex| vertex.distance(corner) < 1e-4), "{corner} on frame {frame}");
        }
    }

    folder.run("export builtin:box --set actor.main.rotation=0,90,0 -o plain.csv");
    folder.run("export builtin:box --set actor.main.rotation=0,90,0 --rotations -o turned.csv");
    assert_eq!(folder.text("plain.csv"), "frame,actor,joint,x,y,z\n1,main,box,0.0,0.0,0.0\n");
    let turned = folder.text("turned.csv");
    assert!(turned.starts_with("frame,actor,joint,x,y,z,qx,qy,qz,qw\n1,main,box,0.0,0.0,0.0,0.0,0.7071"), "{turned}");
}

#[test]
fn framing_and_onion_skins_follow_the_prop() {
    let folder = Folder::new();
    let file = folder.write(
        "a.toml",
        "shot.frames = '1-12'\noutput.size = [320, 180]\nstage.floor = false\n\
         [actor.cart]\nmodel = 'builtin:ball'\nposition = { 1 = [0, 2, 0], 12 = [3, 2, 0], ease = 'linear' }\n\
         holds.on = 4\n[actor.kite]\nmodel = 'builtin:ball'\nattach = 'cart'\nposition = [0, -2, 0]\noverlay = 'onion'",
    );
    let shot = shot(file, &[]);
    let picture = render(&shot, 7);
    let color_at =
        |frame: i32| pixel(&picture, shot.frame(7).unwrap().project(point(&shot, frame, "kite.ball").into()).unwrap());
    let [before, after] = [1, 9].map(color_at);
    assert!(before[0] > before[2] + 20 && after[1] > after[0] + 20, "{before:?} {after:?}");
}

/// A cart whose transform travels 1 m a frame, a ring whose points rise and turn, and a square that stands at x = 5.
fn write_archive(folder: &Folder) -> String {
    let mut abc = AlembicWriter::create(&folder.path("m.abc"));
    let sampling = abc.sampling(Some(1.0 / 24.0), &[1.0 / 24.0]);
    let mut square = |name: &str, offsets: &[[f64; 3]]| {
        let members = abc.quads(&[0, 1, 2, 3], 0, [vec![0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 0.0]]);
        let mesh = abc.schema("shape", "PolyMesh", members, Vec::new());
        abc.translation(name, sampling, offsets, vec![mesh])
    };
    let cart = square("cart", &[1.0, 2.0, 3.0, 4.0].map(|x| [x, 0.0, 0.0]));
    let sign = square("sign", &[[5.0, 0.0, 0.0]]);
    let (points, quads) = torus(0.4, 0.15, [32, 16]);
    let samples = (0..4).map(|step| {
        let moved = |&point: &Vec3| Quat::from_rotation_z(step as f32 * 0.3) * point + Vec3::Y * step as f32;
        points.iter().flat_map(|point| moved(point).to_array()).collect()
    });
    let members = abc.quads(&quads, sampling, samples);
    let ring = abc.schema("ring", "PolyMesh", members, Vec::new());
    abc.finish("", vec![cart, sign, ring]);
    folder.path("m.abc").display().to_string()
}

#[test]
fn alembic_transforms_and_caches_carry_and_a_prim_is_held_by_its_own_origin() {
    let folder = Folder::new();
    let file = write_archive(&folder);
    let prim = |name: &str| format!("actor.{name}={{ model = '{file}', prim = '{name}', unit = 1 }}");
    let [cart, ring, sign] = ["cart", "ring", "sign"].map(prim);
    let riding = |carrier: &str| {
        let attach = format!("actor.staff.attach={carrier}");
        let keys = ["actor.staff.position=0,2,0", "actor.sign.attach=hero.hand_l", "actor.cart.holds.on=2"];
        scene(&[&[&cart[..], &ring, &sign, &attach], &keys[..]].concat())
    };
    for carrier in ["cart", "cart.cart"] {
        assert_near(staff(&riding(carrier), 4), [3.0, 2.0, 0.0], 1e-5);
    }
    for carrier in ["ring", "ring.ring"] {
        let shot = riding(carrier);
        assert_near(staff(&shot, 1), [0.0, 2.0, 0.0], 0.05);
        assert_near(staff(&shot, 4), Quat::from_rotation_z(0.9) * staff(&shot, 1) + Vec3::Y * 3.0, 1e-3);
        assert_near(point(&shot, 9, "sign.sign"), point(&shot, 9, "hero.hand_l"), 1e-5);
    }
}

#[test]
fn a_usd_prop_sits_in_a_usd_socket_as_its_stage_would_have_it() {
    // The stage is in centimetres with Z up. The socket swings about Z, and the spike points along its own Z.
    let stage = "#usda 1.0\n(\nupAxis = \"Z\"\nmetersPerUnit = 0.01\nstartTimeCode = 1\nendTimeCode = 5\n)\n";
    let mesh = "def Mesh \"shape\" {\nint[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n\
                point3f[] points = [(0, 0, 0), (10, 0, 0), (0, 0, 50)]\n}";
    let moved =
        |to: &str| format!("double3 xformOp:translate = {to}\nuniform token[] xformOpOrder = [\"xformOp:translate\"]");
    let folder = Folder::new();
    folder.write(
        "shot.usda",
        format!(
            "{stage}def Xform \"crane\" {{\nfloat xformOp:rotateZ.timeSamples = {{ 1: 0, 5: 90 }}\n\
             uniform token[] xformOpOrder = [\"xformOp:rotateZ\"]\n{mesh}\ndef Xform \"socket\" {{\n{}\n}}\n}}\n\
             def Xform \"spike\" {{\n{}\n{mesh}\n}}\n",
            moved("(200, 0, 100)"),
            moved("(-700, 300, 0)"),
        ),
    );
    let scene = "actor.crane = { model = 'shot.usda', prim = 'crane' }\n\
                 actor.spike = { model = 'shot.usda', prim = 'spike', attach = 'crane.socket' }";
    let shot = shot(folder.write("a.toml", scene), &[]);
    let wanted = [[0.0, 1.0, -2.0], [0.0, 1.0, -2.1], [0.0, 1.5, -2.0]];
    assert_same_points(corners(&shot, 5, "spike"), wanted.map(Vec3::from).to_vec());
}
