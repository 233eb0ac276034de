//! Writes movies, and checks them with the `ffmpeg` and `ffprobe` commands.
#![cfg(feature = "video")]

use crate::support::*;
use serde_json::Value;
use std::process::Command;

/// Runs `ffmpeg` or `ffprobe` on a movie, and returns its standard output.
pub fn tool(folder: &Folder, program: &str, movie: &str, arguments: &str) -> Vec<u8> {
    let output = Command::new(program)
        .args(["-v", "error", "-i"])
        .arg(folder.path(movie))
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn probe(folder: &Folder, movie: &str) -> Value {
    serde_json::from_slice(&tool(folder, "ffprobe", movie, "-show_streams -show_frames -of json")).unwrap()
}

/// Describes the movie's video stream, including its number of frames.
pub fn video(folder: &Folder, movie: &str) -> Value {
    serde_json::from_slice::<Value>(&tool(
        folder,
        "ffprobe",
        movie,
        "-select_streams v -count_frames -show_streams -of json",
    ))
    .unwrap()["streams"][0]
        .clone()
}

fn timecode(video: &Value) -> &Value {
    if video["tags"]["TIMECODE"].is_null() { &video["tags"]["timecode"] } else { &video["tags"]["TIMECODE"] }
}

pub fn rgba(folder: &Folder, movie: &str) -> Vec<[u8; 4]> {
    tool(
        folder,
        "ffmpeg",
        movie,
        "-an -sws_flags accurate_rnd+full_chroma_int -fps_mode passthrough -pix_fmt rgba -f rawvideo -",
    )
    .as_chunks()
    .0
    .to_vec()
}

/// A WAV file at 44.1 kHz, which is silent except for a click after half a second.
pub fn click(seconds: f32, channels: u16) -> Vec<u8> {
    let samples = (0..(44_100.0 * seconds) as u32)
        .flat_map(|at| vec![if (22_050..22_054).contains(&at) { 30_000_i16 } else { 0 }; channels.into()]);
    let data: Vec<u8> = samples.flat_map(i16::to_le_bytes).collect();
    let length = data.len() as u32;
    let block = 2 * u32::from(channels);
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let format = words(&[16, 1 | u32::from(channels) << 16, 44_100, 44_100 * block, block | 16 << 16]);
    [b"RIFF", &words(&[36 + length])[..], b"WAVEfmt ", &format, b"data", &words(&[length]), &data].concat()
}

/// The time at which the movie's sound is loudest, and the sound's length, both in seconds.
pub fn click_and_length(folder: &Folder, movie: &str) -> [f32; 2] {
    let bytes = tool(folder, "ffmpeg", movie, "-vn -ac 1 -ar 48000 -f f32le -");
    let samples: Vec<f32> = bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample).abs()).collect();
    let loudest = (0..samples.len()).max_by(|&a, &b| samples[a].total_cmp(&samples[b])).unwrap();
    assert!(samples[loudest] > 0.2, "{movie} is silent");
    [loudest, samples.len()].map(|count| count as f32 / 48_000.0)
}

const PATCHES: [[u8; 4]; 8] = [
    [255, 0, 0, 255],
    [0, 255, 0, 255],
    [0, 0, 255, 255],
    [255; 4],
    [0, 0, 0, 255],
    [119, 119, 119, 255],
    [224, 172, 140, 255],
    [40, 160, 200, 255],
];

/// Writes a plate of colour patches, and returns a command that renders only that plate.
fn patches(folder: &Folder) -> &'static str {
    folder.write("patches.png", crate::pictures::png(256, 128, |x, y| PATCHES[(x / 64 + y / 64 * 4) as usize]));
    "render builtin:ball --size 256x128 --plate patches.png --set camera={position=[0,0,5],target=[0,0,9]} --set stage.floor=false"
}

