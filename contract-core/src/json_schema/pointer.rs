//! JSON Pointers into a schema or a workflow.

/// Gives the pointer to the member `key` of the value at `parent`.
pub(crate) fn pointer_to(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}
