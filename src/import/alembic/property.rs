//! Alembic's properties: named, typed values that may be sampled over time, and compounds of them.

use super::ogawa::{Fields, Group, damaged};
use super::tables::{Metadata, Tables, TimeSampling};
use crate::base::diagnostic::{Result, bail};
use crate::base::limits;
use crate::model::locate_sample;
use std::sync::Arc;

/// Each stored sample starts with a hash of its contents.
const DIGEST_BYTES: u64 = 16;

/// The properties that stand side by side in an object or in a compound property.
#[derive(Default)]
pub struct Compound(pub Vec<Member>);

pub struct Member {
    pub name: String,
    pub metadata: Metadata,
    group: Group,
    /// `None` for a compound.
    samples: Option<Samples>,
}

/// A scalar or array property. Its samples stay in the file until they are asked for.
#[derive(Clone, Debug)]
pub struct Property {
    name: String,
    group: Group,
    samples: Samples,
}

#[derive(Clone, Debug)]
struct Samples {
    is_array: bool,
    /// Alembic's `PlainOldDataType`.
    number_type: u32,
    /// The numbers in one value: 3 for a point.
    extent: usize,
    count: usize,
    /// Samples before the first change and after the last one are not stored. Both are 0 if nothing changes.
    changes: [usize; 2],
    sampling: Arc<TimeSampling>,
}

impl Compound {
    pub fn read(group: &Group, tables: &Tables) -> Result<Self> {
        let headers = group.headers()?;
        let mut fields = Fields(&headers);
        let mut members = Vec::new();
        while !fields.0.is_empty() {
            members.push(read_member(&mut fields, group.group(members.len() as u64)?, tables)?);
        }
        Ok(Self(members))
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.0.iter().find(|member| member.name == name)
    }

    /// The property of that name, if it has any sample.
    pub fn property(&self, name: &str) -> Option<Property> {
        self.member(name)?.property()
    }

    /// The compound of that name, or an empty one.
    pub fn compound(&self, name: &str, tables: &Tables) -> Result<Self> {
        self.member(name).map_or(Ok(Self::default()), |member| member.compound(tables))
    }
}

impl Member {
    pub fn property(&self) -> Option<Property> {
        let samples = self.samples.clone().filter(|samples| samples.count > 0)?;
        Some(Property { name: self.name.clone(), group: self.group.clone(), samples })
    }

    pub fn compound(&self, tables: &Tables) -> Result<Compound> {
        if self.samples.is_some() { Ok(Compound::default()) } else { Compound::read(&self.group, tables) }
    }
}

/// The layout is that of `ReadPropertyHeaders` in Alembic's `AbcCoreOgawa`.
fn read_member(fields: &mut Fields, group: Group, tables: &Tables) -> Result<Member> {
    let info: u32 = fields.value()?;
    let bits = |first: u32, count: u32| info >> first & ((1 << count) - 1);
    let (has_sampling, has_changes, is_constant) = (bits(8, 1) == 1, bits(9, 1) == 1, bits(11, 1) == 1);
    let number = |fields: &mut Fields| match bits(2, 2) {
        0 => fields.value::<u8>().map(usize::from),
        1 => fields.value::<u16>().map(usize::from),
        _ => fields.value::<u32>().map(|number| number as usize),
    };
    let text = |fields: &mut Fields| number(fields).and_then(|length| fields.text(length));

    let mut samples = None;
    if bits(0, 2) != 0 {
        let count = limits::FRAMES.check(number(fields)?).map_err(|error| error.context("a property's samples"))?;
        let changes = if has_changes {
            [number(fields)?, number(fields)?]
        } else if is_constant || count < 2 {
            [0, 0]
        } else {
            [1, count - 1]
        };
        if changes[0] > changes[1] || (changes[1] - changes[0]) as u64 > group.child_count {
            return Err(damaged("a property has fewer samples than it states"));
        }
        let sampling = tables.sampling(if has_sampling { number(fields)? } else { 0 })?;
        let extent = bits(12, 8) as usize;
        samples = Some(Samples { is_array: bits(0, 2) > 1, number_type: bits(4, 4), extent, count, changes, sampling });
    }
    let name = text(fields)?;
    let metadata = tables.metadata(bits(20, 8) as usize, || text(fields))?;
    Ok(Member { name, metadata, group, samples })
}

/// What a property's numbers can be read as.
pub trait Number: bytemuck::Pod {
    fn from_f64(value: f64) -> Self;
}

impl Number for f64 {
    fn from_f64(value: f64) -> Self {
        value
    }
}

