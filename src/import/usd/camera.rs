//! Cameras and their keyed lenses.

use super::stage::{Attribute, Prim, list_at};
use super::timing::StageTiming;
use crate::base::diagnostic::{Result, ensure};
use crate::base::limits::check_numbers;
use crate::model::{Lens, ModelCamera};
use glam::Vec2;

/// Each attribute with USD's fallback.
const LENS_ATTRIBUTES: [(&str, f32); 5] = [
    ("focalLength", 50.0),
    ("horizontalAperture", 20.955),
    ("verticalAperture", 15.2908),
    ("horizontalApertureOffset", 0.0),
    ("verticalApertureOffset", 0.0),
];
/// Lens values are in tenths of the stage's unit.
const UNITS_IN_LENS_VALUE: f32 = 0.1;
/// Millimetres. This is only used to tell which unit a file's lens values are in.
const TYPICAL_FILM_WIDTH: f32 = 30.0;

pub fn read(prim: &Prim, node: usize, timing: StageTiming, meters_per_unit: f64) -> Result<ModelCamera> {
    let attributes =
        LENS_ATTRIBUTES.iter().map(|(name, _)| prim.attribute(name)).collect::<Result<Vec<Option<Attribute>>>>()?;
    let times = timing.key_times(attributes.iter().flatten(), true)?;
    let orthographic = prim.token("projection")?.as_deref() == Some("orthographic");
    let mut scale = orthographic.then_some(UNITS_IN_LENS_VALUE);
    let mut lenses = Vec::new();
    for &time in &times {
        let mut values = LENS_ATTRIBUTES.map(|(_, fallback)| fallback);
        for (value, attribute) in values.iter_mut().zip(&attributes) {
            *value = list_at(attribute, time)?.into_number().map_or(*value, |number| number as f32);
        }
        check_numbers(&values)?;
        let scale = *scale.get_or_insert_with(|| millimetres_in_value(values[1], meters_per_unit as f32));
        let [focal_length, width, height, right, up] = values.map(|value| value * scale);
        ensure!(width > 0.0 && height > 0.0, "the camera's aperture is not above zero");
        ensure!(orthographic || focal_length > 0.0, "the camera's focal length is not above zero");
        lenses.push(Lens {
            focal_length: if orthographic { Lens::default().focal_length } else { focal_length },
            film_back: Vec2::new(width, height),
            film_offset: Vec2::new(right, up),
            orthographic,
            ..Lens::default()
        });
    }
    ModelCamera::sampled(name(prim), node, &timing.seconds(&times), lenses)
}

/// Many exporters write millimetres whatever the stage's unit. The picture is the same either way, and only the focal
/// length that is reported differs.
fn millimetres_in_value(film_width: f32, meters_per_unit: f32) -> f32 {
    let by_the_rule = UNITS_IN_LENS_VALUE * meters_per_unit * 1000.0;
    let oddness = |scale: f32| (film_width * scale / TYPICAL_FILM_WIDTH).ln().abs();
    if oddness(by_the_rule) < oddness(1.0) { by_the_rule } else { 1.0 }
}

/// Users know a camera by the name of its transform: `shotCam`, not `shotCamShape`.
fn name<'a>(camera: &Prim<'a>) -> &'a str {
    match camera.parent() {
        Some(parent) if parent.type_name() == "Xform" && camera.name().contains("Shape") => parent.name(),
        _ => camera.name(),
    }
}
