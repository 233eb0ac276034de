//! Stills and sequences as plates: their formats, pixel aspects, orientations and colour tags.

use crate::pictures::png;
use crate::support::*;
use exr::meta::attribute::Chromaticities;
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, ImageAttributes, Vec2, WritableImage};
use image::{ImageEncoder, RgbImage};
use sweatbox::Picture;

pub const RED: [(&str, f32); 3] = [("R", 1.0), ("G", 0.0), ("B", 0.0)];
/// The primaries of ACES 2065-1.
pub const AP0: Chromaticities = Chromaticities {
    red: Vec2(0.7347, 0.2653),
    green: Vec2(0.0, 1.0),
    blue: Vec2(0.0001, -0.077),
    white: Vec2(0.32168, 0.33767),
};

/// Runs the `ffmpeg` command in the folder. The arguments are split at spaces.
#[track_caller]
pub fn ffmpeg(folder: &Folder, arguments: &str) {
    let mut command = assert_cmd::Command::new("ffmpeg");
    command.current_dir(folder.path("")).args(["-v", "error", "-y"]).args(arguments.split(' ')).assert().success();
}

/// A command that renders nothing but a plate over black.
pub fn plate_command(plate: &str, size: &str) -> String {
    let stage = "--set camera={position=[0,0,5],target=[0,0,9]} --set stage={floor=false,background='black'}";
    format!("render builtin:ball {stage} --size {size} --plate {plate}")
}

/// Renders a plate, and gives the picture and the warnings.
#[track_caller]
pub fn show(folder: &Folder, plate: &str, size: &str) -> (Picture, String) {
    let (_, log) = folder.exits(0, &format!("{} --frames 1 -o shown.png", plate_command(plate, size)));
    (Picture::open(folder.path("shown.png")).unwrap(), log)
}

/// The number of rows in which the plate covers the black background.
pub fn plate_height(picture: &Picture) -> usize {
    picture.pixels().chunks(picture.size()[0] as usize).filter(|row| row[2][..3] != [0; 3]).count()
}

/// Red and green above, blue and white below.
pub fn quadrants(width: u32, height: u32) -> RgbImage {
    let colors = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]];
    RgbImage::from_fn(width, height, |x, y| colors[(2 * x / width + 2 * (2 * y / height)) as usize].into())
}

/// `wanted` has the initials of the corners' colours, in reading order.
#[track_caller]
pub fn assert_corners(pixels: &[[u8; 4]], width: usize, wanted: &str) {
    let initial = |index: usize| match pixels[index].map(|channel| channel > 127) {
        [true, false, false, _] => 'R',
        [false, true, false, _] => 'G',
        [false, false, true, _] => 'B',
        [true, true, true, _] => 'W',
        _ => '?',
    };
    assert_eq!(String::from_iter([0, width - 1, pixels.len() - width, pixels.len() - 1].map(initial)), wanted);
}

pub fn with_exif_orientation(image: &RgbImage, orientation: u8) -> Vec<u8> {
    let exif = [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[orientation][..], &[0; 6]].concat();
    let mut jpeg = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
    encoder.set_exif_metadata(exif).unwrap();
    encoder.write_image(image, image.width(), image.height(), image::ExtendedColorType::Rgb8).unwrap();
    jpeg
}

/// Writes 32x32 pixels, with one value in each of the named channels.
pub fn write_exr(folder: &Folder, name: &str, channels: &[(&str, f32)], edit: impl FnOnce(&mut ImageAttributes)) {
    let channel = |&(name, value): &(&str, f32)| AnyChannel::new(name, FlatSamples::F32(vec![value; 32 * 32]));
    let mut image =
        exr::prelude::Image::from_channels((32, 32), AnyChannels::sort(channels.iter().map(channel).collect()));
    edit(&mut image.attributes);
    image.write().to_file(folder.path(name)).unwrap();
}

/// Makes a big-endian, 10-bit DPX file of `quadrants`, and replaces some bytes of its header.
fn dpx(folder: &Folder, edits: &[(usize, &[u8])]) -> Vec<u8> {
    quadrants(32, 32).save(folder.path("quadrants.png")).unwrap();
    ffmpeg(folder, "-i quadrants.png -pix_fmt gbrp10be clean.dpx");
    let mut bytes = folder.read("clean.dpx");
    for &(offset, value) in edits {
        bytes[offset..][..value.len()].copy_from_slice(value);
    }
    bytes
}

