//! An actor's puppet, simulated over the shot.

use super::Setting;
use crate::base::diagnostic::{Result, Warnings};
use crate::character::anim::{Ease, Keyed, Keys, PoseTrack};
use crate::character::deform::Hull;
use crate::character::rigging::JointRule;
use crate::eval::Motion;
use crate::eval::camera::Cameras;
use crate::scene::{Drag, Point, Puppetry};
use crate::solve::puppet::{self, Floor, Forces, Puppet};
use glam::{Vec2, Vec3};

/// In body sizes: how far skin may bulge between the points that meet the floor.
const OUTLINE_TOLERANCE: f32 = 0.004;

#[derive(Debug)]
pub struct Performance {
    pub track: PoseTrack,
    pub frame: puppet::Frame,
    /// Each with its frames, and its path as keyed points in the world.
    pub drags: Vec<Drag>,
}

impl Performance {
    pub(super) fn bake(
        setting: &Setting,
        motion: &Motion,
        (rules, spec): (&[JointRule], &Puppetry),
        cameras: Option<&Cameras>,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let (plan, frames, model) = (setting.plan, setting.frames, &motion.actor.model);
        let masses = setting.scales.weigh(plan, &motion.actor)?;
        let frame = puppet::Frame::new(model, motion.humanoid.as_ref(), rules, &masses, motion.model_size())
            .ok_or_else(|| spec.place.error("a puppet needs a model with joints that move its meshes"))?;
        let events = spec
            .impulses
            .iter()
            .map(|impulse| ("impulse", impulse.frame))
            .chain(spec.ragdoll.map(|frame| ("ragdoll", frame.max(frames.first))));
        let events = events.chain(
            spec.drags
                .iter()
                .filter_map(|drag| Some(("drag", frames.first.clamp(drag.frames?.first, drag.frames?.last)))),
        );
        for (key, number) in events.filter(|event| !frames.contains(event.1) && plan.turntable.is_none()) {
            warnings.push(
                spec.place
                    .key(key)
                    .warning(format!("the {key} on frame {number} is outside the shot's {frames}, so it does nothing")),
            );
        }
        let target = |drag: &Drag, number: i32, grabbed: Vec3| match (&drag.target, drag.screen.as_ref().zip(cameras)) {
            (Some(point), _) => setting.point(point, number),
            (None, Some((screen, cameras))) => {
                let [then, now] = [drag.frames.map_or(frames.first, |own| own.first.max(frames.first)), number]
                    .map(|frame| cameras.view(plan, frame));
                let through = |depth: f32| now.unproject((screen.at(number) - 0.5) * Vec2::new(2.0, -2.0), depth);
                if now.projection.orthographic {
                    through(then.depth(grabbed))
                } else {
                    through(grabbed.distance(then.position()) / through(1.0).distance(now.position()))
                }
            }
            (None, None) => grabbed,
        };
        let usual_leash = if spec.ragdoll.is_some() { f32::MAX } else { motion.size(frames.first) };
        let drags = spec.drags.iter().map(|drag| puppet::Drag {
            node: drag.joint,
            frames: drag.frames.unwrap_or(frames),
            leash: drag.leash.unwrap_or(usual_leash).into(),
            target: Box::new(|number, grabbed| target(drag, number, grabbed)),
        });
        let forces = Forces {
            ragdoll: spec.ragdoll,
            gravity: plan.physics.gravity.into(),
            floor: Floor {
                point: glam::DVec3::Y * f64::from(plan.stage.floor_height.unwrap_or(0.0)),
                normal: (plan.stage.floor_tilt * Vec3::Y).as_dvec3().normalize(),
            },
            friction: spec.friction.into(),
            drags: drags.collect(),
            wind: &|number| spec.wind.at(number),
            impulses: spec.impulses.clone(),
        };
        let clip = |number: i32| {
            let posed = motion.posed(number.into());
            (posed.pose, posed.world_from_model)
        };
        let mut track = PoseTrack::new(frames, model.skeleton.joints().collect());
        let first = motion.posed(frames.first.into());
        let hull =
            &Hull::close_to(model, &first.model_from_nodes, &first.pose.morphs, OUTLINE_TOLERANCE * frame.size as f32);
        let puppet = Puppet { model, frame: &frame, rules, hull, kilograms: masses.mass().into(), clip: &clip };
        let grabs = puppet.perform(frames, plan.rate.fps(), &forces, |number, mut pose| {
            if spec.blend.at(number) < 1.0 {
                pose.blend(&clip(number).0, 1.0 - spec.blend.at(number));
            }
            track.push(&pose);
        });
        let performed = |(drag, grabbed): (&Drag, Vec3)| {
            let own = drag.frames.unwrap_or(frames);
            let held = own.first.max(frames.first)..=own.last.min(frames.last).max(own.first.max(frames.first));
            let keys = || {
                Keyed::Keys(Keys {
                    keys: held.map(|number| (number, target(drag, number, grabbed))).collect(),
                    ease: Ease::Linear,
                })
            };
            let is_plain = drag.screen.is_none() && !matches!(drag.target, Some(Point::Of(..)));
            Drag {
                target: if is_plain { drag.target.clone() } else { Some(Point::Keyed(keys())) },
                screen: None,
                frames: Some(own),
                ..drag.clone()
            }
        };
        Ok(Self { track, drags: spec.drags.iter().zip(grabs).map(performed).collect(), frame })
    }
}
