//! The derived types of the program that may have invariants.
//!
//! Rust cannot ask whether a type parameter with no bound is a contract, nor what another crate's
//! type holds. So the derive enters each type in a list that the linker gathers, where it is found
//! at run time.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::Shaped;
use super::nested::Of;
use crate::json::path::Path;
use crate::model::shape::Shape;
use crate::model::walk::Walk;

/// One derived type.
pub struct Derived {
    module: &'static str,
    name: &'static str,
    /// This is `None` for a generic type, whose instances cannot be listed.
    access: Option<fn() -> Access>,
}

inventory::collect!(Derived);

impl Derived {
    /// Makes the entry of the type `name` in `module`.
    pub const fn new(
        module: &'static str,
        name: &'static str,
        access: Option<fn() -> Access>,
    ) -> Self {
        Self {
            module,
            name,
            access,
        }
    }

    /// Whether `path`, as `type_name` writes it, may be this type. A type inside a function has
    /// more than its module before its name.
    fn has_path(&self, path: &str) -> bool {
        path.rsplit("::").next() == Some(self.name) && path.starts_with(self.module)
    }
}

/// The ways to the invariants of a type that is not generic.
pub struct Access {
    id: TypeId,
    walk: fn(&dyn Any, &Path<'_>, &mut Walk<'_>),
    pub(super) shape: fn() -> Shape,
    #[cfg_attr(not(feature = "schemars"), expect(dead_code))]
    naming: Option<Naming>,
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
            naming,
        }
    }
}

/// How to find a derived type that also has `JsonSchema` in the schema of an `opaque` field.
#[cfg(feature = "schemars")]
pub struct Naming {
    pub(crate) type_name: &'static str,
    /// Gives the name of the type's definition, if the generator has made one.
    pub(crate) definition: fn(&mut schemars::SchemaGenerator) -> Option<String>,
    pub(crate) rules: crate::model::shape::Test,
    /// The same rules for a reply, which may not have a hidden field.
    pub(crate) rules_for_replies: crate::model::shape::Test,
}

/// Without schemars, no type has a naming.
#[cfg(not(feature = "schemars"))]
pub enum Naming {}

/// The fallback for a type without `JsonSchema`. Method lookup prefers the inherent `naming`, which
/// `runtime::opaque` gives to the types that have it.
pub trait NamingOther {
    /// Gives nothing, since no schema names the type.
    fn naming(&self) -> Option<Naming> {
        None
    }
}

impl<T> NamingOther for Of<T> {}

/// Lists the naming of each type that has one.
#[cfg(feature = "schemars")]
pub(crate) fn namings() -> impl Iterator<Item = &'static Naming> {
    BY_ID.values().filter_map(|access| access.naming.as_ref())
}

/// The listed types that are not generic.
pub(super) static BY_ID: LazyLock<BTreeMap<TypeId, Access>> = LazyLock::new(|| {
    let accesses = inventory::iter::<Derived>().filter_map(|derived| derived.access);
    accesses
        .map(|access| access())
        .map(|access| (access.id, access))
        .collect()
});

/// Runs the invariants of `value`, if its type is listed.
pub(super) fn walk<T: Any>(value: &T, path: &Path<'_>, walk: &mut Walk<'_>) {
    if let Some(access) = BY_ID.get(&TypeId::of::<T>()) {
        (access.walk)(value, path, walk);
    }
}

/// Whether the target has no way to gather the list. A type that asks is in it everywhere else.
pub(crate) fn is_missing() -> bool {
    inventory::iter::<Derived>().next().is_none()
}

/// Lists the paths in the name of a type, such as `a::Page` and `b::Line` in `a::Page<b::Line>`.
pub(crate) fn paths(type_name: &str) -> impl Iterator<Item = &str> {
    type_name.split(|c: char| "<>()[],;&* ".contains(c))
}

/// Whether the type with this path is listed.
pub(crate) fn has_path(path: &str) -> bool {
    inventory::iter::<Derived>().any(|derived| derived.has_path(path))
}
