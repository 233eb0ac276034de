//! Everything that is drawn over the picture: lines, markers, labels, legends and burn-ins.
//!
//! An overlay draws in world space on a `Canvas`, which projects it. Widths and text sizes are in pixels of a 1080p
//! picture. What was animated is blue with discs, and what physics demands is red with diamonds.
//!
//! To add an overlay:
//!
//! 1. Add its name to the `Overlay` enum in `scene/spec/`, and to `needs_masses` there if it uses physics.
//! 2. Write a file here with a `draw` function. `skeleton.rs` is a short example, and `balance.rs` uses physics.
//! 3. Add a row to `LAYERS` below.
//! 4. Describe it in the manual, and give it a golden picture.

mod balance;
mod ballistic;
mod burn_in;
mod captions;
mod center_of_mass;
mod exposure;
mod findings;
mod ground_line;
mod ik;
mod inertia;
mod lines_and_points;
mod momentum;
mod puppet;
mod ruler;
mod section;
mod skeleton;
mod skin_legend;
mod trails;
mod turntable;
mod witness;

pub use burn_in::{BurnInLayout, BurnIns, ViewArea, burn_in_row_height, view_areas};
pub use skin_legend::draw_color_bar;

use super::subject::Subject;
use crate::eval::{Frame, Shot};
use crate::physics::Dynamics;
use crate::render::draw::Canvas;
use crate::scene::Overlay;

/// The function that draws an overlay for one actor.
enum Painter {
    Plain(fn(&Subject, &mut Canvas)),
    /// This kind is skipped for an actor that has no mass.
    Physics(fn(&Subject, &Dynamics, &mut Canvas)),
}

/// The overlays from the bottom layer to the top, so that markers lie over lines in whatever order a scene lists them.
const LAYERS: &[(Overlay, Painter)] = &[
    // The onion skins themselves are meshes.
    (Overlay::Onion, Painter::Plain(captions::draw_onion_legend)),
    (Overlay::Inertia, Painter::Physics(inertia::draw)),
    (Overlay::Skeleton, Painter::Plain(skeleton::draw)),
    (Overlay::Puppet, Painter::Plain(puppet::draw)),
    (Overlay::Ik, Painter::Plain(ik::draw)),
    (Overlay::Trails, Painter::Plain(trails::draw)),
    (Overlay::Balance, Painter::Physics(balance::draw)),
    (Overlay::CenterOfMass, Painter::Physics(center_of_mass::draw_path)),
    (Overlay::Ballistic, Painter::Physics(ballistic::draw_flights)),
    (Overlay::LinearMomentum, Painter::Physics(momentum::draw_linear)),
    (Overlay::AngularMomentum, Painter::Physics(momentum::draw_angular)),
    (Overlay::CenterOfMass, Painter::Physics(center_of_mass::draw_marker)),
    (Overlay::Findings, Painter::Physics(findings::draw_marks)),
];

/// Draws all that lies over one panel. Burn-ins are drawn later, over the whole sheet.
pub fn draw(shot: &Shot, frame: &Frame, subjects: &[Subject], is_thumbnail: bool, canvas: &mut Canvas) {
    ground_line::draw(shot, frame.number, canvas);
    turntable::draw(shot, frame.number, canvas);
    ballistic::draw_planned(&shot.plan.arcs, canvas);

    let mut strip_row = 0;
    for subject in subjects {
        lines_and_points::draw(subject, canvas);
        skin_legend::draw(subject, canvas);
        section::draw(subject, canvas);
        draw_layers(subject, canvas);
        if subject.overlays.contains(&Overlay::Exposure) {
            exposure::draw(subject, strip_row, canvas);
            strip_row += 1;
        }
        if subject.overlays.contains(&Overlay::Findings) {
            findings::draw_strip(subject, strip_row, canvas);
            strip_row += 1;
        }
        if !is_thumbnail {
            captions::draw_tested_move(subject, canvas);
        }
        captions::draw_role(subject, canvas);
    }

    if shot.cameras.witness_view(&shot.plan, frame.number).is_some() {
        witness::draw(shot, frame, canvas);
    }
}

fn draw_layers(subject: &Subject, canvas: &mut Canvas) {
    for (_, painter) in LAYERS.iter().filter(|(overlay, _)| subject.overlays.contains(overlay)) {
        match painter {
            Painter::Plain(draw) => draw(subject, canvas),
            Painter::Physics(draw) => {
                if let Ok(dynamics) = subject.baked.dynamics(subject.shot) {
                    draw(subject, dynamics, canvas);
                }
            }
        }
    }
}
