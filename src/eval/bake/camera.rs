//! All of a shot's cameras, and the witness camera that shows them from outside.

use super::action::{Action, ActionSample};
use super::camera_rig::CameraRig;
use super::framing::FrustumFit;
use super::masses::MassCache;
use super::scenery::Scenery;
use super::tracking::Tracker;
use crate::base::diagnostic::Result;
use crate::base::math::Aabb;
use crate::base::time::FrameRange;
use crate::eval::motion::Motion;
use crate::model::{CameraView, Lens};
use crate::scene::{Actor, Plan};
use glam::{Affine3A, BVec2, Quat, Vec3};
use std::collections::BTreeSet;

/// The witness camera frames the shot camera's position on this many frames.
const WITNESS_SAMPLES: usize = 24;
/// It looks this many radians to one side of the line of sight, and down at this slope, so the two do not overlap.
const WITNESS_YAW: f32 = 0.85;
const WITNESS_SLOPE: f32 = 0.55;
/// It leaves this many subject sizes around the shot camera, for the symbol that is drawn there.
const WITNESS_MARGIN: f32 = 0.2;

#[derive(Clone, Debug)]
pub struct Cameras {
    /// One for each of the plan's cameras.
    rigs: Vec<CameraRig>,
    /// A still view from outside, if any camera asks for one.
    witness: Option<CameraView>,
    /// The aspect ratio of the panel that the cameras were framed for.
    aspect: f32,
}

impl Cameras {
    pub fn bake(plan: &Plan, motions: &[Motion], mass_cache: &MassCache, action: &Action) -> Result<Self> {
        let mut cameras = Self { rigs: Vec::new(), witness: None, aspect: plan.aspect() };
        let scenery = Scenery::new(motions, plan.frames.first, Actor::is_set_part);
        let framed_area = plan.framed_area();
        for (camera, mut needed) in plan.cameras.iter().zip(shown_frames(plan)) {
            let samples = samples_on(plan, action, &needed);
            let sampled = samples.iter().map(|sample| (sample.frame.round() as i32).min(plan.frames.last));
            needed.extend(sampled.map(|frame| FrameRange { first: frame, last: frame }));
            needed.sort_by_key(|frames| frames.first);
            let tracker = Tracker { plan, motions, mass_cache, needed };
            cameras.rigs.push(CameraRig::bake(camera, &tracker, action, &samples, framed_area, &scenery)?);
        }
        if plan.cameras.iter().any(|camera| camera.is_witnessed) {
            cameras.witness = Some(cameras.frame_witness(plan, action));
        }
        Ok(cameras)
    }

    /// The view through the shot's own camera, which is the one that poses stick to.
    pub fn view(&self, plan: &Plan, frame: i32) -> CameraView {
        self.rigs[plan.camera_at(frame.into())].view(frame.into())
    }

    /// The view from outside, on the frames that are shown from there.
    pub fn witness_view(&self, plan: &Plan, frame: i32) -> Option<CameraView> {
        if plan.cameras[plan.camera_at(frame.into())].is_witnessed { self.witness } else { None }
    }

    /// The view that the picture shows. In an output of another shape it keeps its width, as a plate does.
    pub fn displayed_view(&self, plan: &Plan, frame: i32) -> CameraView {
        let mut view = self.witness_view(plan, frame).unwrap_or_else(|| self.view(plan, frame));
        view.projection.half_extent.y *= self.aspect / plan.aspect();
        view
    }

    /// The point that a close-up follows, on the frames that show one.
    pub fn focus_point(&self, plan: &Plan, frame: i32) -> Option<Vec3> {
        self.rigs[plan.camera_at(frame.into())].focus_point(frame.into())
    }

    /// The focal length in millimetres. It is `None` for an orthographic camera.
    pub fn focal_length(&self, plan: &Plan, frame: i32) -> Option<f32> {
        let lens = self.rigs[plan.camera_at(frame.into())].lens(frame.into());
        (!lens.orthographic).then_some(lens.focal_length)
    }

    /// A view from above and to one side that shows the action and the camera's whole path.
    fn frame_witness(&self, plan: &Plan, action: &Action) -> CameraView {
        let frames = plan.frames.sample(WITNESS_SAMPLES);
        let views: Vec<CameraView> = frames.into_iter().map(|frame| self.view(plan, frame)).collect();
        let line_of_sight = views[views.len() / 2].forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
        let orientation =
            CameraView::facing(Quat::from_rotation_y(WITNESS_YAW) * line_of_sight - Vec3::Y * WITNESS_SLOPE);

        let margin = Vec3::splat(WITNESS_MARGIN * action.subject_size);
        let camera_corners = views
            .iter()
            .flat_map(|view| Aabb { min: view.position() - margin, max: view.position() + margin }.corners());
        let points = action.bounds.corners().chain(camera_corners);
        let center = action.bounds.center();
        let projection = Lens::default().projection(plan.aspect());
        let mut fit = FrustumFit::new(plan.framed_area());
        fit.add(points.map(|point| orientation.inverse() * (point - center)), projection);
        let position = center + orientation * fit.perspective(BVec2::TRUE, action.subject_size);
        CameraView { world_from_camera: Affine3A::from_rotation_translation(orientation, position), projection }
    }
}

/// For each camera, the stretches of the shot that it shows, in rising order.
fn shown_frames(plan: &Plan) -> Vec<Vec<FrameRange>> {
    let mut shown = vec![Vec::new(); plan.cameras.len()];
    for (index, &(start, camera)) in plan.cuts.iter().enumerate() {
        let first = if index == 0 { plan.frames.first } else { start.max(plan.frames.first) };
        let last = plan.cuts.get(index + 1).map_or(plan.frames.last, |next| (next.0 - 1).min(plan.frames.last));
        if first <= last {
            shown[camera].push(FrameRange { first, last });
        }
    }
    shown
}

/// The samples on some stretches of the shot. A stretch that lies between two samples gets those two.
fn samples_on<'a>(plan: &Plan, action: &'a Action, stretches: &[FrameRange]) -> Vec<&'a ActionSample> {
    let all = &action.samples;
    // A turntable's samples are of one turn, which stands for all.
    if plan.turntable.is_some() {
        return all.iter().collect();
    }
    let mut indices = BTreeSet::new();
    for stretch in stretches {
        let start = all.partition_point(|sample| sample.frame < stretch.first.into());
        let end = all.partition_point(|sample| sample.frame <= stretch.last.into());
        indices.extend(if start < end { start..end } else { start.saturating_sub(1)..all.len().min(end + 1) });
    }
    let own: Vec<&ActionSample> = indices.into_iter().map(|index| &all[index]).collect();
    // The first sample also holds what belongs to no frame, such as the scene's arcs.
    if own.iter().all(|sample| sample.points.is_empty()) { vec![&all[0]] } else { own }
}
