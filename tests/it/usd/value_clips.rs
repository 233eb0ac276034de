//! Value clips, and what a farm is told of a stage's files.

use super::*;

/// Writes a triangle whose depth is ten times its frame, with one whole file for each frame.
fn write_frames(folder: &Folder, frames: std::ops::RangeInclusive<i32>) {
    for frame in frames {
        let z = 10 * frame;
        let mesh = format!(
            "#usda 1.0\ndef Mesh \"m\" {{\nint[] faceVertexCounts.timeSamples = {{ {frame}: [3] }}\n\
             int[] faceVertexIndices.timeSamples = {{ {frame}: [0, 1, 2] }}\n\
             point3f[] points.timeSamples = {{ {frame}: [(0, 0, {z}), (1, 0, {z}), (0, 1, {z})] }}\n}}"
        );
        folder.write(&format!("clips/m.{frame:03}.usd"), mesh);
    }
}

fn with_clips(fields: &str) -> String {
    format!("def Mesh \"a\" (clips = {{\ndictionary default = {{\nstring primPath = \"/m\"\n{fields}\n}}\n}}) {{}}")
}

const TEMPLATE: &str = "string templateAssetPath = \"./clips/m.###.usd\"\ndouble templateStartTime = 1\n\
                        double templateEndTime = 3\ndouble templateStride = 1";

fn depths(shot: &Shot) -> Vec<f32> {
    shot.frames().as_slice().iter().map(|&frame| vertices(shot, frame)[0].z).collect()
}

#[test]
fn points_are_blended_from_one_clip_to_the_next() {
    let folder = Folder::new();
    write_frames(&folder, 1..=3);
    assert_eq!(depths(&stage(&folder, &with_clips(TEMPLATE), &["shot.fps=48"])), [10.0, 15.0, 20.0, 25.0, 30.0]);
}

#[test]
fn faces_that_every_clip_repeats_do_not_count_as_changing() {
    let folder = Folder::new();
    write_frames(&folder, 1..=3);
    layer(&folder, "shot.usda", METRES, &with_clips(TEMPLATE));
    // This shading is refused for a cache whose faces change.
    folder.run("check shot.usda --set actor.main.shading=stretch");
}

#[test]
fn times_loop_and_reverse_a_clip() {
    let folder = Folder::new();
    let points = "0: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], 4: [(0, 0, 4), (1, 0, 4), (0, 1, 4)]";
    let mesh = format!("def Mesh \"m\" {{\npoint3f[] points.timeSamples = {{ {points} }}\n}}");
    layer(&folder, "cycle.usda", "", &mesh);
    let fields = "asset[] assetPaths = [@cycle.usda@]\ndouble2[] active = [(0, 0)]\n\
                  double2[] times = [(0, 0), (2, 4), (2, 0), (4, 4), (8, 0)]";
    let prim = with_clips(fields).replace(") {}", &format!(") {{\n{TRIANGLE}}}"));
    assert_eq!(depths(&stage(&folder, &prim, &[])), [0.0, 2.0, 0.0, 2.0, 4.0, 3.0, 2.0, 1.0, 0.0]);
}

#[test]
fn check_lists_every_file_and_resume_notices_a_change_in_each() {
    let folder = Folder::new();
    write_frames(&folder, 1..=3);
    layer(&folder, "cache.usda", "", &with_clips(TEMPLATE));
    layer(&folder, "looks/wall.usda", "", &looks::textured_wall("tile.<UDIM>.png", "", 2));
    for tile in ["looks/tile.1001.png", "looks/tile.1002.png"] {
        looks::write_picture(&folder, tile, [[255, 0, 0, 255]; 4]);
    }
    let metadata = "metersPerUnit = 1\nsubLayers = [@looks/wall.usda@]";
    layer(&folder, "shot.usda", metadata, "def \"b\" (payload = @cache.usda@</a>) {}");

    let report = folder.json("check shot.usda --json");
    let mut reads: Vec<&str> = list(&report["reads"]).iter().map(|file| file.as_str().unwrap()).collect();
    reads.sort_unstable();
    let clips = ["cache.usda", "clips/m.001.usd", "clips/m.002.usd", "clips/m.003.usd"];
    let others = ["looks/tile.1001.png", "looks/tile.1002.png", "looks/wall.usda", "shot.usda"];
    assert_eq!(reads, [clips, others].concat());

    let renders_again = || {
        let before = std::fs::read(folder.path("a.2.png")).ok();
        folder.run("render shot.usda --size 32x18 --frames 2 --resume -o a.#.png");
        before != Some(folder.read("a.2.png"))
    };
    assert!(renders_again() && !renders_again());
    for file in ["cache.usda", "clips/m.002.usd", "looks/tile.1002.png"] {
        folder.write(file, [folder.read(file), b"\n".into()].concat());
        assert!(renders_again(), "{file}");
    }
}

#[test]
fn a_chunk_equals_the_full_run() {
    let folder = Folder::new();
    write_frames(&folder, 1..=3);
    layer(&folder, "shot.usda", "", &with_clips(TEMPLATE));
    folder.run("render shot.usda --size 96x54 --overlay onion -o all.#.png");
    folder.run("render shot.usda --size 96x54 --overlay onion --frames 3 -o one.#.png");
    assert_eq!(folder.read("all.3.png"), folder.read("one.3.png"));
}

#[test]
fn a_missing_clip_is_refused_and_so_is_one_that_is_overwritten_under_a_shot() {
    let folder = Folder::new();
    write_frames(&folder, 1..=9);
    let open = stage(&folder, &with_clips(&TEMPLATE.replace("= 3", "= 9")), &[]);
    (1..=9).for_each(|frame| drop(vertices(&open, frame)));
    folder.write("clips/m.004.usd", "PXR-USDC");
    assert_contains(&open.frame(4).unwrap_err().to_string(), &["m.004.usd"]);

    layer(&folder, "shot.usda", "", &with_clips("asset[] assetPaths = [@gone.usd@]\ndouble2[] active = [(0, 0)]"));
    folder.refuses("check shot.usda", &["shot.usda", "cannot find the clip `gone.usd`"]);
}
