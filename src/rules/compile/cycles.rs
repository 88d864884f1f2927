//! Finds the rules that would set each other off for ever, with no time passing.

use alloc::{vec, vec::Vec};

use crate::rules::{Action, Cause, RuleTable, TagSet};

/// A rule whose dormancy would depend on itself, through the tags that suppress and through groups.
pub(super) fn in_suppression(rules: &RuleTable) -> Option<usize> {
    // Each rule is two nodes: whether it is suppressed, and whether it is active.
    let count = rules.all.len();
    let (active, tags, groups) = (count, 2 * count, 2 * count + TagSet::CAPACITY);
    let mut needs = Vec::new();
    for (index, rule) in rules.all.iter().enumerate() {
        needs.extend(rule.suppressed_by.iter().map(|tag| (index, tags + tag)));
        needs.extend(rule.grants.iter().map(|tag| (tags + tag, active + index)));
        needs.push((active + index, index));
        if let Some(group) = rule.group.map(|member| groups + usize::from(member.group)) {
            needs.extend([(active + index, group), (group, index)]);
        }
    }
    sort_topologically(groups + rules.groupings.len(), needs).err()?.into_iter().min()
}

/// A rule that comes round to applying itself whenever it starts, with nothing to stop it.
pub(super) fn in_triggers(rules: &RuleTable) -> Option<usize> {
    let mut applies = Vec::new();
    for (index, rule) in rules.all.iter().enumerate() {
        let certain = rule.triggers.iter().filter(|trigger| {
            matches!(trigger.cause, Cause::Started | Cause::Applied)
                && trigger.has.union(trigger.lacks).is_empty()
                && !trigger.has_state()
        });
        for step in certain.flat_map(|trigger| &trigger.actions) {
            if let Action::Apply(application) = &step.action {
                applies.extend(rules.effects.get(application.effect.kind).map(|to| (index, to)));
            }
        }
    }
    sort_topologically(rules.all.len(), applies).err()?.into_iter().min()
}

/// The nodes that have an edge, each after all that it leads to, or else the nodes of a cycle in order. It
/// keeps a stack of its own, since a chain may be as long as there are rules.
pub(super) fn sort_topologically(
    nodes: usize,
    mut edges: Vec<(usize, usize)>,
) -> Result<Vec<usize>, Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        New,
        OnPath,
        Done,
    }
    edges.sort_unstable();
    let first_edge = |node| edges.partition_point(|&(from, _)| from < node);
    let mut visits = vec![Visit::New; nodes];
    let (mut path, mut sorted) = (Vec::new(), Vec::new());
    for &(root, _) in &edges {
        if visits[root] == Visit::New {
            path.push((root, first_edge(root)));
        }
        while let Some((node, edge)) = path.pop() {
            let Some(&(_, next)) = edges.get(edge).filter(|&&(from, _)| from == node) else {
                visits[node] = Visit::Done;
                sorted.push(node);
                continue;
            };
            visits[node] = Visit::OnPath;
            path.push((node, edge + 1));
            match visits[next] {
                Visit::New => path.push((next, first_edge(next))),
                Visit::OnPath => {
                    return Err(path
                        .iter()
                        .map(|step| step.0)
                        .skip_while(|&node| node != next)
                        .collect());
                }
                Visit::Done => {}
            }
        }
    }
    Ok(sorted)
}
