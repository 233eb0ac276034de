//! Finds the joints, meshes and actors that a scene names.

use crate::base::diagnostic::{Error, Result};
use crate::model::{Model, Skeleton};
use crate::scene::document::Place;
use crate::scene::plan::{Actor, Anchor};
use std::collections::BTreeSet;

/// The index of the node `name`. `place` is the key that names it.
pub fn find_joint(model: &Model, name: &str, place: &Place) -> Result<usize> {
    model.skeleton.require(name).map_err(|error| place.against_model().locate(error))
}

/// As `find_joint`, for a key that may be left out.
pub fn find_optional_joint(model: &Model, name: Option<&str>, place: &Place) -> Result<Option<usize>> {
    name.map(|name| find_joint(model, name, place)).transpose()
}

/// The indices of the parts that any of the patterns matches.
pub fn match_meshes(model: &Model, patterns: &[String], place: &Place) -> Result<Vec<usize>> {
    let names: Vec<&str> = model.parts.iter().map(|part| part.name.as_str()).collect();
    let mut parts = Vec::new();
    for pattern in patterns {
        parts.extend(match_names(pattern, "mesh", &names).map_err(|error| place.against_model().locate(error))?);
    }
    Ok(parts)
}

/// The indices of the nodes that the pattern matches.
pub fn match_joints(model: &Model, pattern: &str, place: &Place) -> Result<Vec<usize>> {
    let names: Vec<&str> = model.skeleton.nodes().iter().map(|node| node.name.as_str()).collect();
    match_names(pattern, "joint", &names).map_err(|error| place.against_model().locate(error))
}

/// The nodes that any of the patterns matches, among those that have a mesh at or below them.
pub fn match_mesh_nodes(model: &Model, patterns: &[String], place: &Place) -> Result<Vec<usize>> {
    let skeleton = &model.skeleton;
    let mut candidates = BTreeSet::new();
    for part in &model.parts {
        candidates.insert((part.name.as_str(), part.node));
        candidates.extend(skeleton.ancestors(part.node).map(|node| (skeleton.nodes()[node].name.as_str(), node)));
    }
    let (names, nodes): (Vec<&str>, Vec<usize>) = candidates.into_iter().filter(|(name, _)| !name.is_empty()).unzip();
    let mut matched = Vec::new();
    for pattern in patterns {
        let found =
            match_names(pattern, "mesh or group", &names).map_err(|error| place.against_model().locate(error))?;
        matched.extend(found.into_iter().map(|index| nodes[index]));
    }
    Ok(matched)
}

/// A pattern may hold `*` and `?`. Letter case and namespaces are ignored.
pub fn matches_pattern(pattern: &str, name: &str) -> bool {
    wildmatch::WildMatch::new(&Skeleton::bare_name(pattern)).matches(&Skeleton::bare_name(name))
}

/// It is an error if no name matches.
fn match_names(pattern: &str, what: &str, names: &[&str]) -> Result<Vec<usize>> {
    // A namespace in the pattern tells characters apart, if the model has that namespace.
    let whole = wildmatch::WildMatch::new(pattern);
    let mut found: Vec<usize> =
        (0..names.len()).filter(|&index| pattern.contains(':') && whole.matches(names[index])).collect();
    if found.is_empty() {
        found.extend((0..names.len()).filter(|&index| matches_pattern(pattern, names[index])));
    }
    if found.is_empty() {
        let mut known: Vec<&str> = names.iter().copied().filter(|name| !name.is_empty()).collect();
        known.dedup();
        return Err(Error::unknown(what, pattern, known));
    }
    Ok(found)
}

/// Reads `actor`, `actor.joint`, or `joint` alone, which is looked for in each actor in turn.
pub fn find_anchor(text: &str, actors: &[Actor], place: &Place) -> Result<Anchor> {
    if let Some(actor) = actors.iter().position(|actor| actor.name == text) {
        return Ok(Anchor { actor, node: None });
    }
    for (index, actor) in actors.iter().enumerate() {
        if let Some(joint) = text.strip_prefix(&actor.name).and_then(|rest| rest.strip_prefix('.')) {
            let node = actor.model.skeleton.require(joint);
            let node = node.map_err(|error| place.against(&["actor", &actor.name, "model"]).locate(error))?;
            return Ok(Anchor { actor: index, node: Some(node) });
        }
    }
    for (index, actor) in actors.iter().enumerate() {
        if let Some(node) = actor.model.skeleton.find(text) {
            return Ok(Anchor { actor: index, node: Some(node) });
        }
    }
    let skeletons = actors.iter().map(|actor| &actor.model.skeleton);
    let joints = skeletons.flat_map(|skeleton| skeleton.joints().map(|joint| &skeleton.nodes()[joint].name));
    let known = actors.iter().map(|actor| &actor.name).chain(joints);
    Err(place.locate(Error::unknown("actor or joint", text, known)))
}
