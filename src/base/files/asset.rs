//! A file that goes into the pictures, with a fingerprint of the version that was loaded.

use super::read::read_bytes;
use crate::base::diagnostic::{Result, ensure};
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::UNIX_EPOCH;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// Hashing this much of a model's on-demand files takes a task a few milliseconds. Files beyond it are only sampled.
const MAX_HASHED_BYTES: u64 = 16 << 20;
/// A sample of this size at the end of an Alembic archive holds its writer's digest of all objects.
const SAMPLE_BYTES: u64 = 16 << 10;
/// A file gets one sample, and one more for each of these, so that a thousand small clips stay cheap.
const BYTES_PER_SAMPLE: u64 = 4 << 20;
const MAX_SAMPLES: u64 = 16;

/// Make it before the file is opened. A version that is published later is then never taken for the loaded one.
#[derive(Clone, Debug)]
pub struct Asset {
    path: PathBuf,
    /// This is `None` for a missing file.
    version: Option<Version>,
    is_on_demand: bool,
    /// The clones of an asset share it, so a file is hashed once however many actors use it.
    fingerprint: Arc<OnceLock<u128>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Version {
    size: u64,
    /// The time of the last change. SMB has no nanoseconds, and must agree with NFS about the same file.
    microseconds: u128,
}

impl Version {
    fn of(metadata: Metadata) -> Self {
        let changed = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self { size: metadata.len(), microseconds: changed.unwrap_or_default().as_micros() }
    }

    fn hasher(self) -> Xxh3 {
        let mut hasher = Xxh3::new();
        hasher.update(format!("{} bytes at {} ", self.size, self.microseconds).as_bytes());
        hasher
    }
}

impl Asset {
    /// A file that is read whole. Its fingerprint is a hash of its bytes.
    pub fn new(path: &Path) -> Self {
        Self { version: path.metadata().ok().map(Version::of), ..Self::missing(path) }
    }

    /// A file that may be too large to read whole, such as a geometry cache or a USD layer.
    pub fn on_demand(path: &Path) -> Self {
        Self { is_on_demand: true, ..Self::new(path) }
    }

    /// A file that was looked for and not found. It keeps its place in a model's list, so that no other file takes it.
    pub fn missing(path: &Path) -> Self {
        Self { path: path.to_owned(), version: None, is_on_demand: false, fingerprint: Arc::default() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether both have the same size and time of change.
    pub fn has_version_of(&self, other: &Self) -> bool {
        self.version == other.version
    }

    pub fn exists(&self) -> bool {
        self.version.is_some()
    }

    /// Reads the file whole, and takes the fingerprint from those very bytes.
    pub fn read(&self) -> Result<Vec<u8>> {
        read_bytes(&self.path).inspect(|bytes| self.set_contents(bytes))
    }

    /// As `read`, but it is an error if the bytes differ from those that gave the fingerprint.
    pub fn read_again(&self) -> Result<Vec<u8>> {
        let bytes = read_bytes(&self.path)?;
        let hash = xxh3_128(&bytes);
        ensure!(*self.fingerprint.get_or_init(|| hash) == hash, "the file has changed since the scene was loaded");
        Ok(bytes)
    }

    /// Takes the fingerprint from the whole file's bytes, which the caller has read.
    pub fn set_contents(&self, bytes: &[u8]) {
        self.fingerprint.get_or_init(|| xxh3_128(bytes));
    }

    /// One hash of a model's files, from their order, names and contents. Their folders do not count.
    pub fn fingerprint(assets: &[Self]) -> u128 {
        let mut hasher = Xxh3::new();
        let mut allowance = MAX_HASHED_BYTES;
        for asset in assets {
            let Some(version) = asset.version else {
                hasher.update(b"missing\0");
                continue;
            };
            let is_sampled = asset.is_on_demand && version.size > allowance;
            if asset.is_on_demand && !is_sampled {
                allowance -= version.size;
            }
            // If the loaded version is gone, its size and time stand for it. No file on disk gives that hash.
            let hash = || asset.hash_file(version, is_sampled).unwrap_or_else(|_| version.hasher().digest128());
            hasher.update(asset.path.file_name().unwrap_or_default().as_encoded_bytes());
            hasher.update(b"\0");
            hasher.update(&asset.fingerprint.get_or_init(hash).to_le_bytes());
        }
        hasher.digest128()
    }

    /// This fails if the file is no longer at `version`.
    fn hash_file(&self, version: Version, is_sampled: bool) -> io::Result<u128> {
        let hash = if is_sampled {
            hash_samples(&self.path, version)?
        } else {
            xxh3_128(&read_bytes(&self.path).map_err(io::Error::other)?)
        };
        let is_same = Version::of(self.path.metadata()?) == version;
        if is_same { Ok(hash) } else { Err(io::Error::other("the file has changed")) }
    }
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.version == other.version
    }
}

/// Hashes the size, the time, and evenly spread samples of which the last ends the file.
/// The samples tell versions apart in a store that gives all its files the same time.
fn hash_samples(path: &Path, version: Version) -> io::Result<u128> {
    let mut file = File::open(path)?;
    let mut hasher = version.hasher();
    let mut sample = vec![0; SAMPLE_BYTES.min(version.size) as usize];
    let last_start = version.size - sample.len() as u64;
    let count = MAX_SAMPLES.min(1 + version.size / BYTES_PER_SAMPLE);
    for number in 1..=count {
        file.seek(SeekFrom::Start(last_start * number / count))?;
        file.read_exact(&mut sample)?;
        hasher.update(&sample);
    }
    Ok(hasher.digest128())
}
