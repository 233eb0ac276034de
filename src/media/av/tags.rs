//! Reads what a movie says about how to show its frames: their orientation, pixel aspect and colours.

use super::scaler::Ycbcr;
use crate::base::diagnostic::{Warning, WarningKind, Warnings};
use crate::model::picture::foreign_color_warning;
use ffmpeg::color::{Primaries, Range, Space, TransferCharacteristic as Transfer};
use ffmpeg::format::stream::Stream;
use ffmpeg::{ffi, frame, packet};
use ffmpeg_next as ffmpeg;
use image::metadata::Orientation;

/// Players assume BT.709 for an untagged movie that is as wide as 720p or taller than PAL, and BT.601 otherwise.
const MIN_HD_WIDTH: u32 = 1280;
const MAX_SD_HEIGHT: u32 = 576;

/// Phones store the picture as the sensor saw it, with a 3x3 display matrix that turns or mirrors it. The matrix is
/// in the container, or else with the first frame.
pub fn orientation(stream: &Stream, first_frame: &frame::Video, warnings: &mut Warnings) -> Orientation {
    let in_container = stream.side_data().find(|data| data.kind() == packet::side_data::Type::DisplayMatrix);
    let in_frame = first_frame.side_data(frame::side_data::Type::DisplayMatrix);
    let matrix = match (&in_container, &in_frame) {
        (Some(matrix), _) => matrix.data(),
        (None, Some(matrix)) => matrix.data(),
        (None, None) => return Orientation::NoTransforms,
    };
    let entries: Vec<i32> = matrix.as_chunks().0.iter().map(|&entry| i32::from_ne_bytes(entry)).collect();
    // The point (x, y) goes to (ax + cy, bx + dy), with y down (libavutil/display.h).
    let [a, b, _, c, d, ..] = entries[..] else { return Orientation::NoTransforms };
    match [a, b, c, d].map(i32::signum) {
        [1, 0, 0, 1] | [0, 0, 0, 0] => Orientation::NoTransforms,
        [-1, 0, 0, 1] => Orientation::FlipHorizontal,
        [1, 0, 0, -1] => Orientation::FlipVertical,
        [-1, 0, 0, -1] => Orientation::Rotate180,
        [0, 1, -1, 0] => Orientation::Rotate90,
        [0, -1, 1, 0] => Orientation::Rotate270,
        [0, 1, 1, 0] => Orientation::Rotate90FlipH,
        [0, -1, -1, 0] => Orientation::Rotate270FlipH,
        _ => {
            warnings.push(Warning::new(
                WarningKind::UnreadPictureTag,
                "the plate's display matrix is not a turn by right angles, so it is ignored",
            ));
            Orientation::NoTransforms
        }
    }
}

/// A pixel's width over its height. As in players, the container's value comes before the codec's.
pub fn pixel_aspect(stream: &Stream, frame: &frame::Video) -> f64 {
    // SAFETY: the pointer is valid for as long as `stream` is borrowed.
    let in_container = ffmpeg::Rational::from(unsafe { (*stream.as_ptr()).sample_aspect_ratio });
    let stated = [in_container, frame.aspect_ratio()].map(f64::from);
    stated.into_iter().find(|&aspect| aspect.is_normal() && aspect > 0.0).unwrap_or(1.0)
}

pub fn ycbcr(frame: &frame::Video) -> Ycbcr {
    let is_hd = frame.width() >= MIN_HD_WIDTH || frame.height() > MAX_SD_HEIGHT;
    let untagged = if is_hd { ffi::SWS_CS_ITU709 } else { ffi::SWS_CS_ITU601 };
    Ycbcr {
        matrix: tagged_matrix(frame).unwrap_or(untagged),
        is_full_range: frame.color_range() == Range::JPEG,
        siting: frame.chroma_location(),
    }
}

/// The `SWS_CS_` constant that is nearest to the frame's tag.
fn tagged_matrix(frame: &frame::Video) -> Option<i32> {
    match (frame.color_space(), frame.color_primaries()) {
        (Space::BT709, _) | (Space::ChromaDerivedNCL, Primaries::BT709) => Some(ffi::SWS_CS_ITU709),
        (Space::BT470BG | Space::SMPTE170M, _) => Some(ffi::SWS_CS_ITU601),
        (Space::FCC, _) => Some(ffi::SWS_CS_FCC),
        (Space::SMPTE240M, _) => Some(ffi::SWS_CS_SMPTE240M),
        (Space::BT2020NCL | Space::BT2020CL, _) | (Space::ChromaDerivedNCL, Primaries::BT2020) => {
            Some(ffi::SWS_CS_BT2020)
        }
        _ => None,
    }
}

/// Warns if the frame's colours would look wrong as sRGB. Those of SD and HD television are close enough.
pub fn warn_of_foreign_color(frame: &frame::Video, warnings: &mut Warnings) {
    let mut foreign = Vec::new();
    let transfer = match frame.color_transfer_characteristic() {
        Transfer::SMPTE2084 => Some("the PQ transfer of HDR"),
        Transfer::ARIB_STD_B67 => Some("the HLG transfer of HDR"),
        Transfer::Linear => Some("a linear transfer"),
        Transfer::Log | Transfer::LogSqrt => Some("a log transfer"),
        Transfer::SMPTE428 => Some("the transfer of digital cinema"),
        _ => None,
    };
    foreign.extend(transfer.map(str::to_owned));
    match frame.color_primaries() {
        Primaries::Unspecified | Primaries::Reserved | Primaries::Reserved0 => {}
        Primaries::BT709 | Primaries::BT470BG | Primaries::SMPTE170M | Primaries::SMPTE240M => {}
        other => foreign.push(format!("{} primaries", other.name().unwrap_or("other"))),
    }
    let space = frame.color_space();
    let needs_no_matrix = matches!(space, Space::Unspecified | Space::Reserved | Space::RGB);
    if space == Space::BT2020CL || (tagged_matrix(frame).is_none() && !needs_no_matrix) {
        foreign.push(format!("the {} matrix", space.name().unwrap_or("unknown")));
    }
    if !foreign.is_empty() {
        warnings.push(foreign_color_warning(&foreign.join(" and ")));
    }
}
