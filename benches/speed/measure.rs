//! Timing whole commands.

use std::process::{Command, Stdio};
use std::time::Instant;

pub const ROUNDS: usize = 3;
/// For a difference of a few per cent, or a run of under two seconds.
pub const MANY_ROUNDS: usize = 9;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Of the largest single process.
    pub peak_megabytes: f64,
}

/// GNU time measures the peak: a child started from here would inherit this process's own.
fn run_once(command: &mut Command) -> Cost {
    let mut timed = Command::new(if cfg!(target_os = "macos") { "gtime" } else { "time" });
    timed
        .args(["-f", "%M"])
        .arg(command.get_program())
        .args(command.get_args())
        .current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    let start = Instant::now();
    let output = timed.stdout(Stdio::null()).output().expect("GNU time to start");
    let (seconds, log) = (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?} failed: {log}");
    let kibibytes: f64 = log.lines().last().and_then(|line| line.parse().ok()).expect("the peak on the last line");
    Cost { seconds, peak_megabytes: kibibytes * 1024.0 / 1e6 }
}

pub fn medians<const COUNT: usize>(commands: [Command; COUNT]) -> [Cost; COUNT] {
    medians_over(ROUNDS, commands)
}

/// The median cost of each command. They take turns, so that a noisy spell falls on all of them.
pub fn medians_over<const COUNT: usize>(rounds: usize, mut commands: [Command; COUNT]) -> [Cost; COUNT] {
    let rounds: Vec<[Cost; COUNT]> = (0..rounds).map(|_| commands.each_mut().map(run_once)).collect();
    std::array::from_fn(|index| {
        let mut costs: Vec<Cost> = rounds.iter().map(|round| round[index]).collect();
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs[costs.len() / 2]
    })
}

/// Milliseconds a frame with the start taken out, from a run of one frame and a run of `frames`.
pub fn per_frame(one: Cost, all: Cost, frames: usize) -> f64 {
    1000.0 * (all.seconds - one.seconds) / (frames - 1) as f64
}