#[test]
fn every_codec_keeps_frames_times_tags_timecode_colours_and_sound() {
    let folder = Folder::new();
    folder.write("click.wav", click(1.0, 1));
    let codecs = [
        ("a:.mp4", "", ["h264", "High", "yuv420p"]),
        ("b.mov", "--codec h264", ["h264", "High", "yuv420p"]),
        ("c.mp4", "--codec h265", ["hevc", "Main 10", "yuv420p10le"]),
        ("d.mov", "", ["prores", "HQ", "yuv422p10le"]),
        ("e.mov", "--codec prores_422", ["prores", "Standard", "yuv422p10le"]),
        ("f.mov", "--codec prores_lt", ["prores", "LT", "yuv422p10le"]),
        ("g.mov", "--codec prores_proxy", ["prores", "Proxy", "yuv422p10le"]),
        ("h.mov", "--codec prores_4444", ["prores", "4444", "yuv444p12le"]),
        ("i.mov", "--codec dnxhr", ["dnxhd", "DNXHR HQ", "yuv422p"]),
        ("j.mov", "--codec dnxhr_sq", ["dnxhd", "DNXHR SQ", "yuv422p"]),
        ("k.mov", "--codec dnxhr_lb", ["dnxhd", "DNXHR LB", "yuv422p"]),
        ("l.mov", "--codec dnxhr_hqx", ["dnxhd", "DNXHR HQX", "yuv422p10le"]),
        ("m.webm", "", ["vp9", "Profile 0", "yuv420p"]),
    ];
    for (movie, flags, kind) in codecs {
        let (_, log) = folder.exits(
            0,
            &format!("{} --set shot.frames=1001-1018 --audio click.wav {flags} -o {movie}", patches(&folder)),
        );
        let stream = video(&folder, movie);
        let text = |tag: &str| stream[tag].as_str().unwrap_or_default();
        assert_eq!((log.as_str(), ["codec_name", "profile", "pix_fmt"].map(text)), ("", kind));
        let tags =
            ["color_space", "color_primaries", "color_transfer", "color_range", "nb_read_frames", "r_frame_rate"];
        assert_eq!(tags.map(text), ["bt709", "bt709", "iec61966-2-1", "tv", "18", "24/1"], "{movie}");
        assert_eq!(timecode(&stream), "00:00:41:17", "{movie}");
        let all = probe(&folder, movie);
        assert_eq!(
            list(&all["streams"]).iter().any(|stream| stream["codec_tag_string"] == "tmcd"),
            !movie.ends_with("webm")
        );
        let times = list(&all["frames"])
            .iter()
            .filter(|frame| frame["media_type"] == "video")
            .map(|frame| frame["pts_time"].as_str().unwrap().parse::<f32>().unwrap());
        assert!(
            times.clone().zip(0..).all(|(time, index)| (time - index as f32 / 24.0).abs() < 1e-3),
            "{movie}: {:?}",
            times.collect::<Vec<_>>()
        );
        let pixels = rgba(&folder, movie);
        for (index, wanted) in PATCHES.into_iter().enumerate() {
            let found = pixels[(9 * 128 + index / 4 * 64 + 32) * 256 + index % 4 * 64 + 32];
            assert!(
                (0..3).all(|channel| found[channel].abs_diff(wanted[channel]) <= 2),
                "{movie}: {found:?} is not {wanted:?}"
            );
        }
        let [click, length] = click_and_length(&folder, movie);
        assert!((click - 0.5).abs() < 1e-3 && (0.749..0.775).contains(&length), "{movie}: {click} of {length}");
    }
    assert_eq!(video(&folder, "c.mp4")["codec_tag_string"], "hvc1");
    let atom = |name: &[u8]| folder.read("a:.mp4").windows(4).position(|bytes| bytes == name).unwrap();
    assert!(atom(b"moov") < atom(b"mdat"), "fast start");
    for movie in ["a:.mp4", "d.mov"] {
        let planes = tool(&folder, "ffmpeg", movie, "-an -frames:v 1 -pix_fmt yuv444p -f rawvideo -");
        let red = [0, 1, 2].map(|plane| planes[(plane * 128 + 32) * 256 + 32]);
        assert!(red.iter().zip([63, 102, 240]).all(|(found, wanted)| found.abs_diff(wanted) <= 1), "{red:?}");
    }
}

