//! UsdSkel blend shapes and their in-betweens as morph targets.

use super::stage::Prim;
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings, bail, ensure};
use crate::base::limits::check_numbers;
use crate::model::{Mesh, MeshSource, MorphDelta, MorphTarget, Polygons, Ramp};
use glam::Vec3;

const IN_BETWEEN: &str = "inbetweens:";

/// One shape of a blend shape, with an offset for every point of the mesh.
struct ShapeOffsets {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
}

/// Adds the targets to a shape's meshes, and gives the name of each channel.
pub fn add_targets(shape: &Prim, meshes: &mut [Mesh], warnings: &mut Warnings) -> Result<Vec<String>> {
    let names = shape.list("skel:blendShapes")?.into_strings();
    let paths = shape.targets("skel:blendShapeTargets")?.unwrap_or_default();
    let Some(polygons) = meshes.first().and_then(|mesh| Some(mesh.source.as_ref()?.polygons.clone())) else {
        return Ok(Vec::new());
    };
    if names.len() != paths.len() {
        let counts = format!("it has {} names for {} targets", names.len(), paths.len());
        warnings.push(Warning::new(
            WarningKind::BrokenDeformer,
            format!("the blend shapes of `{}` are left out: {counts}", shape.name()),
        ));
        return Ok(Vec::new());
    }
    for (channel, path) in paths.iter().enumerate() {
        match shape.find(path) {
            Some(target) => add_channel(&target, channel, &polygons, meshes)
                .map_err(|error| error.context(format!("`{}`", target.name())))?,
            None => warnings.push(Warning::new(
                WarningKind::MissingReference,
                format!("the blend shape `{path}` is not in the stage"),
            )),
        }
    }
    Ok(names)
}

fn add_channel(target: &Prim, channel: usize, polygons: &Polygons, meshes: &mut [Mesh]) -> Result<()> {
    // Each shape is the weight at which it is full, and its two attributes.
    let mut shapes = vec![(1.0, "offsets".to_owned(), "normalOffsets".to_owned())];
    for name in target.property_names()?.into_iter().filter(|name| name.starts_with(IN_BETWEEN)) {
        if let Some(weight) = target.property_metadata(&name, "weight")?.into_floats().pop()
            && weight.is_finite()
            && weight != 0.0
            && shapes.iter().all(|shape| shape.0 != weight)
        {
            shapes.push((weight, name.clone(), format!("{name}:normalOffsets")));
        }
    }
    let peaks: Vec<f32> = shapes.iter().map(|shape| shape.0).collect();
    let points = target.list("pointIndices")?.into_indices();
    for (peak, positions, normals) in shapes {
        let read = |name: &str| for_every_point(target.list(name)?.into_vectors(), &points, polygons.points.len());
        let offsets = ShapeOffsets { positions: read(&positions)?, normals: read(&normals)? };
        let moved_normals = moved_normals(polygons, &offsets.positions);
        for mesh in meshes.iter_mut() {
            let deltas =
                mesh.source.as_ref().map_or_else(Vec::new, |source| deltas(source, &offsets, moved_normals.as_deref()));
            mesh.morph_targets.push(MorphTarget { channel, ramp: Ramp::in_between(peak, &peaks), deltas });
        }
    }
    Ok(())
}

/// `points` says which point each offset belongs to. If it is empty, they are in the mesh's order.
fn for_every_point(offsets: Vec<Vec3>, points: &[u32], count: usize) -> Result<Vec<Vec3>> {
    check_numbers(bytemuck::cast_slice(&offsets))?;
    let needed = if points.is_empty() { count } else { points.len() };
    ensure!([0, needed].contains(&offsets.len()), "there are {} offsets for {needed} points", offsets.len());
    let mut dense = vec![Vec3::ZERO; count];
    for (index, offset) in offsets.into_iter().enumerate() {
        let point = points.get(index).map_or(index, |&point| point as usize);
        let Some(slot) = dense.get_mut(point) else {
            bail!("an offset names point {point}, but there are only {count}")
        };
        *slot += offset;
    }
    Ok(dense)
}

/// The normals of the full shape, for a mesh whose normals are not the file's.
fn moved_normals(polygons: &Polygons, offsets: &[Vec3]) -> Option<Vec<Vec3>> {
    if !polygons.has_computed_normals {
        return None;
    }
    let points: Vec<Vec3> = polygons.points.iter().zip(offsets).map(|(point, offset)| point + offset).collect();
    Some(polygons.averaged_normals(polygons.normals.as_ref()?, &points))
}

fn deltas(source: &MeshSource, offsets: &ShapeOffsets, moved_normals: Option<&[Vec3]>) -> Vec<MorphDelta> {
    let mut deltas = Vec::new();
    for (vertex, &corner) in (0..).zip(&source.corners) {
        let position = offsets.positions[corner.point as usize];
        let normal = match (&source.polygons.normals, moved_normals) {
            (Some(rest), Some(moved)) => moved[rest.index(corner)] - rest.at(corner),
            _ => offsets.normals[corner.point as usize],
        };
        if position != Vec3::ZERO || normal != Vec3::ZERO {
            deltas.push(MorphDelta { vertex, position, normal });
        }
    }
    deltas
}
