//! Reads an OpenTimelineIO file. Objects are known by their schema's name, whatever its version.

use super::edit::{Clip, Content, Edit, Item, Media};
use super::effects::UnreadEffects;
use super::url::{media_at, path_of};
use crate::base::diagnostic::{Error, Result, Warnings, bail, ensure};
use crate::base::limits;
use crate::base::pattern::Pattern;
use crate::base::time::Rate;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Rates within this share of each other count the same frames, as 24, 23.98 and 24000/1001 do.
const SAME_FRAMES_TOLERANCE: f64 = 0.002;
/// Times and speeds lie within this of zero, so that sums of frame numbers cannot overflow. It is over 100 days.
const MAX_MAGNITUDE: f64 = 1e7;
/// Durations that differ by less than this many seconds are the same.
const DURATION_TOLERANCE: f64 = 1e-6;
/// OpenTimelineIO writes these words for numbers, and JSON does not have them.
const NON_FINITE_WORDS: [&str; 5] = ["-Infinity", "Infinity", "-Inf", "Inf", "NaN"];
const BLACK_GENERATORS: [&str; 2] = ["black", "slug"];

pub struct Otio {
    /// A timeline, or a bare stack or track.
    timeline: Value,
    folder: PathBuf,
}

impl Otio {
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let parsed = serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_non_finite_numbers(text)));
        let mut timeline: Value =
            parsed.map_err(|error| Error::input(format!("this is not OpenTimelineIO's JSON: {error}")))?;
        if matches!(schema(&timeline), "SerializableCollection" | "SerializeableCollection") {
            let timelines: Vec<&Value> =
                list(&timeline["children"]).filter(|item| schema(item) == "Timeline").collect();
            let [only] = timelines[..] else {
                bail!("the file holds {} timelines, and a cut needs one", timelines.len())
            };
            timeline = only.clone();
        }
        ensure!(matches!(schema(&timeline), "Timeline" | "Stack" | "Track" | "Sequence"), "the file holds no timeline");
        Ok(Self { timeline, folder: path.parent().unwrap_or(Path::new("")).to_owned() })
    }

    fn root(&self) -> &Value {
        if schema(&self.timeline) == "Timeline" { &self.timeline["tracks"] } else { &self.timeline }
    }

    /// The rate of the timeline's start, or else the one that most of its pictures are counted in.
    pub fn rate(&self) -> Option<Rate> {
        // A rate of 1 counts seconds, and says nothing about frames.
        let rate_of = |time: &Value| Rate::from_fps(time["rate"].as_f64().filter(|&fps| fps > 1.0)?).ok();
        let mut rates = Vec::new();
        let mut pending = vec![self.root()];
        while let Some(item) = pending.pop() {
            if !is_sound_track(item) {
                rates.extend(rate_of(&item["source_range"]["duration"]));
                pending.extend(list(&item["children"]));
            }
        }
        let mut counts: Vec<(Rate, usize)> = Vec::new();
        for rate in rates {
            match counts.iter_mut().find(|(known, _)| *known == rate) {
                Some((_, count)) => *count += 1,
                None => counts.push((rate, 1)),
            }
        }
        let most_common = counts.into_iter().max_by_key(|&(_, count)| count).map(|(rate, _)| rate);
        rate_of(&self.timeline["global_start_time"]).or(most_common)
    }

    pub fn edit(&self, rate: Option<Rate>, warnings: &mut Warnings) -> Result<Edit> {
        let mut reader = Reader { folder: &self.folder, rate, clips: Vec::new(), effects: UnreadEffects::default() };
        let mut root = reader.item(self.root(), None)?;
        if !matches!(root.content, Content::Stack(_)) {
            root = Item::stack(vec![root]);
        }
        let record_start = remove_record_offsets(&mut root);
        let start = match &self.timeline["global_start_time"] {
            Value::Null => record_start,
            time => reader.seconds(time)?,
        };
        reader.effects.warn(warnings);
        Ok(Edit {
            name: text(&self.timeline["name"]).to_owned(),
            start,
            is_drop_frame: false,
            clips: reader.clips,
            root,
        })
    }
}

