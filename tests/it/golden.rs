//! Compares frames of the example scenes with the pictures in `golden/`.
//! `SWEATBOX_UPDATE_GOLDEN=1` writes those pictures again. Look at each one before you commit it.

use crate::support::*;
use sweatbox::Picture;

/// A pixel is bad if any channel differs by more than this many levels of 255.
const TOLERANCE: u8 = 2;
/// Lavapipe compiles its shaders for the host CPU, so a few edge pixels differ between machines.
const MAX_BAD_PIXELS: usize = 10;

/// The picture's name, the scene's name, the frame, and the scene's overrides.
type Golden = (&'static str, &'static str, i32, &'static [&'static str]);

const GOLDENS: &[Golden] = &[
    ("playblast", "playblast", 1028, &[]),
    ("playblast_crouch", "playblast", 1013, &[]),
    ("two_hander", "two_hander", 1024, &[]),
    (
        "two_hander_marked_up",
        "two_hander",
        1026,
        &[
            "output.size=640x360",
            "camera.focal_length=19",
            "burn_in.mask=2.39",
            "shot.date=2026-01-15",
            "shot.artist=animation",
            "physics.graph=height,angular_momentum",
            "actor.guide={overlay=['physics','exposure'],position=[-0.4,0,0]}",
            "actor.guide.clip={name='jump',loop=false}",
            "actor.follower.overlay=physics,exposure",
        ],
    ),
    ("candy_wrapper", "candy_wrapper", 25, &[]),
    ("elbow", "elbow", 25, &[]),
    ("shadings", "shadings", 12, &[]),
    ("strobe", "strobe", 22, &[]),
    ("timing", "timing", 26, &[]),
    ("props", "props", 26, &[]),
    ("floaty_jump", "floaty_jump", 46, &[]),
    ("floaty_jump_balance", "floaty_jump", 24, &["actor.hero.overlay=balance,inertia"]),
    (
        "findings",
        "floaty_jump",
        46,
        &["actor.hero.overlay=findings", "physics.graph=[]", "actor.hero.position={9=[0,0,0],10=[0.1,0,0],11=[0,0,0]}"],
    ),
    ("spin_reversal", "spin_reversal", 31, &[]),
    ("arcs", "arcs", 1, &[]),
    ("giant", "giant", 28, &[]),
    ("dailies", "dailies", 1028, &[]),
    ("dailies_handle", "dailies", 1004, &["output.quality=high"]),
    ("reach", "reach", 26, &[]),
    ("reach_missed", "reach", 46, &["actor.hero.ik.grip.weight=1", "actor.hero.ik.grip.from=upperarm_l"]),
    ("puppet", "puppet", 30, &[]),
    ("published", "published", 1020, &[]),
    ("line_up", "line_up", 9, &[]),
    (
        "thin_and_heavy",
        "thin_and_heavy",
        14,
        &[
            "actor.thin.against=dqs",
            "actor.heavy.against=dqs",
            "view.lbs={}",
            "view.dqs.actor={thin.method='dqs',heavy.method='dqs'}",
            "view.difference.actor={thin.shading='difference',heavy.shading='difference'}",
        ],
    ),
    ("look_pbr", "turntable", 1, &[]),
    ("look_clay", "turntable", 110, &[]),
    ("look_wire", "turntable", 197, &["actor.hero.model=builtin:car", "actor.ball.position=1.4,0.22,0"]),
    ("head_turntable", "turntable", 101, &["turntable.passes=clay,wire:head"]),
    ("close_up", "close_up", 1, &[]),
    ("crowd", "crowd", 12, &[]),
    ("interior", "interior", 1, &[]),
    ("cards", "cards", 3, &[]),
    #[cfg(feature = "ocio")]
    ("aces_view", "floaty_jump", 46, &["color.config=ocio://studio-config-v4.0.0_aces-v2.0_ocio-v2.5"]),
    ("cage", "cage", 1, &[]),
    ("look_shaded", "turntable", 110, &["turntable.passes=shaded", "turntable.turn=both"]),
    ("look_silhouette", "turntable", 1, &["turntable.passes=silhouette"]),
    ("look_normals", "turntable", 1, &["turntable.passes=normals"]),
    ("look_checker", "turntable", 1, &["turntable.passes=checker"]),
    ("props_transparent", "props", 10, &["stage.background=transparent"]),
];

fn picture_of(&(_, scene, frame, overrides): &Golden, changes: &[&str]) -> Picture {
    let overrides = [&["output.size=960x540"], overrides, changes].concat();
    render(&shot(project(&format!("scenes/{scene}.toml")), &overrides), frame)
}

fn compare(name: &str, actual: &Picture) -> sweatbox::Difference {
    let golden = Picture::open(project(&format!("golden/{name}.png"))).unwrap_or_else(|error| panic!("{error}"));
    actual.compare(&golden, TOLERANCE).unwrap()
}

#[test]
fn pictures_match_their_goldens() {
    let mut failures = Vec::new();
    for golden @ (name, ..) in GOLDENS {
        let actual = picture_of(golden, &[]);
        if std::env::var_os("SWEATBOX_UPDATE_GOLDEN").is_some() {
            actual.save_png(project(&format!("golden/{name}.png"))).unwrap();
        }
        let difference = compare(name, &actual);
        if difference.bad_pixels > MAX_BAD_PIXELS {
            actual.save_png(project(&format!("target/golden/{name}.actual.png"))).unwrap();
            difference.picture.save_png(project(&format!("target/golden/{name}.difference.png"))).unwrap();
            failures.push(format!("{name}: {} bad pixels, off by up to {}", difference.bad_pixels, difference.largest));
        }
    }
    assert!(failures.is_empty(), "see target/golden/: {failures:#?}");
}

#[test]
fn goldens_catch_a_wrong_method_a_lost_stick_and_a_missing_overlay() {
    let faults = [
        ("candy_wrapper", "actor.arm.skinning=dqs"),
        ("playblast", "actor.hero.skinning=lbs"),
        ("playblast", "actor.hero.holds.stick=none"),
        ("playblast", "actor.hero.overlay=skeleton"),
        ("playblast", "actor.hero.overlay=center_of_mass"),
    ];
    for (name, fault) in faults {
        let golden = GOLDENS.iter().find(|golden| golden.0 == name).unwrap();
        assert!(
            compare(name, &picture_of(golden, &[fault])).bad_pixels > 10 * MAX_BAD_PIXELS,
            "{fault} went unnoticed"
        );
    }
}

#[test]
fn every_example_scene_has_a_golden() {
    for entry in std::fs::read_dir(project("scenes")).unwrap() {
        let path = entry.unwrap().path();
        assert!(GOLDENS.iter().any(|golden| path.file_stem().unwrap() == golden.1), "{path:?}");
    }
}
