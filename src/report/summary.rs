//! What a sound scene will do.

use super::{Report, columns};
use crate::base::choice::name_of;
use crate::eval::{BakedActor, Shot};
use serde_json::{Map, Value, json};

impl Shot {
    /// Describes the shot: its frames, cameras and actors, and the files that it reads and writes.
    pub fn summary(&self) -> Report {
        let plan = &self.plan;
        let [width, height] = plan.size;
        let outputs = plan.delivery.outputs.iter().chain(&plan.delivery.contact_sheet.output);
        let writes: Vec<String> = outputs.map(|output| output.pattern.to_string()).collect();
        let reads: Vec<String> = plan.files().iter().map(|file| file.display().to_string()).collect();
        let cameras: Vec<&str> = plan.cameras.iter().map(|camera| camera.name.as_str()).collect();
        let views: Vec<&str> = self.views.iter().map(|view| view.name.as_str()).collect();
        let seconds = plan.rate.seconds(plan.frames.count() as f64);

        let mut lines = vec![
            format!("shot     {}", plan.name),
            format!("frames   {} ({} at {} fps, {seconds:.2} s)", plan.frames, plan.frames.count(), plan.rate),
            format!("size     {width}x{height}"),
            format!("cameras  {}", cameras.join(", ")),
        ];
        lines.extend((!views.is_empty()).then(|| format!("views    {}", views.join(", "))));
        let plates = plan.dailies.plate.as_ref().map(|plate| &plate.pattern).filter(|pattern| pattern.is_sequence());
        let is_plate = |file: &str| {
            plates.is_some_and(|pattern| {
                pattern.frame_of(file.rsplit(std::path::is_separator).next().unwrap_or(file)).is_some()
            })
        };
        let briefly = reads.iter().filter(|file| !is_plate(file)).cloned().chain(plates.map(ToString::to_string));
        lines.extend(briefly.map(|file| format!("reads    {file}")));
        lines.extend(writes.iter().map(|file| format!("writes   {file}")));
        lines.push("actors".into());
        lines.extend(columns(
            &self.cast().iter().map(|baked| actor_row(baked, plan.frames.count())).collect::<Vec<_>>(),
        ));

        lines.extend(plan.actors.iter().filter_map(|actor| {
            Some(format!("shape    {}: {}", actor.name, super::measurements(&actor.shape.as_ref()?.measurements)))
        }));
        let actors: Map<String, Value> =
            self.cast().iter().map(|baked| (baked.motion.actor.name.clone(), actor_json(baked))).collect();
        let fields = json!({
            "shot": plan.name,
            "first": plan.frames.first,
            "last": plan.frames.last,
            "handles": plan.handles,
            "fps": plan.rate.fps(),
            "rate": plan.rate.to_string(),
            "size": plan.size,
            "cameras": cameras,
            "views": views,
            "actors": actors,
            "arcs": plan.arcs.iter().map(arc_json).collect::<Value>(),
            "reads": reads,
            "writes": writes,
            "warnings": self.warnings().iter().map(ToString::to_string).collect::<Value>(),
        });
        Report::new(lines, fields)
    }
}

fn arc_json(arc: &crate::scene::PlannedArc) -> Value {
    let frames = arc.knots.len() - 1;
    json!({ "from": arc.knots[0].to_array(), "to": arc.knots[frames].to_array(), "frames": frames, "duration_s": arc.seconds, "launch_speed": arc.speed })
}

fn clip_names(baked: &BakedActor) -> Vec<&str> {
    baked.motion.actor.playback.plays().map(|play| play.clip.name.as_str()).collect()
}

/// `None` for an actor without a skin.
fn skinning(baked: &BakedActor) -> Option<String> {
    let actor = &baked.motion.actor;
    actor.model.parts.iter().any(|part| part.skinned().is_some()).then(|| actor.rigging.name.clone())
}

fn actor_row(baked: &BakedActor, frames: usize) -> Vec<String> {
    let actor = &baked.motion.actor;
    let clips = clip_names(baked);
    let poses = baked.poses.as_slice().len();
    vec![
        actor.name.clone(),
        format!("{} triangles", actor.model.triangle_count()),
        if clips.is_empty() { "no clip".into() } else { format!("clip {}", clips.join(", then ")) },
        skinning(baked).unwrap_or_else(|| "rigid".into()),
        if poses == frames { "on 1s".into() } else { format!("{poses} poses, stick {}", name_of(actor.holds.stick)) },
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
        "shape": actor.shape.as_ref().map(super::shape_json),
        "poses": baked.poses.as_slice().len(),
        "stick": actor.holds.stick,
        "overlay": actor.overlays,
    })
}
