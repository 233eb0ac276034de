//! Reads timelines and EDLs, through `inspect`, and builds small ones for the other tests.

use crate::support::*;
use serde_json::{Value, json};

/// Builds OpenTimelineIO's JSON, with times in frames.
#[derive(Clone, Copy)]
pub struct Otio(pub f64);

impl Otio {
    pub fn time(self, frames: i64) -> Value {
        json!({ "OTIO_SCHEMA": "RationalTime.1", "rate": self.0, "value": frames })
    }

    pub fn range(self, start: i64, length: i64) -> Value {
        json!({ "OTIO_SCHEMA": "TimeRange.1", "start_time": self.time(start), "duration": self.time(length) })
    }

    pub fn clip(self, name: &str, start: i64, length: i64) -> Value {
        json!({ "OTIO_SCHEMA": "Clip.1", "name": name, "source_range": self.range(start, length) })
    }

    pub fn timeline(tracks: &[Value]) -> String {
        json!({ "OTIO_SCHEMA": "Timeline.1", "name": "reel", "tracks": { "OTIO_SCHEMA": "Stack.1", "children": tracks } }).to_string()
    }

    pub fn track(items: &[Value]) -> Value {
        json!({ "OTIO_SCHEMA": "Track.1", "kind": "Video", "children": items })
    }
}

/// A timeline with a gap, a dissolve, a retime, a nested stack and a sound track.
pub fn sample() -> String {
    let otio = Otio(24.0);
    let gap = json!({ "OTIO_SCHEMA": "Gap.1", "source_range": otio.range(0, 3) });
    let dissolve = json!({ "OTIO_SCHEMA": "Transition.1", "transition_type": "SMPTE_Dissolve", "in_offset": otio.time(2), "out_offset": otio.time(2) });
    let mut fast = otio.clip("b", 10, 8);
    fast["effects"] = json!([{ "OTIO_SCHEMA": "LinearTimeWarp.1", "time_scalar": 2 }]);
    let nested = json!({ "OTIO_SCHEMA": "Stack.1", "source_range": otio.range(2, 3), "children": [Otio::track(&[otio.clip("c", 1, 9)])] });
    let mut sound = Otio::track(&[otio.clip("d", 0, 12)]);
    sound["kind"] = "Audio".into();
    Otio::timeline(&[Otio::track(&[gap, otio.clip("a", 1001, 6), dissolve, fast, nested]), sound])
}

/// Each clip's name, start, length and source start, in frames.
fn clips(folder: &Folder, arguments: &str) -> Vec<(String, [i64; 3])> {
    let report = folder.json(&format!("inspect {arguments} --json"));
    let frames = |seconds: &Value| (seconds.as_f64().unwrap() * report["fps"].as_f64().unwrap()).round() as i64;
    let row = |clip: &Value| {
        (
            clip["name"].as_str().unwrap().to_owned(),
            ["starts_s", "lasts_s", "source_starts_s"].map(|key| frames(&clip[key])),
        )
    };
    list(&report["clips"]).iter().map(row).collect()
}

pub const EDL: &str = "TITLE: reel 1\nFCM: NON-DROP FRAME\n\n\
001  AX V C 00:00:41:17 00:00:42:17 01:00:00:00 01:00:01:00\n* FROM CLIP NAME: a\n\n\
002  AX V C 00:00:42:17 00:00:42:17 01:00:01:00 01:00:01:00\n\
002  AX V D 007 00:00:10:00 00:00:12:00 01:00:01:00 01:00:03:00\n* FROM CLIP NAME: a\n* TO CLIP NAME: b\n";

#[test]
fn an_edl_is_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let wanted = [("a".to_owned(), [0, 24, 1001]), ("b".to_owned(), [24, 48, 240])];
    let spellings = [
        EDL.to_owned(),
        EDL.replace('\n', "\r\n"),
        EDL.replace('\n', "\r"),
        EDL.replace("  ", "\t").replace(" 0", "\t0"),
        format!(
            "\u{feff}Exported for review\n{}* a last comment\n\x1a",
            EDL.replace("* FROM CLIP NAME:", "*from clip name: ")
        ),
    ];
    for text in spellings {
        folder.write("a.EDL", &text);
        assert_eq!(clips(&folder, "a.EDL --fps 24"), wanted, "{text:?}");
    }
    assert_contains(&folder.exits(0, "inspect a.EDL").1, &["taken as 24 fps"]);
}

#[test]
fn drop_frame_timecode_counts_as_its_mode_says() {
    let folder = Folder::new();
    let event = "001 A V C 00:10:00:00 00:10:01:00 01:00:00:00 01:00:01:00\n";
    for (text, start) in [
        (event.to_owned(), 18_000),
        (event.replace(":00 ", ";00 "), 17_982),
        (format!("FCM: DROP FRAME\n{event}"), 17_982),
    ] {
        folder.write("a.edl", text);
        assert_eq!(clips(&folder, "a.edl --fps 29.97")[0].1, [0, 30, start]);
    }
    folder.write("a.edl", event.replace("00:10:00:00", "00:10:00:24"));
    folder.refuses("inspect a.edl --fps 24", &["a.edl:1", "24 fps"]);
}

#[test]
fn broken_timelines_name_their_cause() {
    let folder = Folder::new();
    let cases = [
        ("a.otio", "{".to_owned(), "JSON"),
        ("a.otio", "[]".into(), "no timeline"),
        ("a.otio", Otio::timeline(&[Otio::track(&[Otio(24.0).clip("a", 0, -1)])]), "negative"),
        ("a.otio", Otio::timeline(&[Otio::track(&[Otio(0.0).clip("a", 0, 1)])]), "rate"),
        ("a.edl", "TITLE: x".into(), "no events"),
        ("a.edl", EDL.replace(" 01:00:03:00", ""), "a.edl:8"),
    ];
    for (name, text, cause) in cases {
        folder.write(name, text);
        folder.refuses(&format!("inspect {name} --fps 24"), &[name, cause]);
    }
    folder.refuses("render a.edl -o a.mp4", &["sweatbox cut"]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_matches_opentimelineio() {
    let reference = std::fs::read_to_string(corpus("../studio/reference/cuts.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = reference.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    for entry in std::fs::read_dir(corpus("../studio/corpus/otio")).unwrap() {
        let path = entry.unwrap().path();
        let report = Folder::new().json(&format!("inspect {} --json", path.display()));
        let wanted: Vec<_> = rows.iter().filter(|row| path.ends_with(row[0])).collect();
        assert_eq!(list(&report["clips"]).len(), wanted.len(), "{path:?}");
        for (clip, row) in list(&report["clips"]).iter().zip(wanted) {
            assert_eq!([clip["track"].to_string().as_str(), clip["name"].as_str().unwrap()], row[1..3], "{path:?}");
            for (key, text) in ["starts_s", "lasts_s", "source_starts_s"].into_iter().zip(&row[3..]) {
                let seconds: f64 = text.parse().unwrap();
                assert!(
                    (clip[key].as_f64().unwrap() - seconds).abs() <= 1e-8 * seconds.abs().max(1.0),
                    "{path:?}: {clip}"
                );
            }
        }
    }
}
