//! FBX and OBJ files written by hand.

use crate::pictures::png;
use crate::support::*;
use glam::Vec3;

/// The number of FBX time ticks in one frame at 24 fps.
pub const FRAME: u64 = 46_186_158_000 / 24;

pub fn properties(list: &[(&str, &str)]) -> String {
    format!(
        "Properties70: {{\n{}}}\n",
        list.iter().map(|(name, value)| format!("P: \"{name}\", \"\", \"\", \"A\", {value}\n")).collect::<String>()
    )
}

pub fn array(name: &str, values: impl IntoIterator<Item = impl ToString>) -> String {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), values.join(","))
}

pub fn object(kind: &str, id: u32, name: &str, class: &str, body: &str) -> String {
    format!("{kind}: {id}, \"{kind}::{name}\", \"{class}\" {{\n{body}}}\n")
}

/// Links are `child,parent` or `child,parent,"property"`.
pub fn file(settings: &[(&str, &str)], objects: &[String], links: &[&str]) -> String {
    let link = |link: &&str| format!("C: \"{}\",{link}\n", if link.contains('"') { "OP" } else { "OO" });
    let settings = properties(&[settings, &[("TimeMode", "11")]].concat());
    let header = "; FBX 7.5.0 project file\nFBXHeaderExtension: {\nFBXHeaderVersion: 1003\nFBXVersion: 7500\n}\n";
    format!(
        "{header}GlobalSettings: {{\n{settings}}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n",
        objects.concat(),
        links.iter().map(link).collect::<String>()
    )
}

pub const METRES: [(&str, &str); 1] = [("UnitScaleFactor", "100")];

/// Makes a square with UVs, which stands on the origin and runs along X. `up` is the index of its upward axis.
pub fn square(side: f32, up: usize) -> String {
    let corners = [[0.0, 0.0], [side, 0.0], [side, side], [0.0, side]]
        .map(|[x, height]| if up == 1 { [x, height, 0.0] } else { [x, 0.0, height] });
    let uvs = format!(
        "LayerElementUV: 0 {{\nMappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"\n{}}}\n",
        array("UV", [0, 0, 1, 0, 1, 1, 0, 1])
    );
    object(
        "Geometry",
        1,
        "",
        "Mesh",
        &(array("Vertices", corners.concat()) + &array("PolygonVertexIndex", [0, 1, 2, -4]) + &uvs),
    )
}

#[test]
fn a_metre_is_a_metre_and_upright_in_any_unit_and_axis() {
    let z_up = [
        ("UpAxis", "2"),
        ("UpAxisSign", "1"),
        ("FrontAxis", "1"),
        ("FrontAxisSign", "-1"),
        ("CoordAxis", "0"),
        ("CoordAxisSign", "1"),
    ];
    for ((side, factor), up) in [(100.0, "1"), (1.0, "100")].into_iter().flat_map(|unit| [(unit, 1), (unit, 2)]) {
        let settings = [&[("UnitScaleFactor", factor)][..], if up == 2 { &z_up[..] } else { &[] }].concat();
        let text = file(&settings, &[square(side, up), object("Model", 2, "wall", "Mesh", "")], &["2,0", "1,2"]);
        let points = vertices(&shot(Folder::new().write("a.fbx", text), &[]), 1);
        assert_near(points.iter().fold(Vec3::MIN, |max, &point| max.max(point)), [1.0, 1.0, 0.0], 1e-5);
    }
}

#[test]
fn segment_scale_compensation_and_pivots_hold() {
    let joint_at = |id, name, list: &[(&str, &str)]| object("Model", id, name, "LimbNode", &properties(list));
    let compensating = [("Lcl Translation", "1,0,0"), ("InheritType", "2")];
    let pivoted = [("RotationPivot", "1,0,0"), ("Lcl Rotation", "0,0,90")];
    let objects = [
        joint_at(1, "a", &[("Lcl Scaling", "2,2,2")]),
        joint_at(2, "b", &compensating),
        joint_at(3, "c", &compensating),
        joint_at(4, "door", &pivoted),
    ];
    let shot = shot(Folder::new().write("a.fbx", file(&METRES, &objects, &["1,0", "2,1", "3,2", "4,0"])), &[]);
    assert_near(joint(&shot, 1, "c"), [3.0, 0.0, 0.0], 1e-5);
    assert_near(joint(&shot, 1, "door"), [1.0, -1.0, 0.0], 1e-5);
}

/// A square that steps along X on frames 0, 4 and 8, and is hidden from frame 6.
pub fn stepping() -> String {
    let curve = |id, frames: &[u64], values: &[f32]| {
        let keys = array("KeyTime", frames.iter().map(|frame| frame * FRAME)) + &array("KeyValueFloat", values);
        object(
            "AnimationCurve",
            id,
            "",
            "",
            &(keys
                + &array("KeyAttrFlags", [2])
                + &array("KeyAttrDataFloat", [0; 4])
                + &array("KeyAttrRefCount", [frames.len()])),
        )
    };
    let objects = [
        square(1.0, 1),
        object("Model", 2, "wall", "Mesh", ""),
        object("AnimationStack", 3, "Take 001", "", ""),
        object("AnimationLayer", 4, "base", "", ""),
        object("AnimationCurveNode", 5, "T", "", &properties(&[("d|X", "0"), ("d|Y", "0"), ("d|Z", "0")])),
        curve(6, &[0, 4, 8], &[0.0, 3.0, 5.0]),
        object("AnimationCurveNode", 7, "Visibility", "", &properties(&[("d|Visibility", "1")])),
        curve(8, &[0, 6], &[1.0, 0.0]),
    ];
    file(
        &METRES,
        &objects,
        &[
            "2,0",
            "1,2",
            "4,3",
            "5,4",
            "5,2,\"Lcl Translation\"",
            "6,5,\"d|X\"",
            "7,4",
            "7,2,\"Visibility\"",
            "8,7,\"d|Visibility\"",
        ],
    )
}

