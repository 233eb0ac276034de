//! Makes the resume record that a frame of a shot must have to be current.

use crate::base::diagnostic::Result;
use crate::compose::Plates;
use crate::media::{Drawing, StillFormat};
use crate::model::picture::{Stamp, StampDetails};
use crate::render::draw::PlateFrame;
use crate::scene::Plan;
use std::sync::LazyLock;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// A hash of the linker's build ID: ELF's note, Mach-O's UUID or the Windows debug GUID.
/// A program that was linked without one is hashed whole.
static BUILD: LazyLock<u64> = LazyLock::new(|| match buildid::build_id() {
    Some(id) => xxh3_64(id),
    None => xxh3_64(&std::env::current_exe().and_then(std::fs::read).unwrap_or_default()),
});

/// `scene` is the plan's fingerprint, and `plate` the frame's `plate_hash`.
pub fn stamp(plan: &Plan, scene: u128, plate: u128, frame: i32, format: StillFormat) -> Stamp {
    let format = format_hash(format);
    let has_burn_in = plan.dailies.burn_in.as_ref().is_some_and(|burn_in| !burn_in.is_blank);
    let details = StampDetails { frame, build: *BUILD, format, has_burn_in };
    Stamp { scene, plate, rate: plan.rate, details: Some(details) }
}

/// Each frame hashes only its own picture of the plate, so a change to one picture makes only one frame stale.
pub fn plate_hash(plate: Option<&PlateFrame>, drawing: Drawing) -> u128 {
    let Some(plate) = plate else { return 0 };
    let light = if drawing == Drawing::Linear { &plate.linear } else { &plate.viewed };
    match (light, &plate.picture) {
        (Some(light), _) => xxh3_128(bytemuck::cast_slice(&light.pixels)),
        (None, Some(picture)) => xxh3_128(picture.pixels.as_flattened()),
        (None, None) => 0,
    }
}

/// Reads the plate, and gives the `plate_hash` of each of `frames`, which must rise.
pub fn plate_hashes(plan: &Plan, frames: &[i32], drawing: Drawing) -> Result<Vec<u128>> {
    let Some(mut plates) = Plates::open(plan)? else { return Ok(vec![plate_hash(None, drawing); frames.len()]) };
    frames.iter().map(|&frame| Ok(plate_hash(Some(&plates.frame(frame)?), drawing))).collect()
}

/// Whether a frame with this record is a scene-linear EXR.
pub fn is_linear(stamp: Stamp) -> bool {
    let formats = [false, true].map(|has_depth| format_hash(StillFormat::LinearExr { has_depth }));
    stamp.details.is_some_and(|details| formats.contains(&details.format))
}

fn format_hash(format: StillFormat) -> u64 {
    xxh3_64(format.resume_key().as_bytes())
}
