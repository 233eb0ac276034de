//! Values as text: formats numbers for reading, and escapes users' names for each output format.

/// Escapes a CSV cell. A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
pub fn csv_text(text: &str) -> String {
    if text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// Makes a name into one word of an OBJ file, where white space ends a name, `#` starts a comment and `\` joins lines.
pub fn obj_name(text: &str) -> String {
    text.replace(
        |character: char| character.is_whitespace() || character.is_control() || "#\\".contains(character),
        "_",
    )
}

/// Formats a count with a comma between thousands.
pub fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// Formats a number to about three significant digits. Only very large and very small numbers get an exponent.
pub fn figure(value: f32) -> String {
    match value.abs() {
        size if size >= 1e6 || size > 0.0 && size < 1e-3 => format!("{value:.2e}"),
        size if size >= 100.0 || size == 0.0 => format!("{value:.0}"),
        size => format!("{value:.*}", (2.0 - size.log10().floor()) as usize),
    }
}

/// Returns the number that prints as the shortest text of an `f32` that was widened, such as 0.1 for 0.10000000149.
/// A number that no `f32` holds exactly is returned as it is.
pub fn shortest_float(wide: f64) -> f64 {
    let narrow = wide as f32;
    if f64::from(narrow) == wide { narrow.to_string().parse().unwrap_or(wide) } else { wide }
}
