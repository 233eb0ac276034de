//! Sound as editors hand it over: with timestamps, joined from several files, in surround, or on several tracks.
#![cfg(feature = "video")]

use crate::movies::{click, tool};
use crate::pictures::png;
use crate::plates::ffmpeg;
use crate::support::*;

/// Makes a folder with `click.wav`, which lasts one second and clicks in its middle.
fn folder_with_click() -> Folder {
    let folder = Folder::new();
    folder.write("click.wav", click(1.0, 1));
    for frame in 1..=3 {
        folder.write(&format!("f.{frame}.png"), png(16, 16, |_, _| [0, 0, 0, 255]));
    }
    folder
}

/// Puts a sound under a movie of three seconds. Gives the movie's left and right samples, and the warnings.
#[track_caller]
fn play(folder: &Folder, sound: &str) -> ([Vec<f32>; 2], String) {
    let (_, log) = folder.exits(0, &format!("encode f.#.png --fps 1 --audio {sound} -o out.mov"));
    let bytes = tool(folder, "ffmpeg", "out.mov", "-vn -f f32le -");
    let samples: Vec<f32> = bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)).collect();
    let channels = samples.len() / (3 * 48_000);
    ([0, channels - 1].map(|channel| samples[channel..].iter().copied().step_by(channels).collect()), log)
}

/// `wanted` and `tolerance` are in seconds.
#[track_caller]
fn assert_clicks(samples: &[f32], wanted: &[f32], tolerance: f32) {
    let loud = samples.iter().enumerate().filter(|(_, sample)| sample.abs() > 0.2);
    let mut times: Vec<f32> = loud.map(|(index, _)| index as f32 / 48_000.0).collect();
    times.dedup_by(|later, earlier| *later - *earlier < 0.05);
    let are_close = times.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() <= tolerance);
    assert!(times.len() == wanted.len() && are_close, "{times:?} is not {wanted:?}");
}

#[test]
fn a_movies_sound_keeps_its_time_against_the_first_picture() {
    let folder = folder_with_click();
    let video = "-f lavfi -i color=s=32x32:r=24:d=2";
    let cases = [
        (format!("{video} -itsoffset 0.5 -i click.wav -c:a pcm_s16le"), "late.mov", 1.0),
        (format!("{video} -itsoffset 0.5 -i click.wav -c:a flac"), "late.mkv", 1.0),
        (format!("-itsoffset 0.25 {video} -i click.wav -fps_mode passthrough -c:a flac"), "early.mkv", 0.25),
        // These codecs start with padding, and MPEG-TS starts its clock at 1.4 s.
        (format!("{video} -i click.wav -c:a aac"), "padded.mp4", 0.5),
        (format!("{video} -i click.wav -c:a mp2"), "padded.ts", 0.5),
    ];
    for (arguments, movie, wanted) in cases {
        ffmpeg(&folder, &format!("{arguments} {movie}"));
        let ([left, _], log) = play(&folder, movie);
        println!("{movie}");
        assert_clicks(&left, &[wanted], 0.002);
        assert_eq!(log, "");
    }
    for movie in ["own.mp4", "own.mov", "own.webm"] {
        folder.run(&format!("encode f.#.png --fps 2 --audio click.wav -o {movie}"));
        println!("{movie}");
        assert_clicks(&play(&folder, movie).0[0], &[0.5], 0.001);
    }
}

#[test]
fn a_gap_in_the_timestamps_is_silent_and_rounded_ones_leave_none() {
    let folder = folder_with_click();
    ffmpeg(&folder, "-i click.wav -af asetpts=PTS+gte(T\\,0.2)*0.5/TB -c:a pcm_s16le gap.mkv");
    assert_clicks(&play(&folder, "gap.mkv").0[0], &[1.0], 0.002);

    for (codec, file) in [("pcm_s16le", "tone.mkv"), ("libvorbis", "tone.ogg"), ("libvorbis", "tone.webm")] {
        ffmpeg(&folder, &format!("-f lavfi -i aevalsrc=0.5*sin(600*t):d=4:s=44100 -c:a {codec} {file}"));
        let ([left, _], _) = play(&folder, file);
        // The tone itself changes by up to 0.007 from one sample to the next.
        assert!(left[2000..].windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.02), "{file}");
    }
}

#[test]
fn files_that_were_joined_play_one_after_the_other() {
    let folder = folder_with_click();
    for extension in ["mp3", "aac", "ts"] {
        ffmpeg(&folder, &format!("-i click.wav mono.{extension} -ar 48000 -ac 2 stereo.{extension}"));
        for second in ["mono", "stereo"] {
            let parts = ["mono", second].map(|name| folder.read(&format!("{name}.{extension}")));
            folder.write(&format!("joined.{extension}"), parts.concat());
            let ([left, right], log) = play(&folder, &format!("joined.{extension}"));
            println!("{second} {extension}");
            // Each encoder pads its file with up to three frames.
            assert_clicks(&left, &[0.5, 1.5], 0.09);
            assert_clicks(&right, &[0.5, 1.5], 0.09);
            assert_eq!(log, "");
        }
    }
}

#[test]
fn junk_in_the_middle_of_an_mp3_is_skipped_with_a_warning() {
    let folder = folder_with_click();
    ffmpeg(&folder, "-i click.wav -id3v2_version 0 -write_xing 0 part.mp3");
    folder.write("a.mp3", [folder.read("part.mp3"), b"junk".repeat(50), folder.read("part.mp3")].concat());
    let ([left, _], log) = play(&folder, "a.mp3");
    assert_clicks(&left, &[0.5, 1.5], 0.09);
    assert_contains(&log, &["a.mp3", "is skipped, first at 1.0"]);
}

#[test]
fn surround_is_mixed_down_without_clipping() {
    let folder = folder_with_click();
    for (layout, channels) in [("5.1", 6), ("7.1", 8), ("quad", 4)] {
        let tones = vec!["0.9*sin(600*t)"; channels].join("|");
        ffmpeg(&folder, &format!("-f lavfi -i aevalsrc={tones}:c={layout}:d=1:s=48000 a.wav"));
        for side in play(&folder, "a.wav").0 {
            assert_within(side.into_iter().fold(0.0, f32::max), 0.9, 0.01);
        }
    }
}

#[test]
fn tracks_for_left_and_right_are_joined_and_any_other_is_named_as_unused() {
    let folder = folder_with_click();
    let inputs = "-i click.wav -i click.wav -c:a pcm_s24le";
    let speakers = "[0]channelmap=0:FL[left];[1]adelay=1000,channelmap=0:FR[right]";
    ffmpeg(&folder, &format!("{inputs} -filter_complex {speakers} -map [right] -map [left] speakers.mov"));
    let ([left, right], log) = play(&folder, "speakers.mov");
    assert_clicks(&left, &[0.5], 0.001);
    assert_clicks(&right, &[1.5], 0.001);
    assert_eq!(log, "");

    ffmpeg(&folder, &format!("{inputs} -map 0 -map 1 languages.mov"));
    assert_contains(&play(&folder, "languages.mov").1, &["has 2 sound tracks, and only track 1 is used"]);
}
