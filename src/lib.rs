//! Headless playblasts, skinning comparisons and turntables of rigged characters, with or without a GPU.
//!
//! A [`Scene`] is opened and overridden. [`Shot::new`] checks and bakes it. After that every [`Frame`] is
//! a pure function of its number, which a [`Renderer`] turns into a [`Picture`] and a [`Job`] into files.
//!
//! ```
//! use sweatbox::{Job, Scene, Shot};
//!
//! let mut scene = Scene::open("builtin:mannequin")?;
//! scene.set("actor.main.clip", "jump")?;
//! scene.set("output.size", "320x180")?;
//! let shot = Shot::new(&scene)?;
//!
//! let [_, height, _] = shot.frame(27)?.joint("main", "foot_l").unwrap();
//! assert!(height > 0.3, "in the air");
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let out = folder.path();
//! Job::new(&shot).frames("20-30x5".parse()?).output(out.join("jump.####.png")).render()?;
//! # assert!(out.join("jump.0025.png").exists());
//! # Ok::<(), sweatbox::Error>(())
//! ```
//!
//! The scene's keys are described in `docs/scene.md`. Work is spread over rayon's global thread pool.

#![warn(missing_docs)]

mod anim;
mod builtin;
mod color;
mod deform;
mod diagnostic;
mod draw;
mod escape;
mod eval;
mod export;
mod farm;
mod files;
mod ik;
mod import;
mod limits;
mod math;
mod model;
mod output;
mod overlay;
mod pattern;
mod physics;
mod picture;
mod pipeline;
mod puppet;
mod render;
mod report;
mod rigging;
mod scene;
mod shape;
mod text;
mod time;

pub use diagnostic::{Error, ErrorKind, Result, Warning};
pub use eval::{Frame, Shot};
pub use farm::{Farm, Scheduler};
pub use files::discard_unfinished_files;
pub use physics::FindingKind;
pub use picture::{Difference, Picture};
pub use pipeline::{Diff, Event, Job, ShapeFit, doctor};
pub use render::Renderer;
pub use report::{Analysis, Comparison, Report};
pub use scene::Scene;
pub use time::{FrameSet, Rate};
