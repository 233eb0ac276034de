//! Renders simple meshes and materials, whose pixels can be worked out by hand.

use crate::builder::Gltf;
use crate::gltf::bake;
use crate::support::*;
use serde_json::{Value, json};
use sweatbox::{Picture, Scene, Shot};

/// These overrides look straight at the XY plane, over a black background.
pub const FLAT_ON: [&str; 5] = [
    "camera.position=0,0,5",
    "camera.target=0,0,0",
    "stage.floor=false",
    "stage.background=black",
    "output.size=64x64",
];

/// glTF's number for this kind of primitive.
const TRIANGLE_STRIP: u32 = 5;

/// Adds an unlit square, facing +Z, that reaches 1 m from its node.
fn add_square(gltf: &mut Gltf, mut material: Value) {
    material["extensions"] = json!({ "KHR_materials_unlit": {} });
    let material = gltf.push("materials", material);
    let primitive = gltf.mesh(&[[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, 1.0, 0.0]]);
    primitive["mode"] = TRIANGLE_STRIP.into();
    primitive["material"] = material.into();
    let uvs = gltf.floats(&[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 0.0]]);
    gltf.attribute("TEXCOORD_0", uvs);
}

/// Makes a file of one node, which holds an unlit square.
pub fn square(node: Value, material: Value) -> Gltf {
    let mut gltf = Gltf::new(json!([node]));
    gltf.json["nodes"][0]["mesh"] = 0.into();
    add_square(&mut gltf, material);
    gltf
}

fn colored(rgba: [f32; 4]) -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorFactor": rgba } })
}

