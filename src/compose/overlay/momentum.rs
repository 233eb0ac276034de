//! The `linear_momentum` and `angular_momentum` overlays: arrows from the centre of mass, on one scale for the whole shot.

use crate::base::color::Color;
use crate::base::escape::figure;
use crate::compose::palette::{GREEN, PHYSICAL};
use crate::compose::subject::Subject;
use crate::physics::Dynamics;
use crate::render::draw::{Canvas, Pen};
use glam::{Quat, Vec3};

const LINEAR: Pen = Pen::new(GREEN, 4.5).when_hidden(0.7);
/// The spin is animated, so it is blue, but paler than the path so that the two can be told apart.
const SPIN: Pen = Pen::new(Color::hex(0xA8_E4FF), 4.0).when_hidden(0.8);
/// The length of the arrow for the shot's peak value, in body sizes.
const PEAK_LENGTH: f32 = 0.5;
/// With more actors than this, a figure for each would make the legend too long.
const MAX_ACTORS_WITH_FIGURES: usize = 3;

/// The radii of the curls, in body sizes. They differ so that both curls show when the spins are equal.
const CURL_RADIUS: f32 = 0.1;
const TAKE_OFF_CURL_RADIUS: f32 = 0.13;
/// A spin below this share of the peak gets no curl, which would be little more than its arrowhead.
const MIN_CURL_SHARE: f32 = 0.08;
/// The curl of the peak spin sweeps three quarters of a turn, in radians.
const PEAK_SWEEP: f32 = 4.7;
/// A curl stops growing at this share of the peak, so that it never closes.
const MAX_CURL_SHARE: f32 = 1.1;
const CURL_SEGMENTS: u32 = 24;
/// The width of a curl, as a share of its arrow's.
const CURL_WIDTH: f32 = 0.7;

pub fn draw_linear(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    let track = &dynamics.track;
    let center = subject.center_of_mass(dynamics);
    let velocity = track.velocity(track.sample_at(subject.shown.pose_frame));
    canvas.arrow(LINEAR, center, center + velocity * PEAK_LENGTH * track.size / dynamics.peaks.speed);
    let momentum = dynamics.linear_momentum(subject.shown.pose_frame);
    canvas.legend(entry(subject, "➜", "momentum", momentum, "kg m/s"), LINEAR.color);
}

/// In flight, the value at take-off is drawn too, since physics keeps it constant until the landing.
pub fn draw_angular(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    let frame = subject.shown.pose_frame;
    let center = subject.center_of_mass(dynamics);
    let now = dynamics.angular_momentum(frame);
    let flight = if dynamics.is_in_place() { None } else { dynamics.flight_at(frame) };
    let at_take_off = flight.map(|flight| dynamics.angular_momentum(flight.frames.first));

    if let Some(momentum) = at_take_off {
        let pen = Pen::new(PHYSICAL.with_opacity(0.8), 7.0).when_hidden(0.7).plain();
        draw_spin(momentum, center, dynamics, pen, TAKE_OFF_CURL_RADIUS, canvas);
    }
    draw_spin(now, center, dynamics, SPIN, CURL_RADIUS, canvas);

    canvas.legend(entry(subject, "↻", "spin", now, "kg m²/s"), SPIN.color);
    // With several actors one entry serves all. It is always there, so that the legend keeps its size.
    if !subject.label_prefix().is_empty() {
        canvas.legend("↻ at take-off", PHYSICAL);
    } else if let Some(momentum) = at_take_off {
        canvas.legend(format!("↻ at take-off {}", figure(momentum.length())), PHYSICAL);
    }
}

/// The legend's entry for an actor's value. With many actors it only explains the symbol.
fn entry(subject: &Subject, symbol: &str, quantity: &str, value: Vec3, unit: &str) -> String {
    let mut measured = subject.shot.performers().filter(|baked| !baked.motion.actor.overlays.is_empty());
    if measured.nth(MAX_ACTORS_WITH_FIGURES).is_some() {
        return format!("{symbol} {quantity}");
    }
    format!("{symbol} {}{quantity} {} {unit}", subject.label_prefix(), figure(value.length()))
}

/// Draws the axis of spin as an arrow, by the right-hand rule.
/// The arrow often points at the camera, so a curl round it also shows the direction and strength of the spin.
fn draw_spin(momentum: Vec3, center: Vec3, dynamics: &Dynamics, pen: Pen, radius: f32, canvas: &mut Canvas) {
    let size = dynamics.track.size;
    let share = momentum / dynamics.peaks.spin;
    canvas.arrow(pen, center, center + share * PEAK_LENGTH * size);
    if share.length() > MIN_CURL_SHARE {
        let axis = share.normalize();
        let sweep = PEAK_SWEEP * share.length().min(MAX_CURL_SHARE);
        let start = Vec3::Y.reject_from_normalized(axis).normalize_or(Vec3::Z) * radius * size;
        let point =
            |step: u32| center + Quat::from_axis_angle(axis, sweep * step as f32 / CURL_SEGMENTS as f32) * start;
        let curl: Vec<Vec3> = (0..=CURL_SEGMENTS).map(point).collect();
        canvas.arrow_path(pen.width(CURL_WIDTH * pen.width), &curl);
    }
}
