//! The `ik` overlay: each handle's chain and target, and how far it misses.

use crate::compose::palette::{ANIMATED, GREEN, PALE_YELLOW, PHYSICAL, TEXT};
use crate::compose::subject::Subject;
use crate::eval::HandleMarker;
use crate::render::draw::{Canvas, Marker, Pen};
use glam::{Vec2, Vec3};

pub fn draw(subject: &Subject, canvas: &mut Canvas) {
    let Some(posing) = &subject.actor().posing else { return };
    let results = subject.baked.handle_results(subject.baked.last_change(subject.shot, subject.number));
    if results.is_empty() {
        return;
    }
    canvas.legend("○ target", GREEN);
    canvas.legend("✕ missed", PHYSICAL);
    let handles = posing.handles.iter().zip(results);
    for (handle, outcome) in handles.filter(|(_, outcome)| outcome.weight > 0.0) {
        draw_chain(subject, &handle.chain, canvas);
        let Some(point) = draw_marks(subject, &outcome.marks, outcome.is_missed, canvas) else { continue };
        let name = format!("{}{}", subject.label_prefix(), handle.name);
        if outcome.is_missed {
            canvas.callout(format!("{name}: {}", outcome.describe_miss()), PHYSICAL, point, Vec2::X);
        } else {
            canvas.callout(name, TEXT, point, Vec2::X);
        }
    }
}

/// Joins each joint of the chain to its nearest ancestor in the chain.
fn draw_chain(subject: &Subject, chain: &[usize], canvas: &mut Canvas) {
    let skeleton = &subject.actor().model.skeleton;
    let bone = |&joint: &usize| {
        let parent = skeleton.ancestors(joint).find(|ancestor| chain.contains(ancestor))?;
        Some([parent, joint].map(|node| subject.shown.node_position(node)))
    };
    canvas.segments(Pen::new(ANIMATED, 3.0), chain.iter().filter_map(bone));
}

/// Draws a handle's targets and guides. Gives the point for its label: the last target, or else the first guide.
fn draw_marks(subject: &Subject, marks: &[HandleMarker], is_missed: bool, canvas: &mut Canvas) -> Option<Vec3> {
    let shown = subject.shown;
    let displayed = |point: Vec3| shown.shown_from_posed.transform_point3(point);
    let mut label_point = None;
    for mark in marks {
        match *mark {
            HandleMarker::Guide(node, point) => {
                let guide = displayed(point);
                canvas.dashed(Pen::new(PALE_YELLOW, 2.0), shown.node_position(node), guide);
                canvas.markers(Pen::new(PALE_YELLOW, 0.0), Marker::Disc, 11.0, [guide]);
                label_point.get_or_insert(guide);
            }
            HandleMarker::Target(node, point) => {
                let target = displayed(point);
                draw_target(shown.node_position(node), target, is_missed, canvas);
                label_point = Some(target);
            }
            // A balance target is drawn as a plumb line from the height of the hips.
            HandleMarker::Support(point) => {
                let top = displayed(point).with_y(subject.baked.motion.anchor(&shown.deformed.posed).y);
                let on_floor = subject.shot.ground_under(top);
                draw_target(top, on_floor, is_missed, canvas);
                label_point = Some(on_floor);
            }
        }
    }
    label_point
}

fn draw_target(from: Vec3, target: Vec3, is_missed: bool, canvas: &mut Canvas) {
    let color = if is_missed { PHYSICAL } else { GREEN };
    canvas.dashed(Pen::new(color, 3.0), from, target);
    let pen = Pen::new(color, 3.5).when_hidden(0.9);
    if is_missed {
        canvas.cross(pen.width(5.0), 26.0, target);
    } else {
        canvas.markers(pen, Marker::Ring, 24.0, [target]);
    }
}
