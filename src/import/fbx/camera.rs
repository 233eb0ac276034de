//! Converts FBX cameras, with their film backs.

use crate::base::diagnostic::{Result, ensure};
use crate::model::{FilmFit, Lens, ModelCamera};
use glam::{Quat, Vec2};

const MILLIMETRES_PER_INCH: f32 = 25.4;
/// A focal length or film back outside this range would make the projection overflow.
const USABLE_LENGTHS: std::ops::Range<f32> = 1e-6..1e9;

pub fn read_all(scene: &ufbx::Scene, node_index: &[usize]) -> Result<Vec<ModelCamera>> {
    let mut cameras = Vec::new();
    for node in &scene.nodes {
        let Some(camera) = &node.camera else { continue };
        let name = node.element.name.to_string();
        let lens = read_lens(camera, scene);
        let is_usable = [lens.focal_length, lens.film_back.x, lens.film_back.y]
            .iter()
            .all(|length| USABLE_LENGTHS.contains(length));
        ensure!(is_usable && lens.film_offset.is_finite(), "the camera `{name}` has no usable lens or film back");
        // An FBX camera looks down its node's +X.
        let node_from_camera = Quat::from_rotation_y(-std::f32::consts::FRAC_PI_2);
        cameras.push(ModelCamera {
            name,
            node: node_index[node.element.typed_id as usize],
            node_from_camera,
            lens,
            lens_animations: Vec::new(),
        });
    }
    Ok(cameras)
}

fn read_lens(camera: &ufbx::Camera, scene: &ufbx::Scene) -> Lens {
    let is_from_blender = scene.metadata.exporter == ufbx::Exporter::BlenderBinary;
    let pair = |value: ufbx::Vec2| Vec2::new(value.x as f32, value.y as f32);
    let property = |name: &str| camera.element.props.find_prop(name).map_or(0.0, |prop| prop.value_vec4.x as f32);
    let fit = match camera.gate_fit {
        // Blender writes "horizontal" whatever its sensor fit is, and that is nearly always automatic.
        _ if is_from_blender => FilmFit::Auto,
        ufbx::GateFit::Vertical => FilmFit::Vertical,
        ufbx::GateFit::Fill => FilmFit::Fill,
        ufbx::GateFit::Overscan => FilmFit::Overscan,
        _ => FilmFit::Horizontal,
    };
    if camera.projection_mode == ufbx::ProjectionMode::Orthographic {
        // Blender stores its orthographic scale in metres, where other exporters store a zoom factor.
        let ortho_scale = Vec2::splat(property("OrthoZoom") / scene.settings.unit_meters as f32);
        let film_back = if is_from_blender { ortho_scale } else { pair(camera.orthographic_size) };
        return Lens { film_back, fit, orthographic: true, ..Lens::default() };
    }
    let film_back = pair(camera.film_size_inch) * MILLIMETRES_PER_INCH;
    let focal_length = match camera.aperture_mode {
        ufbx::ApertureMode::FocalLength => camera.focal_length_mm as f32,
        ufbx::ApertureMode::Vertical => film_back.y / 2.0 / (property("FieldOfView").to_radians() / 2.0).tan(),
        _ => film_back.x / 2.0 / camera.field_of_view_tan.x as f32,
    };
    let film_offset = Vec2::new(property("FilmOffsetX"), property("FilmOffsetY")) * MILLIMETRES_PER_INCH;
    Lens { focal_length, film_back, fit, film_offset, orthographic: false }
}
