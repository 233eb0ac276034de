//! Lists a stage's variant sets, and checks the user's choices against them.

use super::layer::path;
use super::stage::Prim;
use crate::base::diagnostic::{Error, Result};
use crate::import::selection::Selection;
use crate::model::{Publish, VariantSet};
use std::collections::BTreeSet;

/// Adds the variant sets of a prim and of all prims below it, except those of classes.
pub fn gather(prim: &Prim, sets: &mut Vec<VariantSet>) {
    sets.extend(prim.variant_sets());
    // The prototypes of a point instancer are often under an `over`.
    let is_in_instancer = prim.lineage().any(|prim| prim.type_name() == "PointInstancer");
    for child in prim.children().filter(|child| child.is_defined() || is_in_instancer) {
        gather(&child, sets);
    }
}

/// Refuses a choice that no prim at, above or below the actor's prim offers.
pub fn check(selection: &Selection, publish: &Publish) -> Result<()> {
    let scope = selection.variant_scope.as_ref().and_then(|name| publish.find_path(name).ok()).unwrap_or("/");
    let is_in_scope = |set: &&VariantSet| path::below(&set.prim, scope).or(path::below(scope, &set.prim)).is_some();
    let sets: Vec<&VariantSet> = publish.variant_sets.iter().filter(is_in_scope).collect();
    for (name, choice) in &selection.variants {
        let choices: BTreeSet<&String> =
            sets.iter().filter(|set| set.name == *name).flat_map(|set| &set.choices).collect();
        if choices.is_empty() {
            return Err(Error::unknown("variant set", name, sets.iter().map(|set| &set.name).collect::<BTreeSet<_>>()));
        }
        if !choices.contains(choice) {
            return Err(Error::unknown(&format!("`{name}` variant"), choice, choices));
        }
    }
    Ok(())
}
