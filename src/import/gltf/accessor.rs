//! The one reader of binary data. Every range is checked against its buffer before anything is allocated.

use super::compression;
use super::document::{Document, Uri, item};
use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::base::{files, limits};
use gltf::json::accessor::ComponentType;
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};
use std::borrow::Cow;
use std::path::PathBuf;

pub struct Accessors<'a> {
    root: &'a json::Root,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The decoded bytes of each compressed buffer view.
    inflated: Vec<Option<Vec<u8>>>,
}

/// How many elements the caller can use.
#[derive(Clone, Copy)]
pub enum Count {
    Any,
    Exactly(usize),
}

/// Elements of `width` numbers each, end to end.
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

/// Elements with nothing stored behind them may be this many, or one for each byte that the file does hold.
const UNBACKED_ELEMENTS: usize = 1 << 16;

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, files_read: &mut Vec<PathBuf>) -> Result<Self> {
        let root = &document.root;
        let mut buffers = Vec::new();
        for index in 0..root.buffers.len() {
            buffers.push(
                load_buffer(document, index, files_read).map_err(|error| error.context(format!("buffer {index}")))?,
            );
        }
        let (mut inflated, mut inflated_bytes) = (Vec::new(), 0);
        for index in 0..root.buffer_views.len() {
            let extension = compression::meshopt_extension(&document.raw["bufferViews"][index]);
            let bytes = extension.map(|extension| compression::inflate_view(extension, &buffers)).transpose();
            let bytes = bytes.map_err(|error| error.context(format!("buffer view {index}")))?;
            inflated_bytes = limits::FILE_BYTES.check(inflated_bytes + bytes.as_ref().map_or(0, Vec::len))?;
            inflated.push(bytes);
        }
        Ok(Self { root, buffers, inflated })
    }

    pub fn view(&self, index: Index<json::buffer::View>) -> Result<&[u8]> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        if let Some(bytes) = &self.inflated[index.value()] {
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

    /// What a stored integer is multiplied by: 1 unless the accessor is normalised.
    pub fn scale(&self, index: Index<Accessor>) -> Result<f32> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let full = match component_type(accessor)? {
            _ if !accessor.normalized => 1.0,
            ComponentType::I8 => 127.0,
            ComponentType::U8 => 255.0,
            ComponentType::I16 => 32_767.0,
            ComponentType::U16 => 65_535.0,
            ComponentType::U32 => u32::MAX as f32,
            ComponentType::F32 => 1.0,
        };
        Ok(1.0 / full)
    }

    /// Any accessor as finite floats.
    pub fn floats(&self, index: Index<Accessor>, count: Count) -> Result<Values<f32>> {
        let scale = self.scale(index)?;
        // The most negative integer of a normalised type also means -1.
        let least = if scale < 1.0 { -1.0 } else { f32::NEG_INFINITY };
        let scaled = move |integer: f32| (integer * scale).max(least);
        let values = match component_type(&self.root.accessors[index.value()])? {
            ComponentType::I8 => self.read(index, count, |bytes| scaled(i8::from_le_bytes(bytes).into())),
            ComponentType::U8 => self.read(index, count, |bytes| scaled(u8::from_le_bytes(bytes).into())),
            ComponentType::I16 => self.read(index, count, |bytes| scaled(i16::from_le_bytes(bytes).into())),
            ComponentType::U16 => self.read(index, count, |bytes| scaled(u16::from_le_bytes(bytes).into())),
            ComponentType::U32 => self.read(index, count, |bytes| scaled(u32::from_le_bytes(bytes) as f32)),
            ComponentType::F32 => self.read(index, count, f32::from_le_bytes),
        };
        let checked = values.and_then(|values| limits::check_numbers(&values.numbers).map(|()| values));
        checked.map_err(|error| error.context(format!("accessor {}", index.value())))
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
        let (width, count) = (shape.multiplicity(), self.count(index)?);
        if let Count::Exactly(wanted) = wanted {
            ensure!(count == wanted, "it has {count} elements where {wanted} are needed");
        }
        let decode =
            |element: &[u8]| element.as_chunks::<SIZE>().0.iter().map(|bytes| convert(*bytes)).collect::<Vec<T>>();
        let mut numbers = match accessor.buffer_view {
            Some(view) => {
                let (bytes, size) = (self.view(view)?, width * SIZE);
                let stride = self.root.buffer_views[view.value()]
                    .byte_stride
                    .map(|stride| stride.0)
                    .filter(|&stride| stride > 0)
                    .unwrap_or(size);
                ensure!(
                    (size..=1 << 16).contains(&stride),
                    "a stride of {stride} bytes does not suit elements of {size}"
                );
                let span = count.checked_sub(1).map_or(0, |steps| steps as u64 * stride as u64 + size as u64);
                let bytes = slice(bytes, accessor.byte_offset.map_or(0, |offset| offset.0), span)?;
                if stride == size {
                    decode(bytes)
                } else {
                    let mut numbers = Vec::with_capacity(count * width);
                    for element in bytes.chunks(stride) {
                        numbers.extend(element[..size].as_chunks().0.iter().map(|bytes| convert(*bytes)));
                    }
                    numbers
                }
            }
            None => {
                let held = self.buffers.iter().map(|buffer| buffer.len()).sum::<usize>().max(UNBACKED_ELEMENTS);
                ensure!(
                    matches!(wanted, Count::Exactly(_)) || count <= held,
                    "it claims {count} elements, but has no data"
                );
                vec![T::default(); count * width]
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let changed = sparse.count.0;
            ensure!(changed <= count as u64, "it replaces {changed} of only {count} elements");
            let Checked::Valid(index_type) = &sparse.indices.component_type else {
                bail!("its sparse index type is unknown")
            };
            let index_size = index_type.0.size();
            let places = slice(
                self.view(sparse.indices.buffer_view)?,
                sparse.indices.byte_offset.0,
                changed * index_size as u64,
            )?;
            let values = decode(slice(
                self.view(sparse.values.buffer_view)?,
                sparse.values.byte_offset.0,
                changed * (width * SIZE) as u64,
            )?);
            for (place, value) in places.chunks(index_size).zip(values.chunks(width)) {
                let place = place.iter().rev().fold(0, |place, &byte| place << 8 | usize::from(byte));
                ensure!(place < count, "it replaces element {place} of only {count}");
                numbers[place * width..][..width].copy_from_slice(value);
            }
        }
        Ok(Values { width, numbers })
    }
}

