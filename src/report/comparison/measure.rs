//! Measures one actor's skin in each view of a shot.

use super::joint_table::{self, JointRow};
use super::poses::test_frames;
use super::problems::{Problem, Verdict};
use super::subject::Subject;
use super::versions::Changes;
use super::volumes::Volumes;
use crate::base::diagnostic::{Result, ensure};
use crate::base::time::FrameSet;
use crate::character::rigging::{Bones, Correspondence, ProblemKind, StrayInfluence};
use crate::eval::{BakedActor, Shot};
use crate::model::Part;
use crate::scene::Plan;

/// One actor's skin in each of a shot's views: the rig's faults, its volume, and how far the views differ.
#[derive(Debug)]
pub struct Comparison<'a> {
    pub(crate) plan: &'a Plan,
    /// There is at least one. For two versions of a rig, they are the old and the new.
    pub(super) subjects: Vec<Subject<'a>>,
    /// There is one for each subject.
    pub(super) verdicts: Vec<Verdict>,
    /// The index of the subject that is signed off: the first method, or the new version.
    pub(super) judged: usize,
    /// Whether any joint turns far enough to test its skin.
    pub(super) has_turns: bool,
    pub(super) volumes: Volumes,
    pub(super) joint_rows: Vec<JointRow>,
    /// This is `None` unless two versions are compared.
    pub(super) changes: Option<Changes>,
    pub(super) strays: Vec<StrayInfluence>,
}

impl<'a> Comparison<'a> {
    /// Measures `actor`, or the first with a skin, in every view that does not show a difference.
    /// [`Scene::make_comparison`](crate::Scene::make_comparison) and
    /// [`Scene::make_version_comparison`](crate::Scene::make_version_comparison) set such views up.
    pub fn new(shot: &'a Shot, frames: &FrameSet, actor: Option<&str>) -> Result<Self> {
        let frames = frames.as_slice();
        shot.require_frames(frames)?;
        let subjects = Subject::all(shot, actor)?;
        let versions = versions_in(shot, &subjects);
        let shows_one_model = subjects.iter().all(|subject| subject.shows(subjects[0].model()));
        ensure!(versions.is_some() || shows_one_model, "a comparison needs views that all show the same model");
        let judged = usize::from(versions.is_some());

        let tested = test_frames(&subjects[0], frames);
        let size = subjects[0].metrics.bones.size;
        let verdicts: Vec<Verdict> = subjects.iter().map(|subject| Verdict::new(subject, &tested, size)).collect();
        let changes =
            |versions| Changes::new([&subjects[0], &subjects[1]], [&verdicts[0], &verdicts[1]], versions, &tested);
        // Weights are painted on the cage, so that is where their faults are counted.
        let strays = match &subjects[judged].actor().cage {
            Some(cage) => Bones::new(cage).stray_influences(cage),
            None => subjects[judged].metrics.bones.stray_influences(subjects[judged].model()),
        };
        let comparison = Self {
            plan: &shot.plan,
            volumes: Volumes::measure(&subjects, versions, frames),
            joint_rows: joint_table::measure(&subjects, &verdicts, &tested),
            has_turns: tested.iter().any(|&frame| joint_table::has_turns(&subjects[0], frame)),
            changes: versions.map(changes),
            subjects,
            verdicts,
            judged,
            strays,
        };
        shot.check_caches()?;
        Ok(comparison)
    }

    /// How many problems of a kind the first method has, or the new version.
    pub fn count(&self, kind: ProblemKind) -> usize {
        if kind == ProblemKind::Regression {
            return self
                .changes
                .iter()
                .flat_map(|changes| &changes.problems)
                .filter(|changed| changed.trend.is_regression())
                .count();
        }
        let shows_kind = |problem: &&Problem| problem.finding.kind == kind || problem.finding.effects.contains(&kind);
        self.problems().iter().filter(shows_kind).count()
    }

    pub(super) fn subject(&self) -> &Subject<'a> {
        &self.subjects[self.judged]
    }

    pub(super) fn problems(&self) -> &[Problem] {
        &self.verdicts[self.judged].problems
    }

    /// Counts the vertices whose weights in the file do not sum to 1.
    pub(super) fn unnormalised_vertices(&self) -> usize {
        self.subject()
            .model()
            .parts
            .iter()
            .filter_map(Part::skinned)
            .map(|(_, influences)| influences.unnormalised)
            .sum()
    }

    /// Counts the vertices that have no weight in the file.
    pub(super) fn unweighted_vertices(&self) -> usize {
        self.subject().model().parts.iter().filter_map(Part::skinned).map(|(_, influences)| influences.unweighted).sum()
    }
}

/// Two subjects are versions of a rig if some view shows the distance from the second to the first.
fn versions_in<'a>(shot: &'a Shot, subjects: &[Subject]) -> Option<&'a Correspondence> {
    let [old, new] = subjects else { return None };
    let is_between = |baked: &&BakedActor| {
        let actor = &baked.motion.actor;
        actor.name == new.actor().name
            && actor.look.against_view.as_deref() == Some(old.name)
            && new.shows(&actor.model)
    };
    let baked = shot.views.iter().flat_map(|view| view.content.cast()).find(is_between)?;
    Some(&baked.motion.other_version.as_ref()?.correspondence)
}
