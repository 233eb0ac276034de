//! Decodes one value of a binary layer at a time.

use super::bytes::{Bytes, Cursor};
use super::compression::read_ints;
use super::spline::Spline;
use super::tables::{Tables, entry};
use super::value::{Dictionary, Edit, Item, ListOp, Offset, Samples, Stored, Value};
use crate::base::diagnostic::{Result, bail, ensure};
use bytemuck::Pod;
use glam::DQuat;
use half::f16;
use std::sync::Arc;

/// The format's type numbers, from OpenUSD's `crateDataTypes.h`.
mod kind {
    pub const BOOL: u8 = 1;
    pub const UCHAR: u8 = 2;
    pub const INT: u8 = 3;
    pub const UINT: u8 = 4;
    pub const INT64: u8 = 5;
    pub const UINT64: u8 = 6;
    pub const HALF: u8 = 7;
    pub const FLOAT: u8 = 8;
    pub const DOUBLE: u8 = 9;
    pub const STRING: u8 = 10;
    pub const TOKEN: u8 = 11;
    pub const ASSET: u8 = 12;
    pub const MATRIX2D: u8 = 13;
    pub const MATRIX4D: u8 = 15;
    pub const QUATD: u8 = 16;
    pub const QUATH: u8 = 18;
    /// Vectors of 2, 3 and 4 numbers follow, each as double, float, half and int.
    pub const VEC2D: u8 = 19;
    pub const VEC4I: u8 = 30;
    pub const DICTIONARY: u8 = 31;
    pub const TOKEN_LIST_OP: u8 = 32;
    pub const STRING_LIST_OP: u8 = 33;
    pub const PATH_LIST_OP: u8 = 34;
    pub const REFERENCE_LIST_OP: u8 = 35;
    pub const INT64_LIST_OP: u8 = 37;
    pub const TOKEN_VECTOR: u8 = 41;
    pub const SPECIFIER: u8 = 42;
    pub const VARIABILITY: u8 = 44;
    pub const VARIANT_SELECTIONS: u8 = 45;
    pub const TIME_SAMPLES: u8 = 46;
    pub const PAYLOAD: u8 = 47;
    pub const DOUBLE_VECTOR: u8 = 48;
    pub const OFFSET_VECTOR: u8 = 49;
    pub const STRING_VECTOR: u8 = 50;
    pub const BLOCK: u8 = 51;
    pub const PAYLOAD_LIST_OP: u8 = 55;
    pub const TIME_CODE: u8 = 56;
    pub const PATH_EXPRESSION: u8 = 57;
    pub const RELOCATES: u8 = 58;
    pub const SPLINE: u8 = 59;
    pub const ANIMATION_BLOCK: u8 = 60;
}

/// Shorter arrays are stored plain, even if they are marked as compressed.
const MIN_COMPRESSED_LENGTH: u64 = 16;
/// The deepest dictionary that is read: `clips` holds one dictionary for each clip set.
const MAX_DEPTH: usize = 2;

/// A `ValueRep`: flags, a type, and either a small value or the offset of a larger one.
#[derive(Clone, Copy)]
struct Rep(u64);

impl Rep {
    fn is_array(self) -> bool {
        self.0 >> 63 == 1
    }

    fn is_inlined(self) -> bool {
        self.0 >> 62 & 1 == 1
    }

    fn is_compressed(self) -> bool {
        self.0 >> 61 & 1 == 1
    }

    fn is_array_edit(self) -> bool {
        self.0 >> 60 & 1 == 1
    }

    fn kind(self) -> u8 {
        (self.0 >> 48) as u8
    }

    fn payload(self) -> u64 {
        self.0 & ((1 << 48) - 1)
    }
}

pub struct Decoder<'a> {
    pub bytes: &'a Bytes,
    pub tables: &'a Tables,
}

impl<'a> Decoder<'a> {
    pub fn decode(&self, rep: u64) -> Result<Value> {
        self.value(Rep(rep), 0)
    }