fn component_type(accessor: &Accessor) -> Result<ComponentType> {
    match accessor.component_type {
        Checked::Valid(component) => Ok(component.0),
        Checked::Invalid => bail!("an accessor's component type is unknown"),
    }
}

pub fn slice(bytes: &[u8], offset: u64, length: u64) -> Result<&[u8]> {
    let end = offset.saturating_add(length);
    ensure!(end <= bytes.len() as u64, "it claims bytes up to {end}, but there are only {}", bytes.len());
    Ok(&bytes[offset as usize..end as usize])
}

fn load_buffer<'a>(document: &Document<'a>, index: usize, files_read: &mut Vec<PathBuf>) -> Result<Cow<'a, [u8]>> {
    let buffer = &document.root.buffers[index];
    // A fallback only stands in for compressed data, and is usually not shipped.
    if compression::meshopt_extension(&document.raw["buffers"][index])
        .is_some_and(|extension| extension["fallback"] == true)
    {
        return Ok(Cow::Borrowed(&[]));
    }
    let (bytes, source) = match buffer.uri.as_deref().map(|uri| document.resolve(uri)).transpose()? {
        Some(Uri::Data(bytes)) => (Cow::Owned(bytes), "its data".to_owned()),
        Some(Uri::File(name)) => {
            let path = document.beside(&name);
            let bytes = files::read_bytes(&path).map_err(|error| error.without_place().context(format!("`{name}`")))?;
            files_read.push(path);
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
