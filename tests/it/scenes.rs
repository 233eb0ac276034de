//! Scene files, flags, exports and reports.

use crate::gltf::{rigged, slider};
use crate::support::*;
use serde_json::json;

#[test]
fn a_printed_scene_prints_itself_and_bakes_the_same_from_another_folder() {
    let folder = Folder::new();
    let files = std::fs::read_dir(project("scenes")).unwrap().map(|entry| entry.unwrap().path());
    let (scenes, models): (Vec<_>, Vec<_>) = files.partition(|file| file.extension().unwrap() == "toml");
    for model in models {
        std::fs::copy(&model, folder.path("").join(model.file_name().unwrap())).unwrap();
    }
    for scene in scenes {
        folder.write("scene.toml", std::fs::read(scene).unwrap());
        let printed = folder.run("render scene.toml --print-scene");
        folder.write("elsewhere/scene.toml", &printed);
        assert_eq!(folder.run("render elsewhere/scene.toml --print-scene"), printed);
        folder.run("export scene.toml -o a.csv");
        folder.run("export elsewhere/scene.toml -o b.csv");
        assert!(folder.read("a.csv") == folder.read("b.csv"), "{printed}");
    }
}

#[test]
fn a_turntable_is_only_a_scene() {
    let folder = Folder::new();
    folder.write("a.glb", rigged().glb());
    folder.write("scenes/turn.toml", folder.run("turntable a.glb --length 3 --size 96x54 --print-scene"));
    folder.run("turntable a.glb --length 3 --size 96x54 -o a.#.png");
    folder.run("render scenes/turn.toml -o b.#.png");
    assert!(folder.read("a.2.png") == folder.read("b.2.png") && folder.read("a.1.png") != folder.read("a.2.png"));
}

#[test]
fn set_reads_a_value_by_its_keys_type() {
    let flags = "--set shot.name=010 --set shot.frames=5-5 --set actor.main.position=1,2,0.1 --set actor.main.overlay=skeleton,center_of_mass \
                 --set camera.focal_length.10=35 --set actor.main.clip=twist --set actor.main.clip.loop=true --fps 23.976 --skinning DQS";
    let printed = Folder::new().run(&format!("render builtin:arm {flags} --print-scene"));
    let lines = [
        "name = \"010\"",
        "frames = 5",
        "fps = \"24000/1001\"",
        "position = [1, 2, 0.1]",
        "overlay = [\"skeleton\", \"center_of_mass\"]",
        "focal_length = { 10 = 35, ease = \"smooth\" }",
        "clip = { name = \"twist\", loop = true }",
        "skinning = \"dqs\"",
    ];
    assert_contains(&printed, &lines);
}

#[test]
fn flags_beat_the_file_and_reach_the_actors_that_they_apply_to() {
    let folder = Folder::new();
    folder.write("a.toml", "[actor.a]\nmodel='builtin:arm'\nskinning='lbs'\n[actor.b]\nmodel='builtin:mannequin'\n[actor.set]\nmodel='builtin:box'");
    let actors = &folder.json("check a.toml --json --clip twist --skinning dqs --overlay skeleton")["actors"];
    assert_eq!(json!([actors["a"]["clips"], actors["b"]["clips"]]), json!([["twist"], ["walk"]]));
    assert_eq!(
        json!([actors["a"]["skinning"], actors["b"]["overlay"], actors["set"]["overlay"]]),
        json!(["dqs", ["skeleton"], []])
    );
    let actors = &folder.json("check a.toml --json --skinning dqs --actor b")["actors"];
    assert_eq!([&actors["a"]["skinning"], &actors["b"]["skinning"]], ["lbs", "dqs"]);
}

#[test]
fn paths_in_a_scene_start_at_the_scene_and_paths_in_flags_at_the_working_directory() {
    let folder = Folder::new();
    folder.write("shots/rig.glb", slider().glb());
    folder.write("other.glb", rigged().glb());
    folder.write("shots/a.toml", "shot = { name = 'sh1', frames = '-1-0' }\noutput = { path = 'out/{shot}.####.png', size = [8, 8] }\nactor.a.model = 'rig.glb'");
    folder.run("render shots/a.toml --frames -1-0");
    assert_eq!(folder.names("shots/out"), ["sh1.-001.png", "sh1.0000.png"]);
    assert_eq!(
        folder.json("check shots/a.toml --json --set actor.a.model=other.glb")["reads"],
        json!(["shots/a.toml", "other.glb"])
    );
}

