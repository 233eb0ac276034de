//! Draws a sheet's decals and labels on the CPU. Text is set in an embedded font, so a picture does not depend on the
//! fonts that a machine has.

use super::draw::{Decal, Label, LabelStyle, Rect, Sheet};
use super::placement::{free_place, place_legend};
use crate::base::color::{Color, to_byte};
use crate::model::picture::{Picture, Pixel, Raster};
use cosmic_text::{Attrs, Buffer, FontSystem, Metrics, Shaping, SwashCache, fontdb};
use glam::{IVec2, UVec2, Vec2};
use std::collections::HashMap;
use std::sync::Arc;

/// A label's box is dark enough for white text over white, and still shows what is behind it.
const BOX_COLOR: Color = Color([16, 17, 20, 175]);
/// These three are in font sizes. The padding is to the left and to the right of the text.
const BOX_PADDING: f32 = 0.4;
const BOX_CORNER_RADIUS: f32 = 0.25;
const LINE_HEIGHT: f32 = 1.5;
/// Text that is too wide shrinks to this fraction of its size before it is cut short.
const MIN_SHRINK: f32 = 0.65;
/// A name from a file can have any length, and no picture has room for more characters than this.
const MAX_CHARACTERS: usize = 200;
/// The cache is emptied when it has more lines than this, because a frame counter adds one on every frame.
const MAX_CACHED_LINES: usize = 512;

/// A rasterised line of text, with its box's padding.
struct TextBitmap {
    size: IVec2,
    /// These run from 0 to 255, row by row.
    coverage: Vec<u8>,
}

/// Everything that decides a [`TextBitmap`]. The sizes are the bits of their `f32`s.
#[derive(PartialEq, Eq, Hash)]
struct TextKey {
    text: String,
    size: u32,
    max_width: Option<u32>,
}

/// The fonts, and the lines that were set recently.
#[derive(Default)]
pub struct Typesetter {
    /// These are loaded on first use, because most pictures have no text.
    fonts: Option<(FontSystem, SwashCache)>,
    added_fonts: Vec<Arc<Vec<u8>>>,
    lines: HashMap<TextKey, Arc<TextBitmap>>,
}

impl Typesetter {
    /// Draws a sheet that has no panels, and so needs no device.
    pub fn picture(&mut self, sheet: &Sheet) -> Picture {
        let mut picture = Raster::filled(sheet.size, sheet.background);
        self.draw_over(&mut picture, sheet);
        picture.into()
    }

    /// Draws a sheet's decals over a picture, and then its labels.
    pub fn draw_over<P: Pixel>(&mut self, picture: &mut Raster<P>, sheet: &Sheet) {
        for decal in &sheet.decals {
            draw_decal(picture, decal);
        }
        self.use_fonts(&sheet.fonts);
        self.draw_labels(picture, sheet);
    }

    /// Gives the letters of `text` that neither the embedded font nor any of `fonts` has.
    pub fn missing_letters(&mut self, text: &str, fonts: &[Arc<Vec<u8>>]) -> String {
        /// The size makes no difference to which glyphs there are.
        const ANY_SIZE: f32 = 12.0;
        /// A font gives this glyph for a letter that it lacks.
        const NOTDEF: u16 = 0;
        self.use_fonts(fonts);
        let mut missing = String::new();
        for run in self.shape(text, ANY_SIZE).layout_runs() {
            for glyph in run.glyphs.iter().filter(|glyph| glyph.glyph_id == NOTDEF) {
                missing += &run.text[glyph.start..glyph.end];
            }
        }
        missing
    }

    /// Starts afresh if these are not the fonts that were added last.
    fn use_fonts(&mut self, fonts: &[Arc<Vec<u8>>]) {
        if !fonts.iter().map(Arc::as_ptr).eq(self.added_fonts.iter().map(Arc::as_ptr)) {
            *self = Self { added_fonts: fonts.to_vec(), ..Self::default() };
        }
    }

