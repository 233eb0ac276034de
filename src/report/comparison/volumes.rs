//! Measures each subject's volume on every frame, and how far the subjects are apart.

use super::movers::Movers;
use super::subject::Subject;
use crate::character::deform::DeformedPart;
use crate::character::rigging::Correspondence;
use crate::eval::Posed;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Frames are measured this many at a time, so that memory does not grow with the shot.
const BATCH_FRAMES: usize = 32;

#[derive(Debug, Default)]
pub struct Volumes {
    /// There is one for each subject.
    pub subjects: Vec<SubjectVolumes>,
    /// For each frame, the largest distance between two subjects, in metres.
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug, Default)]
pub struct SubjectVolumes {
    /// Each frame's number, with the ratio of the skin's volume to its volume at rest.
    pub ratios: Vec<(i32, Option<f32>)>,
    /// For each joint, the lowest and the highest change of local volume in the skin that it moves most.
    pub joints: BTreeMap<usize, [Extreme; 2]>,
}

/// A change of -0.2 is a loss of 20%.
#[derive(Clone, Copy, Debug)]
pub struct Extreme {
    pub change: f32,
    pub frame: i32,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub distance: f32,
    pub frame: i32,
    /// The joint that bends the skin there.
    pub joint: String,
}

impl Volumes {
    /// With `versions`, there are two subjects, and it leads from the second's vertices to the first's surface.
    pub fn measure(subjects: &[Subject], versions: Option<&Correspondence>, frames: &[i32]) -> Self {
        let mut all = Self { subjects: vec![SubjectVolumes::default(); subjects.len()], differences: Vec::new() };
        for batch in frames.chunks(BATCH_FRAMES) {
            let measured: Vec<_> = batch.par_iter().map(|&frame| measure_frame(subjects, versions, frame)).collect();
            for (volumes, difference) in measured {
                all.differences.push(difference);
                for (sum, of_frame) in all.subjects.iter_mut().zip(volumes) {
                    sum.ratios.extend(of_frame.ratios);
                    for (joint, extremes) in of_frame.joints {
                        widen(sum.joints.entry(joint).or_insert(extremes), extremes);
                    }
                }
            }
        }
        all
    }

    /// If several frames have the largest difference, this gives the first.
    pub fn largest_difference(&self) -> Option<&Difference> {
        self.differences.iter().rev().max_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

fn widen([lowest, highest]: &mut [Extreme; 2], [low, high]: [Extreme; 2]) {
    if low.change < lowest.change {
        *lowest = low;
    }
    if high.change > highest.change {
        *highest = high;
    }
}

fn measure_frame(
    subjects: &[Subject],
    versions: Option<&Correspondence>,
    frame: i32,
) -> (Vec<SubjectVolumes>, Difference) {
    let poses: Vec<Posed> = subjects.iter().map(|subject| subject.posed(frame)).collect();
    let mut parts: Vec<_> = subjects.iter().zip(&poses).map(|(subject, posed)| subject.parts(posed)).collect();
    let volumes = (0..subjects.len()).map(|at| volumes_of(&subjects[at], &poses[at], &parts[at], frame)).collect();
    if let Some(correspondence) = versions {
        parts[0] = correspondence.resampled(&parts[1], &parts[0]);
    }

    let subject = &subjects[subjects.len() - 1];
    let posed = &poses[poses.len() - 1];
    let mut largest = (0.0, None);
    for (index, ours) in parts.iter().enumerate() {
        for (ours, theirs) in parts[..index].iter().flat_map(|theirs| ours.iter().zip(theirs)) {
            let world_from_vertices = posed.world_from_model * ours.model_from_vertices;
            for (vertex, (a, b)) in ours.vertices.positions.iter().zip(&theirs.vertices.positions).enumerate() {
                let squared = world_from_vertices.transform_vector3(*a - *b).length_squared();
                if squared > largest.0 {
                    largest = (squared, Some((ours.part, vertex)));
                }
            }
        }
    }
    let joint = match largest.1 {
        Some((part, vertex)) => Movers::new(&subject.metrics, &posed.pose).of_vertex(part, vertex),
        None => subject.model().skeleton.joints().next().unwrap_or(0),
    };
    (volumes, Difference { distance: largest.0.sqrt(), frame, joint: subject.joint_name(joint).to_owned() })
}

fn volumes_of(subject: &Subject, posed: &Posed, parts: &[DeformedPart], frame: i32) -> SubjectVolumes {
    let model = subject.model();
    let mut joints = vec![None; model.skeleton.nodes().len()];
    for part in parts {
        let Some((skin, influences)) = model.parts[part.part].skinned() else { continue };
        let ratios = subject.metrics.local_volumes(part, &posed.model_from_nodes, &posed.pose.morphs);
        for (vertex, ratio) in ratios.into_iter().enumerate() {
            let found = [Extreme { change: ratio - 1.0, frame }; 2];
            widen(joints[skin.joints[influences.of(vertex)[0].joint as usize]].get_or_insert(found), found);
        }
    }
    SubjectVolumes {
        ratios: vec![(frame, subject.metrics.volume_ratio(parts))],
        joints: joints.into_iter().enumerate().filter_map(|(joint, found)| Some((joint, found?))).collect(),
    }
}
