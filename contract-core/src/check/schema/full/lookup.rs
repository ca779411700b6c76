//! Finds a field or an enum's value by its name, without a search where there are many.

use std::collections::HashMap;

use crate::json::{self, Item};
use crate::shape::{Choice, Object};

/// Up to this many names, a search is quicker than a table.
const FEW: usize = 16;

/// The tables that one reading has needed so far, each by the address of its list.
#[derive(Default)]
pub(super) struct NameTables<'a> {
    fields: HashMap<usize, HashMap<&'a str, usize>>,
    choices: HashMap<usize, ChoiceTable<'a>>,
}

#[derive(Default)]
struct ChoiceTable<'a> {
    strings: HashMap<&'a str, usize>,
    /// The other values, by their usual spelling.
    spelled: HashMap<String, usize>,
}

impl<'a> NameTables<'a> {
    /// The index of the field that `key` names.
    pub(super) fn field(&mut self, object: &'a Object, key: &str) -> Option<usize> {
        if object.props.len() <= FEW {
            return object.props.iter().position(|prop| prop.is_named(key));
        }
        let address = object.props.as_ptr().addr();
        let table = self
            .fields
            .entry(address)
            .or_insert_with(|| field_table(object));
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
            let name = item.text();
            return table.strings.get(&*name).map(|&index| &choices[index]);
        }
        // A value that is spelled otherwise, such as `1.0` for `1`, needs the search after all.
        table
            .spelled
            .get(item.raw())
            .map(|&index| &choices[index])
            .or_else(search)
    }
}

/// The index of the field for each name and alias. The first field wins, as it does in a search.
fn field_table(object: &Object) -> HashMap<&str, usize> {
    let mut table = HashMap::new();
    for (index, prop) in object.props.iter().enumerate() {
        for name in prop.aliases.iter().copied().chain([&*prop.name]) {
            table.entry(name).or_insert(index);
        }
    }
    table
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
