//! Tells which actors a picture cannot show, so that they need not be skinned.

use crate::base::math::Aabb;
use crate::eval::bake::{BakedActor, Shot};
use crate::eval::motion::Posed;
use crate::model::CameraView;
use crate::render::draw::Lamp;
use glam::{Affine3A, Quat, Vec3, Vec4};

/// An actor's box is grown by this share of the subject's size, which is more than a shadow's blur.
const MARGIN: f32 = 0.1;

/// The camera and the shadow-casting lights of one frame.
pub struct Visibility {
    /// The planes around the view, in world space. A point is outside where `plane.dot(point.extend(1.0))` is positive.
    planes: Vec<Vec4>,
    lamps: Vec<Lamp>,
    /// Nothing under this height receives a shadow. It is `None` if that is not known.
    lowest_receiver: Option<f32>,
    margin: f32,
    has_set: bool,
}

impl Visibility {
    pub fn new(shot: &Shot, view: &CameraView, frame: i32) -> Self {
        let staging = &shot.staging;
        let lighting = staging.lighting(&shot.plan, frame);
        let key = Lamp { position: None, back: lighting.to_key, color: Vec3::ONE, cone: None, casts_shadow: true };
        let mut lamps = if lighting.lamps.is_empty() { vec![key] } else { lighting.lamps };
        lamps.retain(|lamp| lamp.casts_shadow);
        let has_set = shot.plan.actors.iter().any(|actor| actor.set_parts.contains(&true));
        let is_on_level_floor = !has_set && shot.plan.stage.floor_tilt == Quat::IDENTITY;
        let lowest = staging.floor_height.min(staging.bounds.min.y) - staging.subject_size;
        Self {
            planes: planes_around(view),
            lamps,
            lowest_receiver: is_on_level_floor.then_some(lowest),
            margin: MARGIN * staging.subject_size,
            has_set,
        }
    }

    /// Whether neither the actor nor its shadow can be in the picture. If in doubt, it is false.
    pub fn hides(&self, baked: &BakedActor, posed: &Posed, shown_from_posed: Affine3A, is_stuck: bool) -> bool {
        let actor = &baked.motion.actor;
        // Overlays may draw the meshes elsewhere, and in a set a stuck pose is still to be moved onto the ground.
        if !actor.overlays.is_empty() || !actor.moves() || actor.reshaping().is_some() || (is_stuck && self.has_set) {
            return false;
        }
        // The outline is cheap, and settles the question for nearly every actor in view.
        let outline =
            Aabb::of(baked.motion.outline(posed).iter().map(|&point| shown_from_posed.transform_point3(point)));
        if !self.hides_box(outline) {
            return false;
        }
        let Some(envelope) = baked.envelope() else { return false };
        let posed = baked.motion.with_twist_joints(posed.clone());
        let bounds = envelope.bounds(actor.rigging.cage(), &posed.model_from_nodes, &posed.pose.morphs);
        let world_from_model = shown_from_posed * posed.world_from_model;
        self.hides_box(Aabb::of(bounds.corners().map(|corner| world_from_model.transform_point3(corner))))
    }

    fn hides_box(&self, bounds: Aabb) -> bool {
        let corners = bounds.grown(self.margin).corners();
        let are_outside = |lamp: Option<&Lamp>| {
            self.planes.iter().any(|&plane| corners.clone().all(|corner| self.stays_outside(plane, corner, lamp)))
        };
        are_outside(None) && self.lamps.iter().all(|lamp| are_outside(Some(lamp)))
    }

    /// Whether a point is outside a plane, together with all of the shadow that it casts from `lamp`.
    fn stays_outside(&self, plane: Vec4, point: Vec3, lamp: Option<&Lamp>) -> bool {
        let is_outside = |point: Vec3| plane.dot(point.extend(1.0)) > 0.0;
        let Some(lamp) = lamp else { return is_outside(point) };
        let rest_is_outside = match (lamp.position, lamp.cone, self.lowest_receiver) {
            (Some(position), Some(_), _) => plane.truncate().dot(point - position) >= 0.0,
            (_, _, Some(lowest)) if lamp.back.y > 0.0 => {
                is_outside(point - lamp.back * (point.y - lowest).max(0.0) / lamp.back.y)
            }
            _ => plane.truncate().dot(lamp.back) <= 0.0,
        };
        is_outside(point) && rest_is_outside
    }
}

fn planes_around(view: &CameraView) -> Vec<Vec4> {
    let window = view.projection;
    let mut in_camera = Vec::new();
    for axis in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y] {
        let edge = axis.truncate().dot(window.center) + axis.truncate().abs().dot(window.half_extent);
        in_camera.push(if window.orthographic { axis.extend(-edge) } else { axis.with_z(edge).extend(0.0) });
    }
    // An orthographic camera also sees what is behind it.
    if !window.orthographic {
        in_camera.push(Vec4::Z);
    }
    let to_world = glam::Mat4::from(view.camera_from_world()).transpose();
    in_camera.into_iter().map(|plane| to_world * plane).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::seeded_normal;
    use crate::character::anim::Pose;
    use crate::character::deform::{Deformer, Envelope};
    use crate::model::Skinning;

    #[test]
    fn an_envelope_holds_every_vertex_of_wild_poses() {
        let model = crate::import::builtin::load("mannequin").unwrap();
        let rest = Pose::rest(&model).model_from_nodes(&model);
        for (seed, method) in (0..12).zip([Skinning::Lbs, Skinning::Dqs, Skinning::Blend].into_iter().cycle()) {
            let deformer = Deformer::new(&model, &rest, Some(method), None, 0);
            let mut pose = Pose::rest(&model);
            for (local, at) in pose.locals.iter_mut().zip((0..).step_by(4)) {
                local.rotation *= Quat::from_scaled_axis([0, 1, 2].map(|axis| seeded_normal(seed, at + axis)).into());
                local.scale *= (0.1 * seeded_normal(seed, at + 3)).exp();
            }
            pose.morphs.fill(seed as f32 - 4.0);
            let nodes = pose.model_from_nodes(&model);
            let bounds = Envelope::new(&model, &deformer).unwrap().bounds(&model, &nodes, &pose.morphs).grown(1e-5);
            let parts = deformer.deform(&model, &nodes, &pose, &vec![true; nodes.len()]);
            let exact = Aabb::of(parts.iter().flat_map(|part| {
                part.vertices.positions.iter().map(|&position| part.model_from_vertices.transform_point3(position))
            }));
            assert!(bounds.min.cmple(exact.min).all() && bounds.max.cmpge(exact.max).all(), "seed {seed}");
        }
    }
}
