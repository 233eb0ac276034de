//! Converts a `ufbx` scene's nodes, morphs and meshes, and its unit and axes.

use super::material::MaterialReader;
use super::mesh::{self, MeshCache};
use super::nodes;
use super::surface::Surface;
use super::unread;
use super::values::{affine, direction, principal};
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings, ensure};
use crate::base::limits::{self, check_numbers};
use crate::model::{Basis, Model, Morph, Part, Skeleton};
use glam::{Mat3, Quat};
use std::ops::RangeInclusive;
use std::path::Path;

/// The length of a file's unit in metres, from a nanometre to a thousand kilometres.
const PLAUSIBLE_UNITS: RangeInclusive<f32> = 1e-9..=1e6;

/// Fills in the model's skeleton, morphs and parts. Returns each ufbx node's index in the skeleton.
pub fn convert(
    scene: &ufbx::Scene,
    surfaces: &[Surface],
    path: &Path,
    model: &mut Model,
    warnings: &mut Warnings,
) -> Result<Vec<usize>> {
    let (skeleton, node_index) = Skeleton::build(nodes::read_all(scene)?)?;
    model.skeleton = skeleton;
    for channel in &scene.blend_channels {
        let rest = channel.weight as f32;
        check_numbers(&[rest])?;
        model.morphs.push(Morph { name: channel.element.name.to_string(), rest });
    }
    let mut materials = MaterialReader::new(scene, surfaces, path, warnings);
    model.parts = read_parts(scene, &node_index, &mut materials)?;
    model.files.extend(materials.finish());
    unread::warn_of_looks(scene, warnings);
    warn_of_ignored(scene, warnings);
    Ok(node_index)
}

fn read_parts(scene: &ufbx::Scene, node_index: &[usize], materials: &mut MaterialReader) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    let mut meshes = MeshCache::default();
    let mut vertex_count = 0;
    for node in &scene.nodes {
        let Some(source) = &node.mesh else { continue };
        let name = &*principal(node).element.name;
        let name = if name.is_empty() { "mesh" } else { name };
        let in_mesh = |error: Error| error.context(format!("the mesh of `{name}`"));
        let index = node_index[node.element.typed_id as usize];
        let node_from_mesh = affine(&node.geometry_to_node).map_err(in_mesh)?;
        let skin = mesh::read_skin(source, node_index, (index, node_from_mesh)).map_err(in_mesh)?;
        for mesh in meshes.read(source, node, materials).map_err(in_mesh)? {
            vertex_count = limits::VERTICES.check(vertex_count + mesh.vertices.positions.len())?;
            parts.push(Part { skin: skin.clone(), node_from_mesh, ..Part::rigid(name, index, mesh) });
        }
    }
    Ok(parts)
}

fn warn_of_ignored(scene: &ufbx::Scene, warnings: &mut Warnings) {
    let extra_skins = scene.meshes.iter().map(|mesh| mesh.skin_deformers.len().saturating_sub(1)).sum();
    let ignored = [
        ("NURBS surfaces", scene.nurbs_surfaces.len()),
        ("geometry caches", scene.cache_deformers.len()),
        ("lines and points", scene.meshes.iter().map(|mesh| mesh.num_line_faces + mesh.num_point_faces).sum()),
        ("skins after a mesh's first", extra_skins),
    ];
    for (what, count) in ignored.into_iter().filter(|(_, count)| *count > 0) {
        warnings.push(Warning::new(WarningKind::UnreadData, format!("{what} are ignored ({count} here)")));
    }
}

pub fn basis(settings: &ufbx::SceneSettings) -> Result<Basis> {
    let unit = settings.unit_meters as f32;
    ensure!(PLAUSIBLE_UNITS.contains(&unit), "the file's unit of {unit} m is too small or too large");
    let upright = match (direction(settings.axes.up), direction(settings.axes.front)) {
        (Some(up), Some(front)) if up.dot(front) == 0.0 => {
            Quat::from_mat3(&Mat3::from_cols(up.cross(front), up, front).transpose())
        }
        _ => Quat::IDENTITY,
    };
    Ok(Basis { unit, upright, guessed: false })
}
