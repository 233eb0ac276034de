//! The shot's cameras, with whatever the scene left open filled in by framing.

use super::action::{Action, Sample};
use super::framing::{Fit, best_angles};
use crate::anim::Keyed;
use crate::diagnostic::Result;
use crate::math::Aabb;
use crate::model::{Lens, Projection, View};
use crate::scene::{Camera, Plan};
use glam::{Affine3A, BVec2, Quat, Vec3};

#[derive(Debug)]
pub struct Cameras(Vec<Rig>);

#[derive(Debug)]
struct Rig {
    camera: Camera,
    aspect: f32,
    target: Keyed<Vec3>,
    azimuth: Keyed<f32>,
    elevation: Keyed<f32>,
    /// From the target, in the camera's own axes, for a camera that is not given a position.
    offset: Vec3,
}

impl Cameras {
    pub fn bake(plan: &Plan, action: &Action) -> Result<Self> {
        let rigs = plan.cameras.iter().enumerate().map(|(index, camera)| {
            let mut samples: Vec<&Sample> =
                action.samples.iter().filter(|sample| plan.camera_at(sample.frame) == index).collect();
            if samples.is_empty() {
                samples = action.samples.iter().collect();
            }
            Rig::bake(camera, plan, action, &samples)
        });
        Ok(Self(rigs.collect::<Result<_>>()?))
    }

    pub fn view(&self, plan: &Plan, frame: i32) -> View {
        self.0[plan.camera_at(frame.into())].view(frame.into())
    }
}

impl Rig {
    fn bake(camera: &Camera, plan: &Plan, action: &Action, samples: &[&Sample]) -> Result<Self> {
        let [azimuth, elevation] = best_angles(action).map(Keyed::Constant);
        let center = Aabb::of(samples.iter().flat_map(|sample| sample.points.iter().copied())).center();
        let mut rig = Self {
            camera: camera.clone(),
            aspect: plan.aspect(),
            target: camera.target.clone().unwrap_or(Keyed::Constant(center)),
            azimuth: camera.azimuth.clone().unwrap_or(azimuth),
            elevation: camera.elevation.clone().unwrap_or(elevation),
            offset: Vec3::ZERO,
        };
        if let Some(position) = &camera.position {
            let frames = position.keys().iter().chain(rig.target.keys()).map(|key| key.0).chain([plan.frames.first]);
            if let Some(frame) = frames.into_iter().find(|&frame| position.at(frame) == rig.target.at(frame)) {
                return Err(camera
                    .place
                    .key("position")
                    .error(format!("on frame {frame} the camera stands on its target, so it looks nowhere")));
            }
        } else if camera.distance.is_none() {
            rig.frame(samples, action.subject_size);
        }
        Ok(rig)
    }

    fn frame(&mut self, samples: &[&Sample], subject_size: f32) {
        let mut fit = Fit::default();
        for sample in samples {
            let (unturn, target) = (self.orientation(sample.frame).inverse(), self.target.at(sample.frame));
            fit.add(sample.points.iter().map(|&point| unturn * (point - target)), self.projection(sample.frame));
        }
        // An orbit stays centred on its axis, and a chosen target stays in the middle of the picture.
        let is_free = self.camera.target.is_none();
        self.offset = fit.offset(BVec2::new(is_free && self.azimuth.keys().is_empty(), is_free), 0.2 * subject_size);
    }

    fn orientation(&self, frame: f64) -> Quat {
        match &self.camera.position {
            Some(position) => View::facing(self.target.at(frame) - position.at(frame)),
            None => {
                Quat::from_rotation_y(self.azimuth.at(frame).to_radians())
                    * Quat::from_rotation_x(-self.elevation.at(frame).to_radians())
            }
        }
    }

    fn projection(&self, frame: f64) -> Projection {
        let lens = self.camera.lens;
        let focal_length = self.camera.focal_length.as_ref().map_or(lens.focal_length, |keyed| keyed.at(frame));
        Lens { focal_length, ..lens }.projection(self.aspect)
    }

    fn view(&self, frame: f64) -> View {
        let orientation = self.orientation(frame);
        let offset = self.camera.distance.as_ref().map_or(self.offset, |distance| Vec3::Z * distance.at(frame));
        let position = self
            .camera
            .position
            .as_ref()
            .map_or_else(|| self.target.at(frame) + orientation * offset, |keyed| keyed.at(frame));
        View {
            world_from_camera: Affine3A::from_rotation_translation(orientation, position),
            projection: self.projection(frame),
        }
    }
}
