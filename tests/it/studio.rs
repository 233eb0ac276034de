//! Tests on USD and Alembic files that other programs wrote. `SWEATBOX_CORPUS` says where they are.

use crate::support::*;
use glam::Vec3;
use std::path::PathBuf;

fn studio(file: &str) -> PathBuf {
    corpus("../studio").join(file)
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn cameras_are_where_openusd_and_alembic_put_them() {
    let table = std::fs::read_to_string(studio("reference/cameras.tsv")).unwrap();
    assert!(table.lines().count() > 20);
    for line in table.lines().skip(1) {
        let [file, fps, frame, camera, position, forward, up, projection, focal_over_width, aspect] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let [position, forward, up] = [position, forward, up]
            .map(|text| Vec3::from_slice(&text.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<_>>()));
        let [focal_over_width, aspect]: [f32; 2] = [focal_over_width, aspect].map(|text| text.parse().unwrap());
        let view_through = |fit: &str| {
            let keys = [("shot.fps", fps), ("shot.frames", frame), ("camera.from", camera), ("camera.fit", fit)];
            let mut keys = keys.map(|(key, value)| format!("{key}={value}")).to_vec();
            keys.extend(["output.size=1000x1000".into(), "camera.film_offset=0,0".into()]);
            keys.extend(file.ends_with(".abc").then(|| "actor.main.unit=1".into()));
            let shot = shot(studio("corpus").join(file), &keys.iter().map(String::as_str).collect::<Vec<_>>());
            shot.frame(frame.parse().unwrap()).unwrap()
        };
        let (by_width, by_height) = (view_through("horizontal"), view_through("vertical"));
        let depth = position.length().max(0.01);
        let assert_at = |view: &sweatbox::Frame, offset: Vec3, wanted: [f32; 2]| {
            let found = view.project((position + offset).into()).unwrap_or_else(|| panic!("{line}: behind the camera"));
            assert!(glam::Vec2::from(found).distance(wanted.into()) < 0.1, "{line}: {found:?}, not {wanted:?}");
        };
        assert_at(&by_width, forward * depth, [500.0; 2]);
        assert_at(&by_width, forward * depth * 0.3, [500.0; 2]);
        if projection == "perspective" {
            let half_width = 0.5 * depth / focal_over_width;
            assert_at(&by_width, forward * depth + forward.cross(up) * half_width, [1000.0, 500.0]);
            assert_at(&by_height, forward * depth + up * half_width / aspect, [500.0, 0.0]);
        }
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn the_foxs_cache_has_the_centre_of_mass_of_its_skeleton() {
    let folder = Folder::new();
    let analyze = |file: &str| folder.analyze(&studio("corpus").join(file).display().to_string());
    let skeleton = analyze("usd/blender-fox/fox_run_skel.usdc");
    let cache = analyze("alembic/blender/fox_run.abc");
    assert_eq!(list(&cache["frames"]).len(), list(&skeleton["frames"]).len());
    for (found, wanted) in list(&cache["frames"]).iter().zip(list(&skeleton["frames"])) {
        let tolerance = 0.02 * number(&skeleton["size_m"]);
        assert_near(vector(&found["center_of_mass"]), vector(&wanted["center_of_mass"]), tolerance);
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn several_characters_that_are_weighed_as_one_get_a_warning() {
    let shot = shot(studio("corpus/usd/blender-fox/shot.usda"), &["actor.main.overlay=physics"]);
    assert_contains(&warnings(&shot), &["weighed as one body"]);
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn every_ogawa_file_renders() {
    let folders = std::fs::read_dir(studio("corpus/alembic")).unwrap();
    let files = folders.flat_map(|folder| std::fs::read_dir(folder.unwrap().path()).unwrap());
    let files: Vec<_> =
        files.map(|file| file.unwrap().path()).filter(|path| !path.ends_with("hdf5/xforms.abc")).collect();
    assert!(files.len() > 20);
    for file in files {
        let keys = ["output.size=160x90", "stage.floor=false", "stage.background=transparent", "camera.azimuth=30"];
        let shot = shot(&file, &keys);
        let frame = shot.frames().as_slice()[0];
        let drawn = render(&shot, frame).pixels().iter().filter(|pixel| pixel[3] > 0).count();
        assert!(drawn > 0 || vertices(&shot, frame).is_empty(), "{file:?} shows nothing");
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn every_usd_stage_renders() {
    let credits = std::fs::read_to_string(studio("corpus/CREDITS.tsv")).unwrap();
    let roots = credits.lines().filter(|line| !line.contains("a layer of another file"));
    let files = roots.filter_map(|line| line.split('\t').next()).filter(|file| file.contains(".usd"));
    assert!(files.clone().count() > 50);
    for file in files {
        let keys = ["output.size=160x90", "stage.floor=false", "stage.background=transparent", "camera.azimuth=30"];
        let shot = shot(studio("corpus").join(file), &keys);
        let frame = shot.frames().as_slice()[0];
        let drawn = render(&shot, frame).pixels().iter().filter(|pixel| pixel[3] > 0).count();
        assert!(drawn > 0 || vertices(&shot, frame).is_empty(), "{file} shows nothing");
    }
}
