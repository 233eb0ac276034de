//! The analysis as JSON. `docs/physics.md` lists the fields.

use super::{AnalysedActor, AnalysedShot, Analysis, table};
use crate::physics::Flight;
use serde_json::{Map, Value, json};

pub fn fields(analysis: &Analysis) -> Value {
    match &analysis.shots[..] {
        [only] => shot(only),
        shots => {
            json!({ "comparison": table::comparison(analysis), "shots": shots.iter().map(shot).collect::<Value>() })
        }
    }
}

fn shot(analysed: &AnalysedShot) -> Value {
    let plan = &analysed.shot.plan;
    let actors: Map<String, Value> =
        analysed.actors.iter().map(|each| (each.name().to_owned(), actor(analysed, each))).collect();
    let views: Map<String, Value> = analysed
        .views
        .iter()
        .map(|(name, view)| ((*name).to_owned(), json!({ "actors": shot(view)["actors"].take() })))
        .collect();
    json!({ "shot": plan.name, "first": plan.frames.first, "last": plan.frames.last, "fps": plan.rate.fps(), "gravity": plan.physics.gravity, "actors": actors, "views": views })
}

fn actor(shot: &AnalysedShot, actor: &AnalysedActor) -> Value {
    let dynamics = actor.dynamics;
    let finding = |finding: &crate::physics::Finding| json!({ "kind": finding.kind.to_string(), "first": finding.frames.first, "last": finding.frames.last, "message": finding.message });
    json!({
        "volume_m3": dynamics.masses.volume(),
        "mass_kg": dynamics.track.mass,
        "size_m": dynamics.track.size,
        "in_place": dynamics.is_in_place,
        "scale": actor.scale().map(|scale| json!({ "apparent_gravity": scale.apparent_gravity, "reads_as_m": scale.reads_as, "retime": scale.retime })),
        "flights": actor.flights.iter().map(|each| flight(actor, each)).collect::<Value>(),
        "findings": actor.findings.iter().map(finding).collect::<Value>(),
        "frames": shot.frames.as_slice().iter().map(|&number| frame(shot, actor, number)).collect::<Value>(),
    })
}

fn flight(actor: &AnalysedActor, flight: &Flight) -> Value {
    let track = &actor.dynamics.track;
    let (departure, mean) = flight.spin(track, 0.0);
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
        "angular_momentum_change": departure,
    })
}

fn handles(actor: &AnalysedActor, frame: i32) -> Map<String, Value> {
    let motion = &actor.baked.motion;
    let outcomes = motion.ik.iter().flat_map(|reaching| reaching.at(motion.unwarped(frame.into()).round() as i32));
    let handles = motion.actor.posing.iter().flat_map(|posing| &posing.handles).zip(outcomes);
    handles.map(|(handle, outcome)| (handle.name.clone(), json!({ "weight": outcome.weight, "residual_m": outcome.metres, "residual_rad": outcome.degrees.to_radians(), "reached": !outcome.is_missed }))).collect()
}

pub fn frame(shot: &AnalysedShot, actor: &AnalysedActor, frame: i32) -> Value {
    let (dynamics, track) = (actor.dynamics, &actor.dynamics.track);
    let at = track.sample_at(frame);
    let strobe = actor.baked.strobe(shot.shot, frame, true);
    let balance = actor.baked.balance(shot.shot, frame);
    json!({
        "frame": frame,
        "pose_frame": actor.baked.poses.pose_frame(frame),
        "center_of_mass": track.samples[at].center.to_array(),
        "linear_momentum": (track.velocity(at) * track.mass).to_array(),
        "angular_momentum": dynamics.angular_momentum(frame).to_array(),
        "strobe_px": strobe.pixels,
        "slip_m": strobe.slip,
        "ik": handles(actor, frame),
        "airborne": dynamics.flight_at(frame).is_some(),
        "zero_moment_point": balance.as_ref().and_then(|balance| balance.zero_moment_point.map(|point| [point.x, balance.height, point.y])),
        "overhang_m": balance.map(|balance| balance.overhang(balance.projection)),
    })
}
