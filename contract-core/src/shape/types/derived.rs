//! The derived types of the program that may have invariants.
//!
//! Rust cannot ask whether a type parameter with no bound is a contract, nor what another crate's
//! type holds. So the derive enters each type in a list that the linker gathers, where it is found
//! at run time.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::Shaped;
use super::nested::Of;
use crate::json::path::Path;
use crate::shape::Shape;
use crate::shape::walk::Walk;

/// One derived type.
pub struct Derived {
    /// The type's name in Rust.
    pub name: &'static str,
    /// Gives the full name of the type `_::__Here`, which the derive has put beside it.
    pub neighbour: fn() -> &'static str,
    /// What rules it has, apart from those of its fields' types.
    pub rules: OwnRules,
    /// The keys of the struct, or of each variant that has named fields.
    pub objects: &'static [Keys],
    /// The names of the types whose JSON is a part of its own: by `from`, `try_from` or `flatten`.
    pub inlined: &'static [fn() -> &'static str],
    /// Says whether a generic type may have `JsonSchema`.
    pub may_have_schema: fn() -> bool,
    /// This is `None` for a generic type, whose instances cannot be listed.
    pub access: Option<fn() -> Access>,
}

/// What it takes to run the rules of a type. Each takes more than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OwnRules {
    /// It has none.
    None,
    /// A walk over the value runs them.
    OnValue,
    /// Some need its JSON, as `hidden` and `format` do.
    OnJson,
}

/// The keys of one object.
pub struct Keys {
    /// Those that the model is told of.
    pub shown: &'static [&'static str],
    /// Those of the fields that are `hidden`.
    pub hidden: &'static [&'static str],
    /// Those of the fields that are `verbatim`.
    pub verbatim: &'static [&'static str],
}

inventory::collect!(Derived);

// This entry is there on every target that can gather the list.
inventory::submit! {
    Derived {
        name: "",
        neighbour: || "",
        rules: OwnRules::None,
        objects: &[],
        inlined: &[],
        may_have_schema: || false,
        access: None,
    }
}

impl Derived {
    /// Whether `path`, as `type_name` writes it, is that of this type.
    pub(crate) fn has_path(&self, path: &str) -> bool {
        let scope = || (self.neighbour)().strip_suffix("_::__Here");
        short(path) == self.name
            && scope().is_none_or(|scope| path.strip_suffix(self.name) == Some(scope))
    }

    /// Lists the keys of its own objects, and of those that are inlined in them.
    #[cfg(feature = "schemars")]
    pub(crate) fn all_objects(&self) -> Vec<&'static Keys> {
        let mut types = vec![self];
        let mut next = 0;
        while let Some(outer) = types.get(next) {
            for inner in outer
                .inlined
                .iter()
                .flat_map(|name| paths(name()))
                .filter_map(find)
            {
                if !types.iter().any(|known| std::ptr::eq(*known, inner)) {
                    types.push(inner);
                }
            }
            next += 1;
        }
        types.iter().flat_map(|derived| derived.objects).collect()
    }

    /// Whether the type with this full name is this one, or an instance of it.
    pub(crate) fn is(&self, type_name: &str) -> bool {
        !self.name.is_empty() && self.has_path(outer_path(type_name))
    }
}

