//! What the user sees: results and logs on standard output; a progress bar, warnings and errors on standard error.

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use sweatbox::{Event, Report};

/// Unlike `print!`, this does not panic when the reader has gone, as under `| head`.
pub fn print(text: impl Display) {
    let _ = write!(std::io::stdout(), "{text}");
}

pub fn note(label: &str, message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{label}: {message}");
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Style {
    /// Progress: 42%
    Plain,
    /// One object a line
    Json,
    /// openjd_progress: 42
    Openjd,
    None,
}

/// A bar on a terminal, and a line for each whole percent in a log.
pub struct Progress {
    style: Style,
    bar: Option<ProgressBar>,
    percent_logged: AtomicUsize,
}

impl Progress {
    pub fn new(style: Option<Style>) -> Self {
        let look = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            style: style.unwrap_or(Style::Plain),
            bar: (style.is_none() && std::io::stderr().is_terminal())
                .then(|| ProgressBar::no_length().with_style(look)),
            percent_logged: AtomicUsize::new(0),
        }
    }

    pub fn on_event(&self, event: Event) {
        match (event, &self.bar) {
            (Event::Warning(warning), Some(bar)) => bar.suspend(|| note("warning", warning)),
            (Event::Warning(warning), None) => note("warning", warning),
            (Event::Progress { done, total, .. }, Some(bar)) => {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            }
            (Event::Progress { done, total, .. }, None) => {
                let percent = done * 100 / total;
                let is_news = self.percent_logged.fetch_max(percent, Ordering::Relaxed) < percent;
                match self.style {
                    Style::Json => print(format_args!(
                        "{}\n",
                        json!({ "event": "progress", "done": done, "total": total, "percent": percent })
                    )),
                    Style::Plain if is_news => print(format_args!("Progress: {percent}%\n")),
                    Style::Openjd if is_news => print(format_args!("openjd_progress: {percent}\n")),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    pub fn close(&self, summary: &Report) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
        match self.style {
            Style::Json => {
                let mut line: serde_json::Value = serde_json::from_str(&summary.to_json()).unwrap_or_default();
                line["event"] = "summary".into();
                print(format_args!("{line}\n"));
            }
            Style::Plain | Style::Openjd => print(summary),
            Style::None => {}
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