#[test]
fn a_gif_keeps_time_and_colours() {
    let folder = Folder::new();
    folder.run(&format!("{} --set shot.frames=1-24 -o a.gif", patches(&folder)));
    let stream = video(&folder, "a.gif");
    let pixels = rgba(&folder, "a.gif");
    assert_eq!([&stream["nb_read_frames"], &stream["duration"]], ["24", "1.000000"]);
    assert!(pixels[23 * 256 * 128..] == *sweatbox::Picture::open(folder.path("patches.png")).unwrap().pixels());

    folder.run("render builtin:arm --size 160x90 --frames 1-20 -o b.gif -o b.##.png");
    let last = sweatbox::Picture::open(folder.path("b.20.png")).unwrap();
    let errors = rgba(&folder, "b.gif")[19 * 160 * 90..]
        .iter()
        .zip(last.pixels())
        .map(|(a, b)| u32::from(a[1].abs_diff(b[1])))
        .sum::<u32>();
    assert!(errors < 160 * 90, "{errors}");
}

#[test]
fn doctor_lists_each_encoder_once() {
    let report = Folder::new().json("doctor --json");
    let encoders = ["libx264", "libx265", "prores_ks", "dnxhd", "libvpx-vp9", "aac", "pcm_s24le", "libopus", "gif"];
    assert_eq!(list(&report["encoders"]), encoders);
}

#[test]
fn a_jpeg_holds_its_resume_record_as_valid_exif() {
    let folder = Folder::new();
    folder.run("render builtin:box --size 32x32 -o a.jpg");
    let frames = probe(&folder, "a.jpg")["frames"].to_string();
    assert_contains(&frames, &["ImageDescription\":\"sweatbox-frame 2 ", " 24 fps\""]);
}

#[test]
fn alpha_keyframes_and_the_transfer_tag_are_as_asked() {
    let folder = Folder::new();
    let flags = "--set stage.background=transparent --set output.all_keyframes=true --set output.transfer=bt709 --codec prores_4444";
    let (_, log) =
        folder.exits(0, &format!("render builtin:arm --size 96x54 --frames 1-6 {flags} -o a.mov -o a.mp4 -o a.#.png"));
    assert_contains(&log, &["H.264 has no alpha"]);
    let first = sweatbox::Picture::open(folder.path("a.1.png")).unwrap();
    assert!(rgba(&folder, "a.mov").iter().zip(first.pixels()).all(|(found, wanted)| found[3].abs_diff(wanted[3]) <= 1));
    assert!(list(&probe(&folder, "a.mp4")["frames"]).iter().all(|frame| frame["key_frame"] == 1));
    assert_eq!(["a.mov", "a.mp4"].map(|movie| video(&folder, movie)["color_transfer"].clone()), ["bt709"; 2]);
}

#[test]
fn sound_is_moved_padded_and_trimmed_to_the_picture() {
    let folder = Folder::new();
    for (seconds, channels, offset, wanted) in [(1.0, 1, 12, 1.0), (124.0 / 24.0, 2, -12, 0.0), (9.0, 6, 0, 0.5)] {
        folder.write("click.wav", click(seconds, channels));
        folder.run(&format!("render builtin:box --size 32x32 --set shot.frames=101-224 --audio click.wav --set audio.offset={offset} -o a.mov"));
        let [click, length] = click_and_length(&folder, "a.mov");
        assert!((click - wanted).abs() < 1e-3 && (length - 124.0 / 24.0).abs() < 1e-4, "{click} of {length}");
        assert_eq!(video(&folder, "a.mov")["nb_read_frames"], "124");
    }
    folder.write("junk.wav", "junk");
    folder.refuses("render builtin:box --audio junk.wav -o b.mp4 -o b.png", &["junk.wav", "cannot be decoded"]);
    assert!(!folder.path("b.png").exists());
}

