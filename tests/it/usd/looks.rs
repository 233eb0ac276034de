//! Display colours, material bindings and `UsdPreviewSurface`.

use super::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Writes a picture whose quarters have these colours, starting with its top row.
pub fn write_picture(folder: &Folder, name: &str, quarters: [[u8; 4]; 4]) {
    let picture = image::RgbaImage::from_fn(16, 16, |x, y| image::Rgba(quarters[(y / 8 * 2 + x / 8) as usize]));
    picture.save(folder.path(name)).unwrap();
}

/// Two unit squares side by side, facing +Z.
fn wall(attributes: &str) -> String {
    format!(
        "def Mesh \"wall\" {{\nint[] faceVertexCounts = [4, 4]\nint[] faceVertexIndices = [0, 1, 4, 3, 1, 2, 5, 4]\n\
         point3f[] points = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (0, 1, 0), (1, 1, 0), (2, 1, 0)]\n{attributes}\n}}\n"
    )
}

fn material(name: &str, inputs: &str, shaders: &str) -> String {
    format!(
        "def Material \"{name}\" {{\ntoken outputs:surface.connect = </{name}/surface.outputs:surface>\n\
         def Shader \"surface\" {{\nuniform token info:id = \"UsdPreviewSurface\"\n{inputs}\n}}\n{shaders}}}\n"
    )
}

/// A wall whose U runs from 0 to `width`. `inputs` are more inputs of its surface.
pub fn textured_wall(file: &str, inputs: &str, width: i32) -> String {
    let shaders = format!(
        "asset inputs:picture = @{file}@\n\
         def Shader \"map\" {{\nuniform token info:id = \"UsdUVTexture\"\nasset inputs:file.connect = </m.inputs:picture>\n\
         float2 inputs:st.connect = </m/uv.outputs:result>\nfloat4 inputs:fallback = (0, 1, 0, 1)\n}}\n\
         def Shader \"uv\" {{\nuniform token info:id = \"UsdPrimvarReader_float2\"\nstring inputs:varname = \"paint\"\n}}\n"
    );
    let middle = width as f32 / 2.0;
    let uvs = format!(
        "rel material:binding = </m>\ntexCoord2f[] primvars:st = [(0, 0)]\ntexCoord2f[] primvars:paint = \
         [(0, 0), ({middle}, 0), ({width}, 0), (0, 1), ({middle}, 1), ({width}, 1)] (interpolation = \"vertex\")"
    );
    let inputs = format!("color3f inputs:diffuseColor.connect = </m/map.outputs:rgb>\n{inputs}");
    wall(&uvs) + &material("m", &inputs, &shaders)
}

/// The strongest of `r`, `g` and `b` in each quarter of the wall, starting with its top row. A hole gives `-`.
fn quarters(folder: &Folder, prims: &str) -> String {
    let keys = ["output.size=96x54", "stage.floor=false", "stage.background=transparent", "camera.azimuth=0"];
    let shot = stage(folder, prims, &keys);
    let (frame, picture) = (shot.frame(1).unwrap(), render(&shot, 1));
    let letter = |[x, y]: [f32; 2]| {
        let color = pixel(&picture, frame.project([x, y, 0.0]).unwrap());
        let strongest = (0..3).max_by_key(|&channel| color[channel]).unwrap();
        if color[3] < 128 { '-' } else { ['r', 'g', 'b'][strongest] }
    };
    [[0.3, 0.75], [1.7, 0.75], [0.3, 0.25], [1.7, 0.25]].map(letter).iter().collect()
}

#[test]
fn display_colours_take_every_interpolation() {
    let folder = Folder::new();
    for (interpolation, indices, wanted) in [
        ("constant", "1", "gggg"),
        ("uniform", "2, 0", "brbr"),
        ("vertex", "0, 0, 0, 1, 1, 1", "ggrr"),
        ("varying", "0, 1, 2, 0, 1, 2", "rbrb"),
        ("faceVarying", "0, 0, 1, 1, 2, 2, 0, 0", "grrb"),
    ] {
        let colors = format!(
            "color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0), (0, 0, 1)] (interpolation = \"{interpolation}\")\n\
             int[] primvars:displayColor:indices = [{indices}]"
        );
        assert_eq!(quarters(&folder, &wall(&colors)), wanted, "{interpolation}");
    }
    let inherited = format!("def Xform \"g\" {{\ncolor3f[] primvars:displayColor = [(0, 1, 0)]\n{}}}", wall(""));
    assert_eq!(quarters(&folder, &inherited), "gggg");
}

#[test]
fn a_binding_comes_from_a_subset_the_mesh_an_ancestor_or_a_collection() {
    let folder = Folder::new();
    let colors = [("red", "1, 0, 0"), ("green", "0, 1, 0"), ("blue", "0, 0, 1")];
    let materials = colors.map(|(name, rgb)| material(name, &format!("color3f inputs:diffuseColor = ({rgb})"), ""));
    let subset = "def GeomSubset \"right\" {\nint[] indices = [1]\nrel material:binding = </red>\n}";
    let bound = |of_group: &str, of_mesh: &str| {
        let mesh = wall(&format!("{of_mesh}\n{subset}"));
        quarters(&folder, &format!("{}def Xform \"g\" {{\n{of_group}\n{mesh}}}", materials.concat()))
    };
    let green = "rel material:binding = </green>";
    assert_eq!(bound(green, ""), "grgr");
    assert_eq!(bound(green, "rel material:binding = </blue>"), "brbr");
    assert_eq!(bound(&format!("{green} (bindMaterialAs = \"strongerThanDescendants\")"), ""), "gggg");
    let collection =
        "rel collection:c:includes = </g/wall>\nrel material:binding:collection:c = [</g.collection:c>, </blue>]";
    assert_eq!(bound(&format!("{green}\n{collection}"), ""), "brbr");
}

#[test]
fn a_texture_lies_upright_on_the_uv_set_that_it_names_and_its_alpha_cuts_holes() {
    let folder = Folder::new();
    write_picture(&folder, "a.png", [RED, GREEN, BLUE, [255, 0, 0, 10]]);
    assert_eq!(quarters(&folder, &textured_wall("./a.png", "", 1)), "rgbr");
    let cut_out = "float inputs:opacity.connect = </m/map.outputs:a>\nfloat inputs:opacityThreshold = 0.5";
    assert_eq!(quarters(&folder, &textured_wall("./a.png", cut_out, 1)), "rgb-");
}

#[test]
fn udim_tiles_lie_side_by_side() {
    let folder = Folder::new();
    write_picture(&folder, "a.1001.png", [RED, RED, GREEN, GREEN]);
    write_picture(&folder, "a.1002.png", [BLUE, BLUE, RED, RED]);
    assert_eq!(quarters(&folder, &textured_wall("a.<UDIM>.png", "", 2)), "rbgr");
}

#[test]
fn a_missing_texture_warns_and_shows_its_fallback() {
    let folder = Folder::new();
    for file in ["gone.png", "gone.<UDIM>.png", "studio://show/wall.png"] {
        assert_eq!(quarters(&folder, &textured_wall(file, "", 1)), "gggg");
        assert_contains(&warnings(&shot(folder.path("shot.usda"), &[])), &[file]);
    }
}
