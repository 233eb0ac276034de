//! Mass properties against closed forms.

use crate::support::*;
use glam::Vec3;
use serde_json::Value;
use std::f32::consts::{PI, TAU};

/// Rings of `(radius, height)` round the Y axis, moved along X, as OBJ.
fn turned(profile: &[(f32, f32)], shift: f32) -> String {
    const SIDES: usize = 96;
    let point = |&(radius, y): &(f32, f32), side: usize| {
        let (sin, cos) = (TAU * side as f32 / SIDES as f32).sin_cos();
        format!("v {} {y} {}\n", radius * sin + shift, radius * cos)
    };
    let quads = profile.windows(2).flat_map(|rings| {
        (0..SIDES).map(move |side| {
            [(0, side), (0, side + 1), (1, side + 1), (1, side)].map(|(ring, side)| point(&rings[ring], side))
        })
    });
    quads.map(|corners| corners.concat() + "f -4 -3 -2 -1\n").collect()
}

fn capsule(radius: f32, length: f32) -> Vec<(f32, f32)> {
    let ring = |step: u8, end: f32| {
        let (sin, cos) = (PI * f32::from(step) / 64.0).sin_cos();
        (radius * sin, end * length / 2.0 - radius * cos)
    };
    (0..=32).map(|step| ring(step, -1.0)).chain((32..=64).map(|step| ring(step, 1.0))).collect()
}

fn inspect(obj: &str) -> Value {
    let folder = Folder::new();
    folder.write("a.obj", obj);
    folder.json("inspect a.obj --json")
}

#[track_caller]
fn assert_solid(report: &Value, volume: f32, inertia_per_kg: [f32; 3]) {
    assert_within(number(&report["volume_m3"]), volume, 0.01);
    assert_within(number(&report["mass_kg"]), 1000.0 * volume, 0.01);
    (0..3).for_each(|axis| {
        assert_within(number(&report["inertia"][axis][axis]), 1000.0 * volume * inertia_per_kg[axis], 0.01)
    });
}

#[test]
fn a_box_a_sphere_and_a_capsule_are_within_one_percent() {
    let block = Folder::new().json("inspect builtin:box --json --set actor.main.scale=1,2,3");
    assert_solid(&block, 6.0, [13.0 / 12.0, 10.0 / 12.0, 5.0 / 12.0]);
    assert_near(vector(&block["center_of_mass"]), Vec3::Y, 1e-3);
    assert_solid(&inspect(&turned(&capsule(0.5, 0.0), 0.0)), PI / 6.0, [0.1; 3]);

    let (radius, length) = (0.2_f32, 1.0_f32);
    let (tube, ball) = (PI * radius.powi(2) * length, 4.0 / 3.0 * PI * radius.powi(3));
    let along = (tube * radius.powi(2) / 2.0 + ball * 0.4 * radius.powi(2)) / (tube + ball);
    let across = tube * (length.powi(2) / 12.0 + radius.powi(2) / 4.0)
        + ball * (0.4 * radius.powi(2) + length.powi(2) / 4.0 + 0.375 * length * radius);
    assert_solid(
        &inspect(&turned(&capsule(radius, length), 0.0)),
        tube + ball,
        [across / (tube + ball), along, across / (tube + ball)],
    );
}

#[test]
fn layered_overlapping_open_and_inverted_meshes_count_their_space_once() {
    let volume = |obj: String| number(&inspect(&obj)["volume_m3"]);
    let (ball, whole) = (capsule(0.5, 0.0), PI / 6.0);
    assert_within(volume(turned(&ball, 0.0) + &turned(&capsule(0.45, 0.0), 0.0)), whole, 0.01);
    // Two balls one radius apart share a lens of 5/16 of one.
    assert_within(volume(turned(&ball, 0.0) + &turned(&ball, 0.5)), whole * 27.0 / 16.0, 0.01);
    assert_within(volume(turned(&ball.iter().rev().copied().collect::<Vec<_>>(), 0.0)), whole, 0.01);
    assert_within(volume(turned(&[(0.1, 0.0), (0.1, 1.0)], 0.0)), PI * 0.01, 0.02);
}

#[test]
fn densities_a_total_and_the_human_preset_shape_the_masses() {
    let folder = Folder::new();
    let weighed =
        |keys: &str| folder.json(&format!("inspect builtin:mannequin --json --set actor.main.mass={{{keys}}}"));
    let of = |report: &Value, joint: &str| {
        number(&list(&report["masses"]).iter().find(|row| row["joint"] == joint).unwrap()["mass_kg"])
    };
    let (plain, cartoon) = (weighed(""), weighed("density=500,joints={head=100,'hand_*'=2000}"));
    for (joint, factor) in [("pelvis", 0.5), ("head", 0.1), ("hand_l", 2.0), ("hand_r", 2.0)] {
        assert_within(of(&cartoon, joint), factor * of(&plain, joint), 1e-4);
    }
    let person = weighed("preset='human',total=80");
    assert_within(number(&person["mass_kg"]), 80.0, 1e-4);
    assert_within(of(&person, "thigh_l"), 0.1416 * 80.0, 1e-3);
}

#[test]
fn bad_masses_name_their_cause_and_key() {
    let folder = Folder::new();
    folder.write("wall.obj", crate::fbx::WALL_OBJ);
    let cases: [(&str, &[&str]); 8] = [
        ("wall.obj", &["enclose no volume", "actor.main.model"]),
        ("builtin:box --set actor.main.mass.exclude=b*", &["enclose no volume", "actor.main.mass.exclude"]),
        ("builtin:box --set actor.main.mass.density=0", &["actor.main.mass.density", "above 0"]),
        ("builtin:arm --set actor.main.mass.joints.hand=-5", &["joints.hand", "above 0"]),
        ("builtin:arm --set actor.main.mass.joints.hnad=5", &["did you mean `hand`?"]),
        ("builtin:arm --set actor.main.mass.preset=human", &["not recognised as a humanoid"]),
        ("builtin:arm --set actor.main.flights=4-5", &["actor.main.flights", "too short to fit"]),
        ("builtin:box --set actor.main.scale=0", &["actor.main.scale", "no usable mass"]),
    ];
    for (arguments, parts) in cases {
        folder.refuses(&format!("analyze {arguments} -o a.json"), parts);
    }
    let (_, log) = folder.exits(0, "analyze builtin:mannequin --set actor.main.unit=100");
    assert_contains(&log, &["may be in another unit", "`actor.main.unit`, perhaps to 1"]);
}
