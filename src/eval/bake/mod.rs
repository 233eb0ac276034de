//! The work that is done once a shot. `steps` runs it in this order, and the result is a `shot::Shot`:
//!
//! 1. `sets` tells the set from the characters.
//!    `posing` solves inverse kinematics and puppets. After each change to a motion, `attach` moves what it carries.
//! 2. `correct` makes flights physically right, and `references` adds objects of known size.
//! 3. `action` samples where the actors go, and `camera` and `stage` fit the cameras, floor and lights to that.
//! 4. `holds` chooses the pose frames, and `strobe` finds the holds that need `sticking`.
//! 5. `display` gives the poses that are on screen, and `posing` keeps contacts on those.
//!
//! `dynamics` and `skin` are costly, so they are computed on first use.

mod action;
mod attach;
mod camera;
mod camera_rig;
mod correct;
mod display;
mod dynamics;
mod enclosure;
mod findings;
mod focus;
mod framing;
mod holds;
mod masses;
mod move_views;
mod posing;
mod references;
mod rendition;
mod scenery;
mod sets;
mod shot;
mod skin;
mod stage;
mod steps;
mod sticking;
mod strobe;
mod tracking;
mod units;

pub use shot::{BakedActor, Shot};
pub use skin::SkinAnalysis;
