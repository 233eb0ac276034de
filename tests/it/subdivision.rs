//! `subdivide`: OpenSubdiv's results, subdivision after deformation, and what reads the subdivided meshes.

use crate::alembic_writer::{AlembicWriter, Property, torus};
use crate::fbx::{METRES, array, file, object};
use crate::polygons::Obj;
use crate::support::*;
use glam::{Vec2, Vec3};
use std::path::PathBuf;
use sweatbox::Picture;

const CUBE_POINTS: [[f32; 3]; 8] = [
    [-1., -1., -1.],
    [1., -1., -1.],
    [1., -1., 1.],
    [-1., -1., 1.],
    [-1., 1., -1.],
    [1., 1., -1.],
    [1., 1., 1.],
    [-1., 1., 1.],
];
/// The faces run anticlockwise, and the second is the top.
const CUBE_FACES: [[i32; 4]; 6] = [[0, 1, 2, 3], [7, 6, 5, 4], [3, 2, 6, 7], [2, 1, 5, 6], [1, 0, 4, 5], [0, 3, 7, 4]];

fn cube_obj() -> String {
    let points = CUBE_POINTS.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces =
        CUBE_FACES.iter().map(|face| face.map(|point| point + 1)).map(|[a, b, c, d]| format!("f {a} {b} {c} {d}\n"));
    points.chain(faces).collect()
}

fn write_subd(folder: &Folder, members: impl FnOnce(&mut AlembicWriter) -> Vec<Property>) -> PathBuf {
    let mut abc = AlembicWriter::create(&folder.path("m.abc"));
    let members = members(&mut abc);
    let mesh = abc.schema("mesh", "SubD", members, Vec::new());
    abc.finish("", vec![mesh]);
    folder.path("m.abc")
}

fn write_cube(folder: &Folder, tags: impl FnOnce(&mut AlembicWriter) -> Vec<Property>) -> PathBuf {
    let clockwise: Vec<i32> = CUBE_FACES.iter().flat_map(|face| face.iter().rev()).copied().collect();
    write_subd(folder, |abc| {
        let mut members = abc.quads(&clockwise, 0, [CUBE_POINTS.concat()]);
        members.extend(tags(abc));
        members
    })
}

fn write_creased_cube(folder: &Folder, sharpness: f32) -> PathBuf {
    write_cube(folder, |abc| {
        vec![
            abc.constant(".creaseIndices", 1, &[4, 5, 6, 7, 4]),
            abc.constant(".creaseLengths", 1, &[5]),
            abc.constant(".creaseSharpnesses", 1, &[sharpness]),
        ]
    })
}

fn subdivided(folder: &Folder, arguments: &str, levels: u32) -> Obj {
    Obj::export(folder, &format!("{arguments} --set actor.main.subdivide={levels}"))
}

#[track_caller]
pub fn assert_has_point(points: &[Vec3], wanted: impl Into<Vec3>, tolerance: f32) {
    let wanted = wanted.into();
    let nearest = points.iter().min_by(|a, b| a.distance(wanted).total_cmp(&b.distance(wanted))).unwrap();
    assert_near(*nearest, wanted, tolerance);
}

#[track_caller]
fn assert_same_points(found: &[Vec3], wanted: &[Vec3], tolerance: f32) {
    assert_eq!(found.len(), wanted.len());
    for (&found, &wanted) in found.iter().zip(wanted) {
        assert_near(found, wanted, tolerance);
    }
}

/// Checks that a frame equals the subdivision of that frame's cage, which is exported and read again as a still mesh.
#[track_caller]
fn assert_subdivided_last(folder: &Folder, arguments: &str) {
    folder.run(&format!("export {arguments} -o cage.obj"));
    let wanted = subdivided(folder, "cage.obj", 2);
    let found = subdivided(folder, arguments, 2);
    assert_eq!(found.faces.len(), wanted.faces.len());
    for &point in wanted.points.iter().step_by(wanted.points.len().div_ceil(300)) {
        assert_has_point(&found.points, point, 1e-5);
    }
}

#[test]
fn a_lone_quad_stays_square_unless_only_its_edges_are_sharp() {
    let folder = Folder::new();
    folder.write("a.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n");
    let square = subdivided(&folder, "a.obj", 1);
    assert_eq!([square.points.len(), square.faces.len()], [9, 4]);
    assert_has_point(&square.points, [1.0, 1.0, 0.0], 0.0);

    // Alembic writes 0 for a mesh that was given no rule.
    for (rule, corner) in [(0, 1.0), (1, 1.0), (2, 0.75)] {
        write_subd(&folder, |abc| {
            let mut members = abc.quads(&[0, 1, 2, 3], 0, [vec![-1., -1., 0., -1., 1., 0., 1., 1., 0., 1., -1., 0.]]);
            members.push(abc.constant(".interpolateBoundary", 1, &[rule]));
            members
        });
        assert_has_point(&subdivided(&folder, "m.abc", 1).points, [corner, corner, 0.0], 1e-6);
    }
}

