//! A texture's picture, which is decoded only when it is used and is not kept afterwards.

use crate::base::diagnostic::Warning;
use crate::model::picture::Picture;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, OnceLock, Weak};

/// The error is the warning that says why the picture is left out.
type Readable<T> = Result<T, Warning>;
type Measure = Box<dyn FnOnce() -> Readable<[u32; 2]> + Send>;

#[derive(Clone)]
pub struct Deferred(Arc<Source>);

struct Source {
    size: LazyLock<Readable<[u32; 2]>, Measure>,
    decode: Box<dyn Fn() -> Readable<Arc<Picture>> + Send + Sync>,
    has_alpha: OnceLock<bool>,
}

impl Deferred {
    /// `measure` must find the faults that `decode` would, and give its size, in as little time as it can.
    pub fn new(
        measure: impl FnOnce() -> Readable<[u32; 2]> + Send + 'static,
        decode: impl Fn() -> Readable<Arc<Picture>> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(Source {
            size: LazyLock::new(Box::new(measure)),
            decode: Box::new(decode),
            has_alpha: OnceLock::new(),
        }))
    }

    pub fn unreadable(warning: Warning) -> Self {
        let again = warning.clone();
        Self::new(move || Err(warning), move || Err(again.clone()))
    }

    /// This also tells whether the picture can be read.
    pub fn size(&self) -> Result<[u32; 2], &Warning> {
        self.0.size.as_ref().copied()
    }

    /// Each call decodes the picture again.
    pub fn decode(&self) -> Readable<Arc<Picture>> {
        self.size().map_err(Warning::clone)?;
        (self.0.decode)()
    }

    /// The first call decodes the picture.
    pub fn has_alpha(&self) -> bool {
        // Decoding may run other tasks on this thread, so it must not hold the cell's lock.
        let has_alpha = self.0.has_alpha.get().copied();
        let has_alpha = has_alpha.unwrap_or_else(|| self.decode().is_ok_and(|picture| picture.has_alpha()));
        *self.0.has_alpha.get_or_init(|| has_alpha)
    }

    /// All clones of one picture have the same address.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn downgrade(&self) -> WeakDeferred {
        WeakDeferred(Arc::downgrade(&self.0))
    }
}

/// This does not keep its picture, but no other picture gets the same address while it exists.
pub struct WeakDeferred(Weak<Source>);

impl WeakDeferred {
    pub fn upgrade(&self) -> Option<Deferred> {
        self.0.upgrade().map(Deferred)
    }
}

impl From<Picture> for Deferred {
    fn from(picture: Picture) -> Self {
        let size = picture.size();
        let picture = Arc::new(picture);
        Self::new(move || Ok(size), move || Ok(picture.clone()))
    }
}

/// Clones of one picture are equal. Nothing is decoded to compare them.
impl PartialEq for Deferred {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Deferred {}

impl Hash for Deferred {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

impl std::fmt::Debug for Deferred {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Deferred")
    }
}
