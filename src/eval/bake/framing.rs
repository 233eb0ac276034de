//! Finds the angles and the position from which a camera fills its picture with the action.

use super::action::{Action, MIN_TRAVEL};
use crate::base::math::{Aabb, smoothstep};
use crate::model::Projection;
use glam::{BVec2, Vec2, Vec3, Vec3Swizzles};

/// The camera keeps at least this many subject sizes from the nearest point, so that it is never inside an actor.
const MIN_CLEARANCE: f32 = 0.2;
/// An orthographic camera stands this many subject sizes from the action, and sees at least this share of one.
const ORTHOGRAPHIC_CLEARANCE: f32 = 3.0;
const MIN_ORTHOGRAPHIC_WIDTH: f32 = 1e-3;
/// Centring the action changes the distance that is needed, and the reverse. This many rounds settle both.
const CENTRING_ROUNDS: usize = 8;

// All angles are in degrees.
/// The usual azimuth from the front, which is a three-quarter view.
const THREE_QUARTER_AZIMUTH: f32 = 30.0;
/// An upright sheet, whose depth is under this share of its other sides, is seen nearly from the front.
const MAX_SHEET_DEPTH: f32 = 0.02;
const SHEET_AZIMUTH: f32 = 15.0;
/// Something that travels is seen from this far off its path, so that it crosses the picture and still shows its front.
const TRAVEL_AZIMUTH: f32 = 68.0;
/// Travel further than this from the front is backwards, and is still seen from the front.
const BACKWARDS_HEADING: f32 = 135.0;
/// Travel is seen from the left unless the right is nearer to the front by this much, so that similar shots match.
const LEFT_SIDE_BIAS: f32 = 20.0;
/// A humanoid's mean facing direction that is shorter than this has no clear front.
const MIN_FRONT_LENGTH: f32 = 0.5;
/// The elevation for something upright, and what is added for something that lies flat.
const UPRIGHT_ELEVATION: f32 = 11.0;
const FLAT_EXTRA_ELEVATION: f32 = 34.0;
/// Something is flat if its height is under the first share of its width, and upright if it is over the second.
const FLAT_HEIGHT: f32 = 0.1;
const UPRIGHT_HEIGHT: f32 = 0.6;

/// The azimuth for a camera that is not given one, in degrees.
pub fn default_azimuth(action: &Action) -> f32 {
    // The front is +Z, as in glTF, unless a humanoid clearly faces elsewhere. Quarter turns keep the grid square.
    let front =
        if action.front.length() > MIN_FRONT_LENGTH { (azimuth_of(action.front) / 90.0).round() * 90.0 } else { 0.0 };
    let size = action.extent;
    let travel = action.travel();
    if size.z < MAX_SHEET_DEPTH * size.x.min(size.y) {
        front + SHEET_AZIMUTH
    } else if travel.length() > MIN_TRAVEL * action.subject_size {
        front + side_azimuth(azimuth_of(travel) - front)
    } else {
        front + THREE_QUARTER_AZIMUTH
    }
}

/// The elevation for a camera that is not given one, in degrees.
pub fn default_elevation(action: &Action) -> f32 {
    let size = action.extent;
    let flatness = 1.0 - smoothstep(FLAT_HEIGHT, UPRIGHT_HEIGHT, size.y / size.x.min(size.z).max(1e-9));
    UPRIGHT_ELEVATION + FLAT_EXTRA_ELEVATION * flatness
}

fn azimuth_of(direction: Vec3) -> f32 {
    direction.x.atan2(direction.z).to_degrees()
}

/// The azimuth from which to see travel along `heading`. Both are measured from the front.
fn side_azimuth(heading: f32) -> f32 {
    let off_front = |azimuth: f32| ((azimuth + 180.0).rem_euclid(360.0) - 180.0).abs();
    let heading = if off_front(heading) > BACKWARDS_HEADING { heading + 180.0 } else { heading };
    let left = heading - TRAVEL_AZIMUTH;
    let right = heading + TRAVEL_AZIMUTH;
    if off_front(left) <= off_front(right) + LEFT_SIDE_BIAS { left } else { right }
}

/// Finds the offset from a camera's target at which it sees a set of points. Points and offsets are in the camera's
/// axes, relative to the target. `may_pan` says whether the camera may move along its X and its Y to centre them.
pub struct FrustumFit {
    /// The share of the picture's width and height to fill.
    area: Vec2,
    /// Each point, with the half extent of the part of the picture that it must be in.
    points: Vec<(Vec3, Vec2)>,
}

impl FrustumFit {
    pub fn new(area: Vec2) -> Self {
        Self { area, points: Vec::new() }
    }

    pub fn add(&mut self, points: impl Iterator<Item = Vec3>, projection: Projection) {
        self.points.extend(points.map(|point| (point, projection.half_extent * self.area)));
    }

    /// Returns an orthographic camera's offset, and the factor by which its width must grow.
    pub fn orthographic(&self, may_pan: BVec2, subject_size: f32) -> (Vec3, f32) {
        let bounds = Aabb::of(self.points.iter().map(|(point, _)| *point));
        let center = Vec2::select(may_pan, bounds.center().xy(), Vec2::ZERO);
        let factors = self.points.iter().map(|(point, window)| ((point.xy() - center).abs() / *window).max_element());
        let width_factor = factors.fold(MIN_ORTHOGRAPHIC_WIDTH * subject_size, f32::max);
        (center.extend(bounds.max.z.max(0.0) + ORTHOGRAPHIC_CLEARANCE * subject_size), width_factor)
    }

    /// Returns a perspective camera's offset.
    pub fn perspective(&self, may_pan: BVec2, subject_size: f32) -> Vec3 {
        let nearest_point = self.points.iter().map(|(point, _)| point.z).fold(0.0, f32::max);
        let min_distance = nearest_point + MIN_CLEARANCE * subject_size;
        let mut offset = Vec3::Z * self.distance(Vec2::ZERO, min_distance);
        if !may_pan.any() || self.points.is_empty() {
            return offset;
        }
        for _ in 0..CENTRING_ROUNDS {
            let pan = offset.xy() + Vec2::select(may_pan, self.pan_to_center(offset), Vec2::ZERO);
            offset = pan.extend(self.distance(pan, min_distance));
        }
        offset
    }

    /// The smallest distance at which a camera that has moved by `pan` sees every point.
    fn distance(&self, pan: Vec2, min_distance: f32) -> f32 {
        let needed =
            self.points.iter().map(|(point, window)| point.z + ((point.xy() - pan).abs() / *window).max_element());
        needed.fold(min_distance, f32::max)
    }

    /// The move from `offset` that gives the outermost points equal margins on opposite sides of the picture.
    fn pan_to_center(&self, offset: Vec3) -> Vec2 {
        // For each axis, the extreme position on screen, and how far a metre of pan moves that point.
        let mut low = [(f32::INFINITY, 0.0); 2];
        let mut high = [(f32::NEG_INFINITY, 0.0); 2];
        for (point, window) in &self.points {
            let per_metre = (*window * (offset.z - point.z)).recip();
            let screen = (point.xy() - offset.xy()) * per_metre;
            for axis in 0..2 {
                if screen[axis] < low[axis].0 {
                    low[axis] = (screen[axis], per_metre[axis]);
                }
                if screen[axis] > high[axis].0 {
                    high[axis] = (screen[axis], per_metre[axis]);
                }
            }
        }
        Vec2::from([0, 1].map(|axis| (low[axis].0 + high[axis].0) / (low[axis].1 + high[axis].1)))
    }
}
