//! One self-contained HTML page. All text passes through `escape` here, and the page may load and run nothing.

use crate::base::escape::html as escape;
use crate::model::picture::Picture;
use base64::Engine;

pub struct Page(String);

impl Page {
    pub fn new(title: &str) -> Self {
        let policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
        let head = format!(
            "<meta charset=\"utf-8\"><meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\"><title>{}</title>",
            escape(title)
        );
        let mut page = Self(format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>{head}<style>\n{}</style></head>\n<body>\n",
            include_str!("page.css")
        ));
        page.text("h1", title);
        page
    }

    pub fn text(&mut self, tag: &'static str, text: &str) {
        self.0 += &format!("<{tag}>{}</{tag}>\n", escape(text));
    }

    pub fn table<S: AsRef<str>>(&mut self, header: &[S], rows: impl IntoIterator<Item = Vec<String>>) {
        let row = |tag: &str, cells: Vec<&str>| {
            format!(
                "<tr>{}</tr>\n",
                cells.into_iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect::<String>()
            )
        };
        let body: String =
            rows.into_iter().map(|cells| row("td", cells.iter().map(String::as_str).collect())).collect();
        self.0 += &format!("<table>\n{}{body}</table>\n", row("th", header.iter().map(S::as_ref).collect()));
    }

    pub fn figures(&mut self, figures: impl IntoIterator<Item = (Figure, String)>) {
        let figure = |(Figure(markup), caption): (Figure, String)| {
            format!("<figure>{markup}<figcaption>{}</figcaption></figure>\n", escape(&caption))
        };
        self.0 += &format!("<div class=\"figures\">\n{}</div>\n", figures.into_iter().map(figure).collect::<String>());
    }

    pub fn finish(self) -> String {
        self.0 + "</body>\n</html>\n"
    }
}

/// A picture or a plot. It holds numbers only, never a user's text.
pub struct Figure(String);

/// `(frame, value)` points, with the class that styles their line.
pub type Line<'a> = (&'static str, &'a [(i32, f32)]);

impl Figure {
    pub fn picture(picture: &Picture) -> std::io::Result<Self> {
        let mut bytes = Vec::new();
        picture.write_jpeg(&mut bytes, 88, None)?;
        Ok(Self(format!(
            "<img alt=\"\" src=\"data:image/jpeg;base64,{}\">",
            base64::prelude::BASE64_STANDARD.encode(bytes)
        )))
    }

    /// `bands` are shaded behind the lines.
    pub fn plot([first, last]: [i32; 2], [least, most]: [f32; 2], bands: &[[i32; 2]], lines: &[Line]) -> Self {
        const MOST_POINTS: usize = 1200;
        let x = |frame: i32| 48.0 + 322.0 * (frame - first) as f32 / (last - first).max(1) as f32;
        let y = |value: f32| 150.0 - 140.0 * (value - least) / (most - least);
        let mut svg = String::from("<svg viewBox=\"0 0 380 170\">");
        for &[from, to] in bands {
            svg += &format!(
                "<rect class=\"flight\" x=\"{:.1}\" y=\"10\" width=\"{:.1}\" height=\"140\"/>",
                x(from),
                x(to) - x(from)
            );
        }
        svg += "<path class=\"axis\" d=\"M48 10V150H370\"/>";
        for (class, points) in lines.iter().filter(|(_, points)| !points.is_empty()) {
            let points = points
                .iter()
                .step_by(points.len().div_ceil(MOST_POINTS))
                .map(|&(frame, value)| format!("{:.1},{:.1} ", x(frame), y(value)));
            svg += &format!("<polyline class=\"{class}\" points=\"{}\"/>", points.collect::<String>());
        }
        let ticks = [
            (44, 18, "end", crate::base::escape::figure(most)),
            (44, 150, "end", crate::base::escape::figure(least)),
            (48, 165, "start", first.to_string()),
            (370, 165, "end", last.to_string()),
        ];
        svg.extend(
            ticks.map(|(x, y, anchor, text)| {
                format!("<text x=\"{x}\" y=\"{y}\" text-anchor=\"{anchor}\">{text}</text>")
            }),
        );
        Self(svg + "</svg>")
    }
}
