//! The text of the tokens that paths and the reel's name can hold.

use super::dailies::{artist, date};
use crate::base::choice::name_of;
use crate::base::diagnostic::Result;
use crate::base::path_tokens::PathTokens;
use crate::base::time::{FrameRange, Rate};
use crate::scene::document::Place;
use crate::scene::plan::ShowColor;
use crate::scene::spec::{Look, SceneSpec};
use crate::scene::template::Token;

/// What the checks have settled for the whole shot. The camera and the look are those of the cut's first frame.
pub struct ShotFacts<'a> {
    pub name: &'a str,
    pub cut: FrameRange,
    pub rate: Rate,
    pub size: [u32; 2],
    pub camera: &'a str,
    pub look: Look,
}

pub fn check(scene: &SceneSpec, root: &Place, shot: &ShotFacts) -> Result<PathTokens> {
    let known_now = Token::ALL.into_iter().filter(|&token| token != Token::View);
    let mut tokens: Vec<_> = known_now.map(|token| (name_of(token), text(token, scene, shot))).collect();
    for (name, text) in scene.variables.iter() {
        let message = format!("`{name}` is a built-in token, so a variable cannot have that name");
        root.key("variables").key(name).require(Token::named(name).is_none_or(Token::yields_to_variable), message)?;
        tokens.push((name.to_owned(), Some(text.clone())));
    }
    Ok(PathTokens(tokens))
}

/// `{view}` is known only after `[color]`, whose own paths hold tokens. A variable of that name comes first, and so wins.
pub fn add_view(tokens: &mut PathTokens, color: Option<&ShowColor>) {
    if let Some(color) = color {
        tokens.0.push((name_of(Token::View), Some(color.view.clone())));
    }
}

/// Gives `None` for a token that changes from frame to frame.
fn text(token: Token, scene: &SceneSpec, shot: &ShotFacts) -> Option<String> {
    Some(match token {
        Token::Shot => shot.name.to_owned(),
        Token::Version => scene.shot.version.clone().unwrap_or_default(),
        Token::Artist => artist(scene),
        Token::Date => date(scene),
        Token::Range => shot.cut.to_string(),
        Token::Handles => scene.shot.handles.unwrap_or(0).to_string(),
        Token::Camera => shot.camera.to_owned(),
        Token::Fps => ((shot.rate.fps() * 1e3).round() / 1e3).to_string(),
        Token::Size => format!("{}x{}", shot.size[0], shot.size[1]),
        Token::Look => name_of(shot.look),
        Token::View => return None,
        Token::Frame | Token::Timecode | Token::FocalLength | Token::Lens | Token::Pose | Token::Hold => return None,
        Token::Sequence | Token::SequenceFrame | Token::SequenceTimecode => return None,
    })
}
