//! What the solvers were asked for: handles and their misses, and the puppet's balls and springs.

use super::{ANIMATED, PHYSICAL, Subject, TEXT};
use crate::base::color::Color;
use crate::eval::HandleMarker;
use crate::render::draw::{Canvas, Marker, Pen};
use crate::scene::Point;
use crate::solve::puppet::BallKind;
use glam::{Vec2, Vec3};

const TARGET: Color = Color::hex(0x7B_E08A);
const GUIDE: Color = Color::hex(0xFF_D966);

fn solved_frame(subject: &Subject) -> i32 {
    subject.baked.motion.unwarped(subject.shown.pose_frame.into()).round() as i32
}

pub fn draw_handles(subject: &Subject, canvas: &mut Canvas) {
    let (motion, shown) = (&subject.baked.motion, subject.shown);
    let Some((posing, reaching)) = motion.actor.posing.as_ref().zip(motion.ik.as_ref()) else { return };
    canvas.legend("○ target", TARGET);
    canvas.legend("◆ missed", PHYSICAL);
    let carried = |point: Vec3| shown.shown_from_posed.transform_point3(point);
    for (handle, outcome) in
        posing.handles.iter().zip(reaching.at(solved_frame(subject))).filter(|(_, outcome)| outcome.weight > 0.0)
    {
        let bone = |&joint: &usize| {
            Some(
                [motion.actor.model.skeleton.ancestors(joint).find(|above| handle.chain.contains(above))?, joint]
                    .map(|node| shown.node_position(node)),
            )
        };
        canvas.segments(Pen::new(ANIMATED, 3.0), handle.chain.iter().filter_map(bone));
        let (color, mut named) = (if outcome.is_missed { PHYSICAL } else { TARGET }, None);
        for mark in &outcome.marks {
            let (from, point) = match *mark {
                HandleMarker::Target(node, point) | HandleMarker::Guide(node, point) => {
                    (shown.node_position(node), carried(point))
                }
                HandleMarker::Support(point) => (
                    carried(point).with_y(motion.anchor(&shown.deformed.posed).y),
                    carried(point).with_y(subject.shot.staging.floor_height),
                ),
            };
            if matches!(mark, HandleMarker::Guide(..)) {
                canvas.dashed(Pen::new(GUIDE, 2.0), from, point);
                canvas.markers(Pen::new(GUIDE, 0.0), Marker::Disc, 11.0, [point]);
                named = named.or(Some(point));
                continue;
            }
            canvas.dashed(Pen::new(color, 3.0), from, point);
            canvas.markers(
                Pen::new(color, 3.5).when_hidden(0.9),
                if outcome.is_missed { Marker::Diamond } else { Marker::Ring },
                24.0,
                [point],
            );
            named = Some(point);
        }
        let miss = if outcome.is_missed { format!(": {}", outcome.describe_miss()) } else { String::new() };
        named.into_iter().for_each(|point| {
            canvas.callout(
                format!("{}{miss}", handle.name),
                if outcome.is_missed { PHYSICAL } else { TEXT },
                point,
                Vec2::X,
            )
        });
    }
}

pub fn draw_puppet(subject: &Subject, canvas: &mut Canvas) {
    let (Some(performance), shown) = (&subject.baked.motion.puppet, subject.shown) else { return };
    canvas.legend("● balls and springs", TEXT);
    canvas.legend("– braces", ANIMATED);
    let (frame, matrices) = (&performance.rig, &shown.deformed.posed.model_from_nodes);
    let places: Vec<Vec3> = frame
        .balls
        .iter()
        .map(|ball| (shown.world_from_model() * matrices[ball.node]).transform_point3(ball.point))
        .collect();
    for (is_brace, pen) in
        [(true, Pen::new(ANIMATED, 1.6).plain().when_hidden(0.8)), (false, Pen::new(TEXT, 3.0).when_hidden(0.9))]
    {
        canvas.segments(
            pen,
            frame
                .springs
                .iter()
                .filter(|spring| spring.is_brace == is_brace)
                .map(|spring| spring.balls.map(|ball| places[ball])),
        );
    }
    for (kind, color, diameter) in
        [(BallKind::Side, ANIMATED, 6.0), (BallKind::Joint, TEXT, 12.0), (BallKind::End, GUIDE, 12.0)]
    {
        let balls = frame.balls.iter().zip(&places).filter(|(ball, _)| ball.kind == kind).map(|(_, place)| *place);
        canvas.markers(Pen::new(color, 0.0).when_hidden(0.9), Marker::Disc, diameter, balls);
    }
    let number = solved_frame(subject);
    for drag in performance.drags.iter().filter(|drag| drag.frames.is_some_and(|frames| frames.contains(number))) {
        let joint = shown.node_position(drag.joint);
        let target = if let Some(Point::Keyed(keyed)) = &drag.target {
            shown.shown_from_posed.transform_point3(keyed.at(number))
        } else {
            joint
        };
        canvas.dashed(Pen::new(TARGET, 3.0), joint, target);
        canvas.markers(Pen::new(TARGET, 3.5).when_hidden(0.9), Marker::Ring, 26.0, [target]);
        canvas.callout(&drag.name, TARGET, target, Vec2::X);
    }
}
