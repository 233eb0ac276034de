//! `builtin:mannequin`: a 1.78 m figure in an A-pose, facing +Z with its left towards +X.
//!
//! The body is a signed distance field (`field`), meshed by surface nets (`surface`) and then weighted (`skin`).
//! The clips (`gait`, `leap`) are solved by `poser`: feet are planted by inverse kinematics, and in the air the centre
//! of mass and the spin follow physics.

mod field;
mod gait;
pub mod joints;
mod leap;
pub mod population;
mod poser;
mod skin;
mod stance;
mod surface;

pub use skin::{body, material};

use super::bind::skinned_model;
use crate::base::time::Rate;
use crate::model::Model;

pub fn model() -> Model {
    let ((mesh, influences), clips) = rayon::join(body, || {
        let poser = poser::Poser::new(&field::BodyField::new());
        vec![gait::walk(&poser), gait::run(&poser), leap::jump(&poser), leap::backflip(&poser)]
    });
    Model { clips, rate: Some(Rate::FILM), ..skinned_model("mannequin", joints::skeleton(), mesh, influences) }
}
