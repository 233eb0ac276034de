//! The `puppet` overlay: the puppet's balls, springs, braces and drags.

use crate::base::color::Color;
use crate::compose::palette::{ANIMATED, GREEN, PALE_YELLOW, TEXT};
use crate::compose::subject::Subject;
use crate::render::draw::{Canvas, Marker, Pen};
use crate::scene::{Drag, Point};
use crate::solve::puppet::{BallKind, PuppetRig};
use glam::{Vec2, Vec3};

const BRACE: Pen = Pen::new(ANIMATED, 1.6).plain().when_hidden(0.8);
const SPRING: Pen = Pen::new(TEXT, 3.0).when_hidden(0.9);
/// The colour and the diameter of each kind of ball, from the bottom layer to the top.
const BALLS: [(BallKind, Color, f32); 3] =
    [(BallKind::Side, ANIMATED, 6.0), (BallKind::Joint, TEXT, 12.0), (BallKind::End, PALE_YELLOW, 12.0)];

pub fn draw(subject: &Subject, canvas: &mut Canvas) {
    let Some(puppet) = &subject.baked.motion.puppet else { return };
    canvas.legend("● balls and springs", SPRING.color);
    canvas.legend("– braces", BRACE.color);
    draw_balls_and_springs(subject, &puppet.rig, canvas);
    let number = subject.solved_frame();
    for drag in puppet.drags.iter().filter(|drag| drag.frames.is_some_and(|frames| frames.contains(number))) {
        draw_drag(subject, drag, number, canvas);
    }
}

fn draw_balls_and_springs(subject: &Subject, puppet: &PuppetRig, canvas: &mut Canvas) {
    let world_from_model = subject.shown.world_from_model();
    let model_from_nodes = &subject.shown.deformed.posed.model_from_nodes;
    let positions: Vec<Vec3> = puppet
        .balls
        .iter()
        .map(|ball| (world_from_model * model_from_nodes[ball.node]).transform_point3(ball.point))
        .collect();
    for (is_brace, pen) in [(true, BRACE), (false, SPRING)] {
        let springs = puppet.springs.iter().filter(|spring| spring.is_brace == is_brace);
        canvas.segments(pen, springs.map(|spring| spring.balls.map(|ball| positions[ball])));
    }
    for (kind, color, diameter) in BALLS {
        let balls = puppet.balls.iter().zip(&positions).filter(|(ball, _)| ball.kind == kind);
        canvas.markers(Pen::new(color, 0.0).when_hidden(0.9), Marker::Disc, diameter, balls.map(|(_, &at)| at));
    }
}

fn draw_drag(subject: &Subject, drag: &Drag, frame: i32, canvas: &mut Canvas) {
    let joint = subject.shown.node_position(drag.joint);
    let target = match &drag.target {
        Some(Point::Keyed(keyed)) => subject.shown.shown_from_posed.transform_point3(keyed.at(frame)),
        _ => joint,
    };
    canvas.dashed(Pen::new(GREEN, 3.0), joint, target);
    canvas.markers(Pen::new(GREEN, 3.5).when_hidden(0.9), Marker::Ring, 26.0, [target]);
    canvas.callout(format!("{}{}", subject.label_prefix(), drag.name), GREEN, target, Vec2::X);
}
