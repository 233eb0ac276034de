//! Where shadows fall and how sharp they are, and ambient occlusion.

use crate::support::*;
use glam::Vec3;
use sweatbox::{Picture, Shot};

/// A white slab whose top is at y = 0, and a level card with a corner 1 m above the origin.
const SLAB_AND_CARD: &str = "[stage]\nfloor = false\nambient = 0\n[output]\nsize = [480, 270]\n\
    [actor.slab]\nmodel = 'builtin:box'\ncolor = 'white'\nscale = [80, 1, 80]\nposition = [0, -1, 0]\nshadow = false\n\
    [actor.card]\nmodel = 'card.obj'\nset = false\n";
const CARD: &str = "v 0 1 0\nv 1 1 0.13\nv 0.87 1 1.13\nv -0.13 1 1\nf 4 3 2 1\n";
const SUN: &str = "light.sun={azimuth=0,elevation=90}";

fn staged(keys: &[&str]) -> Shot {
    let folder = Folder::new();
    folder.write("card.obj", CARD);
    shot(folder.write("a.toml", SLAB_AND_CARD), keys)
}

struct Still {
    frame: sweatbox::Frame,
    picture: Picture,
}

impl Still {
    fn of(keys: &[&str]) -> Self {
        let shot = staged(keys);
        Self { frame: shot.frame(1).unwrap(), picture: render(&shot, 1) }
    }

    fn tone(&self, point: impl Into<[f32; 3]>) -> i32 {
        pixel(&self.picture, self.frame.project(point.into()).unwrap())[1].into()
    }
}

/// Looks straight down at the shadow of the card's first edge from under the card. Gives the edge's row in each column.
fn edge_rows(shift: f32) -> Vec<f32> {
    let camera = format!("camera={{position=[{0},0.3,0.0651],target=[{0},0,0.065],focal_length=85}}", 0.5 + shift);
    let picture = Still::of(&[SUN, &camera]).picture;
    let light = |x: u32, y: u32| (f32::from(pixel(&picture, [x as f32, y as f32])[1]) / 255.0).powf(2.2);
    // Only the rows near the edge are summed, since the highlight changes with the view.
    let row_of_edge = |x: u32| {
        let first = (0..270).find(|&y| light(x, y) < 0.3).unwrap() - 8;
        first as f32 + (first..first + 16).map(|y| light(x, y) / light(x, first)).sum::<f32>()
    };
    (0..480).map(row_of_edge).collect()
}

#[test]
fn an_edge_in_a_close_up_is_straight_to_half_a_pixel() {
    let rows = edge_rows(0.0);
    let errors = rows.iter().enumerate().map(|(x, row)| row - (135.0 + 0.13 * (x as f32 - 239.5)));
    let (least, most) = errors.fold((f32::MAX, f32::MIN), |(least, most), error| (least.min(error), most.max(error)));
    assert!(most - least < 1.0 && most.abs() < 1.5, "the edge is off by {least} to {most} pixels");
}

#[test]
fn an_edge_does_not_crawl_under_a_moving_camera() {
    let pixel_width = 0.3 * 36.0 / 85.0 / 480.0;
    let [still, moved] = [0.0, 7.0 * pixel_width].map(edge_rows);
    let worst = still[7..].iter().zip(&moved).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(worst < 0.1, "{worst} pixels");
}

#[test]
fn a_spot_light_casts_in_perspective() {
    let camera = "camera={position=[1,7,-3],target=[1,0,1],focal_length=35}";
    let still = Still::of(&["light.spot={position=[0,2,0],target=[0,0,0],cone=150}", camera]);
    // The card is half way down, so its shadow is twice its size.
    let corner = 2.0 * Vec3::new(0.87, 0.0, 1.13);
    assert!(still.tone(corner * 0.96) < 10 && still.tone(corner * 1.04) > 60);
}

#[test]
fn a_deep_shot_has_sharp_shadows_near_and_far() {
    let post =
        |z: i32| format!("actor.post{z}={{model='builtin:box',scale=[0.06,1,0.06],position=[0,0,-{z}],set=false}}");
    let camera = "camera={position=[1,1.2,0],target=[0.3,0,-4],focal_length=28}";
    let keys = [camera, "output.size=960x540", "light.sun={azimuth=-90,elevation=45}", &post(2), &post(6), &post(30)];
    let still = Still::of(&keys);
    for z in [-2.0, -6.0] {
        let [at_foot, inside, beside] = [[0.05, z], [0.5, z], [0.5, z * 0.96]].map(|[x, z]| still.tone([x, 0.0, z]));
        assert!(at_foot < 60 && inside < 60 && beside > 150, "at {z}: {at_foot} {inside} {beside}");
    }
}

#[test]
fn the_first_light_casts_unless_the_scene_or_the_quality_says_otherwise() {
    let lights = ["light.a={azimuth=90,elevation=30}", "light.b={azimuth=-90,elevation=30}"];
    let shadows = |keys: &[&str]| {
        let still = Still::of(&[&lights[..], &["camera={position=[0.4,8,4],target=[0.4,0,0.5]}"], keys].concat());
        [-1.3, 2.2].map(|x| still.tone([x, 0.0, 0.55]) + 30 < still.tone([x, 0.0, 1.6]))
    };
    assert_eq!(shadows(&[]), [true, false]);
    assert_eq!(shadows(&["light.b.shadow=true"]), [false, true]);
    assert_eq!(shadows(&["light.a.shadow=true", "light.b.shadow=true"]), [true, true]);
    assert_eq!(shadows(&["output.quality=high"]), [true, true]);
    assert_eq!(shadows(&["output.quality=high", "light.a.shadow=false"]), [false, true]);
}

#[test]
fn ambient_occlusion_darkens_a_crease_by_its_strength_and_radius() {
    let scene = [
        "stage.ambient=3",
        "light.sun.intensity=0",
        "actor.wall={model='builtin:box',position=[0,0,-2.5],scale=[4,1,1]}",
    ];
    let tones = |keys: &[&str]| {
        let still = Still::of(&[&scene[..], &["camera={position=[-1,0.8,-0.8],target=[-1,0,-2]}"], keys].concat());
        [0.02, 0.3].map(|gap| still.tone([-1.0, 0.0, gap - 2.0]))
    };
    let [open, far] = tones(&[]);
    let [crease, flat] = tones(&["stage.occlusion_radius=0.2"]);
    assert!(open == far && flat == open && crease < open - 20, "{open} {crease} {flat}");
    assert!(tones(&["stage.occlusion_radius=0.2", "stage.occlusion_strength=2"])[0] < crease - 15);
    assert!(tones(&["stage.occlusion_radius=1"])[1] < flat - 10);
    Folder::new().refuses("check builtin:box --set stage.occlusion_radius=0", &["occlusion_radius", "above 0"]);
}
