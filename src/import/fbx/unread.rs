//! Warns of what changes an FBX scene's look, apart from its materials' own inputs, and is not read.

use crate::base::diagnostic::{Warning, WarningKind, Warnings, listed};

pub fn warn_of_looks(scene: &ufbx::Scene, warnings: &mut Warnings) {
    if !scene.lights.is_empty() {
        warnings
            .push(Warning::new(WarningKind::UnreadLights, format!("lights are ignored ({} here)", scene.lights.len())));
    }
    let sequences = scene
        .videos
        .iter()
        .filter(|video| video.element.props.find_prop("ImageSequence").is_some_and(|flag| flag.value_int != 0));
    let names: Vec<_> = sequences.map(|video| &*video.relative_filename).collect();
    if !names.is_empty() {
        warnings.push(Warning::new(
            WarningKind::UnreadAnimation,
            format!("these sequences of textures stay on one picture: {}", listed(&names)),
        ));
    }
}
