//! Checks an output's own `size`, `burn_in` and `overlay`.

use super::burn_in;
use crate::base::diagnostic::Result;
use crate::base::files::Asset;
use crate::base::path_tokens::PathTokens;
use crate::scene::document::Place;
use crate::scene::plan::{BurnIn, Rendition};
use crate::scene::spec::{OutputOverlay, OutputSpec, Overlay, SceneSpec, items, switched_on};

/// `place` is the output's table, and `size` the scene's. A key that is left out comes from `[output]`.
pub fn check(
    spec: &OutputSpec,
    place: &Place,
    scene: &SceneSpec,
    tokens: &PathTokens,
    size: [u32; 2],
) -> Result<Rendition> {
    Ok(Rendition {
        size: spec.size.map(|own| own.0).filter(|&own| own != size),
        burn_in: check_burn_in(spec, &place.key("burn_in"), scene, tokens)?,
        overlays: overlays(spec, scene),
    })
}

/// The nearest `burn_in` switches burn-ins on or off. Their keys come from all three tables, so that one output can
/// bring back the show's burn-ins that `[output]` has switched off.
fn check_burn_in(spec: &OutputSpec, place: &Place, scene: &SceneSpec, tokens: &PathTokens) -> Result<Option<BurnIn>> {
    let layers = [&spec.burn_in, &scene.output.burn_in, &scene.burn_in];
    if layers.into_iter().flatten().next().is_none_or(|switch| switch.0.is_none()) {
        return Ok(None);
    }
    let tables = layers.into_iter().filter_map(switched_on).cloned();
    let merged = tables.reduce(|later, earlier| later.or(earlier)).unwrap_or_default();
    let mut checked = burn_in::check(&merged, place, scene, tokens)?;
    // The fonts of the scene's own table are loaded already, for all text.
    let own_fonts = [&spec.burn_in, &scene.output.burn_in].into_iter().find_map(|table| {
        let table = switched_on(table)?;
        table.font.is_some().then(|| items(&table.font))
    });
    for path in own_fonts.unwrap_or_default() {
        let file = Asset::new(&path.resolve());
        checked.fonts.push(burn_in::load_font(&file, &place.key("font"))?);
        checked.files.push(file);
    }
    Ok(Some(checked))
}

/// Gives `None` if the scene's own overlays apply. Taking them from a scene that has none changes nothing either.
fn overlays(spec: &OutputSpec, scene: &SceneSpec) -> Option<Vec<Overlay>> {
    let OutputOverlay::These(written) = spec.overlay.as_ref().or(scene.output.overlay.as_ref())? else { return None };
    let mut actors = scene.actor.iter().chain(scene.view.iter().flat_map(|(_, view)| view.actor.iter()));
    let has_any = actors.any(|(_, actor)| !items(&actor.overlay).is_empty())
        || !items(&scene.physics.graph).is_empty()
        || !scene.arc.is_empty();
    (has_any || !written.is_empty()).then(|| Overlay::expand(written))
}
