//! Timing whole commands.

use std::process::{Command, Stdio};
use std::time::Instant;

const REPEATS: usize = 3;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Of the largest single process.
    pub peak_megabytes: f64,
}

fn run_once(command: &mut Command) -> Cost {
    let log = tempfile::NamedTempFile::new().expect("a temporary file");
    let start = Instant::now();
    #[expect(clippy::zombie_processes, reason = "wait4 reaps it")]
    let child =
        command.stdout(Stdio::null()).stderr(log.reopen().expect("the log")).spawn().expect("the command to start");
    // SAFETY: `rusage` is plain data, and both pointers are to live locals.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        (status, usage)
    };
    assert_eq!(status, 0, "{command:?} failed: {}", std::fs::read_to_string(log.path()).unwrap_or_default());
    let bytes_a_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Cost { seconds: start.elapsed().as_secs_f64(), peak_megabytes: usage.ru_maxrss as f64 * bytes_a_unit / 1e6 }
}

/// The median cost of each command. They take turns, so that a noisy spell falls on all of them.
pub fn medians<const COUNT: usize>(mut commands: [Command; COUNT]) -> [Cost; COUNT] {
    let rounds: Vec<[Cost; COUNT]> = (0..REPEATS).map(|_| commands.each_mut().map(run_once)).collect();
    std::array::from_fn(|index| {
        let mut costs: Vec<Cost> = rounds.iter().map(|round| round[index]).collect();
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs[REPEATS / 2]
    })
}

/// Milliseconds a frame with the start taken out, from a run of one frame and a run of `frames`.
pub fn per_frame(one: Cost, all: Cost, frames: usize) -> f64 {
    1000.0 * (all.seconds - one.seconds) / (frames - 1) as f64
}