#[test]
fn a_creased_cube_has_opensubdivs_points() {
    let folder = Folder::new();
    for (sharpness, corner) in
        [(0.0, [0.556; 3]), (0.5, [0.653, 0.778, 0.653]), (10.0, [0.75, 1.0, 0.75]), (100.0, [0.75, 1.0, 0.75])]
    {
        write_creased_cube(&folder, sharpness);
        assert_has_point(&subdivided(&folder, "m.abc", 1).points, corner, 1e-3);
    }
    assert_has_point(&subdivided(&folder, "m.abc", 5).points, [0.667, 1.0, 0.667], 1e-3);
}

#[test]
fn a_sharp_corner_stays_and_a_hole_shapes_the_surface_but_is_not_drawn() {
    let folder = Folder::new();
    write_cube(&folder, |abc| {
        vec![
            abc.constant(".cornerIndices", 1, &[0]),
            abc.constant(".cornerSharpnesses", 1, &[10.0_f32]),
            abc.constant(".holes", 1, &[1]),
        ]
    });
    let mesh = subdivided(&folder, "m.abc", 1);
    assert_eq!(mesh.faces.len(), 5 * 4);
    assert_has_point(&mesh.points, [-1.0; 3], 0.0);
    assert_has_point(&mesh.points, [5.0 / 9.0; 3], 1e-6);
}

#[test]
fn normals_point_outwards_and_split_only_at_a_crease() {
    let folder = Folder::new();
    write_creased_cube(&folder, 10.0);
    let mesh = subdivided(&folder, "m.abc", 2);
    let mut normals = vec![Vec::new(); mesh.points.len()];
    for face in &mesh.faces {
        let is_top = face.iter().all(|corner| mesh.points[corner.point].y > 0.9999);
        for corner in face {
            let normal = corner.normal.unwrap();
            assert!(normal.dot(mesh.points[corner.point]) > 0.0);
            assert_eq!(normal.y > 0.9999, is_top);
            normals[corner.point].push(normal);
        }
    }
    let is_split = |normals: &&Vec<Vec3>| normals.iter().any(|&normal| normal != normals[0]);
    assert_eq!(normals.iter().filter(is_split).count(), 4 * 4);
}

#[test]
fn uvs_follow_the_points_and_keep_their_seams() {
    let folder = Folder::new();
    // In a flat sheet whose UVs are its positions, they stay so. The last column of faces is an island of its own.
    let place = |x: i32, y: i32| Vec2::new(x as f32, y as f32) + if [x, y] == [1, 1] { 0.3 } else { 0.0 };
    let mut text = String::new();
    for Vec2 { x, y } in (0..15).map(|point| place(point % 5, point / 5)) {
        text += &format!("v {x} {y} 0\nvt {x} {y}\nvt {} {y}\n", x + 10.0);
    }
    for first in [1, 2, 3, 4, 6, 7, 8, 9] {
        let corner = |point: i32| format!("{point}/{}", 2 * point - i32::from(first % 5 != 4));
        text += &format!("f {}\n", [first, first + 1, first + 6, first + 5].map(corner).join(" "));
    }
    folder.write("a.obj", text);
    let mesh = subdivided(&folder, "a.obj", 2);
    assert_eq!(mesh.faces.len(), 8 * 16);
    for face in &mesh.faces {
        let is_on_island = face.iter().any(|corner| mesh.points[corner.point].x > 3.1);
        for corner in face {
            let wanted = mesh.points[corner.point] + Vec3::X * if is_on_island { 10.0 } else { 0.0 };
            assert_near(corner.uv.unwrap().extend(0.0), wanted, 1e-5);
        }
    }
}

