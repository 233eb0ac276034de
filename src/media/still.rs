//! One frame to one file.

use super::encoding::Encoding;
use crate::base::color::linear_from_srgb;
use crate::model::picture::{FloatPixel, Picture, Pixel, Raster, Stamp};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, Layer, LayerAttributes, Text, WritableImage};
use half::f16;
use std::borrow::Cow;
use std::io::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StillFormat {
    Png,
    DeepPng,
    /// With its quality.
    Jpeg(u8),
    Exr {
        has_depth: bool,
    },
}

impl StillFormat {
    pub const EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "exr"];

    pub fn of(extension: &str, encoding: &Encoding) -> Option<Self> {
        match extension {
            "png" => Some(if encoding.is_16_bit { Self::DeepPng } else { Self::Png }),
            "jpg" | "jpeg" => Some(Self::Jpeg(encoding.jpeg_quality)),
            "exr" => Some(Self::Exr { has_depth: encoding.has_depth }),
            _ => None,
        }
    }

    pub fn is_deep(self) -> bool {
        matches!(self, Self::DeepPng | Self::Exr { .. })
    }

    /// In 8 bits.
    pub fn write(
        self,
        picture: &Picture,
        has_alpha: bool,
        stamp: Option<Stamp>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let Self::Jpeg(quality) = self else {
            return picture.write_pixels(png_encoder(out, picture.size(), has_alpha, stamp)?, has_alpha);
        };
        let (mut file, picture) =
            (Vec::new(), if has_alpha { Cow::Owned(picture.over_black()) } else { Cow::Borrowed(picture) });
        let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, quality);
        encoder
            .encode(&picture.rgb(), picture.width, picture.height, image::ExtendedColorType::Rgb8)
            .map_err(io::Error::other)?;
        // The encoder writes no comments, so one goes in after the JFIF segment, which must come first.
        let (head, rest) = file.split_at(4 + usize::from(u16::from_be_bytes([file[4], file[5]])));
        let comment = stamp
            .map(|stamp| stamp.to_string())
            .map(|text| [&[0xFF, 0xFE, 0, text.len() as u8 + 2], text.as_bytes()].concat());
        [head, &comment.unwrap_or_default(), rest].into_iter().try_for_each(|part| out.write_all(part))
    }

    pub fn write_deep(
        self,
        picture: &Raster<FloatPixel>,
        has_alpha: bool,
        stamp: Stamp,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let channels = 3 + usize::from(has_alpha);
        if let Self::Exr { has_depth } = self {
            return write_exr(picture, channels, has_depth, stamp, out);
        }
        let mut encoder = png_encoder(out, picture.size, has_alpha, Some(stamp))?;
        encoder.set_depth(png::BitDepth::Sixteen);
        let samples = picture.pixels.iter().flat_map(|pixel| &pixel.color[..channels]);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(
            &samples.flat_map(|value| ((value * 65535.0 + 0.5) as u16).to_be_bytes()).collect::<Vec<_>>(),
        )?;
        Ok(writer.finish()?)
    }
}

fn png_encoder(
    out: &mut dyn Write,
    size: [u32; 2],
    has_alpha: bool,
    stamp: Option<Stamp>,
) -> io::Result<png::Encoder<'static, &mut dyn Write>> {
    let mut encoder = Picture::png_encoder(out, size, has_alpha);
    stamp.iter().try_for_each(|stamp| encoder.add_text_chunk("Comment".into(), stamp.to_string()))?;
    Ok(encoder)
}

/// Linear and premultiplied, as the format has it.
fn write_exr(
    picture: &Raster<FloatPixel>,
    channels: usize,
    has_depth: bool,
    stamp: Stamp,
    out: &mut dyn Write,
) -> io::Result<()> {
    let color = |(index, name): (usize, &str)| {
        let value =
            |pixel: &FloatPixel| pixel.color().w * if index < 3 { linear_from_srgb(pixel.color[index]) } else { 1.0 };
        AnyChannel::new(
            name,
            FlatSamples::F16(picture.pixels.iter().map(|pixel| f16::from_f32(value(pixel))).collect()),
        )
    };
    let depth = has_depth
        .then(|| AnyChannel::new("Z", FlatSamples::F32(picture.pixels.iter().map(|pixel| pixel.depth).collect())));
    let channels = AnyChannels::sort(
        ["R", "G", "B", "A"].into_iter().enumerate().take(channels).map(color).chain(depth).collect(),
    );
    let attributes = LayerAttributes { comments: Text::new_or_none(stamp.to_string()), ..LayerAttributes::default() };
    let size = (picture.size[0] as usize, picture.size[1] as usize);
    let image = Image::from_layer(Layer::new(size, attributes, exr::image::Encoding::SMALL_LOSSLESS, channels));
    let mut file = io::Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut file).map_err(io::Error::other)?;
    out.write_all(file.get_ref())
}
