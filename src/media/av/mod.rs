//! Reads and writes movies and sound through the FFmpeg libraries.
//!
//! `footage` (with `tags`) and `sound` (with `samples`) read files through `decode`. `movie` and `soundtrack` (with
//! `mix`) write them through `encode`.

mod convert;
mod decode;
mod encode;
mod footage;
mod library;
mod mix;
mod movie;
mod samples;
mod scaler;
mod sound;
mod soundtrack;
mod tags;
mod yuv420;

pub use footage::Footage;
pub use library::has_encoder;
pub use movie::create_movie;
pub use sound::check_sound;
