//! Builds small glTF files for tests.

use serde_json::{Value, json};

pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    pub fn new(nodes: Value) -> Self {
        Self { json: json!({ "asset": { "version": "2.0" }, "nodes": nodes }), binary: Vec::new() }
    }

    /// Appends to a top-level list, and gives the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod, const WIDTH: usize>(
        &mut self,
        component_type: u32,
        elements: &[[T; WIDTH]],
    ) -> usize {
        let view = self.view(bytemuck::cast_slice(elements.as_flattened()));
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(WIDTH - 1).unwrap_or(&"MAT4");
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component_type, "count": elements.len(), "type": shape }),
        )
    }

    pub fn floats<const WIDTH: usize>(&mut self, elements: &[[f32; WIDTH]]) -> usize {
        self.accessor(5126, elements)
    }

    /// Adds a mesh of one primitive, and gives that primitive to add to.
    pub fn mesh(&mut self, positions: &[[f32; 3]]) -> &mut Value {
        let positions = self.floats(positions);
        let mesh = self.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": positions } }] }));
        &mut self.json["meshes"][mesh]["primitives"][0]
    }

    /// Sets an attribute of the latest mesh.
    pub fn attribute(&mut self, name: &str, accessor: usize) {
        self.json["meshes"].as_array_mut().unwrap().last_mut().unwrap()["primitives"][0]["attributes"][name] =
            accessor.into();
    }

    /// Gives all three vertices of the latest mesh the same influences.
    pub fn weigh(&mut self, set: usize, joints: [u8; 4], weights: [f32; 4]) {
        let (joints, weights) = (self.accessor(5121, &[joints; 3]), self.floats(&[weights; 3]));
        self.attribute(&format!("JOINTS_{set}"), joints);
        self.attribute(&format!("WEIGHTS_{set}"), weights);
    }

    /// Adds a clip of one channel.
    pub fn animate<const WIDTH: usize>(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        times: &[f32],
        values: &[[f32; WIDTH]],
    ) {
        let (input, output) = (self.floats(times.as_chunks::<1>().0), self.floats(values));
        let sampler = json!({ "input": input, "output": output, "interpolation": interpolation });
        self.push(
            "animations",
            json!({ "samplers": [sampler], "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }] }),
        );
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let length = word(28 + text.len() + self.binary.len());
        [
            b"glTF",
            &word(2),
            &length,
            &word(text.len()),
            b"JSON",
            &text[..],
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }
}
