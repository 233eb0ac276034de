//! Momentum as arrows from the centre of mass, on one scale for the whole shot.

use super::{PHYSICAL, Subject, figure};
use crate::base::color::Color;
use crate::physics::Dynamics;
use crate::render::draw::{Canvas, Pen};
use glam::Vec3;

const LINEAR: Color = Color::hex(0x7B_E08A);
/// The shot's largest value is drawn this long, in body sizes.
const LONGEST: f32 = 0.5;

pub fn draw_linear(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    let (track, center) = (&dynamics.track, subject.center_of_mass(dynamics));
    let velocity = track.velocity(track.sample_at(subject.shown.pose_frame));
    canvas.arrow(
        Pen::new(LINEAR, 4.5).when_hidden(0.7),
        center,
        center + velocity * LONGEST * track.size / dynamics.peaks.speed,
    );
    canvas.legend(format!("➜ momentum {} kg m/s", figure(track.mass * velocity.length())), LINEAR);
}

/// The arrow is the axis of spin, by the right-hand rule. It often points at the camera, so a curl round
/// it shows the spin's sense and strength as well.
pub fn draw_angular(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    let (frame, center) = (subject.shown.pose_frame, subject.center_of_mass(dynamics));
    let mut draw = |momentum: Vec3, pen: Pen, radius: f32| {
        let share = momentum / dynamics.peaks.spin;
        canvas.arrow(pen, center, center + share * LONGEST * dynamics.track.size);
        if share.length() > 0.08 {
            let (axis, sweep) = (share.normalize(), 4.7 * share.length().min(1.1));
            let start = Vec3::Y.reject_from_normalized(axis).normalize_or(Vec3::Z) * radius * dynamics.track.size;
            let curl: Vec<Vec3> = (0..=24)
                .map(|step| center + glam::Quat::from_axis_angle(axis, sweep * step as f32 / 24.0) * start)
                .collect();
            canvas.arrow_path(pen.width(0.7 * pen.width), &curl);
        }
    };
    let now = dynamics.angular_momentum(frame);
    let at_take_off = dynamics
        .flight_at(frame)
        .filter(|_| !dynamics.is_in_place)
        .map(|flight| dynamics.angular_momentum(flight.frames.first));
    at_take_off
        .into_iter()
        .for_each(|ghost| draw(ghost, Pen::new(PHYSICAL.with_opacity(0.8), 7.0).when_hidden(0.7).plain(), 0.13));
    draw(now, Pen::new(SPIN, 4.0).when_hidden(0.8), 0.1);
    let name = if subject.shot.cast().len() > 1 { format!("{}: ", subject.shown.name) } else { String::new() };
    canvas.legend(format!("↻ {name}spin {} kg m²/s", figure(now.length())), SPIN);
    at_take_off
        .into_iter()
        .for_each(|ghost| canvas.legend(format!("↻ {name}at take-off {}", figure(ghost.length())), PHYSICAL));
}

/// A paler blue than the path's: it is animated too, but must be told from that.
const SPIN: Color = Color::hex(0xA8_E4FF);
