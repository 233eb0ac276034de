//! Reads a picture's metadata from the header of its file.

use super::metadata::{Metadata, OTHER_PRIMARIES, are_srgb, is_square};
use super::{dpx, openexr};
use crate::base::display::{Curve, DisplayTag, Primaries};
use image::metadata::Orientation;
use image::{ImageDecoder, ImageReader};
use moxcms::{ColorProfile, DataColorSpace};
use std::io::Cursor;

/// The XYZ colorants of sRGB profiles differ by less than this. P3's red is 0.08 from sRGB's.
const COLORANT_TOLERANCE: f64 = 0.035;

impl Metadata {
    /// A file whose header cannot be read gets the defaults. Decoding its pixels reports the fault.
    pub fn read(bytes: &[u8]) -> Self {
        let metadata = if dpx::has_signature(bytes) {
            dpx::metadata(bytes)
        } else if openexr::has_signature(bytes) {
            openexr::metadata(bytes)
        } else {
            exif_and_icc(bytes)
        };
        metadata.unwrap_or_default()
    }
}

fn exif_and_icc(bytes: &[u8]) -> Option<Metadata> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_decoder().ok()?;
    let profile = decoder.icc_profile().ok().flatten();
    let png_reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok();
    let png = png_reader.as_ref().map(png::Reader::info);
    let densities = match png {
        Some(png) => png.pixel_dims.map(|density| [density.xppu, density.yppu].map(f64::from)),
        None => jfif_densities(bytes),
    };
    let codes = png.and_then(|png| png.coding_independent_code_points);
    Some(Metadata {
        orientation: decoder.orientation().unwrap_or(Orientation::NoTransforms),
        has_unequal_densities: densities.is_some_and(|[x, y]| x * y > 0.0 && !is_square(x / y)),
        foreign_color: png.and_then(foreign_color_of_png).or_else(|| foreign_color_of_profile(&profile?)),
        display: codes.and_then(|codes| DisplayTag::from_codes(codes.color_primaries, codes.transfer_function)),
        ..Metadata::default()
    })
}

/// The pixel densities in a JPEG's JFIF segment, which comes first if there is one.
fn jfif_densities(bytes: &[u8]) -> Option<[f64; 2]> {
    let [0xFF, 0xD8, 0xFF, 0xE0, _, _, b'J', b'F', b'I', b'F', 0, _, _, _, x0, x1, y0, y1, ..] = *bytes else {
        return None;
    };
    Some([[x0, x1], [y0, y1]].map(|density| u16::from_be_bytes(density).into()))
}

fn foreign_color_of_png(png: &png::Info) -> Option<&'static str> {
    if let Some(codes) = png.coding_independent_code_points {
        if [Curve::Pq as u8, Curve::Hlg as u8].contains(&codes.transfer_function) {
            return Some("an HDR transfer");
        }
        return (codes.color_primaries != Primaries::Bt709 as u8).then_some(OTHER_PRIMARIES);
    }
    let png::SourceChromaticities { red, green, blue, white } = png.chromaticities()?;
    let chromaticities = [red, green, blue, white].map(|(x, y)| [x.into_value(), y.into_value()]);
    (!are_srgb(chromaticities)).then_some(OTHER_PRIMARIES)
}

fn foreign_color_of_profile(profile: &[u8]) -> Option<&'static str> {
    let colorants = |profile: &ColorProfile| {
        [profile.red_colorant, profile.green_colorant, profile.blue_colorant]
            .map(|xyz| glam::dvec3(xyz.x, xyz.y, xyz.z))
    };
    let profile = ColorProfile::new_from_slice(profile).ok()?;
    // Other kinds of profile have no colorants to compare.
    if profile.color_space != DataColorSpace::Rgb || !profile.is_matrix_shaper() {
        return None;
    }
    let mut pairs = colorants(&profile).into_iter().zip(colorants(&ColorProfile::new_srgb()));
    pairs.any(|(found, srgb)| !found.abs_diff_eq(srgb, COLORANT_TOLERANCE)).then_some(OTHER_PRIMARIES)
}
