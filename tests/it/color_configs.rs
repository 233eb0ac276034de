//! OpenColorIO configs, LUTs and grades.

use crate::plates::write_exr;
use crate::support::*;
use sweatbox::Picture;

/// A plate fills the picture, and the one actor is behind the camera.
const PLATE: &str = "[output]\nsize = [32, 32]\n[stage]\nfloor = false\n[camera]\nposition = [0, 0, -5]\ntarget = [0, 0, -9]\n\
    [actor.a]\nmodel = 'builtin:box'\n[plate]\npath = 'plate.exr'\n";
/// `Film` halves the light, `Half` is a LUT that does the same, and the look doubles the red.
const CONFIG: &str = "ocio_profile_version: 2
search_path: luts
environment: {LUT: half}
roles: {default: lin_rec709, scene_linear: lin_rec709}
file_rules:
  - !<Rule> {name: Default, colorspace: default}
displays:
  zed:
    - !<View> {name: Raw, colorspace: raw}
    - !<View> {name: Film, colorspace: film}
    - !<View> {name: Half, colorspace: half}
  abe:
    - !<View> {name: Raw, colorspace: raw}
active_views: [Film, Raw, Half]
looks:
  - !<Look> {name: warm, process_space: lin_rec709, transform: !<CDLTransform> {slope: [2, 1, 1]}}
colorspaces:
  - !<ColorSpace> {name: lin_rec709}
  - !<ColorSpace> {name: raw, isdata: true}
  - !<ColorSpace> {name: film, from_scene_reference: !<CDLTransform> {slope: [0.5, 0.5, 0.5], style: noClamp}}
  - !<ColorSpace> {name: half, from_scene_reference: !<FileTransform> {src: $LUT.cube}}
";
const ACES: &str = "color.config=ocio://studio-config-v4.0.0_aces-v2.0_ocio-v2.5";

fn cube(gain: f32) -> String {
    format!("LUT_1D_SIZE 2\n0 0 0\n{gain} {gain} {gain}\n")
}

fn write_plate(folder: &Folder, [red, green, blue]: [f32; 3]) {
    write_exr(folder, "plate.exr", &[("R", red), ("G", green), ("B", blue)], |_| {});
}

fn show() -> Folder {
    let folder = Folder::new();
    folder.write("a.toml", PLATE);
    folder.write("show.ocio", CONFIG);
    folder.write("luts/half.cube", cube(0.5));
    write_plate(&folder, [0.4, 0.8, 1.6]);
    folder
}

fn shown(folder: &Folder, keys: &[&str]) -> [u8; 3] {
    let [red, green, blue, _] = pixel(&render(&shot(folder.path("a.toml"), keys), 1), [16.0; 2]);
    [red, green, blue]
}

#[track_caller]
fn assert_shows(found: [u8; 3], wanted: [f32; 3], case: &str) {
    let errors = [0, 1, 2].map(|channel| (f32::from(found[channel]) - 255.0 * wanted[channel].clamp(0.0, 1.0)).abs());
    assert!(errors.iter().all(|&error| error <= 2.0), "{case}: {found:?} is not {wanted:?}");
}

#[test]
#[ignore = "needs the corpus"]
fn plates_match_opencolorio_through_every_view_and_lut() {
    let table = std::fs::read_to_string(corpus("../studio/reference/colours.tsv")).unwrap();
    let color = |text: &str| std::array::from_fn(|index| text.split(' ').nth(index).unwrap().parse().unwrap());
    let folder = show();
    for row in table.lines().skip(1) {
        let [file, source, display, view, light, wanted] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let file = corpus(&format!("../studio/corpus/{file}")).display().to_string();
        let mut keys = vec![format!("color.lut={file}")];
        if source != "-" {
            let names = [
                format!("color.display={display}"),
                format!("color.view={view}"),
                format!("plate.colorspace={source}"),
            ];
            keys = [format!("color.config={file}")].into_iter().chain(names).collect();
        }
        write_plate(&folder, color(light));
        assert_shows(shown(&folder, &keys.iter().map(String::as_str).collect::<Vec<_>>()), color(wanted), row);
    }
    assert!(table.lines().count() > 100);
}

