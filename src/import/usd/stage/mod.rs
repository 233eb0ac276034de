//! A composed stage: a tree of prims whose values come from many layers.
//!
//! `engine` asks the `openusd` crate for the order of each prim's opinions. Instancing, value resolution and value
//! clips are done here, so that the result is `Send + Sync` and reads one time sample at a time.

mod attribute;
mod clips;
mod compose;
mod engine;
mod layers;
mod outline;
mod prim;
mod samples;
mod site;

use std::path::Path;
use std::sync::Arc;

pub use attribute::{Attribute, list_at};
pub use compose::Composition;
pub use engine::guarded;
use layers::LayerCache;
pub use prim::Prim;

use super::layer::Location;
use crate::base::diagnostic::{Result, ensure};

/// USD's fallbacks, for a root layer that does not say.
const TIME_CODES_PER_SECOND: f64 = 24.0;
const METERS_PER_UNIT: f64 = 0.01;

pub struct UsdStage {
    pub composition: Composition,
    pub time_codes_per_second: f64,
    pub frames_per_second: Option<f64>,
    /// The first and the last time code, if the root layer gives them.
    pub time_range: Option<[f64; 2]>,
    pub meters_per_unit: f64,
    pub is_z_up: bool,
    /// Value clips stay open for as long as this lives.
    _layers: Arc<LayerCache>,
}

impl UsdStage {
    /// Only the root layer's units, up axis and rates count. A reference converts neither unit nor axis.
    pub fn open(path: &Path, variants: &[(String, String)]) -> Result<Self> {
        let layers = Arc::new(LayerCache::default());
        let location = Location::new(path);
        let root = layers.open(&location)?;
        let number = |key: &str| root.number("/", key);
        let frames_per_second = number("framesPerSecond")?;
        let time_codes_per_second =
            number("timeCodesPerSecond")?.or(frames_per_second).unwrap_or(TIME_CODES_PER_SECOND);
        let meters_per_unit = number("metersPerUnit")?.unwrap_or(METERS_PER_UNIT);
        for (key, value) in [("timeCodesPerSecond", time_codes_per_second), ("metersPerUnit", meters_per_unit)] {
            ensure!(value > 0.0 && value.is_finite(), "`{key}` is {value}, and must be above 0");
        }
        let start = number("startTimeCode")?.or(number("startFrame")?);
        let end = number("endTimeCode")?.or(number("endFrame")?);
        Ok(Self {
            composition: compose::compose(&location, time_codes_per_second, variants, &layers)?,
            _layers: layers,
            time_codes_per_second,
            frames_per_second,
            time_range: start.zip(end).map(<[f64; 2]>::from).filter(is_range),
            meters_per_unit,
            is_z_up: root.strings("/", "upAxis")? == ["Z"],
        })
    }

    pub fn root(&self) -> Prim<'_> {
        Prim::root(&self.composition.prims, self.time_range.map_or(0.0, |[start, _]| start))
    }
}

/// Exporters write 0 to 0 when they have no range to give.
fn is_range(&[start, end]: &[f64; 2]) -> bool {
    (0.0..f64::INFINITY).contains(&(end - start)) && [start, end] != [0.0; 2]
}
