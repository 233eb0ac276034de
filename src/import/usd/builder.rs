//! Walks a stage. Each prim becomes a node, with its transform and its visibility.

use super::camera;
use super::instancer::PointInstancer;
use super::parts::PartBuilder;
use super::primvar::UsdPrimvar;
use super::stage::{Attribute, Prim, UsdStage};
use super::timing::StageTiming;
use super::transform::{XformStack, affine, is_imageable};
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings, ensure, listed};
use crate::base::limits;
use crate::base::time::Rate;
use crate::import::hierarchy::Hierarchy;
use crate::import::selection::PrimPurpose;
use crate::model::{Basis, Model, Publish, Scope};
use glam::{Affine3A, Quat};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// Types that hold nothing to draw, and no prim that does.
const SKIPPED_TYPES: [&str; 9] = [
    "Material",
    "Shader",
    "NodeGraph",
    "GeomSubset",
    "SkelAnimation",
    "BlendShape",
    "RenderSettings",
    "RenderProduct",
    "RenderVar",
];
/// Types that only group other prims.
const GROUP_TYPES: [&str; 4] = ["", "Xform", "Scope", "SkelRoot"];

pub fn build(
    stage: &UsdStage,
    file: &Path,
    purposes: &[PrimPurpose],
    publish: Publish,
    warnings: &mut Warnings,
) -> Result<Model> {
    let timing = StageTiming::of(stage);
    let upright = if stage.is_z_up { Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2) } else { Quat::IDENTITY };
    let model = Model {
        basis: Basis { unit: stage.meters_per_unit as f32, upright, guessed: false },
        rate: Rate::from_fps(timing.frames_per_second).ok(),
        ..Model::default()
    };
    let mut walker = StageWalker {
        stage,
        timing,
        purposes,
        warnings,
        model,
        hierarchy: Hierarchy::default(),
        parts: PartBuilder::new(file, timing),
        open_instancers: Vec::new(),
        unread: BTreeMap::new(),
    };
    let top = Inherited {
        node: None,
        instance: None,
        purpose: PrimPurpose::Default,
        is_hidden: false,
        visibilities: Vec::new(),
    };
    walker.add_children(&stage.root(), &top)?;

    let StageWalker { mut model, hierarchy, parts, unread, .. } = walker;
    for (kind, mut names) in unread {
        names.sort_unstable();
        names.dedup();
        warnings.push(Warning::new(WarningKind::UnreadData, format!("{kind} are not read: {}", listed(&names))));
    }
    parts.finish(&mut model, warnings)?;
    hierarchy.finish(&mut model, publish, timing.range_seconds())?;
    Ok(model)
}

struct StageWalker<'a, 'b> {
    stage: &'a UsdStage,
    timing: StageTiming,
    purposes: &'a [PrimPurpose],
    warnings: &'b mut Warnings,
    model: Model,
    hierarchy: Hierarchy,
    parts: PartBuilder<'a>,
    /// The ids of the point instancers whose prototypes are being walked.
    open_instancers: Vec<usize>,
    /// The names of the prims that are left out, by kind.
    unread: BTreeMap<String, Vec<&'a str>>,
}

/// What a prim takes from its parent.
#[derive(Clone)]
struct Inherited {
    node: Option<usize>,
    /// The node of the enclosing point instance.
    instance: Option<usize>,
    purpose: PrimPurpose,
    /// An ancestor is invisible at all times.
    is_hidden: bool,
    /// The ancestors' animated visibilities.
    visibilities: Vec<Attribute>,
}

/// One instance of a point instancer, at each time that it is shown.
#[derive(Default)]
struct InstanceKeys {
    prototype: usize,
    /// Indices into the instancer's key times.
    keys: Vec<usize>,
    matrices: Vec<Affine3A>,
}