/// A square tube along Y, whose upper and lower halves have different materials. The joint `tip` bends it, and the
/// morph `bulge` moves one point of its lower half.
fn tube_fbx() -> String {
    let ring = |height: i32| [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|[x, z]| [x, height as f32, z]);
    let points = (0..5).flat_map(ring).flatten();
    let faces = (0..16).flat_map(|face| {
        let next = face / 4 * 4 + (face + 1) % 4;
        [face, face + 4, next + 4, !next]
    });
    let materials = format!(
        "LayerElementMaterial: 0 {{\nMappingInformationType: \"ByPolygon\"\n{}}}\n",
        array("Materials", (0..16).map(|face| face / 8))
    );
    let mesh = array("Vertices", points) + &array("PolygonVertexIndex", faces) + &materials;
    let cluster = |id, height: i32, weight: fn(f32) -> f32| {
        let matrix = |y: i32| [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1];
        let weights =
            array("Indexes", 0..20) + &array("Weights", (0..20).map(|point| weight((point / 4) as f32 / 4.0)));
        let binding = array("Transform", matrix(-height)) + &array("TransformLink", matrix(height));
        object("Deformer", id, "", "Cluster", &(weights + &binding))
    };
    let objects = [
        object("Geometry", 1, "", "Mesh", &mesh),
        object("Model", 2, "tube", "Mesh", ""),
        object("Material", 3, "lower", "", ""),
        object("Material", 4, "upper", "", ""),
        object("Model", 5, "root", "LimbNode", ""),
        object("Model", 6, "tip", "LimbNode", "Properties70: {\nP: \"Lcl Translation\", \"\", \"\", \"A\", 0,2,0\n}\n"),
        object("Deformer", 7, "", "Skin", ""),
        cluster(8, 0, |up| 1.0 - up),
        cluster(9, 2, |up| up),
        object("Deformer", 10, "", "BlendShape", ""),
        object("Deformer", 11, "bulge", "BlendShapeChannel", &array("FullWeights", [100])),
        object("Geometry", 12, "bulge", "Shape", &(array("Indexes", [5]) + &array("Vertices", [1, 0, 0]))),
    ];
    let links = ["2,0", "1,2", "3,2", "4,2", "5,0", "6,5", "7,1", "8,7", "9,7", "5,8", "6,9", "10,1", "11,10", "12,11"];
    file(&METRES, &objects, &links)
}

const BENT: &str = "--set actor.main.pose.tip.rotation=0,40,70";

#[test]
fn a_skinned_and_morphed_cage_is_subdivided_last_and_across_its_materials() {
    let folder = Folder::new();
    folder.write("a.fbx", tube_fbx());
    for method in ["lbs", "dqs", "cor", "lbs+1"] {
        let keys = format!("--set actor.main.method={method} --set actor.main.morph.bulge=1");
        assert_subdivided_last(&folder, &format!("a.fbx {BENT} {keys}"));
    }
    let mesh = subdivided(&folder, &format!("a.fbx {BENT}"), 2);
    assert_eq!([mesh.points.len(), mesh.faces.len()], [16 * 17, 16 * 16]);
    assert_eq!(folder.text("exported.obj").matches("usemtl").count(), 2);
}

#[test]
fn a_mirroring_skin_leaves_the_normals_outwards() {
    let folder = Folder::new();
    folder.write("a.fbx", tube_fbx());
    let mesh = subdivided(&folder, "a.fbx --set actor.main.pose.root.scale=-1,1,1", 1);
    assert!(mesh.faces.iter().flatten().all(|at| at.normal.unwrap().dot(mesh.points[at.point].with_y(0.0)) > 0.0));
}

#[test]
fn the_creases_and_holes_of_an_fbx_file_are_read() {
    let folder = Folder::new();
    let layer = |name: &str, mapping: &str, values: Vec<f32>| {
        let kinds = format!("MappingInformationType: \"{mapping}\"\nReferenceInformationType: \"Direct\"");
        format!("LayerElement{name}: 0 {{\n{kinds}\n{}}}\n", array(name, values))
    };
    let faces = CUBE_FACES.iter().flat_map(|&[a, b, c, d]| [a, b, c, !d]);
    let mesh = [
        array("Vertices", CUBE_POINTS.concat()),
        array("PolygonVertexIndex", faces),
        array("Edges", [4, 5, 6, 7]),
        layer("EdgeCrease", "ByEdge", vec![0.05; 4]),
        layer("VertexCrease", "ByVertice", vec![1., 0., 0., 0., 0., 0., 0., 0.]),
        layer("Hole", "ByPolygon", vec![1., 0., 0., 0., 0., 0.]),
    ];
    let objects = [object("Geometry", 1, "", "Mesh", &mesh.concat()), object("Model", 2, "cube", "Mesh", "")];
    folder.write("a.fbx", file(&METRES, &objects, &["2,0", "1,2"]));
    assert_eq!(Obj::export(&folder, "a.fbx").faces.len(), 6);
    let mesh = subdivided(&folder, "a.fbx", 1);
    assert_eq!(mesh.faces.len(), 5 * 4);
    assert_has_point(&mesh.points, [0.653, 0.778, 0.653], 1e-3);
    assert_has_point(&mesh.points, [-1.0; 3], 0.0);
}