#[test]
fn exports_are_in_world_space_and_names_stay_text() {
    let (folder, mut gltf) = (Folder::new(), slider());
    gltf.json["nodes"][0]["name"] = "=1+1,\"x\"\nv 9 9 9".into();
    folder.write("a.glb", gltf.glb());
    folder.run(
        "export a.glb --frames 25 --set actor.main.position=0,3,0 --set actor.main.scale=-1,1,1 -o a.csv -o a.####.obj",
    );
    assert_eq!(folder.text("a.csv"), "frame,actor,joint,x,y,z\n25,main,\"'=1+1,\"\"x\"\"\nv 9 9 9\",-20.0,3.0,0.0\n");
    let mesh = folder.text("a.0025.obj");
    assert_eq!(mesh.lines().skip(2).collect::<Vec<_>>(), ["v -21 3 0", "v -20 4 0", "v -20 3 0", "f 1 3 2"]);
}

#[test]
fn inspect_lists_what_a_file_holds() {
    let folder = Folder::new();
    folder.write("a.glb", rigged().glb());
    let report = folder.json("inspect a.glb --json");
    assert_eq!(report["joints"], json!([{ "name": "root", "parent": null }, { "name": "tip", "parent": "root" }]));
    assert_eq!(
        json!([report["version"], report["triangles"], report["clips"][1]["end_s"], report["morphs"]]),
        json!([1, 1, 0.25, ["morph0"]])
    );
    assert_contains(&folder.run("inspect builtin:mannequin"), &["backflip", "hand_l", "up to 4 influences"]);
}

#[test]
fn doctor_names_the_adapter_that_it_rendered_with() {
    let report = Folder::new().json("doctor --json");
    assert_eq!(report["adapter"], report["adapters"][0]);
}

#[test]
fn a_scene_reads_the_same_however_it_was_typed_or_saved() {
    let folder = Folder::new();
    folder.write("mes modèles/héros.GLB", rigged().glb());
    let clean = "[output]\nsize = [1920, 1080]\n[actor.a]\nmodel = 'mes modèles/héros.GLB'\nskinning = 'dqs'\nholds.on = 2\noverlay = ['center_of_mass']\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let typed = clean
        .replace("1920", "1920.0")
        .replace("'dqs'", "'DQS'")
        .replace('/', "\\")
        .replace("= 2", "= '2'")
        .replace("['center_of_mass']", "'Centre-of-Mass'");
    folder.write("a.toml", clean);
    let wanted = folder.run("check a.toml --print-scene");
    for variant in [utf16, format!("\u{FEFF}{}", clean.replace('\n', "\r\n")).into(), typed.into()] {
        folder.write("b.TOML", variant);
        assert_eq!(folder.run("check b.TOML --print-scene"), wanted);
        folder.run("check b.TOML");
    }
    for path in [r#""models\hero.glb""#, r#""models\run.fbx""#] {
        folder.write("a.toml", format!("[actor.a]\nmodel = {path}"));
        folder.refuses("check a.toml", &["a.toml:2", "single quotes"]);
    }
}

#[test]
fn init_writes_a_sound_scene_and_never_replaces_one() {
    let folder = Folder::new();
    folder.run("init");
    assert_eq!(folder.json("check scene.toml --json")["writes"], json!(["out/sq010_sh020.mp4"]));
    folder.refuses("init", &["exists already"]);
}

#[test]
fn the_schema_and_completions_come_from_the_same_definitions() {
    let folder = Folder::new();
    let actor = &folder.json("schema")["definitions"]["ActorSpec"];
    assert_eq!(actor["additionalProperties"], false);
    assert_contains(actor["properties"]["start"]["description"].as_str().unwrap(), &["first key"]);
    assert_contains(&folder.run("completions bash"), &["turntable", "--print-scene"]);
}

#[test]
fn hidden_meshes_leave_the_picture_and_the_masses() {
    let folder = Folder::new();
    let cube = |name: &str, x: i32| {
        let corners: String = (0..8).map(|at| format!("v {} {} {}\n", x + (at & 1), at >> 1 & 1, at >> 2)).collect();
        format!(
            "o {name}\n{corners}f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n"
        )
    };
    let path = folder.write("kit.obj", cube("Body", 0) + &cube("Round_Shield", 2) + &cube("Spike_Shield", 4));
    assert!(vertices(&shot(&path, &["actor.main.hide=*_shield"]), 1).iter().all(|vertex| vertex.x <= 1.0));
    assert_within(number(&folder.analyze("kit.obj --set actor.main.hide=Body")["volume_m3"]), 2.0, 0.02);
    folder.refuses("check kit.obj --set actor.main.hide=Bodi", &["did you mean `Body`?"]);
    folder.refuses("check kit.obj --set actor.main.hide=*", &["every mesh would be hidden"]);
    folder.refuses("check builtin:mannequin --set actor.main.clip=run.bvh", &["clip = { file = \"run.bvh\" }"]);
}