impl<'a> StageWalker<'a, '_> {
    fn add_children(&mut self, prim: &Prim<'a>, inherited: &Inherited) -> Result<()> {
        for child in prim.children().filter(|child| child.is_defined() && !SKIPPED_TYPES.contains(&child.type_name())) {
            self.add_prim(&child, inherited)?;
        }
        Ok(())
    }

    fn add_prim(&mut self, prim: &Prim<'a>, inherited: &Inherited) -> Result<()> {
        let named = |error: Error| error.context(format!("`{}`", prim.path()));
        let (node, own) = self.add_node(prim, inherited).map_err(named)?;
        if prim.type_name() == "PointInstancer" {
            // Its children are its prototypes, which are drawn only as instances.
            return if own.is_hidden { Ok(()) } else { self.add_instancer(prim, &own).map_err(named) };
        }
        self.add_content(prim, node, &own).map_err(named)?;
        self.add_children(prim, &own)
    }

    fn add_node(&mut self, prim: &Prim, inherited: &Inherited) -> Result<(usize, Inherited)> {
        let stack = XformStack::read(prim)?;
        let times = self.timing.key_times(stack.attributes(), stack.is_linear())?;
        let matrices = times.iter().map(|&time| stack.at(time).map(affine)).collect::<Result<Vec<_>>>()?;
        let parent = if stack.resets { inherited.instance } else { inherited.node };
        let node = self.hierarchy.add(prim.name(), parent, &self.timing.seconds(&times), &matrices)?;
        self.hierarchy.paths[node] = self.hierarchy.child_path(inherited.node, prim.name());

        let mut own = Inherited { node: Some(node), ..inherited.clone() };
        if !is_imageable(prim.type_name()) {
            return Ok((node, own));
        }
        own.purpose = match prim.token("purpose")?.as_deref() {
            Some("default") => PrimPurpose::Default,
            Some("render") => PrimPurpose::Render,
            Some("proxy") => PrimPurpose::Proxy,
            Some("guide") => PrimPurpose::Guide,
            _ => inherited.purpose,
        };
        match prim.attribute("visibility")? {
            Some(visibility) if visibility.is_animated() => own.visibilities.push(visibility),
            Some(visibility) => own.is_hidden |= is_invisible(&visibility, prim.rest_time())?,
            None => {}
        }
        // A node that has left its parent must be hidden with its ancestors all the same.
        let first = if stack.resets { 0 } else { inherited.visibilities.len() };
        self.key_visibility(node, &own.visibilities[first..])?;
        Ok((node, own))
    }

    fn key_visibility(&mut self, node: usize, visibilities: &[Attribute]) -> Result<()> {
        let times = self.timing.key_times(visibilities, true)?;
        let mut flags = vec![true; times.len()];
        for (flag, &time) in flags.iter_mut().zip(&times) {
            for visibility in visibilities {
                *flag &= !is_invisible(visibility, time)?;
            }
        }
        self.hierarchy.set_visibility(node, &self.timing.seconds(&times), &flags)
    }

    /// Cameras and skeletons count even where they are hidden, since they act on what is shown.
    fn add_content(&mut self, prim: &Prim<'a>, node: usize, own: &Inherited) -> Result<()> {
        match prim.type_name() {
            "Camera" => self.model.cameras.push(camera::read(prim, node, self.timing, self.stage.meters_per_unit)?),
            "Skeleton" => self.parts.add_skeleton(prim, node, own.instance, &mut self.hierarchy, self.warnings)?,
            kind if GROUP_TYPES.contains(&kind) || own.is_hidden || !self.purposes.contains(&own.purpose) => {}
            kind => {
                if !self.parts.add_shape(prim, node, own.instance, &mut self.hierarchy, self.warnings)? {
                    let kind = if kind.contains("Light") {
                        "lights".to_owned()
                    } else {
                        format!("prims of the type `{kind}`")
                    };
                    self.unread.entry(kind).or_default().push(prim.name());
                }
            }
        }
        Ok(())
    }

    fn add_instancer(&mut self, prim: &Prim<'a>, own: &Inherited) -> Result<()> {
        let Some(instancer) = PointInstancer::read(prim, self.timing.time_codes_per_second)? else { return Ok(()) };
        ensure!(!self.open_instancers.contains(&prim.id()), "it is part of its own prototype, in a cycle");
        let mut prototypes = Vec::new();
        for path in &instancer.prototypes {
            prototypes.push(prim.find(path));
            if prototypes.last().is_some_and(Option::is_none) {
                self.warnings.push(Warning::new(
                    WarningKind::MissingReference,
                    format!("the prototype `{path}` is not in the stage, so its instances are left out"),
                ));
            }
        }
        for name in ["primvars:displayColor", "primvars:displayOpacity"] {
            if UsdPrimvar::read(prim, name, Scope::Mesh)?.is_some_and(|primvar| primvar.scope != Scope::Mesh) {
                self.warnings.push(Warning::new(
                    WarningKind::UnreadData,
                    format!("`{name}` is not read for each instance of `{}`", prim.name()),
                ));
            }
        }
        let times = self.timing.key_times(instancer.attributes(), instancer.is_linear())?;
        let instances = instance_keys(&instancer, &times)?;
        let seconds = self.timing.seconds(&times);
        let mut waiting = vec![0_usize; prototypes.len()];
        for instance in &instances {
            waiting[instance.prototype] += 1;
        }
        self.open_instancers.push(prim.id());
        for instance in instances {
            let Some(prototype) = &prototypes[instance.prototype] else { continue };
            let nodes_before = self.hierarchy.nodes.len();
            let node = self.add_instance_node(&instance, &seconds, own.node)?;
            self.add_prim(
                prototype,
                &Inherited { node: Some(node), instance: Some(node), visibilities: Vec::new(), ..*own },
            )?;
            // One instance shows how many nodes all of its kind need, so that too many are refused at once.
            let each = self.hierarchy.nodes.len() - nodes_before;
            limits::NODES.check(each.saturating_mul(std::mem::take(&mut waiting[instance.prototype])))?;
        }
        self.open_instancers.pop();
        Ok(())
    }

    fn add_instance_node(&mut self, instance: &InstanceKeys, seconds: &[f64], parent: Option<usize>) -> Result<usize> {
        let own_seconds: Vec<f64> = instance.keys.iter().map(|&key| seconds[key]).collect();
        let node = self.hierarchy.add("", parent, &own_seconds, &instance.matrices)?;
        if instance.keys.len() < seconds.len() {
            let is_shown = |key: usize| instance.keys.binary_search(&key).is_ok();
            let changes = (0..seconds.len()).filter(|&key| key == 0 || is_shown(key) != is_shown(key - 1));
            let (times, flags): (Vec<f64>, Vec<bool>) = changes.map(|key| (seconds[key], is_shown(key))).unzip();
            self.hierarchy.set_visibility(node, &times, &flags)?;
        }
        Ok(node)
    }
}

