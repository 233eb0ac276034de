//! The actor that is measured, as one view shows it.

use crate::base::diagnostic::{Error, Result};
use crate::character::deform::DeformedPart;
use crate::character::rigging::{SkinMetrics, TestPose};
use crate::eval::{BakedActor, Posed, Shot};
use crate::model::Model;
use crate::scene::{Actor, Shading};
use std::sync::Arc;

/// One skinning method, or one version of the rig.
#[derive(Debug)]
pub struct Subject<'a> {
    /// The view's name.
    pub name: &'a str,
    pub shot: &'a Shot,
    pub baked: &'a BakedActor,
    /// The subjects that show one model share these.
    pub metrics: Arc<SkinMetrics>,
}

impl<'a> Subject<'a> {
    /// Lists `actor`, or the first with a skin, in each measured view that does not show a difference.
    pub fn all(shot: &'a Shot, actor: Option<&str>) -> Result<Vec<Self>> {
        let is_meant = |baked: &&BakedActor| {
            let own = &baked.motion.actor;
            own.model.parts.iter().any(|part| part.skinned().is_some()) && actor.is_none_or(|name| name == own.name)
        };
        let baked = shot.cast().iter().find(is_meant);
        let name = &baked
            .ok_or_else(|| shot.plan.place.error("there is nothing to compare: the model has no skin"))?
            .motion
            .actor
            .name;
        let mut subjects: Vec<Self> = Vec::new();
        for view in shot.views.iter().filter(|view| view.is_measured) {
            // A view may hide actors, so the index can differ there.
            let Some(baked) = view.content.cast().iter().find(|baked| baked.motion.actor.name == *name) else {
                continue;
            };
            let Actor { model, look, .. } = &baked.motion.actor;
            if look.shading != Shading::Difference {
                let shared =
                    subjects.iter().find(|earlier| earlier.shows(model)).map(|earlier| earlier.metrics.clone());
                let metrics = shared.unwrap_or_else(|| Arc::new(SkinMetrics::new(model.clone())));
                subjects.push(Self { name: &view.name, shot: &view.content, baked, metrics });
            }
        }
        if subjects.is_empty() {
            return Err(Error::input("a comparison needs views that show the actor"));
        }
        Ok(subjects)
    }

    pub fn shows(&self, model: &Model) -> bool {
        self.model().files == model.files && self.model().vertex_count() == model.vertex_count()
    }

    pub fn actor(&self) -> &'a Actor {
        &self.baked.motion.actor
    }

    pub fn model(&self) -> &Model {
        &self.metrics.model
    }

    /// The node may be an added twist joint.
    pub fn joint_name(&self, node: usize) -> &'a str {
        let skeleton = &self.actor().rigging.model.skeleton;
        &skeleton.nodes()[skeleton.principal(node)].name
    }

    pub fn posed(&self, frame: i32) -> Posed {
        self.baked.displayed(self.shot, frame)
    }

    /// Hidden parts are skinned too, so that every method gives the same list of parts.
    pub fn parts(&self, posed: &Posed) -> Vec<DeformedPart> {
        let all_shown = vec![true; self.model().skeleton.nodes().len()];
        self.actor().rigging.deform(&posed.pose, &posed.model_from_nodes, &all_shown)
    }

    pub fn test_pose(&self, frame: i32) -> TestPose {
        let Posed { pose, model_from_nodes, .. } = self.posed(frame);
        let checks_collisions = self.baked.motion.tested_move(frame).is_none_or(|made| !made.is_built_in);
        TestPose { pose, model_from_nodes, checks_collisions }
    }
}
