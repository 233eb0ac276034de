//! Finds the parts of a body that pop or jitter. Each is judged by the path of its middle, so a turn counts by how far it
//! moves the part.

use super::finding::{Finding, FindingKind, Thresholds};
use super::track::{BodyTrack, runs};
use crate::base::math::median;
use glam::Vec3;
use rayon::prelude::*;
use std::ops::Range;

/// A pop is this many times as large as the roughness of the path round it.
const MIN_POP_CONTRAST: f32 = 3.0;
/// The weights of a sixth difference. It leaves almost nothing of real motion, and all of the noise.
const SIXTH_DIFFERENCE: [f32; 7] = [1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0];
const SECOND_DIFFERENCE: [f32; 3] = [1.0, -2.0, 1.0];
/// A part trembles only if noise is this share of its acceleration. A fast swing at a low rate is rough too.
const MIN_NOISE_SHARE: f32 = 0.6;
/// In a tremble, the acceleration turns round on most frames. At snappy poses, and at the corners of linear keys, it does not.
const MIN_REVERSAL: f32 = 0.15;
/// Jitter is the median over this many seconds to either side, and over at least this many samples. An impact is shorter.
const JITTER_WINDOW: f64 = 0.35;
const MIN_JITTER_REACH: usize = 18;
/// With longer steps than this, in seconds, a fast swing cannot be told from a tremble.
const MAX_JITTER_STEP: f32 = 0.051;
/// Feet strike the ground, and shake a capture's markers as they do. Their thresholds are this many times as high.
const FOOT_POP_FACTOR: f32 = 1.5;
const FOOT_JITTER_FACTOR: f32 = 3.0;

/// The worst part at one sample.
#[derive(Clone, Copy, Default)]
struct Worst {
    group: usize,
    metres: f32,
    /// The factor on this part's threshold.
    factor: f32,
}

impl Worst {
    fn weighed(&self) -> f32 {
        if self.factor > 0.0 { self.metres / self.factor } else { 0.0 }
    }
}

/// `name_of` gives the name of a hull group's joint.
pub fn smoothness_findings(
    track: &BodyTrack,
    thresholds: &Thresholds,
    name_of: impl Fn(usize) -> String,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let limit = thresholds.jitter * track.size;
    let jitters = faults(&jitter_sizes(track), limit);
    for (samples, worst) in &jitters {
        let message =
            format!("`{}` trembles by {:.0} mm from frame to frame.", name_of(worst.group), 1e3 * worst.metres);
        let finding =
            Finding::new(FindingKind::Jitter, track.frames_of(samples), [worst.metres, worst.factor * limit], message);
        findings.push(finding.in_group(worst.group));
    }
    let limit = thresholds.pop * track.size;
    let pops: Vec<Worst> = (0..track.samples.len())
        .into_par_iter()
        .map(|at| worst_group(track, FOOT_POP_FACTOR, |group| pop_size(track, at, group)))
        .collect();
    for (samples, worst) in faults(&pops, limit) {
        if !jitters.iter().any(|(trembling, _)| trembling.contains(&samples.start)) {
            let message =
                format!("`{}` jumps {:.0} cm for one frame, and comes back.", name_of(worst.group), 1e2 * worst.metres);
            let finding = Finding::new(
                FindingKind::Pop,
                track.frames_of(&samples),
                [worst.metres, worst.factor * limit],
                message,
            );
            findings.push(finding.in_group(worst.group));
        }
    }
    findings
}

fn faults(sizes: &[Worst], limit: f32) -> Vec<(Range<usize>, Worst)> {
    let worst =
        |run: &Range<usize>| sizes[run.clone()].iter().copied().max_by(|a, b| a.weighed().total_cmp(&b.weighed()));
    runs(sizes.len(), |at| sizes[at].weighed() > limit)
        .into_iter()
        .filter_map(|run| Some((run.clone(), worst(&run)?)))
        .collect()
}

fn worst_group(track: &BodyTrack, foot_factor: f32, size_of: impl Fn(usize) -> Option<f32>) -> Worst {
    // A body without known feet is listed as one foot.
    let is_foot = |group: usize| track.feet.len() > 1 && track.feet.iter().any(|foot| foot.contains(&group));
    let factor = |group: usize| if is_foot(group) { foot_factor } else { 1.0 };
    let groups = 0..track.samples[0].soles.len();
    let sizes = groups.filter_map(|group| Some(Worst { group, metres: size_of(group)?, factor: factor(group) }));
    sizes.max_by(|a, b| a.weighed().total_cmp(&b.weighed())).unwrap_or_default()
}

