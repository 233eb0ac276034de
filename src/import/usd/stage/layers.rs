//! The layers of a stage, each opened once.

use crate::base::diagnostic::Result;
use crate::import::usd::layer::{Layer, Location};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Default)]
pub struct LayerCache(Mutex<HashMap<Location, Arc<Layer>>>);

impl LayerCache {
    pub fn open(&self, location: &Location) -> Result<Arc<Layer>> {
        let mut layers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(layer) = layers.get(location) {
            return Ok(layer.clone());
        }
        let layer = Arc::new(Layer::open(location)?);
        layers.insert(location.clone(), layer.clone());
        Ok(layer)
    }
}
