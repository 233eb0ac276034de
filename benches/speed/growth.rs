//! How time grows with the number of things in a shot, and the memory of large textures.

use crate::builder::Gltf;
use crate::measure::medians;
use crate::support::sweatbox;
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

/// Writes the inputs of one size into an empty folder, and gives the command's name, its input and its flags.
type Case = fn(&Path, usize) -> (&'static str, &'static str, String);

const TRIANGLE: [[f32; 3]; 3] = [[0.0; 3], [0.08, 0.0, 0.0], [0.0, 0.08, 0.0]];
const SMALL_FRAME: &str = "--size 320x180 -o a.png";
const UNSIGNED_SHORT: u32 = 5123;

pub fn run(folder: &Path) {
    let cases: [(&str, usize, Case); _] = [
        ("animated meshes", 2000, animated_meshes),
        ("distinct meshes", 1600, distinct_meshes),
        ("missing frames in `encode`", 400, missing_frames),
        ("missing textures", 400, missing_textures),
        ("cuts to following cameras", 40, cuts),
        ("joints, parts and morphs under `--focus`", 1000, focus),
        ("the same under a retarget", 1000, retarget),
        ("outputs", 400, outputs),
        ("Bézier keys and frames", 400, bezier_keys),
    ];
    for (index, (name, count, case)) in cases.into_iter().enumerate() {
        let command = |count: usize| -> Command {
            let folder = folder.join(format!("{index}-{count}"));
            std::fs::create_dir(&folder).expect("a folder");
            let (command, input, flags) = case(&folder, count);
            sweatbox(&folder, command, input.as_ref(), &flags)
        };
        let [few, many] = medians([count, 10 * count].map(command)).map(|cost| cost.seconds);
        println!("  {name}: {count} in {few:.2} s, {} in {many:.2} s; {:.1} times", 10 * count, many / few);
    }
    large_textures(folder);
}

fn write(folder: &Path, name: &str, contents: impl AsRef<[u8]>) {
    std::fs::write(folder.join(name), contents).expect("room for the input");
}

fn place(index: usize) -> [f32; 3] {
    [(index % 150) as f32 * 0.1, (index / 150) as f32 * 0.1, 0.0]
}

