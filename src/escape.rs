//! Keeps users' names as text wherever they are written.

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
pub fn csv_text(text: &str) -> String {
    if text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// One word of an OBJ file, where white space ends a name, `#` starts a comment and `\` joins lines.
pub fn obj_name(text: &str) -> String {
    text.replace(
        |character: char| character.is_whitespace() || character.is_control() || "#\\".contains(character),
        "_",
    )
}
