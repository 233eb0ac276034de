//! Skinning methods and their cures, against closed forms; and `compare`.

use crate::builder::Gltf;
use crate::corruption::seeded;
use crate::support::*;
use glam::{Mat4, Vec3};
use proptest::prelude::*;
use serde_json::json;
use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

const RADIUS: f32 = 0.1;
const SIDES: usize = 48;
const RINGS: usize = 97;

/// A closed tube, a metre up Y, whose weight runs linearly from the joint `base` to the joint `tip`.
fn tube(folder: &Folder) -> PathBuf {
    let mut gltf = Gltf::new(json!([
        { "name": "base", "children": [1] },
        { "name": "tip", "translation": [0, 1, 0] },
        { "name": "tube", "mesh": 0, "skin": 0 },
    ]));
    let position = |vertex: usize| {
        let (sin, cos) = (TAU * (vertex % SIDES) as f32 / SIDES as f32).sin_cos();
        [RADIUS * sin, (vertex / SIDES) as f32 / (RINGS - 1) as f32, RADIUS * cos]
    };
    let positions: Vec<_> = (0..RINGS * SIDES).map(position).collect();
    let at = |ring: usize, side: usize| [(ring * SIDES + side % SIDES) as u32];
    let mut corners = Vec::new();
    for (ring, side) in (0..RINGS - 1).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
        corners.extend([(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)].map(|(up, on)| at(ring + up, side + on)));
    }
    for side in 1..SIDES - 1 {
        corners.extend([0, side + 1, side].map(|side| at(0, side)));
        corners.extend([0, side, side + 1].map(|side| at(RINGS - 1, side)));
    }
    let indices = gltf.accessor(5125, &corners);
    gltf.mesh(&positions)["indices"] = indices.into();
    let joints = gltf.accessor(5121, &vec![[0u8, 1, 0, 0]; positions.len()]);
    let weights = gltf.floats(&positions.iter().map(|&[_, y, _]| [1.0 - y, y, 0.0, 0.0]).collect::<Vec<_>>());
    gltf.attribute("JOINTS_0", joints);
    gltf.attribute("WEIGHTS_0", weights);
    let binds = gltf.floats(&[Vec3::ZERO, Vec3::NEG_Y].map(|offset| Mat4::from_translation(offset).to_cols_array()));
    gltf.push("skins", json!({ "joints": [0, 1], "inverseBindMatrices": binds }));
    folder.write("tube.glb", gltf.glb())
}

fn posed(model: &Path, method: &str, keys: &[&str]) -> Vec<Vec3> {
    vertices(&shot(model, &[&[format!("actor.main.method={method}").as_str()], keys].concat()), 1)
}

fn farthest(ours: &[Vec3], theirs: &[Vec3]) -> f32 {
    assert_eq!(ours.len(), theirs.len());
    ours.iter().zip(theirs).map(|(ours, theirs)| ours.distance(*theirs)).fold(0.0, f32::max)
}

fn report(folder: &Folder, arguments: &str) -> serde_json::Value {
    folder.run(&format!("compare {arguments} --report report.json"));
    serde_json::from_slice(&folder.read("report.json")).unwrap()
}

#[test]
fn a_twisted_tube_loses_the_closed_forms_volume_under_lbs_and_none_under_the_cures() {
    let folder = Folder::new();
    tube(&folder);
    for degrees in [45f32, 90.0, 135.0, 170.0] {
        let report = report(
            &folder,
            &format!("tube.glb --methods lbs,dqs,cor --set actor.main.pose.tip.rotation=0,{degrees},0"),
        );
        let ratio = |method: &str| number(&report["methods"][method]["frames"][0]["volume_ratio"]);
        assert_within(ratio("lbs"), (2.0 + degrees.to_radians().cos()) / 3.0, 0.01);
        assert_within(ratio("dqs"), 1.0, 0.01);
        assert_within(ratio("cor"), 1.0, 0.03);
        assert_eq!(report["volume_is_approximate"], false);
        assert!(
            number(&report["largest_difference"]["distance_m"])
                > 0.99 * RADIUS * (1.0 - (degrees.to_radians() / 2.0).cos())
        );
    }
}

#[test]
fn with_twist_joints_the_radius_follows_the_cosine_of_half_a_step_and_the_bend_stays_at_the_joint() {
    let folder = Folder::new();
    let tube = tube(&folder);
    for count in [0, 1, 2, 3, 5] {
        let skin = posed(
            &tube,
            "lbs+twist",
            &[&format!("actor.main.twist.base={count}"), "actor.main.pose.tip.rotation=0,150,0"],
        );
        let narrowest = skin.iter().map(|point| point.x.hypot(point.z)).fold(f32::MAX, f32::min);
        assert_within(narrowest, RADIUS * (150f32.to_radians() / (count + 1) as f32 / 2.0).cos(), 0.005);
    }
    let bent = posed(&tube, "lbs+twist", &["actor.main.twist.base=3", "actor.main.pose.tip.rotation=60,0,0"]);
    let lower_half = ..RINGS / 2 * SIDES;
    assert!(farthest(&bent[lower_half], &posed(&tube, "lbs", &[])[lower_half]) < 1e-5);
}

