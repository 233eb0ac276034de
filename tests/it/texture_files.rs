//! DDS and TIFF files in the layouts that studios store, written byte by byte.

use crate::support::*;
use sweatbox::Picture;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

/// Decodes a file, and checks that it is refused without its last byte.
#[track_caller]
fn pixels(file: &[u8]) -> Vec<[u8; 4]> {
    let folder = Folder::new();
    let error = Picture::open(folder.write("cut", &file[..file.len() - 1])).unwrap_err();
    assert_contains(&error.to_string(), &["cut off"]);
    Picture::open(folder.write("whole", file)).unwrap().pixels().to_vec()
}

/// Makes a DDS file of one row. `format` is its flags, code, bits in a pixel, and four masks.
fn dds(width: u32, format: [u32; 7], data: &[u8]) -> Vec<u8> {
    let header = [&[124, 0x1007, 1, width, 0, 0, 0][..], &[0; 11], &[32], &format, &[0x1000, 0, 0, 0, 0]].concat();
    [b"DDS ", &header.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()[..], data].concat()
}

fn coded_dds(width: u32, code: &[u8; 4], data: &[u8]) -> Vec<u8> {
    dds(width, [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0], data)
}

/// Makes a DDS file of one pixel, with Direct3D 10's header and its number for a format.
fn dx10(format: u32, data: &[u8]) -> Vec<u8> {
    coded_dds(1, b"DX10", &[&[format, 3, 0, 1, 0].map(u32::to_le_bytes).concat()[..], data].concat())
}

#[test]
fn dds_blocks_are_decoded_and_cropped_to_the_picture() {
    let [red, green] = [[0x00, 0xF8, 0, 0, 0, 0, 0, 0], [0xE0, 0x07, 0, 0, 0, 0, 0, 0]];
    let level = |value: u8| [value, 0, 0, 0, 0, 0, 0, 0];
    assert_eq!(pixels(&coded_dds(5, b"DXT1", &[red, green].concat())), [RED, RED, RED, RED, GREEN]);
    assert_eq!(pixels(&coded_dds(1, b"DXT3", &[[0x88; 8], red].concat())), [[255, 0, 0, 0x88]]);
    assert_eq!(pixels(&coded_dds(1, b"DXT5", &[level(64), red].concat())), [[255, 0, 0, 64]]);
    assert_eq!(pixels(&coded_dds(1, b"BC4U", &level(64))), [[64, 64, 64, 255]]);
    assert_eq!(pixels(&coded_dds(1, b"ATI2", &[level(128), level(128)].concat())), [[128, 128, 255, 255]]);
    // BC7's mode 6, with the ends of red and alpha all ones. The shared lowest bit also lifts green and blue.
    let mode_6: u128 = 1 << 6 | 0x3FFF << 7 | 0xFFFF << 49;
    assert_eq!(pixels(&dx10(98, &mode_6.to_le_bytes())), [[255, 1, 1, 255]]);
}

#[test]
fn uncompressed_dds_follows_its_masks_or_its_format() {
    assert_eq!(pixels(&dds(1, [0x41, 0, 32, 0xFF_0000, 0xFF00, 0xFF, 0xFF << 24], &[1, 2, 3, 4])), [[3, 2, 1, 4]]);
    assert_eq!(pixels(&dds(1, [0x40, 0, 24, 0xFF_0000, 0xFF00, 0xFF, 0], &[1, 2, 3])), [[3, 2, 1, 255]]);
    assert_eq!(pixels(&dds(2, [0x40, 0, 16, 0xF800, 0x7E0, 0x1F, 0], &[0, 0xF8, 0xE0, 7])), [RED, GREEN]);
    assert_eq!(pixels(&dds(1, [0x2_0001, 0, 16, 0xFF, 0, 0, 0xFF00], &[9, 7])), [[9, 9, 9, 7]]);
    assert_eq!(pixels(&dx10(29, &[1, 2, 3, 4])), [[1, 2, 3, 4]]);
    assert_eq!(pixels(&dx10(2, &[0.5_f32, 0.0, 1.0, 1.0].map(f32::to_le_bytes).concat())), [[188, 0, 255, 255]]);
}

const BITS: u16 = 258;
const PHOTOMETRIC: u16 = 262;
const SAMPLES: u16 = 277;
const PLANES: u16 = 284;
const PREDICTOR: u16 = 317;
const COLOR_MAP: u16 = 320;
const EXTRA_SAMPLES: u16 = 338;
const SAMPLE_FORMAT: u16 = 339;

