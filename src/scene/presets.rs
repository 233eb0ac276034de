//! What the commands and their flags do to a scene. They only set keys, so `--print-scene` shows it all.

use super::Scene;
use super::check::find_clip;
use super::document::{Kind, Value};
use super::spec::ActorSpec;
use crate::base::diagnostic::{Error, Result, Warnings, ensure};
use crate::character::rigging::Method;
use crate::model::Model;

impl Scene {
    /// Chooses a clip by name, index or file, as `--clip` does: for `actor`, or for every actor that has such a clip.
    pub fn set_clip(&mut self, actor: Option<&str>, clip: &str) -> Result<()> {
        if crate::import::EXTENSIONS.contains(&crate::base::files::extension(clip.as_ref()).as_str()) {
            let names = self.actors_where_or_all(actor, |_, model| model.skeleton.joints().next().is_some())?;
            return names.iter().try_for_each(|name| {
                self.document.remove(&["actor", name, "clip", "name"]);
                if !self.document.find(&["actor", name, "clip"]).is_some_and(|old| matches!(old.kind, Kind::Table(_))) {
                    self.document.remove(&["actor", name, "clip"]);
                }
                self.set_from("--clip", &["actor", name, "clip", "file"], clip)
            });
        }
        let mut names = self.actors_where(actor, |_, model| find_clip(model, clip).is_ok())?;
        if names.is_empty() {
            names = self.actors_where_or_all(actor, |_, model| !model.clips.is_empty())?;
        }
        for name in &names {
            let path = ["actor", name, "clip", "name"];
            let mut value = Value::typed(clip, "--clip");
            // A name such as `1.5` or `a,b` is still one name.
            if !matches!(value.kind, Kind::Bool(_)) {
                (value.kind, value.origin.typed) = (Kind::Text(clip.to_owned()), None);
            }
            let keeps_table = matches!(value.kind, Kind::Text(_))
                && self.document.find(&path[..3]).is_some_and(|old| matches!(old.kind, Kind::Table(_)));
            self.document.set(&path[..if keeps_table { 4 } else { 3 }], value)?;
        }
        Ok(())
    }

    /// Chooses a skinning method, as `--skinning` does: for `actor`, or for every skinned actor.
    pub fn set_skinning(&mut self, actor: Option<&str>, method: &str) -> Result<()> {
        let names = self.actors_where_or_all(actor, |_, model| model.skeleton.joints().next().is_some())?;
        names.iter().try_for_each(|name| {
            self.document.remove(&["actor", name, "method"]);
            let is_plain = method
                .parse::<Method>()
                .map_err(|error| error.at("--skinning"))
                .map(|parsed| parsed == Method { skinning: parsed.skinning, ..Method::default() })?;
            self.set_from("--skinning", &["actor", name, if is_plain { "skinning" } else { "method" }], method)
        })
    }

    /// Chooses overlays from a comma-separated list, as `--overlay` does: for `actor`, or for every actor
    /// that is not a still prop.
    pub fn set_overlays(&mut self, actor: Option<&str>, overlays: &str) -> Result<()> {
        let names = self.actors_where_or_all(actor, |spec, model| {
            let is_keyed = [&spec.position, &spec.rotation].into_iter().flatten().any(|keyed| !keyed.keys().is_empty());
            is_keyed || !model.clips.is_empty() || model.skeleton.joints().next().is_some()
        })?;
        let overlays = if overlays == "none" { "" } else { overlays };
        names.iter().try_for_each(|name| self.set_from("--overlay", &["actor", name, "overlay"], overlays))
    }

    /// Makes the scene a turntable, under a still camera that frames all of it, unless it is one already.
    /// The keys of `turntable` then set its length and the rest.
    pub fn make_turntable(&mut self) -> Result<()> {
        let spec = self.spec()?;
        if spec.turntable.is_some() {
            return Ok(());
        }
        self.set_from("turntable", &["turntable"], "{}")?;
        if let Some(frames) = &spec.shot.frames {
            self.set_from("turntable", &["turntable", "pose"], &frames.0.first.to_string())?;
        }
        for path in [&["camera"][..], &["cameras"], &["shot", "cuts"], &["shot", "frames"], &["shot", "handles"]] {
            self.document.remove(path);
        }
        Ok(())
    }

    /// Makes the scene a panel for each skinning method, such as `dqs` or `lbs+twist`, and one for their difference.
    /// It applies to `actor`, or to every actor with a skin.
    pub fn make_comparison(&mut self, actor: Option<&str>, methods: &[impl AsRef<str>]) -> Result<()> {
        let mut names: Vec<String> = Vec::new();
        for method in methods {
            let name = method.as_ref().parse::<Method>().map_err(|error| error.at("--methods"))?.to_string();
            ensure!(!names.contains(&name), "the method `{name}` is named twice");
            names.push(name);
        }
        ensure!(!names.is_empty(), "there is no method to compare");
        let actors = self.skinned_actors(actor)?;
        self.document.remove(&["view"]);
        for (name, actor) in names.iter().flat_map(|name| actors.iter().map(move |actor| (name, actor))) {
            self.set_from(
                "--methods",
                &["view", name, "label"],
                &name.to_uppercase().replace("COR", "CoR").replace("+TWIST", " + twist").replace("+MUSH", " + mush"),
            )?;
            self.set_from("--methods", &["view", name, "actor", actor, "method"], name)?;
        }
        for actor in actors.iter().filter(|_| names.len() > 1) {
            self.set_from("--methods", &["actor", actor, "against"], &names.join(","))?;
            self.set_from("--methods", &["view", "difference", "actor", actor, "method"], &names[0])?;
            self.set_from("--methods", &["view", "difference", "actor", actor, "shading"], "difference")?;
        }
        Ok(())
    }

