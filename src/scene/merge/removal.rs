//! Remembers where a key was taken out of a scene, for the errors that follow from its absence.

use crate::base::diagnostic::Error;
use crate::scene::document::{Origin, join_key};

/// A key that `unset` or `enabled = false` removed.
#[derive(Clone, Debug)]
pub struct Removal {
    pub path: Vec<String>,
    /// The key that removed it.
    pub origin: Origin,
}

impl Removal {
    /// Whether the error names the removed key, as in "unknown camera `wide`", or ends with its kind, as in "no actor".
    fn explains(&self, error: &Error) -> bool {
        let (Some(kind), Some(key)) = (self.path.first(), self.path.last()) else { return false };
        let is_named = |name: &str| name.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        // The first name is the error's own key.
        let own_key_count = usize::from(error.message().starts_with('`'));
        error.quoted_names().skip(own_key_count).any(is_named) || error.message().trim_end_matches('s').ends_with(kind)
    }
}

/// Adds the place of each removal that has a part in the error.
pub fn explain(mut error: Error, removals: &[Removal]) -> Error {
    for removal in removals {
        if removal.explains(&error) {
            error = error.also_at(&removal.origin.place, format_args!("`{}` is removed here", join_key(&removal.path)));
        }
    }
    error
}
