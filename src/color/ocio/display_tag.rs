//! Recognises a display's standard from a name in a config.

use crate::base::display::{Curve, DisplayTag, Primaries};

/// The first word that a name holds decides. Words for a curve come before those for a gamut, which only imply one.
const CURVES: [(&str, Curve); 15] = [
    ("2084", Curve::Pq),
    ("pq", Curve::Pq),
    ("hlg", Curve::Hlg),
    ("g26", Curve::Gamma26),
    ("gamma26", Curve::Gamma26),
    ("g22", Curve::Gamma22),
    ("gamma22", Curve::Gamma22),
    ("g24", Curve::Bt1886),
    ("gamma24", Curve::Bt1886),
    ("1886", Curve::Bt1886),
    ("srgb", Curve::Srgb),
    ("displayp3", Curve::Srgb),
    ("p3", Curve::Gamma26),
    ("709", Curve::Bt1886),
    ("2020", Curve::Bt1886),
];
const PRIMARIES: [(&str, Primaries); 6] = [
    ("2020", Primaries::Bt2020),
    ("2100", Primaries::Bt2020),
    ("p3d65", Primaries::P3D65),
    ("p3dci", Primaries::P3Dci),
    ("dcip3", Primaries::P3Dci),
    ("p3", Primaries::P3D65),
];
/// A name with one of these describes an encoding that no tag has, whatever else it holds.
const OTHER_ENCODINGS: [&str; 3] = ["dcdm", "adobe", "p3d60"];

/// `name` is such as "Rec.1886 Rec.709 - Display", "g22_rec709_display" or "Output - P3D65 (Rec.709 Limited)".
pub fn tag_named_by(name: &str) -> Option<DisplayTag> {
    let letters = name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    if OTHER_ENCODINGS.iter().any(|word| letters.contains(word)) {
        return None;
    }
    let &(_, curve) = CURVES.iter().find(|(word, _)| letters.contains(word))?;
    let primaries = PRIMARIES.iter().find(|(word, _)| letters.contains(word));
    Some(DisplayTag { primaries: primaries.map_or(Primaries::Bt709, |&(_, primaries)| primaries), curve })
}
