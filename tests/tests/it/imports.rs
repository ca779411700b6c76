//! Reads the sources of `contract-core`, and fails on an import against the flow of a reply.
//! It also holds the crates that are built on the core to its public API.

use std::path::Path;

/// The folders in order. Each may name only itself and those before it.
const FLOW: [&str; 12] = [
    "json",
    "verdict",
    "shape",
    "request",
    "reply",
    "check",
    "json_schema",
    "gate",
    "stream",
    "ask",
    "eval",
    "interop",
];

/// This folder and those after it are built on `Contract` and `Checker`, so they may name the files
/// at the top as well.
const FIRST_BUILT_ON_THE_TOP: &str = "gate";

/// The crates that a program with only derived types must not link.
const ONLY_IN_JSON_SCHEMA: [&str; 3] = ["jsonschema", "jsonschema_regex", "fancy_regex"];

/// Splits code into words, `::` and single marks. Comment lines are left out, so a doc comment may
/// link to anything, and so is the list of public names that a page of the manual is about.
fn tokens(source: &str) -> Vec<String> {
    let mut tokens: Vec<String> = Vec::new();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    for line in source.lines() {
        if line.trim_start().starts_with("//") || line.starts_with("pub use crate::{") {
            continue;
        }
        let mut before = ' ';
        for c in line.chars() {
            let continues = (is_word(before) && is_word(c)) || (before == ':' && c == ':');
            if continues {
                tokens.last_mut().unwrap().push(c);
            } else if !c.is_whitespace() {
                tokens.push(c.into());
            }
            before = c;
        }
    }
    tokens
}

/// Gives the first name of the path that `tokens` start with, or of each path in a `{..}` group.
fn first_names(tokens: &[&str]) -> Vec<String> {
    if tokens[0] != "{" {
        return vec![tokens[0].to_owned()];
    }
    let mut names = Vec::new();
    let mut depth = 0;
    for pair in tokens.windows(2) {
        match pair[0] {
            "{" => depth += 1,
            "}" if depth == 1 => break,
            "}" => depth -= 1,
            _ => {}
        }
        if depth == 1 && matches!(pair[0], "{" | ",") && pair[1] != "}" {
            names.push(pair[1].to_owned());
        }
    }
    names
}

/// Lists the items of the crate's root that a file names, through `crate::` or through `super::`.
fn root_names(file: &str, tokens: &[&str]) -> Vec<String> {
    let file_depth = file.trim_end_matches("/mod.rs").split('/').count();
    let mut names = Vec::new();
    // For each open brace, whether it is that of an inline module, which is one step deeper.
    let mut braces = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let rest = &tokens[at..];
        match *token {
            "{" => braces.push(at >= 2 && tokens[at - 2] == "mod"),
            "}" => drop(braces.pop()),
            "crate" if rest.get(1) == Some(&"::") => names.extend(first_names(&rest[2..])),
            "super" => {
                let depth = file_depth + braces.iter().filter(|&&is_module| is_module).count();
                if rest.starts_with(&["super", "::"].repeat(depth)) {
                    names.extend(first_names(&rest[2 * depth..]));
                }
            }
            _ => {}
        }
    }
    names
}

/// Lists all that a file names against the rules. `file` is its path under `src`.
fn offences(file: &str, source: &str) -> Vec<String> {
    let tokens = tokens(source);
    let tokens: Vec<&str> = tokens.iter().map(String::as_str).collect();
    let mut found = Vec::new();
    if !file.starts_with("json_schema/") {
        for pair in tokens.windows(2) {
            let is_path = pair[1] == "::" || pair[1] == ";" || pair[1] == "as";
            if ONLY_IN_JSON_SCHEMA.contains(&pair[0]) && is_path {
                found.push(pair[0].to_owned());
            }
        }
    }
    let rank_of = |name: &str| FLOW.iter().position(|folder| *folder == name);
    // A file at the top ties the folders together, so it may name them all.
    let Some(rank) = file.split('/').next().and_then(rank_of) else {
        return found;
    };
    let may_name_top = rank_of(FIRST_BUILT_ON_THE_TOP) <= Some(rank);
    for name in root_names(file, &tokens) {
        let is_allowed = match rank_of(&name) {
            Some(other) => other <= rank,
            // A re-export such as `crate::Checker` would hide where the item comes from.
            None => may_name_top && TOP_FILES.contains(&&*name),
        };
        if !is_allowed {
            found.push(name);
        }
    }
    found
}

