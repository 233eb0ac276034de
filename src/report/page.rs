//! The parts of a self-contained HTML page. `maud` escapes every value that is put in a template.

use crate::base::display::DisplayTag;
use crate::model::picture::Picture;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use std::io;

/// The page may show its own pictures and styles. It may load nothing, and run no script.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
/// This keeps the thin lines of overlays sharp, in a page that is still small enough to mail.
const JPEG_QUALITY: u8 = 88;

/// Gives the text of a whole page, with `title` as its heading.
pub fn document(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                (body)
            }
        }
    };
    page.into_string() + "\n"
}

pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Markup {
    html! {
        table {
            tr { @for heading in header { th { (heading) } } }
            @for row in rows {
                tr { @for cell in row { td { (cell) } } }
            }
        }
    }
}

/// Lays out pictures or plots in a grid, each with its caption.
pub fn figures(figures: impl IntoIterator<Item = (Markup, String)>) -> Markup {
    html! {
        div.figures {
            @for (content, caption) in figures {
                figure { (content) figcaption { (caption) } }
            }
        }
    }
}

/// Embeds a picture in the page.
pub fn picture(picture: &Picture) -> io::Result<Markup> {
    let mut jpeg = Vec::new();
    picture.write_jpeg(&mut jpeg, JPEG_QUALITY, None, DisplayTag::SRGB)?;
    Ok(html! { img alt="" src={ "data:image/jpeg;base64," (BASE64_STANDARD.encode(jpeg)) }; })
}
