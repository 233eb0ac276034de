//! Lays out the shadow map. It has a layer for each cascade of the key light, and one for each other light that casts.

mod fit;
mod floor;
mod space;

pub use fit::{MAX_CASCADES, ShadowLayer, TERMINATOR_LIFT};
pub use floor::FloorShadow;
pub use space::{Slab, ViewSpace, Window};

use super::raster_view::RasterView;
use super::sight::Sight;
use crate::base::math::Aabb;
use crate::render::draw::{DrawList, Lamp, MeshDraw, Quality, ShadingModel};
use fit::{Fit, MeshBox, ShadowLight, has_pale_shadows};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, vec2};
use rayon::prelude::*;
use space::LightSpace;

/// The fit sees a mesh as one box for each cell of a grid, so that a close-up gets a map of the head alone. A cell on a
/// flat mesh holds about this many triangles.
const CLUSTER_TRIANGLES: usize = 32;
const MAX_CELLS_ALONG: usize = 24;
/// With more triangles in the list, each mesh is one box. Finding the cells' boxes would cost more than they save.
const MAX_CLUSTERED_TRIANGLES: usize = 400_000;
/// The default lights' pale shadows get a filter of this many texels a side. Dark ones would show its steps, and get more.
const NARROW_FILTER: u8 = 3;
const WIDE_FILTER: u8 = 5;
/// Parallel rays that are lower than this sine, 8 degrees, cast no shadow on the floor. It would run off it.
const MIN_FLOOR_SHADOW_SINE: f32 = 0.139;

/// Which shadows the meshes' shaders look up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShadowLookups {
    pub key: KeyShadow,
    /// Bit n is set if lamp n has a layer of its own.
    pub lamps: u8,
    /// The filter is this many texels wide.
    pub filter_taps: u8,
}

/// The numbers are those of `KEY_SHADOW` in `wgsl/shadows.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum KeyShadow {
    /// The key light casts no shadow, or it is a spot light, which has its bit in `ShadowLookups::lamps`.
    #[default]
    None = 0,
    OneLayer = 1,
    Cascades = 2,
}

pub struct ShadowLayout {
    /// The key light's cascades come first.
    pub layers: Vec<ShadowLayer>,
    pub view: ViewSpace,
}

impl ShadowLayout {
    /// `size` is the picture's, with supersampling.
    pub fn new(list: &DrawList, size: UVec2, sight: Sight, shows_floor: bool) -> Self {
        let view = ViewSpace::new(&list.view, size, sight);
        let has_clusters =
            list.meshes.iter().map(|mesh| mesh.mesh.triangles().len()).sum::<usize>() <= MAX_CLUSTERED_TRIANGLES;
        let boxes_of = |mesh| own_boxes(mesh, has_clusters).into_iter().map(|own| mesh_box(list, &view, mesh, own));
        let meshes: Vec<MeshBox> = list.meshes.par_iter().flat_map_iter(boxes_of).collect();
        let mut layers = Vec::new();
        if meshes.iter().any(|mesh| mesh.casts) {
            for light in lights(list, &meshes, shows_floor) {
                Fit::new(list, &view, &meshes, &light).add_layers(&mut layers);
            }
        }
        Self { layers, view }
    }

    pub fn cascades(&self) -> &[ShadowLayer] {
        &self.layers[..self.layers.iter().take_while(|layer| layer.is_cascade()).count()]
    }

    pub fn lookups(&self, list: &DrawList) -> ShadowLookups {
        let key = match self.cascades().len() {
            0 => KeyShadow::None,
            1 => KeyShadow::OneLayer,
            _ => KeyShadow::Cascades,
        };
        let others = &self.layers[self.cascades().len()..];
        ShadowLookups {
            key,
            lamps: others.iter().fold(0, |bits, layer| bits | 1 << layer.lamp),
            filter_taps: if has_pale_shadows(list) || list.quality == Quality::Draft {
                NARROW_FILTER
            } else {
                WIDE_FILTER
            },
        }
    }
}

impl ShadowLayer {
    pub fn texel_from_point(&self) -> Mat4 {
        self.grid.texel_from_light() * self.light.light_from_point
    }

    pub fn raster_view(&self) -> RasterView {
        RasterView { pixel_from_point: self.texel_from_point(), size: self.grid.size }
    }

    /// Gives the texels that the receivers among some points can read.
    pub fn texels_read_by(&self, points: impl Iterator<Item = Vec3>) -> Window {
        let Window { min, max } = self.light.window(points);
        let texel_at = |across| (across - self.grid.corner) / self.grid.texel;
        Window { min: texel_at(min), max: texel_at(max) }.grown(self.reach)
    }

    pub fn is_cascade(&self) -> bool {
        self.lamp == 0 && self.light.position.is_none()
    }
}

