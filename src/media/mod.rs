//! Writes frames and movies, and reads plates, sound and finished pictures (`recording`).
//!
//! Frames (`still`) and GIFs (`gif`) are encoded in Rust. Every other movie goes through the FFmpeg libraries, which
//! only `av` calls.
//!
//! To add a codec, follow the steps at the top of `codec.rs`. A kind of movie file goes in `container.rs`, and a
//! format for frames in `still.rs`.

#[cfg(feature = "video")]
mod av;
#[cfg(not(feature = "video"))]
#[path = "no_av.rs"]
mod av;
mod codec;
mod container;
mod encoders;
mod encoding;
mod exr_file;
mod gif;
mod movie;
mod palette;
mod record;
mod recording;
mod sound_clip;
mod still;

pub use av::{Footage, check_sound};
pub use codec::Codec;
pub use container::Container;
pub use encoders::{create_movie, encoder_names, require_encoders};
pub use encoding::{Encoding, Transfer};
pub use movie::{Chapter, Movie, MovieSettings};
pub use record::MovieRecord;
pub use recording::{Recording, is_movie};
pub use sound_clip::SoundClip;
pub use still::{Drawing, StillFormat};
