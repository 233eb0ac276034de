//! How one output is encoded, as a scene chooses it.

use crate::base::choice::choice;

choice! {
    pub enum Codec {
        H264,
        #[serde(alias = "hevc")]
        H265,
        /// ProRes 422 HQ.
        #[serde(alias = "prores_hq")]
        Prores,
        ProresProxy,
        ProresLt,
        #[serde(rename = "prores_422", alias = "prores422")]
        Prores422,
        /// With alpha, where the background is transparent.
        #[serde(rename = "prores_4444", alias = "prores4444")]
        Prores4444,
        /// DNxHR HQ.
        #[serde(alias = "dnxhr_hq")]
        Dnxhr,
        DnxhrLb,
        DnxhrSq,
        DnxhrHqx,
        Vp9,
        Gif,
    }

    pub enum Transfer {
        Srgb,
        Bt709,
        Gamma22,
        Unspecified,
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub codec: Option<Codec>,
    pub crf: Option<u32>,
    pub all_keyframes: bool,
    pub transfer: Transfer,
    pub is_16_bit: bool,
    pub jpeg_quality: u8,
    pub has_depth: bool,
    pub has_handles: bool,
    pub has_slate: bool,
}