    /// Follows a lone actor if the scene has no camera, as `compare` does: framed whole, a body that travels is too small
    /// to judge its skin by. One with keyed poses or a range of motion is left as it is.
    pub fn follow_lone_actor(&mut self) -> Result<()> {
        let has_camera = ["camera", "cameras", "turntable"].iter().any(|key| self.document.find(&[key]).is_some());
        match self.spec()?.actor.iter().collect::<Vec<_>>()[..] {
            [(name, only)] if !has_camera && only.rom != Some(true) && only.pose.0.is_empty() => {
                self.set_from("compare", &["camera", "follow"], name)
            }
            _ => Ok(()),
        }
    }

    /// Plays a generated range of motion, as `--rom` does: on `actor`, or on the first actor with a skin.
    pub fn set_range_of_motion(&mut self, actor: Option<&str>) -> Result<()> {
        let name = self.skinned_actors(actor)?.swap_remove(0);
        [&["camera"][..], &["cameras"], &["shot", "cuts"], &["shot", "frames"]]
            .into_iter()
            .for_each(|path| self.document.remove(path));
        self.set_from("--rom", &["actor", &name, "rom"], "true")
    }

    /// Frames and follows a joint, as `--focus` does, in place of wherever the scene puts its camera.
    pub fn set_focus(&mut self, actor: Option<&str>, joint: &str) -> Result<()> {
        ["position", "target", "follow", "aim", "from", "file", "start"]
            .into_iter()
            .for_each(|key| self.document.remove(&["camera", key]));
        [&["cameras"][..], &["shot", "cuts"]].into_iter().for_each(|path| self.document.remove(path));
        self.set_from(
            "--focus",
            &["camera", "focus"],
            &actor.map_or(joint.to_owned(), |actor| format!("{actor}.{joint}")),
        )
    }

    /// Never empty.
    fn skinned_actors(&self, actor: Option<&str>) -> Result<Vec<String>> {
        let (spec, place, mut skinned) = (self.spec()?, self.document.place(), Vec::new());
        let wanted = self.actors_where(actor, |_, _| true)?;
        for (name, path) in spec
            .actor
            .iter()
            .filter(|(name, _)| actor.is_none() || wanted.iter().any(|known| known == name))
            .filter_map(|(name, actor)| Some((name, actor.model.as_ref()?)))
        {
            let model = self
                .library
                .load(path, &mut Warnings::default())
                .map_err(|error| place.key("actor").key(name).key("model").locate(error))?;
            // A skeleton without a mesh is given a skinned body.
            if model.parts.iter().any(|part| part.skinned().is_some())
                || model.parts.is_empty() && model.skeleton.joints().next().is_some()
            {
                skinned.push(name.to_owned());
            }
        }
        place
            .require(!skinned.is_empty(), "there is nothing to compare or test: the model has no skin")
            .map(|()| skinned)
    }

    /// The one actor that was asked for, or those that a flag can apply to.
    fn actors_where(&self, actor: Option<&str>, applies: impl Fn(&ActorSpec, &Model) -> bool) -> Result<Vec<String>> {
        let actors = self.spec()?.actor;
        match actor {
            Some(name) if actors.names().any(|known| known == name) => return Ok(vec![name.to_owned()]),
            Some(name) => return Err(Error::unknown("actor", name, actors.names()).at("--actor")),
            None if actors.0.len() == 1 => return Ok(actors.names().map(str::to_owned).collect()),
            None => {}
        }
        // A model that fails to load is reported by the check, with its place.
        let model_of = |spec: &ActorSpec| self.library.load(spec.model.as_ref()?, &mut Warnings::default()).ok();
        let chosen = actors.iter().filter(|(_, spec)| model_of(spec).is_some_and(|model| applies(spec, &model)));
        Ok(chosen.map(|(name, _)| name.to_owned()).collect())
    }

    /// A flag that applies to nobody goes to all, so that it is checked and not silently dropped.
    fn actors_where_or_all(
        &self,
        actor: Option<&str>,
        applies: impl Fn(&ActorSpec, &Model) -> bool,
    ) -> Result<Vec<String>> {
        let names = self.actors_where(actor, applies)?;
        if names.is_empty() { Ok(self.spec()?.actor.names().map(str::to_owned).collect()) } else { Ok(names) }
    }
}
