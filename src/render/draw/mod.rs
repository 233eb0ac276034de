//! The renderer's input, as plain data. A [`Sheet`] is a whole picture, and each of its panels has a [`DrawList`] of meshes,
//! lights and overlay shapes. Nothing here knows of skeletons, time or wgpu.

mod canvas;
mod environment;
mod label;
mod lat_long;
mod lighting;
mod list;
mod mesh;
mod scale;
mod shape;
mod sheet;
mod studio;

pub use canvas::Canvas;
pub use environment::Environment;
pub use label::{Label, LabelStyle, Legend, Rect};
pub use lighting::{AmbientOcclusion, Lamp, Lighting, MAX_LAMPS};
pub use list::{DrawList, Floor, Quality};
pub use mesh::{MeshDraw, Paint, ShadingModel};
pub use scale::{picture_ratio, pixel_scale};
pub use shape::{CanvasShape, Marker, Pen, ShapeKind};
pub use sheet::{Decal, Panel, PlateFrame, Sheet};
