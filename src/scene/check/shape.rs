use super::Context;
use crate::base::diagnostic::{Error, Result};
use crate::character::anim::{Keyed, Keys};
use crate::model::Model;
use crate::scene::spec::{ActorSpec, Coefficients, ShapeSpec};
use crate::scene::{Place, Shape};
use crate::solve::shape::{Points, Reshaping, Space};
use std::sync::Arc;

/// Metres. A measurement or a mesh that is missed by more is outside the space.
const TOLERANCE: f32 = 0.005;
/// Standard deviations. Far short of this, a body has turned inside out.
const MOST_DEVIATIONS: f32 = 100.0;

/// The model with the body that the actor asks for. A keyed one is made as it is on `first_frame`, or else on its first key.
pub fn check(
    actor: &ActorSpec,
    place: &Place,
    model: Arc<Model>,
    first_frame: Option<i32>,
    context: &mut Context,
) -> Result<(Arc<Model>, Option<Shape>)> {
    let (spec, is_mannequin) = (
        &actor.shape,
        actor.model.as_ref().and_then(|path| path.builtin()).is_some_and(|name| name.eq_ignore_ascii_case("mannequin")),
    );
    let ways =
        [spec.coefficients.is_some(), spec.mesh.is_some(), spec.seed.is_some() || !spec.measurements.0.is_empty()];
    let place = place.key("shape");
    place.key("spread").require(
        spec.spread.is_none_or(|spread| spec.seed.is_some() && (0.0..=10.0).contains(&spread)),
        "a spread needs a `seed`, and must be from 0 to 10",
    )?;
    place.require(
        ways.iter().filter(|&&is_used| is_used).count() <= 1,
        "choose the body one way: by `coefficients`, by `mesh`, or by `seed` and `measurements`",
    )?;
    if !ways.contains(&true) {
        return Ok((model.clone(), Space::of(&model).map(|space| described(&space, Vec::new(), None))));
    }
    let source = if is_mannequin { context.library.mannequin_space(&model)? } else { model.clone() };
    let space = Space::of(&source).ok_or_else(|| {
        place
            .error("the model is not a shape space")
            .help("make one with `sweatbox shape fit`, or use builtin:mannequin")
    })?;
    let keyed =
        spec.coefficients.as_ref().map(|keyed| by_component(keyed, &space, &place.key("coefficients"))).transpose()?;
    let coefficients = match &keyed {
        Some(keyed) => keyed.iter().map(|keyed| keyed.at(first_frame.unwrap_or(i32::MIN))).collect(),
        None => choose(spec, &space, &place, context)?,
    };
    let mut shaped = Model { basis: model.basis, ..space.shaped(&coefficients) };
    let changing = keyed.filter(|keyed| keyed.iter().any(|keyed| keyed.keys().len() > 1));
    let reshaping = changing.map(|keyed| Arc::new(Reshaping::new(&shaped, space.stored, &keyed, &coefficients)));
    if reshaping.is_none() {
        Space::freeze(&mut shaped);
    }
    Ok((Arc::new(shaped), Some(described(&space, coefficients, reshaping))))
}

fn described(space: &Space, mut coefficients: Vec<f32>, reshaping: Option<Arc<Reshaping>>) -> Shape {
    coefficients.resize(space.stored.variances.len(), 0.0);
    let names = space.stored.measures.iter().map(|(name, _)| name.clone());
    Shape { measurements: names.zip(space.measure(&coefficients)).collect(), coefficients, reshaping }
}

fn by_component(keyed: &Keyed<Coefficients>, space: &Space, place: &Place) -> Result<Vec<Keyed<f32>>> {
    let lists: Vec<&[f32]> = match keyed {
        Keyed::Constant(list) => vec![list.as_slice()],
        Keyed::Keys(keys) => keys.keys.iter().map(|key| key.1.as_slice()).collect(),
    };
    let (count, most) = (lists.iter().map(|list| list.len()).max().unwrap_or(0), space.stored.variances.len());
    place.require(count <= most, format!("there are {count} coefficients, but the space has {most} components"))?;
    place.require(
        lists.concat().iter().all(|value| value.abs() <= MOST_DEVIATIONS),
        format!("a coefficient is in standard deviations, and must be within {MOST_DEVIATIONS} of 0"),
    )?;
    let component = |index: usize| {
        let value = |list: &Coefficients| list.as_slice().get(index).copied().unwrap_or(0.0);
        match keyed {
            Keyed::Constant(list) => Keyed::Constant(value(list)),
            Keyed::Keys(Keys { keys, ease }) => Keyed::Keys(Keys {
                keys: keys.iter().map(|(frame, list)| (*frame, value(list))).collect(),
                ease: *ease,
            }),
        }
    };
    Ok((0..count).map(component).collect())
}

fn choose(spec: &ShapeSpec, space: &Space, place: &Place, context: &mut Context) -> Result<Vec<f32>> {
    if let Some(path) = &spec.mesh {
        let (place, mesh) = (place.key("mesh"), context.load(path, &place.key("mesh"))?);
        let (coefficients, miss) = Points::of(&mesh)
            .and_then(|points| space.project(&points))
            .map_err(|error| place.locate(error.in_file(&path.resolve())))?;
        if miss > TOLERANCE {
            context.warnings.push(place.warning(format!(
                "`{}` is outside the space: the nearest body is {:.0} mm from it on average",
                path.text,
                1000.0 * miss
            )));
        }
        return Ok(coefficients);
    }
    let drawn: Vec<f32> = spec
        .seed
        .iter()
        .flat_map(|&seed| space.draw(seed.into()))
        .map(|value| value * spec.spread.unwrap_or(1.0))
        .collect();
    let (measures, place, mut wanted) = (&space.stored.measures, place.key("measurements"), Vec::new());
    for (name, &metres) in spec.measurements.iter() {
        let known = || Error::unknown("measurement", name, measures.iter().map(|(name, _)| name));
        let index = measures.iter().position(|known| known.0 == name).ok_or_else(|| place.key(name).locate(known()))?;
        place.key(name).require(metres > 0.0, "a measurement is in metres, and must be above 0")?;
        wanted.push((index, metres));
    }
    if wanted.is_empty() {
        return Ok(drawn);
    }
    let coefficients = space
        .most_likely(&drawn, &wanted.iter().map(|&(index, metres)| (measures[index].1, metres)).collect::<Vec<_>>());
    let reached = space.measure(&coefficients);
    let missed = wanted.iter().filter(|&&(index, metres)| (reached[index] - metres).abs() > TOLERANCE);
    let missed: Vec<String> = missed
        .map(|&(index, metres)| format!("{} is {:.3} m, not {metres}", measures[index].0, reached[index]))
        .collect();
    if !missed.is_empty() {
        context
            .warnings
            .push(place.warning(format!("the measurements are outside the space, so {}", missed.join("; "))));
    }
    Ok(coefficients)
}
