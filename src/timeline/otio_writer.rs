//! Writes an edit as an OpenTimelineIO file. Clips have the schema `Clip.1`, which old and new readers both accept.

use super::edit::{Clip, Content, Edit, Item, Media};
use super::url::url_of;
use crate::base::time::Rate;
use serde_json::{Value, json};

/// A count of frames that is this close to a whole number is one.
const FRAME_TOLERANCE: f64 = 1e-4;

pub fn otio_text(edit: &Edit, rate: Rate) -> String {
    let writer = Writer { edit, rate };
    let timeline = json!({
        "OTIO_SCHEMA": "Timeline.1",
        "metadata": {},
        "name": edit.name,
        "global_start_time": writer.time(edit.start),
        "tracks": writer.item(&edit.root),
    });
    format!("{timeline:#}\n")
}

struct Writer<'a> {
    edit: &'a Edit,
    rate: Rate,
}

impl Writer<'_> {
    fn item(&self, item: &Item) -> Value {
        let mut object = json!({
            "OTIO_SCHEMA": "Gap.1",
            "metadata": {},
            "name": item.name,
            "source_range": self.range([item.source_start, item.duration]),
            "effects": Vec::from_iter(retime(item.speed)),
            "markers": [],
            "enabled": item.is_enabled,
        });
        match &item.content {
            Content::Gap => {}
            Content::Clip(index) => {
                object["OTIO_SCHEMA"] = "Clip.1".into();
                object["media_reference"] = self.reference(&self.edit.clips[*index]);
            }
            Content::Track { is_sound, items } => {
                object["OTIO_SCHEMA"] = "Track.1".into();
                object["kind"] = if *is_sound { "Audio" } else { "Video" }.into();
                object["children"] = self.track_children(items).into();
            }
            Content::Stack(items) => {
                object["OTIO_SCHEMA"] = "Stack.1".into();
                object["children"] = items.iter().map(|item| self.item(item)).collect();
            }
        }
        // Without a range of its own, a track grows when a reviewer adds to it.
        let children_end = item.children().iter().map(Item::end).reduce(f64::max);
        if item.source_start == 0.0 && children_end == Some(item.duration) {
            object["source_range"] = Value::Null;
        }
        object
    }

    fn track_children(&self, items: &[Item]) -> Vec<Value> {
        let mut children = Vec::new();
        for item in items {
            children.extend(item.dissolve_in.map(|reach| self.dissolve(reach)));
            children.push(self.item(item));
        }
        children.extend(items.last().and_then(|last| last.dissolve_out).map(|reach| self.dissolve(reach)));
        children
    }

    fn dissolve(&self, [before, after]: [f64; 2]) -> Value {
        json!({
            "OTIO_SCHEMA": "Transition.1",
            "metadata": {},
            "name": "Dissolve",
            "in_offset": self.time(before),
            "out_offset": self.time(after),
            "transition_type": "SMPTE_Dissolve",
        })
    }

    fn reference(&self, clip: &Clip) -> Value {
        let mut reference = match &clip.media {
            Media::Unknown => json!({ "OTIO_SCHEMA": "MissingReference.1" }),
            Media::Remote(url) => json!({ "OTIO_SCHEMA": "ExternalReference.1", "target_url": url }),
            Media::Black => generator("black"),
            Media::Generator(kind) => generator(kind),
            Media::File(pattern) => match (pattern.name_parts(), clip.file_numbers) {
                ((prefix, Some(digits), suffix), Some([first, step])) => json!({
                    "OTIO_SCHEMA": "ImageSequenceReference.1",
                    "target_url_base": url_of(&pattern.folder().join(".")).trim_end_matches('/').to_owned() + "/",
                    "name_prefix": prefix,
                    "name_suffix": suffix,
                    "start_frame": first,
                    "frame_step": step,
                    "rate": self.rate.fps(),
                    "frame_zero_padding": digits,
                    "missing_frame_policy": "error",
                }),
                _ => json!({ "OTIO_SCHEMA": "ExternalReference.1", "target_url": url_of(&pattern.path(0)) }),
            },
        };
        reference["metadata"] = json!({});
        reference["name"] = "".into();
        reference["available_range"] = clip.available.map(|range| self.range(range)).into();
        reference
    }

    fn range(&self, [start, duration]: [f64; 2]) -> Value {
        json!({ "OTIO_SCHEMA": "TimeRange.1", "duration": self.time(duration), "start_time": self.time(start) })
    }

    fn time(&self, seconds: f64) -> Value {
        let frames = seconds * self.rate.fps();
        let value = if (frames - frames.round()).abs() < FRAME_TOLERANCE { frames.round() } else { frames };
        json!({ "OTIO_SCHEMA": "RationalTime.1", "rate": self.rate.fps(), "value": value })
    }
}

fn generator(kind: &str) -> Value {
    json!({ "OTIO_SCHEMA": "GeneratorReference.1", "generator_kind": kind, "parameters": {} })
}

fn retime(speed: f64) -> Option<Value> {
    if speed == 1.0 {
        return None;
    }
    let name = if speed == 0.0 { "FreezeFrame" } else { "LinearTimeWarp" };
    let schema = format!("{name}.1");
    Some(json!({ "OTIO_SCHEMA": schema, "metadata": {}, "name": "", "effect_name": name, "time_scalar": speed }))
}
