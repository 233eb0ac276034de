//! Parses BVH text into joints and numbers, without interpreting them.

use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::base::limits;
use glam::Vec3;

/// A word in an error message is cut to this many characters, since a binary file may be one long word.
const MAX_EXCERPT: usize = 40;
/// More decimals than this are beyond an `f64`'s precision.
const MAX_DECIMALS: usize = 30;

pub struct Bvh {
    /// The joints, with parents first.
    pub joints: Vec<BvhJoint>,
    /// The duration of a frame in seconds.
    pub frame_time: f64,
    /// The value of the last decimal place that the frame time was written with.
    pub frame_time_precision: f64,
    /// The number of values in each frame.
    pub channel_count: usize,
    /// The values of one or more frames, end to end.
    pub values: Vec<f32>,
    /// The number of frames beyond those that the header states.
    pub extra_frames: usize,
}

pub struct BvhJoint {
    pub name: String,
    pub parent: Option<usize>,
    pub offset: Vec3,
    /// Each channel with its column in a frame's values.
    pub channels: Vec<(BvhChannel, usize)>,
    pub is_end_site: bool,
}

/// What one column animates, with its axis: 0, 1 or 2.
#[derive(Clone, Copy)]
pub enum BvhChannel {
    Position(usize),
    Rotation(usize),
    Scale(usize),
}

/// Splits the text into words and braces, and counts lines for error messages.
struct Tokenizer<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Tokenizer<'a> {
    fn peek(&mut self) -> Option<&'a str> {
        let trimmed = self.rest.trim_start();
        if !trimmed.is_empty() {
            self.line += self.rest[..self.rest.len() - trimmed.len()].matches('\n').count();
        }
        self.rest = trimmed;
        let end = trimmed
            .find(|letter: char| letter.is_whitespace() || letter == '{' || letter == '}')
            .unwrap_or(trimmed.len());
        trimmed.get(..end.max(1))
    }

    /// Takes the next word. `wanted` describes it for the error at the end of the file.
    fn next(&mut self, wanted: &str) -> Result<&'a str> {
        let word =
            self.peek().ok_or_else(|| Error::input(format!("the file is cut off where {wanted} should come")))?;
        self.rest = &self.rest[word.len()..];
        Ok(word)
    }

    /// Takes a keyword in any case, with the colon that may follow it.
    fn keyword(&mut self, keyword: &str) -> Result<()> {
        let word = self.peek().unwrap_or("");
        let (name, _) = word.split_once(':').unwrap_or((word, ""));
        if !name.eq_ignore_ascii_case(keyword) {
            bail!("expected `{keyword}`, found `{}`", excerpt(self.next(&format!("`{keyword}`"))?));
        }
        self.rest = self.rest[name.len()..].trim_start_matches([' ', '\t', ':']);
        Ok(())
    }

    /// Takes a joint's name. It may hold spaces, so it runs to the end of the line or to the brace.
    fn name(&mut self) -> &'a str {
        let (name, rest) = self.rest.split_at(self.rest.find(['\n', '{']).unwrap_or(self.rest.len()));
        self.rest = rest;
        name.trim()
    }

    /// Takes a whole number, which some exporters write as `120.000`.
    fn count(&mut self, what: &str) -> Result<usize> {
        let word = self.next(what)?;
        word.trim_end_matches('0')
            .strip_suffix('.')
            .unwrap_or(word)
            .parse()
            .map_err(|_| Error::input(format!("expected {what}, found `{}`", excerpt(word))))
    }

    fn number(&mut self) -> Result<f32> {
        let value = number(self.next("a number")?)? as f32;
        limits::check_numbers(&[value])?;
        Ok(value)
    }
}

fn excerpt(word: &str) -> String {
    word.chars().take(MAX_EXCERPT).collect()
}

/// Values are separated by white space, so a comma inside one can only be a decimal comma.
fn number(word: &str) -> Result<f64> {
    word.parse()
        .or_else(|_| word.replacen(',', ".", 1).parse())
        .map_err(|_| Error::input(format!("expected a number, found `{}`", excerpt(word))))
}

/// On failure, returns the error together with its line number.
pub fn parse(text: &str) -> Result<Bvh, (Error, usize)> {
    let mut words = Tokenizer { rest: text, line: 1 };
    read(&mut words).map_err(|error| (error, words.line))
}

fn read(words: &mut Tokenizer) -> Result<Bvh> {
    words.keyword("HIERARCHY").map_err(|error| error.context("this is not a BVH file"))?;
    let (joints, channel_count) = read_hierarchy(words)?;
    words.keyword("MOTION")?;
    words.keyword("Frames")?;
    let frames = limits::FRAMES.check(words.count("the number of frames")?)?;
    ensure!(frames > 0 && channel_count > 0, "the file has no motion: {frames} frames of {channel_count} channels");
    limits::KEYS.check(frames as u64 * channel_count.max(joints.len()) as u64)?;
    let (frame_time, frame_time_precision) = read_frame_time(words)?;
    // Every value takes at least one digit and one space.
    ensure!(
        frames * channel_count <= words.rest.len() / 2 + 1,
        "the file is cut off: it claims {frames} frames, but cannot hold them"
    );

    let values = read_values(words, frames, channel_count)?;
    let whole_frames = values.len() / channel_count;
    let has_partial_frame = !values.len().is_multiple_of(channel_count);
    ensure!(
        whole_frames >= frames && !has_partial_frame,
        "the file is cut off: it claims {frames} frames, but holds {whole_frames}{}",
        if has_partial_frame { " and part of another" } else { "" }
    );
    limits::FRAMES.check(whole_frames)?;
    Ok(Bvh { joints, frame_time, frame_time_precision, channel_count, values, extra_frames: whole_frames - frames })
}

