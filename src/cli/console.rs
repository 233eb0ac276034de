//! Prints results and logs to standard output, and the progress bar, warnings and errors to standard error.

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use sweatbox::{Event, Report, Warning};

/// The first failure to write to standard output.
static OUTPUT_FAILURE: OnceLock<io::Error> = OnceLock::new();

/// A failure is kept for `output_failure`, so that a render whose log is full still finishes its frames.
pub fn print(text: impl Display) {
    finish_output(write!(io::stdout(), "{text}"));
}

/// Flushes standard output after a write. A closed pipe, as under `| head`, is no failure.
pub fn finish_output(written: io::Result<()>) {
    if let Err(error) = written.and_then(|()| io::stdout().flush())
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        OUTPUT_FAILURE.get_or_init(|| error);
    }
}

pub fn output_failure() -> Option<&'static io::Error> {
    OUTPUT_FAILURE.get()
}

/// Prints `label: message` to standard error.
pub fn note(label: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{label}: {message}");
}

pub fn warn(warning: &Warning) {
    note("warning", format_args!("{warning:#}"));
}

/// The values of `--progress`.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum LogStyle {
    /// Lines read `Progress: 42%`
    Plain,
    /// Each line is one JSON object
    Json,
    /// Lines read `openjd_progress: 42`
    Openjd,
    /// Nothing is logged
    None,
}

/// Shows a job's progress, as a bar on a terminal or as lines in a log.
pub struct Progress {
    style: LogStyle,
    bar: Option<ProgressBar>,
    /// The highest percentage that has been logged.
    logged_percent: AtomicUsize,
}

impl Progress {
    /// Without a style, a terminal gets a bar and anything else gets plain lines.
    pub fn new(style: Option<LogStyle>) -> Self {
        let bar_style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let has_bar = style.is_none() && io::stderr().is_terminal();
        Self {
            style: style.unwrap_or(LogStyle::Plain),
            bar: has_bar.then(|| ProgressBar::no_length().with_style(bar_style)),
            logged_percent: AtomicUsize::new(0),
        }
    }

    pub fn on_event(&self, event: Event) {
        match (event, &self.bar) {
            (Event::Warning(warning), Some(bar)) => bar.suspend(|| warn(warning)),
            (Event::Warning(warning), None) => warn(warning),
            (Event::Progress { done, total, .. }, Some(bar)) => {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            }
            (Event::Progress { done, total, .. }, None) => self.log(done, total),
            _ => {}
        }
    }

    /// JSON gets a line for each frame, and the other styles one for each whole percent.
    fn log(&self, done: usize, total: usize) {
        let percent = done * 100 / total;
        let is_new_percent = self.logged_percent.fetch_max(percent, Ordering::Relaxed) < percent;
        match self.style {
            LogStyle::Json => {
                let line = json!({ "event": "progress", "done": done, "total": total, "percent": percent });
                print(format_args!("{line}\n"));
            }
            LogStyle::Plain if is_new_percent => print(format_args!("Progress: {percent}%\n")),
            LogStyle::Openjd if is_new_percent => print(format_args!("openjd_progress: {percent}\n")),
            _ => {}
        }
    }

    /// Removes the bar, and prints the job's summary.
    pub fn finish(&self, summary: &Report) {
        self.clear_bar();
        match self.style {
            LogStyle::Json => {
                let mut line: serde_json::Value = serde_json::from_str(&summary.to_json()).unwrap_or_default();
                line["event"] = "summary".into();
                print(format_args!("{line}\n"));
            }
            LogStyle::Plain | LogStyle::Openjd => print(summary),
            LogStyle::None => {}
        }
    }

    fn clear_bar(&self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear_bar();
    }
}

/// Exits as clap does on flags that do not go together.
pub fn refuse(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}
