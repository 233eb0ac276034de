//! Writes frames as OpenEXR. Colours are stored linear and premultiplied, as is the format's convention.

use crate::base::color::linear_from_srgb;
use crate::base::display::{DisplayTag, Primaries};
use crate::model::picture::{FloatPixel, LinearPicture, Raster, Stamp};
use exr::meta::attribute::{AttributeValue, Chromaticities};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, Layer, LayerAttributes, Text, Vec2, WritableImage};
use half::f16;
use std::io::{self, Write};

const COMPONENTS: [&str; 4] = ["R", "G", "B", "A"];
const ALPHA: usize = 3;
const OVERLAY_LAYER: &str = "overlay";
/// The Color Interop Forum's name for scene-linear Rec.709.
const LIGHT_INTEROP_ID: &str = "lin_rec709_scene";

type Channel = AnyChannel<FlatSamples>;

/// Writes the picture that a display shows, with the sRGB curve taken off.
pub fn write_shown(
    picture: &Raster<FloatPixel>,
    has_alpha: bool,
    has_depth: bool,
    stamp: Stamp,
    display: DisplayTag,
    out: &mut dyn Write,
) -> io::Result<()> {
    let pixels = &picture.pixels;
    let mut channels = color_channels("", has_alpha, pixels, |pixel, index| linear_component(pixel.color, index));
    if has_depth {
        channels.push(AnyChannel::new("Z", FlatSamples::F32(pixels.iter().map(|pixel| pixel.depth).collect())));
    }
    let mut image = image(picture.size, channels, stamp);
    // A file that states no primaries has those of Rec.709.
    if display.primaries != Primaries::Bt709 {
        image.attributes.chromaticities = Some(chromaticities(display.primaries));
    }
    write(&image, out)
}

/// Writes the light as the main layer, and the overlays as a layer of their own.
pub fn write_linear(
    picture: &LinearPicture,
    has_alpha: bool,
    has_depth: bool,
    stamp: Stamp,
    out: &mut dyn Write,
) -> io::Result<()> {
    let largest = f16::MAX.to_f32();
    let mut channels =
        color_channels("", has_alpha, &picture.light.pixels, |light, index| light[index].clamp(-largest, largest));
    let overlay_component = |pixel: &[u8; 4], index| linear_component(pixel.map(|byte| f32::from(byte) / 255.0), index);
    channels.extend(color_channels(&format!("{OVERLAY_LAYER}."), true, &picture.overlay.pixels, overlay_component));
    if has_depth {
        channels.push(AnyChannel::new("Z", FlatSamples::F32(picture.distances.pixels.clone())));
    }
    let mut image = image(picture.light.size, channels, stamp);
    image.attributes.chromaticities = Some(chromaticities(Primaries::Bt709));
    image.layer_data.attributes.other.insert("colorInteropID".into(), AttributeValue::Text(LIGHT_INTEROP_ID.into()));
    write(&image, out)
}

/// Gives one premultiplied component of an sRGB colour that has straight alpha.
fn linear_component(color: [f32; 4], index: usize) -> f32 {
    if index == ALPHA { color[ALPHA] } else { color[ALPHA] * linear_from_srgb(color[index]) }
}

fn color_channels<P>(
    prefix: &str,
    has_alpha: bool,
    pixels: &[P],
    component: impl Fn(&P, usize) -> f32,
) -> Vec<Channel> {
    let channel = |index: usize| {
        let samples = pixels.iter().map(|pixel| f16::from_f32(component(pixel, index)));
        AnyChannel::new(format!("{prefix}{}", COMPONENTS[index]).as_str(), FlatSamples::F16(samples.collect()))
    };
    (0..ALPHA + usize::from(has_alpha)).map(channel).collect()
}

fn chromaticities(primaries: Primaries) -> Chromaticities {
    let [red, green, blue, white] = primaries.chromaticities().map(|[x, y]| Vec2(x, y));
    Chromaticities { red, green, blue, white }
}

fn image(size: [u32; 2], channels: Vec<Channel>, stamp: Stamp) -> Image<Layer<AnyChannels<FlatSamples>>> {
    let attributes = LayerAttributes { comments: Text::new_or_none(stamp.to_string()), ..LayerAttributes::default() };
    let size = (size[0] as usize, size[1] as usize);
    Image::from_layer(Layer::new(
        size,
        attributes,
        exr::image::Encoding::SMALL_LOSSLESS,
        AnyChannels::sort(channels.into()),
    ))
}

fn write(image: &Image<Layer<AnyChannels<FlatSamples>>>, out: &mut dyn Write) -> io::Result<()> {
    // The encoder seeks, which `out` cannot do.
    let mut file = io::Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut file).map_err(io::Error::other)?;
    out.write_all(file.get_ref())
}
