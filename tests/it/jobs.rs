//! Runs the jobs that `farm` writes, with stand-ins for the schedulers. `scripts/test-farm` uses the real ones.
#![cfg(unix)]

use crate::support::*;
use serde_json::Value;
use std::process::{Command, Output};

/// Runs a shell script in a subfolder. `sweatbox` in it is the program under test.
fn shell(folder: &Folder, subfolder: &str, script: &str) -> Output {
    let script = format!("sweatbox() {{ \"$0\" \"$@\"; }}; set -e; {script}");
    let mut bash = Command::new("bash");
    bash.current_dir(folder.path(subfolder)).args(["-c", &script, env!("CARGO_BIN_EXE_sweatbox")]).output().unwrap()
}

#[track_caller]
fn succeeds(folder: &Folder, subfolder: &str, script: &str) -> String {
    let output = shell(folder, subfolder, script);
    assert!(output.status.success() && output.stderr.is_empty(), "{script}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Writes a Slurm job of one chunk, and runs its steps from another folder.
#[track_caller]
fn run_slurm_job(folder: &Folder, subfolder: &str, arguments: &str, encodes: usize) {
    let steps = format!(
        "SLURM_ARRAY_TASK_ID=1 bash \"$job\" render; for n in $(seq {encodes}); do bash \"$job\" encode$n; done"
    );
    succeeds(
        folder,
        subfolder,
        &format!("sweatbox farm {arguments} --for slurm -o job.sh; job=$PWD/job.sh; cd /; {steps}"),
    );
}

/// Runs each step of an OpenJD job as one task. `map` stands in for the path mapping rules.
fn run_openjd_job(job: &Value, map: impl Fn(&str) -> String) {
    for step in list(&job["steps"]) {
        let session = Folder::new();
        let scene = session.write("scene.toml", step["script"]["embeddedFiles"][0]["data"].as_str().unwrap());
        let mut values = vec![("Task.File.Scene".to_owned(), scene.display().to_string())];
        let parameters = list(&step["parameterSpace"]["taskParameterDefinitions"]);
        assert!(parameters.len() <= 16);
        for parameter in parameters {
            let range = &parameter["range"];
            let value = range.as_str().map_or_else(|| map(range[0].as_str().unwrap()), str::to_owned);
            values.push((format!("Task.Param.{}", parameter["name"].as_str().unwrap()), value));
        }
        let resolve = |word: &Value| {
            let word = word.as_str().unwrap().to_owned();
            values.iter().fold(word, |word, (name, value)| word.replace(&format!("{{{{{name}}}}}"), value))
        };
        let mut command = Command::new(job["parameterDefinitions"][0]["default"].as_str().unwrap());
        command
            .current_dir(session.path(""))
            .args(list(&step["script"]["actions"]["onRun"]["args"]).iter().map(resolve));
        let output = command.output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{command:?}: {output:?}");
    }
}

const SCENE: &str = "shot.frames = '1-2'\noutput = { size = [48, 32], path = '{shot}/{shot}.gif' }\n";
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

#[test]
fn a_folders_name_is_never_read_as_a_pattern() {
    // Every kind of text that a path, a pattern or a scene gives a meaning to.
    let name = r"{wip}/{shot}/a${X} a$\b #%04d";
    let folder = Folder::new();
    folder.write(&format!("{name}/s.toml"), format!("{SCENE}actor.a.model = 'a.obj'\nplate.path = 'bg.#.png'"));
    folder.write(&format!("{name}/a.obj"), TRIANGLE);
    for frame in 1..=2 {
        folder.write(&format!("{name}/bg.{frame}.png"), crate::pictures::png(4, 4, |_, _| [255; 4]));
    }
    let take_movie = || {
        let movie = folder.read(&format!("{name}/s/s.gif"));
        std::fs::remove_dir_all(folder.path(&format!("{name}/s"))).unwrap();
        assert_eq!([folder.names(""), folder.names("{wip}")], [["{wip}"], ["{shot}"]]);
        movie
    };
    succeeds(&folder, name, "sweatbox render s.toml");
    let direct = take_movie();
    run_slurm_job(&folder, name, "s.toml", 1);
    assert!(take_movie() == direct);
    run_openjd_job(&succeeds(&folder, name, "sweatbox farm s.toml --for openjd").parse().unwrap(), str::to_owned);
    assert!(take_movie() == direct);
    succeeds(&folder, name, "sweatbox render s.toml --set shot.name=s --print-scene >p.toml; sweatbox render p.toml");
    assert!(take_movie() == direct);
    succeeds(&folder, name, "SHOW=$PWD sweatbox render s.toml --set 'output.path=${SHOW}/{shot}/s.gif'");
    assert!(take_movie() == direct);
    folder.refuses("render builtin:box -o {wip}/a.png", &["unknown path token `wip`", "`{{}`"]);
}

#[test]
fn an_openjd_job_follows_path_mapping_however_many_folders_it_reads() {
    let folder = Folder::new();
    let mut scene = SCENE.to_owned();
    for prop in 0..20 {
        folder.write(&format!("desk/assets/{prop}/a.obj"), TRIANGLE);
        scene += &format!("actor.a{prop}.model = 'assets/{prop}/a.obj'\n");
    }
    folder.write("desk/s.toml", scene);
    let job = folder.json("farm desk/s.toml --for openjd");
    std::fs::rename(folder.path("desk"), folder.path("{node}")).unwrap();
    run_openjd_job(&job, |path| path.replace("/desk", "/{node}"));
    assert_eq!(folder.names(""), ["{node}"]);
    assert_eq!(folder.names("{node}/s"), ["s.gif", "s.gif.frames"]);
}

#[test]
fn a_program_may_be_several_words_or_a_path_with_spaces() {
    let folder = Folder::new();
    let farm = "builtin:box --size 48x32 --to a.png";
    succeeds(&folder, "", "ln -s \"$0\" \"it's a link\"");
    for program in [r#""env 'A=b c' \"$0\"""#, r#""$PWD/it's a link""#] {
        run_slurm_job(&folder, "", &format!("{farm} --program {program}"), 0);
        std::fs::remove_file(folder.path("a.png")).unwrap();
        let job = succeeds(&folder, "", &format!("sweatbox farm {farm} --program {program} --for openjd"));
        run_openjd_job(&job.parse().unwrap(), str::to_owned);
        std::fs::remove_file(folder.path("a.png")).unwrap();
    }
}

#[test]
fn a_job_renders_the_frames_that_only_its_slate_or_sheet_shows() {
    let folder = Folder::new();
    let scene = "slate.frame = 20\ncontact_sheet = { path = 'sheet.png', frames = '2,15' }\nshot.date = 'today'\n\
                 output = { size = [96, 54], path = 'a.gif' }\nactor.a.model = 'builtin:arm'";
    folder.write("s.toml", scene);
    folder.run("render s.toml --frames 1-3");
    let outputs = || ["a.gif", "sheet.png"].map(|name| folder.read(name));
    let direct = outputs();
    succeeds(&folder, "", "rm a.gif sheet.png");
    run_slurm_job(&folder, "", "s.toml --frames 1-3", 2);
    assert!(outputs() == direct);
    assert_eq!(folder.names("a.gif.frames"), [1, 2, 3, 15, 20].map(|frame| format!("frame.{frame:04}.png")));
}

#[test]
#[cfg(feature = "video")]
fn each_movie_has_its_own_frames_and_a_codec_applies_where_it_fits() {
    let folder = Folder::new();
    let farm = "builtin:arm --size 48x32 --frames 1-2";
    run_slurm_job(&folder, "", &format!("{farm} --to a.mov --look clay"), 1);
    run_slurm_job(&folder, "", &format!("{farm} --to a.mp4 --to b.mov --codec prores_lt"), 2);
    assert_eq!(folder.names(""), ["a.mov", "a.mov.frames", "a.mp4", "a.mp4.frames", "b.mov", "job.sh"]);
    folder.run("render builtin:arm --size 48x32 --frames 2 --look wire -o a.mp4.frames/frame.####.png");
    assert_eq!(shell(&folder, "", "bash job.sh encode1").status.code(), Some(2), "a job's encode is strict");
}

/// The real Slurm has several clusters only with an accounting database.
#[test]
fn a_slurm_encode_goes_to_the_cluster_that_took_the_frames() {
    let folder = Folder::new();
    folder.run("farm builtin:arm --to a.gif --for slurm -o job.sh");
    let sbatch = "sbatch() { echo \"$*\" >>calls; echo '7;b'; }; export -f sbatch";
    assert_eq!(shell(&folder, "", &format!("{sbatch}; bash job.sh -M a,b")).stdout, b"7\n");
    let calls = folder.text("calls");
    assert_contains(calls.lines().nth(1).unwrap(), &["-M a,b --clusters=b ", "--dependency=afterany:7"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_write_to_standard_output_is_the_machines_fault() {
    let folder = Folder::new();
    for command in [
        "farm builtin:box --to a.png --for slurm",
        "render builtin:box --size 48x32 -o a.png",
        "render builtin:box --print-scene",
        "inspect builtin:box --json",
        "check builtin:box",
        "completions bash",
        "schema",
        "--help",
        "--version",
    ] {
        let full = shell(&folder, "", &format!("sweatbox {command} >/dev/full"));
        assert_eq!(full.status.code(), Some(3), "{command}");
        assert_contains(&String::from_utf8_lossy(&full.stderr), &["error: cannot write to standard output"]);
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = Command::new(env!("CARGO_BIN_EXE_sweatbox")).arg("schema").stdout(writer).output().unwrap();
    assert!(closed.status.success() && closed.stderr.is_empty(), "{closed:?}");
}

#[test]
fn outputs_with_their_own_pictures_and_tokens_come_out_as_from_a_direct_render() {
    let folder = Folder::new();
    let scene = "shot = { frames = '1-3', version = 'v002' }
                 actor.a = { model = 'builtin:arm', overlay = 'skeleton' }
                 burn_in.text_size = 120
                 slate = true
                 output = { size = [128, 72], path = '{version}/{date}_{size}.gif', burn_in = false, overlay = false }
                 outputs.review = { size = '96x54', path = '{version}/{date}_{size}.gif', burn_in = true, overlay = true }";
    folder.write("s.toml", scene);
    succeeds(&folder, "", "SOURCE_DATE_EPOCH=0 sweatbox render s.toml; mv v002 direct");
    assert_eq!(folder.names("direct"), ["1970-01-01_128x72.gif", "1970-01-01_96x54.gif"]);
    // The tasks run on another day than the one on which the job was written.
    let job = succeeds(&folder, "", "SOURCE_DATE_EPOCH=0 sweatbox farm s.toml --for openjd");
    run_openjd_job(&job.parse().unwrap(), str::to_owned);
    for name in folder.names("direct") {
        assert!(folder.read(&format!("v002/{name}")) == folder.read(&format!("direct/{name}")), "{name}");
    }
}