/// Gives boxes in a mesh's own space that together hold it.
fn own_boxes(mesh: &MeshDraw, has_clusters: bool) -> Vec<Aabb> {
    let bounds = mesh.vertices.bounds;
    let triangles = mesh.mesh.triangles();
    let cells_along = (triangles.len() / CLUSTER_TRIANGLES).isqrt().min(MAX_CELLS_ALONG) as f32;
    let cells_per_unit = cells_along / bounds.size().max_element();
    if !has_clusters || cells_along < 2.0 || !cells_per_unit.is_normal() {
        return vec![bounds];
    }
    let cell_at = |position: Vec3| ((position - bounds.min) * cells_per_unit).as_uvec3();
    let last = cell_at(bounds.max);
    let mut boxes = vec![Aabb::EMPTY; (last + 1).element_product() as usize];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| mesh.vertices.positions[vertex as usize]);
        let cell = cell_at(a).min(last);
        let cluster = &mut boxes[(cell.x + (last.x + 1) * (cell.y + (last.y + 1) * cell.z)) as usize];
        *cluster = cluster.with(a).with(b).with(c);
    }
    boxes.retain(|cluster| !cluster.is_empty());
    boxes
}

fn mesh_box(list: &DrawList, view: &ViewSpace, mesh: &MeshDraw, own_box: Aabb) -> MeshBox {
    let point_from_vertices = list.point_from_vertices(mesh);
    let mut corners = [Vec3::ZERO; 8];
    for (corner, own) in corners.iter_mut().zip(own_box.corners()) {
        *corner = point_from_vertices.transform_point3(own);
    }
    let is_finite = corners.iter().all(|corner| corner.is_finite());
    let is_lit = match mesh.shading_model {
        ShadingModel::Studio | ShadingModel::Physical => !mesh.material.unlit,
        ShadingModel::Clay => true,
        ShadingModel::Silhouette | ShadingModel::Normals => false,
    };
    MeshBox {
        corners,
        bounds: view.bounds(corners),
        casts: is_finite && mesh.casts_shadow,
        receives: is_finite && is_lit,
    }
}

/// Gives the lights that cast shadows, the key light first.
fn lights(list: &DrawList, meshes: &[MeshBox], shows_floor: bool) -> Vec<ShadowLight> {
    let lighting = &list.lighting;
    let camera = list.view.position();
    let key = Lamp { position: None, back: lighting.to_key, color: Vec3::ONE, cone: None, casts_shadow: true };
    let lamps = if lighting.lamps.is_empty() { std::slice::from_ref(&key) } else { &lighting.lamps[..] };
    let casting = lamps.iter().enumerate().filter(|(_, lamp)| lighting.casts_shadows && lamp.casts_shadow);
    let casters = meshes.iter().filter(|mesh| mesh.casts).flat_map(|mesh| mesh.corners);
    let subject = casters.clone().sum::<Vec3>() / casters.clone().count() as f32;
    let brightness = |lamp: &Lamp| {
        let falloff = lamp.position.map_or(1.0, |position| (position - camera).distance_squared(subject));
        lamp.color.element_sum() / falloff.max(f32::EPSILON)
    };
    let total_brightness: f32 = casting.clone().map(|(_, lamp)| brightness(lamp)).sum();

    let light = |(index, lamp): (usize, &Lamp)| {
        let space = match (lamp.position, lamp.cone) {
            (Some(position), Some(_)) => LightSpace::perspective(position - camera, lamp.back, lighting.subject_size),
            _ => LightSpace::parallel(lamp.back, camera, casters.clone(), lighting.subject_size),
        };
        ShadowLight {
            space,
            lamp: index,
            may_cascade: index == 0 && space.position.is_none(),
            floor: if shows_floor { lit_floor(list, &space) } else { Vec::new() },
            cone: lamp.cone_cosines(),
            strength: if total_brightness > 0.0 { brightness(lamp) / total_brightness } else { 0.0 },
        }
    };
    casting.map(light).collect()
}

/// Gives the floor's square as points, or nothing if the light is too low to cast shadows on it.
fn lit_floor(list: &DrawList, light: &LightSpace) -> Vec<Vec3> {
    let Some(floor) = list.floor else { return Vec::new() };
    let camera = list.view.position();
    let height = floor.height - camera.y;
    let is_high_enough = light.position.map_or(light.to_light.y >= MIN_FLOOR_SHADOW_SINE, |lamp| lamp.y > height);
    if !is_high_enough {
        return Vec::new();
    }
    let corner = |side: Vec2| {
        let position = floor.center - camera.xz() + side * floor.radius;
        Vec3::new(position.x, height, position.y)
    };
    [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)].map(corner).into()
}
