//! What the user sees: results on standard output; progress, warnings and errors on standard error.

use indicatif::{ProgressBar, ProgressStyle};
use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use sweatbox::Event;

/// Unlike `print!`, this does not panic when the reader has gone, as under `| head`.
pub fn print(text: impl Display) {
    let _ = write!(std::io::stdout(), "{text}");
}

pub fn note(label: &str, message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{label}: {message}");
}

/// A bar on a terminal, and plain lines in a log.
pub struct Progress {
    bar: Option<ProgressBar>,
    percent_logged: AtomicUsize,
}

impl Progress {
    /// A log gets a line each time this many percent are done.
    const LOG_STEP: usize = 10;

    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            bar: std::io::stderr().is_terminal().then(|| ProgressBar::no_length().with_style(style)),
            percent_logged: AtomicUsize::new(0),
        }
    }

    pub fn on_event(&self, event: Event) {
        match (event, &self.bar) {
            (Event::Warning(warning), Some(bar)) => bar.suspend(|| note("warning", warning)),
            (Event::Warning(warning), None) => note("warning", warning),
            (Event::Progress { total, .. }, Some(bar)) => {
                bar.set_length(total as u64);
                bar.inc(1);
            }
            (Event::Progress { done, total, .. }, None) => {
                let percent = done * 100 / total;
                if self.percent_logged.fetch_max(percent, Ordering::Relaxed) / Self::LOG_STEP < percent / Self::LOG_STEP
                {
                    note("Progress", format_args!("{percent}%"));
                }
            }
            _ => {}
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
