//! Tool sets.

use contract_core::{Accepted, Api, Completion, LlmTools, ToolCall};
use contract_tests::brief;
use contract_tests::gallery::{Line, Priority};
use serde_json::json;

#[derive(Debug, PartialEq, LlmTools)]
#[serde(rename_all_fields = "camelCase")]
enum Shop {
    /// Add a line.
    AddLine(Accepted<Line>),
    #[invariant(from_shelf != to_shelf, at = to_shelf)]
    Move {
        from_shelf: u64,
        #[invariant(range = 1..)]
        to_shelf: u64,
    },
    #[serde(rename = "flag")]
    SetPriority(Priority),
    Checkout,
}

#[test]
fn calls_are_checked_and_typed() {
    let check = |name, arguments| Shop::toolbox().check_call(name, arguments);
    assert_eq!(
        *check("move", r#"{"fromShelf": 1, "toShelf": 2}"#).unwrap(),
        Shop::Move {
            from_shelf: 1,
            to_shelf: 2
        }
    );
    assert_eq!(
        *check("flag", r#"{"value": "High"}"#).unwrap(),
        Shop::SetPriority(Priority::High)
    );
    assert!(
        matches!(&*check("add_line", r#"{"name": "a", "qty": 1}"#).unwrap(), Shop::AddLine(line) if line.qty == 1)
    );
    ["", "null", "{}"]
        .into_iter()
        .for_each(|none| assert_eq!(*check("checkout", none).unwrap(), Shop::Checkout));
    assert_eq!(
        brief(check("move", r#"{"fromShelf": 1, "toShelf": 1}"#)),
        "domain: $.toShelf invariant"
    );
    assert_eq!(
        brief(check("checkout", r#"{"now": true}"#)),
        "schema: $.now unknown_key"
    );
    assert_eq!(
        brief(check("add_line", r#"Sure: {"name": "a", "qty": 1}"#)),
        "extract: $ no_json"
    );
    assert_eq!(brief(check("rm", "{}")), "schema: $ unknown_tool");
}

fn anthropic(inputs: &[&str], stop: &str) -> Completion {
    let block = |(id, input)| {
        format!(r#"{{"type": "tool_use", "id": "t{id}", "name": "move", "input": {input}}}"#)
    };
    let blocks: Vec<_> = inputs.iter().enumerate().map(block).collect();
    Completion::read(format!(
        r#"{{"type": "message", "content": [{}], "stop_reason": "{stop}"}}"#,
        blocks.join(",")
    ))
}

#[test]
fn arguments_that_come_as_an_object_are_judged_as_strictly_as_text() {
    let inputs = [
        r#"{"fromShelf": 9007199254740993.0, "toShelf": 1}"#,
        r#"{"fromShelf": 1, "toShelf": 2, "toShelf": 3}"#,
        r#"{"fromShelf": 1e999}"#,
    ];
    let calls = Shop::toolbox()
        .check(&anthropic(&inputs, "tool_use"))
        .unwrap();
    assert_eq!(
        **calls[0].verdict.as_ref().unwrap(),
        Shop::Move {
            from_shelf: 9_007_199_254_740_993,
            to_shelf: 1
        }
    );
    let errors: Vec<_> = calls.iter().filter_map(|call| call.error()).collect();
    let message = &Api::Anthropic.tool_results(&errors)[0];
    assert_eq!(
        (
            &message["content"][0]["tool_use_id"],
            &message["content"][1]["is_error"]
        ),
        (&json!("t1"), &json!(true))
    );
    assert!(
        message["content"][0]["content"]
            .as_str()
            .unwrap()
            .contains("$.toShelf: this key is repeated")
    );
}

#[test]
fn no_call_of_a_cut_or_refused_turn_can_run() {
    for (stop, layer) in [
        ("max_tokens", "truncation"),
        ("refusal", "refusal"),
        ("schema_enforcement_failed", "provider"),
    ] {
        let turn = anthropic(&[r#"{"fromShelf": 1, "toShelf": 2}"#], stop);
        assert_eq!(
            Shop::toolbox().check(&turn).unwrap_err().layer().as_str(),
            layer
        );
    }
    let cut = Completion::from_text("")
        .with_call(ToolCall::new("1", "checkout", ""))
        .with_finish_reason("length");
    assert_eq!(
        brief(Shop::toolbox().check(&cut)),
        "truncation: $ max_tokens"
    );
}

#[test]
fn a_tool_can_need_a_context() {
    #[derive(Debug, LlmTools)]
    #[contract(context = u32)]
    enum Bank {
        Pay {
            #[invariant(value <= ctx)]
            cents: u32,
        },
    }
    let toolbox = Bank::toolbox().context(&100);
    assert!(matches!(
        *toolbox.check_call("pay", r#"{"cents": 100}"#).unwrap(),
        Bank::Pay { cents: 100 }
    ));
    assert_eq!(
        brief(toolbox.check_call("pay", r#"{"cents": 101}"#)),
        "domain: $.cents invariant"
    );
}

#[test]
fn names_and_counts_follow_the_providers_rules() {
    #[derive(LlmTools)]
    enum Dotted {
        #[serde(rename = "files.read")]
        Read,
    }
    assert!(Dotted::toolbox().list(Api::Chat).is_err() && Dotted::toolbox().list(Api::Mcp).is_ok());
    #[derive(LlmTools)]
    enum Many {
        A,
        B,
        C,
        D,
        E,
        F,
        G,
        H,
        I,
        J,
        K,
        L,
        M,
        N,
        O,
        P,
        Q,
        R,
        S,
        T,
        U,
    }
    assert!(
        Many::toolbox()
            .list(Api::Anthropic)
            .unwrap_err()
            .message()
            .contains("21 strict tools")
    );
}

#[test]
fn tools_and_an_answer_share_a_request() {
    let result = [
        ToolCall::new("1", "checkout", "").result("paid"),
        ToolCall::new("2", "rm", "").error("no"),
    ];
    let each = |api: &Api| {
        format!(
            "{api}\n{}\n{}\n",
            Shop::toolbox().request_fields_with::<Line>(*api).unwrap(),
            json!(api.tool_results(&result))
        )
    };
    insta::assert_snapshot!(Api::ALL.iter().map(each).collect::<String>());
}

#[test]
fn capitals_in_a_row_are_one_word_of_a_name() {
    #[derive(contract_core::LlmTools)]
    enum Web {
        FetchURL,
    }
    assert_eq!(
        Web::toolbox().list(Api::Anthropic).unwrap()[0]["name"],
        "fetch_url"
    );
}
