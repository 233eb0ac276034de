//! Reads the `extras` that make a file a shape space. `docs/shapes.md` gives the format.

use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::limits::check_numbers;
use crate::model::{Measure, Model, ShapeSpace};
use glam::Vec3;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct StoredShapeSpace {
    variances: Vec<f64>,
    aligned: bool,
    #[serde(default)]
    points: Vec<u32>,
    /// Each entry is a node's index, and its offset for each component.
    #[serde(default)]
    joints: Vec<(usize, Vec<[f32; 3]>)>,
    #[serde(default)]
    measurements: serde_json::Map<String, Value>,
}

pub fn read(extras: &Value, model: &Model, node_index: &[usize]) -> Result<ShapeSpace> {
    ensure!(extras["version"] == 1, "this sweatbox reads version 1, not version {}", extras["version"]);
    let stored = StoredShapeSpace::deserialize(extras).map_err(Error::input)?;
    let components = stored.variances.len();
    let vertices = model.vertex_count();
    let has_all_components =
        components > 0 && vertices > 0 && model.parts.iter().all(|part| part.mesh.morph_targets.len() == components);
    ensure!(has_all_components, "its meshes do not have one morph target for each of its {components} components");
    let points = if stored.points.is_empty() { (0..vertices as u32).collect() } else { stored.points };
    ensure!(
        points.len() == vertices && points.iter().all(|&point| (point as usize) < vertices),
        "its points do not match its {vertices} vertices"
    );
    let mut joint_offsets =
        vec![vec![Vec3::ZERO; node_index.len()]; if stored.joints.is_empty() { 0 } else { components }];
    for (node, offsets) in stored.joints {
        ensure!(
            node < node_index.len() && offsets.len() == components,
            "its joints do not match its nodes and components"
        );
        check_numbers(offsets.as_flattened())?;
        for (component, offset) in joint_offsets.iter_mut().zip(offsets) {
            component[node_index[node]] = offset.into();
        }
    }
    let mut measures = Vec::new();
    for (name, measure) in stored.measurements {
        let measure = Measure::deserialize(measure).map_err(Error::input)?;
        ensure!(
            measure.points().iter().all(|point| points.contains(point)),
            "the measurement `{name}` names a point that it does not have"
        );
        measures.push((name, measure));
    }
    Ok(ShapeSpace { variances: stored.variances, joint_offsets, points, is_aligned: stored.aligned, measures })
}