/// OpenTimelineIO's EDL adapter stores a track's first record timecode as a negative start, but keeps the duration of
/// its clips. Taken as a trim, that would show nothing. Returns the earliest such timecode, or 0.
fn remove_record_offsets(root: &mut Item) -> f64 {
    let Content::Stack(tracks) = &mut root.content else { return 0.0 };
    let has_offset = |track: &Item| {
        let clips_end = track.children().last().map_or(0.0, Item::end);
        track.source_start <= 0.0 && (track.duration - clips_end).abs() < DURATION_TOLERANCE
    };
    if !tracks.iter().all(has_offset) || tracks.iter().all(|track| track.source_start == 0.0) {
        return 0.0;
    }
    let first = tracks.iter().map(|track| -track.source_start).fold(f64::INFINITY, f64::min);
    for track in tracks.iter_mut() {
        track.source_start += first;
        track.duration -= track.source_start;
    }
    root.duration = tracks.iter().map(|track| track.duration).fold(0.0, f64::max);
    first
}

struct Reader<'a> {
    folder: &'a Path,
    rate: Option<Rate>,
    clips: Vec<Clip>,
    effects: UnreadEffects,
}

impl Reader<'_> {
    /// `in_sound_track` is the kind of the track that holds the item. It is `None` in a stack.
    fn item(&mut self, object: &Value, in_sound_track: Option<bool>) -> Result<Item> {
        let name = text(&object["name"]);
        let in_item = |error: Error| error.context(format!("{} `{name}`", schema(object).to_lowercase()));
        let range = self.range(&object["source_range"]).map_err(in_item)?;
        let mut item = match schema(object) {
            "Clip" => self.clip(object, range).map_err(in_item)?,
            "Gap" | "Filler" => Item::new(Content::Gap, 0.0, 0.0),
            "Track" | "Sequence" => self.track(object, in_sound_track.unwrap_or(is_sound_track(object)))?,
            "Stack" => {
                Item::stack(list(&object["children"]).map(|child| self.item(child, None)).collect::<Result<_>>()?)
            }
            other => bail!("`{other}` is not a kind of item that a timeline can hold"),
        };
        if let Some([start, duration]) = range {
            item.source_start = start;
            item.duration = duration;
        }
        item.name = name.to_owned();
        item.is_enabled = object["enabled"] != false;
        for effect in list(&object["effects"]).filter(|effect| is_active(effect)) {
            match schema(effect) {
                "FreezeFrame" => item.speed = 0.0,
                "LinearTimeWarp" => item.speed *= effect["time_scalar"].as_f64().unwrap_or(1.0),
                _ if item.is_enabled => self.effects.add(effect_name(effect), name),
                _ => {}
            }
        }
        ensure!(item.speed.abs() <= MAX_MAGNITUDE, "the speed of `{name}` is over the limit of {MAX_MAGNITUDE:e}");
        Ok(item)
    }

    fn track(&mut self, object: &Value, is_sound: bool) -> Result<Item> {
        let mut items: Vec<Item> = Vec::new();
        let mut dissolve = None;
        for child in list(&object["children"]) {
            if schema(child) != "Transition" {
                items.push(Item { dissolve_in: dissolve.take(), ..self.item(child, Some(is_sound))? });
                continue;
            }
            let reach = [self.seconds(&child["in_offset"])?, self.seconds(&child["out_offset"])?];
            ensure!(
                reach.iter().all(|&side| side >= 0.0),
                "the transition `{}` has a negative length",
                text(&child["name"])
            );
            dissolve = (reach != [0.0; 2]).then_some(reach);
            if let Some(previous) = items.last_mut() {
                previous.dissolve_out = dissolve;
            }
            let kind = text(&child["transition_type"]);
            if kind != "SMPTE_Dissolve" && !is_sound {
                let name = [text(&child["name"]), kind].into_iter().find(|name| !name.is_empty());
                self.effects.add(name.unwrap_or("transition"), items.last().map_or("", |item| &item.name));
            }
        }
        Ok(Item::track(is_sound, items))
    }

    fn clip(&mut self, object: &Value, range: Option<[f64; 2]>) -> Result<Item> {
        let key = object["active_media_reference_key"].as_str().unwrap_or("DEFAULT_MEDIA");
        let reference = object["media_references"].get(key).unwrap_or(&object["media_reference"]);
        let available = self.range(&reference["available_range"])?;
        let Some([start, duration]) = range.or(available) else {
            bail!("it has neither a source range nor media with an available range")
        };
        let mut clip = Clip { name: text(&object["name"]).to_owned(), available, ..Clip::default() };
        match schema(reference) {
            "ExternalReference" => clip.media = media_at(text(&reference["target_url"]), self.folder),
            "ImageSequenceReference" => self.read_image_sequence(reference, &mut clip)?,
            "GeneratorReference" => {
                let kind = text(&reference["generator_kind"]);
                let is_black = BLACK_GENERATORS.contains(&kind.to_lowercase().as_str());
                clip.media = if is_black { Media::Black } else { Media::Generator(kind.to_owned()) };
            }
            _ => {}
        }
        self.clips.push(clip);
        Ok(Item::new(Content::Clip(self.clips.len() - 1), start, duration))
    }

    fn read_image_sequence(&self, reference: &Value, clip: &mut Clip) -> Result<()> {
        let base = text(&reference["target_url_base"]);
        let number = |key: &str, default: i32| {
            let limit = f64::from(limits::FRAME_NUMBER);
            reference[key].as_f64().map_or(default, |number| number.clamp(-limit, limit) as i32)
        };
        clip.file_numbers = Some([number("start_frame", 1), number("frame_step", 1).max(1)]);
        let digits = number("frame_zero_padding", 0).max(1) as usize;
        let [prefix, suffix] = ["name_prefix", "name_suffix"].map(|key| text(&reference[key]));
        clip.media = match path_of(base, self.folder) {
            Some(folder) => Media::File(Pattern::numbered(&folder, prefix, digits, suffix)?),
            None => Media::Remote(base.to_owned()),
        };
        Ok(())
    }

    /// The start and the duration of a time range, or `None` if there is none.
    fn range(&self, range: &Value) -> Result<Option<[f64; 2]>> {
        if range.is_null() {
            return Ok(None);
        }
        let duration = self.seconds(&range["duration"])?;
        ensure!(duration >= 0.0, "a range has a negative duration");
        Ok(Some([self.seconds(&range["start_time"])?, duration]))
    }

    fn seconds(&self, time: &Value) -> Result<f64> {
        let (Some(value), Some(fps)) = (time["value"].as_f64(), time["rate"].as_f64().filter(|&fps| fps > 0.0)) else {
            bail!("a time needs a `value`, and a `rate` above 0")
        };
        let seconds = match self.rate {
            Some(rate) if (fps / rate.fps() - 1.0).abs() < SAME_FRAMES_TOLERANCE => rate.seconds(value),
            _ => value / fps,
        };
        ensure!(seconds.abs() <= MAX_MAGNITUDE, "a time of {seconds:e} s is over the limit of {MAX_MAGNITUDE:e}");
        Ok(seconds)
    }
}

