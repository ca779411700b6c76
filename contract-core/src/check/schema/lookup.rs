//! Finds a field or an enum's value by its name, without a search where there are many.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::json::{self, Item};
use crate::model::shape::{Choice, Object};

/// Up to this many names, a search is quicker than a table.
pub(super) const FEW: usize = 16;

/// The tables that one reading has needed so far, each by the address of its list.
#[derive(Default)]
pub(super) struct Lookup<'a> {
    fields: HashMap<usize, HashMap<&'a str, usize>>,
    choices: HashMap<usize, ChoiceTable<'a>>,
}

#[derive(Default)]
struct ChoiceTable<'a> {
    strings: HashMap<&'a str, usize>,
    /// The other values, by their usual spelling.
    spelled: HashMap<String, usize>,
}

impl<'a> Lookup<'a> {
    /// The index of the field that `key` names.
    pub(super) fn field(&mut self, object: &'a Object, key: &str) -> Option<usize> {
        if object.props.len() <= FEW {
            return object.props.iter().position(|prop| prop.is_named(key));
        }
        let table = self
            .fields
            .entry(object.props.as_ptr().addr())
            .or_insert_with(|| {
                let mut table = HashMap::new();
                for (index, prop) in object.props.iter().enumerate() {
                    for name in prop.aliases.iter().copied().chain([&*prop.name]) {
                        table.entry(name).or_insert(index);
                    }
                }
                table
            });
        table.get(key).copied()
    }

    /// The first of `choices` that `item` equals.
    pub(super) fn choice(&mut self, choices: &'a [Choice], item: Item<'_>) -> Option<&'a Choice> {
        let search = || choices.iter().find(|choice| choice.matches(item));
        if choices.len() <= FEW {
            return search();
        }
        let table = self
            .choices
            .entry(choices.as_ptr().addr())
            .or_insert_with(|| ChoiceTable::new(choices));
        if item.kind() == json::Kind::String {
            let name: Cow<'_, str> = item.text();
            return table.strings.get(&*name).map(|&index| &choices[index]);
        }
        table
            .spelled
            .get(item.raw())
            .map(|&index| &choices[index])
            .or_else(search)
    }
}

impl<'a> ChoiceTable<'a> {
    fn new(choices: &'a [Choice]) -> Self {
        let mut table = Self::default();
        for (index, choice) in choices.iter().enumerate() {
            let Some(name) = choice.value.as_str() else {
                table
                    .spelled
                    .entry(choice.value.to_string())
                    .or_insert(index);
                continue;
            };
            for name in choice.aliases.iter().copied().chain([name]) {
                table.strings.entry(name).or_insert(index);
            }
        }
        table
    }
}
