//! All integration tests, in one binary because linking is slow.

mod bad_input;
mod builder;
mod corpus;
mod determinism;
mod gltf;
mod golden;
mod holds;
mod layers;
mod movies;
mod pictures;
mod scenes;
mod support;
