//! `compare` finds a rig's own faults, repairs them, compares versions and gates a publish.

use crate::planted::Rig;
use crate::support::*;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const KINDS: [&str; 9] =
    ["stray", "unweighted", "rigid", "stretch", "collapse", "bulge", "intersection", "asymmetry", "influences"];
const MANNEQUIN: &str = "builtin:mannequin";
const HUMAN: &str = "characters/Mesh2Motion-human/human-addon-animations.glb";
/// The fullest frame of each of a humanoid's moves.
const PEAKS: &str = "--rom --frames 13-900x24";
const HINGES: [([&str; 2], f32); 4] = [
    (["thigh_l", "calf_l"], 1.0),
    (["upperarm_r", "lowerarm_r"], -1.0),
    (["thigh_r", "calf_r"], 1.0),
    (["upperarm_l", "lowerarm_l"], -1.0),
];

fn report(folder: &Folder, status: i32, arguments: &str) -> Value {
    folder.exits(status, &format!("compare {arguments} --report report.json"));
    serde_json::from_slice(&folder.read("report.json")).unwrap()
}

fn case(name: &str) -> String {
    corpus(&format!("../cases/rigs/{name}.glb")).display().to_string()
}

fn planted(folder: &Folder, kind: &str) -> Vec<usize> {
    let mut rig = Rig::of(Path::new(MANNEQUIN));
    folder.write("old.glb", rig.clone().glb());
    let vertices = rig.plant(kind, &rig.hinge(HINGES[0].0, 1.0), &mut seeded(3));
    folder.write("new.glb", rig.glb());
    vertices
}

/// Gives the trials in which the first problem is not the planted one.
fn missed(model: &Path, hinges: &[([&str; 2], f32)]) -> Vec<String> {
    let folder = Folder::new();
    let clean = Rig::of(model);
    let mut missed = Vec::new();
    for (seed, (kind, (joints, outer))) in
        (0..).zip(KINDS.iter().flat_map(|kind| hinges.iter().map(move |hinge| (kind, hinge))))
    {
        let mut rig = clean.clone();
        let vertices = rig.plant(kind, &clean.hinge(*joints, *outer), &mut seeded(seed));
        folder.write("a.glb", rig.glb());
        let first = &report(&folder, 0, &format!("a.glb --methods lbs {PEAKS}"))["problems"][0];
        // One patch of wrong weights may stretch, sink and swell at once.
        let has_kind =
            first["kind"] == *kind || first["effects"].as_array().is_some_and(|all| all.contains(&json!(kind)));
        let is_there = || {
            first["primitive"] != 0
                || list(&first["vertices"]).iter().any(|vertex| vertices.contains(&(number(vertex) as usize)))
        };
        if !has_kind || !is_there() {
            missed.push(format!("{kind} at {}: {} {}", joints[1], first["kind"], first["message"]));
        }
    }
    missed
}

#[test]
fn nine_in_ten_faults_planted_in_the_mannequin_are_found_first() {
    let missed = missed(Path::new(MANNEQUIN), &HINGES);
    assert!(10 * missed.len() <= KINDS.len() * HINGES.len(), "{missed:#?}");
}

#[test]
#[ignore = "needs the corpus"]
fn nine_in_ten_faults_planted_in_real_characters_are_found_first() {
    let motion_builder = [(["LeftUpLeg", "LeftLeg"], 1.0), (["RightArm", "RightForeArm"], -1.0)];
    let missed =
        [missed(&corpus(HUMAN), &HINGES[..2]), missed(&corpus("fbx/ozz-pab/arnaud.fbx"), &motion_builder)].concat();
    assert!(10 * missed.len() <= KINDS.len() * 4, "{missed:#?}");
}

