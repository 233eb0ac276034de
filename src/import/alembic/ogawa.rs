//! Ogawa, Alembic's container: a tree of groups whose leaves are blocks of bytes. All numbers are little-endian.

use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::files::OpenFile;
use std::sync::Arc;

const SIGNATURE: &[u8] = b"Ogawa";
const HDF5_SIGNATURE: &[u8] = b"\x89HDF";
/// A writer sets the byte after the signature to this when it closes the file.
const CLOSED: u8 = 0xFF;
/// This bit of a child's address marks a block. Without it, the child is a group.
const BLOCK_BIT: u64 = 1 << 63;

/// A count, then the address of each child. Children are read only when they are asked for.
#[derive(Clone, Debug)]
pub struct Group {
    file: Arc<OpenFile>,
    /// Zero for an empty group.
    pub address: u64,
    pub child_count: u64,
}

/// A size, then that many bytes.
pub struct Block<'a> {
    file: &'a OpenFile,
    start: u64,
    pub size: u64,
}

pub fn damaged(cause: &str) -> Error {
    Error::input(format!("the Alembic file is damaged: {cause}"))
}

impl Group {
    pub fn root(file: Arc<OpenFile>) -> Result<Self> {
        let header: Vec<u8> = file.read(0, file.size().min(8))?;
        if header.starts_with(HDF5_SIGNATURE) {
            let error = Error::input("this Alembic file is in the old HDF5 format, and only Ogawa is read");
            return Err(error.help("export it as Ogawa, or run Alembic's `abcconvert -toOgawa old.abc new.abc`"));
        }
        ensure!(header.starts_with(SIGNATURE), "this is not an Alembic file");
        ensure!(header.get(5) == Some(&CLOSED), "the Alembic file is unfinished: its export is running, or has failed");
        let address = file.read(8, 1)?[0];
        Self::at(file, address)
    }

    fn at(file: Arc<OpenFile>, address: u64) -> Result<Self> {
        let child_count = if address == 0 { 0 } else { file.read(address, 1)?[0] };
        if child_count > (file.size() - address) / 8 {
            return Err(damaged("a group is larger than the file"));
        }
        Ok(Self { file, address, child_count })
    }

    fn child(&self, index: u64) -> Result<u64> {
        if index >= self.child_count {
            return Err(damaged("a group has too few children"));
        }
        Ok(self.file.read(self.address + 8 + 8 * index, 1)?[0])
    }

    pub fn group(&self, index: u64) -> Result<Self> {
        match self.child(index)? {
            address if address & BLOCK_BIT == 0 => Self::at(self.file.clone(), address),
            _ => Err(damaged("a block stands where a group should")),
        }
    }

    pub fn block(&self, index: u64) -> Result<Block<'_>> {
        let child = self.child(index)?;
        if child & BLOCK_BIT == 0 {
            return Err(damaged("a group stands where a block should"));
        }
        let address = child & !BLOCK_BIT;
        let size = if address == 0 { 0 } else { self.file.read(address, 1)?[0] };
        Ok(Block { file: &self.file, start: address + 8, size })
    }

    /// The bytes of the last child, which describe the others. An empty group has none.
    pub fn headers(&self) -> Result<Vec<u8>> {
        match self.child_count {
            0 => Ok(Vec::new()),
            count => self.block(count - 1)?.values(0),
        }
    }
}

impl Block<'_> {
    /// The block's contents after its first `skipped` bytes.
    pub fn values<T: bytemuck::Pod>(&self, skipped: u64) -> Result<Vec<T>> {
        match self.size.saturating_sub(skipped) / size_of::<T>() as u64 {
            0 => Ok(Vec::new()),
            count => self.file.read(self.start + skipped, count),
        }
    }
}

/// Takes the fields of a header in turn.
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| damaged("a header is cut short"))
    }

    pub fn value<T: bytemuck::Pod>(&mut self) -> Result<T> {
        self.bytes(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub fn text(&mut self, length: usize) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes(length)?).into_owned())
    }
}
