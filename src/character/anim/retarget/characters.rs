//! Chooses one character from a file that holds several, by its namespace.

use crate::base::diagnostic::{Error, Result, listed};
use crate::character::anim::Humanoid;
use crate::model::{Model, Node, Skeleton};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// A humanoid has at least hips and three joints in each limb, so smaller groups of joints are not examined.
const MIN_HUMANOID_JOINTS: usize = 13;

/// The two models of a retarget, in which the nodes and morphs of other characters have no names and are not joints.
/// Every index is as in the originals.
pub struct Characters {
    pub source: Model,
    pub target: Model,
}

impl Characters {
    /// `namespace` is the scene's choice. It applies to the source, or to the target if only that has it.
    pub fn choose(source: &Model, target: &Model, namespace: Option<&str>) -> Result<Self> {
        let is_prop = target.skeleton.joints().next().is_none();
        let [source_cast, target_cast] = [source, target].map(|model| Cast::new(model, is_prop));
        let chosen = namespace.map(|namespace| namespace.trim_matches(':'));
        let in_source = chosen.and_then(|name| source_cast.find(name));
        let in_target = chosen.and_then(|name| target_cast.find(name));
        if let (Some(name), None, None) = (chosen, in_source, in_target) {
            let known: BTreeSet<&String> = source_cast.members.keys().chain(target_cast.members.keys()).collect();
            return Err(Error::unknown("namespace", name, known.into_iter().filter(|name| !name.is_empty())));
        }
        let kept = match in_source {
            Some(name) => vec![name],
            None => source_cast.partners(&target_cast, "the clip's file")?,
        };
        let source = source_cast.reduced_to(&kept);
        let kept = match in_target {
            Some(name) => vec![name],
            None => target_cast.partners(&Cast::new(&source, is_prop), "the model")?,
        };
        Ok(Self { target: target_cast.reduced_to(&kept), source })
    }
}

/// A model's joints, grouped by namespace.
struct Cast<'a> {
    model: &'a Model,
    /// The namespace of each node.
    namespaces: Vec<String>,
    members: BTreeMap<String, Member>,
}

#[derive(Default)]
struct Member {
    /// The joints, or all named nodes where either model has no joints.
    nodes: Vec<usize>,
    bare_names: HashSet<String>,
    is_humanoid: bool,
}

impl Member {
    fn shared_names(&self, other: &Self) -> usize {
        self.bare_names.intersection(&other.bare_names).count()
    }

    /// Whether the two could play the same part.
    fn is_rival(&self, other: &Self) -> bool {
        self.is_humanoid && other.is_humanoid || self.shared_names(other) * 2 > self.bare_names.len()
    }
}

impl<'a> Cast<'a> {
    /// `is_prop` says that the target has no joints, and so is matched by all of its nodes.
    fn new(model: &'a Model, is_prop: bool) -> Self {
        let skeleton = &model.skeleton;
        let namespaces = namespaces(skeleton);
        let has_joints = !is_prop && skeleton.joints().next().is_some();
        let mut members: BTreeMap<String, Member> = BTreeMap::new();
        for (index, node) in skeleton.nodes().iter().enumerate() {
            if !node.name.is_empty() && (node.is_joint || !has_joints) {
                let member = members.entry(namespaces[index].clone()).or_default();
                member.nodes.push(index);
                member.bare_names.insert(Skeleton::bare_name(&node.name));
            }
        }
        for member in members.values_mut() {
            member.is_humanoid = is_humanoid(skeleton, &member.nodes);
        }
        Self { model, namespaces, members }
    }

    /// Finds a namespace by its name, or else by its last part if that fits only one.
    fn find(&self, name: &str) -> Option<&str> {
        if let Some((exact, _)) = self.members.get_key_value(name) {
            return Some(exact);
        }
        let mut similar =
            self.members.keys().filter(|own| Skeleton::bare_name(own) == Skeleton::bare_name(name) && !own.is_empty());
        let first = similar.next()?;
        similar.next().is_none().then_some(first)
    }

