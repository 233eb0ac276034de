//! Shape spaces: known modes, NumPy's figures, a tape of the tests' own, and bodies that still walk.

use crate::baked::assert_valid;
use crate::support::*;
use glam::{Quat, Vec3, Vec3Swizzles};
use serde_json::Value;
use std::fmt::Write;

const MANNEQUIN: &str = "builtin:mannequin";
const SIDE: usize = 6;

/// A sheet of quads.
fn sheet(place: impl Fn(usize) -> Vec3) -> String {
    let mut text: String = (0..SIDE * SIDE).map(place).map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n")).collect();
    for corner in (1..=SIDE * (SIDE - 1)).filter(|corner| corner % SIDE != 0) {
        writeln!(text, "f {corner} {} {} {}", corner + 1, corner + SIDE + 1, corner + SIDE).unwrap();
    }
    text
}

/// Eight sheets made of three random modes, each placed by `moved`. Gives their names, the modes and their vertices.
fn population(folder: &Folder, moved: impl Fn(usize, Vec3) -> Vec3) -> (String, Vec<Vec<Vec3>>, Vec<Vec<Vec3>>) {
    let mut random = seeded(5);
    let modes: Vec<Vec<Vec3>> =
        (0..3).map(|_| (0..SIDE * SIDE).map(|_| Vec3::new(random(), random(), random()) * 0.04).collect()).collect();
    let member = |index: usize| {
        let amounts = [random(), random(), random()];
        let place = |at: usize| {
            Vec3::new((at % SIDE) as f32, (at / SIDE) as f32, 0.0) * 0.2
                + (0..3).map(|mode| modes[mode][at] * amounts[mode]).sum::<Vec3>()
        };
        folder.write(&format!("m{index}.obj"), sheet(|at| moved(index, place(at))));
        (0..SIDE * SIDE).map(place).collect()
    };
    let members = (0..8).map(member).collect();
    ((0..8).map(|index| format!("m{index}.obj ")).collect(), modes, members)
}

fn dot(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum()
}

#[test]
fn three_modes_give_three_components_that_span_them_and_rebuild_every_input() {
    let folder = Folder::new();
    let (names, modes, members) = population(&folder, |_, place| place);
    let report = folder.json(&format!("shape fit {names} -o space.glb --json"));
    assert!(report["components"] == 3 && number(&report["max_error_m"]) < 1e-5, "{report}");
    assert_valid(&folder.path("space.glb"));
    let body = |key: &str| vertices(&shot(folder.path("space.glb"), &[key]), 1);
    let mean = body("shot.name=mean");
    let offsets = |key: &str| body(key).iter().zip(&mean).map(|(place, mean)| place - mean).collect::<Vec<Vec3>>();
    // A morph's weight is in deviations too.
    let components =
        ["actor.main.shape.coefficients=1", "actor.main.shape.coefficients=0,1", "actor.main.morph.component_3=1"]
            .map(offsets);
    for mode in &modes {
        assert_within(
            components.iter().map(|component| dot(component, mode).powi(2) / dot(component, component)).sum(),
            dot(mode, mode),
            1e-4,
        );
    }
    components
        .iter()
        .zip(list(&report["variances_m2"]))
        .for_each(|(component, variance)| assert_within(dot(component, component), number(variance), 1e-4));
    for (index, member) in members.iter().enumerate() {
        let rebuilt = body(&format!("actor.main.shape.mesh={}", folder.path(&format!("m{index}.obj")).display()));
        rebuilt.iter().zip(member).for_each(|(rebuilt, given)| assert_near(*rebuilt, *given, 1e-5));
    }

    // Signs do not depend on the order of the inputs, nor the file on the threads.
    folder.run(&format!("shape fit {names} -o again.glb --threads 1"));
    assert!(folder.read("again.glb") == folder.read("space.glb"));
    folder.run(&format!("shape fit {} -o space.glb", names.split(' ').rev().collect::<Vec<_>>().join(" ")));
    assert_within(
        dot(&offsets("actor.main.shape.coefficients=0,1"), &components[1]),
        dot(&components[1], &components[1]),
        1e-3,
    );
    assert!(
        number(&folder.json(&format!("shape fit {names} -o space.glb --components 2 --json"))["rms_error_m"]) > 1e-3
    );
}