#[test]
fn a_cap_on_influences_keeps_the_heaviest() {
    let folder = Folder::new();
    let tube = tube(&folder);
    let (rest, capped) = (posed(&tube, "lbs", &[]), posed(&tube, "lbs+1", &["actor.main.pose.tip.translation=1,0,0"]));
    for (rest, capped) in rest.into_iter().zip(capped).filter(|(rest, _)| rest.y != 0.5) {
        assert_near(capped, rest + Vec3::X * rest.y.round(), 1e-5);
    }
}

const METHODS: [&str; 7] = ["dqs", "blend", "cor", "lbs+twist", "lbs+mush", "dqs+mush", "cor+mush"];

fn angles() -> impl Strategy<Value = String> {
    prop::array::uniform3(-170..170).prop_map(|[x, y, z]| format!("{x},{y},{z}"))
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn all_methods_agree_at_rest_and_under_rigid_motion(turn in angles(), shift in -3.0..3f32) {
        let folder = Folder::new();
        let tube = tube(&folder);
        let rigid = [format!("actor.main.pose.base.rotation={turn}"), format!("actor.main.pose.base.translation={shift},1,0")];
        for keys in [&[][..], &rigid.each_ref().map(String::as_str)] {
            let keys = [keys, &["actor.main.twist.base=2"]].concat();
            let linear = posed(&tube, "lbs", &keys);
            for method in METHODS {
                prop_assert!(farthest(&posed(&tube, method, &keys), &linear) < 2e-5, "{method}");
            }
        }
    }

    #[test]
    fn all_but_delta_mush_agree_on_vertices_with_one_influence(base in angles(), tip in angles(), scale in 0.5..2f32) {
        let folder = Folder::new();
        let tube = tube(&folder);
        let keys = [
            format!("actor.main.pose.base.rotation={base}"),
            format!("actor.main.pose.tip.rotation={tip}"),
            format!("actor.main.pose.tip.scale=1,{scale},1"),
        ];
        let keys = keys.each_ref().map(String::as_str);
        let linear = posed(&tube, "lbs", &keys);
        for method in ["dqs", "blend", "cor"] {
            let skin = posed(&tube, method, &keys);
            for ring in [0..SIDES, (RINGS - 1) * SIDES..RINGS * SIDES] {
                prop_assert!(farthest(&skin[ring.clone()], &linear[ring]) < 1e-5, "{method}");
            }
        }
    }
}

#[test]
fn the_report_puts_the_collapse_under_lbs_at_the_bent_elbow() {
    let folder = Folder::new();
    let report = report(&folder, "builtin:arm --clip bend --frames 1,25");
    assert_eq!(report["largest_difference"]["frame"], 25);
    assert!(number(&report["frames"][0]["max_difference_m"]) < 1e-4);
    let collapse = |method: &str| number(&report["methods"][method]["joints"]["forearm"]["collapse"]["volume_change"]);
    assert!(collapse("lbs") < -0.3 && collapse("lbs") < collapse("dqs"));
    assert_eq!(report["weights"], json!({ "sums_off_one": 0, "unweighted": 0, "stray": [] }));
}

#[test]
fn the_page_has_a_close_up_under_each_method_and_keeps_names_as_text() {
    let folder = Folder::new();
    folder.run(
        "compare builtin:arm --clip bend --frames 25 --methods lbs,dqs,cor --set shot.name=<b>arm --report a.html",
    );
    let page = folder.text("a.html");
    let pictures = page.matches("data:image/").count();
    assert!(pictures > 0 && pictures.is_multiple_of(3), "{pictures} pictures");
    assert!(page.contains("&lt;b&gt;arm") && !page.contains("<b>arm"));
}

#[test]
fn a_range_of_motion_bends_a_rig_that_has_no_clip() {
    let report = report(&Folder::new(), "builtin:mannequin --rom --set actor.main.rom_joints=lowerarm_l");
    assert!(number(&report["largest_difference"]["distance_m"]) > 0.005);
    assert_eq!(report["largest_difference"]["joint"], "lowerarm_l");
}

#[test]
fn keyed_poses_go_over_the_clip_or_replace_it() {
    let hand = |keys: &[&str]| joint(&shot("builtin:arm", &[&["actor.main.clip=bend"], keys].concat()), 25, "hand");
    let rest = joint(&shot("builtin:arm", &["actor.main.clip=false"]), 1, "hand");
    assert_near(hand(&["actor.main.pose.forearm.rotation=0,0,0"]), hand(&[]), 1e-6);
    assert_near(hand(&["actor.main.pose.forearm.replace=true"]), rest, 1e-5);
    assert!(hand(&[]).distance(rest) > 0.1);
}

#[test]
fn bad_comparisons_name_their_cause() {
    let folder = Folder::new();
    folder.refuses("compare builtin:arm --methods lbs,dsq -o a.mp4", &["dsq", "dqs"]);
    folder.refuses("compare builtin:arm --focus forarm --report a.json", &["forarm", "forearm"]);
    folder.refuses("compare builtin:box --report a.json", &["nothing to compare"]);
    folder.refuses("check builtin:arm --set actor.main.pose.hnd.twist=9", &["hnd", "hand"]);
    assert!(folder.names("").is_empty());
}

#[test]
fn a_comparison_follows_its_actor_unless_it_is_given_a_camera() {
    let folder = Folder::new();
    let follows = |flags: &str| {
        folder.run(&format!("compare builtin:mannequin --clip walk --print-scene {flags}")).contains("follow")
    };
    assert_eq!(["", "--set camera.position=0,1,5", "--focus head", "--rom"].map(follows), [true, false, false, false]);
}
