//! The names of warnings, a scene's `[warnings]` table, and `--strict`.

use crate::support::*;
use serde_json::json;

/// The floor is lowered and the clip misses the shot. An opaque GIF adds no warning to those.
const SHOW: &str = "\
shot.frames = '1001-1002'
output = { size = [48, 32], path = 'a.gif' }
actor.a = { model = 'builtin:mannequin', clip = 'walk', position = [0, -3, 0] }
";
const BOTH_OFF: &str = "--set warnings={lowered_floor='off',keys_outside_shot='off'}";

fn with_show() -> Folder {
    let folder = Folder::new();
    folder.write("show.toml", SHOW);
    folder
}

#[test]
fn the_manual_lists_exactly_the_names_that_there_are() {
    let schema = Folder::new().json("schema");
    let names = schema["properties"]["warnings"]["properties"].as_object().unwrap().keys();
    let names: Vec<&str> = names.map(String::as_str).filter(|&name| name != "others").collect();
    let page = std::fs::read_to_string(project("docs/warnings.md")).unwrap();
    let (_, tables) = page.split_once("\n## ").unwrap();
    let listed: Vec<&str> = tables.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    assert!(names.len() > 30);
    assert_eq!(listed, names);
}

#[test]
fn a_show_and_its_shot_each_silence_the_warnings_that_they_know() {
    let folder = with_show();
    let (report, log) = folder.exits(0, "check show.toml --json");
    assert_contains(&log, &["so it holds still [keys_outside_shot]\n  help: ", " [lowered_floor]\n"]);
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["warning_names"], json!(["keys_outside_shot", "lowered_floor"]));
    assert!(list(&report["warnings"]).iter().all(|text| !text.as_str().unwrap().contains('[')));

    folder.write("show.toml", format!("{SHOW}warnings.lowered_floor = 'off'"));
    folder.write("shot.toml", "include = 'show.toml'\nwarnings.Keys-Outside-Shot = 'Off'");
    assert_eq!(folder.json("check show.toml --json")["warning_names"], json!(["keys_outside_shot"]));
    assert_eq!(folder.exits(0, "render shot.toml --strict").1, "");
    assert_contains(
        &folder.exits(0, "check shot.toml --strict --set warnings.lowered_floor=warn").1,
        &["[lowered_floor]"],
    );
    folder.refuses("check shot.toml --strict=lowered_floor", &["[lowered_floor]"]);
    folder.refuses("check shot.toml --set warnings.lowerd_floor=off", &["did you mean `lowered_floor`?"]);
}

#[test]
fn strict_stops_every_command_before_it_writes() {
    let folder = with_show();
    let commands = [
        "render",
        "turntable -o a.gif",
        "compare -o a.gif",
        "analyze -o a.json",
        "export -o a.csv",
        "inspect",
        "check",
        "farm --for slurm -o a.sh",
    ];
    for command in commands {
        folder.refuses(&format!("{command} --strict show.toml"), &["[lowered_floor]"]);
    }
    folder.refuses("check show.toml --strict", &["error: show.toml:3: ", "[keys_outside_shot]", "[lowered_floor]"]);

    // These warnings come from the job, after the scene has loaded.
    let jobs = [
        ("render --frames 1001 --set stage.background=transparent -o a.jpg", "[lost_alpha]"),
        ("export --skinning dqs -o a.glb", "[lossy_export]"),
    ];
    for (command, name) in jobs {
        folder.refuses(&format!("{command} show.toml --strict {BOTH_OFF}"), &[name]);
    }
    assert_eq!(folder.names(""), ["show.toml"]);
}

#[test]
fn levels_make_no_frame_stale_and_a_jobs_encode_stops_only_at_stale_frames() {
    let folder = with_show();
    folder.write("show.toml", format!("{SHOW}shot.fps = 60"));
    folder.run("render show.toml -o a.#.png");
    assert_contains(&folder.run(&format!("render show.toml -o a.#.png --resume --strict {BOTH_OFF}")), &["kept 2"]);

    assert_contains(&folder.run("farm show.toml --for slurm"), &["--strict=stale_frames"]);
    let encode = "encode a.#.png --scene show.toml";
    folder.refuses(&format!("{encode} --strict"), &["[gif_rate]"]);
    folder.run(&format!("{encode} --strict --set warnings.gif_rate=off"));
    assert_contains(&folder.exits(0, &format!("{encode} --strict=stale_frames")).1, &["[gif_rate]"]);
    let stale = "--set stage.look=clay --set warnings.others=off";
    assert_eq!(folder.exits(0, &format!("{encode} {stale}")).1, "");
    folder.refuses(&format!("{encode} {stale} --strict=stale_frames"), &["[stale_frames]"]);
}
