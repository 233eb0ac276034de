//! USD and Alembic: a frame from a long cache, many instances, and a playblast beside `usdrecord`.

use crate::alembic_writer::{AlembicWriter, torus};
use crate::measure::{RunCost, medians, per_frame};
use crate::support::{corpus, sweatbox};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

const FOX_SHOT: &str = "../studio/corpus/usd/blender-fox/shot.usda";
/// The whole shot.
const FOX_FRAMES: usize = 48;

pub fn run(folder: &Path) {
    long_cache(folder);
    instances(folder);
    playblast(folder);
}

fn print_growth(name: &str, [small, large]: [RunCost; 2]) {
    println!(
        "  {name}: {:.2} s against {:.2} s, ratio {:.2}; {:.0} MB against {:.0} MB, ratio {:.2}",
        large.seconds,
        small.seconds,
        large.seconds / small.seconds,
        large.peak_megabytes,
        small.peak_megabytes,
        large.peak_megabytes / small.peak_megabytes
    );
}

/// Writes a ring of 100,000 points that ripples and bounces.
fn write_cache(folder: &Path, frames: usize) -> PathBuf {
    let path = folder.join(format!("cache{frames}.abc"));
    let (points, corners) = torus(0.6, 0.2, [500, 200]);
    let mut abc = AlembicWriter::create(&path);
    let sampling = abc.sampling(Some(1.0 / 24.0), &[1.0 / 24.0]);
    let sample = |frame: usize| {
        let phase = frame as f32 * 0.25;
        let lift = |x: f32| 0.3 + 0.3 * phase.sin().abs() + 0.1 * (4.0 * x + phase).sin();
        points.iter().flat_map(|point| [point.x, point.y + lift(point.x), point.z]).collect()
    };
    let members = abc.quads(&corners, sampling, (1..=frames).map(sample));
    let mesh = abc.schema("ring", "PolyMesh", members, Vec::new());
    abc.finish("", vec![mesh]);
    path
}

fn long_cache(folder: &Path) {
    let caches = [50, 2000].map(|frames| (frames, write_cache(folder, frames)));
    for (name, flags) in [("", ""), (", with `physics`", "--overlay physics")] {
        let render = |(frames, path): &(usize, PathBuf)| {
            sweatbox(folder, "render", path, &format!("{flags} --frames {} -o a.####.png", frames / 2))
        };
        print_growth(&format!("one frame of 2,000 against one of 50{name}"), medians(caches.each_ref().map(render)));
    }
}

/// Writes a stage in which a point instancer repeats one ring of 768 triangles.
fn write_instances(folder: &Path, side: usize) -> PathBuf {
    fn list(items: impl Iterator<Item = String>) -> String {
        items.collect::<Vec<_>>().join(", ")
    }
    let (points, corners) = torus(0.3, 0.1, [32, 12]);
    let mut stage = String::from("#usda 1.0\n(metersPerUnit = 1)\ndef PointInstancer \"field\" {\n");
    let positions = list((0..side * side).map(|at| format!("({}, 0.1, {})", at % side, at / side)));
    let _ = write!(
        stage,
        "point3f[] positions = [{positions}]\nint[] protoIndices = [{}]\nrel prototypes = </field/ring>\n\
         def Mesh \"ring\" {{\nuniform token orientation = \"leftHanded\"\npoint3f[] points = [{}]\n\
         int[] faceVertexIndices = {corners:?}\nint[] faceVertexCounts = {:?}\n}}\n}}\n",
        list((0..side * side).map(|_| "0".into())),
        list(points.iter().map(|point| format!("({}, {}, {})", point.x, point.y, point.z))),
        vec![4; corners.len() / 4],
    );
    let path = folder.join(format!("instances{side}.usda"));
    std::fs::write(&path, stage).expect("the stage to be written");
    path
}

fn instances(folder: &Path) {
    let render = |side: usize| sweatbox(folder, "render", &write_instances(folder, side), "-o a.png");
    print_growth("10,000 instances against 100", medians([10, 100].map(render)));
}

fn playblast(folder: &Path) {
    let shot = corpus(FOX_SHOT);
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/openusd/bin");
    let ours = |last: usize| sweatbox(folder, "render", &shot, &format!("--frames 1001-{last} -o ours.####.png"));
    let theirs = |last: usize| {
        let mut command = Command::new("xvfb-run");
        command.current_dir(folder).arg("--auto-servernum").args([tools.join("python"), tools.join("usdrecord")]);
        command.args(["--camera", "ShotCam"]);
        command.args(["--imageWidth", "1920", "--frames", &format!("1001:{last}")]).arg(&shot).arg("theirs.####.png");
        command
    };
    let last = 1000 + FOX_FRAMES;
    let [our_one, our_all, their_one, their_all] = medians([ours(1001), ours(last), theirs(1001), theirs(last)]);
    let (our_frame, their_frame) =
        (per_frame(our_one, our_all, FOX_FRAMES), per_frame(their_one, their_all, FOX_FRAMES));
    println!(
        "  the foxes: {our_frame:.1} ms a frame against usdrecord's {their_frame:.0} ms, {:.1} times as fast; \
         {:.2} s against {:.2} s for {FOX_FRAMES} frames with start-up, {:.1} times",
        their_frame / our_frame,
        our_all.seconds,
        their_all.seconds,
        their_all.seconds / our_all.seconds
    );
}
