//! A graphics device that fails in the middle of a job. `failing_driver.c` stands in front of lavapipe to make it fail.
#![cfg(target_os = "linux")]

use crate::support::*;
use serde_json::json;

const RENDER: &str = "render builtin:arm --frames 1-6 --size 64x64";

/// Builds the driver and its manifest in a new folder.
fn build_driver() -> Folder {
    let folder = Folder::new();
    let mut compiler = assert_cmd::Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-o"]).arg(folder.path("driver.so")).arg(project("tests/it/failing_driver.c"));
    compiler.arg("-ldl").assert().success();
    let driver = json!({ "library_path": folder.path("driver.so"), "api_version": "1.3.0" });
    folder.write("driver.json", json!({ "file_format_version": "1.0.0", "ICD": driver }).to_string());
    folder
}

/// Makes a command for a device that fails in call number `call` of a Vulkan function.
fn failing_command(
    driver: &Folder,
    folder: &Folder,
    arguments: &str,
    function: &str,
    call: u32,
) -> assert_cmd::Command {
    let mut command = folder.command(arguments);
    // Older Vulkan loaders know only the second name.
    command.env("VK_DRIVER_FILES", driver.path("driver.json")).env("VK_ICD_FILENAMES", driver.path("driver.json"));
    command.env("FAIL_IN", function).env("FAIL_AT", call.to_string());
    command
}

/// Runs a command on a device that fails in call number `call` of a Vulkan function. Expects exit 3, and gives the messages.
#[track_caller]
fn run_failing(driver: &Folder, folder: &Folder, arguments: &str, function: &str, call: u32) -> String {
    let output = failing_command(driver, folder, arguments, function, call).output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(3), "call {call} of {function}:\n{messages}");
    assert!(!messages.contains("panicked"), "call {call} of {function}:\n{messages}");
    assert_contains(&messages, &["error: llvmpipe"]);
    messages
}

#[track_caller]
fn assert_same_as_a_clean_render(folder: &Folder) {
    folder.run(&format!("{RENDER} -o clean/a.#.png"));
    assert_eq!(folder.names("out"), folder.names("clean"));
    for name in folder.names("clean") {
        assert!(folder.read(&format!("out/{name}")) == folder.read(&format!("clean/{name}")), "{name}");
    }
}

#[test]
fn a_device_that_is_lost_while_a_frame_is_awaited_leaves_only_whole_frames_to_resume_from() {
    let driver = build_driver();
    let folder = Folder::new();
    let movie = if cfg!(feature = "video") { "-o out/a.mp4" } else { "" };
    let messages = run_failing(&driver, &folder, &format!("{RENDER} -o out/a.#.png {movie}"), "vkWaitSemaphores", 4);
    assert_contains(&messages, &["the device was lost"]);
    assert_eq!(folder.names("out"), ["a.1.png", "a.2.png", "a.3.png"]);

    folder.run(&format!("{RENDER} -o out/a.#.png --resume"));
    assert_same_as_a_clean_render(&folder);
}

#[test]
fn a_device_that_finishes_each_frame_before_it_is_awaited_gives_the_same_frames() {
    let folder = Folder::new();
    let driver = build_driver();
    let mut command = failing_command(&driver, &folder, &format!("{RENDER} -o out/a.#.png"), "no function", 1);
    command.env("FINISH_AT_ONCE", "1").assert().success();
    assert_same_as_a_clean_render(&folder);
}

#[test]
fn a_device_that_fails_in_any_other_call_is_a_machine_error() {
    let driver = build_driver();
    let failures = [
        ("vkCreateDevice", 1),
        ("vkQueueSubmit", 1),
        ("vkQueueSubmit", 4),
        ("vkGetSemaphoreCounterValue", 1),
        ("vkGetSemaphoreCounterValue", 3),
        ("vkAllocateMemory", 1),
        ("vkCreateBuffer", 20),
        ("vkCreateImage", 3),
        ("vkCreateGraphicsPipelines", 2),
        ("vkBeginCommandBuffer", 5),
    ];
    for (function, call) in failures {
        let folder = Folder::new();
        run_failing(&driver, &folder, &format!("{RENDER} -o out/a.#.png"), function, call);
        for name in folder.names("out") {
            assert!(name.starts_with("a.") && image::open(folder.path(&format!("out/{name}"))).is_ok(), "{name}");
        }
    }
}
