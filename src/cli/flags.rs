//! Groups of flags that several commands share, most of which only set a scene key.

use clap::Args;
use std::path::PathBuf;

/// Dotted keys with their values, as `--set` takes them.
pub type Keys = Vec<(&'static str, String)>;

fn keys<const N: usize>(all: [(&'static str, Option<String>); N]) -> Keys {
    all.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn on(is_on: bool) -> Option<String> {
    is_on.then(|| "true".into())
}

/// In quotes, so that a file's name is never read as a number or a list.
pub fn quoted(path: &str) -> String {
    serde_json::Value::from(path).to_string()
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub struct Picture {
    /// shaded, clay, wire, silhouette, normals, checker or pbr
    #[arg(long)]
    look: Option<String>,
    /// draft, normal or high
    #[arg(long)]
    quality: Option<String>,
    /// Write shot, artist, date, lens, timecode and frame on the picture
    #[arg(long)]
    burn_in: bool,
    /// A picture, a sequence or a movie to show behind the actors
    #[arg(long, value_name = "FILE")]
    plate: Option<String>,
}

impl Picture {
    pub fn keys(&self) -> Keys {
        keys([
            ("stage.look", self.look.clone()),
            ("output.quality", self.quality.clone()),
            ("burn_in", on(self.burn_in)),
            ("plate.path", self.plate.as_deref().map(quoted)),
        ])
    }
}

#[derive(Args)]
#[command(next_help_heading = "Movie")]
pub struct Movie {
    /// h264, h265, prores, prores_proxy, prores_lt, prores_422, prores_4444, dnxhr, dnxhr_lb, dnxhr_sq, dnxhr_hqx or vp9
    #[arg(long)]
    codec: Option<String>,
    /// Start with a slate
    #[arg(long)]
    slate: bool,
    /// A sound file, which starts with the shot
    #[arg(long, value_name = "FILE")]
    audio: Option<String>,
}

impl Movie {
    pub fn keys(&self) -> Keys {
        keys([
            ("output.codec", self.codec.clone()),
            ("slate", on(self.slate)),
            ("audio.path", self.audio.as_deref().map(quoted)),
        ])
    }
}

#[derive(Args)]
#[command(next_help_heading = "Turntable")]
pub struct Turn {
    /// Frames in one turn [default: 120]
    #[arg(long, value_name = "N")]
    length: Option<u32>,
    /// What turns: model, lights, or both in turn
    #[arg(long = "turn", value_name = "WHAT")]
    what: Option<String>,
    /// A look for each turn, as shaded,clay,wire
    #[arg(long, value_name = "A,B")]
    passes: Option<String>,
    /// The camera's degrees above the horizon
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

impl Turn {
    pub fn keys(&self) -> Keys {
        keys([
            ("turntable.length", self.length.map(|length| length.to_string())),
            ("turntable.turn", self.what.clone()),
            ("turntable.passes", self.passes.clone()),
            ("turntable.elevation", self.elevation.clone()),
            ("turntable.pose", self.pose.clone()),
            ("turntable.animate", on(self.animate)),
            ("turntable.balls", on(self.balls)),
            ("turntable.ruler", on(self.ruler)),
            ("turntable.counts", on(self.counts)),
        ])
    }
}

#[derive(Args)]
#[command(next_help_heading = "Outputs")]
pub struct Rendering {
    /// Write a .png or .jpg of twelve frames, or of contact_sheet.frames
    #[arg(long, value_name = "FILE")]
    pub contact_sheet: Option<PathBuf>,
    /// Keep the frames on disk that are whole and came from the same scene, assets and version
    #[arg(long)]
    pub resume: bool,
    /// Only the Ith of N consecutive shares of the frames, counted from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<[usize; 2]>,
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    movie: Movie,
}

impl Rendering {
    pub fn keys(&self) -> Keys {
        [self.picture.keys(), self.movie.keys()].concat()
    }
}

fn shard(text: &str) -> Result<[usize; 2], &'static str> {
    let numbers =
        text.split_once('/').and_then(|(index, count)| Some([index.trim().parse().ok()?, count.trim().parse().ok()?]));
    numbers
        .filter(|&[index, count]| (1..=count).contains(&index))
        .ok_or("write it as 3/8, with the first number from 1 to the second")
}
