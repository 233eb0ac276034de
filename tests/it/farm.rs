//! Tests what a scheduler relies on. `scripts/test-farm` runs the generated jobs under real schedulers.

use crate::pictures::png;
use crate::support::*;
use serde_json::Value;

const SMALL: &str = "render builtin:arm --size 48x32";

#[test]
fn shards_cover_the_frames_once_and_may_be_empty() {
    let folder = Folder::new();
    let shard = |index: usize, count: usize| {
        format!("{SMALL} --set shot.frames=-3-20 --frames -3-6x2 --shard {index}/{count} -o {count}/a.####.png")
    };
    for count in [2, 7] {
        let made: u64 = (1..=count).map(|index| folder.summary(&shard(index, count))["frames"].as_u64().unwrap()).sum();
        assert_eq!(made, 5);
        assert_eq!(
            folder.names(&count.to_string()),
            ["a.-001.png", "a.-003.png", "a.0001.png", "a.0003.png", "a.0005.png"]
        );
    }
    folder.refuses(&shard(0, 2), &["from 1"]);
    folder.refuses(&format!("{SMALL} --shard 1/2 -o a.gif"), &["sweatbox encode"]);
}

#[test]
fn resume_keeps_what_is_current_and_renders_what_is_damaged_or_stale() {
    let folder = Folder::new();
    let model = |height: u32| folder.write("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3\n"));
    model(1);
    folder.write("scene.toml", "[shot]\nframes = '1-4'\n[output]\nsize = [48, 32]\npath = ['a.#.png', 'a.#.jpg', 'a.#.exr']\n[actor.a]\nmodel = 'a.obj'\n");
    let made = |flags: &str| folder.summary(&format!("render scene.toml --resume {flags}"))["frames"].as_u64().unwrap();
    assert_eq!([made(""), made("--threads 1"), made("--set shot.name=other")], [4, 0, 0]);
    for (frame, format) in ["png", "jpg", "exr"].into_iter().enumerate() {
        let name = format!("a.{}.{format}", frame + 1);
        let whole = folder.read(&name);
        folder.write(&name, &whole[..whole.len() - 9]);
        assert_eq!(made(""), 1);
        assert!(folder.read(&name) == whole);
    }
    folder.write("scene.toml", folder.text("scene.toml") + "# Only a comment.");
    assert_eq!([made(""), made("--look clay"), made("")], [0, 4, 4]);
    folder.run("render scene.toml --look clay --frames 2");
    assert_contains(&folder.exits(0, "encode a.#.png -o a.gif").1, &["frames 2 came from another scene"]);
    model(2);
    assert_eq!(made(""), 4);

    let plate = |frame: u32, grey: u8| folder.write(&format!("bg.{frame}.png"), png(4, 4, |_, _| [grey; 4]));
    for frame in 1..=4 {
        plate(frame, 255);
    }
    assert_eq!(made("--plate bg.#.png"), 4);
    plate(3, 100);
    assert_eq!(made("--plate bg.#.png"), 1);
}

#[test]
fn a_run_clears_only_the_leftovers_of_its_own_frames() {
    let folder = Folder::new();
    for name in [".a.1.png.AbC123.part", ".a.9.png.AbC123.part", ".b.1.png.AbC123.part"] {
        folder.write(name, "half");
    }
    folder.run(&format!("{SMALL} --frames 1 -o a.#.png"));
    assert_eq!(folder.names(""), [".a.9.png.AbC123.part", ".b.1.png.AbC123.part", "a.1.png"]);
}

#[test]
fn another_nodes_unfinished_file_stays_until_it_is_a_day_old() {
    let folder = Folder::new();
    let [fresh, old] = [".a.1.png.0123456789ab-7-AbC123.part", ".a.1.png.0123456789ab-8-AbC123.part"];
    folder.write(fresh, "half");
    let file = std::fs::File::create(folder.path(old)).unwrap();
    file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(25 * 60 * 60)).unwrap();
    folder.run(&format!("{SMALL} --frames 1 -o a.#.png"));
    assert_eq!(folder.names(""), [fresh, "a.1.png"]);
}

#[test]
fn logs_are_plain_lines_in_each_style() {
    let folder = Folder::new();
    let render = format!("{SMALL} --frames 1-3 -o a.#.png");
    let (log, errors) = folder.exits(0, &render);
    assert!(
        log.starts_with("Progress: 33%\nProgress: 66%\nProgress: 100%\ndone     3 frames") && errors.is_empty(),
        "{log}{errors}"
    );
    assert_contains(&log, &["adapter  ", "stages   ", "draw"]);
    assert_contains(
        &folder.run(&format!("{render} --progress openjd")),
        &["openjd_progress: 33\n", "openjd_progress: 100\n"],
    );
    assert_eq!(folder.run(&format!("{render} --progress none")), "");
    let lines: Vec<Value> = folder
        .run(&format!("{render} --progress json"))
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        lines.iter().map(|line| line["event"].as_str().unwrap()).collect::<Vec<_>>(),
        ["progress", "progress", "progress", "summary"]
    );
    assert!(number(&lines[3]["stages_s"]["draw"]) > 0.0 && lines[3]["adapter"].is_string());
}

