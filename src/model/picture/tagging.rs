//! Tags PNG and JPEG files with the display that they were made for.

use crate::base::display::{Curve, DisplayTag};
use moxcms::{CicpProfile, ColorProfile, LocalizableString, MatrixCoefficients, ProfileText, curve_from_gamma};
use std::io::{self, Write};

/// The last two bytes of a `cICP` chunk, which say that the samples are RGB at full range.
const RGB_MATRIX: u8 = 0;
const FULL_RANGE: u8 = 1;
/// The gamma that the PNG specification gives as the stand-in for sRGB.
const SRGB_STAND_IN_GAMMA: f32 = 2.2;
/// Where an ICC profile has its year, month, day, hour, minute and second.
const ICC_DATE: std::ops::Range<usize> = 24..36;
/// Any fixed date makes the same frame give the same bytes.
const FIXED_DATE: [u16; 6] = [2000, 1, 1, 0, 0, 0];

/// Writes the header with the display's chunks. `gAMA` and `cHRM` are for the viewers that do not know `cICP`.
pub fn tag_png<W: Write>(mut encoder: png::Encoder<W>, display: DisplayTag) -> io::Result<png::Writer<W>> {
    if display == DisplayTag::SRGB {
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        return Ok(encoder.write_header()?);
    }
    let [red, green, blue, white] = display.primaries.chromaticities().map(|[x, y]| (x, y));
    encoder.set_source_chromaticities(png::SourceChromaticities::new(white, red, green, blue));
    let gamma = if display.curve == Curve::Srgb { Some(SRGB_STAND_IN_GAMMA) } else { display.curve.gamma() };
    if let Some(gamma) = gamma {
        encoder.set_source_gamma(png::ScaledFloat::new(1.0 / gamma));
    }
    let mut writer = encoder.write_header()?;
    // `cICP` wins over the other chunks, so it is left out where it cannot name the curve.
    if display.curve != Curve::Gamma26 {
        writer
            .write_chunk(png::chunk::cICP, &[display.primaries as u8, display.curve as u8, RGB_MATRIX, FULL_RANGE])?;
    }
    Ok(writer)
}

pub fn icc_profile(display: DisplayTag) -> io::Result<Vec<u8>> {
    let gamma = display.curve.gamma();
    let coded_curve = if gamma.is_some() { Curve::Srgb } else { display.curve };
    let mut profile = ColorProfile::new_srgb();
    profile.update_rgb_colorimetry_from_cicp(CicpProfile {
        color_primaries: (display.primaries as u8).try_into().map_err(io::Error::other)?,
        transfer_characteristics: (coded_curve as u8).try_into().map_err(io::Error::other)?,
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: true,
    });
    // The code of BT.709 would give the camera's curve, and not the display's.
    if let Some(gamma) = gamma {
        profile.cicp = None;
        for curve in [&mut profile.red_trc, &mut profile.green_trc, &mut profile.blue_trc] {
            *curve = Some(curve_from_gamma(gamma));
        }
    }
    let name = format!("{:?} {:?}", display.primaries, display.curve);
    profile.description = Some(ProfileText::Localizable(vec![LocalizableString::new("en".into(), "US".into(), name)]));
    let mut bytes = profile.encode().map_err(io::Error::other)?;
    bytes[ICC_DATE].copy_from_slice(FIXED_DATE.map(u16::to_be_bytes).as_flattened());
    Ok(bytes)
}
