//! The comparison as JSON.

use super::measure::{Comparison, Extreme, MeasuredMethod};
use serde_json::{Map, Value, json};

pub fn fields(comparison: &Comparison) -> Value {
    let largest_difference = comparison.largest_difference().map(|largest| {
        json!({ "distance_m": largest.value, "frame": largest.frame, "joint": comparison.joint_name(largest.joint) })
    });
    let methods = comparison.methods.iter().map(|method| (method.name.to_owned(), method_json(comparison, method)));
    let frame = |difference: &Extreme| json!({ "frame": difference.frame, "max_difference_m": difference.value });
    json!({
        "shot": comparison.plan.name,
        "actor": comparison.methods[0].baked.motion.actor.name,
        "volume_is_approximate": comparison.metrics.is_open(),
        "largest_difference": largest_difference,
        "weights": weights_json(comparison),
        "methods": methods.collect::<Map<_, _>>(),
        "frames": comparison.differences.iter().map(frame).collect::<Value>(),
    })
}

fn weights_json(comparison: &Comparison) -> Value {
    let strays = comparison.strays.iter().map(|stray| {
        json!({
            "joint": comparison.joint_name(stray.joint),
            "vertices": stray.vertices,
            "heaviest": stray.heaviest,
            "farthest_m": stray.farthest,
        })
    });
    json!({
        "sums_off_one": comparison.unnormalised_vertices(),
        "unweighted": comparison.unweighted_vertices(),
        "stray": strays.collect::<Value>(),
    })
}

fn method_json(comparison: &Comparison, method: &MeasuredMethod) -> Value {
    let extreme = |extreme: &Extreme| json!({ "volume_change": extreme.value, "frame": extreme.frame });
    let joints = method.joints.iter().map(|(&joint, extremes)| {
        let entry = json!({ "collapse": extreme(&extremes.collapse), "bulge": extreme(&extremes.bulge) });
        (comparison.joint_name(joint).to_owned(), entry)
    });
    let frames = method.volumes.iter().map(|(frame, ratio)| json!({ "frame": frame, "volume_ratio": ratio }));
    json!({ "joints": joints.collect::<Map<_, _>>(), "frames": frames.collect::<Value>() })
}
