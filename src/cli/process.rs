//! Sets up the process for a farm node: its threads, Mesa's environment, the heap and signals.

use std::env;
use std::path::Path;

/// This limit keeps a mistyped `--threads` from exhausting the machine.
const MAX_THREADS: usize = 1024;
/// Slurm and OpenCue put the number of CPUs that they grant in these variables.
const GRANTED_CPUS_VARIABLES: [&str; 3] = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "CUE_THREADS"];
/// The Vulkan loader skips the drivers that this variable lists.
const DISABLED_DRIVERS_VARIABLE: &str = "VK_LOADER_DRIVERS_DISABLE";

/// `requested_threads` is the value of `--threads`, and `folders` those of `--folder`.
/// This must be called before any other thread exists.
pub fn prepare(requested_threads: Option<usize>, folders: &[(String, String)]) {
    let threads = requested_threads.unwrap_or_else(granted_cpus).clamp(1, MAX_THREADS);
    let mut variables: Vec<(&str, String)> = driver_variables(threads, requested_threads.is_some());
    variables.extend(folders.iter().map(|(name, folder)| (name.as_str(), folder.clone())));
    for (name, value) in variables {
        // SAFETY: no other thread exists yet.
        unsafe { env::set_var(name, value) };
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune_heap();
    // This fails only if threads cannot be started, and rayon then works on the calling thread.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "worker".to_owned()).build_global();
    #[cfg(unix)]
    stop_cleanly_on_signals();
}

/// A scheduler does not always confine a task to the CPUs that it grants, so its variables are read too.
fn granted_cpus() -> usize {
    let available = std::thread::available_parallelism().map_or(1, usize::from);
    let granted = GRANTED_CPUS_VARIABLES.into_iter().find_map(|name| env::var(name).ok()?.parse::<usize>().ok());
    granted.map_or(available, |granted| granted.min(available))
}

/// The environment variables to set for Mesa and the Vulkan loader.
fn driver_variables(threads: usize, has_threads_flag: bool) -> Vec<(&'static str, String)> {
    // Mesa's device-selection layer looks for a display, and prints an error if there is none.
    let mut variables = vec![("NODEVICE_SELECT", "1".to_owned())];
    if has_threads_flag || env::var_os("LP_NUM_THREADS").is_none() {
        // With no workers, lavapipe draws on the thread that runs its queue.
        let workers = if threads == 1 { 0 } else { threads };
        variables.push(("LP_NUM_THREADS", workers.to_string()));
    }
    // These drivers are slow to load, and cannot find a GPU without /dev/dri.
    if cfg!(target_os = "linux") && !Path::new("/dev/dri").exists() && env::var_os(DISABLED_DRIVERS_VARIABLE).is_none()
    {
        variables.push((DISABLED_DRIVERS_VARIABLE, "intel*,radeon*,nouveau*".to_owned()));
    }
    // Mesa prints an error if it has nowhere to store compiled shaders.
    if !has_cache_folder() {
        variables.push(("MESA_SHADER_CACHE_DISABLE", "true".to_owned()));
    }
    variables
}

/// Whether Mesa's cache folder can be written to. The folder is created if it is missing.
fn has_cache_folder() -> bool {
    let named_folder = ["MESA_SHADER_CACHE_DIR", "XDG_CACHE_HOME"].into_iter().find_map(env::var_os);
    let folder = match (named_folder, env::home_dir()) {
        (Some(folder), _) => folder.into(),
        (None, Some(home)) if home.is_dir() => home.join(".cache"),
        _ => return false,
    };
    std::fs::create_dir_all(&folder).is_ok() && tempfile::tempfile_in(&folder).is_ok()
}

/// Makes glibc keep the memory of freed pictures. By default it returns each picture to the kernel, and the next
/// picture then costs one page fault for every 4 KB.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn tune_heap() {
    // This is the highest threshold that glibc accepts. Larger blocks always get a mapping of their own.
    const MMAP_THRESHOLD: usize = 32 << 20;
    // The heap keeps up to 256 MB, which holds the pictures and targets of the frames in flight.
    const KEPT_BLOCKS: usize = 8;
    const PAGE_SIZE: usize = 4 << 10;
    const HUGE_PAGE_SIZE: usize = 2 << 20;
    // SAFETY: these calls only set thresholds.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, MMAP_THRESHOLD as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, (KEPT_BLOCKS * MMAP_THRESHOLD) as i32);
    }
    // These blocks grow the heap, and mark it for huge pages. They are never written to, so they take no memory.
    // Once they are freed, pictures and lavapipe's targets are allocated in their place.
    let mut blocks = [const { Vec::<u8>::new() }; KEPT_BLOCKS];
    for block in &mut blocks {
        if block.try_reserve_exact(MMAP_THRESHOLD - HUGE_PAGE_SIZE).is_ok() {
            let page_start = block.as_mut_ptr().map_addr(|address| address & !(PAGE_SIZE - 1));
            // SAFETY: this advice does not change the contents of any memory.
            unsafe { libc::madvise(page_start.cast(), block.capacity(), libc::MADV_HUGEPAGE) };
        }
    }
}

/// Removes unfinished files when the process is told to stop.
#[cfg(unix)]
fn stop_cleanly_on_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
    // If this fails, the signals still stop the process, and the next run removes the unfinished files.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else { return };
    let _ = std::thread::Builder::new().spawn(move || {
        // SIGXFSZ is caught and ignored. A write beyond the file size limit then fails as it does on a full disk.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            sweatbox::discard_unfinished_files();
            super::console::note("stopped", "by a signal; finished frames are kept, and --resume continues after them");
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}
