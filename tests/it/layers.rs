//! The layout's rules: a folder imports only from those above it, and no files import each other in a circle.

use crate::support::project;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// In the order of a frame's path.
const FOLDERS: [&str; 17] = [
    "base",
    "model",
    "color",
    "character",
    "physics",
    "solve",
    "import",
    "timeline",
    "media",
    "render",
    "scene",
    "eval",
    "compose",
    "export",
    "report",
    "job",
    "cli",
];

/// A module or an item, by its steps from the crate's root.
type ItemPath = Vec<String>;

/// A file without its comments and unit tests.
#[derive(Default)]
struct SourceFile {
    /// The names of its types, functions, constants and macros.
    items: BTreeSet<String>,
    /// The names that `use` brings in, each with its path as written. A glob has the name `*`.
    names: Vec<(String, ItemPath)>,
    /// The paths that the code depends on, as written. A re-export is not one of them.
    mentions: Vec<ItemPath>,
}

struct Crate(BTreeMap<ItemPath, SourceFile>);

fn flatten(stream: TokenStream, tokens: &mut Vec<String>) {
    for token in stream {
        match token {
            TokenTree::Group(group) => {
                let [open, close] = if group.delimiter() == Delimiter::Brace { ["{", "}"] } else { ["(", ")"] };
                tokens.push(open.into());
                flatten(group.stream(), tokens);
                tokens.push(close.into());
            }
            TokenTree::Punct(mark) if mark.as_char() == ':' && tokens.last().is_some_and(|last| last == ":") => {
                tokens.last_mut().unwrap().push(':');
            }
            other => tokens.push(other.to_string()),
        }
    }
}

/// Writes out a `use` tree such as `a::{b, c::d as e}`.
fn expand_use(tree: &[String]) -> Vec<(String, ItemPath)> {
    let mut names = Vec::new();
    let mut groups = vec![0];
    let mut path = ItemPath::new();
    let mut alias = None;
    for (index, token) in tree.iter().map(String::as_str).chain([","]).enumerate() {
        match token {
            "{" => groups.push(path.len()),
            "," | "}" => {
                let start = *groups.last().unwrap();
                if path.len() > start && tree[index - 1] != "}" {
                    let steps: ItemPath = path.iter().filter(|step| *step != "self").cloned().collect();
                    names.push((alias.take().unwrap_or(steps.last().unwrap().clone()), steps));
                }
                path.truncate(start);
                if token == "}" {
                    groups.pop();
                }
            }
            "::" | "as" => {}
            _ if index > 0 && tree[index - 1] == "as" => alias = Some(token.to_owned()),
            _ => path.push(token.to_owned()),
        }
    }
    names
}

impl SourceFile {
    fn parse(source: &str) -> Self {
        let mut tokens = Vec::new();
        flatten(source.split("#[cfg(test)]\nmod tests").next().unwrap().parse().unwrap(), &mut tokens);
        let mut file = Self::default();
        let mut at = 0;
        while at + 1 < tokens.len() {
            let start = at;
            if tokens[at] == "use" && tokens[at + 1] != "<" {
                at += tokens[at..].iter().position(|token| token == ";").unwrap();
                let names = expand_use(&tokens[start + 1..at]);
                // `pub use`, or `pub(crate) use`.
                let is_before = |distance: usize, token: &str| start >= distance && tokens[start - distance] == token;
                let is_re_export = is_before(1, "pub") || (is_before(1, ")") && is_before(4, "pub"));
                if !is_re_export {
                    file.mentions.extend(names.iter().map(|(_, path)| path.clone()));
                }
                file.names.extend(names);
            } else if tokens[at + 1] == "::" {
                while tokens.get(at + 1).is_some_and(|token| token == "::") {
                    at += 2;
                }
                file.mentions.push(tokens[start..=at].iter().step_by(2).cloned().collect());
            }
            at += 1;
        }
        let keywords = ["struct", "enum", "fn", "const", "static", "type", "trait", "!"];
        let definitions = tokens.windows(2).filter(|pair| keywords.contains(&pair[0].as_str()));
        Self { items: definitions.map(|pair| pair[1].clone()).collect(), ..file }
    }
}

impl Crate {
    fn read() -> Self {
        let mut sources = Self(BTreeMap::new());
        sources.add_folder(&project("src"), &[]);
        sources
    }

