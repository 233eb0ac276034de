//! The report of `sweatbox inspect` on a timeline: the clips of its picture tracks, as the file states them.

use super::document::{Report, columns};
use crate::base::time::Rate;
use crate::timeline::{Clip, Content, Edit, Media};
use serde_json::json;

/// Transitions, retimes and a track's own trim are not applied, and the clips in nested stacks are not listed.
pub fn describe_timeline(edit: &Edit, rate: Rate) -> Report {
    let frames = |seconds: f64| ((seconds * rate.fps() * 100.0).round() / 100.0).to_string();
    let mut rows = vec![["track", "clip", "starts", "lasts", "source", "media"].map(String::from).to_vec()];
    let mut clips = Vec::new();
    for (index, track) in edit.tracks(false).enumerate() {
        for item in track.children() {
            let Content::Clip(clip) = item.content else { continue };
            let media = media_text(&edit.clips[clip]);
            let is_enabled = item.is_enabled && track.is_enabled;
            let [starts, lasts, source] = [item.at, item.duration, item.source_start].map(frames);
            let remark = if is_enabled { media.clone().unwrap_or_default() } else { "(disabled)".into() };
            rows.push(vec![index.to_string(), item.name.clone(), starts, lasts, source, remark]);
            clips.push(json!({
                "name": item.name,
                "track": index,
                "starts_s": item.at,
                "lasts_s": item.duration,
                "source_starts_s": item.source_start,
                "speed": item.speed,
                "enabled": is_enabled,
                "media": media,
            }));
        }
    }
    let duration = edit.root.duration;
    let [picture_tracks, sound_tracks] = [false, true].map(|is_sound| edit.tracks(is_sound).count());
    let mut lines = vec![
        format!("timeline  {}", edit.name),
        format!("length    {} frames at {rate} fps, {duration:.2} s", frames(duration)),
        format!("tracks    {picture_tracks} of picture, {sound_tracks} of sound"),
        "clips, in frames".to_owned(),
    ];
    lines.extend(columns(&rows));
    let fields = json!({
        "name": edit.name,
        "fps": rate.fps(),
        "rate": rate.to_string(),
        "duration_s": duration,
        "picture_tracks": picture_tracks,
        "sound_tracks": sound_tracks,
        "clips": clips,
    });
    Report::exact(lines, fields)
}

fn media_text(clip: &Clip) -> Option<String> {
    match &clip.media {
        Media::File(pattern) => Some(pattern.to_string()),
        Media::Remote(url) => Some(url.clone()),
        Media::Unknown | Media::Black | Media::Generator(_) => None,
    }
}
