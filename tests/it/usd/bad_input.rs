//! Stages that are refused, and damage that must never cause a panic.

use super::*;

#[test]
fn a_layer_that_cannot_be_found_or_read_is_named_with_its_cause() {
    let folder = Folder::new();
    folder.write("cache.abc", "Ogawa");
    folder.write("pointer.usd", "version https://git-lfs.github.com/spec/v1\n");
    folder.write("cut.usda", "#usda 1.0\ndef Cube \"a\" {\ndouble size =");
    folder.write("cut.usdc", &BINARY[..100]);
    for (asset, cause) in [
        ("gone.usd", "cannot find"),
        ("studio://show/hero.usd", "resolver"),
        ("$SHOW/hero.usd", "resolver"),
        ("cache.abc", "plug-in"),
        ("pointer.usd", "Git LFS"),
        ("cut.usda", "cut short"),
        ("cut.usdc", "cut short"),
    ] {
        layer(&folder, "shot.usda", &format!("subLayers = [@{asset}@]"), "def Cube \"a\" {}");
        folder.refuses("check shot.usda", &[asset, cause]);
        for arc in ["references", "payload"] {
            layer(&folder, "shot.usda", "", &format!("def Cube \"a\" ({arc} = @{asset}@</a>) {{}}"));
            folder.refuses("check shot.usda", &[asset, cause]);
        }
    }
}

#[test]
fn a_missing_layer_is_no_fault_where_the_stage_does_not_use_it() {
    let prims = "def Cube \"a\" (variantSets = \"v\"\nvariants = { string v = \"here\" }) {\n\
                 variantSet \"v\" = {\n\"here\" {}\n\"away\" (payload = @gone.usd@) {}\n}\n}\n\
                 def \"b\" (active = false\npayload = @gone.usd@) {\ndef \"c\" (references = @gone.usd@) {}\n}";
    let folder = Folder::new();
    assert_eq!(warnings(&stage(&folder, prims, &["stage.floor_height=-1"])), "");
    folder.refuses("check shot.usda --set actor.main.variants.v=away", &["gone.usd"]);
}

#[test]
fn a_reference_that_finds_no_prim_warns() {
    let folder = Folder::new();
    layer(&folder, "asset.usda", "", "def Cube \"a\" {}");
    let shot = stage(&folder, "def Cube \"a\" (references = [@asset.usda@, @asset.usda@</b>]) {}", &[]);
    assert_contains(&warnings(&shot), &["asset.usda has no `defaultPrim`", "asset.usda has no prim `/b`"]);
}

#[test]
fn cycles_are_refused() {
    let folder = Folder::new();
    layer(&folder, "other.usda", "", "def \"a\" (references = @shot.usda@</a>) {}");
    let instancer = "def PointInstancer \"a\" {\nrel prototypes = </a>\nint[] protoIndices = [0]\npoint3f[] positions = [(0, 0, 0)]\n}";
    for (metadata, prims) in [
        ("subLayers = [@./shot.usda@]", "def Cube \"a\" {}"),
        ("", "def Cube \"a\" (references = @other.usda@</a>) {}"),
        ("", "def Cube \"a\" {\ndef \"b\" (references = </a>) {}\n}"),
        ("", "def Cube \"a\" (inherits = </b>) {}\nclass \"b\" (inherits = </a>) {}"),
        ("", "def Cube \"a\" {\ndef \"b\" (inherits = </a>) {}\n}"),
        ("", "def \"a\" (references = </b/c>) {}\ndef \"b\" (references = </a/c>) {}"),
        ("", instancer),
    ] {
        layer(&folder, "shot.usda", metadata, prims);
        folder.refuses("check shot.usda", &["shot.usda", "cycle"]);
    }
}

#[test]
fn instances_that_multiply_past_the_limit_are_refused() {
    let folder = Folder::new();
    let level = |level: usize| {
        let child =
            |index| format!("def \"c{index}\" (references = </level{}>\ninstanceable = true) {{}}\n", level + 1);
        format!("def \"level{level}\" {{\n{}}}\n", (0..10).map(child).collect::<String>())
    };
    layer(
        &folder,
        "shot.usda",
        "",
        &((0..12).map(level).collect::<String>() + "def \"level12\" {\ndef Cube \"a\" {}\n}"),
    );
    folder.refuses("check shot.usda", &["shot.usda", "over the limit"]);
}

#[test]
fn false_counts_and_numbers_are_refused_with_their_prim() {
    let folder = Folder::new();
    for (counts, indices, first_point, cause) in [
        ("2000000000", "0, 1, 2", "0", "2000000000 corners"),
        ("3", "0, 1, 7", "0", "point 7"),
        ("3", "0, 1, -1", "0", "point -1"),
        ("3", "0, 1, 2", "nan", "not a finite number"),
    ] {
        let mesh = format!(
            "def Mesh \"body\" {{\nint[] faceVertexCounts = [{counts}]\nint[] faceVertexIndices = [{indices}]\n\
             point3f[] points = [({first_point}, 0, 0), (1, 0, 0), (0, 1, 0)]\n}}"
        );
        layer(&folder, "shot.usda", "", &mesh);
        folder.refuses("check shot.usda", &["shot.usda", "`/body`", cause]);
    }
    layer(&folder, "shot.usda", "", "def Cube \"a\" {\ndouble size = big\n}");
    folder.refuses("check shot.usda", &["shot.usda:6", "expected a number"]);
}

#[test]
fn no_damaged_byte_causes_a_panic() {
    let folder = Folder::new();
    let text = std::fs::read_to_string(project("scenes/published.usda")).unwrap();
    let mut random = seeded(1);
    for whole in [BINARY.to_vec(), text.into_bytes()] {
        let mut refused = 0;
        for _ in 0..300 {
            let mut bytes = whole.clone();
            bytes[(random().abs() * (whole.len() - 1) as f32) as usize] = (random().abs() * 256.0) as u8;
            let mut scene = sweatbox::Scene::open(folder.write("shot.usd", bytes)).unwrap();
            scene.set("shot.frames", "1020").unwrap();
            match Shot::new(&scene).and_then(|shot| shot.frame(1020)) {
                Ok(frame) => assert!(frame.vertices("main").unwrap().iter().flatten().all(|number| number.is_finite())),
                Err(error) => {
                    assert_eq!(error.kind(), sweatbox::ErrorKind::Input, "{error}");
                    refused += 1;
                }
            }
        }
        assert!(refused > 50, "{refused}");
    }
}
