//! Generates the reference pages from the scene's schema and the command line's definitions, and holds the manual to them.

use crate::support::*;
use clap::CommandFactory;
use serde_json::Value;
use std::collections::VecDeque;
use std::fmt::Write;

/// The binary's own definitions, of which only the declarations are used here.
#[path = "../../src/cli"]
#[allow(dead_code)]
mod cli {
    pub mod arguments;
    mod console;
    mod flags;
}

const NOTICE: &str =
    "<!-- This page is generated. Change its source, and run: SWEATBOX_UPDATE_GOLDEN=1 scripts/test reference -->";

fn assert_current(page: &str, text: &str) {
    if std::env::var_os("SWEATBOX_UPDATE_GOLDEN").is_some() {
        std::fs::write(project(page), text).unwrap();
    }
    assert!(std::fs::read_to_string(project(page)).unwrap() == text, "{page} is out of date; see its first line");
}

/// Makes a description fit a table's cell. `owner` is named if it has none.
fn sentences(owner: &str, description: &str) -> String {
    let text = description.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
    assert!(text.starts_with(char::is_uppercase) || text.starts_with('`'), "{owner} needs a description: {text:?}");
    if text.ends_with('.') { text } else { text + "." }
}

/// Walks the schema, and gives each table and each set of choices one section.
struct Keys<'a> {
    definitions: &'a Value,
    /// The definitions that have a section, with its heading.
    headings: Vec<(&'a str, String)>,
    waiting: VecDeque<(&'a str, String)>,
}

impl<'a> Keys<'a> {
    /// Says in words what `schema` allows at the dotted key `path`.
    fn kind(&mut self, schema: &'a Value, path: &str) -> String {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.named(reference.rsplit('/').next().unwrap(), path);
        }
        if let Some(forms) = ["anyOf", "oneOf", "allOf"].iter().find_map(|keyword| schema[keyword].as_array()) {
            let mut kinds: Vec<String> = Vec::new();
            for form in forms {
                let kind = match self.kind(form, path) {
                    kind if kinds.iter().any(|one| kind == format!("list of {one}")) => "a list of those".into(),
                    kind => kind,
                };
                if !kinds.contains(&kind) {
                    kinds.push(kind);
                }
            }
            return kinds.join(", or ");
        }
        let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
        let kinds = types.iter().map(|name| match name.as_str().unwrap() {
            "object" if schema["patternProperties"].is_object() => "[keyed](../scene.md#keyed-values)".into(),
            "object" if schema["additionalProperties"].is_object() => {
                format!("table of {}", self.kind(&schema["additionalProperties"], &format!("{path}.NAME")))
            }
            "object" => "table".into(),
            "array" => match (self.kind(&schema["items"], path), schema["maxItems"].as_u64()) {
                (item, Some(count)) => format!("{count} {item}s"),
                (item, None) => format!("list of {item}"),
            },
            "string" => "text".into(),
            "integer" => "whole number".into(),
            "boolean" => "true or false".into(),
            other => other.to_owned(),
        });
        kinds.collect::<Vec<String>>().join(", or ")
    }

    fn named(&mut self, name: &'a str, path: &str) -> String {
        let definition = &self.definitions[name];
        let choices = choices(definition);
        let is_table = definition["properties"].is_object();
        if !is_table && choices.is_empty() {
            return if name == "Path" { "path".into() } else { self.kind(definition, path) };
        }
        if !is_table && choices.iter().all(|(_, meaning)| meaning.is_empty()) {
            return choices.iter().map(|(choice, _)| format!("`\"{choice}\"`")).collect::<Vec<_>>().join(", ");
        }
        if !self.headings.iter().any(|(known, _)| *known == name) {
            let path = if name == "Overlay" { "overlay" } else { path };
            self.headings.push((name, path.to_owned()));
            self.waiting.push_back((name, path.to_owned()));
        }
        let heading = &self.headings.iter().find(|(known, _)| *known == name).unwrap().1;
        format!("[{}](#{})", if is_table { "table" } else { "choice" }, heading.replace('.', "").to_lowercase())
    }

    fn section(&mut self, definition: &'a Value, path: &str) -> String {
        let description = |owner: &str, schema: &Value| sentences(owner, schema["description"].as_str().unwrap_or(""));
        let Some(properties) = definition["properties"].as_object() else {
            let row = |(choice, meaning)| format!("| `\"{choice}\"` | {} |\n", sentences(choice, meaning));
            let rows: String = choices(definition).into_iter().map(row).collect();
            return format!("\n## `{path}`\n\n| Choice | Meaning |\n| --- | --- |\n{rows}");
        };
        let heading = if path.is_empty() { "The top level".into() } else { format!("`[{path}]`") };
        let mut text = format!("\n## {heading}\n\n{}\n\n", description(path, definition));
        text += "| Key | Value | Meaning |\n| --- | --- | --- |\n";
        for (key, schema) in properties {
            let dotted = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            let kind = self.kind(schema, &dotted).replace("table of [table]", "named [tables]");
            writeln!(text, "| `{key}` | {kind} | {} |", description(&dotted, schema)).unwrap();
        }
        text
    }
}

