//! The shot's cameras, with whatever the scene left open filled in by framing.

use super::Motion;
use super::action::{Action, Sample};
use super::framing::{Fit, best_angles};
use super::physics::Scales;
use super::tracking::{self, Track};
use crate::base::diagnostic::Result;
use crate::base::math::{Aabb, rotation_of};
use crate::base::time::FrameRange;
use crate::character::anim::Keyed;
use crate::model::{FilmFit, Lens, Projection, View};
use crate::scene::{Camera, Plan};
use glam::{Affine3A, BVec2, Quat, Vec2, Vec3};

#[derive(Debug)]
pub struct Cameras {
    rigs: Vec<Rig>,
    /// A still view from outside, for the cameras that ask to be witnessed.
    witness: Option<View>,
}

#[derive(Debug)]
struct Rig {
    camera: Camera,
    frames: FrameRange,
    aspect: f32,
    /// What moves a camera that comes from a file.
    carrier: Option<Motion>,
    track: Track,
    aim: Vec<Vec3>,
    target: Keyed<Vec3>,
    azimuth: Keyed<f32>,
    elevation: Keyed<f32>,
    /// From the target, in the camera's own axes, for a camera that is not given a position.
    offset: Vec3,
    /// Metres across an orthographic picture that is not given a width.
    width: f32,
}

impl Cameras {
    pub fn bake(plan: &Plan, motions: &[Motion], scales: &Scales, action: &Action) -> Result<Self> {
        let rigs = plan.cameras.iter().enumerate().map(|(index, camera)| {
            let mut samples: Vec<&Sample> =
                action.samples.iter().filter(|sample| plan.camera_at(sample.frame) == index).collect();
            if samples.is_empty() {
                samples = action.samples.iter().collect();
            }
            let mut rig = Rig::new(camera, plan, action, &samples);
            rig.carrier = camera.source.as_ref().map(|source| Motion::new(source.carrier.clone(), plan.rate, motions));
            rig.track = camera
                .tracking
                .map(|tracking| tracking::track(plan, motions, scales, tracking, camera.smoothing))
                .unwrap_or_default();
            rig.aim = camera
                .aim
                .map(|anchor| tracking::path(plan, motions, scales, anchor, camera.smoothing))
                .unwrap_or_default();
            rig.frame(&samples, action.subject_size).map(|()| rig)
        });
        let cameras = Self { rigs: rigs.collect::<Result<_>>()?, witness: None };
        Ok(Self {
            witness: plan.cameras.iter().any(|camera| camera.is_witnessed).then(|| cameras.witness(plan, action)),
            ..cameras
        })
    }

    /// The shot's own camera, which poses stick to.
    pub fn view(&self, plan: &Plan, frame: i32) -> View {
        self.rigs[plan.camera_at(frame.into())].view(frame.into())
    }

    /// Millimetres; `None` without perspective.
    pub fn focal_length(&self, plan: &Plan, frame: i32) -> Option<f32> {
        let lens = self.rigs[plan.camera_at(frame.into())].lens(frame.into());
        (!lens.orthographic).then_some(lens.focal_length)
    }

    /// The view from outside, on the frames that are seen from there.
    pub fn witness_view(&self, plan: &Plan, frame: i32) -> Option<View> {
        self.witness.filter(|_| plan.cameras[plan.camera_at(frame.into())].is_witnessed)
    }

    /// From above and to one side of the line of sight, taking in the action and the camera's whole path.
    fn witness(&self, plan: &Plan, action: &Action) -> View {
        let views: Vec<View> = plan.frames.sample(24).into_iter().map(|frame| self.view(plan, frame)).collect();
        let sight = views[views.len() / 2].forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
        let orientation = View::facing(Quat::from_rotation_y(0.85) * sight - Vec3::Y * 0.55);
        let room = Vec3::splat(0.2 * action.subject_size);
        let cameras =
            views.iter().flat_map(|view| Aabb { min: view.position() - room, max: view.position() + room }.corners());
        let (center, projection, mut fit) =
            (action.bounds.center(), Lens::default().projection(plan.aspect()), Fit::default());
        fit.add(
            action.bounds.corners().chain(cameras).map(|point| orientation.inverse() * (point - center)),
            projection,
        );
        View {
            world_from_camera: Affine3A::from_rotation_translation(
                orientation,
                center + orientation * fit.offset(BVec2::TRUE, room.x),
            ),
            projection,
        }
    }
}

impl Rig {
    fn new(camera: &Camera, plan: &Plan, action: &Action, samples: &[&Sample]) -> Self {
        let [azimuth, elevation] = best_angles(action).map(Keyed::Constant);
        let center = Aabb::of(samples.iter().flat_map(|sample| sample.points.iter().copied())).center();
        Self {
            camera: camera.clone(),
            frames: plan.frames,
            aspect: plan.aspect(),
            carrier: None,
            track: Track::default(),
            aim: Vec::new(),
            target: camera.target.clone().unwrap_or(Keyed::Constant(if camera.tracking.is_some() {
                Vec3::ZERO
            } else {
                center
            })),
            azimuth: camera.azimuth.clone().unwrap_or(azimuth),
            elevation: camera.elevation.clone().unwrap_or(elevation),
            offset: Vec3::ZERO,
            width: 1.0,
        }
    }

