//! The `skeleton` overlay: joints, and bones that taper from parent to child.

use crate::base::color::Color;
use crate::compose::palette::TEAL;
use crate::compose::subject::Subject;
use crate::render::draw::{Canvas, Marker, Pen};

/// A skeleton is nearly always inside its body, so it is dimmed only a little when hidden.
const BONE: Pen = Pen::new(TEAL, 6.0).when_hidden(0.85);
const JOINT: Pen = Pen::new(Color::hex(0xF4_F7F8), 0.0).when_hidden(0.9);
const JOINT_DIAMETER: f32 = 9.0;
/// A bone's width at the child, as a share of its width at the parent.
const TAPER: f32 = 0.35;
/// A bone is small if it is shorter than this share of the subject's size, as a finger's is.
const SMALL_BONE: f32 = 0.03;
/// Small bones and their joints are drawn at this share of the full size, so that they do not run together.
const SMALL_SCALE: f32 = 0.45;

pub fn draw(subject: &Subject, canvas: &mut Canvas) {
    let skeleton = &subject.shown.model.skeleton;
    let place = |joint| subject.shown.node_position(joint);
    let mut bones = Vec::new();
    let mut longest_bone = vec![0.0_f32; skeleton.nodes().len()];
    for joint in skeleton.joints() {
        let Some(parent) = skeleton.parent_joint(joint) else { continue };
        let [from, to] = [parent, joint].map(place);
        bones.push([from, to]);
        for end in [parent, joint] {
            longest_bone[end] = longest_bone[end].max(from.distance(to));
        }
    }

    let small = SMALL_BONE * subject.shot.staging.subject_size;
    let (small_bones, large_bones): (Vec<_>, Vec<_>) =
        bones.into_iter().partition(|[from, to]| from.distance(*to) < small);
    canvas.tapered(BONE.width(BONE.width * SMALL_SCALE), TAPER, small_bones);
    canvas.tapered(BONE, TAPER, large_bones);

    // A full-size joint needs more room than a full-size bone does.
    let (small_joints, large_joints): (Vec<_>, Vec<_>) =
        skeleton.joints().partition(|&joint| longest_bone[joint] < 2.0 * small);
    canvas.markers(JOINT, Marker::Disc, JOINT_DIAMETER * SMALL_SCALE, small_joints.into_iter().map(place));
    canvas.markers(JOINT, Marker::Disc, JOINT_DIAMETER, large_joints.into_iter().map(place));
}
