//! Checks an actor's `shape`, and makes its body from the model's shape space.

use super::context::Context;
use crate::base::diagnostic::{Error, Result, WarningKind};
use crate::character::anim::{Keyed, Keys};
use crate::model::Model;
use crate::scene::document::Place;
use crate::scene::plan::Shape;
use crate::scene::spec::{ActorSpec, Coefficients, ScenePath, ShapeSpec};
use crate::solve::shape::{Points, Reshaping, ShapeBasis};
use std::sync::Arc;

/// Metres. A measurement or a mesh that is missed by more than this is outside the space.
const TOLERANCE: f32 = 0.005;
/// Standard deviations. A body turns inside out long before this, so a larger number is a mistake.
const MAX_COEFFICIENT: f32 = 100.0;

/// Gives the model with the body that the actor asks for. A keyed body is made as it is on `first_frame`, or else on
/// its first key.
pub fn check(
    actor: &ActorSpec,
    place: &Place,
    model: Arc<Model>,
    first_frame: Option<i32>,
    context: &mut Context,
) -> Result<(Arc<Model>, Option<Shape>)> {
    let spec = &actor.shape;
    let place = place.key("shape");
    if !chooses_a_body(spec, &place)? {
        let mean = ShapeBasis::of(&model).map(|space| describe(&space, Vec::new(), None));
        return Ok((model, mean));
    }
    let builtin = actor.model.as_ref().and_then(ScenePath::builtin);
    let is_mannequin = builtin.is_some_and(|name| name.eq_ignore_ascii_case("mannequin"));
    let source = if is_mannequin { context.library.mannequin_space(&model)? } else { model.clone() };
    let Some(space) = ShapeBasis::of(&source) else {
        let help = "make one with `sweatbox shape fit`, or use builtin:mannequin";
        return Err(place.against_model().error("the model is not a shape space").help(help));
    };
    let mut curves = Vec::new();
    let coefficients = if let Some(keyed) = &spec.coefficients {
        curves = component_curves(keyed, &space, &place.key("coefficients"))?;
        curves.iter().map(|curve| curve.at(first_frame.unwrap_or(i32::MIN))).collect()
    } else if let Some(path) = &spec.mesh {
        fit_mesh(path, &space, &place.key("mesh"), context)?
    } else {
        fit_measurements(spec, &space, &place.key("measurements"), context)?
    };
    let mut shaped = Model { basis: model.basis, ..space.shaped(&coefficients) };
    let mut reshaping = None;
    if curves.iter().any(|curve| curve.keys().len() > 1) {
        reshaping = Some(Arc::new(Reshaping::new(&shaped, space.stored, &curves, &coefficients)));
    } else {
        ShapeBasis::freeze(&mut shaped);
    }
    Ok((Arc::new(shaped), Some(describe(&space, coefficients, reshaping))))
}

/// Whether the keys ask for a body. It is an error if they ask in more than one way.
fn chooses_a_body(spec: &ShapeSpec, place: &Place) -> Result<bool> {
    if let Some(spread) = spec.spread {
        place.key("spread").require(spec.seed.is_some(), "a spread needs a `seed`")?;
        place.key("spread").require_within(spread, 0.0..=10.0, "the spread")?;
    }
    let ways = [spec.coefficients.is_some(), spec.mesh.is_some(), spec.seed.is_some() || !spec.measurements.is_empty()];
    let count = ways.into_iter().filter(|&is_used| is_used).count();
    place.require(
        count <= 1,
        "choose the body one way: by `coefficients`, by `mesh`, or by `seed` and `measurements`",
    )?;
    Ok(count == 1)
}

fn describe(space: &ShapeBasis, mut coefficients: Vec<f32>, reshaping: Option<Arc<Reshaping>>) -> Shape {
    coefficients.resize(space.stored.variances.len(), 0.0);
    let names = space.stored.measures.iter().map(|(name, _)| name.clone());
    Shape { measurements: names.zip(space.measure(&coefficients)).collect(), coefficients, reshaping }
}

