//! The one validating step from what was written to a `Plan`.

mod actor;
mod camera;
mod clip;
mod holds;
mod physics;
mod skinning;

pub use clip::find_clip;

use super::library::{Library, rebased};
use super::spec::{ScenePath, SceneSpec, Up, items};
use super::{Actor, Camera, Layout, Place, Plan, Stage, Turntable};
use crate::color::Color;
use crate::diagnostic::{Result, Warnings, listed};
use crate::model::Model;
use crate::time::{FrameRange, Rate};
use std::path::Path;
use std::sync::Arc;

const DEFAULT_SIZE: [u32; 2] = [1920, 1080];
const DEFAULT_BACKGROUND: Color = Color::hex(0x3A_3D42);

/// What checking one part of the scene needs of the whole.
pub struct Context<'a> {
    pub library: &'a Library,
    pub warnings: &'a mut Warnings,
    pub rate: Rate,
    pub files: Vec<std::path::PathBuf>,
}

impl Context<'_> {
    fn load(&mut self, path: &ScenePath, place: &Place) -> Result<Arc<Model>> {
        let model = self.library.load(path, self.warnings).map_err(|error| place.locate(error))?;
        self.files.extend(model.files.iter().cloned());
        Ok(model)
    }

    /// Loads the file under `key` of the table at `place`, which may also override its unit and up axis.
    fn load_rebased(
        &mut self,
        path: &ScenePath,
        place: &Place,
        key: &str,
        (unit, up): (Option<f32>, Option<Up>),
    ) -> Result<Arc<Model>> {
        place.key("unit").require(unit.is_none_or(|unit| unit > 1e-9), "the unit must be above 0")?;
        let model = self.load(path, &place.key(key))?;
        let guesses = [
            ("unit", unit.is_none(), format!("{} m a unit", model.basis.unit)),
            ("up", up.is_none(), format!("{} up", model.basis.up_name())),
        ];
        let guesses = guesses.into_iter().filter(|(_, is_open, _)| *is_open && model.basis.guessed);
        let (keys, values): (Vec<String>, Vec<String>) =
            guesses.map(|(key, _, value)| (place.key(key).name(), value)).unzip();
        if !keys.is_empty() {
            let warning =
                place.key(key).warning(format!("guessed from the skeleton in `{}`: {}", path.text, values.join(", ")));
            self.warnings.push(warning.help(format!("to override, set {}", listed(&keys))));
        }
        Ok(rebased(model, unit, up))
    }
}