#[test]
fn variances_match_numpy() {
    let folder = Folder::new();
    for mesh in 0..5 {
        let number =
            |at: usize| format!(" {}", ((7 * mesh * mesh + 3 * at * at + 5 * mesh * at + at) % 17) as f32 / 10.0);
        let vertices: String = (0..4)
            .map(|vertex| format!("v{}\n", (3 * vertex..3 * vertex + 3).map(number).collect::<String>()))
            .collect();
        folder.write(&format!("{mesh}.obj"), vertices + "f 1 2 3\nf 1 3 4\n");
    }
    // NumPy 2.4: `svd(X - X.mean(0))[1] ** 2 / 4`.
    let wanted = [1.368_111_6, 1.057_402_1, 0.440_050_4, 0.250_435_93];
    let report = folder.json("shape fit 0.obj 1.obj 2.obj 3.obj 4.obj -o a.glb --json");
    assert_eq!(report["components"], 4);
    list(&report["variances_m2"])
        .iter()
        .zip(wanted)
        .for_each(|(found, wanted)| assert_within(number(found), wanted, 1e-6));
}

#[test]
fn alignment_takes_out_where_the_meshes_lay() {
    let folder = Folder::new();
    let total = |names: &str, flags: &str| {
        list(&folder.json(&format!("shape fit {names} -o a.glb --json {flags}"))["variances_m2"])
            .iter()
            .map(number)
            .sum::<f32>()
    };
    let in_place = total(&population(&folder, |_, place| place).0, "--align");
    let (names, ..) = population(&folder, |index, place| {
        Quat::from_scaled_axis(Vec3::new(0.3, 0.7, 0.1) * index as f32) * place + index as f32
    });
    assert!(total(&names, "") > 100.0 * in_place);
    assert_within(total(&names, "--align"), in_place, 1e-3);
    assert_eq!(folder.exits(0, "check a.glb --set actor.main.shape.mesh=m5.obj").1, "");
}

#[test]
fn faults_name_the_mesh_and_both_counts() {
    let folder = Folder::new();
    population(&folder, |_, place| place);
    folder.write("small.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    folder.write("rewired.obj", folder.text("m1.obj").replace("f 1 2 8 7", "f 1 2 9 7"));
    folder.refuses(
        "shape fit m0.obj m1.obj small.obj -o a.glb",
        &["small.obj", "3 vertices and 1 triangles", "`m0.obj` has 36 and 50"],
    );
    folder.refuses("shape fit m0.obj rewired.obj -o a.glb", &["rewired.obj", "36 and 50", "joins them differently"]);
    folder.refuses("shape fit m0.obj -o a.glb", &["at least two meshes"]);
    folder.refuses("shape fit m0.obj m0.obj -o a.glb", &["all the same"]);
    folder.refuses("shape fit m0.obj m1.obj --rig builtin:arm -o a.glb", &["the rig has"]);
    folder.refuses("shape fit m0.obj m1.obj --measure a=36 -o a.glb", &["outside 0-35"]);
    assert!(!folder.path("a.glb").exists());
    folder.refuses("check m0.obj --set actor.main.shape.seed=1", &["not a shape space"]);
    folder.refuses(
        &format!("check {MANNEQUIN} --set actor.main.shape.measurements.wiast=0.8"),
        &["did you mean `waist`?"],
    );
    let (_, log) = folder.exits(0, &format!("check {MANNEQUIN} --set actor.main.shape.measurements.height=3"));
    assert_contains(&log, &["outside the space", "height is 2."]);
}

/// The triangles of an exported frame.
fn exported(folder: &Folder, arguments: &str) -> Vec<[Vec3; 3]> {
    folder.run(&format!("export {arguments} -o body.obj"));
    let text = folder.text("body.obj");
    let numbers = |keyword: &'static str| {
        text.lines().filter_map(move |line| line.strip_prefix(keyword)).map(|line| {
            line.split(' ').map(|word| word.split('/').next().unwrap().parse().unwrap()).collect::<Vec<f32>>()
        })
    };
    let places: Vec<Vec3> = numbers("v ").map(|numbers| Vec3::from_slice(&numbers)).collect();
    numbers("f ").map(|corners| [0, 1, 2].map(|corner| places[corners[corner] as usize - 1])).collect()
}

