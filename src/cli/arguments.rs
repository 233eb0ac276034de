//! Declares the commands and their arguments. The doc comments on them are the text of `--help`.

use super::console::LogStyle;
use super::flags::{
    ConformFlags, MovieFlags, Overrides, PictureFlags, RenderFlags, StrictFlag, TurntableFlags, parse_shard,
};
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

const EXIT_STATUS: &str = "Exit status: 0 done; 1 a check that was asked for failed; 2 bad input, a retry will not help; \
                           3 this machine failed (adapter, disk, encoder), a retry elsewhere may.";

/// Playblasts, skinning comparisons and turntables of rigged characters, with or without a GPU.
#[derive(Parser)]
#[command(name = "sweatbox", version, after_help = EXIT_STATUS)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Work on this many threads. The default is the number of CPUs granted
    #[arg(long, global = true, value_name = "N", help_heading = "Machine")]
    pub threads: Option<NonZeroUsize>,
    /// Draw on `cpu`, `gpu`, or the adapter with this index or name in `doctor`. The default is a GPU if there is one
    #[arg(long, global = true, value_name = "WHICH", help_heading = "Machine")]
    pub adapter: Option<String>,
    /// Log progress and the summary to standard output in this style. The default is a bar on a terminal, else `plain`
    #[arg(long, global = true, value_name = "STYLE", help_heading = "Machine")]
    pub progress: Option<LogStyle>,
    /// Say where this machine has the folder `${NAME}`, which paths in the scene and outputs may start with. This may repeat
    #[arg(long, global = true, value_name = "NAME=PATH", value_parser = parse_folder, help_heading = "Machine")]
    pub folder: Vec<(String, String)>,
}