pub fn check(
    spec: &SceneSpec,
    root: &Place,
    source: Option<&Path>,
    library: &Library,
    warnings: &mut Warnings,
) -> Result<Plan> {
    if spec.actor.0.is_empty() && spec.arc.0.is_empty() {
        return Err(root
            .error("the scene has no actor")
            .help("add [actor.hero] with model = \"hero.glb\" or \"builtin:mannequin\""));
    }
    let mut context =
        Context { library, warnings, rate: Rate::FILM, files: source.into_iter().map(Path::to_owned).collect() };
    let actor_place = |name: &str| root.key("actor").key(name);
    let mut own_rate = None;
    for (name, actor) in spec.actor.iter() {
        own_rate = own_rate.or(actor::own_rate(actor, &actor_place(name), spec, &mut context)?);
    }
    context.rate = spec.shot.fps.as_ref().map(|rate| rate.0).or(own_rate).unwrap_or(Rate::FILM);
    let actors =
        spec.actor.iter().map(|(name, actor)| actor::check(name, actor, actor_place(name), spec, &mut context));
    let actors = actors.collect::<Result<Vec<_>>>()?;
    let (cameras, cuts) = camera::check_all(spec, root, &actors, &mut context)?;

    let natural = || {
        natural_frames(&actors, &cameras, context.rate)
            .map_err(|error| root.key("shot").key("frames").locate(error.context("the span of the clips")))
    };
    let frames = spec.shot.frames.as_ref().map_or_else(natural, |frames| Ok(frames.0))?;
    actors.iter().try_for_each(|actor| holds::check_within(actor, frames))?;
    let turntable =
        spec.turntable.as_ref().map(|turntable| turntable.pose.map_or_else(|| natural().map(|span| span.first), Ok));
    let turntable = turntable.transpose()?.map(|pose| Turntable { pose });
    if turntable.is_none() {
        actors.iter().for_each(|actor| warn_of_clip_outside(actor, frames, context.rate, context.warnings));
    }

    let background = spec.stage.background.as_ref().map_or(DEFAULT_BACKGROUND, |color| color.0);
    let stage = Stage {
        has_floor: spec.stage.floor.unwrap_or(true),
        floor_height: spec.stage.floor_height.or(spec.stage.floor.map(|_| 0.0)),
        has_grid: spec.stage.grid.unwrap_or(background.is_opaque()),
        background,
    };
    let physics = physics::check(&spec.physics, &root.key("physics"))?;
    let mut arcs = Vec::new();
    for (name, arc) in spec.arc.iter() {
        arcs.extend(physics::check_arcs(
            arc,
            &root.key("arc").key(name),
            physics.gravity,
            context.rate,
            stage.floor_height.unwrap_or(0.0),
        )?);
    }
    let file_name = source.and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into_owned());
    let mut seen = std::collections::HashSet::new();
    context.files.retain(|file| seen.insert(file.clone()));
    Ok(Plan {
        place: root.clone(),
        name: spec.shot.name.clone().or(file_name).unwrap_or_else(|| "shot".into()),
        frames,
        frames_are_given: spec.shot.frames.is_some(),
        physics,
        arcs,
        rate: context.rate,
        size: spec.output.size.map_or(DEFAULT_SIZE, |size| size.0),
        layout: Layout::check(&spec.layout, spec.view.0.len(), root)?,
        outputs: items(&spec.output.path).to_vec(),
        stage,
        cameras,
        cuts,
        turntable,
        actors,
        files: context.files,
    })
}

/// The frames that cover an actor's clips. A key within a hundredth of a frame counts as on it.
fn clip_frames(actor: &Actor, rate: Rate) -> Option<[i64; 2]> {
    let [first, last] = actor.playback.span()?.map(|seconds| seconds * rate.fps());
    let first = (first + 0.01).floor() as i64;
    Some([first, first.max((last - 0.01).ceil() as i64)])
}

/// The span of the clips; without any, of the scene's own keys; without those, frame 1.
fn natural_frames(actors: &[Actor], cameras: &[Camera], rate: Rate) -> Result<FrameRange> {
    let carriers = cameras.iter().filter_map(|camera| Some(&camera.source.as_ref()?.carrier));
    let mut frames: Vec<i64> =
        actors.iter().chain(carriers).filter_map(|actor| clip_frames(actor, rate)).flatten().collect();
    if frames.is_empty() {
        frames.extend(
            actors
                .iter()
                .flat_map(Actor::keyed_frames)
                .chain(cameras.iter().flat_map(Camera::keyed_frames))
                .map(i64::from),
        );
    }
    FrameRange::new(frames.iter().copied().min().unwrap_or(1), frames.iter().copied().max().unwrap_or(1))
}

fn warn_of_clip_outside(actor: &Actor, shot: FrameRange, rate: Rate, warnings: &mut Warnings) {
    let Some([first, last]) = clip_frames(actor, rate).filter(|_| !actor.playback.loops_for_ever()) else { return };
    if last > first && (last < shot.first.into() || first > shot.last.into()) {
        let message = format!(
            "the clip of `{}` plays on frames {first}-{last}, outside the shot's {shot}, so it holds still",
            actor.name
        );
        warnings.push(actor.place.warning(message).help(format!(
            "set `{}` = {}",
            actor.place.key("start").name(),
            shot.first
        )));
    }
}
