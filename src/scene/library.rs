//! The models that a scene names, each loaded once however many actors share it.

use super::spec::{ScenePath, Up};
use crate::base::diagnostic::{Result, Warnings};
use crate::character::deform::Subdivider;
use crate::import;
use crate::import::{Purpose, Selection, builtin};
use crate::model::Model;
use glam::Quat;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::f32::consts::FRAC_PI_2;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A model, with the warnings from loading it.
type Loaded = (Arc<Model>, Warnings);

#[derive(Debug, Default)]
pub struct Library {
    models: Mutex<HashMap<(PathBuf, Selection), Loaded>>,
    mannequin_space: OnceLock<Result<Arc<Model>>>,
    pub subdivider: Subdivider,
}

impl Library {
    /// The mannequin as a shape space, which is fitted only if a scene asks for a shape.
    pub fn mannequin_space(&self, mannequin: &Model) -> Result<Arc<Model>> {
        self.mannequin_space.get_or_init(|| builtin::mannequin_shape_space(mannequin).map(Arc::new)).clone()
    }

    /// Takes over those of `earlier`'s models that are `wanted`, and drops the rest.
    pub fn adopt(&self, earlier: Self, wanted: &[(&ScenePath, Selection)]) {
        let mut models = earlier.models.into_inner().unwrap_or_else(PoisonError::into_inner);
        let kept =
            wanted.iter().filter_map(|(path, selection)| models.remove_entry(&(file_of(path), selection.clone())));
        self.models.lock().unwrap_or_else(PoisonError::into_inner).extend(kept);
    }

    /// Each call adds the model's warnings again, since each shot that is made from the scene reports its own.
    pub fn load(&self, path: &ScenePath, selection: &Selection, warnings: &mut Warnings) -> Result<Arc<Model>> {
        let file = file_of(path);
        let mut loaded = self.models.lock().unwrap_or_else(PoisonError::into_inner);
        let (model, own_warnings) = match loaded.entry((file.clone(), selection.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unread) => {
                let mut own_warnings = Warnings::default();
                let model = match path.builtin() {
                    Some(name) => builtin::load(name)?,
                    None => import::load_selected(Purpose::Showing, &file, selection, &mut own_warnings)?,
                };
                unread.insert((Arc::new(model), own_warnings))
            }
        };
        warnings.absorb(own_warnings.clone(), file.display());
        Ok(model.clone())
    }
}

fn file_of(path: &ScenePath) -> PathBuf {
    if path.builtin().is_some() { PathBuf::from(&path.text) } else { path.resolve() }
}

/// The model with its file's unit or up axis overridden.
pub fn with_basis(model: Arc<Model>, unit: Option<f32>, up: Option<Up>) -> Arc<Model> {
    if unit.is_none() && up.is_none() {
        return model;
    }
    let mut model = Arc::unwrap_or_clone(model);
    model.basis.unit = unit.unwrap_or(model.basis.unit);
    model.basis.upright = up.map_or(model.basis.upright, |up| match up {
        Up::X => Quat::from_rotation_z(FRAC_PI_2),
        Up::Y => Quat::IDENTITY,
        Up::Z => Quat::from_rotation_x(-FRAC_PI_2),
    });
    Arc::new(model)
}