impl Arguments {
    /// Fills in the `--folder` that a pattern starts with. A folder's name holds no tokens, so its braces are escaped.
    pub fn with_folder(&self, pattern: &Path) -> PathBuf {
        for (name, folder) in self.folder.iter().rev() {
            if let Ok(rest) = pattern.strip_prefix(format!("${{{name}}}")) {
                return Path::new(&folder.replace('{', "{{}")).join(rest);
            }
        }
        pattern.to_owned()
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Render a shot to frames (.png, .jpg, .exr) and movies (.mp4, .mov, .webm, .gif)
    Render {
        #[command(flatten)]
        input: InputArgs,
        #[command(flatten)]
        outputs: OutputArgs,
        #[command(flatten)]
        rendering: RenderFlags,
    },
    /// Render seamless turns of a model or its lights
    Turntable {
        #[command(flatten)]
        input: InputArgs,
        #[command(flatten)]
        outputs: OutputArgs,
        #[command(flatten)]
        turn: TurntableFlags,
        #[command(flatten)]
        rendering: RenderFlags,
    },
    /// Find a rig's faults, and show its skinning methods or two of its versions side by side
    Compare(CompareArgs),
    /// Report masses, flights and physical faults to .json, .csv, .html or JUnit .xml
    Analyze(AnalyzeArgs),
    /// Export meshes to .obj, joints to .csv, baked animation to .glb, or a puppet's drags to .toml
    Export {
        #[command(flatten)]
        input: InputArgs,
        #[command(flatten)]
        outputs: OutputArgs,
        /// Add each joint's rotation in the world to a .csv, as a quaternion
        #[arg(long)]
        rotations: bool,
    },
    /// List what a model's file or a timeline holds
    Inspect {
        #[command(flatten)]
        input: InputArgs,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// Check a scene for errors, and show what it will read and write
    Check {
        #[command(flatten)]
        input: InputArgs,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// Cut shots into one movie, in a list's order or by a timeline from editorial
    Cut(CutArgs),
    /// Make movies from frames on disk
    Encode(EncodeArgs),
    /// Compare two pictures, sequences or movies, and exit with 1 if they differ
    Diff(DiffArgs),
    /// Write a job for a render farm's scheduler
    Farm(FarmArgs),
    /// Make spaces of body shapes
    #[command(subcommand)]
    Shape(ShapeCommand),
    /// Write a commented starter scene
    Init {
        /// Name the file to write. An existing one is never replaced
        #[arg(default_value = "scene.toml")]
        path: PathBuf,
    },
    /// Print the JSON Schema of scene files, for editors
    Schema,
    /// Print a shell's completion script
    Completions {
        /// Name the shell
        shell: clap_complete::Shell,
    },
    /// List the adapters and encoders found, and try a small render
    Doctor {
        #[command(flatten)]
        format: FormatArgs,
    },
}

impl Command {
    /// The scene and its flags, for the commands that take one.
    pub fn input(&self) -> Option<&InputArgs> {
        match self {
            Self::Render { input, .. }
            | Self::Turntable { input, .. }
            | Self::Compare(CompareArgs { input, .. })
            | Self::Analyze(AnalyzeArgs { input, .. })
            | Self::Export { input, .. }
            | Self::Inspect { input, .. }
            | Self::Farm(FarmArgs { input, .. })
            | Self::Check { input, .. } => Some(input),
            _ => None,
        }
    }

    /// The scene keys that the command's own flags set.
    pub fn overrides(&self) -> Overrides {
        match self {
            Self::Render { rendering, .. } | Self::Compare(CompareArgs { rendering, .. }) => rendering.overrides(),
            Self::Turntable { turn, rendering, .. } => [turn.overrides(), rendering.overrides()].concat(),
            Self::Farm(farm) => [farm.picture.overrides(), farm.movie.overrides()].concat(),
            _ => Vec::new(),
        }
    }
}

#[derive(Subcommand)]
pub enum ShapeCommand {
    /// Fit a mean and principal components to meshes of one topology
    Fit(ShapeFitArgs),
}

#[derive(Args)]
pub struct CompareArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Give a new version of the rig, to compare with the input in place of other methods
    pub new: Option<PathBuf>,
    #[command(flatten)]
    pub outputs: OutputArgs,
    /// Compare these methods. Each is lbs, dqs, blend or cor, with any of +twist, +mush, +clean, +smooth, +mirror and a cap on influences such as +4. The default is lbs,dqs
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub methods: Vec<String>,
    /// Write the rig's problems, its joints and its volumes to .json or .html. This may repeat
    #[arg(long, value_name = "FILE")]
    pub report: Vec<PathBuf>,
    /// Exit with 1 on a problem of these kinds, or of all: stray, unweighted, rigid, stretch, collapse, bulge, intersection, asymmetry, influences, regression
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    pub fail_on: Vec<String>,
    #[command(flatten)]
    pub rendering: RenderFlags,
}

#[derive(Args)]
pub struct AnalyzeArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Give more shots, to compare them in one table
    pub more: Vec<PathBuf>,
    #[command(flatten)]
    pub conform: ConformFlags,
    #[command(flatten)]
    pub outputs: OutputArgs,
    /// Exit with 1 on a finding of these kinds, or of all: floaty, heavy, off-arc, spin-reversal, spin-change, off-balance, foot-slide, hovering, penetration, pop, jitter, slip, static, strobe, unreached
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    pub fail_on: Vec<String>,
}

#[derive(Args)]
pub struct CutArgs {
    /// Give one .otio or .edl timeline, or give scenes, models, movies and frame sequences in their order
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub outputs: OutputArgs,
    #[command(flatten)]
    pub conform: ConformFlags,
    /// Produce only these frames of the sequence, counted from 1
    #[arg(long, value_name = "SET")]
    pub frames: Option<String>,
    /// Set the frame rate of the sequence, and of shots that state none. The default is the timeline's, else the first shot's
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    pub fps: Option<String>,
    /// Set the picture's size, as in 1920x1080. The default is the first shot's
    #[arg(long, value_name = "WxH")]
    pub size: Option<String>,
    /// Draw these overlays on the actors that move in every shot, or give `none`
    #[arg(long, value_name = "A,B")]
    pub overlay: Vec<String>,
    /// Override a scene key in every shot. This may repeat
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_key_and_value)]
    pub set: Vec<(String, String)>,
    #[command(flatten)]
    pub strict: StrictFlag,
    /// Keep each shot's frames in OUT.frames, and render only those that have changed
    #[arg(long)]
    pub resume: bool,
    /// Resume, and keep the frames in this folder instead
    #[arg(long, value_name = "FOLDER")]
    pub keep: Option<PathBuf>,
    /// Render and keep the shots' frames, but write no movie
    #[arg(long)]
    pub frames_only: bool,
    /// With --frames-only, split the frames into N consecutive shards, and render only shard I, counted from 1
    #[arg(long, value_name = "I/N", value_parser = parse_shard, requires = "frames_only")]
    pub shard: Option<[usize; 2]>,
    #[command(flatten)]
    pub picture: PictureFlags,
    #[command(flatten)]
    pub movie: MovieFlags,
}

