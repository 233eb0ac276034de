//! Reads the lines of an EDL: events, and the notes that follow each of them.

use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::timeline::edit::{Clip, Media};
use crate::timeline::url::media_at;
use std::path::{Path, PathBuf};

const BLACK_REELS: [&str; 3] = ["BL", "BLK", "BLACK"];
/// Premiere gives its black clips this name, and no reel.
const BLACK_NAME: &str = "Black Video";
const TIMECODE_SEPARATORS: [char; 4] = [':', ';', '.', ','];
/// The slope, offset and power of a colour decision that changes nothing, and then its saturation.
const NEUTRAL_SOP: [f64; 9] = [1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0];
const NEUTRAL_SATURATION: [f64; 1] = [1.0];

pub struct Edl {
    pub(super) path: PathBuf,
    pub(super) title: String,
    pub(super) lines: Vec<EventLine>,
    /// The first `FCM` statement says how the record timecodes count. Later ones are about sources.
    first_mode_is_drop_frame: Option<bool>,
}

/// One source of an event. An event with a dissolve has two such lines.
#[derive(Default)]
pub(super) struct EventLine {
    /// The line's number in the file, from 1.
    pub line_number: usize,
    pub event: String,
    pub reel: String,
    /// The channels in upper case, such as `V` or `AA/V`.
    pub channels: String,
    /// The length, in frames, of the dissolve that this source starts with.
    pub dissolve: Option<u32>,
    /// The source's in and out, and then the record's.
    pub timecodes: [String; 4],
    pub source_is_drop_frame: bool,
    /// The speed in frames a second, and the timecode that the source starts to play from.
    pub motion: Option<(f64, Option<String>)>,
    pub effects: Vec<String>,
    name: Option<String>,
    file: Option<String>,
}

impl EventLine {
    pub fn has_picture(&self) -> bool {
        self.channels.contains(['V', 'B'])
    }

    pub fn has_sound(&self) -> bool {
        self.channels.contains(['A', 'B']) || self.channels == "NONE"
    }

    pub fn is_black(&self) -> bool {
        BLACK_REELS.contains(&self.reel.to_uppercase().as_str()) || self.name.as_deref() == Some(BLACK_NAME)
    }

    /// The clip's name from a note, or else its file's name, or else the reel.
    pub fn name(&self) -> &str {
        let file_name = self.file.as_deref().and_then(|file| file.rsplit(['/', '\\']).next());
        self.name.as_deref().or(file_name).unwrap_or(&self.reel)
    }
}