/// By Cauchy's formula, a tape round a shape is π times its mean width. Arms hang clear of the trunk, so a gap ends it.
fn girth(triangles: &[[Vec3; 3]], height: f32) -> f32 {
    let cut = |&[a, b, c]: &[Vec3; 3]| {
        let crossing = [[a, b], [b, c], [c, a]].into_iter().filter(|[a, b]| (a.y > height) != (b.y > height));
        let mut ends: Vec<_> = crossing.map(|[a, b]| a.lerp(b, (height - a.y) / (b.y - a.y)).xz()).collect();
        ends.sort_by(|a, b| a.x.abs().total_cmp(&b.x.abs()));
        ends
    };
    let (mut cuts, mut reach, mut trunk): (Vec<_>, _, _) =
        (triangles.iter().map(cut).filter(|ends| !ends.is_empty()).collect(), 0.02, Vec::new());
    cuts.sort_by(|a, b| a[0].x.abs().total_cmp(&b[0].x.abs()));
    for ends in cuts {
        if ends[0].x.abs() < reach + 1e-4 {
            reach = ends[1].x.abs().max(reach);
            trunk.extend(ends);
        }
    }
    (0..360)
        .map(|degrees| {
            trunk
                .iter()
                .map(|cut| cut.dot(glam::Vec2::from_angle((degrees as f32).to_radians())))
                .fold(f32::MIN, f32::max)
        })
        .sum::<f32>()
        * 1_f32.to_radians()
}

/// Fits a rigged space to bodies that the mannequin's own space gives.
fn refit(folder: &Folder, flags: &str) -> Value {
    let names: Vec<String> = (0..12).map(|seed| format!("b{seed}.obj")).collect();
    for (seed, name) in names.iter().enumerate() {
        folder.run(&format!("export {MANNEQUIN} --clip false --set actor.main.shape.seed={seed} -o {name}"));
    }
    folder.run(&format!("shape fit {} --rig {MANNEQUIN} --components 8 {flags} -o space.glb", names.join(" ")));
    let glb = folder.read("space.glb");
    let json: Value =
        serde_json::from_slice(&glb[20..][..u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize]).unwrap();
    json["asset"]["extras"]["sweatbox"]["shape_space"]["measurements"].clone()
}

#[test]
fn a_rigged_space_is_valid_and_gives_the_measurements_asked_for_by_another_tape() {
    let folder = Folder::new();
    let marks = refit(&folder, "--align --measure span=10,9000");
    assert_valid(&folder.path("space.glb"));
    for [height, chest, waist, hip, inseam] in [[1.65, 0.84, 0.72, 0.92, 0.76], [1.9, 1.02, 0.95, 1.1, 0.88]] {
        let wanted = format!(
            "actor.main.shape.measurements={{height={height},chest={chest},waist={waist},hip={hip},inseam={inseam}}}"
        );
        let body = shot(folder.path("space.glb"), &["actor.main.clip=false", &wanted]);
        assert_eq!(warnings(&body), "");
        let (places, triangles) =
            (vertices(&body, 1), exported(&folder, &format!("space.glb --clip false --set {wanted}")));
        let level = |name: &str, kind: &str| places[marks[name][kind].as_u64().unwrap() as usize].y;
        let [lowest, highest] =
            [f32::min, f32::max].map(|pick| places.iter().map(|place| place.y).reduce(pick).unwrap());
        let [at_chest, at_waist, at_hip] = ["chest", "waist", "hip"].map(|name| level(name, "girth"));
        let found = [
            highest - lowest,
            girth(&triangles, at_chest),
            girth(&triangles, at_waist),
            girth(&triangles, at_hip),
            level("inseam", "rise") - lowest,
        ];
        assert!(
            found.iter().zip([height, chest, waist, hip, inseam]).all(|(found, wanted)| (found - wanted).abs() < 0.005),
            "{found:?}"
        );
        assert!(
            lowest.abs() < 0.002
                && (0.68..0.76).contains(&(at_chest / height))
                && (0.58..0.66).contains(&(at_waist / height))
                && (0.48..0.56).contains(&(at_hip / height))
        );
    }
    let report = folder.json("inspect space.glb --set actor.main.shape.measurements.waist=0.9 --json");
    assert_within(number(&report["shape"]["measurements_m"]["waist"]), 0.9, 1e-3);
    assert!(list(&report["clips"]).len() == 4 && report["shape"]["measurements_m"]["span"].is_number());
}

