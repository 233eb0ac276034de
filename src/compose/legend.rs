//! Tells a panel's legend where the actors are, so that it can keep off them.

use crate::base::math::Aabb;
use crate::eval::Shot;
use crate::render::draw::{Legend, Rect};
use glam::{IVec2, UVec2, Vec2, Vec3};

/// The actors are looked for on this many frames of the shot.
const SAMPLED_FRAMES: usize = 12;
/// A larger crowd fills the picture, wherever the legend goes.
const MAX_ACTORS: usize = 16;

/// Where the actors of one panel are, in the sheet's pixels.
pub struct ActorBoxes<'a> {
    shot: &'a Shot,
    size: Vec2,
    /// This is found when the first legend needs it.
    over_shot: Option<Vec<Rect>>,
}

impl<'a> ActorBoxes<'a> {
    pub fn new(shot: &'a Shot, size: [u32; 2]) -> Self {
        Self { shot, size: UVec2::from(size).as_vec2(), over_shot: None }
    }

    /// Moves a legend from the panel's pixels to the sheet's, and gives it the actors' boxes.
    pub fn inform(&mut self, legend: Legend, frame: i32, corner: IVec2) -> Legend {
        let Self { shot, size, .. } = *self;
        let over_shot = self.over_shot.get_or_insert_with(|| {
            shot.plan.frames.sample(SAMPLED_FRAMES).into_iter().flat_map(|frame| boxes(shot, frame, size)).collect()
        });
        Legend {
            area: legend.area.moved(corner),
            actors_now: boxes(shot, frame, size).map(|rect| rect.moved(corner)).collect(),
            actors_ever: over_shot.iter().map(|rect| rect.moved(corner)).collect(),
            ..legend
        }
    }
}

fn boxes(shot: &Shot, frame: i32, size: Vec2) -> impl Iterator<Item = Rect> {
    let view = shot.cameras.displayed_view(&shot.plan, frame);
    // In a close-up, the box round the whole body would cover the picture.
    let is_close_up = shot.cameras.focus_point(&shot.plan, frame).is_some();
    let counts =
        move |point: Vec3| view.is_ahead(point) && !(is_close_up && view.project(point).abs().max_element() > 1.0);
    shot.performers().take(MAX_ACTORS).filter_map(move |baked| {
        let outline = baked.motion.outline(&baked.displayed(shot, frame));
        let ahead = outline.into_iter().filter(|&point| counts(point));
        let bounds = Aabb::of(ahead.map(|point| view.pixel(point, size).clamp(Vec2::ZERO, size).extend(0.0)));
        (!bounds.is_empty()).then(|| Rect::between(bounds.min.truncate(), bounds.max.truncate()))
    })
}