    fn value(&self, rep: Rep, depth: usize) -> Result<Value> {
        ensure!(!rep.is_array_edit(), "array edits are not supported");
        let cursor = &mut self.bytes.cursor(rep.payload());
        Ok(match rep.kind() {
            kind::BOOL if rep.is_inlined() => Value::Bool(rep.payload() != 0),
            kind::BOOL..=kind::DOUBLE => self.numbers(rep, rep.kind(), 1)?,
            kind::TIME_CODE => self.numbers(rep, kind::DOUBLE, 1)?,
            kind::MATRIX2D..=kind::MATRIX4D => self.matrices(rep)?,
            kind::QUATD..=kind::QUATH => {
                let scalar = [kind::DOUBLE, kind::FLOAT, kind::HALF][usize::from(rep.kind() - kind::QUATD)];
                let numbers = self.numbers(rep, scalar, 4)?.into_doubles();
                Value::Quaternions(numbers.chunks_exact(4).map(DQuat::from_slice).collect())
            }
            kind::VEC2D..=kind::VEC4I => {
                let index = rep.kind() - kind::VEC2D;
                let scalar = [kind::DOUBLE, kind::FLOAT, kind::HALF, kind::INT][usize::from(index % 4)];
                self.numbers(rep, scalar, u64::from(2 + index / 4))?
            }
            kind::STRING..=kind::ASSET | kind::PATH_EXPRESSION => self.texts(rep)?,
            kind::TOKEN_VECTOR => Value::Strings(self.list(cursor, Self::token)?),
            kind::STRING_VECTOR => Value::Strings(self.list(cursor, Self::string)?),
            kind::DOUBLE_VECTOR => Value::Doubles(cursor.counted()?),
            kind::OFFSET_VECTOR => Value::Doubles(cursor.counted::<[f64; 2]>()?.into_flattened()),
            kind::SPECIFIER => Value::string(*entry(&["def", "over", "class"], rep.payload())?),
            kind::VARIABILITY => Value::string(if rep.payload() == 0 { "varying" } else { "uniform" }),
            kind::DICTIONARY if rep.is_inlined() || depth >= MAX_DEPTH => Value::Dictionary(Dictionary::new()),
            kind::DICTIONARY => {
                let entries = self.dictionary(cursor)?.into_iter();
                Value::Dictionary(
                    entries.map(|(key, rep)| Ok((key, self.value(rep, depth + 1)?))).collect::<Result<_>>()?,
                )
            }
            kind::VARIANT_SELECTIONS => {
                let pairs =
                    self.list(cursor, |this, cursor| Ok((this.string(cursor)?, Value::string(this.string(cursor)?))))?;
                Value::Dictionary(pairs.into_iter().collect())
            }
            kind::RELOCATES => Value::Strings(
                self.list(cursor, |this, cursor| Ok([this.path(cursor)?, this.path(cursor)?]))?.into_flattened(),
            ),
            kind::TOKEN_LIST_OP..=kind::REFERENCE_LIST_OP | kind::INT64_LIST_OP | kind::PAYLOAD_LIST_OP => {
                self.list_op(rep.kind(), cursor)?
            }
            kind::PAYLOAD => {
                let mut items = vec![self.item(kind::PAYLOAD_LIST_OP, cursor)?];
                items.retain(|item| !item.name.is_empty());
                Value::List(Box::new(ListOp(vec![(Edit::Explicit, items)])))
            }
            kind::TIME_SAMPLES if depth == 0 => self.samples(cursor)?,
            kind::SPLINE => spline(rep, cursor)?,
            kind::BLOCK => Value::Block,
            kind::ANIMATION_BLOCK => Value::AnimationBlock,
            other if other > kind::ANIMATION_BLOCK => bail!("the value has the unknown type {other}"),
            _ => Value::Other,
        })
    }

    /// The number of elements in a value, and a cursor at the first.
    fn elements(&self, rep: Rep) -> Result<(u64, Cursor<'a>)> {
        let mut cursor = self.bytes.cursor(rep.payload());
        let count = match self.tables.minor_version {
            _ if !rep.is_array() => 1,
            _ if rep.payload() == 0 => 0,
            ..5 => u64::from(cursor.next::<[u32; 2]>()?[1]),
            5..7 => u64::from(cursor.next::<u32>()?),
            7.. => cursor.next()?,
        };
        Ok((count, cursor))
    }

