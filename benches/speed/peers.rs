//! Renders one shot with sweatbox and with other renderers, and compares their times.

use crate::measure::{
    MANY_ROUNDS, ROUNDS, RunCost, means_of, medians, medians_of, medians_over, per_frame, repeat_for,
};
use crate::support::sweatbox;
use serde_json::json;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A shared machine changes its speed within seconds, and a run of three.js is long enough to average that out. So ours
/// are repeated for this many seconds, both before and after it.
const REPEAT_SECONDS: f64 = 4.0;

/// Another renderer, with the script that drives it.
#[derive(Clone, Copy)]
pub struct Peer {
    pub name: &'static str,
    program: &'static str,
    script: &'static str,
}

const PYTHON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/python/peers/bin/python");
const THREE: Peer = Peer { name: "three.js", program: "node", script: "benches/three/render.js" };
pub const F3D: Peer = Peer { name: "F3D", program: PYTHON, script: "benches/peers/with_f3d.py" };
pub const BLENDER: Peer = Peer { name: "Blender", program: PYTHON, script: "benches/peers/with_blender.py" };

/// A 1080p shot that every renderer can draw.
#[derive(Clone)]
pub struct PeerShot {
    pub model: PathBuf,
    /// The camera's first position, its last position, and its target.
    pub camera: [[f32; 3]; 3],
    pub frames: usize,
    pub clip: &'static str,
    /// The number of frames for which each pose is held.
    pub hold: usize,
    /// A copy of the model stands at each of these positions.
    pub places: Vec<[f32; 3]>,
    /// For each copy, the frames by which its clip is ahead. The list may be empty.
    pub leads: Vec<i64>,
    pub focal_length: f64,
    /// A model that stands still round the copies.
    pub set: Option<PathBuf>,
    /// A scene that sweatbox renders in place of the one that these fields describe. It must show the same.
    pub own_scene: Option<PathBuf>,
    /// Flags for what only sweatbox draws.
    pub extra_flags: &'static str,
    pub is_movie: bool,
}

#[derive(Clone, Copy)]
pub struct FrameCost {
    peak_megabytes: f64,
    /// The time for one frame, without the start-up.
    pub milliseconds: f64,
}

impl FrameCost {
    /// The runs are of one frame and of `frames`.
    fn new([one, all]: [RunCost; 2], frames: usize) -> Self {
        Self { peak_megabytes: all.peak_megabytes, milliseconds: per_frame(one, all, frames) }
    }
}

impl fmt::Display for FrameCost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.1} ms a frame, {:.0} MB", self.milliseconds, self.peak_megabytes)
    }
}

impl PeerShot {
    pub fn new(model: PathBuf, camera: [[f32; 3]; 3], frames: usize) -> Self {
        Self {
            model,
            camera,
            frames,
            clip: "0",
            hold: 1,
            places: vec![[0.0; 3]],
            leads: Vec::new(),
            focal_length: 50.0,
            set: None,
            own_scene: None,
            extra_flags: "",
            is_movie: false,
        }
    }

    fn scene(&self) -> String {
        let Self { model, camera: [from, to, target], clip, hold, focal_length, frames: last, .. } = self;
        let mut scene = format!(
            "[shot]\nframes = '1-{last}'\nfps = 24\n\
             [camera]\nposition = {{ 1 = {from:?}, {last} = {to:?}, ease = 'linear' }}\ntarget = {target:?}\n\
             focal_length = {focal_length}\n"
        );
        for (index, place) in self.places.iter().enumerate() {
            scene += &format!(
                "[actor.a{index}]\nmodel = {model:?}\nclip = '{clip}'\nposition = {place:?}\n\
                 holds = {{ on = {hold}, stick = 'camera' }}\n"
            );
        }
        if let Some(set) = &self.set {
            scene += &format!("[actor.set]\nmodel = {set:?}\n");
        }
        scene
    }

