//! Drawable prims as parts. Instances share their meshes, and each has its own skin and morph weights.

use super::blend_shapes;
use super::geometry::{self, Gprim};
use super::looks::LookReader;
use super::skeleton::{SkelAnimation, UsdSkeleton, inherited_target};
use super::skin::{SkinWeights, UnplacedSkin};
use super::stage::Prim;
use super::timing::StageTiming;
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings};
use crate::import::hierarchy::Hierarchy;
use crate::model::{Curve, Interpolation, Mesh, Model, Morph, Part, Track, Variation};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

pub struct PartBuilder<'a> {
    file: &'a Path,
    timing: StageTiming,
    looks: LookReader,
    /// By the ids of the shape and of every prim that it takes anything from.
    shared: HashMap<Vec<Option<usize>>, Rc<SharedMeshes>>,
    /// The shapes in the prototypes of point instancers, by path, since each is met once for every instance.
    in_prototypes: HashMap<String, Option<BoundShape>>,
    /// By the id of their prim.
    skeletons: HashMap<usize, Rc<UsdSkeleton>>,
    animations: HashMap<usize, Rc<SkelAnimation>>,
    /// Each skeleton's joints and then its own node, by its point instance and its path.
    joint_nodes: HashMap<(Option<usize>, String), Vec<usize>>,
    /// A skeleton may come after its meshes, so skins are placed last.
    unplaced: Vec<SkinnedParts>,
    parts: Vec<Part>,
    morphs: Vec<Morph>,
}

struct SharedMeshes {
    meshes: Vec<Arc<Mesh>>,
    skin: Option<UnplacedSkin>,
    morph_names: Vec<String>,
}

#[derive(Clone)]
struct BoundShape {
    shared: Rc<SharedMeshes>,
    skeleton_path: String,
    animation: Rc<SkelAnimation>,
}

struct SkinnedParts {
    first_part: usize,
    instance: Option<usize>,
    shape: BoundShape,
}

impl<'a> PartBuilder<'a> {
    pub fn new(file: &'a Path, timing: StageTiming) -> Self {
        Self {
            file,
            timing,
            looks: LookReader::default(),
            shared: HashMap::new(),
            in_prototypes: HashMap::new(),
            skeletons: HashMap::new(),
            animations: HashMap::new(),
            joint_nodes: HashMap::new(),
            unplaced: Vec::new(),
            parts: Vec::new(),
            morphs: Vec::new(),
        }
    }

    /// `instance` is the node of the point instance that the prim is in, if it is in one.
    pub fn add_skeleton(
        &mut self,
        prim: &Prim,
        node: usize,
        instance: Option<usize>,
        hierarchy: &mut Hierarchy,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let animation = self.animation_of(prim, warnings)?;
        let mut nodes = self.skeleton(prim)?.add_joints(&animation, node, hierarchy)?;
        nodes.push(node);
        self.joint_nodes.insert((instance, prim.path().to_owned()), nodes);
        Ok(())
    }

    /// Says whether the prim is of a type that is drawn.
    pub fn add_shape(
        &mut self,
        prim: &Prim,
        node: usize,
        instance: Option<usize>,
        hierarchy: &mut Hierarchy,
        warnings: &mut Warnings,
    ) -> Result<bool> {
        let shape = match self.in_prototypes.get(prim.path()) {
            Some(shape) => shape.clone(),
            None => self.bound_shape(prim, warnings)?,
        };
        if instance.is_some() && !self.in_prototypes.contains_key(prim.path()) {
            self.in_prototypes.insert(prim.path().to_owned(), shape.clone());
        }
        let Some(shape) = shape else { return Ok(false) };
        let first_part = self.parts.len();
        let first_morph = self.morphs.len();
        for mesh in &shape.shared.meshes {
            self.parts.push(Part { first_morph, ..Part::rigid(prim.name(), node, mesh.clone()) });
        }
        for name in &shape.shared.morph_names {
            if let Some(weights) = shape.animation.weights.get(name) {
                let curve =
                    Curve::new(shape.animation.weight_times.as_slice().into(), weights.clone(), Interpolation::Linear)?;
                hierarchy.add_channel(self.morphs.len(), Track::Morph(curve))?;
            }
            self.morphs.push(Morph { name: name.clone(), rest: 0.0 });
        }
        if shape.shared.skin.is_some() {
            self.unplaced.push(SkinnedParts { first_part, instance, shape });
        }
        Ok(true)
    }

    fn skeleton(&mut self, prim: &Prim) -> Result<Rc<UsdSkeleton>> {
        Ok(match self.skeletons.entry(prim.id()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(entry) => entry.insert(Rc::new(UsdSkeleton::read(prim)?)).clone(),
        })
    }

    fn animation_of(&mut self, skeleton: &Prim, warnings: &mut Warnings) -> Result<Rc<SkelAnimation>> {
        let Some(prim) = inherited_target(skeleton, "skel:animationSource", warnings)? else {
            return Ok(Rc::default());
        };
        if !self.animations.contains_key(&prim.id()) {
            self.animations.insert(prim.id(), Rc::new(SkelAnimation::read(&prim, self.timing, warnings)?));
        }
        Ok(self.animations[&prim.id()].clone())
    }

