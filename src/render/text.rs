//! Marks and labels, put on a picture. Text is set in an embedded font, so that pictures do not depend on the machine's.

use crate::base::color::Color;
use crate::model::picture::{Picture, Pixel, Raster};
use crate::render::draw::{Label, Mark, Setting, Sheet};
use cosmic_text::{Attrs, Buffer, FontSystem, Metrics, Shaping, SwashCache, fontdb};
use glam::{IVec2, Vec2};
use std::collections::HashMap;
use std::sync::Arc;

const PLATE: Color = Color([16, 17, 20, 175]);
/// Labels that were set lately are kept, up to this many.
const KEPT: usize = 512;
const MOST_LETTERS: usize = 200;
/// Text that is too wide shrinks to this share of its size before it is cut short.
const SMALLEST: f32 = 0.65;

/// A line of text as coverage from 0 to 255, with room around it for its plate.
struct Line {
    size: IVec2,
    coverage: Vec<u8>,
}

#[derive(Default)]
pub struct Typesetter {
    /// Loaded on first use: most pictures have no text.
    fonts: Option<(FontSystem, SwashCache)>,
    added_fonts: Vec<Arc<Vec<u8>>>,
    lines: HashMap<(String, [u32; 2]), Arc<Line>>,
}

impl Typesetter {
    /// A sheet that has no panels, and so needs no renderer.
    pub fn picture(&mut self, sheet: &Sheet) -> Picture {
        let mut picture = Raster::filled(sheet.size, sheet.background);
        self.finish(&mut picture, sheet);
        picture.into()
    }

    /// Puts on the sheet's marks, and then its labels.
    pub fn finish<P: Pixel>(&mut self, picture: &mut Raster<P>, sheet: &Sheet) {
        for mark in &sheet.marks {
            match mark {
                &Mark::Block { corner, size, color } => {
                    picture.rows(corner, size).flat_map(|(row, _)| row).for_each(|pixel| pixel.tint(color, 255))
                }
                Mark::Picture { corner, picture: top } => picture.composite(*corner, top.size(), &top.pixels),
            }
        }
        self.use_fonts(&sheet.fonts);
        self.draw(picture, &sheet.labels);
    }

    /// The letters of `text` that none of the fonts has.
    pub fn missing_letters(&mut self, text: &str, fonts: &[Arc<Vec<u8>>]) -> String {
        self.use_fonts(fonts);
        let buffer = self.shape(text, 12.0);
        let missing = buffer.layout_runs().flat_map(|run| {
            run.glyphs.iter().filter(|glyph| glyph.glyph_id == 0).map(|glyph| &run.text[glyph.start..glyph.end])
        });
        missing.collect()
    }

    fn use_fonts(&mut self, fonts: &[Arc<Vec<u8>>]) {
        if !fonts.iter().map(Arc::as_ptr).eq(self.added_fonts.iter().map(Arc::as_ptr)) {
            *self = Self { added_fonts: fonts.to_vec(), ..Self::default() };
        }
    }

