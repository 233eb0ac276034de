//! Reduces a picture's colours to a palette, by variance-based splitting (Wan, Wong and Prusinkiewicz, 1988).
//!
//! The colours start in one box. The box with the largest squared error is split at its mean, along the axis of its
//! largest variance, until there are enough boxes. Colours are not binned first, so neighbouring greys stay apart.

use glam::Vec3;
use std::collections::HashMap;

/// A palette is kept until its error is this many times its error on the picture that it was made for.
/// A lower number gives more flicker, and a higher one more banding.
const MAX_ERROR_GROWTH: f32 = 2.0;

/// Each colour of a picture with its number of pixels, sorted by colour.
type Histogram = [([u8; 3], u32)];

pub fn histogram(pixels: &[[u8; 4]]) -> Vec<([u8; 3], u32)> {
    let mut counts = HashMap::new();
    for run in pixels.chunk_by(|a, b| a == b) {
        let [red, green, blue, _] = run[0];
        *counts.entry([red, green, blue]).or_insert(0) += run.len() as u32;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable();
    counts
}

fn to_vector(color: [u8; 3]) -> Vec3 {
    color.map(f32::from).into()
}

/// The colours that share one entry of the palette.
struct ColorBox {
    /// Each colour with its number of pixels.
    colors: Vec<(Vec3, f32)>,
    mean: Vec3,
    /// The sum of the pixels' squared distances from the mean, for each channel.
    squared_error: Vec3,
}

impl ColorBox {
    fn new(colors: Vec<(Vec3, f32)>) -> Self {
        let pixel_count: f32 = colors.iter().map(|&(_, count)| count).sum();
        let mean = colors.iter().map(|&(color, count)| color * count).sum::<Vec3>() / pixel_count;
        let squared_error = colors.iter().map(|&(color, count)| (color - mean) * (color - mean) * count).sum();
        Self { colors, mean, squared_error }
    }

    /// The box must hold at least two colours. Each half gets at least one.
    fn split(self) -> [Self; 2] {
        let axis = self.squared_error.max_position();
        let mut lower = self.colors;
        lower.sort_by(|(a, _), (b, _)| a[axis].total_cmp(&b[axis]));
        let middle = lower.partition_point(|(color, _)| color[axis] <= self.mean[axis]);
        let upper = lower.split_off(middle.clamp(1, lower.len() - 1));
        [lower, upper].map(Self::new)
    }
}

pub struct Palette {
    pub colors: Vec<[u8; 3]>,
    /// The results of `nearest_index` so far.
    index_cache: HashMap<[u8; 3], u8>,
    /// The squared error on the picture that the palette was made for.
    initial_error: f32,
}

impl Palette {
    pub fn new(histogram: &Histogram, max_colors: usize) -> Self {
        let all_colors = histogram.iter().map(|&(color, count)| (to_vector(color), count as f32));
        let mut boxes = vec![ColorBox::new(all_colors.collect())];
        while boxes.len() < max_colors {
            let error_of = |index: usize| boxes[index].squared_error.element_sum();
            let splittable = (0..boxes.len()).filter(|&index| boxes[index].colors.len() > 1);
            let Some(worst) = splittable.max_by(|&a, &b| error_of(a).total_cmp(&error_of(b))) else { break };
            let halves = boxes.swap_remove(worst).split();
            boxes.extend(halves);
        }
        let colors = boxes.iter().map(|color_box| color_box.mean.round().to_array().map(|channel| channel as u8));
        let mut palette = Self { colors: colors.collect(), index_cache: HashMap::new(), initial_error: 0.0 };
        palette.initial_error = palette.squared_error(histogram);
        palette
    }

    pub fn nearest_index(&mut self, color: [u8; 3]) -> u8 {
        let distance = |index: &usize| {
            (0..3).map(|axis| u32::from(self.colors[*index][axis].abs_diff(color[axis])).pow(2)).sum::<u32>()
        };
        *self.index_cache.entry(color).or_insert_with(|| (0..self.colors.len()).min_by_key(distance).unwrap_or(0) as u8)
    }

    /// Whether the palette is good enough for another picture.
    pub fn fits(&mut self, histogram: &Histogram) -> bool {
        self.squared_error(histogram) <= MAX_ERROR_GROWTH * self.initial_error
    }

    fn squared_error(&mut self, histogram: &Histogram) -> f32 {
        let mut error = 0.0;
        for &(color, count) in histogram {
            let index = usize::from(self.nearest_index(color));
            error += to_vector(self.colors[index]).distance_squared(to_vector(color)) * count as f32;
        }
        error
    }
}