    fn numbers(&self, rep: Rep, scalar: u8, width: u64) -> Result<Value> {
        if rep.is_inlined() && !rep.is_array() {
            return Ok(inlined(rep.payload() as u32, scalar, width as usize));
        }
        let (count, mut cursor) = self.elements(rep)?;
        if !rep.is_compressed() || count < MIN_COMPRESSED_LENGTH {
            return plain(&mut cursor, scalar, count.saturating_mul(width));
        }
        Ok(match scalar {
            kind::INT | kind::UINT => Value::Ints(read_ints(&mut cursor, count, 4)?),
            kind::INT64 | kind::UINT64 => Value::Ints(read_ints(&mut cursor, count, 8)?),
            _ => with_type(scalar, compressed_floats(&mut cursor, scalar, count)?),
        })
    }

    fn matrices(&self, rep: Rep) -> Result<Value> {
        let side = usize::from(2 + rep.kind() - kind::MATRIX2D);
        if !rep.is_inlined() {
            return self.numbers(rep, kind::DOUBLE, (side * side) as u64);
        }
        let mut matrix = vec![0.0; side * side];
        for (number, byte) in matrix.iter_mut().step_by(side + 1).zip(rep.payload().to_le_bytes()) {
            *number = f64::from(byte as i8);
        }
        Ok(Value::Doubles(matrix))
    }

    fn texts(&self, rep: Rep) -> Result<Value> {
        let is_token = rep.kind() == kind::TOKEN || (rep.kind() == kind::ASSET && rep.is_inlined());
        let indices = if rep.is_inlined() {
            vec![rep.payload() as u32]
        } else {
            let (count, mut cursor) = self.elements(rep)?;
            cursor.array(count)?
        };
        let text = |index: u32| {
            let token = if is_token { index } else { *entry(&self.tables.strings, index)? };
            Ok(entry(&self.tables.tokens, token)?.to_string())
        };
        Ok(Value::Strings(indices.into_iter().map(text).collect::<Result<_>>()?))
    }

    fn token(&self, cursor: &mut Cursor) -> Result<String> {
        Ok(entry(&self.tables.tokens, cursor.next::<u32>()?)?.to_string())
    }

    fn string(&self, cursor: &mut Cursor) -> Result<String> {
        let token = entry(&self.tables.strings, cursor.next::<u32>()?)?;
        Ok(entry(&self.tables.tokens, *token)?.to_string())
    }

    fn path(&self, cursor: &mut Cursor) -> Result<String> {
        entry(&self.tables.paths, cursor.next::<u32>()?).cloned()
    }

    fn list<T>(&self, cursor: &mut Cursor, read: impl Fn(&Self, &mut Cursor) -> Result<T>) -> Result<Vec<T>> {
        let count = cursor.next()?;
        cursor.check_room(count)?;
        (0..count).map(|_| read(self, cursor)).collect()
    }

    fn dictionary(&self, cursor: &mut Cursor) -> Result<Vec<(String, Rep)>> {
        self.list(cursor, |this, cursor| {
            let key = this.string(cursor)?;
            jump(cursor)?;
            Ok((key, Rep(cursor.next()?)))
        })
    }

    fn list_op(&self, list_kind: u8, cursor: &mut Cursor) -> Result<Value> {
        const IS_EXPLICIT: u8 = 1;
        const PARTS: [(u8, Edit); 6] = [
            (2, Edit::Explicit),
            (4, Edit::Add),
            (32, Edit::Prepend),
            (64, Edit::Append),
            (8, Edit::Delete),
            (16, Edit::Reorder),
        ];
        let flags: u8 = cursor.next()?;
        let mut list = ListOp::default();
        if flags & IS_EXPLICIT != 0 {
            list.insert(Edit::Explicit, Vec::new());
        }
        for (flag, edit) in PARTS {
            if flags & flag != 0 {
                list.insert(edit, self.list(cursor, |this, cursor| this.item(list_kind, cursor))?);
            }
        }
        Ok(Value::List(Box::new(list)))
    }

    fn item(&self, list_kind: u8, cursor: &mut Cursor) -> Result<Item> {
        let mut item = Item::default();
        match list_kind {
            kind::TOKEN_LIST_OP => item.name = self.token(cursor)?,
            kind::STRING_LIST_OP => item.name = self.string(cursor)?,
            kind::INT64_LIST_OP => item.name = cursor.next::<i64>()?.to_string(),
            kind::PATH_LIST_OP => item.path = self.path(cursor)?,
            _ => {
                item.name = self.string(cursor)?;
                item.path = self.path(cursor)?;
                let is_reference = list_kind == kind::REFERENCE_LIST_OP;
                if is_reference || self.tables.minor_version >= 8 {
                    item.offset = Offset { offset: cursor.next()?, scale: cursor.next()? };
                }
                if is_reference {
                    self.dictionary(cursor)?;
                }
            }
        }
        Ok(item)
    }

