//! Without `stacker`, a deep reply is rejected before it can overflow the stack.
//!
//! `cargo test -p contract-core --no-default-features --test without_stacker` runs these tests.

#![cfg(not(feature = "stacker"))]

use std::collections::BTreeMap;
use std::fmt::Debug;

use contract_core::{Checkable, Checked, LlmContract, Stream};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Deserialize, LlmContract)]
#[contract(partial)]
struct Tree {
    #[invariant(length = ..=5)]
    name: Option<String>,
    next: Option<Box<Tree>>,
}

/// serde reads this from a buffer of its own, where no code of ours runs.
#[derive(Debug, Deserialize, LlmContract)]
#[serde(untagged)]
enum Buffered {
    Link { next: Option<Box<Buffered>> },
    Map(BTreeMap<String, u8>),
}

/// Each frame holds copies of 8 KiB.
#[derive(Debug, Deserialize, LlmContract)]
#[contract(partial)]
struct Heavy {
    ballast: Option<[[u64; 32]; 32]>,
    next: Option<Box<Heavy>>,
}

/// Is heavy too, but stands only at the root.
#[derive(Debug, Deserialize, LlmContract)]
struct HeavyRoot {
    ballast: Option<[[u64; 32]; 32]>,
    next: Option<Tree>,
}

fn nested(levels: usize) -> String {
    format!("{}null{}", r#"{"next":"#.repeat(levels), "}".repeat(levels))
}

fn on_a_default_stack(test: fn()) {
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    thread.spawn(test).unwrap().join().unwrap();
}

/// Takes replies of every depth along each route. Those of `ordinary` levels or fewer must pass.
fn try_each_depth<T: Checkable + Debug>(ordinary: usize) {
    let checker = T::checker().max_depth(256);
    let mut value = Value::Null;
    for levels in 1..=256 {
        let bare = nested(levels);
        value = json!({ "next": value });
        // An escape in a key, and words around the answer, each take another way through the check.
        let replies = [
            bare.replacen('n', r"\u006e", 1),
            format!("Here: {bare}"),
            bare,
        ];
        for reply in &replies {
            match checker.check(reply) {
                Ok(accepted) => {
                    assert!(levels < 128);
                    assert!(checker.validate(accepted.into_inner()).is_ok());
                }
                Err(rejection) => {
                    assert!(levels > ordinary, "{levels}: {rejection}");
                    assert_eq!(rejection.violations()[0].code(), "too_complex");
                }
            }
        }
        let is_read = Checked::<T>::deserialize(&value).is_ok();
        assert_eq!(is_read, checker.check(&replies[2]).is_ok());

        let mut stream = Stream::new();
        stream.feed_text(&replies[2]);
        checker.partials().update(&stream, &mut None);
        drop(stream.preview());
    }
}

#[test]
fn a_deep_reply_is_too_complex_and_an_ordinary_one_passes() {
    on_a_default_stack(|| try_each_depth::<Tree>(30));
    on_a_default_stack(|| try_each_depth::<Buffered>(30));
    on_a_default_stack(|| try_each_depth::<Value>(30));
    on_a_default_stack(|| try_each_depth::<HeavyRoot>(30));
    on_a_default_stack(|| try_each_depth::<Heavy>(4));
}

#[test]
fn a_deep_value_is_too_complex_to_validate() {
    on_a_default_stack(|| {
        let link = |next| Tree { name: None, next };
        let tree = (0..3000).fold(link(None), |tree, _| link(Some(Box::new(tree))));
        let rejection = Tree::validate(tree).unwrap_err();
        assert_eq!(rejection.violations()[0].code(), "too_complex");
    });
}
