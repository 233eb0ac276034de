//! FBX and MTL materials, and the search for their textures. Each test renders a card, and reads four stripes across it.

use crate::fbx::{METRES, array, file, object, properties};
use crate::gltf::{bake, slider};
use crate::pictures::png;
use crate::support::*;
use serde_json::json;
use std::path::Path;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];
const CLEAR: [u8; 4] = [255, 255, 255, 0];

fn plain(color: [u8; 4]) -> Vec<u8> {
    png(4, 4, |_, _| color)
}

fn halves(left: [u8; 4], right: [u8; 4]) -> Vec<u8> {
    png(16, 16, |x, _| if x < 8 { left } else { right })
}

/// What a render of a card shows.
struct Seen {
    stripes: [[u8; 4]; 4],
    warnings: String,
}

impl Seen {
    /// Names each stripe by a letter: red, green, blue, black (`k`), a grey (`w`) or nothing (`.`).
    fn colors(&self) -> String {
        let letter = |[red, green, blue, alpha]: [u8; 4]| match [red, green, blue].map(|value| value > 80) {
            _ if alpha == 0 => '.',
            [true, false, false] => 'r',
            [false, true, false] => 'g',
            [false, false, true] => 'b',
            [false, false, false] => 'k',
            [true, true, true] => 'w',
            _ => '?',
        };
        self.stripes.into_iter().map(letter).collect()
    }

    #[track_caller]
    fn is(&self, colors: &str) {
        assert_eq!((self.colors().as_str(), self.warnings.as_str()), (colors, ""));
    }

    #[track_caller]
    fn warns(&self, colors: &str, parts: &[&str]) {
        assert_eq!(self.colors(), colors, "{}", self.warnings);
        assert_contains(&self.warnings, parts);
    }

    #[track_caller]
    fn has_alpha(&self, alpha: u8) {
        assert!(self.stripes[0][3].abs_diff(alpha) <= 1, "{:?} does not have alpha {alpha}", self.stripes[0]);
    }
}

fn see_in(look: &str, model: &Path) -> Seen {
    let look = format!("stage.look={look}");
    let view = ["camera.position=0.5,0.5,2", "camera.target=0.5,0.5,0", "output.size=64x64", "stage.floor=false"];
    let shot = shot(model, &[&view[..], &["stage.background=transparent", &look]].concat());
    let picture = render(&shot, 1);
    let height = (0..64).filter(|&y| pixel(&picture, [20.0, y as f32])[3] > 0).count();
    // The card is square. One whose left is clear is taken to fill the picture.
    let width = if height == 0 { 64.0 } else { height as f32 };
    let stripes = [-3.0, -1.0, 1.0, 3.0].map(|eighths| pixel(&picture, [32.0 + width * eighths / 8.0, 32.0]));
    Seen { stripes, warnings: warnings(&shot) }
}

/// An FBX square of 1 m, made of a left and a right face.
#[derive(Default)]
struct Card<'a> {
    material: &'a [(&'a str, &'a str)],
    /// Each texture's input and path.
    textures: &'a [(&'a str, &'a str)],
    /// The lower left corners of the UV tiles of the two faces. Without them, the card spans the first tile.
    tiles: Option<[[f32; 2]; 2]>,
    /// The vertex colours of the two faces.
    paint: Option<[[f32; 4]; 2]>,
    objects: &'a [String],
    links: &'a [&'a str],
}

