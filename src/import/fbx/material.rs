//! Makes our materials from the surfaces that FBX and MTL files describe, and finds their textures.

use super::paint::Paint;
use super::surface::{Map, Surface};
use crate::base::diagnostic::{Warning, WarningKind, Warnings, listed};
use crate::base::files::Asset;
use crate::import::texture::{
    self, ALPHA, FoundPicture, ImageSource, PictureChannel, PictureFinder, Reference, Tile, with_v_down,
};
use crate::model::{Alpha, Material, Physical, Texture, Wrap};
use glam::{Affine2, Vec2, Vec3};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A grey map is read from its green, which compression keeps best.
const GREEN: usize = 1;

/// A picture's material file, paths and UDIM tiles.
type PictureKey = (Option<PathBuf>, Vec<String>, Vec<Tile>);

/// Converts each material and each texture once.
pub struct MaterialReader<'a> {
    scene: &'a ufbx::Scene,
    /// One for each of the scene's materials.
    surfaces: &'a [Surface<'a>],
    model_path: &'a Path,
    warnings: &'a mut Warnings,
    paint: Paint,
    finder: PictureFinder,
    materials: HashMap<Option<usize>, Arc<Material>>,
    pictures: HashMap<PictureKey, FoundPicture>,
    unread: BTreeSet<&'a str>,
}

/// How one part of a mesh looks.
pub struct PartLook<'m> {
    pub material: Arc<Material>,
    pub uvs: &'m ufbx::VertexVec2,
    /// It is `None` if the vertex colours are not shown.
    pub paint: Option<Paint>,
}

/// A map whose picture has been looked for.
struct FoundMap<'a> {
    map: &'a Map<'a>,
    found: FoundPicture,
}

