//! Finds the line of a setting, for an error to name.

use yaml_edit::{YamlFile, YamlNode};

use crate::base::text;

/// One part of the way to a setting.
#[derive(Clone, Copy, PartialEq)]
pub enum Step<'a> {
    Key(&'a str),
    /// A position in a list, from 0.
    Item(usize),
}

/// Where `path` leads nowhere, this gives the line of the last part that exists.
pub fn line_of(yaml: &str, path: &[Step<'_>]) -> Option<usize> {
    let yaml = yaml.trim_start_matches('\u{feff}');
    let top = yaml.parse::<YamlFile>().ok()?.document()?.as_mapping()?;
    let mut node = Some(YamlNode::Mapping(top));
    let mut line = None;
    for step in path {
        let Some((start, value)) = node.and_then(|node| follow(&node, *step)) else { break };
        line = Some(text::line_at(yaml.as_bytes(), start.byte_range().start as usize));
        node = value;
    }
    line
}

/// The key or the item that `step` names, and its value.
fn follow(node: &YamlNode, step: Step<'_>) -> Option<(YamlNode, Option<YamlNode>)> {
    match step {
        Step::Key(key) => {
            let entry = node.as_mapping()?.find_entry_by_key(key)?;
            Some((entry.key_node()?, entry.value_node()))
        }
        Step::Item(index) => {
            let item = node.as_sequence()?.get(index)?;
            Some((item.clone(), Some(item)))
        }
    }
}
