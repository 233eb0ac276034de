//! An archive's tree of objects, with instances resolved to the objects that they repeat.

use super::ogawa::{Fields, Group, damaged};
use super::property::Compound;
use super::tables::{Metadata, Tables};
use crate::base::diagnostic::{Result, bail};
use crate::base::files::OpenFile;
use crate::base::limits;
use std::collections::HashSet;
use std::sync::Arc;

/// The children of an archive's root group.
const TOP_OBJECT: u64 = 2;
const ARCHIVE_METADATA: u64 = 3;
/// The headers of an object's children end with two hashes, of its properties and of its children.
const HASH_BYTES: usize = 32;

pub struct Archive {
    pub metadata: Metadata,
    pub tables: Tables,
    /// The first is the top object, which has no name. Each comes after its parent.
    pub objects: Vec<Object>,
}

pub struct Object {
    pub name: String,
    /// The kind of object, without its prefix and version: `PolyMesh` for `AbcGeom_PolyMesh_v1`.
    pub schema: String,
    pub children: Vec<usize>,
    /// The object whose contents this one shows: itself, unless it is an instance.
    pub source: usize,
    group: Group,
    is_instance: bool,
}

impl Archive {
    pub fn read(file: Arc<OpenFile>) -> Result<Self> {
        let root = Group::root(file)?;
        let metadata = String::from_utf8_lossy(&root.block(ARCHIVE_METADATA)?.values(0)?).into();
        let top = Object::new(String::new(), &Metadata::default(), root.group(TOP_OBJECT)?, 0);
        let mut archive = Self { metadata: Metadata(metadata), tables: Tables::read(&root)?, objects: vec![top] };
        archive.read_objects()?;
        for index in 0..archive.objects.len() {
            archive.objects[index].source = archive.resolve(index, 0)?;
        }
        archive.count_shown(0, 0, &mut vec![None; archive.objects.len()])?;
        Ok(archive)
    }

    /// An object's own properties, among which is the compound of its schema.
    pub fn properties(&self, object: usize) -> Result<Compound> {
        let group = &self.objects[object].group;
        if group.child_count == 0 { Ok(Compound::default()) } else { Compound::read(&group.group(0)?, &self.tables) }
    }

    fn read_objects(&mut self) -> Result<()> {
        let mut visited = HashSet::new();
        let mut parent = 0;
        while let Some(group) = self.objects.get(parent).map(|object| object.group.clone()) {
            let headers = group.headers()?;
            let mut fields = Fields(&headers[..headers.len().saturating_sub(HASH_BYTES)]);
            if !fields.0.is_empty() && !visited.insert(group.address) {
                return Err(damaged("its objects form a cycle"));
            }
            while !fields.0.is_empty() {
                let text = |fields: &mut Fields| fields.value().and_then(|length: u32| fields.text(length as usize));
                let name = text(&mut fields)?;
                let metadata = self.tables.metadata(fields.value::<u8>()?.into(), || text(&mut fields))?;
                let index = limits::NODES.check(self.objects.len())?;
                let children = &mut self.objects[parent].children;
                children.push(index);
                // The group's first child holds its properties.
                let child = group.group(children.len() as u64)?;
                self.objects.push(Object::new(name, &metadata, child, index));
            }
            parent += 1;
        }
        Ok(())
    }

    /// The object that an instance repeats. Its path may lead through other instances.
    fn resolve(&self, index: usize, depth: usize) -> Result<usize> {
        const MAX_INDIRECTION: usize = 16;
        let object = &self.objects[index];
        if !object.is_instance || object.source != index {
            return Ok(object.source);
        }
        if depth > MAX_INDIRECTION {
            bail!("the instance `{}` is its own source", object.name);
        }
        let source = self.properties(index)?.property(".instanceSource");
        let path = source.ok_or_else(|| damaged("an instance has no source"))?.texts()?.concat();
        let mut found = 0;
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let Some(&child) = self.objects[found].children.iter().find(|&&child| self.objects[child].name == name)
            else {
                bail!("the instance `{}` repeats `{path}`, which is not in the file", object.name);
            };
            found = self.resolve(child, depth + 1)?;
        }
        Ok(found)
    }

    /// Counts the objects at and below one, with instances written out, to refuse a cycle or an explosion early.
    fn count_shown(&self, index: usize, depth: usize, counts: &mut [Option<usize>]) -> Result<usize> {
        let source = &self.objects[self.objects[index].source];
        if let Some(count) = counts[source.source] {
            return Ok(count);
        }
        let too_deep = |error: crate::Error| error.help(format!("an instance in `{}` may hold itself", source.name));
        limits::NESTING.check(depth).map_err(too_deep)?;
        let mut count = 1;
        for &child in &source.children {
            count = limits::NODES.check(count + self.count_shown(child, depth + 1, counts)?)?;
        }
        counts[source.source] = Some(count);
        Ok(count)
    }
}

impl Object {
    fn new(name: String, metadata: &Metadata, group: Group, index: usize) -> Self {
        let schema = metadata.get("schema").and_then(|schema| schema.split('_').nth(1)).unwrap_or_default().to_owned();
        let is_instance = metadata.get("isInstance") == Some("1");
        Self { name, schema, children: Vec::new(), source: index, group, is_instance }
    }
}
