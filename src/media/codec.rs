//! The video codecs and their encoder settings, which follow the Academy Software Foundation's encoding guidelines.
//!
//! To add a codec that FFmpeg can encode:
//!
//! 1. Add a variant to `Codec` and to `Codec::ALL`. Scenes and `--codec` name it in `snake_case`.
//! 2. Describe it in `Codec::properties`.
//! 3. List it in the help of `--codec` (`src/cli/flags.rs`), in `docs/dailies.md` and in `tests/it/movies.rs`.

use super::container::Container;
use crate::base::choice::choice;

choice! {
    /// A codec compresses a movie's pictures.
    pub enum Codec {
        /// This is H.264 in 8-bit 4:2:0.
        H264,
        /// This is H.265 in 10 bits.
        #[serde(alias = "hevc")]
        H265,
        /// This is ProRes 422 HQ.
        #[serde(alias = "prores_hq")]
        Prores,
        /// This is ProRes 422 Proxy.
        ProresProxy,
        /// This is ProRes 422 LT.
        ProresLt,
        /// This is ProRes 422.
        #[serde(rename = "prores_422", alias = "prores422")]
        Prores422,
        /// This is ProRes 4444, which has alpha where the background is transparent.
        #[serde(rename = "prores_4444", alias = "prores4444")]
        Prores4444,
        /// This is DNxHR HQ.
        #[serde(alias = "dnxhr_hq")]
        Dnxhr,
        /// This is DNxHR LB.
        DnxhrLb,
        /// This is DNxHR SQ.
        DnxhrSq,
        /// This is DNxHR HQX.
        DnxhrHqx,
        /// This is VP9, which has alpha where the background is transparent.
        Vp9,
        /// This is a looping GIF of 255 colours.
        Gif,
    }
}

/// Names and values of an encoder's options, as the `ffmpeg` command takes them.
type EncoderOptions = &'static [(&'static str, &'static str)];

/// What a codec accepts, and how its encoder is set up. Encoders, profiles and pixel formats have FFmpeg's names.
#[cfg_attr(not(feature = "video"), expect(dead_code))]
pub(super) struct CodecProperties {
    /// The codec's name in messages.
    pub title: &'static str,
    pub encoder: &'static str,
    pub profile: Option<&'static str>,
    /// The kinds of file that can hold the codec.
    pub containers: &'static [Container],
    pub pixel_format: &'static str,
    /// The format for pictures with alpha. It is `None` if the codec cannot store alpha.
    pub alpha_pixel_format: Option<&'static str>,
    /// The smallest width and height that the encoder accepts, in pixels.
    pub min_size: [u32; 2],
    /// The constant rate factor when `output.crf` is not set. It is `None` if the codec has none.
    pub default_crf: Option<u32>,
    /// A lower constant rate factor would select a profile that review players lack.
    pub min_crf: u32,
    /// These options are set at every quality.
    pub options: EncoderOptions,
    /// These options are added at draft and normal quality.
    pub fast_options: EncoderOptions,
    /// These options are added at high quality.
    pub slow_options: EncoderOptions,
    pub max_threads: usize,
    /// The FourCC to store, where players need another one than FFmpeg's default.
    pub fourcc: Option<[u8; 4]>,
}

impl CodecProperties {
    /// Describes a codec that needs no options and has no alpha.
    fn new(
        title: &'static str,
        encoder: &'static str,
        containers: &'static [Container],
        pixel_format: &'static str,
    ) -> Self {
        Self {
            title,
            encoder,
            profile: None,
            containers,
            pixel_format,
            alpha_pixel_format: None,
            min_size: [1, 1],
            default_crf: None,
            min_crf: 0,
            options: &[],
            fast_options: &[],
            slow_options: &[],
            max_threads: 64,
            fourcc: None,
        }
    }

    fn prores(profile: &'static str) -> Self {
        Self {
            profile: Some(profile),
            // Apple's software decodes files of other vendors with a different decoder.
            options: &[("vendor", "apl0")],
            ..Self::new("ProRes 422", "prores_ks", &[Container::Mov], "yuv422p10le")
        }
    }

