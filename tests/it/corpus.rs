//! Tests on real files that other people made. `SWEATBOX_CORPUS` says where they are.

use crate::support::*;
use glam::Vec3;
use std::path::{Path, PathBuf};
use sweatbox::Shot;

fn models_under(path: PathBuf) -> Vec<PathBuf> {
    if let Ok(entries) = std::fs::read_dir(&path) {
        return entries.flat_map(|entry| models_under(entry.unwrap().path())).collect();
    }
    let extension = path.extension().unwrap_or_default();
    let is_model = ["glb", "gltf", "fbx", "bvh"].iter().any(|known| extension == *known);
    if is_model { vec![path] } else { Vec::new() }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn every_model_renders_whole_and_framed() {
    let models = models_under(corpus(""));
    assert!(models.len() > 80);
    for model in models {
        let shot = shot(&model, &["output.size=320x180", "stage.floor=false", "stage.background=transparent"]);
        let frames = shot.frames();
        let drawn = [0, frames.as_slice().len() / 2].map(|index| {
            let picture = render(&shot, frames.as_slice()[index]);
            let on_border = |at: usize| [0, 319].contains(&(at % 320)) || [0, 179].contains(&(at / 320));
            assert!(
                picture.pixels().iter().enumerate().all(|(at, pixel)| pixel[3] == 0 || !on_border(at)),
                "{model:?} is cut off"
            );
            picture.pixels().iter().filter(|pixel| pixel[3] > 0).count()
        });
        let is_camera_only = vertices(&shot, frames.as_slice()[0]).is_empty();
        assert!(is_camera_only || drawn[0].max(drawn[1]) > 100, "{model:?} shows {drawn:?} pixels");
    }
}

const HUMAN: &str = "characters/Mesh2Motion-human/human-addon-animations.glb";

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn draco_matches_the_plain_file_within_its_quantization() {
    // This revision of the plain file faces another way, so each quarter turn is tried.
    let [plain, packed] = ["khronos/CesiumMan/CesiumMan.glb", "compressed/CesiumMan-draco/CesiumMan.gltf"]
        .map(|file| vertices(&shot(corpus(file), &[]), 20));
    let farthest = |from: &[Vec3], to: &[Vec3]| {
        from.iter()
            .map(|point| to.iter().map(|other| other.distance(*point)).fold(f32::MAX, f32::min))
            .fold(0.0, f32::max)
    };
    let worst_gap = |turn: glam::Quat| {
        let turned: Vec<Vec3> = packed.iter().map(|&point| turn * point).collect();
        farthest(&turned, &plain).max(farthest(&plain, &turned))
    };
    let gap = (0..4)
        .map(|quarter| worst_gap(glam::Quat::from_rotation_y(quarter as f32 * std::f32::consts::FRAC_PI_2)))
        .fold(f32::MAX, f32::min);
    assert!(gap < 1e-3, "{gap}");
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn mocap_gets_its_unit_axis_and_rate() {
    let cases = [
        ("cmu/02_01_walk", "0.056444 m a unit, y up", "1-343"),
        ("cmu/131_03_hop_max", "0.056444 m a unit, y up", "0-1101"),
        ("cmu/16_36_run_daz", "0.01 m a unit, y up", "1-189"),
        ("other/pybvh_test3", "0.0254 m a unit, z up", "0-99"),
    ];
    for (file, guess, frames) in cases {
        let shot = shot(corpus(&format!("bvh/{file}.bvh")), &[]);
        assert_contains(&warnings(&shot), &[guess]);
        assert_eq!((shot.frames().to_string(), shot.rate().fraction()), (frames.into(), (120, 1)));
    }
}

/// Bakes `model` with the clip `name` of another `file` in the corpus.
fn playing(model: impl AsRef<Path>, file: &str, name: &str) -> Shot {
    shot(model, &[&format!("actor.main.clip.file={}", corpus(file).display()), &format!("actor.main.clip.name={name}")])
}

/// The largest angle over the shot between a bone in one shot and a bone in another, in degrees.
/// Each bone is given by the joints at its ends.
fn worst_angle(ours: (&Shot, [&str; 2]), theirs: (&Shot, [&str; 2])) -> f32 {
    let bone = |(shot, [from, to]): (&Shot, [&str; 2]), frame| joint(shot, frame, to) - joint(shot, frame, from);
    ours.0
        .frames()
        .as_slice()
        .iter()
        .step_by(3)
        .map(|&frame| bone(ours, frame).angle_between(bone(theirs, frame)).to_degrees())
        .fold(0.0, f32::max)
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn a_clip_from_another_file_plays_on_its_own_rig_and_on_one_with_the_same_joint_names() {
    let run = shot(corpus("fbx/ozz-pab/run.fbx"), &[]);
    let on_arnaud = playing(corpus("fbx/ozz-pab/arnaud.fbx"), "fbx/ozz-pab/run.fbx", "0");
    for name in ["Hips", "Head", "LeftFoot", "RightHandIndex2"] {
        assert_near(joint(&on_arnaud, 9, name), joint(&run, 9, name), 2e-3);
    }
    let flip = shot(corpus(HUMAN), &["actor.main.clip=Backflip"]);
    let on_sintel = playing(corpus("characters/Sintel/human-sintel.glb"), HUMAN, "Backflip");
    for bone in [["upperarm_l", "lowerarm_l"], ["lowerarm_r", "hand_r"], ["thigh_l", "foot_l"]] {
        assert!(worst_angle((&on_sintel, bone), (&flip, bone)) < 6.0, "{bone:?}");
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn a_cmu_walk_keeps_other_rigs_on_the_floor_and_untwisted() {
    let walk = shot(corpus("bvh/cmu/02_01_walk.bvh"), &[]);
    for model in [corpus(HUMAN), "builtin:mannequin".into()] {
        let shot = playing(&model, "bvh/cmu/02_01_walk.bvh", "0");
        assert!(worst_angle((&shot, ["upperarm_l", "lowerarm_l"]), (&walk, ["LeftArm", "LeftForeArm"])) < 1.0);
        assert!(worst_angle((&shot, ["thigh_r", "foot_r"]), (&walk, ["RightUpLeg", "RightFoot"])) < 4.0);
        for frame in (1..340).step_by(7) {
            let lowest = vertices(&shot, frame).iter().map(|point| point.y).fold(f32::MAX, f32::min);
            assert!((-0.012..0.045).contains(&lowest), "{model:?} is at {lowest} on frame {frame}");
            let toes = (joint(&shot, frame, "ball_l") - joint(&shot, frame, "foot_l")).normalize();
            assert!(toes.dot(Vec3::X).abs() < 0.5, "{model:?} has a foot sideways on frame {frame}");
        }
    }
}

/// Makes a folder with a copy of the corpus's `file`, called `name`.
/// Commands are split at spaces, which the corpus's own path may have.
pub fn folder_with(file: &str, name: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, std::fs::read(corpus(file)).unwrap());
    folder
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn open_and_layered_characters_have_the_volumes_of_an_independent_count() {
    for (file, volume) in
        [("khronos/CesiumMan/CesiumMan.glb", 0.0537), (HUMAN, 0.0766), ("characters/Sintel/human-sintel.glb", 0.0670)]
    {
        assert_within(number(&folder_with(file, "a.glb").json("inspect a.glb --json")["volume_m3"]), volume, 0.05);
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn real_people_obey_physics_and_float_at_half_speed() {
    let analysed = |file: &str, flags: &str| {
        folder_with(&format!("bvh/cmu/{file}.bvh"), "a.bvh")
            .analyze(&format!("a.bvh --set actor.main.unit=0.056444 {flags}"))
    };
    for (file, count) in [("01_01_forward_jumps", 10), ("02_04_jump_balance", 1)] {
        let actor = analysed(file, "");
        assert_eq!(list(&actor["flights"]).len(), count);
        if let [flight] = list(&actor["flights"]) {
            assert!((number(&flight["first"])..number(&flight["last"])).contains(&143.0));
        }
        assert_within(number(&actor["scale"]["apparent_gravity"]), 9.81, 0.04);
        assert!(
            kinds(&actor).iter().all(|kind| !["floaty", "heavy", "spin-reversal"].contains(kind)),
            "{:?}",
            kinds(&actor)
        );
        assert_eq!(
            kinds(&analysed(file, "--set actor.main.clip.speed=0.5")).iter().filter(|kind| **kind == "floaty").count(),
            count
        );
    }
    assert!(list(&analysed("02_01_walk", "")["flights"]).is_empty());
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn a_capture_at_the_wrong_rate_is_named_and_in_place_cycles_have_no_findings() {
    assert_contains(
        &warnings(&shot(corpus("bvh/mass/backflip.bvh"), &[])),
        &["implies gravity of 6", "`actor.main.fps`"],
    );
    assert!(!warnings(&shot(corpus("bvh/mass/backflip.bvh"), &["actor.main.fps=48"])).contains("gravity"));
    for (file, clip) in [
        ("khronos/CesiumMan/CesiumMan.glb", "0"),
        ("characters/KayKit-Knight/Knight.glb", "Running_A"),
        ("characters/KayKit-Knight/Knight.glb", "Walking_A"),
        ("characters/KayKit-Knight/Knight.glb", "Walking_C"),
    ] {
        let actor = folder_with(file, "a.glb").analyze(&format!("a.glb --clip {clip}"));
        assert!(actor["in_place"] == true && kinds(&actor).is_empty(), "{file} {clip}");
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn a_corrected_backflip_obeys_physics_when_its_export_is_analysed_afresh() {
    let folder = folder_with(HUMAN, "a.glb");
    for path in ["arc", "retime"] {
        folder.run(&format!("export a.glb --clip Backflip --set actor.main.correct.path={path} --set actor.main.correct.spin=true -o fixed.glb"));
        crate::analysis::assert_obeys_physics(&folder.analyze("fixed.glb"));
    }
    crate::baked::assert_valid(&folder.path("fixed.glb"));
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn exports_of_every_format_pass_the_khronos_validator() {
    let files = [
        "fbx/maya_blend_inbetween/maya_blend_inbetween_7500_binary.fbx",
        "fbx/blender_293_barbarian/blender_293_barbarian_7400_binary.fbx",
        "bvh/cmu/09_01_run.bvh",
        "characters/Sintel/human-sintel.glb",
        "characters/quad-10-influences/quad_skin.glb",
        "khronos/MeshPrimitiveModes/MeshPrimitiveModes.gltf",
    ];
    for file in files {
        crate::baked::assert_round_trip(&shot(corpus(file), &[]));
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn a_rig_whose_legs_hang_from_its_spine_takes_its_pelvis_along() {
    let shot = playing(corpus("fbx/ozz-pab/arnaud.fbx"), "bvh/cmu/02_01_walk.bvh", "0");
    let gaps = [2, 30, 60].map(|frame| joint(&shot, frame, "Pelvis").distance(joint(&shot, frame, "LeftUpLeg")));
    assert!(gaps.iter().all(|&gap| gap < 0.2), "{gaps:?}");
}
