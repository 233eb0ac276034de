//! Imports FBX and OBJ through `ufbx`.
//!
//! `ufbx` bakes pivots and pre-rotations into plain transforms. Where scale is inherited in a way that a matrix product
//! cannot express, such as Maya's segment scale compensation, it adds helper nodes.

mod aim;
mod animation;
mod camera;
mod ignored_motion;
mod material;
mod mesh;
mod moved_skin;
mod mtl;
mod nodes;
mod obj;
mod paint;
mod parse;
mod polygons;
mod scene;
mod shader;
mod surface;
mod take;
mod unread;
mod values;
mod visibility;

pub use obj::read_obj;

use crate::base::diagnostic::{Result, Warnings, ensure};
use crate::base::files;
use crate::base::time::Rate;
use crate::import::Purpose;
use crate::model::Model;
use std::path::Path;

pub fn read_fbx(purpose: Purpose, bytes: &[u8], path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let is_binary = bytes.starts_with(b"Kaydara FBX");
    let text = if is_binary { None } else { Some(files::decode_legacy_text(bytes)?) };
    let bytes = text.as_deref().map_or(bytes, str::as_bytes);
    let source = parse::load(purpose, bytes, ufbx::FileFormat::Fbx)?;
    ensure!(source.nodes.len() > 1, "the file holds no nodes: it is empty, cut off or not FBX");
    if let Some(text) = &text {
        // ufbx accepts ASCII that ends inside a block, so half a rig would pass as whole.
        ensure!(text.rfind('}') > text.rfind('{'), "the file is cut off");
    }
    let rate = Rate::from_fps(source.settings.frames_per_second).ok();
    let mut model = Model { rate, basis: scene::basis(&source.settings)?, ..Model::default() };
    let surfaces: Vec<_> = source.materials.iter().map(|material| shader::read(material)).collect();
    let node_index = scene::convert(&source, &surfaces, path, &mut model, warnings)?;
    model.cameras = camera::read_all(&source, &node_index)?;
    let takes = take::read_all(&source, rate.unwrap_or(Rate::FILM))?;
    animation::read_all(&source, &takes, &node_index, &mut model, parse::allocator(bytes.len()).memory_limit)?;
    aim::aim_cameras(&source, &takes, &node_index, &mut model)?;
    moved_skin::follow_mesh_nodes(&source, &node_index, &mut model)?;
    ignored_motion::warn(&source, &takes, warnings);
    Ok(model)
}