#[test]
fn a_slate_comes_one_frame_early_and_encode_makes_the_same_movie() {
    let folder = Folder::new();
    folder.write("click.wav", click(1.0, 2));
    let scene = "slate = true\nburn_in = true\n[shot]\nframes = '1001-1010'\nfps = 25\ntimecode = '01:00:00:00'\n\
                 [audio]\npath = 'click.wav'\noffset = -10\n[output]\nsize = [320, 180]\n[actor.a]\nmodel = 'builtin:arm'\nstart = 1001";
    folder.write("scene.toml", scene);
    folder.run("render scene.toml -o a.mov -o a.####.png");
    let stream = video(&folder, "a.mov");
    assert_eq!([&stream["nb_read_frames"], timecode(&stream)], ["11", "00:59:59:24"]);
    assert!((click_and_length(&folder, "a.mov")[0] - 0.14).abs() < 1e-3);
    assert!(rgba(&folder, "a.mov")[0][0] < 30, "the slate's card");
    folder.run("encode a.####.png --scene scene.toml -o b.mov");
    assert!(folder.read("a.mov") == folder.read("b.mov"));
}

#[test]
fn handles_go_to_the_outputs_that_want_them() {
    let folder = Folder::new();
    let outputs = "--set outputs.long.path=a.mov --set outputs.cut={path='a.mp4',handles=false}";
    folder.run(&format!("render builtin:box --size 32x32 --set shot.frames=1009-1020 --set shot.handles=8 {outputs}"));
    for (movie, wanted) in [("a.mov", ["28", "00:00:41:17"]), ("a.mp4", ["12", "00:00:42:01"])] {
        let stream = video(&folder, movie);
        assert_eq!([&stream["nb_read_frames"], timecode(&stream)], wanted);
    }
}

/// Writes one flat grey frame for each number. The greys are 10, 20, 30 and so on.
fn write_grey_frames(folder: &Folder, numbers: std::ops::RangeInclusive<i32>) {
    for (frame, index) in numbers.zip(1..) {
        folder.write(
            &format!("f.{frame:04}.png"),
            crate::pictures::png(32, 32, |_, _| [10 * index, 10 * index, 10 * index, 255]),
        );
    }
}

/// For each frame of the movie, says which of the grey frames it shows, counted from 1.
fn shown(folder: &Folder, movie: &str) -> Vec<u8> {
    rgba(folder, movie).chunks(32 * 32).map(|frame| (frame[0][0] + 5) / 10).collect()
}

#[test]
fn encode_goes_in_numeric_order_and_names_bad_frames() {
    for numbers in [-2..=1, 9998..=10001] {
        let folder = Folder::new();
        write_grey_frames(&folder, numbers);
        assert_contains(&folder.exits(0, "encode f.%04d.png -o a.mp4").1, &["taken as 24 fps"]);
        assert_eq!(shown(&folder, "a.mp4"), [1, 2, 3, 4]);
    }
    let folder = Folder::new();
    write_grey_frames(&folder, 1..=10);
    std::fs::remove_file(folder.path("f.0007.png")).unwrap();
    folder.refuses("encode f.####.png -o a.mp4", &["frame 7 is missing"]);
    let whole = folder.read("f.0002.png");
    folder.write("f.0002.png", &whole[..whole.len() - 6]);
    folder.write("f.0004.png", crate::pictures::png(8, 8, |_, _| [0; 4]));
    folder.refuses(
        "encode f.####.png --frames 1-11 -o a.mp4",
        &["frames 7,11 are missing", "frame 2 is damaged", "frame 4 is not 32x32"],
    );
    assert!(folder.names("").iter().all(|name| name.starts_with("f.")));
    folder.run("encode f.####.png --hold-missing --fps 25 -o a.mp4");
    assert_eq!(shown(&folder, "a.mp4"), [1, 1, 3, 3, 5, 6, 6, 8, 9, 10]);
}

#[test]
fn a_movie_plate_gives_the_same_frames_from_any_start() {
    let folder = Folder::new();
    write_grey_frames(&folder, 1..=20);
    tool(
        &folder,
        "ffmpeg",
        "f.%04d.png",
        &format!("-vf setpts=N/24/TB -r 24 -g 5 -bf 2 -pix_fmt yuv420p {}", folder.path("plate.mp4").display()),
    );
    let render = "render builtin:ball --size 32x32 --set camera.distance=9 --set shot.frames=101-124 --plate plate.mp4 --set plate.offset=2";
    assert_contains(
        &folder.exits(0, &format!("{render} -o a.###.png -o a.mov")).1,
        &["holds still on frames 101-102,123-124"],
    );
    assert_eq!(shown(&folder, "a.mov"), [&[1, 1][..], &(1..=20).collect::<Vec<_>>(), &[20, 20]].concat());
    folder.run(&format!("{render} --frames 111-117x3 -o b.###.png"));
    assert!(
        [111, 114, 117]
            .iter()
            .all(|frame| folder.read(&format!("a.{frame}.png")) == folder.read(&format!("b.{frame}.png")))
    );
    folder.write("plate.mp4", "junk");
    folder.refuses(&format!("{render} -o c.###.png"), &["plate.mp4", "cannot be decoded"]);
}