    fn add_folder(&mut self, folder: &Path, module: &[String]) {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let stem = path.file_stem().unwrap().to_str().unwrap().to_owned();
            let own =
                if ["mod", "lib"].contains(&stem.as_str()) { module.to_vec() } else { [module, &[stem]].concat() };
            if path.is_dir() {
                self.add_folder(&path, &own);
            } else if path.extension().is_some_and(|extension| extension == "rs") && own != ["main"] {
                self.0.insert(own, SourceFile::parse(&std::fs::read_to_string(path).unwrap()));
            }
        }
    }

    /// The file that defines what `path` names in `module`, and whether that is the module itself.
    /// `None` for something outside the crate.
    fn resolve(&self, module: &[String], path: &[String]) -> Option<(ItemPath, bool)> {
        let Some((name, rest)) = path.split_first() else { return Some((module.to_vec(), true)) };
        let child = [module, std::slice::from_ref(name)].concat();
        let file = &self.0[module];
        let imported = file.names.iter().find(|(known, origin)| known == name && origin[0] != *name);
        match (name.as_str(), imported) {
            ("crate", _) => self.resolve(&[], rest),
            ("super", _) => self.resolve(&module[..module.len() - 1], rest),
            ("self" | "*", _) => self.resolve(module, rest),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            (_, Some((_, origin))) => self.resolve(module, &[origin, rest].concat()),
            _ if file.items.contains(name) => Some((module.to_vec(), false)),
            _ => {
                let globs = file.names.iter().filter(|(known, _)| known == "*");
                let mut inner = globs.map(|(_, origin)| [module, &origin[..origin.len() - 1]].concat());
                inner
                    .find(|inner| self.0.get(inner).is_some_and(|file| file.items.contains(name)))
                    .map(|inner| (inner, false))
            }
        }
    }

    /// For each file, the other files whose items it uses.
    fn imports(&self) -> BTreeMap<ItemPath, BTreeSet<ItemPath>> {
        let used = |module: &ItemPath, file: &SourceFile| {
            let resolved = file.mentions.iter().filter_map(|path| self.resolve(module, path));
            resolved.filter(|(other, is_module)| !is_module && other != module).map(|(other, _)| other).collect()
        };
        self.0.iter().map(|(module, file)| (module.clone(), used(module, file))).collect()
    }

    /// Each import that lies on a circle.
    fn circles(&self) -> Vec<String> {
        let imports = self.imports();
        let reached_from = |start: &ItemPath| {
            let mut reached = BTreeSet::new();
            let mut waiting: Vec<_> = imports[start].iter().collect();
            while let Some(module) = waiting.pop() {
                if reached.insert(module) {
                    waiting.extend(&imports[module]);
                }
            }
            reached
        };
        let reach: BTreeMap<_, _> = imports.keys().map(|module| (module, reached_from(module))).collect();
        let pairs = imports.iter().flat_map(|(module, used)| used.iter().map(move |other| (module, other)));
        let circular = pairs.filter(|(module, other)| reach[other].contains(module));
        circular.map(|(module, other)| format!("{} uses {}", module.join("/"), other.join("/"))).collect()
    }
}

#[test]
fn a_folder_imports_only_from_those_above_it() {
    let rank = |module: &ItemPath| {
        let folder = module.first()?;
        Some(
            FOLDERS
                .iter()
                .position(|known| known == folder)
                .unwrap_or_else(|| panic!("`{folder}` is not in the layout")),
        )
    };
    let imports = Crate::read().imports();
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > imports.len(), "the imports were not found");
    for (module, used) in &imports {
        for other in used {
            assert!(rank(other) <= rank(module), "{} uses {}", module.join("/"), other.join("/"));
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = Crate::read().circles();
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn a_circle_is_found_through_a_re_export_and_through_a_parent() {
    let circles = |files: &[(&str, &str)]| {
        let file = |(name, source): &(&str, &str)| {
            (name.split_terminator('/').map(str::to_owned).collect(), SourceFile::parse(source))
        };
        Crate(files.iter().map(file).collect()).circles()
    };
    let folder = ("x", "mod a; mod b; pub use a::A; pub use b::*;");
    let a = ("x/a", "use super::B; pub struct A(B);");
    assert!(circles(&[("", ""), folder, a, ("x/b", "pub struct B; // use super::A;")]).is_empty());
    assert_eq!(
        circles(&[("", ""), folder, a, ("x/b", "pub struct B(crate::x::A);")]),
        ["x/a uses x/b", "x/b uses x/a"]
    );
    assert_eq!(circles(&[("x", "mod a; pub struct B; fn f() { a::A::new(); }"), a]), ["x uses x/a", "x/a uses x"]);
}

#[test]
fn each_heavy_dependency_has_one_folder() {
    let sources = Crate::read();
    for (dependency, owner) in [("wgpu", "render"), ("ffmpeg_next", "media"), ("toml", "scene"), ("toml_edit", "scene")]
    {
        let names_it = |file: &SourceFile| file.mentions.iter().any(|path| path[0] == dependency);
        let users: BTreeSet<_> =
            sources.0.iter().filter(|(_, file)| names_it(file)).map(|(module, _)| &module[0]).collect();
        assert!(users.iter().all(|user| *user == owner), "{dependency} is used by {users:?}");
    }
}

#[test]
fn the_renderer_knows_no_skeleton_and_no_time() {
    for (module, used) in Crate::read().imports().iter().filter(|(module, _)| module.starts_with(&["render".into()])) {
        let is_foreign =
            |other: &&ItemPath| other[0] == "character" || other.starts_with(&["base".into(), "time".into()]);
        assert_eq!(used.iter().find(is_foreign), None, "{}", module.join("/"));
    }
}
