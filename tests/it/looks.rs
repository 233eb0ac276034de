//! Renders looks, lights and turntables, whose pixels can be worked out by hand.

use crate::builder::Gltf;
use crate::gltf::bake;
use crate::pictures::{FLAT_ON, assert_color, png, square};
use crate::support::*;
use serde_json::{Value, json};
use sweatbox::Picture;

const MIDDLE: [f32; 2] = [32.0, 32.0];

/// Makes a lit square that faces the camera. Its texture 0 has a single colour.
fn lit_square(material: Value, texel: [u8; 4]) -> Gltf {
    let mut gltf = square(json!({}), material);
    gltf.json["materials"][0]["extensions"] = json!({});
    let view = gltf.view(&png(2, 2, |_, _| texel));
    gltf.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
    gltf.push("textures", json!({ "source": 0 }));
    gltf
}

fn matte(grey: f32) -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorFactor": [grey, grey, grey, 1], "metallicFactor": 0 } })
}

fn render_flat_on(gltf: &Gltf, overrides: &[&str]) -> Picture {
    render(&bake(gltf, &[&FLAT_ON[..], overrides].concat()), 1)
}

#[test]
fn lights_add_up_in_linear_space_and_fall_off_with_distance() {
    let gltf = lit_square(matte(0.8), [0; 4]);
    let grey = |lights: &[&str]| {
        let picture = render_flat_on(&gltf, &[&["stage.ambient=0", "light.off.intensity=0"], lights].concat());
        let encoded = f32::from(pixel(&picture, MIDDLE)[1]) / 255.0;
        ((encoded + 0.055) / 1.055).powf(2.4)
    };
    let sun = "light.a={azimuth=60,elevation=0,intensity=0.5}";
    assert_within(grey(&[sun]), 0.8 * 0.5 * 0.5, 0.04);
    assert_within(grey(&[sun, "light.b={azimuth=-60,elevation=0,intensity=0.5}"]), 2.0 * grey(&[sun]), 0.02);
    assert_within(grey(&[sun, "stage.exposure=1"]), 2.0 * grey(&[sun]), 0.02);
    let point =
        |target: &str| grey(&[&format!("light.a={{kind='point',position=[0,0,4],target={target},intensity=0.8}}")]);
    assert_within(point("[0,0,2]"), point("[0,0,0]") / 4.0, 0.03);
    assert!(grey(&["light.a={position=[0,0,4],target=[3,0,0],cone=20}"]) < 0.002, "outside the cone");
}

#[test]
fn pbr_reads_every_map_and_tone_maps_as_khronos_neutral_does() {
    let folder = Folder::new();
    let sky = |name: &str, grey: u8| {
        format!("stage.environment={}", folder.write(name, png(8, 4, |_, _| [grey, grey, grey, 255])).display())
    };
    let black = sky("black.png", 0);
    let white = sky("white.png", 255);
    let pbr = |material: Value, texel: [u8; 4], more: &[&str]| {
        render_flat_on(&lit_square(material, texel), &[&["stage.look=pbr"], more].concat())
    };
    let with = |key: &str, value: Value| {
        let mut material = matte(0.5);
        material[key] = value;
        material
    };
    // Under even white light the square reflects 0.5, and up to 0.02 more as specular. The tone map subtracts 0.04.
    let found = pixel(&pbr(matte(0.5), [0; 4], &[&white]), MIDDLE)[0];
    assert!((180..=184).contains(&found), "{found}");
    assert_color(&pbr(with("occlusionTexture", json!({ "index": 0 })), [0, 255, 255, 255], &[&white]), MIDDLE, [0; 3]);

    // Below its knee the tone map only subtracts 0.04. It maps 1 to 0.869.
    let mut glowing = with("emissiveTexture", json!({ "index": 0 }));
    glowing["emissiveFactor"] = json!([1, 1, 1]);
    assert_color(&pbr(glowing.clone(), [188, 188, 188, 255], &[&black]), MIDDLE, [181; 3]);
    assert_color(&pbr(glowing, [255; 4], &[&black]), MIDDLE, [240; 3]);

    let green = |picture: Picture| pixel(&picture, MIDDLE)[1];
    let tilted = |texel, light: &str| green(pbr(with("normalTexture", json!({ "index": 0 })), texel, &[&black, light]));
    let from_right = "light.a={azimuth=70,elevation=0}";
    let from_above = "light.a={azimuth=0,elevation=70}";
    assert!(tilted([218, 128, 218, 255], from_right) > 120 && tilted([38, 128, 218, 255], from_right) < 5);
    assert!(tilted([128, 218, 218, 255], from_above) > 120 && tilted([128, 38, 218, 255], from_above) < 5);

    // A smooth metal stays dark unless it mirrors the light towards the camera.
    let mapped = json!({ "pbrMetallicRoughness": { "metallicRoughnessTexture": { "index": 0 } } });
    let [metal, plastic] = [255, 0].map(|blue| green(pbr(mapped.clone(), [0, 20, blue, 255], &[&black, from_right])));
    assert!(metal < 10 && plastic > 100, "{metal} {plastic}");
    assert_color(&render_flat_on(&square(json!({}), matte(0.5)), &["stage.look=pbr"]), MIDDLE, [188; 3]);
}

