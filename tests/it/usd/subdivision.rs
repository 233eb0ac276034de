//! What a stage says about subdivision: schemes, border rules and holes.

use super::*;
use crate::subdivision::assert_has_point;

const ONE_LEVEL: &[&str] = &["actor.main.subdivide=1"];

/// A quad with corners at (±1, ±1).
fn quad(name: &str, more: &str) -> String {
    format!(
        "def Mesh \"{name}\" {{\nint[] faceVertexCounts = [4]\nint[] faceVertexIndices = [0, 1, 2, 3]\n\
         point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]\n{more}\n}}\n"
    )
}

#[test]
fn a_quad_is_smooth_yet_square_unless_the_rule_is_edge_only() {
    let folder = Folder::new();
    let points = |more| vertices(&stage(&folder, &quad("a", more), ONE_LEVEL), 1);
    assert_eq!(points("").len(), 9);
    assert_has_point(&points(""), [1.0, 1.0, 0.0], 0.0);
    assert_has_point(&points("token interpolateBoundary = \"edgeOnly\""), [0.75, 0.75, 0.0], 1e-6);
}

#[test]
fn without_a_border_rule_the_outer_faces_are_not_drawn() {
    let points: Vec<String> = (0..16).map(|point| format!("({}, {}, 0)", point % 4, point / 4)).collect();
    let corners = [0, 1, 2, 4, 5, 6, 8, 9, 10].map(|first| [first, first + 1, first + 5, first + 4]).concat();
    let grid = format!(
        "def Mesh \"a\" {{\nint[] faceVertexCounts = {:?}\nint[] faceVertexIndices = {corners:?}\n\
         point3f[] points = [{}]\ntoken interpolateBoundary = \"none\"\n}}",
        [4; 9],
        points.join(", ")
    );
    let shot = stage(&Folder::new(), &grid, ONE_LEVEL);
    assert_eq!(bounds(&shot, 1), [Vec3::new(1.0, 1.0, 0.0), Vec3::new(2.0, 2.0, 0.0)]);
}

#[test]
fn exact_shapes_stay_and_so_do_plain_meshes_beside_a_subdivision_surface() {
    let folder = Folder::new();
    let count = |prims: &str| vertices(&stage(&folder, prims, ONE_LEVEL), 1).len();
    let plain = quad("plain", "uniform token subdivisionScheme = \"none\"");
    assert_eq!(count(&plain), 9);
    assert_eq!(count(&format!("{plain}{}", quad("smooth", ""))), 4 + 9);
    assert_eq!(count(&format!("{plain}def Cube \"cube\" {{}}")), 9 + 24);
    layer(&folder, "cube.usda", METRES, "def Cube \"cube\" {}");
    folder.refuses("check cube.usda --set actor.main.subdivide=1", &["no polygons", "`Cube`"]);
}

#[test]
fn the_points_of_a_hole_follow_the_skin() {
    let skinned = |holes: &str| {
        let mesh = format!(
            "def Mesh \"skin\" {{\nint[] faceVertexCounts = [4, 4]\nint[] faceVertexIndices = [0, 1, 4, 3, 1, 2, 5, 4]\n\
             point3f[] points = [(1, 0, 0), (2, 0, 0), (3, 0, 1), (1, 1, 0), (2, 1, 0), (3, 1, 1)]\n{holes}\n\
             int[] primvars:skel:jointIndices = [1]\nfloat[] primvars:skel:jointWeights = [1]\n}}\ndef Skeleton"
        );
        let prims = skel::arm("", "").replace("\"skin\"", "\"other\"").replace("def Skeleton", &mesh);
        vertices(&stage(&Folder::new(), &prims, &[ONE_LEVEL[0], "actor.main.hide=other"]), 4)
    };
    let (whole, holed) = (skinned(""), skinned("int[] holeIndices = [1]"));
    assert_eq!([whole.len(), holed.len()], [15, 9]);
    assert_has_point(&holed, [0.5, 1.0, 0.125], 1e-5);
    for point in holed {
        assert_has_point(&whole, point, 1e-5);
    }
}
