//! Finds the frames on disk that do not belong in a movie, from their resume records.

use super::record::plate_hashes;
use super::sequence::{SequenceOnDisk, describe_frames, most_common};
use crate::base::diagnostic::{Error, Warning, WarningKind, Warnings};
use crate::base::time::FrameSet;
use crate::media::Drawing;
use crate::model::picture::Stamp;
use crate::scene::Plan;

const RENDER_AGAIN: &str = "`render --resume` renders the stale ones again";

/// Gives an error that names the stale frames, or `None` if there are none.
/// If the scene only wraps these frames, they are compared with each other instead.
pub fn find_stale_frames(sequence: &SequenceOnDisk, plan: &Plan) -> Option<Error> {
    let faults = if is_wrapped(sequence, plan) {
        compare_with_each_other(&sequence.stamps)
    } else {
        compare_with_scene(sequence, plan)
    };
    if faults.is_empty() {
        return None;
    }
    Some(Error::input(faults.join("; ")).help(RENDER_AGAIN).at(&sequence.pattern))
}

/// Whether the scene only wraps these frames, as its plate.
pub fn is_wrapped(sequence: &SequenceOnDisk, plan: &Plan) -> bool {
    plan.dailies.plate.as_ref().is_some_and(|plate| plate.pattern.is_same(&sequence.pattern))
}

fn compare_with_scene(sequence: &SequenceOnDisk, plan: &Plan) -> Vec<String> {
    let scene = plan.fingerprint();
    let mut unrecorded = Vec::new();
    let mut other_scene = Vec::new();
    let mut renumbered = Vec::new();
    let mut remaining = Vec::new();
    for &(frame, stamp) in &sequence.stamps {
        match stamp {
            None | Some(Stamp { details: None, .. }) => unrecorded.push(frame),
            Some(stamp) if stamp.scene != scene => other_scene.push(frame),
            Some(Stamp { details: Some(details), .. }) if details.frame != frame => renumbered.push(frame),
            Some(stamp) => remaining.push((frame, stamp.plate)),
        }
    }
    let frames: Vec<i32> = remaining.iter().map(|&(frame, _)| frame).collect();
    let drawing = if sequence.is_linear() { Drawing::Linear } else { Drawing::Bytes };
    let plate_fault = match plate_hashes(plan, &frames, drawing) {
        Ok(current) => {
            let stale = remaining.iter().zip(current).filter(|((_, stored), current)| stored != current);
            describe_frames(stale.map(|(&(frame, _), _)| frame), "from another plate")
        }
        Err(error) => {
            let cause = error.to_string();
            Some(format!("the frames cannot be compared with the plate: {}", cause.lines().next().unwrap_or_default()))
        }
    };
    let faults = [
        describe_frames(other_scene, "from another scene or other assets"),
        describe_frames(renumbered, "a copy of another frame"),
        plate_fault,
        describe_frames(unrecorded, "from another program or an older sweatbox, and cannot be compared with the scene"),
    ];
    faults.into_iter().flatten().collect()
}

fn compare_with_each_other(stamps: &[(i32, Option<Stamp>)]) -> Vec<String> {
    let scenes = stamps.iter().map(|&(frame, stamp)| (frame, stamp.map(|stamp| stamp.scene)));
    // A sequence that was renumbered as a whole is still in order.
    let shifts =
        stamps.iter().filter_map(|&(frame, stamp)| Some((frame, i64::from(frame) - i64::from(stamp?.details?.frame))));
    let other_scene = FrameSet::collect(odd_frames(scenes));
    let faults = [
        other_scene.map(|frames| format!("frames {frames} came from another scene or other assets than the rest")),
        describe_frames(odd_frames(shifts), "a copy of another frame"),
    ];
    faults.into_iter().flatten().collect()
}

/// Nodes of different kinds have different builds, so this is never more than a warning.
pub fn warn_of_mixed_builds(sequence: &SequenceOnDisk, warnings: &mut Warnings) {
    let builds = sequence.stamps.iter().filter_map(|&(frame, stamp)| Some((frame, stamp?.details?.build)));
    if let Some(message) = describe_frames(odd_frames(builds), "from another build of sweatbox than the rest") {
        warnings.push(Warning::new(WarningKind::MixedBuilds, message).at(&sequence.pattern));
    }
}

/// The frames whose value is not the most common one.
fn odd_frames<T: Ord + Copy>(values: impl Iterator<Item = (i32, T)> + Clone) -> impl Iterator<Item = i32> {
    let usual = most_common(values.clone().map(|(_, value)| value));
    values.filter(move |&(_, value)| Some(value) != usual).map(|(frame, _)| frame)
}
