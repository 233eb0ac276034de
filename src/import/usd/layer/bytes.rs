//! Random access to a file or to a member of a package, without reading it whole.

use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::{files, limits};
use bytemuck::Pod;
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use zip::{CompressionMethod, ZipArchive};

/// A range of bytes that any thread can read.
#[derive(Clone)]
pub struct Bytes {
    source: Backing,
    start: u64,
    length: u64,
}

#[derive(Clone)]
enum Backing {
    File(Arc<FileVersion>),
    Memory(Arc<[u8]>),
}

/// A file as it was when it was first opened.
struct FileVersion {
    path: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
}

struct LastFile {
    version: Arc<FileVersion>,
    reader: BufReader<File>,
    position: u64,
}

thread_local! {
    /// Each thread keeps one file open, because a stage can have more layers than a process may have handles.
    static LAST_FILE: RefCell<Option<LastFile>> = const { RefCell::new(None) };
}

impl FileVersion {
    fn check(&self, file: &File) -> io::Result<()> {
        let now = file.metadata()?;
        let is_same = now.len() == self.length && now.modified().ok() == self.modified;
        if is_same { Ok(()) } else { Err(io::Error::other("it was overwritten while it was being read")) }
    }

    fn read(self: &Arc<Self>, position: u64, into: &mut [u8]) -> io::Result<()> {
        let mut open = match LAST_FILE.take() {
            Some(open) if Arc::ptr_eq(&open.version, self) => open,
            _ => LastFile { version: self.clone(), reader: BufReader::new(File::open(&self.path)?), position: 0 },
        };
        open.reader.seek_relative(position as i64 - open.position as i64)?;
        let is_buffered = open.reader.buffer().len() >= into.len();
        open.reader.read_exact(into)?;
        // Bytes from two versions of a file must never be mixed.
        if !is_buffered {
            self.check(open.reader.get_ref())?;
        }
        open.position = position + into.len() as u64;
        LAST_FILE.set(Some(open));
        Ok(())
    }
}

impl Bytes {
    pub fn open(path: &Path) -> Result<Self> {
        let length = files::require_file(path)?;
        let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
        let version = FileVersion { path: path.to_owned(), length, modified };
        Ok(Self { start: 0, length: version.length, source: Backing::File(Arc::new(version)) })
    }

    pub fn from_memory(bytes: Vec<u8>) -> Self {
        Self { start: 0, length: bytes.len() as u64, source: Backing::Memory(bytes.into()) }
    }

    pub fn cursor(&self, position: u64) -> Cursor<'_> {
        Cursor { bytes: self, position }
    }

    pub fn read_all(&self) -> Result<Vec<u8>> {
        limits::FILE_BYTES.check(self.length)?;
        self.cursor(0).array(self.length)
    }

    pub fn starts_with(&self, magic: &[u8]) -> bool {
        self.cursor(0).array::<u8>(magic.len() as u64).is_ok_and(|start| start == magic)
    }

    /// The name of a package's first member, which is its root layer.
    pub fn first_member(&self) -> Result<String> {
        let archive = ZipArchive::new(self.cursor(0)).map_err(bad_package)?;
        let name = archive.file_names().flatten().find(|name| !name.ends_with('/'));
        name.map(String::from).ok_or_else(|| Error::input("the package is empty"))
    }

    pub fn member(&self, name: &str) -> Result<Self> {
        let mut archive = ZipArchive::new(self.cursor(0)).map_err(bad_package)?;
        let member = archive.by_name(name).map_err(bad_package)?;
        let length = member.size();
        if let (CompressionMethod::Stored, Some(start)) = (member.compression(), member.data_start()) {
            self.cursor(start).check_room(length)?;
            return Ok(Self { source: self.source.clone(), start: self.start + start, length });
        }
        limits::FILE_BYTES.check(length)?;
        let mut inflated = Vec::new();
        member.take(length).read_to_end(&mut inflated).map_err(bad_package)?;
        Ok(Self::from_memory(inflated))
    }
}

fn unreadable(error: io::Error) -> Error {
    Error::machine(format!("cannot read the file: {error}"))
}

fn bad_package(error: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot read the package: {error}"))
}

/// Reads little-endian numbers in order. Every count is checked against the file's length before allocating.
pub struct Cursor<'a> {
    bytes: &'a Bytes,
    pub position: u64,
}

impl Cursor<'_> {
    pub fn next<T: Pod>(&mut self) -> Result<T> {
        let mut value = T::zeroed();
        self.fill(bytemuck::bytes_of_mut(&mut value))?;
        Ok(value)
    }

    pub fn array<T: Pod>(&mut self, count: u64) -> Result<Vec<T>> {
        self.check_room(count.saturating_mul(size_of::<T>() as u64))?;
        let mut values = bytemuck::zeroed_vec(count as usize);
        self.fill(bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    /// An array that follows its 64-bit count.
    pub fn counted<T: Pod>(&mut self) -> Result<Vec<T>> {
        let count = self.next()?;
        self.array(count)
    }

    pub fn check_room(&self, length: u64) -> Result<()> {
        ensure!(
            self.position.saturating_add(length) <= self.bytes.length,
            "the file is cut short or damaged: {length} bytes at offset {} lie past its end",
            self.position
        );
        Ok(())
    }

    fn fill(&mut self, into: &mut [u8]) -> Result<()> {
        self.check_room(into.len() as u64)?;
        let start = self.bytes.start + self.position;
        match &self.bytes.source {
            Backing::File(version) => version.read(start, into).map_err(unreadable)?,
            Backing::Memory(memory) => into.copy_from_slice(&memory[start as usize..][..into.len()]),
        }
        self.position += into.len() as u64;
        Ok(())
    }
}

impl Read for Cursor<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.length.saturating_sub(self.position).min(into.len() as u64) as usize;
        self.fill(&mut into[..count]).map_err(io::Error::other)?;
        Ok(count)
    }
}

impl Seek for Cursor<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.bytes.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