#[test]
fn compare_and_every_shading_read_the_subdivided_skin() {
    let folder = Folder::new();
    let model = folder.write("a.fbx", tube_fbx());
    let levels = "--set actor.main.subdivide=2";
    folder.run(&format!("compare a.fbx {BENT} {levels} --report c.json"));
    let report: serde_json::Value = serde_json::from_slice(&folder.read("c.json")).unwrap();
    let [linear, dual] = ["lbs", "dqs"].map(|method| {
        let method = format!("actor.main.skinning={method}");
        vertices(&shot(&model, &["actor.main.pose.tip.rotation=0,40,70", "actor.main.subdivide=2", &method]), 1)
    });
    let largest = linear.iter().zip(dual).map(|(linear, dual)| linear.distance(dual)).fold(0.0, f32::max);
    assert_within(number(&report["largest_difference"]["distance_m"]), largest, 1e-3);

    for shading in ["difference", "volume", "stretch", "weights", "joints", "checker"] {
        let shading = format!("actor.main.shading={shading}");
        let keys = ["output.size=96x54", "actor.main.shading_joint=tip", "actor.main.section=tip", &shading];
        let [cage, smooth] = ["actor.main.subdivide=0", "actor.main.subdivide=2"]
            .map(|levels| render(&shot(&model, &[&keys[..], &[levels, "actor.main.wireframe=true"]].concat()), 1));
        assert_ne!(cage, smooth);
    }
    let counted = shot(&model, &["actor.main.subdivide=2", "actor.main.shading=influences"]);
    assert_contains(&warnings(&counted), &["counts joints on the cage"]);
}

#[test]
fn a_gltf_export_has_the_subdivided_skin_and_morphs() {
    let folder = Folder::new();
    let model = folder.write("a.fbx", tube_fbx());
    let keys = ["actor.main.subdivide=2", "actor.main.morph.bulge=1", "actor.main.pose.tip.translation=1,0,0"];
    let log = folder.exits(0, &format!("export a.fbx --set {} -o a.glb", keys.join(" --set "))).1;
    assert_contains(&log, &["glTF cannot subdivide after skinning"]);
    // Under a translation, skinning and subdividing give the same in either order.
    assert_same_points(&vertices(&shot(folder.path("a.glb"), &[]), 1), &vertices(&shot(model, &keys), 1), 1e-3);
}

/// Writes a torus on frames 1 to 3, with `faces(frame)` quads round it and across it.
fn write_cache(folder: &Folder, faces: fn(i32) -> [i32; 2]) -> PathBuf {
    write_subd(folder, |abc| {
        let sampling = abc.sampling(Some(1.0 / 24.0), &[1.0 / 24.0]);
        let samples = [1, 2, 3].map(|frame| torus(0.4 * frame as f32, 0.15, faces(frame)));
        let topologies = &samples[..if faces(1) == faces(2) { 1 } else { 3 }];
        vec![
            abc.array(
                "P",
                3,
                sampling,
                samples.iter().map(|(points, _)| bytemuck::cast_slice::<_, f32>(points).to_vec()),
            ),
            abc.array(".faceIndices", 1, sampling, topologies.iter().map(|(_, corners)| corners.clone())),
            abc.array(".faceCounts", 1, sampling, topologies.iter().map(|(_, corners)| vec![4; corners.len() / 4])),
        ]
    })
}

#[test]
fn a_cache_is_subdivided_on_each_frame_even_if_its_faces_change() {
    let folder = Folder::new();
    let topologies: [fn(i32) -> [i32; 2]; 2] = [|_| [5, 4], |frame| [if frame == 2 { 7 } else { 5 }, 4]];
    for faces in topologies {
        let model = write_cache(&folder, faces);
        folder.run("export m.abc --set actor.main.subdivide=1 -o m.glb");
        let (cache, baked) = (shot(model, &["actor.main.subdivide=1"]), shot(folder.path("m.glb"), &[]));
        for frame in 1..=3 {
            assert_subdivided_last(&folder, &format!("m.abc --frames {frame}"));
            // The meshes of other frames are scaled to zero.
            let shown: Vec<Vec3> = vertices(&baked, frame).into_iter().filter(|point| point.length() > 1e-6).collect();
            assert_same_points(&shown, &vertices(&cache, frame), 1e-5);
        }
        let render = "render m.abc --size 96x54 --look wire --overlay onion --set actor.main.subdivide=2";
        folder.run(&format!("{render} -o all.#.png"));
        folder.run(&format!("{render} --frames 3 -o one.#.png"));
        assert_eq!(folder.read("all.3.png"), folder.read("one.3.png"));
    }
}

