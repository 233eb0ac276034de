//! Reads a VRM's table of humanoid bones, in version 0 or 1.

use super::document::{Document, index_in, item};
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings};
use crate::model::Node;
use serde_json::Value;

/// A finger's joints are told apart by their place in the skeleton, so these endings are dropped.
const FINGER_SEGMENTS: [&str; 4] = ["Metacarpal", "Proximal", "Intermediate", "Distal"];

/// `nodes` are in the file's order.
pub fn label_bones(document: &Document, nodes: &mut [Node]) -> Result<()> {
    let extensions = &document.raw["extensions"];
    let listed = extensions["VRM"]["humanoid"]["humanBones"].as_array().into_iter().flatten();
    let keyed = extensions["VRMC_vrm"]["humanoid"]["humanBones"].as_object().into_iter().flatten();
    let version_0 = listed.filter_map(|entry| Some((entry["bone"].as_str()?, entry)));
    for (bone, entry) in version_0.chain(keyed.map(|(bone, entry)| (bone.as_str(), entry))) {
        let Some(index) = index_in::<Node>(&entry["node"]) else { continue };
        item(nodes, index, "node").map_err(|error| error.context(format!("the humanoid bone `{bone}`")))?;
        let bone = FINGER_SEGMENTS.iter().find_map(|segment| bone.strip_suffix(segment)).unwrap_or(bone);
        let node = &mut nodes[index.value()];
        node.humanoid_bone = Some(bone.to_owned());
        node.is_joint = true;
    }
    Ok(())
}

/// Version 1 has an extension for each of these, so they are named with the other ignored extensions.
pub fn warn_of_ignored(document: &Document, warnings: &mut Warnings) {
    let vrm = &document.raw["extensions"]["VRM"];
    if vrm["secondaryAnimation"]["boneGroups"].as_array().is_some_and(|groups| !groups.is_empty()) {
        warnings.push(Warning::new(WarningKind::UnreadData, "the VRM's spring bones are ignored"));
    }
    let is_toon = |material: &Value| material["shader"] == "VRM/MToon";
    if vrm["materialProperties"].as_array().is_some_and(|materials| materials.iter().any(is_toon)) {
        warnings.push(Warning::new(WarningKind::UnreadMaterial, "the VRM's MToon shading is ignored"));
    }
}
