//! Finds the material that is bound to a prim, directly, through an ancestor or through a collection.

use super::layer::path;
use super::stage::Prim;
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings};
use std::collections::HashMap;
use std::rc::Rc;

/// A viewport asks for preview materials, then for those of any purpose. Full ones are better than none.
const PURPOSES: [&str; 3] = ["preview", "", "full"];
/// Collections may include each other, even in a circle.
const MAX_COLLECTION_DEPTH: usize = 8;

#[derive(Default)]
pub struct MaterialBinder {
    /// By the path of the prim that has them. Only ancestors are kept, since only they are asked for twice.
    bindings: HashMap<String, Rc<[MaterialBinding]>>,
}

struct MaterialBinding {
    purpose: String,
    material: String,
    /// `None` for a direct binding.
    collection: Option<Membership>,
    beats_descendants: bool,
}

/// For each path that a collection names, what that means.
type Membership = HashMap<String, Rule>;

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Excluded,
    PrimOnly,
    Subtree,
}

impl MaterialBinder {
    /// The path of the material.
    pub fn bound(&mut self, prim: &Prim, warnings: &mut Warnings) -> Result<Option<String>> {
        let mut levels = vec![bindings(prim, warnings)?];
        for ancestor in prim.lineage().skip(1) {
            if !self.bindings.contains_key(ancestor.path()) {
                self.bindings.insert(ancestor.path().to_owned(), bindings(ancestor, warnings)?);
            }
            levels.push(self.bindings[ancestor.path()].clone());
        }
        for purpose in PURPOSES {
            let mut winner = None;
            for level in &levels {
                let applies = |binding: &&MaterialBinding| {
                    binding.purpose == purpose
                        && (winner.is_none() || binding.beats_descendants)
                        && binding.collection.as_ref().is_none_or(|members| is_member(members, prim))
                };
                winner = level.iter().find(applies).or(winner);
            }
            if let Some(binding) = winner {
                return Ok(Some(binding.material.clone()));
            }
        }
        Ok(None)
    }
}

/// The bindings that are written on a prim, strongest first: those of collections by name, then the direct ones.
fn bindings(prim: &Prim, warnings: &mut Warnings) -> Result<Rc<[MaterialBinding]>> {
    let mut names = prim.property_names()?;
    names.retain(|name| name.starts_with("material:binding"));
    names.sort_by_key(|name| (!name.starts_with("material:binding:collection:"), name.to_lowercase()));
    let mut bindings = Vec::new();
    for name in names {
        let words: Vec<&str> = name.split(':').skip(2).collect();
        let targets = prim.targets(&name)?.unwrap_or_default();
        let Some(material) = targets.iter().find(|target| !target.contains('.')) else { continue };
        let (purpose, collection) = match (&words[..], targets.iter().find(|target| target.contains('.'))) {
            ([], _) => ("", None),
            ([purpose], _) => (*purpose, None),
            (["collection", _], Some(collection)) => ("", Some(collection)),
            (["collection", purpose, _], Some(collection)) => (*purpose, Some(collection)),
            _ => continue,
        };
        let mut members = Membership::new();
        if let Some(collection) = collection {
            add_members(prim, collection, &mut members, 0, warnings)?;
        }
        bindings.push(MaterialBinding {
            purpose: purpose.to_owned(),
            material: material.clone(),
            collection: collection.map(|_| members),
            beats_descendants: prim.property_metadata(&name, "bindMaterialAs")?.into_strings()
                == ["strongerThanDescendants"],
        });
    }
    Ok(bindings.into())
}

fn add_members(
    near: &Prim,
    collection: &str,
    members: &mut Membership,
    depth: usize,
    warnings: &mut Warnings,
) -> Result<()> {
    let (Some(owner), Some((_, name))) = (near.find(collection), collection.split_once('.')) else { return Ok(()) };
    let is_explicit = owner.token(&format!("{name}:expansionRule"))?.as_deref() == Some("explicitOnly");
    let rule = if is_explicit { Rule::PrimOnly } else { Rule::Subtree };
    if owner.token(&format!("{name}:membershipExpression"))?.is_some_and(|pattern| !pattern.is_empty()) {
        warnings.push(Warning::new(
            WarningKind::UnreadMaterial,
            format!("the path expression of `{collection}` is not read, so it binds no material"),
        ));
    }
    if owner.number(&format!("{name}:includeRoot"))? == Some(1.0) {
        members.insert("/".to_owned(), rule);
    }
    for included in owner.targets(&format!("{name}:includes"))?.unwrap_or_default() {
        if !included.contains(".collection:") {
            members.insert(included, rule);
        } else if depth < MAX_COLLECTION_DEPTH && included != collection {
            add_members(&owner, &included, members, depth + 1, warnings)?;
        }
    }
    let excluded = owner.targets(&format!("{name}:excludes"))?.unwrap_or_default();
    members.extend(excluded.into_iter().map(|path| (path, Rule::Excluded)));
    Ok(())
}

/// The nearest path that the collection names decides.
fn is_member(members: &Membership, prim: &Prim) -> bool {
    for path in std::iter::successors(Some(prim.path()), |path| path::parent(path)) {
        match members.get(path) {
            Some(Rule::PrimOnly) if path != prim.path() => {}
            Some(rule) => return *rule != Rule::Excluded,
            None => {}
        }
    }
    false
}
