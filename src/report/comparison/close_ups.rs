//! Chooses the close-ups of the page, and aims a camera at each from where the skin does not hide it.

use super::joint_table::JointRow;
use super::measure::Comparison;
use super::problems::Problem;
use super::subject::Subject;
use crate::base::math::Aabb;
use crate::character::deform::DeformedPart;
use crate::character::rigging::SkinGraph;
use crate::compose::{SkinCloseUp, SkinMarks};
use glam::{Quat, Vec3};

/// Each close-up is rendered several times, so only the worst few are shown.
const MAX_PROBLEMS: usize = 6;
const MAX_JOINT_ROWS: usize = 3;
/// A close-up shows this many times the radius of its fault, and at least this share of the model's size.
const MARGIN: f32 = 1.3;
const MIN_RADIUS: f32 = 0.13;
/// The camera tries this many azimuths at each of these elevations, in degrees. It looks at this many points.
const AZIMUTHS: usize = 12;
const ELEVATIONS: [f32; 3] = [10.0, 45.0, -25.0];
const SIGHT_POINTS: usize = 40;
/// A line of sight starts this share of the model's size from the skin, so that it does not hit its own triangle.
const SIGHT_LIFT: f32 = 0.002;

impl<'a> Comparison<'a> {
    /// The problems that the page shows. After a change of version, regressions come first.
    pub(super) fn shown_problems(&self) -> Vec<&Problem> {
        let changed = self.changes.iter().flat_map(|changes| &changes.problems);
        let mut shown: Vec<&Problem> =
            changed.filter(|changed| changed.trend.is_regression()).map(|changed| &changed.problem).collect();
        for problem in self.problems() {
            if !shown.iter().any(|known| known.finding.kind == problem.finding.kind && known.joint == problem.joint) {
                shown.push(problem);
            }
        }
        shown.truncate(MAX_PROBLEMS);
        shown
    }

    pub(super) fn shown_rows(&self) -> &[JointRow] {
        &self.joint_rows[..self.joint_rows.len().min(MAX_JOINT_ROWS)]
    }

    /// The fault in plain clay, with its vertices marked, and as a heat map.
    pub(super) fn problem_close_ups(&self, problem: &Problem) -> [SkinCloseUp<'a>; 3] {
        let subject = self.subject();
        let graph = &self.verdicts[self.judged].sign_off.graph;
        let finding = &problem.finding;
        let parts = subject.test_pose(problem.frame).parts(&subject.actor().rigging);
        let positions: Vec<Vec3> =
            graph.points.iter().map(|point| parts[point.part].vertices.positions[point.vertex]).collect();
        let mut errors = vec![0.0; positions.len()];
        for &(point, error) in &finding.errors {
            errors[point] = error;
        }

        // A fault may lie in several places. The camera goes to the worst, with the skin that it is pulled out of.
        let severity = |cluster: &Vec<usize>| {
            cluster.iter().map(|&point| (errors[point] + f32::EPSILON) * graph.points[point].area).sum::<f32>()
        };
        let worst = graph
            .clusters(finding.points.iter().copied())
            .into_iter()
            .max_by(|a, b| severity(a).total_cmp(&severity(b)));
        let framed: Vec<usize> = worst.iter().flatten().flat_map(|&point| graph.around(point)).collect();
        let bounds = Aabb::of(framed.iter().map(|&point| positions[point]));
        let plain = SkinCloseUp {
            shot: subject.shot,
            baked: subject.baked,
            frame: problem.frame,
            center: bounds.center(),
            radius: (MARGIN * bounds.size().length() / 2.0).max(MIN_RADIUS * graph.size),
            to_camera: clearest_direction(graph, &positions, &framed),
            parts: judged_parts(graph, parts),
            marks: SkinMarks::None,
        };
        let dots = SkinMarks::Vertices(finding.points.iter().map(|&point| positions[point]).collect());
        let by_part =
            graph.points_of_parts.iter().map(|points| points.iter().map(|&point| 1000.0 * errors[point]).collect());
        let heat = SkinMarks::Heat { millimetres: by_part.collect(), max: problem.millimetres().ceil().max(1.0) };
        [plain.clone(), SkinCloseUp { marks: dots, ..plain.clone() }, SkinCloseUp { marks: heat, ..plain }]
    }

