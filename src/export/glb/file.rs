//! The container of a `.glb` file: its JSON, its binary buffer, and the accessors that join them.

use serde_json::{Value, json};
use std::io::{self, Write};

/// The `target` of a buffer view that holds vertex attributes (ARRAY_BUFFER) or indices (ELEMENT_ARRAY_BUFFER).
pub const VERTICES: Option<u32> = Some(34_962);
pub const INDICES: Option<u32> = Some(34_963);

// These are in bytes, from the glTF 2.0 specification, section 4.4.
const ALIGNMENT: usize = 4;
const FILE_HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

/// A number type that an accessor can hold.
pub trait ComponentType: bytemuck::Pod + PartialOrd + Into<Value> {
    /// The accessor's `componentType`.
    const CODE: u32;
}

impl ComponentType for f32 {
    const CODE: u32 = 5126;
}

impl ComponentType for u16 {
    const CODE: u32 = 5123;
}

impl ComponentType for u32 {
    const CODE: u32 = 5125;
}

/// A file that is being built in memory. Each method that adds an object gives the object's index.
pub struct GlbFile {
    pub json: Value,
    binary: Vec<u8>,
}

impl GlbFile {
    /// `extras` is stored as `asset.extras.sweatbox`.
    pub fn new(extras: Value) -> Self {
        let asset = json!({
            "version": "2.0",
            "generator": concat!("sweatbox ", env!("CARGO_PKG_VERSION")),
            "extras": { "sweatbox": extras },
        });
        Self { json: json!({ "asset": asset }), binary: Vec::new() }
    }

    /// Appends to a top-level list, such as `nodes`.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        append(&mut self.json[list], item)
    }

    pub fn use_extension(&mut self, extension: &str) {
        if !self.json["extensionsUsed"].as_array().is_some_and(|used| used.contains(&extension.into())) {
            self.push("extensionsUsed", extension.into());
        }
    }

    pub fn buffer_view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(ALIGNMENT), 0);
        self.push("bufferViews", view)
    }

    /// Adds an accessor whose elements have `width` numbers each. There must be at least one element.
    pub fn accessor<T: ComponentType>(&mut self, width: usize, numbers: &[T], target: Option<u32>) -> usize {
        // glTF requires bounds for positions and times. It is simplest to give them for every accessor.
        let bound = |is_beyond: fn(&T, &T) -> bool| {
            let extreme = |axis: usize| {
                let values = numbers.iter().copied().skip(axis).step_by(width);
                values.reduce(|extreme, value| if is_beyond(&value, &extreme) { value } else { extreme })
            };
            (0..width).filter_map(extreme).map(T::into).collect::<Value>()
        };
        let accessor = json!({
            "bufferView": self.buffer_view(bytemuck::cast_slice(numbers), target),
            "componentType": T::CODE,
            "count": numbers.len() / width,
            "type": (["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4")),
            "min": bound(T::lt),
            "max": bound(T::gt),
        });
        self.push("accessors", accessor)
    }

    /// Adds an accessor of floats, or of vectors, quaternions or matrices of floats.
    pub fn floats<T: bytemuck::Pod>(&mut self, elements: &[T], target: Option<u32>) -> usize {
        self.accessor::<f32>(size_of::<T>() / size_of::<f32>(), bytemuck::cast_slice(elements), target)
    }

    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        if !self.binary.is_empty() {
            self.json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        }
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(ALIGNMENT), b' ');
        let mut chunks = vec![(*b"JSON", &text), (*b"BIN\0", &self.binary)];
        chunks.retain(|(_, bytes)| !bytes.is_empty());

        let length = FILE_HEADER + chunks.iter().map(|(_, bytes)| CHUNK_HEADER + bytes.len()).sum::<usize>();
        out.write_all(&[*b"glTF", 2_u32.to_le_bytes(), length_field(length)?].concat())?;
        for (kind, bytes) in chunks {
            out.write_all(&[length_field(bytes.len())?, kind].concat())?;
            out.write_all(bytes)?;
        }
        Ok(())
    }
}

fn length_field(length: usize) -> io::Result<[u8; 4]> {
    let length = u32::try_from(length).map_err(|_| io::Error::other("a .glb file cannot hold over 4 GiB"))?;
    Ok(length.to_le_bytes())
}

/// Appends to a list and gives the item's index. A list is created by its first item, since glTF forbids empty lists.
pub fn append(list: &mut Value, item: Value) -> usize {
    let mut items = if let Value::Array(items) = list.take() { items } else { Vec::new() };
    items.push(item);
    let index = items.len() - 1;
    *list = items.into();
    index
}
