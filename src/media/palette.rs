//! A picture's colours cut down to a palette: the box with the greatest error is split at its mean until there are enough.

use glam::Vec3;
use std::collections::HashMap;

/// Colours with their weights.
type Colors = Vec<(Vec3, f32)>;

pub struct Palette {
    pub colors: Vec<[u8; 3]>,
    nearest: HashMap<[u8; 3], u8>,
    /// On the picture that it was made for.
    own_error: f32,
}

fn vector(color: [u8; 3]) -> Vec3 {
    color.map(f32::from).into()
}

/// Each colour once, with its number of pixels.
pub fn histogram(pixels: &[[u8; 4]]) -> Vec<([u8; 3], u32)> {
    let mut counts = HashMap::new();
    for run in pixels.chunk_by(|a, b| a == b) {
        *counts.entry([run[0][0], run[0][1], run[0][2]]).or_insert(0) += run.len() as u32;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable();
    counts
}

/// The mean, and the weighted sum of squares about it on each axis.
fn spread(colors: &Colors) -> (Vec3, Vec3) {
    let mean = colors.iter().map(|&(color, weight)| color * weight).sum::<Vec3>()
        / colors.iter().map(|entry| entry.1).sum::<f32>();
    (mean, colors.iter().map(|&(color, weight)| (color - mean) * (color - mean) * weight).sum())
}

impl Palette {
    pub fn new(histogram: &[([u8; 3], u32)], most: usize) -> Self {
        let measured = |colors: Colors| (spread(&colors), colors);
        let mut boxes = vec![measured(histogram.iter().map(|&(color, count)| (vector(color), count as f32)).collect())];
        while boxes.len() < most {
            let error = |index: &usize| boxes[*index].0.1.element_sum();
            let Some(worst) =
                (0..boxes.len()).filter(|&index| boxes[index].1.len() > 1).max_by(|a, b| error(a).total_cmp(&error(b)))
            else {
                break;
            };
            let ((mean, squares), mut colors) = boxes.swap_remove(worst);
            let axis = squares.max_position();
            colors.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
            let upper = colors
                .split_off(colors.partition_point(|entry| entry.0[axis] <= mean[axis]).clamp(1, colors.len() - 1));
            boxes.extend([colors, upper].map(measured));
        }
        let colors = boxes.iter().map(|((mean, _), _)| mean.round().to_array().map(|channel| channel as u8)).collect();
        let mut palette = Self { colors, nearest: HashMap::new(), own_error: 0.0 };
        palette.own_error = palette.error(histogram);
        palette
    }

    pub fn index(&mut self, color: [u8; 3]) -> u8 {
        let distance = |index: &usize| {
            (0..3).map(|axis| u32::from(self.colors[*index][axis].abs_diff(color[axis])).pow(2)).sum::<u32>()
        };
        *self.nearest.entry(color).or_insert_with(|| (0..self.colors.len()).min_by_key(distance).unwrap_or(0) as u8)
    }

    fn error(&mut self, histogram: &[([u8; 3], u32)]) -> f32 {
        let of_color = |&(color, count): &([u8; 3], u32)| {
            let index = usize::from(self.index(color));
            vector(self.colors[index]).distance_squared(vector(color)) * count as f32
        };
        histogram.iter().map(of_color).sum()
    }

    /// Keeping a palette for as long as it will do keeps flat areas from flickering.
    pub fn still_suits(&mut self, histogram: &[([u8; 3], u32)]) -> bool {
        self.error(histogram) <= 2.0 * self.own_error
    }
}