impl<'a> MaterialReader<'a> {
    pub fn new(
        scene: &'a ufbx::Scene,
        surfaces: &'a [Surface<'a>],
        model_path: &'a Path,
        warnings: &'a mut Warnings,
    ) -> Self {
        Self {
            scene,
            surfaces,
            model_path,
            warnings,
            paint: Paint::of(scene),
            finder: PictureFinder::default(),
            materials: HashMap::new(),
            pictures: HashMap::new(),
            unread: BTreeSet::new(),
        }
    }

    pub fn read<'m>(&mut self, node: &ufbx::Node, mesh: &'m ufbx::Mesh, part: &ufbx::MeshPart) -> PartLook<'m> {
        let index = material_index(node, part);
        if !self.materials.contains_key(&index) {
            let material = index.map(|index| self.convert(index)).unwrap_or_default();
            // These formats have no such flag, and the packages that write them show both sides.
            self.materials.insert(index, Arc::new(Material { double_sided: true, ..material }));
        }
        let mut material = self.materials[&index].clone();
        let uvs = uv_set(mesh, index.map_or("", |index| uv_set_name(&self.surfaces[index])));
        if material.base_texture.is_some() && !uvs.exists {
            self.warnings
                .push(Warning::new(WarningKind::UnreadMaterial, "textures are not shown on meshes that have no UVs"));
            Arc::make_mut(&mut material).base_texture = None;
        }
        let paint = self.paint.apply(mesh, part, &mut material, self.warnings);
        PartLook { material, uvs, paint }
    }

    /// Warns of what the materials hold and we do not read. Returns the texture files.
    pub fn finish(self) -> Vec<Asset> {
        if !self.unread.is_empty() {
            let names = listed(&Vec::from_iter(self.unread));
            self.warnings.push(Warning::new(
                WarningKind::UnreadMaterial,
                format!("these material inputs are not read: {names}"),
            ));
        }
        self.finder.finish(self.warnings)
    }

    fn convert(&mut self, index: usize) -> Material {
        let surface = &self.surfaces[index];
        self.unread.extend(surface.unread.iter().map(String::as_str));
        let color_map = self.find_readable(index, &surface.color_map);
        let opacity_map = self.find_readable(index, &surface.opacity_map);
        // A texture replaces the colour, which exporters then leave at black or at their default grey.
        let color = match (&color_map, &surface.color_map, surface.color) {
            (Some(_), ..) => Vec3::ONE,
            (None, None, Some(color)) => color,
            _ => Material::default().base_color.truncate(),
        };
        let [red, green, blue, _] = color_map.as_ref().map(|map| map.rgb(true)).unwrap_or_default();
        let holes = opacity_map.as_ref().and_then(|map| map.opacity(color_map.as_ref()));
        let has_holes = holes.is_some();
        let placed_by = [color_map.as_ref(), opacity_map.as_ref().filter(|_| has_holes)];
        let base_texture = self.pack(index, placed_by, [red, green, blue, holes], true);
        let base_texture = base_texture.filter(|texture| texture.picture.size().is_ok());
        let opacity = self.opacity(surface);
        let is_blended =
            opacity < 1.0 || (has_holes && base_texture.as_ref().is_some_and(|texture| texture.picture.has_alpha()));
        let alpha = if is_blended { Alpha::Blend } else { Alpha::Opaque };
        Material { base_texture, alpha, physical: self.physical(index), ..Material::plain(color.extend(opacity)) }
    }

    fn opacity(&mut self, surface: &Surface) -> f32 {
        let opacity = surface.opacity.unwrap_or(1.0);
        // Some exporters mix up opacity and transparency. Nobody means a whole model to be invisible.
        if opacity == 0.0 && self.surfaces.iter().all(|surface| surface.opacity == Some(0.0)) {
            self.warnings.push(Warning::new(
                WarningKind::UnreadMaterial,
                "every material has an opacity of 0, so they are shown as opaque",
            ));
            return 1.0;
        }
        opacity
    }

    /// These maps are decoded only for the `pbr` look. Where one is missing, the constant holds.
    fn physical(&mut self, index: usize) -> Physical {
        let surface = &self.surfaces[index];
        let roughness = self.find(index, &surface.roughness_map);
        let metallic = self.find(index, &surface.metallic_map);
        let normal = self.find(index, &surface.normal_map);
        let occlusion = self.find(index, &surface.occlusion_map);
        let emission = self.find(index, &surface.emission_map);

        let grey =
            |map: &Option<FoundMap>| map.as_ref().map(|map| map.channel(map.map.component.unwrap_or(GREEN), false));
        let rgb = |map: &Option<FoundMap>, is_srgb| map.as_ref().map(|map| map.rgb(is_srgb)).unwrap_or_default();
        let roughness_and_metallic = [None, grey(&roughness), grey(&metallic), None];
        let maps = [
            self.pack(index, [roughness.as_ref(), metallic.as_ref()], roughness_and_metallic, false),
            self.pack(index, [normal.as_ref(), None], rgb(&normal, false), false),
            self.pack(index, [occlusion.as_ref(), None], rgb(&occlusion, false), false),
            self.pack(index, [emission.as_ref(), None], rgb(&emission, true), true),
        ];
        let is_missing = |map: &Option<FoundMap>| map.as_ref().is_some_and(|map| !map.found.exists);
        let has_packed_map = !is_missing(&roughness) && !is_missing(&metallic);
        let factor = |map: &Option<FoundMap>, constant| if map.is_some() && has_packed_map { 1.0 } else { constant };
        let default = Physical::default();
        Physical {
            metallic: factor(&metallic, surface.metallic.unwrap_or(default.metallic)),
            roughness: factor(&roughness, surface.roughness.unwrap_or(default.roughness)),
            emissive: if is_missing(&emission) { Vec3::ZERO } else { surface.emission.unwrap_or_default() },
            maps,
            ..default
        }
    }

    /// Packs the channels of up to two maps into one texture, which is placed like the first of them.
    fn pack(
        &mut self,
        index: usize,
        maps: [Option<&FoundMap>; 2],
        channels: [Option<PictureChannel>; 4],
        is_color: bool,
    ) -> Option<Texture> {
        let first = maps.into_iter().flatten().next()?;
        let shared_set = uv_set_name(&self.surfaces[index]);
        for other in maps.into_iter().flatten().filter(|map| map.found.exists) {
            let own_set = other.map.uv_set;
            let differs = |mesh| uv_set(mesh, own_set).values.as_ptr() != uv_set(mesh, shared_set).values.as_ptr();
            let is_on_other_set = own_set != shared_set && self.parts_with(index).any(|(mesh, _)| differs(mesh));
            if is_on_other_set || other.placement() != first.placement() {
                let name = &other.map.paths[0];
                self.warnings.push(Warning::new(WarningKind::UnreadMaterial, format!(
                    "the texture `{name}` is placed like the other maps of its material, not by its own UV set or tiling"
                )));
            }
        }
        let wrap = if first.found.atlas_from_st.is_some() { [Wrap::Clamp; 2] } else { first.map.wrap };
        let picture = self.finder.pack(channels, is_color)?;
        Some(Texture { wrap, texture_from_uv: with_v_down(first.placement()), ..Texture::repeating(picture) })
    }

    /// Finds and checks a map. One that cannot be read is left out with a warning.
    fn find_readable(&mut self, index: usize, map: &'a Option<Map>) -> Option<FoundMap<'a>> {
        let map = self.find(index, map)?;
        if let Err(warning) = map.found.picture.size() {
            self.warnings.push(warning.clone());
            return None;
        }
        Some(map)
    }

    fn find(&mut self, index: usize, map: &'a Option<Map>) -> Option<FoundMap<'a>> {
        let map = map.as_ref()?;
        let tiles = if texture::may_be_tiled(&map.paths[0]) { self.tiles_under(index, map) } else { Vec::new() };
        let owners: Vec<&Path> = map.library.as_deref().into_iter().chain([self.model_path]).collect();
        let resolve = |path: &str| {
            let is_embedded = !map.embedded.is_empty() && path == map.paths[0];
            is_embedded.then(|| Ok(ImageSource::Embedded(map.embedded.to_vec())))
        };
        let reference = Reference { owners: &owners, paths: &map.paths, tiles: &tiles, resolve: &resolve };
        let key = (map.library.clone(), map.paths.clone(), tiles.clone());
        let found = self.pictures.entry(key).or_insert_with(|| self.finder.find(reference)).clone();
        Some(FoundMap { map, found })
    }

    /// Returns the UDIM tiles that hold the centres of a material's faces.
    fn tiles_under(&self, index: usize, map: &Map) -> Vec<Tile> {
        let mut tiles = BTreeSet::new();
        for (mesh, part) in self.parts_with(index) {
            let uvs = uv_set(mesh, uv_set_name(&self.surfaces[index]));
            if !uvs.exists {
                continue;
            }
            for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]) {
                let corners = (face.index_begin..face.index_begin + face.num_indices).map(|at| uvs[at as usize]);
                let sum: Vec2 = corners.map(|uv| Vec2::new(uv.x as f32, uv.y as f32)).sum();
                tiles.extend(Tile::at(map.picture_from_st.transform_point2(sum / face.num_indices as f32)));
            }
        }
        tiles.into_iter().collect()
    }

    /// Returns the parts of meshes that have a material.
    fn parts_with(&self, index: usize) -> impl Iterator<Item = (&'a ufbx::Mesh, &'a ufbx::MeshPart)> + use<'a> {
        let meshes = self.scene.nodes.iter().filter_map(|node| Some((node, &**node.mesh.as_ref()?)));
        meshes.flat_map(move |(node, mesh)| {
            let parts = mesh.material_parts.iter().filter(move |part| material_index(node, part) == Some(index));
            parts.map(move |part| (mesh, part))
        })
    }
}

