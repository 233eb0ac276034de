//! What the commands and their flags do to a scene. They only set and remove keys, so `--print-scene` shows it all.

use super::check::find_clip;
use super::description::Scene;
use super::document::{Origin, Place, Value};
use super::merge;
use super::spec::{ActorSpec, ScenePath, switched_on};
use crate::base::diagnostic::{Error, Result, Warnings, ensure};
use crate::base::files;
use crate::character::rigging::Method;
use crate::import;
use crate::model::Model;
use std::path::Path;

impl Scene {
    /// Chooses a clip by name, index or file, as `--clip` does: for `actor`, or for every actor that has such a clip.
    pub fn set_clip(&mut self, actor: Option<&str>, clip: &str) -> Result<()> {
        if import::EXTENSIONS.contains(&files::extension(clip.as_ref()).as_str()) {
            for name in self.actors_where_or_all(actor, |_, model| has_joints(model))? {
                self.set_clip_file(&name, clip)?;
            }
            return Ok(());
        }
        let mut names = self.actors_where(actor, |_, model| find_clip(model, clip).is_ok())?;
        if names.is_empty() {
            names = self.actors_where_or_all(actor, |_, model| !model.clips.is_empty())?;
        }
        names.iter().try_for_each(|name| self.set_clip_name(name, clip))
    }

    /// Plays the first clip of `file`. The other keys of the actor's clip, such as `loop`, are kept.
    fn set_clip_file(&mut self, actor: &str, file: &str) -> Result<()> {
        if self.has_clip_table(actor) {
            self.document.remove(&["actor", actor, "clip", "name"]);
        } else {
            self.document.remove(&["actor", actor, "clip"]);
        }
        self.set_by_flag("--clip", &["actor", actor, "clip", "file"], file)
    }

    /// Plays the clip `name`, or the rest pose for `false`. The other keys of the actor's clip are kept.
    fn set_clip_name(&mut self, actor: &str, name: &str) -> Result<()> {
        if name.trim().parse::<bool>().is_ok() {
            return self.set_by_flag("--clip", &["actor", actor, "clip"], name);
        }
        let name = Value::text(name, &Origin::flag("--clip"));
        let clip = if self.has_clip_table(actor) { name.under_key("name") } else { name };
        merge::set(&mut self.document, &["actor", actor, "clip"], clip)
    }

    fn has_clip_table(&self, actor: &str) -> bool {
        self.document.find(&["actor", actor, "clip"]).is_some_and(Value::is_table)
    }

    /// Chooses a skinning method, as `--skinning` does: for `actor`, or for every skinned actor.
    pub fn set_skinning(&mut self, actor: Option<&str>, method: &str) -> Result<()> {
        let parsed: Method = method.parse().map_err(|error: Error| error.at("--skinning"))?;
        // A plain `dqs` keeps the actor's own twist joints and delta mush, which a `method` would switch off.
        let is_plain = parsed == Method { skinning: parsed.skinning, ..Method::default() };
        let key = if is_plain { "skinning" } else { "method" };
        for name in self.actors_where_or_all(actor, |_, model| has_joints(model))? {
            self.set_by_flag("--skinning", &["actor", &name, key], method)?;
        }
        Ok(())
    }

    /// Chooses overlays from a comma-separated list, as `--overlay` does: for `actor`, or for every actor
    /// that is not a still prop.
    pub fn set_overlays(&mut self, actor: Option<&str>, overlays: &str) -> Result<()> {
        let names = self.actors_where_or_all(actor, |spec, model| {
            let is_keyed = [&spec.position, &spec.rotation].into_iter().flatten().any(|keyed| !keyed.keys().is_empty());
            is_keyed || !model.clips.is_empty() || has_joints(model)
        })?;
        self.document.remove(&["output", "overlay"]);
        let overlays = if overlays == "none" { "" } else { overlays };
        names.iter().try_for_each(|name| self.set_by_flag("--overlay", &["actor", name, "overlay"], overlays))
    }

    /// Makes the scene a turntable, under a still camera that frames all of it, unless it is one already.
    /// The keys of `turntable` then set its length and the rest.
    pub fn make_turntable(&mut self) -> Result<()> {
        let spec = self.spec()?;
        if spec.turntable.is_some() {
            return Ok(());
        }
        self.set_by_flag("turntable", &["turntable"], "{}")?;
        if let Some(frames) = &spec.shot.frames {
            self.set_by_flag("turntable", &["turntable", "pose"], &frames.0.first.to_string())?;
        }
        self.remove_cameras();
        self.document.remove(&["shot", "frames"]);
        self.document.remove(&["shot", "handles"]);
        Ok(())
    }

