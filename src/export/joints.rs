//! Writes joint positions as CSV, with a row for each frame, actor and joint.

use crate::base::diagnostic::Result;
use crate::base::escape::csv_text;
use crate::eval::Frame;
use std::io::{self, Write};

pub fn write(frames: impl Iterator<Item = Result<Frame>>, out: &mut dyn Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["frame", "actor", "joint", "x", "y", "z"])?;
    for frame in frames {
        let frame = frame.map_err(io::Error::other)?;
        for actor in frame.cast() {
            for (joint, position) in actor.joints() {
                table.serialize((frame.number, csv_text(&actor.name), csv_text(joint), position.to_array()))?;
            }
        }
    }
    table.flush()
}
