//! One camera as a function of the frame. Framing fills in whatever the scene does not set.

use super::action::{Action, ActionSample, bounds_of};
use super::attach;
use super::focus::Focus;
use super::framing::{FrustumFit, default_azimuth, default_elevation};
use super::scenery::Scenery;
use super::tracking::{Path, TrackedPath, Tracker};
use crate::base::diagnostic::Result;
use crate::base::math::{Aabb, rotation_of};
use crate::base::time::FrameRange;
use crate::character::anim::Keyed;
use crate::eval::motion::Motion;
use crate::model::{CameraView, FilmFit, Lens, Projection};
use crate::scene::{Camera, Tracking, Turntable};
use glam::{Affine3A, BVec2, Quat, Vec2, Vec3};

/// An orthographic close-up stands where a lens with this half extent would, which is well outside the body.
const ORTHOGRAPHIC_CLOSE_UP_EXTENT: f32 = 0.2;
/// A camera that a set hides the action from tries these turns in order, in degrees, and then these wider lenses.
const DETOURS: [f32; 10] = [0.0, 20.0, -20.0, 45.0, -45.0, 90.0, -90.0, 135.0, -135.0, 180.0];
const WIDER_FOCAL_LENGTHS: [f32; 4] = [35.0, 24.0, 18.0, 12.0];
/// It checks this many frames, with this many points on each, and is content if it sees all but this share of them.
const SIGHT_FRAMES: usize = 5;
const SIGHT_POINTS: usize = 6;
const MAX_HIDDEN_SHARE: f32 = 0.1;
/// The lowest share of the action's height is not checked, since feet touch the set.
const FOOT_SHARE: f32 = 0.3;

#[derive(Clone, Debug)]
pub struct CameraRig {
    camera: Camera,
    frames: FrameRange,
    aspect: f32,
    /// The share of the picture's width and height that the action fills.
    framed_area: Vec2,
    /// For a camera from a file, the animation of that file.
    file_motion: Option<Motion>,
    /// What the camera follows. It is empty for a camera that follows nothing.
    tracked: TrackedPath,
    /// For a close-up, the turntable that carries the tracked point round, and the point that it turns about.
    turntable: Option<(Turntable, Vec3)>,
    /// The point to aim at on each frame. It is empty for a camera without `aim`.
    aim_points: Path,
    target: Keyed<Vec3>,
    azimuth: Keyed<f32>,
    elevation: Keyed<f32>,
    /// The offset from the target, in the camera's axes, that is used if the scene gives no position or distance.
    framed_offset: Vec3,
    /// The width of an orthographic picture, in metres, that is used if the scene gives none.
    framed_width: f32,
}

impl CameraRig {
    /// `samples` are the part of `action` that this camera must frame, and `scenery` is the set.
    pub fn bake(
        camera: &Camera,
        tracker: &Tracker,
        action: &Action,
        samples: &[&ActionSample],
        framed_area: Vec2,
        scenery: &Scenery,
    ) -> Result<Self> {
        let &Tracker { plan, motions, .. } = tracker;
        // A tracking camera's target is relative to the tracked point.
        let default_target =
            if camera.tracking.is_some() { Vec3::ZERO } else { bounds_of(samples.iter().copied()).center() };
        let file_motion = camera.source.as_ref().map(|source| {
            let mut motion = Motion::new(source.carrier.clone(), plan.rate, motions);
            motion.rides = attach::rides(&motion, motions);
            motion
        });
        let mut rig = Self {
            camera: camera.clone(),
            frames: plan.frames,
            aspect: plan.aspect(),
            framed_area,
            file_motion,
            tracked: TrackedPath::default(),
            turntable: None,
            aim_points: camera.aim.map(|anchor| tracker.anchor(anchor, camera.smoothing)).unwrap_or_default(),
            target: camera.target.clone().unwrap_or(Keyed::Constant(default_target)),
            azimuth: camera.azimuth.clone().unwrap_or(Keyed::Constant(default_azimuth(action))),
            elevation: camera.elevation.clone().unwrap_or(Keyed::Constant(default_elevation(action))),
            framed_offset: Vec3::ZERO,
            framed_width: 1.0,
        };
        rig.require_direction()?;
        match camera.tracking {
            None => {}
            Some(Tracking::Follow(anchor)) => rig.tracked.points = tracker.anchor(anchor, camera.smoothing),
            Some(Tracking::RangeOfMotion(actor)) => rig.tracked = tracker.range_of_motion(&motions[actor]),
            Some(Tracking::Focus(actor, node)) => {
                rig.turntable = plan.turntable.clone().map(|turntable| (turntable, action.turn_center));
                rig.frame_close_up(tracker, actor, node, samples, scenery);
                return Ok(rig);
            }
        }
        rig.frame(samples, action.subject_size, scenery);
        Ok(rig)
    }

