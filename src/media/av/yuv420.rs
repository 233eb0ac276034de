//! RGB to 8-bit 4:2:0 Y'CbCr, in BT.709 and limited range.
//!
//! This is the pixel format of H.264 and VP9, and swscale takes several times as long to make it. The loops use
//! integers only, so the compiler vectorises them and every machine gives the same bytes.

/// The luma coefficients of ITU-R BT.709-6, item 3.2.
const RED: f64 = 0.2126;
const BLUE: f64 = 0.0722;
const GREEN: f64 = 1.0 - RED - BLUE;

/// The weights have this many fractional bits, so that each fits a 16-bit multiplication.
const FRACTION_BITS: u32 = 15;
/// Limited range gives luma 219 steps from 16, and chroma 224 steps around 128.
const LUMA: [i16; 3] = fixed_point([RED, GREEN, BLUE], 219.0);
const BLUE_CHROMA: [i16; 3] = fixed_point([-RED, -GREEN, 1.0 - BLUE], 112.0 / (1.0 - BLUE));
const RED_CHROMA: [i16; 3] = fixed_point([1.0 - RED, -GREEN, -BLUE], 112.0 / (1.0 - RED));

const fn fixed_point([red, green, blue]: [f64; 3], steps: f64) -> [i16; 3] {
    let scale = steps / 255.0 * (1 << FRACTION_BITS) as f64;
    [(red * scale).round() as i16, (green * scale).round() as i16, (blue * scale).round() as i16]
}

/// Converts rows of `width` pixels to the planes Y', Cb and Cr. Both sides of the picture must be even.
pub fn planes(pixels: &[[u8; 4]], width: usize) -> [Vec<u8>; 3] {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(pixels: &[[u8; 4]], width: usize) -> [Vec<u8>; 3] {
            convert(pixels, width)
        }
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(pixels, width) };
    }
    convert(pixels, width)
}

// This and the functions below are inlined, so that they are also compiled for AVX2.
#[inline(always)]
fn convert(pixels: &[[u8; 4]], width: usize) -> [Vec<u8>; 3] {
    let mut luma = vec![0; pixels.len()];
    let mut blue = vec![0; pixels.len() / 4];
    let mut red = vec![0; pixels.len() / 4];
    let mut columns = vec![0; width + 2];
    let chroma_rows = blue.chunks_mut(width / 2).zip(red.chunks_mut(width / 2));
    for ((rows, luma), (blue, red)) in pixels.chunks(2 * width).zip(luma.chunks_mut(2 * width)).zip(chroma_rows) {
        for (luma, &pixel) in luma.iter_mut().zip(rows) {
            let pixel = u32::from_le_bytes(pixel);
            *luma = code_value(LUMA, [pixel & 0xFF, pixel >> 8 & 0xFF, pixel >> 16 & 0xFF], 16, 0);
        }
        let (upper, lower) = rows.split_at(width);
        for ((column, &upper), &lower) in columns[1..].iter_mut().zip(upper).zip(lower) {
            *column = widened(upper) + widened(lower);
        }
        // The first column stands in for the one to its left.
        columns[0] = columns[1];
        chroma_row(&columns, blue, red);
    }
    [luma, blue, red]
}

/// Gives red, green and blue 10 bits each, so that one addition sums all three for up to four pixels.
#[inline(always)]
fn widened(pixel: [u8; 4]) -> u32 {
    let pixel = u32::from_le_bytes(pixel);
    pixel & 0xFF | (pixel & 0xFF00) << 2 | (pixel & 0xFF_0000) << 4
}

