//! A way of skinning by name, such as `dqs` or `lbs+twist+4`.

use crate::base::diagnostic::{Error, Result, ensure};
use crate::model::Skinning;
use std::fmt;

const BASES: [(&str, Skinning); 4] =
    [("lbs", Skinning::Lbs), ("dqs", Skinning::Dqs), ("blend", Skinning::Blend), ("cor", Skinning::Cor)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Method {
    pub skinning: Skinning,
    pub twist: bool,
    pub mush: bool,
    pub max_influences: Option<usize>,
}

/// What is done to a rig besides its skinning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SkinningOptions {
    /// `(joint, count)`: twist joints along the bone that starts at each.
    pub twist: Vec<(usize, u32)>,
    /// Smoothing passes of delta mush; 0 for none.
    pub mush: u32,
    pub max_influences: Option<usize>,
}

impl std::str::FromStr for Method {
    type Err = Error;

    /// A cure alone is one over `lbs`.
    fn from_str(text: &str) -> Result<Self> {
        let mut method = Self::default();
        for (at, word) in text.to_lowercase().split('+').map(str::trim).enumerate() {
            match (word, BASES.iter().find(|base| base.0 == word), word.parse::<usize>()) {
                (_, Some(&(_, skinning)), _) => {
                    ensure!(at == 0, "in `{text}`, only the first word can be a skinning method");
                    method.skinning = skinning;
                }
                ("twist", ..) => method.twist = true,
                ("mush" | "delta_mush" | "delta-mush", ..) => method.mush = true,
                (_, _, Ok(most @ 1..)) => method.max_influences = Some(most),
                _ => {
                    return Err(Error::unknown(
                        "method",
                        word,
                        BASES.map(|base| base.0).into_iter().chain(["lbs+twist", "lbs+mush", "lbs+4"]),
                    ));
                }
            }
        }
        Ok(method)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let base = BASES.iter().filter(|base| base.1 == self.skinning).map(|base| base.0.to_owned());
        let cures = [
            self.twist.then(|| "twist".to_owned()),
            self.mush.then(|| "mush".to_owned()),
            self.max_influences.map(|most| most.to_string()),
        ];
        f.write_str(&base.chain(cures.into_iter().flatten()).collect::<Vec<_>>().join("+"))
    }
}