    /// Makes the scene a panel for each skinning method, such as `dqs` or `lbs+twist`, and one for their difference.
    /// It applies to `actor`, or to every actor with a skin. The scene's own views follow those panels.
    pub fn make_comparison(&mut self, actor: Option<&str>, methods: &[impl AsRef<str>]) -> Result<()> {
        const FLAG: &str = "--methods";
        let mut names: Vec<String> = Vec::new();
        for method in methods {
            let name = method.as_ref().parse::<Method>().map_err(|error| error.at(FLAG))?.to_string();
            ensure!(!names.contains(&name), "the method `{name}` is named twice");
            names.push(name);
        }
        ensure!(!names.is_empty(), "there is no method to compare");
        let actors = self.skinned_actors(actor)?;
        let own_views = self.document.remove(&["view"]);
        for name in &names {
            self.set_by_flag(FLAG, &["view", name, "label"], &method_label(name))?;
            for actor in &actors {
                self.set_by_flag(FLAG, &["view", name, "actor", actor, "method"], name)?;
            }
        }
        if names.len() > 1 {
            for actor in &actors {
                self.set_by_flag(FLAG, &["actor", actor, "against"], &names.join(","))?;
                self.set_by_flag(FLAG, &["view", "difference", "actor", actor, "method"], &names[0])?;
                self.set_by_flag(FLAG, &["view", "difference", "actor", actor, "shading"], "difference")?;
            }
        }
        self.append_views(own_views)
    }

    /// Makes the scene a panel for its own version of a rig, one for the version in `new`, and one for the distance
    /// between them. Both play the scene's motion. `new` is a model, or a scene with such an actor. It applies to
    /// `actor`, or to the first actor with a skin. The scene's own views follow those panels.
    pub fn make_version_comparison(&mut self, actor: Option<&str>, new: impl AsRef<Path>) -> Result<()> {
        const FLAG: &str = "compare";
        let newer = Self::open(new.as_ref())?;
        let (name, old_model) = self.skinned_model(actor)?;
        let is_named_there = newer.spec()?.actor.names().any(|known| known == name);
        let (_, new_model) = newer.skinned_model(is_named_there.then_some(&name))?;
        let file_name =
            |path: &ScenePath| path.resolve().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let own_views = self.document.remove(&["view"]);
        let origin = Origin::flag(FLAG);
        let mut set = |path: &[&str], text: String| merge::set(&mut self.document, path, Value::text(text, &origin));
        set(&["view", "old", "label"], format!("old: {}", file_name(&old_model)))?;
        set(&["view", "new", "label"], format!("new: {}", file_name(&new_model)))?;
        for view in ["new", "difference"] {
            set(&["view", view, "actor", &name, "model"], new_model.absolute_text()?)?;
            set(&["view", view, "actor", &name, "motion_from"], old_model.absolute_text()?)?;
        }
        set(&["view", "difference", "actor", &name, "shading"], "difference".into())?;
        set(&["view", "difference", "actor", &name, "against_view"], "old".into())?;
        self.append_views(own_views)
    }

    /// The name and the model of `actor`, or of the first actor with a skin.
    fn skinned_model(&self, actor: Option<&str>) -> Result<(String, ScenePath)> {
        let name = self.skinned_actors(actor)?.swap_remove(0);
        let model = self.spec()?.actor.0.into_iter().find(|(known, _)| *known == name).and_then(|(_, spec)| spec.model);
        Ok((name, model.ok_or_else(|| Error::input("the actor has no `model`"))?))
    }

    /// Puts a scene's own views after a comparison's. One that has the name of a comparison's panel is laid over it.
    fn append_views(&mut self, views: Option<Value>) -> Result<()> {
        for (name, view) in views.iter().flat_map(Value::entries) {
            if self.document.find(&["view", name]).is_none() {
                self.set_by_flag("compare", &["view", name, "measured"], "false")?;
            }
            merge::set(&mut self.document, &["view", name], view.clone())?;
        }
        Ok(())
    }

    /// Makes the camera follow the scene's only actor, as `compare` does, because a body that travels is otherwise too
    /// small to judge its skin. It does nothing if the scene has a camera, or the actor has keyed poses or a range of motion.
    pub fn follow_lone_actor(&mut self) -> Result<()> {
        self.remove_disabled_camera();
        let spec = self.spec()?;
        let has_camera = spec.camera.is_some() || !spec.cameras.is_empty() || spec.turntable.is_some();
        match &spec.actor.0[..] {
            [(name, only)] if !has_camera && switched_on(&only.rom).is_none() && only.pose.is_empty() => {
                merge::set(&mut self.document, &["camera", "follow"], Value::text(name, &Origin::flag("compare")))
            }
            _ => Ok(()),
        }
    }

