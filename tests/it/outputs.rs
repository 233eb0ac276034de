//! Outputs with their own size, burn-ins and overlays, and the tokens in their paths.

use crate::pictures::png;
use crate::support::*;
use serde_json::{Value, json};
use sweatbox::Picture;

const SHOT: &str = "\
shot = { name = 'sh010', version = 'v002', frames = '1-4', artist = 'me', date = '2026-01-15' }
actor.a.model = 'builtin:arm'
actor.a.holds.on = 2
output.size = [192, 108]
";
const MARKS: &str = "actor.a.overlay = 'skeleton'\nburn_in = { top_center = 'show', text_size = 120 }\n";
/// Clean frames for editorial, and small marked-up ones for review.
const OUTPUTS: &str = "\
output.path = 'clean.#.png'
output.burn_in = false
output.overlay = false
[outputs.review]
path = 'review.#.png'
size = '128x72'
burn_in.bottom_left = '{size}'
overlay = true
";

fn with_scenes() -> Folder {
    let folder = Folder::new();
    folder.write("plain.toml", SHOT);
    folder.write("marked.toml", [SHOT, MARKS].concat());
    folder.write("both.toml", [SHOT, MARKS, OUTPUTS].concat());
    folder
}

fn open(folder: &Folder, name: &str) -> Picture {
    Picture::open(folder.path(name)).unwrap()
}

fn frames_drawn(folder: &Folder, arguments: &str) -> Value {
    let log = folder.run(&format!("{arguments} --progress json"));
    serde_json::from_str::<Value>(log.lines().last().unwrap()).unwrap()["frames"].clone()
}

#[test]
fn each_output_equals_a_render_of_its_own_and_resumes_by_itself() {
    let folder = with_scenes();
    assert_eq!(frames_drawn(&folder, "render both.toml"), 4);
    folder.run("render plain.toml --frames 3 -o plain.png");
    folder.run("render marked.toml --frames 3 --size 128x72 --set burn_in.bottom_left=128x72 -o marked.png");
    assert!(open(&folder, "clean.3.png") == open(&folder, "plain.png"));
    assert!(open(&folder, "review.3.png") == open(&folder, "marked.png"));

    let whole = [folder.read("clean.3.png"), folder.read("review.3.png")];
    folder.run("render both.toml --shard 2/2 -o review.#.png");
    folder.run("render both.toml --frames 3 --set outputs.review.enabled=false");
    assert!(whole == [folder.read("clean.3.png"), folder.read("review.3.png")]);

    assert_eq!(frames_drawn(&folder, "render both.toml --resume"), 0);
    for change in ["shot.version=v003", "outputs.review.size=64x36", "outputs.review.overlay=trails"] {
        let render = format!("render both.toml --resume --frames 1 --set {change}");
        assert_eq!(frames_drawn(&folder, &format!("{render} -o clean.#.png")), 0, "{change}");
        assert_eq!(frames_drawn(&folder, &render), 1, "{change}");
        assert_eq!(frames_drawn(&folder, "render both.toml --resume"), 1, "{change}");
    }
}

#[test]
fn a_list_of_overlays_replaces_the_actors_and_flags_win_over_the_main_output() {
    let folder = with_scenes();
    folder.run("render marked.toml --frames 3 --overlay trails -o wanted.png");
    folder.run("render marked.toml --frames 3 --set output.overlay=trails -o list.png");
    folder.run("render both.toml --frames 3 --overlay trails --burn-in -o flags.png");
    assert!(open(&folder, "list.png") == open(&folder, "wanted.png"));
    assert!(open(&folder, "flags.png") == open(&folder, "wanted.png"));
    folder.refuses("check both.toml --set output.overlay=trail", &["did you mean `trails`?"]);
    folder.refuses("check both.toml --set outputs.review.path=clean.#.png", &["another picture", "both.toml:7"]);
}

#[test]
fn an_output_of_another_shape_or_without_graphs_keeps_the_cameras_width() {
    let folder = with_scenes();
    let render = "render plain.toml --frames 3 --set camera={position=[0.3,0.2,2],target=[0.3,0,0]}";
    folder.run(&format!("{render} --set outputs.o={{path='square.png',size='96x96'}}"));
    folder.run(&format!("{render} --size 96x96 -o direct.png"));
    folder.run("diff square.png direct.png");
    folder.run(&format!("{render} --set physics.graph=height --set output.overlay=none -o no_graph.png"));
    folder.run(&format!("{render} -o plain.png"));
    folder.run("diff no_graph.png plain.png");
}

