//! Checks that the manual agrees with the product.

use crate::support::*;
use std::path::PathBuf;

/// Gives the path and the text of each page of the manual.
fn pages() -> Vec<(PathBuf, String)> {
    let folders = ["docs", "docs/guides", "docs/reference"]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(project(folder)).unwrap());
    let files = folders.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).chain([project("README.md")]);
    files.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Gives the language and the text of each fenced code block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Runs one command of the manual. Its pictures are made small, to keep the test quick.
#[cfg(feature = "video")]
fn run_example(folder: &Folder, page: &std::path::Path, line: &str) {
    let words = shlex::split(line).unwrap();
    let mut command = folder.command("");
    command.args(&words[1..]);
    if ["render", "turntable", "compare", "cut"].contains(&words[1].as_str()) {
        command.args(["--size", "256x144", "--quality", "draft"]);
    }
    let output = command.output().unwrap();
    assert!(output.status.success(), "{page:?}: {line}\n{}", String::from_utf8_lossy(&output.stderr));
}

/// Generated models replace the reader's own files. A TOML block whose first line is a comment is saved under the file
/// name in that comment. The other TOML blocks of a page are joined into one scene, which must pass `check`.
/// An EDL block is saved as `edit.edl`.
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
                "edl" => {
                    folder.write("edit.edl", text);
                }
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
fn each_topic_starts_with_an_example_and_a_picture() {
    let others = ["architecture", "commands", "errors", "install", "performance", "python", "warnings"];
    let is_topic = |path: &std::path::Path| {
        path.parent() == Some(&project("docs")) && !others.iter().any(|name| path.file_stem().unwrap() == *name)
    };
    for (path, page) in pages().into_iter().filter(|(path, _)| is_topic(path)) {
        let start = page.split("\n## ").next().unwrap();
        assert!(start.contains("\nsweatbox ") && start.contains("\n!["), "{path:?}");
    }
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
