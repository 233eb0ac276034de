//! Runs the `ufbx` parser within a memory limit, and explains its errors.

use super::values::direction;
use crate::base::diagnostic::{Error, Result};
use crate::base::limits;
use crate::import::Purpose;

/// ufbx may use this many bytes of memory for each byte of the file, so that a small file cannot claim all memory.
const MEMORY_PER_BYTE: usize = 400;
const MIN_MEMORY: usize = 256 << 20;
const MAX_MEMORY: usize = 16 << 30;

pub fn allocator(file_bytes: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts {
        memory_limit: file_bytes.saturating_mul(MEMORY_PER_BYTE).clamp(MIN_MEMORY, MAX_MEMORY),
        ..Default::default()
    }
}

pub fn load(purpose: Purpose, bytes: &[u8], file_format: ufbx::FileFormat) -> Result<ufbx::SceneRoot> {
    let options = || ufbx::LoadOpts {
        file_format,
        temp_allocator: allocator(bytes.len()),
        result_allocator: allocator(bytes.len()),
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        generate_missing_normals: purpose == Purpose::Showing,
        use_blender_pbr_material: true,
        node_depth_limit: limits::NESTING.max as u32,
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options()).map_err(|error| explain(&error))?;
    let Some((target_axes, handedness_conversion_axis)) = right_handed(&scene.settings.axes) else { return Ok(scene) };
    // ufbx converts only while it loads, and the file's axes are not known until then.
    drop(scene);
    let options = ufbx::LoadOpts { target_axes, handedness_conversion_axis, ..options() };
    ufbx::load_memory(bytes, options).map_err(|error| explain(&error))
}

/// For left-handed axes, gives the right-handed ones with the same up and front, and the axis that is reversed.
fn right_handed(axes: &ufbx::CoordinateAxes) -> Option<(ufbx::CoordinateAxes, ufbx::MirrorAxis)> {
    use ufbx::CoordinateAxis::{NegativeX, NegativeY, NegativeZ, PositiveX, PositiveY, PositiveZ};
    if direction(axes.up)?.cross(direction(axes.front)?) != -direction(axes.right)? {
        return None;
    }
    let right = [NegativeX, PositiveX, NegativeY, PositiveY, NegativeZ, PositiveZ][axes.right as usize];
    let mirror = [ufbx::MirrorAxis::X, ufbx::MirrorAxis::Y, ufbx::MirrorAxis::Z][axes.right as usize / 2];
    Some((ufbx::CoordinateAxes { right, up: axes.up, front: axes.front }, mirror))
}

pub fn explain(error: &ufbx::Error) -> Error {
    let cause = match error.type_ {
        ufbx::ErrorType::TruncatedFile => "the file is cut off".to_owned(),
        ufbx::ErrorType::MemoryLimit => "the file claims far more data than it holds".to_owned(),
        ufbx::ErrorType::NodeDepthLimit => format!("its nodes nest deeper than the limit of {}", limits::NESTING.max),
        _ => format!("the file is damaged or cut off ({})", format!("{} {}", error.description, error.info()).trim()),
    };
    Error::input(cause)
}