#[test]
fn the_mannequin_passes_every_kind() {
    let folder = Folder::new();
    for motion in [PEAKS, "--clip walk", "--clip jump"] {
        assert_eq!(report(&folder, 0, &format!("{MANNEQUIN} {motion} --fail-on all"))["problems"], json!([]));
    }
    assert_eq!(folder.names(""), ["report.json"]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_shared_faults_come_first_and_fail_the_gate() {
    let folder = Folder::new();
    for motion in ["--rom --frames 13-900x24", ""] {
        let spike = report(&folder, 1, &format!("{} {motion} --fail-on stray", case("spike")));
        let first = &spike["problems"][0];
        assert_eq!(
            (&first["kind"], &first["joint"], list(&first["vertices"]).len()),
            (&json!("stray"), &json!("hand_r"), 12)
        );
        assert_eq!(
            report(&folder, 1, &format!("{} {motion} --fail-on rigid", case("rigid")))["problems"][0]["kind"],
            "rigid"
        );
    }
    let sintel = report(&folder, 0, &format!("{} {PEAKS}", corpus("characters/Sintel/human-sintel.glb").display()));
    assert_eq!([&sintel["problems"][0]["kind"], &sintel["problems"][0]["joint"]], ["stray", "root"]);
    let knight = corpus("characters/KayKit-Knight/Knight.glb");
    report(&folder, 0, &format!("{} {PEAKS} --fail-on rigid,stray", knight.display()));
}

fn farthest_apart(models: [(PathBuf, &str); 2]) -> f32 {
    let shots =
        models.map(|(model, method)| shot(model, &["actor.main.rom=true", &format!("actor.main.method={method}")]));
    let on_frame = |frame: i32| {
        let [ours, theirs] = shots.each_ref().map(|shot| vertices(shot, frame));
        ours.iter().zip(theirs).map(|(ours, theirs)| ours.distance(theirs)).fold(0.0, f32::max)
    };
    (13..900).step_by(24).map(on_frame).fold(0.0, f32::max)
}

#[test]
#[ignore = "needs the corpus"]
fn cleaning_brings_the_spike_within_a_centimetre_of_the_clean_model() {
    let distance = farthest_apart([(case("spike").into(), "lbs+clean"), (corpus(HUMAN), "lbs")]);
    assert!(distance < 0.01, "{distance}");
}

#[test]
fn each_repair_removes_its_fault_and_an_export_keeps_it() {
    for (kind, method) in
        [("stray", "lbs+clean"), ("unweighted", "lbs+clean"), ("rigid", "lbs+smooth"), ("asymmetry", "lbs+mirror")]
    {
        let folder = Folder::new();
        planted(&folder, kind);
        let found = report(&folder, 1, &format!("new.glb {PEAKS} --methods lbs,{method} --fail-on {kind}"));
        assert!(list(&found["methods"][method]["problems"]).iter().all(|problem| problem["kind"] != kind), "{kind}");
        folder.run(&format!("export new.glb --skinning {method} -o fixed.glb"));
        report(&folder, 0, &format!("fixed.glb {PEAKS} --methods lbs --fail-on {kind}"));
    }
}

#[test]
fn a_new_fault_is_a_regression_and_its_repair_is_none() {
    let folder = Folder::new();
    let vertices = planted(&folder, "stray");
    let same = report(&folder, 0, &format!("new.glb new.glb {PEAKS} --fail-on regression"));
    assert_eq!((&same["changes"]["problems"], number(&same["largest_difference"]["distance_m"])), (&json!([]), 0.0));

    let worse = report(&folder, 1, &format!("old.glb new.glb {PEAKS} --fail-on regression"));
    let changed = &worse["changes"]["problems"][0];
    assert_eq!([&changed["change"], &changed["kind"]], ["new", "stray"]);
    assert_eq!(changed["vertices"], json!(vertices));
    assert!(list(&worse["changes"]["joints"]["reweighted"]).contains(&changed["joint"]));
    assert_eq!(worse["changes"]["meshes"]["reweighted"], json!([changed["mesh"]]));
    assert_within(number(&worse["largest_difference"]["distance_m"]), number(&changed["size_m"]), 0.2);

    let better = report(&folder, 0, &format!("new.glb old.glb {PEAKS} --fail-on regression"));
    assert_eq!(better["changes"]["problems"][0]["change"], "fixed");
}

#[test]
fn versions_of_another_topology_play_the_old_ones_clip() {
    let folder = Folder::new();
    let mut rig = Rig::of(Path::new(MANNEQUIN));
    rig.reverse_triangles();
    folder.write("other.glb", rig.glb());
    let found = report(&folder, 0, &format!("{MANNEQUIN} other.glb --clip jump --frames 1-40x5 --fail-on regression"));
    assert!(!list(&found["changes"]["meshes"]["remeshed"]).is_empty());
    let distance = number(&found["largest_difference"]["distance_m"]);
    assert!(distance < 0.002, "{distance}");
}

#[test]
fn the_scene_sets_the_limits() {
    let folder = Folder::new();
    planted(&folder, "stray");
    report(&folder, 0, &format!("new.glb {PEAKS} --fail-on stray --set actor.main.sign_off.stray=5"));
    report(&folder, 1, "old.glb --fail-on influences --set actor.main.sign_off.influences=1");
    folder.refuses("compare old.glb --fail-on stary", &["stary", "stray"]);
    folder.refuses("compare old.glb --fail-on regression", &["two versions"]);
    folder.refuses("compare old.glb new.glb --methods lbs,dqs", &["one method"]);
    folder.refuses("compare old.glb missing.glb --report a.json", &["missing.glb"]);
    folder.refuses("check old.glb --set actor.main.sign_off.bulge=0", &["bulge", "above 0"]);
}

#[test]
fn the_page_gives_the_vertices_as_selections() {
    let folder = Folder::new();
    let vertices = planted(&folder, "unweighted");
    folder.run("compare new.glb --methods lbs --report a.html");
    let page = folder.text("a.html");
    assert_contains(&page, &["select -r &quot;", &format!(".vtx[{}", vertices[0]), &format!("set({vertices:?})")]);
    assert_eq!(page.matches("data:image/").count(), 3);
}

#[test]
fn the_table_names_the_joint_that_moves_and_tells_a_bend_from_a_twist() {
    let found = report(&Folder::new(), 0, &format!("{MANNEQUIN} {PEAKS} --methods lbs,lbs+twist,dqs"));
    let row = |joint: &str, movement: &str| {
        let is_meant = |row: &&Value| row["move"] == movement && (row["joint"] == joint || row["other_side"] == joint);
        list(&found["joint_table"]).iter().find(is_meant).expect(joint)["volume_change"].clone()
    };
    // Half way through a twist of 120 degrees, LBS keeps cos² 60° of the volume, and two twist joints keep cos² 20°.
    let wrist = row("hand_l", "twist");
    assert!((number(&wrist["lbs"]) + 0.75).abs() < 0.1 && number(&wrist["lbs+twist"]) > -0.3, "{wrist}");
    let elbow = row("lowerarm_l", "bend");
    assert!(number(&elbow["lbs+twist"]) < -0.5 && number(&elbow["dqs"]) > 0.0, "{elbow}");
    assert_eq!(found["recommended"], "dqs");
}

#[test]
fn a_hard_edge_is_not_recommended_for_keeping_its_volume() {
    let found = report(&Folder::new(), 0, "builtin:arm --methods lbs+1,lbs");
    assert_eq!([&found["recommended"], &found["joint_table"][0]["recommended"]], ["lbs"; 2]);
    assert_contains(
        &Folder::new().run("compare builtin:arm --methods lbs+1,lbs --report a.json"),
        &["% (rigid)", "hard edge"],
    );
}

#[test]
fn a_scenes_own_views_stay_beside_the_methods() {
    let folder = Folder::new();
    folder.write("a.toml", "[actor.a]\nmodel = 'builtin:arm'\n[view.top.camera]\northographic = 'top'\n");
    assert_contains(&folder.run("compare a.toml --print-scene"), &["[view.lbs", "[view.top"]);
    let methods = report(&folder, 0, "a.toml")["methods"].clone();
    assert_eq!(methods.as_object().unwrap().keys().collect::<Vec<_>>(), ["lbs", "dqs"]);
}
