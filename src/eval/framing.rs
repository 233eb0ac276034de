//! Where a camera must stand to fill its picture with the action.

use super::action::Action;
use crate::model::Projection;
use glam::{BVec2, Vec2, Vec3, Vec3Swizzles};

/// The share of the picture's width or height that the action fills. The rest is room for overlays and burn-ins.
const FILL: f32 = 0.86;

/// Azimuth and elevation in degrees: a three-quarter view from just above, moved round to the side for
/// something that travels, and up for something that lies flat.
pub fn best_angles(action: &Action) -> [f32; 2] {
    const THREE_QUARTER: f32 = 30.0;
    const FROM_TRAVEL: f32 = 68.0;
    let travel = action.travel();
    // The front is +Z, as glTF has it, unless a humanoid plainly faces elsewhere. Quarter turns keep the grid square.
    let front = if action.front.length() > 0.5 {
        (action.front.x.atan2(action.front.z).to_degrees() / 90.0).round() * 90.0
    } else {
        0.0
    };
    let heading = travel.x.atan2(travel.z).to_degrees() - front;
    let off_front = |azimuth: f32| ((azimuth + 180.0).rem_euclid(360.0) - 180.0).abs();
    // Travel backwards is seen from the front all the same.
    let heading = if off_front(heading) > 135.0 { heading + 180.0 } else { heading };
    let [left, right] = [heading - FROM_TRAVEL, heading + FROM_TRAVEL];
    let side = if off_front(left) <= off_front(right) + 20.0 { left } else { right };
    let size = action.extent;
    let is_sheet = size.z < 0.02 * size.x.min(size.y);
    let azimuth = match () {
        () if is_sheet => 15.0,
        () if travel.length() > 0.35 * action.subject_size => side,
        () => THREE_QUARTER,
    };
    let flatness = 1.0 - crate::base::math::smoothstep(0.1, 0.6, size.y / size.x.min(size.z).max(1e-9));
    [front + azimuth, 11.0 + 34.0 * flatness]
}

/// Gathers points in a camera's axes, relative to what it looks at, and finds the offset from there at
/// which it sees them all. Each side of the frustum is pushed out until it touches a point.
#[derive(Default)]
pub struct Fit {
    /// Each point with the half extent of the window that must hold it.
    points: Vec<(Vec3, Vec2)>,
}

impl Fit {
    pub fn add(&mut self, points: impl Iterator<Item = Vec3>, projection: Projection) {
        self.points.extend(points.map(|point| (point, projection.half_extent * FILL)));
    }

    /// For a camera without perspective: its offset, well clear of the action, and how many times as wide its window must be.
    pub fn orthographic(&self, slides: BVec2, least: f32) -> (Vec3, f32) {
        let bounds = crate::base::math::Aabb::of(self.points.iter().map(|(point, _)| *point));
        let center = Vec2::select(slides, bounds.center().xy(), Vec2::ZERO);
        let growth = self
            .points
            .iter()
            .map(|(point, window)| ((point.xy() - center).abs() / *window).max_element())
            .fold(1e-3 * least, f32::max);
        (center.extend(bounds.max.z.max(0.0) + 3.0 * least), growth)
    }

    /// The camera may slide across and up where `slides` says so. `least` is the nearest that it comes.
    pub fn offset(&self, slides: BVec2, least: f32) -> Vec3 {
        let nearest = self.points.iter().map(|(point, _)| point.z).fold(0.0, f32::max) + least;
        let mut offset = Vec3::ZERO;
        // Sliding changes the distance needed and the other way round; a few rounds settle both.
        for round in 0..=8 {
            offset.z = self
                .points
                .iter()
                .map(|(point, window)| point.z + ((point.xy() - offset.xy()).abs() / *window).max_element())
                .fold(nearest, f32::max);
            if round == 8 || !slides.any() || self.points.is_empty() {
                break;
            }
            let (mut low, mut high) = ([(f32::INFINITY, 0.0); 2], [(f32::NEG_INFINITY, 0.0); 2]);
            for (point, window) in &self.points {
                let per_metre = (*window * (offset.z - point.z)).recip();
                let screen = (point.xy() - offset.xy()) * per_metre;
                for axis in 0..2 {
                    let seen = (screen[axis], per_metre[axis]);
                    low[axis] = if seen.0 < low[axis].0 { seen } else { low[axis] };
                    high[axis] = if seen.0 > high[axis].0 { seen } else { high[axis] };
                }
            }
            for axis in (0..2).filter(|&axis| slides.test(axis)) {
                offset[axis] += (low[axis].0 + high[axis].0) / (low[axis].1 + high[axis].1);
            }
        }
        offset
    }
}
