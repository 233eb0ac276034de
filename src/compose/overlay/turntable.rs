//! What a turntable shows beside the model: triangle and joint counts, and a ruler.

use super::ruler;
use crate::base::escape::grouped;
use crate::compose::palette::TEXT;
use crate::eval::Shot;
use crate::render::draw::Canvas;

pub fn draw(shot: &Shot, frame: i32, canvas: &mut Canvas) {
    let Some(turntable) = &shot.plan.turntable else { return };
    if turntable.has_counts {
        let actors = &shot.plan.actors;
        draw_count(actors.iter().map(|actor| actor.model.triangle_count()).sum(), "triangle", canvas);
        draw_count(actors.iter().map(|actor| actor.model.skeleton.joints().count()).sum(), "joint", canvas);
    }
    if turntable.has_ruler {
        ruler::draw(shot, frame, canvas);
    }
}

fn draw_count(count: usize, noun: &str, canvas: &mut Canvas) {
    let plural = if count == 1 { "" } else { "s" };
    canvas.legend(format!("{} {noun}{plural}", grouped(count)), TEXT);
}
