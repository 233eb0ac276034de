//! An archive's objects to a model. Each object becomes a node, and instances share their meshes.

use super::archive::Archive;
use super::property::{Compound, Member};
use super::shape::{ShapeKind, ShapeReader};
use super::visibility::Visibility;
use super::{camera, xform};
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings, listed};
use crate::base::files::OpenFile;
use crate::base::math::Transform;
use crate::base::time::Rate;
use crate::import::hierarchy::Hierarchy;
use crate::model::{
    Basis, Cache, CacheReader, FaceSet, Material, Mesh, Model, ModelCamera, Node, Part, Publish, triangulate,
    triangulate_cache,
};
use glam::Vec4;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

/// Metres in Maya's default unit.
const CENTIMETRE: f32 = 0.01;

pub fn read(file: OpenFile, path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let archive = Archive::read(Arc::new(file))?;
    // Alembic holds no materials, and does not say which side of a face is seen.
    let grey = Material { double_sided: true, ..Material::default() };
    let mut builder = Builder {
        archive: &archive,
        path,
        hierarchy: Hierarchy::default(),
        model: Model::default(),
        meshes: HashMap::new(),
        painted: Arc::new(Material { base_color: Vec4::ONE, ..grey.clone() }),
        grey: Arc::new(grey),
        timeline: Timeline::default(),
        unread: BTreeMap::new(),
    };
    builder.add_objects()?;
    for (schema, names) in &builder.unread {
        warnings.push(Warning::new(
            WarningKind::UnreadData,
            format!("objects of the kind `{schema}` are not read: {}", listed(names)),
        ));
    }
    builder.finish()
}

struct Builder<'a> {
    archive: &'a Archive,
    path: &'a Path,
    hierarchy: Hierarchy,
    model: Model,
    /// By object, for its instances to share.
    meshes: HashMap<usize, Vec<Arc<Mesh>>>,
    grey: Arc<Material>,
    /// The material of a mesh that has a colour set.
    painted: Arc<Material>,
    timeline: Timeline,
    /// The names of the objects that are left out, by schema.
    unread: BTreeMap<&'a str, Vec<&'a str>>,
}

/// What an object takes from its parent.
#[derive(Clone)]
struct Parent {
    node: Option<usize>,
    visibility: Arc<Visibility>,
}

impl<'a> Builder<'a> {
    fn add_objects(&mut self) -> Result<()> {
        let objects = &self.archive.objects;
        let top = Parent { node: None, visibility: Arc::new(Visibility::always()) };
        let mut waiting: Vec<(usize, Parent)> =
            objects[0].children.iter().rev().map(|&child| (child, top.clone())).collect();
        while let Some((object, parent)) = waiting.pop() {
            let added = self.add_object(object, &parent);
            let path = || self.hierarchy.child_path(parent.node, &objects[object].name);
            let own = added.map_err(|error| error.context(format!("`{}`", path())))?;
            let children = objects[objects[object].source].children.iter().rev();
            waiting.extend(
                children.filter(|&&child| objects[child].schema != "FaceSet").map(|&child| (child, own.clone())),
            );
        }
        Ok(())
    }

    fn add_object(&mut self, object: usize, parent: &Parent) -> Result<Parent> {
        let archive = self.archive;
        let name = archive.objects[object].name.as_str();
        let source = archive.objects[object].source;
        let kind = archive.objects[source].schema.as_str();
        let properties = archive.properties(source)?;
        let schema = properties.compound(if kind == "Xform" { ".xform" } else { ".geom" }, &archive.tables)?;
        let visibility = Arc::new(parent.visibility.of_child(&properties)?);
        self.timeline.extend(schema.0.iter().chain(properties.member("visible")));

        if kind == "Xform" {
            let xform = xform::read(&schema)?;
            let path = self.hierarchy.child_path(parent.node, name);
            let above = if xform.inherits { parent.node } else { None };
            let node = self.hierarchy.add(name, above, &xform.times, &xform.matrices)?;
            self.hierarchy.paths[node] = path;
            return Ok(Parent { node: Some(node), visibility });
        }
        let node = self.hierarchy.push(Node::new(name, parent.node, Transform::IDENTITY))?;
        let shape = match kind {
            "PolyMesh" => Some(ShapeKind::PolyMesh),
            "SubD" => Some(ShapeKind::SubD),
            "Curve" => Some(ShapeKind::Curve),
            "Points" => Some(ShapeKind::Points),
            _ => None,
        };
        if let Some(shape) = shape {
            self.add_parts(shape, source, &schema, node)?;
            self.hierarchy.set_visibility(node, &visibility.times, &visibility.flags)?;
        } else if kind == "Camera" {
            self.add_camera(&schema, node)?;
        } else if !["", "Material", "Collections"].contains(&kind) {
            self.unread.entry(kind).or_default().push(name);
        }
        Ok(Parent { node: Some(node), visibility })
    }

