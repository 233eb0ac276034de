//! Speed and memory of the release binary. Run by `scripts/bench`; the figures are in `docs/performance.md`.

#[path = "../../tests/it/builder.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod builder;
mod dailies;
mod farm;
mod loading;
mod measure;
mod peers;
mod physics;
mod playblast;
mod posing;
mod scale;
mod shapes;
mod skinning;

use std::path::{Path, PathBuf};
use std::process::Command;

fn corpus(file: &str) -> PathBuf {
    Path::new(&std::env::var_os("SWEATBOX_CORPUS").expect("SWEATBOX_CORPUS to be set")).join("corpus").join(file)
}

/// `sweatbox COMMAND INPUT FLAGS`, with the flags split at spaces.
fn sweatbox(folder: &Path, command: &str, input: &Path, flags: &str) -> Command {
    let mut sweatbox = Command::new(env!("CARGO_BIN_EXE_sweatbox"));
    sweatbox.current_dir(folder).arg(command).arg(input).args(flags.split_whitespace());
    sweatbox
}

type Benchmark = fn(&Path);

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let benchmarks: [(&str, Benchmark); _] = [
        ("playblast", playblast::run),
        ("scale", scale::run),
        ("loading", loading::run),
        ("physics", physics::run),
        ("skinning", skinning::run),
        ("dailies", dailies::run),
        ("farm", farm::run),
        ("posing", posing::run),
        ("shapes", shapes::run),
    ];
    for (name, run) in benchmarks {
        if wanted.is_empty() || wanted.iter().any(|word| name.contains(word)) {
            println!("\n{name}");
            run(tempfile::tempdir().expect("a scratch folder").path());
        }
    }
}
