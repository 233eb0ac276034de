//! Culling on the CPU changes no pixel.

use crate::alembic_writer::torus;
use crate::builder::Gltf;
use crate::support::*;
use serde_json::json;

const SEEDS: u64 = 8;

/// Rings from tiny to huge, some mirrored, in every mix of alpha and sidedness. Their vertex colours give them holes.
fn rings(random: &mut impl FnMut() -> f32) -> Gltf {
    let mut gltf = Gltf::new(json!([]));
    for (mesh, mode) in ["OPAQUE", "OPAQUE", "MASK", "MASK", "BLEND", "BLEND"].into_iter().enumerate() {
        gltf.push("materials", json!({ "alphaMode": mode, "doubleSided": mesh % 2 == 1 }));
        let (points, corners) = torus(0.5, 0.2, [[40, 24], [7, 5], [16, 8]][mesh % 3]);
        // Leaving out some quads shows the back faces.
        let quads = corners.as_chunks::<4>().0.iter().enumerate().filter(|(index, _)| index % 23 != 0);
        let indices: Vec<_> =
            quads.flat_map(|(_, &[a, b, c, d])| [a, c, b, a, d, c].map(|index| [index as u32])).collect();
        let indices = gltf.accessor(5125, &indices);
        let primitive = gltf.mesh(&points.iter().map(|point| point.to_array()).collect::<Vec<_>>());
        primitive["indices"] = indices.into();
        primitive["material"] = mesh.into();
        let colors: Vec<_> = points.iter().map(|_| [(); 4].map(|()| 0.55 + 0.45 * random())).collect();
        let colors = gltf.floats(&colors);
        gltf.attribute("COLOR_0", colors);
    }
    for node in 0..60 {
        let size = (2.2 * random() - 1.0).exp();
        let rotation = glam::Quat::from_array([(); 4].map(|()| random())).normalize().to_array();
        let scale = [size * random().signum(), size, size];
        let translation = [3.0 * random(), 1.0 + random(), 3.0 * random()];
        gltf.push(
            "nodes",
            json!({ "mesh": node % 6, "translation": translation, "rotation": rotation, "scale": scale }),
        );
    }
    gltf
}

/// The camera flies through the rings and a crowd, so the near plane cuts them.
fn scene(seed: u64, random: &mut impl FnMut() -> f32) -> String {
    let mut point = |reach: f32| format!("[{}, {}, {}]", reach * random(), 1.0 + 0.9 * random(), reach * random());
    let lens = ["focal_length = 14", "focal_length = 35", "focal_length = 90", "focal_length = 24"];
    let mut scene = format!(
        "[shot]\nframes = '1-6'\n[output]\nsize = [{}, 181]\nquality = '{}'\n[stage]\nlook = '{}'\n\
         [camera]\nposition = {{ 1 = {}, 3 = {}, 6 = {} }}\ntarget = {}\n{}\n[actor.rings]\nmodel = 'rings.glb'\n",
        320 + seed,
        ["normal", "draft", "normal", "high", "normal"][seed as usize % 5],
        ["shaded", "clay", "wire"][seed as usize % 3],
        point(9.0),
        point(3.0),
        point(1.0),
        point(1.0),
        lens[seed as usize % 4],
    );
    for index in 0..4 {
        scene += &format!(
            "[actor.walker{index}]\nmodel = 'builtin:mannequin'\nclip = 'walk'\nholds = {{ on = 2, stick = 'camera' }}\n\
             position = [{}, {}, {}]\n",
            2.0 * random(),
            0.1 * random(),
            2.0 * random()
        );
    }
    let extras = [
        "[view.a]\n[view.b.camera]\northographic = 'side'\nwidth = 5\n",
        "[actor.room]\nmodel = 'builtin:room'\n",
        "[view.a]\n[view.b]\nactor.walker0.shading = 'stretch'\n",
        "[light.a]\nposition = [1, 4, 2]\ncone = 100\nshadow = true\n[light.b]\nshadow = true\n",
    ];
    scene + extras[seed as usize / 2 % 4]
}