/// Returns the frame time and its precision, both in seconds.
fn read_frame_time(words: &mut Tokenizer) -> Result<(f64, f64)> {
    words.keyword("Frame")?;
    words.keyword("Time")?;
    let written = words.next("the frame time")?;
    let seconds = number(written)?;
    ensure!((1e-4..=100.0).contains(&seconds), "the frame time must be from 0.0001 to 100 seconds, not {seconds}");
    let decimals = written.split_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len()).min(MAX_DECIMALS);
    Ok((seconds, 0.1_f64.powi(decimals as i32)))
}

/// Reads all remaining numbers. A frame may be wrapped over several lines, but a line that has lost or gained
/// a value is an error, since it would shift every later value to the wrong channel.
fn read_values(words: &mut Tokenizer, frames: usize, channel_count: usize) -> Result<Vec<f32>> {
    let mut values = Vec::with_capacity(frames * channel_count);
    while words.peek().is_some() {
        let line = words.line;
        let start = values.len();
        while words.peek().is_some() && words.line == line {
            values.push(words.number()?);
        }
        let count = values.len() - start;
        let starts_frame = start.is_multiple_of(channel_count);
        let holds_whole_frames = starts_frame && count.is_multiple_of(channel_count);
        let crosses_frames = (values.len() - 1) / channel_count > start / channel_count;
        // A line with most of a frame is not a wrapped frame if the next line is a whole frame.
        let is_short_frame = starts_frame
            && start > 0
            && (channel_count / 2 + 1..channel_count).contains(&count)
            && starts_with_whole_frame(words.rest, channel_count);
        if crosses_frames && !holds_whole_frames || is_short_frame {
            words.line = line;
            bail!("this line has {count} values, but the joints have {channel_count} channels");
        }
    }
    Ok(values)
}

fn starts_with_whole_frame(text: &str, channel_count: usize) -> bool {
    text.lines().next().is_some_and(|line| line.split_whitespace().count() == channel_count)
}

/// Returns the joints and their total number of channels.
fn read_hierarchy(words: &mut Tokenizer) -> Result<(Vec<BvhJoint>, usize)> {
    let mut joints: Vec<BvhJoint> = Vec::new();
    // These are the joints whose closing brace has not come yet, outermost first.
    let mut open: Vec<usize> = Vec::new();
    let mut channel_count = 0;
    while !open.is_empty() || joints.is_empty() || words.peek().is_some_and(|word| word.eq_ignore_ascii_case("ROOT")) {
        let word = words.next("a joint")?;
        match (word.to_ascii_uppercase().as_str(), open.last().copied()) {
            (kind @ ("ROOT" | "JOINT"), parent) | (kind @ "END", parent @ Some(_)) => {
                let name = match (words.name(), parent) {
                    (_, Some(parent)) if kind == "END" => format!("{}_end", joints[parent].name),
                    ("", _) => format!("joint{}", joints.len()),
                    (name, _) => name.to_owned(),
                };
                words.keyword("{")?;
                open.push(joints.len());
                joints.push(BvhJoint {
                    name,
                    parent,
                    offset: Vec3::ZERO,
                    channels: Vec::new(),
                    is_end_site: kind == "END",
                });
                limits::NESTING.check(open.len())?;
                limits::JOINTS.check(joints.len())?;
            }
            ("OFFSET", Some(joint)) => {
                joints[joint].offset = Vec3::new(words.number()?, words.number()?, words.number()?)
            }
            ("CHANNELS", Some(joint)) => {
                for _ in 0..words.count("the number of channels")? {
                    joints[joint].channels.push((channel(words.next("a channel")?)?, channel_count));
                    channel_count += 1;
                }
            }
            ("}", Some(_)) => drop(open.pop()),
            ("MOTION", Some(joint)) => bail!("the joint `{}` is never closed", joints[joint].name),
            _ => {
                return Err(Error::unknown(
                    "keyword",
                    &excerpt(word),
                    ["ROOT", "JOINT", "End Site", "OFFSET", "CHANNELS"],
                ));
            }
        }
    }
    Ok((joints, channel_count))
}

fn channel(word: &str) -> Result<BvhChannel> {
    const NAMES: [&str; 9] =
        ["Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation", "Zrotation", "Xscale", "Yscale", "Zscale"];
    let index = NAMES
        .iter()
        .position(|name| name.eq_ignore_ascii_case(word))
        .ok_or_else(|| Error::unknown("channel", &excerpt(word), NAMES))?;
    Ok([BvhChannel::Position, BvhChannel::Rotation, BvhChannel::Scale][index / 3](index % 3))
}
