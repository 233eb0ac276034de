//! The names of skinning methods, such as `dqs` or `lbs+twist+4`.

use super::repair::Repairs;
use crate::base::diagnostic::{Error, Result, ensure};
use crate::model::Skinning;
use std::fmt;

const SKINNING_NAMES: [(&str, Skinning); 4] =
    [("lbs", Skinning::Lbs), ("dqs", Skinning::Dqs), ("blend", Skinning::Blend), ("cor", Skinning::Cor)];

/// A skinning method, with the options that its name switches on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Method {
    pub skinning: Skinning,
    pub clean: bool,
    pub smooth: bool,
    pub mirror: bool,
    pub twist: bool,
    pub mush: bool,
    pub max_influences: Option<usize>,
}

/// What is done to a rig besides its skinning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SkinningOptions {
    pub repairs: Repairs,
    /// Each entry is a joint, and the number of twist joints to insert along its bone.
    pub twist: Vec<(usize, u32)>,
    /// The number of smoothing passes for delta mush. 0 switches it off.
    pub mush: u32,
    /// Each vertex keeps only this many of its heaviest influences.
    pub max_influences: Option<usize>,
}

impl std::str::FromStr for Method {
    type Err = Error;

    /// A name that has only options, such as `twist` or `+clean`, means `lbs` with those options.
    fn from_str(text: &str) -> Result<Self> {
        let mut method = Self::default();
        for (index, word) in text.to_lowercase().trim().trim_start_matches('+').split('+').map(str::trim).enumerate() {
            if let Some(&(_, skinning)) = SKINNING_NAMES.iter().find(|(name, _)| *name == word) {
                ensure!(index == 0, "in `{text}`, only the first word can be a skinning method");
                method.skinning = skinning;
            } else if word == "clean" {
                method.clean = true;
            } else if word == "smooth" {
                method.smooth = true;
            } else if word == "mirror" {
                method.mirror = true;
            } else if word == "twist" {
                method.twist = true;
            } else if matches!(word, "mush" | "delta_mush" | "delta-mush") {
                method.mush = true;
            } else if let Ok(count @ 1..) = word.parse::<usize>() {
                method.max_influences = Some(count);
            } else {
                let names = SKINNING_NAMES.map(|(name, _)| name);
                return Err(Error::unknown(
                    "method",
                    word,
                    names.into_iter().chain([
                        "lbs+twist",
                        "lbs+mush",
                        "lbs+clean",
                        "lbs+smooth",
                        "lbs+mirror",
                        "lbs+4",
                    ]),
                ));
            }
        }
        Ok(method)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some((name, _)) = SKINNING_NAMES.iter().find(|(_, skinning)| *skinning == self.skinning) {
            f.write_str(name)?;
        }
        let options = [
            (self.clean, "+clean"),
            (self.smooth, "+smooth"),
            (self.mirror, "+mirror"),
            (self.twist, "+twist"),
            (self.mush, "+mush"),
        ];
        for (_, name) in options.into_iter().filter(|&(is_on, _)| is_on) {
            f.write_str(name)?;
        }
        if let Some(count) = self.max_influences {
            write!(f, "+{count}")?;
        }
        Ok(())
    }
}
