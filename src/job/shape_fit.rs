//! Mesh files to a shape space's file.

use crate::base::diagnostic::{Error, Result, Warning, Warnings, ensure};
use crate::base::escape::figure;
use crate::base::files;
use crate::import::Purpose;
use crate::import::builtin;
use crate::model::{Measure, Model};
use crate::report::Report;
use crate::solve::shape::{self, Fit, FitOptions, Points, Space};
use crate::{export, import};
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};

/// The summary lists this many components.
const LISTED: usize = 12;

/// How to fit a space of body shapes to meshes that share one topology.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ShapeFit {
    /// How many principal components to keep. `None` is enough for 99.9% of the variance.
    pub components: Option<usize>,
    /// Moves and turns the meshes onto each other first.
    pub align: bool,
    /// A model of that topology, whose skeleton, weights and clips the space gets.
    pub rig: Option<PathBuf>,
    /// More measurements by name: the level girth through one vertex, or the length between two. Vertices count from 0.
    pub measurements: Vec<(String, Vec<u32>)>,
}

fn load(purpose: Purpose, path: &Path, warnings: &mut Warnings) -> Result<(Model, Points)> {
    let model = match path.to_str().and_then(|name| name.strip_prefix(builtin::PREFIX)) {
        Some(name) => builtin::load(name)?,
        None => import::load_for(purpose, path, warnings)?,
    };
    let points = Points::of(&model).map_err(|error| error.in_file(path))?;
    Ok((model, points))
}

impl ShapeFit {
    /// Writes the space as a `.glb`, and reports the variance explained and the reconstruction error. `warn` is told what was guessed or lost.
    pub fn write(
        &self,
        meshes: &[impl AsRef<Path> + Sync],
        output: impl AsRef<Path>,
        warn: impl Fn(&Warning),
    ) -> Result<Report> {
        let (output, mut warnings) = (output.as_ref(), Warnings::default());
        ensure!(meshes.len() >= 2, "a shape space needs at least two meshes, not {}", meshes.len());
        ensure!(self.components != Some(0), "there must be at least 1 component");
        if files::extension(output) != "glb" {
            return Err(Error::unknown("output format", &files::extension(output), ["glb"]).in_file(output));
        }
        let mut inputs = meshes.iter().map(AsRef::as_ref).chain(self.rig.as_deref());
        ensure!(
            output
                .canonicalize()
                .ok()
                .is_none_or(|output| !inputs.any(|input| input.canonicalize().is_ok_and(|input| input == output))),
            "the output `{}` is one of the inputs",
            output.display()
        );
        let measure = |(name, vertices): &(String, Vec<u32>)| match vertices[..] {
            [vertex] => Ok((name.clone(), Measure::Girth(vertex))),
            [from, to] => Ok((name.clone(), Measure::Length(from, to))),
            _ => {
                Err(Error::input(format!("the measurement `{name}` needs one vertex for a girth, or two for a length")))
            }
        };
        let options = FitOptions {
            components: self.components,
            aligns: self.align,
            is_rigged: self.rig.is_some(),
            measures: self.measurements.iter().map(measure).collect::<Result<_>>()?,
        };

        let (first, name) =
            (load(Purpose::Showing, meshes[0].as_ref(), &mut warnings)?, format!("`{}`", meshes[0].as_ref().display()));
        let rig = self.rig.as_deref().map(|path| load(Purpose::Showing, path, &mut warnings)).transpose()?;
        let (template, points) = rig.as_ref().unwrap_or(&first);
        let matched = points.matched_in(&first.1, "the rig").map_err(|error| error.in_file(meshes[0].as_ref()))?;
        if let Some(path) = &self.rig {
            ensure!(template.skeleton.joints().next().is_some(), "the rig `{}` has no joints", path.display());
            if !template.morphs.is_empty() {
                warnings.push(
                    Warning::new("its own morphs are left out, since the space's targets are its components")
                        .at(path.display()),
                );
            }
        }
        // Only the first mesh's materials are used, so what the others lack does not matter.
        let gather = |path: &Path| {
            first
                .1
                .gathered_from(&load(Purpose::Measuring, path, &mut Warnings::default())?.1, &name)
                .map_err(|error| error.in_file(path))
        };
        let places: Vec<Result<_>> = meshes
            .par_iter()
            .map(|path| {
                gather(path.as_ref()).map(|places| matched.iter().map(|&point| places[point as usize]).collect())
            })
            .collect();
        let fit = shape::fit(template, points, places.into_iter().collect::<Result<_>>()?, options)?;
        if let Some(wanted) = self.components.filter(|&wanted| wanted > fit.variances.len()) {
            warnings.push(Warning::new(format!(
                "the meshes vary in only {} ways, so there are that many components, not {wanted}",
                fit.variances.len()
            )));
        }
        warnings.as_slice().iter().for_each(warn);
        files::write_whole(output, |out| export::write_model(&fit.model, out))?;
        Ok(report(&fit, meshes.len(), points.places.len()))
    }
}

fn report(fit: &Fit, meshes: usize, vertices: usize) -> Report {
    let (kept, total) = (&fit.variances[..fit.model.morphs.len()], fit.variances.iter().sum::<f64>());
    let share = |count: usize| kept[..count].iter().sum::<f64>() / total;
    let [typical, worst] = fit.error.map(|metres| figure(1000.0 * metres as f32));
    let measurements: Vec<(String, f32)> = Space::of(&fit.model)
        .iter()
        .flat_map(|space| space.stored.measures.iter().map(|(name, _)| name.clone()).zip(space.measure(&[])))
        .collect();
    let mut lines = vec![
        format!("meshes      {meshes} of {vertices} vertices"),
        format!("components  {}, which explain {:.3}% of the variance", kept.len(), 100.0 * share(kept.len())),
        format!("error       {typical} mm root mean square, {worst} mm at most"),
        format!("mean body   {}", crate::report::measurements(&measurements)),
    ];
    lines.extend((1..=kept.len().min(LISTED)).map(|number| {
        format!("  {number:>3}  {:6.2}%  {:6.2}% so far", 100.0 * kept[number - 1] / total, 100.0 * share(number))
    }));
    let measurements: Map<String, Value> =
        measurements.into_iter().map(|(name, metres)| (name, metres.into())).collect();
    Report::new(
        lines,
        json!({ "meshes": meshes, "vertices": vertices, "components": kept.len(), "variances_m2": kept, "variance_explained": share(kept.len()), "rms_error_m": fit.error[0], "max_error_m": fit.error[1], "measurements_m": measurements }),
    )
}