#[test]
fn framing_and_mass_fit_the_subdivided_mesh_and_not_its_cage() {
    let folder = Folder::new();
    let cage = folder.write("cage.obj", cube_obj());
    folder.run("export cage.obj --set actor.main.subdivide=3 -o smooth.obj");
    let volume = |arguments| number(&folder.analyze(arguments)["volume_m3"]);
    assert_within(volume("cage.obj --set actor.main.subdivide=3"), volume("smooth.obj"), 1e-3);
    let [found, wanted] = [shot(cage, &["actor.main.subdivide=3"]), shot(folder.path("smooth.obj"), &[])]
        .map(|shot| Vec2::from(shot.frame(1).unwrap().project([0.5; 3]).unwrap()));
    assert!(found.distance(wanted) < 1.0, "{found} is not {wanted}");
}

#[test]
fn resume_renders_again_when_the_levels_change() {
    let folder = Folder::new();
    folder.write("a.obj", cube_obj());
    let [one, two] = [1, 2].map(|levels| {
        folder.run(&format!("render a.obj --size 64x36 --resume --set actor.main.subdivide={levels} -o a.#.png"));
        Picture::open(folder.path("a.1.png")).unwrap()
    });
    assert_ne!(one, two);
}

#[test]
fn faces_that_opensubdiv_refuses_are_repaired() {
    let folder = Folder::new();
    let outer = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\n";
    let inner = "v 1 1 0\nv 2 1 0\nv 2 2 0\nv 1 2 0\n";
    for (faces, quads) in [
        ("f 1 2 3 3\nf 1 3 4 1", 6),
        ("f 1 2 3 4 1 5 8 7 6 5", 10),
        ("f 1 1 1\nf 1 2 2\nf 1 2 7", 3),
        ("f 1 2 3\nf 1 2 4\nf 1 2 5\nf 2 1 3", 12),
    ] {
        folder.write("a.obj", format!("{outer}{inner}{faces}\n"));
        let mesh = subdivided(&folder, "a.obj", 1);
        assert_eq!(mesh.faces.len(), quads, "{faces}");
        assert!(mesh.points.iter().all(|point| point.min_element() >= 0.0 && point.max_element() <= 3.0), "{faces}");
    }
    // No edge joins the two points of this crease.
    write_cube(&folder, |abc| {
        vec![
            abc.constant(".creaseIndices", 1, &[0, 6]),
            abc.constant(".creaseLengths", 1, &[2]),
            abc.constant(".creaseSharpnesses", 1, &[10.0_f32]),
        ]
    });
    assert_has_point(&subdivided(&folder, "m.abc", 1).points, [5.0 / 9.0; 3], 1e-6);
}

#[test]
fn too_many_faces_and_a_model_without_polygons_are_refused() {
    let folder = Folder::new();
    folder.write("a.obj", cube_obj());
    folder.refuses("check a.obj --set actor.main.subdivide=10", &["6291456 subdivided faces", "to 9 or less"]);
    folder.refuses("check a.obj --set actor.main.subdivide=99", &["from 0 to 10"]);
    folder.write("a.glb", crate::gltf::rigged().glb());
    for model in ["a.glb", "builtin:box"] {
        folder.refuses(&format!("check {model} --set actor.main.subdivide=1"), &["no polygons", "glTF"]);
        folder.run(&format!("check {model} --set actor.main.subdivide=0"));
    }

    write_cache(&folder, |frame| if frame == 2 { [300, 300] } else { [3, 3] });
    folder.refuses(
        "export m.abc --set actor.main.subdivide=3 --frames 2 -o m.obj",
        &["m.abc", "5760000 subdivided faces"],
    );
    assert!(!folder.path("m.obj").exists());
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn real_characters_are_subdivided_after_they_deform() {
    let folder = Folder::new();
    for file in ["fbx/maya_dq_weights/maya_dq_weights_7500_binary.fbx", "../studio/corpus/alembic/blender/fox_run.abc"]
    {
        assert_subdivided_last(&folder, &format!("{} --frames 10", corpus(file).display()));
    }
}
