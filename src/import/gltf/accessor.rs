//! Reads binary data through accessors. Every range is checked against its buffer before memory is allocated.

use super::document::{Document, Uri, item, slice};
use super::meshopt;
use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::base::files::Asset;
use crate::base::limits;
use gltf::json::accessor::ComponentType;
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};
use std::borrow::Cow;

pub struct Accessors<'a> {
    root: &'a json::Root,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The decoded bytes of each compressed buffer view.
    decompressed: Vec<Option<Vec<u8>>>,
}

/// The number of elements that an accessor must have.
#[derive(Clone, Copy)]
pub enum Count {
    Any,
    Exactly(usize),
}

/// Elements of `width` numbers each, stored end to end.
#[derive(Clone)]
pub struct Values<T> {
    pub width: usize,
    pub numbers: Vec<T>,
}

impl<T: bytemuck::Pod> Values<T> {
    pub fn into_arrays<const WIDTH: usize>(self) -> Result<Vec<[T; WIDTH]>> {
        ensure!(self.width == WIDTH, "an accessor has {} numbers an element where {WIDTH} are needed", self.width);
        Ok(self.numbers.as_chunks().0.to_vec())
    }
}

/// An accessor without a buffer view may have this many elements, or one for each byte in the file's buffers.
/// The limit keeps a small file from claiming all memory.
const MAX_ELEMENTS_WITHOUT_DATA: usize = 1 << 16;
/// The specification allows a stride of 252 bytes. Larger ones are read too, up to this, so that sizes cannot overflow.
const MAX_STRIDE: usize = 1 << 16;

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, files_read: &mut Vec<Asset>) -> Result<Self> {
        let root = &document.root;
        let mut buffers = Vec::new();
        for index in 0..root.buffers.len() {
            buffers.push(
                load_buffer(document, index, files_read).map_err(|error| error.context(format!("buffer {index}")))?,
            );
        }
        let mut decompressed = Vec::new();
        let mut decompressed_bytes = 0;
        for index in 0..root.buffer_views.len() {
            let extension = meshopt::extension_of(&document.raw["bufferViews"][index]);
            let bytes = extension.map(|extension| meshopt::decompress_view(extension, &buffers)).transpose();
            let bytes = bytes.map_err(|error| error.context(format!("buffer view {index}")))?;
            decompressed_bytes = limits::FILE_BYTES.check(decompressed_bytes + bytes.as_ref().map_or(0, Vec::len))?;
            decompressed.push(bytes);
        }
        Ok(Self { root, buffers, decompressed })
    }

    pub fn view(&self, index: Index<json::buffer::View>) -> Result<&[u8]> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        if let Some(bytes) = &self.decompressed[index.value()] {
            return Ok(bytes);
        }
        let bytes = slice(
            item(&self.buffers, view.buffer, "buffer")?,
            view.byte_offset.map_or(0, |offset| offset.0),
            view.byte_length.0,
        );
        bytes.map_err(|error| error.context(format!("buffer view {}", index.value())))
    }

    pub fn count(&self, index: Index<Accessor>) -> Result<usize> {
        limits::INDICES.check(item(&self.root.accessors, index, "accessor")?.count.0)
    }

    /// Returns the factor for an accessor's stored integers, which is 1 unless the accessor is normalised.
    pub fn scale(&self, index: Index<Accessor>) -> Result<f32> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let full_scale = match component_type(accessor)? {
            _ if !accessor.normalized => 1.0,
            ComponentType::I8 => 127.0,
            ComponentType::U8 => 255.0,
            ComponentType::I16 => 32_767.0,
            ComponentType::U16 => 65_535.0,
            ComponentType::U32 => u32::MAX as f32,
            ComponentType::F32 => 1.0,
        };
        Ok(1.0 / full_scale)
    }

    /// Reads an accessor of any component type as finite floats.
    pub fn floats(&self, index: Index<Accessor>, count: Count) -> Result<Values<f32>> {
        let scale = self.scale(index)?;
        // The most negative integer of a normalised type also means -1.
        let min = if scale < 1.0 { -1.0 } else { f32::NEG_INFINITY };
        let scaled = move |integer: f32| (integer * scale).max(min);
        let values = match component_type(&self.root.accessors[index.value()])? {
            ComponentType::I8 => self.read(index, count, |bytes| scaled(i8::from_le_bytes(bytes).into())),
            ComponentType::U8 => self.read(index, count, |bytes| scaled(u8::from_le_bytes(bytes).into())),
            ComponentType::I16 => self.read(index, count, |bytes| scaled(i16::from_le_bytes(bytes).into())),
            ComponentType::U16 => self.read(index, count, |bytes| scaled(u16::from_le_bytes(bytes).into())),
            ComponentType::U32 => self.read(index, count, |bytes| scaled(u32::from_le_bytes(bytes) as f32)),
            ComponentType::F32 => self.read(index, count, f32::from_le_bytes),
        };
        let in_accessor = |error: Error| error.context(format!("accessor {}", index.value()));
        let values = values.map_err(in_accessor)?;
        limits::check_numbers(&values.numbers).map_err(in_accessor)?;
        Ok(values)
    }

    pub fn indices(&self, index: Index<Accessor>) -> Result<Vec<u32>> {
        let values = match component_type(item(&self.root.accessors, index, "accessor")?)? {
            ComponentType::U8 => self.read(index, Count::Any, |bytes| u8::from_le_bytes(bytes).into()),
            ComponentType::U16 => self.read(index, Count::Any, |bytes| u16::from_le_bytes(bytes).into()),
            ComponentType::U32 => self.read(index, Count::Any, u32::from_le_bytes),
            _ => Err(Error::input("indices must be unsigned integers")),
        };
        values.map(|values| values.numbers).map_err(|error| error.context(format!("accessor {}", index.value())))
    }

    fn read<T: Copy + Default, const SIZE: usize>(
        &self,
        index: Index<Accessor>,
        wanted: Count,
        convert: impl Fn([u8; SIZE]) -> T,
    ) -> Result<Values<T>> {
        let accessor = &self.root.accessors[index.value()];
        let Checked::Valid(shape) = accessor.type_ else { bail!("its type is unknown") };
        let width = shape.multiplicity();
        let count = self.count(index)?;
        if let Count::Exactly(wanted) = wanted {
            ensure!(count == wanted, "it has {count} elements where {wanted} are needed");
        }
        let numbers = match accessor.buffer_view {
            Some(view) => {
                self.read_view(view, accessor.byte_offset.map_or(0, |offset| offset.0), count, width, &convert)?
            }
            None => {
                let file_bytes: usize = self.buffers.iter().map(|buffer| buffer.len()).sum();
                let is_bounded =
                    matches!(wanted, Count::Exactly(_)) || count <= file_bytes.max(MAX_ELEMENTS_WITHOUT_DATA);
                ensure!(is_bounded, "it claims {count} elements, but has no data");
                vec![T::default(); count * width]
            }
        };
        let mut values = Values { width, numbers };
        if let Some(sparse) = &accessor.sparse {
            self.apply_sparse(sparse, &mut values, &convert)?;
        }
        Ok(values)
    }

    /// Reads `count` elements of `width` numbers, starting `offset` bytes into a buffer view.
    fn read_view<T, const SIZE: usize>(
        &self,
        view: Index<json::buffer::View>,
        offset: u64,
        count: usize,
        width: usize,
        convert: &impl Fn([u8; SIZE]) -> T,
    ) -> Result<Vec<T>> {
        let bytes = self.view(view)?;
        let size = width * SIZE;
        let stated_stride = self.root.buffer_views[view.value()].byte_stride.map_or(0, |stride| stride.0);
        let stride = if stated_stride > 0 { stated_stride } else { size };
        ensure!((size..=MAX_STRIDE).contains(&stride), "a stride of {stride} bytes does not suit elements of {size}");
        let length = count.checked_sub(1).map_or(0, |steps| steps as u64 * stride as u64 + size as u64);
        let bytes = slice(bytes, offset, length)?;
        if stride == size {
            return Ok(decode(bytes, convert).collect());
        }
        let mut numbers = Vec::with_capacity(count * width);
        for element in bytes.chunks(stride) {
            numbers.extend(decode(&element[..size], convert));
        }
        Ok(numbers)
    }

    /// Overwrites the elements that a sparse accessor replaces.
    fn apply_sparse<T: Copy, const SIZE: usize>(
        &self,
        sparse: &json::accessor::sparse::Sparse,
        values: &mut Values<T>,
        convert: &impl Fn([u8; SIZE]) -> T,
    ) -> Result<()> {
        let width = values.width;
        let count = values.numbers.len() / width;
        let replaced = sparse.count.0;
        ensure!(replaced <= count as u64, "it replaces {replaced} of only {count} elements");
        let Checked::Valid(index_type) = &sparse.indices.component_type else {
            bail!("its sparse index type is unknown")
        };
        let index_size = index_type.0.size();
        let index_view = self.view(sparse.indices.buffer_view)?;
        let indices = slice(index_view, sparse.indices.byte_offset.0, replaced * index_size as u64)?;
        let value_view = self.view(sparse.values.buffer_view)?;
        let replacements = slice(value_view, sparse.values.byte_offset.0, replaced * (width * SIZE) as u64)?;
        let replacements: Vec<T> = decode(replacements, convert).collect();
        for (little_endian, replacement) in indices.chunks(index_size).zip(replacements.chunks(width)) {
            let index = little_endian.iter().rev().fold(0, |index, &byte| index << 8 | usize::from(byte));
            ensure!(index < count, "it replaces element {index} of only {count}");
            values.numbers[index * width..][..width].copy_from_slice(replacement);
        }
        Ok(())
    }
}

