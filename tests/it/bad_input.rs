//! Bad input gets exit status 2 and a message with its place, its cause and a suggestion.

use crate::builder::Gltf;
use crate::gltf::{rigged, slider};
use crate::support::*;
use serde_json::json;
use sweatbox::Picture;

#[test]
fn a_bad_scene_is_located_and_leaves_the_old_output_alone() {
    let cases: &[(&str, &[&str])] = &[
        ("skining = 'dqs'", &["a.toml:3", "unknown key `skining`", "did you mean `skinning`?"]),
        ("skinning = 'dq'", &["a.toml:3", "did you mean `dqs`?"]),
        ("clip = 'twsit'", &["a.toml:3", "unknown clip `twsit`", "did you mean `twist`?"]),
        ("clip = 7", &["a.toml:3", "`bend`, `twist`"]),
        ("\nposition = [0, nan, 0]", &["a.toml:4", "NaN is not a finite number"]),
        ("position = [0, 1]", &["a.toml:3", "position"]),
        ("position = [0, 1, 2, 3]", &["a.toml:3", "too many"]),
        ("position = { 1 = [0, 0, 0], eas = 'step' }", &["a.toml:3", "`eas` is not a frame number"]),
        ("overlay = ['skeleton',\n'center_of_mas']", &["a.toml:4", "did you mean `center_of_mass`?"]),
        ("[actor.hero.holds]\non = 0", &["a.toml:4", "at least 1"]),
        ("[shot]\nframes = '9-1'", &["a.toml:4", "backwards"]),
        ("[shot]\nframes = '1-99999999'", &["a.toml:4", "over the limit"]),
        ("[shot]\nfps = 0", &["a.toml:4", "rate"]),
        ("[shot]\ncuts = { 5 = 'wide' }", &["a.toml:4", "unknown camera `wide`"]),
        ("[output]\nsize = [100000, 10]", &["a.toml:4", "over the limit"]),
        ("[camera]\nposition = [0, 1, 0]\ntarget = [0, 1, 0]", &["a.toml:4", "stands on its target"]),
        ("[camera]\nfocal_length = -5", &["a.toml:4", "focal length"]),
        ("[actor.prop]\nmodel = 'gone.glb'", &["a.toml:4", "gone.glb", "does not exist"]),
        ("[actor.prop]\nmodel = 'builtin:bal'", &["a.toml:4", "did you mean `ball`?"]),
        ("start = ", &["a.toml:3"]),
    ];
    let folder = Folder::new();
    folder.write("out.png", "old");
    for (lines, parts) in cases {
        folder.write("a.toml", format!("[actor.hero]\nmodel = 'builtin:arm'\n{lines}\n"));
        folder.refuses("render a.toml --frames 1 -o out.png", parts);
    }
    assert_eq!((folder.text("out.png"), folder.names("").len()), ("old".into(), 2));
    folder.write("a.toml", "version = 2\nnovelty = true");
    folder.refuses("check a.toml", &["a.toml:1", "not version 2"]);
}

#[test]
fn bad_flags_are_named() {
    let folder = Folder::new();
    let cases: &[(&str, &[&str])] = &[
        ("--frames 50 -o a.png", &["frame 50 is outside the shot, which is 1-49"]),
        ("-o a.png", &["49 frames", "a.####.png"]),
        ("-o a.####.pgn", &["did you mean `png`?"]),
        ("-o a.####.mp4", &["takes no frame number"]),
        ("", &["no output"]),
        ("--set actor.mian.skinning=dqs", &["--set actor.mian", "did you mean the actor `main`?"]),
        ("--set stage.flor=true", &["--set stage.flor", "did you mean `floor`?"]),
        ("--clip bnd", &["--clip", "did you mean `bend`?"]),
        ("--actor nobody --clip bend", &["unknown actor `nobody`"]),
        ("--size 1920", &["1920x1080"]),
    ];
    for (flags, parts) in cases {
        folder.refuses(&format!("render builtin:arm {flags}"), parts);
    }
    assert!(folder.names("").is_empty());
}

