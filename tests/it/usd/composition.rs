//! Layers, arcs, variants, instances, rates and units.

use super::*;
use std::io::Write;

#[test]
fn a_layers_time_codes_are_scaled_to_the_rate_of_the_stage() {
    let folder = Folder::new();
    let cube = format!("def Cube \"a\" {{\n{}}}", sliding(&[[1001, 0], [1021, 20]]));
    layer(&folder, "anim.usda", "timeCodesPerSecond = 25", &cube);
    let reference = "def \"a\" (references = @anim.usda@</a>) {}";

    // The keys land at 960.96 and 980.16.
    let plain = stage(&folder, reference, &["shot.frames=960-981"]);
    assert_eq!(plain.rate().fps(), 24.0);
    assert_eq!([960, 961, 980, 981].map(|frame| cubes(&plain, frame)[0]), [0.0, 0.042, 19.833, 20.0]);

    let matched = shot(layer(&folder, "shot.usda", "metersPerUnit = 1\nframesPerSecond = 25", reference), &[]);
    assert_eq!((matched.frames().to_string(), matched.rate().fps()), ("1001-1021".into(), 25.0));
    assert_eq!(cubes(&matched, 1011), [10.0]);
}

#[test]
fn the_shot_has_the_stages_frames_where_time_codes_are_finer_than_frames() {
    let folder = Folder::new();
    let metadata =
        "metersPerUnit = 1\ntimeCodesPerSecond = 48\nframesPerSecond = 24\nstartTimeCode = 2\nendTimeCode = 10";
    let cube = format!("def Cube \"a\" {{\n{}}}", sliding(&[[0, 0], [20, 20]]));
    let shot = shot(layer(&folder, "shot.usda", metadata, &cube), &[]);
    assert_eq!((shot.frames().to_string(), shot.rate().fps()), ("1-5".into(), 24.0));
    assert_eq!(cubes(&shot, 3), [6.0]);
}

#[test]
fn a_reference_converts_neither_unit_nor_axis() {
    let folder = Folder::new();
    let cube = "def Cube \"a\" {\ndouble size = 1\ndouble3 xformOp:translate = (0, 0, 3)\n\
                uniform token[] xformOpOrder = [\"xformOp:translate\"]\n}";
    let asset = layer(&folder, "asset.usda", "metersPerUnit = 1\nupAxis = \"Z\"\ndefaultPrim = \"a\"", cube);
    assert_near(bounds(&shot(asset, &[]), 1)[1], [0.5, 3.5, 0.5], 1e-6);
    let root = layer(&folder, "shot.usda", "", "def \"a\" (references = @asset.usda@) {}");
    assert_near(bounds(&shot(root, &[]), 1)[1], [0.005, 0.005, 0.035], 1e-8);
}

#[test]
fn the_offsets_of_sublayers_references_and_payloads_add_up() {
    let folder = Folder::new();
    layer(&folder, "assets/anim.usda", "", &format!("def Cube \"a\" {{\n{}}}", sliding(&[[0, 0], [10, 10]])));
    layer(&folder, "assets/asset.usda", "", "def \"a\" (payload = @./anim.usda@</a> (offset = 1)) {}");
    layer(&folder, "layout.usda", "", "def \"a\" (references = @assets/asset.usda@</a> (scale = 2)) {}");
    let root = layer(&folder, "shot.usda", "metersPerUnit = 1\nsubLayers = [@layout.usda@ (offset = 1000)]", "");
    let shot = shot(root, &[]);
    assert_eq!(shot.frames().to_string(), "1002-1022");
    assert_eq!(cubes(&shot, 1009), [3.5]);
}

#[test]
fn a_reference_within_a_sublayer_takes_the_sublayers_offset_once() {
    let folder = Folder::new();
    let source = format!("class Cube \"b\" {{\n{}}}", sliding(&[[0, 0], [10, 10]]));
    layer(&folder, "anim.usda", "", &format!("{source}\ndef \"a\" (references = </b> (offset = 1)) {{}}"));
    let root = layer(&folder, "shot.usda", "metersPerUnit = 1\nsubLayers = [@anim.usda@ (offset = 10; scale = 2)]", "");
    assert_eq!(shot(root, &[]).frames().to_string(), "11-31");
}