    /// Follows and frames the mesh that a joint moves, on the frames of `samples`.
    fn frame_close_up(
        &mut self,
        tracker: &Tracker,
        actor: usize,
        node: usize,
        samples: &[&ActionSample],
        scenery: &Scenery,
    ) {
        let motion = &tracker.motions[actor];
        let focus = Focus::new(motion, node, self.frames.first);
        let Camera { position, target, distance, smoothing, .. } = &self.camera;
        // The scene's own lengths are measured from the joint.
        self.tracked.points = if position.is_some() || target.is_some() || distance.is_some() {
            tracker.point(motion, *smoothing, |posed| posed.node_position(node))
        } else {
            tracker.point(motion, *smoothing, |posed| focus.center(posed))
        };
        let close_up = |sample: &&ActionSample| {
            let posed = motion.posed(tracker.plan.still_pose().map_or(sample.frame.round(), f64::from));
            let points = focus.points(&posed).into_iter().map(|point| self.turned(point, sample.frame));
            ActionSample { frame: sample.frame, points: points.collect() }
        };
        let close_ups: Vec<ActionSample> = samples.iter().map(close_up).collect();
        self.frame(&Vec::from_iter(&close_ups), focus.actor_size, scenery);
    }

    fn frame(&mut self, samples: &[&ActionSample], subject_size: f32, scenery: &Scenery) {
        self.fit(samples, subject_size);
        if self.camera.position.is_none() && self.camera.source.is_none() {
            self.find_clear_view(scenery, samples, subject_size);
        }
    }

    /// Fails if the camera is at its target on any keyed frame.
    fn require_direction(&self) -> Result<()> {
        let Some(position) = &self.camera.position else { return Ok(()) };
        if self.camera.aim.is_some() {
            return Ok(());
        }
        let mut frames = position.frames().chain(self.target.frames()).chain([self.frames.first]);
        let Some(frame) = frames.find(|&frame| position.at(frame) == self.target.at(frame)) else { return Ok(()) };
        let message = format!("on frame {frame} the camera stands on its target, so it has no direction to look in");
        Err(self.camera.place.key("position").against_sibling("target").error(message))
    }

    /// Finds the offset, and the orthographic width, at which the samples fill the picture.
    fn fit(&mut self, samples: &[&ActionSample], subject_size: f32) {
        let mut fit = FrustumFit::new(self.framed_area);
        for sample in samples {
            let camera_from_world = (self.orientation(sample.frame) * self.roll(sample.frame)).inverse();
            let target = self.target(sample.frame);
            let points = sample.points.iter().map(|&point| camera_from_world * (point - target));
            fit.add(points, self.projection(sample.frame));
        }
        // A target that the scene gives stays in the middle of the picture, and an orbit stays centred on its axis.
        let is_free = self.camera.target.is_none() && self.camera.position.is_none();
        let may_pan = BVec2::new(is_free && self.azimuth.keys().is_empty(), is_free);
        if self.camera.lens.orthographic {
            (self.framed_offset, self.framed_width) = fit.orthographic(may_pan, subject_size);
        } else {
            self.framed_offset = fit.perspective(may_pan, subject_size);
        }
    }

