//! Checks `[warnings]`.

use crate::base::choice::name_of;
use crate::base::diagnostic::{Error, Level, Result, WarningKind, WarningLevels};
use crate::scene::document::Place;
use crate::scene::spec::{OTHER_WARNINGS, WarningsSpec};

pub fn check(spec: &WarningsSpec, place: &Place) -> Result<WarningLevels> {
    let mut levels = WarningLevels { named: Vec::new(), others: Level::Warn };
    for (key, &level) in spec.0.iter() {
        let name = key.trim().to_lowercase().replace('-', "_");
        match WarningKind::ALL.iter().find(|kind| name_of(kind) == name) {
            // Of two spellings of one name, the later wins.
            Some(&kind) => levels.named.insert(0, (kind, level)),
            None if name == OTHER_WARNINGS => levels.others = level,
            None => return Err(place.key(key).locate(Error::unknown("warning", key, WarningsSpec::keys()))),
        }
    }
    Ok(levels)
}
