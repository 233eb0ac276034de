//! Tests of what fails a shot, and of how the verdict is reported.

use crate::support::*;
use serde_json::Value;

/// `hero` floats on frames 37 to 57, and `extra` is sound.
fn shots() -> Folder {
    let folder = Folder::new();
    let actors = "[actor.hero]\nmodel = 'builtin:mannequin'\nclip = { name = 'jump', speed = 0.6 }\n\
                  [actor.extra]\nmodel = 'builtin:mannequin'\nclip = 'jump'\nposition = [2, 0, 0]\n";
    folder.write("a.toml", format!("shot = {{ name = 'sq1<&>', version = 'v3' }}\n{actors}"));
    folder.write("b.toml", "shot.name = 'sq2'\nactor.hero = { model = 'builtin:mannequin', clip = 'jump' }");
    folder
}

fn report(folder: &Folder) -> Value {
    serde_json::from_slice(&folder.read("r.json")).unwrap()
}

#[test]
fn the_gate_can_be_narrowed_by_kind_actor_and_threshold() {
    let folder = shots();
    let (printed, _) = folder.exits(1, "analyze a.toml --fail-on ALL -o r.json");
    assert_eq!(printed.lines().last(), Some("sq1<&> v3: fail (floaty)"));
    assert_eq!([&report(&folder)["verdict"], &report(&folder)["shot_version"]], ["fail", "v3"]);
    folder.exits(1, "analyze a.toml --fail-on all --actor hero");
    folder.exits(1, "analyze a.toml --fail-on all --set actor.extra.thresholds.floaty=0.3");
    for flags in ["pop,jitter", "all --actor extra", "all --set actor.hero.thresholds.floaty=0.3"] {
        let printed = folder.run(&format!("analyze a.toml --fail-on {flags}"));
        assert_eq!(printed.lines().last(), Some("sq1<&> v3: pass"), "{flags}");
    }
    folder.refuses("analyze a.toml --fail-on all --actor heor", &["did you mean `hero`?"]);
}

#[test]
fn a_waiver_passes_only_its_own_kind_and_frames_and_shows_its_reason() {
    let folder = shots();
    let waived = |keys: &str| format!("analyze a.toml --fail-on all --set actor.hero.waiver.wire={{{keys}}}");
    let printed = folder.run(&(waived("kind='floaty',frames='30-60',reason='on_a_wire'") + " -o r.json -o r.html"));
    assert_contains(&printed, &["on_a_wire"]);
    assert_contains(&folder.text("r.html"), &["on_a_wire", "data:image/jpeg"]);
    assert_eq!(report(&folder)["actors"]["hero"]["findings"][0]["waived"], "on_a_wire");
    folder.exits(1, &waived("kind='heavy',reason='x'"));
    folder.exits(1, &waived("kind='floaty',frames='30-45',reason='x'"));
    folder.refuses(&waived("kind='floaty'"), &["reason"]);
    folder.refuses(&waived("kind='floty',reason='x'"), &["did you mean `floaty`?"]);
}

#[test]
fn one_bad_input_keeps_the_other_shots_reports() {
    let folder = shots();
    folder.write("bad.toml", "actor.hero.model = 'missing.glb'");
    let (printed, log) = folder.exits(2, "analyze a.toml bad.toml b.toml --fail-on all -o r.json -o r.xml");
    assert_contains(&log, &["missing.glb"]);
    assert_eq!(printed.lines().last(), Some("sq1<&> v3: fail (floaty); sq2: pass; bad.toml: error"));
    let report = report(&folder);
    let verdicts = [&report["verdict"], &report["shots"][0]["verdict"], &report["shots"][1]["verdict"]];
    assert_eq!(verdicts, ["error", "fail", "pass"]);
    assert_eq!(report["errors"][0]["input"], "bad.toml");
    let suites = [
        r#"<testsuite name="sq1&lt;&amp;&gt; v3" tests="2" failures="1" errors="0">"#,
        r#"<failure type="floaty""#,
        r#"<testsuite name="sq2" tests="1" failures="0" errors="0">"#,
        r#"<testsuite name="bad.toml" tests="1" failures="0" errors="1">"#,
    ];
    assert_contains(&folder.text("r.xml"), &suites);
}
