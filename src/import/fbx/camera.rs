//! Converts FBX cameras, with their film backs and their keyed lenses.

use super::take::{Take, changes};
use super::values::{number, principal};
use crate::base::diagnostic::{Result, ensure};
use crate::model::{FilmFit, Lens, LensAnimation, ModelCamera};
use glam::{Mat3, Quat, Vec2, Vec3};

const MILLIMETRES_PER_INCH: f32 = 25.4;
/// A focal length or film back outside this range would make the projection overflow.
const USABLE_LENGTHS: std::ops::Range<f32> = 1e-6..1e9;
const LENS_PROPERTIES: [&str; 8] = [
    "FocalLength",
    "FieldOfView",
    "FieldOfViewX",
    "FilmWidth",
    "FilmHeight",
    "FilmOffsetX",
    "FilmOffsetY",
    "OrthoZoom",
];

/// Each camera with its node, in the order of `Model::cameras`.
pub fn all(scene: &ufbx::Scene) -> impl Iterator<Item = (&ufbx::Node, &ufbx::Camera)> {
    scene.nodes.iter().filter_map(|node| Some((principal(node), node.camera.as_deref()?)))
}

pub fn read_all(scene: &ufbx::Scene, node_index: &[usize]) -> Result<Vec<ModelCamera>> {
    let mut cameras = Vec::new();
    for (node, camera) in all(scene) {
        let name = node.element.name.to_string();
        let lens = read_lens(camera, scene, camera.aperture_mode, |_| None);
        check_lens(&lens, &name)?;
        cameras.push(ModelCamera {
            name,
            node: node_index[node.element.typed_id as usize],
            node_from_camera: node_from_camera(scene.metadata.mirror_axis),
            lens,
            lens_animations: Vec::new(),
        });
    }
    Ok(cameras)
}

/// An FBX camera looks down its node's +X with +Y up. Converting a left-handed file reverses one of the node's axes.
fn node_from_camera(mirror_axis: ufbx::MirrorAxis) -> Quat {
    let back = if mirror_axis == ufbx::MirrorAxis::X { Vec3::X } else { Vec3::NEG_X };
    let up = if mirror_axis == ufbx::MirrorAxis::Y { Vec3::NEG_Y } else { Vec3::Y };
    Quat::from_mat3(&Mat3::from_cols(up.cross(back), up, back))
}

/// Samples each lens that the take keys. `clip` is the take's index.
pub fn add_lens_animations(scene: &ufbx::Scene, take: &Take, clip: usize, cameras: &mut [ModelCamera]) -> Result<()> {
    for ((_, source), camera) in all(scene).zip(cameras) {
        if LENS_PROPERTIES.iter().all(|name| take.keyed(&source.element, name).next().is_none()) {
            continue;
        }
        let mode = keyed_aperture_mode(source, take);
        let times = take.sample_times()?;
        let lens_at = |&time: &f64| read_lens(source, scene, mode, |name| take.value(&source.element, name, time));
        let lenses: Vec<Lens> = times.iter().map(lens_at).collect();
        lenses.iter().try_for_each(|lens| check_lens(lens, &camera.name))?;
        let animation = LensAnimation::sampled(&camera.lens, &times, &lenses)?;
        if animation.times().next().is_some() {
            camera.lens_animations.push((clip, animation));
        }
    }
    Ok(())
}

/// The aperture mode names the property that sets the zoom. Some exporters key another one instead.
fn keyed_aperture_mode(camera: &ufbx::Camera, take: &Take) -> ufbx::ApertureMode {
    use ufbx::ApertureMode::{FocalLength, Horizontal, HorizontalAndVertical, Vertical};
    let zooms = |mode: &ufbx::ApertureMode| {
        let name = match mode {
            FocalLength => "FocalLength",
            Horizontal | Vertical => "FieldOfView",
            HorizontalAndVertical => "FieldOfViewX",
        };
        take.keyed(&camera.element, name).any(changes)
    };
    let modes = [camera.aperture_mode, FocalLength, Horizontal, HorizontalAndVertical];
    modes.into_iter().find(zooms).unwrap_or(camera.aperture_mode)
}

fn check_lens(lens: &Lens, name: &str) -> Result<()> {
    let lengths = [lens.focal_length, lens.film_back.x, lens.film_back.y];
    let is_usable = lengths.iter().all(|length| USABLE_LENGTHS.contains(length)) && lens.film_offset.is_finite();
    ensure!(is_usable, "the camera `{name}` has no usable lens or film back");
    Ok(())
}

/// `keyed` gives the value of each property that is keyed.
fn read_lens(
    camera: &ufbx::Camera,
    scene: &ufbx::Scene,
    mode: ufbx::ApertureMode,
    keyed: impl Fn(&str) -> Option<f32>,
) -> Lens {
    let is_from_blender = scene.metadata.exporter == ufbx::Exporter::BlenderBinary;
    let pair = |value: ufbx::Vec2| Vec2::new(value.x as f32, value.y as f32);
    let property = |name: &str| keyed(name).or_else(|| number(&camera.element, name)).unwrap_or(0.0);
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
        let film_back = if is_from_blender {
            Vec2::splat(property("OrthoZoom") / scene.settings.unit_meters as f32)
        } else {
            let rest_zoom = number(&camera.element, "OrthoZoom").unwrap_or(1.0);
            pair(camera.orthographic_size) * keyed("OrthoZoom").map_or(1.0, |zoom| zoom / rest_zoom)
        };
        return Lens { film_back, fit, orthographic: true, ..Lens::default() };
    }
    let rest_film = pair(camera.film_size_inch);
    let width = keyed("FilmWidth").unwrap_or(rest_film.x);
    let height = keyed("FilmHeight").map_or(rest_film.y, |height| height * camera.squeeze_ratio as f32);
    let film_back = Vec2::new(width, height) * MILLIMETRES_PER_INCH;
    let spanning = |side: f32, angle: &str| side / 2.0 / (property(angle).to_radians() / 2.0).tan();
    let focal_length = match mode {
        ufbx::ApertureMode::FocalLength => property("FocalLength"),
        ufbx::ApertureMode::Vertical => spanning(film_back.y, "FieldOfView"),
        ufbx::ApertureMode::Horizontal => spanning(film_back.x, "FieldOfView"),
        ufbx::ApertureMode::HorizontalAndVertical => spanning(film_back.x, "FieldOfViewX"),
    };
    let film_offset = Vec2::new(property("FilmOffsetX"), property("FilmOffsetY")) * MILLIMETRES_PER_INCH;
    Lens { focal_length, film_back, fit, film_offset, orthographic: false }
}
