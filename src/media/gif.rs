//! An animated GIF that loops.

use super::palette::{Palette, histogram};
use super::{Movie, MovieSettings};
use crate::base::diagnostic::Result;
use crate::base::files::{PendingFile, write_error};
use crate::model::picture::Picture;
use std::fs::File;
use std::io::{BufWriter, Write};

/// The palette's last place.
const CLEAR: u8 = 255;

pub struct Gif {
    encoder: gif::Encoder<BufWriter<File>>,
    settings: MovieSettings,
    palette: Option<Palette>,
    /// What is on show, so that only changes are stored.
    shown: Vec<[u8; 3]>,
    frames: u32,
    pending: PendingFile,
}

impl Gif {
    pub fn create(settings: &MovieSettings) -> Result<Self> {
        let (pending, [width, height]) = (PendingFile::create(&settings.path)?, settings.size.map(|side| side as u16));
        let failed = |error| write_error(&settings.path, error);
        let mut encoder = gif::Encoder::new(pending.writer()?, width, height, &[]).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        Ok(Self { encoder, settings: settings.clone(), palette: None, shown: Vec::new(), frames: 0, pending })
    }
}

impl Movie for Gif {
    fn push(&mut self, picture: &Picture, _: Option<f64>) -> Result<()> {
        let (counts, has_alpha) = (histogram(&picture.pixels), self.settings.has_alpha);
        let kept = self.palette.take().and_then(|mut palette| palette.still_suits(&counts).then_some(palette));
        let palette = self.palette.insert(kept.unwrap_or_else(|| Palette::new(&counts, CLEAR.into())));
        let mut indices = Vec::with_capacity(picture.pixels.len());
        for run in picture.pixels.chunk_by(|a, b| a == b) {
            let [red, green, blue, alpha] = run[0];
            indices
                .resize(indices.len() + run.len(), if alpha < 128 { CLEAR } else { palette.index([red, green, blue]) });
        }
        let mut colors = palette.colors.clone();
        colors.resize(256, [0; 3]);
        if !has_alpha {
            let before =
                std::mem::replace(&mut self.shown, indices.iter().map(|&index| colors[usize::from(index)]).collect());
            indices
                .iter_mut()
                .zip(before.iter().zip(&self.shown))
                .filter(|(_, (old, new))| old == new)
                .for_each(|(index, _)| *index = CLEAR);
        }
        // Delays are whole hundredths of a second, so they vary to keep the time.
        let [start, end] =
            [self.frames, self.frames + 1].map(|frame| (100.0 * self.settings.rate.seconds(frame)).round());
        self.frames += 1;
        let frame = gif::Frame {
            delay: (end - start) as u16,
            dispose: if has_alpha { gif::DisposalMethod::Background } else { gif::DisposalMethod::Keep },
            ..gif::Frame::from_palette_pixels(
                picture.width as u16,
                picture.height as u16,
                indices,
                colors.into_flattened(),
                Some(CLEAR),
            )
        };
        self.encoder.write_frame(&frame).map_err(|error| write_error(&self.settings.path, error))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let flushed = self.encoder.into_inner().map_err(std::io::Error::other).and_then(|mut writer| writer.flush());
        flushed.map_err(|error| write_error(&self.settings.path, error))?;
        self.pending.commit()
    }
}
