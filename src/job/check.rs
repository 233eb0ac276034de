//! Checks a job's outputs and inputs before anything is written.

use super::builder::Job;
use super::deliverables::Deliverables;
use crate::base::diagnostic::{Result, WarningKind, Warnings};
use crate::base::time::FrameSet;
use crate::compose::{self, BurnIns, MovieView, Plates};
use crate::eval::Shot;
use crate::media;
use crate::model::picture::Picture;
use crate::render::draw::Sheet;
use crate::render::text::Typesetter;

impl Job<'_> {
    /// Checks the frames, the outputs, the plate and the sound, without writing anything.
    pub fn check(&self) -> Result<()> {
        self.checked_deliverables()?;
        Ok(())
    }

    pub(super) fn checked_deliverables(&self) -> Result<Deliverables> {
        let plan = &self.shot.plan;
        let mut warnings = Warnings::default();
        let deliverables = Deliverables::new(self, plan.size, plan.has_alpha(), &mut warnings)?;
        self.check_plates(&deliverables, &mut warnings)?;
        self.check_sound(&deliverables, &mut warnings)?;
        let groups = deliverables.groups(self.shot);
        for shot in groups.iter().map(|group| &group.shot).chain(groups.is_empty().then_some(self.shot)) {
            check_rendition(shot, &mut warnings);
        }
        self.send_warnings(&warnings)?;
        Ok(deliverables)
    }

    fn check_plates(&self, deliverables: &Deliverables, warnings: &mut Warnings) -> Result<()> {
        let plates = Plates::open(&self.shot.plan)?;
        let movies = MovieView::open_all(&self.shot.plan, warnings)?;
        let mut frames: Vec<i32> = deliverables.thumbnail_frames().collect();
        if let Some(shard_frames) = self.shard_frames() {
            frames.extend(shard_frames.as_slice());
        }
        if let Some(contact_sheet) = &deliverables.contact_sheet {
            frames.extend(contact_sheet.frames.as_slice());
        }
        let Some(frames) = FrameSet::collect(frames) else { return Ok(()) };
        movies.iter().try_for_each(|movie| movie.check(&frames, warnings))?;
        plates.map_or(Ok(()), |plates| plates.check(&frames, warnings))
    }

    pub(super) fn check_sound(&self, deliverables: &Deliverables, warnings: &mut Warnings) -> Result<()> {
        let Some(audio) = &self.shot.plan.dailies.audio else { return Ok(()) };
        // This saves each task of a farm job from decoding sound that it does not use.
        let writes_only_frames = deliverables.movies.is_empty() && !deliverables.stills.is_empty();
        if writes_only_frames {
            return Ok(());
        }
        media::check_sound(&audio.path, warnings).map_err(|error| audio.place.locate(error))
    }
}

/// Warns of what is wrong with the pictures of `shot`, which is a rendition.
pub fn check_rendition(shot: &Shot, warnings: &mut Warnings) {
    warn_of_missing_letters(shot, warnings);
    if shot.plan.overlays.iter().flatten().any(|overlay| overlay.needs_masses()) {
        for baked in shot.cast().iter().filter(|baked| !baked.motion.actor.overlays.is_empty()) {
            baked.check_dynamics(shot, warnings);
        }
    }
}

/// Lays out the slate and the first frame's burn-ins, and warns of the letters in them that no font has.
fn warn_of_missing_letters(shot: &Shot, warnings: &mut Warnings) {
    let plan = &shot.plan;
    let mut sheet = match &plan.dailies.slate {
        Some(slate) => compose::slate(shot, slate, &shot.frames(), &Picture::from_rgba(1, 1, &[0; 4])),
        None => Sheet::blank([1; 2], plan.stage.background),
    };
    if let Some(burn_ins) = BurnIns::new(shot) {
        burn_ins.draw(plan.cut().first, &mut sheet);
    }
    let mut typesetter = Typesetter::default();
    let non_ascii = sheet.labels.iter().filter(|label| !label.text.is_ascii());
    let missing: String = non_ascii.map(|label| typesetter.missing_letters(&label.text, &plan.dailies.fonts)).collect();
    if !missing.is_empty() {
        let warning =
            plan.place.warning(WarningKind::MissingLetters, format!("no font has `{missing}`, so boxes show instead"));
        warnings.push(warning.help("name a font file in `burn_in.font` or `slate.font`"));
    }
}
