//! Converts a `ufbx` scene's nodes, and decides which of them are joints.

use super::values::{principal, transform};
use super::visibility;
use crate::base::diagnostic::Result;
use crate::model::{Helper, Node};

/// Returns the nodes in ufbx's order.
pub fn read_all(scene: &ufbx::Scene) -> Result<Vec<Node>> {
    let mut nodes = Vec::new();
    for node in &scene.nodes {
        let name = &*node.element.name;
        let rest = transform(&node.local_transform)
            .map_err(|error| error.context(format!("the transform of `{}`", principal(node).element.name)))?;
        let parent = node.parent.as_ref().map(|parent| parent.element.typed_id as usize);
        nodes.push(Node { helper: node.is_scale_helper.then_some(Helper::Scale), ..Node::new(name, parent, rest) });
    }
    let bones = scene.nodes.iter().filter(|node| node.bone.is_some());
    for bone in bones.chain(scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref())) {
        nodes[principal(bone).element.typed_id as usize].is_joint = true;
    }
    // In a file that holds only animation, some exporters write the joints as plain nulls.
    if scene.meshes.is_empty() && scene.cameras.is_empty() && !nodes.iter().any(|node| node.is_joint) {
        for (node, source) in nodes.iter_mut().zip(&scene.nodes) {
            node.is_joint = !source.is_root && !source.is_scale_helper && source.light.is_none();
        }
    }
    visibility::apply(scene, &mut nodes);
    Ok(nodes)
}