#[derive(Args)]
pub struct ShapeFitArgs {
    /// Give two or more OBJ, glTF or FBX files of one topology
    #[arg(required = true, value_name = "MESH")]
    pub meshes: Vec<PathBuf>,
    /// Write the space to this .glb
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Keep this many components. The default is enough for 99.9% of the variance
    #[arg(long, value_name = "M")]
    pub components: Option<usize>,
    /// Align the meshes with each other first, by moving and turning them
    #[arg(long)]
    pub align: bool,
    /// Carry over the skeleton, weights, materials and clips of this model, which has the same topology
    #[arg(long, value_name = "MODEL")]
    pub rig: Option<PathBuf>,
    /// Define a horizontal girth through one vertex, or a length between two, counted from 0. This may repeat
    #[arg(long, value_name = "NAME=V[,W]", value_parser = parse_measurement)]
    pub measure: Vec<(String, Vec<u32>)>,
    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
pub struct EncodeArgs {
    /// Give the frames, as in `name.####.png`
    pub pattern: PathBuf,
    #[command(flatten)]
    pub outputs: OutputArgs,
    /// Take the frames, rate, slate, timecode, sound and outputs from this scene
    #[arg(long, value_name = "FILE")]
    pub scene: Option<PathBuf>,
    /// Encode only these frames. The default is the scene's, else the first to the last on disk
    #[arg(long, value_name = "SET", allow_hyphen_values = true)]
    pub frames: Option<String>,
    /// Set the frame rate. The default is the scene's, else the one that sweatbox rendered the frames at
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    pub fps: Option<String>,
    /// Repeat the last good frame in place of one that is missing, damaged or of another size
    #[arg(long)]
    pub hold_missing: bool,
    /// Add burn-ins to frames that have none
    #[arg(long)]
    pub burn_in: bool,
    #[command(flatten)]
    pub strict: StrictFlag,
    /// Override any scene key. This may repeat
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_key_and_value)]
    pub set: Vec<(String, String)>,
    /// Write a .png or .jpg of twelve frames, or of contact_sheet.frames
    #[arg(long, value_name = "FILE")]
    pub contact_sheet: Option<PathBuf>,
    #[command(flatten)]
    pub movie: MovieFlags,
}

