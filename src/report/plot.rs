//! A plot of values against frames, as SVG for a report's page. `page.css` gives its colours.

use crate::base::escape::figure;
use crate::base::time::FrameRange;
use maud::{Markup, html};

/// A longer curve is thinned to this many points, which keeps the page of a long shot small.
const MAX_POINTS: usize = 1200;

// These are in SVG units. The labels lie outside the edges of the plotting area.
const VIEW_BOX: &str = "0 0 380 170";
const LEFT: f32 = 48.0;
const RIGHT: f32 = 370.0;
const TOP: f32 = 10.0;
const BOTTOM: f32 = 150.0;
const VALUE_LABEL_X: f32 = 44.0;
const TOP_LABEL_Y: f32 = 18.0;
const FRAME_LABEL_Y: f32 = 165.0;

/// Each curve is a list of `(frame, value)` points.
pub struct SvgPlot<'a> {
    pub frames: FrameRange,
    /// The values at the bottom and at the top. They must differ.
    pub range: [f32; 2],
    pub animated: &'a [(i32, f32)],
    /// The curves that physics demands, which are drawn dashed.
    pub physical: &'a [Vec<(i32, f32)>],
    /// These frames are shaded.
    pub flights: &'a [FrameRange],
}

impl SvgPlot<'_> {
    pub fn markup(&self) -> Markup {
        let [min, max] = self.range;
        html! {
            svg viewBox=(VIEW_BOX) {
                @for flight in self.flights {
                    @let left = self.x(flight.first);
                    @let width = self.x(flight.last) - left;
                    rect.flight x=(rounded(left)) y=(TOP) width=(rounded(width)) height=(BOTTOM - TOP) {}
                }
                path.axis d={ "M" (LEFT) " " (TOP) "V" (BOTTOM) "H" (RIGHT) } {}
                @for points in self.physical {
                    (self.curve("physical", points))
                }
                (self.curve("animated", self.animated))
                text x=(VALUE_LABEL_X) y=(TOP_LABEL_Y) text-anchor="end" { (figure(max)) }
                text x=(VALUE_LABEL_X) y=(BOTTOM) text-anchor="end" { (figure(min)) }
                text x=(LEFT) y=(FRAME_LABEL_Y) text-anchor="start" { (self.frames.first) }
                text x=(RIGHT) y=(FRAME_LABEL_Y) text-anchor="end" { (self.frames.last) }
            }
        }
    }

    fn curve(&self, class: &str, points: &[(i32, f32)]) -> Markup {
        html! {
            @if !points.is_empty() {
                polyline class=(class) points={
                    @for &(frame, value) in points.iter().step_by(points.len().div_ceil(MAX_POINTS)) {
                        (rounded(self.x(frame))) "," (rounded(self.y(value))) " "
                    }
                } {}
            }
        }
    }

    fn x(&self, frame: i32) -> f32 {
        let FrameRange { first, last } = self.frames;
        LEFT + (RIGHT - LEFT) * (frame - first) as f32 / (last - first).max(1) as f32
    }

    fn y(&self, value: f32) -> f32 {
        let [min, max] = self.range;
        BOTTOM - (BOTTOM - TOP) * (value - min) / (max - min)
    }
}

fn rounded(coordinate: f32) -> String {
    format!("{coordinate:.1}")
}