/// The ways to the invariants of a type that is not generic.
pub struct Access {
    id: TypeId,
    walk: fn(&dyn Any, &Path<'_>, &mut Walk<'_>),
    pub(super) shape: fn() -> Shape,
    #[cfg_attr(not(feature = "schemars"), expect(dead_code))]
    naming: Option<(&'static str, Naming)>,
}

impl Access {
    /// Gives the ways to the invariants of `T`.
    pub fn to<T: Shaped>(naming: Option<Naming>) -> Self {
        let walk = |value: &dyn Any, path: &Path<'_>, walk: &mut Walk<'_>| {
            if let Some(value) = value.downcast_ref::<T>() {
                value.__walk(path, walk);
            }
        };
        Self {
            id: TypeId::of::<T>(),
            walk,
            shape: super::shape_of::<T>,
            naming: naming.map(|naming| (type_name::<T>(), naming)),
        }
    }
}

/// How to find a derived type that also has `JsonSchema` in the schema of an `opaque` field.
#[cfg(feature = "schemars")]
pub struct Naming {
    /// Gives the pointer to the type's definition, if the generator has made one.
    pub(crate) definition: fn(&mut schemars::SchemaGenerator) -> Option<String>,
    pub(crate) schema: fn(&mut schemars::SchemaGenerator) -> serde_json::Value,
    /// It never has a definition, since it is transparent.
    pub(crate) is_nameless: bool,
    /// Gives what holds JSON to the type, by whether that JSON is sure to be of it.
    pub(crate) rules: fn(crate::shape::build::Audience, bool) -> crate::shape::RulesOnJson,
}

/// Without schemars, no type has a naming.
#[cfg(not(feature = "schemars"))]
pub enum Naming {}

/// The fallback for a type without `JsonSchema`. Method lookup prefers the inherent `naming`, which
/// `json_schema::opaque` gives to the types that have it.
pub trait NamingOther {
    /// Gives nothing, since no schema names the type.
    fn naming(&self) -> Option<Naming> {
        None
    }

    /// Says that it has none.
    fn has_schema(&self) -> bool {
        false
    }
}

impl<T> NamingOther for Of<T> {}

/// Lists each type that has a naming, with its full name.
#[cfg(feature = "schemars")]
pub(crate) fn namings() -> impl Iterator<Item = (&'static Derived, &'static str, &'static Naming)> {
    let mut all = Vec::new();
    for (derived, access) in BY_ID.values() {
        all.extend(
            access
                .naming
                .iter()
                .map(|(name, naming)| (*derived, *name, naming)),
        );
    }
    // The order of `TypeId`s differs from build to build.
    all.sort_by_key(|(_, name, _)| *name);
    all.into_iter()
}

/// The listed types that are not generic.
static BY_ID: LazyLock<BTreeMap<TypeId, (&'static Derived, Access)>> = LazyLock::new(|| {
    let listed =
        inventory::iter::<Derived>().filter_map(|derived| Some((derived, derived.access?())));
    listed.map(|entry| (entry.1.id, entry)).collect()
});

/// Gives the ways to the invariants of `T`, if it is listed.
pub(super) fn access<T: Any>() -> Option<&'static Access> {
    BY_ID.get(&TypeId::of::<T>()).map(|(_, access)| access)
}

/// Runs the invariants of `value`, if its type is listed.
pub(super) fn walk<T: Any>(value: &T, path: &Path<'_>, walk: &mut Walk<'_>) {
    if let Some(access) = access::<T>() {
        (access.walk)(value, path, walk);
    }
}

/// Finds the entry of the type with this full name.
pub(crate) fn find(type_name: &str) -> Option<&'static Derived> {
    inventory::iter::<Derived>().find(|derived| derived.is(type_name))
}

/// Lists the types that have rules of their own.
pub(crate) fn with_rules() -> impl Iterator<Item = &'static Derived> {
    let listed = inventory::iter::<Derived>();
    let mut all: Vec<_> = listed
        .filter(|derived| derived.rules != OwnRules::None)
        .collect();
    // The linker's order differs from build to build, and a message names the first.
    all.sort_by_key(|derived| derived.name);
    all.into_iter()
}

/// Whether the type with this path is of a crate that has a type with rules.
pub(crate) fn crate_has_rules(path: &str) -> bool {
    let crate_of = |path| str::split_once(path, "::").map(|(name, _)| name);
    with_rules().any(|derived| crate_of((derived.neighbour)()) == crate_of(path))
}

/// Whether the target has no way to gather the list.
pub(crate) fn is_missing() -> bool {
    inventory::iter::<Derived>().next().is_none()
}

/// Lists the paths in the name of a type, such as `a::Page` and `b::Line` in `a::Page<b::Line>`.
pub(crate) fn paths(type_name: &str) -> impl Iterator<Item = &str> {
    let paths = type_name.split(|c: char| "<>()[],;&* ".contains(c));
    paths.filter(|path| !path.is_empty())
}

/// Gives the name of a type without its parameters.
pub(crate) fn outer_path(type_name: &str) -> &str {
    type_name.split('<').next().unwrap_or(type_name)
}

/// Gives the last part of a path.
pub(crate) fn short(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}
