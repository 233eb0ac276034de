//! Decodes the first picture of a TIFF or BigTIFF file, in strips or tiles, with its samples together or in planes.
//!
//! The `tiff` crate refuses palettes, and drops the alpha channel as Photoshop writes it. So it is only asked for the
//! samples, and their meaning (TIFF 6.0, sections 3 to 6, 16, 18 and 21) is applied here.

use super::faults::{check_size, truncated, undecodable};
use crate::base::color::to_byte;
use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::base::limits;
use glam::{Vec3, Vec4};
use image::{DynamicImage, ImageBuffer, Rgba};
use std::io::{Cursor, ErrorKind};
use tiff::TiffError;
use tiff::decoder::{BufferLayoutPreference, Decoder, DecodingResult, Limits};
use tiff::tags::{CompressionMethod, ExtraSamples, PhotometricInterpretation as Photometric, PlanarConfiguration, Tag};

const CLASSIC_SIGNATURES: [&[u8]; 2] = [b"II*\0", b"MM\0*"];
const BIG_SIGNATURES: [&[u8]; 2] = [b"II+\0", b"MM\0+"];
/// The weights of red, green and blue in luma, by ITU-R BT.601.
const LUMA: Vec3 = Vec3::new(0.299, 0.587, 0.114);
/// The stored chroma of a grey.
const NO_CHROMA: f32 = 128.0 / 255.0;

pub fn has_signature(bytes: &[u8]) -> bool {
    CLASSIC_SIGNATURES.iter().chain(&BIG_SIGNATURES).any(|signature| bytes.starts_with(signature))
}

pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let mut decoder = open(bytes)?;
    let format = Format::read(&mut decoder)?;
    let directory = decoder.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
    let relabelled = if matches!(format.colors, Colors::Grey) { None } else { labelled_grey(bytes, directory) };
    let mut samples = DecodingResult::U8(Vec::new());
    let layout = open(relabelled.as_deref().unwrap_or(bytes))?.read_image_to_buffer(&mut samples).map_err(explain)?;
    ensure!(samples.as_buffer(0).byte_len() >= layout.complete_len, "the picture is too large");
    let is_float = matches!(samples, DecodingResult::F16(_) | DecodingResult::F32(_) | DecodingResult::F64(_));
    let grid = Grid::new(&format, &layout);
    let bits = format.bits;
    Ok(match samples {
        DecodingResult::U8(samples) if bits < 8 => format.image(&grid, is_float, |at| unpack(&samples, at, bits)),
        DecodingResult::U8(samples) => format.image(&grid, is_float, |at| f32::from(samples[at]) / 255.0),
        DecodingResult::U16(samples) => format.image(&grid, is_float, |at| f32::from(samples[at]) / 65535.0),
        DecodingResult::U32(samples) => format.image(&grid, is_float, |at| samples[at] as f32 / u32::MAX as f32),
        DecodingResult::F16(samples) => format.image(&grid, is_float, |at| samples[at].to_f32()),
        DecodingResult::F32(samples) => format.image(&grid, is_float, |at| samples[at]),
        DecodingResult::F64(samples) => format.image(&grid, is_float, |at| samples[at] as f32),
        _ => bail!("TIFF samples that are signed or 64-bit integers are not supported"),
    })
}

fn open(bytes: &[u8]) -> Result<Decoder<Cursor<&[u8]>>> {
    let mut memory = Limits::default();
    memory.decoding_buffer_size = limits::FILE_BYTES.max;
    memory.intermediate_buffer_size = limits::FILE_BYTES.max;
    Ok(Decoder::new(Cursor::new(bytes)).map_err(explain)?.with_limits(memory))
}

fn explain(error: TiffError) -> Error {
    match error {
        TiffError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => truncated(),
        other => undecodable(other),
    }
}