#[test]
fn aces_greys_go_through_the_view_and_not_only_to_the_display() {
    let folder = show();
    for (grey, wanted) in [(0.18, 0.349), (1.0, 0.707), (4.0, 0.9)] {
        write_plate(&folder, [grey; 3]);
        assert_shows(shown(&folder, &[ACES, "plate.colorspace=ACEScg"]), [wanted; 3], "ACEScg");
    }
}

#[test]
fn a_configs_defaults_looks_variables_and_grades_apply() {
    let folder = show();
    folder.write("luts/quarter.cube", cube(0.25));
    let slope = "<SOPNode><Slope>1 0.5 0.25</Slope><Offset>0 0 0</Offset><Power>1 1 1</Power></SOPNode>";
    folder.write("shot.cc", format!("<ColorCorrection id=\"a\">{slope}</ColorCorrection>"));
    let [config, lut, grade] = [("config", "show.ocio"), ("lut", "luts/half.cube"), ("grade", "shot.cc")]
        .map(|(key, file)| format!("color.{key}={}", folder.path(file).display()));
    let cases: [(&[&str], [f32; 3]); 7] = [
        (&[&config], [0.2, 0.4, 0.8]),
        (&[&config, "color.display=ABE"], [0.4, 0.8, 1.0]),
        (&[&config, "color.look=warm"], [0.4, 0.4, 0.8]),
        (&[&config, "plate.colorspace=film"], [0.4, 0.8, 1.0]),
        (&[&config, "color.view=Half", "color.context.LUT=quarter"], [0.1, 0.2, 0.25]),
        (&[&config, &grade], [0.2, 0.2, 0.2]),
        (&[&lut], [0.2, 0.4, 0.5]),
    ];
    for (keys, wanted) in cases {
        assert_shows(shown(&folder, keys), wanted, &keys.join(" "));
    }
}

#[test]
fn the_ocio_variable_counts_only_with_a_color_table() {
    let folder = show();
    let color = |scene: &str| {
        let output = folder.command(&format!("check {scene} --json")).env("OCIO", "show.ocio").unwrap();
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["color"].clone()
    };
    folder.write("b.toml", format!("{PLATE}[color]\n"));
    assert!(color("a.toml").is_null());
    assert_eq!([&color("b.toml")["display"], &color("b.toml")["view"]], ["zed", "Film"]);
    let unset = folder.command("check b.toml").env_remove("OCIO").assert().code(2);
    assert_contains(&String::from_utf8_lossy(&unset.get_output().stderr), &["b.toml:", "`OCIO` is not set"]);
}

#[test]
fn unknown_names_and_missing_luts_are_refused_before_rendering() {
    let folder = show();
    let refuses = |lines: &str, parts: &[&str]| {
        folder.write("b.toml", format!("{PLATE}{lines}\n"));
        folder.refuses("render b.toml -o out.png", &[parts, &["b.toml:"]].concat());
    };
    refuses("[color]\nconfig = 'show.ocio'\ndisplay = 'p3'", &["unknown display `p3`", "`zed`", "`abe`"]);
    refuses("[color]\nconfig = 'show.ocio'\nview = 'Flim'", &["unknown view", "`Film`", "`Half`", "`Raw`"]);
    refuses("[color]\nconfig = 'show.ocio'\nlook = 'cold'", &["unknown look", "`warm`"]);
    refuses("colorspace = 'log'\n[color]\nconfig = 'show.ocio'", &["unknown colour space", "`lin_rec709`"]);
    refuses("[color]\nconfig = 'show.ocio'\nview = 'Half'\ncontext.LUT = 'gone'", &["gone.cube"]);
    refuses("[color]\nlut = 'gone.cube'", &["gone.cube", "does not exist"]);
    folder.write("broken.ocio", "ocio_profile_version: 2\ndisplays: [");
    refuses("[color]\nconfig = 'broken.ocio'", &["broken.ocio"]);
    assert!(!folder.path("out.png").exists());
}

