//! Writes small Alembic files, so that tests and benchmarks need none from elsewhere.

use std::fs::File;
use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

const BLOCK_BIT: u64 = 1 << 63;

/// Samples are written as they are given, so a long cache is never held in memory.
pub struct AlembicWriter {
    out: BufWriter<File>,
    length: u64,
    samplings: Vec<u8>,
    sampling_count: u32,
}

pub struct Property {
    header: Vec<u8>,
    group: u64,
}

pub struct Object {
    header: Vec<u8>,
    group: u64,
}

/// A number, with Alembic's code for its type.
pub trait Plain: bytemuck::Pod {
    const CODE: u32;
}

macro_rules! plain {
    ($($type:ty = $code:literal),*) => { $(impl Plain for $type { const CODE: u32 = $code; })* };
}
plain!(u8 = 1, i8 = 2, i32 = 6, f32 = 10, f64 = 11);

fn counted(text: &str) -> Vec<u8> {
    [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()
}

/// Every count has four bytes, and all metadata stands in the header.
fn property_header(info: u32, counts: &[u32], name: &str, metadata: &str) -> Vec<u8> {
    let info = info | 2 << 2 | 0xFF << 20;
    [&info.to_le_bytes(), bytemuck::cast_slice(counts), &counted(name), &counted(metadata)].concat()
}

impl AlembicWriter {
    pub fn create(path: &Path) -> Self {
        let mut out = BufWriter::new(File::create(path).unwrap());
        out.write_all(b"Ogawa\xFF\0\x01\0\0\0\0\0\0\0\0").unwrap();
        let mut writer = Self { out, length: 16, samplings: Vec::new(), sampling_count: 0 };
        writer.sampling(Some(1.0), &[0.0]);
        writer
    }

    /// Adds a time sampling and gives its index. Without a cycle's length, it is acyclic.
    pub fn sampling(&mut self, cycle_seconds: Option<f64>, times: &[f64]) -> u32 {
        self.samplings.extend(1_u32.to_le_bytes());
        self.samplings.extend(cycle_seconds.unwrap_or(f64::MAX / 32.0).to_le_bytes());
        self.samplings.extend((times.len() as u32).to_le_bytes());
        self.samplings.extend_from_slice(bytemuck::cast_slice(times));
        self.sampling_count += 1;
        self.sampling_count - 1
    }

    fn append(&mut self, count: usize, bytes: &[u8]) -> u64 {
        let address = self.length;
        self.out.write_all(&(count as u64).to_le_bytes()).unwrap();
        self.out.write_all(bytes).unwrap();
        self.length += 8 + bytes.len() as u64;
        address
    }

    fn block(&mut self, bytes: &[u8]) -> u64 {
        self.append(bytes.len(), bytes) | BLOCK_BIT
    }

    fn group(&mut self, children: &[u64]) -> u64 {
        self.append(children.len(), bytemuck::cast_slice(children))
    }

    /// An array property of values with `extent` numbers each.
    pub fn array<T: Plain>(
        &mut self,
        name: &str,
        extent: u32,
        sampling: u32,
        samples: impl IntoIterator<Item = Vec<T>>,
    ) -> Property {
        self.values(name, T::CODE, extent, sampling, samples)
    }

    /// An array property that never changes.
    pub fn constant<T: Plain>(&mut self, name: &str, extent: u32, values: &[T]) -> Property {
        self.array(name, extent, 0, [values.to_vec()])
    }

    pub fn text(&mut self, name: &str, text: &str) -> Property {
        const STRING: u32 = 12;
        self.values(name, STRING, 1, 0, [format!("{text}\0").into_bytes()])
    }

    fn values<T: Plain>(
        &mut self,
        name: &str,
        code: u32,
        extent: u32,
        sampling: u32,
        samples: impl IntoIterator<Item = Vec<T>>,
    ) -> Property {
        let mut children = Vec::new();
        for sample in samples {
            children.extend([self.block(&[&[0; 16], bytemuck::cast_slice(&sample)].concat()), BLOCK_BIT]);
        }
        let info = 2 | code << 4 | 1 << 8 | extent << 12;
        let header = property_header(info, &[children.len() as u32 / 2, sampling], name, "");
        Property { header, group: self.group(&children) }
    }

    pub fn compound(&mut self, name: &str, members: Vec<Property>) -> Property {
        let headers: Vec<u8> = members.iter().flat_map(|member| member.header.clone()).collect();
        let children: Vec<u64> = members.iter().map(|member| member.group).chain([self.block(&headers)]).collect();
        Property { header: property_header(0, &[], name, ""), group: self.group(&children) }
    }

    pub fn object(&mut self, name: &str, metadata: &str, properties: Vec<Property>, children: Vec<Object>) -> Object {
        let headers: Vec<u8> = children.iter().flat_map(|child| child.header.clone()).chain([0; 32]).collect();
        let mut addresses = vec![self.compound("", properties).group];
        addresses.extend(children.iter().map(|child| child.group));
        addresses.push(self.block(&headers));
        Object { header: [counted(name), vec![0xFF], counted(metadata)].concat(), group: self.group(&addresses) }
    }

    /// An object of a kind such as `PolyMesh`, with the members of its schema.
    pub fn schema(&mut self, name: &str, kind: &str, members: Vec<Property>, children: Vec<Object>) -> Object {
        let compound = match kind {
            "Xform" => ".xform",
            "FaceSet" => ".faceset",
            _ => ".geom",
        };
        let schema = self.compound(compound, members);
        self.object(name, &format!("schema=AbcGeom_{kind}_v1"), vec![schema], children)
    }

    /// A transform that only translates.
    pub fn translation(&mut self, name: &str, sampling: u32, offsets: &[[f64; 3]], children: Vec<Object>) -> Object {
        let members =
            vec![self.constant(".ops", 1, &[0x10_u8]), self.array(".vals", 1, sampling, offsets.iter().map(Vec::from))];
        self.schema(name, "Xform", members, children)
    }

    /// The members of a mesh of quads, whose corners run clockwise.
    pub fn quads(
        &mut self,
        corners: &[i32],
        sampling: u32,
        points: impl IntoIterator<Item = Vec<f32>>,
    ) -> Vec<Property> {
        vec![
            self.array("P", 3, sampling, points),
            self.constant(".faceIndices", 1, corners),
            self.constant(".faceCounts", 1, &vec![4; corners.len() / 4]),
        ]
    }

    pub fn instance(&mut self, name: &str, source: &str) -> Object {
        let source = self.text(".instanceSource", source);
        self.object(name, "isInstance=1", vec![source], Vec::new())
    }

    pub fn finish(mut self, metadata: &str, children: Vec<Object>) {
        let top = self.object("ABC", "", Vec::new(), children).group;
        let samplings = std::mem::take(&mut self.samplings);
        let versions = [0_i32, 10_800].map(|version| self.block(&version.to_le_bytes()));
        let tables = [metadata.as_bytes(), &samplings, &[]].map(|bytes| self.block(bytes));
        let root = self.group(&[&versions[..], &[top], &tables].concat());
        self.out.seek(SeekFrom::Start(8)).unwrap();
        self.out.write_all(&root.to_le_bytes()).unwrap();
        self.out.flush().unwrap();
    }
}

/// The points and the clockwise quads of a torus about Y. Its volume is 2π² × `radius` × `thickness`².
pub fn torus(radius: f32, thickness: f32, [around, across]: [i32; 2]) -> (Vec<glam::Vec3>, Vec<i32>) {
    let mut points = Vec::new();
    let mut corners = Vec::new();
    for (ring, step) in (0..around).flat_map(|ring| (0..across).map(move |step| (ring, step))) {
        let [turn, angle] =
            [(ring, around), (step, across)].map(|(at, of)| std::f32::consts::TAU * at as f32 / of as f32);
        let reach = radius + thickness * angle.cos();
        points.push(glam::vec3(reach * turn.cos(), thickness * angle.sin(), reach * turn.sin()));
        let point = |[rings, steps]: [i32; 2]| (ring + rings) % around * across + (step + steps) % across;
        corners.extend([[0, 0], [1, 0], [1, 1], [0, 1]].map(point));
    }
    (points, corners)
}