impl Card<'_> {
    fn geometry(&self) -> String {
        let layer = |kind: &str, values: String| {
            let mapping = "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"\n";
            format!("LayerElement{kind}: 0 {{\n{mapping}{values}}}\n")
        };
        let face = |[u, v]: [f32; 2], width: f32| [u, v, u + width, v, u + width, v + 1.0, u, v + 1.0];
        let uvs = match self.tiles {
            Some(tiles) => tiles.map(|corner| face(corner, 1.0)),
            None => [face([0.0, 0.0], 0.5), face([0.5, 0.0], 0.5)],
        };
        let corners = [[0.0, 0.0], [0.5, 0.0], [0.5, 1.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
        let mut body = array("Vertices", corners.map(|[x, y]| [x, y, 0.0]).concat());
        body += &array("PolygonVertexIndex", [0, 1, 2, -4, 1, 4, 5, -3]);
        body += &layer("UV", array("UV", uvs.concat()));
        if let Some(colors) = self.paint {
            body += &layer("Color", array("Colors", colors.map(|color| color.repeat(4)).concat()));
        }
        object("Geometry", 1, "", "Mesh", &body)
    }

    fn write(&self, folder: &Folder) -> std::path::PathBuf {
        let material = format!("ShadingModel: \"phong\"\n{}", properties(self.material));
        let mut objects =
            vec![self.geometry(), object("Model", 2, "card", "Mesh", ""), object("Material", 3, "skin", "", &material)];
        let mut links = ["2,0", "1,2", "3,2"].map(str::to_owned).to_vec();
        for (id, (input, path)) in (10..).zip(self.textures) {
            objects.push(object("Texture", id, input, "", &format!("RelativeFilename: \"{path}\"\n")));
            links.push(format!("{id},3,\"{input}\""));
        }
        objects.extend_from_slice(self.objects);
        let links: Vec<_> = links.iter().map(String::as_str).chain(self.links.iter().copied()).collect();
        folder.write("card.fbx", file(&METRES, &objects, &links))
    }

    fn see(&self, folder: &Folder) -> Seen {
        see_in("shaded", &self.write(folder))
    }
}

fn with_texture(folder: &Folder, path: &str) -> Seen {
    Card { textures: &[("DiffuseColor", path)], ..Card::default() }.see(folder)
}

const CARD_OBJ: &str = "mtllib card.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl skin\nf 1/1 2/2 3/3 4/4\n";

fn with_mtl(folder: &Folder, statements: &str) -> Seen {
    folder.write("card.mtl", format!("newmtl skin\n{statements}\n"));
    see_in("shaded", &folder.write("card.obj", CARD_OBJ))
}

#[test]
fn an_opacity_map_cuts_holes_by_its_alpha_or_else_its_brightness() {
    let folder = Folder::new();
    folder.write("red.png", plain(RED));
    folder.write("grey.png", halves(WHITE, BLACK));
    folder.write("alpha.png", halves(BLACK, CLEAR));
    folder.write("hair.png", halves(RED, CLEAR));
    for (color, opacity, stripes) in [
        ("red.png", "grey.png", "rr.."),
        ("red.png", "alpha.png", "rr.."),
        ("hair.png", "hair.png", "rr.."),
        ("red.png", "red.png", "rrrr"),
    ] {
        for input in ["TransparentColor", "TransparencyFactor"] {
            Card { textures: &[("DiffuseColor", color), (input, opacity)], ..Card::default() }.see(&folder).is(stripes);
        }
        with_mtl(&folder, &format!("map_Kd {color}\nmap_d {opacity}")).is(stripes);
    }
    with_mtl(&folder, "Kd 0 0 1\nmap_d grey.png").is("bb..");
    with_mtl(&folder, "Kd 0 0 1\nmap_d -imfchan r red.png").is("bbbb");
    with_mtl(&folder, "Kd 0 0 1\nd 0.5\nmap_d grey.png").has_alpha(128);
    with_mtl(&folder, "map_Kd hair.png").is("rrww");
    with_mtl(&folder, "map_Kd red.png\nmap_d gone.png").warns("rrrr", &["`gone.png`", "does not exist"]);
    with_mtl(&folder, "map_Kd -s 2 2 red.png\nmap_d grey.png").warns("r.r.", &["`grey.png` is placed like"]);
}

#[test]
fn transparency_is_read_as_each_exporter_writes_it() {
    let folder = Folder::new();
    let cases: [(&[(&str, &str)], u8); 8] = [
        (&[("TransparentColor", "1,1,1"), ("TransparencyFactor", "0.75")], 64),
        (&[("TransparentColor", "0.75,0.75,0.75"), ("TransparencyFactor", "1")], 64),
        (&[("TransparencyFactor", "0.75")], 64),
        (&[("TransparencyFactor", "1")], 255),
        (&[("TransparentColor", "0,0,0"), ("TransparencyFactor", "1")], 255),
        (&[("TransparentColor", "1,1,1"), ("Opacity", "0.25")], 64),
        (&[("TransparentColor", "1,1,1"), ("TransparencyFactor", "1"), ("Opacity", "1")], 255),
        (&[("TransparentColor", "0,0,0"), ("TransparencyFactor", "1"), ("Opacity", "0")], 255),
    ];
    for (material, alpha) in cases {
        Card { material, ..Card::default() }.see(&folder).has_alpha(alpha);
    }
    for (statements, alpha) in [("d 0.25", 64), ("Tr 0.75", 64), ("d 1\nTr 1", 255), ("d 0\nTr 0", 255)] {
        with_mtl(&folder, statements).has_alpha(alpha);
    }
}

#[test]
fn a_clear_material_is_not_seen_unless_the_whole_model_would_vanish() {
    let folder = Folder::new();
    with_mtl(&folder, "Kd 1 0 0\nd 0").warns("rrrr", &["opacity of 0"]);
    folder.write("card.mtl", "newmtl skin\nKd 1 0 0\nnewmtl cornea\nKd 0 1 0\nd 0\n");
    let cover = "v 0 0 0.1\nv 1 0 0.1\nv 1 1 0.1\nv 0 1 0.1\nusemtl cornea\nf 5 6 7 8\n";
    see_in("shaded", &folder.write("card.obj", [CARD_OBJ, cover].concat())).is("rrrr");
}

#[test]
fn udim_tiles_are_found_by_a_number_or_a_token() {
    for (stored, names) in [
        ("skin.1001.png", ["skin.1001.png", "skin.1012.png"]),
        ("skin.1012.png", ["skin.1001.png", "skin.1012.png"]),
        ("D:/1001/v1002_1001_2k.png", ["textures/v1002_1001_2k.png", "textures/v1002_1012_2k.png"]),
        ("skin.<UDIM>.png", ["skin.1001.png", "skin.1012.png"]),
        ("skin_<udim>.png", ["skin_1001.png", "SKIN_1012.PNG"]),
        ("skin.%(UDIM)d.png", ["skin.1001.png", "skin.1012.png"]),
        ("skin.<UVTILE>.png", ["skin.u1_v1.png", "skin.u2_v2.png"]),
        ("skin.u<U>_v<V>.png", ["skin.u1_v1.png", "skin.u2_v2.png"]),
        ("skin.u<u>_v<v>.png", ["skin.u0_v0.png", "skin.u1_v1.png"]),
    ] {
        let folder = Folder::new();
        folder.write(names[0], plain(RED));
        folder.write(names[1], halves(GREEN, BLUE));
        let tiles = Some([[0.0, 0.0], [1.0, 1.0]]);
        Card { textures: &[("DiffuseColor", stored)], tiles, ..Card::default() }.see(&folder).is("rrgb");
    }
}

#[test]
fn a_scene_may_give_a_mesh_udim_tiles() {
    let folder = Folder::new();
    Card { tiles: Some([[0.0, 0.0], [1.0, 0.0]]), ..Card::default() }.write(&folder);
    let scene = folder.write("a.toml", "[actor.main]\nmodel = 'card.fbx'\nmaterials = { card = 'skin.<UDIM>.png' }\n");
    folder.refuses("check a.toml", &["a.toml:3", "none of the UDIM tiles exists"]);
    folder.write("skin.1001.png", plain(RED));
    folder.write("skin.1002.png", plain(GREEN));
    see_in("shaded", &scene).is("rrgg");
}

#[test]
fn a_missing_tile_warns_and_a_lone_number_is_an_ordinary_name() {
    let folder = Folder::new();
    folder.write("skin.1001.png", plain(RED));
    let tiles = Some([[0.0, 0.0], [1.0, 0.0]]);
    let tiled = |textures| Card { textures, tiles, ..Card::default() }.see(&folder);
    tiled(&[("DiffuseColor", "skin.1001.png")]).is("rrrr");
    tiled(&[("DiffuseColor", "skin.<UDIM>.png")]).warns("rrkk", &["no UDIM tile: `1002`"]);
    tiled(&[("DiffuseColor", "gone.<UDIM>.png")]).warns("wwww", &["`gone.<UDIM>.png`", "does not exist"]);
    folder.write("skin.1002.png", plain(GREEN));
    with_texture(&folder, "skin.1002.png").is("gggg");
    folder.write("cut.1001.png", plain(WHITE));
    folder.write("cut.1002.png", halves(WHITE, BLACK));
    tiled(&[("DiffuseColor", "skin.1001.png"), ("TransparentColor", "cut.1001.png")]).is("rrg.");
    folder.refuses("render card.fbx -o cut.1002.png", &["a file that the scene reads"]);
}

#[test]
fn vertex_colours_replace_a_materials_colour_only_where_they_are_painted() {
    let folder = Folder::new();
    let painted = |paint| Card { material: &[("DiffuseColor", "1,0,0")], paint, ..Card::default() }.see(&folder);
    let [white, black, blue] = [WHITE, BLACK, BLUE].map(|color| color.map(|byte| f32::from(byte) / 255.0));
    assert_eq!(painted(Some([white, white])).stripes, painted(None).stripes);
    painted(Some([black, black])).is("rrrr");
    painted(Some([white, black])).is("rrkk");
    painted(Some([white, blue])).is("wwbb");
    folder.write("green.png", plain(GREEN));
    let textured = Card { textures: &[("DiffuseColor", "green.png")], paint: Some([white, blue]), ..Card::default() };
    textured.see(&folder).warns("gggg", &["vertex colours are not shown"]);
}

#[test]
fn an_objs_vertex_colours_look_like_a_texture_of_the_same_srgb_colour() {
    let folder = Folder::new();
    folder.write("brown.png", plain([128, 64, 32, 255]));
    let wanted = with_mtl(&folder, "map_Kd brown.png").stripes[0];
    for color in ["0.502 0.251 0.1255", "128 64 32"] {
        let vertices = ["0 0", "1 0", "1 1", "0 1"].map(|corner| format!("v {corner} 0 {color}\n"));
        let found = see_in("shaded", &folder.write("scan.obj", vertices.concat() + "f 1 2 3 4\n")).stripes[0];
        assert!(found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 1), "{found:?} is not {wanted:?}");
    }
}

