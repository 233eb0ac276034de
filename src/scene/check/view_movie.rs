//! Checks the views that show a movie in place of the scene.

use super::context::Context;
use crate::base::diagnostic::Result;
use crate::base::files::{self, Asset};
use crate::base::limits;
use crate::base::path_tokens::PathTokens;
use crate::base::pattern::Pattern;
use crate::scene::document::Place;
use crate::scene::plan::ViewMovie;
use crate::scene::spec::SceneSpec;

pub fn check_all(
    scene: &SceneSpec,
    root: &Place,
    tokens: &PathTokens,
    context: &mut Context,
) -> Result<Vec<ViewMovie>> {
    let mut movies = Vec::new();
    for (panel, (name, view)) in scene.view.iter().enumerate() {
        let table = root.key("view").key(name);
        let Some(path) = &view.movie else {
            table.key("offset").require(view.offset.is_none(), "`offset` moves a `movie`, and this view has none")?;
            continue;
        };
        for key in ["camera", "stage", "actor"] {
            table.key(key).require(!table.key(key).is_set(), "this view shows a `movie`, which cannot be changed")?;
        }
        let offset = view.offset.unwrap_or(0);
        table.key("offset").require_within(offset, -limits::FRAME_NUMBER..=limits::FRAME_NUMBER, "the offset")?;
        let place = table.key("movie");
        let pattern = Pattern::of_input(&path.folder, &path.text, tokens).map_err(|error| place.locate(error))?;
        context.assets.push((place.name(), files_of(&pattern).map_err(|error| place.locate(error))?));
        let label = view.label.clone().unwrap_or_else(|| name.to_owned());
        movies.push(ViewMovie { place, panel, name: name.to_owned(), label, pattern, offset });
    }
    Ok(movies)
}

fn files_of(pattern: &Pattern) -> Result<Vec<Asset>> {
    if !pattern.is_sequence() {
        files::require_file(&pattern.path(0))?;
        return Ok(vec![Asset::on_demand(&pattern.path(0))]);
    }
    Ok(pattern.frames_on_disk()?.as_slice().iter().map(|&frame| Asset::on_demand(&pattern.path(frame))).collect())
}
