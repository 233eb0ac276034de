//! All integration tests, in one binary because linking is slow.

mod analysis;
mod bad_input;
mod baked;
mod builder;
mod bvh;
mod cameras;
mod clips;
mod compressed;
mod corpus;
mod corruption;
mod dailies;
mod determinism;
mod farm;
mod fbx;
mod gltf;
mod golden;
mod holds;
mod layers;
mod looks;
mod masses;
mod movies;
mod pictures;
mod scenes;
mod skinning;
mod support;
