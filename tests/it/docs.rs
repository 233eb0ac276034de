//! The manual against the product.

use crate::support::*;
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Each page with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let folders = ["docs", "docs/guides"].into_iter().flat_map(|folder| std::fs::read_dir(project(folder)).unwrap());
    let files = folders.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).chain([project("README.md")]);
    files.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The fenced blocks, each as its language and its text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Every word that the manual sets as code.
fn documented() -> BTreeSet<String> {
    let pages = pages();
    let code = pages.iter().flat_map(|(_, page)| page.split('`').skip(1).step_by(2));
    code.flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter)))
        .map(String::from)
        .collect()
}

/// The mannequin stands in for the reader's own files, and pictures are small. A scene that opens with its file's name is
/// saved under it; the others of a page add up to one scene.
#[test]
#[cfg(feature = "video")]
fn the_examples_run() {
    let mut ran = 0;
    for (path, page) in pages() {
        let (folder, mut scene) = (Folder::new(), String::new());
        folder.run("export builtin:mannequin --clip walk -o walk.glb");
        let page = page
            .replace("walk.bvh", "walk.glb")
            .replace("hero.glb", "builtin:mannequin")
            .replace("hero.fbx", "builtin:mannequin");
        for (language, text) in blocks(&page) {
            if language == "toml" {
                match text.strip_prefix("# ").and_then(|text| text.lines().next()) {
                    Some(name) => drop(folder.write(name, text)),
                    None => scene += text,
                }
            }
            for line in text.lines().filter(|line| language == "sh" && line.starts_with("sweatbox ")) {
                let words = shlex::split(line).unwrap();
                let draws = ["render", "turntable", "compare"].contains(&words[1].as_str());
                let small = ["--size", "256x144", "--quality", "draft"].into_iter().filter(|_| draws);
                let output = folder.command("").args(&words[1..]).args(small).output().unwrap();
                assert!(output.status.success(), "{path:?}: {line}\n{}", String::from_utf8_lossy(&output.stderr));
                ran += 1;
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
        names.extend(schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys().cloned()));
        let choices = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]);
        names.extend(choices.filter_map(Value::as_str).map(String::from));
        let inner = schema.as_object().into_iter().flat_map(|table| table.values());
        inner.chain(schema.as_array().into_iter().flatten()).for_each(|inner| gather(inner, names));
    }
    let mut names = BTreeSet::new();
    gather(&Folder::new().json("schema"), &mut names);
    assert!(names.len() > 200);
    assert_eq!(names.difference(&documented()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_command_and_flag_is_documented() {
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
        for link in
            page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|link| !link.contains(':'))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = String::from_utf8_lossy(&std::fs::read(target).unwrap_or_else(|_| panic!("{path:?}: {link}")))
                .into_owned();
            assert!(
                heading.is_empty() || text.lines().any(|line| line.starts_with('#') && anchor(line) == heading),
                "{path:?}: {link}"
            );
        }
    }
}
