//! Makes frames from disk into an output's picture: it scales them, and adds burn-ins to clean ones.

use super::sequence::SequenceOnDisk;
use crate::base::color::Color;
use crate::base::diagnostic::{Warning, WarningKind, Warnings};
use crate::compose::BurnIns;
use crate::eval::Shot;
use crate::model::picture::{Picture, Raster};
use crate::render::draw::Sheet;
use crate::render::text::Typesetter;
use crate::scene::{Plan, Rendition};
use glam::{UVec2, vec2};
use std::borrow::Cow;

/// What the frames on disk show already.
pub struct Source {
    /// If the frames' records match none of the scene's renditions, this is the one that their path would get.
    pub rendition: Rendition,
    /// Whether the records match `rendition`.
    is_certain: bool,
    pub has_burn_in: bool,
}

impl Source {
    /// `are_clean` tells whether frames without a record are taken to have no burn-ins.
    pub fn of(sequence: &SequenceOnDisk, plan: &Plan, are_clean: bool) -> Self {
        let stamps = || sequence.stamps.iter().filter_map(|&(_, stamp)| stamp);
        let named = &plan.delivery.settings_of(&sequence.pattern).rendition;
        let renditions = std::iter::once(named).chain(plan.delivery.renditions());
        let mut candidates = renditions.flat_map(|shown| [shown.clone(), Rendition { burn_in: None, ..shown.clone() }]);
        let found = candidates.find(|rendition| {
            let fingerprint = plan.with_rendition(rendition).fingerprint();
            stamps().any(|stamp| stamp.scene == fingerprint)
        });
        let has_burn_in = match (&found, stamps().find_map(|stamp| stamp.details)) {
            (Some(rendition), _) => rendition.burn_in.is_some(),
            (None, Some(details)) => details.has_burn_in,
            (None, None) => !are_clean && named.burn_in.is_some(),
        };
        Self { is_certain: found.is_some(), rendition: found.unwrap_or_else(|| named.clone()), has_burn_in }
    }

    /// Warns of what the outputs `names` ask for, but cannot get from these frames.
    pub fn warn_of_differences(&self, wanted: &Rendition, names: &[String], warnings: &mut Warnings) {
        let mut faults = Vec::new();
        if self.is_certain && self.has_burn_in && self.rendition.burn_in != wanted.burn_in {
            faults.push("burn-ins");
        }
        if self.is_certain && self.rendition.overlays != wanted.overlays {
            faults.push("overlays");
        }
        if !faults.is_empty() {
            let message = format!("the frames have other {} than this output, and keep them", faults.join(" and "));
            let warning = Warning::new(WarningKind::FramesMarks, message)
                .help("`encode` only scales frames and adds burn-ins; `render` this output");
            warnings.push(warning.at(names.join(", ")));
        }
    }
}

/// Conforms frames to the size and the burn-ins of `shot`.
pub struct Conformer<'a> {
    shot: &'a Shot,
    burn_ins: Option<BurnIns<'a>>,
    typesetter: Typesetter,
    /// This fills the bars above and below a frame of a wider shape.
    bars: Color,
}

impl<'a> Conformer<'a> {
    pub fn new(shot: &'a Shot, source: &Source, has_alpha: bool) -> Self {
        let burn_ins = if source.has_burn_in { None } else { BurnIns::new(shot) };
        let bars = if has_alpha { Color::TRANSPARENT } else { Color::hex(0) };
        Self { shot, burn_ins, typesetter: Typesetter::default(), bars }
    }

    /// A frame is scaled to the output's width and centred, which frames it as a direct render would.
    pub fn conform<'p>(&mut self, frame: i32, picture: &'p Picture) -> Cow<'p, Picture> {
        let plan = &self.shot.plan;
        if picture.size() == plan.size && self.burn_ins.is_none() {
            return Cow::Borrowed(picture);
        }
        let scaled = picture.resized(picture.size_within(vec2(plan.size[0] as f32, f32::MAX)));
        let mut raster = Raster { size: scaled.size(), pixels: scaled.pixels };
        if raster.size != plan.size {
            let corner = (UVec2::from(plan.size).as_ivec2() - UVec2::from(raster.size).as_ivec2()) / 2;
            let mut whole = Raster::filled(plan.size, self.bars);
            whole.composite(corner, raster.size, &raster.pixels);
            raster = whole;
        }
        if let Some(burn_ins) = &self.burn_ins {
            let mut sheet = Sheet { fonts: plan.dailies.fonts.clone(), ..Sheet::blank(plan.size, self.bars) };
            burn_ins.draw(frame, &mut sheet);
            self.typesetter.draw_over(&mut raster, &sheet);
        }
        Cow::Owned(raster.into())
    }
}
