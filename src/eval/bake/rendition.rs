//! A baked shot as one of its outputs shows it.

use super::shot::Shot;
use crate::base::diagnostic::Warnings;
use crate::scene::Rendition;

impl Shot {
    /// A copy with the rendition's size, burn-ins and overlays. Nothing is baked again, so it has the same poses and cameras.
    pub(crate) fn with_rendition(&self, rendition: &Rendition) -> Self {
        let plan = self.plan.with_rendition(rendition);
        let mut actors = self.actors.clone();
        if rendition.overlays.is_some() {
            for (baked, actor) in actors.iter_mut().zip(&plan.actors) {
                baked.motion.actor.overlays.clone_from(&actor.overlays);
            }
        }
        let views = self.views.iter().map(|view| view.with_content(view.content.with_rendition(rendition)));
        Self {
            plan,
            actors,
            staging: self.staging.clone(),
            cameras: self.cameras.clone(),
            views: views.collect(),
            loading_seconds: self.loading_seconds,
            mass_cache: self.mass_cache.clone(),
            warnings: Warnings::default(),
        }
    }
}
