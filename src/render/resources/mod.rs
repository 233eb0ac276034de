//! Uploads meshes, materials and textures, and turns a draw list's meshes into draw calls.
//!
//! A model's data is shared through `Arc`s and never changes. So each copy on the device is found by its `Arc`'s address,
//! and is freed once that `Arc` has gone.

mod arc_cache;
mod draw_call;
mod geometry;
mod materials;
mod meshes;
mod mipmaps;
mod style;
mod texture_detail;
mod textures;

pub use draw_call::{DrawCall, record_draws, split_into_batches};
pub use materials::PBR_BINDINGS;
pub use meshes::{MeshCache, PanelDraws};
pub use style::{AlphaMode, MeshStyle};
pub use textures::SampledTexture;
