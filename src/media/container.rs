//! The kinds of movie file, which an output's extension chooses.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Mp4,
    Mov,
    Webm,
    Gif,
}

impl Container {
    pub const ALL: [Self; 4] = [Self::Mp4, Self::Mov, Self::Webm, Self::Gif];

    /// The extension must be in lower case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|container| container.extension() == extension)
    }

    /// The file extension, which is also the name of FFmpeg's muxer.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Mp4 => "mp4",
            Self::Mov => "mov",
            Self::Webm => "webm",
            Self::Gif => "gif",
        }
    }

    /// FFmpeg's name for the encoder of the sound track. It is `None` if the file cannot hold sound.
    pub(super) fn sound_encoder(self) -> Option<&'static str> {
        match self {
            Self::Mp4 => Some("aac"),
            Self::Mov => Some("pcm_s24le"),
            Self::Webm => Some("libopus"),
            Self::Gif => None,
        }
    }
}
