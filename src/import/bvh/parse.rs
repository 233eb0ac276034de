//! BVH text to joints and numbers, with no interpretation.

use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::base::limits;
use glam::Vec3;

pub struct Bvh {
    /// Parents first.
    pub joints: Vec<Joint>,
    /// Seconds, and how finely they were written.
    pub frame_time: (f64, f64),
    /// Channels a frame.
    pub width: usize,
    /// Frame by frame; at least one.
    pub values: Vec<f32>,
    /// Whole frames beyond the number that the header gives.
    pub extra_frames: usize,
}

pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub offset: Vec3,
    /// Each with its column.
    pub channels: Vec<(Channel, usize)>,
    pub is_end_site: bool,
}

/// With its axis: 0, 1 or 2.
#[derive(Clone, Copy)]
pub enum Channel {
    Position(usize),
    Rotation(usize),
    Scale(usize),
}

/// Words, braces and colons' leftovers, each with its line.
struct Words<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Words<'a> {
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

    /// Names may hold spaces, and so run to the line's end or its brace.
    fn name(&mut self) -> &'a str {
        let (name, rest) = self.rest.split_at(self.rest.find(['\n', '{']).unwrap_or(self.rest.len()));
        self.rest = rest;
        name.trim()
    }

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
        limits::check_numbers(&[value]).map(|()| value)
    }
}

fn excerpt(word: &str) -> String {
    word.chars().take(40).collect()
}

/// Values are parted by white space, so a comma in one can only be a decimal comma.
fn number(word: &str) -> Result<f64> {
    word.parse()
        .or_else(|_| word.replacen(',', ".", 1).parse())
        .map_err(|_| Error::input(format!("expected a number, found `{}`", excerpt(word))))
}

/// An error comes with its line.
pub fn parse(text: &str) -> Result<Bvh, (Error, usize)> {
    let mut words = Words { rest: text, line: 1 };
    read(&mut words).map_err(|error| (error, words.line))
}

fn read(words: &mut Words) -> Result<Bvh> {
    words.keyword("HIERARCHY").map_err(|error| error.context("this is not a BVH file"))?;
    let (joints, width) = read_hierarchy(words)?;
    words.keyword("MOTION")?;
    words.keyword("Frames")?;
    let frames = limits::FRAMES.check(words.count("the number of frames")?)?;
    ensure!(frames > 0 && width > 0, "the file has no motion: {frames} frames of {width} channels");
    limits::KEYS.check(frames as u64 * width.max(joints.len()) as u64)?;
    words.keyword("Frame")?;
    words.keyword("Time")?;
    let written = words.next("the frame time")?;
    let seconds = number(written)?;
    ensure!((1e-4..=100.0).contains(&seconds), "a frame time of {seconds} s is not from 0.0001 to 100");
    let decimals = written.split_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len()).min(30);
    // Every value takes a digit and a space.
    ensure!(
        frames * width <= words.rest.len() / 2 + 1,
        "the file is cut off: it claims {frames} frames, but cannot hold them"
    );

    let mut values = Vec::with_capacity(frames * width);
    while words.peek().is_some() {
        let (line, before) = (words.line, values.len());
        while words.peek().is_some() && words.line == line {
            values.push(words.number()?);
        }
        // A frame may be wrapped over lines, but a line that runs into the next frame has lost or gained a value.
        let overruns = (values.len() - 1) / width > before / width
            && !(before.is_multiple_of(width) && values.len().is_multiple_of(width));
        let is_short_frame = before.is_multiple_of(width)
            && (width / 2 + 1..width).contains(&(values.len() - before))
            && before > 0
            && words.peek().is_some()
            && is_line_a_frame(words.rest, width);
        if overruns || is_short_frame {
            words.line = line;
            bail!("this line has {} values, but the joints have {width} channels", values.len() - before);
        }
    }
    let (held, loose) = (values.len() / width, values.len() % width);
    ensure!(
        held >= frames && loose == 0,
        "the file is cut off: it claims {frames} frames, but holds {held}{}",
        if loose > 0 { " and part of another" } else { "" }
    );
    limits::FRAMES.check(held)?;
    Ok(Bvh { joints, frame_time: (seconds, 0.1_f64.powi(decimals as i32)), width, values, extra_frames: held - frames })
}

fn is_line_a_frame(text: &str, width: usize) -> bool {
    text.lines().next().is_some_and(|line| line.split_whitespace().count() == width)
}

fn read_hierarchy(words: &mut Words) -> Result<(Vec<Joint>, usize)> {
    let (mut joints, mut open, mut width): (Vec<Joint>, Vec<usize>, usize) = (Vec::new(), Vec::new(), 0);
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
                joints.push(Joint {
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
                    joints[joint].channels.push((channel(words.next("a channel")?)?, width));
                    width += 1;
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
    Ok((joints, width))
}

fn channel(word: &str) -> Result<Channel> {
    const NAMES: [&str; 9] =
        ["Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation", "Zrotation", "Xscale", "Yscale", "Zscale"];
    let index = NAMES
        .iter()
        .position(|name| name.eq_ignore_ascii_case(word))
        .ok_or_else(|| Error::unknown("channel", &excerpt(word), NAMES))?;
    Ok([Channel::Position, Channel::Rotation, Channel::Scale][index / 3](index % 3))
}