/// Copies a file, with the picture at `directory` labelled as grey. The decoder then returns all samples unchanged.
fn labelled_grey(bytes: &[u8], directory: usize) -> Option<Vec<u8>> {
    let is_big = BIG_SIGNATURES.iter().any(|signature| bytes.starts_with(signature));
    // A directory is a count and then its entries. An entry starts with its tag, and ends with its value.
    let (count_bytes, entry_bytes, value_offset) = if is_big { (8, 20, 12) } else { (2, 12, 8) };
    let ordered = if bytes.starts_with(b"II") { u16::to_le_bytes } else { u16::to_be_bytes };
    let tag = ordered(Tag::PhotometricInterpretation.to_u16());
    let mut copy = bytes.to_vec();
    let mut entries = copy.get_mut(directory + count_bytes..)?.chunks_exact_mut(entry_bytes);
    let entry = entries.find(|entry| entry.starts_with(&tag))?;
    entry[value_offset..][..2].copy_from_slice(&ordered(Photometric::BlackIsZero.to_u16()));
    Some(copy)
}

/// Returns sample `index` of samples that are packed into bytes from the highest bit, from 0 to 1.
fn unpack(bytes: &[u8], index: usize, bits: usize) -> f32 {
    let max = (1 << bits) - 1;
    let start = index * bits;
    f32::from(bytes[start / 8] >> (8 - bits - start % 8) & max) / f32::from(max)
}

enum Colors {
    Grey,
    /// The colour of each value that a sample can have.
    Palette(Vec<Vec3>),
    Rgb,
    YCbCr,
    Cmyk,
}

impl Colors {
    fn samples(&self) -> usize {
        match self {
            Self::Grey | Self::Palette(_) => 1,
            Self::Rgb | Self::YCbCr => 3,
            Self::Cmyk => 4,
        }
    }
}

struct Format {
    size: [u32; 2],
    colors: Colors,
    bits: usize,
    /// The samples in a pixel. The first one after the colour is alpha.
    samples: usize,
    is_premultiplied: bool,
}

/// The distances between samples in the decoded buffer.
struct Grid {
    column: usize,
    row: usize,
    channel: usize,
}

impl Grid {
    fn new(format: &Format, layout: &BufferLayoutPreference) -> Self {
        let in_samples = |bytes: Option<std::num::NonZeroUsize>| bytes.map_or(0, |bytes| bytes.get() * 8 / format.bits);
        let row = in_samples(layout.row_stride);
        if layout.planes > 1 {
            Self { column: 1, row, channel: in_samples(layout.plane_stride) }
        } else {
            Self { column: format.samples, row, channel: 1 }
        }
    }
}

impl Format {
    fn read(decoder: &mut Decoder<Cursor<&[u8]>>) -> Result<Self> {
        let (width, height) = decoder.dimensions().map_err(explain)?;
        check_size(width, height)?;
        let mut values = |tag: Tag| -> Result<Vec<u16>> {
            Ok(decoder.find_tag_unsigned_vec(tag).map_err(explain)?.unwrap_or_default())
        };
        let bits = values(Tag::BitsPerSample)?.first().map_or(1, |&bits| usize::from(bits));
        ensure!(bits.is_power_of_two(), "TIFF samples of {bits} bits are not supported");
        let is_jpeg = values(Tag::Compression)? == [CompressionMethod::ModernJPEG.to_u16()];
        let colors = match values(Tag::PhotometricInterpretation)?.first().and_then(|&code| Photometric::from_u16(code))
        {
            Some(Photometric::BlackIsZero | Photometric::WhiteIsZero) => Colors::Grey,
            Some(Photometric::RGBPalette) => Colors::Palette(palette(&values(Tag::ColorMap)?, bits)?),
            Some(Photometric::RGB) => Colors::Rgb,
            Some(Photometric::CMYK) => Colors::Cmyk,
            Some(Photometric::YCbCr) if is_jpeg || values(Tag::ChromaSubsampling)? == [1, 1] => Colors::YCbCr,
            _ => bail!("this TIFF's colour model is not supported, only grey, palette, RGB, CMYK and JPEG's YCbCr"),
        };
        let samples = values(Tag::SamplesPerPixel)?.first().map_or(1, |&samples| usize::from(samples));
        ensure!(samples >= colors.samples(), "the picture has too few samples in a pixel for its colour model");
        // The decoder does not crop the last row of tiles in any plane but the first, and would panic.
        let is_planar = samples > 1 && values(Tag::PlanarConfiguration)? == [PlanarConfiguration::Planar.to_u16()];
        let tile_height = values(Tag::TileLength)?.first().map_or(1, |&rows| u32::from(rows));
        ensure!(
            !is_planar || height.is_multiple_of(tile_height),
            "a TIFF in separate planes is read only if its height is a whole number of tiles"
        );
        let is_premultiplied = values(Tag::ExtraSamples)?.first() == Some(&ExtraSamples::AssociatedAlpha.to_u16());
        Ok(Self { size: [width, height], colors, bits, samples, is_premultiplied })
    }

