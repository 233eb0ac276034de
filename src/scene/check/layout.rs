//! Checks `[layout]`.

use crate::base::diagnostic::Result;
use crate::character::anim::Keyed;
use crate::scene::document::Place;
use crate::scene::plan::Layout;
use crate::scene::spec::{Arrangement, LayoutSpec};

/// Each view is baked and drawn as a shot of its own, so their number is bounded.
const MAX_VIEWS: usize = 16;
/// More panels than this in one row are too narrow to read, so they go in a grid by default.
const MAX_IN_ROW: u32 = 4;

/// `names` are those of the views.
pub fn check(spec: &LayoutSpec, names: &[&str], root: &Place) -> Result<Layout> {
    let views = names.len();
    root.key("view").require(views <= MAX_VIEWS, format!("{views} views are over the limit of {MAX_VIEWS}"))?;
    let place = root.key("layout");
    place.key("columns").require(spec.columns != Some(0), "there must be at least 1 column")?;
    let wipe = names.iter().fold(place.key("wipe"), |wipe, name| wipe.against(&["view", name]));
    wipe.require(spec.wipe.is_none() || views == 2, "`wipe` needs exactly two views")?;
    let count = views.max(1) as u32;
    let arrangement = match spec.arrange {
        Some(arrangement) => arrangement,
        None if spec.wipe.is_some() => Arrangement::Wipe,
        None if spec.columns.is_some() || count > MAX_IN_ROW => Arrangement::Grid,
        None => Arrangement::Row,
    };
    Ok(match arrangement {
        Arrangement::Row => Layout::grid(count, count),
        Arrangement::Grid => {
            let square = (count as f32).sqrt().ceil() as u32;
            Layout::grid(count, spec.columns.unwrap_or(square).min(count))
        }
        Arrangement::Wipe => Layout::wipe(count, spec.wipe.clone().unwrap_or(Keyed::Constant(1.0 / count as f32))),
    })
}
