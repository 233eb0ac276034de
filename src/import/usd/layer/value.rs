//! The values that a layer holds.

use super::spline::Spline;
use glam::{DMat4, DQuat, DVec3, Vec3};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

/// A decoded value. Vectors, matrices and arrays are flat lists, and a scalar is a list of one.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `None`: hides every weaker opinion.
    Block,
    /// Hides the time samples and splines of weaker opinions, but not their defaults.
    AnimationBlock,
    Bool(bool),
    /// Integers, and arrays of booleans.
    Ints(Vec<i64>),
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
    Quaternions(Vec<DQuat>),
    /// Strings, tokens, asset paths and prim paths.
    Strings(Vec<String>),
    Dictionary(Dictionary),
    List(Box<ListOp>),
    Samples(Arc<Samples>),
    Spline(Arc<Spline>),
    /// Metadata of a type that has no effect on a picture.
    Other,
}

pub type Dictionary = BTreeMap<String, Value>;

/// A field as a layer keeps it. Arrays stay in the file until they are asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Stored {
    Decoded(Value),
    /// The `ValueRep` of a binary layer.
    Binary(u64),
    /// An array of numbers in a text layer.
    Text(Range<u64>, NumberType),
    /// A feature that cannot be read, by name. It is an error only if the value is needed.
    Unsupported(&'static str),
}

/// The fields of each prim, variant and property of a layer, by path.
pub type Specs = HashMap<String, Fields>;
pub type Fields = Vec<(Arc<str>, Stored)>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NumberType {
    pub precision: Precision,
    /// Numbers in one element: 3 for a point, 16 for a matrix.
    pub width: u8,
    pub is_quaternion: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Int,
    Half,
    Float,
    Double,
}

/// Time samples, in the layer's own time codes, in rising order.
#[derive(Debug, PartialEq)]
pub struct Samples {
    pub times: Vec<f64>,
    pub values: Vec<Stored>,
}

impl Samples {
    /// Whether any two samples differ. A layer stores equal values once, so this reads none of them.
    pub fn differ(&self) -> bool {
        self.values.iter().any(|value| *value != self.values[0])
    }
}

/// A layer offset: `outer time = offset + scale * inner time`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offset {
    pub offset: f64,
    pub scale: f64,
}

impl Default for Offset {
    fn default() -> Self {
        Self { offset: 0.0, scale: 1.0 }
    }
}

impl Offset {
    pub fn outer(self, time: f64) -> f64 {
        self.offset + self.scale * time
    }

    /// This offset, and then `outer`.
    pub fn then(self, outer: Self) -> Self {
        Self { offset: outer.outer(self.offset), scale: outer.scale * self.scale }
    }

    pub fn inner(self, time: f64) -> f64 {
        (time - self.offset) / self.scale
    }
}

/// One entry of a list: a name or a number, a path, or a reference with all three fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    pub name: String,
    pub path: String,
    pub offset: Offset,
}

/// Edits to the list of a weaker layer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ListOp(pub Vec<(Edit, Vec<Item>)>);

/// The kinds of list edit, in the order in which they apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    Explicit,
    Delete,
    Add,
    Prepend,
    Append,
    Reorder,
}

impl Edit {
    pub fn keyword(self) -> &'static str {
        ["", "delete", "add", "prepend", "append", "reorder"][self as usize]
    }
}

impl ListOp {
    pub fn insert(&mut self, edit: Edit, items: Vec<Item>) {
        self.0.retain(|(other, _)| *other != edit && (*other == Edit::Explicit) == (edit == Edit::Explicit));
        self.0.push((edit, items));
        self.0.sort_by_key(|(edit, _)| *edit);
    }

