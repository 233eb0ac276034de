//! What is drawn over the actors.

mod mass;
mod skeleton;

use crate::draw::Canvas;
use crate::eval::{ActorFrame, BakedActor, Frame, Shot};
use crate::scene::Overlay;

/// One actor on one frame, as an overlay sees it.
struct Subject<'a> {
    shot: &'a Shot,
    baked: &'a BakedActor,
    shown: &'a ActorFrame,
}

type Painter = fn(&Subject, &mut Canvas);

pub fn draw(shot: &Shot, frame: &Frame, canvas: &mut Canvas) {
    for (baked, shown) in shot.actors.iter().zip(&frame.actors) {
        let subject = Subject { shot, baked, shown };
        // The order of drawing is fixed, so that markers lie over lines however the scene lists them.
        let layers: [(Overlay, Painter); _] =
            [(Overlay::Skeleton, skeleton::draw), (Overlay::CenterOfMass, mass::draw_center)];
        for (_, draw) in layers.iter().filter(|(overlay, _)| baked.motion.actor.overlays.contains(overlay)) {
            draw(&subject, canvas);
        }
    }
}
