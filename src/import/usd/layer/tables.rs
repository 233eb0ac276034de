//! The tables of a binary layer (`.usdc`, the "crate" format), which say where each field's value is.

use super::bytes::{Bytes, Cursor};
use super::compression::{read_ints, read_lz4};
use super::path;
use super::value::{Specs, Stored};
use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::base::limits;
use std::sync::Arc;

pub const MAGIC: &[u8] = b"PXR-USDC";

/// What values refer to by number.
pub struct Tables {
    /// The format's version is 0.`minor_version`.
    pub minor_version: u8,
    pub tokens: Vec<Arc<str>>,
    /// The token of each string.
    pub strings: Vec<u32>,
    pub paths: Vec<String>,
}

pub fn entry<T>(table: &[T], index: impl TryInto<usize>) -> Result<&T> {
    let found = index.try_into().ok().and_then(|index| table.get(index));
    found.ok_or_else(|| Error::input("the file is damaged: an index lies outside its table"))
}

pub fn read(bytes: &Bytes) -> Result<(Tables, Specs)> {
    let mut header = bytes.cursor(MAGIC.len() as u64);
    let [major, minor_version, ..]: [u8; 8] = header.next()?;
    if major != 0 || minor_version < 4 {
        let error = Error::input(format!("version {major}.{minor_version} of USD's binary format is not supported"));
        return Err(error.help("convert the file with `usdcat`"));
    }
    // A section is a name of 16 bytes, a start and a size.
    let sections: Vec<[u64; 4]> = bytes.cursor(header.next()?).counted()?;
    let section = |name: &str| {
        let is_named = |section: &&[u64; 4]| {
            bytemuck::bytes_of(*section).strip_prefix(name.as_bytes()).is_some_and(|rest| rest[0] == 0)
        };
        match sections.iter().find(is_named) {
            Some(section) => Ok(bytes.cursor(section[2])),
            None => bail!("the file is damaged: it has no {name} section"),
        }
    };
    let tokens = read_tokens(section("TOKENS")?)?;
    let strings = section("STRINGS")?.counted()?;
    let paths = read_paths(section("PATHS")?, &tokens)?;
    let fields = read_fields(section("FIELDS")?, &tokens)?;
    let [field_sets] = read_columns(&mut section("FIELDSETS")?)?;
    let [spec_paths, spec_sets, _types] = read_columns(&mut section("SPECS")?)?;

    let mut specs = Specs::with_capacity(spec_paths.len());
    for (path, start) in spec_paths.into_iter().zip(spec_sets) {
        entry(&field_sets, start)?;
        // Each set of fields ends with -1.
        let set = field_sets[start as usize..].iter().take_while(|&&field| field >= 0);
        let set = set.map(|&field| entry(&fields, field).cloned()).collect::<Result<_>>()?;
        specs.insert(entry(&paths, path)?.clone(), set);
    }
    Ok((Tables { minor_version, tokens, strings, paths }, specs))
}

/// Reads a count of rows, then each column of integers.
fn read_columns<const N: usize>(cursor: &mut Cursor) -> Result<[Vec<i64>; N]> {
    let rows = cursor.next()?;
    let mut columns = [const { Vec::new() }; N];
    for column in &mut columns {
        *column = read_ints(cursor, rows, 4)?;
    }
    Ok(columns)
}

fn read_tokens(mut cursor: Cursor) -> Result<Vec<Arc<str>>> {
    let [count, size]: [u64; 2] = cursor.next()?;
    let text = read_lz4(&mut cursor, size)?;
    let tokens: Vec<Arc<str>> = String::from_utf8_lossy(&text).split_terminator('\0').map(Arc::from).collect();
    ensure!(tokens.len() as u64 == count, "the file is damaged: it claims {count} tokens and has {}", tokens.len());
    Ok(tokens)
}

fn read_fields(mut cursor: Cursor, tokens: &[Arc<str>]) -> Result<Vec<(Arc<str>, Stored)>> {
    let [names] = read_columns(&mut cursor)?;
    let values = read_lz4(&mut cursor, names.len() as u64 * 8)?;
    let values = values.as_chunks().0.iter().map(|&value| Stored::Binary(u64::from_le_bytes(value)));
    names.into_iter().zip(values).map(|(name, value)| Ok((entry(tokens, name)?.clone(), value))).collect()
}

/// The paths are a tree in depth-first order. Each row's jump says whether a child, a sibling or both follow.
fn read_paths(mut cursor: Cursor, tokens: &[Arc<str>]) -> Result<Vec<String>> {
    const LEAF: i64 = -2;
    const CHILD_ONLY: i64 = -1;
    const SIBLING_ONLY: i64 = 0;
    let count: u64 = cursor.next()?;
    let [slots, elements, jumps] = read_columns(&mut cursor)?;
    // The empty path has a slot but no row.
    ensure!(count <= slots.len() as u64 + 1, "the file is damaged: it claims {count} paths and has {}", slots.len());
    let mut paths = vec![String::new(); count as usize];
    let mut parent: Option<usize> = None;
    let mut waiting = Vec::new();
    for ((slot, element), jump) in slots.into_iter().zip(elements).zip(jumps) {
        entry(&paths, slot)?;
        paths[slot as usize] = match parent {
            None => "/".to_owned(),
            Some(parent) => {
                let name = entry(tokens, element.abs())?;
                match &paths[parent] {
                    parent if element < 0 => format!("{parent}.{name}"),
                    parent if name.starts_with(['{', '[']) => format!("{parent}{name}"),
                    parent => path::child(parent, name),
                }
            }
        };
        limits::NESTING.check(paths[slot as usize].matches(['/', '{', '.']).count())?;
        match jump {
            LEAF => parent = waiting.pop().flatten(),
            SIBLING_ONLY => {}
            CHILD_ONLY => parent = Some(slot as usize),
            _ => waiting.push(parent.replace(slot as usize)),
        }
    }
    Ok(paths)
}
