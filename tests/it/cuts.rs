//! Cuts shots into a sequence. Each frame of each shot has a colour of its own, by which it is found again.
#![cfg(feature = "video")]

use crate::movies::{click, rgba, tool, video};
use crate::support::*;
use crate::timelines::Otio;
use serde_json::{Value, json};

const SIZE: [u32; 2] = [64, 36];
const FILM: Otio = Otio(24.0);
const BLACK: [f32; 3] = [0.0; 3];

/// Red tells the shot, and green the frame.
fn color(shot: char, frame: i32) -> [f32; 3] {
    [60.0 * (shot as u32 - 'a' as u32 + 1) as f32, 10.0 * (frame - 997) as f32 + 20.0, 120.0]
}

fn run_of(shot: char, frames: impl IntoIterator<Item = i32>) -> Vec<[f32; 3]> {
    frames.into_iter().map(|frame| color(shot, frame)).collect()
}

/// The shots `a`, `b` and `c` have the frames 1001-1016 with 4 handles, and a click half a second after 1001.
fn folder_of_shots(fps: &str) -> Folder {
    let folder = Folder::new();
    folder.write("shots/click.wav", click(1.0, 1));
    for shot in ['a', 'b', 'c'] {
        for frame in 997..=1020 {
            let picture =
                image::RgbImage::from_pixel(SIZE[0], SIZE[1], image::Rgb(color(shot, frame).map(|value| value as u8)));
            picture.save(folder.path(&format!("shots/{shot}.{frame:04}.png"))).unwrap();
        }
        let scene = format!(
            "shot = {{ frames = '1001-1016', handles = 4, fps = {fps}, version = 'v1' }}\noutput = {{ size = {SIZE:?}, crf = 1 }}\n\
             stage.floor = false\nplate.path = '{shot}.####.png'\naudio.path = 'click.wav'\n"
        );
        folder.write(&format!("shots/{shot}.toml"), scene);
    }
    folder
}

fn colors(folder: &Folder, movie: &str) -> Vec<[f32; 3]> {
    let [width, height] = SIZE.map(|side| side as usize);
    let middle =
        |frame: &[[u8; 4]]| std::array::from_fn(|channel| frame[height / 2 * width + width / 2][channel].into());
    rgba(folder, movie).chunks(width * height).map(middle).collect()
}

#[track_caller]
fn assert_shows(folder: &Folder, movie: &str, wanted: &[[f32; 3]]) {
    let found = colors(folder, movie);
    assert_eq!(found.len(), wanted.len());
    for (index, (found, wanted)) in found.iter().zip(wanted).enumerate() {
        assert!(
            found.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= 4.0),
            "frame {index} is {found:?}, not {wanted:?}"
        );
    }
}

/// `wanted` is in seconds. The clicks must lie within three samples of it, which is their own length.
#[track_caller]
fn assert_clicks(folder: &Folder, movie: &str, wanted: &[f64]) {
    let samples: Vec<f32> = bytemuck::pod_collect_to_vec(&tool(folder, "ffmpeg", movie, "-vn -ac 1 -f f32le -"));
    let starts = (1..samples.len()).filter(|&at| samples[at] > 0.4 && samples[at - 1] <= 0.4);
    let found: Vec<f64> = starts.map(|at| at as f64 / 48_000.0).collect();
    let is_near = |(found, wanted): (&f64, &f64)| (found - wanted).abs() < 3.0 / 48_000.0;
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(is_near), "{found:?} is not {wanted:?}");
}

fn chapters(folder: &Folder, movie: &str) -> Vec<(String, i64)> {
    let probe: Value = serde_json::from_slice(&tool(folder, "ffprobe", movie, "-show_chapters -of json")).unwrap();
    let first_frame =
        |chapter: &Value| (24.0 * chapter["start_time"].as_str().unwrap().parse::<f64>().unwrap()).round() as i64;
    list(&probe["chapters"])
        .iter()
        .map(|chapter| (chapter["tags"]["title"].as_str().unwrap().into(), first_frame(chapter)))
        .collect()
}

fn retimed(mut clip: Value, speed: f64) -> Value {
    clip["effects"] = json!([{ "OTIO_SCHEMA": "LinearTimeWarp.1", "time_scalar": speed }]);
    clip
}