impl Number for f32 {
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Number for u32 {
    /// A negative number wraps round, so that it fails the check of any index or count.
    fn from_f64(value: f64) -> Self {
        value as i64 as u32
    }
}

impl Property {
    pub fn varies(&self) -> bool {
        self.samples.changes != [0, 0]
    }

    pub fn extent(&self) -> usize {
        self.samples.extent
    }

    pub fn sampling(&self) -> &TimeSampling {
        &self.samples.sampling
    }

    /// The seconds of the first and last sample.
    pub fn span(&self) -> [f64; 2] {
        [0, self.samples.count - 1].map(|sample| self.sampling().seconds(sample))
    }

    /// The seconds of each sample, or of the first alone if the value never changes.
    pub fn times(&self) -> Vec<f64> {
        let count = if self.varies() { self.samples.count } else { 1 };
        (0..count).map(|sample| self.sampling().seconds(sample)).collect()
    }

    /// The sample at or before a time.
    fn sample_at(&self, seconds: f64) -> usize {
        let (mut low, mut high) = (0, self.samples.count - 1);
        while high - low > 1 {
            let middle = low.midpoint(high);
            if self.sampling().seconds(middle) <= seconds { low = middle } else { high = middle }
        }
        let (step, _) = locate_sample(&[low, high].map(|sample| self.sampling().seconds(sample)), seconds);
        [low, high][step]
    }

    fn stored<T: bytemuck::Pod>(&self, seconds: f64) -> Result<Vec<T>> {
        let [first, last] = self.samples.changes;
        let index = if self.varies() { (self.sample_at(seconds).min(last) + 1).saturating_sub(first) } else { 0 };
        // An array's sample is followed by a block with its dimensions, which its size already tells.
        let blocks = 1 + usize::from(self.samples.is_array);
        self.group.block((index * blocks) as u64)?.values(DIGEST_BYTES)
    }

    /// The numbers of the sample at or before a time, whichever type they are stored as.
    pub fn numbers<N: Number>(&self, seconds: f64) -> Result<Vec<N>> {
        fn converted<T, N: Number>(stored: Vec<T>, to_f64: impl Fn(T) -> f64) -> Vec<N> {
            stored.into_iter().map(|value| N::from_f64(to_f64(value))).collect()
        }
        Ok(match self.samples.number_type {
            0 | 1 => converted::<u8, N>(self.stored(seconds)?, f64::from),
            2 => converted::<i8, N>(self.stored(seconds)?, f64::from),
            3 => converted::<u16, N>(self.stored(seconds)?, f64::from),
            4 => converted::<i16, N>(self.stored(seconds)?, f64::from),
            5 => converted::<u32, N>(self.stored(seconds)?, f64::from),
            6 => converted::<i32, N>(self.stored(seconds)?, f64::from),
            7 | 8 => converted::<i64, N>(self.stored(seconds)?, |value| value as f64),
            9 => converted::<half::f16, N>(self.stored(seconds)?, f64::from),
            10 => converted::<f32, N>(self.stored(seconds)?, f64::from),
            11 => converted::<f64, N>(self.stored(seconds)?, f64::from),
            _ => bail!("`{}` holds no numbers", self.name),
        })
    }

    /// The sample as vectors, such as `Vec3`.
    pub fn vectors<V: bytemuck::Pod>(&self, seconds: f64) -> Result<Vec<V>> {
        let numbers: Vec<f32> = self.numbers(seconds)?;
        let length = size_of::<V>() / size_of::<f32>();
        if !numbers.len().is_multiple_of(length) {
            bail!("`{}` does not hold vectors of {length} numbers", self.name);
        }
        Ok(bytemuck::pod_collect_to_vec(&numbers))
    }

    /// The strings of the first sample.
    pub fn texts(&self) -> Result<Vec<String>> {
        let bytes: Vec<u8> = self.stored(f64::MIN)?;
        Ok(String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect())
    }
}

/// The numbers of a property that may be absent.
pub fn numbers_or_none<N: Number>(property: Option<&Property>, seconds: f64) -> Result<Vec<N>> {
    property.map_or(Ok(Vec::new()), |property| property.numbers(seconds))
}

/// The times at which any of the properties may change, rising. If none ever does, there is one time.
pub fn merged_times<'a>(properties: impl IntoIterator<Item = &'a Property>) -> Vec<f64> {
    /// Seconds. Two samplings of the same frames differ by rounding.
    const SAME_TIME: f64 = 1e-6;
    let varying = properties.into_iter().filter(|property| property.varies());
    let mut times: Vec<f64> = varying.flat_map(Property::times).collect();
    times.sort_by(f64::total_cmp);
    times.dedup_by(|next, kept| *next - *kept < SAME_TIME);
    if times.is_empty() { vec![0.0] } else { times }
}
