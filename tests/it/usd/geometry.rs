//! Transforms, visibility, meshes, implicit shapes, point instancers, curves and points.

use super::*;

#[test]
fn operations_stack_about_a_pivot_and_angles_are_blended_before_they_become_a_matrix() {
    let folder = Folder::new();
    let prims = |reset: &str| {
        format!(
            "def Xform \"parent\" {{\n{}def Mesh \"a\" {{\n{TRIANGLE}point3f[] points = [(2, 0, 0), (0, 1, 0), (0, 0, 1)]\n\
             float3 xformOp:translate:pivot = (1, 0, 0)\n\
             float3 xformOp:rotateZXY.timeSamples = {{ 0: (0, 0, 0), 4: (360, 0, 360) }}\nhalf3 xformOp:scale = (2, 2, 2)\n\
             uniform token[] xformOpOrder = [{reset}\"xformOp:translate:pivot\", \"xformOp:rotateZXY\", \"xformOp:scale\", \
             \"!invert!xformOp:translate:pivot\"]\n}}\n}}",
            moved(10)
        )
    };
    // A quarter turn about Z takes the arm to Y, and one about X takes it on to Z.
    assert_near(vertices(&stage(&folder, &prims(""), &[]), 1)[0], [11.0, 0.0, 2.0], 1e-5);
    assert_near(vertices(&stage(&folder, &prims("\"!resetXformStack!\", "), &[]), 1)[0], [1.0, 0.0, 2.0], 1e-5);
}

#[test]
fn a_spline_is_played_and_one_that_cannot_be_is_refused_by_name() {
    let folder = Folder::new();
    let cube = |spline: &str| {
        format!(
            "def Cube \"a\" {{\ndouble xformOp:translateX = 99\ndouble xformOp:translateX.spline = {{ {spline} }}\n\
             uniform token[] xformOpOrder = [\"xformOp:translateX\"]\n}}"
        )
    };
    let knots = "0: 0; pre (0, 0); post curve (4, 0), 12: 32; pre (4, 0); post linear, 14: 30; post held, 16: 0,";
    let shot = stage(&folder, &cube(knots), &[]);
    assert_eq!([3, 6, 13, 15, 16].map(|frame| cubes(&shot, frame)[0]), [5.0, 16.0, 31.0, 30.0, 0.0]);
    layer(&folder, "shot.usda", "", &cube(&format!("loop: (0, 12, 0, 2, 0), {knots}")));
    folder.refuses("check shot.usda", &["/a.xformOp:translateX", "splines with inner loops"]);
}

#[test]
fn an_invisible_prim_hides_all_below_it() {
    let group = "def Xform \"g\" {\ntoken visibility.timeSamples = { 1: \"inherited\", 3: \"invisible\", 5: \"inherited\" }\n\
                 def Cube \"a\" {\ntoken visibility = \"inherited\"\n}\ndef Cube \"b\" {\ntoken visibility = \"invisible\"\n}\n}";
    let shot = stage(&Folder::new(), group, &[]);
    assert_eq!([1, 2, 3, 4, 5].map(|frame| cubes(&shot, frame).len()), [1, 1, 0, 0, 1]);
}

#[test]
fn points_are_blended_while_their_number_holds_and_a_block_takes_the_mesh_away() {
    let folder = Folder::new();
    let triangle = |z: i32| format!("(0, 0, {z}), (1, 0, {z}), (0, 1, {z})");
    let depths = |shot: &Shot, frame| vertices(shot, frame).iter().step_by(3).map(|point| point.z).collect::<Vec<_>>();
    let points = format!("0: [{}], 2: [{}], 4: [{}, {}]", triangle(0), triangle(4), triangle(5), triangle(6));
    let growing = format!(
        "def Mesh \"a\" {{\npoint3f[] points.timeSamples = {{ {points} }}\n\
         int[] faceVertexCounts.timeSamples = {{ 0: [3], 4: [3, 3] }}\n\
         int[] faceVertexIndices.timeSamples = {{ 0: [0, 1, 2], 4: [0, 1, 2, 3, 4, 5] }}\n}}"
    );
    let shot = stage(&folder, &growing, &[]);
    assert_eq!([1, 3, 4].map(|frame| depths(&shot, frame)), [vec![2.0], vec![4.0], vec![5.0, 6.0]]);

    let points = format!("0: [{}], 1: None, 2: [{}]", triangle(0), triangle(4));
    let shot =
        stage(&folder, &format!("def Mesh \"a\" {{\n{TRIANGLE}point3f[] points.timeSamples = {{ {points} }}\n}}"), &[]);
    assert_eq!([0, 1, 2].map(|frame| depths(&shot, frame)), [vec![0.0], vec![], vec![4.0]]);
}