/// Gives the words that an enumeration allows, each with its description.
fn choices(schema: &Value) -> Vec<(&str, &str)> {
    let plain = schema["enum"].as_array().into_iter().flatten().map(|choice| (choice.as_str().unwrap(), ""));
    let described = schema["const"].as_str().map(|choice| (choice, schema["description"].as_str().unwrap_or("")));
    plain.chain(described).chain(schema["oneOf"].as_array().into_iter().flatten().flat_map(choices)).collect()
}

#[test]
fn the_page_of_keys_is_the_schema() {
    let schema: Value = serde_json::from_str(&sweatbox::Scene::json_schema()).unwrap();
    let mut keys = Keys { definitions: &schema["definitions"], headings: Vec::new(), waiting: VecDeque::new() };
    let mut page = format!(
        "{NOTICE}\n# Scene keys\n\nThis page lists every key of a [scene file](../scene.md). \
         Every key is optional, unless its text says otherwise. `NAME` stands for a name of your choice.\n"
    );
    page += &keys.section(&schema, "");
    let mut sections = Vec::new();
    while let Some((name, path)) = keys.waiting.pop_front() {
        sections.push((keys.section(&schema["definitions"][name], &path), path));
    }
    sections.sort_by(|(_, a), (_, b)| a.cmp(b));
    page.extend(sections.into_iter().map(|(section, _)| section));
    assert_current("docs/reference/keys.md", &page);
}

fn flag_table<'a>(arguments: impl Iterator<Item = &'a clap::Arg>) -> String {
    let row = |argument: &clap::Arg| {
        let short = argument.get_short().map(|letter| format!("`-{letter}`, ")).unwrap_or_default();
        let name = argument.to_string().replace('|', "\\|");
        let mut meaning = sentences(&name, &argument.get_help().map(ToString::to_string).unwrap_or_default());
        if argument.get_action().takes_values() {
            let choices: Vec<String> =
                argument.get_possible_values().iter().map(|choice| format!("`{}`", choice.get_name())).collect();
            if !choices.is_empty() {
                write!(meaning, " The choices are {}.", choices.join(", ")).unwrap();
            }
            if let [default] = argument.get_default_values() {
                write!(meaning, " The default is {}.", default.display()).unwrap();
            }
        }
        format!("| {short}`{name}` | {meaning} |\n")
    };
    let rows: String = arguments.map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n| --- | --- |\n{rows}") }
}

fn command_sections(parent: &clap::Command, path: &str) -> String {
    let section = |command: &clap::Command| {
        let path = format!("{path} {}", command.get_name());
        if command.has_subcommands() {
            return command_sections(command, &path);
        }
        let own = command.get_arguments().filter(|argument| !argument.is_global_set() && argument.get_id() != "help");
        format!("\n## `{path}`\n\n{}\n{}", sentences(&path, &command.get_about().unwrap().to_string()), flag_table(own))
    };
    parent.get_subcommands().filter(|command| command.get_name() != "help").map(section).collect()
}

#[test]
fn the_page_of_flags_is_the_command_line() {
    let mut program = cli::arguments::Arguments::command();
    program.build();
    let page = format!(
        "{NOTICE}\n# Commands and flags\n\nThis page lists every argument of every [command](../commands.md). \
         `sweatbox COMMAND --help` prints the same, and `sweatbox --version` prints the release's number.\n\n\
         ## Flags of all commands\n{}{}",
        flag_table(program.get_arguments().filter(|argument| argument.is_global_set())),
        command_sections(&program, "sweatbox"),
    );
    assert_current("docs/reference/flags.md", &page);
}
