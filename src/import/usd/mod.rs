//! USD stages: `.usd`, `.usda`, `.usdc` and `.usdz`.
//!
//! `layer` reads single files, `stage` composes them into prims, and `builder` walks those to make a model. Transforms,
//! joints and lenses become keys. Animated points stay in their files, and are read one sample at a time.

mod binding;
mod blend_shapes;
mod builder;
mod camera;
mod curves;
mod geometry;
mod instancer;
mod layer;
mod looks;
mod material;
mod mesh;
mod network;
mod parts;
mod pictures;
mod primvar;
mod shapes;
mod skeleton;
mod skin;
mod stage;
mod timing;
mod transform;
mod variants;

use super::selection::Selection;
use crate::base::diagnostic::{Result, Warnings};
use crate::model::{Model, Publish};
use stage::UsdStage;
use std::path::Path;

pub fn read(path: &Path, selection: &Selection, warnings: &mut Warnings) -> Result<Model> {
    let stage = UsdStage::open(path, &selection.variants)?;
    warnings.absorb(stage.composition.warnings.clone(), path.display());
    let mut publish = Publish::default();
    variants::gather(&stage.root(), &mut publish.variant_sets);
    let mut model = builder::build(&stage, path, &selection.purposes, publish, warnings)?;
    model.publish.as_ref().map_or(Ok(()), |publish| variants::check(selection, publish))?;
    // The caller lists the root layer.
    model.files.splice(0..0, stage.composition.files.into_iter().skip(1));
    Ok(model)
}