fn schema(object: &Value) -> &str {
    text(&object["OTIO_SCHEMA"]).split('.').next().unwrap_or_default()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn is_sound_track(object: &Value) -> bool {
    text(&object["kind"]).eq_ignore_ascii_case("audio")
}

/// DaVinci Resolve lists all of a clip's panels as effects. Only those that were changed have parameters.
fn is_active(effect: &Value) -> bool {
    let resolve = &effect["metadata"]["Resolve_OTIO"];
    let is_untouched = schema(effect) == "Effect" && resolve["Parameters"].as_array().is_some_and(Vec::is_empty);
    effect["enabled"] != false && resolve["Enabled"] != false && !is_untouched
}

fn effect_name(effect: &Value) -> &str {
    let names = [&effect["metadata"]["Resolve_OTIO"]["Effect Name"], &effect["effect_name"], &effect["name"]];
    names.into_iter().map(text).find(|name| !name.is_empty()).unwrap_or(schema(effect))
}

/// Replaces each `NaN` and `Infinity` outside the strings with `null`.
fn without_non_finite_numbers(json: &str) -> String {
    let mut cleaned = String::new();
    let mut rest = json;
    let mut is_quoted = false;
    let mut is_escaped = false;
    while let Some(letter) = rest.chars().next() {
        if !is_quoted && let Some(after) = NON_FINITE_WORDS.iter().find_map(|word| rest.strip_prefix(word)) {
            cleaned += "null";
            rest = after;
            continue;
        }
        is_quoted ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        cleaned.push(letter);
        rest = &rest[letter.len_utf8()..];
    }
    cleaned
}
