//! Writes joint positions as CSV, with a row for each frame, actor and joint.

use crate::base::diagnostic::Result;
use crate::base::escape::csv_text;
use crate::base::math::rotation_of;
use crate::eval::Frame;
use std::io::{self, Write};

/// With `has_rotations`, each row also has the joint's rotation in the world, as a unit quaternion.
pub fn write(frames: impl Iterator<Item = Result<Frame>>, has_rotations: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let rotation_columns = if has_rotations { &["qx", "qy", "qz", "qw"][..] } else { &[] };
    table.write_record(["frame", "actor", "joint", "x", "y", "z"].iter().chain(rotation_columns))?;
    for frame in frames {
        let frame = frame.map_err(io::Error::other)?;
        for actor in frame.cast() {
            for (joint, node) in actor.joints() {
                let mut numbers = actor.node_position(node).to_array().to_vec();
                if has_rotations {
                    let rotation = rotation_of(&actor.world_from_node(node).matrix3);
                    numbers.extend((rotation * rotation.w.signum()).to_array());
                }
                table.serialize((frame.number, csv_text(&actor.name), csv_text(joint), numbers))?;
            }
        }
    }
    table.flush()
}
