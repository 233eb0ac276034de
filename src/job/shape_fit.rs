//! Fits a shape space to mesh files, and writes it as a `.glb`. The fit itself is in `solve::shape`.

use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings, ensure};
use crate::base::escape::figure;
use crate::base::files;
use crate::import::{Purpose, builtin};
use crate::model::{Measure, Model};
use crate::report::Report;
use crate::solve::shape::{self, FitOptions, FittedSpace, Points, ShapeBasis};
use crate::{export, import};
use glam::Vec3;
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};

/// The text of the summary lists no more components than this, so that it fits on a screen. The JSON has them all.
const MAX_LISTED_COMPONENTS: usize = 12;

/// How to fit a space of body shapes to meshes that share one topology.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ShapeFit {
    /// How many principal components to keep. `None` keeps enough to explain 99.9% of the variance.
    pub components: Option<usize>,
    /// Whether the meshes are first aligned with each other, by translation and rotation.
    pub align: bool,
    /// A model with the same topology. The space gets its skeleton, weights and clips.
    pub rig: Option<PathBuf>,
    /// Extra measurements by name. One vertex defines the horizontal girth through it, and two define the length
    /// between them. Vertices count from 0.
    pub measurements: Vec<(String, Vec<u32>)>,
}

struct LoadedMesh {
    model: Model,
    points: Points,
}

impl LoadedMesh {
    fn load(purpose: Purpose, path: &Path, warnings: &mut Warnings) -> Result<Self> {
        let model = match path.to_str().and_then(|name| name.strip_prefix(builtin::PREFIX)) {
            Some(name) => builtin::load(name)?,
            None => import::load_for(purpose, path, warnings)?,
        };
        let points = Points::of(&model).map_err(|error| error.in_file(path))?;
        Ok(Self { model, points })
    }
}

impl ShapeFit {
    /// Writes the space as a `.glb`, and reports the variance explained and the reconstruction error.
    /// `warn` receives a warning for anything that was guessed or left out.
    pub fn write(
        &self,
        meshes: &[impl AsRef<Path> + Sync],
        output: impl AsRef<Path>,
        warn: impl Fn(&Warning),
    ) -> Result<Report> {
        let meshes: Vec<&Path> = meshes.iter().map(AsRef::as_ref).collect();
        let output = output.as_ref();
        self.check_arguments(&meshes, output)?;
        let options = FitOptions {
            components: self.components,
            aligns: self.align,
            is_rigged: self.rig.is_some(),
            measures: self.measures()?,
        };

        let mut warnings = Warnings::default();
        let first = LoadedMesh::load(Purpose::Showing, meshes[0], &mut warnings)?;
        let rig =
            self.rig.as_deref().map(|path| LoadedMesh::load(Purpose::Showing, path, &mut warnings)).transpose()?;
        let template = rig.as_ref().unwrap_or(&first);
        let point_order =
            template.points.matched_in(&first.points, "the rig").map_err(|error| error.in_file(meshes[0]))?;
        if let Some(path) = &self.rig {
            check_rig(&template.model, path, &mut warnings)?;
        }
        let positions = read_positions(&meshes, &first.points, &point_order)?;

        let fit = shape::fit(&template.model, &template.points, positions, options)?;
        let available = fit.variances.len();
        if let Some(wanted) = self.components
            && wanted > available
        {
            let message =
                format!("the meshes vary in only {available} ways, so there are that many components, not {wanted}");
            warnings.push(Warning::new(WarningKind::ReducedShapeSpace, message));
        }
        warnings.as_slice().iter().for_each(warn);
        files::write_whole(output, |out| export::write_model(&fit.model, out))?;
        Ok(report(&fit, meshes.len(), template.points.places.len()))
    }

    fn check_arguments(&self, meshes: &[&Path], output: &Path) -> Result<()> {
        ensure!(meshes.len() >= 2, "a shape space needs at least two meshes, not {}", meshes.len());
        ensure!(self.components != Some(0), "there must be at least 1 component");
        let extension = files::extension(output);
        if extension != "glb" {
            return Err(Error::unknown("output format", &extension, ["glb"]).in_file(output));
        }
        if let Ok(existing) = output.canonicalize() {
            let mut inputs = meshes.iter().copied().chain(self.rig.as_deref()).flat_map(Path::canonicalize);
            ensure!(inputs.all(|input| input != existing), "the output `{}` is one of the inputs", output.display());
        }
        Ok(())
    }

