//! Parses MTL material files. `ufbx` has a parser too, but it reads only one letter case, and no texture options or quotes.

use super::surface::{Map, Surface, agreed_opacity};
use crate::base::diagnostic::{Warning, WarningKind, Warnings};
use crate::base::limits::MAGNITUDE;
use crate::model::Wrap;
use glam::{Affine2, Vec2, Vec3};
use std::path::Path;

/// Nearly every material has these Phong settings, which no look uses. They give no warning.
const PHONG_KEYWORDS: [&str; 9] = ["ka", "ks", "ns", "ni", "tf", "illum", "sharpness", "pcr", "anisor"];
/// Each texture option, with the most values that it takes.
const OPTIONS: [(&str, usize); 14] = [
    ("-blendu", 1),
    ("-blendv", 1),
    ("-bm", 1),
    ("-boost", 1),
    ("-cc", 1),
    ("-clamp", 1),
    ("-colorspace", 1),
    ("-imfchan", 1),
    ("-mm", 2),
    ("-o", 3),
    ("-s", 3),
    ("-t", 3),
    ("-texres", 1),
    ("-type", 1),
];

/// Returns the materials of one file, each with its name.
pub fn parse(text: &str, path: &Path, warnings: &mut Warnings) -> Vec<(String, Surface<'static>)> {
    let mut materials: Vec<Material> = Vec::new();
    let mut lines = text.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        let mut line = line.trim().to_owned();
        while line.ends_with('\\') {
            line.pop();
            line += " ";
            line += lines.next().map_or("", |(next, _)| next.trim());
        }
        let (keyword, rest) = split_word(&line);
        if keyword.is_empty() || keyword.starts_with('#') {
            continue;
        }
        if keyword.eq_ignore_ascii_case("newmtl") {
            materials.push(Material { name: name_in(rest).to_owned(), ..Material::default() });
        } else if materials.last_mut().and_then(|material| material.read(keyword, rest, path)).is_none() {
            let warning =
                Warning::new(WarningKind::UnreadMaterial, format!("`{line}` is not understood, and is left out"));
            warnings.push(warning.at(format!("{}:{number}", path.display())));
        }
    }
    materials.into_iter().map(Material::finish).collect()
}

/// Returns the name in the rest of a line, without quotes or a comment.
pub fn name_in(text: &str) -> &str {
    quoted(text).map_or_else(|| without_comment(text), |(name, _)| name)
}

#[derive(Default)]
struct Material {
    name: String,
    surface: Surface<'static>,
    /// One minus `Tr`.
    opacity_by_tr: Option<f32>,
    /// The maps that are not read, by their keywords.
    other_maps: Vec<(String, Map<'static>)>,
}

impl Material {
    /// Returns `None` if the statement's values are not understood.
    fn read(&mut self, keyword: &str, rest: &str, path: &Path) -> Option<()> {
        let surface = &mut self.surface;
        let map = || read_map(rest).map(|map| Map { library: Some(path.to_owned()), ..map });
        let share = || number(split_word(rest).0).map(|value| value.clamp(0.0, 1.0));
        match keyword.to_ascii_lowercase().as_str() {
            "kd" => surface.color = Some(color(rest)?.min(Vec3::ONE)),
            "ke" => surface.emission = Some(color(rest)?),
            "d" => surface.opacity = Some(share()?),
            "tr" => self.opacity_by_tr = Some(1.0 - share()?),
            "pm" => surface.metallic = Some(share()?),
            "pr" => surface.roughness = Some(share()?),
            // Some exporters write every map's keyword, with no file.
            _ if rest.is_empty() => {}
            "map_kd" => surface.color_map = Some(map()?),
            "map_d" | "map_opacity" => surface.opacity_map = Some(map()?),
            "map_ke" => surface.emission_map = Some(map()?),
            "map_pm" => surface.metallic_map = Some(map()?),
            "map_pr" => surface.roughness_map = Some(map()?),
            "norm" | "map_kn" => surface.normal_map = Some(map()?),
            "map_ao" => surface.occlusion_map = Some(map()?),
            other if other.starts_with("map_") => self.other_maps.push((keyword.to_owned(), map()?)),
            other if PHONG_KEYWORDS.contains(&other) || share() == Some(0.0) => {}
            _ => surface.unread.push(keyword.to_owned()),
        }
        Some(())
    }