    /// Edits `list`. `name` gives the entry that an item stands for, or `None` to skip it.
    pub fn apply(&self, list: &mut Vec<String>, name: impl Fn(&Item) -> Option<String>) {
        for (edit, items) in &self.0 {
            let mut named = HashSet::new();
            let names: Vec<_> = items.iter().filter_map(&name).filter(|name| named.insert(name.clone())).collect();
            let others = list.iter().filter(|name| !named.contains(*name)).cloned();
            let (present, absent): (Vec<_>, Vec<_>) = match edit {
                Edit::Add | Edit::Reorder => names.iter().cloned().partition(|name| list.contains(name)),
                _ => Default::default(),
            };
            *list = match edit {
                Edit::Explicit => names,
                Edit::Delete => others.collect(),
                Edit::Add => [list.clone(), absent].concat(),
                Edit::Prepend => names.into_iter().chain(others).collect(),
                Edit::Append => others.chain(names).collect(),
                Edit::Reorder => others.chain(present).collect(),
            };
        }
    }
}

/// Conversions give an empty list for a value of another kind, which readers treat as not authored.
impl Value {
    pub fn string(text: impl Into<String>) -> Self {
        Self::Strings(vec![text.into()])
    }

    pub fn into_strings(self) -> Vec<String> {
        if let Self::Strings(strings) = self { strings } else { Vec::new() }
    }

    pub fn into_string(self) -> Option<String> {
        self.into_strings().into_iter().next()
    }

    pub fn into_ints(self) -> Vec<i64> {
        match self {
            Self::Ints(ints) => ints,
            other => other.into_doubles().into_iter().map(|number| number as i64).collect(),
        }
    }

    /// A negative number stays out of range, so that a later check refuses it.
    pub fn into_indices(self) -> Vec<u32> {
        self.into_ints().into_iter().map(|index| index.clamp(i32::MIN.into(), i32::MAX.into()) as u32).collect()
    }

    pub fn into_doubles(self) -> Vec<f64> {
        match self {
            Self::Bool(flag) => vec![flag.into()],
            Self::Ints(ints) => ints.into_iter().map(|int| int as f64).collect(),
            Self::Floats(floats) => floats.into_iter().map(f64::from).collect(),
            Self::Doubles(doubles) => doubles,
            _ => Vec::new(),
        }
    }

    pub fn into_number(self) -> Option<f64> {
        self.into_doubles().first().copied()
    }

    pub fn into_floats(self) -> Vec<f32> {
        match self {
            Self::Floats(floats) => floats,
            other => other.into_doubles().into_iter().map(|number| number as f32).collect(),
        }
    }

    pub fn into_vectors(self) -> Vec<Vec3> {
        self.into_floats().chunks_exact(3).map(Vec3::from_slice).collect()
    }

    pub fn into_double_vectors(self) -> Vec<DVec3> {
        self.into_doubles().chunks_exact(3).map(DVec3::from_slice).collect()
    }

    /// USD multiplies row vectors and stores rows, which is the same memory as our columns.
    pub fn into_matrices(self) -> Vec<DMat4> {
        self.into_doubles().chunks_exact(16).map(DMat4::from_cols_slice).collect()
    }

    pub fn into_quaternions(self) -> Vec<DQuat> {
        if let Self::Quaternions(quaternions) = self { quaternions } else { Vec::new() }
    }

    pub fn is_continuous(&self) -> bool {
        matches!(self, Self::Floats(_) | Self::Doubles(_) | Self::Quaternions(_))
    }

    /// USD's linear interpolation. Other types, and arrays whose length changes, hold the earlier value.
    pub fn interpolate(mut self, next: &Self, fraction: f64) -> Self {
        fn blend<T: Copy>(from: &mut [T], to: &[T], mix: impl Fn(T, T) -> T) {
            if from.len() == to.len() {
                for (from, &to) in from.iter_mut().zip(to) {
                    *from = mix(*from, to);
                }
            }
        }
        match (&mut self, next) {
            (Self::Floats(from), Self::Floats(to)) => blend(from, to, |a, b| a + (b - a) * fraction as f32),
            (Self::Doubles(from), Self::Doubles(to)) => blend(from, to, |a, b| a + (b - a) * fraction),
            (Self::Quaternions(from), Self::Quaternions(to)) => {
                blend(from, to, |a, b| unit(a).slerp(unit(b), fraction))
            }
            _ => {}
        }
        self
    }
}

/// Normalizes a quaternion. Zero becomes the identity, as in OpenUSD.
pub fn unit(quaternion: DQuat) -> DQuat {
    if quaternion.length_squared().is_normal() { quaternion.normalize() } else { DQuat::IDENTITY }
}
