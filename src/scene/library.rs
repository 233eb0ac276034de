//! The models that a scene names, each loaded once however many actors share it.

use super::spec::{ScenePath, Up};
use crate::base::diagnostic::{Result, Warnings};
use crate::import;
use crate::import::builtin;
use crate::model::Model;
use glam::Quat;
use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A model, and what loading it had to say.
type Loaded = (Arc<Model>, Warnings);

#[derive(Debug, Default)]
pub struct Library(Mutex<HashMap<PathBuf, Loaded>>, OnceLock<Result<Arc<Model>>>);

impl Library {
    /// The mannequin as a shape space, which is fitted only if a scene asks for a shape.
    pub fn mannequin_space(&self, mannequin: &Model) -> Result<Arc<Model>> {
        self.1.get_or_init(|| builtin::mannequin_shape_space(mannequin).map(Arc::new)).clone()
    }

    pub fn load(&self, path: &ScenePath, warnings: &mut Warnings) -> Result<Arc<Model>> {
        let key = if path.builtin().is_some() { PathBuf::from(&path.text) } else { path.resolve() };
        let mut loaded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !loaded.contains_key(&key) {
            let mut noted = Warnings::default();
            let model = path.builtin().map_or_else(|| import::load(&key, &mut noted), builtin::load)?;
            loaded.insert(key.clone(), (Arc::new(model), noted));
        }
        let (model, noted) = &loaded[&key];
        warnings.absorb(noted.clone(), key.display());
        Ok(model.clone())
    }
}

/// The model with its file's unit or up axis overridden.
pub fn rebased(model: Arc<Model>, unit: Option<f32>, up: Option<Up>) -> Arc<Model> {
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