impl FoundMap<'_> {
    fn placement(&self) -> Affine2 {
        self.found.atlas_from_st.unwrap_or_default() * self.map.picture_from_st
    }

    fn channel(&self, component: usize, is_srgb: bool) -> PictureChannel {
        let Map { scale, bias, .. } = *self.map;
        PictureChannel { picture: self.found.picture.clone(), component, is_srgb, scale, bias }
    }

    fn rgb(&self, is_srgb: bool) -> [Option<PictureChannel>; 4] {
        std::array::from_fn(|component| (component != ALPHA).then(|| self.channel(component, is_srgb)))
    }

    /// Opacity is a picture's alpha, or its brightness if it has no alpha. A colour map with no alpha is opaque.
    fn opacity(&self, color_map: Option<&Self>) -> Option<PictureChannel> {
        let component = match self.map.component {
            Some(chosen) => chosen,
            None if self.found.picture.has_alpha() => ALPHA,
            None if color_map.is_some_and(|color| color.found.picture == self.found.picture) => return None,
            None => GREEN,
        };
        Some(self.channel(component, false))
    }
}

fn material_index(node: &ufbx::Node, part: &ufbx::MeshPart) -> Option<usize> {
    node.materials.get(part.index as usize).map(|material| material.element.typed_id as usize)
}

/// All of a material's maps use the UV set of its colour map, or else of its opacity map.
fn uv_set_name<'a>(surface: &Surface<'a>) -> &'a str {
    surface.color_map.as_ref().or(surface.opacity_map.as_ref()).map_or("", |map| map.uv_set)
}

/// Returns the UV set with a name, or else the mesh's first.
fn uv_set<'m>(mesh: &'m ufbx::Mesh, name: &str) -> &'m ufbx::VertexVec2 {
    mesh.uv_sets.iter().find(|set| &*set.name == name).map_or(&mesh.vertex_uv, |set| &set.vertex_uv)
}
