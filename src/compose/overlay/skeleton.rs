//! Joints, and bones that taper from parent to child.

use super::Subject;
use crate::base::color::Color;
use crate::render::draw::{Canvas, Marker, Pen};

/// A skeleton is nearly always inside its body, so hiding dims it little.
const BONE: Pen = Pen::new(Color::hex(0x5F_E0C8), 6.0).when_hidden(0.85);
const JOINT: Pen = Pen::new(Color::hex(0xF4_F7F8), 0.0).when_hidden(0.9);
const JOINT_DIAMETER: f32 = 9.0;
/// Bones shorter than this share of the subject's size, such as fingers', are drawn finer.
const SMALL: f32 = 0.03;

pub fn draw(subject: &Subject, canvas: &mut Canvas) {
    let skeleton = &subject.shown.model.skeleton;
    let place = |joint| subject.shown.node_position(joint);
    let least = SMALL * subject.shot.staging.subject_size;
    let mut longest_bone = vec![0.0_f32; skeleton.nodes().len()];
    let mut bones = Vec::new();
    for (parent, joint) in skeleton.joints().filter_map(|joint| Some((skeleton.parent_joint(joint)?, joint))) {
        bones.push([place(parent), place(joint)]);
        for end in [parent, joint] {
            longest_bone[end] = longest_bone[end].max(place(parent).distance(place(joint)));
        }
    }
    for (is_small, size) in [(true, 0.45), (false, 1.0)] {
        canvas.tapered(
            BONE.width(BONE.width * size),
            0.35,
            bones.iter().copied().filter(|[from, to]| (from.distance(*to) < least) == is_small),
        );
    }
    for (is_small, size) in [(true, 0.45), (false, 1.0)] {
        let joints = skeleton.joints().filter(|&joint| (longest_bone[joint] < 2.0 * least) == is_small);
        canvas.markers(JOINT, Marker::Disc, JOINT_DIAMETER * size, joints.map(place));
    }
}