    /// Changes the azimuth and the lens, where the scene leaves them open, until the set hides as little as it can.
    fn find_clear_view(&mut self, scenery: &Scenery, samples: &[&ActionSample], subject_size: f32) {
        if scenery.pieces.is_empty() {
            return;
        }
        let has_open_lens = self.camera.focal_length.is_none() && !self.camera.lens.orthographic;
        let wider: &[f32] = if has_open_lens { &WIDER_FOCAL_LENGTHS } else { &[] };
        let focal_lengths = [&[self.camera.lens.focal_length], wider].concat();
        let turns = if self.camera.azimuth.is_none() { &DETOURS[..] } else { &DETOURS[..1] };
        let first_choice = self.azimuth.at(self.frames.first);
        let place = |rig: &mut Self, (focal_length, turn): (f32, f32)| {
            rig.camera.lens.focal_length = focal_length;
            if rig.camera.azimuth.is_none() {
                rig.azimuth = Keyed::Constant(first_choice + turn);
            }
            rig.fit(samples, subject_size);
        };
        let mut best = (f32::MAX, (focal_lengths[0], 0.0));
        for choice in choices(&focal_lengths, turns) {
            place(self, choice);
            let hidden = self.hidden_share(scenery, samples);
            if hidden <= MAX_HIDDEN_SHARE {
                return;
            }
            if hidden < best.0 {
                best = (hidden, choice);
            }
        }
        place(self, best.1);
    }

    /// The share of the action that the set hides.
    fn hidden_share(&self, scenery: &Scenery, samples: &[&ActionSample]) -> f32 {
        let mut hidden = 0;
        let mut checked = 0;
        for sample in samples.iter().step_by(samples.len().div_ceil(SIGHT_FRAMES).max(1)) {
            let camera = self.view(sample.frame).position();
            let bounds = Aabb::of(sample.points.iter().copied());
            let above_feet = bounds.min.y + FOOT_SHARE * bounds.size().y;
            let points: Vec<&Vec3> = sample.points.iter().filter(|point| point.y >= above_feet).collect();
            for &&point in points.iter().step_by(points.len().div_ceil(SIGHT_POINTS).max(1)) {
                hidden += usize::from(scenery.blocks(camera, point));
                checked += 1;
            }
        }
        hidden as f32 / checked.max(1) as f32
    }

    pub fn view(&self, frame: f64) -> CameraView {
        let projection = self.projection(frame);
        let (mut orientation, position) =
            self.placement_from_file(frame).unwrap_or_else(|| self.placement_from_scene(frame, projection));
        if let Some(point) = self.aim_points.at(frame) {
            orientation = CameraView::facing(point - position);
        }
        let rotation = (orientation * self.roll(frame)).normalize();
        CameraView { world_from_camera: Affine3A::from_rotation_translation(rotation, position), projection }
    }

    /// The orientation and position of a camera from a file.
    fn placement_from_file(&self, frame: f64) -> Option<(Quat, Vec3)> {
        let camera = &self.camera.source.as_ref()?.camera;
        let world_from_node = self.file_motion.as_ref()?.posed(frame).world_from_node(camera.node);
        Some((rotation_of(&world_from_node.matrix3) * camera.node_from_camera, world_from_node.translation.into()))
    }

    /// The orientation and position that the scene's keys and the framing give.
    fn placement_from_scene(&self, frame: f64, projection: Projection) -> (Quat, Vec3) {
        let orientation = self.orientation(frame);
        let position = match &self.camera.position {
            Some(position) => self.origin(frame) + position.at(frame),
            None => self.target(frame) + orientation * self.roll(frame) * self.offset(frame, projection),
        };
        (orientation, position)
    }

    /// The offset from the target, in the camera's axes.
    fn offset(&self, frame: f64, projection: Projection) -> Vec3 {
        if let Some(distance) = &self.camera.distance {
            return Vec3::Z * distance.at(frame);
        }
        let Some(radius) = self.tracked.radii.at(frame) else { return self.framed_offset };
        let half_extent =
            if projection.orthographic { ORTHOGRAPHIC_CLOSE_UP_EXTENT } else { projection.half_extent.min_element() };
        Vec3::Z * (radius.x / half_extent)
    }