    fn bound_shape(&mut self, prim: &Prim, warnings: &mut Warnings) -> Result<Option<BoundShape>> {
        let Some(mut gprim) = Gprim::read(prim)? else { return Ok(None) };
        let look = self.looks.read(prim, warnings)?;
        let skeleton = bound_skeleton(prim, warnings)?;
        let weights = if skeleton.is_some() { SkinWeights::find(prim)? } else { None };
        let mut key = vec![Some(prim.id()), skeleton.as_ref().map(Prim::id)];
        key.extend(&look.sources);
        key.extend(weights.iter().flat_map(SkinWeights::owners));
        if !self.shared.contains_key(&key) {
            let has_own_points = !matches!(gprim, Gprim::Implicit(_));
            let place = format!("{}: `{}`", self.file.display(), prim.path());
            let is_skinned = weights.is_some() || (skeleton.is_some() && prim.attribute("skel:blendShapes")?.is_some());
            if let Gprim::Curves(curves) = &mut gprim
                && is_skinned
            {
                curves.straighten();
            }
            let mut faults = Warnings::default();
            let meshes = geometry::meshes(gprim, look, is_skinned, self.timing, place, &mut faults)?;
            for fault in faults.as_slice() {
                warnings.push(Warning::new(WarningKind::BrokenDeformer, format!("`{}`: {fault}", prim.path())));
            }
            let shared = self.deformed(prim, meshes, skeleton.as_ref(), weights, has_own_points, warnings)?;
            self.shared.insert(key.clone(), Rc::new(shared));
        }
        let animation =
            skeleton.as_ref().map_or_else(|| Ok(Rc::default()), |skeleton| self.animation_of(skeleton, warnings))?;
        let skeleton_path = skeleton.map(|skeleton| skeleton.path().to_owned()).unwrap_or_default();
        Ok(Some(BoundShape { shared: self.shared[&key].clone(), skeleton_path, animation }))
    }

    /// Weights and offsets are given for the file's points, so they need meshes that have those points.
    fn deformed(
        &mut self,
        prim: &Prim,
        mut meshes: Vec<Mesh>,
        skeleton: Option<&Prim>,
        weights: Option<SkinWeights>,
        has_own_points: bool,
        warnings: &mut Warnings,
    ) -> Result<SharedMeshes> {
        let mut skin = None;
        let mut morph_names = Vec::new();
        if let Some(skeleton) = skeleton {
            let is_steady = meshes.iter().filter_map(Mesh::cache).all(|cache| cache.variation == Variation::Points);
            let has_blend_shapes = prim.attribute("skel:blendShapes")?.is_some();
            let needs_points = has_blend_shapes || weights.as_ref().is_some_and(|weights| !weights.is_rigid());
            if (!is_steady && (has_blend_shapes || weights.is_some())) || (needs_points && !has_own_points) {
                let cause = if is_steady { "it has no points to weight" } else { "its faces are animated" };
                warnings.push(Warning::new(
                    WarningKind::BrokenDeformer,
                    format!("`{}` does not follow its skeleton, because {cause}", prim.path()),
                ));
            } else {
                morph_names = blend_shapes::add_targets(prim, &mut meshes, warnings)?;
                let skeleton = self.skeleton(skeleton)?;
                skin = weights.map(|weights| weights.bind(prim, &skeleton, &mut meshes, warnings)).transpose()?;
            }
        }
        Ok(SharedMeshes { meshes: meshes.into_iter().map(Arc::new).collect(), skin, morph_names })
    }

    pub fn finish(mut self, model: &mut Model, warnings: &mut Warnings) -> Result<()> {
        for SkinnedParts { first_part, instance, shape } in self.unplaced {
            let path = shape.skeleton_path;
            let nodes =
                [instance, None].into_iter().find_map(|instance| self.joint_nodes.get(&(instance, path.clone())));
            let nodes = nodes.ok_or_else(|| {
                Error::input(format!("the skeleton `{path}` has meshes, but lies under an `over` or a `class`"))
            })?;
            let skin = shape.shared.skin.as_ref().map(|skin| Arc::new(skin.placed(nodes)));
            for part in &mut self.parts[first_part..][..shape.shared.meshes.len()] {
                part.skin.clone_from(&skin);
            }
        }
        model.parts = self.parts;
        model.morphs = self.morphs;
        model.files.extend(self.looks.materials.finish(warnings));
        Ok(())
    }
}

/// UsdSkel deforms only what lies under a `SkelRoot`.
fn bound_skeleton<'a>(shape: &Prim<'a>, warnings: &mut Warnings) -> Result<Option<Prim<'a>>> {
    let skeleton = inherited_target(shape, "skel:skeleton", warnings)?.filter(|prim| prim.type_name() == "Skeleton");
    if let Some(skeleton) = &skeleton
        && !shape.lineage().any(|prim| prim.type_name() == "SkelRoot")
    {
        warnings.push(Warning::new(
            WarningKind::BrokenDeformer,
            format!("`{}` deforms nothing outside a `SkelRoot`", skeleton.path()),
        ));
        return Ok(None);
    }
    Ok(skeleton)
}
