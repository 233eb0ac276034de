//! The edges that the `wire` look shows: quads that are found among triangles, and a subdivided mesh's cage.

use crate::builder::Gltf;
use crate::gltf::bake;
use crate::pictures::FLAT_ON;
use crate::support::*;
use serde_json::json;
use sweatbox::Picture;

const WIRE: [&str; 3] = ["stage.look=wire", "stage.ambient_occlusion=false", "output.size=200x200"];
const SIDE: usize = 6;

/// The points of a flat grid of `SIDE` by `SIDE` cells, whose rows bend and lean.
fn grid(lean: f32, bend: f32, row_height: f32) -> Vec<[f32; 3]> {
    let point = |index: usize| {
        let [x, y] = [index % (SIDE + 1), index / (SIDE + 1)].map(|cell| cell as f32 * 2.0 / SIDE as f32 - 1.0);
        [x + lean * y, row_height * y + bend * x * x, 0.0]
    };
    (0..(SIDE + 1).pow(2)).map(point).collect()
}

fn quads() -> impl Iterator<Item = [usize; 4]> {
    (0..SIDE * SIDE).map(|cell| cell + cell / SIDE).map(|at| [at, at + 1, at + SIDE + 2, at + SIDE + 1])
}

fn of_obj<const CORNERS: usize>(points: &[[f32; 3]], faces: &[[usize; CORNERS]], keys: &[&str]) -> Picture {
    let points = points.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces = faces.iter().map(|face| format!("f {}\n", face.map(|point| (point + 1).to_string()).join(" ")));
    let folder = Folder::new();
    let model = folder.write("a.obj", points.chain(faces).collect::<String>());
    render(&shot(model, &[&FLAT_ON[..], &WIRE, keys].concat()), 1)
}

/// The triangles share no vertices, as in a flat-shaded file.
fn of_gltf(points: &[[f32; 3]], triangles: &[[usize; 3]]) -> Picture {
    let mut gltf = Gltf::new(json!([{ "mesh": 0 }]));
    gltf.mesh(&Vec::from_iter(triangles.as_flattened().iter().map(|&point| points[point])));
    render(&bake(&gltf, &[&FLAT_ON[..], &WIRE].concat()), 1)
}

/// The number of pixels that have a wire in only one of two pictures.
fn differing(a: &Picture, b: &Picture) -> usize {
    a.compare(b, 50).unwrap().bad_pixels
}

#[test]
fn quads_are_found_in_the_exporters_order_and_in_any_other() {
    let points = grid(0.15, 0.2, 1.0);
    let wanted = of_obj(&points, &Vec::from_iter(quads()), &[]);
    let ordered = Vec::from_iter(quads().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]));
    assert!(differing(&of_obj(&points, &ordered, &[]), &wanted) > 500, "an OBJ's triangles stay triangles");
    assert!(differing(&of_gltf(&points, &ordered), &wanted) < 20);

    let mut random = seeded(1);
    let halves =
        |[a, b, c, d]: [usize; 4]| if random() > 0.0 { [[a, b, c], [d, a, c]] } else { [[b, c, d], [a, b, d]] };
    let mut shuffled = Vec::from_iter(quads().flat_map(halves));
    shuffled.sort_by_cached_key(|_| random().to_bits());
    assert!(differing(&of_gltf(&points, &shuffled), &wanted) < 20);
}

#[test]
fn a_mesh_of_equilateral_triangles_keeps_them() {
    let points = grid(0.5, 0.0, 0.866);
    let triangles = Vec::from_iter(quads().flat_map(|[a, b, c, d]| [[a, b, d], [b, c, d]]));
    assert!(differing(&of_gltf(&points, &triangles), &of_obj(&points, &triangles, &[])) < 20);
}

#[test]
fn a_subdivided_mesh_shows_its_cage_as_strongly_as_before() {
    // An even, flat grid keeps its edges in place when it is subdivided.
    let points = grid(0.0, 0.0, 1.0);
    let quads = Vec::from_iter(quads());
    let cage = of_obj(&points, &quads, &[]);
    for levels in ["actor.main.subdivide=1", "actor.main.subdivide=3", "actor.main.subdivide=4"] {
        assert!(differing(&of_obj(&points, &quads, &[levels]), &cage) < 20, "{levels}");
    }
}