#[test]
fn dpx_files_of_every_depth_and_byte_order_give_their_code_values() {
    let folder = Folder::new();
    // At an odd width, lines need padding.
    let color = |x: u32, y: u32| [7 * x as u8, 50 * y as u8, 255 - 3 * x as u8, 255 - 9 * y as u8];
    folder.write("colour.png", png(35, 5, color));
    folder.write("grey.png", png(35, 5, |x, y| [color(x, y)[0]; 4]));
    let formats = [
        "rgb24", "rgba", "abgr", "gbrp10le", "gbrp10be", "gbrp12le", "gbrp12be", "rgb48le", "rgba64be", "gray",
        "gray16le",
    ];
    for format in formats {
        let source = if format.starts_with("gray") { "grey.png" } else { "colour.png" };
        ffmpeg(&folder, &format!("-i {source} -pix_fmt {format} a.dpx"));
        let [found, wanted] = ["a.dpx", source].map(|name| Picture::open(folder.path(name)).unwrap());
        let channels = if ["rgba", "abgr", "rgba64be"].contains(&format) { 4 } else { 3 };
        assert_eq!(found.size(), [35, 5]);
        for (found, wanted) in found.pixels().iter().zip(wanted.pixels()) {
            assert!(
                (0..channels).all(|at| found[at].abs_diff(wanted[at]) <= 1),
                "{format}: {found:?} is not {wanted:?}"
            );
        }
    }
}

#[test]
fn a_dpx_plate_follows_its_header() {
    let folder = Folder::new();
    folder.write("plain.0001.dpx", dpx(&folder, &[]));
    let (picture, log) = show(&folder, "plain.####.dpx", "64x64");
    assert_corners(picture.pixels(), 64, "RGBW");
    assert_eq!(log, "");

    // The orientation is bottom to top, the transfer is printing density, and the pixel aspect is 2:1.
    folder.write("scan.DPX", dpx(&folder, &[(768, &[0, 2]), (801, &[1]), (1628, &[0, 0, 0, 2, 0, 0, 0, 1])]));
    let (picture, log) = show(&folder, "scan.DPX", "64x32");
    assert_corners(picture.pixels(), 64, "BWRG");
    assert_eq!(plate_height(&show(&folder, "scan.DPX", "64x64").0), 32);
    assert_contains(&log, &["scan.DPX", "a log transfer"]);
}

#[test]
fn a_dpx_file_that_cannot_be_read_is_refused_with_its_fault() {
    let folder = Folder::new();
    let whole = dpx(&folder, &[]);
    let cases = [
        (whole[..whole.len() - 1].to_vec(), "cut off"),
        (whole[..900].to_vec(), "cut off"),
        (dpx(&folder, &[(4, &[0xFF; 4])]), "cut off"),
        (dpx(&folder, &[(772, &[0; 4])]), "no pixels"),
        (dpx(&folder, &[(800, &[100])]), "not grey, RGB or RGBA"),
        (dpx(&folder, &[(803, &[32])]), "32 bits"),
        (dpx(&folder, &[(806, &[0, 1])]), "run-length"),
    ];
    for (bytes, fault) in cases {
        let error = Picture::open(folder.write("bad.dpx", bytes)).unwrap_err();
        assert_contains(&error.to_string(), &["bad.dpx", fault]);
    }
}

#[test]
fn an_exr_plate_is_stretched_by_its_pixel_aspect() {
    let folder = Folder::new();
    for (aspect, height) in [(2.0, 32), (0.8, 80)] {
        write_exr(&folder, "a.exr", &RED, |attributes| attributes.pixel_aspect = aspect);
        let (picture, log) = show(&folder, "a.exr", "64x100");
        assert_eq!((plate_height(&picture), log.as_str()), (height, ""));
    }
}