    fn samples(&self, cursor: &mut Cursor) -> Result<Value> {
        jump(cursor)?;
        let times = self.value(Rep(cursor.next()?), MAX_DEPTH)?.into_doubles();
        jump(cursor)?;
        let values: Vec<_> = cursor.counted()?.into_iter().map(Stored::Binary).collect();
        ensure!(
            times.len() == values.len(),
            "the file is damaged: {} times have {} samples",
            times.len(),
            values.len()
        );
        ensure!(
            times.is_sorted() && times.iter().all(|time| time.is_finite()),
            "the file is damaged: times are out of order"
        );
        Ok(Value::Samples(Arc::new(Samples { times, values })))
    }
}

pub fn block(rep: u64) -> Option<Value> {
    match Rep(rep).kind() {
        kind::BLOCK => Some(Value::Block),
        kind::ANIMATION_BLOCK => Some(Value::AnimationBlock),
        _ => None,
    }
}

/// Skips the data of a nested value, to reach its `ValueRep`.
fn jump(cursor: &mut Cursor) -> Result<()> {
    let start = cursor.position;
    cursor.position = start.saturating_add(cursor.next()?);
    Ok(())
}

fn spline(rep: Rep, cursor: &mut Cursor) -> Result<Value> {
    if rep.is_inlined() || cursor.next::<u64>()? == 0 {
        return Ok(Value::Spline(Arc::default()));
    }
    Ok(Value::Spline(Arc::new(Spline::decode(cursor)?)))
}

/// A value of up to four bytes, or a vector of whole numbers with one byte each.
fn inlined(bits: u32, scalar: u8, width: usize) -> Value {
    let numbers = match (scalar, width) {
        (kind::HALF, 1 | 2) => bytemuck::cast::<u32, [f16; 2]>(bits).map(f64::from)[..width].to_vec(),
        (_, 2..) => bits.to_le_bytes().map(|byte| f64::from(byte as i8))[..width].to_vec(),
        (kind::FLOAT | kind::DOUBLE, _) => vec![f64::from(f32::from_bits(bits))],
        (kind::INT | kind::INT64, _) => vec![f64::from(bits as i32)],
        _ => vec![f64::from(bits)],
    };
    with_type(scalar, numbers)
}

fn with_type(scalar: u8, numbers: Vec<f64>) -> Value {
    let doubles = Value::Doubles(numbers);
    match scalar {
        kind::DOUBLE => doubles,
        kind::HALF | kind::FLOAT => Value::Floats(doubles.into_floats()),
        _ => Value::Ints(doubles.into_ints()),
    }
}

fn plain(cursor: &mut Cursor, scalar: u8, count: u64) -> Result<Value> {
    fn widened<T: Pod + Into<U>, U>(cursor: &mut Cursor, count: u64) -> Result<Vec<U>> {
        Ok(cursor.array::<T>(count)?.into_iter().map(T::into).collect())
    }
    Ok(match scalar {
        kind::BOOL | kind::UCHAR => Value::Ints(widened::<u8, _>(cursor, count)?),
        kind::INT => Value::Ints(widened::<i32, _>(cursor, count)?),
        kind::UINT => Value::Ints(widened::<u32, _>(cursor, count)?),
        kind::INT64 | kind::UINT64 => Value::Ints(cursor.array(count)?),
        kind::HALF => Value::Floats(widened::<f16, _>(cursor, count)?),
        kind::FLOAT => Value::Floats(cursor.array(count)?),
        _ => Value::Doubles(cursor.array(count)?),
    })
}

/// Floats are stored as integers if all are whole, or as indices into a table if few differ.
fn compressed_floats(cursor: &mut Cursor, scalar: u8, count: u64) -> Result<Vec<f64>> {
    match cursor.next::<u8>()? {
        b'i' => Ok(Value::Ints(read_ints(cursor, count, 4)?).into_doubles()),
        b't' => {
            let size: u32 = cursor.next()?;
            let table = plain(cursor, scalar, size.into())?.into_doubles();
            read_ints(cursor, count, 4)?.into_iter().map(|index| entry(&table, index).copied()).collect()
        }
        _ => bail!("the file is damaged: an array has an unknown coding"),
    }
}
