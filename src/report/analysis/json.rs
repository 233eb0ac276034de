//! The analysis as JSON. `docs/physics.md` lists the fields.

use super::actor::{AnalysedActor, ApparentScale};
use super::shots::{AnalysedShot, Analysis, Gate};
use crate::physics::{Finding, Flight};
use serde_json::{Map, Value, json};

pub fn fields(analysis: &Analysis) -> Value {
    match &analysis.shots[..] {
        [only] if analysis.failed_inputs.is_empty() => shot_json(only, &analysis.gate),
        shots => json!({
            "verdict": analysis.verdict(),
            "errors": analysis.failed_inputs.iter().map(|(input, message)| json!({ "input": input, "message": message })).collect::<Value>(),
            "comparison": comparison_rows(analysis),
            "shots": shots.iter().map(|shot| shot_json(shot, &analysis.gate)).collect::<Value>(),
        }),
    }
}

/// Gives a row for each actor in each shot. The rows of actors with the same name are together.
pub fn comparison_rows(analysis: &Analysis) -> Vec<Value> {
    let mut actors: Vec<_> = analysis.actors().collect();
    actors.sort_by_key(|(_, actor)| actor.name());
    actors.into_iter().map(|(shot, actor)| comparison_row(shot, actor)).collect()
}

fn comparison_row(shot: &AnalysedShot, actor: &AnalysedActor) -> Value {
    let track = &actor.dynamics.track;
    let scale = actor.apparent_scale();
    let mut kinds: Vec<String> = actor.findings.iter().map(|finding| finding.kind.to_string()).collect();
    kinds.sort();
    kinds.dedup();
    json!({
        "actor": actor.name(),
        "shot": shot.shot.plan.name,
        "mass_kg": track.mass,
        "size_m": track.size,
        "flights": actor.flights.len(),
        "gravity": scale.as_ref().map(|scale| scale.gravity),
        "reads_as_m": scale.map(|scale| scale.size),
        "arc_error_m": actor.flights.iter().map(|flight| flight.arc_error(track, actor.gravity)).reduce(f32::max),
        "findings": kinds.join(" "),
    })
}

fn shot_json(shot: &AnalysedShot, gate: &Gate) -> Value {
    let plan = &shot.shot.plan;
    let views = shot.views.iter().map(|(name, view)| (name.to_string(), json!({ "actors": actors_json(view) })));
    json!({
        "shot": plan.name,
        "shot_version": plan.dailies.version,
        "verdict": gate.verdict(shot),
        "first": plan.frames.first,
        "last": plan.frames.last,
        "fps": plan.rate.fps(),
        "gravity": plan.physics.gravity,
        "actors": actors_json(shot),
        "views": views.collect::<Map<_, _>>(),
    })
}

fn actors_json(shot: &AnalysedShot) -> Map<String, Value> {
    shot.actors.iter().map(|actor| (actor.name().to_owned(), actor_json(shot, actor))).collect()
}

fn actor_json(shot: &AnalysedShot, actor: &AnalysedActor) -> Value {
    let dynamics = actor.dynamics;
    json!({
        "volume_m3": dynamics.masses.volume(),
        "mass_kg": dynamics.track.mass,
        "size_m": dynamics.track.size,
        "in_place": dynamics.is_in_place(),
        "scale": actor.apparent_scale().map(scale_json),
        "flights": actor.flights.iter().map(|flight| flight_json(actor, flight)).collect::<Value>(),
        "findings": actor.findings.iter().map(finding_json).collect::<Value>(),
        "frames": shot.frames.as_slice().iter().map(|&frame| frame_json(shot, actor, frame)).collect::<Value>(),
    })
}

fn scale_json(scale: ApparentScale) -> Value {
    json!({ "apparent_gravity": scale.gravity, "reads_as_m": scale.size, "retime": scale.retime })
}

fn finding_json(finding: &Finding) -> Value {
    json!({
        "kind": finding.kind.to_string(),
        "first": finding.frames.first,
        "last": finding.frames.last,
        "message": finding.message,
        "severity": finding.severity(),
        "figure": finding.figure,
        "limit": finding.limit,
        "unit": finding.kind.unit(),
        "waived": finding.waiver,
    })
}

fn flight_json(actor: &AnalysedActor, flight: &Flight) -> Value {
    let track = &actor.dynamics.track;
    let (max_change, mean) = flight.spin(track, 0.0);
    json!({
        "first": flight.frames.first,
        "last": flight.frames.last,
        "gravity": flight.gravity,
        "arc_error_m": flight.arc_error(track, actor.gravity),
        "shape_error_m": flight.shape_error,
        "duration_s": flight.seconds,
        "true_duration_s": flight.true_seconds(track, actor.gravity).iter().sum::<f32>(),
        "apex_m": track.samples[flight.apex(track)].center.y,
        "angular_momentum": mean.to_array(),
        "angular_momentum_change": max_change,
    })
}

pub fn frame_json(shot: &AnalysedShot, actor: &AnalysedActor, frame: i32) -> Value {
    let dynamics = actor.dynamics;
    let track = &dynamics.track;
    let sample = track.sample_at(frame);
    let strobe = actor.baked.strobe(shot.shot, frame, true);
    let balance = actor.baked.balance(shot.shot, frame);
    let zero_moment_point = balance.as_ref().and_then(|balance| {
        let point = balance.zero_moment_point?;
        Some([point.x, balance.height, point.y])
    });
    json!({
        "frame": frame,
        "pose_frame": actor.baked.poses.pose_frame(frame),
        "center_of_mass": track.samples[sample].center.to_array(),
        "linear_momentum": dynamics.linear_momentum(frame).to_array(),
        "angular_momentum": dynamics.angular_momentum(frame).to_array(),
        "strobe_px": strobe.pixels,
        "slip_m": strobe.slip,
        "ik": ik_json(actor, frame),
        "airborne": dynamics.flight_at(frame).is_some(),
        "zero_moment_point": zero_moment_point,
        "overhang_m": balance.map(|balance| balance.overhang(balance.projection)),
    })
}

/// Says how well each IK handle is met on a frame, by the handle's name.
fn ik_json(actor: &AnalysedActor, frame: i32) -> Map<String, Value> {
    let Some(posing) = &actor.baked.motion.actor.posing else { return Map::new() };
    let outcomes = actor.baked.handle_results(frame);
    let entries = posing.handles.iter().zip(outcomes).map(|(handle, outcome)| {
        let entry = json!({
            "weight": outcome.weight,
            "residual_m": outcome.metres,
            "residual_rad": outcome.degrees.to_radians(),
            "reached": !outcome.is_missed,
        });
        (handle.name.clone(), entry)
    });
    entries.collect()
}
