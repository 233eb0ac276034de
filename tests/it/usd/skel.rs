//! UsdSkel: skins, blend shapes, and the tools that need joints.

use super::*;

fn matrix(x: i32) -> String {
    format!("((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), ({x}, 0, 0, 1))")
}

/// An arm along X with its elbow at 1 and its wrist at 2. From frame 0 to 4 the elbow turns a quarter about Z, and the
/// blend shape `bulge` goes from 0 to 1. Its triangle has points at the shoulder, beside the elbow and at the wrist.
pub fn arm(skeleton: &str, mesh: &str) -> String {
    let [zero, one, two] = [0, 1, 2].map(matrix);
    format!(
        "def SkelRoot \"arm\" {{\nrel skel:skeleton = </arm/skeleton>\nrel skel:animationSource = </arm/motion>\n\
         def Mesh \"skin\" {{\n{TRIANGLE}point3f[] points = [(0, 0, 0), (1, -1, 0), (2, 0, 0)]\n{mesh}\n}}\n\
         def Skeleton \"skeleton\" {{\nuniform token[] joints = [\"shoulder\", \"shoulder/elbow\", \"shoulder/elbow/wrist\"]\n\
         uniform matrix4d[] bindTransforms = [{zero}, {one}, {two}]\n\
         uniform matrix4d[] restTransforms = [{zero}, {one}, {one}]\n{skeleton}\n}}\n\
         def SkelAnimation \"motion\" {{\nuniform token[] joints = [\"shoulder/elbow\"]\n\
         float3[] translations = [(1, 0, 0)]\nhalf3[] scales = [(1, 1, 1)]\n\
         quatf[] rotations.timeSamples = {{ 0: [(1, 0, 0, 0)], 4: [(0.70710678, 0, 0, 0.70710678)] }}\n\
         uniform token[] blendShapes = [\"other\", \"bulge\"]\n\
         float[] blendShapeWeights.timeSamples = {{ 0: [1, 0], 4: [1, 1] }}\n}}\n}}"
    )
}

pub const WEIGHTS: &str = "int[] primvars:skel:jointIndices = [0, 0, 0, 1, 1, 0] (interpolation = \"vertex\"\nelementSize = 2)\n\
                       float[] primvars:skel:jointWeights = [1, 0, 0.5, 0.5, 1, 0] (interpolation = \"vertex\"\nelementSize = 2)\n";

#[test]
fn the_files_skinning_method_is_used_unless_the_scene_names_one() {
    let folder = Folder::new();
    let dual = arm("", &format!("{WEIGHTS}uniform token primvars:skel:skinningMethod = \"dualQuaternion\""));
    let at_elbow = |prims: &str, keys: &[&str]| vertices(&stage(&folder, prims, keys), 4)[1];
    let half = std::f32::consts::FRAC_1_SQRT_2;
    assert_near(at_elbow(&arm("", WEIGHTS), &[]), [1.5, -0.5, 0.0], 1e-5);
    assert_near(at_elbow(&dual, &[]), [1.0 + half, -half, 0.0], 1e-5);
    assert_near(at_elbow(&dual, &["actor.main.skinning=lbs"]), [1.5, -0.5, 0.0], 1e-5);
}

#[test]
fn a_rigid_binding_uses_its_own_joint_order_and_bind_transform_and_not_the_meshs_transform() {
    let mesh = format!(
        "uniform token[] skel:joints = [\"shoulder/elbow\"]\nint[] primvars:skel:jointIndices = [0]\n\
         float[] primvars:skel:jointWeights = [1]\nmatrix4d primvars:skel:geomBindTransform = {}\n{}",
        matrix(3),
        moved(100)
    );
    assert_near(vertices(&stage(&Folder::new(), &arm(&moved(10), &mesh), &[]), 4)[0], [11.0, 2.0, 0.0], 1e-5);
}

