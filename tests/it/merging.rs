//! Includes, views and `--set` as users meet them. The merge's rules are tried key by key in `src/scene/merge/tests.rs`.

use crate::gltf::rigged;
use crate::support::*;
use serde_json::json;
use sweatbox::{Picture, Scene, Shot};

const ARM: &str = "output.size = [96, 54]\nactor.a.model = 'builtin:arm'\n";

fn picture(scene: &str, frame: i32) -> Picture {
    let shot = Scene::from_toml(scene, "").and_then(|scene| Shot::new(&scene));
    render(&shot.unwrap_or_else(|error| panic!("{error}\n{scene}")), frame)
}

fn printed(scene: &str) -> String {
    Scene::from_toml(scene, "").unwrap().to_toml().unwrap()
}

#[test]
fn empty_tables_are_printed_and_sent_to_the_farm() {
    let scene = format!("{ARM}shot.cuts = {{ 10 = 'b' }}\n[camera]\n[cameras.b]\nazimuth = 120\n");
    assert!(picture(&printed(&scene), 1).pixels() == picture(&scene, 1).pixels());
    assert!(picture(&printed(&scene), 1).pixels() != picture(&scene.replace("[camera]\n", ""), 1).pixels());
    let folder = Folder::new();
    folder.write("a.toml", &scene);
    assert_contains(&folder.run("farm a.toml --for slurm --to a.####.png"), &["\n[camera]\n"]);

    let tables = [
        "actor.a.puppet",
        "actor.a.ik.b",
        "actor.a.holds",
        "arc.a",
        "outputs.a",
        "view.x.camera",
        "view.y.actor.a.puppet",
    ];
    for table in tables {
        assert_contains(&printed(&format!("{table} = {{}}")), &[&format!("[{table}]")]);
    }
    assert_eq!(printed(""), "version = 1\n");
}

#[test]
fn an_included_clip_keeps_playing_when_a_later_key_changes_it() {
    let folder = Folder::new();
    folder.write("show.toml", format!("{ARM}actor.a.clip = 'twist'"));
    folder.write("a.toml", "include = 'show.toml'\nactor.a.clip = { loop = 2 }");
    assert_eq!(folder.json("check a.toml --json")["actors"]["a"]["clips"], json!(["twist"]));
    folder.run("check a.toml --set actor.a.clip.loop=yes");

    let scene = format!("{ARM}shot.frames = '1-20'\nview.x.label = ''\n");
    let in_view = picture(&format!("{scene}actor.a.clip = 'twist'\nview.x.actor.a.clip.speed = 2"), 10);
    let direct = |name: &str| picture(&format!("{scene}actor.a.clip = {{ name = '{name}', speed = 2 }}"), 10);
    assert!(in_view.pixels() == direct("twist").pixels() && in_view.pixels() != direct("bend").pixels());
}

#[test]
fn a_view_changes_an_actor_whose_name_is_a_number() {
    let scene = "output.size = [96, 54]\nview.x.label = ''\nactor.01.model = 'builtin:arm'\n";
    let in_view = picture(&format!("{scene}view.x.actor.01.skinning = 'dqs'"), 25);
    assert!(in_view.pixels() == picture(&format!("{scene}actor.01.skinning = 'dqs'"), 25).pixels());
    assert!(in_view.pixels() != picture(scene, 25).pixels());
}

#[test]
fn rivals_replace_each_other_between_layers_and_are_refused_within_one() {
    let folder = Folder::new();
    folder.write("show.toml", format!("{ARM}camera.position = [0, 1, 4]\nactor.a.holds.on = 2"));
    folder.write("a.toml", "include = 'show.toml'\ncamera.azimuth = 40\nactor.a.holds.ranges = { 1-8 = 4 }");
    folder.run("check a.toml");
    folder.run("check a.toml --set camera.position=0,1,4 --set actor.a.holds.on=3");
    folder.write("a.toml", "include = 'show.toml'\ncamera.azimuth = 40\ncamera.position = [0, 1, 5]");
    folder.refuses("check a.toml", &["a.toml:2", "`azimuth` and `position`"]);
}

