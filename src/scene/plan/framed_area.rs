//! The part of the picture that automatic framing fills.

use super::camera::Tracking;
use super::dailies::BurnIn;
use super::shot::Plan;
use crate::render::draw::pixel_scale;
use glam::Vec2;

/// The share of the picture's width or height that the action fills. The rest is room for overlays and burn-ins.
const FILL: f32 = 0.86;
/// The subject keeps this far from the edge of the picture beyond a row of text, in pixels of a 1080p picture.
const TEXT_CLEARANCE: f32 = 20.0;
/// Text stops shrinking in a small picture, and must not squeeze the subject into less than this share of its height.
const MIN_FILL: f32 = 0.6;
/// The subject fills this share of what a mask leaves clear.
const MASKED_FILL: f32 = 0.94;

impl Plan {
    /// The share of a view's width and height that the action fills.
    pub fn framed_area(&self) -> Vec2 {
        self.area_under(self.dailies.burn_in.as_ref())
    }

    /// Whether the scene's burn-ins change the framing. Those of the default size never do, so that they can be added
    /// to finished frames.
    pub fn burn_ins_change_framing(&self) -> bool {
        self.framed_area() != self.area_under(None)
    }

    /// In a turntable and a close-up the subject stays at the edge of the area, so these keep clear of the burn-ins.
    fn area_under(&self, burn_in: Option<&BurnIn>) -> Vec2 {
        let has_close_up = self.cameras.iter().any(|camera| matches!(camera.tracking, Some(Tracking::Focus(..))));
        if self.turntable.is_none() && !has_close_up {
            return Vec2::splat(FILL);
        }
        let text_size = burn_in.map_or(0.0, |burn_in| burn_in.text_size).max(BurnIn::DEFAULT_TEXT_SIZE);
        let row = (BurnIn::LINE_HEIGHT * text_size + TEXT_CLEARANCE) * pixel_scale(self.size);
        let between_rows = 1.0 - 2.0 * row / self.view_size()[1] as f32;
        let area = Vec2::new(FILL, between_rows.clamp(MIN_FILL, FILL));
        let Some((mask, _)) = burn_in.and_then(|burn_in| burn_in.mask) else { return area };
        area.min(Vec2::new(mask / self.aspect(), self.aspect() / mask) * MASKED_FILL)
    }
}