#[test]
fn a_left_handed_face_turns_round_with_its_uvs_and_a_hole_is_left_out() {
    let folder = Folder::new();
    let mesh = "def Mesh \"a\" {\nuniform token orientation = \"leftHanded\"\nint[] holeIndices = [1]\n\
                int[] faceVertexCounts = [3, 3]\nint[] faceVertexIndices = [0, 1, 2, 2, 1, 3]\n\
                point3f[] points = [(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 1, 0)]\n\
                texCoord2f[] primvars:st = [(0.25, 0), (0, 0.5), (0, 0)] (interpolation = \"faceVarying\")\n\
                int[] primvars:st:indices = [2, 1, 0, 0, 0, 0]\n}";
    layer(&folder, "m.usda", METRES, mesh);
    folder.run("export m.usda -o m.obj");
    let lines = "v 0 0 0\nv 0 1 0\nv 1 0 0\nvt 0 0\nvt 0 0.5\nvt 0.25 0\nvn 0.000000 0.000000 1.000000\n";
    assert_contains(&folder.text("m.obj").replace("-0", "0"), &[lines, "f 1/1/1 3/3/3 2/2/2"]);
}

#[test]
fn implicit_shapes_have_their_sizes_along_their_axes() {
    let folder = Folder::new();
    for (kind, attributes, corner) in [
        ("Cube", "double size = 3", [1.5, 1.5, 1.5]),
        ("Sphere", "", [1.0, 1.0, 1.0]),
        ("Cylinder", "double height = 6", [1.0, 1.0, 3.0]),
        ("Cylinder_1", "double radiusTop = 2\nuniform token axis = \"Y\"", [2.0, 1.0, 2.0]),
        ("Cone", "double radius = 3\nuniform token axis = \"X\"", [1.0, 3.0, 3.0]),
        ("Capsule", "uniform token axis = \"Y\"", [0.5, 1.0, 0.5]),
        ("Plane", "double width = 4\nuniform token axis = \"Y\"", [2.0, 0.0, 1.0]),
        ("Plane", "double width = 4\nuniform token axis = \"X\"", [0.0, 1.0, 2.0]),
    ] {
        let [low, high] = bounds(&stage(&folder, &format!("def {kind} \"a\" {{\n{attributes}\n}}"), &[]), 1);
        assert_near(high, corner, 1e-5);
        assert_near(-low, corner, 1e-5);
    }
}

#[test]
fn a_point_instancer_follows_its_ids_its_masks_and_its_velocities() {
    let folder = Folder::new();
    let instancer = |attributes: &str| {
        format!(
            "def PointInstancer \"p\" (inactiveIds = [9]) {{\nrel prototypes = [</p/all/a>, </p/all/b>]\n\
             int[] protoIndices = [0, 1, 0]\nint64[] ids = [7, 8, 9]\nfloat3[] scales = [(1, 1, 1), (2, 2, 2), (1, 1, 1)]\n\
             point3f[] positions.timeSamples = {{ 0: [(0, 0, 0), (10, 0, 0), (20, 0, 0)], \
             4: [(4, 0, 0), (10, 0, 0), (20, 0, 0)] }}\n\
             {attributes}\nover \"all\" {{\ndef Cube \"a\" {{}}\ndef Cube \"b\" {{\n{}}}\n}}\n}}",
            moved(1)
        )
    };
    let masked = stage(&folder, &instancer("int64[] invisibleIds.timeSamples = { 0: [], 3: [8] }"), &[]);
    assert_eq!([2, 3].map(|frame| cubes(&masked, frame)), [vec![2.0, 12.0], vec![3.0]]);
    let velocities = "vector3f[] velocities.timeSamples = { 0: [(-24, 0, 0), (48, 0, 0), (0, 0, 0)] }";
    assert_eq!(cubes(&stage(&folder, &instancer(velocities), &[]), 2), [-2.0, 16.0]);
}

#[test]
fn curves_and_points_are_drawn_where_they_lie() {
    let prims = "def BasisCurves \"hair\" {\nint[] curveVertexCounts = [4]\n\
                 point3f[] points = [(-1, 0, 0), (-1, 2, 0), (1, 2, 0), (1, 0, 0)]\n}\n\
                 def Points \"dust\" {\npoint3f[] points.timeSamples = { 1: [(0, 0.5, 0)], 2: [(0, 1, 0), (0.5, 0.5, 0)] }\n}";
    let keys = ["output.size=320x180", "stage.floor=false", "stage.background=transparent", "camera.azimuth=0"];
    let folder = Folder::new();
    let shot = stage(&folder, prims, &keys);
    let covered = |frame: i32| {
        let picture = render(&shot, frame);
        let is_covered = |point: [f32; 3]| {
            let [x, y] = shot.frame(frame).unwrap().project(point).unwrap();
            [-1.0, 0.0, 1.0].into_iter().any(|step| pixel(&picture, [x, y + step])[3] > 0)
        };
        [[0.0, 1.5, 0.0], [0.0, 0.5, 0.0], [0.5, 0.5, 0.0]].map(is_covered)
    };
    assert_eq!([1, 2].map(covered), [[true, true, false], [true, false, true]]);
}

#[test]
fn the_example_lists_its_hurdle_once_and_hops_under_true_gravity() {
    let folder = Folder::new();
    let example = project("scenes/published.usda").display().to_string();
    let actor = folder.analyze(&format!("{example} --set actor.main.prim=Ball"));
    assert_eq!(folder.run(&format!("inspect {example}")).matches("/Hurdles/Hurdle").count(), 1);
    assert_eq!(list(&actor["flights"]).len(), 3);
    for flight in list(&actor["flights"]) {
        assert_within(number(&flight["gravity"]), 9.81, 0.02);
    }
}
