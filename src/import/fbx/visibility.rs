//! Decides which nodes are meant to be seen, from their own switches, their display layers and LOD groups.

use super::values::{connected_nodes, is_written_by, number, principal};
use crate::model::{Display, Node};

/// `nodes` are in ufbx's order.
pub fn apply(scene: &ufbx::Scene, nodes: &mut [Node]) {
    // Hiding an object in Blender leaves its children in view, although its files say otherwise.
    let is_from_blender = is_written_by(scene, "Blender");
    for source in scene.nodes.iter().filter(|node| !node.is_scale_helper) {
        let node = &mut nodes[source.element.typed_id as usize];
        node.visible = source.visible;
        if is_from_blender || number(&source.element, "Visibility Inheritance") == Some(0.0) {
            node.display = Display::Independent;
        }
    }
    for group in scene.lod_groups.iter().flat_map(|group| &group.element.instances) {
        show_finest_level(principal(group), nodes);
    }
    for source in scene.nodes.iter().filter(|node| number(&node.element, "Show") == Some(0.0)) {
        hide_own_mesh(source, "hidden", nodes);
    }
    // A layer in Maya hides all that is below its members. One in 3ds Max hides only the members.
    let is_from_max = is_written_by(scene, "3ds Max");
    for layer in scene.display_layers.iter().filter(|layer| !layer.visible) {
        let reason = format!("on the hidden layer `{}`", layer.element.name);
        for member in &layer.nodes {
            if is_from_max {
                hide_own_mesh(member, &reason, nodes);
            } else {
                nodes[member.element.typed_id as usize].display = Display::Never(reason.clone());
            }
        }
    }
}

/// A group's children are its levels, from the finest to the coarsest.
fn show_finest_level(group: &ufbx::Node, nodes: &mut [Node]) {
    for (level, child) in connected_nodes(group, "").into_iter().enumerate() {
        let node = &mut nodes[child.element.typed_id as usize];
        // The file holds the visibility that the exporter's camera gave each level.
        node.visible = true;
        if level > 0 {
            node.display = Display::Never(format!("level {level} of the LOD group `{}`", group.element.name));
        }
    }
}

/// Hides a node's mesh, if it has one, but not the nodes below it.
fn hide_own_mesh(source: &ufbx::Node, reason: &str, nodes: &mut [Node]) {
    if source.scale_helper.as_deref().unwrap_or(source).mesh.is_none() {
        return;
    }
    nodes[source.element.typed_id as usize].display = Display::Never(reason.to_owned());
    for child in connected_nodes(source, "") {
        let display = &mut nodes[child.element.typed_id as usize].display;
        if *display == Display::Inherited {
            *display = Display::Independent;
        }
    }
}