/// Splits keyed lists of coefficients into one keyed number for each component. A list that ends early is 0 from there on.
fn component_curves(keyed: &Keyed<Coefficients>, space: &ShapeBasis, place: &Place) -> Result<Vec<Keyed<f32>>> {
    let lists: Vec<&[f32]> = match keyed {
        Keyed::Constant(list) => vec![list.as_slice()],
        Keyed::Keys(keys) => keys.keys.iter().map(|(_, list)| list.as_slice()).collect(),
    };
    let count = lists.iter().map(|list| list.len()).max().unwrap_or(0);
    let components = space.stored.variances.len();
    let message = format!("there are {count} coefficients, but the space has {components} components");
    place.require(count <= components, message)?;
    place.require(
        lists.concat().iter().all(|value| value.abs() <= MAX_COEFFICIENT),
        format!("a coefficient is in standard deviations, and must be within {MAX_COEFFICIENT} of 0"),
    )?;
    let curve = |index: usize| {
        let value = |list: &Coefficients| list.as_slice().get(index).copied().unwrap_or(0.0);
        match keyed {
            Keyed::Constant(list) => Keyed::Constant(value(list)),
            Keyed::Keys(Keys { keys, ease }) => {
                let keys = keys.iter().map(|(frame, list)| (*frame, value(list))).collect();
                Keyed::Keys(Keys { keys, ease: *ease })
            }
        }
    };
    Ok((0..count).map(curve).collect())
}

/// The coefficients of the body that is nearest to a mesh.
fn fit_mesh(path: &ScenePath, space: &ShapeBasis, place: &Place, context: &mut Context) -> Result<Vec<f32>> {
    let mesh = context.load(path, place)?;
    let projected = Points::of(&mesh).and_then(|points| space.project(&points));
    let (coefficients, distance) = projected.map_err(|error| place.locate(error.in_file(&path.resolve())))?;
    if distance > TOLERANCE {
        context.warnings.push(place.warning(
            WarningKind::OutsideShapeSpace,
            format!(
                "`{}` is outside the space: the nearest body is {:.0} mm from it on average",
                path.text,
                1000.0 * distance
            ),
        ));
    }
    Ok(coefficients)
}

/// The coefficients of the most likely body that has the measurements. It starts from the seed's body, or the mean.
fn fit_measurements(spec: &ShapeSpec, space: &ShapeBasis, place: &Place, context: &mut Context) -> Result<Vec<f32>> {
    let spread = spec.spread.unwrap_or(1.0);
    let start: Vec<f32> = match spec.seed {
        Some(seed) => space.random_coefficients(seed.into()).into_iter().map(|value| value * spread).collect(),
        None => Vec::new(),
    };
    if spec.measurements.is_empty() {
        return Ok(start);
    }
    let measures = &space.stored.measures;
    let mut wanted = Vec::new();
    for (name, &metres) in spec.measurements.iter() {
        let place = place.key(name);
        let Some(index) = measures.iter().position(|(known, _)| known == name) else {
            return Err(place.locate(Error::unknown("measurement", name, measures.iter().map(|(known, _)| known))));
        };
        place.require(metres > 0.0, "a measurement is in metres, and must be above 0")?;
        wanted.push((index, metres));
    }
    let targets: Vec<_> = wanted.iter().map(|&(index, metres)| (measures[index].1, metres)).collect();
    let coefficients = space.most_likely(&start, &targets);
    let reached = space.measure(&coefficients);
    let mut misses = Vec::new();
    for (index, metres) in wanted {
        if (reached[index] - metres).abs() > TOLERANCE {
            misses.push(format!("{} is {:.3} m, not {metres}", measures[index].0, reached[index]));
        }
    }
    if !misses.is_empty() {
        let message = format!("the measurements are outside the space, so {}", misses.join("; "));
        context.warnings.push(place.warning(WarningKind::OutsideShapeSpace, message));
    }
    Ok(coefficients)
}
