//! The `{tokens}` of a path, such as `{shot}` and `{version}`.

use crate::base::diagnostic::{Error, Result, ensure, listed, nearest};

/// This stands for a `{` that starts no token.
pub const PLAIN_BRACE: &str = "{{}";

/// The name of each token, with its text. A token without a text changes from frame to frame.
#[derive(Clone, Debug, Default)]
pub struct PathTokens(pub Vec<(String, Option<String>)>);

impl PathTokens {
    /// Replaces the tokens and `{{}`. What a token stands for is never read again.
    pub fn fill(&self, text: &str) -> Result<String> {
        let mut filled = String::new();
        let mut rest = text;
        while let Some(start) = rest.find('{') {
            filled += &rest[..start];
            rest = &rest[start..];
            if let Some(after) = rest.strip_prefix(PLAIN_BRACE) {
                filled.push('{');
                rest = after;
            } else if let Some((name, after)) = rest[1..].split_once('}')
                && self.is_meant_as_token(name)
            {
                filled += self.text_for_path(name)?;
                rest = after;
            } else {
                filled.push('{');
                rest = &rest[1..];
            }
        }
        Ok(filled + rest)
    }

    /// The text of a token that is the same on every frame.
    pub fn text(&self, name: &str) -> Result<&str> {
        match self.0.iter().find(|(known, _)| known == name) {
            Some((_, Some(text))) => Ok(text),
            Some((_, None)) => {
                Err(Error::input(format!("`{{{name}}}` changes from frame to frame, so it cannot be used here"))
                    .help("in a file's name, #### is the frame number"))
            }
            None => {
                let names = self.names();
                let hint = match nearest(name, &names) {
                    Some(close) => format!("did you mean `{close}`?"),
                    None if names.is_empty() => "only a scene has tokens.".to_owned(),
                    None => format!("choose from {}.", listed(&names)),
                };
                let help = format!("{hint} Write a plain `{{` as `{PLAIN_BRACE}`");
                Err(Error::input(format!("unknown path token `{name}`")).help(help))
            }
        }
    }

    /// A token's text may not lead out of its folder. Nor may it be empty, or two versions would share a file.
    fn text_for_path(&self, name: &str) -> Result<&str> {
        let text = self.text(name)?;
        if text.trim().is_empty() {
            let table = if matches!(name, "version" | "artist" | "date") { "shot" } else { "variables" };
            let key = if name == "shot" { "shot.name".to_owned() } else { format!("{table}.{name}") };
            return Err(Error::input(format!("`{{{name}}}` is empty")).help(format!("set `{key}`")));
        }
        let is_unsafe = |letter: char| matches!(letter, '/' | '\\') || letter.is_control();
        ensure!(
            !text.contains(is_unsafe) && !text.trim_matches('.').is_empty(),
            "`{{{name}}}` stands for `{text}`, which cannot be part of a file's name"
        );
        Ok(text)
    }

    /// A plain word is a token, and so is a name with `_` that is near a known one. Braces around anything else are text.
    fn is_meant_as_token(&self, name: &str) -> bool {
        let is_known = self.0.iter().any(|(known, _)| known == name);
        let is_word = name.chars().all(|letter| letter.is_ascii_alphabetic());
        let is_name = name.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_');
        is_known || is_word || is_name && nearest(name, &self.names()).is_some()
    }

    fn names(&self) -> Vec<&str> {
        self.0.iter().filter(|(_, text)| text.is_some()).map(|(name, _)| name.as_str()).collect()
    }
}