impl Edl {
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let mut edl =
            Self { path: path.to_owned(), title: String::new(), lines: Vec::new(), first_mode_is_drop_frame: None };
        let mut is_drop_frame = false;
        for (line, line_number) in text.lines().map(str::trim).zip(1..) {
            let words: Vec<&str> = line.split_whitespace().collect();
            let is_numbered = words.first().is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
            let at_line = |error: Error| error.at(format!("{}:{line_number}", path.display()));
            // A heading may start with a number too.
            if is_numbered && (!edl.lines.is_empty() || words[1..].iter().any(|word| is_time(word))) {
                let event = parse_event(&words).map_err(at_line)?;
                edl.lines.push(EventLine { line_number, source_is_drop_frame: is_drop_frame, ..event });
            } else if let Some(title) = after_keyword(line, "TITLE") {
                title.clone_into(&mut edl.title);
            } else if let Some(mode) = after_keyword(line, "FCM") {
                is_drop_frame = mode.to_uppercase().starts_with("DROP");
                if edl.lines.is_empty() {
                    edl.first_mode_is_drop_frame.get_or_insert(is_drop_frame);
                }
            } else if words.first().is_some_and(|word| word.eq_ignore_ascii_case("M2")) {
                edl.read_motion(&words[1..]).map_err(at_line)?;
            } else {
                let is_event =
                    !line.starts_with(['*', '#']) && words.iter().filter(|word| is_timecode(word)).count() >= 4;
                if is_event {
                    return Err(at_line(Error::input("an event must start with its number")));
                }
                edl.read_note(line.trim_start_matches(['*', ' ', '\t']));
            }
        }
        ensure!(!edl.lines.is_empty(), "the file has no events of a CMX 3600 EDL");
        Ok(edl)
    }

    pub fn is_drop_frame(&self) -> bool {
        self.first_mode_is_drop_frame == Some(true)
            || self.lines.iter().any(|line| marks_drop_frame(&line.timecodes[2]))
    }

    /// Two clips for each line: one for its picture, and then one for its sound.
    pub fn clips(&self) -> Vec<Clip> {
        let clip = |line: &EventLine| {
            let media = match &line.file {
                _ if line.is_black() => Media::Black,
                Some(file) => media_at(file, self.path.parent().unwrap_or(Path::new(""))),
                None if line.reel.eq_ignore_ascii_case("BARS") => Media::Generator("SMPTEBars".into()),
                None => Media::Unknown,
            };
            Clip { name: line.name().to_owned(), media, ..Clip::default() }
        };
        self.lines.iter().flat_map(|line| [clip(line), clip(line)]).collect()
    }

    /// The lines of the event that was read last.
    fn last_event(&mut self) -> &mut [EventLine] {
        self.lines.chunk_by_mut(|a, b| a.event == b.event).next_back().unwrap_or_default()
    }

    /// Reads `REEL SPEED TIMECODE`.
    fn read_motion(&mut self, words: &[&str]) -> Result<()> {
        let entry = words.last().filter(|word| is_timecode(word));
        let words = &words[..words.len() - usize::from(entry.is_some())];
        let speed = words.last().and_then(|word| word.replace(',', ".").parse::<f32>().ok());
        let Some(speed) = speed.filter(|speed| speed.is_finite()) else {
            bail!("`M2` needs a reel, a speed in frames a second and a timecode")
        };
        let reel = words[..words.len() - 1].join(" ");
        // Both sides of a dissolve may have the same reel, or the same timecode.
        let likeness = |line: &EventLine| (line.reel == reel, entry == Some(&line.timecodes[0].as_str()));
        let event = self.last_event();
        let best = event.iter().map(likeness).max();
        for line in event.iter_mut().filter(|line| Some(likeness(line)) == best) {
            line.motion = Some((f64::from(speed), entry.map(ToString::to_string)));
        }
        Ok(())
    }

    fn read_note(&mut self, note: &str) {
        let after_any = |keywords: &[&str]| keywords.iter().find_map(|keyword| after_keyword(note, keyword));
        let event = self.last_event();
        if let Some(name) = after_any(&["FROM CLIP NAME", "CLIP NAME"]) {
            set_outgoing(event, name, |line| &mut line.name);
        } else if let Some(file) = after_any(&["FROM CLIP", "FROM FILE", "SOURCE FILE", "OTIO REFERENCE FROM"]) {
            set_outgoing(event, file, |line| &mut line.file);
        }
        let Some(last) = event.last_mut() else { return };
        if let Some(name) = after_keyword(note, "TO CLIP NAME") {
            last.name = Some(name.to_owned());
        } else if let Some(file) = after_any(&["TO CLIP", "TO FILE", "OTIO REFERENCE TO"]) {
            last.file = Some(file.to_owned());
        } else if after_keyword(note, "FREEZE FRAME").is_some() {
            last.motion = Some((0.0, None));
            last.name = last.name.as_deref().map(|name| name.trim_end_matches(" FF").to_owned());
        } else if let Some(effect) = after_any(&["EFFECT NAME", "EFFECTS NAME IS"]) {
            if last.dissolve.is_none() {
                last.effects.push(effect.to_owned());
            }
        } else if changes_color(note) && !last.effects.iter().any(|effect| effect == "ASC CDL") {
            last.effects.push("ASC CDL".into());
        }
    }
}

/// Gives a `FROM` note to the lines of an event that still lack one. The side that a dissolve leads to gets it only
/// if the other side is black, or has its own already.
fn set_outgoing(event: &mut [EventLine], text: &str, field: fn(&mut EventLine) -> &mut Option<String>) {
    let mut is_given = false;
    for line in event.iter_mut().filter(|line| !line.is_black()) {
        let is_incoming = line.dissolve.is_some();
        if field(line).is_none() && !(is_incoming && is_given) && !text.is_empty() {
            *field(line) = Some(text.to_owned());
            is_given = true;
        }
    }
}