    /// The command that renders the first `frames` with sweatbox.
    pub fn ours(&self, folder: &Path, frames: usize) -> Command {
        let scene = self.scene();
        let name = format!("{:x}.toml", xxhash_rust::xxh3::xxh3_64(scene.as_bytes()));
        std::fs::write(folder.join(&name), scene).expect("room for the scene");
        let output = if self.is_movie { "ours.mp4" } else { "ours.####.png" };
        let flags = format!("{} --adapter cpu --frames 1-{frames} -o {output}", self.extra_flags);
        sweatbox(folder, "render", self.own_scene.as_deref().unwrap_or(name.as_ref()), &flags)
    }

    /// The command that renders the first `frames` with a peer.
    fn theirs(&self, peer: Peer, folder: &Path, frames: usize) -> Command {
        let [from, to, target] = self.camera;
        let shot = json!({
            "size": [1920, 1080],
            "position": [from, to],
            "target": target,
            "focalLength": self.focal_length,
            "frames": self.frames,
            "clip": self.clip,
            "hold": self.hold,
            "places": self.places,
            "leads": self.leads,
            "set": self.set,
        });
        let mut command = Command::new(peer.program);
        command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(peer.script));
        command.arg(&self.model).arg(shot.to_string()).arg(frames.to_string());
        command.arg(if self.is_movie { folder.join("theirs.mp4") } else { folder.to_owned() });
        command
    }

    pub fn our_cost(&self, folder: &Path) -> FrameCost {
        FrameCost::new(medians([1, self.frames].map(|frames| self.ours(folder, frames))), self.frames)
    }

    /// Renders only a few frames, since these peers are slow.
    pub fn peer_cost(&self, folder: &Path, peer: Peer) -> FrameCost {
        const FRAMES: usize = 6;
        FrameCost::new(medians([1, FRAMES].map(|frames| self.theirs(peer, folder, frames))), FRAMES)
    }

    /// Prints the costs of sweatbox and of three.js, and gives that of sweatbox.
    pub fn compare_with_three(&self, folder: &Path, name: &str) -> FrameCost {
        self.compare_with_frames_of_three(folder, name, self.frames)
    }

    /// The same, but three.js renders only the first `their_frames`.
    pub fn compare_with_frames_of_three(&self, folder: &Path, name: &str, their_frames: usize) -> FrameCost {
        let mut our_commands = [1, self.frames].map(|frames| self.ours(folder, frames));
        let mut their_commands = [1, their_frames].map(|frames| self.theirs(THREE, folder, frames));
        let run_round = |_| {
            let before = repeat_for(REPEAT_SECONDS, &mut our_commands);
            let [their_one, their_all] = means_of(&repeat_for(REPEAT_SECONDS, &mut their_commands));
            let [our_one, our_all] = means_of(&[before, repeat_for(REPEAT_SECONDS, &mut our_commands)].concat());
            [our_one, our_all, their_one, their_all]
        };
        let costs = |[our_one, our_all, their_one, their_all]: [RunCost; 4]| {
            [FrameCost::new([our_one, our_all], self.frames), FrameCost::new([their_one, their_all], their_frames)]
        };
        let rounds = (0..ROUNDS).map(run_round).collect::<Vec<_>>();
        let ratio = |&round| {
            let [ours, theirs] = costs(round);
            format!("{:.1}", theirs.milliseconds / ours.milliseconds)
        };
        let ratios: Vec<String> = rounds.iter().map(ratio).collect();
        let [ours, theirs] = costs(medians_of(&rounds));
        println!("  {name}: {ours}; three.js {theirs}; {} times as fast in the rounds", ratios.join(", "));
        ours
    }

    /// Prints the time from each program's start to its first frame on disk.
    pub fn compare_first_frames(&self, folder: &Path) {
        let peers = [THREE, F3D, BLENDER];
        let [three, f3d, blender] = peers.map(|peer| self.theirs(peer, folder, 1));
        let costs = medians_over(MANY_ROUNDS, [self.ours(folder, 1), three, f3d, blender]);
        let [ours, theirs @ ..] = costs.map(|cost| cost.seconds);
        println!("  the first frame: {ours:.2} s");
        for (peer, seconds) in peers.iter().zip(theirs) {
            println!("    {} {seconds:.2} s; ratio {:.2}", peer.name, ours / seconds);
        }
    }
}