fn conform(folder: &Folder, tracks: &[Value], flags: &str) -> String {
    folder.write("edit.otio", Otio::timeline(tracks));
    folder.exits(0, &format!("cut edit.otio --shots shots/{{clip}}.toml -o seq.mov {flags}")).1
}

#[test]
fn a_gap_a_trim_a_dissolve_and_a_retime_put_each_frame_and_click_in_its_place() {
    for (fps, otio) in [("24", FILM), ("23.976", Otio(24_000.0 / 1001.0))] {
        let folder = folder_of_shots(fps);
        let gap = json!({ "OTIO_SCHEMA": "Gap.1", "source_range": otio.range(0, 3) });
        let dissolve = json!({ "OTIO_SCHEMA": "Transition.1", "transition_type": "SMPTE_Dissolve", "in_offset": otio.time(2), "out_offset": otio.time(2) });
        let items =
            [otio.clip("a", 1005, 10), gap, otio.clip("b", 999, 18), dissolve, retimed(otio.clip("c", 1001, 9), 2.0)];
        assert_eq!(conform(&folder, &[Otio::track(&items)], ""), "");

        let mixed = |step: i32| {
            let share = (step as f32 + 0.5) / 4.0;
            let [from, to] = [color('b', 1015 + step), color('c', 997 + 2 * step)];
            std::array::from_fn(|channel| from[channel] + share * (to[channel] - from[channel]))
        };
        let wanted = [
            run_of('a', 1005..1015),
            vec![BLACK; 3],
            run_of('b', 999..1015),
            (0..4).map(mixed).collect(),
            run_of('c', (1005..1019).step_by(2)),
        ];
        assert_shows(&folder, "seq.mov", &wanted.concat());
        assert_clicks(&folder, "seq.mov", &[0.5 - 4.0 / otio.0, 0.5 + 15.0 / otio.0, 0.25 + 31.0 / otio.0]);
        assert_eq!(chapters(&folder, "seq.mov"), [("a".into(), 0), ("b".into(), 13), ("c".into(), 31)]);
        assert_eq!(folder.names(""), ["edit.otio", "seq.mov", "shots"]);
    }
}

#[test]
fn a_list_plays_without_handles_after_one_slate_and_takes_movies_and_frames() {
    let folder = folder_of_shots("24");
    folder.run("render shots/b.toml --slate -o b.mov");
    folder.run("render shots/c.toml --frames 1001-1004 --set audio.path=shots/click.wav -o c.####.png");
    folder.run("cut shots/a.toml b.mov c.####.png -o seq.mov");
    assert_shows(
        &folder,
        "seq.mov",
        &[run_of('a', 1001..1017), run_of('b', 1001..1017), run_of('c', 1001..1005)].concat(),
    );
    assert_clicks(&folder, "seq.mov", &[0.5, 0.5 + 16.0 / 24.0]);

    folder.run("cut shots/a.toml shots/b.toml --slate --audio shots/click.wav -o seq.mov");
    assert_eq!(colors(&folder, "seq.mov").len(), 33);
    assert_clicks(&folder, "seq.mov", &[0.5 + 1.0 / 24.0]);
    assert_eq!(chapters(&folder, "seq.mov"), [("a".into(), 0), ("b".into(), 17)]);
    assert_eq!(video(&folder, "seq.mov")["tags"]["timecode"], "00:59:59:23");
}

#[test]
fn upper_tracks_cover_unless_they_are_disabled_and_stacks_nest() {
    let folder = folder_of_shots("24");
    let lower = Otio::track(&[FILM.clip("b", 1001, 3), FILM.clip("c", 1001, 3)]);
    let mut upper = Otio::track(&[FILM.clip("a", 1001, 3)]);
    conform(&folder, &[lower.clone(), upper.clone()], "");
    assert_shows(&folder, "seq.mov", &[run_of('a', 1001..1004), run_of('c', 1001..1004)].concat());
    upper["children"][0] =
        json!({ "enabled": false, "OTIO_SCHEMA": "Clip.1", "name": "missing", "source_range": FILM.range(0, 3) });
    let nested = json!({ "OTIO_SCHEMA": "Stack.1", "source_range": FILM.range(2, 3), "children": [lower, upper] });
    let mut frozen = FILM.clip("a", 1009, 2);
    frozen["effects"] =
        json!([{ "OTIO_SCHEMA": "FreezeFrame.1" }, { "OTIO_SCHEMA": "Effect.1", "effect_name": "Blur" }]);
    let warnings = conform(&folder, &[Otio::track(&[nested, frozen, FILM.clip("b", 2, 2)])], "");
    assert_shows(
        &folder,
        "seq.mov",
        &[run_of('b', [1003]), run_of('c', [1001, 1002]), run_of('a', [1009; 2]), run_of('b', [1003, 1004])].concat(),
    );
    assert_contains(&warnings, &["`Blur` on `a`", "counted from the shot's first frame"]);
}

