//! Shot cameras, and framing without one.

use super::*;

fn camera(name: &str, lens: &str) -> String {
    format!(
        "def Cube \"{name}Box\" {{}}\ndef Camera \"{name}\" {{\n{lens}\ndouble3 xformOp:translate = (0, 0, 10)\n\
         uniform token[] xformOpOrder = [\"xformOp:translate\"]\n}}\n"
    )
}

fn on_screen(shot: &Shot, frame: i32, point: [f32; 3]) -> [f32; 2] {
    shot.frame(frame).unwrap().project(point).unwrap().map(f32::round)
}

#[test]
fn aperture_offsets_move_the_picture_in_any_unit_of_the_lens() {
    let names =
        ["focalLength", "horizontalAperture", "verticalAperture", "horizontalApertureOffset", "verticalApertureOffset"];
    for scale in [1.0, 0.01] {
        let values = names.iter().zip([50.0, 36.0, 20.25, 9.0, 5.0625]);
        let lens: String = values.map(|(name, value)| format!("float {name} = {}\n", value * scale)).collect();
        let shot = stage(&Folder::new(), &camera("cam", &lens), &[]);
        assert_eq!(on_screen(&shot, 1, [0.0; 3]), [480.0, 810.0]);
        assert_eq!(on_screen(&shot, 1, [3.6, 0.0, 0.0]), [1440.0, 810.0]);
    }
}

#[test]
fn a_keyed_lens_plays_from_the_shot_or_from_a_file_of_its_own() {
    let folder = Folder::new();
    let zoom = camera("shotCam", "float focalLength.timeSamples = { 1: 50, 3: 100 }\nfloat horizontalAperture = 36");
    let own_file = layer(&folder, "camera.usda", METRES, &zoom);
    let with_viewport = format!("{}{zoom}", camera("persp", ""));
    for shot in [
        stage(&folder, &with_viewport, &[]),
        stage(&folder, &with_viewport, &["camera.from=/shotCam", "actor.main.prim=perspBox"]),
        stage(&folder, "def Cube \"a\" {}", &[&format!("camera.file={}", own_file.display()), "shot.frames=1-3"]),
    ] {
        assert_eq!([1, 2, 3].map(|frame| on_screen(&shot, frame, [1.8, 0.0, 0.0])[0]), [1440.0, 1680.0, 1920.0]);
    }
}

#[test]
fn an_orthographic_aperture_is_in_tenths_of_the_stages_unit() {
    let folder = Folder::new();
    let lens =
        "token projection = \"orthographic\"\nfloat horizontalAperture = 80\nfloat horizontalApertureOffset = 10";
    let shot = shot(layer(&folder, "shot.usda", "", &camera("cam", lens)), &[]);
    assert_eq!(on_screen(&shot, 1, [0.03, 0.0, 0.0]), [1440.0, 540.0]);
}

#[test]
fn a_tiny_asset_with_no_camera_is_shown_whole() {
    let folder = Folder::new();
    let keys = ["output.size=160x90", "stage.floor=false", "stage.background=transparent"];
    let covered = |size: f32| {
        let file = layer(&folder, "asset.usda", "", &format!("def Cube \"a\" {{\ndouble size = {size}\n}}"));
        render(&shot(file, &keys), 1).pixels().iter().filter(|pixel| pixel[3] > 127).count() as f32
    };
    assert!(covered(100.0) > 1000.0);
    assert_within(covered(0.1), covered(100.0), 0.02);
}