    fn dnxhr(profile: &'static str, pixel_format: &'static str) -> Self {
        Self {
            profile: Some(profile),
            min_size: [256, 120],
            ..Self::new("DNxHR", "dnxhd", &[Container::Mov], pixel_format)
        }
    }
}

impl Codec {
    /// Every codec, in the order in which `sweatbox doctor` lists their encoders.
    pub(super) const ALL: &[Self] = &[
        Self::H264,
        Self::H265,
        Self::Prores,
        Self::ProresProxy,
        Self::ProresLt,
        Self::Prores422,
        Self::Prores4444,
        Self::Dnxhr,
        Self::DnxhrLb,
        Self::DnxhrSq,
        Self::DnxhrHqx,
        Self::Vp9,
        Self::Gif,
    ];

    pub(super) fn properties(self) -> CodecProperties {
        use Container::{Gif, Mov, Mp4, Webm};
        match self {
            Self::H264 => CodecProperties {
                default_crf: Some(18),
                // At 0 x264 is lossless, which needs the High 4:4:4 Predictive profile.
                min_crf: 1,
                fast_options: &[("preset", "veryfast")],
                slow_options: &[("preset", "slow")],
                ..CodecProperties::new("H.264", "libx264", &[Mp4, Mov], "yuv420p")
            },
            Self::H265 => CodecProperties {
                min_size: [32, 32],
                default_crf: Some(20),
                fast_options: &[("preset", "veryfast")],
                slow_options: &[("preset", "slow")],
                // x265 refuses more frame threads than this.
                max_threads: 16,
                // QuickTime plays H.265 only under this FourCC.
                fourcc: Some(*b"hvc1"),
                ..CodecProperties::new("H.265", "libx265", &[Mp4, Mov], "yuv420p10le")
            },
            Self::Prores => CodecProperties::prores("hq"),
            Self::ProresProxy => CodecProperties::prores("proxy"),
            Self::ProresLt => CodecProperties::prores("lt"),
            Self::Prores422 => CodecProperties::prores("standard"),
            Self::Prores4444 => CodecProperties {
                title: "ProRes 4444",
                pixel_format: "yuv444p10le",
                alpha_pixel_format: Some("yuva444p10le"),
                ..CodecProperties::prores("4444")
            },
            Self::Dnxhr => CodecProperties::dnxhr("dnxhr_hq", "yuv422p"),
            Self::DnxhrLb => CodecProperties::dnxhr("dnxhr_lb", "yuv422p"),
            Self::DnxhrSq => CodecProperties::dnxhr("dnxhr_sq", "yuv422p"),
            Self::DnxhrHqx => CodecProperties::dnxhr("dnxhr_hqx", "yuv422p10le"),
            Self::Vp9 => CodecProperties {
                alpha_pixel_format: Some("yuva420p"),
                default_crf: Some(22),
                // A bit rate of 0 selects constant quality.
                options: &[("b", "0"), ("row-mt", "1")],
                fast_options: &[("cpu-used", "5")],
                slow_options: &[("cpu-used", "2")],
                ..CodecProperties::new("VP9", "libvpx-vp9", &[Webm], "yuv420p")
            },
            Self::Gif => CodecProperties {
                alpha_pixel_format: Some("pal8"),
                ..CodecProperties::new("GIF", "gif", &[Gif], "pal8")
            },
        }
    }

    /// The codec that a file gets when the scene names none that it can hold.
    pub fn default_for(container: Container) -> Self {
        match container {
            Container::Mp4 => Self::H264,
            Container::Mov => Self::Prores,
            Container::Webm => Self::Vp9,
            Container::Gif => Self::Gif,
        }
    }

    /// The kinds of file that can hold this codec. There is at least one.
    pub fn containers(self) -> &'static [Container] {
        self.properties().containers
    }
}