#[test]
fn a_sound_track_replaces_the_shots_own_sound() {
    let folder = folder_of_shots("24");
    let mut sound = FILM.clip("music", 6, 12);
    sound["media_reference"] = json!({ "OTIO_SCHEMA": "ExternalReference.1", "target_url": "shots/click.wav" });
    let track = json!({ "OTIO_SCHEMA": "Track.1", "kind": "Audio", "children": [sound] });
    conform(&folder, &[Otio::track(&[FILM.clip("a", 1001, 16)]), track], "");
    assert_clicks(&folder, "seq.mov", &[0.25]);
}

#[test]
fn an_edl_takes_the_shots_rate_and_its_record_length_rules() {
    let folder = folder_of_shots("25");
    let edl = "001 a V C 00:00:40:01 00:00:40:09 01:00:00:00 01:00:00:04\nM2 a 050.0 00:00:40:01\n\
               002 BL V C 00:00:00:00 00:00:00:01 01:00:00:04 01:00:00:05\n\
               003 AX V C 00:00:40:03 00:00:40:05 01:00:00:05 01:00:00:07\n* FROM CLIP NAME: b.mov\n";
    folder.write("a.edl", edl);
    assert_eq!(folder.exits(0, "cut a.edl --shots shots/{clip}.toml -o seq.mov").1, "");
    assert_shows(
        &folder,
        "seq.mov",
        &[run_of('a', [1001, 1003, 1005, 1007]), vec![BLACK], run_of('b', [1003, 1004])].concat(),
    );
    assert_eq!(video(&folder, "seq.mov")["r_frame_rate"], "25/1");
}

#[test]
fn an_image_sequence_counts_from_its_available_range() {
    let folder = folder_of_shots("24");
    for start in [86_400, 0] {
        let mut clip = FILM.clip("a", start + 10, 3);
        clip["media_reference"] = json!({
            "OTIO_SCHEMA": "ImageSequenceReference.1", "target_url_base": "shots/", "name_prefix": "a.", "name_suffix": ".png",
            "start_frame": 1001, "frame_zero_padding": 4, "available_range": FILM.range(start, 20),
        });
        folder.write("edit.otio", Otio::timeline(&[Otio::track(&[clip])]));
        folder.run("cut edit.otio -o seq.mov");
        assert_shows(&folder, "seq.mov", &run_of('a', 1011..1014));
    }
}

#[test]
fn faults_are_named_before_anything_is_rendered() {
    let folder = folder_of_shots("24");
    let refuses = |clips: &[Value], parts: &[&str]| {
        folder.write("edit.otio", Otio::timeline(&[Otio::track(clips)]));
        folder.refuses("cut edit.otio --shots shots/{clip}.toml -o seq.mov --resume", parts);
    };
    let first = FILM.clip("a", 1001, 2);
    refuses(&[first.clone(), FILM.clip("b", 1010, 20)], &["`b`", "1010-1029", "997-1020"]);
    refuses(&[FILM.clip("../shots/a", 1001, 2)], &["../shots/a", "cannot be part"]);
    refuses(&[Otio(25.0).clip("a", 1001, 2)], &["`a`", "24 fps", "25"]);
    refuses(&[first, FILM.clip("x", 0, 2), FILM.clip("y", 0, 2)], &["`x`", "`y`", "--placeholders"]);
    folder.refuses("cut shots/a.toml x.toml y.mov -o seq.mov", &["x.toml", "y.mov"]);
    folder.refuses("cut shots/a.toml -o seq.####.png", &["not frames"]);
    folder.refuses("cut edit.otio --shots shots/{clip}.toml --placeholders -o edit.otio", &["that the cut reads"]);
    assert_eq!(folder.names(""), ["edit.otio", "shots"]);

    assert_contains(
        &folder.exits(0, "cut edit.otio --shots shots/{clip}.toml --placeholders -o seq.mov").1,
        &["`x`, `y`"],
    );
    assert_eq!(colors(&folder, "seq.mov").len(), 6);
}

