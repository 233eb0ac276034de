//! The draw list: everything that the renderer is told about one view of one frame.

use super::canvas::Canvas;
use super::lighting::Lighting;
use super::mesh::MeshDraw;
use super::shape::CanvasShape;
use crate::base::color::Color;
use crate::model::CameraView;
use glam::{Affine3A, Vec2, Vec3};

pub struct DrawList {
    pub size: [u32; 2],
    pub view: CameraView,
    pub background: Color,
    pub floor: Option<Floor>,
    pub lighting: Lighting,
    pub quality: Quality,
    /// These must be triangle meshes. Lines and points go into `shapes`.
    pub meshes: Vec<MeshDraw>,
    /// These are drawn over the meshes, in order.
    pub shapes: Vec<CanvasShape>,
}

impl DrawList {
    /// Places a mesh relative to the camera, in world axes. That keeps its precision far from the origin.
    pub fn point_from_vertices(&self, mesh: &MeshDraw) -> Affine3A {
        let Affine3A { matrix3, translation } = mesh.world_from_vertices;
        Affine3A { matrix3, translation: translation - self.view.world_from_camera.translation }
    }

    /// Moves the camera, the meshes and the lamps rigidly, but not the floor. The renderer's floor is always level,
    /// so this is how a slope is drawn.
    pub fn move_world(&mut self, change: Affine3A) {
        self.view.world_from_camera = change * self.view.world_from_camera;
        for mesh in &mut self.meshes {
            mesh.world_from_vertices = change * mesh.world_from_vertices;
        }
        for lamp in &mut self.lighting.lamps {
            lamp.position = lamp.position.map(|position| change.transform_point3(position));
            lamp.back = change.transform_vector3(lamp.back);
        }
    }

    /// Makes a list that shows only a canvas's shapes, on a plain background.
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

/// A level disc that fades into the background. Its values are in metres, in world space.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub height: f32,
    /// The X and Z at which the floor is strongest.
    pub center: Vec2,
    /// The floor has faded out at this distance from its centre.
    pub radius: f32,
    /// The distance between the major grid lines, or `None` for no grid.
    pub grid_spacing: Option<f32>,
}

/// The quality of anti-aliasing and shadows. A higher one takes longer.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    /// Meshes are not anti-aliased, and shadows are coarser.
    Draft,
    /// Meshes are anti-aliased with four samples a pixel.
    #[default]
    Normal,
    /// The picture is drawn at twice the size and scaled down, and every light casts shadows. H.264 and H.265 use their slow preset.
    High,
}