    /// Labels that float step aside from all that were placed before them.
    fn draw<P: Pixel>(&mut self, picture: &mut Raster<P>, labels: &[Label]) {
        let bounds = glam::UVec2::from(picture.size).as_ivec2();
        let mut taken: Vec<[IVec2; 2]> = Vec::new();
        let (fixed, floating): (Vec<&Label>, Vec<&Label>) =
            labels.iter().partition(|label| label.setting != Setting::Floating);
        for label in fixed.into_iter().chain(floating) {
            let line = self.line(label);
            let wanted = (label.at - label.anchor * line.size.as_vec2()).round().as_ivec2();
            let is_free = |corner: &IVec2| {
                taken.iter().all(|[min, max]| corner.cmpge(*max).any() || (*corner + line.size).cmple(*min).any())
            };
            let steps = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6, -8, 8].into_iter();
            let mut places = steps.map(|step| {
                (wanted + IVec2::Y * step * (line.size.y / 2 + 1)).min(bounds - line.size).max(IVec2::ZERO)
            });
            let corner = if label.setting == Setting::Floating { places.find(is_free) } else { Some(wanted) };
            if let Some(corner) = corner {
                paint(picture, corner, &line, label);
                taken.push([corner, corner + line.size]);
            }
        }
    }

    fn fonts(&mut self) -> &mut (FontSystem, SwashCache) {
        self.fonts.get_or_insert_with(|| {
            let mut fonts = fontdb::Database::new();
            fonts.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
            self.added_fonts.iter().for_each(|font| drop(fonts.load_font_source(fontdb::Source::Binary(font.clone()))));
            fonts.set_sans_serif_family("DejaVu Sans");
            (FontSystem::new_with_locale_and_db("en-US".into(), fonts), SwashCache::new())
        })
    }

    /// A name may hold anything, but a label is one short line.
    fn shape(&mut self, text: &str, size: f32) -> Buffer {
        let breaks = |letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}');
        let text: String =
            text.chars().take(MOST_LETTERS).map(|letter| if breaks(letter) { ' ' } else { letter }).collect();
        let (fonts, _) = self.fonts();
        let mut buffer = Buffer::new(fonts, Metrics::new(size, (1.5 * size).round()));
        buffer.set_text(&text, &Attrs::new(), Shaping::Advanced, Some(cosmic_text::Align::Left));
        buffer.shape_until_scroll(fonts, false);
        buffer
    }

    fn shape_to_fit(&mut self, label: &Label) -> Buffer {
        let room = label.most_width.map_or(f32::MAX, |width| (width - 0.8 * label.size).max(1.0));
        let mut buffer = self.shape(&label.text, label.size.max(1.0));
        let size = (label.size * (room / width_of(&buffer)).max(SMALLEST)).floor().max(1.0);
        if width_of(&buffer) > room {
            buffer = self.shape(&label.text, size);
        }
        let mut letters: Vec<char> = label.text.chars().take(MOST_LETTERS).collect();
        while width_of(&buffer) > room && letters.len() > 1 {
            letters.truncate(((letters.len() as f32 * room / width_of(&buffer)) as usize).min(letters.len() - 1));
            buffer = self.shape(&letters.iter().chain(&['…']).collect::<String>(), size);
        }
        buffer
    }

    fn line(&mut self, label: &Label) -> Arc<Line> {
        let key = (label.text.clone(), [label.size, label.most_width.unwrap_or(0.0)].map(f32::to_bits));
        if let Some(line) = self.lines.get(&key) {
            return line.clone();
        }
        if self.lines.len() > KEPT {
            self.lines.clear();
        }
        let mut buffer = self.shape_to_fit(label);
        let (margin, height) = ((0.4 * label.size) as i32, buffer.metrics().line_height as i32);
        let width = width_of(&buffer).ceil() as i32 + 2 * margin;
        let mut line = Line { size: IVec2::new(width, height), coverage: vec![0; (width * height) as usize] };
        let (fonts, glyphs) = self.fonts();
        buffer.draw(fonts, glyphs, cosmic_text::Color::rgb(255, 255, 255), |x, y, _, _, color| {
            if (0..width).contains(&(x + margin)) && (0..height).contains(&y) {
                let covered = &mut line.coverage[(y * width + x + margin) as usize];
                *covered = covered.saturating_add(color.a());
            }
        });
        self.lines.entry(key).or_insert(Arc::new(line)).clone()
    }
}

fn width_of(buffer: &Buffer) -> f32 {
    buffer.layout_runs().map(|run| run.line_w).fold(0.0, f32::max)
}

fn paint<P: Pixel>(picture: &mut Raster<P>, corner: IVec2, line: &Line, label: &Label) {
    let (half, radius) = (line.size.as_vec2() / 2.0, 0.25 * label.size);
    for (row, start) in picture.rows(corner, line.size.as_uvec2().into()) {
        let (left, y) = (start as i32 % line.size.x, start as i32 / line.size.x);
        for ((pixel, &coverage), x) in row.iter_mut().zip(&line.coverage[start..]).zip(left..) {
            if label.setting != Setting::Bare {
                let past_corner = (IVec2::new(x, y).as_vec2() + 0.5 - half).abs() - half + radius;
                let is_rounded = past_corner.cmpgt(Vec2::ZERO).all();
                pixel.tint(
                    PLATE,
                    if is_rounded { crate::base::color::to_byte(0.5 + radius - past_corner.length()) } else { 255 },
                );
            }
            if coverage > 0 {
                pixel.tint(label.color, coverage);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inked(text: &str, most_width: Option<f32>, count: usize) -> Vec<usize> {
        let (at, anchor, color) = (Vec2::splat(100.0), Vec2::splat(0.5), Color::hex(0xFF_FFFF));
        let label = Label { text: text.into(), at, anchor, size: 20.0, most_width, color, setting: Setting::Floating };
        let picture = Typesetter::default()
            .picture(&Sheet { labels: vec![label; count], ..Sheet::blank([200; 2], Color::TRANSPARENT) });
        (0..picture.pixels.len()).filter(|&at| picture.pixels[at][0] > 128).collect()
    }

    #[test]
    fn floating_labels_at_one_place_step_aside() {
        assert!(inked("Жé\n1", None, 1).len() > 50);
        assert_eq!(inked("Жé\n1", None, 3).len(), 3 * inked("Жé\n1", None, 1).len());
    }

    #[test]
    fn long_text_stays_in_its_room() {
        let ink = inked(&"wide ".repeat(30), Some(100.0), 1);
        assert!(ink.len() > 50 && ink.iter().all(|at| (50..150).contains(&(at % 200))));
    }
}
