//! Checks an actor's `materials`, which give meshes and face sets a colour or a texture.

use super::context::Context;
use super::names::matches_pattern;
use crate::base::diagnostic::{Error, Result, WarningKind};
use crate::import;
use crate::model::{Alpha, Material, Mesh, Model, Part};
use crate::scene::document::Place;
use crate::scene::spec::{Named, Surface};
use glam::Vec4;
use std::collections::HashMap;
use std::sync::Arc;

/// Replaces the materials of the parts that each name matches. Where names overlap, the later one wins.
pub fn apply(surfaces: &Named<Surface>, place: &Place, model: &mut Arc<Model>, context: &mut Context) -> Result<()> {
    for (pattern, surface) in surfaces.iter() {
        let place = place.key(pattern);
        let is_match = |part: &Part| names_of(model, part).any(|name| matches_pattern(pattern, name));
        let matched: Vec<usize> = (0..model.parts.len()).filter(|&part| is_match(&model.parts[part])).collect();
        if matched.is_empty() {
            let mut known: Vec<&str> = model.parts.iter().flat_map(|part| names_of(model, part)).collect();
            known.sort_unstable();
            known.dedup();
            return Err(place.locate(Error::unknown("mesh or face set", pattern, known)));
        }
        let material = Arc::new(material(surface, &place, context)?);
        let parts = &mut Arc::make_mut(model).parts;
        // Instances keep sharing their mesh. The old one is held, so that its address is not used again.
        let mut replaced = HashMap::new();
        for index in matched {
            let Part { mesh, name, .. } = &mut parts[index];
            if material.base_texture.is_some() && mesh.uvs.is_empty() && !mesh.triangles().is_empty() {
                context.warnings.push(
                    place.warning(WarningKind::NoUvs, format!("`{name}` has no UVs, so it cannot show a texture")),
                );
            }
            let repainted = || Mesh { material: material.clone(), colors: Vec::new(), ..(**mesh).clone() };
            *mesh =
                replaced.entry(Arc::as_ptr(mesh)).or_insert_with(|| (mesh.clone(), Arc::new(repainted()))).1.clone();
        }
    }
    Ok(())
}

/// A part goes by its own name, its face set's, and its transform's, such as `body` above Maya's `bodyShape`.
fn names_of<'a>(model: &'a Model, part: &'a Part) -> impl Iterator<Item = &'a str> {
    let face_set = part.mesh.source.as_ref().map(|source| source.face_set_name.as_str());
    let transform = model.path(part.node).and_then(|path| path.rsplit('/').nth(1));
    [Some(part.name.as_str()), face_set, transform].into_iter().flatten().filter(|name| !name.is_empty())
}

fn material(surface: &Surface, place: &Place, context: &mut Context) -> Result<Material> {
    let mut material = Material { double_sided: true, ..Material::plain(Vec4::ONE) };
    match surface {
        Surface::Color(color) => {
            material.base_color = color.linear();
            material.alpha = if color.is_opaque() { Alpha::Opaque } else { Alpha::Blend };
        }
        Surface::Texture(path) => {
            let mut files = Vec::new();
            let texture = import::load_texture(&path.resolve(), &mut files, context.warnings);
            context.assets.push((place.name(), files));
            material.base_texture = Some(texture.map_err(|error| place.locate(error))?);
        }
    }
    Ok(material)
}
