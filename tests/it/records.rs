//! A frame's resume record tells when it is stale, both to `render --resume` and to `encode`.

use crate::alembic_writer::{AlembicWriter, torus};
use crate::pictures::png;
use crate::support::*;
use std::fs;
use sweatbox::Job;

const HEAD: &str = "shot.frames = '1-3'\noutput.size = [48, 32]\n";

fn triangle(height: u32) -> String {
    format!("v 0 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3\n")
}

/// A folder whose `scene.toml` has three small frames and these keys.
fn folder_with(keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write("scene.toml", format!("{HEAD}{keys}"));
    folder
}

/// Resumes `scene`, and gives the number of frames that were rendered.
#[track_caller]
fn resume_scene(folder: &Folder, scene: &str) -> u64 {
    folder.summary(&format!("render {scene} --resume -o a.#.png"))["frames"].as_u64().unwrap()
}

#[track_caller]
fn resume(folder: &Folder) -> u64 {
    resume_scene(folder, "scene.toml")
}

fn rename(folder: &Folder, from: &str, to: &str) {
    fs::rename(folder.path(from), folder.path(to)).unwrap();
}

#[test]
fn a_texture_that_takes_a_missing_ones_place_is_a_change() {
    let folder = folder_with("actor.a.model = 'a.obj'");
    let faces = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvt 0 0\nusemtl l\nf 1/1 2/1 3/1\nusemtl r\nf 2/1 4/1 3/1\n";
    folder.write("a.obj", format!("mtllib a.mtl\n{faces}"));
    folder.write("a.mtl", "newmtl l\nmap_Kd l/t.png\nnewmtl r\nmap_Kd r/t.png\n");
    folder.write("l/t.png", png(2, 2, |_, _| [255, 0, 0, 255]));
    assert_eq!([resume(&folder), resume(&folder)], [3, 0]);
    rename(&folder, "l", "r");
    assert_eq!(resume(&folder), 3);
    assert_eq!(list(&folder.json("check scene.toml --json")["reads"]).len(), 4, "the missing texture is not read");
}

#[test]
fn each_file_is_tied_to_its_key_but_not_to_its_folder() {
    let folder = Folder::new();
    let scene = |versions: [u32; 3]| {
        let actor = |(index, version)| {
            format!("actor.a{index} = {{ model = 'v{version}/m.obj', position = [{index}, 0, 0] }}\n")
        };
        let actors: String = versions.into_iter().enumerate().map(actor).collect();
        folder.write("show/scene.toml", format!("{HEAD}{actors}"));
        resume_scene(&folder, "show/scene.toml")
    };
    for version in [1, 2] {
        folder.write(&format!("show/v{version}/m.obj"), triangle(version));
    }
    assert_eq!([[1, 2, 1], [1, 2, 1], [1, 2, 2], [2, 1, 2]].map(scene), [3, 0, 3, 3]);
    rename(&folder, "show", "moved");
    folder.write("moved/v1/m.obj", triangle(1));
    assert_eq!(resume_scene(&folder, "moved/scene.toml"), 0);
}

#[test]
fn text_that_looks_like_a_path_counts_whole() {
    let folder = folder_with("actor.a.model = 'builtin:box'\nburn_in = { top_left = '{file}' }\nshot.date = 'today'");
    let with_file = |file: &str| resume_scene(&folder, &format!("scene.toml --set variables.file={file}"));
    assert_eq!(["/v1/a.ma", "/v1/a.ma", "/v2/a.ma"].map(with_file), [3, 0, 3]);
}

#[test]
fn a_frame_that_is_copied_to_another_number_is_stale() {
    let folder = folder_with("actor.a.model = 'builtin:arm'");
    resume(&folder);
    let third = folder.read("a.3.png");
    folder.write("a.3.png", folder.read("a.1.png"));
    folder.refuses("encode a.#.png --scene scene.toml --strict -o a.gif", &["frame 3 is a copy of another frame"]);
    folder.refuses("encode a.#.png --strict -o a.gif", &["frame 3 is a copy of another frame"]);
    assert_eq!(resume(&folder), 1);
    assert!(folder.read("a.3.png") == third);

    for frame in 1..=3 {
        rename(&folder, &format!("a.{frame}.png"), &format!("b.10{frame}.png"));
    }
    assert_eq!(folder.exits(0, "encode b.#.png --strict -o a.gif").1, "", "a whole sequence may be renumbered");
}

