//! Binds a generated mesh to a skeleton in its rest pose.

use crate::base::math::inverse_or_identity;
use crate::character::anim::Pose;
use crate::model::{Influences, Mesh, Model, Part, Skeleton, Skin, Skinning};
use std::sync::Arc;

/// Makes a model of one skinned mesh.
pub fn skinned_model(name: &str, skeleton: Skeleton, mesh: Mesh, influences: Influences) -> Model {
    let mut model = Model { skeleton, ..Model::default() };
    bind_at_rest(&mut model, name, mesh, influences);
    model
}

/// Adds a skinned part whose mesh is in model space. Each `Influence::joint` is a node's index.
pub fn bind_at_rest(model: &mut Model, name: &str, mesh: Mesh, influences: Influences) {
    let rest = Pose::rest(model).model_from_nodes(model);
    let joint_from_mesh = rest.iter().map(inverse_or_identity).collect();
    let skin =
        Skin { joints: (0..rest.len()).collect(), joint_from_mesh, method: Skinning::Lbs, blends_scale_first: false };
    let mesh = Arc::new(Mesh { influences: Some(influences), ..mesh });
    model.parts.push(Part { skin: Some(Arc::new(skin)), ..Part::rigid(name, 0, mesh) });
}
