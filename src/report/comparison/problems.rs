//! A rig's faults as the report lists them: by the file's names and numbers, and in words.

use super::movers::Movers;
use super::selection::{MeshVertices, mesh_vertices};
use super::subject::Subject;
use crate::character::rigging::{Finding, ProblemKind, SignOff};

/// One subject's faults.
#[derive(Debug)]
pub struct Verdict {
    pub sign_off: SignOff,
    /// The worst is first.
    pub problems: Vec<Problem>,
}

#[derive(Debug)]
pub struct Problem {
    /// Where left and right have the same fault, this is the worse one.
    pub finding: Finding,
    pub joint: String,
    pub other_side: Option<String>,
    pub frame: i32,
    /// The name of the move in a range of motion. In a clip it is `bend` or `twist`.
    pub movement: String,
    pub degrees: f32,
    /// The vertices on both sides. The mesh with the largest error is first.
    pub meshes: Vec<MeshVertices>,
    pub message: String,
}

impl Verdict {
    /// The default limits are shares of `model_size`, in metres.
    pub fn new(subject: &Subject, frames: &[i32], model_size: f32) -> Self {
        let poses: Vec<_> = frames.iter().map(|&frame| subject.test_pose(frame)).collect();
        let sign_off = SignOff::new(&subject.actor().rigging, &poses, &subject.actor().sign_off, model_size);
        let problem =
            |(finding, other): (&Finding, _)| Problem::new(subject, &sign_off, finding, other, frames[finding.pose]);
        Self { problems: sign_off.problems().into_iter().map(problem).collect(), sign_off }
    }
}

impl Problem {
    pub fn new(subject: &Subject, sign_off: &SignOff, finding: &Finding, other: Option<&Finding>, frame: i32) -> Self {
        let (movement, degrees) = match subject.baked.motion.tested_move(frame) {
            Some(made) => (made.name.clone(), made.degrees),
            None => {
                let turns = Movers::new(&subject.metrics, &subject.posed(frame).pose).turns;
                (turns.get(finding.mover).copied().unwrap_or_default().name().to_owned(), finding.degrees)
            }
        };
        let points = [&finding.points[..], other.map_or(&[], |other| &other.points)].concat();
        let own_errors = finding.errors.iter().filter(|(point, _)| finding.points.binary_search(point).is_ok());
        let worst = own_errors.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(points[0], |&(point, _)| point);
        let mut problem = Self {
            finding: finding.clone(),
            joint: subject.joint_name(finding.joint).to_owned(),
            other_side: other.map(|other| subject.joint_name(other.joint).to_owned()),
            frame,
            movement,
            degrees,
            meshes: mesh_vertices(subject.actor().rigging.cage(), &sign_off.graph, &points, worst),
            message: String::new(),
        };
        problem.message = problem.describe(subject.actor().sign_off.influences);
        problem
    }

    pub fn millimetres(&self) -> f32 {
        1000.0 * self.finding.size
    }

    /// The joints of both sides.
    pub fn joints(&self) -> String {
        self.other_side.as_ref().map_or_else(|| self.joint.clone(), |other| format!("{} and {other}", self.joint))
    }

    fn describe(&self, budget: usize) -> String {
        let count: usize = self.meshes.iter().map(|mesh| mesh.vertices.len()).sum();
        let vertices = if count == 1 { "1 vertex".into() } else { format!("{count} vertices") };
        let (joints, size) = (self.joints(), format!("{:.0} mm", self.millimetres()));
        let fault = match self.finding.kind {
            ProblemKind::Stray => format!(
                "Weights of {joints} on {vertices}, far from the bone, pull the skin by {size}. `+clean` removes them."
            ),
            ProblemKind::Unweighted => format!("There is no weight on {vertices} near {joints}. `+clean` fills them."),
            ProblemKind::Rigid => {
                format!("The skin has no blending at {joints}, and is {size} from a blended one. `+smooth` blends it.")
            }
            ProblemKind::Stretch => format!("The skin at {joints} is pulled {size} longer than the bend explains."),
            ProblemKind::Collapse => format!("The skin at {joints} sinks {size} deeper than the bend explains."),
            ProblemKind::Bulge => format!("The skin at {joints} swells {size} farther than the bend explains."),
            ProblemKind::Intersection => format!("The skin at {joints} passes {size} through other skin."),
            ProblemKind::Asymmetry => {
                format!("Left and right are weighted differently at {joints}, by {size}. `+mirror` makes them equal.")
            }
            ProblemKind::Influences | ProblemKind::Regression => {
                format!(
                    "More than {budget} joints move {vertices}. Keeping {budget} shifts the skin at {joints} by {size}."
                )
            }
        };
        let effects: Vec<String> = self.finding.effects.iter().map(ToString::to_string).collect();
        if effects.is_empty() { fault } else { format!("{fault} It also shows as {}.", effects.join(" and ")) }
    }
}