fn is_invisible(visibility: &Attribute, time: f64) -> Result<bool> {
    Ok(visibility.list_at(time)?.into_strings() == ["invisible"])
}

/// Follows each instance through time by its id. One that changes its prototype counts as two.
fn instance_keys(instancer: &PointInstancer, times: &[f64]) -> Result<Vec<InstanceKeys>> {
    let mut instances: Vec<InstanceKeys> = Vec::new();
    let mut known: HashMap<(i64, usize, usize), usize> = HashMap::new();
    let mut key_count = 0;
    for (key, &time) in times.iter().enumerate() {
        let shown = instancer.at(time)?;
        key_count = limits::KEYS.check(key_count + shown.len())?;
        // Ids should differ, but copies of a point often keep its id.
        let mut repeats: HashMap<i64, usize> = HashMap::new();
        for instance in shown {
            let repeat = repeats.entry(instance.id).or_default();
            *repeat += 1;
            let index = *known.entry((instance.id, *repeat, instance.prototype)).or_insert(instances.len());
            if index == instances.len() {
                limits::NODES.check(index + 1)?;
                instances.push(InstanceKeys { prototype: instance.prototype, ..InstanceKeys::default() });
            }
            instances[index].keys.push(key);
            instances[index].matrices.push(affine(instance.matrix));
        }
    }
    Ok(instances)
}
