//! One branch of a published shot as a model of its own, so that each character can be an actor.

use super::{Channel, Clip, Model, ModelCamera, Node, Part, Publish, Skeleton, Skin, Track};
use crate::base::diagnostic::{Error, Result, listed};
use std::collections::HashMap;
use std::sync::Arc;

impl Publish {
    /// Returns the full path that `name` stands for. It is a full path already, or the end of only one, such as `hero`
    /// or `chars/hero`. Where matches lie within each other, as in Blender's `/Camera/Camera`, the outermost is meant.
    pub fn find_path(&self, name: &str) -> Result<&str> {
        let tail = format!("/{}", name.trim_matches('/'));
        let is_match = |path: &&String| if name.starts_with('/') { **path == tail } else { path.ends_with(&tail) };
        let mut matches: Vec<&String> = self.paths.iter().filter(is_match).collect();
        matches.dedup_by(|inner, outer| is_within(inner, outer));
        match matches[..] {
            [only] => Ok(only),
            [] if name.starts_with('/') => Err(Error::unknown("prim", name, &self.paths)),
            [] => Err(Error::unknown("prim", name, self.paths.iter().filter_map(|path| path.rsplit('/').next()))),
            _ => Err(Error::input(format!("several prims are named `{name}`"))
                .help(format!("give the full path of one: {}", listed(&matches)))),
        }
    }
}

/// Whether `path` is `top` or lies below it.
pub fn is_within(path: &str, top: &str) -> bool {
    path.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Model {
    /// Returns a node's full path, if it comes from a published file.
    pub fn path(&self, node: usize) -> Option<&str> {
        Some(self.publish.as_ref()?.paths.get(node)?)
    }

    /// Returns the meshes, joints and cameras at and below a path, where they stand in the whole file. The nodes that
    /// move them are kept too, wherever those are. Caches must not be tracked yet.
    pub fn subtree(&self, publish: &Publish, top: &str) -> Self {
        let nodes = self.skeleton.nodes();
        let is_inside: Vec<bool> = publish.paths.iter().map(|path| is_within(path, top)).collect();
        let parts = || self.parts.iter().filter(|part| is_inside[part.node]);
        let mut is_kept = is_inside.clone();
        for &joint in parts().filter_map(|part| part.skin.as_ref()).flat_map(|skin| &skin.joints) {
            is_kept[joint] = true;
        }
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                is_kept[parent] |= is_kept[index];
            }
        }
        let kept: Vec<usize> = (0..nodes.len()).filter(|&node| is_kept[node]).collect();
        let new_index = |node: usize| kept.partition_point(|&other| other < node);

        let mut skins = HashMap::new();
        let mut moved_skin = |skin: &Arc<Skin>| {
            let joints = skin.joints.iter().map(|&joint| new_index(joint));
            let moved = || Arc::new(Skin { joints: joints.collect(), ..(**skin).clone() });
            skins.entry(Arc::as_ptr(skin)).or_insert_with(moved).clone()
        };
        let moved_part = |part: &Part| Part {
            node: new_index(part.node),
            skin: part.skin.as_ref().map(&mut moved_skin),
            ..part.clone()
        };
        let used_morphs: Vec<usize> = parts()
            .flat_map(|part| part.mesh.morph_targets.iter().map(|target| part.first_morph + target.channel))
            .collect();
        let moved_channel = |channel: &Channel| match channel.track {
            Track::Morph(_) => used_morphs.contains(&channel.target).then(|| channel.clone()),
            _ => is_kept[channel.target].then(|| Channel { target: new_index(channel.target), ..channel.clone() }),
        };
        let moved_clip = |clip: &Arc<Clip>| {
            let channels = clip.channels.iter().filter_map(moved_channel).collect();
            Arc::new(Clip { name: clip.name.clone(), start: clip.start, end: clip.end, channels })
        };
        let moved_node = |&node: &usize| Node { parent: nodes[node].parent.map(new_index), ..nodes[node].clone() };
        let cameras = self.cameras.iter().filter(|camera| is_inside[camera.node]);
        let variant_sets =
            publish.variant_sets.iter().filter(|set| is_within(&set.prim, top) || is_within(top, &set.prim));
        Self {
            skeleton: Skeleton::from_ordered(kept.iter().map(moved_node).collect()),
            parts: parts().map(moved_part).collect(),
            clips: self.clips.iter().map(moved_clip).collect(),
            cameras: cameras.map(|camera| ModelCamera { node: new_index(camera.node), ..camera.clone() }).collect(),
            publish: Some(Arc::new(Publish {
                paths: kept.iter().map(|&node| publish.paths[node].clone()).collect(),
                variant_sets: variant_sets.cloned().collect(),
                unit_guess: publish.unit_guess,
            })),
            ..self.clone()
        }
    }
}
