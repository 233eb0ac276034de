//! Groups a job's outputs by the picture that they show, so that each picture is made once.

use super::deliverables::Deliverables;
use crate::eval::Shot;
use crate::scene::Rendition;

/// The outputs that have the same size, burn-ins and overlays.
pub struct OutputGroup {
    pub rendition: Rendition,
    /// The shot as these outputs show it.
    pub shot: Shot,
    pub deliverables: Deliverables,
}

impl Deliverables {
    pub fn groups(&self, shot: &Shot) -> Vec<OutputGroup> {
        let of_stills = self.stills.iter().chain(&self.contact_sheet).map(|output| &output.rendition);
        let mut groups: Vec<OutputGroup> = Vec::new();
        for rendition in of_stills.chain(self.movies.iter().map(|movie| &movie.rendition)) {
            if groups.iter().any(|group| group.rendition == *rendition) {
                continue;
            }
            let deliverables = Self {
                stills: self.stills.iter().filter(|output| output.rendition == *rendition).cloned().collect(),
                movies: self.movies.iter().filter(|output| output.rendition == *rendition).cloned().collect(),
                contact_sheet: self.contact_sheet.clone().filter(|output| output.rendition == *rendition),
            };
            groups.push(OutputGroup {
                rendition: rendition.clone(),
                shot: shot.with_rendition(rendition),
                deliverables,
            });
        }
        groups
    }
}
