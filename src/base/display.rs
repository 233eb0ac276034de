//! The standard of a display, which frames and movies are tagged with.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DisplayTag {
    pub primaries: Primaries,
    pub curve: Curve,
}

impl DisplayTag {
    pub const SRGB: Self = Self { primaries: Primaries::Bt709, curve: Curve::Srgb };

    /// Reads the codes of ITU-T H.273. Gives `None` for those of any other display.
    pub fn from_codes(primaries: u8, curve: u8) -> Option<Self> {
        let primaries = Primaries::ALL.into_iter().find(|&known| known as u8 == primaries)?;
        Some(Self { primaries, curve: Curve::ALL.into_iter().find(|&known| known as u8 == curve)? })
    }
}

/// Each value is its code in ITU-T H.273.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Primaries {
    Bt709 = 1,
    Bt2020 = 9,
    P3Dci = 11,
    P3D65 = 12,
}

impl Primaries {
    const ALL: [Self; 4] = [Self::Bt709, Self::Bt2020, Self::P3Dci, Self::P3D65];

    /// The CIE xy coordinates of red, green, blue and white.
    pub const fn chromaticities(self) -> [[f32; 2]; 4] {
        const D65: [f32; 2] = [0.3127, 0.329];
        match self {
            Self::Bt709 => [[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], D65],
            Self::Bt2020 => [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], D65],
            Self::P3Dci => [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], [0.314, 0.351]],
            Self::P3D65 => [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], D65],
        }
    }
}

/// A transfer function. Each value is its code in ITU-T H.273.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Curve {
    /// Video for such a display is tagged as BT.709.
    Bt1886 = 1,
    /// This curve has no code of its own, so it gets the one for "unspecified".
    Gamma26 = 2,
    Gamma22 = 4,
    Srgb = 13,
    Pq = 16,
    Hlg = 18,
}

impl Curve {
    const ALL: [Self; 6] = [Self::Bt1886, Self::Gamma26, Self::Gamma22, Self::Srgb, Self::Pq, Self::Hlg];

    /// The exponent from code values to light, if the curve is a plain power.
    pub fn gamma(self) -> Option<f32> {
        match self {
            Self::Gamma22 => Some(2.2),
            Self::Bt1886 => Some(2.4),
            Self::Gamma26 => Some(2.6),
            Self::Srgb | Self::Pq | Self::Hlg => None,
        }
    }
}