#[test]
fn an_exr_gives_its_beauty_from_whichever_channels_hold_it() {
    let folder = Folder::new();
    let open = |channels: &[(&str, f32)]| {
        write_exr(&folder, "a.exr", channels, |_| {});
        Picture::open(folder.path("a.exr")).map(|picture| picture.pixels()[0]).map_err(|error| error.to_string())
    };
    let red = |layer: &str| ["R", "G", "B"].map(|channel| (format!("{layer}.{channel}"), f32::from(channel == "R")));
    let blue = |layer: &str| ["R", "G", "B"].map(|channel| (format!("{layer}.{channel}"), f32::from(channel == "B")));
    let open_both = |first: [(String, f32); 3], second: [(String, f32); 3]| {
        open(&first.iter().chain(&second).map(|(name, value)| (name.as_str(), *value)).collect::<Vec<_>>())
    };
    assert_eq!(open(&[("Y", 0.18)]), Ok([118, 118, 118, 255]));
    assert_eq!(open(&[("Y", 0.2), ("A", 0.2)]), Ok([255, 255, 255, 51]));
    assert_eq!(open(&[("bg.red", 1.0), ("bg.green", 0.0), ("bg.blue", 0.0), ("Z", 9.0)]), Ok([255, 0, 0, 255]));
    assert_eq!(
        open(&[&RED[..], &[("beauty.R", 0.0), ("beauty.G", 0.0), ("beauty.B", 1.0)]].concat()),
        Ok([255, 0, 0, 255])
    );
    assert_eq!(open_both(blue("ViewLayer.AO"), red("ViewLayer.Combined")), Ok([255, 0, 0, 255]));
    assert_contains(
        &open_both(blue("diffuse"), red("specular")).unwrap_err(),
        &["no main layer", "diffuse", "specular"],
    );
    assert_contains(&open(&[("Z", 1.0)]).unwrap_err(), &["no layer with R, G and B"]);
}

#[test]
fn an_exr_shows_its_display_window_whether_its_data_is_larger_or_smaller() {
    let folder = Folder::new();
    for (corner, size, red_corner) in [((-8, -4), (48, 48), [8, 4]), ((8, 4), (16, 16), [0, 0])] {
        let window = exr::prelude::IntegerBounds::new(corner, size);
        write_exr(&folder, "a.exr", &RED, |attributes| attributes.display_window = window);
        let picture = Picture::open(folder.path("a.exr")).unwrap();
        assert_eq!(picture.size(), [size.0 as u32, size.1 as u32]);
        for (index, pixel) in picture.pixels().iter().enumerate() {
            let has_data = [index % size.0, index / size.0]
                .iter()
                .zip(red_corner)
                .all(|(at, from)| (from..from + 32).contains(at));
            assert_eq!(pixel[0], if has_data { 255 } else { 0 }, "pixel {index}");
        }
    }
}

#[test]
fn a_still_with_other_primaries_or_unequal_densities_gets_one_warning() {
    let folder = Folder::new();
    for frame in 1..=2 {
        write_exr(&folder, &format!("aces.{frame}.exr"), &RED, |attributes| attributes.chromaticities = Some(AP0));
    }
    let (_, log) =
        folder.exits(0, &format!("{} --set shot.frames=1-2 -o a.#.png", plate_command("aces.#.exr", "32x32")));
    assert_eq!(log.matches("primaries other than sRGB's").count(), 1, "{log}");

    for (name, profile) in
        [("p3.png", moxcms::ColorProfile::new_display_p3()), ("srgb.png", moxcms::ColorProfile::new_srgb())]
    {
        let mut encoder = image::codecs::png::PngEncoder::new(std::fs::File::create(folder.path(name)).unwrap());
        encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
        encoder.write_image(&quadrants(8, 8), 8, 8, image::ExtendedColorType::Rgb8).unwrap();
    }
    ffmpeg(&folder, "-i srgb.png -vf setsar=2 wide.png -vf setsar=2 wide.jpg -vf setsar=1 square.jpg");
    for (plate, warning) in [("p3.png", "primaries"), ("wide.png", "pixel densities"), ("wide.jpg", "pixel densities")]
    {
        assert_contains(&show(&folder, plate, "32x32").1, &[plate, warning]);
    }
    folder.run("render builtin:box --size 32x32 -o own.exr -o own.png -o own.jpg");
    for plate in ["srgb.png", "square.jpg", "own.exr", "own.png", "own.jpg"] {
        assert_eq!(show(&folder, plate, "32x32").1, "");
    }
}

#[test]
fn a_jpeg_plate_is_turned_as_its_exif_says() {
    let folder = Folder::new();
    folder.write("a.jpg", with_exif_orientation(&quadrants(64, 32), 6));
    assert_corners(show(&folder, "a.jpg", "32x64").0.pixels(), 32, "BRWG");
}
