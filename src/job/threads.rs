//! Decides whether a job may keep more threads busy than rayon's pool has.

/// Whether the thread pool is smaller than the number of CPUs, as with a low `--threads`.
///
/// The other CPUs may then belong to other tasks. So the phases of a frame run one after another instead of
/// overlapping, and encoders do not use frame threading.
pub fn is_thread_limited() -> bool {
    std::thread::available_parallelism().is_ok_and(|cpus| rayon::current_num_threads() < cpus.get())
}