#[test]
fn a_changed_lut_makes_frames_stale() {
    let folder = show();
    let render = "render a.toml --set color.config=show.ocio --set color.view=Half --resume -o a.#.png";
    let kept = || folder.summary(render)["kept"].as_u64().unwrap();
    assert_eq!([kept(), kept()], [0, 1]);
    folder.write("luts/half.cube", cube(0.4));
    assert_eq!(kept(), 0);
}

#[test]
fn overlays_heat_maps_and_burn_ins_keep_their_colours() {
    let count = |picture: &Picture, color: [u8; 4]| picture.pixels().iter().filter(|&&pixel| pixel == color).count();
    let keys = [
        "output.size=480x270",
        "actor.main.clip=walk",
        "burn_in={top_left='{view}',text_size=120,defaults=false,color='#ff8000'}",
    ];
    let picture = |more: &[&str]| render(&shot("builtin:mannequin", &[&keys[..], more].concat()), 3);
    let [plain, viewed] = [picture(&[]), picture(&[ACES])];
    assert!(count(&viewed, [255, 128, 0, 255]) > 20);
    assert_eq!(viewed, picture(&[ACES, "burn_in.top_left=ACES 2.0 - SDR 100 nits (Rec.709)"]));
    assert_ne!(pixel(&plain, [240.0, 120.0]), pixel(&viewed, [240.0, 120.0]));
    for overlay in ["actor.main.shading=stretch", "actor.main.overlay=center_of_mass"] {
        let [with, with_view] = [picture(&[overlay]), picture(&[overlay, ACES])];
        let pixels =
            (0..plain.pixels().len()).map(|index| [&plain, &with, &with_view].map(|picture| picture.pixels()[index]));
        let kept = pixels.filter(|[plain, with, with_view]| plain != with && with == with_view).count();
        assert!(kept > 10, "{overlay}: {kept}");
    }
}

/// 8-bit frames go through a baked LUT, and 16-bit ones through the view itself.
#[test]
fn the_fast_view_agrees_with_the_exact_one() {
    let folder = Folder::new();
    folder.write(
        "a.toml",
        "[output]\nsize = [320, 180]\npath = 'fast.png'\n[outputs.deep]\npath = 'exact.png'\nbit_depth = 16\n\
        [actor.car]\nmodel = 'builtin:car'\n[stage]\nlook = 'pbr'\nexposure = 2\n",
    );
    folder.run(&format!("render a.toml --frames 1 --set {ACES}"));
    folder.run("diff fast.png exact.png --tolerance 2 --max-bad-pixels 0");
}

#[test]
#[cfg(feature = "video")]
fn frames_and_movies_are_tagged_for_the_display() {
    let folder = show();
    let cases = [
        ("sRGB - Display", ["bt709", "iec61966-2-1"], None),
        ("Rec.1886 Rec.709 - Display", ["bt709", "bt709"], Some([1, 1])),
        ("Display P3 - Display", ["smpte432", "iec61966-2-1"], Some([12, 13])),
        ("Rec.2100-PQ - Display", ["bt2020", "smpte2084"], Some([9, 16])),
    ];
    for (display, tags, codes) in cases {
        folder.write("b.toml", format!("{PLATE}[color]\ndisplay = '{display}'\n"));
        folder.run(&format!("render b.toml --set {ACES} -o a.mp4 -o a.#.png"));
        folder.run("encode a.#.png -o again.mp4");
        for movie in ["a.mp4", "again.mp4"] {
            let video = crate::movies::video(&folder, movie);
            assert_eq!([&video["color_primaries"], &video["color_transfer"]], tags, "{display}: {movie}");
        }
        let reader = png::Decoder::new(std::io::Cursor::new(folder.read("a.1.png"))).read_info().unwrap();
        let found = reader.info().coding_independent_code_points;
        assert_eq!(found.map(|found| [found.color_primaries, found.transfer_function]), codes);
    }
}