    /// `sample` gives the value at an index of the decoded buffer, where 1 is full brightness.
    fn image(&self, grid: &Grid, is_float: bool, sample: impl Fn(usize) -> f32) -> DynamicImage {
        let [width, height] = self.size;
        let pixel = |x: u32, y: u32| {
            let first = y as usize * grid.row + x as usize * grid.column;
            // Floating-point pictures are held premultiplied, and others are not.
            self.color(|channel| sample(first + channel * grid.channel), is_float).to_array()
        };
        let to_word = |value: f32| (value * f32::from(u16::MAX) + 0.5) as u16;
        if is_float {
            ImageBuffer::from_fn(width, height, |x, y| Rgba(pixel(x, y))).into()
        } else if self.bits > 8 {
            ImageBuffer::from_fn(width, height, |x, y| Rgba(pixel(x, y).map(to_word))).into()
        } else {
            ImageBuffer::from_fn(width, height, |x, y| Rgba(pixel(x, y).map(to_byte))).into()
        }
    }

    fn color(&self, sample: impl Fn(usize) -> f32, premultiply: bool) -> Vec4 {
        let three = || Vec3::new(sample(0), sample(1), sample(2));
        let color = match &self.colors {
            Colors::Grey => Vec3::splat(sample(0)),
            Colors::Palette(colors) => colors[(sample(0).clamp(0.0, 1.0) * (colors.len() - 1) as f32 + 0.5) as usize],
            Colors::Rgb => three(),
            Colors::YCbCr => rgb_from_ycbcr(three()),
            Colors::Cmyk => (1.0 - three()) * (1.0 - sample(3)),
        };
        let alpha = if self.samples > self.colors.samples() { sample(self.colors.samples()) } else { 1.0 };
        match (self.is_premultiplied, premultiply) {
            (true, false) if alpha > 0.0 => color / alpha,
            (false, true) => color * alpha,
            _ => color,
        }
        .extend(alpha)
    }
}

/// A colour map holds all reds, then all greens, then all blues.
fn palette(map: &[u16], bits: usize) -> Result<Vec<Vec3>> {
    ensure!(bits <= 16 && map.len() == 3 << bits, "the picture's palette is not of its stated size");
    // Some old programs store bytes here.
    let white = if map.iter().all(|&value| value <= 255) { 255.0 } else { f32::from(u16::MAX) };
    let count = 1 << bits;
    let color = |index: usize| Vec3::from([0, 1, 2].map(|channel| f32::from(map[channel * count + index]))) / white;
    Ok((0..count).map(color).collect())
}

fn rgb_from_ycbcr(stored: Vec3) -> Vec3 {
    let luma = stored.x;
    let blue = luma + (stored.y - NO_CHROMA) * 2.0 * (1.0 - LUMA.z);
    let red = luma + (stored.z - NO_CHROMA) * 2.0 * (1.0 - LUMA.x);
    Vec3::new(red, (luma - LUMA.x * red - LUMA.z * blue) / LUMA.y, blue)
}
