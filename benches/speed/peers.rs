//! One shot, as sweatbox and each of its peers is told to render it.

use crate::measure::{Cost, MANY_ROUNDS, medians, medians_over, per_frame};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;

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

pub struct Race {
    pub model: PathBuf,
    /// The camera's first and last place, and its target.
    pub camera: [[f32; 3]; 3],
    pub frames: usize,
    pub clip: &'static str,
    pub hold: usize,
    /// A copy of the model stands at each.
    pub places: Vec<[f32; 3]>,
    /// What only sweatbox draws.
    pub extras: &'static str,
    pub is_movie: bool,
}

#[derive(Clone, Copy)]
pub struct Lap {
    peak_megabytes: f64,
    pub milliseconds: f64,
}

impl Race {
    pub fn new(model: PathBuf, camera: [[f32; 3]; 3], frames: usize) -> Self {
        Self { model, camera, frames, clip: "0", hold: 1, places: vec![[0.0; 3]], extras: "", is_movie: false }
    }

    fn ours(&self, folder: &Path, frames: usize) -> Command {
        let (Self { model, clip, hold, frames: last, .. }, [from, to, target]) = (self, self.camera);
        let mut scene = format!(
            "[shot]\nframes = '1-{last}'\nfps = 24\n[camera]\nposition = {{ 1 = {from:?}, {last} = {to:?}, ease = 'linear' }}\ntarget = {target:?}\n"
        );
        for (index, place) in self.places.iter().enumerate() {
            scene += &format!(
                "[actor.a{index}]\nmodel = {model:?}\nclip = '{clip}'\nposition = {place:?}\nholds = {{ on = {hold}, stick = 'camera' }}\n"
            );
        }
        let name = format!("{:x}.toml", xxhash_rust::xxh3::xxh3_64(scene.as_bytes()));
        std::fs::write(folder.join(&name), scene).expect("room for the scene");
        let output = if self.is_movie { "ours.mp4" } else { "ours.####.png" };
        crate::sweatbox(
            folder,
            "render",
            name.as_ref(),
            &format!("{} --adapter cpu --frames 1-{frames} -o {output}", self.extras),
        )
    }

    fn theirs(&self, peer: Peer, folder: &Path, frames: usize) -> Command {
        let (project, [from, to, target]) = (Path::new(env!("CARGO_MANIFEST_DIR")), self.camera);
        let shot: Value = json!({ "size": [1920, 1080], "position": [from, to], "target": target, "focalLength": 50, "frames": self.frames, "clip": self.clip, "hold": self.hold, "places": self.places });
        let mut command = Command::new(peer.program);
        command.arg(project.join(peer.script)).arg(&self.model).arg(shot.to_string()).arg(frames.to_string());
        command.arg(if self.is_movie { folder.join("theirs.mp4") } else { folder.to_owned() });
        command
    }

    fn lap([first, all]: [Cost; 2], frames: usize) -> Lap {
        Lap { peak_megabytes: all.peak_megabytes, milliseconds: per_frame(first, all, frames) }
    }

    pub fn alone(&self, folder: &Path) -> Lap {
        Self::lap(medians([1, self.frames].map(|frames| self.ours(folder, frames))), self.frames)
    }

    /// Prints the result, and gives sweatbox's lap and three.js's.
    pub fn against_three(&self, folder: &Path, name: &str, rounds: usize) -> [Lap; 2] {
        let three = |frames| self.theirs(THREE, folder, frames);
        let [a, b, c, d] =
            medians_over(rounds, [self.ours(folder, 1), self.ours(folder, self.frames), three(1), three(self.frames)]);
        let [ours, theirs] = [[a, b], [c, d]].map(|costs| Self::lap(costs, self.frames));
        println!(
            "  {name}: {}; three.js {}; {:.1} times as fast",
            ours,
            theirs,
            theirs.milliseconds / ours.milliseconds
        );
        [ours, theirs]
    }

    /// Prints the time from each program's start to its first frame on disk.
    pub fn to_first_frame(&self, folder: &Path) {
        let peers = [THREE, F3D, BLENDER];
        let [a, b, c] = peers.map(|peer| self.theirs(peer, folder, 1));
        let [ours, theirs @ ..] = medians_over(MANY_ROUNDS, [self.ours(folder, 1), a, b, c]).map(|cost| cost.seconds);
        println!("  the first frame: {ours:.2} s");
        for (peer, seconds) in peers.iter().zip(theirs) {
            println!("    {} {seconds:.2} s; ratio {:.2}", peer.name, ours / seconds);
        }
    }

    /// It renders only a few frames.
    pub fn slow_peer(&self, folder: &Path, peer: Peer) -> Lap {
        const FRAMES: usize = 6;
        Self::lap(medians([1, FRAMES].map(|frames| self.theirs(peer, folder, frames))), FRAMES)
    }
}

impl std::fmt::Display for Lap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:.1} ms a frame, {:.0} MB", self.milliseconds, self.peak_megabytes)
    }
}
