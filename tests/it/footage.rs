//! Movies as plates: their pixel aspects, display matrices, colour tags, timing and alpha.
#![cfg(feature = "video")]

use crate::movies::rgba;
use crate::pictures::png;
use crate::plates::{assert_corners, ffmpeg, plate_command, plate_height, quadrants, show};
use crate::support::*;
use sweatbox::Picture;

#[test]
fn a_movie_is_stretched_by_the_pixel_aspect_of_its_container_or_codec() {
    let folder = Folder::new();
    quadrants(256, 128).save(folder.path("a.png")).unwrap();
    ffmpeg(&folder, "-r 24 -i a.png -vf setsar=1 -pix_fmt yuv420p square.mp4");
    let movies = [
        ("-r 24 -i a.png -vf setsar=2 -c:v prores_ks", "prores.mov"),
        ("-r 24 -i a.png -vf setsar=2 -c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p", "dnxhr.mov"),
        ("-r 24 -i a.png -vf setsar=2 -pix_fmt yuv420p", "h264.mp4"),
        // Here the container overrules the codec.
        ("-i square.mp4 -c copy -aspect 4", "rewrapped.mkv"),
    ];
    for (arguments, movie) in movies {
        ffmpeg(&folder, &format!("{arguments} {movie}"));
        assert_eq!(plate_height(&show(&folder, movie, "128x128").0), 32, "{movie}");
    }
}

#[test]
fn every_turn_and_mirror_of_a_display_matrix_is_followed() {
    let folder = Folder::new();
    quadrants(64, 32).save(folder.path("a.png")).unwrap();
    ffmpeg(&folder, "-r 24 -i a.png -pix_fmt yuv420p plain.mp4");
    let write_with_matrix = |[a, b, c, d]: [i32; 4]| {
        let mut movie = folder.read("plain.mp4");
        // The matrix lies 40 bytes into the track header, in 16.16 fixed point (ISO/IEC 14496-12).
        let start = movie.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
        movie.splice(start..start + 20, [a, b, 0, c, d].into_iter().flat_map(|entry| (entry << 16).to_be_bytes()));
        folder.write("a.mp4", movie);
    };
    let cases = [
        ([1, 0, 0, 1], "RGBW"),
        ([-1, 0, 0, 1], "GRWB"),
        ([1, 0, 0, -1], "BWRG"),
        ([-1, 0, 0, -1], "WBGR"),
        ([0, 1, -1, 0], "BRWG"),
        ([0, -1, 1, 0], "GWRB"),
        ([0, 1, 1, 0], "RBGW"),
        ([0, -1, -1, 0], "WGBR"),
    ];
    for (matrix, corners) in cases {
        write_with_matrix(matrix);
        let (size, width) = if matrix[0] == 0 { ("32x64", 32) } else { ("64x32", 64) };
        assert_corners(show(&folder, "a.mp4", size).0.pixels(), width, corners);
        assert_corners(&rgba(&folder, "a.mp4"), width, corners);
    }
    write_with_matrix([1, 1, -1, 1]);
    assert_contains(&show(&folder, "a.mp4", "64x32").1, &["a.mp4", "not a turn by right angles"]);
}

#[test]
fn the_colour_matrix_is_the_tagged_one_or_else_goes_by_the_size() {
    let folder = Folder::new();
    let cases = [
        ([1280, 534], "bt709", "unknown"),
        ([720, 576], "bt601", "unknown"),
        ([64, 64], "bt709", "bt709"),
        ([1280, 720], "bt601", "smpte170m"),
        ([64, 64], "smpte240m", "smpte240m"),
        ([64, 64], "fcc", "fcc"),
        ([64, 64], "bt2020", "bt2020nc"),
    ];
    for ([width, height], matrix, tag) in cases {
        folder.write("a.png", png(width, height, |_, _| [32, 192, 64, 255]));
        let filters =
            format!("scale=out_color_matrix={matrix}:flags=accurate_rnd,format=yuv420p10,setparams=colorspace={tag}");
        ffmpeg(&folder, &format!("-r 24 -i a.png -vf {filters} -colorspace {tag} -c:v ffv1 a.mkv"));
        let found = pixel(&show(&folder, "a.mkv", "64x64").0, [32.0, 32.0]);
        assert!(
            found.iter().zip([32, 192, 64]).all(|(found, wanted)| found.abs_diff(wanted) <= 1),
            "{matrix}: {found:?}"
        );
    }
}

#[test]
fn hdr_transfers_and_other_primaries_get_a_warning() {
    let folder = Folder::new();
    quadrants(64, 32).save(folder.path("a.png")).unwrap();
    let cases = [
        ("arib-std-b67", "bt2020", "the HLG transfer of HDR and bt2020 primaries"),
        ("smpte2084", "bt709", "the PQ transfer"),
        ("bt709", "smpte432", "smpte432 primaries"),
        ("smpte170m", "smpte170m", ""),
    ];
    for (transfer, primaries, warning) in cases {
        let tags = format!(
            "-vf setparams=color_trc={transfer}:color_primaries={primaries} -color_trc {transfer} -color_primaries {primaries}"
        );
        ffmpeg(&folder, &format!("-r 24 -i a.png {tags} -pix_fmt yuv420p a.mov"));
        let (_, log) = show(&folder, "a.mov", "64x32");
        assert!(log.contains(warning) && log.is_empty() == warning.is_empty(), "{transfer}: {log}");
    }
}

#[test]
fn dropped_frames_get_a_warning_and_rounded_timestamps_do_not() {
    let folder = Folder::new();
    let source = "-f lavfi -i color=s=32x32:r=24:d=2";
    for (dropped, last_before) in [("between(n\\,10\\,19)", 10), ("eq(n\\,24)", 24), ("eq(n\\,1)", 1)] {
        ffmpeg(&folder, &format!("{source} -vf select=not({dropped}) -fps_mode passthrough a.mkv"));
        assert_contains(
            &show(&folder, "a.mkv", "32x32").1,
            &["variable frame rate", &format!("its frame {last_before} [plate_rate]")],
        );
    }
    for movie in ["b.mkv", "b.gif", "b.ts", "b.avi"] {
        ffmpeg(&folder, &format!("{source} {movie}"));
        assert!(!show(&folder, movie, "32x32").1.contains("variable"), "{movie}");
    }
}

#[test]
fn our_own_transparent_movies_keep_their_alpha_from_any_start() {
    let folder = Folder::new();
    for frame in 1..=6 {
        folder
            .write(&format!("f.{frame}.png"), png(64, 32, |x, _| [255, 255, 255, if x < 8 * frame { 255 } else { 0 }]));
    }
    folder.run("encode f.#.png --codec prores_4444 -o a.webm -o a.mov");
    for movie in ["a.webm", "a.mov"] {
        let render = format!("{} --set shot.frames=1-6 --set stage.background=#0000ff", plate_command(movie, "64x32"));
        assert_eq!(folder.exits(0, &format!("{render} --frames 4 -o alone.png")).1, "");
        folder.run(&format!("{render} -o all.#.png"));
        let [alone, in_order] = ["alone.png", "all.4.png"].map(|name| Picture::open(folder.path(name)).unwrap());
        assert_eq!(alone, in_order);
        assert_corners(alone.pixels(), 64, "WBWB");
        assert!(pixel(&alone, [29.0, 9.0])[0] > 240 && pixel(&alone, [35.0, 9.0])[0] < 15, "{movie}");
    }
}
