//! A frame is a pure function of the scene and its number.

use crate::support::*;

#[test]
fn any_frame_alone_equals_that_frame_of_a_full_run() {
    for (scene, frames) in
        [("playblast", [1001, 1002, 1028, 1057]), ("props", [1, 19, 20, 49]), ("spin_reversal", [1, 22, 31, 57])]
    {
        let folder = Folder::new();
        folder.write("scene.toml", std::fs::read(project(&format!("scenes/{scene}.toml"))).unwrap());
        folder.run("render scene.toml --size 480x270 -o all/a.####.png");
        for (frame, threads) in frames.into_iter().zip(1..) {
            folder.run(&format!("render scene.toml --size 480x270 --frames {frame} --threads {threads} -o one.png"));
            assert!(folder.read("one.png") == folder.read(&format!("all/a.{frame:04}.png")), "{scene}, frame {frame}");
        }
    }
}

#[test]
fn a_killed_run_leaves_only_whole_frames() {
    let folder = Folder::new();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_sweatbox"));
    command
        .args("render builtin:arm --size 640x360 --set shot.frames=1-100000 -o".split(' '))
        .arg(folder.path("a.####.png"));
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    while !folder.path("a.0005.png").exists() {
        assert!(child.try_wait().unwrap().is_none(), "the render stopped by itself");
        std::thread::sleep(std::time::Duration::from_millis(3));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    for name in folder.names("").iter().filter(|name| !name.starts_with('.')) {
        assert_eq!(sweatbox::Picture::open(folder.path(name)).unwrap().size(), [640, 360]);
    }
}
