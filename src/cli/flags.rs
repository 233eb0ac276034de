//! The groups of flags that several commands share. Most of these flags only set a scene key.

use clap::Args;
use std::path::PathBuf;
use sweatbox::FrameSet;

/// Dotted scene keys with their values, as `--set` takes them.
pub type Overrides = Vec<(&'static str, String)>;

/// Keeps the keys whose flag was given.
fn given<const N: usize>(all: [(&'static str, Option<String>); N]) -> Overrides {
    all.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// A switch that is not given leaves the scene's value as it is.
fn switch(is_on: bool) -> Option<String> {
    is_on.then(|| "true".into())
}

/// Quotes a path, so that it is never read as a number or a list.
pub fn quoted(path: &str) -> String {
    serde_json::Value::from(path).to_string()
}

/// The key of `[warnings]` that `--strict` sets when it is given no names.
const OTHER_WARNINGS: &str = "others";

#[derive(Args)]
pub struct StrictFlag {
    /// Exit with 2 on any warning that the scene's `warnings` table does not name. With names, exit on those warnings
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = OTHER_WARNINGS)]
    strict: Vec<String>,
}

impl StrictFlag {
    /// Whether the flag was given without names.
    pub fn is_for_all(&self) -> bool {
        self.strict.iter().any(|name| name == OTHER_WARNINGS)
    }

    pub fn overrides(&self) -> Vec<(String, String)> {
        self.strict.iter().map(|name| (format!("warnings.{name}"), "error".into())).collect()
    }
}

#[derive(Args, Default)]
pub struct ConformFlags {
    /// Find a timeline's shots at this pattern, as in 'shots/{clip}.toml'. By default, the clips' own media are used
    #[arg(long, value_name = "PATTERN")]
    pub shots: Option<String>,
    /// Show a card with its name in place of each missing shot
    #[arg(long)]
    pub placeholders: bool,
    /// Name the sequence. The default is the timeline's name, else the output's
    #[arg(long)]
    pub name: Option<String>,
}

impl ConformFlags {
    pub fn is_given(&self) -> bool {
        self.shots.is_some() || self.placeholders || self.name.is_some()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureFlags {
    /// Choose the look: shaded, clay, wire, silhouette, normals, checker or pbr
    #[arg(long)]
    look: Option<String>,
    /// Choose the quality: draft, normal or high
    #[arg(long)]
    quality: Option<String>,
    /// Write the shot, artist, date, lens, timecode and frame on the picture
    #[arg(long)]
    burn_in: bool,
    /// Show this picture, sequence or movie behind the actors
    #[arg(long, value_name = "FILE")]
    plate: Option<String>,
}

impl PictureFlags {
    pub fn overrides(&self) -> Overrides {
        given([
            ("stage.look", self.look.clone()),
            ("output.quality", self.quality.clone()),
            ("plate.path", self.plate.as_deref().map(quoted)),
        ])
        .into_iter()
        .chain(burn_in_overrides(self.burn_in))
        .collect()
    }
}

/// `--burn-in` also wins over a `false` in `[output]`. The other outputs keep their own choice.
pub fn burn_in_overrides(is_on: bool) -> Overrides {
    given([("burn_in", switch(is_on)), ("output.burn_in", switch(is_on))])
}

#[derive(Args)]
#[command(next_help_heading = "Movie")]
pub struct MovieFlags {
    /// Choose the codec: h264, h265, prores, prores_proxy, prores_lt, prores_422, prores_4444, dnxhr, dnxhr_lb, dnxhr_sq, dnxhr_hqx or vp9
    #[arg(long)]
    codec: Option<String>,
    /// Start each movie with a slate
    #[arg(long)]
    slate: bool,
    /// Add this sound file, which starts with the shot
    #[arg(long, value_name = "FILE")]
    audio: Option<String>,
}

impl MovieFlags {
    pub fn overrides(&self) -> Overrides {
        given([
            ("output.codec", self.codec.clone()),
            ("slate", switch(self.slate)),
            ("audio.path", self.audio.as_deref().map(quoted)),
        ])
    }
}

#[derive(Args)]
#[command(next_help_heading = "Turntable")]
pub struct TurntableFlags {
    /// Put this many frames in one turn. The default is 120
    #[arg(long, value_name = "N")]
    length: Option<u32>,
    /// Choose what turns: model, lights, or both in turn
    #[arg(long = "turn", value_name = "WHAT")]
    what: Option<String>,
    /// Give a look for each turn, as in `shaded,clay,wire`. `clay:head` is a close-up of that joint
    #[arg(long, value_name = "A,B")]
    passes: Option<String>,
    /// Put the camera at this angle above the horizon
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    elevation: Option<String>,
    /// Hold the pose of this frame of the clip
    #[arg(long, value_name = "FRAME", allow_negative_numbers = true, conflicts_with = "animate")]
    pose: Option<String>,
    /// Loop the clip in place
    #[arg(long)]
    animate: bool,
    /// Show a grey and a chrome ball
    #[arg(long)]
    balls: bool,
    /// Show a height ruler
    #[arg(long)]
    ruler: bool,
    /// Show the numbers of triangles and joints
    #[arg(long)]
    counts: bool,
}

impl TurntableFlags {
    pub fn overrides(&self) -> Overrides {
        given([
            ("turntable.length", self.length.map(|length| length.to_string())),
            ("turntable.turn", self.what.clone()),
            ("turntable.passes", self.passes.clone()),
            ("turntable.elevation", self.elevation.clone()),
            ("turntable.pose", self.pose.clone()),
            ("turntable.animate", switch(self.animate)),
            ("turntable.balls", switch(self.balls)),
            ("turntable.ruler", switch(self.ruler)),
            ("turntable.counts", switch(self.counts)),
        ])
    }
}

#[derive(Args)]
#[command(next_help_heading = "Outputs")]
pub struct RenderFlags {
    /// Write a .png or .jpg of twelve frames, or of contact_sheet.frames
    #[arg(long, value_name = "FILE")]
    pub contact_sheet: Option<PathBuf>,
    /// Keep the frames on disk that are complete and came from the same scene, assets and build
    #[arg(long)]
    pub resume: bool,
    /// Split the frames into N consecutive shards, and render only shard I, counted from 1
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    pub shard: Option<[usize; 2]>,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    movie: MovieFlags,
}

impl RenderFlags {
    pub fn overrides(&self) -> Overrides {
        [self.picture.overrides(), self.movie.overrides()].concat()
    }
}

pub fn parse_shard(text: &str) -> Result<[usize; 2], &'static str> {
    const HELP: &str = "write it as 3/8, with the first number from 1 to the second";
    let (index, count) = text.split_once('/').ok_or(HELP)?;
    let index = index.trim().parse().map_err(|_| HELP)?;
    let count = count.trim().parse().map_err(|_| HELP)?;
    if (1..=count).contains(&index) { Ok([index, count]) } else { Err(HELP) }
}

/// Parses the text of `--frames`, if that flag was given.
pub fn parse_frames(text: &Option<String>) -> sweatbox::Result<Option<FrameSet>> {
    text.as_deref().map(str::parse).transpose()
}
