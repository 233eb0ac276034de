//! Being a good neighbour on a farm node: threads, signals, and no need of a display or a home.

use std::env;
use std::path::Path;

const SKIPPED_DRIVERS: &str = "VK_LOADER_DRIVERS_DISABLE";

/// Call it before any other thread exists.
pub fn prepare(threads: Option<usize>) {
    let available = std::thread::available_parallelism().map_or(1, usize::from);
    // Slurm does not always confine a task to the CPUs that it grants.
    let granted = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "CUE_THREADS"]
        .into_iter()
        .find_map(|name| env::var(name).ok()?.parse::<usize>().ok());
    let count = threads.unwrap_or(granted.unwrap_or(available).min(available)).clamp(1, 1024);
    // SAFETY: no other thread exists yet.
    unsafe {
        if threads.is_some() || env::var_os("LP_NUM_THREADS").is_none() {
            // With no workers, lavapipe draws on the thread that runs its queue.
            env::set_var("LP_NUM_THREADS", if count == 1 { 0 } else { count }.to_string());
        }
        // Mesa's device-selection layer looks for a display, and complains where there is none.
        env::set_var("NODEVICE_SELECT", "1");
        // These drivers are slow to load, and find their GPUs only there.
        if !Path::new("/dev/dri").exists() && cfg!(target_os = "linux") && env::var_os(SKIPPED_DRIVERS).is_none() {
            env::set_var(SKIPPED_DRIVERS, "intel*,radeon*,nouveau*");
        }
        if !has_cache_folder() {
            env::set_var("MESA_SHADER_CACHE_DISABLE", "true");
        }
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune_the_heap();
    // This fails only if threads cannot be started, and then rayon works on the calling one.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(count).build_global();
    #[cfg(unix)]
    stop_cleanly_on_signals();
}

/// Left alone, glibc hands every picture's memory back to the kernel, and faults it in again for the next, 4 KB at a time.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn tune_the_heap() {
    const LARGEST_BLOCK: usize = 32 << 20;
    const KEPT_BLOCKS: usize = 8;
    // SAFETY: these set thresholds and give advice, and change no memory's contents.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, (KEPT_BLOCKS * LARGEST_BLOCK) as i32);
        // Untouched and freed at once, these stay in the heap, from which lavapipe takes its targets too.
        let mut blocks = [const { Vec::<u8>::new() }; KEPT_BLOCKS];
        for block in &mut blocks {
            if block.try_reserve_exact(LARGEST_BLOCK - (2 << 20)).is_ok() {
                libc::madvise(
                    block.as_mut_ptr().map_addr(|start| start & !0xFFF).cast(),
                    block.capacity(),
                    libc::MADV_HUGEPAGE,
                );
            }
        }
    }
}

/// Mesa complains if it has nowhere to keep compiled shaders.
fn has_cache_folder() -> bool {
    let named = ["MESA_SHADER_CACHE_DIR", "XDG_CACHE_HOME"].into_iter().find_map(env::var_os).map(Into::into);
    let folder = named.or_else(|| Some(env::home_dir().filter(|home| home.is_dir())?.join(".cache")));
    let is_writable =
        |folder: &Path| std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).is_ok();
    folder.is_some_and(|folder| is_writable(&folder))
}

#[cfg(unix)]
fn stop_cleanly_on_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
    // Without a handler the signals still stop the process, and the next run clears what it left.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else { return };
    let _ = std::thread::Builder::new().spawn(move || {
        // Once SIGXFSZ is caught, a file that outgrows its limit fails as on a full disk.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            sweatbox::discard_unfinished_files();
            super::console::note("stopped", "by a signal; finished frames are kept, and --resume goes on from them");
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}
