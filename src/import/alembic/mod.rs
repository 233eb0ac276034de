//! Alembic caches in the Ogawa format.
//!
//! `ogawa` reads the container, `property` and `archive` the tree of objects in it, and `xform`, `shape` and `camera`
//! the schemas of `AbcGeom`. `builder` makes a model of them. Transforms are read whole when the file is opened, but
//! a mesh that deforms is read one sample at a time.

mod archive;
mod builder;
mod camera;
mod geom_param;
mod ogawa;
mod property;
mod shape;
mod tables;
mod visibility;
mod xform;

pub use builder::read;
