//! Measures the time and the peak memory of whole commands.

use std::process::{Command, Stdio};
use std::time::Instant;

pub const ROUNDS: usize = 3;
/// More rounds are needed to see a difference of a few per cent, or to time a run of under two seconds.
pub const MANY_ROUNDS: usize = 9;

#[derive(Clone, Copy)]
pub struct RunCost {
    pub seconds: f64,
    /// The peak memory of the largest single process.
    pub peak_megabytes: f64,
}

/// GNU time measures the peak memory, since a child that is started from here would inherit this process's peak.
fn run_once(command: &mut Command) -> RunCost {
    let mut timed = Command::new(if cfg!(target_os = "macos") { "gtime" } else { "time" });
    timed
        .args(["-f", "%M"])
        .arg(command.get_program())
        .args(command.get_args())
        .current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    let start = Instant::now();
    let output = timed.stdout(Stdio::null()).output().expect("GNU time to start");
    let seconds = start.elapsed().as_secs_f64();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed: {log}");
    let kibibytes: f64 = log.lines().last().and_then(|line| line.parse().ok()).expect("the peak on the last line");
    RunCost { seconds, peak_megabytes: kibibytes * 1024.0 / 1e6 }
}

pub fn medians<const COUNT: usize>(commands: [Command; COUNT]) -> [RunCost; COUNT] {
    medians_over(ROUNDS, commands)
}

/// Gives the median cost of each command. Each round runs them all, so that noise on the machine affects them alike.
pub fn medians_over<const COUNT: usize>(rounds: usize, mut commands: [Command; COUNT]) -> [RunCost; COUNT] {
    medians_of(&(0..rounds).map(|_| commands.each_mut().map(run_once)).collect::<Vec<_>>())
}

/// Runs the commands in turn, and again until `seconds` have passed.
pub fn repeat_for<const COUNT: usize>(seconds: f64, commands: &mut [Command; COUNT]) -> Vec<[RunCost; COUNT]> {
    let start = Instant::now();
    let mut runs = Vec::new();
    while runs.is_empty() || start.elapsed().as_secs_f64() < seconds {
        runs.push(commands.each_mut().map(run_once));
    }
    runs
}

pub fn means_of<const COUNT: usize>(runs: &[[RunCost; COUNT]]) -> [RunCost; COUNT] {
    let mean = |value: &dyn Fn(&[RunCost; COUNT]) -> f64| runs.iter().map(value).sum::<f64>() / runs.len() as f64;
    std::array::from_fn(|index| RunCost {
        seconds: mean(&|run| run[index].seconds),
        peak_megabytes: mean(&|run| run[index].peak_megabytes),
    })
}

pub fn medians_of<const COUNT: usize>(rounds: &[[RunCost; COUNT]]) -> [RunCost; COUNT] {
    std::array::from_fn(|index| {
        let mut costs: Vec<RunCost> = rounds.iter().map(|round| round[index]).collect();
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs[costs.len() / 2]
    })
}

/// Gives the milliseconds for each frame without the start-up, from a run of `one` frame and a run of `all` the `frames`.
pub fn per_frame(one: RunCost, all: RunCost, frames: usize) -> f64 {
    1000.0 * (all.seconds - one.seconds) / (frames - 1) as f64
}
