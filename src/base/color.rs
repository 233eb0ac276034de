//! Colours: conversion between sRGB and linear light, and the text form that scenes use.

use crate::base::diagnostic::Error;
use std::fmt;
use std::str::FromStr;

/// An sRGB colour with straight alpha, as it is stored in a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

impl Color {
    pub const TRANSPARENT: Self = Self([0; 4]);

    /// Makes an opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue, 255])
    }

    pub fn with_opacity(self, opacity: f32) -> Self {
        let [red, green, blue, _] = self.0;
        Self([red, green, blue, to_byte(opacity)])
    }

    pub fn is_opaque(self) -> bool {
        self.0[3] == 255
    }

    /// Returns each channel from 0 to 1, still sRGB-encoded.
    pub fn encoded(self) -> glam::Vec4 {
        self.0.map(|channel| f32::from(channel) / 255.0).into()
    }

    /// Returns the colour in linear light, with straight alpha.
    pub fn linear(self) -> glam::Vec4 {
        let encoded = self.encoded();
        encoded.truncate().map(linear_from_srgb).extend(encoded.w)
    }

    pub fn from_linear(linear: glam::Vec4) -> Self {
        Self(linear.truncate().map(srgb_from_linear).extend(linear.w).to_array().map(to_byte))
    }
}

/// Rounds a value from 0 to 1 to the nearest byte. Values outside that range are clamped.
pub fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// Decodes one channel by the sRGB transfer function (IEC 61966-2-1).
pub fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// Encodes one channel by the sRGB transfer function (IEC 61966-2-1).
pub fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.trim().to_lowercase();
        let digits: Option<Vec<u32>> = lower.trim_start_matches('#').chars().map(|digit| digit.to_digit(16)).collect();
        let join = |rgb, digit: &u32| rgb << 4 | digit;
        match (lower.as_str(), digits) {
            ("transparent", _) => Ok(Self::TRANSPARENT),
            ("black", _) => Ok(Self::hex(0)),
            ("white", _) => Ok(Self::hex(0xFF_FFFF)),
            (_, Some(digits)) if digits.len() == 6 => Ok(Self::hex(digits.iter().fold(0, join))),
            (_, Some(digits)) if digits.len() == 3 => {
                Ok(Self::hex(digits.iter().flat_map(|digit| [digit; 2]).fold(0, join)))
            }
            _ => Err(Error::input(format!("`{text}` is not a colour"))
                .help("write \"#rrggbb\", \"black\", \"white\" or \"transparent\"")),
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            [.., 0] => f.write_str("transparent"),
            [red, green, blue, _] => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
        }
    }
}
