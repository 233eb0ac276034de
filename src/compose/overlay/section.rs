//! A cross-section of the skin, as one ring for each skinning method.

use crate::base::color::Color;
use crate::compose::palette::{ANIMATED, GREEN, ORANGE, TEAL, VIOLET};
use crate::compose::subject::Subject;
use crate::render::draw::{Canvas, Pen};

const METHOD_COLORS: [Color; 6] = [ANIMATED, ORANGE, GREEN, VIOLET, TEAL, Color::hex(0xFF_6A5A)];

pub fn draw(subject: &Subject, canvas: &mut Canvas) {
    let Some(skin) = subject.baked.skin(subject.shot) else { return };
    let Some(section) = &skin.section else { return };
    let actor = subject.actor();
    let deformed = &subject.shown.deformed;
    let mut methods = vec![(&actor.rigging, &deformed.parts)];
    methods.extend(actor.look.other_methods.iter().zip(&deformed.compared_parts));
    // Sorting by name gives a method the same colour in every panel.
    methods.sort_by_key(|(rigging, _)| &rigging.name);

    let world_from_model = subject.shown.world_from_model();
    for ((rigging, parts), color) in methods.into_iter().zip(METHOD_COLORS.into_iter().cycle()) {
        let ring = section.on(parts).into_iter().map(|ends| ends.map(|end| world_from_model.transform_point3(end)));
        canvas.segments(Pen::new(color, 3.5).when_hidden(0.75), ring);
        canvas.legend(format!("○ {}", rigging.name), color);
    }
}