#[test]
fn mtl_maps_take_options_quotes_and_any_letter_case() {
    let folder = Folder::new();
    for name in ["t.png", "my skin.png", "take #2.png", "2 skins.png"] {
        folder.write(name, halves(RED, GREEN));
    }
    for (statement, stripes) in [
        ("map_Kd -s 2 1 1 t.png", "rgrg"),
        ("map_Kd -s 2 my skin.png", "rgrg"),
        ("map_Kd my skin.png -s 2 1", "rgrg"),
        ("map_Kd -o -0.5 0 0 -blendu off -bm 1 t.png", "ggrr"),
        ("map_Kd -clamp on -s 2 1 1 2 skins.png", "rggg"),
        ("map_Kd -mm 1 0 t.png", "wwww"),
        ("map_Kd \"my skin.png\"", "rrgg"),
        ("MAP_KD\t-S 2 1 \\\n 'my skin.png' # the face", "rgrg"),
        ("map_kd t.png # the face", "rrgg"),
        ("map_Kd take #2.png", "rrgg"),
        ("map_Kd C:\\show\\My Skin.PNG", "rrgg"),
        ("KD 0,0 0,0 1,0 # blue\nmap_Kd", "bbbb"),
    ] {
        with_mtl(&folder, statement).is(stripes);
    }
    with_mtl(&folder, "Kd 1 0 0\nKd spectral sky.rfl").warns("rrrr", &["card.mtl:3", "`Kd spectral sky.rfl`"]);
}

