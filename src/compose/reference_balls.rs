//! The grey ball and the chrome ball that show a turntable's lighting.

use crate::base::color::Color;
use crate::eval::Shot;
use crate::import::builtin;
use crate::model::{CameraView, Material, Mesh, Physical, Projection};
use crate::render::draw::{DrawList, Lighting, MeshDraw, ShadingModel};
use glam::{Affine3A, Vec2, Vec3, Vec3A};
use std::sync::{Arc, LazyLock};

/// The balls stand at the turntable's centre. They are small against the subject, so that both get the same light.
const RADIUS_PER_SUBJECT_SIZE: f32 = 0.02;
/// Half the side of the square round each ball, in radii.
const HALF_CELL: f32 = 1.1;
/// The camera's distance, in radii.
const CAMERA_DISTANCE: f32 = 4.0;
/// The panel's shorter side is this many times the inset's height.
const INSETS_PER_PANEL: u32 = 7;

/// An 18% grey matte ball and a chrome one.
static BALLS: LazyLock<[Arc<Mesh>; 2]> = LazyLock::new(|| {
    let ball = |grey: f32, physical: Physical| {
        Arc::new(builtin::sphere(Arc::new(Material { physical, ..Material::plain(Vec3::splat(grey).extend(1.0)) })))
    };
    [
        ball(0.18, Physical { metallic: 0.0, roughness: 0.9, ..Physical::default() }),
        ball(0.92, Physical { metallic: 1.0, roughness: 0.0, ..Physical::default() }),
    ]
});

/// Builds an inset that shows the balls from the same direction as `main`, and under its lights.
pub fn reference_balls(shot: &Shot, main: &DrawList) -> DrawList {
    let center = shot.staging.turn_center;
    let radius = RADIUS_PER_SUBJECT_SIZE * shot.staging.subject_size;
    let camera_axes = main.view.world_from_camera.matrix3;
    let ball = |(mesh, offset): (&Arc<Mesh>, f32)| {
        let position = center + Vec3::from(camera_axes.x_axis) * offset * radius;
        let placed = Affine3A::from_translation(position) * Affine3A::from_scale(Vec3::splat(radius));
        MeshDraw { shading_model: ShadingModel::Physical, ..MeshDraw::new(mesh.clone(), mesh.vertices.clone(), placed) }
    };
    let camera_position = Vec3A::from(center) + camera_axes.z_axis * CAMERA_DISTANCE * radius;
    let half_extent = Vec2::new(2.0 * HALF_CELL, HALF_CELL) * radius;
    let height = (main.size[0].min(main.size[1]) / INSETS_PER_PANEL).max(1);
    DrawList {
        size: [2 * height, height],
        view: CameraView {
            world_from_camera: Affine3A { matrix3: camera_axes, translation: camera_position },
            projection: Projection { half_extent, center: Vec2::ZERO, orthographic: true },
        },
        background: Color::TRANSPARENT,
        floor: None,
        lighting: Lighting { casts_shadows: false, occlusion: None, ..main.lighting.clone() },
        quality: main.quality,
        meshes: BALLS.iter().zip([-HALF_CELL, HALF_CELL]).map(ball).collect(),
        shapes: Vec::new(),
    }
}
