//! Close-ups of a joint, passes with their own focus, the room for burn-ins, and the ruler.

use crate::builder::Gltf;
use crate::support::*;
use glam::{Vec2, Vec3};
use serde_json::json;
use std::path::PathBuf;
use sweatbox::Shot;

/// A creature 1 m long, whose small head is at one end and carries a tall rigid crown. Only the crown is above 0.6 m.
fn write_crowned(folder: &Folder, head: &str) -> PathBuf {
    let mut gltf = Gltf::new(json!([
        { "mesh": 0, "skin": 0 },
        { "name": "body", "children": [2] },
        { "name": head, "translation": [0, 0.5, 1], "children": [3] },
        { "name": "crown", "mesh": 1 },
    ]));
    gltf.mesh(&[[0.0, 0.0, 0.0], [0.2, 0.0, 1.0], [0.0, 0.5, 1.0]]);
    gltf.weigh(0, [0; 4], [1.0, 0.0, 0.0, 0.0]);
    gltf.mesh(&[[-0.1, 0.11, 0.0], [0.1, 0.11, 0.1], [0.0, 0.6, 0.0]]);
    gltf.push("skins", json!({ "joints": [1, 2] }));
    folder.write("crowned.glb", gltf.glb())
}

/// The corners of the box round the vertices above a height, as shares of the picture from its top left.
fn box_above(shot: &Shot, frame: i32, height: f32) -> [Vec2; 2] {
    let evaluated = shot.frame(frame).unwrap();
    let size = glam::UVec2::from(shot.size()).as_vec2();
    let above = vertices(shot, frame).into_iter().filter(|vertex| vertex.y > height);
    let shares = above.map(|vertex| Vec2::from(evaluated.project(vertex.into()).unwrap()) / size);
    shares.fold([Vec2::MAX, Vec2::MIN], |[min, max], share| [min.min(share), max.max(share)])
}

#[track_caller]
fn assert_fills([min, max]: [Vec2; 2], margin: f32, min_height: f32) {
    assert!(min.min_element() > margin && max.max_element() < 1.0 - margin, "{min} to {max} is outside");
    assert!(max.y - min.y > min_height, "{min} to {max} is small");
}

#[test]
fn a_focus_frames_what_the_joint_carries_all_the_way_round() {
    let folder = Folder::new();
    for name in ["head", "b_Head_05"] {
        let model = write_crowned(&folder, name);
        assert_fills(box_above(&shot(&model, &["camera.focus=head"]), 1, 0.6), 0.06, 0.55);
        let turning = shot(&model, &["camera.focus=main.head", "turntable.length=8"]);
        for frame in 1..=8 {
            assert_fills(box_above(&turning, frame, 0.6), 0.06, 0.55);
        }
    }
    let mesh = shot(write_crowned(&folder, "head"), &["camera.focus=crown"]);
    assert_fills(box_above(&mesh, 1, 0.6), 0.06, 0.8);
}

#[test]
fn a_distance_is_measured_from_the_joint_itself() {
    let shot = shot(write_crowned(&Folder::new(), "head"), &["camera={focus='head',distance=2}"]);
    let pixel = shot.frame(1).unwrap().project(joint(&shot, 1, "head").into()).unwrap();
    assert_near(Vec2::from(pixel).extend(0.0), [960.0, 540.0, 0.0], 0.01);
}

#[test]
fn a_pass_with_a_focus_is_that_close_up_and_leaves_the_other_passes_alone() {
    let turntable = |keys: &[&str]| {
        shot("builtin:mannequin", &[&["turntable.length=4", "shot.handles=1", "output.size=96x54"], keys].concat())
    };
    let both = turntable(&["turntable.passes=normals,Silhouette: head"]);
    let head = turntable(&["turntable.passes=silhouette", "camera.focus=head"]);
    assert_eq!(render(&both, 4), render(&turntable(&["turntable.passes=normals"]), 4));
    assert_eq!(render(&both, 5), render(&head, 1));
    // The handles continue the loop.
    assert_eq!(render(&both, 0), render(&both, 8));
    assert_eq!(render(&both, 9), render(&both, 1));
}

#[test]
fn a_pass_is_printed_as_it_is_read_and_a_wrong_one_is_named() {
    let folder = Folder::new();
    let turntable = "turntable builtin:mannequin -o a.gif --passes";
    let printed = folder.run(&format!("{turntable} PBR,clay:rig:head --print-scene"));
    assert_contains(&printed, &["passes = [\"pbr\", \"clay:rig:head\"]"]);
    folder.refuses(&format!("{turntable} clai:head"), &["`clai`", "did you mean `clay`?"]);
    folder.refuses(&format!("{turntable} clay:hed"), &["turntable.passes", "`hed`", "did you mean `head`?"]);
    folder.refuses(&format!("{turntable} clay:"), &["names no joint"]);
    folder.refuses(&format!("{turntable} clay:main"), &["names an actor"]);
}

