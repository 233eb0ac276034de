//! Collects the effects that an edit has and sweatbox does not apply, for one warning.

use crate::base::diagnostic::{Warning, WarningKind, Warnings, listed};

/// Each effect's name, with the names of the clips that have it.
#[derive(Default)]
pub struct UnreadEffects(Vec<(String, Vec<String>)>);

impl UnreadEffects {
    pub fn add(&mut self, effect: &str, clip: &str) {
        match self.0.iter_mut().find(|(known, _)| known == effect) {
            Some((_, clips)) => clips.push(clip.to_owned()),
            None => self.0.push((effect.to_owned(), vec![clip.to_owned()])),
        }
    }

    pub fn warn(&self, warnings: &mut Warnings) {
        if self.0.is_empty() {
            return;
        }
        let describe = |(effect, clips): &(String, Vec<String>)| match clips.len() {
            1 | 2 => format!("`{effect}` on {}", listed(clips)),
            count => format!("`{effect}` on `{}` and {} more", clips[0], count - 1),
        };
        let effects: Vec<String> = self.0.iter().map(describe).collect();
        let warning = Warning::new(WarningKind::UnreadEffect, format!("not applied: {}", effects.join("; ")));
        warnings.push(warning.help("only dissolves, linear retimes and freeze frames are; other transitions dissolve"));
    }
}