/// The files at the top that a folder may be built on.
const TOP_FILES: [&str; 3] = ["checker", "contract", "llm_contract"];

/// Adds each Rust file under `folder` to `files`, as its path after `prefix` and its text.
fn read_sources(folder: &Path, prefix: &str, files: &mut Vec<(String, String)>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = format!("{prefix}{}", path.file_name().unwrap().to_str().unwrap());
        if path.is_dir() {
            read_sources(&path, &format!("{name}/"), files);
        } else if name.ends_with(".rs") {
            files.push((name, std::fs::read_to_string(path).unwrap()));
        }
    }
}

#[test]
fn imports_follow_the_flow() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("../contract-core/src");
    let mut files = Vec::new();
    read_sources(&src, "", &mut files);
    let mut report = Vec::new();
    for (file, source) in &files {
        if let Some((folder, _)) = file.split_once('/') {
            let is_known = FLOW.contains(&folder) || folder == "topics";
            assert!(is_known, "{folder}/ has no place in the flow");
        }
        for name in offences(file, source) {
            report.push(format!("{file} names `{name}`"));
        }
    }
    assert!(files.len() > 100, "only {} files were read", files.len());
    assert!(report.is_empty(), "{}", report.join("\n"));
}

#[test]
fn each_way_to_import_against_the_flow_is_seen() {
    let table = [
        ("shape/a.rs", "use crate::json::Doc;", ""),
        ("shape/a.rs", "use crate::check::Check;", "check"),
        ("shape/a.rs", "fn f() { $crate::reply::g() }", "reply"),
        (
            "json/a.rs",
            "use crate::{json::{a, b},\nshape::C};",
            "shape",
        ),
        ("check/a.rs", "use crate::Checker;", "Checker"),
        ("check/a.rs", "use crate::*;", "*"),
        (
            "json_schema/a.rs",
            "use crate::contract::Contract;",
            "contract",
        ),
        ("gate/a.rs", "use crate::contract::Contract;", ""),
        ("gate/a.rs", "use crate::eval::Case;", "eval"),
        ("gate/a.rs", "use crate::Case;", "Case"),
        ("shape/mod.rs", "use super::check;", "check"),
        ("shape/a.rs", "use super::super::check;", "check"),
        ("shape/b/a.rs", "use super::super::check;", ""),
        ("shape/mod.rs", "mod tests { use super::*; }", ""),
        ("shape/a.rs", "/// See [`crate::Checker`].", ""),
        ("shape/a.rs", "use jsonschema::Draft;", "jsonschema"),
        ("contract.rs", "use fancy_regex as regex;", "fancy_regex"),
        ("json_schema/a.rs", "use jsonschema::Draft;", ""),
    ];
    for (file, source, expected) in table {
        assert_eq!(
            offences(file, source).join(" "),
            expected,
            "{file}: {source}"
        );
    }
}

/// Lists the names in `source` that start with two underscores, as each hidden item of the core does.
fn hidden_names(source: &str) -> Vec<String> {
    let mut names = tokens(source);
    names.retain(|name| name.starts_with("__"));
    names
}

#[test]
fn no_other_crate_names_a_hidden_item() {
    assert_eq!(
        hidden_names("use a::{__private::B}; c.__d(e__f)"),
        ["__private", "__d"]
    );
    for name in ["contract-client", "contract-cli", "contract-rig"] {
        let src = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../{name}/src"));
        let mut files = Vec::new();
        read_sources(&src, "", &mut files);
        assert!(!files.is_empty(), "{name} has no sources");
        for (file, source) in files {
            assert_eq!(hidden_names(&source), [""; 0], "{name}/src/{file}");
        }
    }
}
