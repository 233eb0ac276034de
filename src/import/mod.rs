//! Turns files and built-ins into models. Each file format has a folder here, and one arm in `read`.
//!
//! The importers check every index, count and number, so that no later step can fail because of a file.

pub mod builtin;
mod bvh;
mod fbx;
mod gltf;
mod purpose;
mod texture;

pub use purpose::Purpose;

use crate::base::diagnostic::{Error, Result, Warning, Warnings, ensure};
use crate::base::{files, limits};
use crate::model::Model;
use std::path::Path;

pub const EXTENSIONS: [&str; 6] = ["glb", "gltf", "vrm", "fbx", "bvh", "obj"];

pub fn load(path: &Path, warnings: &mut Warnings) -> Result<Model> {
    load_for(Purpose::Showing, path, warnings)
}

pub fn load_for(purpose: Purpose, path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let mut file_warnings = Warnings::default();
    let mut model = read(purpose, path, &mut file_warnings).map_err(|error| error.in_file(path))?;
    warnings.absorb(file_warnings, path.display());
    model.files.insert(0, path.to_owned());
    Ok(model)
}

fn read(purpose: Purpose, path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let bytes = files::read_bytes(path)?;
    ensure!(!bytes.is_empty(), "the file is empty");
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Error::input("this is a Git LFS pointer, not the model").help("run `git lfs pull`"));
    }
    let model = match files::extension(path).as_str() {
        "glb" | "gltf" | "vrm" => gltf::read(&bytes, path, warnings)?,
        "fbx" => fbx::read_fbx(purpose, &bytes, path, warnings)?,
        "obj" => fbx::read_obj(purpose, &bytes, path, warnings)?,
        "bvh" => bvh::read(&bytes, path, warnings)?,
        other => return Err(Error::unknown("model format", other, EXTENSIONS)),
    };
    limits::VERTICES.check(model.vertex_count())?;
    report_repaired_weights(&model, warnings);
    Ok(model)
}

fn report_repaired_weights(model: &Model, warnings: &mut Warnings) {
    let influences = || model.parts.iter().filter_map(|part| part.skinned()).map(|(_, influences)| influences);
    let unnormalised: usize = influences().map(|influences| influences.unnormalised).sum();
    let unweighted: usize = influences().map(|influences| influences.unweighted).sum();
    if unnormalised > 0 {
        warnings.push(Warning::new(format!(
            "the skin weights of {unnormalised} vertices do not sum to 1, and were normalised"
        )));
    }
    if unweighted > 0 {
        warnings.push(Warning::new(format!("{unweighted} vertices have no skin weight, and follow one node rigidly")));
    }
}