pub fn png(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_fn(width, height, |x, y| texel(x, y).into())
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

fn textured(picture: &[u8], alpha_mode: &str) -> Gltf {
    let mut gltf = square(
        json!({}),
        json!({ "alphaMode": alpha_mode, "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }),
    );
    let view = gltf.view(picture);
    gltf.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
    gltf.push("textures", json!({ "source": 0 }));
    gltf
}

fn flat_on(gltf: &Gltf) -> Picture {
    render(&bake(gltf, &FLAT_ON), 1)
}

#[track_caller]
pub fn assert_color(picture: &Picture, at: [f32; 2], wanted: [u8; 3]) {
    let found = pixel(picture, at);
    assert!(
        found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= 2),
        "{found:?} at {at:?} is not {wanted:?}"
    );
}

#[test]
fn a_vertical_edge_is_straight_at_widths_that_need_padded_rows() {
    let gltf = square(json!({ "translation": [100, 0, 0], "scale": [100, 1000, 1] }), colored([1.0; 4]));
    for width in [1, 65, 1998] {
        let picture = render(&bake(&gltf, &[&FLAT_ON[..], &[&format!("output.size={width}x33")]].concat()), 1);
        let rows: Vec<_> = picture.pixels().chunks(width).collect();
        assert!(rows.len() == 33 && rows.iter().all(|row| row == &rows[0]));
        assert!(
            rows[0][..width / 2].iter().all(|pixel| pixel[0] == 0)
                && rows[0][width.div_ceil(2)..].iter().all(|pixel| pixel[0] == 255)
        );
        assert!(width % 2 == 0 || (100..156).contains(&rows[0][width / 2][0]), "the middle pixel is half covered");
    }
}

#[test]
fn a_mirrored_node_keeps_its_front_and_a_back_face_shows_only_if_double_sided() {
    let white = colored([1.0; 4]);
    let turned = json!({ "rotation": [0, 1, 0, 0] });
    assert_color(&flat_on(&square(json!({ "scale": [-1, 1, 1] }), white.clone())), [32.0; 2], [255; 3]);
    assert_color(&flat_on(&square(turned.clone(), white)), [32.0; 2], [0; 3]);
    assert_color(&flat_on(&square(turned, json!({ "doubleSided": true }))), [32.0; 2], [255; 3]);
}

#[test]
fn vertex_colours_multiply_the_base_colour_in_linear_light() {
    let mut gltf = square(json!({}), colored([0.5, 1.0, 1.0, 1.0]));
    let colors = gltf.floats(&[[1.0, 0.5, 0.0]; 4]);
    gltf.attribute("COLOR_0", colors);
    assert_color(&flat_on(&gltf), [32.0; 2], [188, 188, 0]);
}

#[test]
fn a_texture_is_upright_and_a_fine_one_is_mipmapped_to_its_mean() {
    let quarters =
        flat_on(&textured(&png(16, 16, |x, y| [255 * u8::from(x < 8), 255 * u8::from(y < 8), 0, 255]), "OPAQUE"));
    assert_color(&quarters, [24.0, 24.0], [255, 255, 0]);
    assert_color(&quarters, [24.0, 40.0], [255, 0, 0]);
    let fine =
        flat_on(&textured(&png(512, 512, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }), "OPAQUE"));
    for x in 20..44 {
        assert_color(&fine, [x as f32, 30.0], [188; 3]);
    }
}

#[test]
fn alpha_is_ignored_cut_or_blended_by_the_materials_mode() {
    let halves = png(16, 16, |x, _| [255, 255, 255, if x < 8 { 64 } else { 192 }]);
    for (mode, left, right) in [("OPAQUE", 255, 255), ("MASK", 0, 255), ("BLEND", 64, 192)] {
        let picture = flat_on(&textured(&halves, mode));
        assert_color(&picture, [24.0, 32.0], [left; 3]);
        assert_color(&picture, [40.0, 32.0], [right; 3]);
    }
}

/// Makes a red square whose alpha falls along a slanted line, and which is masked at one half.
fn masked_red_square() -> Gltf {
    textured(&png(16, 16, |x, y| [255, 0, 0, (250 - 12 * x - 3 * y) as u8]), "MASK")
}

#[test]
fn the_edge_of_an_alpha_mask_is_anti_aliased_and_keeps_its_colour() {
    for (quality, wanted) in [("draft", &[0, 255][..]), ("normal", &[0, 64, 128, 191, 255])] {
        let overrides = ["stage.background=transparent", &format!("output.quality={quality}")];
        let picture = render(&bake(&masked_red_square(), &[&FLAT_ON[..], &overrides].concat()), 1);
        // These pixels are well inside the square, so the only edge among them is the mask's.
        let inside = (22..42).flat_map(|y| (22..42).map(move |x| [x as f32, y as f32]));
        let pixels: Vec<_> = inside.map(|at| pixel(&picture, at)).collect();
        let alphas: std::collections::BTreeSet<u8> = pixels.iter().map(|pixel| pixel[3]).collect();
        let is_as_wanted = alphas.len() == wanted.len() && alphas.iter().zip(wanted).all(|(a, &b)| a.abs_diff(b) <= 1);
        assert!(is_as_wanted, "{quality}: {alphas:?}");
        assert!(pixels.iter().all(|pixel| pixel[3] == 0 || pixel[..3] == [255, 0, 0]), "{quality}");
        assert!(pixels.chunks(20).all(|row| row.is_sorted_by(|a, b| a[3] >= b[3])), "{quality}: the edge is not clean");
    }
}

#[test]
fn an_opaque_mesh_shows_through_an_alpha_mask_and_its_edge_mixes_the_two() {
    let mut gltf = masked_red_square();
    let behind = gltf.push("nodes", json!({ "mesh": 1, "translation": [0, 0, -0.1] }));
    gltf.json["scenes"] = json!([{ "nodes": [0, behind] }]);
    add_square(&mut gltf, colored([0.0, 0.0, 1.0, 1.0]));
    let picture = flat_on(&gltf);
    assert_color(&picture, [24.0, 32.0], [255, 0, 0]);
    assert_color(&picture, [40.0, 32.0], [0, 0, 255]);
    let row_of = |y: u32| (22..42).map(move |x| [x as f32, y as f32]);
    let pixels: Vec<_> = (22..42).flat_map(row_of).map(|at| pixel(&picture, at)).collect();
    assert!(pixels.iter().all(|pixel| (254..=256).contains(&(u32::from(pixel[0]) + u32::from(pixel[2])))));
    assert!(pixels.iter().filter(|pixel| (1..255).contains(&pixel[0])).count() > 10);
}

#[test]
fn blended_surfaces_are_drawn_from_far_to_near() {
    let mut gltf = Gltf::new(json!([{ "mesh": 0, "translation": [0, 0, 1] }, { "mesh": 1 }]));
    for rgba in [[1.0, 0.0, 0.0, 0.5], [0.0, 0.0, 1.0, 0.5]] {
        add_square(&mut gltf, json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": { "baseColorFactor": rgba } }));
    }
    assert_color(&flat_on(&gltf), [32.0; 2], [128, 0, 64]);
}

#[test]
fn edges_over_a_transparent_background_keep_their_colour() {
    let gltf = square(json!({ "rotation": [0, 0, 0.2, 0.98] }), colored([1.0, 0.0, 0.0, 1.0]));
    let picture = render(&bake(&gltf, &[&FLAT_ON[..], &["stage.background=transparent"]].concat()), 1);
    let edge: Vec<_> = picture.pixels().iter().filter(|pixel| (1..255).contains(&pixel[3])).collect();
    assert!(edge.len() > 50 && edge.iter().all(|pixel| pixel[..3] == [255, 0, 0]));
    assert_eq!(pixel(&picture, [0.0; 2]), [0; 4]);
}

#[test]
fn a_turntable_loops_without_a_repeated_frame_and_stays_in_the_picture() {
    let mut scene = Scene::open("builtin:arm").unwrap();
    scene.make_turntable().unwrap();
    scene.set("turntable.length", "8").unwrap();
    let shot = Shot::new(&scene).unwrap();
    assert_eq!(shot.frames().to_string(), "1-8");
    let direction = |frame| joint(&shot, frame, "hand") - joint(&shot, frame, "upperarm");
    for frame in 1..=8 {
        assert!((direction(frame).angle_between(direction(frame % 8 + 1)).to_degrees() - 45.0).abs() < 0.01);
        let shown = shot.frame(frame).unwrap();
        let mut pixels = shown.vertices("main").unwrap().into_iter().map(|point| shown.project(point).unwrap());
        assert!(pixels.all(|[x, y]| (0.0..1920.0).contains(&x) && (0.0..1080.0).contains(&y)));
    }
}

#[test]
fn a_crowd_that_takes_several_passes_is_drawn_whole_and_in_depth() {
    let folder = Folder::new();
    let drawn = |count: usize| {
        // Twenty mannequins have 600,000 triangles. From the front, the red one hides all the blue ones.
        let actor = |index: usize| {
            let (x, z, color) = match index {
                0 => (0, 0, "#ff0000"),
                1 => (1, -30, "#00ff00"),
                _ => (0, -(index as i32), "#0000ff"),
            };
            format!("actor.a{index} = {{ model = 'builtin:mannequin', position = [{x}, 0, {z}], color = '{color}' }}\n")
        };
        let camera = "camera = { orthographic = 'front', width = 3, target = [0.5, 1, 0] }\n";
        let scene = folder.write("crowd.toml", (0..count).map(actor).collect::<String>() + camera);
        let picture = render(&shot(scene, &["stage.floor=false", "stage.background=black", "output.size=96x96"]), 1);
        let dominant_channel = |pixel: &[u8; 4]| {
            (0..3)
                .find(|&channel| u32::from(pixel[channel]) * 2 > pixel[..3].iter().map(|&value| u32::from(value)).sum())
        };
        picture.pixels().iter().map(dominant_channel).collect::<Vec<_>>()
    };
    let pair = drawn(2);
    let crowd = drawn(20);
    assert!([0, 1].iter().all(|&channel| pair.iter().filter(|&&found| found == Some(channel)).count() > 200));
    assert_eq!(pair, crowd);
}

#[test]
fn a_png_of_any_width_holds_the_pixels_that_were_drawn() {
    let folder = Folder::new();
    for (width, background) in (61..=64).map(|width| (width, "black")).chain([(63, "transparent")]) {
        let keys = [format!("output.size={width}x40"), format!("stage.background={background}")];
        let picture = render(&shot("builtin:mannequin", &keys.each_ref().map(String::as_str)), 1);
        picture.save_png(folder.path("a.png")).unwrap();
        assert_eq!(image::open(folder.path("a.png")).unwrap().into_rgba8().as_raw(), picture.pixels().as_flattened());
    }
}
