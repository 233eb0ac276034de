//! Labels, set in an embedded font so that pictures do not depend on the machine's.

use crate::color::Color;
use crate::draw::{Label, Setting};
use crate::picture::Picture;
use cosmic_text::{Attrs, Buffer, FontSystem, Metrics, Shaping, SwashCache, fontdb};
use glam::{IVec2, Vec2};
use std::collections::HashMap;
use std::sync::Arc;

const PLATE: Color = Color([16, 17, 20, 175]);
/// Labels that were set lately are kept, up to this many.
const KEPT: usize = 512;

/// A line of text as coverage from 0 to 255, with room around it for its plate.
struct Line {
    size: IVec2,
    coverage: Vec<u8>,
}

#[derive(Default)]
pub struct Typesetter {
    /// Loaded on first use: most pictures have no text.
    fonts: Option<(FontSystem, SwashCache)>,
    lines: HashMap<(String, u32), Arc<Line>>,
}

impl Typesetter {
    /// Labels that float step aside from all that were placed before them.
    pub fn draw(&mut self, picture: &mut Picture, labels: &[Label]) {
        let bounds = glam::UVec2::from(picture.size()).as_ivec2();
        let mut taken: Vec<[IVec2; 2]> = Vec::new();
        let (fixed, floating): (Vec<&Label>, Vec<&Label>) =
            labels.iter().partition(|label| label.setting != Setting::Floating);
        for label in fixed.into_iter().chain(floating) {
            let line = self.line(&label.text, label.size);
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

    fn line(&mut self, text: &str, size: f32) -> Arc<Line> {
        if self.lines.len() > KEPT {
            self.lines.clear();
        }
        let (fonts, glyphs) = self.fonts.get_or_insert_with(|| {
            let mut fonts = fontdb::Database::new();
            fonts.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
            fonts.set_sans_serif_family("DejaVu Sans");
            (FontSystem::new_with_locale_and_db("en-US".into(), fonts), SwashCache::new())
        });
        let set = || {
            let height = (1.5 * size).round();
            let mut buffer = Buffer::new(fonts, Metrics::new(size, height));
            // A name may hold anything, but a label is one short line.
            let text: String = text
                .chars()
                .take(200)
                .map(
                    |letter| {
                        if letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}') { ' ' } else { letter }
                    },
                )
                .collect();
            buffer.set_text(&text, &Attrs::new(), Shaping::Advanced, Some(cosmic_text::Align::Left));
            buffer.shape_until_scroll(fonts, false);
            let margin = (0.4 * size) as i32;
            let width = buffer.layout_runs().map(|run| run.line_w).fold(0.0, f32::max).ceil() as i32 + 2 * margin;
            let mut line =
                Line { size: IVec2::new(width, height as i32), coverage: vec![0; width as usize * height as usize] };
            buffer.draw(fonts, glyphs, cosmic_text::Color::rgb(255, 255, 255), |x, y, _, _, color| {
                if (0..width).contains(&(x + margin)) && (0..height as i32).contains(&y) {
                    let covered = &mut line.coverage[(y * width + x + margin) as usize];
                    *covered = covered.saturating_add(color.a());
                }
            });
            Arc::new(line)
        };
        self.lines.entry((text.to_owned(), size.to_bits())).or_insert_with(set).clone()
    }
}

fn paint(picture: &mut Picture, corner: IVec2, line: &Line, label: &Label) {
    let (half, radius) = (line.size.as_vec2() / 2.0, 0.25 * label.size);
    let (from, to) =
        (corner.max(IVec2::ZERO), (corner + line.size).min(IVec2::new(picture.width as i32, picture.height as i32)));
    for (x, y) in (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| (x, y))) {
        let (pixel, local) =
            (&mut picture.pixels[y as usize * picture.width as usize + x as usize], IVec2::new(x, y) - corner);
        if label.setting != Setting::Bare {
            let outside = ((local.as_vec2() + 0.5 - half).abs() - half + radius).max(Vec2::ZERO).length() - radius;
            lay_over(pixel, PLATE, (0.5 - outside).clamp(0.0, 1.0));
        }
        lay_over(pixel, label.color, f32::from(line.coverage[(local.y * line.size.x + local.x) as usize]) / 255.0);
    }
}

/// Porter and Duff's "over", with straight alpha.
fn lay_over(pixel: &mut [u8; 4], color: Color, coverage: f32) {
    let (top, under) = (color.encoded(), Color(*pixel).encoded());
    let opacity = top.w * coverage;
    if opacity > 0.0 {
        let alpha = opacity + under.w * (1.0 - opacity);
        *pixel = under.lerp(top, opacity / alpha).with_w(alpha).to_array().map(crate::color::to_byte);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floating_labels_at_one_place_step_aside() {
        let inked = |count: usize| {
            let mut picture = Picture { width: 200, height: 200, pixels: vec![[0; 4]; 40_000] };
            let label = Label {
                text: "Жé\n1".into(),
                at: Vec2::splat(100.0),
                anchor: Vec2::splat(0.5),
                size: 20.0,
                color: Color::hex(0xFF_FFFF),
                setting: Setting::Floating,
            };
            Typesetter::default().draw(&mut picture, &vec![label; count]);
            picture.pixels.iter().filter(|pixel| pixel[0] > 128).count()
        };
        assert!(inked(1) > 50);
        assert_eq!(inked(3), 3 * inked(1));
    }
}
