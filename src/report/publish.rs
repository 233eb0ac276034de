//! What `sweatbox inspect` says of a USD stage or an Alembic archive: its prims and its variant sets.

use super::document::columns;
use crate::model::{Model, Publish, VariantSet};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

/// The text lists this many prims, the shallowest first, since a set may have thousands. The JSON lists them all.
const MAX_LISTED_PRIMS: usize = 200;

struct PrimRow<'a> {
    path: &'a str,
    kind: &'static str,
}

/// Gives the lines of text, and the JSON fields. They are empty for a file of another format.
pub fn describe(model: &Model) -> (Vec<String>, Value) {
    let Some(publish) = &model.publish else { return (Vec::new(), json!({ "prims": [], "variant_sets": [] })) };
    let prims = prims(model, publish);
    let mut lines = vec![String::new(), format!("prims ({})", prims.len())];
    lines.extend(prim_lines(&prims));
    if !publish.variant_sets.is_empty() {
        lines.extend([String::new(), format!("variant sets ({})", publish.variant_sets.len())]);
        lines.extend(columns(&publish.variant_sets.iter().map(variant_row).collect::<Vec<_>>()));
    }
    let variant_json =
        |set: &VariantSet| json!({ "prim": set.prim, "name": set.name, "choices": set.choices, "chosen": set.chosen });
    let fields = json!({
        "prims": prims.iter().map(|prim| json!({ "path": prim.path, "kind": prim.kind })).collect::<Value>(),
        "variant_sets": publish.variant_sets.iter().map(variant_json).collect::<Value>(),
    });
    (lines, fields)
}

/// Joints are left out, since they have a list of their own.
fn prims<'a>(model: &'a Model, publish: &'a Publish) -> Vec<PrimRow<'a>> {
    let mut kinds = HashMap::new();
    for part in &model.parts {
        kinds.insert(part.node, if part.mesh.cache().is_some() { "cache" } else { "mesh" });
    }
    kinds.extend(model.cameras.iter().map(|camera| (camera.node, "camera")));
    let nodes = model.skeleton.nodes().iter().zip(&publish.paths).enumerate();
    // A point instancer repeats its prototypes' paths for each instance.
    let mut seen = HashSet::new();
    let named = nodes.filter(|(_, (node, path))| !node.is_joint && !node.name.is_empty() && seen.insert(*path));
    named.map(|(index, (_, path))| PrimRow { path, kind: kinds.get(&index).unwrap_or(&"group") }).collect()
}

fn prim_lines(prims: &[PrimRow]) -> Vec<String> {
    let mut listed: Vec<usize> = (0..prims.len()).collect();
    listed.sort_by_key(|&index| prims[index].path.matches('/').count());
    listed.truncate(MAX_LISTED_PRIMS);
    listed.sort_unstable();
    let rows: Vec<_> =
        listed.iter().map(|&index| vec![prims[index].path.to_owned(), prims[index].kind.into()]).collect();
    let mut lines = columns(&rows);
    if prims.len() > rows.len() {
        lines.push(format!("  and {} deeper ones, which --json lists", prims.len() - rows.len()));
    }
    lines
}

fn variant_row(set: &VariantSet) -> Vec<String> {
    let chosen = set.chosen.as_deref().unwrap_or("(none)");
    vec![set.prim.clone(), format!("{} = {chosen}", set.name), format!("of {}", set.choices.join(", "))]
}
