//! Movies, decoded again by FFmpeg's own commands.
#![cfg(feature = "video")]

use crate::support::*;
use serde_json::Value;
use std::process::Command;

fn tool(folder: &Folder, program: &str, movie: &str, arguments: &str) -> Vec<u8> {
    let output = Command::new(program)
        .args(["-v", "error", "-i"])
        .arg(folder.path(movie))
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn probe(folder: &Folder, movie: &str) -> Value {
    serde_json::from_slice(&tool(folder, "ffprobe", movie, "-show_streams -show_frames -of json")).unwrap()
}

#[test]
fn h264_is_converted_and_tagged_as_bt709() {
    let folder = Folder::new();
    folder.run("render builtin:ball --size 128x72 --set stage.floor=false --set stage.background=#ff0000 -o a:red.mp4");
    let stream = &probe(&folder, "a:red.mp4")["streams"][0];
    let tags = ["codec_name", "pix_fmt", "color_space", "color_primaries", "color_transfer", "color_range"]
        .map(|tag| stream[tag].as_str().unwrap());
    assert_eq!(tags, ["h264", "yuv420p", "bt709", "bt709", "iec61966-2-1", "tv"]);
    let planes = tool(&folder, "ffmpeg", "a:red.mp4", "-f rawvideo -");
    let corner = [0, 128 * 72, 128 * 72 * 5 / 4].map(|plane| planes[plane]);
    assert!(corner.iter().zip([63, 102, 240]).all(|(found, wanted)| found.abs_diff(wanted) <= 1), "{corner:?}");
}

#[test]
fn every_frame_arrives_in_order_at_the_exact_rate_beside_the_stills() {
    let folder = Folder::new();
    folder.run("render builtin:arm --size 96x54 --fps 23.976 --set shot.frames=1-30 -o a.mp4 -o frames/a.%03d.png");
    let movie = probe(&folder, "a.mp4");
    assert_eq!([&movie["streams"][0]["r_frame_rate"], &movie["streams"][0]["avg_frame_rate"]], ["24000/1001"; 2]);
    let stamps: Vec<i64> =
        movie["frames"].as_array().unwrap().iter().map(|frame| frame["pts"].as_i64().unwrap()).collect();
    assert_eq!(stamps, (0..30).map(|frame| frame * 1001).collect::<Vec<_>>());
    assert_eq!(folder.names("frames").len(), 30);
}

#[test]
fn an_odd_size_is_padded_in_the_movie_only() {
    let folder = Folder::new();
    let (_, log) = folder.exits(0, "render builtin:box --size 853x480 -o a.mp4 -o a.png");
    assert_contains(&log, &["padded to 854x480"]);
    assert_eq!(probe(&folder, "a.mp4")["streams"][0]["width"], 854);
    assert_eq!(sweatbox::Picture::open(folder.path("a.png")).unwrap().size(), [853, 480]);
}

#[test]
fn a_failed_run_keeps_the_old_movie_and_leaves_nothing_new() {
    let folder = Folder::new();
    folder.write("a.mp4", "old");
    folder.write("blocked", "a file where a folder is needed");
    let (_, log) = folder.exits(3, "render builtin:arm --size 64x64 -o a.mp4 -o blocked/a.#.png");
    assert_contains(&log, &["blocked/a.1.png", "cannot write"]);
    assert_eq!((folder.text("a.mp4"), folder.names("")), ("old".into(), vec!["a.mp4".to_owned(), "blocked".into()]));
}
