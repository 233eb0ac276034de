//! A file's polygons and the order of its points, from import to OBJ export.

use crate::alembic_writer::AlembicWriter;
use crate::fbx::{METRES, array, file, object};
use crate::support::*;
use glam::{Vec2, Vec3};

/// An exported OBJ file. Its indices count from 0.
pub struct Obj {
    pub points: Vec<Vec3>,
    pub faces: Vec<Vec<Corner>>,
}

pub struct Corner {
    pub point: usize,
    pub uv: Option<Vec2>,
    pub normal: Option<Vec3>,
}

impl Obj {
    pub fn export(folder: &Folder, arguments: &str) -> Self {
        folder.run(&format!("export {arguments} -o exported.obj"));
        let text = folder.text("exported.obj");
        let lines = |keyword: &'static str| text.lines().filter_map(move |line| line.strip_prefix(keyword));
        let numbers = |line: &str| line.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<f32>>();
        let uvs: Vec<Vec2> = lines("vt ").map(|line| Vec2::from_slice(&numbers(line))).collect();
        let normals: Vec<Vec3> = lines("vn ").map(|line| Vec3::from_slice(&numbers(line))).collect();
        let corner = |word: &str| {
            let index = |slot| Some(word.split('/').nth(slot)?.parse::<usize>().ok()? - 1);
            Corner { point: index(0).unwrap(), uv: index(1).map(|at| uvs[at]), normal: index(2).map(|at| normals[at]) }
        };
        Self {
            points: lines("v ").map(|line| Vec3::from_slice(&numbers(line))).collect(),
            faces: lines("f ").map(|line| line.split(' ').map(corner).collect()).collect(),
        }
    }

    pub fn face_points(&self) -> Vec<Vec<usize>> {
        self.faces.iter().map(|face| face.iter().map(|corner| corner.point).collect()).collect()
    }
}

/// A concave pentagon, and a quad at an angle to it. The points are not in the order in which the faces use them.
const POINTS: [[f32; 3]; 7] =
    [[2., 2., 0.], [0., 0., 0.], [2., 0., -1.], [2., 0., 0.], [0., 2., 0.], [1., 1., 0.], [2., 2., -1.]];
const FACES: [&[usize]; 2] = [&[1, 3, 0, 5, 4], &[3, 2, 6, 0]];

#[test]
fn an_export_has_the_polygons_and_the_point_numbers_of_its_file() {
    let folder = Folder::new();
    let points: String = POINTS.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
    folder.write("a.obj", format!("{points}f 2 4 1 6 5\nf 4 3 7 1\n"));
    folder.write("two_materials.obj", format!("{points}usemtl a\nf 2 4 1 6 5\nusemtl b\nf 4 3 7 1\n"));
    let mesh = array("Vertices", POINTS.concat()) + &array("PolygonVertexIndex", [1, 3, 0, 5, -5, 3, 2, 6, -1]);
    let objects = [object("Geometry", 1, "", "Mesh", &mesh), object("Model", 2, "wall", "Mesh", "")];
    folder.write("a.fbx", file(&METRES, &objects, &["2,0", "1,2"]));
    let mut abc = AlembicWriter::create(&folder.path("a.abc"));
    let members = vec![
        abc.constant("P", 3, &POINTS.concat()),
        abc.constant(".faceIndices", 1, &[1, 4, 5, 0, 3, 3, 0, 6, 2]),
        abc.constant(".faceCounts", 1, &[5, 4]),
    ];
    let mesh = abc.schema("wall", "PolyMesh", members, Vec::new());
    abc.finish("", vec![mesh]);

    for name in ["a.obj", "two_materials.obj", "a.fbx", "a.abc"] {
        let exported = Obj::export(&folder, name);
        assert_eq!(exported.points, POINTS.map(Vec3::from), "{name}");
        assert_eq!(exported.face_points(), FACES, "{name}");
        let mirrored = Obj::export(&folder, &format!("{name} --set actor.main.scale=-1,1,1"));
        assert_eq!(mirrored.face_points(), [&[1, 4, 5, 0, 3][..], &[3, 0, 6, 2]], "{name}");
    }
}

#[test]
fn each_corner_keeps_its_own_uv_and_normal_at_a_shared_point() {
    let folder = Folder::new();
    let points: String = POINTS.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
    let faces = "f 2/1/1 4/1/1 1/1/1 6/1/1 5/1/1\nf 4/2/2 3/2/2 7/2/2 1/2/2\n";
    folder.write("a.obj", format!("{points}vt 0.25 0.5\nvt 1 0.75\nvn 0 0 1\nvn 1 0 0\n{faces}"));
    let exported = Obj::export(&folder, "a.obj");
    assert_eq!(exported.face_points(), FACES);
    for (face, wanted) in exported.faces.iter().zip([(Vec2::new(0.25, 0.5), Vec3::Z), (Vec2::new(1.0, 0.75), Vec3::X)])
    {
        assert!(face.iter().all(|corner| corner.uv.zip(corner.normal) == Some(wanted)));
    }
}