    /// Fixed labels come first, then legends and then floating labels, so that each can avoid those before it.
    fn draw_labels<P: Pixel>(&mut self, picture: &mut Raster<P>, sheet: &Sheet) {
        let picture_size = UVec2::from(picture.size).as_ivec2();
        let wanted_place = |label: &Label, bitmap: &TextBitmap| {
            Rect::new((label.at - label.anchor * bitmap.size.as_vec2()).round().as_ivec2(), bitmap.size)
        };
        let (floating, fixed): (Vec<&Label>, Vec<&Label>) =
            sheet.labels.iter().partition(|label| label.style == LabelStyle::Floating);
        let mut taken = sheet.reserved.clone();
        for label in fixed {
            let bitmap = self.cached_bitmap(label);
            let place = wanted_place(label, &bitmap);
            draw_label(picture, place.min, &bitmap, label);
            taken.push(place);
        }
        for legend in &sheet.legends {
            let bitmaps: Vec<_> = legend.entries.iter().map(|entry| self.cached_bitmap(entry)).collect();
            let sizes: Vec<IVec2> = bitmaps.iter().map(|bitmap| bitmap.size).collect();
            let places = place_legend(legend, &sizes, &taken);
            for ((entry, bitmap), place) in legend.entries.iter().zip(&bitmaps).zip(&places) {
                draw_label(picture, place.min, bitmap, entry);
            }
            taken.extend(places);
        }
        for label in floating {
            let bitmap = self.cached_bitmap(label);
            let Some(place) = free_place(wanted_place(label, &bitmap), picture_size, &taken) else { continue };
            draw_label(picture, place.min, &bitmap, label);
            taken.push(place);
        }
    }

    fn fonts(&mut self) -> &mut (FontSystem, SwashCache) {
        self.fonts.get_or_insert_with(|| {
            let mut database = fontdb::Database::new();
            database.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
            for font in &self.added_fonts {
                database.load_font_source(fontdb::Source::Binary(font.clone()));
            }
            database.set_sans_serif_family("DejaVu Sans");
            // The other constructors would also load the system's fonts.
            (FontSystem::new_with_locale_and_db("en-US".into(), database), SwashCache::new())
        })
    }

    /// Shapes text as one line. Line breaks and other control characters become spaces.
    fn shape(&mut self, text: &str, size: f32) -> Buffer {
        let is_break = |letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}');
        let text: String =
            text.chars().take(MAX_CHARACTERS).map(|letter| if is_break(letter) { ' ' } else { letter }).collect();
        let (fonts, _) = self.fonts();
        let mut buffer = Buffer::new(fonts, Metrics::new(size, (LINE_HEIGHT * size).round()));
        buffer.set_text(&text, &Attrs::new(), Shaping::Advanced, Some(cosmic_text::Align::Left));
        buffer.shape_until_scroll(fonts, false);
        buffer
    }

    /// Shapes a label. If it is too wide, it is first made smaller, and then cut short with an ellipsis.
    fn shape_to_fit(&mut self, label: &Label) -> Buffer {
        let room = label.max_width.map_or(f32::MAX, |width| (width - 2.0 * BOX_PADDING * label.size).max(1.0));
        let mut buffer = self.shape(&label.text, label.size.max(1.0));
        if width_of(&buffer) <= room {
            return buffer;
        }
        let size = (label.size * (room / width_of(&buffer)).max(MIN_SHRINK)).floor().max(1.0);
        buffer = self.shape(&label.text, size);
        let mut letters: Vec<char> = label.text.chars().take(MAX_CHARACTERS).collect();
        while width_of(&buffer) > room && letters.len() > 1 {
            let estimate = (letters.len() as f32 * room / width_of(&buffer)) as usize;
            letters.truncate(estimate.min(letters.len() - 1));
            buffer = self.shape(&letters.iter().chain(&['…']).collect::<String>(), size);
        }
        buffer
    }

    fn cached_bitmap(&mut self, label: &Label) -> Arc<TextBitmap> {
        let key = TextKey {
            text: label.text.clone(),
            size: label.size.to_bits(),
            max_width: label.max_width.map(f32::to_bits),
        };
        if let Some(bitmap) = self.lines.get(&key) {
            return bitmap.clone();
        }
        if self.lines.len() > MAX_CACHED_LINES {
            self.lines.clear();
        }
        let bitmap = Arc::new(self.rasterise(label));
        self.lines.insert(key, bitmap.clone());
        bitmap
    }

    fn rasterise(&mut self, label: &Label) -> TextBitmap {
        let mut buffer = self.shape_to_fit(label);
        let padding = (BOX_PADDING * label.size) as i32;
        let width = width_of(&buffer).ceil() as i32 + 2 * padding;
        let height = buffer.metrics().line_height as i32;
        let mut coverage = vec![0_u8; (width * height) as usize];
        let (fonts, glyphs) = self.fonts();
        buffer.draw(fonts, glyphs, cosmic_text::Color::rgb(255, 255, 255), |x, y, _, _, color| {
            let x = x + padding;
            if (0..width).contains(&x) && (0..height).contains(&y) {
                let covered = &mut coverage[(y * width + x) as usize];
                *covered = covered.saturating_add(color.a());
            }
        });
        TextBitmap { size: IVec2::new(width, height), coverage }
    }
}