#[test]
fn an_obj_finds_its_materials_however_they_are_named() {
    let folder = Folder::new();
    folder.write("my looks/a.mtl", "NEWMTL \"Skin\"\nmap_Kd paint/t.png\n");
    folder.write("my looks/paint/t.png", plain(RED));
    let see = |text: String| see_in("shaded", &folder.write("card.obj", text));
    let quoted = CARD_OBJ.replace("card.mtl", "\"my looks/a.mtl\"");
    see(quoted.clone()).is("rrrr");
    see(quoted.to_uppercase()).is("rrrr");
    see(quoted.replace("a.mtl\"", "a.mtl\" gone.mtl")).warns("rrrr", &["`gone.mtl` does not exist"]);
    see(quoted.replace("skin", "cloth")).warns("wwww", &["no material file defines", "`cloth`"]);
    see(quoted.replace("f 1/1 2/2 3/3 4/4", "f 1 2 3 4")).warns("wwww", &["no UVs"]);
    see(quoted.clone() + "vn 0 0 1\nf 1//1 1//1 2//1\n").warns("rrrr", &["only some faces have normals"]);
    see(quoted + "cstype bspline\n").warns("rrrr", &["`cstype`"]);
}

#[test]
fn a_picture_of_the_same_stem_stands_in_for_a_missing_or_unreadable_file() {
    let folder = Folder::new();
    folder.write("textures/skin.png", plain(RED));
    for stored in ["skin.psd", "D:/show/skin.tx", "skin.png.tx", "skin.tga"] {
        with_texture(&folder, stored).warns("rrrr", &["stand in", "`skin.png`"]);
    }
    folder.write("skin.psd", "8BPS");
    with_texture(&folder, "skin.psd").warns("rrrr", &["`skin.png`"]);
    folder.write("skin.tga", plain(GREEN));
    with_texture(&folder, "skin.tga").is("gggg");
    folder.write("alone.tx", plain(BLUE));
    with_texture(&folder, "alone.tx").is("bbbb");
}

