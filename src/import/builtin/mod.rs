//! Models made by code, so that the product and its tests run with no assets.

mod arm;
mod body;
mod lathe;
mod mannequin;
mod props;

pub use body::add_body;
pub use mannequin::population::shape_space as mannequin_shape_space;
pub use props::sphere;

use crate::base::diagnostic::{Error, Result};
use crate::base::time::Rate;
use crate::model::{Influences, Mesh, Model, Part, Skeleton, Skin, Skinning};
use std::sync::Arc;

pub const PREFIX: &str = "builtin:";
const NAMES: [&str; 6] = ["mannequin", "arm", "ball", "box", "door", "car"];

pub fn load(name: &str) -> Result<Model> {
    match name.to_lowercase().as_str() {
        "mannequin" => Ok(mannequin::model()),
        "arm" => Ok(arm::model()),
        "ball" => Ok(props::ball()),
        "box" => Ok(props::cube()),
        "door" => Ok(props::door()),
        "car" => Ok(props::car()),
        _ => Err(Error::unknown("built-in model", name, NAMES)),
    }
}

/// One mesh bound to a skeleton's rest pose; `Influence::joint` counts nodes.
fn skinned_model(name: &str, skeleton: Skeleton, mesh: Mesh, influences: Influences) -> Model {
    let mut model = Model { skeleton, ..Model::default() };
    bind_at_rest(&mut model, name, mesh, influences);
    model
}

fn bind_at_rest(model: &mut Model, name: &str, mesh: Mesh, influences: Influences) {
    let rest = crate::character::anim::Pose::rest(model).model_from_nodes(model);
    let joint_from_mesh = rest.iter().map(crate::base::math::inverse_or_identity).collect();
    let skin = Skin { joints: (0..rest.len()).collect(), joint_from_mesh, method: Skinning::Lbs };
    let mesh = Arc::new(Mesh { influences: Some(influences), ..mesh });
    model.parts.push(Part { skin: Some(Arc::new(skin)), ..Part::rigid(name, 0, mesh) });
}

/// Built-in clips are keyed this many times a frame, so that they stay smooth in slow motion.
const KEYS_PER_FRAME: usize = 5;

/// Key times for a clip that starts on frame 1 and lasts `frames` more, at 24 a second.
fn key_times(frames: usize) -> Arc<[f64]> {
    (0..=frames * KEYS_PER_FRAME).map(|key| Rate::FILM.seconds(1.0 + key as f64 / KEYS_PER_FRAME as f64)).collect()
}
