//! Ranks the places where the skin deforms worst, and aims a camera at each.

use super::measure::{Comparison, Extreme};
use crate::base::math::mean_scale;
use crate::eval::Frame;
use crate::model::{CameraView, Lens};
use glam::{Affine3A, Vec3};

/// Each spot is rendered once for every method, so only the worst few are shown.
const MAX_SPOTS: usize = 6;
/// A smaller change of local volume than this cannot be seen.
const MIN_VOLUME_CHANGE: f32 = 0.02;
/// A volume ratio counts up to this factor either way, so that one inverted vertex does not outrank everything.
const MAX_VOLUME_FACTOR: f32 = 10.0;
/// A bone of this share of the body's size counts as fully important. Limbs then rank alike, and above fingers.
const FULL_BONE_SHARE: f32 = 0.15;
/// Two spots on one frame are the same fault if they are closer than this share of the body's size.
const SAME_SPOT_DISTANCE: f32 = 0.05;

/// The radius that a close-up shows, as a share of the bones round the joint.
const CLOSE_UP_RADIUS: f32 = 0.75;
/// How far a close-up turns from the shot's camera: towards the skin's normal, and away from the body's middle.
/// The second keeps the trunk from hiding the spot.
const TOWARDS_NORMAL: f32 = 0.6;
const AWAY_FROM_BODY: f32 = 0.5;

/// The worst moment of one joint's skin, under any method.
pub struct Spot {
    pub extreme: Extreme,
    /// If this is false, the skin bulges.
    pub is_collapse: bool,
}

impl Comparison<'_> {
    /// Lists the worst spots, with the worst first.
    pub(crate) fn spots(&self) -> Vec<Spot> {
        let mut candidates = Vec::new();
        for extremes in self.methods.iter().flat_map(|method| method.joints.values()) {
            candidates.push(Spot { extreme: extremes.collapse, is_collapse: true });
            candidates.push(Spot { extreme: extremes.bulge, is_collapse: false });
        }
        candidates.retain(|spot| spot.extreme.value.abs() > MIN_VOLUME_CHANGE);
        candidates.sort_by(|a, b| self.severity(&b.extreme).total_cmp(&self.severity(&a.extreme)));

        let mut spots: Vec<Spot> = Vec::new();
        for spot in candidates {
            if spots.len() < MAX_SPOTS && !spots.iter().any(|kept| self.is_same_fault(&kept.extreme, &spot.extreme)) {
                spots.push(spot);
            }
        }
        spots
    }

    /// A fault counts by its change of volume, and by the length of its bone.
    fn severity(&self, extreme: &Extreme) -> f32 {
        let bones = &self.metrics.bones;
        let ratio = (1.0 + extreme.value).clamp(MAX_VOLUME_FACTOR.recip(), MAX_VOLUME_FACTOR);
        let bone_share = (bones.bone(extreme.joint).length() / bones.size).min(FULL_BONE_SHARE);
        // The logarithm makes half the volume as bad as twice the volume.
        ratio.ln().abs() * bone_share.sqrt()
    }

    /// Two joints share the skin between them, so one fault can be found under both.
    fn is_same_fault(&self, a: &Extreme, b: &Extreme) -> bool {
        let is_close = a.position.distance(b.position) < SAME_SPOT_DISTANCE * self.metrics.bones.size;
        a.joint == b.joint || (a.frame == b.frame && is_close)
    }

    /// Gives a square view of a spot from outside the skin. `frame` is the spot's own frame.
    pub(crate) fn close_up(&self, spot: &Spot, frame: &Frame) -> CameraView {
        let extreme = &spot.extreme;
        let method = &self.methods[0];
        let posed = method.baked.displayed(method.shot, extreme.frame);
        let scale = mean_scale(&posed.world_from_model.matrix3);
        let radius =
            CLOSE_UP_RADIUS * self.metrics.bones.surroundings(&self.metrics.model.skeleton, extreme.joint) * scale;

        let normal = extreme.normal.normalize_or_zero();
        let outward = (extreme.position - method.baked.motion.anchor(&posed)).with_y(0.0).normalize_or_zero();
        let to_camera =
            (TOWARDS_NORMAL * normal + AWAY_FROM_BODY * outward - frame.view.forward()).normalize_or(Vec3::Z);
        let projection = Lens::default().projection(1.0);
        let position = extreme.position + to_camera * radius / projection.half_extent.x;
        CameraView {
            world_from_camera: Affine3A::from_rotation_translation(CameraView::facing(-to_camera), position),
            projection,
        }
    }
}
