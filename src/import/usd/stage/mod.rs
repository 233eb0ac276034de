//! A composed stage: a tree of prims whose values come from many layers.
//!
//! `arcs` builds each prim's index, which orders its opinions, and `compose` makes the tree from those. An `Attribute`
//! then finds its value in the layers or in value clips, one time sample at a time and on any thread.

mod arcs;
mod attribute;
mod clips;
mod compose;
mod layer_stack;
mod layers;
mod path_map;
mod prim;
mod prim_index;
mod samples;
mod site;

use std::path::Path;
use std::sync::Arc;

pub use attribute::{Attribute, list_at};
pub use compose::Composition;
use layers::LayerCache;
pub use prim::Prim;

use super::layer::Location;
use crate::base::diagnostic::{Result, ensure};

/// USD's fallback, for a root layer that does not say.
const METERS_PER_UNIT: f64 = 0.01;
/// Metres. Lengths in a unit outside this range would overflow.
const UNIT_RANGE: std::ops::RangeInclusive<f64> = 1e-9..=1e9;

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
        let root = layers.open(&Location::new(path))?;
        let number = |key: &str| root.number("/", key);
        let frames_per_second = number("framesPerSecond")?;
        let time_codes_per_second = layer_stack::time_codes_per_second(&root)?;
        let meters_per_unit = number("metersPerUnit")?.unwrap_or(METERS_PER_UNIT);
        ensure!(
            UNIT_RANGE.contains(&meters_per_unit),
            "`metersPerUnit` is {meters_per_unit}, which is no usable length"
        );
        let start = number("startTimeCode")?.or(number("startFrame")?);
        let end = number("endTimeCode")?.or(number("endFrame")?);
        Ok(Self {
            composition: compose::compose(root.clone(), variants, &layers)?,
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
