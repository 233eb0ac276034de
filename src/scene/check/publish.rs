//! Checks an actor that shows a published file: its `prim`, `variants` and `purpose`, and what its caches allow.

use crate::base::diagnostic::Result;
use crate::base::files;
use crate::import::USD_EXTENSIONS;
use crate::model::{Model, Variation};
use crate::scene::document::Place;
use crate::scene::spec::{ActorSpec, ClipChoice, ScenePath, Shading, items, switched_on};
use std::sync::Arc;

pub fn check_selection(spec: &ActorSpec, model: &ScenePath, place: &Place) -> Result<()> {
    let is_usd = USD_EXTENSIONS.contains(&files::extension(model.text.as_ref()).as_str());
    place.key("variants").require(is_usd || spec.variants.is_empty(), "only a USD stage has variants")?;
    place.key("purpose").require(is_usd || spec.purpose.is_none(), "only a USD stage has purposes")
}

/// The branch that `prim` names, or else the whole model.
pub fn select_prim(spec: &ActorSpec, place: &Place, whole: Arc<Model>) -> Result<Arc<Model>> {
    let Some(name) = &spec.prim else { return Ok(whole) };
    let place = place.key("prim");
    let Some(publish) = &whole.publish else {
        let error = place.error("only a USD stage or an Alembic archive has prims");
        return Err(error.help("use `hide` to leave out meshes of other files"));
    };
    if name == "/" {
        return Ok(whole);
    }
    let path = publish.find_path(name).map_err(|error| place.locate(error))?;
    Ok(Arc::new(whole.subtree(publish, path)))
}

/// Refuses the keys that a geometry cache cannot serve.
pub fn check_cache_keys(spec: &ActorSpec, place: &Place, model: &Model) -> Result<()> {
    let keeps_vertices = model.caches().all(|cache| cache.variation == Variation::Points);
    place.key("shading").require(
        keeps_vertices || spec.shading.is_none_or(|shading| shading == Shading::Material),
        "a shading compares a mesh with its rest pose, but the faces or UVs of this geometry cache change",
    )?;
    if model.skeleton.joints().next().is_some() || model.caches().next().is_none() {
        return Ok(());
    }
    let retargets = items(&spec.clip).iter().filter_map(ClipChoice::spec).any(|clip| clip.file.is_some());
    let keys = [
        ("clip", retargets),
        ("ik", !spec.ik.is_empty()),
        ("joints", !spec.joints.is_empty()),
        ("puppet", switched_on(&spec.puppet).is_some()),
        ("rom", switched_on(&spec.rom).is_some()),
        ("twist", spec.twist.is_some()),
    ];
    match keys.into_iter().find(|(_, is_set)| *is_set) {
        Some((key, _)) => {
            let error = place.key(key).error("this needs a skeleton, but the model is a geometry cache with no joints");
            Err(error.help("use the character's rig, as glTF, FBX or UsdSkel"))
        }
        None => Ok(()),
    }
}