    fn finish(self) -> (String, Surface<'static>) {
        let mut surface = self.surface;
        surface.opacity = agreed_opacity([surface.opacity, self.opacity_by_tr]);
        // Exporters leave a value at 0 when a map replaces it.
        if surface.opacity_map.is_some() && surface.opacity == Some(0.0) {
            surface.opacity = None;
        }
        if surface.emission_map.is_some() && surface.emission.is_none_or(|emission| emission == Vec3::ZERO) {
            surface.emission = Some(Vec3::ONE);
        }
        for (keyword, map) in self.other_maps {
            // 3ds Max repeats the colour map as the ambient map.
            if surface.color_map.as_ref().is_none_or(|color| color.paths != map.paths) {
                surface.unread.push(keyword);
            }
        }
        (self.name, surface)
    }
}

/// Reads a file name with options before it or, as Maya writes them, after it.
fn read_map(mut rest: &str) -> Option<Map<'static>> {
    let mut map = Map::new(Vec::new());
    while !rest.is_empty() && (map.paths.is_empty() || !rest.starts_with('#')) {
        let (word, after) = split_word(rest);
        let Some((option, max_values)) = option(word) else {
            let (name, after) = quoted(rest).unwrap_or_else(|| split_before_option(rest));
            if !map.paths.is_empty() {
                return None;
            }
            // A `#` may start a comment, or be part of the name.
            map.paths = vec![without_comment(name).to_owned(), name.to_owned()];
            map.paths.dedup();
            rest = after;
            continue;
        };
        rest = after;
        let mut values = Vec::new();
        while values.len() < max_values && (values.is_empty() || number(split_word(rest).0).is_some()) {
            let (value, after) = split_word(rest);
            values.push(value);
            rest = after;
        }
        apply_option(option, &values, &mut map)?;
    }
    (!map.paths.is_empty()).then_some(map)
}

/// `values` has at least one item.
fn apply_option(option: &str, values: &[&str], map: &mut Map) -> Option<()> {
    let pair = |second: f32| Some(Vec2::new(number(values[0])?, values.get(1).map_or(Some(second), |v| number(v))?));
    match option {
        "-s" => map.picture_from_st.matrix2 = Affine2::from_scale(pair(1.0)?).matrix2,
        "-o" => map.picture_from_st.translation = pair(0.0)?,
        "-mm" => [map.bias, map.scale] = pair(1.0)?.to_array(),
        "-clamp" if values[0].eq_ignore_ascii_case("on") => map.wrap = [Wrap::Clamp; 2],
        "-imfchan" => {
            // `m` is the matte, or alpha. `l` is luminance, of which green is the largest part.
            let channel = values[0].to_ascii_lowercase().replace('l', "g");
            map.component = ["r", "g", "b", "m"].iter().position(|name| *name == channel);
        }
        _ => {}
    }
    Some(())
}

fn option(word: &str) -> Option<(&'static str, usize)> {
    OPTIONS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word))
}

/// Splits off the first word. `text` does not start with a space, and neither does the rest.
pub fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Splits off a name that may hold spaces.
fn split_before_option(text: &str) -> (&str, &str) {
    let mut rest = split_word(text).1;
    while !rest.is_empty() && option(split_word(rest).0).is_none() {
        rest = split_word(rest).1;
    }
    (text[..text.len() - rest.len()].trim_end(), rest)
}

/// Splits off a name in quotes.
pub fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    text[1..].split_once(quote).map(|(name, rest)| (name, rest.trim_start()))
}

fn without_comment(text: &str) -> &str {
    let start = text.match_indices('#').find(|(at, _)| text[..*at].ends_with(char::is_whitespace));
    start.map_or(text, |(at, _)| &text[..at]).trim_end()
}

/// Words are split at spaces, so a comma within one is a decimal comma.
fn number(word: &str) -> Option<f32> {
    word.trim_end_matches(',').replace(',', ".").parse().ok().filter(|value: &f32| value.abs() <= MAGNITUDE)
}

/// One number is a grey.
fn color(text: &str) -> Option<Vec3> {
    let values: Vec<f32> = without_comment(text).split_whitespace().map(number).collect::<Option<_>>()?;
    let color = match values[..] {
        [grey] => Vec3::splat(grey),
        [red, green, blue] | [red, green, blue, _] => Vec3::new(red, green, blue),
        _ => return None,
    };
    Some(color.max(Vec3::ZERO))
}
