//! The metadata and the time samplings that an archive's objects and properties refer to by index.

use super::ogawa::{Fields, Group, damaged};
use crate::base::diagnostic::Result;
use std::sync::Arc;

/// The children of an archive's root group.
const INDEXED_METADATA: u64 = 5;
const TIME_SAMPLINGS: u64 = 4;
/// This index says that the metadata follows in the header itself.
const INLINE_METADATA: usize = 0xFF;
/// Acyclic sampling is stored as a cycle of `f64::MAX / 32` seconds.
const MIN_ACYCLIC_SECONDS: f64 = 1e300;

/// Text of the form `key=value;key=value`.
#[derive(Clone, Debug, Default)]
pub struct Metadata(pub Arc<str>);

impl Metadata {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.split(';').find_map(|entry| entry.strip_prefix(key)?.strip_prefix('='))
    }
}

/// When samples fall. Uniform sampling has one time in each cycle, cyclic has several, and acyclic lists them all.
#[derive(Debug)]
pub struct TimeSampling {
    /// `None` for acyclic sampling.
    cycle_seconds: Option<f64>,
    /// The seconds of the first cycle's samples. This is never empty.
    first_cycle: Vec<f64>,
}

impl TimeSampling {
    /// The seconds from one cycle to the next. Acyclic sampling gives the time between its first two samples.
    pub fn step(&self) -> f64 {
        self.cycle_seconds.unwrap_or_else(|| self.seconds(1) - self.seconds(0))
    }

    pub fn seconds(&self, sample: usize) -> f64 {
        let count = self.first_cycle.len();
        match self.cycle_seconds {
            Some(length) => self.first_cycle[sample % count] + length * (sample / count) as f64,
            None => self.first_cycle[sample.min(count - 1)],
        }
    }
}

pub struct Tables {
    metadata: Vec<Metadata>,
    samplings: Vec<Arc<TimeSampling>>,
}

impl Tables {
    pub fn read(root: &Group) -> Result<Self> {
        let bytes = root.block(INDEXED_METADATA)?.values(0)?;
        let mut fields = Fields(&bytes);
        let mut metadata = vec![Metadata::default()];
        while !fields.0.is_empty() && metadata.len() < INLINE_METADATA {
            let length: u8 = fields.value()?;
            metadata.push(Metadata(fields.text(length.into())?.into()));
        }

        let bytes = root.block(TIME_SAMPLINGS)?.values(0)?;
        let mut fields = Fields(&bytes);
        let mut samplings = Vec::new();
        while !fields.0.is_empty() {
            samplings.push(Arc::new(read_sampling(&mut fields)?));
        }
        Ok(Self { metadata, samplings })
    }

    /// The metadata with an index. `inline` reads it from the header, where it is not in the table.
    pub fn metadata(&self, index: usize, inline: impl FnOnce() -> Result<String>) -> Result<Metadata> {
        if index == INLINE_METADATA {
            return Ok(Metadata(inline()?.into()));
        }
        self.metadata.get(index).cloned().ok_or_else(|| damaged("a header names metadata that is missing"))
    }

    pub fn sampling(&self, index: usize) -> Result<Arc<TimeSampling>> {
        self.samplings.get(index).cloned().ok_or_else(|| damaged("a header names a time sampling that is missing"))
    }
}

fn read_sampling(fields: &mut Fields) -> Result<TimeSampling> {
    let _max_samples: u32 = fields.value()?;
    let cycle: f64 = fields.value()?;
    let count: u32 = fields.value()?;
    let first_cycle: Vec<f64> = bytemuck::pod_collect_to_vec(fields.bytes(8 * count as usize)?);
    let is_rising = first_cycle.iter().all(|time| time.is_finite()) && first_cycle.is_sorted();
    if first_cycle.is_empty() || !is_rising || cycle.is_nan() || cycle <= 0.0 {
        return Err(damaged("the times of its samples do not rise"));
    }
    Ok(TimeSampling { cycle_seconds: (cycle < MIN_ACYCLIC_SECONDS).then_some(cycle), first_cycle })
}
