//! The one validating step from what was written to a `Plan`.

mod actor;
mod camera;
mod clip;
mod dailies;
mod holds;
mod ik;
mod output;
mod physics;
mod puppet;
mod shape;
mod skinning;
mod stage;

pub use clip::find_clip;
pub use dailies::{artist, date};

use super::library::{Library, rebased};
use super::spec::{ActorSpec, ScenePath, SceneSpec, Up, switched_on};
use super::{Actor, Camera, Layout, Look, Place, Plan, Posing};
use crate::base::diagnostic::{Result, Warnings, listed};
use crate::base::time::{FrameRange, Rate};
use crate::character::anim::Humanoid;
use crate::character::rigging::Bones;
use crate::model::Model;
use std::path::Path;
use std::sync::Arc;

/// A shot that sets no frames goes on for this long after a ragdoll starts.
const FALL_SECONDS: f64 = 3.0;
const DEFAULT_SIZE: [u32; 2] = [1920, 1080];

/// What checking one part of the scene needs of the whole.
pub struct Context<'a> {
    pub library: &'a Library,
    pub warnings: &'a mut Warnings,
    pub rate: Rate,
    pub assets: Vec<std::path::PathBuf>,
}

impl Context<'_> {
    fn load(&mut self, path: &ScenePath, place: &Place) -> Result<Arc<Model>> {
        let model = self.library.load(path, self.warnings).map_err(|error| place.locate(error))?;
        self.assets.extend(model.files.iter().cloned());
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
    if spec.actor.0.is_empty() && spec.arc.0.is_empty() && spec.plate.path.is_none() {
        return Err(root
            .error("the scene has no actor")
            .help("add [actor.hero] with model = \"hero.glb\" or \"builtin:mannequin\""));
    }
    let mut context = Context { library, warnings, rate: Rate::FILM, assets: Vec::new() };
    let actor_place = |name: &str| root.key("actor").key(name);
    let mut own_rate = None;
    for (name, actor) in spec.actor.iter() {
        own_rate = own_rate.or(actor::own_rate(actor, &actor_place(name), spec, &mut context)?);
    }
    context.rate = spec.shot.fps.as_ref().map(|rate| rate.0).or(own_rate).unwrap_or(Rate::FILM);
    let actors =
        spec.actor.iter().map(|(name, actor)| actor::check(name, actor, actor_place(name), spec, &mut context));
    let mut actors = actors.collect::<Result<Vec<_>>>()?;
    for (index, (_, actor)) in spec.actor.iter().enumerate() {
        actors[index].posing = check_posing(actor, &actors[index], &actors, &mut context)?.map(Arc::new);
    }
    let (cameras, cuts) = camera::check_all(spec, root, &actors, &mut context)?;

    let rate = context.rate;
    let natural = || {
        natural_frames(&actors, &cameras, rate)
            .map_err(|error| root.key("shot").key("frames").locate(error.context("the span of the clips")))
    };
    let (stage, given) = (stage::check(spec, root, &mut context)?, spec.shot.frames.as_ref().map(|frames| frames.0));
    let mut turntable = None;
    if let Some(spec) = &spec.turntable {
        // A loop must close on the clips' last key, which need not fall on a frame.
        let of_clips =
            actors.iter().filter_map(|actor| actor.playback.span()).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let of_keys = || natural().map(|frames| [frames.first, frames.last].map(f64::from));
        let span = of_clips.map_or_else(of_keys, |span| Ok(span.map(|seconds| seconds * rate.fps())))?;
        turntable =
            Some(stage::check_turntable(spec, &root.key("turntable"), stage.look, (span, given), context.warnings)?);
    }
    let cut = turntable.as_ref().map(|turntable| turntable.frames).or(given).map_or_else(natural, Ok)?;
    let handles = spec.shot.handles.unwrap_or(0);
    let frames = cut.widened(handles).map_err(|error| root.key("shot").key("handles").locate(error))?;
    for actor in actors.iter().filter(|_| turntable.is_none()) {
        holds::check_within(actor, frames)?;
        warn_of_clip_outside(actor, cut, rate, context.warnings);
    }
    if turntable.as_ref().map_or(stage.look == Look::Pbr, |turntable| turntable.passes.contains(&Look::Pbr)) {
        stage::load_physical_maps(&actors, context.warnings);
    } else if stage.environment.is_some() && spec.view.0.is_empty() {
        context.warnings.push(
            root.key("stage")
                .key("environment")
                .warning("the environment lights only the `pbr` look")
                .help("add --look pbr"),
        );
    }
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
    let name = spec.shot.name.clone().or(file_name).unwrap_or_else(|| "shot".into());
    let dailies = dailies::check(spec, root, (&name, cut), &mut context)?;
    let mut seen = std::collections::HashSet::new();
    context.assets.retain(|file| seen.insert(file.clone()));
    Ok(Plan {
        place: root.clone(),
        delivery: output::check(spec, root, &name)?,
        dailies,
        name,
        frames,
        handles: handles as i32,
        frames_are_given: spec.shot.frames.is_some() || turntable.is_some(),
        physics,
        arcs,
        rate: context.rate,
        size: spec.output.size.map_or(DEFAULT_SIZE, |size| size.0),
        layout: Layout::check(&spec.layout, spec.view.0.len(), root)?,
        quality: spec.output.quality.unwrap_or_default(),
        stage,
        cameras,
        cuts,
        turntable,
        actors,
        sources: Vec::new(),
        assets: context.assets,
        identity: String::new(),
    })
}

fn check_posing(spec: &ActorSpec, actor: &Actor, actors: &[Actor], context: &mut Context) -> Result<Option<Posing>> {
    let (puppet, place, model) = (switched_on(&spec.puppet), &actor.place, &actor.model);
    if spec.ik.0.is_empty() && spec.joints.0.is_empty() && puppet.is_none() {
        return Ok(None);
    }
    let anatomy = ik::Anatomy { model, bones: Bones::new(model), human: Humanoid::recognise(&model.skeleton), actors };
    let rules = anatomy.rules(spec, place)?;
    let handles = spec
        .ik
        .iter()
        .map(|(name, handle)| anatomy.handle(name, handle, place.key("ik").key(name), &rules))
        .collect::<Result<_>>()?;
    let puppet =
        puppet.map(|puppet| puppet::check(&actor.name, puppet, place.key("puppet"), &anatomy, context)).transpose()?;
    Ok(Some(Posing { rules, handles, puppet }))
}

/// The frames that cover an actor's clips. A key within a hundredth of a frame counts as on it.
fn clip_frames(actor: &Actor, rate: Rate) -> Option<[i64; 2]> {
    let [first, last] = actor.playback.span()?.map(|seconds| seconds * rate.fps());
    let first = (first + 0.01).floor() as i64;
    Some([first, first.max((last - 0.01).ceil() as i64)])
}

/// The span of the clips; without any, of the scene's own keys; without those, frame 1. A ragdoll's fall is added.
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
    let falls = actors.iter().filter_map(|actor| actor.posing.as_ref()?.puppet.as_ref()?.ragdoll);
    frames.extend(
        falls.flat_map(|frame| [0.0, FALL_SECONDS].map(|seconds| i64::from(frame) + (seconds * rate.fps()) as i64)),
    );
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