fn width_of(buffer: &Buffer) -> f32 {
    buffer.layout_runs().map(|run| run.line_w).fold(0.0, f32::max)
}

fn draw_decal<P: Pixel>(picture: &mut Raster<P>, decal: &Decal) {
    match decal {
        &Decal::Block { corner, size, color } => {
            for (row, _) in picture.rows(corner, size) {
                for pixel in row {
                    pixel.tint(color, u8::MAX);
                }
            }
        }
        Decal::Picture { corner, picture: top } => picture.composite(*corner, top.size(), &top.pixels),
    }
}

fn draw_label<P: Pixel>(picture: &mut Raster<P>, corner: IVec2, bitmap: &TextBitmap, label: &Label) {
    let half_size = bitmap.size.as_vec2() / 2.0;
    let radius = BOX_CORNER_RADIUS * label.size;
    for (row, start) in picture.rows(corner, bitmap.size.as_uvec2().into()) {
        let left = start as i32 % bitmap.size.x;
        let y = start as i32 / bitmap.size.x;
        for ((pixel, &coverage), x) in row.iter_mut().zip(&bitmap.coverage[start..]).zip(left..) {
            if label.style != LabelStyle::Bare {
                pixel.tint(BOX_COLOR, rounded_box_coverage(IVec2::new(x, y), half_size, radius));
            }
            if coverage > 0 {
                pixel.tint(label.color, coverage);
            }
        }
    }
}

/// Gives how much of one of its own pixels a box with rounded corners covers, from 0 to 255.
#[inline]
fn rounded_box_coverage(pixel: IVec2, half_size: Vec2, radius: f32) -> u8 {
    let from_arc_center = (pixel.as_vec2() + 0.5 - half_size).abs() - half_size + radius;
    let is_in_corner = from_arc_center.cmpgt(Vec2::ZERO).all();
    if is_in_corner { to_byte(0.5 + radius - from_arc_center.length()) } else { u8::MAX }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: u32 = 200;

    /// Draws `count` equal labels in the middle of a picture, and gives the indices of the text's pixels.
    fn text_pixels(text: &str, max_width: Option<f32>, count: usize) -> Vec<usize> {
        let label = Label {
            text: text.into(),
            at: Vec2::splat(SIDE as f32 / 2.0),
            anchor: Vec2::splat(0.5),
            size: 20.0,
            max_width,
            color: Color::hex(0xFF_FFFF),
            style: LabelStyle::Floating,
        };
        let sheet = Sheet { labels: vec![label; count], ..Sheet::blank([SIDE; 2], Color::TRANSPARENT) };
        let picture = Typesetter::default().picture(&sheet);
        (0..picture.pixels.len()).filter(|&index| picture.pixels[index][0] > 128).collect()
    }

    #[test]
    fn floating_labels_at_one_place_do_not_overlap() {
        let one = text_pixels("Жé\n1", None, 1).len();
        assert!(one > 50);
        assert_eq!(text_pixels("Жé\n1", None, 3).len(), 3 * one);
    }

    #[test]
    fn long_text_stays_within_its_width() {
        let pixels = text_pixels(&"wide ".repeat(30), Some(100.0), 1);
        assert!(pixels.len() > 50);
        assert!(pixels.iter().all(|index| (50..150).contains(&(index % SIDE as usize))));
    }
}
