//! Turns files and built-ins into models. Each file format has a folder here, and one arm in `read`.
//!
//! The importers check every index, count and number, so that no later step can fail because of a file.

mod alembic;
pub mod builtin;
mod bvh;
mod curves;
mod fbx;
mod gltf;
mod hierarchy;
mod purpose;
mod selection;
mod texture;
mod usd;

pub use purpose::Purpose;
pub use selection::{PrimPurpose, Selection};
pub use texture::load_texture;

use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings, ensure};
use crate::base::files::{self, Asset};
use crate::base::limits;
use crate::model::Model;
use std::path::Path;

pub const EXTENSIONS: [&str; 11] = ["glb", "gltf", "vrm", "fbx", "bvh", "obj", "abc", "usd", "usda", "usdc", "usdz"];
pub const USD_EXTENSIONS: [&str; 4] = ["usd", "usda", "usdc", "usdz"];
const LFS_POINTER: &[u8] = b"version https://git-lfs";

pub fn load_for(purpose: Purpose, path: &Path, warnings: &mut Warnings) -> Result<Model> {
    load_selected(purpose, path, &Selection::default(), warnings)
}

pub fn load_selected(purpose: Purpose, path: &Path, selection: &Selection, warnings: &mut Warnings) -> Result<Model> {
    let mut file_warnings = Warnings::default();
    let extension = files::extension(path);
    let is_on_demand = extension == "abc" || USD_EXTENSIONS.contains(&extension.as_str());
    let asset = if is_on_demand { Asset::on_demand(path) } else { Asset::new(path) };
    let mut model = read(purpose, &asset, selection, &mut file_warnings).map_err(|error| error.in_file(path))?;
    warnings.absorb(file_warnings, path.display());
    model.files.insert(0, asset);
    Ok(model)
}

fn read(purpose: Purpose, asset: &Asset, selection: &Selection, warnings: &mut Warnings) -> Result<Model> {
    let path = asset.path();
    let file = files::OpenFile::open(path)?;
    ensure!(file.size() > 0, "the file is empty");
    if file.read::<u8>(0, file.size().min(LFS_POINTER.len() as u64))? == LFS_POINTER {
        return Err(Error::input("this is a Git LFS pointer, not the model").help("run `git lfs pull`"));
    }
    let bytes = || file.read::<u8>(0, file.size()).inspect(|bytes| asset.set_contents(bytes));
    let model = match files::extension(path).as_str() {
        "glb" | "gltf" | "vrm" => gltf::read(&bytes()?, path, warnings)?,
        "fbx" => fbx::read_fbx(purpose, &bytes()?, path, warnings)?,
        "obj" => fbx::read_obj(purpose, &bytes()?, path, warnings)?,
        "bvh" => bvh::read(&bytes()?, path, warnings)?,
        "abc" => alembic::read(file, path, warnings)?,
        "usd" | "usda" | "usdc" | "usdz" => usd::read(path, selection, warnings)?,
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
        warnings.push(Warning::new(
            WarningKind::RepairedWeights,
            format!("the skin weights of {unnormalised} vertices do not sum to 1, and were normalised"),
        ));
    }
    if unweighted > 0 {
        warnings.push(Warning::new(
            WarningKind::RepairedWeights,
            format!("{unweighted} vertices have no skin weight, and follow one node rigidly"),
        ));
    }
}
