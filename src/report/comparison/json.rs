//! The comparison as JSON.

use super::joint_table::{JointRow, best_overall};
use super::measure::Comparison;
use super::problems::Problem;
use super::selection::MeshVertices;
use super::versions::{ChangedProblem, Changes};
use super::volumes::{Difference, Extreme};
use crate::report::document::add_fields;
use serde_json::{Map, Value, json};

pub fn fields(comparison: &Comparison) -> Value {
    let Comparison { subjects, volumes, joint_rows, .. } = comparison;
    let largest = |largest: &Difference| json!({ "distance_m": largest.distance, "frame": largest.frame, "joint": largest.joint });
    let methods = (0..subjects.len()).map(|index| (subjects[index].name.to_owned(), method_json(comparison, index)));
    let frame = |difference: &Difference| json!({ "frame": difference.frame, "max_difference_m": difference.distance });
    json!({
        "shot": comparison.plan.name,
        "actor": comparison.subject().actor().name,
        "problems": comparison.problems().iter().map(problem_json).collect::<Value>(),
        "changes": comparison.changes.as_ref().map(changes_json),
        "joint_table": joint_rows.iter().map(|row| row_json(comparison, row)).collect::<Value>(),
        "recommended": best_overall(joint_rows).map(|best| subjects[best].name),
        "volume_is_approximate": comparison.subject().metrics.is_open(),
        "largest_difference": volumes.largest_difference().map(largest),
        "weights": weights_json(comparison),
        "methods": methods.collect::<Map<_, _>>(),
        "frames": volumes.differences.iter().map(frame).collect::<Value>(),
    })
}

fn problem_json(problem: &Problem) -> Value {
    let mesh =
        |mesh: &MeshVertices| json!({ "mesh": mesh.mesh, "primitive": mesh.primitive, "vertices": mesh.vertices });
    let finding = &problem.finding;
    let mut json = json!({
        "kind": finding.kind.to_string(),
        "joint": problem.joint,
        "other_side": problem.other_side,
        "frame": problem.frame,
        "move": problem.movement,
        "angle_deg": problem.degrees,
        "size_m": finding.size,
        "area_m2": finding.area,
        "effects": finding.effects.iter().map(ToString::to_string).collect::<Value>(),
        "message": problem.message,
    });
    add_fields(&mut json, mesh(&problem.meshes[0]));
    json["other_meshes"] = problem.meshes[1..].iter().map(mesh).collect();
    json
}

fn changes_json(changes: &Changes) -> Value {
    let names =
        |lists: &[(&str, Vec<String>)]| lists.iter().map(|(change, names)| (*change, json!(names))).collect::<Value>();
    let problem = |changed: &ChangedProblem| {
        let mut json =
            json!({ "change": changed.trend.name(), "old_size_m": changed.sizes[0], "new_size_m": changed.sizes[1] });
        add_fields(&mut json, problem_json(&changed.problem));
        json
    };
    json!({
        "problems": changes.problems.iter().map(problem).collect::<Value>(),
        "joints": names(&changes.joints),
        "meshes": names(&changes.meshes),
    })
}

fn row_json(comparison: &Comparison, row: &JointRow) -> Value {
    let changes = comparison.subjects.iter().zip(&row.changes).map(|(subject, change)| (subject.name, json!(change)));
    json!({
        "joint": row.joints[0],
        "other_side": row.joints.get(1),
        "move": row.turn.name(),
        "angle_deg": row.turn.degrees,
        "frame": row.spot.frame,
        "volume_change": changes.collect::<Value>(),
        "recommended": comparison.subjects[row.best()].name,
    })
}

fn weights_json(comparison: &Comparison) -> Value {
    let strays = comparison.strays.iter().map(|stray| {
        json!({
            "joint": comparison.subject().joint_name(stray.joint),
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

fn method_json(comparison: &Comparison, index: usize) -> Value {
    let volumes = &comparison.volumes.subjects[index];
    let extreme = |extreme: &Extreme| json!({ "volume_change": extreme.change, "frame": extreme.frame });
    let joints = volumes.joints.iter().map(|(&joint, [collapse, bulge])| {
        let entry = json!({ "collapse": extreme(collapse), "bulge": extreme(bulge) });
        (comparison.subjects[index].joint_name(joint).to_owned(), entry)
    });
    let frames = volumes.ratios.iter().map(|(frame, ratio)| json!({ "frame": frame, "volume_ratio": ratio }));
    json!({
        "problems": comparison.verdicts[index].problems.iter().map(problem_json).collect::<Value>(),
        "joints": joints.collect::<Map<_, _>>(),
        "frames": frames.collect::<Value>(),
    })
}
