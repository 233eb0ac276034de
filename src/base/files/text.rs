//! Decodes bytes to text with `encoding_rs`. In the result, every line ends with `\n`.

use crate::base::diagnostic::{Error, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use std::borrow::Cow;

/// `chardetng` takes its prior from a web domain. A Western one keeps a lone `tête` from being read as Polish `tęte`.
/// Other scripts are still recognised, but Central European code pages are mostly read as Western.
const WESTERN_DOMAIN: &[u8] = b"fr";

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark. Any other encoding is an error.
pub fn decode_text(bytes: Vec<u8>) -> Result<String> {
    if let Some(encoding) = utf16_encoding(&bytes) {
        return decode_utf16(&bytes, encoding).map(Cow::into_owned);
    }
    let (text, has_errors) = UTF_8.decode_with_bom_removal(&bytes);
    if has_errors {
        let valid = &bytes[..Encoding::utf8_valid_up_to(&bytes)];
        let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
        return Err(
            Error::input(format!("line {line} is neither UTF-8 nor UTF-16 text")).help("save the file as UTF-8")
        );
    }
    Ok(normalize(text).into_owned())
}

/// Decodes a model file, which may also be in the code page of the machine that exported it.
pub fn decode_legacy_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    LegacyEncoding::guess([bytes]).decode(bytes)
}

/// The code page, such as Windows-1251, of files that are not Unicode.
#[derive(Clone, Copy)]
pub struct LegacyEncoding(&'static Encoding);

impl LegacyEncoding {
    /// Makes one guess for files that were exported together, so that a name reads the same in all of them.
    pub fn guess<'a>(files: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        for bytes in files.into_iter().filter(|bytes| utf16_encoding(bytes).is_none() && !is_utf8(bytes)) {
            // A model is nearly all numbers, which would slow the detector down and tell it nothing.
            for word in bytes.split_inclusive(u8::is_ascii_whitespace).filter(|word| !word.is_ascii()) {
                detector.feed(word, false);
            }
        }
        detector.feed(&[], true);
        Self(detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Deny))
    }

    /// Decodes a file. One that is UTF-8 or UTF-16 is read as that.
    pub fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>> {
        if let Some(encoding) = utf16_encoding(bytes) {
            return decode_utf16(bytes, encoding);
        }
        let encoding = if is_utf8(bytes) { UTF_8 } else { self.0 };
        Ok(normalize(encoding.decode(bytes).0))
    }
}

fn is_utf8(bytes: &[u8]) -> bool {
    Encoding::utf8_valid_up_to(bytes) == bytes.len()
}

/// Recognises UTF-16 by its byte-order mark, or else by the zero byte in its first character.
fn utf16_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

fn decode_utf16<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> Result<Cow<'a, str>> {
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    text.map(normalize).ok_or_else(|| Error::input("the file is broken UTF-16").help("save it as UTF-8"))
}

/// Makes all line ends `\n`, and removes byte-order marks, DOS end-of-file marks and padding from the ends.
fn normalize(text: Cow<str>) -> Cow<str> {
    let trimmed = text.trim_start_matches('\u{FEFF}').trim_end_matches(['\u{1A}', '\0']);
    if trimmed.len() == text.len() && !trimmed.contains('\r') {
        return text;
    }
    trimmed.replace("\r\n", "\n").replace('\r', "\n").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_however_it_was_saved() {
        let saved = "é = 1\r\nb = 2\r\n";
        let marked = format!("\u{FEFF}{saved}");
        let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let big = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
        for bytes in [marked.clone().into_bytes(), little(&marked), big(&marked), little(saved), big(saved)] {
            assert_eq!(decode_legacy_text(&bytes).unwrap(), "é = 1\nb = 2\n");
            assert_eq!(decode_text(bytes).unwrap(), "é = 1\nb = 2\n");
        }
    }

    #[test]
    fn text_that_is_not_unicode_is_refused_with_its_cause() {
        assert!(decode_text(b"a\n\xE9".to_vec()).unwrap_err().to_string().contains("line 2"));
        assert!(decode_text(b"a\0b".to_vec()).unwrap_err().to_string().contains("broken UTF-16"));
    }

    #[test]
    fn a_models_code_page_is_recognised() {
        for (encoding, names) in [
            (encoding_rs::WINDOWS_1252, "tête"),
            (encoding_rs::WINDOWS_1252, "cœur"),
            (encoding_rs::WINDOWS_1252, "Hüfte Fuß"),
            (encoding_rs::WINDOWS_1251, "Таз Спина Голова"),
            (encoding_rs::SHIFT_JIS, "センター 上半身 左ひじ"),
        ] {
            let text = format!("JOINT {names}\n{{\nOFFSET 0 1 0\n");
            assert_eq!(decode_legacy_text(&encoding.encode(&text).0).unwrap(), text);
        }
    }
}
