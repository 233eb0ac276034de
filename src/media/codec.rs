//! What each codec is, where it fits and what it can take. The settings follow the Academy Software Foundation's
//! encoding guidelines.

use super::encoding::Codec;
use super::{MovieSettings, has_encoder};
use crate::base::choice::name_of;
use crate::base::diagnostic::{Error, Result, Warning, Warnings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Mp4,
    Mov,
    Webm,
    Gif,
}

impl Container {
    pub const ALL: [(&str, Self); 4] =
        [("mp4", Self::Mp4), ("mov", Self::Mov), ("webm", Self::Webm), ("gif", Self::Gif)];

    #[cfg(feature = "video")]
    pub(super) fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    pub fn usual_codec(self) -> Codec {
        [Codec::H264, Codec::Prores, Codec::Vp9, Codec::Gif][self as usize]
    }

    pub fn holds(self, codec: Codec) -> bool {
        match codec {
            Codec::H264 | Codec::H265 => matches!(self, Self::Mp4 | Self::Mov),
            Codec::Vp9 => matches!(self, Self::Webm),
            Codec::Gif => matches!(self, Self::Gif),
            _ => matches!(self, Self::Mov),
        }
    }

    pub(super) fn sound_encoder(self) -> Option<&'static str> {
        [Some("aac"), Some("pcm_s24le"), Some("libopus"), None][self as usize]
    }
}

/// The encoders that sweatbox can use here.
pub fn encoder_names() -> Vec<&'static str> {
    let names = ["libx264", "libx265", "prores_ks", "dnxhd", "libvpx-vp9", "aac", "pcm_s24le", "libopus"];
    names.into_iter().filter(|name| has_encoder(name)).chain(["gif"]).collect()
}

pub(super) struct Recipe {
    pub title: &'static str,
    pub encoder: &'static str,
    #[cfg_attr(not(feature = "video"), expect(dead_code))]
    pub profile: Option<&'static str>,
    pub pixels: &'static str,
    pub pixels_with_alpha: Option<&'static str>,
    pub least_size: [u32; 2],
}

impl MovieSettings {
    pub(super) fn recipe(&self) -> Recipe {
        let plain = |title, encoder, pixels| Recipe {
            title,
            encoder,
            profile: None,
            pixels,
            pixels_with_alpha: None,
            least_size: [1; 2],
        };
        let prores = |profile| Recipe { profile: Some(profile), ..plain("ProRes 422", "prores_ks", "yuv422p10le") };
        let dnxhr = |profile, pixels| Recipe {
            profile: Some(profile),
            least_size: [256, 120],
            ..plain("DNxHR", "dnxhd", pixels)
        };
        match self.codec {
            Codec::H264 => plain("H.264", "libx264", "yuv420p"),
            Codec::H265 => Recipe { least_size: [32; 2], ..plain("H.265", "libx265", "yuv420p10le") },
            Codec::Prores => prores("hq"),
            Codec::ProresProxy => prores("proxy"),
            Codec::ProresLt => prores("lt"),
            Codec::Prores422 => prores("standard"),
            Codec::Prores4444 => Recipe {
                title: "ProRes 4444",
                pixels: "yuv444p10le",
                pixels_with_alpha: Some("yuva444p10le"),
                ..prores("4444")
            },
            Codec::Dnxhr => dnxhr("dnxhr_hq", "yuv422p"),
            Codec::DnxhrLb => dnxhr("dnxhr_lb", "yuv422p"),
            Codec::DnxhrSq => dnxhr("dnxhr_sq", "yuv422p"),
            Codec::DnxhrHqx => dnxhr("dnxhr_hqx", "yuv422p10le"),
            Codec::Vp9 => Recipe { pixels_with_alpha: Some("yuva420p"), ..plain("VP9", "libvpx-vp9", "yuv420p") },
            Codec::Gif => Recipe { pixels_with_alpha: Some("pal8"), ..plain("GIF", "gif", "pal8") },
        }
    }

    /// Halved chroma needs even sides.
    pub(super) fn padded_size(&self) -> [u32; 2] {
        let pixels = self.recipe().pixels;
        let is_halved = [pixels.contains("42"), pixels.contains("420")];
        [0, 1].map(|axis| self.size[axis].next_multiple_of(1 + u32::from(is_halved[axis])))
    }

    /// Says what is wrong with the settings, on any machine.
    pub fn check(&self, warnings: &mut Warnings) -> Result<()> {
        let Recipe { title, least_size: [least_width, least_height], pixels_with_alpha, .. } = self.recipe();
        let ([width, height], padded) = (self.size, self.padded_size());
        if width < least_width || height < least_height {
            let error = Error::input(format!(
                "{title} needs a picture of at least {least_width}x{least_height}, not {width}x{height}"
            ));
            return Err(error.in_file(&self.path));
        }
        let is_gif = self.codec == Codec::Gif;
        let doubts = [
            (
                padded != self.size,
                format!("{title} needs even sides, so the movie is padded to {}x{}", padded[0], padded[1]),
                "choose an even `output.size`",
            ),
            (
                self.has_alpha && pixels_with_alpha.is_none(),
                format!("{title} has no alpha, so the background is black"),
                "set `stage.background`, or write a .mov with --codec prores_4444",
            ),
            (is_gif && self.sound.is_some(), "a GIF has no sound".into(), "write an .mp4 or a .mov"),
            (is_gif && self.rate.fps() > 50.0, "browsers slow down a GIF of over 50 fps".into(), "lower `shot.fps`"),
        ];
        for (_, message, help) in doubts.into_iter().filter(|doubt| doubt.0) {
            warnings.push(Warning::new(message).help(help).at(self.path.display()));
        }
        Ok(())
    }

    pub fn require_encoders(&self) -> Result<()> {
        let sound = self.container.sound_encoder().filter(|_| self.sound.is_some());
        let Some(missing) =
            [self.recipe().encoder].into_iter().chain(sound).find(|name| !encoder_names().contains(name))
        else {
            return Ok(());
        };
        let cure = if cfg!(feature = "video") {
            "install an FFmpeg that has it"
        } else {
            "build sweatbox with the `video` feature"
        };
        let error = Error::machine(format!(
            "there is no `{missing}` encoder here, which this {} movie needs",
            name_of(self.codec)
        ));
        Err(error.help(format!("{cure}; `sweatbox doctor` lists the encoders")).in_file(&self.path))
    }
}
