//! Makes the pictures of a sequence from its shots' frames on disk, and from movies.

use super::listing::Listing;
use super::source::Source;
use super::survey::{Survey, Surveyed};
use crate::base::color::Color;
use crate::base::diagnostic::{Result, Warnings};
use crate::base::pattern::Pattern;
use crate::compose::{self, BurnInLayout};
use crate::media::{Chapter, Recording, is_movie};
use crate::model::picture::{Picture, Raster};
use crate::render::draw::Sheet;
use crate::render::text::Typesetter;
use crate::timeline::Sample;
use rayon::prelude::*;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

const BLACK: Color = Color::hex(0);

/// One source's frame, with its share of a frame of the sequence.
struct Layer<'a> {
    source: usize,
    surveyed: &'a Surveyed,
    frame: i32,
    weight: f32,
    is_overlap: bool,
}

pub struct Assembler<'a> {
    listing: &'a Listing,
    survey: &'a Survey,
    /// For each source, its files. A card has none.
    patterns: Vec<Option<Pattern>>,
    /// The movies that the last frames showed. The others are closed.
    movies: HashMap<usize, Recording>,
    /// The source whose burn-ins were drawn last, with their layout.
    layout: Option<(usize, BurnInLayout<'a>)>,
    typesetter: Typesetter,
}

impl<'a> Assembler<'a> {
    /// `rendered` gives the frames of a source that is a scene.
    pub fn new(listing: &'a Listing, survey: &'a Survey, rendered: impl Fn(usize) -> Pattern) -> Self {
        let pattern = |index: usize| match &listing.sources[index].source {
            Source::Scene(_) | Source::PrintedScene(_) => Some(rendered(index)),
            Source::Pictures(pattern) => Some(pattern.clone()),
            Source::Sound(_) | Source::Placeholder => None,
        };
        let patterns = (0..listing.sources.len()).map(pattern).collect();
        Self { listing, survey, patterns, movies: HashMap::new(), layout: None, typesetter: Typesetter::default() }
    }

    /// Files are decoded in parallel, so ask for a few frames at once.
    pub fn pictures(&mut self, frames: &[i32]) -> Result<Vec<Picture>> {
        let size = self.survey.sequence.size();
        let layers: Vec<Vec<Layer>> = frames.iter().map(|&at| layers(self.listing, self.survey, at)).collect();
        self.movies.retain(|source, _| layers.iter().flatten().any(|layer| layer.source == *source));
        let patterns = &self.patterns;
        let read_file = |layer: &Layer| match &patterns[layer.source] {
            Some(pattern) if !is_movie(pattern) => {
                Ok(Some(Recording::picture_of_file(pattern, layer.frame, size)?.centred(size, BLACK)))
            }
            _ => Ok(None),
        };
        let files = layers.par_iter().map(|layers| layers.iter().map(read_file).collect());
        let files: Vec<Vec<Option<Picture>>> = files.collect::<Result<_>>()?;

        let mut pictures = Vec::new();
        for ((&at, layers), files) in frames.iter().zip(&layers).zip(files) {
            let mut shares = Vec::new();
            for (layer, file) in layers.iter().zip(files) {
                shares.push((file.map_or_else(|| self.movie_or_card(layer), Ok)?, layer.weight));
            }
            pictures.push(self.with_burn_ins(mix(shares, size), leading(layers), at));
        }
        Ok(pictures)
    }

