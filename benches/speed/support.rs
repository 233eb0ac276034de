//! The models and commands that the benchmarks share.

use std::path::{Path, PathBuf};
use std::process::Command;

pub const CESIUM_MAN: &str = "khronos/CesiumMan/CesiumMan.glb";
pub const HUMAN: &str = "characters/Mesh2Motion-human/human-addon-animations.glb";
pub const SINTEL: &str = "characters/Sintel/human-sintel.glb";

pub fn corpus(file: &str) -> PathBuf {
    Path::new(&std::env::var_os("SWEATBOX_CORPUS").expect("SWEATBOX_CORPUS to be set")).join("corpus").join(file)
}

/// Builds `sweatbox COMMAND INPUT FLAGS`, to run in `folder`. The flags are split at spaces.
pub fn sweatbox(folder: &Path, command: &str, input: &Path, flags: &str) -> Command {
    let mut sweatbox = Command::new(env!("CARGO_BIN_EXE_sweatbox"));
    sweatbox.current_dir(folder).arg(command).arg(input).args(flags.split_whitespace());
    sweatbox
}

/// Exports a scene or a model to the file `name` in `folder`, and gives the file's path.
pub fn export(folder: &Path, input: &str, name: &str) -> PathBuf {
    let output = sweatbox(folder, "export", input.as_ref(), &format!("-o {name}")).output().expect("the export");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    folder.join(name)
}
