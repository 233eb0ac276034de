//! Fits a shape space to meshes, and stores it as a model.

use super::alignment::{align_all, rigid_alignment};
use super::components::{PrincipalComponents, analyse};
use super::joints::JointRegressor;
use super::landmarks::default_measures;
use super::mean_mesh::mean_mesh;
use super::points::Points;
use super::reshaping::adapt_clip;
use super::tape::Tape;
use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::math::{Aabb, Transform, inverse_or_identity};
use crate::character::anim::Pose;
use crate::model::{Clip, Measure, Model, Morph, Node, Part, ShapeSpace, Skeleton, Skin, Skinning, Track};
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

/// Joints are moved but not rotated. If the rig is rotated from the meshes by more than this many radians, the joints'
/// axes would not match the limbs.
const MAX_RIG_ROTATION: f32 = 0.35;

#[derive(Default)]
pub struct FitOptions {
    /// The number of components to keep. `None` keeps enough for 99.9% of the variance.
    pub components: Option<usize>,
    /// If true, the meshes are first aligned rigidly to each other.
    pub aligns: bool,
    /// If true, the space gets the template's skeleton, weights and clips.
    pub is_rigged: bool,
    /// These are added to the default measurements, and replace any of the same name.
    pub measures: Vec<(String, Measure)>,
}

pub struct FittedSpace {
    pub model: Model,
    /// The variances of all components, kept or not.
    pub variances: Vec<f64>,
    /// The reconstruction error in metres: its root mean square, and its maximum.
    pub error: [f64; 2],
}

/// `template` supplies the materials and the UVs, and `points` are its own points. Each of `meshes` holds other
/// positions for those points.
pub fn fit(template: &Model, points: &Points, mut meshes: Vec<Vec<Vec3>>, options: FitOptions) -> Result<FittedSpace> {
    if options.aligns {
        align_all(&mut meshes, &points.places, options.is_rigged);
    }
    let Some(shapes) = analyse(&meshes, options.components) else {
        let when = if options.aligns { " once aligned" } else { "" };
        return Err(Error::input(format!("the meshes are all the same{when}, so there is no variation to fit")));
    };
    drop(meshes);
    let measures = all_measures(points, &shapes.mean, options.measures)?;

    let (mut model, joint_offsets) = if options.is_rigged {
        fit_rig(template, points, &shapes)?
    } else {
        let skeleton = Skeleton::from_ordered(vec![Node::new("shape", None, Transform::IDENTITY)]);
        (Model { skeleton, ..Model::default() }, Vec::new())
    };
    let vertex_points = add_parts(&mut model, template, points, &shapes, options.is_rigged);
    let count = shapes.components.len();
    model.morphs = (1..=count).map(|number| Morph { name: format!("component_{number}"), rest: 0.0 }).collect();
    model.shape_space = Some(Arc::new(ShapeSpace {
        variances: shapes.variances[..count].to_vec(),
        joint_offsets,
        points: vertex_points,
        is_aligned: options.aligns,
        measures,
    }));
    Ok(FittedSpace { model, variances: shapes.variances, error: shapes.error })
}

fn all_measures(points: &Points, mean: &[Vec3], given: Vec<(String, Measure)>) -> Result<Vec<(String, Measure)>> {
    let mut measures = default_measures(&Tape::new(mean, &points.triangles), mean);
    for (name, measure) in given {
        ensure!(
            measure.points().iter().all(|point| points.of_vertices.contains(point)),
            "the measurement `{name}` names a vertex outside 0-{}",
            mean.len() - 1
        );
        measures.retain(|(known, _)| *known != name);
        measures.push((name, measure));
    }
    Ok(measures)
}