#[test]
fn pictures_are_the_same_with_and_without_culling() {
    let seeds = std::env::var("SWEATBOX_CULLING_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut random = seeded(seed);
        let folder = Folder::new();
        folder.write("rings.glb", rings(&mut random).glb());
        assert_culling_changes_nothing(&folder, &scene(seed, &mut random));
    }
}

/// The far wall gets a scissor, which the blended cards after it must not keep. The lone ring is not tested for occlusion.
#[test]
fn a_wall_behind_a_door_and_a_lone_low_poly_mesh_are_the_same_too() {
    let folder = Folder::new();
    let wall = |left: f32, right: f32, z: f32| {
        format!("v {left} 0 {z}\nv {right} 0 {z}\nv {right} 4 {z}\nv {left} 4 {z}\nf -4 -3 -2 -1\n")
    };
    folder.write("door.obj", wall(-9.0, -0.4, -2.0) + &wall(0.4, 9.0, -2.0));
    folder.write("wall.obj", wall(-9.0, 9.0, -5.0));
    let shot = "[shot]\nframes = '1-6'\n[output]\nsize = [480, 270]\n\
                [camera]\nposition = { 1 = [-2, 1, 5], 6 = [3, 2, 4] }\ntarget = [0, 1, 0]\n";
    let cards = project("scenes/cards.obj");
    let actors = format!("[actor]\ncards.model = {cards:?}\ndoor.model = 'door.obj'\nwall.model = 'wall.obj'\n");
    assert_culling_changes_nothing(&folder, &format!("{shot}{actors}"));

    let (points, corners) = torus(0.8, 0.3, [16, 8]);
    let mut ring: String =
        points.iter().map(|point| format!("v {} {} {}\n", point.x, point.y + 1.0, point.z)).collect();
    ring.extend(
        corners.as_chunks::<4>().0.iter().map(|[a, b, c, d]| format!("f {} {} {} {}\n", d + 1, c + 1, b + 1, a + 1)),
    );
    folder.write("ring.obj", ring);
    assert_culling_changes_nothing(&folder, &format!("{shot}[actor.ring]\nmodel = 'ring.obj'\n"));
}

/// The scene must have the frames 1 to 6.
fn assert_culling_changes_nothing(folder: &Folder, scene: &str) {
    folder.write("a.toml", scene);
    for (name, value) in [("culled", "1"), ("whole", "0")] {
        folder.command(&format!("render a.toml -o {name}.#.png")).env("SWEATBOX_CULL", value).assert().success();
    }
    for frame in 1..=6 {
        let [culled, whole] = ["culled", "whole"]
            .map(|name| sweatbox::Picture::open(folder.path(&format!("{name}.{frame}.png"))).unwrap());
        assert_eq!(culled.compare(&whole, 0).unwrap().bad_pixels, 0, "frame {frame} of\n{scene}");
    }
}

/// An actor under `cor` is always skinned, and in the rest pose it has the same vertices as under `lbs`.
#[test]
fn an_actor_out_of_view_still_casts_its_shadow_into_it() {
    let folder = Folder::new();
    for (light, lens) in
        [("", "focal_length = 50"), ("[light.a]\nazimuth = -80\nelevation = 15\n", "focal_length = 35")]
    {
        for method in ["lbs", "cor"] {
            let scene = format!(
                "[shot]\nframes = '1-12'\n[output]\nsize = [240, 135]\n{light}\
                 [camera]\nposition = [0, 2, 5]\ntarget = [0, 0.5, 0]\n{lens}\n\
                 [actor.a]\nmodel = 'builtin:mannequin'\nclip = false\nskinning = '{method}'\n\
                 position = {{ 1 = [-12, 0, 0], 12 = [-1, 0, 0], ease = 'linear' }}\n"
            );
            folder.write("a.toml", scene);
            folder.command(&format!("render a.toml -o {method}.#.png")).assert().success();
        }
        for frame in 1..=12 {
            let [skipped, skinned] = ["lbs", "cor"]
                .map(|name| sweatbox::Picture::open(folder.path(&format!("{name}.{frame}.png"))).unwrap());
            assert_eq!(skipped.compare(&skinned, 1).unwrap().bad_pixels, 0, "{light} frame {frame}");
        }
    }
}