/// Each triangle has a node, a mesh and a material of its own.
fn triangles(count: usize, material: impl Fn(&mut Gltf, usize) -> Value) -> Gltf {
    let mut gltf = Gltf::new((0..count).map(|index| json!({ "mesh": index, "translation": place(index) })).collect());
    let uvs = gltf.floats(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    for index in 0..count {
        let material = json!({ "pbrMetallicRoughness": material(&mut gltf, index) });
        let material = gltf.push("materials", material);
        gltf.mesh(&TRIANGLE)["material"] = material.into();
        gltf.attribute("TEXCOORD_0", uvs);
    }
    gltf
}

fn tinted(_: &mut Gltf, index: usize) -> Value {
    json!({ "baseColorFactor": [(index as f32 * 0.618).fract(), 0.5, 0.5, 1.0] })
}

fn textured(gltf: &mut Gltf, index: usize) -> Value {
    gltf.push("images", json!({ "uri": format!("texture{index}.png") }));
    json!({ "baseColorTexture": { "index": gltf.push("textures", json!({ "source": index })) } })
}

/// Adds one clip in which all these nodes turn.
fn turn(gltf: &mut Gltf, nodes: std::ops::Range<usize>) {
    gltf.animate(nodes.start, "rotation", "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.1, 0.995]]);
    let channel = |node| json!({ "sampler": 0, "target": { "node": node, "path": "rotation" } });
    gltf.json["animations"][0]["channels"] = nodes.map(channel).collect();
}

fn animated_meshes(folder: &Path, count: usize) -> (&'static str, &'static str, String) {
    let mut gltf = triangles(count, tinted);
    turn(&mut gltf, 0..count);
    write(folder, "a.glb", gltf.glb());
    ("render", "a.glb", "--size 320x180 --frames 1-10 -o a.##.png".into())
}

fn distinct_meshes(folder: &Path, count: usize) -> (&'static str, &'static str, String) {
    write(folder, "a.glb", triangles(count, tinted).glb());
    ("render", "a.glb", SMALL_FRAME.into())
}

/// Every second frame is missing.
fn missing_frames(folder: &Path, count: usize) -> (&'static str, &'static str, String) {
    for frame in 0..count {
        image::RgbImage::new(64, 36).save(folder.join(format!("a.{:05}.png", 2 * frame + 1))).expect("a frame");
    }
    let frames = format!("[shot]\nframes = '1-{}'\n[output]\nsize = [64, 36]\n", 2 * count);
    write(folder, "a.toml", frames + "[actor.a]\nmodel = 'builtin:box'\n");
    ("encode", "a.#####.png", "--scene a.toml --hold-missing -o a.mp4".into())
}

fn missing_textures(folder: &Path, count: usize) -> (&'static str, &'static str, String) {
    for index in 0..count {
        write(folder, &format!("other{index}.png"), "");
    }
    write(folder, "a.glb", triangles(count, textured).glb());
    ("render", "a.glb", SMALL_FRAME.into())
}

fn cuts(folder: &Path, count: usize) -> (&'static str, &'static str, String) {
    let cuts: Vec<String> = (0..count).map(|index| format!("{} = 'c{index}'", 24 * index + 1)).collect();
    let cameras: String =
        (0..count).map(|index| format!("[cameras.c{index}]\nfollow = 'a'\nazimuth = {index}\n")).collect();
    let shot = format!("[shot]\nframes = '1-{}'\ncuts = {{ {} }}\n", 24 * count, cuts.join(", "));
    write(
        folder,
        "a.toml",
        shot + &cameras + "[actor.a]\nmodel = 'builtin:mannequin'\nclip = { name = 'walk', loop = true }\n",
    );
    ("render", "a.toml", format!("--frames 1 {SMALL_FRAME}"))
}

/// Each joint hangs from one root, and moves a part that has a morph.
fn rig(count: usize, scale: f32) -> Gltf {
    let joint =
        |index: usize| json!({ "name": format!("joint{index}"), "translation": place(index).map(|at| at * scale) });
    let root = json!({ "name": "root", "children": (1..=count).collect::<Value>() });
    let parts = (0..count).map(|index| json!({ "name": format!("part{index}"), "mesh": index, "skin": 0 }));
    let mut gltf = Gltf::new([root].into_iter().chain((0..count).map(joint)).chain(parts).collect());
    gltf.push("skins", json!({ "joints": (0..=count).collect::<Value>() }));
    let weights = gltf.floats(&[[1.0, 0.0, 0.0, 0.0]; 3]);
    let offsets = gltf.floats(&[[0.0, 0.0, 0.01]; 3]);
    for index in 0..count {
        gltf.mesh(&TRIANGLE)["targets"] = json!([{ "POSITION": offsets }]);
        gltf.json["meshes"][index]["extras"] = json!({ "targetNames": [format!("morph{index}")] });
        let joints = gltf.accessor(UNSIGNED_SHORT, &[[index as u16 + 1, 0, 0, 0]; 3]);
        gltf.attribute("JOINTS_0", joints);
        gltf.attribute("WEIGHTS_0", weights);
    }
    turn(&mut gltf, 1..count + 1);
    gltf
}

fn focus(folder: &Path, count: usize) -> (&'static str, &'static str, String) {
    write(folder, "a.glb", rig(count, 1.0).glb());
    ("render", "a.glb", format!("--focus joint7 --frames 1 {SMALL_FRAME}"))
}

fn retarget(folder: &Path, count: usize) -> (&'static str, &'static str, String) {
    write(folder, "a.glb", rig(count, 1.0).glb());
    write(folder, "b.glb", rig(count, 1.3).glb());
    ("render", "a.glb", format!("--clip b.glb --frames 1 {SMALL_FRAME}"))
}

fn outputs(folder: &Path, count: usize) -> (&'static str, &'static str, String) {
    let outputs: String = (0..count).map(|index| format!("[outputs.o{index}]\npath = 'out{index}.png'\n")).collect();
    write(folder, "a.toml", outputs + "[output]\nsize = [64, 36]\n[actor.a]\nmodel = 'builtin:box'\n");
    ("render", "a.toml", String::new())
}

fn bezier_keys(folder: &Path, count: usize) -> (&'static str, &'static str, String) {
    let keys: String = (1..=count).map(|frame| format!("{frame} = [{}, 0, 0], ", frame % 7)).collect();
    let actor = format!("[actor.a]\nmodel = 'builtin:box'\nposition = {{ {keys}ease = 'bezier' }}\n");
    write(folder, "a.toml", format!("[shot]\nframes = '1-{count}'\n[camera]\nfollow = 'a'\n{actor}"));
    ("render", "a.toml", format!("--frames 1 {SMALL_FRAME}"))
}

fn large_textures(folder: &Path) {
    const COUNT: usize = 10;
    for index in 0..COUNT {
        let picture = image::RgbImage::from_fn(4096, 4096, |x, y| [x as u8, y as u8, 25 * index as u8].into());
        picture.save(folder.join(format!("texture{index}.png"))).expect("room for the texture");
    }
    write(folder, "a.glb", triangles(COUNT, textured).glb());
    let run = |command, flags: &str| sweatbox(folder, command, "a.glb".as_ref(), flags);
    let runs = [run("render", SMALL_FRAME), run("render", &format!("--look clay {SMALL_FRAME}")), run("check", "")];
    for (name, cost) in ["one small frame", "the same in `clay`", "`check`"].into_iter().zip(medians(runs)) {
        println!("  ten 4096-pixel textures, {name}: {:.0} MB, {:.2} s", cost.peak_megabytes, cost.seconds);
    }
}