    fn measures(&self) -> Result<Vec<(String, Measure)>> {
        let mut measures = Vec::new();
        for (name, vertices) in &self.measurements {
            let measure = match vertices[..] {
                [vertex] => Measure::Girth(vertex),
                [from, to] => Measure::Length(from, to),
                _ => {
                    let message = format!("the measurement `{name}` needs one vertex for a girth, or two for a length");
                    return Err(Error::input(message));
                }
            };
            measures.push((name.clone(), measure));
        }
        Ok(measures)
    }
}

fn check_rig(rig: &Model, path: &Path, warnings: &mut Warnings) -> Result<()> {
    ensure!(rig.skeleton.joints().next().is_some(), "the rig `{}` has no joints", path.display());
    if !rig.morphs.is_empty() {
        let message = "the rig's morph targets are left out, because the space stores its components as morph targets";
        warnings.push(Warning::new(WarningKind::ReducedShapeSpace, message).at(path.display()));
    }
    Ok(())
}

/// Reads the positions of every mesh, in the template's order.
/// `point_order` gives, for each point of the template, its index in `first_points`.
fn read_positions(meshes: &[&Path], first_points: &Points, point_order: &[u32]) -> Result<Vec<Vec<Vec3>>> {
    let first_name = format!("`{}`", meshes[0].display());
    let read = |path: &&Path| {
        // Only the template's materials are used, so warnings about these meshes do not matter.
        let mesh = LoadedMesh::load(Purpose::Measuring, path, &mut Warnings::default())?;
        let positions = first_points.gathered_from(&mesh.points, &first_name).map_err(|error| error.in_file(path))?;
        Ok(point_order.iter().map(|&point| positions[point as usize]).collect())
    };
    // All results are collected first, so that the error is always that of the first bad mesh.
    let results: Vec<Result<_>> = meshes.par_iter().map(read).collect();
    results.into_iter().collect()
}

fn report(fit: &FittedSpace, mesh_count: usize, vertex_count: usize) -> Report {
    let kept = &fit.variances[..fit.model.morphs.len()];
    let total: f64 = fit.variances.iter().sum();
    let explained_by = |count: usize| kept[..count].iter().sum::<f64>() / total;
    let [rms_error, max_error] = fit.error;
    let millimetres = |metres: f64| figure(1000.0 * metres as f32);
    let measurements: Vec<(String, f32)> = match ShapeBasis::of(&fit.model) {
        Some(space) => space.stored.measures.iter().map(|(name, _)| name.clone()).zip(space.measure(&[])).collect(),
        None => Vec::new(),
    };

    let mut lines = vec![
        format!("meshes      {mesh_count} of {vertex_count} vertices"),
        format!("components  {}, which explain {:.3}% of the variance", kept.len(), 100.0 * explained_by(kept.len())),
        format!("error       {} mm root mean square, {} mm at most", millimetres(rms_error), millimetres(max_error)),
        format!("mean body   {}", crate::report::measurements(&measurements)),
    ];
    for (variance, number) in kept.iter().zip(1..=MAX_LISTED_COMPONENTS) {
        let percent = 100.0 * variance / total;
        lines.push(format!("  {number:>3}  {percent:6.2}%  {:6.2}% so far", 100.0 * explained_by(number)));
    }
    let measurements: Map<String, Value> =
        measurements.into_iter().map(|(name, metres)| (name, metres.into())).collect();
    let fields = json!({
        "meshes": mesh_count,
        "vertices": vertex_count,
        "components": kept.len(),
        "variances_m2": kept,
        "variance_explained": explained_by(kept.len()),
        "rms_error_m": rms_error,
        "max_error_m": max_error,
        "measurements_m": measurements,
    });
    Report::new(lines, fields)
}
