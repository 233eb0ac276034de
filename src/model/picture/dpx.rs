//! Decodes DPX (SMPTE ST 268), the format of film scans: grey, RGB or RGBA, at 8, 10, 12 or 16 bits.

use super::faults::{check_size, truncated, undecodable};
use super::metadata::Metadata;
use crate::base::diagnostic::Result;
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer};

const BIG_ENDIAN_SIGNATURE: &[u8] = b"SDPX";
const LITTLE_ENDIAN_SIGNATURE: &[u8] = b"XPDS";

// These are the offsets of the header's fields. Those from `DESCRIPTOR` to `LINE_PADDING` are the first element's.
const DATA_OFFSET: usize = 4;
const ORIENTATION: usize = 768;
const WIDTH: usize = 772;
const HEIGHT: usize = 776;
const DESCRIPTOR: usize = 800;
const TRANSFER: usize = 801;
const BIT_DEPTH: usize = 803;
const PACKING: usize = 804;
const ENCODING: usize = 806;
const LINE_PADDING: usize = 812;
const PIXEL_ASPECT: usize = 1628;
const HEADER_BYTES: usize = 1664;

/// A field that is not set has all bits set.
const UNDEFINED: u32 = u32::MAX;

const LUMA: u8 = 6;
const RGB: u8 = 50;
const RGBA: u8 = 51;
const ABGR: u8 = 52;

/// Printing density, logarithmic and ADX. A file that says "linear" nearly always holds display values.
const LOG_TRANSFERS: [u8; 3] = [1, 3, 13];

/// Samples follow each other without unused bits.
const PACKED: u16 = 0;
/// The unused bits of each word are its lowest. In method B they are its highest.
const FILLED_METHOD_A: u16 = 1;
const FILLED_METHOD_B: u16 = 2;

/// The meaning of each orientation code, from 0.
const ORIENTATIONS: [Orientation; 8] = [
    Orientation::NoTransforms,
    Orientation::FlipHorizontal,
    Orientation::FlipVertical,
    Orientation::Rotate180,
    Orientation::Rotate90FlipH,
    Orientation::Rotate90,
    Orientation::Rotate270,
    Orientation::Rotate270FlipH,
];

/// Part of a file, read in the file's byte order. Whatever lies past its end reads as zero.
#[derive(Clone, Copy)]
struct Words<'a> {
    bytes: &'a [u8],
    is_big_endian: bool,
}

impl<'a> Words<'a> {
    fn header(bytes: &'a [u8]) -> Option<Self> {
        Some(Self { bytes: bytes.get(..HEADER_BYTES)?, is_big_endian: bytes.starts_with(BIG_ENDIAN_SIGNATURE) })
    }

    fn array<const N: usize>(self, offset: usize) -> [u8; N] {
        self.bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; N])
    }

    fn u16(self, offset: usize) -> u16 {
        let bytes = self.array(offset);
        if self.is_big_endian { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) }
    }

    fn u32(self, offset: usize) -> u32 {
        let bytes = self.array(offset);
        if self.is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
    }
}

/// How the samples of a line are stored.
#[derive(Clone, Copy)]
struct Layout {
    bits: usize,
    packing: u16,
    channels: usize,
}

impl Layout {
    fn read(header: Words) -> Result<Self> {
        let channels = match header.bytes[DESCRIPTOR] {
            LUMA => 1,
            RGB => 3,
            RGBA | ABGR => 4,
            other => return Err(undecodable(format!("its DPX descriptor is {other}, which is not grey, RGB or RGBA"))),
        };
        let bits = header.bytes[BIT_DEPTH].into();
        let packing = header.u16(PACKING);
        if !matches!((bits, packing), (8 | 16, _) | (10 | 12, PACKED | FILLED_METHOD_A | FILLED_METHOD_B)) {
            return Err(undecodable(format!("a DPX file of {bits} bits with packing {packing} is not supported")));
        }
        if ![0, u16::MAX].contains(&header.u16(ENCODING)) {
            return Err(undecodable("a run-length encoded DPX file is not supported"));
        }
        Ok(Self { bits, packing, channels })
    }

