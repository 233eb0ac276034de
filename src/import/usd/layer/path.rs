//! Prim and property paths, such as `/World/Hero{lod=high}Body.points`.

pub fn child(parent: &str, name: &str) -> String {
    if parent.ends_with(['/', '}']) { format!("{parent}{name}") } else { format!("{parent}/{name}") }
}

/// The path of the parent of a prim. The root has none.
pub fn parent(path: &str) -> Option<&str> {
    match path.rsplit_once('/')? {
        (_, "") => None,
        ("", _) => Some("/"),
        (parent, _) => Some(parent),
    }
}

/// The last name of a path that holds no variant selection.
pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// The variant set and the choice that a path ends with.
pub fn variant(path: &str) -> Option<(&str, &str)> {
    path.strip_suffix('}')?.rsplit_once('{')?.1.split_once('=')
}

pub fn without_variants(path: &str) -> String {
    let mut pieces = path.split('{');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.split_once('}').map_or("", |(_, rest)| rest);
        if !rest.is_empty() && !rest.starts_with(['/', '.']) {
            plain.push('/');
        }
        plain.push_str(rest);
    }
    plain
}

/// Makes a path absolute that is written in the prim `anchor`.
pub fn absolute(path: &str, anchor: &str) -> String {
    if path.is_empty() || path.starts_with('/') {
        return path.to_owned();
    }
    let mut whole = without_variants(anchor);
    for step in path.split('/') {
        match step {
            "." => {}
            ".." => whole = parent(&whole).unwrap_or("/").to_owned(),
            property if property.starts_with('.') => whole.push_str(property),
            name => whole = child(&whole, name),
        }
    }
    whole
}

/// What follows `prefix` in `path`, if `prefix` is that prim or one of its ancestors.
pub fn below<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(prefix.trim_end_matches('/'))?;
    (rest.is_empty() || rest.starts_with(['/', '.'])).then_some(rest)
}

/// Moves a path from under `from` to under `to`.
pub fn rebase(path: &str, from: &str, to: &str) -> Option<String> {
    below(path, from).map(|rest| format!("{}{rest}", to.trim_end_matches('/')))
}
