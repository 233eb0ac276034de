//! Packs small lists of vertices or indices into shared buffers. With a buffer for each, the time that wgpu takes to
//! free them would grow as the square of their number.

use super::gpu::Gpu;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use wgpu::{Buffer, BufferSlice, BufferUsages};

/// A list of this many bytes gets a buffer of its own, which saves a copy.
const MIN_OWN_BYTES: usize = 64 << 10;
/// A shared buffer is closed at this many bytes. It stays in memory as long as any of its lists does.
const MAX_SHARED_BYTES: usize = 1 << 20;
const USAGE: BufferUsages = BufferUsages::VERTEX.union(BufferUsages::INDEX);

/// One list on the device. It can be bound once its packer has been dropped.
#[derive(Clone)]
pub struct BufferRange {
    buffer: Arc<OnceLock<Buffer>>,
    bytes: Range<u64>,
}

impl BufferRange {
    pub fn slice(&self) -> BufferSlice<'_> {
        self.buffer.get().expect("the packer has been dropped").slice(self.bytes.clone())
    }

    pub fn byte_count(&self) -> usize {
        (self.bytes.end - self.bytes.start) as usize
    }
}

impl PartialEq for BufferRange {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.buffer, &other.buffer) && self.bytes == other.bytes
    }
}

pub struct Packer<'a> {
    gpu: &'a Gpu,
    /// These bytes will go into `open_buffer`.
    waiting: Vec<u8>,
    open_buffer: Arc<OnceLock<Buffer>>,
}

impl<'a> Packer<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, waiting: Vec::new(), open_buffer: Arc::default() }
    }

    /// `values` must not be empty, and their size must be a multiple of four bytes.
    pub fn push<T: bytemuck::Pod>(&mut self, values: &[T]) -> BufferRange {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        if bytes.len() >= MIN_OWN_BYTES {
            return BufferRange {
                buffer: Arc::new(self.gpu.buffer(USAGE, bytes).into()),
                bytes: 0..bytes.len() as u64,
            };
        }
        if self.waiting.len() >= MAX_SHARED_BYTES {
            self.close_buffer();
        }
        let start = self.waiting.len() as u64;
        self.waiting.extend_from_slice(bytes);
        BufferRange { buffer: self.open_buffer.clone(), bytes: start..self.waiting.len() as u64 }
    }

    fn close_buffer(&mut self) {
        if !self.waiting.is_empty() {
            std::mem::take(&mut self.open_buffer).get_or_init(|| self.gpu.buffer(USAGE, &self.waiting));
            self.waiting.clear();
        }
    }
}

impl Drop for Packer<'_> {
    fn drop(&mut self) {
        self.close_buffer();
    }
}
