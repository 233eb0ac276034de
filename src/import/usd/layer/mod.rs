//! One USD file: its prims and their fields, before composition.
//!
//! A cache may hold gigabytes, so each array stays in its file until it is asked for.

mod binary;
mod bytes;
mod compression;
mod location;
pub mod path;
mod scanner;
mod spline;
mod tables;
mod text;
pub mod value;

pub use location::Location;
pub use scanner::number_type;
pub use spline::Spline;

use crate::base::diagnostic::{Result, bail};
use crate::base::files::Asset;
use binary::Decoder;
use bytes::Bytes;
use scanner::Scanner;
use tables::Tables;
use value::{ListOp, Specs, Stored, Value};

pub struct Layer {
    /// What the layer's asset paths are relative to. For a package, this is its root layer.
    pub location: Location,
    /// The version of the file that was opened.
    pub file: Asset,
    bytes: Bytes,
    /// Only a binary layer has tables.
    tables: Option<Tables>,
    specs: Specs,
}

impl Layer {
    /// Opens a text or binary layer, or the root layer of a package. The content decides, not the extension.
    pub fn open(location: &Location) -> Result<Self> {
        Self::read(location.clone()).map_err(|error| error.at(location))
    }

    fn read(mut location: Location) -> Result<Self> {
        let file = Asset::on_demand(&location.file);
        let mut bytes = location.open()?;
        if bytes.starts_with(b"PK") {
            let root = bytes.first_member()?;
            bytes = bytes.member(&root)?;
            location = location.member(&root);
        }
        if bytes.starts_with(tables::MAGIC) {
            let (tables, specs) = tables::read(&bytes)?;
            return Ok(Self { location, file, bytes, tables: Some(tables), specs });
        }
        let specs = text::parse(&bytes.read_all()?, &location)?;
        Ok(Self { location, file, bytes, tables: None, specs })
    }

    pub fn has_spec(&self, path: &str) -> bool {
        self.specs.contains_key(path)
    }

    /// The paths of the specs that have a field, in no order.
    pub fn paths_with(&self, key: &str) -> impl Iterator<Item = &str> {
        self.specs.keys().map(String::as_str).filter(move |path| self.stored(path, key).is_some())
    }

    pub fn stored(&self, path: &str, key: &str) -> Option<&Stored> {
        self.specs.get(path)?.iter().find(|(name, _)| **name == *key).map(|(_, stored)| stored)
    }

    pub fn field(&self, path: &str, key: &str) -> Result<Option<Value>> {
        self.stored(path, key).map(|stored| self.decode(stored, path)).transpose()
    }

    pub fn strings(&self, path: &str, key: &str) -> Result<Vec<String>> {
        Ok(self.field(path, key)?.map_or_else(Vec::new, Value::into_strings))
    }

    pub fn number(&self, path: &str, key: &str) -> Result<Option<f64>> {
        Ok(self.field(path, key)?.and_then(Value::into_number))
    }

    pub fn list(&self, path: &str, key: &str) -> Result<ListOp> {
        Ok(if let Some(Value::List(list)) = self.field(path, key)? { *list } else { ListOp::default() })
    }

    /// Which kind of block a field is, if it is one. This reads nothing from the file.
    pub fn block(stored: &Stored) -> Option<Value> {
        match stored {
            Stored::Decoded(block @ (Value::Block | Value::AnimationBlock)) => Some(block.clone()),
            Stored::Binary(rep) => binary::block(*rep),
            _ => None,
        }
    }

    /// `path` names the value in errors.
    pub fn decode(&self, stored: &Stored, path: &str) -> Result<Value> {
        self.decode_unnamed(stored).map_err(|error| error.context(format!("`{path}`")).at(&self.location))
    }

    fn decode_unnamed(&self, stored: &Stored) -> Result<Value> {
        match (stored, &self.tables) {
            (Stored::Decoded(value), _) => Ok(value.clone()),
            (Stored::Binary(rep), Some(tables)) => Decoder { bytes: &self.bytes, tables }.decode(*rep),
            (Stored::Binary(_), None) => bail!("a text layer cannot hold a binary value"),
            (Stored::Text(range, kind), _) => {
                let text = self.bytes.cursor(range.start).array(range.end - range.start)?;
                Scanner::new(&text).numbers(*kind)
            }
            (Stored::Unsupported(feature), _) => bail!("{feature} are not supported"),
        }
    }
}
