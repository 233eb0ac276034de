//! Prints a scene as people write one: short numbers, keys on one line, no empty tables.

use crate::base::diagnostic::{Error, Result};
use crate::base::escape::shortest_float;
use toml::{Table, Value};

/// Tables that mean something even when they are empty, and groups of such tables.
const KEPT_EMPTY: [&str; 3] = ["turntable", "burn_in", "slate"];
const GROUPS_KEPT_EMPTY: [&str; 3] = ["cameras", "view", "light"];

pub fn print(spec: &impl serde::Serialize) -> Result<String> {
    let table = Table::try_from(spec).map_err(|error| Error::input(format!("the scene cannot be printed: {error}")))?;
    let mut text = String::new();
    print_table(&table, &mut Vec::new(), &mut text);
    Ok(text)
}

fn print_table(table: &Table, path: &mut Vec<String>, text: &mut String) {
    let section =
        |key: &str, value: &Value| value.as_table().is_some_and(|inner| !inner.contains_key("ease") && key != "clip");
    let lines: Vec<String> =
        table.iter().filter(|(key, value)| !section(key, value)).map(|(key, value)| entry(key, value) + "\n").collect();
    let is_meant = match &path[..] {
        [] => false,
        [name] => KEPT_EMPTY.contains(&name.as_str()),
        [group, _] => GROUPS_KEPT_EMPTY.contains(&group.as_str()),
        [_, _, name] => name == "puppet",
        _ => false,
    };
    if !path.is_empty() && (is_meant || !lines.is_empty()) {
        *text += &format!("\n[{}]\n", path.join("."));
    }
    text.extend(lines);
    for (key, value) in table.iter().filter(|(key, value)| section(key, value)) {
        path.push(quoted(key));
        value.as_table().into_iter().for_each(|inner| print_table(inner, path, text));
        path.pop();
    }
}

fn entry(key: &str, value: &Value) -> String {
    format!("{} = {}", quoted(key), inline(value))
}

fn quoted(key: &str) -> String {
    let is_bare = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_bare { key.to_owned() } else { inline(&Value::from(key)) }
}

fn inline(value: &Value) -> String {
    match value {
        // Most numbers are f32, whose shortest form is the one that was typed.
        Value::Float(number) => shortest_float(*number).to_string(),
        // JSON's escapes are TOML's too, and never spread over lines as TOML's own choice of quotes may.
        Value::String(text) => serde_json::Value::from(text.as_str()).to_string().replace('\u{7F}', "\\u007F"),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Table(table) => {
            let filled = table.iter().filter(|(_, value)| !value.as_table().is_some_and(Table::is_empty));
            format!("{{ {} }}", filled.map(|(key, value)| entry(key, value)).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
