//! A binary glTF file under construction.

use serde_json::{Value, json};
use std::io::{self, Write};

pub const VERTICES: Option<u32> = Some(34_962);
pub const INDICES: Option<u32> = Some(34_963);

/// A number type that an accessor can hold, with its glTF code.
pub trait Component: bytemuck::Pod + PartialOrd + Into<Value> {
    const CODE: u32;
}

impl Component for f32 {
    const CODE: u32 = 5126;
}

impl Component for u16 {
    const CODE: u32 = 5123;
}

impl Component for u32 {
    const CODE: u32 = 5125;
}

pub struct Writer {
    pub json: Value,
    binary: Vec<u8>,
}

impl Writer {
    pub fn new(extras: Value) -> Self {
        let asset = json!({ "version": "2.0", "generator": concat!("sweatbox ", env!("CARGO_PKG_VERSION")), "extras": { "sweatbox": extras } });
        Self { json: json!({ "asset": asset }), binary: Vec::new() }
    }

    /// Appends to a top-level list, and gives the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        append(&mut self.json[list], item)
    }

    pub fn uses(&mut self, extension: &str) {
        if !self.json["extensionsUsed"].as_array().is_some_and(|used| used.contains(&extension.into())) {
            self.push("extensionsUsed", extension.into());
        }
    }

    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Elements of `width` numbers each; there must be at least one. Bounds are always given, since positions and times need them.
    pub fn accessor<T: Component>(&mut self, width: usize, numbers: &[T], target: Option<u32>) -> usize {
        let bound = |is_better: fn(&T, &T) -> bool| {
            let best = |axis: usize| {
                numbers
                    .iter()
                    .copied()
                    .skip(axis)
                    .step_by(width)
                    .reduce(|best, number| if is_better(&number, &best) { number } else { best })
            };
            (0..width).filter_map(best).map(T::into).collect::<Value>()
        };
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4");
        let view = self.view(bytemuck::cast_slice(numbers), target);
        let accessor = json!({ "bufferView": view, "componentType": T::CODE, "count": numbers.len() / width, "type": shape, "min": bound(T::lt), "max": bound(T::gt) });
        self.push("accessors", accessor)
    }

    /// Vectors, quaternions or matrices of floats.
    pub fn floats<T: bytemuck::Pod>(&mut self, elements: &[T], target: Option<u32>) -> usize {
        self.accessor::<f32>(size_of::<T>() / 4, bytemuck::cast_slice(elements), target)
    }

    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        if !self.binary.is_empty() {
            self.json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        }
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks: Vec<(&[u8; 4], &[u8])> = [(b"JSON", &text[..]), (b"BIN\0", &self.binary)]
            .into_iter()
            .filter(|(_, bytes)| !bytes.is_empty())
            .collect();
        let word = |number: usize| {
            u32::try_from(number)
                .map(u32::to_le_bytes)
                .map_err(|_| io::Error::other("a .glb file cannot hold over 4 GiB"))
        };
        out.write_all(
            &[*b"glTF", word(2)?, word(12 + chunks.iter().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>())?].concat(),
        )?;
        for (kind, bytes) in chunks {
            out.write_all(&[word(bytes.len())?, *kind].concat())?;
            out.write_all(bytes)?;
        }
        Ok(())
    }
}

/// Appends to a list that may not exist yet, since glTF forbids empty ones. Gives the index.
pub fn append(list: &mut Value, item: Value) -> usize {
    let mut items = if let Value::Array(items) = list.take() { items } else { Vec::new() };
    items.push(item);
    let index = items.len() - 1;
    *list = items.into();
    index
}