    /// The number of bytes that `count` samples take.
    fn bytes(self, count: usize) -> usize {
        match (self.bits, self.packing) {
            (8, _) => count,
            (10 | 12, PACKED) => (count * self.bits).div_ceil(32) * 4,
            (10, _) => count.div_ceil(3) * 4,
            _ => count * 2,
        }
    }

    /// Reads a line's sample at `index`, widened to 16 bits.
    fn sample(self, line: Words, index: usize) -> u16 {
        let unused_low_bits = |unused: usize| if self.packing == FILLED_METHOD_A { unused } else { 0 };
        let shifted = match (self.bits, self.packing) {
            (8, _) => line.bytes[index].into(),
            (16, _) => line.u16(2 * index).into(),
            (_, PACKED) => {
                let first_bit = index * self.bits;
                let offset = first_bit / 32 * 4;
                let two_words = u64::from(line.u32(offset + 4)) << 32 | u64::from(line.u32(offset));
                (two_words >> (first_bit % 32)) as u32
            }
            (10, _) => {
                // Colour fills a word from its highest bits, and grey from its lowest.
                let slot = if self.channels == 1 { index % 3 } else { 2 - index % 3 };
                line.u32(index / 3 * 4) >> (10 * slot + unused_low_bits(2))
            }
            _ => u32::from(line.u16(2 * index)) >> unused_low_bits(4),
        };
        let value = shifted & ((1 << self.bits) - 1);
        // The highest bits are repeated below, so that the largest value stays the largest.
        (value << (16 - self.bits) | value >> (2 * self.bits - 16)) as u16
    }
}

pub fn has_signature(bytes: &[u8]) -> bool {
    bytes.starts_with(BIG_ENDIAN_SIGNATURE) || bytes.starts_with(LITTLE_ENDIAN_SIGNATURE)
}

pub fn metadata(bytes: &[u8]) -> Option<Metadata> {
    let header = Words::header(bytes)?;
    let sides = [header.u32(PIXEL_ASPECT), header.u32(PIXEL_ASPECT + 4)];
    let has_aspect = !sides.contains(&0) && !sides.contains(&UNDEFINED);
    Some(Metadata {
        orientation: *ORIENTATIONS.get(usize::from(header.u16(ORIENTATION))).unwrap_or(&Orientation::NoTransforms),
        pixel_aspect: if has_aspect { f64::from(sides[0]) / f64::from(sides[1]) } else { 1.0 },
        foreign_color: LOG_TRANSFERS.contains(&header.bytes[TRANSFER]).then_some("a log transfer"),
        ..Metadata::default()
    })
}

/// Gives the first image element's code values, as they are stored.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let header = Words::header(bytes).ok_or_else(truncated)?;
    let layout = Layout::read(header)?;
    let [width, height] = [header.u32(WIDTH), header.u32(HEIGHT)];
    check_size(width, height)?;
    let data = bytes.get(header.u32(DATA_OFFSET) as usize..).ok_or_else(truncated)?;

    let samples_per_line = width as usize * layout.channels;
    let line_bytes = layout.bytes(samples_per_line);
    let padding = match header.u32(LINE_PADDING) {
        UNDEFINED => 0,
        padding => padding as usize,
    };
    // Each line starts on a 32-bit word. Some programs leave out the padding for that, which the file's size shows.
    let is_unpadded = data.len() == line_bytes * height as usize;
    let stride = if is_unpadded { line_bytes } else { (line_bytes + padding).next_multiple_of(4) };
    if data.len() < stride * (height as usize - 1) + line_bytes {
        return Err(truncated());
    }

    let mut samples = Vec::with_capacity(samples_per_line * height as usize);
    for bytes in data.chunks(stride).take(height as usize) {
        samples.extend((0..samples_per_line).map(|index| layout.sample(Words { bytes, ..header }, index)));
    }
    if header.bytes[DESCRIPTOR] == ABGR {
        samples.chunks_mut(4).for_each(<[u16]>::reverse);
    }
    let image = match layout.channels {
        1 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLuma16),
        3 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb16),
        _ => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba16),
    };
    image.ok_or_else(truncated)
}
