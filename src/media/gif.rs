//! Writes an animated GIF that loops. An opaque GIF stores only the pixels that changed since the previous frame.

use super::movie::{Movie, MovieSettings};
use super::palette::{Palette, histogram};
use crate::base::diagnostic::Result;
use crate::base::files::{PendingFile, write_error};
use crate::model::picture::Picture;
use std::fs::File;
use std::io::{BufWriter, Write};

const PALETTE_SIZE: usize = 256;
/// The last entry of the palette is reserved for transparent pixels.
const TRANSPARENT_INDEX: u8 = 255;
/// A GIF's pixel is either opaque or transparent, so alpha is cut at one half.
const MIN_OPAQUE_ALPHA: u8 = 128;

pub struct GifWriter {
    encoder: gif::Encoder<BufWriter<File>>,
    settings: MovieSettings,
    /// The palette of the previous frame.
    palette: Option<Palette>,
    /// The colours that a viewer shows after the previous frame.
    previous_colors: Vec<[u8; 3]>,
    frame_count: u32,
    pending: PendingFile,
}

impl GifWriter {
    pub fn create(settings: &MovieSettings) -> Result<Self> {
        let pending = PendingFile::create(&settings.path)?;
        let [width, height] = settings.size.map(|side| side as u16);
        let failed = |error| write_error(&settings.path, error);
        let mut encoder = gif::Encoder::new(pending.writer()?, width, height, &[]).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        Ok(Self {
            encoder,
            settings: settings.clone(),
            palette: None,
            previous_colors: Vec::new(),
            frame_count: 0,
            pending,
        })
    }

    /// Returns the palette index of each pixel, and the palette's colours.
    fn quantize(&mut self, picture: &Picture) -> (Vec<u8>, Vec<[u8; 3]>) {
        let histogram = histogram(&picture.pixels);
        // A new palette makes flat areas flicker, so the previous one is kept for as long as it fits.
        self.palette.take_if(|palette| !palette.fits(&histogram));
        let palette = self.palette.get_or_insert_with(|| Palette::new(&histogram, PALETTE_SIZE - 1));
        let mut indices = Vec::with_capacity(picture.pixels.len());
        for run in picture.pixels.chunk_by(|a, b| a == b) {
            let [red, green, blue, alpha] = run[0];
            let index =
                if alpha < MIN_OPAQUE_ALPHA { TRANSPARENT_INDEX } else { palette.nearest_index([red, green, blue]) };
            indices.resize(indices.len() + run.len(), index);
        }
        let mut colors = palette.colors.clone();
        colors.resize(PALETTE_SIZE, [0; 3]);
        (indices, colors)
    }

    /// Makes the pixels that did not change transparent, which compresses well.
    fn clear_unchanged_pixels(&mut self, indices: &mut [u8], palette: &[[u8; 3]]) {
        let colors: Vec<[u8; 3]> = indices.iter().map(|&index| palette[usize::from(index)]).collect();
        for ((index, color), previous) in indices.iter_mut().zip(&colors).zip(&self.previous_colors) {
            if color == previous {
                *index = TRANSPARENT_INDEX;
            }
        }
        self.previous_colors = colors;
    }

    /// The next frame's duration in hundredths of a second. It varies from frame to frame, so that no error adds up.
    fn next_delay(&self) -> u16 {
        let start_of = |frame: u32| (100.0 * self.settings.rate.seconds(frame)).round();
        (start_of(self.frame_count + 1) - start_of(self.frame_count)) as u16
    }
}

impl Movie for GifWriter {
    fn push(&mut self, picture: &Picture, _sound_start: Option<f64>) -> Result<()> {
        let has_alpha = self.settings.has_alpha;
        let (mut indices, colors) = self.quantize(picture);
        if !has_alpha {
            self.clear_unchanged_pixels(&mut indices, &colors);
        }
        let [width, height] = picture.size().map(|side| side as u16);
        let frame = gif::Frame {
            delay: self.next_delay(),
            dispose: if has_alpha { gif::DisposalMethod::Background } else { gif::DisposalMethod::Keep },
            ..gif::Frame::from_palette_pixels(width, height, indices, colors.into_flattened(), Some(TRANSPARENT_INDEX))
        };
        self.frame_count += 1;
        self.encoder.write_frame(&frame).map_err(|error| write_error(&self.settings.path, error))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let path = &self.settings.path;
        let mut file = self.encoder.into_inner().map_err(|error| write_error(path, error))?;
        file.flush().map_err(|error| write_error(path, error))?;
        drop(file);
        self.pending.commit()
    }
}