    /// Finds the offset, or the orthographic width, at which the action fills the picture.
    fn frame(&mut self, samples: &[&Sample], subject_size: f32) -> Result<()> {
        if let Some(position) = self.camera.position.as_ref().filter(|_| self.aim.is_empty()) {
            let mut frames = position.frames().chain(self.target.frames()).chain([self.frames.first]);
            if let Some(frame) = frames.find(|&frame| position.at(frame) == self.target.at(frame)) {
                return Err(self
                    .camera
                    .place
                    .key("position")
                    .error(format!("on frame {frame} the camera stands on its target, so it looks nowhere")));
            }
        }
        let mut fit = Fit::default();
        for sample in samples {
            let (unturn, target) =
                ((self.orientation(sample.frame) * self.roll(sample.frame)).inverse(), self.target(sample.frame));
            fit.add(sample.points.iter().map(|&point| unturn * (point - target)), self.projection(sample.frame));
        }
        // An orbit stays centred on its axis, and a chosen target stays in the middle of the picture.
        let is_free = self.camera.target.is_none() && self.camera.position.is_none();
        let slides = BVec2::new(is_free && self.azimuth.keys().is_empty(), is_free);
        match self.camera.lens.orthographic {
            true => (self.offset, self.width) = fit.orthographic(slides, subject_size),
            false => self.offset = fit.offset(slides, 0.2 * subject_size),
        }
        Ok(())
    }

    fn on_frame<T: Copy>(&self, values: &[T], frame: f64) -> Option<T> {
        values.get(self.frames.index(frame.round() as i32)).copied()
    }

    /// What `position` and `target` are measured from.
    fn origin(&self, frame: f64) -> Vec3 {
        self.on_frame(&self.track.points, frame).unwrap_or_default()
    }

    fn target(&self, frame: f64) -> Vec3 {
        self.origin(frame) + self.target.at(frame)
    }

    /// Before roll and aim.
    fn orientation(&self, frame: f64) -> Quat {
        let is_turned = self.camera.azimuth.is_some() || self.camera.elevation.is_some();
        match (&self.camera.position, self.on_frame(&self.track.directions, frame).filter(|_| !is_turned)) {
            (Some(position), _) => View::facing(self.target.at(frame) - position.at(frame)),
            (None, Some(to_camera)) => View::facing(-to_camera),
            (None, None) => {
                Quat::from_rotation_y(self.azimuth.at(frame).to_radians())
                    * Quat::from_rotation_x(-self.elevation.at(frame).to_radians())
            }
        }
    }

    fn roll(&self, frame: f64) -> Quat {
        self.camera.roll.as_ref().map_or(Quat::IDENTITY, |roll| Quat::from_rotation_z(roll.at(frame).to_radians()))
    }

    fn projection(&self, frame: f64) -> Projection {
        self.lens(frame).projection(self.aspect)
    }

    fn lens(&self, frame: f64) -> Lens {
        let (camera, mut lens) = (&self.camera, self.camera.lens);
        let zoom = camera.source.as_ref().and_then(|source| source.zoom.as_ref()).zip(self.carrier.as_ref());
        let of_file = zoom.map_or(lens.focal_length, |(zoom, carrier)| zoom.sample(carrier.clip_seconds(frame)));
        lens.focal_length = camera.focal_length.as_ref().map_or(of_file, |keyed| keyed.at(frame));
        match &camera.source {
            Some(source) if lens.orthographic => lens.film_back *= source.carrier.model.basis.unit,
            None if lens.orthographic => {
                let close_up = self
                    .on_frame(&self.track.radii, frame)
                    .map_or(self.width, |radius| 2.0 * radius * self.aspect.max(1.0));
                (lens.film_back, lens.fit) =
                    (Vec2::splat(camera.width.as_ref().map_or(close_up, |width| width.at(frame))), FilmFit::Horizontal);
            }
            _ => {}
        }
        let gate = lens.gate(self.aspect);
        let fitted_side = if lens.fit == FilmFit::Auto {
            gate.max_element()
        } else {
            gate[usize::from(lens.fit == FilmFit::Vertical)]
        };
        Lens { film_offset: lens.film_offset + camera.shift * fitted_side, ..lens }
    }

    fn view(&self, frame: f64) -> View {
        let (camera, projection) = (&self.camera, self.projection(frame));
        let (orientation, position) = match camera.source.as_ref().zip(self.carrier.as_ref()) {
            Some((source, carrier)) => {
                let posed = carrier.posed(frame);
                let node = posed.world_from_model * posed.model_from_nodes[source.camera.node];
                (rotation_of(&node.matrix3) * source.camera.node_from_camera, node.translation.into())
            }
            None => {
                let close_up = self.on_frame(&self.track.radii, frame).map(|radius| {
                    radius / if projection.orthographic { 0.2 } else { projection.half_extent.min_element() }
                });
                let offset = camera
                    .distance
                    .as_ref()
                    .map(|distance| distance.at(frame))
                    .or(close_up)
                    .map_or(self.offset, |distance| Vec3::Z * distance);
                let orientation = self.orientation(frame);
                let framed = || self.target(frame) + orientation * self.roll(frame) * offset;
                (
                    orientation,
                    camera.position.as_ref().map_or_else(framed, |keyed| self.origin(frame) + keyed.at(frame)),
                )
            }
        };
        let orientation = self.on_frame(&self.aim, frame).map_or(orientation, |point| View::facing(point - position));
        View {
            world_from_camera: Affine3A::from_rotation_translation(
                (orientation * self.roll(frame)).normalize(),
                position,
            ),
            projection,
        }
    }
}