#[test]
fn every_frame_arrives_in_order_at_the_exact_rate_beside_the_stills() {
    let folder = Folder::new();
    folder.run("render builtin:arm --size 96x54 --fps 23.976 --set shot.frames=1-30 -o a.mp4 -o frames/a.%03d.png");
    let movie = probe(&folder, "a.mp4");
    assert_eq!([&movie["streams"][0]["r_frame_rate"], &movie["streams"][0]["avg_frame_rate"]], ["24000/1001"; 2]);
    let stamps: Vec<i64> =
        movie["frames"].as_array().unwrap().iter().map(|frame| frame["pts"].as_i64().unwrap()).collect();
    assert_eq!(stamps, (0..30).map(|frame| frame * 1001).collect::<Vec<_>>());
    assert_eq!(folder.names("frames").len(), 30);
    folder.run("encode frames/a.%03d.png -o b.mp4");
    assert_eq!(video(&folder, "b.mp4")["r_frame_rate"], "24000/1001");
}

#[test]
fn an_odd_size_is_padded_in_the_movie_only() {
    let folder = Folder::new();
    let (_, log) = folder.exits(0, "render builtin:box --size 853x480 -o a.mp4 -o a.png");
    assert_contains(&log, &["padded to 854x480"]);
    assert_eq!(probe(&folder, "a.mp4")["streams"][0]["width"], 854);
    assert_eq!(sweatbox::Picture::open(folder.path("a.png")).unwrap().size(), [853, 480]);
}

#[test]
fn a_failed_run_keeps_the_old_movie_and_leaves_nothing_new() {
    let folder = Folder::new();
    folder.write("a.mp4", "old");
    folder.write("blocked", "a file where a folder is needed");
    let (_, log) = folder.exits(3, "render builtin:arm --size 64x64 -o a.mp4 -o blocked/a.#.png");
    assert_contains(&log, &["blocked/a.1.png", "cannot write"]);
    assert_eq!((folder.text("a.mp4"), folder.names("")), ("old".into(), vec!["a.mp4".to_owned(), "blocked".into()]));
}

#[test]
fn every_transfer_tag_is_written_by_every_kind_of_codec() {
    let folder = Folder::new();
    folder.write("wide.1.png", crate::pictures::png(256, 120, |_, _| [90, 90, 90, 255]));
    let tags = [("gamma22", Some("bt470m")), ("bt709", Some("bt709")), ("unspecified", None)];
    for (transfer, wanted) in tags {
        for (codec, movie) in
            [("h264", "a.mp4"), ("h265", "a.mp4"), ("prores", "a.mov"), ("dnxhr", "a.mov"), ("vp9", "a.webm")]
        {
            folder.run(&format!("encode wide.#.png --set output.transfer={transfer} --codec {codec} -o {movie}"));
            assert_eq!(video(&folder, movie)["color_transfer"].as_str(), wanted, "{transfer} in {codec}");
        }
    }
}