/// A chroma sample lies on an even column and halfway between two rows, where players assume it is ("left" siting).
/// So it weighs three columns as 1:2:1. `columns` holds the sums of both rows, from one column left of the picture.
#[inline(always)]
fn chroma_row(columns: &[u32], blue: &mut [u8], red: &mut [u8]) {
    let pairs = bytemuck::cast_slice::<u32, [u32; 2]>(columns);
    for (((blue, red), &[left, middle]), &[right, _]) in blue.iter_mut().zip(red).zip(pairs).zip(&pairs[1..]) {
        let halves = [left + middle, middle + right];
        let channel = |shift: u32| (halves[0] >> shift & 0x3FF) + (halves[1] >> shift & 0x3FF);
        let sum = [channel(0), channel(10), channel(20)];
        *blue = code_value(BLUE_CHROMA, sum, 128, 3);
        *red = code_value(RED_CHROMA, sum, 128, 3);
    }
}

/// Weighs and rounds the sum of `2^sum_bits` pixels.
#[inline(always)]
fn code_value(weights: [i16; 3], sum: [u32; 3], offset: i32, sum_bits: u32) -> u8 {
    let bits = FRACTION_BITS + sum_bits;
    let term = |channel: usize| i32::from(weights[channel]) * sum[channel].cast_signed();
    ((term(0) + term(1) + term(2) + (offset << bits) + (1 << (bits - 1))) >> bits) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(row: &[[u8; 4]]) -> [Vec<u8>; 3] {
        planes(&row.repeat(2), row.len())
    }

    #[test]
    fn colour_bars_have_their_bt709_code_values() {
        for (rgb, expected) in [
            ([0, 0, 0], [16, 128, 128]),
            ([255, 255, 255], [235, 128, 128]),
            ([255, 0, 0], [63, 102, 240]),
            ([0, 255, 0], [173, 42, 26]),
            ([0, 0, 255], [32, 240, 118]),
            ([255, 255, 0], [219, 16, 138]),
        ] {
            assert_eq!(convert(&[[rgb[0], rgb[1], rgb[2], 255]; 2]).map(|plane| plane[0]), expected);
        }
    }

    #[test]
    fn chroma_lies_on_the_even_columns() {
        let line_at = |column: usize| {
            let mut row = [[0, 0, 0, 255]; 8];
            row[column][0] = 255;
            convert(&row)[2].clone()
        };
        assert_eq!(line_at(2), [128, 184, 128, 128]);
        assert_eq!(line_at(3), [128, 156, 156, 128]);
    }

    /// Pixels from a hash. The width leaves a remainder after the vector loops.
    fn noise() -> (Vec<[u8; 4]>, usize) {
        let width = 70;
        let pixel = |index: usize| (xxhash_rust::xxh3::xxh3_64(&index.to_le_bytes()) as u32).to_le_bytes();
        ((0..width * 6).map(pixel).collect(), width)
    }

    #[test]
    fn the_vector_loops_give_the_bytes_of_the_portable_ones() {
        let (pixels, width) = noise();
        assert_eq!(planes(&pixels, width), super::convert(&pixels, width));
    }

    #[test]
    fn every_sample_is_the_standards_formula_rounded() {
        let (pixels, width) = noise();
        let ycbcr = |x: usize, y: usize| {
            let [red, green, blue, _] = pixels[y * width + x].map(|value| f64::from(value) / 255.0);
            let luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
            [16.0 + 219.0 * luma, 128.0 + 224.0 * (blue - luma) / 1.8556, 128.0 + 224.0 * (red - luma) / 1.5748]
        };
        let planes = super::convert(&pixels, width);
        let assert_rounded = |found: u8, wanted: f64| assert!((f64::from(found) - wanted).abs() < 0.52);
        for (index, &luma) in planes[0].iter().enumerate() {
            assert_rounded(luma, ycbcr(index % width, index / width)[0]);
        }
        for plane in [1, 2] {
            for (index, &chroma) in planes[plane].iter().enumerate() {
                let x = index % (width / 2) * 2;
                let y = index / (width / 2) * 2;
                let columns = [x.saturating_sub(1), x, x, x + 1].map(|x| ycbcr(x, y)[plane] + ycbcr(x, y + 1)[plane]);
                assert_rounded(chroma, columns.iter().sum::<f64>() / 8.0);
            }
        }
    }
}
