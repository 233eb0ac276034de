//! Alembic's own rules: time sampling, winding, visibility, instances, cameras, units and damaged files.

use crate::alembic_writer::{AlembicWriter, Object};
use crate::support::*;
use glam::Vec3;
use std::path::PathBuf;

fn write(folder: &Folder, metadata: &str, objects: impl FnOnce(&mut AlembicWriter) -> Vec<Object>) -> PathBuf {
    let mut abc = AlembicWriter::create(&folder.path("m.abc"));
    let objects = objects(&mut abc);
    abc.finish(metadata, objects);
    folder.path("m.abc")
}

/// A unit square that faces +Z, at each of `depths` in turn.
fn square(abc: &mut AlembicWriter, name: &str, sampling: u32, depths: &[f32]) -> Object {
    let points = depths.iter().map(|&z| vec![0.0, 0.0, z, 0.0, 1.0, z, 1.0, 1.0, z, 1.0, 0.0, z]);
    let members = abc.quads(&[0, 1, 2, 3], sampling, points);
    abc.schema(name, "PolyMesh", members, Vec::new())
}

fn depths(shot: &sweatbox::Shot) -> Vec<f32> {
    shot.frames().as_slice().iter().map(|&frame| vertices(shot, frame)[0].z).collect()
}

#[test]
fn the_shot_has_the_caches_frames_and_rate_and_each_frame_its_own_sample() {
    let folder = Folder::new();
    let wanted: Vec<f32> = (0..10).map(|sample| sample as f32).collect();
    let file = write(&folder, "", |abc| {
        let sampling = abc.sampling(Some(0.04), &[40.04]);
        // Blender and Maya write some properties on every frame, with the default of one sample a second.
        vec![square(abc, "a", sampling, &wanted), square(abc, "untimed", 0, &[0.0; 10])]
    });
    let shot = shot(file, &[]);
    assert_eq!((shot.frames().to_string(), shot.rate().fps()), ("1001-1010".into(), 25.0));
    assert_eq!(depths(&shot), wanted);
}

#[test]
fn points_are_blended_between_cyclic_and_acyclic_samples() {
    let folder = Folder::new();
    for (cycle, times) in [(Some(1.0), &[0.0, 0.25][..]), (None, &[0.0, 0.25, 1.0, 1.25])] {
        let file = write(&folder, "", |abc| {
            let sampling = abc.sampling(cycle, times);
            vec![square(abc, "a", sampling, &[0.0, 1.0, 4.0, 9.0])]
        });
        assert_eq!(depths(&shot(file, &["shot.fps=4"])), [0.0, 1.0, 2.0, 3.0, 4.0, 9.0]);
    }
}

#[test]
fn a_mesh_whose_faces_change_is_not_blended_and_may_be_empty() {
    let folder = Folder::new();
    let file = write(&folder, "", |abc| {
        let triangle = |z: f32| vec![0.0, 0.0, z, 0.0, 1.0, z, 1.0, 0.0, z];
        let members = vec![
            abc.array("P", 3, 0, [vec![], triangle(1.0), [triangle(2.0), triangle(3.0)].concat()]),
            abc.array(".faceIndices", 1, 0, [0, 3, 6].map(|count| (0..count).collect::<Vec<i32>>())),
            abc.array(".faceCounts", 1, 0, [0, 1, 2].map(|count| vec![3; count])),
        ];
        vec![abc.schema("a", "PolyMesh", members, Vec::new())]
    });
    let shot = shot(file, &["shot.fps=2", "output.size=32x18"]);
    let depths = |frame| vertices(&shot, frame).iter().step_by(3).map(|point| point.z).collect::<Vec<_>>();
    assert_eq!([0, 1, 2, 3, 4].map(depths), [vec![], vec![], vec![1.0], vec![1.0], vec![2.0, 3.0]]);
    assert_ne!(render(&shot, 0), render(&shot, 4));
}

#[test]
fn faces_are_clockwise_and_keep_their_uvs() {
    let folder = Folder::new();
    write(&folder, "", |abc| {
        let members = vec![
            abc.constant("P", 3, &[0.0_f32, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0]),
            abc.constant(".faceIndices", 1, &[0, 1, 2]),
            abc.constant(".faceCounts", 1, &[3]),
            abc.constant("uv", 2, &[0.0_f32, 0.0, 0.0, 0.5, 0.25, 0.0]),
        ];
        vec![abc.schema("a", "PolyMesh", members, Vec::new())]
    });
    folder.run("export m.abc -o m.obj");
    let lines = "v 0 0 0\nv 0 1 0\nv 1 0 0\nvt 0 0\nvt 0 0.5\nvt 0.25 0\nvn 0.000000 0.000000 1.000000\n";
    assert_contains(&folder.text("m.obj").replace("-0", "0"), &[lines, "f 1/1/1 3/3/3 2/2/2"]);
}