    fn add_parts(&mut self, kind: ShapeKind, object: usize, schema: &Compound, node: usize) -> Result<()> {
        if !self.meshes.contains_key(&object) {
            let meshes = self.read_meshes(kind, object, schema, node)?;
            self.meshes.insert(object, meshes.into_iter().map(Arc::new).collect());
        }
        let name = &self.hierarchy.nodes[node].name;
        self.model.parts.extend(self.meshes[&object].iter().map(|mesh| Part::rigid(name, node, mesh.clone())));
        Ok(())
    }

    fn read_meshes(&self, kind: ShapeKind, object: usize, schema: &Compound, node: usize) -> Result<Vec<Mesh>> {
        let Archive { objects, tables, .. } = self.archive;
        let mut names = vec![""];
        let mut faces = Vec::new();
        for &child in objects[object].children.iter().filter(|&&child| objects[child].schema == "FaceSet") {
            names.push(&objects[child].name);
            faces.push(self.archive.properties(child)?.compound(".faceset", tables)?.property(".faces"));
        }
        let reader = ShapeReader::new(kind, schema, faces, tables)?;
        let material = if reader.has_colors() { &self.painted } else { &self.grey };
        let face_set = |name: &str| FaceSet { name: name.to_owned(), material: material.clone() };
        let face_sets: Vec<FaceSet> = names.into_iter().map(face_set).collect();
        if reader.times.len() == 1 {
            return Ok(triangulate(reader.polygons(0)?, &face_sets));
        }
        let place = format!("{}: `{}`", self.path.display(), self.hierarchy.paths[node]);
        let (times, variation) = (reader.times.clone(), reader.variation());
        Ok(triangulate_cache(Cache::new(Box::new(reader), place, times, variation)?, &face_sets))
    }

    fn add_camera(&mut self, schema: &Compound, node: usize) -> Result<()> {
        // Users know a camera by the name of its transform: `shotCam`, not `shotCamShape`.
        let nodes = &self.hierarchy.nodes;
        let name = &nodes[nodes[node].parent.unwrap_or(node)].name;
        let (times, lenses) = camera::read(schema)?;
        self.model.cameras.push(ModelCamera::sampled(name, node, &times, lenses)?);
        Ok(())
    }

    fn finish(self) -> Result<Model> {
        let metadata = &self.archive.metadata;
        let is_from_maya = metadata.get("_ai_Application").is_some_and(|program| program.contains("Maya"));
        let stated_fps =
            ["_ai_DCC_FPS", "FramesPerTimeUnit"].into_iter().find_map(|key| metadata.get(key)?.parse().ok());
        let span = self.timeline.span.or(self.timeline.untimed_span);
        let mut model = Model {
            basis: Basis { unit: if is_from_maya { CENTIMETRE } else { 1.0 }, ..Basis::default() },
            rate: stated_fps.or(self.timeline.fps()).and_then(|fps| Rate::from_fps(fps).ok()),
            ..self.model
        };
        let unit_guess = Some(if is_from_maya { "Maya wrote it" } else { "Alembic states none" });
        self.hierarchy.finish(&mut model, Publish { unit_guess, ..Publish::default() }, span)?;
        Ok(model)
    }
}

/// The times that the archive's samples cover.
#[derive(Default)]
struct Timeline {
    /// The seconds of the first and last sample, if anything has more than one.
    span: Option<[f64; 2]>,
    /// The same for the properties that change under Alembic's default sampling, which has one sample a second. Exporters
    /// leave it on properties that they write on every frame but never change, so those are ignored.
    untimed_span: Option<[f64; 2]>,
    /// The seconds from one cycle of samples to the next, for each property that has several.
    steps: Vec<f64>,
}

impl Timeline {
    fn extend<'a>(&mut self, members: impl Iterator<Item = &'a Member>) {
        for property in members.filter_map(Member::property) {
            let [first, last] = property.span();
            let step = property.sampling().step();
            let is_untimed = first == 0.0 && step == 1.0;
            if last <= first || (is_untimed && !property.varies()) {
                continue;
            }
            let span = if is_untimed { &mut self.untimed_span } else { &mut self.span };
            let [start, end] = span.unwrap_or([first, last]);
            *span = Some([start.min(first), end.max(last)]);
            if !self.steps.contains(&step) {
                self.steps.push(step);
            }
        }
    }

    /// The frame rate that the sampling suggests, for a file that states none.
    fn fps(&self) -> Option<f64> {
        /// Slower sampling skips frames, and faster sampling is for motion blur. Neither tells the rate.
        const LIKELY_FPS: std::ops::RangeInclusive<f64> = 23.0..=60.5;
        self.steps.iter().map(|step| step.recip()).filter(|fps| LIKELY_FPS.contains(fps)).reduce(f64::min)
    }
}
