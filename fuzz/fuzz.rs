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

/// Changed bytes seldom spell these, and they are what breaks the arithmetic behind a text parser.
const EDGE_NUMBERS: [&str; 14] = [
    "0",
    "-1",
    "1",
    "0.5",
    "1e-30",
    "1e9",
    "1e38",
    "1e308",
    "65536",
    "99999999",
    "2147483647",
    "-2147483648",
    "4294967295",
    "9223372036854775807",
];

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let [turn, number, place] = [seed % 2, seed / 2 % 128, seed / 256].map(|choice| choice as usize);
    let is_in_number = |at: &usize| bytes[*at].is_ascii_digit() || bytes[*at] == b'.';
    let digits: Vec<usize> = (0..size).filter(is_in_number).collect();
    if turn == 0 || digits.is_empty() {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, max_size);
    }
    let at = digits[place % digits.len()];
    let start = (0..=at).rev().take_while(is_in_number).last().unwrap_or(at);
    let end = at + (at..size).take_while(is_in_number).count();
    let changed = [&bytes[..start], EDGE_NUMBERS[number % EDGE_NUMBERS.len()].as_bytes(), &bytes[end..size]].concat();
    let size = changed.len().min(max_size);
    bytes[..size].copy_from_slice(&changed[..size]);
    size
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