#[test]
#[cfg(unix)]
fn it_needs_no_home_and_a_full_disk_is_the_machines_fault() {
    let folder = Folder::new();
    let without_home = folder
        .command(&format!("{SMALL} --frames 1 -o a.#.png"))
        .env("HOME", "/nonexistent")
        .env_remove("XDG_CACHE_HOME")
        .env_remove("DISPLAY")
        .output()
        .unwrap();
    assert!(without_home.status.success() && without_home.stderr.is_empty(), "{without_home:?}");

    // A limit on the size of files fails a write just as a full disk does.
    let kept = folder.read("a.1.png");
    for output in ["a.#.png", "a.gif"].into_iter().chain(cfg!(feature = "video").then_some("a.mov")) {
        let script = format!("ulimit -f 8; exec \"$0\" render builtin:arm --size 640x360 --frames 1-9 -o {output}");
        let mut shell = std::process::Command::new("sh");
        let full = shell
            .current_dir(folder.path(""))
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .args(["-c", &script, env!("CARGO_BIN_EXE_sweatbox")])
            .output()
            .unwrap();
        assert_eq!(full.status.code(), Some(3), "{full:?}");
        assert_contains(&String::from_utf8_lossy(&full.stderr), &["error: a.", "cannot write"]);
        assert_eq!((folder.names(""), folder.read("a.1.png") == kept), (vec!["a.1.png".to_owned()], true));
    }
}

#[test]
fn includes_and_variables_resolve_and_their_faults_are_located() {
    let folder = Folder::new();
    folder.write("studio/logo.png", png(4, 4, |_, _| [255; 4]));
    folder.write("studio/show.toml", "[shot]\nfps = 25\n[output]\nsize = [64, 48]\npath = '${SWEATBOX_SHOW}/$${shot}.#.png'\n[burn_in]\nlogo = 'logo.png'");
    folder.write(
        "a.toml",
        "include = 'studio/show.toml'\nburn_in = true\n[shot]\nfps = 30\n[actor.a]\nmodel = 'builtin:box'",
    );
    folder.refuses("check a.toml", &["studio/show.toml:5", "`SWEATBOX_SHOW` is not set"]);
    let output = folder.command("check a.toml --json").env("SWEATBOX_SHOW", "/show").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["rate"], &report["size"][0]), (&"30".into(), &64.into()));
    assert_eq!(list(&report["reads"]), ["a.toml", "studio/show.toml", "studio/logo.png"]);
    assert_eq!(list(&report["writes"]), ["/show/$a.#.png"]);
    folder.write("studio/show.toml", "\ninclude = '../a.toml'");
    folder.refuses("check a.toml", &["studio/show.toml:2", "cycle"]);
}

#[test]
fn diff_names_the_frames_that_differ_and_draws_them() {
    let folder = Folder::new();
    for (name, line) in [("a.1", 0), ("a.2", 0), ("a.3", 0), ("b.1", 2), ("b.2", 9)] {
        folder.write(&format!("{name}.png"), png(16, 16, |_, y| [if y == 4 { line } else { 0 }, 0, 0, 255]));
    }
    let (report, _) = folder.exits(1, "diff a.#.png b.#.png -o d/d.#.png");
    assert_contains(
        &report,
        &["b.2.png: 16 bad pixels, off by up to 9", "b.3.png: the frame is missing", "2 of 3 frames differ"],
    );
    assert_eq!(folder.names("d"), ["d.2.png"]);
    assert_eq!(pixel(&sweatbox::Picture::open(folder.path("d/d.2.png")).unwrap(), [3.0, 4.0]), [255, 0, 255, 255]);
    folder.run("diff a.2.png b.2.png --tolerance 9");
    assert_eq!(folder.json("diff a.#.png b.#.png --frames 1-2 --max-bad-pixels 16 --json")["frames"][1]["largest"], 9);
    folder.refuses("diff a.#.png b.1.png", &["not one of each"]);
    folder.refuses("diff a.1.png c.png", &["does not exist"]);
    folder.refuses("diff a.#.png b.#.png -o a.#.png", &["one of the inputs"]);
}

#[test]
fn a_job_carries_its_overrides_and_fixes_the_date() {
    let folder = Folder::new();
    let job = folder
        .json("farm builtin:arm --for openjd --to a.gif --to b.gif --frames 1-20x2 --chunk 4 --burn-in --skinning dqs");
    let steps = list(&job["steps"]);
    assert_eq!(
        steps.iter().map(|step| step["dependencies"][0]["dependsOn"].as_str()).collect::<Vec<_>>(),
        [None, Some("Render"), Some("Render")]
    );
    assert_eq!(steps[0]["parameterSpace"]["taskParameterDefinitions"][0]["range"], "1-19:2");
    assert_contains(
        steps[0]["script"]["embeddedFiles"][0]["data"].as_str().unwrap(),
        &["skinning = \"dqs\"", "date = \"2"],
    );
    assert_contains(&steps[0]["parameterSpace"].to_string(), &["\"PATH\"", "a.gif.frames"]);
    folder.refuses("farm builtin:arm --for slurm", &["no output"]);
    folder.refuses("farm builtin:arm --for slurm -o a.mp4", &["--to"]);
    folder.write("a.toml", "[actor.a]\nmodel = 'builtin:box'");
    folder.refuses("farm a.toml --for slurm --to a.#.png -o a.toml", &["a file that the scene reads"]);
}
