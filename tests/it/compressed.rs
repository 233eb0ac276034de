//! Compressed and instanced glTF files, as optimising exporters write them.

use crate::builder::Gltf;
use crate::gltf::bake;
use crate::support::*;
use serde_json::json;

/// A triangle of quantized, meshopt-compressed positions that reach to (2, 0, 0) and (0, 2, 0).
pub fn packed(extension: &str) -> Gltf {
    let mut gltf = Gltf::new(json!([{ "mesh": 0, "scale": [2, 2, 2] }]));
    let encoded = meshopt::encode_vertex_buffer(&[[i16::MAX, 0, 0, 0], [0, i16::MAX, 0, 0], [0, 0, 0, 0]]).unwrap();
    gltf.view(&encoded);
    let source = json!({ "buffer": 0, "byteLength": encoded.len(), "byteStride": 8, "count": 3, "mode": "ATTRIBUTES" });
    gltf.json["bufferViews"][0] =
        json!({ "buffer": 1, "byteLength": 24, "byteStride": 8, "extensions": { extension: source } });
    gltf.push("buffers", json!({ "byteLength": 24, "extensions": { extension: { "fallback": true } } }));
    gltf.push(
        "accessors",
        json!({ "bufferView": 0, "componentType": 5122, "normalized": true, "count": 3, "type": "VEC3" }),
    );
    gltf.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": 0 } }] }));
    gltf.json["extensionsRequired"] = json!([extension, "KHR_mesh_quantization"]);
    gltf
}

#[test]
fn meshopt_and_quantization_decode_under_both_names() {
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        assert_eq!(
            vertices(&bake(&packed(extension), &[]), 1),
            [[2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0; 3]].map(glam::Vec3::from)
        );
    }
}

#[test]
fn a_stride_or_count_that_meshopt_cannot_take_is_refused() {
    let folder = Folder::new();
    for (key, value, cause) in [("byteStride", 6, "of 6 bytes"), ("count", 200_000_000, "claims")] {
        let mut gltf = packed("EXT_meshopt_compression");
        gltf.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"][key] = value.into();
        folder.write("a.vrm", gltf.glb());
        folder.refuses("check a.vrm", &[cause]);
    }
}

#[test]
fn gpu_instances_stand_within_their_node() {
    let mut gltf = Gltf::new(json!([{ "mesh": 0, "scale": [2, 2, 2] }]));
    gltf.mesh(&crate::gltf::TRIANGLE);
    let places = gltf.floats(&[[0.0; 3], [0.0, 0.0, 5.0]]);
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    let points = vertices(&bake(&gltf, &[]), 1);
    assert_eq!((points.len(), points[3].to_array()), (6, [2.0, 0.0, 10.0]));
}
