//! Alembic's `Camera`, as a lens over time. The layout is that of `AbcGeom::CameraSample`.

use super::property::{Compound, merged_times, numbers_or_none};
use crate::base::diagnostic::{Result, bail, ensure};
use crate::base::limits::check_numbers;
use crate::model::{FilmFit, Lens};
use glam::{Affine2, Mat3, Vec2};

/// Apertures and offsets are in centimetres, and our film backs in millimetres.
const MILLIMETRES: f32 = 10.0;

/// The times of the camera's samples, and its lens at each.
pub fn read(schema: &Compound) -> Result<(Vec<f64>, Vec<Lens>)> {
    let (core, channels) = (schema.property(".core"), schema.property(".filmBackChannels"));
    let operations = schema.property(".filmBackOps").map_or(Ok(Vec::new()), |property| property.texts())?;
    let times = merged_times(core.iter().chain(&channels));
    let lens_at = |&seconds: &f64| {
        lens(&numbers_or_none(core.as_ref(), seconds)?, &operations, &numbers_or_none(channels.as_ref(), seconds)?)
    };
    let lenses = times.iter().map(lens_at).collect::<Result<_>>()?;
    Ok((times, lenses))
}

fn lens(core: &[f32], operations: &[String], channels: &[f32]) -> Result<Lens> {
    let &[focal_length, width, right, height, up, squeeze, ..] = core else { bail!("the camera has no lens") };
    let (window, fit) = film_back_transform(operations, channels)?;
    let squeezed = Vec2::new(squeeze, 1.0) * MILLIMETRES;
    let aperture = Vec2::new(width, height) * squeezed;
    // The transform works on a window that is two units wide.
    let film_offset = Vec2::new(right, up) * squeezed + window.translation * aperture.x / 2.0;
    let film_back = aperture * Vec2::new(window.matrix2.x_axis.x, window.matrix2.y_axis.y);
    check_numbers(&[focal_length, film_back.x, film_back.y, film_offset.x, film_offset.y])?;
    ensure!(film_back.min_element().min(focal_length) > 0.0, "the camera's focal length or aperture is not above zero");
    Ok(Lens { focal_length, film_back, fit, film_offset, ..Lens::default() })
}

/// Each operation is a letter for its kind, then a hint. Maya stores its film fit as a scale for the size that it
/// rendered at. That scale is replaced by the fit that its hint names, which is right at any size.
fn film_back_transform(operations: &[String], mut channels: &[f32]) -> Result<(Affine2, FilmFit)> {
    let mut window = Affine2::IDENTITY;
    let mut fit = FilmFit::Horizontal;
    for operation in operations {
        let (kind, hint) = operation.split_at_checked(1).unwrap_or_default();
        let Some(own) = channels.split_off(..if kind == "m" { 9 } else { 2 }) else {
            bail!("the camera's film back has fewer values than its operations");
        };
        match (kind, hint) {
            (_, "filmFitHorz") => fit = FilmFit::Horizontal,
            (_, "filmFitVert") => fit = FilmFit::Vertical,
            (_, "filmFitFill") => fit = FilmFit::Fill,
            (_, "filmFitOver") => fit = FilmFit::Overscan,
            ("s", _) => window = Affine2::from_scale(Vec2::from_slice(own)) * window,
            ("m", _) => window = Affine2::from_mat3(Mat3::from_cols_slice(own)) * window,
            _ => window = Affine2::from_translation(Vec2::from_slice(own)) * window,
        }
    }
    Ok((window, fit))
}
