//! A 3D LUT that is baked as it is used, and that checks its own error.
//!
//! An ACES view takes some hundred nanoseconds for each colour, which is too slow for every pixel. A plain 3D LUT is fast,
//! but wrong by many levels where a colour leaves the display's gamut. So each cell of this one samples the transform at
//! 3 x 3 x 3 points when its first colour arrives. If the eight corners predict the other points, the cell interpolates
//! between all of them. If not, it is split into eight. Where that does not help either, colours are transformed exactly.
//!
//! A cell depends only on its place, so the order of frames and threads changes no pixel.

use super::transform::ColorTransform;
use glam::{UVec3, Vec3, Vec4};
use std::sync::OnceLock;

/// This is added to each channel. The bits of the sum then grow linearly near black, and with the logarithm above it.
const BLACK_OFFSET: f32 = 1.0 / 1024.0;
/// The lattice covers 16 stops, which is from 0 to 64. Brighter and negative colours are transformed exactly.
const STOP_BITS: u32 = 4;
const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
const POSITION_BITS: u32 = STOP_BITS + MANTISSA_BITS;
/// There are four of the largest cells to a stop.
const GRID_BITS: u32 = STOP_BITS + 2;
const LARGEST_CELL_BITS: u32 = POSITION_BITS - GRID_BITS;
/// A smaller cell would hold too few pixels to pay for its samples.
const SMALLEST_CELL_BITS: u32 = LARGEST_CELL_BITS - 2;
/// The corners must predict the other samples to one level. With all samples, a smooth view's error is a quarter of that.
const TOLERANCE: f32 = 1.0 / 255.0;

const SAMPLES_PER_SIDE: usize = 3;
const SAMPLE_COUNT: usize = SAMPLES_PER_SIDE.pow(3);
/// The steps between neighbouring samples along red, green and blue.
const STRIDES: [usize; 3] = [1, SAMPLES_PER_SIDE, SAMPLES_PER_SIDE.pow(2)];

type Samples = [Vec4; SAMPLE_COUNT];

enum Cell {
    Smooth(Box<Samples>),
    Split(Box<[OnceLock<Cell>; 8]>),
    Exact,
}

pub struct Lattice {
    transform: ColorTransform,
    cells: Vec<OnceLock<Cell>>,
}

impl Lattice {
    pub fn new(transform: ColorTransform) -> Self {
        Self { transform, cells: std::iter::repeat_with(OnceLock::new).take(1 << (3 * GRID_BITS)).collect() }
    }

    /// Gives `None` for a colour that must be transformed exactly. The result's alpha has no meaning.
    #[inline]
    pub fn interpolate(&self, color: Vec4) -> Option<Vec4> {
        let [x, y, z, _] =
            (color + BLACK_OFFSET).to_array().map(|sum| sum.to_bits().wrapping_sub(BLACK_OFFSET.to_bits()));
        if (x | y | z) >> POSITION_BITS != 0 {
            return None;
        }
        let position = UVec3::new(x, y, z);
        let mut size_bits = LARGEST_CELL_BITS;
        let mut slot = &self.cells[index_in_cube(position >> size_bits, GRID_BITS)];
        loop {
            match slot.get_or_init(|| self.bake(position, size_bits)) {
                Cell::Smooth(samples) => return Some(look_up(samples, position, size_bits)),
                Cell::Split(children) => {
                    size_bits -= 1;
                    slot = &children[index_in_cube((position >> size_bits) & 1, 1)];
                }
                Cell::Exact => return None,
            }
        }
    }

    /// Makes the cell that holds `position`, whose side is 2 to the power of `size_bits`.
    #[cold]
    fn bake(&self, position: UVec3, size_bits: u32) -> Cell {
        let corner = position >> size_bits << size_bits;
        let mut samples: Samples = std::array::from_fn(|index| color_at(corner + (steps_of(index) << (size_bits - 1))));
        self.transform.apply(&mut samples);
        if is_smooth(&samples) {
            Cell::Smooth(Box::new(samples))
        } else if size_bits > SMALLEST_CELL_BITS {
            Cell::Split(Box::default())
        } else {
            Cell::Exact
        }
    }
}

#[inline]
fn index_in_cube(at: UVec3, side_bits: u32) -> usize {
    (at.x | at.y << side_bits | at.z << (2 * side_bits)) as usize
}

fn color_at(position: UVec3) -> Vec4 {
    Vec3::from(position.to_array().map(|bits| f32::from_bits(bits + BLACK_OFFSET.to_bits()) - BLACK_OFFSET)).extend(1.0)
}

/// Gives a sample's place in its cell, from 0 to 2 along each axis.
fn steps_of(index: usize) -> UVec3 {
    STRIDES.map(|stride| (index / stride % SAMPLES_PER_SIDE) as u32).into()
}

/// A channel that is clipped in the whole cell may have any shape.
fn is_smooth(samples: &Samples) -> bool {
    let mut error = Vec4::ZERO;
    let mut lowest = Vec4::INFINITY;
    let mut highest = Vec4::NEG_INFINITY;
    for (index, &sample) in samples.iter().enumerate() {
        let predicted = trilinear(samples, 2, steps_of(index).as_vec3() / 2.0);
        error = error.max((predicted - sample).abs());
        lowest = lowest.min(sample);
        highest = highest.max(sample);
    }
    let is_clipped = highest.cmple(Vec4::ZERO) | lowest.cmpge(Vec4::ONE);
    samples.iter().all(|sample| sample.is_finite()) && (is_clipped | error.cmple(Vec4::splat(TOLERANCE))).all()
}

/// Interpolates in the eighth of the cell that holds `position`.
#[inline]
fn look_up(samples: &Samples, position: UVec3, size_bits: u32) -> Vec4 {
    let step_bits = size_bits - 1;
    let steps = (position >> step_bits) & 1;
    let first = steps.x as usize + STRIDES[1] * steps.y as usize + STRIDES[2] * steps.z as usize;
    // The bits below the step become the mantissa of a number from 1 to 2.
    let mantissas = position << (u32::BITS - step_bits) >> (u32::BITS - MANTISSA_BITS);
    let fractions = Vec3::from(mantissas.to_array().map(|mantissa| f32::from_bits(1_f32.to_bits() | mantissa))) - 1.0;
    trilinear(&samples[first..], 1, fractions)
}

/// Interpolates in the cube that starts at the first sample, and whose sides are `steps` samples long.
#[inline(always)]
fn trilinear(samples: &[Vec4], steps: usize, fractions: Vec3) -> Vec4 {
    let [red, green, blue] = STRIDES.map(|stride| stride * steps);
    let samples = &samples[..=red + green + blue];
    let lerp = |from: Vec4, to: Vec4, fraction: f32| from + (to - from) * fraction;
    let line = |first: usize| lerp(samples[first], samples[first + red], fractions.x);
    lerp(lerp(line(0), line(green), fractions.y), lerp(line(blue), line(blue + green), fractions.y), fractions.z)
}