#[test]
fn an_asset_that_is_published_after_it_was_loaded_makes_the_frames_stale() {
    let picture = |red: u8| png(8, 4, |_, _| [red, 0, 0, 255]);
    let folder = folder_with(
        "actor.a.model = 'a.obj'\nburn_in = { logo = 'logo.png', defaults = false }\nshot.date = 'today'\n\
         stage = { look = 'pbr', environment = 'sky.png' }",
    );
    let versions = [
        ("a.obj", triangle(1).into_bytes(), triangle(2).into_bytes()),
        ("logo.png", picture(0), picture(200)),
        ("sky.png", picture(0), picture(200)),
    ];
    for (name, old, _) in &versions {
        folder.write(name, old);
    }
    for (name, _, new) in &versions {
        let loaded = shot(folder.path("scene.toml"), &[]);
        folder.write(name, new);
        Job::new(&loaded).output(folder.path("a.#.png")).render().unwrap();
        // The tests are another build than the command, so the library must resume too.
        let current = shot(folder.path("scene.toml"), &[]);
        let job = Job::new(&current).output(folder.path("a.#.png")).resume(true);
        let rendered = || serde_json::from_str::<serde_json::Value>(&job.render().unwrap().to_json()).unwrap();
        assert_eq!([rendered(), rendered()].map(|summary| number(&summary["frames"])), [3.0, 0.0], "{name}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn another_build_of_the_same_version_renders_again() {
    let folder = folder_with("actor.a.model = 'builtin:box'");
    resume(&folder);
    let mut program = fs::read(env!("CARGO_BIN_EXE_sweatbox")).unwrap();
    let run_copy = |program: &[u8]| {
        folder.write("bytes", program);
        // A file that this process has written may still be open in another test's child, and could not be started.
        let script = "install bytes copy && ./copy render scene.toml --frames 2 --resume -o a.#.png --progress json";
        let output = std::process::Command::new("sh").current_dir(folder.path("")).args(["-c", script]).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert_contains(&run_copy(&program), &["\"kept\":1"]);
    let build_id_note = b"\x03\0\0\0GNU\0";
    let note = program.windows(build_id_note.len()).position(|bytes| bytes == build_id_note).unwrap();
    program[note + build_id_note.len()] ^= 1;
    assert_contains(&run_copy(&program), &["\"kept\":0"]);
    let (_, warnings) = folder.exits(0, "encode a.#.png --scene scene.toml --strict=stale_frames -o a.gif");
    assert_contains(&warnings, &["frame 2 is from another build"]);
    assert_eq!(resume(&folder), 1);
}

#[test]
fn a_cache_of_any_size_is_stale_when_it_is_published_again_at_the_same_size() {
    let (points, corners) = torus(0.4, 0.15, [64, 48]);
    // The longer cache is too large to be hashed whole.
    for samples in [3, 500] {
        let folder = folder_with("actor.a.model = 'a.abc'");
        let publish = |lift: f32| {
            let mut abc = AlembicWriter::create(&folder.path("new.abc"));
            let sampling = abc.sampling(Some(1.0 / 24.0), &[1.0 / 24.0]);
            let sample = |frame: i32| {
                let mut numbers: Vec<f32> = points.iter().flat_map(|point| point.to_array()).collect();
                numbers[1] += if frame == 2 { lift } else { frame as f32 * 1e-4 };
                numbers
            };
            let members = abc.quads(&corners, sampling, (1..=samples).map(sample));
            let mesh = abc.schema("ring", "PolyMesh", members, Vec::new());
            abc.finish("", vec![mesh]);
            rename(&folder, "new.abc", "a.abc");
            folder.path("a.abc").metadata().unwrap().len()
        };
        let size = publish(0.1);
        assert_eq!([resume(&folder), resume(&folder)], [3, 0]);
        assert_eq!(publish(0.2), size);
        folder.refuses("encode a.#.png --scene scene.toml --strict -o a.gif", &["frames 1-3 are from another scene"]);
        assert_eq!(resume(&folder), 3);
        // Only the large one is known by its time.
        publish(0.2);
        assert_eq!(resume(&folder), if samples == 3 { 0 } else { 3 });
    }
}

#[test]
fn a_usd_layer_or_clip_that_is_published_again_at_the_same_size_makes_the_frames_stale() {
    let folder = folder_with("actor.a.model = 'shot.usda'");
    let mesh = |name: &str, points: &str| {
        let faces = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]";
        format!("#usda 1.0\ndef Mesh \"{name}\" {{\n{faces}\npoint3f[] points{points}\n}}\n")
    };
    let points = |height: u32| format!("[(0, 0, 0), (100, 0, 0), (0, {height}00, 0)]");
    let publish_set = |height: u32| folder.write("set.usda", mesh("wall", &format!(" = {}", points(height))));
    let publish_clip = |height: u32| {
        folder.write("clip.usda", mesh("m", &format!(".timeSamples = {{ 1: {}, 3: {} }}", points(1), points(height))))
    };
    let clips = "asset[] assetPaths = [@./clip.usda@]\ndouble2[] active = [(1, 0)]\nstring primPath = \"/m\"";
    let faces = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]";
    let prim = format!("def Mesh \"a\" (clips = {{\ndictionary default = {{\n{clips}\n}}\n}}) {{\n{faces}\n}}");
    folder.write("shot.usda", format!("#usda 1.0\n(subLayers = [@./set.usda@])\n{prim}\n"));
    publish_set(1);
    publish_clip(2);
    assert_eq!([resume(&folder), resume(&folder)], [3, 0]);
    publish_set(2);
    assert_eq!(resume(&folder), 3);
    publish_clip(3);
    assert_eq!([resume(&folder), resume(&folder)], [3, 0]);
}

#[test]
fn encode_compares_each_frame_with_the_scene_and_its_plate() {
    let folder = folder_with("actor.a.model = 'builtin:arm'\nplate.path = 'bg.#.png'");
    let plate = |frame: u32, grey: u8| folder.write(&format!("bg.{frame}.png"), png(4, 4, |_, _| [grey; 4]));
    for frame in 1..=3 {
        plate(frame, 255);
    }
    let encode = "encode a.#.png --scene scene.toml -o a.gif";
    let finds = |fault: &str| {
        folder.refuses(&format!("{encode} --strict"), &[fault]);
        assert!(!folder.path("a.gif").exists());
        assert_contains(&folder.exits(0, encode).1, &["warning: ", fault]);
        fs::remove_file(folder.path("a.gif")).unwrap();
    };
    folder.run("render scene.toml --look clay -o a.#.png");
    finds("frames 1-3 are from another scene");
    folder.run("render scene.toml --frames 2 -o a.#.png");
    finds("frames 1,3 are from another scene");
    resume(&folder);
    plate(3, 100);
    finds("frame 3 is from another plate");
    resume(&folder);

    // Neither the keys that only reach a movie, nor the frames' format, nor a printed copy make another scene.
    folder.write("job.toml", folder.run("render scene.toml --slate --print-scene"));
    folder.run("render scene.toml -o b.#.jpg");
    for frames in ["a.#.png", "b.#.jpg"] {
        assert_eq!(folder.exits(0, &format!("encode {frames} --scene job.toml --strict -o a.gif")).1, "");
    }
}

#[test]
fn frames_with_a_record_of_version_1_still_encode() {
    let folder = folder_with("actor.a.model = 'builtin:box'\nshot.fps = 25");
    for frame in 1..=3 {
        let mut file = Vec::new();
        let mut encoder = ::png::Encoder::new(&mut file, 48, 32);
        let record = "sweatbox-frame 1 0123456789abcdef0123456789abcdef 0 25 fps";
        encoder.add_text_chunk("Comment".into(), record.into()).unwrap();
        encoder.write_header().unwrap().write_image_data(&[frame; 48 * 32]).unwrap();
        folder.write(&format!("a.{frame}.png"), file);
    }
    let log = folder.exits(0, "encode a.#.png --strict -o a.gif");
    assert_eq!(log.1, "", "the rate is read from the record");
    let encode = "encode a.#.png --scene scene.toml -o a.gif";
    assert_contains(&folder.exits(0, encode).1, &["frames 1-3", "cannot be compared with the scene"]);
    folder.refuses(&format!("{encode} --strict"), &["cannot be compared with the scene"]);
    assert_eq!(resume(&folder), 3);
}
