//! A prim of a composed stage, with its attributes and relationships.

use super::attribute::{Attribute, list_at};
use super::site::{self, ComposedPrim};
use crate::base::diagnostic::Result;
use crate::import::usd::layer::path;
use crate::import::usd::layer::value::Value;
use crate::model::VariantSet;
use std::collections::HashSet;
use std::rc::Rc;

/// A prim at one path. The prims inside instances of one kind have different paths and share their data.
#[derive(Clone)]
pub struct Prim<'a> {
    prims: &'a [ComposedPrim],
    index: usize,
    path: Rc<str>,
    parent: Option<Rc<Prim<'a>>>,
    /// The time code at which values are read that cannot be animated here.
    rest_time: f64,
}

impl<'a> Prim<'a> {
    pub(super) fn root(prims: &'a [ComposedPrim], rest_time: f64) -> Self {
        Self { prims, index: 0, path: "/".into(), parent: None, rest_time }
    }

    fn data(&self) -> &'a ComposedPrim {
        &self.prims[self.index]
    }

    /// Equal for the same prim in all instances of one kind.
    pub fn id(&self) -> usize {
        self.index
    }

    pub fn rest_time(&self) -> f64 {
        self.rest_time
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn name(&self) -> &'a str {
        path::name(&self.data().path)
    }

    pub fn type_name(&self) -> &'a str {
        &self.data().type_name
    }

    /// False for an `over` and for a `class`.
    pub fn is_defined(&self) -> bool {
        self.data().is_defined
    }

    pub fn variant_sets(&self) -> impl Iterator<Item = VariantSet> {
        self.data().variant_sets.iter().map(|set| VariantSet { prim: self.path().to_owned(), ..set.clone() })
    }

    pub fn parent(&self) -> Option<&Self> {
        self.parent.as_deref()
    }

    /// This prim, then its ancestors up to the root.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |prim| prim.parent())
    }

    fn child_indices(&self) -> &'a [usize] {
        &self.prims[self.data().prototype.unwrap_or(self.index)].children
    }

    fn child(parent: &Rc<Self>, index: usize) -> Self {
        let path = path::child(&parent.path, path::name(&parent.prims[index].path));
        Self { index, path: path.into(), parent: Some(parent.clone()), ..**parent }
    }

    /// The active children, defined or not.
    pub fn children(&self) -> impl Iterator<Item = Self> + use<'a> {
        let parent = Rc::new(self.clone());
        self.child_indices().iter().map(move |&index| Self::child(&parent, index))
    }

    /// The prim at an absolute path, or the prim that has the property at that path.
    pub fn find(&self, path: &str) -> Option<Self> {
        let path = path.split('.').next()?;
        // Most targets are near, and starting from a shared ancestor avoids searching long lists of siblings.
        let (start, rest) = self.lineage().find_map(|prim| Some((prim, path::below(path, &prim.path)?)))?;
        let mut prim = start.clone();
        for name in rest.split('/').filter(|name| !name.is_empty()) {
            let index = prim.child_indices().iter().find(|&&index| path::name(&self.prims[index].path) == name)?;
            prim = Self::child(&Rc::new(prim), *index);
        }
        Some(prim)
    }

    /// The attribute, if it has a value.
    pub fn attribute(&self, name: &str) -> Result<Option<Attribute>> {
        Attribute::resolve(&self.data().sites, name)
    }

    /// An attribute's value at the start of the stage. One with no value converts to an empty list.
    pub fn list(&self, name: &str) -> Result<Value> {
        list_at(&self.attribute(name)?, self.rest_time)
    }

    pub fn token(&self, name: &str) -> Result<Option<String>> {
        Ok(self.list(name)?.into_string())
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>> {
        Ok(self.list(name)?.into_number())
    }

    /// The strongest opinion about a field of a property, such as `interpolation` or `typeName`.
    pub fn property_metadata(&self, name: &str, key: &str) -> Result<Value> {
        let mut opinions = self.data().sites.iter().map(|site| site.layer.field(&format!("{}.{name}", site.path), key));
        Ok(opinions.find_map(Result::transpose).transpose()?.unwrap_or(Value::Other))
    }

    /// A list in the prim's metadata, such as `apiSchemas`.
    pub fn listed(&self, key: &str) -> Result<Vec<String>> {
        site::names(&self.data().sites, key)
    }

    pub fn property_names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for site in &self.data().sites {
            names.extend(site.layer.strings(&site.path, "properties")?);
        }
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        Ok(names)
    }

    /// The paths that a relationship points at. `None` if no opinion gives it targets, not even an empty list.
    pub fn targets(&self, name: &str) -> Result<Option<Vec<String>>> {
        self.paths(name, "targetPaths")
    }

    /// The path of the attribute that an attribute is connected to.
    pub fn connection(&self, name: &str) -> Result<Option<String>> {
        Ok(self.paths(name, "connectionPaths")?.and_then(|paths| paths.into_iter().next()))
    }

    fn paths(&self, name: &str, key: &str) -> Result<Option<Vec<String>>> {
        let mut paths = None;
        for site in self.data().sites.iter().rev() {
            if let Some(Value::List(list)) = site.layer.field(&format!("{}.{name}", site.path), key)? {
                list.apply(paths.get_or_insert_default(), |item| {
                    let target = site.to_stage.to_target(&path::without_variants(&item.path))?;
                    Some(self.in_own_instance(target))
                });
            }
        }
        Ok(paths)
    }

    /// Moves a path from under the first instance of a kind to under the instance that this prim is in.
    fn in_own_instance(&self, target: String) -> String {
        let mut ancestors = self.lineage().skip(1);
        ancestors
            .find_map(|prim| path::rebase(&target, &self.prims[prim.data().prototype?].path, &prim.path))
            .unwrap_or(target)
    }
}
