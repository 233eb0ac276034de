//! The two codings of binary layers: LZ4 blocks, and integers stored as differences of varying width.

use super::bytes::Cursor;
use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::limits;

/// LZ4 cannot expand one byte to more than this many.
const MAX_LZ4_RATIO: u64 = 255;

/// Reads a block that expands to at most `capacity` bytes.
pub fn read_lz4(cursor: &mut Cursor, capacity: u64) -> Result<Vec<u8>> {
    let packed: Vec<u8> = cursor.counted()?;
    let Some((&chunks, block)) = packed.split_first() else { return Ok(Vec::new()) };
    ensure!(chunks == 0, "a compressed block is damaged, or larger than 2 GB");
    let capacity = limits::FILE_BYTES.check(capacity.min(block.len() as u64 * MAX_LZ4_RATIO))?;
    lz4_flex::block::decompress(block, capacity)
        .map_err(|error| Error::input(format!("a compressed block is damaged: {error}")))
}

/// Reads `count` integers of `size` bytes, which is 4 or 8.
pub fn read_ints(cursor: &mut Cursor, count: u64, size: usize) -> Result<Vec<i64>> {
    let count = limits::INDICES.check(count)?;
    let code_bytes = count.div_ceil(4);
    let data = read_lz4(cursor, (size + code_bytes + count * size) as u64)?;
    if count == 0 {
        return Ok(Vec::new());
    }
    let false_count = || Error::input(format!("the file is damaged: an array holds fewer than its {count} numbers"));
    let (common, rest) = data.split_at_checked(size).ok_or_else(false_count)?;
    let (codes, mut differences) = rest.split_at_checked(code_bytes).ok_or_else(false_count)?;
    let common = signed(common);
    let mut ints = Vec::with_capacity(count);
    let mut value = 0_i64;
    for index in 0..count {
        // Two bits choose the commonest difference, or one of a quarter, a half or the full size.
        let difference = match codes[index / 4] >> (index % 4 * 2) & 3 {
            0 => common,
            code => signed(differences.split_off(..size >> (3 - code)).ok_or_else(false_count)?),
        };
        value = value.wrapping_add(difference);
        ints.push(if size == 4 { i64::from(value as i32) } else { value });
    }
    Ok(ints)
}

fn signed(bytes: &[u8]) -> i64 {
    let mut wide = [0; 8];
    wide[8 - bytes.len()..].copy_from_slice(bytes);
    i64::from_le_bytes(wide) >> (64 - 8 * bytes.len())
}
