//! Decompresses buffer views that use `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use super::document::slice;
use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::base::limits;
use meshopt::ffi;
use serde_json::Value;
use std::borrow::Cow;

/// Even meshopt's densest encoding, a run of unchanged bytes, expands by less than this factor.
const MAX_EXPANSION: usize = 4096;

/// Returns the meshopt extension of a buffer or a buffer view, under either of its names.
pub fn extension_of(owner: &Value) -> Option<&Value> {
    ["KHR_meshopt_compression", "EXT_meshopt_compression"].into_iter().find_map(|name| owner["extensions"].get(name))
}

pub fn decompress_view(extension: &Value, buffers: &[Cow<[u8]>]) -> Result<Vec<u8>> {
    let number =
        |key: &str| extension[key].as_u64().ok_or_else(|| Error::input(format!("its meshopt `{key}` is missing")));
    let Some(buffer) = buffers.get(number("buffer")? as usize) else { bail!("its meshopt buffer does not exist") };
    let source = slice(buffer, number("byteOffset").unwrap_or(0), number("byteLength")?)?;
    let count = limits::INDICES.check(number("count")?)?;
    let stride = usize::try_from(number("byteStride")?).unwrap_or(usize::MAX);
    let mode = extension["mode"].as_str().unwrap_or("");
    let filter = extension["filter"].as_str().unwrap_or("NONE");
    // The library only asserts these conditions, so it would abort on a file that breaks them.
    let is_valid = match (mode, filter) {
        ("ATTRIBUTES", "NONE" | "EXPONENTIAL") => stride.is_multiple_of(4) && (4..=256).contains(&stride),
        ("ATTRIBUTES", "OCTAHEDRAL" | "COLOR") => matches!(stride, 4 | 8),
        ("ATTRIBUTES", "QUATERNION") => stride == 8,
        ("TRIANGLES", "NONE") => matches!(stride, 2 | 4) && count.is_multiple_of(3),
        ("INDICES", "NONE") => matches!(stride, 2 | 4),
        _ => false,
    };
    ensure!(is_valid, "meshopt mode `{mode}` with filter `{filter}` cannot have {count} elements of {stride} bytes");
    let length = limits::FILE_BYTES.check(count as u64 * stride as u64)?;
    ensure!(
        length <= source.len().saturating_mul(MAX_EXPANSION),
        "it claims {length} bytes from only {}",
        source.len()
    );

    // The output is made of words, because the decoders write aligned integers.
    let mut words = vec![0_u32; length.div_ceil(4)];
    let output = words.as_mut_ptr().cast();
    let input = source.as_ptr();
    // SAFETY: `output` holds `count * stride` bytes, `input` holds `source.len()`, and the stride is one that
    // the decoder and filter accept. The safe wrappers need the stride at compile time.
    let status = unsafe {
        let status = match mode {
            "ATTRIBUTES" => ffi::meshopt_decodeVertexBuffer(output, count, stride, input, source.len()),
            "TRIANGLES" => ffi::meshopt_decodeIndexBuffer(output, count, stride, input, source.len()),
            _ => ffi::meshopt_decodeIndexSequence(output, count, stride, input, source.len()),
        };
        match filter {
            "OCTAHEDRAL" => ffi::meshopt_decodeFilterOct(output, count, stride),
            "QUATERNION" => ffi::meshopt_decodeFilterQuat(output, count, stride),
            "EXPONENTIAL" => ffi::meshopt_decodeFilterExp(output, count, stride),
            "COLOR" => ffi::meshopt_decodeFilterColor(output, count, stride),
            _ => {}
        }
        status
    };
    ensure!(status == 0, "its meshopt data is damaged");
    Ok(bytemuck::cast_slice(&words)[..length].to_vec())
}