#[test]
fn a_shot_of_another_size_is_fitted_with_a_warning() {
    let folder = folder_of_shots("24");
    folder.write("shots/b.toml", folder.text("shots/b.toml").replace("[64, 36]", "[128, 72]"));
    assert_contains(&folder.exits(0, "cut shots/a.toml shots/b.toml -o seq.mov").1, &["`b` is 128x72", "64x36"]);
    assert_shows(&folder, "seq.mov", &[run_of('a', 1001..1017), run_of('b', 1001..1017)].concat());
}

#[test]
fn a_resumed_cut_renders_only_the_shot_that_changed() {
    let folder = folder_of_shots("24");
    let counts = |shots: &str| {
        let summary = folder.summary(&format!("cut {shots} --burn-in --resume -o seq.mov"));
        assert_eq!(summary["sequence_frames"], 32);
        [number(&summary["frames"]), number(&summary["kept"])]
    };
    assert_eq!(counts("shots/a.toml shots/b.toml"), [32.0, 0.0]);
    assert_eq!(counts("shots/b.toml shots/a.toml"), [0.0, 32.0]);
    folder.write("shots/b.toml", folder.text("shots/b.toml").replace("'b.#", "'c.#"));
    assert_eq!(counts("shots/a.toml shots/b.toml"), [16.0, 16.0]);
}

#[test]
fn burn_ins_are_each_shots_own_and_can_show_the_sequence() {
    let folder = folder_of_shots("24");
    let slots = |text: &str| format!("burn_in={{ defaults = false, top_left = '{text}' }}");
    let run = |arguments: &str, text: &str| {
        drop(folder.command(arguments).args(["--size", "320x180", "--set", &slots(text)]).assert().success())
    };
    run(
        "cut shots/a.toml shots/b.toml --name reel --frames 19 -o cut.mov",
        "{shot} {version} {frame} {sequence} {sequence_frame} {sequence_timecode}",
    );
    run("render shots/b.toml --frames 1003 -o own.mov", "b v1 1003 reel 19 01:00:00:18");
    assert!(rgba(&folder, "cut.mov") == rgba(&folder, "own.mov"));
}

#[test]
fn the_written_timeline_points_at_movies_that_give_the_same_cut() {
    let folder = folder_of_shots("24");
    folder.write(
        "shots/b.toml",
        folder.text("shots/b.toml").replace("crf = 1", "crf = 1, path = 'b {{}x}.mov'") + "slate = true\n",
    );
    conform(&folder, &[Otio::track(&[FILM.clip("a", 999, 4), FILM.clip("b", 3, 4)])], "-o seq.otio");
    assert!(folder.path("shots/b {x}.mov").is_file() && folder.path("seq.otio.shots/a.mp4").is_file());
    folder.run("cut seq.otio -o again.mov");
    assert_shows(&folder, "again.mov", &[run_of('a', 999..1003), run_of('b', 1004..1008)].concat());
}

#[test]
fn analyze_reports_on_the_frames_that_are_in_the_cut() {
    let folder = Folder::new();
    folder.write("jump.toml", "include = 'floaty.toml'");
    folder.write("floaty.toml", std::fs::read(project("scenes/floaty_jump.toml")).unwrap());
    folder.write("ball.toml", "actor.ball.model = 'builtin:box'\nshot.frames = '1-4'");
    for (length, status) in [(3, 0), (40, 1)] {
        folder.write(
            "edit.otio",
            Otio::timeline(&[Otio::track(&[FILM.clip("ball", 1, 4), FILM.clip("jump", 1, length)])]),
        );
        let (report, _) = folder.exits(status, "analyze edit.otio --shots {clip}.toml --fail-on floaty");
        assert_contains(&report, &["ball", "jump"]);
    }
}