#[test]
fn text_that_looks_like_a_number_or_a_list_stays_as_typed() {
    let scene = "variables = { a = 1e3, b = 0x1F, c = 123456789012345678901234567890, d = 2026-01-15 10:00:00 }
                 shot = { version = 1.10, name = 1_010, date = 2026.10, frames = 1_001, fps = 24.0 }";
    let lines = [
        "version = \"1.10\"",
        "name = \"1_010\"",
        "date = \"2026.10\"",
        "frames = 1001",
        "fps = 24\n",
        "a = \"1e3\"",
        "b = \"0x1F\"",
        "c = \"123456789012345678901234567890\"",
        "d = \"2026-01-15 10:00:00\"",
    ];
    assert_contains(&printed(scene), &lines);

    let folder = Folder::new();
    let mut gltf = rigged();
    gltf.json["animations"][0]["name"] = "Walk, fast".into();
    gltf.json["animations"][1]["name"] = "1.10".into();
    folder.write("a.glb", gltf.glb());
    let cases = [
        ("1.10", json!(["1.10"])),
        ("Walk, fast", json!(["Walk, fast"])),
        ("1.0", json!(["1.10"])),
        ("[1.10, 0]", json!(["1.10", "Walk, fast"])),
    ];
    for (clip, wanted) in cases {
        let run = folder.command("check a.glb --json --set").arg(format!("actor.main.clip={clip}")).assert().success();
        let report: serde_json::Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
        assert_eq!(report["actors"]["main"]["clips"], wanted);
    }
    let clips = &folder.json("check builtin:arm --json --set actor.main.clip=[bend,twist]")["actors"]["main"]["clips"];
    assert_eq!(*clips, json!(["bend", "twist"]));
    folder.refuses("check builtin:arm --set actor.main.clip=bend,twist", &["unknown clip `bend,twist`", "brackets"]);
}

#[test]
fn a_switch_keeps_its_text_and_a_plain_table_is_not_a_switch() {
    let folder = Folder::new();
    folder.write("a.toml", format!("{ARM}[burn_in]\ntop_left = 'kept'"));
    for flag in ["--set burn_in=yes", "--set burn_in=ON", "--burn-in"] {
        assert_contains(&folder.run(&format!("render a.toml --print-scene {flag}")), &["top_left = \"kept\""]);
    }
    folder.refuses("check a.toml --set actor=true", &["--set actor=true", "expected a table"]);
    folder.write("a.toml", format!("{ARM}shot.cuts = {{ 10 = 'b', '010' = 'camera' }}\n[camera]\n[cameras.b]"));
    folder.refuses("check a.toml", &["a.toml:3", "frame 10 has two cuts"]);
}

#[test]
fn a_printed_scene_bakes_to_the_same_shot() {
    let settings = [
        "camera={}",
        "camera.position={ 1 = [0.1, 0.7, 2.3], 12 = [1.7, 0.4, 1.9] }",
        "camera.azimuth={ 1 = 10.1, 12 = 77.7, ease = 'linear' }",
        "camera.follow=01",
        "cameras.010.elevation=33.3",
        "shot.cuts.8=010",
        "shot.fps=23.976",
        "shot.version=1.10",
        "burn_in=yes",
        "light.1={}",
        "stage.background=12e345",
        "actor.01.clip=twist",
        "actor.01.clip.speed=1.7",
        "actor.01.start=-3.00390625",
        "actor.01.puppet={}",
        "actor.01.holds.on=3",
        "actor.01.holds.ranges.1-9=4",
        "actor.01.method=lbs+twist",
        "actor.01.skinning=dqs",
        "view.1={}",
        "view.2.camera={}",
        "view.2.actor.01.puppet=true",
        "view.2.actor.01.clip.name=bend",
        "view.3.actor.01.clip=[{ speed = 0.3 }]",
    ];
    let base = "output.size = [128, 72]\nshot.frames = '1-12'\nactor.01.model = 'builtin:arm'\n[cameras.010]";
    for seed in 0..24 {
        let mut random = seeded(seed);
        let mut scene = Scene::from_toml(base, "").unwrap();
        for _ in 0..8 {
            let index = (random().abs() * settings.len() as f32) as usize % settings.len();
            let (key, value) = settings[index].split_once('=').unwrap();
            scene.set(key, value).unwrap();
        }
        let text = scene.to_toml().unwrap();
        let copy = Scene::from_toml(&text, "elsewhere").unwrap();
        assert_eq!(copy.to_toml().unwrap(), text);
        let [original, copy] =
            [scene, copy].map(|scene| Shot::new(&scene).unwrap_or_else(|error| panic!("{error}\n{text}")));
        for frame in [3, 11] {
            let [first, second] = [&original, &copy].map(|shot| shot.frame(frame).unwrap().vertices("01").unwrap());
            assert!(first == second, "seed {seed}, frame {frame}:\n{text}");
            assert!(render(&original, frame).pixels() == render(&copy, frame).pixels(), "seed {seed}:\n{text}");
        }
    }
}