    /// The point that a close-up follows. It is `None` for any other camera.
    pub fn focus_point(&self, frame: f64) -> Option<Vec3> {
        matches!(self.camera.tracking, Some(Tracking::Focus(..))).then(|| self.origin(frame))
    }

    /// The point that the scene's `position` and `target` are measured from.
    fn origin(&self, frame: f64) -> Vec3 {
        self.tracked.points.at(frame).map_or(Vec3::ZERO, |point| self.turned(point, frame))
    }

    fn turned(&self, point: Vec3, frame: f64) -> Vec3 {
        let Some((turntable, center)) = &self.turntable else { return point };
        turntable.rotation(*center, frame).transform_point3(point)
    }

    fn target(&self, frame: f64) -> Vec3 {
        self.origin(frame) + self.target.at(frame)
    }

    /// The orientation before roll and aim.
    fn orientation(&self, frame: f64) -> Quat {
        if let Some(position) = &self.camera.position {
            return CameraView::facing(self.target.at(frame) - position.at(frame));
        }
        let has_angles = self.camera.azimuth.is_some() || self.camera.elevation.is_some();
        if !has_angles && let Some(to_camera) = self.tracked.to_camera.at(frame) {
            return CameraView::facing(-to_camera);
        }
        Quat::from_rotation_y(self.azimuth.at(frame).to_radians())
            * Quat::from_rotation_x(-self.elevation.at(frame).to_radians())
    }

    fn roll(&self, frame: f64) -> Quat {
        self.camera.roll.as_ref().map_or(Quat::IDENTITY, |roll| Quat::from_rotation_z(roll.at(frame).to_radians()))
    }

    fn projection(&self, frame: f64) -> Projection {
        self.lens(frame).projection(self.aspect)
    }

    pub fn lens(&self, frame: f64) -> Lens {
        let mut lens = self.camera.lens;
        if let Some((source, motion)) = self.camera.source.as_ref().zip(self.file_motion.as_ref()) {
            lens = source.lens_animation.apply(lens, motion.clip_seconds(frame));
        }
        if let Some(focal_length) = &self.camera.focal_length {
            lens.focal_length = focal_length.at(frame);
        }
        // An orthographic lens's film back is the size of its picture in the world.
        if lens.orthographic {
            if let Some(source) = &self.camera.source {
                lens.film_back *= source.carrier.model.basis.unit;
                lens.film_offset *= source.film_offset_unit;
            } else {
                lens.film_back = Vec2::splat(self.orthographic_width(frame));
                lens.fit = FilmFit::Horizontal;
            }
        }
        // As in Blender, a shift is a share of the side of the film that is fitted to the picture.
        let gate = lens.gate(self.aspect);
        let fitted_side = match lens.fit {
            FilmFit::Auto => gate.max_element(),
            FilmFit::Vertical => gate.y,
            _ => gate.x,
        };
        lens.film_offset += self.camera.shift * fitted_side;
        lens
    }

    fn orthographic_width(&self, frame: f64) -> f32 {
        if let Some(width) = &self.camera.width {
            return width.at(frame);
        }
        self.tracked.radii.at(frame).map_or(self.framed_width, |radius| 2.0 * radius.x * self.aspect.max(1.0))
    }
}

/// Each focal length with each turn. A wider lens from the front is better than the usual one from behind.
fn choices(focal_lengths: &[f32], turns: &[f32]) -> Vec<(f32, f32)> {
    let with_turns = |&focal_length: &f32| turns.iter().map(move |&turn| (focal_length, turn));
    let mut choices: Vec<(f32, f32)> = focal_lengths.iter().flat_map(with_turns).collect();
    choices.sort_by_key(|(_, turn)| turn.abs() >= 90.0);
    choices
}