    /// The namespaces that belong with `other`. `holder` names this model in the error for a choice that is left.
    fn partners(&self, other: &Cast, holder: &str) -> Result<Vec<&str>> {
        let likeness =
            |member: &Member| other.members.values().map(|other| member.shared_names(other)).max().unwrap_or(0);
        let best = self.members.values().map(likeness).max().unwrap_or(0);
        let has_namesake = |(name, member): &(&String, &Member)| {
            other
                .members
                .get(*name)
                .is_some_and(|namesake| member.shared_names(namesake) * 2 > if name.is_empty() { best } else { 0 })
        };
        let namesakes: Vec<&str> = self.members.iter().filter(has_namesake).map(|(name, _)| name.as_str()).collect();
        if !namesakes.is_empty() {
            return Ok(namesakes);
        }
        let [is_human, other_is_human] =
            [self, other].map(|cast| cast.members.values().any(|member| member.is_humanoid));
        let fits =
            |member: &Member| if is_human && other_is_human { member.is_humanoid } else { likeness(member) * 2 > best };
        let fitting: Vec<(&String, &Member)> = self.members.iter().filter(|(_, member)| fits(member)).collect();
        let names: Vec<&str> = fitting.iter().map(|(name, _)| name.as_str()).collect();
        let has_rival = |(name, member): &(&String, &Member)| {
            fitting.iter().any(|(other_name, other)| other_name != name && member.is_rival(other))
        };
        if fitting.iter().any(has_rival) {
            let example = names[names.len() - 1];
            let error =
                Error::input(format!("{holder} holds several characters, in the namespaces {}", listed(&names)));
            return Err(error.help(format!("choose one with `clip.namespace`, as in namespace = {example:?}")));
        }
        Ok(names)
    }

    /// The model without the rivals of the `kept` namespaces, and without other joints that have their joints' names.
    fn reduced_to(&self, kept: &[&str]) -> Model {
        // A character's face or costume is often referenced into a namespace within its own.
        let is_kept = |name: &&str| kept.iter().any(|outer| name == outer || name.starts_with(&format!("{outer}:")));
        let kept: Vec<&str> = self.members.keys().map(String::as_str).filter(is_kept).collect();
        let kept_members = || kept.iter().map(|&name| &self.members[name]);
        let others = self.members.iter().filter(|(name, _)| !kept.contains(&name.as_str()));
        let rivals: HashSet<&str> = others
            .filter(|(_, member)| kept_members().any(|kept| member.is_rival(kept)))
            .map(|(name, _)| name.as_str())
            .collect();
        let mut nodes = self.model.skeleton.nodes().to_vec();
        for (node, namespace) in nodes.iter_mut().zip(&self.namespaces) {
            let bare_name = Skeleton::bare_name(&node.name);
            let is_double =
                !kept.contains(&namespace.as_str()) && kept_members().any(|kept| kept.bare_names.contains(&bare_name));
            if is_double || rivals.contains(namespace.as_str()) {
                *node = Node { helper: node.helper, ..Node::new("", node.parent, node.rest) };
            }
        }
        let mut model = Model { skeleton: Skeleton::from_ordered(nodes), ..self.model.clone() };
        for morph in model.morphs.iter_mut().filter(|morph| rivals.contains(Skeleton::namespace(&morph.name))) {
            morph.name.clear();
        }
        model
    }
}

/// Whether these nodes, given in rising order, make a humanoid.
fn is_humanoid(skeleton: &Skeleton, nodes: &[usize]) -> bool {
    let name_of = |index: usize| {
        let node = &skeleton.nodes()[index];
        if nodes.binary_search(&index).is_ok() {
            node.humanoid_bone.as_ref().unwrap_or(&node.name).as_str()
        } else {
            ""
        }
    };
    nodes.len() >= MIN_HUMANOID_JOINTS && Humanoid::recognise_named(skeleton, name_of).is_some()
}

/// Each node's namespace. Blender and HumanIK put several characters in one, so each of those goes by the name of the
/// group above it, or by that of its top joint.
fn namespaces(skeleton: &Skeleton) -> Vec<String> {
    let nodes = skeleton.nodes();
    let mut namespaces: Vec<String> = nodes.iter().map(|node| Skeleton::namespace(&node.name).to_owned()).collect();
    let mut trees: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for joint in skeleton.joints() {
        let top = skeleton.ancestors(joint).filter(|&above| nodes[above].is_joint).last().unwrap_or(joint);
        trees.entry(top).or_default().push(joint);
    }
    // Trees are alike if they are humanoids, or if their top joints have one name.
    let mut alike: HashMap<(&str, Option<&str>), Vec<usize>> = HashMap::new();
    for (&top, joints) in trees.iter().filter(|(_, joints)| joints.len() > 1) {
        let name = nodes[top].name.as_str();
        let kind = if is_humanoid(skeleton, joints) { None } else { Some(name) };
        alike.entry((Skeleton::namespace(name), kind)).or_default().push(top);
    }
    for tops in alike.values().filter(|tops| tops.len() > 1) {
        let group = |top: usize| skeleton.ancestors(top).map(|above| &nodes[above].name).find(|name| !name.is_empty());
        for &top in tops {
            let is_own_group = tops.iter().all(|&other| other == top || group(other) != group(top));
            let name = group(top).filter(|_| is_own_group).unwrap_or(&nodes[top].name);
            for &joint in &trees[&top] {
                namespaces[joint].clone_from(name);
            }
        }
    }
    namespaces
}
