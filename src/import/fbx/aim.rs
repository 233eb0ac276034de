//! Turns cameras towards their aim and up targets, which replace the rotation of a camera's node.

use super::camera;
use super::take::Take;
use super::values::{connected_nodes, number, vector};
use crate::base::diagnostic::Result;
use crate::base::limits::check_numbers;
use crate::base::math::rotation_of;
use crate::character::anim::Pose;
use crate::model::{CameraView, Channel, Curve, Model, Skeleton, Track};
use glam::{Mat3, Quat, Vec3};
use std::sync::Arc;

/// A camera with a target. Nodes are given by their index in the skeleton.
struct Aim {
    node: usize,
    node_from_camera: Quat,
    target: usize,
    up_target: Option<usize>,
    /// The up direction without an up target, in model space.
    up: Vec3,
}

/// Rewrites the rest rotation of each camera that has a target, and its rotation in each clip.
pub fn aim_cameras(scene: &ufbx::Scene, takes: &[Take], node_index: &[usize], model: &mut Model) -> Result<()> {
    for (index, (source, attribute)) in camera::all(scene).enumerate() {
        let connected =
            |property: &str| Some(node_index[connected_nodes(source, property).first()?.element.typed_id as usize]);
        let Some(target) = connected("LookAtProperty") else { continue };
        let camera = &model.cameras[index];
        let aim = Aim {
            node: camera.node,
            node_from_camera: camera.node_from_camera,
            target,
            up_target: connected("UpVectorProperty"),
            up: stated_up(attribute).map_or(Vec3::Y, |up| model.basis.upright * up),
        };
        let rest_roll = number(&attribute.element, "Roll").unwrap_or(0.0);
        check_numbers(&[rest_roll])?;
        let mut nodes = model.skeleton.nodes().to_vec();
        nodes[aim.node].rest.rotation = aim.local_rotation(model, &Pose::rest(model), rest_roll);
        model.skeleton = Skeleton::from_ordered(nodes);

        for (clip, take) in takes.iter().enumerate() {
            let is_rolled = take.keyed(&attribute.element, "Roll").next().is_some();
            if !is_rolled && !model.clips[clip].channels.iter().any(|channel| aim.depends_on(model, channel)) {
                continue;
            }
            let times: Arc<[f64]> = take.sample_times()?.into();
            let mut rotations = Vec::new();
            for &time in times.iter() {
                let roll = take.value(&attribute.element, "Roll", time).unwrap_or(rest_roll);
                check_numbers(&[roll])?;
                rotations.push(aim.local_rotation(model, &Pose::of_clip(model, &model.clips[clip], time), roll));
            }
            let channels = &mut Arc::make_mut(&mut model.clips[clip]).channels;
            channels.retain(|channel| channel.target != aim.node || !matches!(channel.track, Track::Rotation(_)));
            channels.push(Channel { target: aim.node, track: Track::Rotation(Curve::sampled(&times, rotations)) });
        }
    }
    Ok(())
}

/// The camera's `UpVector`, if it is a choice. Exporters also leave it at +Y whichever way is up, or store the tilt
/// that the camera has on one frame.
fn stated_up(camera: &ufbx::Camera) -> Option<Vec3> {
    let value = camera.element.props.find_prop("UpVector")?.value_vec4;
    let up = vector(ufbx::Vec3 { x: value.x, y: value.y, z: value.z });
    (up != Vec3::Y && Vec3::AXES.contains(&up.abs())).then_some(up)
}

impl Aim {
    fn depends_on(&self, model: &Model, channel: &Channel) -> bool {
        let mut nodes = [self.node, self.target].into_iter().chain(self.up_target);
        !matches!(channel.track, Track::Morph(_)) && nodes.any(|node| model.skeleton.is_within(node, channel.target))
    }

    /// `roll` is in degrees, clockwise as the camera sees it.
    fn local_rotation(&self, model: &Model, pose: &Pose, roll: f32) -> Quat {
        let matrices = pose.model_from_nodes(model);
        let towards = |node: usize| Vec3::from(matrices[node].translation - matrices[self.node].translation);
        let local = pose.locals[self.node].rotation;
        let Some(forward) = towards(self.target).try_normalize() else { return local };
        let up = self.up_target.map_or(self.up, towards);
        let aimed = match forward.cross(up).try_normalize() {
            Some(right) => Quat::from_mat3(&Mat3::from_cols(right, right.cross(forward), -forward)),
            None => CameraView::facing(forward),
        };
        let wanted = aimed * Quat::from_rotation_z(-roll.to_radians()) * self.node_from_camera.inverse();
        (local * rotation_of(&matrices[self.node].matrix3).inverse() * wanted).normalize()
    }
}