    /// Plays a generated range of motion, as `--rom` does: on `actor`, or on the first actor with a skin.
    pub fn set_range_of_motion(&mut self, actor: Option<&str>) -> Result<()> {
        let name = self.skinned_actors(actor)?.swap_remove(0);
        self.remove_cameras();
        self.document.remove(&["shot", "frames"]);
        self.set_by_flag("--rom", &["actor", &name, "rom"], "true")
    }

    /// Frames and follows a joint, as `--focus` does, in place of wherever the scene puts its camera.
    pub fn set_focus(&mut self, actor: Option<&str>, joint: &str) -> Result<()> {
        self.remove_disabled_camera();
        // These keys may stand beside `focus`, but they would turn the camera away from the joint.
        for key in ["position", "target", "aim"] {
            self.document.remove(&["camera", key]);
        }
        self.remove_cuts();
        let focus = actor.map_or(joint.to_owned(), |actor| format!("{actor}.{joint}"));
        self.set_by_flag("--focus", &["camera", "focus"], &focus)
    }

    /// Keys that were set in a disabled camera would be dropped with it.
    fn remove_disabled_camera(&mut self) {
        if self.document.find(&["camera", "enabled"]).and_then(Value::as_bool) == Some(false) {
            self.document.remove(&["camera"]);
        }
    }

    fn remove_cuts(&mut self) {
        self.document.remove(&["cameras"]);
        self.document.remove(&["shot", "cuts"]);
    }

    fn remove_cameras(&mut self) {
        self.document.remove(&["camera"]);
        self.remove_cuts();
    }

    /// The names of `actor`, or of all actors, that have a skin. It is an error if there is none.
    fn skinned_actors(&self, actor: Option<&str>) -> Result<Vec<String>> {
        let root = Place::root(&self.document);
        let wanted = self.actors_where(actor, |_, _| true)?;
        let mut skinned = Vec::new();
        for (name, spec) in self.spec()?.actor.iter() {
            let Some(path) = &spec.model else { continue };
            if actor.is_some() && !wanted.iter().any(|known| known == name) {
                continue;
            }
            let place = root.key("actor").key(name).key("model");
            let model = self
                .library
                .load(path, &spec.selection(), &mut Warnings::default())
                .map_err(|error| place.locate(error))?;
            // A skeleton without a mesh is given a skinned body.
            if model.parts.iter().any(|part| part.skinned().is_some()) || model.parts.is_empty() && has_joints(&model) {
                skinned.push(name.to_owned());
            }
        }
        root.require(
            !skinned.is_empty(),
            "there is nothing to compare or test: the model has no skin, and no joints that bend it",
        )?;
        Ok(skinned)
    }

    /// The name of `actor`, or of the scene's only actor. Otherwise, the names of those for which `applies` is true.
    fn actors_where(&self, actor: Option<&str>, applies: impl Fn(&ActorSpec, &Model) -> bool) -> Result<Vec<String>> {
        let actors = self.spec()?.actor;
        match actor {
            Some(name) if actors.names().any(|known| known == name) => return Ok(vec![name.to_owned()]),
            Some(name) => return Err(Error::unknown("actor", name, actors.names()).at("--actor")),
            None if actors.0.len() == 1 => return Ok(actors.names().map(str::to_owned).collect()),
            None => {}
        }
        // A model that fails to load is reported by the check, with its place.
        let model_of = |spec: &ActorSpec| {
            self.library.load(spec.model.as_ref()?, &spec.selection(), &mut Warnings::default()).ok()
        };
        let chosen = actors.iter().filter(|(_, spec)| model_of(spec).is_some_and(|model| applies(spec, &model)));
        Ok(chosen.map(|(name, _)| name.to_owned()).collect())
    }

    /// As `actors_where`, but a flag that applies to no actor goes to all, so that it is checked and not silently dropped.
    fn actors_where_or_all(
        &self,
        actor: Option<&str>,
        applies: impl Fn(&ActorSpec, &Model) -> bool,
    ) -> Result<Vec<String>> {
        let names = self.actors_where(actor, applies)?;
        if names.is_empty() { Ok(self.spec()?.actor.names().map(str::to_owned).collect()) } else { Ok(names) }
    }
}

fn has_joints(model: &Model) -> bool {
    model.skeleton.joints().next().is_some()
}

/// The label of a method's panel: `cor+twist` becomes `CoR + twist`.
fn method_label(method: &str) -> String {
    let mut words = method.split('+');
    let mut label = words.next().unwrap_or_default().to_uppercase().replace("COR", "CoR");
    for word in words {
        label += &if word.parse::<u32>().is_ok() { format!("+{word}") } else { format!(" + {word}") };
    }
    label
}