#[test]
fn chroma_lies_where_its_tag_says() {
    let folder = Folder::new();
    // The bar's middle is at 100.5, where a pixel's centre counts as a whole number.
    let bar = |x: u32, _| if (93..=108).contains(&x) { [200, 60, 60, 255] } else { [90, 90, 90, 255] };
    folder.write("bar.1.png", crate::pictures::png(256, 120, bar));
    for (codec, movie) in
        [("h264", "a.mp4"), ("h265", "a.mp4"), ("prores", "a.mov"), ("dnxhr", "a.mov"), ("vp9", "a.webm")]
    {
        folder.run(&format!("encode bar.#.png --set output.crf=4 --codec {codec} -o {movie}"));
        let stream = video(&folder, movie);
        // ProRes and DNxHR have no tag, because 4:2:2 is always sited on the left.
        assert!(movie.ends_with("mov") || stream["chroma_location"] == "left", "{codec}: {stream}");
        let red = tool(&folder, "ffmpeg", movie, "-vf extractplanes=v -pix_fmt gray -f rawvideo -");
        let row = &red[30 * 128..][..128];
        let excess = |index: usize| f32::from(row[index]) - f32::from(row[0]);
        let middle =
            (40..60).map(|index| 2.0 * index as f32 * excess(index)).sum::<f32>() / (40..60).map(excess).sum::<f32>();
        assert!((middle - 100.5).abs() < 0.15, "{codec}: {middle}");
    }
}

#[test]
fn no_setting_selects_a_profile_that_players_lack() {
    let folder = Folder::new();
    write_grey_frames(&folder, 1..=4);
    let encode = "encode f.####.png --fps 24 --set output.crf=0";
    assert_contains(&folder.exits(0, &format!("{encode} -o a.mp4")).1, &["H.264 at CRF 0", "so 1 is used"]);
    assert_eq!(video(&folder, "a.mp4")["profile"], "High");
    for (codec, movie, profile) in
        [("h264", "a.mp4", "High"), ("h265", "a.mp4", "Main 10"), ("vp9", "a.webm", "Profile 0")]
    {
        folder.run(&format!("{encode} --set output.all_keyframes=true --codec {codec} -o {movie}"));
        assert_eq!(video(&folder, movie)["profile"], profile);
        assert!(list(&probe(&folder, movie)["frames"]).iter().all(|frame| frame["key_frame"] == 1), "{codec}");
    }
}

#[test]
fn encode_turns_frames_upright_and_warns_of_what_it_cannot_show() {
    use crate::plates::{RED, assert_corners, quadrants, with_exif_orientation, write_exr};
    let folder = Folder::new();
    for frame in 1..=2 {
        folder.write(&format!("f.{frame}.jpg"), with_exif_orientation(&quadrants(64, 32), 6));
    }
    folder.run("encode f.#.jpg -o a.mp4");
    let stream = video(&folder, "a.mp4");
    assert_eq!([&stream["width"], &stream["height"]], [32, 64]);
    assert_corners(&rgba(&folder, "a.mp4")[..32 * 64], 32, "BRWG");

    write_exr(&folder, "g.1.exr", &RED, |attributes| {
        attributes.pixel_aspect = 2.0;
        attributes.chromaticities = Some(crate::plates::AP0);
    });
    assert_contains(&folder.exits(0, "encode g.#.exr -o b.mp4").1, &["pixel aspect of 2", "primaries other than"]);
}

#[test]
fn the_shortest_h265_movies_start_at_time_zero() {
    let folder = Folder::new();
    write_grey_frames(&folder, 1..=3);
    for count in 1..=3 {
        folder.run(&format!("encode f.####.png --frames 1-{count} --fps 25 --codec h265 -o a.mp4"));
        let stream = video(&folder, "a.mp4");
        assert_eq!(
            [&stream["start_time"], &stream["duration"]],
            ["0.000000", &format!("{:.6}", 0.04 * f64::from(count))]
        );
        assert_eq!(shown(&folder, "a.mp4"), [1, 2, 3][..count as usize]);
    }
}

#[test]
fn a_reel_name_is_written_for_editorial() {
    let folder = Folder::new();
    let render = "render builtin:box --size 64x64 --set shot.name=sh010 --set output.reel=A_{shot}";
    folder.run(&format!("{render} -o a.mov -o a.mp4 -o a.webm"));
    for (movie, entries) in [("a.mov", "stream_tags"), ("a.mp4", "format_tags"), ("a.webm", "stream_tags")] {
        let found = tool(&folder, "ffprobe", movie, &format!("-show_entries {entries}=reel_name -of csv=p=0"));
        assert_eq!(String::from_utf8(found).unwrap().trim(), "A_sh010", "{movie}");
    }
    folder.refuses(&format!("{render}{{frame}} -o a.mov"), &["changes from frame to frame"]);
}
