//! What a picture's file says about how to show it.

use crate::base::diagnostic::{Warning, WarningKind, Warnings};
use crate::base::display::{DisplayTag, Primaries};
use crate::base::limits;
use glam::DVec2;
use image::metadata::Orientation;
use std::fmt::Display;

/// This allows for rounding, and for primaries that were adapted to the D50 white of ICC profiles, which moves them by
/// up to 0.022. The green of P3, the nearest wider gamut, is 0.09 away.
const CHROMATICITY_TOLERANCE: f32 = 0.035;
/// Scaling a movie leaves its pixels a few thousandths off square, which nobody sees.
const SQUARE_TOLERANCE: f64 = 0.005;

pub const OTHER_PRIMARIES: &str = "primaries other than sRGB's";

pub struct Metadata {
    /// The turn that makes the stored pixels upright.
    pub orientation: Orientation,
    /// A stored pixel's width over its height, as an OpenEXR or DPX file gives it.
    pub pixel_aspect: f64,
    /// Whether a PNG or JPEG file gives two different pixel densities. FFmpeg means by them the inverse of the aspect
    /// that the standards do, so they cannot be applied.
    pub has_unequal_densities: bool,
    /// What keeps the colours from looking right as sRGB, such as "a log transfer".
    pub foreign_color: Option<&'static str>,
    /// The display that a PNG's `cICP` chunk names.
    pub display: Option<DisplayTag>,
}

impl Default for Metadata {
    fn default() -> Self {
        Self {
            orientation: Orientation::NoTransforms,
            pixel_aspect: 1.0,
            has_unequal_densities: false,
            foreign_color: None,
            display: None,
        }
    }
}

impl Metadata {
    /// Warns of what the file says about its colours or pixels, where that cannot be followed.
    pub fn warn(&self, place: impl Display, warnings: &mut Warnings) {
        if let Some(what) = self.foreign_color {
            warnings.push(foreign_color_warning(what).at(&place));
        }
        if self.has_unequal_densities {
            let warning = Warning::new(
                WarningKind::UnreadPictureTag,
                "the picture has two different pixel densities, but its pixels are shown square",
            );
            warnings.push(warning.help("if it looks squeezed, scale it to square pixels").at(&place));
        }
    }
}

/// The size of an upright picture with square pixels, when it is `width` wide. `pixel_aspect` is that of the pixels
/// before they were turned by `orientation`. A very tall picture is narrower, so that its height stays within limits.
pub fn display_size(upright_size: [u32; 2], pixel_aspect: f64, orientation: Orientation, width: u32) -> [u32; 2] {
    let mut size = DVec2::from(upright_size.map(f64::from));
    if swaps_sides(orientation) {
        size.y *= pixel_aspect;
    } else {
        size.x *= pixel_aspect;
    }
    let bounds = DVec2::new(width.into(), limits::TEXTURE_SIDE.max as f64);
    (size * (bounds / size).min_element()).round().max(DVec2::ONE).as_uvec2().into()
}

pub fn is_square(pixel_aspect: f64) -> bool {
    (pixel_aspect - 1.0).abs() <= SQUARE_TOLERANCE
}

pub fn swaps_sides(orientation: Orientation) -> bool {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH)
}

/// `what` completes "the picture has".
pub fn foreign_color_warning(what: &str) -> Warning {
    Warning::new(
        WarningKind::ForeignColor,
        format!("the picture has {what}, which is not converted, so its colours look wrong"),
    )
    .help("convert it to sRGB or BT.709. For a plate, `plate.colorspace` can name its space in a config")
}

/// `chromaticities` are those of red, green, blue and white.
pub(super) fn are_srgb(chromaticities: [[f32; 2]; 4]) -> bool {
    let mut pairs =
        chromaticities.as_flattened().iter().zip(const { &Primaries::Bt709.chromaticities() }.as_flattened());
    pairs.all(|(found, srgb)| (found - srgb).abs() <= CHROMATICITY_TOLERANCE)
}