#[derive(Args)]
pub struct DiffArgs {
    /// Give a picture, a movie, or a sequence such as `name.####.png`
    pub first: PathBuf,
    /// Give what it is compared with
    pub second: PathBuf,
    /// Count a pixel as bad if a channel is off by more than this, out of 255
    #[arg(long, value_name = "N", default_value_t = sweatbox::Diff::default().tolerance)]
    pub tolerance: u8,
    /// Count a frame as different if it has more bad pixels than this
    #[arg(long, value_name = "N", default_value_t = sweatbox::Diff::default().most_bad_pixels)]
    pub max_bad_pixels: usize,
    /// Compare only these frames. The default is all that either side has
    #[arg(long, value_name = "SET", allow_hyphen_values = true)]
    pub frames: Option<String>,
    /// Leave out the rows of burn-ins at the top and the bottom
    #[arg(long)]
    pub ignore_burn_ins: bool,
    /// Write a .png of each frame that differs, with the bad pixels in magenta
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
pub struct FarmArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Give more shots, to cut them into one sequence
    pub more: Vec<PathBuf>,
    #[command(flatten)]
    pub conform: ConformFlags,
    /// Write the job for this scheduler
    #[arg(long = "for", value_name = "SCHEDULER")]
    pub scheduler: SchedulerName,
    /// Write the job to this file. The default is standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Make the job render to this path, in place of the scene's `output.path`. This may repeat
    #[arg(long, value_name = "OUT")]
    pub to: Vec<String>,
    /// Put this many frames in each task
    #[arg(long, value_name = "N", default_value_t = sweatbox::Farm::default().chunk)]
    pub chunk: usize,
    /// Start sweatbox on the nodes with this command, such as 'rez env sweatbox -- sweatbox'. The default is this program's own path
    #[arg(long, value_name = "COMMAND")]
    pub program: Option<String>,
    #[command(flatten)]
    pub picture: PictureFlags,
    #[command(flatten)]
    pub movie: MovieFlags,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchedulerName {
    Openjd,
    Slurm,
}

#[derive(Args)]
pub struct OutputArgs {
    /// Write to this path. `####` or `%04d` is the frame number, and tokens such as `{shot}` are filled in. This may repeat
    #[arg(short, long = "output", value_name = "OUT")]
    pub outputs: Vec<PathBuf>,
}

#[derive(Args)]
pub struct FormatArgs {
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct InputArgs {
    /// Give a scene file, a model file, or a built-in model such as `builtin:mannequin`. `-` reads a scene from standard input
    pub input: PathBuf,
    /// Produce only these of the shot's frames, as in `1001-1048`, `1-10x2` or `2-4,10`
    #[arg(long, value_name = "SET", allow_hyphen_values = true)]
    pub frames: Option<String>,
    /// Set the frame rate, as in 24, 23.976 or 24000/1001
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    pub fps: Option<String>,
    /// Set the picture's size, as in 1920x1080
    #[arg(long, value_name = "WxH")]
    pub size: Option<String>,
    /// Play this clip on every actor that has it, or play a file's clip on every actor with joints
    #[arg(long, value_name = "NAME|INDEX|FILE")]
    pub clip: Option<String>,
    /// Skin every actor with joints by lbs, dqs, blend or cor, with any options, as in lbs+twist
    #[arg(long, value_name = "METHOD")]
    pub skinning: Option<String>,
    /// Draw these overlays on every actor that is not a still prop: physics, skeleton, center_of_mass, balance, ballistic, linear_momentum, angular_momentum, inertia, trails, onion, exposure, findings, ik, puppet. `none` removes them
    #[arg(long, value_name = "A,B")]
    pub overlay: Vec<String>,
    /// Frame and follow the part of the body that a joint moves
    #[arg(long, value_name = "JOINT")]
    pub focus: Option<String>,
    /// Play a range of motion in place of the clip, with the camera following
    #[arg(long)]
    pub rom: bool,
    /// Apply --clip, --skinning, --overlay, `inspect` and the verdict of `analyze` to this actor alone
    #[arg(long, value_name = "NAME")]
    pub actor: Option<String>,
    /// Override any scene key, as in `camera.target=0,1,0`. Text needs no quotes. This may repeat
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_key_and_value)]
    pub set: Vec<(String, String)>,
    /// Print the scene with all flags applied and with absolute paths, and stop
    #[arg(long)]
    pub print_scene: bool,
    #[command(flatten)]
    pub strict: StrictFlag,
}

fn parse_key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as dotted.key=value, such as actor.main.holds.on=2")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

fn parse_folder(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, folder)) if !name.is_empty() && !folder.is_empty() => Ok((name.to_owned(), folder.to_owned())),
        _ => Err("write it as SHOW=/mnt/show"),
    }
}

fn parse_measurement(text: &str) -> Result<(String, Vec<u32>), &'static str> {
    const HELP: &str = "write it as neck=1520 or shoulders=310,4022";
    let (name, vertices) = text.split_once('=').ok_or(HELP)?;
    let vertices =
        vertices.split(',').map(|vertex| vertex.trim().parse().map_err(|_| HELP)).collect::<Result<_, _>>()?;
    Ok((name.trim().to_owned(), vertices))
}
