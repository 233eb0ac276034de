//! What the checks of all tables share: the models, the warnings and the shot's rate.

use crate::base::diagnostic::{Result, WarningKind, Warnings, listed};
use crate::base::files::Asset;
use crate::base::time::Rate;
use crate::import::Selection;
use crate::model::Model;
use crate::scene::document::Place;
use crate::scene::library::{Library, with_basis};
use crate::scene::spec::{ScenePath, Up};
use std::sync::Arc;

/// Metres a file unit. A smaller unit collapses the model to a point.
const MIN_UNIT: f32 = 1e-9;

pub struct Context<'a> {
    pub library: &'a Library,
    pub warnings: &'a mut Warnings,
    pub rate: Rate,
    /// The files that have been read for the pictures, by the key that names them.
    pub assets: Vec<(String, Vec<Asset>)>,
}

impl Context<'_> {
    /// Lists a file that goes into the pictures. Call this before the file is read. `place` is the key that names it.
    pub fn asset(&mut self, path: &ScenePath, place: &Place) -> Asset {
        let asset = Asset::new(&path.resolve());
        self.assets.push((place.name(), vec![asset.clone()]));
        asset
    }

    /// Loads a model. `place` is the key that names it.
    pub fn load(&mut self, path: &ScenePath, place: &Place) -> Result<Arc<Model>> {
        self.load_selected(path, &Selection::default(), place)
    }

    fn load_selected(&mut self, path: &ScenePath, selection: &Selection, place: &Place) -> Result<Arc<Model>> {
        let model = self.library.load(path, selection, self.warnings).map_err(|error| place.locate(error))?;
        self.assets.push((place.name(), model.files.clone()));
        Ok(model)
    }

    /// Loads the model that `key` of `table` names, with that table's `unit` and `up` in place of the file's.
    pub fn load_with_basis(
        &mut self,
        path: &ScenePath,
        selection: &Selection,
        table: &Place,
        key: &str,
        unit: Option<f32>,
        up: Option<Up>,
    ) -> Result<Arc<Model>> {
        table.key("unit").require(unit.is_none_or(|unit| unit > MIN_UNIT), "the unit must be above 0")?;
        let model = self.load_selected(path, selection, &table.key(key))?;
        if let Some(reason) = model.publish.as_ref().and_then(|publish| publish.unit_guess)
            && unit.is_none()
        {
            let message = format!("guessed {} m a unit for `{}`, since {reason}", model.basis.unit, path.text);
            let help = format!("to override, set `{}`", table.key("unit").name());
            self.warnings.push(table.key(key).warning(WarningKind::GuessedUnit, message).help(help));
        }
        let mut keys = Vec::new();
        let mut guesses = Vec::new();
        if model.basis.guessed && unit.is_none() {
            keys.push(table.key("unit").name());
            guesses.push(format!("{} m a unit", model.basis.unit));
        }
        if model.basis.guessed && up.is_none() {
            keys.push(table.key("up").name());
            guesses.push(format!("{} up", model.basis.up_name()));
        }
        if !keys.is_empty() {
            let message = format!("guessed from the skeleton in `{}`: {}", path.text, guesses.join(", "));
            self.warnings.push(
                table
                    .key(key)
                    .warning(WarningKind::GuessedUnit, message)
                    .help(format!("to override, set {}", listed(&keys))),
            );
        }
        Ok(with_basis(model, unit, up))
    }
}
