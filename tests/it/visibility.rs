//! What a file hides stays out, `inspect` lists it, and `show` brings it back.

use crate::builder::Gltf;
use crate::fbx::properties;
use crate::fbx_cameras::animate_pointer;
use crate::fbx_scene::*;
use crate::gltf::{TRIANGLE, bake};
use crate::support::*;
use serde_json::json;

fn names(report: &serde_json::Value, list_name: &str) -> String {
    let mut names: Vec<&str> = list(&report[list_name]).iter().map(|mesh| mesh["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    names.join(" ")
}

fn hide_on_layer(fbx: &mut Fbx, node: u32) {
    let layer = fbx.add("CollectionExclusive", "proxies", "DisplayLayer", &properties(&[("Show", "0")]));
    fbx.link(node, layer);
}

#[test]
fn hidden_layers_nodes_and_coarse_levels_stay_out_until_they_are_shown() {
    let mut fbx = Fbx::new(Some([0, 10]));
    let proxy = fbx.mesh("proxy", 0, &[]);
    hide_on_layer(&mut fbx, proxy);
    // Maya keys every node's visibility when it bakes.
    fbx.keys(proxy, "Visibility", &[(0, 1.0), (10, 1.0)]);
    let guts = fbx.node("guts", 0, &[("Visibility", "0")]);
    fbx.mesh("heart", guts, &[]);
    fbx.mesh("apart", guts, &[("Visibility Inheritance", "0")]);
    let cage = fbx.mesh("cage", 0, &[("Show", "0")]);
    fbx.mesh("bird", cage, &[]);
    let group = fbx.node("body", 0, &[]);
    fbx.attribute(group, "LodGroup", &[]);
    for name in ["fine", "coarse", "coarsest"] {
        fbx.mesh(name, group, &[]);
    }
    let report = fbx.inspect("");
    assert_eq!(names(&report, "meshes"), "apart bird fine");
    assert_eq!(names(&report, "left_out"), "cage coarse coarsest heart proxy");
    let reasons = ["on the hidden layer `proxies`", "level 2 of the LOD group `body`", "`guts` above it is hidden"];
    assert_contains(&report["left_out"].to_string(), &reasons);
    assert_eq!(vertices(&fbx.bake(&[]), 5).len(), 3 * 4);

    assert_eq!(names(&fbx.inspect("--set actor.main.show=['coarse*','heart','proxy']"), "left_out"), "cage");
    assert_eq!(vertices(&fbx.bake(&["actor.main.show=guts", "actor.main.hide=proxy"]), 5).len(), 4 * 4);
    let folder = Folder::new();
    folder.write("a.fbx", fbx.text());
    assert_contains(&folder.run("inspect a.fbx"), &["left out (5)", "`show`"]);
    folder.refuses("check a.fbx --set actor.main.show=prxy", &["actor.main.show", "did you mean `proxy`?"]);
}

#[test]
fn what_lies_below_a_hidden_node_shows_as_it_did_in_the_program() {
    for (application, wanted) in [("Maya", ""), ("3ds Max", "helmet"), ("Blender", "sword")] {
        let mut fbx = Fbx { application, ..Fbx::new(None) };
        if application != "Blender" {
            let bones = fbx.node("bones", 0, &[]);
            hide_on_layer(&mut fbx, bones);
            fbx.mesh("helmet", bones, &[]);
        }
        let armature = fbx.node("armature", 0, &[("Visibility", "0")]);
        fbx.mesh("sword", armature, &[]);
        assert_eq!(names(&fbx.inspect(""), "meshes"), wanted);
        assert_eq!(warnings(&fbx.bake(&[])).contains("hides every mesh"), wanted.is_empty());
    }
}

#[test]
fn a_pattern_with_a_namespace_picks_one_character() {
    let mut fbx = Fbx::new(None);
    fbx.mesh("anna:body", 0, &[]);
    fbx.mesh("bert:body", 0, &[]);
    assert_eq!(names(&fbx.inspect("--set actor.main.hide=bert:*"), "meshes"), "anna:body");
}

#[test]
fn keyed_visibility_plays_from_another_file_and_from_a_gltf_pointer() {
    let mut rig = Fbx::new(Some([1, 11]));
    let bone = rig.joint("hand", 0, [0.0; 3]);
    let sword = rig.mesh("sword", bone, &[("Visibility", "0")]);
    let mut motion = rig.clone();
    motion.curve(sword, "Visibility", &[(1, 0.0), (11, 1.0)], STEPPED, "");
    assert_eq!(names(&motion.inspect(""), "left_out"), "");
    let folder = Folder::new();
    let shot = rig.bake(&[&format!("actor.main.clip.file={}", folder.write("a.fbx", motion.text()).display())]);
    assert_eq!([10, 11].map(|frame| vertices(&shot, frame).len()), [0, 4]);

    let mut gltf = Gltf::new(json!([{ "mesh": 0 }]));
    gltf.mesh(&TRIANGLE);
    animate_pointer(&mut gltf, "/nodes/0/extensions/KHR_node_visibility/visible", "STEP", [[1.0], [0.0]]);
    let shot = bake(&gltf, &[]);
    assert_eq!([10, 11].map(|frame| vertices(&shot, frame).len()), [3, 0]);
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn mayas_own_layers_and_lod_groups() {
    let inspect = |name: &str| {
        Folder::new().json(&format!("inspect {} --json", corpus(&format!("../studio/corpus/fbx/{name}")).display()))
    };
    assert_eq!(names(&inspect("maya_display_layers_7500_binary.fbx"), "left_out"), "NodeC");
    assert_eq!(names(&inspect("maya_lod_group_7500_binary.fbx"), "meshes"), "pPlatonic1 pSphere1");
}
