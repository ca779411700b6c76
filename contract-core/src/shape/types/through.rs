//! Fields and types whose JSON is that of another type: `as`, `from` and `flatten`.

use serde::Deserialize;

use super::Shaped;
use crate::json::de::read;
use crate::json::path::Path;
use crate::shape::build::Builder;
use crate::shape::walk::Walk;
use crate::shape::{Node, Test};
use crate::verdict::Violation;

/// The shape of `T`, for a value that is read through it. The invariants of `T` run too.
pub fn through<T: Shaped>(builder: &mut Builder) -> Node {
    let node = T::__shape(builder);
    if node.references().is_empty() {
        return node;
    }
    node.probed(Test::Rules(run_on_text::<T>))
}

/// The index that `index_of` gives for the variant of `T` that serde reads.
pub fn variant_of<T: Shaped>(text: &str, index_of: fn(&T) -> usize) -> Option<usize> {
    read::<T>(text).ok().as_ref().map(index_of)
}

/// Runs the invariants of `T` on JSON that another type is read from.
pub(crate) fn run_on_text<T: Shaped>(text: &str, path: &Path<'_>, walk: &mut Walk<'_>) {
    #[derive(Deserialize)]
    struct Flattened<T> {
        #[serde(flatten)]
        value: T,
    }

    // The object of a flattened value may also have the keys of a map beside it, which `T` alone
    // would refuse.
    let value =
        read::<T>(text).or_else(|_| read::<Flattened<T>>(text).map(|flattened| flattened.value));
    match value {
        Ok(value) => value.__walk(path, walk),
        Err(_) => {
            let message = "is not a value of the type whose invariants it must pass";
            walk.findings
                .add(|| Violation::of(path, "invalid_value", message));
        }
    }
}