#[test]
fn the_nearest_explicit_visibility_wins() {
    let folder = Folder::new();
    let file = write(&folder, "", |abc| {
        let mut child = |name: &str, z: f32, visible: i8| {
            let square = square(abc, "shape", 0, &[z]);
            let visible = abc.constant("visible", 1, &[visible]);
            abc.object(name, "", vec![visible], vec![square])
        };
        let children = vec![child("deferred", 1.0, -1), child("shown", 2.0, 1)];
        let visible = abc.array("visible", 1, 0, [vec![0_i8], vec![-1]]);
        vec![abc.object("group", "", vec![visible], children)]
    });
    let shot = shot(file, &["shot.fps=1"]);
    let shown = |frame| vertices(&shot, frame).iter().step_by(4).map(|point| point.z).collect::<Vec<_>>();
    assert_eq!([0, 1].map(shown), [vec![2.0], vec![1.0, 2.0]]);
}

#[test]
fn operations_stack_and_a_transform_may_ignore_its_parent() {
    let folder = Folder::new();
    let file = write(&folder, "", |abc| {
        let mut child = |name: &str, inherits: u8| {
            let members = vec![
                abc.constant(".ops", 1, &[0x10_u8, 0x60, 0x00]),
                abc.constant(".vals", 1, &[1.0, 0.0, 0.0, 90.0, 2.0, 2.0, 2.0]),
                abc.constant(".inherits", 1, &[inherits]),
            ];
            let square = square(abc, "shape", 0, &[0.0]);
            abc.schema(name, "Xform", members, vec![square])
        };
        let children = vec![child("child", 1), child("free", 0)];
        vec![abc.translation("parent", 0, &[[0.0, 0.0, 5.0]], children)]
    });
    let corner = |prim: &str| vertices(&shot(&file, &[&format!("actor.main.prim={prim}")]), 1)[3];
    assert_near(corner("child"), [1.0, 2.0, 5.0], 1e-6);
    assert_near(corner("/parent/free"), [1.0, 2.0, 0.0], 1e-6);
}

#[test]
fn instances_repeat_their_source_and_cannot_hold_themselves() {
    let folder = Folder::new();
    let with_source = |source: &'static str| {
        write(&folder, "", |abc| {
            let square = square(abc, "shape", 0, &[0.0]);
            let copy = abc.instance("copy", source);
            vec![abc.translation("a", 0, &[[0.0; 3]], vec![square]), abc.translation("b", 0, &[[3.0; 3]], vec![copy])]
        })
    };
    assert_near(vertices(&shot(with_source("/a"), &[]), 1)[4], [3.0; 3], 0.0);
    with_source("/b");
    folder.refuses("check m.abc", &["m.abc", "may hold itself"]);
    with_source("/b/copy");
    folder.refuses("check m.abc", &["its own source"]);
    with_source("/c");
    folder.refuses("check m.abc", &["`/c`, which is not in the file"]);
}

#[test]
fn maya_writes_centimetres_and_the_guess_can_be_overridden() {
    let folder = Folder::new();
    let file = write(&folder, "_ai_Application=Maya 2024 AbcExport v1.0", |abc| vec![square(abc, "a", 0, &[100.0])]);
    let guessed = shot(&file, &[]);
    assert_eq!(depths(&guessed), [1.0]);
    assert_contains(&warnings(&guessed), &["0.01 m a unit", "actor.main.unit"]);
    let given = shot(&file, &["actor.main.unit=1"]);
    assert_eq!((depths(&given), warnings(&given)), (vec![100.0], String::new()));
}

/// A camera at (0, 0, 10) whose lens zooms from 50 to 100 mm, and whose film moves right by a quarter of its width.
fn camera(abc: &mut AlembicWriter, name: &str) -> Object {
    let core =
        |focal_length: f64, offset: f64| [&[focal_length, 3.6, offset, 2.025, 0.0, 1.0][..], &[0.0; 10]].concat();
    let core = abc.array(".core", 1, 0, [core(50.0, 0.0), core(100.0, 0.9)]);
    let shape = abc.schema(&format!("{name}Shape"), "Camera", vec![core], Vec::new());
    abc.translation(name, 0, &[[0.0, 0.0, 10.0]], vec![shape])
}

/// A small archive with a cache and a camera.
pub fn sample() -> Vec<u8> {
    let folder = Folder::new();
    let file = write(&folder, "", |abc| {
        let sampling = abc.sampling(Some(0.04), &[0.04]);
        vec![square(abc, "body", sampling, &[0.0, 1.0, 3.0]), abc.instance("copy", "/body"), camera(abc, "shotCam")]
    });
    std::fs::read(file).unwrap()
}

/// Writes the two archives that the manual's guide reads.
#[cfg(feature = "video")]
pub fn write_hero_and_camera(folder: &Folder) {
    let hero = write(folder, "", |abc| vec![square(abc, "body", 0, &[0.0, 1.0])]);
    std::fs::rename(hero, folder.path("hero.abc")).unwrap();
    let camera = write(folder, "", |abc| vec![camera(abc, "shotCam")]);
    std::fs::rename(camera, folder.path("camera.abc")).unwrap();
}

