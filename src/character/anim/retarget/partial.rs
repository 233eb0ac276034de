//! Keeps a model in one piece when a clip drives only a part of it.

use crate::model::Model;

/// For each node, the topmost driven joint above or at it, if that joint must stay on its parent. Root motion would
/// pull it away from the parts of the body that nothing drives.
pub fn pinned_tops(model: &Model, is_driven: &[bool]) -> Vec<Option<usize>> {
    let skeleton = &model.skeleton;
    let mut driven_tops: Vec<Option<usize>> = Vec::new();
    // The topmost joint at or above each node.
    let mut roots: Vec<Option<usize>> = Vec::new();
    for (index, node) in skeleton.nodes().iter().enumerate() {
        driven_tops.push(node.parent.and_then(|parent| driven_tops[parent]).or(is_driven[index].then_some(index)));
        roots.push(node.parent.and_then(|parent| roots[parent]).or(node.is_joint.then_some(index)));
    }
    let is_top = |&node: &usize| driven_tops[node] == Some(node);
    let hanging: Vec<usize> = skeleton.joints().filter(is_top).filter(|&top| roots[top] != Some(top)).collect();
    if hanging.is_empty() {
        return vec![None; roots.len()];
    }
    let carries_mesh = mesh_carriers(model);
    let must_stay = |&top: &usize| {
        let tree = || skeleton.joints().filter(|&joint| roots[joint] == roots[top]);
        let leaves_mesh_behind = tree().any(|joint| driven_tops[joint].is_none() && carries_mesh[joint]);
        // Hips may travel away from a root on the floor, even if a few vertices are weighted to that root.
        let carried = tree().filter(|&joint| driven_tops[joint] == Some(top)).count();
        let is_only_top = hanging.iter().all(|&other| other == top || roots[other] != roots[top]);
        leaves_mesh_behind && !(is_only_top && carried * 2 > tree().count())
    };
    let pinned: Vec<usize> = hanging.iter().copied().filter(must_stay).collect();
    driven_tops.iter().map(|top| top.filter(|top| pinned.contains(top))).collect()
}

/// Whether each joint has a rigid mesh, or is the heaviest influence of a vertex.
fn mesh_carriers(model: &Model) -> Vec<bool> {
    let skeleton = &model.skeleton;
    let mut carries = vec![false; skeleton.nodes().len()];
    for part in &model.parts {
        let Some((skin, influences)) = part.skinned() else {
            carries[skeleton.owner(part.node)] = true;
            continue;
        };
        for vertex in 0..part.mesh.vertices.positions.len() {
            carries[skeleton.principal(skin.joints[influences.of(vertex)[0].joint as usize])] = true;
        }
    }
    carries
}