#[test]
fn a_broken_gltf_is_refused_with_its_cause() {
    type Damage = fn(&mut Gltf);
    let cases: &[(Damage, &str)] = &[
        (|gltf| gltf.json["nodes"][2]["children"] = json!([1]), "cycle"),
        (|gltf| gltf.json["nodes"][0]["children"] = json!([0]), "cycle"),
        (|gltf| gltf.json["nodes"][0]["children"] = json!([2]), "two parents"),
        (|gltf| gltf.json["nodes"][0]["mesh"] = 9.into(), "mesh 9 does not exist"),
        (|gltf| gltf.json["nodes"][1]["scale"] = json!([1e30, 1, 1]), "over the limit"),
        (|gltf| gltf.json["nodes"][1]["scale"] = json!([null, 1, 1]), "nodes[1].scale"),
        (|gltf| gltf.json["skins"][0]["joints"] = json!([1]), "uses joint 1"),
        (|gltf| gltf.json["accessors"][0]["count"] = 40_000_000.into(), "claims bytes"),
        (|gltf| gltf.json["accessors"][0]["count"] = 2.into(), "index 2 is out of range"),
        (|gltf| gltf.json["accessors"][0]["componentType"] = 1.into(), "component type"),
        (|gltf| gltf.binary[..4].copy_from_slice(&f32::NAN.to_le_bytes()), "NaN"),
        (|gltf| gltf.json["buffers"][0]["uri"] = "%FF.bin".into(), "does not exist"),
        (|gltf| gltf.json["buffers"][0]["uri"] = "https://example.invalid/a.bin".into(), "not a local file"),
        (|gltf| gltf.json["extensionsRequired"] = json!(["EXT_from_the_future"]), "`EXT_from_the_future`"),
        (|gltf| gltf.json["asset"]["version"] = "1.0".into(), "only 2.0"),
        (|gltf| gltf.json["asset"]["minVersion"] = "2.1".into(), "`minVersion` is \"2.1\""),
    ];
    let folder = Folder::new();
    for (damage, cause) in cases {
        let mut gltf = rigged();
        damage(&mut gltf);
        folder.write("a.glb", gltf.glb());
        folder.refuses("check a.glb", &["a.glb: ", cause]);
    }
    folder.write("a.glb", &rigged().glb()[..500]);
    folder.refuses("check a.glb", &["a.glb: ", "cut off"]);
    folder.write("a.gltf", "{\n\"asset\": {\n\"version\": NaN");
    folder.refuses("check a.gltf", &["a.gltf:3", "JSON"]);
    folder.refuses("check b.glb", &["does not exist", "did you mean `a.glb`?"]);
}

#[test]
fn a_missing_texture_warns_and_renders() {
    let (folder, mut gltf) = (Folder::new(), slider());
    gltf.json["meshes"][0]["primitives"][0]["material"] = 0.into();
    gltf.push("materials", json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }));
    gltf.push("textures", json!({ "source": 0 }));
    gltf.push("images", json!({ "uri": "skin.png" }));
    folder.write("a.glb", gltf.glb());
    assert_contains(&folder.exits(0, "render a.glb --frames 5 --size 32x32 -o out.png").1, &["warning", "`skin.png`"]);
    assert!(folder.path("out.png").exists());
    folder.write("skin.png", folder.read("out.png"));
    folder.refuses("render a.glb --frames 5 -o skin.png", &["a file that the scene reads"]);
}

/// Returns a noisy picture as a file of this format.
fn noise(format: image::ImageFormat) -> Vec<u8> {
    let mut random = seeded(1);
    let picture = image::RgbImage::from_fn(24, 16, |_, _| [(); 3].map(|()| (random().abs() * 255.0) as u8).into());
    let mut file = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn bytes_after_the_end_of_a_picture_are_ignored() {
    let folder = Folder::new();
    for format in [image::ImageFormat::Jpeg, image::ImageFormat::Png] {
        let whole = noise(format);
        let expected = image::load_from_memory(&whole).unwrap().into_rgba8();
        // Phones append a video to a JPEG, in which any marker may turn up. 0xDA starts a scan.
        for trailer in [&b""[..], b"\0\0\0", b"ftypmp42 \xFF\xDA video"] {
            let picture = Picture::open(folder.write("picture", [&whole, trailer].concat())).unwrap();
            assert_eq!(picture.pixels().as_flattened(), expected.as_raw());
        }
    }
}

#[test]
fn padding_between_a_jpegs_headers_is_ignored() {
    let folder = Folder::new();
    let whole = noise(image::ImageFormat::Jpeg);
    let first_header_end = 4 + usize::from(u16::from_be_bytes([whole[4], whole[5]]));
    let (before, after) = whole.split_at(first_header_end);
    let padded = Picture::open(folder.write("padded.jpg", [before, b"padding", after].concat())).unwrap();
    assert_eq!(padded, Picture::open(folder.write("plain.jpg", &whole)).unwrap());
}

#[test]
fn a_picture_that_is_cut_off_is_refused() {
    let folder = Folder::new();
    for format in [image::ImageFormat::Jpeg, image::ImageFormat::Png] {
        let whole = noise(format);
        for length in 8..whole.len() {
            let error = Picture::open(folder.write("picture", &whole[..length])).err();
            let message = error.unwrap_or_else(|| panic!("{format:?} opens with {length} of {} bytes", whole.len()));
            assert_contains(&message.to_string(), &["cut off"]);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn no_adapter_is_the_machines_fault_and_names_the_package() {
    let folder = Folder::new();
    for arguments in ["render builtin:box -o a.png", "doctor"] {
        let run = folder
            .command(arguments)
            .env("VK_ICD_FILENAMES", "none.json")
            .env("VK_DRIVER_FILES", "none.json")
            .assert()
            .code(3);
        assert_contains(&String::from_utf8_lossy(&run.get_output().stderr), &["mesa-vulkan-drivers"]);
    }
}