/// 1 inside a closed surface and 0 outside (van Oosterom and Strackee 1983).
fn winding(triangles: &[[Vec3; 3]], point: Vec3) -> f32 {
    let angles = triangles
        .iter()
        .map(|triangle| triangle.map(|corner| (corner - point).normalize()))
        .map(|[a, b, c]| a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a)));
    angles.sum::<f32>() / std::f32::consts::TAU
}

#[test]
fn bodies_at_three_deviations_walk_on_the_floor_with_their_joints_inside() {
    let folder = Folder::new();
    for (component, deviations) in (0..4).flat_map(|component| [(component, -3), (component, 3)]) {
        let key = format!("actor.main.shape.coefficients=[{}{deviations}]", "0,".repeat(component));
        let frame = 3 + 3 * component;
        let triangles = exported(&folder, &format!("{MANNEQUIN} --set {key} --frames {frame} -o joints.csv"));
        for row in folder.text("joints.csv").lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
            assert!(
                winding(&triangles, Vec3::from([3, 4, 5].map(|column| row[column].parse().unwrap()))) > 0.9,
                "{} at {key}",
                row[2]
            );
        }
        let lowest = triangles.as_flattened().iter().map(|corner| corner.y).fold(f32::MAX, f32::min);
        assert!(lowest.abs() < 0.015, "{lowest} at {key}");
    }
}

#[test]
fn a_keyed_shape_passes_through_the_same_bodies_and_masses_follow() {
    let keyed = shot(MANNEQUIN, &["actor.main.shape.coefficients={1=[-2,0],21=[2,2],ease='linear'}"]);
    for (frame, constant) in [(1, "[-2]"), (11, "[0,1]"), (21, "[2,2]")] {
        let plain = shot(MANNEQUIN, &[&format!("actor.main.shape.coefficients={constant}")]);
        assert_near(joint(&keyed, frame, "hand_l"), joint(&plain, frame, "hand_l"), 1e-3);
        vertices(&keyed, frame)
            .iter()
            .zip(vertices(&plain, frame))
            .for_each(|(keyed, plain)| assert_near(*keyed, plain, 1e-3));
    }
    let folder = Folder::new();
    let mass = |key: &str| number(&folder.analyze(&format!("{MANNEQUIN} --set actor.main.shape.{key}"))["mass_kg"]);
    assert!(mass("measurements={height=1.78,waist=1}") > 1.3 * mass("measurements={height=1.78,waist=0.7}"));
    assert!(mass("seed=4") == mass("seed=4") && mass("seed=4") != mass("seed=5"));
}

#[test]
#[ignore = "needs the corpus"]
fn real_rigs_carry_their_clips_into_a_space() {
    for (file, clip) in [
        ("khronos/CesiumMan/CesiumMan.glb", "0"),
        ("fbx/ozz-pab/arnaud.fbx", "false"),
        ("characters/KayKit-Knight/Knight.glb", "Running_A"),
        (crate::ik::RIGS[0].0, "Backflip"),
    ] {
        let folder = Folder::new();
        let rig = format!("rig.{}", file.rsplit('.').next().unwrap());
        folder.write(&rig, std::fs::read(corpus(file)).unwrap());
        for (name, scale) in [("a", "0.9"), ("b", "1.1")] {
            folder.run(&format!("export {rig} --clip false --set actor.main.scale={scale} -o {name}.obj"));
        }
        folder.run(&format!("shape fit a.obj b.obj --rig {rig} -o space.glb"));
        assert_valid(&folder.path("space.glb"));
        // The larger body is simply the rig at that scale.
        let clip = format!("actor.main.clip={clip}");
        let shaped = shot(
            folder.path("space.glb"),
            &[&clip, "shot.frames=12", &format!("actor.main.shape.mesh={}", folder.path("b.obj").display())],
        );
        let scaled = shot(folder.path(&rig), &[&clip, "shot.frames=12", "actor.main.scale=1.1"]);
        let scaled = vertices(&scaled, 12);
        assert!(
            vertices(&shaped, 12)
                .iter()
                .step_by(7)
                .all(|shaped| scaled.iter().any(|scaled| scaled.distance(*shaped) < 0.005)),
            "{file}"
        );
    }
}