fn decode<T, const SIZE: usize>(bytes: &[u8], convert: &impl Fn([u8; SIZE]) -> T) -> impl Iterator<Item = T> {
    bytes.as_chunks().0.iter().map(|bytes| convert(*bytes))
}

fn component_type(accessor: &Accessor) -> Result<ComponentType> {
    match accessor.component_type {
        Checked::Valid(component) => Ok(component.0),
        Checked::Invalid => bail!("an accessor's component type is unknown"),
    }
}

fn load_buffer<'a>(document: &Document<'a>, index: usize, files_read: &mut Vec<Asset>) -> Result<Cow<'a, [u8]>> {
    let buffer = &document.root.buffers[index];
    // A fallback buffer holds the same data uncompressed, for readers without meshopt. It is usually not shipped.
    if meshopt::extension_of(&document.raw["buffers"][index]).is_some_and(|extension| extension["fallback"] == true) {
        return Ok(Cow::Borrowed(&[]));
    }
    let (bytes, source) = match buffer.uri.as_deref().map(|uri| document.resolve(uri)).transpose()? {
        Some(Uri::Data(bytes)) => (Cow::Owned(bytes), "its data".to_owned()),
        Some(Uri::File(name)) => {
            let file = Asset::new(&document.beside(&name));
            let bytes = file.read().map_err(|error| error.without_place().context(format!("`{name}`")))?;
            files_read.push(file);
            (Cow::Owned(bytes), format!("`{name}`"))
        }
        None if index > 0 => return Ok(Cow::Borrowed(&[])),
        None => (Cow::Borrowed(document.binary.unwrap_or_default()), "the binary chunk".to_owned()),
    };
    ensure!(
        bytes.len() as u64 >= buffer.byte_length.0,
        "{source} is cut off: it has {} of {} bytes",
        bytes.len(),
        buffer.byte_length.0
    );
    Ok(bytes)
}
