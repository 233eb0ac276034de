//! Finds places for the text that may move: legends and floating labels. All values are in pixels.

use super::draw::{Legend, Rect};
use glam::IVec2;

/// A floating label tries these steps of half its height down from its place. It is left out if none is free.
const FLOATING_STEPS: [i32; 15] = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6, -8, 8];
/// The gap between two entries in a row, as a share of the distance between rows.
const ROW_GAP: f32 = 0.15;

/// Finds a place near `wanted` at which a label is inside the picture, and overlaps none of the `taken` boxes.
pub fn free_place(wanted: Rect, picture_size: IVec2, taken: &[Rect]) -> Option<Rect> {
    let size = wanted.size();
    let place = |step: i32| {
        let corner = wanted.min + IVec2::Y * step * (size.y / 2 + 1);
        Rect::new(corner.min(picture_size - size).max(IVec2::ZERO), size)
    };
    FLOATING_STEPS.into_iter().map(place).find(|&place| covered(&[place], taken) == 0)
}

/// Places a legend's entries, which have these sizes. It tries a column on the left, one on the right, both, and
/// rows along the top. It takes the first that is free for the whole shot, so that the legend does not jump about.
pub fn place_legend(legend: &Legend, sizes: &[IVec2], taken: &[Rect]) -> Vec<Rect> {
    let area = legend.area;
    let top = |line: usize| area.min.y + (legend.line_spacing * line as f32).round() as i32;
    // The entries from `split` on go to the right.
    let columns = |split: usize| -> Vec<Rect> {
        let place = |(index, &size): (usize, &IVec2)| match index.checked_sub(split) {
            None => Rect::new(IVec2::new(area.min.x, top(index)), size),
            Some(line) => Rect::new(IVec2::new(area.max.x - size.x, top(line)), size),
        };
        sizes.iter().enumerate().map(place).collect()
    };
    let mut rows = Vec::new();
    let mut line = 0;
    let mut left = area.min.x;
    for &size in sizes {
        if left > area.min.x && left + size.x > area.max.x {
            line += 1;
            left = area.min.x;
        }
        rows.push(Rect::new(IVec2::new(left, top(line)), size));
        left += size.x + (ROW_GAP * legend.line_spacing).ceil() as i32;
    }
    let faults = |places: &Vec<Rect>| {
        let outside: i64 = places.iter().map(|place| place.area() - place.overlap(area)).sum();
        [outside + covered(places, taken), covered(places, &legend.actors_now), covered(places, &legend.actors_ever)]
    };
    let choices = [columns(sizes.len()), columns(0), columns(sizes.len().div_ceil(2)), rows];
    choices.into_iter().min_by_key(faults).unwrap_or_default()
}

/// The area that two lists of boxes share.
fn covered(places: &[Rect], others: &[Rect]) -> i64 {
    places.iter().flat_map(|place| others.iter().map(|&other| place.overlap(other))).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_legend_keeps_off_the_actors_and_inside_its_area() {
        let rect = |[x, y, width, height]: [i32; 4]| Rect::new(IVec2::new(x, y), IVec2::new(width, height));
        let last_corner = |height: i32, actors: &[[i32; 4]]| {
            let legend = Legend {
                entries: Vec::new(),
                area: rect([0, 0, 300, height]),
                line_spacing: 20.0,
                actors_now: Vec::new(),
                actors_ever: actors.iter().copied().map(rect).collect(),
            };
            place_legend(&legend, &[IVec2::new(80, 18); 3], &[])[2].min.to_array()
        };
        assert_eq!(last_corner(200, &[[120, 20, 60, 100]]), [0, 40]);
        assert_eq!(last_corner(200, &[[20, 20, 60, 100]]), [220, 40]);
        assert_eq!(last_corner(200, &[[20, 20, 260, 100]]), [166, 0]);
        assert_eq!(last_corner(50, &[]), [220, 0]);
    }
}
