//! Scales sizes that are given for a 1080p picture to other pictures.

const REFERENCE_PIXELS: f32 = 1920.0 * 1080.0;
/// Lines and text shrink no further than this, because they would become too thin to read.
const MIN_PIXEL_SCALE: f32 = 0.5;

/// Gives a picture's size relative to 1080p, as the square root of the ratio of their areas.
pub fn picture_ratio([width, height]: [u32; 2]) -> f32 {
    (width as f32 * height as f32 / REFERENCE_PIXELS).sqrt()
}

/// Gives the factor on the sizes of lines and text.
pub fn pixel_scale(size: [u32; 2]) -> f32 {
    picture_ratio(size).max(MIN_PIXEL_SCALE)
}
