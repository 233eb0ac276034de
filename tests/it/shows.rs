//! A shot over its show's settings: what it can take away, and the errors between the two files.

use crate::support::*;
use serde_json::json;

const SHOW: &str = "\
shot.frames = '1-12'
output = { size = [96, 54], path = 'x.#.png' }
outputs.review = { path = '${SWEATBOX_NOT_SET}/x.gif', enabled = false }
outputs.sheet.path = 'y.#.jpg'
actor.a = { model = 'builtin:arm', holds = { on = 2, stick = 'camera' }, overlay = ['skeleton'] }
actor.extra.model = 'builtin:box'
camera.azimuth = 30
cameras.wide.distance = 9
light.top.elevation = 80
view.plain = {}
view.red.actor.extra.color = '#ff0000'
";

/// A folder with the show, and with `shot.toml`, whose own keys start on its second line.
fn with_shot(keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write("show.toml", SHOW);
    folder.write("shot.toml", format!("include = 'show.toml'\n{keys}"));
    folder
}

#[test]
fn a_disabled_table_is_as_if_the_show_had_never_set_it() {
    let tables = ["actor.extra", "camera", "cameras.wide", "light.top", "view.plain", "outputs.sheet"];
    let folder = with_shot(&tables.map(|table| format!("{table}.enabled = false\n")).concat());
    let kept = SHOW.lines().filter(|line| !tables.iter().any(|table| line.contains(&format!("{table}."))));
    let kept: Vec<&str> = kept.filter(|line| !line.starts_with("view.plain")).collect();
    folder.write("plain.toml", kept.join("\n") + "\nview.red = {}");
    let (report, warnings) = folder.exits(0, "check shot.toml --json");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(warnings, "");
    assert_eq!([&report["views"], &report["cameras"]], [&json!(["red"]), &json!(["camera"])]);
    assert_eq!(report["writes"], json!(["x.#.png"]));

    folder.write("printed.toml", folder.run("render shot.toml --print-scene"));
    for name in ["show", "shot", "plain", "printed"] {
        folder.run(&format!("render {name}.toml --frames 5 -o {name}.png"));
    }
    folder.run("diff shot.png plain.png --tolerance 0 --max-bad-pixels 0");
    assert!(folder.read("shot.png") == folder.read("printed.png"));
    folder.exits(1, "diff shot.png show.png");
}

#[test]
fn a_later_layer_enables_again_and_flags_pass_over_what_is_disabled() {
    let folder = with_shot("actor.extra.enabled = 'No'\noutput.enabled = false\ncamera.enabled = false");
    let report = folder.json("check shot.toml --json");
    assert_eq!([&report["writes"], &report["size"]], [&json!(["y.#.jpg"]), &json!([96, 54])]);
    assert!(report["actors"]["extra"].is_null());
    assert!(folder.json("check shot.toml --json --set actor.extra.enabled=true")["actors"]["extra"].is_object());
    assert_contains(
        &folder.run("check shot.toml --focus forearm --print-scene"),
        &["[camera]\nfocus = \"forearm\"\n\n"],
    );
    assert_contains(&folder.run("farm shot.toml --for slurm --to z.#.png"), &["z.#.png"]);
    folder.refuses("check shot.toml --set actor.a.enabled=maybe", &["expected true or false"]);
}

#[test]
fn a_view_can_hide_an_actor_but_not_bring_one_back() {
    let folder = with_shot("view.plain.actor.extra.enabled = false");
    let shot = shot(folder.path("shot.toml"), &[]);
    let has_extra = |view: &str| shot.view(view).unwrap().frame(1).unwrap().vertices("extra").is_some();
    assert_eq!([has_extra("plain"), has_extra("red")], [false, true]);
    folder.run("render shot.toml --frames 1");
    let folder = with_shot("actor.extra.enabled = false\nview.red.actor.extra.enabled = true");
    folder.refuses("check shot.toml", &["unknown actor `extra`", "shot.toml:2: `actor.extra` is removed here"]);
}

#[test]
fn unset_removes_keys_of_every_earlier_layer_before_its_own_are_added() {
    let holds = |folder: &Folder, flags: &str| {
        let actor = &folder.json(&format!("check shot.toml --json {flags}"))["actors"]["a"];
        json!([actor["poses"], actor["stick"]])
    };
    assert_eq!(holds(&with_shot(""), ""), json!([6, "camera"]));
    assert_eq!(holds(&with_shot("unset = ['actor.a.holds', 'actor.a.holds.on']"), ""), json!([12, "none"]));
    assert_eq!(holds(&with_shot("unset = 'actor.a.holds'\nactor.a.holds.on = 3"), ""), json!([4, "none"]));
    assert_eq!(holds(&with_shot(""), "--set unset=actor.a.holds.stick,light"), json!([6, "none"]));

    let folder = with_shot("");
    folder.write("on_ones.toml", "unset = ['actor.a.holds']");
    folder.write("shot.toml", "include = ['show.toml', 'on_ones.toml']");
    assert_eq!(holds(&folder, ""), json!([12, "none"]));
    assert!(!folder.run("check shot.toml --print-scene").contains("unset"));
}

#[test]
fn taking_away_what_is_not_there_is_reported() {
    let errors = [
        ("unset = ['actor.a.hold']", "did you mean `holds`?"),
        ("unset = ['actor.extar']", "did you mean `extra`?"),
        ("unset = ['actor.a.overlay.0']", "can only be unset whole"),
        ("unset = ['actor..a']", "is not a dotted key"),
        ("actor.extar.enabled = false", "did you mean `extra`?"),
    ];
    for (keys, message) in errors {
        with_shot(keys).refuses("check shot.toml", &["shot.toml:2", message]);
    }
    for (keys, message) in [("unset = 'burn_in.logo'", "nothing is unset"), ("light.key.enabled = false", "is dropped")]
    {
        assert_contains(&with_shot(keys).exits(0, "check shot.toml").1, &["warning: shot.toml:2", message]);
    }
}

#[test]
fn an_error_between_two_files_names_both_places() {
    let cases = [
        ("camera.follow = 'extra'", "actor.extra.enabled = false"),
        ("camera.aim = 'a.forearm'", "actor.a.model = 'builtin:box'\nunset = 'actor.a.holds'"),
        ("shot.cuts = { 5 = 'wide' }", "cameras.wide.enabled = false"),
        ("actor.b = { model = 'builtin:arm', clip = 'twist' }", "actor.b.model = 'builtin:mannequin'"),
        ("actor.b = { model = 'builtin:arm', holds.poses = [1, 9] }", "shot.frames = '1-4'"),
        ("actor.b = { model = 'builtin:arm', start = 1 }", "unset = 'actor.b.model'"),
        ("camera.position = [0, 1, 4]", "camera.target = [0, 1, 4]"),
        ("shot.timecode = '01:00:00:24'", "shot.fps = 24"),
        ("layout = { arrange = 'wipe', wipe = 0.3 }", "view.plain.enabled = false"),
        ("layout = { arrange = 'wipe', wipe = 0.3 }", "view.third = {}"),
    ];
    for (show, shot) in cases {
        let folder = with_shot("");
        folder.write("sequence.toml", format!("include = 'show.toml'\n{show}"));
        folder.write("shot.toml", format!("include = 'sequence.toml'\n{shot}"));
        folder.refuses("check shot.toml", &["sequence.toml:2: ", "shot.toml:2: ", "\n  note: "]);
    }
    let (_, error) = with_shot("actor.extra.enabled = false\nactor.a.blend = 2").exits(2, "check shot.toml");
    assert!(!error.contains("note:"), "{error}");
}