/// Makes an uncompressed TIFF of two pixels, with one strip for each plane. All values are 16-bit.
fn tiff(is_big_endian: bool, tags: &[(u16, &[u16])], planes: &[&[u8]]) -> Vec<u8> {
    /// The directory and its longer values end before this offset.
    const DATA: u16 = 2000;
    let short = |value: u16| if is_big_endian { value.to_be_bytes() } else { value.to_le_bytes() };
    let long = |value: usize| if is_big_endian { (value as u32).to_be_bytes() } else { (value as u32).to_le_bytes() };
    let lengths: Vec<u16> = planes.iter().map(|plane| plane.len() as u16).collect();
    let offsets: Vec<u16> = (0..planes.len()).map(|plane| DATA + lengths[..plane].iter().sum::<u16>()).collect();
    let mut tags = [tags, &[(256, &[2]), (257, &[1]), (273, &offsets), (279, &lengths)]].concat();
    tags.retain(|(_, values)| !values.is_empty());
    tags.sort();
    let mut file = [if is_big_endian { *b"MM" } else { *b"II" }, short(42)].concat();
    file.extend(long(8).into_iter().chain(short(tags.len() as u16)));
    let directory_end = file.len() + 12 * tags.len() + 4;
    let mut longer = Vec::new();
    for (tag, values) in tags {
        let mut bytes: Vec<u8> = values.iter().flat_map(|&value| short(value)).collect();
        if bytes.len() > 4 {
            let offset = long(directory_end + longer.len()).to_vec();
            longer.extend(std::mem::replace(&mut bytes, offset));
        }
        bytes.resize(4, 0);
        file.extend([&short(tag)[..], &short(3), &long(values.len()), &bytes].concat());
    }
    file.extend(long(0).into_iter().chain(longer));
    file.resize(DATA.into(), 0);
    [file, planes.concat()].concat()
}

#[test]
fn a_palette_tiff_has_its_palettes_colours() {
    for (bits, indices) in [(8, &[1, 0][..]), (4, &[0x10]), (1, &[0x80])] {
        let count = 1 << bits;
        let mut map = vec![0; 3 * count];
        map[1] = u16::MAX;
        map[count] = u16::MAX;
        for is_big_endian in [false, true] {
            let file = tiff(is_big_endian, &[(PHOTOMETRIC, &[3]), (BITS, &[bits]), (COLOR_MAP, &map)], &[indices]);
            assert_eq!(pixels(&file), [RED, GREEN], "{bits} bits");
        }
    }
}

#[test]
fn planes_of_tiles_that_overhang_the_picture_are_refused() {
    let tiles: [(u16, &[u16]); 4] = [(322, &[16]), (323, &[16]), (324, &[2000; 3]), (325, &[256; 3])];
    let tags = [&[(PHOTOMETRIC, &[2][..]), (BITS, &[8; 3]), (SAMPLES, &[3]), (PLANES, &[2])], &tiles[..]].concat();
    let file = [tiff(false, &tags, &[]), vec![0; 256]].concat();
    let error = Picture::open(Folder::new().write("a.tif", file)).unwrap_err();
    assert_contains(&error.to_string(), &["whole number of tiles"]);
}

#[test]
fn the_ordinary_tiff_layouts_are_read() {
    let read = |photometric: u16, bits: u16, samples: u16, more: &[(u16, &[u16])], planes: &[&[u8]]| {
        let bits = vec![bits; samples.into()];
        pixels(&tiff(
            false,
            &[&[(PHOTOMETRIC, &[photometric][..]), (BITS, &bits), (SAMPLES, &[samples])], more].concat(),
            planes,
        ))
    };
    let [white, black] = [[255; 4], [0, 0, 0, 255]];
    assert_eq!(read(0, 1, 1, &[], &[&[0x40]]), [white, black]);
    assert_eq!(read(1, 4, 1, &[], &[&[0xF0]]), [white, black]);
    assert_eq!(read(1, 8, 2, &[(EXTRA_SAMPLES, &[2])], &[&[9, 7, 255, 255]]), [[9, 9, 9, 7], white]);
    assert_eq!(read(2, 8, 3, &[(PLANES, &[2])], &[&[255, 0], &[0, 255], &[0, 0]]), [RED, GREEN]);
    assert_eq!(read(2, 16, 3, &[], &[&[255, 255, 0, 0, 0, 0, 0, 0, 255, 255, 0, 0]]), [RED, GREEN]);
    assert_eq!(read(5, 8, 4, &[], &[&[0, 255, 255, 0, 0, 0, 0, 255]]), [RED, black]);
    let premultiplied = read(2, 8, 4, &[(EXTRA_SAMPLES, &[1])], &[&[51, 0, 0, 51, 0, 255, 0, 255]]);
    assert_eq!(premultiplied, [[255, 0, 0, 51], GREEN]);
    // Photoshop does not say what its alpha channel is, and stores each pixel as a difference from the last.
    let photoshop = read(2, 8, 4, &[(EXTRA_SAMPLES, &[0]), (PREDICTOR, &[2])], &[&[1, 2, 3, 4, 1, 1, 1, 1]]);
    assert_eq!(photoshop, [[1, 2, 3, 4], [2, 3, 4, 5]]);
    let halves = [0.5, 1.0].map(|value| half::f16::from_f32(value).to_le_bytes()).concat();
    assert_eq!(read(1, 16, 1, &[(SAMPLE_FORMAT, &[3])], &[&halves]), [[188, 188, 188, 255], white]);
}