/// Gives a group's places at the samples round `at`, if those are evenly spaced and it is shown in all.
fn path<const COUNT: usize>(track: &BodyTrack, at: usize, group: usize) -> Option<[Vec3; COUNT]> {
    let samples = track.samples.get(at.checked_sub(COUNT / 2)?..=at + COUNT / 2)?;
    let is_even = samples.windows(2).all(|pair| pair[1].frame - pair[0].frame == samples[1].frame - samples[0].frame);
    let is_shown = samples.iter().all(|sample| sample.soles[group].height.is_finite());
    (is_even && is_shown)
        .then(|| std::array::from_fn(|index| samples[index].soles[group].middle - samples[0].soles[group].middle))
}

/// How far a part is from the nearest place that its neighbours lead to. A bounce lies on the parabolas from both sides,
/// and a fast swing on the curve through them.
fn pop_size(track: &BodyTrack, at: usize, group: usize) -> Option<f32> {
    let [first, earlier, before, now, after, later, last] = path(track, at, group)?;
    let from_before = 2.0 * before - earlier;
    let from_after = 2.0 * after - later;
    let on_curve = (4.0 * (before + after) - earlier - later) / 6.0;
    let [arriving, leaving] = [first + 3.0 * (before - earlier), last + 3.0 * (after - later)];
    let expected = [from_before, from_after, arriving, leaving, on_curve, before.midpoint(after)];
    let size = expected.into_iter().map(|place| place.distance(now)).fold(f32::MAX, f32::min);
    (size > MIN_POP_CONTRAST * from_before.distance(from_after)).then_some(size)
}

/// For each sample, the part that trembles most.
fn jitter_sizes(track: &BodyTrack) -> Vec<Worst> {
    let count = track.samples.len();
    let groups = 0..track.samples[0].soles.len();
    let noise_of = |group: usize| (0..count).map(|at| Noise::at(track, at, group)).collect();
    let noises: Vec<Vec<Option<Noise>>> = groups.into_par_iter().map(noise_of).collect();
    let worst = |at: usize| {
        let [first, last] = track.around(at, JITTER_WINDOW);
        let reach = (at - first).max(last - at).max(MIN_JITTER_REACH);
        let start = at.saturating_sub(reach).min(count.saturating_sub(2 * reach + 1));
        let window = start..(start + 2 * reach + 1).min(count);
        worst_group(track, FOOT_JITTER_FACTOR, |group| {
            let noises = || noises[group][window.clone()].iter().flatten();
            let fine = median(noises().map(|noise| noise.fine)).filter(|_| noises().count() >= MIN_JITTER_REACH)?;
            let is_noise = fine > MIN_NOISE_SHARE * median(noises().map(|noise| noise.coarse))?;
            let zigzags = median(noises().map(|noise| noise.reversal))? > MIN_REVERSAL * fine * fine;
            (is_noise && zigzags).then_some(fine)
        })
    };
    (0..count).into_par_iter().map(worst).collect()
}

/// How much noise a path has at one sample.
struct Noise {
    /// Two estimates of white noise, in metres. They agree if the path is all noise. A real swing adds far more to the
    /// coarse one.
    fine: f32,
    coarse: f32,
    /// How far this sample's acceleration opposes the next one's, in the square of `coarse`'s unit.
    reversal: f32,
}

impl Noise {
    fn at(track: &BodyTrack, at: usize, group: usize) -> Option<Self> {
        let places: [Vec3; 7] =
            path(track, at, group).filter(|_| track.seconds_between(at, at + 1) < MAX_JITTER_STEP)?;
        let difference = |places: &[Vec3], weights: &[f32]| {
            let sum: Vec3 = places.iter().zip(weights).map(|(&place, weight)| place * weight).sum();
            sum / weights.iter().map(|weight| weight * weight).sum::<f32>().sqrt()
        };
        let [now, next] = [2, 3].map(|first| difference(&places[first..], &SECOND_DIFFERENCE));
        Some(Self {
            fine: difference(&places, &SIXTH_DIFFERENCE).length(),
            coarse: now.length(),
            reversal: -now.dot(next),
        })
    }
}
