//! Simulates an actor's puppet over the shot, with the scene's drags, impulses and wind.

use super::context::SolveContext;
use crate::base::diagnostic::{Result, WarningKind, Warnings};
use crate::base::time::FrameRange;
use crate::character::anim::{Ease, Keyed, Keys, PoseTrack};
use crate::character::deform::Hull;
use crate::character::rigging::JointRule;
use crate::eval::bake::camera::Cameras;
use crate::eval::motion::Motion;
use crate::eval::solved::BakedPuppet;
use crate::scene::{Drag, Point, PuppetOptions};
use crate::solve::puppet::{DragForce, FloorPlane, Forces, Puppet, PuppetRig};
use glam::{DVec3, Vec2, Vec3};

/// How far the skin may bulge between the points that collide with the floor, in body sizes. For a person it is 7 mm.
const HULL_TOLERANCE: f32 = 0.004;

/// `cameras` are needed only if there is a screen drag.
pub fn bake(
    context: &SolveContext,
    motion: &Motion,
    rules: &[JointRule],
    settings: &PuppetOptions,
    cameras: Option<&Cameras>,
    warnings: &mut Warnings,
) -> Result<BakedPuppet> {
    let SolveContext { plan, frames, .. } = *context;
    let model = &motion.actor.model;
    let masses = context.mass_cache.masses(plan, &motion.actor)?;
    let rig = PuppetRig::new(model, motion.humanoid.as_ref(), rules, &masses, motion.model_size())
        .ok_or_else(|| settings.place.error("a puppet needs a model with joints that move its meshes"))?;
    if plan.turntable.is_none() {
        warn_of_events_outside(frames, settings, warnings);
    }

    let paths = DragPaths { context, cameras };
    // Without gravity, nothing brings a dragged puppet back, so it may be pulled only as far as its own size.
    let default_leash = if settings.ragdoll.is_some() { f32::MAX } else { motion.size(frames.first) };
    let forces = Forces {
        ragdoll: settings.ragdoll,
        gravity: plan.physics.gravity.into(),
        floor: FloorPlane {
            point: DVec3::Y * f64::from(plan.stage.floor_height.unwrap_or(0.0)),
            normal: (plan.stage.floor_tilt * Vec3::Y).as_dvec3().normalize(),
        },
        friction: settings.friction.into(),
        drags: settings.drags.iter().map(|drag| paths.force(drag, default_leash)).collect(),
        wind: &|frame| settings.wind.at(frame),
        impulses: settings.impulses.clone(),
    };
    let clip = |frame: i32| {
        let posed = motion.posed(frame.into());
        (posed.pose, posed.world_from_model)
    };
    let first = motion.posed(frames.first.into());
    let hull = Hull::close_to(model, &first.model_from_nodes, &first.pose.morphs, HULL_TOLERANCE * rig.size as f32);
    let puppet = Puppet { model, rig: &rig, rules, hull: &hull, kilograms: masses.mass().into(), clip: &clip };

    let mut track = PoseTrack::new(frames, model.skeleton.joints().collect());
    let grabs = puppet.simulate(frames, plan.rate.fps(), &forces, |frame, mut pose| {
        let blend = settings.blend.at(frame);
        if blend < 1.0 {
            pose.blend(&motion.posed(frame.into()).pose, 1.0 - blend);
        }
        track.push(&pose);
    });
    let drags = settings.drags.iter().zip(grabs).map(|(drag, grabbed)| paths.recorded(drag, grabbed)).collect();
    Ok(BakedPuppet { track, rig, drags })
}

fn warn_of_events_outside(frames: FrameRange, settings: &PuppetOptions, warnings: &mut Warnings) {
    let mut check = |key: &str, frame: i32| {
        if !frames.contains(frame) {
            let message = format!("the {key} on frame {frame} is outside the shot's {frames}, so it does nothing");
            warnings.push(settings.place.key(key).warning(WarningKind::KeysOutsideShot, message));
        }
    };
    for impulse in &settings.impulses {
        check("impulse", impulse.frame);
    }
    // A ragdoll or a drag that starts before the shot takes effect on its first frame.
    if let Some(frame) = settings.ragdoll {
        check("ragdoll", frame.max(frames.first));
    }
    for range in settings.drags.iter().filter_map(|drag| drag.frames) {
        check("drag", frames.first.clamp(range.first, range.last));
    }
}

/// Finds the paths of drags in the world. `grabbed` is where a drag's joint was when the drag started.
#[derive(Clone, Copy)]
struct DragPaths<'a> {
    context: &'a SolveContext<'a>,
    cameras: Option<&'a Cameras>,
}

impl<'a> DragPaths<'a> {
    fn frames(self, drag: &Drag) -> FrameRange {
        drag.frames.unwrap_or(self.context.frames)
    }

    fn grab_frame(self, drag: &Drag) -> i32 {
        self.frames(drag).first.max(self.context.frames.first)
    }

    fn force(self, drag: &'a Drag, default_leash: f32) -> DragForce<'a> {
        DragForce {
            node: drag.joint,
            frames: self.frames(drag),
            leash: drag.leash.unwrap_or(default_leash).into(),
            target: Box::new(move |frame, grabbed| self.target(drag, frame, grabbed)),
        }
    }

    /// A drag that has neither a target nor a screen position holds its joint in place.
    fn target(self, drag: &Drag, frame: i32, grabbed: Vec3) -> Vec3 {
        if let Some(point) = &drag.target {
            return self.context.point(point, frame);
        }
        let Some((screen, cameras)) = drag.screen.as_ref().zip(self.cameras) else { return grabbed };
        // A screen drag keeps the joint as far from the camera as it was when it was grabbed.
        let [then, now] = [self.grab_frame(drag), frame].map(|frame| cameras.view(self.context.plan, frame));
        let device_position = (screen.at(frame) - 0.5) * Vec2::new(2.0, -2.0);
        let depth = if now.projection.orthographic {
            then.depth(grabbed)
        } else {
            let distance_per_depth = now.unproject(device_position, 1.0).distance(now.position());
            grabbed.distance(then.position()) / distance_per_depth
        };
        now.unproject(device_position, depth)
    }

    /// The same drag with a path of keyed points in the world, which replays without the camera or the other actors.
    fn recorded(self, drag: &Drag, grabbed: Vec3) -> Drag {
        let frames = self.frames(drag);
        let mut recorded = Drag { screen: None, frames: Some(frames), ..drag.clone() };
        if drag.screen.is_some() || matches!(drag.target, Some(Point::Of(..))) {
            let first = self.grab_frame(drag);
            let last = frames.last.min(self.context.frames.last).max(first);
            let keys = (first..=last).map(|frame| (frame, self.target(drag, frame, grabbed))).collect();
            recorded.target = Some(Point::Keyed(Keyed::Keys(Keys { keys, ease: Ease::Linear })));
        }
        recorded
    }
}
