//! Imports an OBJ file together with its MTL material files.

use super::mtl::{self, name_in, quoted, split_word};
use super::surface::Surface;
use super::{parse, scene};
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings, ensure, listed};
use crate::base::files::{self, Asset, LegacyEncoding};
use crate::import::Purpose;
use crate::import::texture::FileSearch;
use crate::model::Model;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The statements that are read, or that change nothing in a polygon mesh.
const KNOWN_KEYWORDS: [&str; 13] = ["v", "vt", "vn", "vp", "f", "l", "p", "s", "o", "g", "mg", "mtllib", "usemtl"];

pub fn read_obj(purpose: Purpose, bytes: &[u8], path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let mut text = files::decode_legacy_text(bytes)?;
    let files = find_material_files(&text, path, warnings).iter().map(|file| Asset::new(file)).collect();
    let mut model = Model { files, ..Model::default() };
    let material_files = model.files.iter().map(Asset::read).collect::<Result<Vec<_>>>()?;
    let mut library = Vec::new();
    if !material_files.is_empty() {
        // `usemtl` finds `newmtl` by name, so the OBJ is decoded again in the same code page as its materials.
        let encoding = LegacyEncoding::guess(material_files.iter().map(Vec::as_slice).chain([bytes]));
        text = encoding.decode(bytes)?;
        for (file, bytes) in model.files.iter().map(Asset::path).zip(&material_files) {
            library.extend(mtl::parse(&encoding.decode(bytes).map_err(|error| error.in_file(file))?, file, warnings));
        }
    }
    let text = check_keywords(text, warnings);
    let load = |text: &str| parse::load(purpose, text.as_bytes(), ufbx::FileFormat::Obj);
    let source =
        load(&text).or_else(|error| with_uniform_faces(&text, warnings).map_or(Err(error), |text| load(&text)))?;
    let (surfaces, undefined) = assign_materials(&source, &library);
    if !undefined.is_empty() && !material_files.is_empty() {
        let names = listed(&undefined);
        warnings.push(Warning::new(
            WarningKind::MissingMaterial,
            format!("no material file defines these materials, so they are plain grey: {names}"),
        ));
    }
    scene::convert(&source, &surfaces, path, &mut model, warnings)?;
    ensure!(!model.parts.is_empty(), "the file holds no faces");
    Ok(model)
}

/// Returns each line's keyword and the rest of it. Vertices and faces, which are nearly all lines, are skipped quickly.
fn statements(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_geometry = |line: &str| matches!(line.as_bytes(), [b'v' | b'f', b' ', ..] | [b'v', b't' | b'n', b' ', ..]);
    let others = text.lines().filter(move |line| !is_geometry(line)).map(|line| split_word(line.trim()));
    others.filter(|(keyword, _)| keyword.starts_with(char::is_alphabetic))
}

/// Warns of the statements that are not read. Returns the text with its keywords in lower case, as `ufbx` needs them.
fn check_keywords<'a>(text: Cow<'a, str>, warnings: &mut Warnings) -> Cow<'a, str> {
    let keywords: BTreeSet<&str> = statements(&text).map(|(keyword, _)| keyword).collect();
    let (known, unknown): (Vec<_>, Vec<_>) =
        keywords.into_iter().partition(|keyword| KNOWN_KEYWORDS.contains(&keyword.to_ascii_lowercase().as_str()));
    if !unknown.is_empty() {
        warnings.push(Warning::new(
            WarningKind::UnreadData,
            format!("lines that start with these words are not read: {}", listed(&unknown)),
        ));
    }
    if known.iter().all(|keyword| KNOWN_KEYWORDS.contains(keyword)) {
        return text;
    }
    let lines = text.lines().map(|line| split_word(line.trim()));
    lines.map(|(keyword, rest)| format!("{} {rest}\n", keyword.to_ascii_lowercase())).collect()
}

/// `ufbx` refuses a mesh in which only some faces have UVs or normals. This gives those without UVs the file's first, and
/// drops partial normals. Returns `None` if all faces are alike.
fn with_uniform_faces(text: &str, warnings: &mut Warnings) -> Option<String> {
    fn corners(line: &str) -> Option<impl Iterator<Item = [&str; 3]>> {
        let ("f", rest) = split_word(line.trim()) else { return None };
        Some(rest.split_whitespace().take_while(|word| !word.starts_with('#')).map(|corner| {
            let mut indices = corner.split('/');
            [(); 3].map(|()| indices.next().unwrap_or_default())
        }))
    }
    let is_partial = |slot: usize| {
        let all = || text.lines().filter_map(corners).flatten();
        all().any(|corner| corner[slot].is_empty()) && all().any(|corner| !corner[slot].is_empty())
    };
    let has_partial_uvs = is_partial(1);
    let has_partial_normals = is_partial(2);
    if !has_partial_uvs && !has_partial_normals {
        return None;
    }
    if has_partial_normals {
        warnings
            .push(Warning::new(WarningKind::BrokenMesh, "only some faces have normals, so all normals are computed"));
    }
    let uniform = |[position, uv, normal]: [&str; 3]| {
        let uv = if has_partial_uvs && uv.is_empty() { "1" } else { uv };
        let normal = if has_partial_normals { "" } else { normal };
        format!(" {position}/{uv}/{normal}")
    };
    let rewritten = |line| match corners(line) {
        Some(corners) => format!("f{}\n", corners.map(uniform).collect::<String>()),
        None => format!("{line}\n"),
    };
    Some(text.lines().map(rewritten).collect())
}

fn find_material_files(text: &str, path: &Path, warnings: &mut Warnings) -> Vec<PathBuf> {
    let mut search = FileSearch::default();
    let mut found = Vec::new();
    for (_, line) in statements(text).filter(|(keyword, _)| keyword.eq_ignore_ascii_case("mtllib")) {
        // The line holds either one name with spaces in it, or several names.
        let mut names = vec![line];
        if search.locate(path, line).is_none() {
            names = split_names(line);
        }
        if !names.iter().any(|name| search.locate(path, name).is_some()) {
            names = vec![name_in(line)];
        }
        for name in names {
            match search.locate(path, name) {
                Some(file) if found.contains(&file) => {}
                Some(file) => found.push(file),
                None => warnings.push(Warning::new(
                    WarningKind::MissingMaterial,
                    format!("the material file `{name}` does not exist, so its materials are plain grey"),
                )),
            }
        }
    }
    found
}

fn split_names(mut line: &str) -> Vec<&str> {
    let mut names = Vec::new();
    while !line.is_empty() && !line.starts_with('#') {
        let (name, rest) = quoted(line).unwrap_or_else(|| split_word(line));
        names.push(name);
        line = rest;
    }
    names
}

/// Returns the surface of each of the scene's materials, and the names of those that the library lacks.
fn assign_materials<'a>(
    scene: &'a ufbx::Scene,
    library: &[(String, Surface<'static>)],
) -> (Vec<Surface<'static>>, Vec<&'a str>) {
    let mut surfaces = Vec::new();
    let mut undefined = Vec::new();
    for material in &scene.materials {
        let name = name_in(&material.element.name);
        let exact = library.iter().rfind(|(defined, _)| defined == name);
        let found =
            exact.or_else(|| library.iter().rfind(|(defined, _)| defined.to_lowercase() == name.to_lowercase()));
        if found.is_none() {
            undefined.push(name);
        }
        surfaces.push(found.map(|(_, surface)| surface.clone()).unwrap_or_default());
    }
    (surfaces, undefined)
}