    /// The joint of a row under each method, from one camera.
    pub(super) fn row_close_ups(&self, row: &JointRow) -> Vec<SkinCloseUp<'a>> {
        let spot = row.spot;
        let subject = &self.subjects[spot.subject];
        let graph = &self.verdicts[spot.subject].sign_off.graph;
        let posed = subject.posed(spot.frame);
        let cage = subject.test_pose(spot.frame).parts(&subject.actor().rigging);
        let positions: Vec<Vec3> =
            graph.points.iter().map(|point| cage[point.part].vertices.positions[point.vertex]).collect();
        let center = Vec3::from(posed.model_from_nodes[spot.joint].translation);
        let reach = center.distance(subject.parts(&posed)[spot.part].vertices.positions[spot.vertex]);
        let radius = (2.0 * reach).max(MIN_RADIUS * graph.size);
        let near: Vec<usize> =
            (0..positions.len()).filter(|&point| positions[point].distance(center) < radius).collect();
        // A bend shows best along its axis.
        let axis = (subject.model().skeleton.nodes()[spot.joint].rest.rotation.inverse()
            * posed.pose.locals[spot.joint].rotation)
            .xyz();
        let axis = posed.model_from_nodes[spot.joint].transform_vector3(axis).normalize_or_zero();
        let suits = |direction: Vec3| {
            if spot.turn.is_twist { direction.cross(axis).length() } else { direction.dot(axis).abs() }
        };
        let to_camera = best_direction(graph, &positions, &near, suits);
        let close_up = |subject: &Subject<'a>| SkinCloseUp {
            shot: subject.shot,
            baked: subject.baked,
            frame: spot.frame,
            center,
            radius,
            to_camera,
            parts: subject
                .parts(&subject.posed(spot.frame))
                .into_iter()
                .filter(|part| subject.model().parts[part.part].skinned().is_some())
                .collect(),
            marks: SkinMarks::Wireframe,
        };
        self.subjects.iter().map(close_up).collect()
    }
}

/// A helmet or a shield without a skin is left out, since it could hide the fault.
fn judged_parts(graph: &SkinGraph, mut parts: Vec<DeformedPart>) -> Vec<DeformedPart> {
    parts.retain(|part| !graph.points_of_parts[part.part].is_empty());
    parts
}

/// A spike is seen from the side, and not along its length.
fn clearest_direction(graph: &SkinGraph, positions: &[Vec3], points: &[usize]) -> Vec3 {
    let size = Aabb::of(points.iter().map(|&point| positions[point])).size().normalize_or_zero();
    best_direction(graph, positions, points, |direction| 1.0 - (direction * size).length_squared())
}

/// The direction from which most of `points` are in sight and face the camera. `suits` weights it, from 0 to 1.
fn best_direction(graph: &SkinGraph, positions: &[Vec3], points: &[usize], suits: impl Fn(Vec3) -> f32) -> Vec3 {
    let Some(tree) = graph.tree(positions) else { return Vec3::Z };
    let (normals, _) = graph.normals_and_areas(positions);
    let score = |direction: Vec3| {
        let is_seen = |&&point: &&usize| {
            let start = positions[point] + (normals[point] + direction) * SIGHT_LIFT * graph.size;
            tree.cast(start, direction, f32::INFINITY, |_| true).is_none()
        };
        let seen = points.iter().step_by(points.len().div_ceil(SIGHT_POINTS).max(1)).filter(is_seen);
        suits(direction) * (1.0 + seen.map(|&point| 1.0 + normals[point].dot(direction)).sum::<f32>())
    };
    let directions = ELEVATIONS.into_iter().flat_map(|elevation| {
        let raised = Quat::from_rotation_x(-elevation.to_radians()) * Vec3::Z;
        (0..AZIMUTHS)
            .map(move |step| Quat::from_rotation_y(std::f32::consts::TAU * step as f32 / AZIMUTHS as f32) * raised)
    });
    let scored = directions.map(|direction| (direction, score(direction)));
    scored.reduce(|best, next| if next.1 > best.1 { next } else { best }).map_or(Vec3::Z, |(direction, _)| direction)
}