#[test]
fn a_blend_shape_passes_through_its_in_between() {
    let mesh = "uniform token[] skel:blendShapes = [\"bulge\"]\nrel skel:blendShapeTargets = </arm/skin/shape>\n\
                def BlendShape \"shape\" {\nuniform int[] pointIndices = [2]\nuniform vector3f[] offsets = [(0, 0, 4)]\n\
                uniform vector3f[] inbetweens:half = [(0, 2, 0)] (weight = 0.5)\n}";
    let shot = stage(&Folder::new(), &arm("", mesh), &[]);
    for (frame, wanted) in [(1, [2.0, 1.0, 0.0]), (2, [2.0, 2.0, 0.0]), (3, [2.0, 1.0, 2.0]), (4, [2.0, 0.0, 4.0])] {
        assert_near(vertices(&shot, frame)[2], wanted, 1e-5);
    }
}

#[test]
fn each_instance_of_a_character_plays_at_its_own_time() {
    let folder = Folder::new();
    layer(&folder, "arm.usda", "defaultPrim = \"arm\"", &arm("", WEIGHTS));
    let instance = |(name, offset)| {
        format!("def \"{name}\" (references = @arm.usda@ (offset = {offset})\ninstanceable = true) {{}}\n")
    };
    let shot = stage(&folder, &[("a", 0), ("b", 4), ("c", 0)].map(instance).concat(), &[]);
    for (instance, wanted) in [[1.0, 1.0, 0.0], [2.0, 0.0, 0.0], [1.0, 1.0, 0.0]].into_iter().enumerate() {
        assert_near(vertices(&shot, 4)[3 * instance + 2], wanted, 1e-5);
    }
}

#[test]
fn a_skin_with_animated_colours_still_follows_its_joints() {
    let colors = "color3f[] primvars:displayColor.timeSamples = { 0: [(1, 0, 0)], 4: [(0, 1, 0)] }";
    let folder = Folder::new();
    let shot = stage(&folder, &arm("", &format!("{WEIGHTS}{colors}")), &[]);
    assert_near(vertices(&shot, 4)[2], [1.0, 1.0, 0.0], 1e-5);
    assert_contains(&warnings(&shot), &["`/arm/skin`", "keep their first values"]);
}

#[test]
fn hair_guides_follow_their_joints() {
    let hair = arm("", &format!("{WEIGHTS}int[] curveVertexCounts = [3]")).replace("def Mesh", "def BasisCurves");
    let keys = ["output.size=64x36", "camera.position=1,0,8", "camera.target=1,0,0", "stage.floor=false"];
    let shot = stage(&Folder::new(), &hair, &keys);
    assert_eq!(warnings(&shot), "");
    assert_ne!(render(&shot, 0), render(&shot, 4));
}

#[test]
fn joints_go_by_the_names_that_the_skeleton_gives() {
    let names = "uniform token[] jointNames = [\"upperarm\", \"lowerarm\", \"hand\"]";
    assert_near(joint(&stage(&Folder::new(), &arm(names, WEIGHTS), &[]), 4, "hand"), [1.0, 1.0, 0.0], 1e-5);
}

#[test]
fn ik_compare_and_a_clip_from_another_stage_work_on_a_skeleton() {
    let folder = Folder::new();
    let keys = ["actor.main.ik.a={joint='wrist',from='shoulder',target=[0,1.5,0]}"];
    assert_near(joint(&stage(&folder, &arm("", WEIGHTS), &keys), 4, "wrist"), [0.0, 1.5, 0.0], 1e-3);
    folder.run("compare shot.usda --size 64x36 --frames 4 -o a.#.png");

    let other = layer(&folder, "other.usda", METRES, &arm("", WEIGHTS).replace("0, 0.70710678)", "0, -0.70710678)"));
    let retargeted = stage(&folder, &arm("", WEIGHTS), &[&format!("actor.main.clip.file={}", other.display())]);
    assert_near(joint(&retargeted, 4, "wrist"), [1.0, -1.0, 0.0], 1e-4);
}
