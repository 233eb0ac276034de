//! Names the temporary files of outputs, and removes those that killed runs have left.
//!
//! A name is `.NAME.MACHINE-PID-RANDOM.part`, and so says who is writing the file. A lock cannot say that on shared
//! storage: on SMB it keeps FFmpeg out of the file, and on some NFS mounts other nodes do not see it.

use super::paths::names_in;
use std::fs::{self, File};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;
use xxhash_rust::xxh3::xxh3_64;

pub const SUFFIX: &str = ".part";
pub const RANDOM_LETTERS: usize = 6;
/// A file that nothing was written to for this long has no writer. A slow or suspended task can pause for hours.
const MAX_IDLE_TIME: Duration = Duration::from_secs(24 * 60 * 60);

/// This text is equal only for processes that see each other in `/proc`. It is `None` on a system without that folder.
static MACHINE: LazyLock<Option<String>> = LazyLock::new(|| {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    let container = fs::read_link("/proc/self/ns/pid").ok()?;
    // The `hidepid` mount option hides the processes of other users.
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let user = status.lines().find(|line| line.starts_with("Uid:"))?;
    Some(format!("{:012x}", xxh3_64(format!("{boot}{}{user}", container.display()).as_bytes()) >> 16))
});

/// The start of the name of this process's temporary file for `destination`. Random letters and `SUFFIX` follow it.
pub fn prefix_for(destination: &Path) -> String {
    let name = destination.file_name().unwrap_or_default().to_string_lossy();
    format!(".{name}.{}-{}-", MACHINE.as_deref().unwrap_or("0"), std::process::id())
}

/// Removes the temporary files in `folder` whose writer is known to be gone, if `is_ours` accepts their final names.
pub fn clear_leftovers(folder: &Path, is_ours: impl Fn(&str) -> bool) {
    for name in names_in(folder) {
        let parts = name.strip_prefix('.').and_then(|name| name.strip_suffix(SUFFIX)?.rsplit_once('.'));
        let path = folder.join(&name);
        if parts.is_some_and(|(destination, writer)| is_ours(destination) && is_abandoned(&path, writer)) {
            remove_leftover(&path);
        }
    }
}

/// Removes a temporary file or folder. One that cannot be removed does no harm.
pub fn remove_leftover(path: &Path) {
    let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
}

fn is_abandoned(path: &Path, writer: &str) -> bool {
    match writer.split('-').collect::<Vec<_>>()[..] {
        [machine, process, _] if MACHINE.as_deref() == Some(machine) => !Path::new("/proc").join(process).exists(),
        [_, _, random] if random.len() == RANDOM_LETTERS => {
            let changed = path.metadata().and_then(|metadata| metadata.modified());
            changed.is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > MAX_IDLE_TIME))
        }
        // Version 0.1 names no writer, and holds a lock while it writes.
        [random] if random.len() == RANDOM_LETTERS => {
            File::options().write(true).open(path).is_ok_and(|file| file.try_lock().is_ok())
        }
        _ => false,
    }
}
