//! Tests burn-ins, handles, plates and the formats for frames.

use crate::pictures::{assert_color, png};
use crate::support::*;
use sweatbox::Picture;

/// Renders a frame whose only burn-in is `text`. `more` holds further scene keys.
fn with_burn_in(text: &str, frame: i32, more: &[&str]) -> Picture {
    let slot = format!("burn_in={{defaults=false,top_left={text:?}}}");
    let keys = [
        &slot,
        "output.size=640x90",
        "shot.frames=1009-1020",
        "shot.handles=8",
        "actor.main.start=1001",
        "actor.main.holds.on=3",
    ];
    render(&shot("builtin:arm", &[&keys, more].concat()), frame)
}

#[test]
fn tokens_say_what_the_frame_shows() {
    let keys = ["shot.name={frame}", "shot.version=v2", "shot.artist=Ünal", "shot.date=2026-01-02", "variables.take=7"];
    let cases = [
        ("{frame} {range} {handles} {timecode}", 1001, "1001 1009-1020 8 00:00:41:17"),
        ("{pose} {hold} {focal_length} {lens} {fps}", 1013, "1012 3 50 50 mm 24"),
        ("{shot} {version} {artist} {date} {take}", 1013, "{{frame}} v2 Ünal 2026-01-02 7"),
    ];
    for (tokens, frame, text) in cases {
        assert_eq!(with_burn_in(tokens, frame, &keys), with_burn_in(text, frame, &[]), "{tokens}");
        assert_ne!(with_burn_in(tokens, frame, &keys), with_burn_in("other", frame, &[]));
    }
    let is_marked = |frame| pixel(&with_burn_in("", frame, &[]), [320.0, 0.0]) == [0xFF, 0xB3, 0x40, 255];
    assert_eq!([1008, 1009, 1020, 1021].map(is_marked), [true, false, false, true]);
}

#[test]
fn a_printed_scene_fixes_date_and_artist() {
    let folder = Folder::new();
    let mut command = folder.command("render builtin:box --burn-in --print-scene");
    let output = command.env("SOURCE_DATE_EPOCH", "86400").env("USER", "farm").output().unwrap();
    assert_contains(
        &String::from_utf8(output.stdout).unwrap(),
        &["date = \"1970-01-02\"", "artist = \"farm\"", "[burn_in]"],
    );
}

#[test]
fn other_scripts_come_from_a_named_font_and_are_missed_without_one() {
    let folder = Folder::new();
    // The serif face has mathematical italics, which the embedded one lacks.
    folder.write("serif.ttf", dejavu::serif::regular());
    let render = "render builtin:box --size 200x60 --set burn_in.top_left=𝐴𝐵";
    assert_contains(&folder.exits(0, &format!("{render} -o boxes.png")).1, &["no font has `𝐴𝐵`"]);
    assert_eq!(folder.exits(0, &format!("{render} --set burn_in.font=serif.ttf -o letters.png")).1, "");
    folder.exits(1, "diff boxes.png letters.png");
}

#[test]
fn masks_darken_the_outside_and_logos_take_a_corner() {
    let folder = Folder::new();
    let logo = format!("burn_in.logo={}", folder.write("logo.png", png(8, 8, |_, _| [0, 255, 0, 255])).display());
    let keys = [
        "output.size=400x400",
        "stage={floor=false,background='white'}",
        "burn_in={defaults=false,mask=2,mask_opacity=0.5}",
        &logo,
    ];
    let picture = render(&shot("builtin:ball", &keys), 1);
    assert_eq!([99.0, 100.0, 299.0, 300.0].map(|y| pixel(&picture, [2.0, y])[0]), [127, 255, 255, 127]);
    assert_color(&picture, [370.0, 30.0], [0, 255, 0]);
}

#[test]
fn each_view_has_its_own_mask_which_leaves_graphs_and_strips_alone() {
    let stage = ["stage={floor=false,background='white'}", "burn_in={defaults=false,mask=2,mask_opacity=0.5}"];
    let views = [&stage[..], &["output.size=804x400", "view.a={}", "view.b={}"]].concat();
    let picture = render(&shot("builtin:ball", &views), 1);
    for x in [2.0, 390.0, 414.0, 801.0] {
        assert_eq!([95.0, 105.0, 295.0, 305.0].map(|y| pixel(&picture, [x, y])[0]), [127, 255, 255, 127], "{x}");
    }

    let keys = ["output.size=400x400", "physics.graph=height", "actor.main.overlay=exposure", "shot.frames=1-9"];
    let [masked, clear] = ["burn_in.mask_opacity=0.5", "burn_in.mask_opacity=0"]
        .map(|opacity| render(&shot("builtin:arm", &[&stage[..], &keys, &[opacity]].concat()), 1));
    let is_dimmed = |x: f32, y: f32| pixel(&masked, [x, y]) != pixel(&clear, [x, y]);
    assert!(is_dimmed(2.0, 280.0) && !is_dimmed(200.0, 275.0));
    assert!((292..400).all(|y| (0..400).all(|x| !is_dimmed(x as f32, y as f32))));
}

