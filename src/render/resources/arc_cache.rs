//! A cache whose entries last as long as the shared values that they were made from.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

/// The key is the `Arc`'s address. The weak pointer keeps another value from getting that address while the entry exists.
pub struct ArcCache<K, V>(HashMap<usize, (Weak<K>, V)>);

impl<K, V> Default for ArcCache<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K, V: Clone> ArcCache<K, V> {
    pub fn get_or_make(&mut self, key: &Arc<K>, make: impl FnOnce() -> V) -> V {
        let (_, value) = self.0.entry(Arc::as_ptr(key).addr()).or_insert_with(|| (Arc::downgrade(key), make()));
        value.clone()
    }

    /// Removes the entries whose keys have been dropped.
    pub fn prune(&mut self) {
        self.0.retain(|_, (key, _)| key.strong_count() > 0);
    }
}
