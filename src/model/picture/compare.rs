//! Compares two pictures pixel by pixel.

use super::Picture;
use crate::base::diagnostic::{Result, ensure};

const MAGENTA: [u8; 4] = [255, 0, 255, 255];

/// How much two pictures differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The number of pixels in which a channel differs by more than the tolerance. A mean would hide a missing thin
    /// line.
    pub bad_pixels: usize,
    /// The largest difference in any channel, from 0 to 255.
    pub largest: u8,
    /// The first picture, dimmed, with the bad pixels in magenta.
    pub picture: Picture,
}

impl Picture {
    /// Compares channel by channel, allowing a difference of `tolerance` levels out of 255.
    ///
    /// It is an error if the pictures differ in size.
    pub fn compare(&self, other: &Self, tolerance: u8) -> Result<Difference> {
        ensure!(
            self.size() == other.size(),
            "the sizes differ: {}x{} and {}x{}",
            self.width,
            self.height,
            other.width,
            other.height
        );
        let mut difference = Difference { bad_pixels: 0, largest: 0, picture: self.clone() };
        for (ours, theirs) in difference.picture.pixels.iter_mut().zip(&other.pixels) {
            let gap = (0..4).map(|channel| ours[channel].abs_diff(theirs[channel])).max().unwrap_or(0);
            difference.largest = difference.largest.max(gap);
            difference.bad_pixels += usize::from(gap > tolerance);
            let grey = ours[1] / 3;
            *ours = if gap > tolerance { MAGENTA } else { [grey, grey, grey, 255] };
        }
        Ok(difference)
    }
}
