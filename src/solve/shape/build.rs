//! Meshes to a model that is a shape space.

use super::components::{Components, analyse};
use super::joints::Regressor;
use super::normals::Shading;
use super::points::{Points, alignment};
use super::tape::Tape;
use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::math::{Aabb, Transform, inverse_or_identity, normal_matrix};
use crate::character::anim::Pose;
use crate::model::{
    Clip, Influence, Influences, Measure, Mesh, Model, Morph, MorphDelta, MorphTarget, Node, Part, Ramp, ShapeSpace,
    Skeleton, Skin, Skinning, Track, Vertices,
};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// Radians. A rig that is turned from the meshes by more than this would have its joints turned from their limbs.
const MOST_TURN: f32 = 0.35;

#[derive(Default)]
pub struct FitOptions {
    /// `None` is enough for 99.9% of the variance.
    pub components: Option<usize>,
    pub aligns: bool,
    /// The template's skeleton, weights and clips are carried over.
    pub is_rigged: bool,
    /// Beside the usual ones, or in their place.
    pub measures: Vec<(String, Measure)>,
}

pub struct FittedSpace {
    pub model: Model,
    /// Of all components, kept or not.
    pub variances: Vec<f64>,
    /// Metres: the root mean square, and the most.
    pub error: [f64; 2],
}

/// `template` gives materials and UVs, and `points` are its own. Each of `meshes` has other places for those.
pub fn fit(template: &Model, points: &Points, mut meshes: Vec<Vec<Vec3>>, options: FitOptions) -> Result<FittedSpace> {
    let Points { places: own, of_vertices, triangles, .. } = points;
    if options.aligns {
        align(&mut meshes, own, options.is_rigged);
    }
    let same = || {
        Error::input(format!(
            "the meshes are all the same{}, so there is no variation to fit",
            if options.aligns { " once aligned" } else { "" }
        ))
    };
    let Components { mean, components, variances, error } = analyse(&meshes, options.components).ok_or_else(same)?;
    drop(meshes);

    let mut measures = Tape::new(&mean, triangles).usual_measures(&mean);
    for (name, measure) in options.measures {
        ensure!(
            measure.points().iter().all(|point| of_vertices.contains(point)),
            "the measurement `{name}` names a vertex outside 0-{}",
            mean.len() - 1
        );
        measures.retain(|known| known.0 != name);
        measures.push((name, measure));
    }
    let mut model = Model {
        skeleton: Skeleton::from_ordered(vec![Node::new("shape", None, Transform::IDENTITY)]),
        ..Model::default()
    };
    let mut joint_offsets = Vec::new();
    if options.is_rigged {
        let turn = alignment(own, &mean).to_scale_rotation_translation().1.angle_between(glam::Quat::IDENTITY);
        ensure!(
            turn < MOST_TURN,
            "the rig is turned {:.0}° from the meshes; --align turns them to it",
            turn.to_degrees()
        );
        let regressor = Regressor::new(template, own, of_vertices);
        model = moved_rig(
            template,
            &regressor.offsets(&mean.iter().zip(own).map(|(mean, own)| mean - own).collect::<Vec<_>>()),
            Aabb::of(mean.iter().copied()).size().y / Aabb::of(own.iter().copied()).size().y.max(1e-9),
        );
        joint_offsets = components.iter().map(|component| regressor.offsets(component)).collect();
    }

    let (rest, template_rest) =
        (Pose::rest(&model).model_from_nodes(&model), Pose::rest(template).model_from_nodes(template));
    let (mut first, mut all_points) = (0, Vec::new());
    for part in &template.parts {
        let own_points = &of_vertices[first..first + part.mesh.vertices.positions.len()];
        first += own_points.len();
        let model_from_mesh = part.skinned().map_or(template_rest[part.node] * part.node_from_mesh, |(skin, _)| {
            template_rest[skin.joints[0]] * skin.joint_from_mesh[0]
        });
        let (mut mesh, points, shading) = mean_mesh(part, own_points, &mean, &model_from_mesh, options.is_rigged);
        mesh.morph_targets = components
            .par_iter()
            .enumerate()
            .map(|(channel, component)| {
                morph_target(&mesh, &shading, channel, points.iter().map(|&point| component[point as usize]).collect())
            })
            .collect();
        let joints = part.skinned().map_or(vec![part.node], |(skin, _)| skin.joints.clone());
        let skin = options.is_rigged.then(|| Skin {
            joint_from_mesh: joints.iter().map(|&node| inverse_or_identity(&rest[node])).collect(),
            joints,
            method: part.skin.as_ref().map_or(Skinning::Lbs, |skin| skin.method),
        });
        model.parts.push(Part {
            skin: skin.map(Arc::new),
            ..Part::rigid(&part.name, if options.is_rigged { part.node } else { 0 }, Arc::new(mesh))
        });
        all_points.extend(points);
    }
    model.morphs =
        (1..=components.len()).map(|number| Morph { name: format!("component_{number}"), rest: 0.0 }).collect();
    let space = ShapeSpace {
        variances: variances[..components.len()].to_vec(),
        joint_offsets,
        points: all_points,
        is_aligned: options.aligns,
        measures,
    };
    Ok(FittedSpace { model: Model { shape_space: Some(Arc::new(space)), ..model }, variances, error })
}