#[test]
fn accents_match_however_they_are_composed() {
    let [composed, apart] = ["Été/peau_é.png", "E\u{301}te\u{301}/PEAU_E\u{301}.png"];
    for (stored, on_disk) in [(composed, apart), (apart, composed)] {
        let folder = Folder::new();
        folder.write(on_disk, plain(RED));
        with_texture(&folder, stored).is("rrrr");
    }
}

#[test]
fn the_pbr_look_reads_emission_and_roughness_maps() {
    let folder = Folder::new();
    folder.write("glow.png", halves(RED, GREEN));
    let glowing = |path| {
        let material = &[("DiffuseColor", "0,0,0"), ("EmissiveFactor", "1")];
        see_in("pbr", &Card { material, textures: &[("EmissiveColor", path)], ..Card::default() }.write(&folder))
    };
    glowing("glow.png").is("rrgg");
    glowing("gone.png").warns("kkkk", &["`gone.png`"]);
    folder.write("white.png", plain(WHITE));
    folder.write("fifth.png", plain([51, 51, 51, 255]));
    let [by_maps, by_values, by_default] =
        ["map_Pm white.png\nmap_Pr fifth.png", "Pm 1\nPr 0.2", ""].map(|statements| {
            with_mtl(&folder, statements);
            see_in("pbr", &folder.path("card.obj")).stripes
        });
    assert_eq!(by_maps, by_values);
    assert_ne!(by_maps, by_default);
}

#[test]
fn what_changes_the_look_and_is_not_read_is_named() {
    let folder = Folder::new();
    folder.write("red.png", plain(RED));
    let textures = &[("DiffuseColor", "red.png"), ("Bump", "bump.png"), ("DisplacementColor", "height.png")];
    let keys = array("KeyTime", [0, 1000]) + &array("KeyValueFloat", [0, 1]);
    let flags = array("KeyAttrFlags", [2]) + &array("KeyAttrDataFloat", [0; 4]) + &array("KeyAttrRefCount", [2]);
    let objects = &[
        object("NodeAttribute", 20, "", "Light", ""),
        object("AnimationStack", 24, "Take 001", "", ""),
        object("AnimationLayer", 21, "base", "", ""),
        object("AnimationCurveNode", 22, "fade", "", &properties(&[("d|X", "0")])),
        object("AnimationCurve", 23, "", "", &(keys + &flags)),
    ];
    let links = &["21,24", "22,21", "22,3,\"TransparencyFactor\"", "23,22,\"d|X\""];
    let named = ["not read: `Bump`, `DisplacementColor`", "lights are ignored", "`skin.TransparencyFactor`"];
    Card { textures, objects, links, ..Card::default() }.see(&folder).warns("rrrr", &named);
    with_mtl(&folder, "map_Kd red.png\nmap_Ka red.png\nKs 1 1 1\nNs 9\nillum 2\nPc 0").is("rrrr");
    with_mtl(&folder, "Kd 1 0 0\nbump a.png -bm 2\nmap_Ks b.png\nPc 1").warns("rrrr", &["`Pc`, `bump`, `map_Ks`"]);
}

#[test]
fn gltf_warnings_name_only_what_is_ignored() {
    let mut gltf = slider();
    gltf.json["asset"]["minVersion"] = "2.0".into();
    gltf.json["extensionsUsed"] = json!(["KHR_materials_emissive_strength", "KHR_xmp_json_ld"]);
    assert_eq!(warnings(&bake(&gltf, &[])), "");
    gltf.json["extensionsUsed"] = json!(["KHR_materials_emissive_strength", "KHR_materials_sheen"]);
    let on_set = |set: u32| json!({ "index": 0, "texCoord": set });
    gltf.push("textures", json!({}));
    gltf.push(
        "materials",
        json!({
            "normalTexture": on_set(0),
            "occlusionTexture": on_set(1),
            "emissiveTexture": on_set(2),
            "extensions": { "KHR_materials_pbrSpecularGlossiness": { "specularGlossinessTexture": on_set(0) } },
        }),
    );
    let uvs = gltf.floats(&[[0.0; 2]; 3]);
    gltf.json["meshes"][0]["primitives"][0]["targets"] = json!([{ "TEXCOORD_0": uvs }]);
    let named = ["ignored: `KHR_materials_sheen`\n", "third UV set", "`specularGlossinessTexture`", "`TEXCOORD_0`"];
    assert_contains(&warnings(&bake(&gltf, &[])), &named);
}
