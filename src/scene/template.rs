//! Text with `{tokens}`, for burn-ins and the slate. It is parsed once, so the value of a token is never read as a token.

use super::spec::Named;
use crate::base::choice::name_of;
use crate::base::diagnostic::{Error, Result, bail};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Token {
    Shot,
    Version,
    Artist,
    Date,
    Frame,
    Range,
    Handles,
    Timecode,
    FocalLength,
    Lens,
    Camera,
    Pose,
    Hold,
    Fps,
    Size,
    Look,
    View,
    Sequence,
    SequenceFrame,
    SequenceTimecode,
}

impl Token {
    pub const ALL: [Self; 17] = [
        Self::Shot,
        Self::Version,
        Self::Artist,
        Self::Date,
        Self::Frame,
        Self::Range,
        Self::Handles,
        Self::Timecode,
        Self::FocalLength,
        Self::Lens,
        Self::Camera,
        Self::Pose,
        Self::Hold,
        Self::Fps,
        Self::Size,
        Self::Look,
        Self::View,
    ];

    /// Only a cut gives these a text. A scene's variable may have the same name, and then wins.
    const OF_SEQUENCE: [Self; 3] = [Self::Sequence, Self::SequenceFrame, Self::SequenceTimecode];

    /// Scenes had variables named `view` before there was such a token.
    pub fn yields_to_variable(self) -> bool {
        self == Self::View
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|token| name_of(token) == name)
    }
}

/// Pieces of text, each with the token that follows it.
#[derive(Clone, Debug)]
pub struct Template(Vec<(String, Option<Token>)>);

impl Template {
    /// The user's variables are filled in at once. `{{` and `}}` stand for braces.
    pub(super) fn parse(text: &str, variables: &Named<String>) -> Result<Self> {
        let mut pieces = Vec::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('{') {
            let before = before.replace("}}", "}");
            if let Some(after) = after.strip_prefix('{') {
                pieces.push((before + "{", None));
                rest = after;
                continue;
            }
            let Some((name, after)) = after.split_once('}') else {
                bail!("a `{{` is not closed; write `{{{{` for a brace")
            };
            pieces.push(match (Token::named(name), variables.iter().find(|(known, _)| *known == name)) {
                (_, Some((_, value))) => (before + value, None),
                (Some(token), None) => (before, Some(token)),
                (None, None) => match Token::OF_SEQUENCE.into_iter().find(|token| name_of(token) == name) {
                    Some(token) => (before, Some(token)),
                    None => {
                        let tokens = Token::ALL.iter().chain(&Token::OF_SEQUENCE).map(name_of);
                        return Err(Error::unknown("token", name, tokens.chain(variables.names().map(str::to_owned))));
                    }
                },
            });
            rest = after;
        }
        pieces.push((rest.replace("}}", "}"), None));
        Ok(Self(pieces))
    }

    /// What a cut shows in an empty slot at the top centre.
    pub fn of_sequence() -> Self {
        Self(vec![(String::new(), Some(Token::Sequence)), ("  ".into(), Some(Token::SequenceTimecode))])
    }

    pub fn tokens(&self) -> impl Iterator<Item = Token> {
        self.0.iter().filter_map(|&(_, token)| token)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|(text, token)| text.is_empty() && token.is_none())
    }

    pub fn fill(&self, value_of: impl Fn(Token) -> String) -> String {
        let mut filled = String::new();
        for (text, token) in &self.0 {
            filled += text;
            if let Some(token) = token {
                filled += &value_of(*token);
            }
        }
        filled.trim().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_stay_text_and_doubled_braces_are_braces() {
        let variables = Named(vec![("note".into(), "{frame}} %s".into())]);
        let fill = |text: &str| Template::parse(text, &variables).map(|template| template.fill(|_| "{note}".into()));
        assert_eq!(fill("{{a}} {note} {shot}").unwrap(), "{a} {frame}} %s {note}");
        assert!(fill("{fram}").unwrap_err().to_string().contains("did you mean `frame`?"));
        assert!(fill("{frame").is_err());
    }
}
