//! The architecture's layers: a module uses lower ones, and its own layer without cycles.

use crate::support::project;
use std::collections::BTreeSet;
use std::path::Path;

const LAYERS: [&[&str]; 8] = [
    &["limits", "diagnostic", "files", "escape", "pattern", "math", "time", "color"],
    &["model", "picture"],
    &["import", "anim", "deform", "draw"],
    &["physics", "rigging", "ik", "puppet", "shape", "builtin"],
    &["scene"],
    &["eval"],
    &["overlay", "render", "text", "output", "report", "export"],
    &["pipeline", "farm"],
];

fn source_of(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source_of(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(if path.exists() { path.into() } else { path.with_extension("rs") }).unwrap(),
    }
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn uses(module: &str) -> BTreeSet<String> {
    let source = source_of(&project("src").join(module));
    let names = source.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').map(str::trim).collect(),
        None => vec![rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()],
    });
    names.filter(|name| *name != module && layer(name).is_some()).map(str::to_owned).collect()
}

fn modules() -> Vec<String> {
    let names = std::fs::read_dir(project("src"))
        .unwrap()
        .map(|entry| entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned());
    names.filter(|name| !["lib", "main", "cli"].contains(&name.as_str())).collect()
}

#[test]
fn imports_point_down_and_never_round() {
    let mut waiting: Vec<_> = modules().into_iter().map(|module| (uses(&module), module)).collect();
    for (used, module) in &waiting {
        assert!(layer(module).is_some(), "{module} is in no layer");
        assert!(used.iter().all(|other| layer(other) <= layer(module)), "{module} uses {used:?}");
    }
    while let Some(free) = waiting.iter().position(|(used, _)| waiting.iter().all(|(_, other)| !used.contains(other))) {
        waiting.remove(free);
    }
    assert!(waiting.is_empty(), "a cycle lies among {waiting:?}");
}

#[test]
fn each_heavy_dependency_has_one_user() {
    for (dependency, owner) in [("wgpu::", "render"), ("ffmpeg", "output"), ("toml::", "scene")] {
        let users: Vec<_> = modules()
            .into_iter()
            .filter(|module| source_of(&project("src").join(module)).contains(dependency))
            .collect();
        assert_eq!(users, [owner]);
    }
    let render = uses("render");
    assert!(["anim", "eval", "scene", "time"].iter().all(|module| !render.contains(*module)));
}
