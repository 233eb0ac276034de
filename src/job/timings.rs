//! Measures the time that each phase of a job takes, and writes the job's summary.

use crate::report::Report;
use serde_json::{Map, Value, json};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// The text of the summary leaves out shorter phases, which it would print as 0.00 s.
const MIN_LISTED_SECONDS: f64 = 0.005;

#[derive(Clone, Copy)]
pub enum Phase {
    /// Checking the inputs, and opening the adapter and the outputs.
    Prepare,
    /// Reading frames from disk.
    Read,
    Evaluate,
    Draw,
    Stills,
    Movies,
}

/// The name of each `Phase` in the summary, in the same order.
const PHASE_NAMES: [&str; 6] = ["prepare", "read", "evaluate", "draw", "stills", "movies"];

/// What a finished job did.
pub struct JobSummary {
    pub written_frames: usize,
    /// The number of frames that a resumed job found to be current.
    pub kept_frames: usize,
    /// The number of frames that a cut has assembled from its shots.
    pub sequence_frames: Option<usize>,
    /// The adapter's name. It is `None` if nothing was drawn.
    pub adapter: Option<String>,
    pub outputs: Vec<String>,
    /// The time that the shot took to load and bake, before the job started.
    pub loading_seconds: f64,
}

/// Phases overlap, so their times may add up to more than the job's duration.
pub struct Timings {
    started: Instant,
    microseconds: [AtomicU64; PHASE_NAMES.len()],
}

impl Timings {
    pub fn start() -> Self {
        Self { started: Instant::now(), microseconds: Default::default() }
    }

    pub fn measure<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.microseconds[phase as usize].fetch_add(started.elapsed().as_micros() as u64, Ordering::Relaxed);
        result
    }

    pub fn report(&self, summary: JobSummary) -> Report {
        let JobSummary { written_frames, kept_frames, sequence_frames, adapter, outputs, loading_seconds } = summary;
        let duration = loading_seconds + self.started.elapsed().as_secs_f64();
        let mut phases = vec![("load", loading_seconds)];
        for (name, microseconds) in PHASE_NAMES.into_iter().zip(&self.microseconds) {
            phases.push((name, microseconds.load(Ordering::Relaxed) as f64 / 1e6));
        }

        let plural = if written_frames == 1 { "" } else { "s" };
        let kept = if kept_frames > 0 { format!(", and kept {kept_frames} that were current") } else { String::new() };
        let mut lines = vec![format!("done     {written_frames} frame{plural} in {duration:.2} s{kept}")];
        lines.extend(sequence_frames.map(|count| format!("length   {count} frames in the sequence")));
        lines.extend(outputs.iter().map(|output| format!("output   {output}")));
        if let Some(adapter) = &adapter {
            lines.push(format!("adapter  {adapter}"));
        }
        let listed: Vec<String> = phases
            .iter()
            .filter(|&&(_, seconds)| seconds >= MIN_LISTED_SECONDS)
            .map(|(name, seconds)| format!("{name} {seconds:.2} s"))
            .collect();
        lines.push(format!("stages   {}", listed.join(", ")));

        let phases: Map<String, Value> =
            phases.into_iter().map(|(name, seconds)| (name.to_owned(), seconds.into())).collect();
        let mut fields = json!({
            "frames": written_frames,
            "kept": kept_frames,
            "duration_s": duration,
            "outputs": outputs,
            "adapter": adapter,
            "threads": rayon::current_num_threads(),
            "stages_s": phases,
        });
        if let Some(count) = sequence_frames {
            fields["sequence_frames"] = count.into();
        }
        Report::new(lines, fields)
    }
}