#[test]
fn arcs_win_in_the_order_local_inherits_variants_references_payloads_specializes() {
    let folder = Folder::new();
    let arcs = [
        "inherits = </c1>",
        "variantSets = \"v\"\nvariants = { string v = \"on\" }",
        "references = </c3>",
        "payload = </c4>",
        "specializes = </c5>",
    ];
    let classes = [1, 3, 4, 5].map(|x| format!("class \"c{x}\" {{\n{}}}\n", moved(x))).concat();
    let variant = format!("variantSet \"v\" = {{\n\"on\" {{\n{}}}\n}}\n", moved(2));
    let place = |arcs: &[&str], own: &str| {
        let prims = format!("{classes}def Cube \"a\" (\n{}\n) {{\n{own}{variant}}}", arcs.join("\n"));
        cubes(&stage(&folder, &prims, &[]), 1)[0]
    };
    assert_eq!(place(&arcs, &moved(0)), 0.0);
    assert_eq!([0, 1, 2, 3, 4].map(|first| place(&arcs[first..], "")), [1.0, 2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn a_stronger_default_hides_weaker_samples_and_inactive_prims_and_overs_are_not_drawn() {
    let folder = Folder::new();
    let cube = |name: &str| format!("def Cube \"{name}\" {{\n{}}}\n", sliding(&[[1, 1], [9, 9]]));
    layer(&folder, "weak.usda", "", &["a", "b", "c", "d"].map(cube).concat());
    let overs = format!(
        "over \"a\" {{\n{}}}\nover \"b\" (active = false) {{}}\nover \"c\" {{\ndouble3 xformOp:translate = None\n}}\n\
         over Cube \"e\" {{}}\nclass Cube \"f\" {{}}",
        moved(20)
    );
    let root = layer(&folder, "shot.usda", "metersPerUnit = 1\nsubLayers = [@weak.usda@]", &overs);
    assert_eq!(cubes(&shot(root, &[]), 5), [20.0, 0.0, 5.0]);
}

#[test]
fn nested_instances_keep_all_their_prims_and_ignore_overs_inside_them() {
    let folder = Folder::new();
    let instance = |name: &str, source: &str, x: i32, inside: &str| {
        format!("def Xform \"{name}\" (instanceable = true\nreferences = </{source}>) {{\n{}{inside}}}\n", moved(x))
    };
    let prims = [
        "class \"leaf\" {\ndef Cube \"cube\" {}\n}\n".to_owned(),
        format!("class \"pair\" {{\n{}{}}}\n", instance("l", "leaf", 1, ""), instance("r", "leaf", 2, "")),
        instance("a", "pair", 10, &format!("over \"l\" {{\n{}}}\n", moved(5))),
        instance("b", "pair", 20, ""),
    ];
    assert_eq!(cubes(&stage(&folder, &prims.concat(), &[]), 1), [11.0, 12.0, 21.0, 22.0]);
    assert_eq!(cubes(&stage(&folder, &prims.concat(), &["actor.main.prim=/b/r"]), 1), [22.0]);
}

#[test]
fn variants_are_chosen_for_each_actor_and_listed_by_inspect() {
    let folder = Folder::new();
    let cube = |x: i32| format!("def Cube \"cube\" {{\n{}}}\n", moved(x));
    let asset = format!(
        "def Xform \"asset\" (variantSets = \"lod\"\nvariants = {{ string lod = \"low\" }}) {{\n\
         variantSet \"lod\" = {{\n\"low\" {{\n{}}}\n\
         \"high\" (variantSets = \"wear\"\nvariants = {{ string wear = \"new\" }}) {{\n\
         variantSet \"wear\" = {{\n\"new\" {{\n{}}}\n\"old\" {{\n{}}}\n}}\n}}\n}}\n}}",
        cube(1),
        cube(2),
        cube(3)
    );
    layer(&folder, "asset.usda", "defaultPrim = \"asset\"", &asset);
    let prims =
        ["a", "b"].map(|name| format!("def \"{name}\" (references = @asset.usda@\ninstanceable = true) {{}}\n"));
    let chosen = |keys: &[&str]| cubes(&stage(&folder, &prims.concat(), keys), 1);
    assert_eq!(chosen(&[]), [1.0, 1.0]);
    assert_eq!(chosen(&["actor.main.variants.lod=high"]), [2.0, 2.0]);
    assert_eq!(chosen(&["actor.main.variants={lod='high',wear='old'}", "actor.main.prim=b"]), [3.0]);
    folder.refuses("check shot.usda --set actor.main.variants.lod=hihg", &["did you mean `high`"]);
    folder.refuses("check shot.usda --set actor.main.variants.lods=high", &["variant set", "did you mean `lod`"]);
    folder.refuses("check shot.usda --set actor.main.prim=/a/cub", &["did you mean `/a/cube`"]);
    assert_contains(&folder.run("inspect shot.usda"), &["/b/cube", "lod = low", "of high, low"]);
}

/// A prim with the variant set `v`, whose choices `x` and `y` each hold a cube, at 1 and at 2.
fn with_variants(name: &str, metadata: &str, others: &str) -> String {
    let [x, y] = [1, 2].map(|x| format!("def \"part\" {{\ndef Cube \"cube\" {{\n{}}}\n}}\n", moved(x)));
    format!(
        "def \"{name}\" (variantSets = \"v\"\n{metadata}) {{\n{others}\n\
         variantSet \"v\" = {{\n\"x\" {{\n{x}}}\n\"y\" {{\n{y}}}\n}}\n}}\n"
    )
}

#[test]
fn a_variant_set_with_no_choice_adds_nothing_and_a_weaker_arc_may_make_the_choice() {
    let folder = Folder::new();
    let chooser = "def Cube \"still\" {}\nover \"chooser\" (variants = { string v = \"y\" }) {}\n";
    let shown = |metadata| cubes(&stage(&folder, &format!("{chooser}{}", with_variants("a", metadata, "")), &[]), 1);
    assert_eq!(shown(""), [0.0]);
    assert_eq!(shown("references = </chooser>"), [0.0, 2.0]);
}

#[test]
fn a_reference_within_an_asset_sees_the_variant_that_the_shot_chose() {
    let folder = Folder::new();
    let copy = "def \"copy\" (references = </a/part>\ninstanceable = true) {}";
    layer(&folder, "asset.usda", "", &with_variants("a", "variants = { string v = \"x\" }", copy));
    let prim = "def \"b\" (references = @asset.usda@</a>\nvariants = { string v = \"y\" }) {}";
    assert_eq!(cubes(&stage(&folder, prim, &[]), 1), [2.0, 2.0]);
}

#[test]
fn a_shot_overrides_an_assets_class_in_the_shots_own_time() {
    let folder = Folder::new();
    layer(
        &folder,
        "asset.usda",
        "",
        &format!("class \"c\" {{}}\ndef Cube \"a\" (inherits = </c>) {{\n{}}}", moved(99)),
    );
    let prims = format!(
        "class \"c\" {{\n{}}}\ndef \"a\" (references = @asset.usda@</a> (offset = 100)) {{}}",
        sliding(&[[0, 0], [10, 10]])
    );
    assert_eq!(cubes(&stage(&folder, &prims, &[]), 4), [4.0]);
}

#[test]
fn a_relocated_prim_takes_opinions_at_its_new_path_and_variables_fill_asset_paths() {
    let folder = Folder::new();
    layer(&folder, "v2.usda", "", &format!("def \"a\" {{\ndef Cube \"old\" {{\n{}}}\n}}", moved(1)));
    let metadata = "metersPerUnit = 1\nrelocates = { </a/old>: </a/new> }\nexpressionVariables = { string V = \"v2\" }";
    let prims = "def \"a\" (references = @`\"./${V}.usda\"`@</a>) {\nover \"new\" {\ndouble size = 4\n}\n}";
    let shot = shot(layer(&folder, "shot.usda", metadata, prims), &[]);
    assert_eq!((cubes(&shot, 1), bounds(&shot, 1)[1].x), (vec![1.0], 3.0));
    layer(&folder, "shot.usda", "", prims);
    folder.refuses("check shot.usda", &["shot.usda", "the variable `V`"]);
}

#[test]
fn a_group_gives_its_purpose_to_what_is_below_it() {
    let folder = Folder::new();
    let group = |(purpose, x): (&str, i32)| {
        format!(
            "def Xform \"{purpose}\" {{\nuniform token purpose = \"{purpose}\"\ndef Cube \"c\" {{\n{}}}\n}}\n",
            moved(x)
        )
    };
    let prims = [("default", 0), ("render", 1), ("proxy", 2), ("guide", 3)].map(group).concat();
    assert_eq!(cubes(&stage(&folder, &prims, &[]), 1), [0.0, 1.0]);
    assert_eq!(cubes(&stage(&folder, &prims, &["actor.main.purpose=proxy"]), 1), [0.0, 2.0]);
    assert_eq!(cubes(&stage(&folder, &prims, &["actor.main.purpose=render,guide"]), 1), [0.0, 1.0, 3.0]);
}

#[test]
fn text_binary_and_packaged_layers_give_the_same_shot() {
    let folder = Folder::new();
    let text = std::fs::read_to_string(project("scenes/published.usda")).unwrap();
    let mut package = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let root = "#usda 1.0\n(metersPerUnit = 1\nsubLayers = [@./inner/shot.usdc@])";
    for (name, bytes) in [("root.usda", root.into()), ("inner/shot.usdc", BINARY.to_vec())] {
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        package.start_file(name, stored).unwrap();
        package.write_all(&bytes).unwrap();
    }
    let wanted = vertices(&shot(project("scenes/published.usda"), &[]), 1020);
    for (name, bytes) in [
        ("a.usd", BINARY.to_vec()),
        ("b.USD", format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
        ("c.usdz", package.finish().unwrap().into_inner()),
    ] {
        assert_eq!(vertices(&shot(folder.write(name, bytes), &[]), 1020), wanted, "{name}");
    }
}

#[test]
fn old_type_names_and_short_numbers_are_read() {
    let mesh = "def Mesh \"a\" {\nuint[] faceVertexCounts = [3]\nPointIndex[] faceVertexIndices = [0, 1, 2,]\n\
                Vec3f[] points = [(0., 0, 0), (.5, 0, 0), # a comment\n(0, 1e0, -0)]\n}";
    assert_eq!(vertices(&stage(&Folder::new(), mesh, &[]), 1), [Vec3::ZERO, Vec3::X / 2.0, Vec3::Y]);
}
