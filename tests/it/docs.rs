//! Checks that the manual agrees with the product.

use crate::support::*;
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Gives the path and the text of each page of the manual.
fn pages() -> Vec<(PathBuf, String)> {
    let folders = ["docs", "docs/guides"].into_iter().flat_map(|folder| std::fs::read_dir(project(folder)).unwrap());
    let files = folders.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).chain([project("README.md")]);
    files.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Gives the language and the text of each fenced code block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Gives every word that the manual formats as code.
fn documented() -> BTreeSet<String> {
    let pages = pages();
    let code = pages.iter().flat_map(|(_, page)| page.split('`').skip(1).step_by(2));
    code.flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter)))
        .map(String::from)
        .collect()
}

/// Runs one command of the manual. Its pictures are made small, to keep the test quick.
#[cfg(feature = "video")]
fn run_example(folder: &Folder, page: &std::path::Path, line: &str) {
    let words = shlex::split(line).unwrap();
    let mut command = folder.command("");
    command.args(&words[1..]);
    if ["render", "turntable", "compare"].contains(&words[1].as_str()) {
        command.args(["--size", "256x144", "--quality", "draft"]);
    }
    let output = command.output().unwrap();
    assert!(output.status.success(), "{page:?}: {line}\n{}", String::from_utf8_lossy(&output.stderr));
}

/// Generated models replace the reader's own files. A TOML block whose first line is a comment is saved under the file
/// name in that comment. The other TOML blocks of a page are joined into one scene, which must pass `check`.
#[test]
#[cfg(feature = "video")]
fn the_examples_run() {
    let mut ran = 0;
    for (path, page) in pages() {
        let folder = Folder::new();
        folder.run("export builtin:mannequin --clip walk -o walk.glb");
        folder.write("shot.usd", std::fs::read(project("scenes/published.usda")).unwrap());
        crate::alembic::write_hero_and_camera(&folder);
        let page = page
            .replace("walk.bvh", "walk.glb")
            .replace("hero.glb", "builtin:mannequin")
            .replace("hero.fbx", "builtin:mannequin");
        let mut scene = String::new();
        for (language, text) in blocks(&page) {
            match language {
                "toml" if text.starts_with("# ") => {
                    folder.write(text["# ".len()..].lines().next().unwrap(), text);
                }
                "toml" => scene += text,
                "sh" => {
                    for line in text.lines().filter(|line| line.starts_with("sweatbox ")) {
                        run_example(&folder, &path, line);
                        ran += 1;
                    }
                }
                _ => {}
            }
        }
        if !scene.is_empty() {
            folder.write("page.toml", scene);
            folder.run("check page.toml");
        }
    }
    assert!(ran > 25, "only {ran} examples were found");
}

#[test]
fn every_key_and_choice_of_a_scene_is_documented() {
    fn gather(schema: &Value, names: &mut BTreeSet<String>) {
        if let Some(properties) = schema["properties"].as_object() {
            names.extend(properties.keys().cloned());
        }
        if let Some(choices) = schema["enum"].as_array() {
            names.extend(choices.iter().filter_map(Value::as_str).map(String::from));
        }
        if let Some(choice) = schema["const"].as_str() {
            names.insert(choice.into());
        }
        match schema {
            Value::Object(fields) => fields.values().for_each(|inner| gather(inner, names)),
            Value::Array(items) => items.iter().for_each(|inner| gather(inner, names)),
            _ => {}
        }
    }
    let mut names = BTreeSet::new();
    gather(&Folder::new().json("schema"), &mut names);
    assert!(names.len() > 200);
    assert_eq!(names.difference(&documented()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_command_and_flag_is_documented() {
    // The completions for fish list each command and flag on a line of its own.
    let script = Folder::new().run("completions fish");
    let after = |mark: &'static str| {
        let lines = script.lines().filter(|line| line.starts_with("complete "));
        lines.filter_map(move |line| line.split_once(mark)?.1.split([' ', '"']).next())
    };
    let commands = after("needs_command\" -f -a \"").filter(|&command| command != "help").map(String::from);
    let names: BTreeSet<String> = after(" -l ").map(|flag| format!("--{flag}")).chain(commands).collect();
    assert!(names.contains("--shard") && names.contains("turntable"));
    assert_eq!(names.difference(&documented()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn links_lead_to_files_and_headings_that_exist() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (path, page) in pages() {
        let links = page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains(':')) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let bytes = std::fs::read(target).unwrap_or_else(|_| panic!("{path:?}: {link}"));
            let text = String::from_utf8_lossy(&bytes);
            assert!(
                heading.is_empty() || text.lines().any(|line| line.starts_with('#') && anchor(line) == heading),
                "{path:?}: {link}"
            );
        }
    }
}
