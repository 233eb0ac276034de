//! Imports an OBJ file together with its MTL material files.

use super::{parse, scene};
use crate::base::diagnostic::{Result, Warning, Warnings, ensure};
use crate::base::files::{self, LegacyEncoding};
use crate::import::{Purpose, texture};
use crate::model::Model;
use std::path::{Path, PathBuf};

pub fn read_obj(purpose: Purpose, bytes: &[u8], path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let mut text = files::decode_legacy_text(bytes)?;
    let mut model = Model { files: find_material_files(&text, path, warnings), ..Model::default() };
    let material_files = model.files.iter().map(|file| files::read_bytes(file)).collect::<Result<Vec<_>>>()?;
    let mut materials = String::new();
    if !material_files.is_empty() {
        // `usemtl` finds `newmtl` by name, so the OBJ is decoded again in the same code page as its materials.
        let encoding = LegacyEncoding::guess(material_files.iter().map(Vec::as_slice).chain([bytes]));
        text = encoding.decode(bytes)?;
        for file in &material_files {
            materials += &encoding.decode(file)?;
            materials.push('\n');
        }
    }
    let source = parse::load(purpose, text.as_bytes(), ufbx::FileFormat::Obj, materials.as_bytes())?;
    scene::convert(&source, path, &mut model, warnings)?;
    ensure!(!model.parts.is_empty(), "the file holds no faces");
    Ok(model)
}

fn find_material_files(text: &str, path: &Path, warnings: &mut Warnings) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for names in text.lines().filter_map(|line| line.trim_start().strip_prefix("mtllib")).map(str::trim) {
        // The line holds either one name with spaces in it, or several names.
        let one = texture::locate(path, names).map(|file| vec![file]);
        match one.or_else(|| names.split_whitespace().map(|name| texture::locate(path, name)).collect()) {
            Some(files) => found.extend(files),
            None => warnings
                .push(Warning::new(format!("the material file `{names}` does not exist, so the model is plain grey"))),
        }
    }
    found
}