#[test]
fn a_bare_file_is_seen_through_its_one_shot_camera_with_its_keyed_lens() {
    let folder = Folder::new();
    let file =
        write(&folder, "", |abc| vec![square(abc, "a", 0, &[0.0]), camera(abc, "persp"), camera(abc, "shotCam")]);
    let column = |keys: &[&str], frame: i32| {
        let shot = shot(&file, &[&["shot.fps=1"], keys].concat());
        shot.frame(frame).unwrap().project([1.8, 0.0, 0.0]).unwrap()[0].round()
    };
    for keys in [
        &[][..],
        &["camera.from=shotCam"],
        &["camera.from=/shotCam/shotCamShape", "actor.main.prim=a"],
        &[&format!("camera.file={}", file.display())],
    ] {
        assert_eq!([0, 1].map(|frame| column(keys, frame)), [1440.0, 1440.0], "{keys:?}");
    }
    assert_eq!(column(&["camera.film_offset=0,0"], 1), 1920.0);
    assert_ne!(column(&["camera.azimuth=0"], 0), 1440.0);

    write(&folder, "", |abc| vec![square(abc, "a", 0, &[0.0]), camera(abc, "wide"), camera(abc, "close")]);
    assert_contains(&warnings(&shot(&file, &[])), &["several cameras", "`/wide/wideShape`, `/close/closeShape`"]);
}

#[test]
fn face_sets_take_colours_and_textures_by_name() {
    let folder = Folder::new();
    let file = write(&folder, "", |abc| {
        let points = [-1.0_f32, 0.0, 1.0].map(|x| [x, 0.0, 0.0, x, 1.0, 0.0]).concat();
        let mut members = abc.quads(&[0, 1, 3, 2, 2, 3, 5, 4], 0, [points]);
        members.push(abc.constant("uv", 2, &[0.5_f32; 16]));
        let faces = abc.constant(".faces", 1, &[1]);
        let set = abc.schema("right_SG", "FaceSet", vec![faces], Vec::new());
        let shape = abc.schema("wallShape", "PolyMesh", members, vec![set]);
        vec![abc.translation("wall", 0, &[[0.0; 3]], vec![shape])]
    });
    image::RgbImage::from_pixel(2, 2, image::Rgb([0, 0, 255])).save(folder.path("blue.png")).unwrap();
    let texture = format!("actor.main.materials.right*={}", folder.path("blue.png").display());
    let shot = shot(file, &["output.size=64x36", "actor.main.materials.wall=#ff0000", &texture]);
    let (frame, picture) = (shot.frame(1).unwrap(), render(&shot, 1));
    let [left, right] = [-0.5, 0.5].map(|x| pixel(&picture, frame.project([x, 0.5, 0.0]).unwrap()));
    assert!(left[0] > 2 * left[2].min(127) && right[2] > 2 * right[0].min(127), "{left:?} {right:?}");
    folder.refuses("check m.abc --set actor.main.materials.wal=#ff0000", &["did you mean `wall`"]);
    folder.refuses("check m.abc --set actor.main.materials.wall=none.png", &["none.png", "does not exist"]);
    folder.refuses("check m.abc --set actor.main.variants.look=red", &["only a USD stage"]);
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_its_cause() {
    let folder = Folder::new();
    write(&folder, "", |abc| {
        let members = abc.quads(&[0, 1, 2, 7], 0, [vec![0.0; 12]]);
        vec![abc.schema("body", "PolyMesh", members, Vec::new())]
    });
    folder.refuses("check m.abc", &["m.abc", "`/body`", "point 7", "only 4"]);
    let mut bytes = folder.read("m.abc");
    folder.write("m.abc", &bytes[..bytes.len() - 9]);
    folder.refuses("check m.abc", &["m.abc", "damaged"]);
    bytes[5] = 0;
    folder.write("m.abc", bytes);
    folder.refuses("check m.abc", &["unfinished"]);
    folder.write("m.abc", b"\x89HDF\r\n\x1A\n\0\0\0\0");
    folder.refuses("check m.abc", &["m.abc", "HDF5", "abcconvert"]);
}

#[test]
fn no_damaged_byte_causes_a_panic() {
    let folder = Folder::new();
    let file = write(&folder, "", |abc| {
        let square = square(abc, "a", 0, &[0.0, 1.0]);
        vec![abc.translation("t", 0, &[[0.0; 3], [1.0; 3]], vec![square]), camera(abc, "c"), abc.instance("i", "/t")]
    });
    let whole = folder.read("m.abc");
    let mut random = seeded(1);
    let mut refused = 0;
    for _ in 0..600 {
        let mut bytes = whole.clone();
        bytes[(random().abs() * (whole.len() - 1) as f32) as usize] = (random().abs() * 256.0) as u8;
        folder.write("m.abc", bytes);
        let mut scene = sweatbox::Scene::open(&file).unwrap();
        scene.set("shot.frames", "12").unwrap();
        match sweatbox::Shot::new(&scene).and_then(|shot| shot.frame(12)) {
            Ok(frame) => {
                assert!(frame.vertices("main").unwrap().into_iter().all(|point| Vec3::from(point).is_finite()))
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100);
}