/// Generalised Procrustes analysis without scaling: onto `first`, and then twice onto their own mean.
fn align(meshes: &mut [Vec<Vec3>], first: &[Vec3], stands_on_floor: bool) {
    let mut target = first.to_vec();
    for _ in 0..3 {
        meshes.par_iter_mut().for_each(|mesh| {
            let moved = alignment(mesh, &target);
            mesh.iter_mut().for_each(|place| *place = moved.transform_point3(*place));
        });
        target = (0..first.len())
            .map(|point| meshes.iter().map(|mesh| mesh[point]).sum::<Vec3>() / meshes.len() as f32)
            .collect();
    }
    let [floor, soles] = [first, &target].map(|places| Aabb::of(places.iter().copied()).min.y);
    meshes.iter_mut().flatten().filter(|_| stands_on_floor).for_each(|place| place.y += floor - soles);
}

/// The rig without its meshes and morphs, with its nodes moved by `offsets` and its clips' moves scaled by `stride`.
fn moved_rig(rig: &Model, offsets: &[Vec3], stride: f32) -> Model {
    let (rest, mut nodes) = (Pose::rest(rig).model_from_nodes(rig), rig.skeleton.nodes().to_vec());
    for (node, offset) in nodes.iter_mut().zip(offsets) {
        let (parent, carried) =
            node.parent.map_or((rig.basis.model_from_file(), Vec3::ZERO), |parent| (rest[parent], offsets[parent]));
        node.rest.translation += inverse_or_identity(&parent).transform_vector3(offset - carried);
    }
    let posing = |clip: &Arc<Clip>| {
        let mut clip = super::reshaping::followed(clip, [rig.skeleton.nodes(), &nodes], stride);
        clip.channels.retain(|channel| !matches!(channel.track, Track::Morph(_) | Track::Visibility(_)));
        Arc::new(clip)
    };
    let clips = rig.clips.iter().map(posing).collect();
    Model {
        skeleton: Skeleton::from_ordered(nodes),
        clips,
        basis: rig.basis,
        rate: rig.rate,
        has_added_pose: rig.has_added_pose,
        ..Model::default()
    }
}

/// A part with the mean's places, and the point of each of its vertices. Vertices that an importer split only for their normals
/// are joined again, in the file's own order.
fn mean_mesh(
    part: &Part,
    points: &[u32],
    mean: &[Vec3],
    model_from_mesh: &Affine3A,
    is_rigged: bool,
) -> (Mesh, Vec<u32>, Shading) {
    let (old, was_split) = (&part.mesh, !part.mesh.points.is_empty());
    let key = |&vertex: &usize| {
        if was_split {
            (points[vertex], old.uvs.get(vertex).map(|uv| uv.to_array().map(f32::to_bits)))
        } else {
            (vertex as u32, None)
        }
    };
    let mut kept: Vec<usize> = (0..points.len()).collect();
    kept.sort_by_key(key);
    kept.dedup_by_key(|vertex| key(vertex));
    let mut indices: Vec<u32> = old
        .indices
        .iter()
        .map(|&vertex| kept.partition_point(|other| key(other) < key(&(vertex as usize))) as u32)
        .collect();
    if model_from_mesh.matrix3.determinant() < 0.0 {
        indices.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
    }
    fn picked<T: Copy>(values: &[T], kept: &[usize]) -> Vec<T> {
        kept.iter().filter_map(|&vertex| values.get(vertex).copied()).collect()
    }
    let influences = is_rigged.then(|| {
        let mut influences = Influences::with_capacity(kept.len());
        kept.iter().for_each(|&vertex| {
            influences.push(
                part.skinned()
                    .map_or(&[Influence { joint: 0, weight: 1.0 }][..], |(_, old)| old.of(vertex))
                    .iter()
                    .copied(),
                0,
            )
        });
        influences
    });
    let (points, turn) = (picked(points, &kept), normal_matrix(&model_from_mesh.matrix3));
    let positions: Vec<Vec3> = points.iter().map(|&point| mean[point as usize]).collect();
    let normals = if was_split || old.vertices.normals.is_empty() {
        vec![Vec3::Y; kept.len()]
    } else {
        old.vertices.normals.iter().map(|&normal| turn * normal).collect()
    };
    let vertices = Arc::new(Vertices::new(positions.clone(), normals));
    let mesh = Mesh {
        topology: old.topology,
        indices,
        vertices,
        uvs: picked(&old.uvs, &kept),
        colors: picked(&old.colors, &kept),
        influences,
        material: old.material.clone(),
        ..Mesh::default()
    };
    let shading = Shading::new(&mesh);
    let normals = shading.normals(&mesh, &positions);
    (Mesh { vertices: Arc::new(Vertices::new(positions, normals)), ..mesh }, points, shading)
}

fn morph_target(mesh: &Mesh, shading: &Shading, channel: usize, offsets: Vec<Vec3>) -> MorphTarget {
    let moved: Vec<Vec3> = mesh.vertices.positions.iter().zip(&offsets).map(|(place, offset)| place + offset).collect();
    let normals = shading.normals(mesh, &moved).into_iter().zip(&mesh.vertices.normals).map(|(new, old)| new - old);
    MorphTarget {
        channel,
        ramp: Ramp::linear(),
        deltas: offsets
            .into_iter()
            .zip(normals)
            .zip(0..)
            .map(|((position, normal), vertex)| MorphDelta { vertex, position, normal })
            .collect(),
    }
}