fn changes_color(note: &str) -> bool {
    let numbers = |text: &str| -> Vec<f64> { text.split(['(', ')', ' ', ',']).flat_map(str::parse).collect() };
    after_keyword(note, "ASC_SOP").is_some_and(|text| numbers(text) != NEUTRAL_SOP)
        || after_keyword(note, "ASC_SAT").is_some_and(|text| numbers(text) != NEUTRAL_SATURATION)
}

/// Gives the text after the words of `keyword` and a colon. Their case and the spaces between them do not matter.
fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let mut rest = line;
    for word in keyword.split(' ') {
        let (start, after) = rest.trim_start().split_at_checked(word.len())?;
        if !start.eq_ignore_ascii_case(word) || after.starts_with(char::is_alphanumeric) {
            return None;
        }
        rest = after;
    }
    let rest = rest.trim_start();
    // Avid writes `FROM CLIP IS A STILL`, which names nothing.
    if rest.to_uppercase().starts_with("IS A ") {
        return None;
    }
    Some(rest.strip_prefix(':').unwrap_or(rest).trim())
}

fn is_timecode(word: &str) -> bool {
    word.split(TIMECODE_SEPARATORS).count() == 4 && is_time(word)
}

/// Some systems write a count of frames in place of a timecode.
fn is_time(word: &str) -> bool {
    word.split(TIMECODE_SEPARATORS).all(|field| !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit()))
}

/// A semicolon and a comma mean drop-frame, and a colon and a full stop do not.
pub(super) fn marks_drop_frame(timecode: &str) -> bool {
    timecode.contains([';', ','])
}

/// Reads `EVENT REEL CHANNELS TRANSITION [FRAMES] IN OUT IN OUT`, from the end, because a reel may hold spaces.
fn parse_event(words: &[&str]) -> Result<EventLine> {
    let malformed = |cause: &str| {
        Error::input(format!("this event {cause}"))
            .help("write it as `001 REEL V C 00:00:41:17 00:00:43:17 01:00:00:00 01:00:02:00`")
    };
    let is_any_timecode = words.iter().any(|word| is_timecode(word));
    let is_wanted = if is_any_timecode { is_timecode } else { is_time };
    let times_at = words.windows(4).rposition(|four| four.iter().all(|word| is_wanted(word)));
    let times_at = times_at.ok_or_else(|| malformed("does not have four timecodes"))?;
    let (mut head, times) = words.split_at(times_at);
    let frames = head.last().and_then(|word| word.parse::<u32>().ok());
    head = &head[..head.len() - usize::from(frames.is_some())];
    // A key is written as `K`, `K B` or `K O`, and may be followed by `(F)`.
    while let [rest @ .., before, last] = head
        && (*last == "(F)" || before.eq_ignore_ascii_case("K") && ["B", "O"].contains(last))
    {
        head = &head[..=rest.len()];
    }
    let [event, reel @ .., channels, transition] = head else {
        return Err(malformed("lacks its reel or its channels"));
    };

    let mut line = EventLine {
        event: (*event).to_owned(),
        reel: reel.join(" "),
        channels: channels.to_uppercase(),
        timecodes: std::array::from_fn(|index| times[index].to_owned()),
        ..EventLine::default()
    };
    if reel.is_empty() || !(line.has_picture() || line.has_sound()) {
        return Err(malformed("lacks its reel or its channels"));
    }
    let transition = transition.to_uppercase();
    match transition.as_bytes() {
        b"C" => {}
        [b'D'] | [b'W', ..] => line.dissolve = Some(frames.ok_or_else(|| malformed("lacks its transition's length"))?),
        b"K" | b"KB" | b"KO" => line.effects.push("key".into()),
        _ => return Err(Error::unknown("transition", &transition, ["C", "D", "W001", "K"])),
    }
    if transition.starts_with('W') {
        line.effects.push("wipe".into());
    }
    Ok(line)
}
