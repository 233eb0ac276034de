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

// docs/architecture.md lists these folders in the order of a frame's path.
mod base;
mod character;
mod color;
mod compose;
mod eval;
mod export;
mod import;
mod job;
mod media;
mod model;
mod physics;
mod render;
mod report;
mod scene;
mod solve;
mod timeline;

pub use base::diagnostic::{Error, ErrorKind, Result, Warning};
pub use base::files::discard_unfinished_files;
pub use base::time::{FrameSet, Rate};
pub use character::rigging::ProblemKind;
pub use eval::{Frame, Shot};
pub use job::farm::{Farm, Scheduler};
pub use job::{Cut, Diff, Event, Job, ShapeFit, doctor};
pub use model::picture::{Difference, Picture};
pub use physics::FindingKind;
pub use render::Renderer;
pub use report::{Analysis, Comparison, Report};
pub use scene::Scene;
