//! An object's `visible` property over time. The nearest explicit value wins, so a child can show under a hidden parent.

use super::property::{Compound, merged_times};
use crate::base::diagnostic::Result;
use crate::model::locate_sample;

/// The value that leaves the choice to the parent. 0 is hidden, and 1 is visible.
const DEFERRED: f64 = -1.0;

#[derive(Clone)]
pub struct Visibility {
    /// The seconds from which each flag holds, rising. This is never empty.
    pub times: Vec<f64>,
    pub flags: Vec<bool>,
}

impl Visibility {
    pub fn always() -> Self {
        Self { times: vec![0.0], flags: vec![true] }
    }

    /// The visibility of a child that has these properties.
    pub fn of_child(&self, properties: &Compound) -> Result<Self> {
        let Some(own) = properties.property("visible") else { return Ok(self.clone()) };
        let mut times = merged_times([&own]);
        if self.times.len() > 1 {
            times.extend(&self.times);
            times.sort_by(f64::total_cmp);
        }
        let flag_at = |&seconds: &f64| {
            let value = own.numbers(seconds)?.first().copied().unwrap_or(DEFERRED);
            Ok(if value == DEFERRED { self.flags[locate_sample(&self.times, seconds).0] } else { value != 0.0 })
        };
        Ok(Self { flags: times.iter().map(flag_at).collect::<Result<_>>()?, times })
    }
}