/// Gives the rig's skeleton and clips fitted to the mean shape, and for each component how far it moves each node.
fn fit_rig(rig: &Model, points: &Points, shapes: &PrincipalComponents) -> Result<(Model, Vec<Vec<Vec3>>)> {
    let (_, rotation, _) = rigid_alignment(&points.places, &shapes.mean).to_scale_rotation_translation();
    let angle = rotation.angle_between(Quat::IDENTITY);
    ensure!(
        angle < MAX_RIG_ROTATION,
        "the rig is rotated by {:.0}° relative to the meshes; use --align to rotate the meshes to match it",
        angle.to_degrees()
    );
    let regressor = JointRegressor::new(rig, &points.places, &points.of_vertices);
    let to_mean: Vec<Vec3> = shapes.mean.iter().zip(&points.places).map(|(mean, own)| mean - own).collect();
    let height = |positions: &[Vec3]| Aabb::of(positions.iter().copied()).size().y;
    let stride = height(&shapes.mean) / height(&points.places).max(1e-9);
    let model = moved_rig(rig, &regressor.offsets(&to_mean), stride);
    Ok((model, shapes.components.iter().map(|component| regressor.offsets(component)).collect()))
}

/// The rig without its meshes and morphs. Its nodes are moved by `offsets`, and its clips' travel is scaled by
/// `stride`.
fn moved_rig(rig: &Model, offsets: &[Vec3], stride: f32) -> Model {
    let rest = Pose::rest(rig).model_from_nodes(rig);
    let mut nodes = rig.skeleton.nodes().to_vec();
    for (node, offset) in nodes.iter_mut().zip(offsets) {
        let model_from_parent = node.parent.map_or(rig.basis.model_from_file(), |parent| rest[parent]);
        let parent_offset = node.parent.map_or(Vec3::ZERO, |parent| offsets[parent]);
        node.rest.translation += inverse_or_identity(&model_from_parent).transform_vector3(offset - parent_offset);
    }
    let adapted = |clip: &Arc<Clip>| {
        let mut clip = adapt_clip(clip, rig.skeleton.nodes(), &nodes, stride);
        clip.channels.retain(|channel| !matches!(channel.track, Track::Morph(_) | Track::Visibility(_)));
        Arc::new(clip)
    };
    let clips = rig.clips.iter().map(adapted).collect();
    Model {
        skeleton: Skeleton::from_ordered(nodes),
        clips,
        basis: rig.basis,
        rate: rig.rate,
        has_added_pose: rig.has_added_pose,
        ..Model::default()
    }
}

/// Adds each of the template's parts to `model`, in the mean shape. Gives the point of each vertex of all new parts.
fn add_parts(
    model: &mut Model,
    template: &Model,
    points: &Points,
    shapes: &PrincipalComponents,
    is_rigged: bool,
) -> Vec<u32> {
    let rest = Pose::rest(model).model_from_nodes(model);
    let template_rest = Pose::rest(template).model_from_nodes(template);
    let mut all_points = Vec::new();
    let mut first = 0;
    for part in &template.parts {
        let part_points = &points.of_vertices[first..][..part.mesh.vertices.positions.len()];
        first += part_points.len();
        let model_from_mesh = match part.skinned() {
            Some((skin, _)) => template_rest[skin.joints[0]] * skin.joint_from_mesh[0],
            None => template_rest[part.node] * part.node_from_mesh,
        };
        let (mesh, mesh_points) = mean_mesh(part, part_points, &model_from_mesh, shapes, is_rigged);
        all_points.extend(mesh_points);
        let mut new_part = Part::rigid(&part.name, 0, Arc::new(mesh));
        if is_rigged {
            new_part.node = part.node;
            new_part.skin = Some(Arc::new(skin_bound_at(part, &rest)));
        }
        model.parts.push(new_part);
    }
    all_points
}

/// A skin with the part's joints, for a mesh in model space that is bound in the pose `model_from_nodes`.
fn skin_bound_at(part: &Part, model_from_nodes: &[Affine3A]) -> Skin {
    let joints = part.skinned().map_or(vec![part.node], |(skin, _)| skin.joints.clone());
    Skin {
        blends_scale_first: false,
        joint_from_mesh: joints.iter().map(|&node| inverse_or_identity(&model_from_nodes[node])).collect(),
        joints,
        method: part.skin.as_ref().map_or(Skinning::Lbs, |skin| skin.method),
    }
}
