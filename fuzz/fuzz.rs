//! Feeds libFuzzer's bytes to one of our parsers, as a file. `scripts/fuzz` builds and runs it.
//!
//! The extension in `SWEATBOX_FUZZ_EXTENSION` chooses the parser. An error is a good answer, and only a panic, a hang
//! or too much memory is a finding.
#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use sweatbox::{Cut, Rate, Result, Scene, Shot};

static FILE: LazyLock<PathBuf> = LazyLock::new(|| {
    let extension = std::env::var("SWEATBOX_FUZZ_EXTENSION").expect("scripts/fuzz sets the extension");
    tempfile::tempdir().expect("a temporary folder").keep().join("input").with_extension(extension)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    std::fs::write(&*FILE, bytes).expect("a writable file");
    let _ = if Cut::is_timeline(&*FILE) { read_timeline(&FILE) } else { read_shot(&FILE) };
});

fn read_timeline(file: &Path) -> Result<()> {
    let no_shots = file.with_file_name("{clip}.toml").display().to_string();
    let cut = Cut::new([file]).rate("24".parse::<Rate>()?).shots(no_shots).placeholders(true);
    cut.inspect()?;
    cut.bake_shots().map(drop)
}

/// Caches are read on demand, so frames are evaluated too.
fn read_shot(file: &Path) -> Result<()> {
    let shot = Shot::new(&Scene::open(file)?)?;
    let frames = shot.frames();
    let frames = frames.as_slice();
    [frames[0], frames[frames.len() / 2]].into_iter().try_for_each(|frame| shot.frame(frame).map(drop))
}