#[test]
fn stepped_keys_stay_stepped_between_frames_and_visibility_is_keyed() {
    let shot = shot(Folder::new().write("a.FBX", stepping()), &["shot.fps=48"]);
    assert_eq!([0, 7, 8, 15, 16].map(|frame| joint(&shot, frame, "wall").x), [0.0, 0.0, 3.0, 3.0, 5.0]);
    assert_eq!([11, 12].map(|frame| vertices(&shot, frame).len()), [4, 0]);
}

/// Returns the strongest colour channel near the top and near the bottom of a 1 m square that stands on the origin.
fn top_and_bottom(model: std::path::PathBuf) -> [usize; 2] {
    let picture =
        render(&shot(model, &["camera.position=0.5,0.5,2", "camera.target=0.5,0.5,0", "output.size=64x64"]), 1);
    [18.0, 46.0]
        .map(|y| pixel(&picture, [32.0, y]))
        .map(|pixel| (0..3).max_by_key(|&channel| pixel[channel]).filter(|&channel| pixel[channel] > 150).unwrap())
}

fn red_over_green() -> Vec<u8> {
    png(8, 8, |_, y| if y < 4 { [255, 0, 0, 255] } else { [0, 255, 0, 255] })
}

#[test]
fn a_texture_is_found_from_another_machines_path_or_embedded() {
    use base64::Engine;
    let folder = Folder::new();
    let names = "FileName: \"D:\\show\\maps\\Skin.PNG\"\nRelativeFilename: \"..\\..\\maps\\Skin.PNG\"\n";
    let textured = |content: &str| {
        let video = object("Video", 5, "skin", "Clip", &format!("{names}{content}"));
        let objects = [
            square(1.0, 1),
            object("Model", 2, "wall", "Mesh", ""),
            object("Material", 3, "skin", "", "ShadingModel: \"lambert\"\n"),
            object("Texture", 4, "skin", "", names),
            video,
        ];
        folder.write("a.fbx", file(&METRES, &objects, &["2,0", "1,2", "3,2", "4,3,\"DiffuseColor\"", "5,4"]))
    };
    assert_contains(&warnings(&shot(textured(""), &[])), &["Skin.PNG", "does not exist"]);
    assert_eq!(
        top_and_bottom(textured(&format!(
            "Content: ,\n\"{}\"\n",
            base64::prelude::BASE64_STANDARD.encode(red_over_green())
        ))),
        [0, 1]
    );
    folder.write("Textures/skin.png", red_over_green());
    assert_eq!(top_and_bottom(textured("")), [0, 1]);
}

#[test]
fn a_camera_keeps_its_film_back() {
    let lens = properties(&[("FilmWidth", "1"), ("FilmHeight", "0.5"), ("FocalLength", "35"), ("ApertureMode", "3")]);
    let folder = Folder::new();
    folder.write(
        "a.fbx",
        file(
            &METRES,
            &[object("NodeAttribute", 1, "", "Camera", &lens), object("Model", 2, "shotCam", "Camera", "")],
            &["2,0", "1,2"],
        ),
    );
    let camera = &folder.json("inspect a.fbx --json")["cameras"][0];
    assert_eq!(
        serde_json::json!([camera["name"], camera["focal_length_mm"], camera["film_back_mm"]]),
        serde_json::json!(["shotCam", 35.0, [25.4, 12.7]])
    );
}

pub const WALL_OBJ: &str = "mtllib my wall.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl paint\nf -4/1 -3/2 -2/3 -1/4\n";

#[test]
fn an_obj_and_its_materials_are_read_in_one_code_page() {
    for (encoding, material, texture) in [
        (encoding_rs::WINDOWS_1251, "Кожа", "Текстура лица.png"),
        (encoding_rs::WINDOWS_1251, "я", "Текстура лица.png"),
        (encoding_rs::WINDOWS_1252, "tête", "cœur.png"),
    ] {
        let folder = Folder::new();
        folder.write(texture, red_over_green());
        folder.write("my wall.mtl", encoding.encode(&format!("newmtl {material}\nmap_Kd {texture}\n")).0);
        let model = folder.write("wall.obj", encoding.encode(&WALL_OBJ.replace("paint", material)).0);
        assert_eq!(top_and_bottom(model), [0, 1], "{material}");
    }
}

#[test]
fn an_obj_is_in_metres_with_its_materials() {
    let folder = Folder::new();
    let model = folder.write("wall.obj", WALL_OBJ);
    assert_contains(&warnings(&shot(&model, &[])), &["`my wall.mtl` does not exist"]);
    folder.write("my wall.mtl", "newmtl paint\nKd 0 0 1\n");
    assert_eq!(top_and_bottom(model.clone()), [2, 2]);
    folder.write("my wall.mtl", "newmtl paint\nmap_Kd paint.png\n");
    folder.write("paint.png", red_over_green());
    assert_eq!(top_and_bottom(model), [0, 1]);
    folder.write("wall.obj", WALL_OBJ.replace("-1/4", "9/4"));
    folder.refuses("check wall.obj", &["wall.obj", "index"]);
}
