//! Measures the share of a frame's CPU time that single threads take. More cores do not shorten that work.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(2);
/// The roles that one thread fills alone. The others are pools, which grow with the cores.
const SINGLE_THREADS: [&str; 3] = ["draw", "evaluate", "the driver's queue"];

/// For each thread's ID, its role and the nanoseconds for which it has run.
type ThreadTimes = HashMap<OsString, (String, f64)>;

/// `command` renders many frames. The time up to the first one's line of progress is the start-up, and does not count.
pub fn print_shares(mut command: Command) {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("sweatbox to start");
    let mut progress = BufReader::new(child.stdout.take().expect("its output"));
    progress.read_line(&mut String::new()).expect("a line of progress");
    let at_start = thread_times(child.id());
    let mut at_end = ThreadTimes::new();
    while child.try_wait().expect("its status").is_none() {
        at_end.extend(thread_times(child.id()));
        std::thread::sleep(POLL);
    }
    let mut by_role: HashMap<String, f64> = HashMap::new();
    for (thread, (role, time)) in at_end {
        *by_role.entry(role).or_default() += time - at_start.get(&thread).map_or(0.0, |(_, time)| *time);
    }
    let total: f64 = by_role.values().sum();
    let shares = SINGLE_THREADS.map(|role| format!("{role} {:.1}%", 100.0 * by_role[role] / total));
    println!("    of the CPU time, on single threads: {}", shares.join(", "));
}

/// Reads Linux's scheduler statistics.
fn thread_times(process: u32) -> ThreadTimes {
    let mut threads = ThreadTimes::new();
    for task in std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
        let read = |file: &str| std::fs::read_to_string(task.path().join(file)).ok();
        let time = read("schedstat").and_then(|text| text.split(' ').next()?.parse::<f64>().ok());
        if let (Some(name), Some(time)) = (read("comm"), time) {
            threads.insert(task.file_name(), (role(name.trim(), task.file_name() == *process.to_string()), time));
        }
    }
    threads
}

/// Lavapipe's queue thread has no name of its own, so it inherits that of the thread that opened the adapter.
fn role(name: &str, is_main: bool) -> String {
    match name {
        _ if is_main => "draw",
        "driver" => "the driver's queue",
        _ => name,
    }
    .to_owned()
}
