//! Checks a whole scene, table by table. The order follows what each step needs: the rate, the actors, the cameras,
//! the frames, and then the rest.

use super::context::Context;
use super::tokens::ShotFacts;
use super::{
    actor, arcs, attach, camera, color, dailies, frames, holds, layout, output, physics, stage, tokens, turntable,
};
use crate::base::diagnostic::{Result, Warnings};
use crate::base::time::Rate;
use crate::scene::document::Place;
use crate::scene::library::Library;
use crate::scene::plan::{Plan, camera_at};
use crate::scene::spec::SceneSpec;
use std::path::Path;

const DEFAULT_SIZE: [u32; 2] = [1920, 1080];

/// `source` is the scene's file, whose name is the shot's default name.
pub fn check(
    spec: &SceneSpec,
    root: &Place,
    source: Option<&Path>,
    library: &Library,
    warnings: &mut Warnings,
) -> Result<Plan> {
    let mut context = Context { library, warnings, rate: Rate::FILM, assets: Vec::new() };
    let rate = shot_rate(spec, root, &mut context)?;
    context.rate = rate;
    let mut actors = actor::check_all(spec, root, &mut context)?;
    let order = attach::check_all(spec, &mut actors)?;
    let (mut cameras, mut cuts) = camera::check_all(spec, root, &actors, &mut context)?;
    let stage = stage::check(spec, root, &mut context)?;
    let turntable = turntable::check(spec, root, &actors, &cameras, stage.look, &mut context)?;

    let cut = match (&turntable, &spec.shot.frames) {
        (Some(turntable), _) => turntable.frames,
        (None, Some(given)) => given.0,
        (None, None) => frames::default_frames(&actors, &cameras, rate, root)?,
    };
    let handles = spec.shot.handles.unwrap_or(0);
    let frames = cut.widened(handles).map_err(|error| root.key("shot").key("handles").locate(error))?;
    if let Some(turntable) = &turntable {
        let close_ups = turntable::add_close_ups(spec, root, &actors, &mut cameras, &mut context)?;
        cuts = turntable::cut_to_close_ups(turntable, &close_ups, frames, cuts);
    } else {
        for actor in &actors {
            holds::require_within_shot(actor, frames)?;
            frames::warn_of_clip_outside_shot(actor, cut, rate, context.warnings);
            attach::warn_of_late_first_key(actor, cut, context.warnings);
        }
        for camera in &cameras {
            frames::warn_of_camera_outside_shot(camera, cut, rate, context.warnings);
        }
    }
    stage::check_pbr_inputs(spec, root, &stage, turntable.as_ref(), &actors, context.warnings);

    let physics = physics::check(&spec.physics, &root.key("physics"))?;
    physics::set_thresholds(&mut actors, spec, root)?;
    let arcs = arcs::check_all(spec, root, physics.gravity, rate, stage.floor_height.unwrap_or(0.0))?;
    let name = shot_name(spec, source);
    let size = spec.output.size.map_or(DEFAULT_SIZE, |size| size.0);
    let camera = &cameras[camera_at(&cuts, cut.first.into())].name;
    let look = turntable.as_ref().map_or(stage.look, |turntable| turntable.passes[0]);
    let mut tokens = tokens::check(spec, root, &ShotFacts { name: &name, cut, rate, size, camera, look })?;
    let color = color::check(spec, root, &tokens, &mut context)?;
    tokens::add_view(&mut tokens, color.as_ref());
    let dailies = dailies::check(spec, root, &tokens, cut, &mut context)?;
    Ok(Plan {
        place: root.clone(),
        delivery: output::check(spec, root, &tokens, size)?,
        dailies,
        name,
        tokens,
        frames,
        handles: handles as i32,
        frames_are_given: spec.shot.frames.is_some() || turntable.is_some(),
        physics,
        ground: Default::default(),
        arcs,
        rate,
        size,
        overlays: None,
        layout: layout::check(&spec.layout, &spec.view.names().collect::<Vec<_>>(), root)?,
        quality: spec.output.quality.unwrap_or_default(),
        stage,
        color,
        cameras,
        cuts,
        turntable,
        actors,
        order,
        sources: Vec::new(),
        assets: context.assets,
        identity: String::new(),
        warning_levels: super::warnings::check(&spec.warnings, &root.key("warnings"))?,
    })
}

/// The scene's rate, or else that of the first actor whose motion has one, or else 24.
fn shot_rate(spec: &SceneSpec, root: &Place, context: &mut Context) -> Result<Rate> {
    let mut rate = spec.shot.fps.as_ref().map(|rate| rate.0);
    for (name, actor) in spec.actor.iter() {
        rate = rate.or(actor::motion_rate(name, actor, &root.key("actor").key(name), spec, context)?);
    }
    Ok(rate.unwrap_or(Rate::FILM))
}

fn shot_name(spec: &SceneSpec, source: Option<&Path>) -> String {
    let file_name = source.and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into_owned());
    spec.shot.name.clone().or(file_name).unwrap_or_else(|| "shot".into())
}
