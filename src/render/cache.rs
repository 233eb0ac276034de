//! What the device holds for a shared value, kept for as long as that value lives.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

/// Keyed by address. The weak pointer keeps that address from being used again while the entry stands.
pub struct Cache<K, V>(HashMap<usize, (Weak<K>, V)>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K, V: Clone> Cache<K, V> {
    pub fn get(&mut self, key: &Arc<K>, make: impl FnOnce() -> V) -> V {
        self.0.entry(Arc::as_ptr(key).addr()).or_insert_with(|| (Arc::downgrade(key), make())).1.clone()
    }

    pub fn drop_dead(&mut self) {
        self.0.retain(|_, (key, _)| key.strong_count() > 0);
    }
}