#[test]
fn normals_and_silhouettes_have_exact_colours() {
    let gltf = lit_square(matte(0.5), [0; 4]);
    assert_color(&render_flat_on(&gltf, &["stage.look=normals"]), MIDDLE, [128, 128, 255]);
    assert_color(&render_flat_on(&gltf, &["stage.look=silhouette"]), MIDDLE, [255; 3]);
    assert_color(&render_flat_on(&gltf, &["stage.look=silhouette", "stage.background=white"]), MIDDLE, [0; 3]);
}

#[test]
fn wires_keep_quads_whole_and_hide_what_is_behind() {
    let folder = Folder::new();
    let corners = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nv -.1 -.1 -1\nv .1 -.1 -1\nv 0 .1 -1\nf 5 6 7\n";
    let darkest = |faces: &str| {
        let model = folder.write("a.obj", format!("{corners}{faces}"));
        let picture = render(&shot(model, &[&FLAT_ON[..], &["stage.look=wire"]].concat()), 1);
        (24..40)
            .flat_map(|x| (24..40).map(move |y| [x as f32, y as f32]))
            .map(|at| pixel(&picture, at)[0])
            .min()
            .unwrap()
    };
    assert!(darkest("f 1 2 3 4") > darkest("f 1 2 3\nf 1 3 4") + 40);
}

#[test]
fn edges_over_a_transparent_background_keep_their_colour_at_every_quality() {
    let gltf = square(
        json!({ "rotation": [0, 0, 0.2, 0.98] }),
        json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 0, 1] } }),
    );
    let levels = ["draft", "normal", "high"].map(|quality| {
        let picture = render_flat_on(&gltf, &["stage.background=transparent", &format!("output.quality={quality}")]);
        assert!(picture.pixels().iter().all(|pixel| pixel[3] == 0 || pixel[0] > 250 && pixel[2] == 0), "{quality}");
        picture.pixels().iter().map(|pixel| pixel[3]).collect::<std::collections::BTreeSet<_>>().len()
    });
    assert!(levels[0] == 2 && levels[1] == 5 && levels[2] > 8, "{levels:?}");
}

#[test]
fn passes_follow_one_another_and_turning_lights_leave_the_model_still() {
    let turntable =
        |keys: &str| shot("builtin:mannequin", &[&format!("turntable={{length=4,{keys}}}"), "output.size=96x96"]);
    let passes = turntable("passes=['shaded','clay'],turn='both'");
    assert_eq!(passes.frames().to_string(), "1-16");
    assert_eq!(render(&passes, 10), render(&turntable("passes='clay'"), 2));
    assert_eq!(vertices(&passes, 6), vertices(&passes, 1));
    assert_eq!(render(&passes, 5), render(&passes, 1));
    assert_ne!(render(&passes, 6), render(&passes, 5));
}

#[test]
fn an_animated_turntable_walks_on_the_spot_and_closes_its_loop() {
    let shot = shot("builtin:mannequin", &["turntable.animate=true", "actor.main.clip=walk", "shot.handles=1"]);
    let frames = shot.frames();
    let &[_, first, .., last, past] = frames.as_slice() else { panic!() };
    assert_near(joint(&shot, past, "hand_l"), joint(&shot, first, "hand_l"), 1e-4);
    let steps: Vec<f32> =
        (first..=last).map(|frame| joint(&shot, frame, "foot_l").distance(joint(&shot, frame + 1, "foot_l"))).collect();
    assert!(steps.iter().all(|step| (1e-3..0.25).contains(step)), "{steps:?}");
    assert!((first..last).all(|frame| joint(&shot, frame, "head").distance(joint(&shot, first, "head")) < 0.4));
}
