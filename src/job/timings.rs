//! Where a job's time went.

use crate::report::Report;
use serde_json::{Map, Value, json};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

#[derive(Clone, Copy)]
pub enum Stage {
    /// Checking inputs, and opening the adapter and the outputs.
    Prepare,
    /// Frames that are read back from disk.
    Read,
    Evaluate,
    Draw,
    Stills,
    Movies,
}

const NAMES: [&str; 6] = ["prepare", "read", "evaluate", "draw", "stills", "movies"];

/// Stages overlap, so their times may add up to more than the whole.
pub struct Timings {
    started: Instant,
    microseconds: [AtomicU64; NAMES.len()],
}

impl Timings {
    pub fn start() -> Self {
        Self { started: Instant::now(), microseconds: Default::default() }
    }

    pub fn measure<T>(&self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let (started, result) = (Instant::now(), work());
        self.microseconds[stage as usize].fetch_add(started.elapsed().as_micros() as u64, Ordering::Relaxed);
        result
    }

    /// `made` and `kept` count frames. `loading` is the seconds that the shot took to load and bake.
    pub fn report(
        &self,
        [made, kept]: [usize; 2],
        adapter: Option<&str>,
        outputs: Vec<String>,
        loading: f64,
    ) -> Report {
        let seconds = loading + self.started.elapsed().as_secs_f64();
        let stages = NAMES
            .into_iter()
            .zip(&self.microseconds)
            .map(|(name, time)| (name, time.load(Ordering::Relaxed) as f64 / 1e6));
        let stages: Vec<(&str, f64)> = [("load", loading)].into_iter().chain(stages).collect();
        let noticeable: Vec<String> = stages
            .iter()
            .filter(|stage| stage.1 >= 0.005)
            .map(|(name, seconds)| format!("{name} {seconds:.2} s"))
            .collect();
        let resumed = if kept > 0 { format!(", and kept {kept} that were current") } else { String::new() };
        let mut lines =
            vec![format!("done     {made} frame{} in {seconds:.2} s{resumed}", if made == 1 { "" } else { "s" })];
        lines.extend(outputs.iter().map(|output| format!("output   {output}")));
        lines.extend(adapter.map(|adapter| format!("adapter  {adapter}")));
        lines.push(format!("stages   {}", noticeable.join(", ")));
        let stages: Map<String, Value> =
            stages.into_iter().map(|(name, seconds)| (name.to_owned(), seconds.into())).collect();
        let threads = rayon::current_num_threads();
        Report::new(
            lines,
            json!({ "frames": made, "kept": kept, "duration_s": seconds, "outputs": outputs, "adapter": adapter, "threads": threads, "stages_s": stages }),
        )
    }
}
