//! The report of `sweatbox check`: what a valid scene will do.

use super::document::{Report, columns};
use super::shape::{measurements, shape_json};
use crate::base::choice::name_of;
use crate::base::diagnostic::Warning;
use crate::eval::{BakedActor, Shot};
use crate::scene::{Plan, PlannedArc, ShowColor};
use serde_json::{Map, Value, json};

impl Shot {
    /// Describes the shot: its frames, cameras and actors, and the files that it reads and writes.
    pub fn summary(&self) -> Report {
        Report::new(lines(self), fields(self))
    }
}

fn lines(shot: &Shot) -> Vec<String> {
    let plan = &shot.plan;
    let [width, height] = plan.size;
    let seconds = plan.rate.seconds(plan.frames.count() as f64);
    let mut lines = vec![
        format!("shot     {}", plan.name),
        format!("frames   {} ({} at {} fps, {seconds:.2} s)", plan.frames, plan.frames.count(), plan.rate),
        format!("size     {width}x{height}"),
        format!("cameras  {}", camera_names(plan).join(", ")),
    ];
    if !shot.views.is_empty() {
        lines.push(format!("views    {}", view_names(shot).join(", ")));
    }
    if let Some(color) = &plan.color {
        let display = color.config.as_ref().map(|choices| format!(" on {}", choices.display));
        lines.push(format!("colour   {}{}", color.view, display.unwrap_or_default()));
    }
    lines.extend(short_inputs(plan).iter().map(|file| format!("reads    {file}")));
    lines.extend(outputs(plan).iter().map(|file| format!("writes   {file}")));

    lines.push("actors".into());
    let rows: Vec<_> = shot.cast().iter().map(|baked| actor_row(baked, plan.frames.count())).collect();
    lines.extend(columns(&rows));
    for actor in &plan.actors {
        if let Some(shape) = &actor.shape {
            lines.push(format!("shape    {}: {}", actor.name, measurements(&shape.measurements)));
        }
    }
    lines
}

fn fields(shot: &Shot) -> Value {
    let plan = &shot.plan;
    let actors: Map<String, Value> =
        shot.cast().iter().map(|baked| (baked.motion.actor.name.clone(), actor_json(baked))).collect();
    json!({
        "shot": plan.name,
        "first": plan.frames.first,
        "last": plan.frames.last,
        "handles": plan.handles,
        "fps": plan.rate.fps(),
        "rate": plan.rate.to_string(),
        "size": plan.size,
        "cameras": camera_names(plan),
        "views": view_names(shot),
        "actors": actors,
        "arcs": plan.arcs.iter().map(arc_json).collect::<Value>(),
        "color": plan.color.as_ref().map(color_json),
        "reads": inputs(plan),
        "writes": outputs(plan),
        "warnings": shot.warnings().iter().map(ToString::to_string).collect::<Value>(),
        "warning_names": shot.warnings().iter().map(Warning::name).collect::<Value>(),
    })
}

fn color_json(color: &ShowColor) -> Value {
    let mut fields = color.config.as_ref().map_or(json!({}), |choices| json!(choices));
    fields["view"] = json!(color.view);
    fields["primaries"] = json!(color.tag.primaries);
    fields["transfer"] = json!(color.tag.curve);
    fields
}

fn camera_names(plan: &Plan) -> Vec<&str> {
    plan.cameras.iter().map(|camera| camera.name.as_str()).collect()
}

fn view_names(shot: &Shot) -> Vec<&str> {
    let mut names: Vec<&str> = shot.views.iter().map(|view| view.name.as_str()).collect();
    for movie in &shot.plan.dailies.view_movies {
        names.insert(movie.panel, &movie.name);
    }
    names
}

fn inputs(plan: &Plan) -> Vec<String> {
    plan.files().iter().map(|file| file.display().to_string()).collect()
}

/// Lists the inputs with the pattern of a plate sequence in place of its many files.
fn short_inputs(plan: &Plan) -> Vec<String> {
    let mut files = inputs(plan);
    if let Some(plate) = &plan.dailies.plate
        && plate.pattern.is_sequence()
    {
        files.retain(|file| {
            let name = file.rsplit(std::path::is_separator).next().unwrap_or(file);
            plate.pattern.frame_of(name).is_none()
        });
        files.push(plate.pattern.to_string());
    }
    files
}

fn outputs(plan: &Plan) -> Vec<String> {
    let outputs = plan.delivery.outputs.iter().chain(&plan.delivery.contact_sheet.output);
    outputs.map(|output| output.pattern.to_string()).collect()
}

fn arc_json(arc: &PlannedArc) -> Value {
    let frames = arc.knots.len() - 1;
    json!({
        "from": arc.knots[0].to_array(),
        "to": arc.knots[frames].to_array(),
        "frames": frames,
        "duration_s": arc.seconds,
        "launch_speed": arc.speed,
    })
}

fn clip_names(baked: &BakedActor) -> Vec<&str> {
    baked.motion.actor.playback.plays().map(|play| play.clip.name.as_str()).collect()
}

/// Gives the name of the skinning method, or `None` for an actor without a skin.
fn skinning(baked: &BakedActor) -> Option<String> {
    let actor = &baked.motion.actor;
    actor.model.parts.iter().any(|part| part.skinned().is_some()).then(|| actor.rigging.name.clone())
}

fn actor_row(baked: &BakedActor, frame_count: usize) -> Vec<String> {
    let actor = &baked.motion.actor;
    let clips = clip_names(baked);
    let poses = baked.poses.as_slice().len();
    vec![
        actor.name.clone(),
        format!("{} triangles", actor.model.triangle_count()),
        if clips.is_empty() { "no clip".into() } else { format!("clip {}", clips.join(", then ")) },
        skinning(baked).unwrap_or_else(|| "rigid".into()),
        if poses == frame_count {
            "on 1s".into()
        } else {
            format!("{poses} poses, stick {}", name_of(actor.holds.stick))
        },
        actor.overlays.iter().map(name_of).collect::<Vec<_>>().join(", "),
    ]
}

fn actor_json(baked: &BakedActor) -> Value {
    let actor = &baked.motion.actor;
    json!({
        "triangles": actor.model.triangle_count(),
        "joints": actor.model.skeleton.joints().count(),
        "clips": clip_names(baked),
        "skinning": skinning(baked),
        "shape": actor.shape.as_ref().map(shape_json),
        "poses": baked.poses.as_slice().len(),
        "stick": actor.holds.stick,
        "overlay": actor.overlays,
    })
}