    fn movie_or_card(&mut self, layer: &Layer) -> Result<Picture> {
        let sequence = &self.survey.sequence;
        let Some(pattern) = &self.patterns[layer.source] else {
            return Ok(self.typesetter.picture(&compose::placeholder(sequence, &layer.surveyed.facts.name)));
        };
        let movie = match self.movies.entry(layer.source) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(closed) => closed.insert(Recording::open(pattern, &mut Warnings::default())?),
        };
        Ok(movie.picture(layer.frame, sequence.size())?.centred(sequence.size(), BLACK))
    }

    fn with_burn_ins(&mut self, picture: Picture, layer: Option<&Layer<'a>>, at: i32) -> Picture {
        let Some((layer, captions)) = layer.and_then(|layer| Some((layer, layer.surveyed.captions.as_ref()?))) else {
            return picture;
        };
        let size = picture.size();
        self.layout.take_if(|(source, _)| *source != layer.source);
        let (_, layout) = self.layout.get_or_insert_with(|| (layer.source, captions.layout(size)));
        let mut sheet = Sheet::blank(size, BLACK);
        captions.draw(layout, layer.frame, &self.survey.sequence.plan, at, &mut sheet);
        let mut raster = Raster { size, pixels: picture.pixels };
        self.typesetter.draw_over(&mut raster, &sheet);
        raster.into()
    }
}

fn layers<'a>(listing: &Listing, survey: &'a Survey, at: i32) -> Vec<Layer<'a>> {
    let layer = |sample: &Sample| {
        let source = listing.clip_sources[sample.clip]?;
        let surveyed = survey.sources[source].as_ref()?;
        let frame = survey.clocks[sample.clip].held_frame(sample.source_frame, &surveyed.facts);
        Some(Layer { source, surveyed, frame, weight: sample.weight, is_overlap: sample.is_overlap })
    };
    survey.samples[at as usize - 1].iter().filter_map(layer).collect()
}

/// The frames of each source that `frames` of the sequence show.
pub fn shown_frames(listing: &Listing, survey: &Survey, frames: &[i32]) -> Vec<Vec<i32>> {
    let mut shown = vec![Vec::new(); listing.sources.len()];
    for layer in frames.iter().flat_map(|&at| layers(listing, survey, at)) {
        shown[layer.source].push(layer.frame);
    }
    shown
}

/// In a dissolve, this is the shot on whose side of the cut the frame lies.
fn leading<'l, 'a>(layers: &'l [Layer<'a>]) -> Option<&'l Layer<'a>> {
    layers.iter().find(|layer| !layer.is_overlap).or(layers.first())
}

/// Mixes the stored values, as an editing system does. What the weights leave over is black.
fn mix(mut shares: Vec<(Picture, f32)>, size: [u32; 2]) -> Picture {
    if let Some((picture, _)) = shares.pop_if(|(_, weight)| *weight >= 1.0) {
        return picture;
    }
    let mut mixed = Picture::from(Raster::filled(size, BLACK));
    mixed.pixels.par_iter_mut().enumerate().for_each(|(index, pixel)| {
        for (channel, value) in pixel[..3].iter_mut().enumerate() {
            *value = shares
                .iter()
                .map(|(picture, weight)| weight * f32::from(picture.pixels[index][channel]))
                .sum::<f32>()
                .round() as u8;
        }
    });
    mixed
}

/// A chapter for each clip in a movie of `frames`. A slate and a gap belong to the chapter beside them.
pub fn chapters(listing: &Listing, survey: &Survey, frames: &[i32], has_slate: bool) -> Vec<Chapter> {
    let mut chapters: Vec<Chapter> = Vec::new();
    let mut current = None;
    for (&at, index) in frames.iter().zip(usize::from(has_slate)..) {
        let is_own = |sample: &&Sample| !sample.is_overlap && listing.clip_sources[sample.clip].is_some();
        let clip = survey.samples[at as usize - 1].iter().find(is_own).map(|sample| sample.clip);
        if let Some(clip) = clip.filter(|&clip| current != Some(clip)) {
            current = Some(clip);
            let start = if chapters.is_empty() { 0 } else { index };
            chapters.push(Chapter { title: survey.edit.clips[clip].name.clone(), frames: start..index });
        }
        if let Some(last) = chapters.last_mut() {
            last.frames.end = index + 1;
        }
    }
    chapters
}
