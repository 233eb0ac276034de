//! Measures the share of a frame's CPU time that single threads take. More cores do not shorten that work.

use std::collections::HashMap;
use std::process::{Command, Stdio};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(2);
/// The roles that one thread fills alone. The others are pools, which grow with the cores.
const SINGLE_THREADS: [&str; 3] = ["draw", "evaluate", "the driver's queue"];

/// `commands` render one frame and many. The first is subtracted, so that the start-up does not count.
pub fn print_shares(commands: [Command; 2]) {
    let [one, all] = commands.map(nanoseconds_by_role);
    let spent = |role: &str| all.get(role).unwrap_or(&0.0) - one.get(role).unwrap_or(&0.0);
    let total: f64 = all.keys().map(|role| spent(role)).sum();
    let shares = SINGLE_THREADS.map(|role| format!("{role} {:.1}%", 100.0 * spent(role) / total));
    println!("    of the CPU time, on single threads: {}", shares.join(", "));
}

/// Reads Linux's scheduler statistics for each thread until the command ends.
fn nanoseconds_by_role(mut command: Command) -> HashMap<String, f64> {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("sweatbox to start");
    let process = child.id().to_string();
    let mut threads = HashMap::new();
    while child.try_wait().expect("its status").is_none() {
        for task in std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
            let read = |file: &str| std::fs::read_to_string(task.path().join(file)).ok();
            let time = read("schedstat").and_then(|text| text.split(' ').next()?.parse::<f64>().ok());
            if let (Some(name), Some(time)) = (read("comm"), time) {
                threads.insert(task.file_name(), (role(name.trim(), task.file_name() == *process), time));
            }
        }
        std::thread::sleep(POLL);
    }
    let mut by_role = HashMap::new();
    for (role, time) in threads.into_values() {
        *by_role.entry(role).or_default() += time;
    }
    by_role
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