#[test]
fn a_plate_shows_as_it_is_but_for_the_shadow_and_follows_its_offset() {
    let folder = Folder::new();
    for frame in 1..=3 {
        folder.write(&format!("bg.{frame:04}.png"), png(32, 18, |_, _| [200, 60 * frame, 100, 255]));
    }
    let render = "render builtin:box --size 160x90 --set shot.frames=11-13 --plate bg.####.png";
    folder.refuses(&format!("{render} -o a.##.png"), &["nothing for frames 11-13", "plate.offset"]);
    folder.run(&format!("{render} --set plate.offset=10 -o a.##.png"));
    let picture = Picture::open(folder.path("a.12.png")).unwrap();
    assert!([[1.0, 1.0], [1.0, 88.0], [20.0, 70.0]].iter().all(|&at| pixel(&picture, at) == [200, 120, 100, 255]));
    assert!(
        picture.pixels().iter().filter(|pixel| pixel[0] < 170 && pixel[0].abs_diff(2 * pixel[2]) < 3).count() > 100,
        "the shadow"
    );
    folder.refuses(
        &format!("{render} --set plate.offset=10 -o bg.####.png --set shot.frames=1-3 --set plate.offset=0"),
        &["a file that the scene reads"],
    );
}

#[test]
fn one_render_gives_every_kind_of_still() {
    let folder = Folder::new();
    let scene = "[output]\nsize = [64, 64]\npath = ['a.png', 'a.jpg']\n[outputs.deep]\npath = ['deep.png', 'a.exr']\nbit_depth = 16\ndepth = true\n\
                 [stage]\nfloor = false\nbackground = '#bc8040'\n[camera]\nposition = [0, 0.5, 5]\ntarget = [0, 0.5, 0]\n[actor.box]\nmodel = 'builtin:box'";
    folder.write("scene.toml", scene);
    folder.run("render scene.toml");
    folder.run("render scene.toml -o alone.png");
    assert!(folder.read("a.png") == folder.read("alone.png"));
    folder.run("diff a.png deep.png --max-bad-pixels 0");
    folder.run("diff a.png a.exr --max-bad-pixels 0");
    folder.run("diff a.png a.jpg --tolerance 8 --max-bad-pixels 200");
    let deep = image::open(folder.path("deep.png")).unwrap();
    assert!(deep.as_rgb16().unwrap().iter().any(|sample| sample % 257 > 50 && sample % 257 < 200), "more than 8 bits");

    let exr = exr::prelude::read_first_flat_layer_from_file(folder.path("a.exr")).unwrap();
    let channel = |name: &str| {
        &exr.layer_data.channel_data.list.iter().find(|channel| channel.name == *name).unwrap().sample_data
    };
    assert!(matches!(channel("R"), exr::image::FlatSamples::F16(_)));
    assert_within(channel("R").value_by_flat_index(0).to_f32(), 0.503, 0.005);
    assert_within(channel("Z").value_by_flat_index(32 * 64 + 32).to_f32(), 4.5, 1e-4);
    assert_eq!(channel("Z").value_by_flat_index(0).to_f32(), 1e10);
}

#[test]
fn a_contact_sheet_holds_the_chosen_frames_in_order() {
    let folder = Folder::new();
    let render = "render builtin:arm --size 100x60 --set contact_sheet={frames='5,15,25',columns=2}";
    folder.run(&format!("{render} --contact-sheet sheet.png"));
    folder.run(&format!("{render} --frames 25 -o last.png"));
    let [sheet, last] = ["sheet.png", "last.png"].map(|name| Picture::open(folder.path(name)).unwrap());
    assert_eq!(sheet.size(), [236, 276]);
    assert!(
        (0..6000)
            .map(|at| [(at % 100) as f32, (at / 100) as f32])
            .all(|[x, y]| pixel(&last, [x, y]) == pixel(&sheet, [x + 12.0, y + 170.0]))
    );
}

#[test]
fn faults_are_named_before_any_frame_is_written() {
    let folder = Folder::new();
    folder.write("junk.png", "junk");
    let cases = [
        ("--set burn_in.top_left={frme}", "did you mean `frame`?"),
        ("--set variables.frame=1", "is a built-in token"),
        ("--set burn_in.font=junk.png", "not a TrueType"),
        ("--set burn_in.logo=junk.png", "cannot be decoded"),
        ("--plate junk.png", "cannot be decoded"),
        ("--plate none.png", "does not exist"),
        ("--look pbr --set stage.environment=junk.png", "cannot be decoded"),
        ("--look caly", "did you mean `clay`?"),
        ("--set shot.timecode=01:00:00:24", "from 0 to 23"),
        ("--set light.a.kind=spot", "needs a `position`"),
        ("--codec prores -o out/a.mp4", "write a .mov file"),
        ("--codec dnxhr -o out/a.mov", "at least 256x120"),
        ("--set output.bit_depth=12", "8 or 16"),
        ("--contact-sheet out/sheet.exr", "unknown output format"),
    ];
    for (flags, message) in cases {
        folder.refuses(&format!("render builtin:arm --size 64x64 -o out/a.#.png {flags}"), &[message]);
    }
    assert_eq!(folder.names(""), ["junk.png"]);
}
