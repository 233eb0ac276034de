//! Dotted keys, as `--set` takes them.

use crate::base::diagnostic::{Error, Result};
use toml_edit::Key;

/// No key of a scene lies this deep. The limit bounds the recursion of a merge.
const MAX_STEPS: usize = 32;

/// Splits a dotted key into its steps. A step that holds a dot goes in quotes, as in TOML.
/// Unlike in TOML, other steps need none, so that `pose.mixamorig:Hips` can be typed as it is.
pub fn split_key(key: &str) -> Result<Vec<String>> {
    let not_a_key = || Error::input(format!("`{key}` is not a dotted key"));
    let mut steps = Vec::new();
    let mut step = String::new();
    for piece in key.split('.').take(MAX_STEPS) {
        step += piece;
        if !step.trim_start().starts_with(['"', '\'']) {
            steps.push(std::mem::take(&mut step).trim().to_owned());
        } else if let Ok(quoted) = step.trim().parse::<Key>() {
            steps.push(quoted.get().to_owned());
            step.clear();
        } else {
            step.push('.');
        }
    }
    if !step.is_empty() || key.split('.').count() > MAX_STEPS || steps.iter().any(String::is_empty) {
        return Err(not_a_key());
    }
    Ok(steps)
}

/// Joins steps into a dotted key that `split_key` reads back.
pub fn join_key(steps: &[String]) -> String {
    let written = |step: &String| {
        if step.contains('.') || step.starts_with(['"', '\'']) { Key::new(step).to_string() } else { step.clone() }
    };
    steps.iter().map(written).collect::<Vec<_>>().join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_step_with_a_dot_needs_quotes() {
        let steps = split_key("actor.héros.pose.\"hand.L\".'a.\"b'.rig:Hips.it's").unwrap();
        assert_eq!(steps, ["actor", "héros", "pose", "hand.L", "a.\"b", "rig:Hips", "it's"]);
        assert_eq!(split_key(&join_key(&steps)).unwrap(), steps);
        for key in ["", "a..b", "a.", "a.\"b", "a.\"b\"c", &"a.".repeat(40)] {
            assert!(split_key(key).is_err(), "{key}");
        }
    }
}