#[test]
fn encode_adds_burn_ins_to_clean_frames_only() {
    let folder = with_scenes();
    let scene = "plain.toml --set burn_in.text_size=120";
    folder.run("render plain.toml -o clean.#.png -o clean.gif");
    folder.run(&format!("render {scene} -o burnt.#.png -o burnt.gif"));
    let encode = |arguments: &str| {
        let (_, warnings) = folder.exits(0, &format!("encode {arguments} -o out.gif"));
        (folder.read("out.gif"), warnings)
    };
    let burnt = folder.read("burnt.gif");
    assert!(burnt != folder.read("clean.gif"));
    for frames in ["clean.#.png --burn-in", "clean.#.png", "burnt.#.png"] {
        assert!(encode(&format!("{frames} --strict --scene {scene}")) == (burnt.clone(), String::new()), "{frames}");
    }
    let (movie, warnings) = encode("burnt.#.png --burn-in");
    assert!(movie == burnt);
    assert_contains(&warnings, &["have burn-ins already"]);

    // Without a scene the lens is not known, and its slot stays empty.
    for frame in 1..=4 {
        folder.write(&format!("maya.{frame}.png"), png(192, 108, |_, _| [90, 90, 90, 255]));
    }
    let foreign = |flags: &str| encode(&format!("maya.#.png --fps 24 {flags}")).0;
    assert!(foreign("--burn-in") != foreign(""));
    assert!(foreign("--burn-in") == foreign("--set burn_in.bottom_left="));
    assert!(foreign(&format!("--scene {scene}")) == foreign(""));
    assert!(foreign(&format!("--scene {scene} --burn-in")) != foreign(""));
}

#[test]
fn encode_scales_for_an_output_and_says_what_it_cannot_change() {
    let folder = with_scenes();
    folder.run("render both.toml");
    let encode = "--scene both.toml --set output.path=clean.gif --set outputs.review.path=review.gif";
    let (_, warnings) = folder.exits(0, &format!("encode clean.#.png {encode}"));
    assert_contains(&warnings, &["review.gif: the frames have other overlays"]);
    assert_eq!(warnings.matches("warning:").count(), 1, "{warnings}");
    // A GIF's width and height follow its signature.
    assert_eq!(folder.read("review.gif")[6..10], [128, 0, 72, 0]);
    assert_eq!(folder.read("clean.gif")[6..10], [192, 0, 108, 0]);
    let (_, warnings) = folder.exits(0, &format!("encode review.#.png {encode}"));
    assert_contains(&warnings, &["clean.gif: the frames have other burn-ins and overlays"]);
}

#[test]
fn paths_take_the_tokens_that_do_not_change() {
    let folder = with_scenes();
    let keys = "--set variables.take_no=#7 --set cameras.wide={} --set shot.cuts.1=wide";
    let path = "{shot}/{version}/{camera}_{date}_{artist}_{take_no}_{fps}_{size}_{look}_{range}_{{}x}{1}.#.png";
    assert_eq!(
        folder.json(&format!("check plain.toml --json {keys} --set output.path={path}"))["writes"],
        json!(["sh010/v002/wide_2026-01-15_me_#7_24_192x108_shaded_1-4_{x}{1}.#.png"])
    );
    folder.write("plates/v002.png", png(4, 4, |_, _| [255; 4]));
    folder.run("render plain.toml --plate plates/{version}.png -o {version}/a.#.png --contact-sheet {version}/s.png");
    folder.run("encode {version}/a.#.png --scene plain.toml -o {version}/a.gif");
    folder.run("export plain.toml -o {version}/a.csv");
    folder.run("analyze plain.toml -o {version}/a.json");
    assert_eq!(folder.names("v002")[4..], ["a.csv", "a.gif", "a.json", "s.png"]);
    folder.refuses("check plain.toml --set audio.path={shot}.wav", &["sh010.wav"]);

    let faults = [
        ("{verison}.png", "", "did you mean `version`?"),
        ("{take_nr}.png", "--set variables.take_no=1", "did you mean `take_no`?"),
        ("a.{frame}.png", "", "#### is the frame number"),
        ("{version}.png", "--set unset=shot.version", "set `shot.version`"),
        ("{version}/a.png", "--set shot.version=..", "cannot be part of a file's name"),
        ("{date}.png", "--set shot.date=1/2/26", "--set shot.date=1/2/26: `shot.date` is set here"),
    ];
    for (path, flags, message) in faults {
        folder.refuses(&format!("check plain.toml --set output.path={path} {flags}"), &[message]);
    }
}

#[test]
#[cfg(feature = "video")]
fn a_few_frames_warn_before_they_replace_a_longer_movie() {
    let folder = with_scenes();
    for movie in ["a.mp4", "a.gif"] {
        let warnings = |frames: &str| folder.exits(0, &format!("render plain.toml --slate {frames} -o {movie}")).1;
        assert_eq!([warnings("--frames 2"), warnings(""), warnings("")], ["", "", ""]);
        let whole = folder.read(movie);
        folder.refuses(&format!("render plain.toml --frames 2-3 --strict -o {movie}"), &["[replaced_movie]"]);
        assert!(folder.read(movie) == whole);
        assert_contains(&warnings("--frames 2-3"), &["only frames 2-3 of 1-4 will replace a movie of 5 frames"]);
        assert_eq!(warnings("--frames 3-4"), "");
    }
}

#[test]
fn a_slate_gives_the_frames_that_its_movie_holds() {
    let folder = with_scenes();
    let movie = |flags: &str| {
        folder.run(&format!("render plain.toml --size 480x270 --slate --set shot.handles=1 {flags} -o a.gif"));
        folder.read("a.gif")
    };
    let part = movie("--frames 2-3");
    assert!(part == movie("--frames 2-3 --set slate.rows={Frames='2-3',Handles='',Timecode='00:00:00:02'}"));
    assert!(part != movie("--frames 2-3 --set slate.rows.Frames=1-4"));
    assert!(movie("") == movie("--set slate.rows={Frames='1-4',Handles='1',Timecode='00:00:00:01'}"));
}
