//! Textures are decoded when a frame needs them, and a large one is uploaded only as finely as the picture can show it.

use crate::support::*;
use sweatbox::{Renderer, Shot};

/// A camera flies at a square that has stripes one texel wide.
fn approach(folder: &Folder) -> Shot {
    image::GrayImage::from_fn(4096, 64, |x, _| [255 * (x % 2) as u8].into()).save(folder.path("stripes.png")).unwrap();
    folder.write(
        "a.obj",
        "o square\nv -1 0 0\nv 1 0 0\nv 1 0.03 0\nv -1 0.03 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n",
    );
    let scene = "[shot]\nframes = '1-2'\n[output]\nsize = [64, 64]\n[stage]\nfloor = false\n\
        [camera]\nposition = { 1 = [0, 0.015, 0.005], 2 = [0, 0.015, 200] }\ntarget = [0, 0.015, 0]\n\
        [actor.a]\nmodel = 'a.obj'\nscale = [1, 1, 1]\nmaterials.square = 'stripes.png'\n";
    shot(folder.write("a.toml", scene), &[])
}

#[test]
fn a_frame_does_not_depend_on_the_detail_that_earlier_ones_needed() {
    let folder = Folder::new();
    let shot = approach(&folder);
    let mut renderer = Renderer::new(Some("cpu")).unwrap();
    let [far, near, far_again] = [2, 1, 2].map(|frame| renderer.render(&shot, frame).unwrap());
    assert_eq!(far, far_again);
    let tones: Vec<u8> = (0..64).map(|x| pixel(&near, [x as f32, 32.0])[1]).collect();
    assert!(tones.iter().max().unwrap() - tones.iter().min().unwrap() > 80, "the stripes show: {tones:?}");
}

#[test]
fn a_texture_that_changes_before_its_first_use_is_an_error() {
    let folder = Folder::new();
    let shot = approach(&folder);
    image::GrayImage::new(4096, 64).save(folder.path("stripes.png")).unwrap();
    let error = Renderer::new(Some("cpu")).unwrap().render(&shot, 1).unwrap_err();
    assert_contains(&error.to_string(), &["stripes.png", "has changed"]);
}
