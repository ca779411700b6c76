//! Refuses a contract in which a rule that is written would not run.
//!
//! That can happen only where a type is not read by its own shape: behind `as`, `opaque` or `from`.
//! The derive describes each such place, and it is looked into once the shape is finished.

use std::any::type_name;

use crate::shape::types::derived::{self, Derived, OwnRules, outer_path, paths};
use crate::shape::types::nested::Destination;
use crate::shape::types::survey::{Reader, Survey};
use crate::shape::types::{Shaped, shape_of};
use crate::shape::{Remark, Shape};

/// A type that is not read by its own shape.
pub struct Place {
    pub(crate) name: &'static str,
    /// This is `None` if the type has no `Deserialize`.
    reader: Option<Reader>,
    /// The contracts that the walk over the value reaches.
    walked: Vec<Destination>,
    /// The type is the one whose derive describes the place, so its own rules run.
    is_own: bool,
}

impl Place {
    /// Describes a field of the type `T`.
    pub fn field<T>(reader: Option<Reader>, walked: Destination) -> Self {
        Self {
            is_own: false,
            ..Self::whole::<T>(reader, vec![walked])
        }
    }

    /// Describes the derived type `T` itself. `walked` is for each of its fields.
    pub fn whole<T>(reader: Option<Reader>, walked: Vec<Destination>) -> Self {
        Self {
            name: type_name::<T>(),
            reader,
            walked,
            is_own: true,
        }
    }

    /// Refuses the place if serde reads a rule there that is not among those of `A`.
    pub fn read_as<A: Shaped>(self) -> Option<Remark> {
        Some(Remark::refusal(move || {
            let known = shape_of::<A>().types;
            let survey = self.survey(&known);
            self.missed_rules(&survey, &known)
                .or_else(|| self.unseen_rules(&survey, &known))
        }))
    }

    /// Refuses a field that code fills from an `A`, if it holds a rule that the walk cannot reach.
    pub fn filled_from<A: Shaped>(self) -> Option<Remark> {
        if self.walked.iter().any(Option::is_some) {
            return None;
        }
        Some(Remark::refusal(move || {
            let known = shape_of::<A>().types;
            self.missed_rules(&self.survey(&known), &known)
        }))
    }

    /// Refuses a field that a function reads from an `A`. The function may hand that on to the
    /// field's own `Deserialize`, which knows nothing of `hidden` or `format`.
    pub fn read_again_from<A: Shaped>(self) -> Option<Remark> {
        if self.walked.iter().any(Option::is_some) {
            return self.read_as::<A>();
        }
        self.filled_from::<A>()
    }

    /// Surveys the type, down to the `known` ones, whose rules run on the JSON.
    pub(crate) fn survey(&self, known: &[&str]) -> Survey {
        Survey::of(self.name, self.reader, &|name| known.contains(&name))
    }

    /// Names a type that `survey` found, and whose rules do not run.
    pub(crate) fn missed_rules(&self, survey: &Survey, known: &[&str]) -> Option<String> {
        let name = self.name;
        if derived::is_missing() && !known.contains(&name) && !paths(name).all(is_standard) {
            return Some(format!(
                "on this target, no rule inside `{name}` can be found"
            ));
        }
        let missed = derived::with_rules()
            .find(|derived| survey.finds(derived) && !self.runs(derived, known))?;
        Some(format!(
            "the rules of `{}` do not run inside `{name}`",
            missed.name
        ))
    }

    /// Whether the rules of `derived` run here, on the JSON or on the value.
    pub(crate) fn runs(&self, derived: &Derived, known: &[&str]) -> bool {
        let has = |types: &[&str]| types.iter().any(|name| derived.is(name));
        let is_walked = |shape: Shape| has(&shape.types) && !shape.is_read_through();
        has(known)
            || (self.is_own && derived.is(self.name))
            || (derived.rules == OwnRules::OnValue && self.walked_shapes().any(is_walked))
    }

    /// Names a type that may hold rules where `survey` could not see. Only a type of a crate that
    /// has rules is suspected, and that crate can make it a contract.
    fn unseen_rules(&self, survey: &Survey, known: &[&str]) -> Option<String> {
        let mut cleared = known.to_vec();
        cleared.extend(self.is_own.then_some(self.name));
        for shape in self.walked_shapes() {
            if !shape.is_read_through() && !shape.has_rules(OwnRules::OnJson) {
                cleared.extend(shape.types);
            }
        }
        let is_cleared = |path: &str| cleared.iter().any(|name| outer_path(name) == path);
        let mut suspects = survey.unseen_in.iter().flat_map(|name| paths(name));
        let path = suspects.find(|path| derived::crate_has_rules(path) && !is_cleared(path))?;
        Some(format!(
            "serde reads `{path}` through a buffer, where no rule can be found"
        ))
    }

    fn walked_shapes(&self) -> impl Iterator<Item = Shape> {
        self.walked.iter().flatten().map(|contract| contract.0())
    }
}

fn is_standard(path: &str) -> bool {
    let krate = path.split_once("::").map(|(krate, _)| krate);
    krate.is_none_or(|krate| ["core", "alloc", "std"].contains(&krate))
}
