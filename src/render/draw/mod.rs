//! The draw list: all that the renderer is told about a frame. It knows no skeleton and no time.

mod canvas;
mod environment;
mod lighting;
mod sheet;

pub use canvas::{Canvas, Marker, Pen, Shape, ShapeKind};

pub use environment::Environment;
pub use lighting::{Lamp, Lighting, MOST_LAMPS};
pub use sheet::{Label, Mark, Panel, Setting, Sheet};

use crate::base::color::Color;
use crate::model::{CameraView, Material, Mesh, Vertices};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use std::sync::Arc;

pub struct DrawList {
    pub size: [u32; 2],
    pub view: CameraView,
    pub background: Color,
    pub floor: Option<Floor>,
    pub lighting: Lighting,
    pub quality: Quality,
    /// Triangle meshes only: lines and points are shapes.
    pub meshes: Vec<MeshDraw>,
    /// Drawn over the meshes, in order.
    pub shapes: Vec<Shape>,
}

impl DrawList {
    /// The same picture, with the whole world moved rigidly. The renderer's floor is level, so a slope is drawn this way.
    pub fn move_world(&mut self, change: Affine3A) {
        self.view.world_from_camera = change * self.view.world_from_camera;
        self.meshes.iter_mut().for_each(|mesh| mesh.world_from_vertices = change * mesh.world_from_vertices);
        for lamp in &mut self.lighting.lamps {
            (lamp.position, lamp.back) =
                (lamp.position.map(|position| change.transform_point3(position)), change.transform_vector3(lamp.back));
        }
    }

    /// A canvas's shapes on a plain background.
    pub fn flat(size: [u32; 2], background: Color, canvas: Canvas) -> Self {
        Self {
            size,
            view: canvas.view,
            background,
            floor: None,
            lighting: Lighting::plain(Vec3::Y, 1.0),
            quality: Quality::Normal,
            meshes: Vec::new(),
            shapes: canvas.shapes,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub height: f32,
    /// It fades out from this X and Z, and is gone at `radius`.
    pub center: Vec2,
    pub radius: f32,
    /// Metres between the strong lines; `None` for no grid.
    pub grid_spacing: Option<f32>,
}

/// How much work a picture gets.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    /// Meshes are not anti-aliased, and shadows are coarser.
    Draft,
    /// Four samples of coverage a pixel.
    #[default]
    Normal,
    /// Drawn at twice the size and scaled down. H.264 and H.265 take their slow preset.
    High,
}

/// How a mesh answers the light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Finish {
    /// Its base colour under the studio's three lights.
    #[default]
    Studio,
    /// The same in one matte colour. Only the material's alpha is kept, here and in the next two.
    Clay,
    /// Black or white, whichever stands out from the background.
    Silhouette,
    /// The normal in the camera's axes, as a colour.
    Normals,
    Physical,
}

#[derive(Clone)]
pub struct MeshDraw {
    pub mesh: Arc<Mesh>,
    /// In place of the mesh's own.
    pub vertices: Arc<Vertices>,
    pub material: Arc<Material>,
    pub paint: Option<Arc<Paint>>,
    pub finish: Finish,
    /// Its polygons' edges are drawn on it.
    pub is_wired: bool,
    pub world_from_vertices: Affine3A,
    /// Seen from outside in the world, its triangles run clockwise.
    pub clockwise: bool,
    /// What lies under the floor shows through it only faintly.
    pub sinks_into_floor: bool,
}

/// A value for each vertex, in place of a mesh's own texture coordinates and colours.
pub enum Paint {
    Uvs(Vec<Vec2>),
    /// Linear.
    Colors(Vec<Vec4>),
    /// Places in a solid checker of unit cells.
    Checker(Vec<Vec4>),
}

impl MeshDraw {
    /// A mesh as its model has it.
    pub fn new(mesh: Arc<Mesh>, vertices: Arc<Vertices>, world_from_vertices: Affine3A) -> Self {
        Self {
            material: mesh.material.clone(),
            mesh,
            vertices,
            paint: None,
            finish: Finish::Studio,
            is_wired: false,
            world_from_vertices,
            clockwise: false,
            sinks_into_floor: true,
        }
    }

    /// Points in the world whose convex hull holds the mesh.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.vertices.bounds.corners().map(|corner| self.world_from_vertices.transform_point3(corner))
    }
}

/// Pixels of a picture for one of a 1080p picture.
pub fn picture_ratio([width, height]: [u32; 2]) -> f32 {
    (width as f32 * height as f32 / (1920.0 * 1080.0)).sqrt()
}

/// What lines and text are scaled by. Below half size, they would thin out to nothing.
pub fn pixel_scale(size: [u32; 2]) -> f32 {
    picture_ratio(size).max(0.5)
}