#[test]
fn a_turntable_keeps_clear_of_large_text_and_of_a_mask() {
    let framed = |keys: &[&str]| box_above(&shot("builtin:mannequin", &[&["turntable={}"], keys].concat()), 1, -1.0);
    assert_eq!(framed(&["burn_in=true"]), framed(&[]));
    // A row of text is one and a half times its size.
    assert_fills(framed(&["burn_in.text_size=80"]), 120.0 / 1080.0, 0.65);
    assert_fills(framed(&["burn_in.mask=2.39"]), (1.0 - 1920.0 / 2.39 / 1080.0) / 2.0, 0.6);
    // Text stops shrinking at half its size.
    assert_fills(framed(&["output.size=400x225"]), 24.0 / 225.0, 0.65);

    let folder = Folder::new();
    let clean = "turntable builtin:ball --length 1 --size 32x18 --set output.burn_in=false -o a.#.png --resume";
    folder.run(clean);
    assert_contains(&folder.run(&format!("{clean} --set burn_in=true")), &["kept 1"]);
    assert!(!folder.run(&format!("{clean} --set burn_in.mask=4")).contains("kept 1"));
}

#[test]
fn the_ruler_stands_upright_and_its_top_is_level_with_the_models() {
    let keys = ["stage={floor=false,background='black'}", "output.size=480x270", "turntable={ruler=true,elevation=30}"];
    for (pass, min_rows) in [("normals", 150), ("normals:head", 140)] {
        let shot = shot("builtin:mannequin", &[&keys[..], &[&format!("turntable.passes={pass}")]].concat());
        let picture = render(&shot, 1);
        let is_grey = |[red, green, blue, _]: [u8; 4]| red.min(green).min(blue) > 90 && red.abs_diff(blue) < 20;
        let rows_in = |x: u16| Vec::from_iter((0..270_u16).filter(|&y| is_grey(pixel(&picture, [x.into(), y.into()]))));
        let rows = (260..480).map(rows_in).max_by_key(Vec::len).unwrap();
        assert!(rows.len() > min_rows, "{pass}: only {} rows in one column", rows.len());
        let top = vertices(&shot, 1).into_iter().max_by(|a, b| a.y.total_cmp(&b.y)).unwrap_or(Vec3::ZERO);
        let [_, row] = shot.frame(1).unwrap().project(top.into()).unwrap();
        assert!((f32::from(rows[0]) - row).abs() < 8.0, "{pass}: {} and {row}", rows[0]);
    }
}

#[test]
fn a_ruler_warns_of_a_doubtful_unit_until_the_scene_gives_one() {
    let model = Folder::new();
    let model = model.write("a.obj", "v 0 0 0\nv 150 0 0\nv 0 75 0\nf 1 2 3\n");
    let warned = |keys: &[&str]| warnings(&shot(&model, keys));
    assert_contains(&warned(&["turntable.ruler=true"]), &["150.000 m across", "`actor.main.unit`, perhaps to 0.01"]);
    for keys in [&["turntable={}"][..], &["turntable.ruler=true", "actor.main.unit=1"]] {
        assert_eq!(warned(keys), "");
    }
}

#[test]
fn a_camera_that_follows_for_one_cut_moves_as_it_would_over_the_whole_shot() {
    let keys = ["actor.main.clip={name='walk',loop=true}", "shot.frames=1-600", "cameras.b={follow='main',distance=4}"];
    let whole = shot("builtin:mannequin", &[&keys[..], &["shot.cuts={1='b'}"]].concat());
    let cuts = "shot.cuts={1='a',300='b',301='a',500='b',510='a'}";
    let cut = shot("builtin:mannequin", &[&keys[..], &["cameras.a={follow='main.head'}", cuts]].concat());
    for frame in [300, 500, 509] {
        let [whole, cut] = [&whole, &cut].map(|shot| shot.frame(frame).unwrap().project([0.0, 1.0, 0.0]));
        assert!(whole.is_some() && whole == cut, "{frame}");
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn the_corpus_characters_heads_are_whole_from_every_side() {
    let characters = [("characters/Sintel/human-sintel.glb", 0.9), ("characters/KayKit-Knight/Knight.glb", 0.7)];
    for (file, share) in characters {
        let shot = shot(corpus(file), &["turntable={length=6,passes='clay:head'}"]);
        let top = vertices(&shot, 1).iter().map(|vertex| vertex.y).fold(0.0, f32::max);
        for frame in 1..=6 {
            assert_fills(box_above(&shot, frame, share * top), 0.05, 0.35);
        }
    }
}
