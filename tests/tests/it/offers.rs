//! What a model is offered: the names of tools, fresh lists, examples, and answers in plain text.

use std::cell::Cell;
use std::sync::Mutex;

use contract_core::{
    Api, Call, Completion, Conversation, Layer, LlmContract, LlmTools, Mode, Prompt, Session,
    Stream, Target, Toolbox, Turn,
};
use contract_tests::APIS;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::conversations::calls;

fn tools(names: &[&str]) -> Toolbox<()> {
    let add = |toolbox: Toolbox<()>, name: &&str| {
        toolbox
            .with_tool(name, "", json!({ "properties": {} }))
            .unwrap()
    };
    names.iter().fold(Toolbox::default(), add)
}

fn offered(toolbox: &Toolbox<()>, index: usize) -> String {
    toolbox.list(Api::Anthropic).unwrap()[index]["name"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn talk_with<S: contract_core::Callable>(toolbox: Toolbox<S>) -> Conversation<S, bool> {
    Conversation::new(toolbox, bool::checker(), Api::Chat, "m", "Go").unwrap()
}

/// The own name of the tool that a call to `name` is handed to.
fn handed_to(talk: &mut Conversation<(), bool>, name: &str) -> Option<String> {
    match talk.receive(&calls(&[(name, "{}")])) {
        Turn::Run(id, Call::Dynamic { name, .. }) => {
            talk.finish(id, Ok::<_, String>("done")).unwrap();
            Some(name)
        }
        _ => None,
    }
}

#[test]
fn a_mapped_name_does_not_depend_on_the_order_or_on_the_other_tools() {
    let long = ["a", "b"].map(|end| "x".repeat(130) + end);
    let names = ["查找", "删除", "crm.find", "crm/find", &long[0], &long[1]];
    let reversed = Vec::from_iter(names.iter().rev().copied());
    for (index, name) in names.iter().enumerate() {
        let alone = offered(&tools(&[*name]), 0);
        assert_eq!(offered(&tools(&names), index), alone);
        assert_eq!(offered(&tools(&reversed), names.len() - 1 - index), alone);
        assert_eq!(
            handed_to(&mut talk_with(tools(&names)), &alone).unwrap(),
            *name
        );
    }
    assert_eq!(offered(&tools(&names), 2), "crm_find");
    for (names, called) in [
        (["删除", "x"], "___"),
        (["删除", "查找"], "____2"),
        (["a.b_c", "a_b.c"], "a_b_c"),
    ] {
        assert_eq!(handed_to(&mut talk_with(tools(&names)), called), None);
    }
}

#[test]
fn a_name_keeps_its_meaning_after_resume() {
    let resumed = |before: &[&str], called: &str, after: &[&str]| {
        let mut talk = talk_with(tools(before));
        handed_to(&mut talk, called).unwrap();
        let mut talk = Conversation::resume(tools(after), bool::checker(), &talk.park())?;
        let first = handed_to(&mut talk, called);
        let mut talk = Conversation::resume(tools(after), bool::checker(), &talk.park())?;
        assert_eq!(handed_to(&mut talk, called), first);
        Ok::<_, contract_core::ConversationError>(first)
    };
    assert_eq!(
        resumed(&["a.b_c"], "a_b_c", &["a_b.c", "a.b_c"])
            .unwrap()
            .unwrap(),
        "a.b_c"
    );
    assert_eq!(resumed(&["a.b_c"], "a_b_c", &["a_b.c"]).unwrap(), None);
    assert_eq!(
        resumed(&["db_drop"], "db_drop", &["db.drop"]).unwrap(),
        None
    );
    let error = resumed(&["db.drop"], "db_drop", &["db.drop", "db_drop"]).unwrap_err();
    assert!(error.to_string().contains("is now another tool"), "{error}");
}

#[test]
fn a_name_of_format_one_goes_to_no_tool_that_it_may_not_have_meant() {
    // It has an approved call to a tool whose own name was `db_drop`.
    let stored = include_str!("../../cases/parked-1-names.json");
    let names = ["crm/add", "crm.add", "crm.find", "db.drop", "删除"];
    let rows = [
        ("crm_find", Some("crm.find")),
        ("crm_add", None),
        ("crm_add_2", None),
        ("db_drop", None),
        ("___", None),
    ];
    for (called, meant) in rows {
        let mut talk = Conversation::resume(tools(&names), bool::checker(), stored).unwrap();
        assert!(matches!(talk.advance(), Turn::Ask));
        assert_eq!(handed_to(&mut talk, called).as_deref(), meant);
    }
}

#[test]
fn a_bad_tool_or_a_clash_costs_only_that_tool_and_is_reported() {
    let tool = |name: &str, schema: Value| json!({ "name": name, "inputSchema": schema });
    let mut wipe = tool("wipe", json!({}));
    wipe["annotations"] = json!({ "destructiveHint": true });
    let listed = json!([
        tool("bad", json!({ "type": 7 })),
        tool("search", json!({})),
        wipe
    ]);
    let toolbox = tools(&["search"]).with_mcp_tools(&listed).unwrap();
    let reasons = Vec::from_iter(toolbox.left_out().iter().map(ToString::to_string));
    assert!(reasons.len() == 2 && reasons[0].contains("`bad`") && reasons[1].contains("search"));

    let verdicts = toolbox
        .check_turn(&calls(&[("search", "{}"), ("wipe", "{}")]))
        .unwrap();
    let needs = verdicts
        .into_iter()
        .map(|call| call.unwrap().needs_approval());
    assert_eq!(Vec::from_iter(needs), [false, true]);
}

thread_local! {
    static ACCOUNT: Cell<u32> = const { Cell::new(1) };
}

fn account() -> u32 {
    ACCOUNT.get()
}

#[derive(Debug, Deserialize, LlmContract)]
struct Ledger(u32);

fn ledger() -> Ledger {
    Ledger(account())
}

#[derive(Debug, Deserialize, LlmContract)]
#[serde(tag = "kind")]
enum Payee {
    Own {
        #[serde(default = "account")]
        account: u32,
    },
    Other {
        iban: String,
    },
}

#[derive(Debug, LlmTools)]
#[expect(dead_code)]
enum Bank {
    /// Has defaults that can be written.
    #[tool(approval)]
    Pay {
        #[serde(default = "account")]
        account: u32,
        #[serde(default = "account")]
        #[contract(hidden)]
        clerk: u32,
        to: Vec<Payee>,
    },
    /// Has a default without `Serialize`.
    #[tool(approval)]
    Book {
        #[serde(default = "ledger")]
        ledger: Ledger,
    },
    /// Has a default that no JSON can set.
    #[tool(approval)]
    Close {
        #[serde(skip, default = "account")]
        account: u32,
    },
}

#[test]
fn an_approved_call_runs_with_the_defaults_that_were_shown() {
    ACCOUNT.set(1);
    let mut talk = talk_with(Bank::toolbox());
    let before = talk.park();
    let reply = calls(&[(
        "pay",
        r#"{"account": null, "to": [{"kind": "Own", "account": null}]}"#,
    )]);
    let _ = talk.receive(&reply);
    let id = talk.awaiting_approval()[0].0;

    ACCOUNT.set(2);
    let mut talk = Conversation::resume(Bank::toolbox(), bool::checker(), &talk.park()).unwrap();
    talk.approve(id).unwrap();
    let Turn::Run(_, Call::Typed(call)) = talk.advance() else {
        panic!("it was approved")
    };
    assert_eq!(
        format!("{:?}", *call),
        "Pay { account: 1, clerk: 1, to: [Own { account: 1 }] }"
    );

    let mut talk = Conversation::resume(Bank::toolbox(), bool::checker(), &before).unwrap();
    let _ = talk.receive(&reply);
    assert!(talk.approve(id).is_err());
}

#[test]
fn a_default_that_cannot_be_kept_needs_a_new_approval_once_it_changes() {
    for tool in ["book", "close"] {
        ACCOUNT.set(1);
        let mut talk = talk_with(Bank::toolbox());
        let _ = talk.receive(&calls(&[(tool, "{}")]));
        let id = talk.awaiting_approval()[0].0;
        talk.approve(id).unwrap();
        let resume =
            || Conversation::resume(Bank::toolbox(), bool::checker(), &talk.park()).unwrap();
        assert!(matches!(resume().advance(), Turn::Run(same, _) if same == id));

        ACCOUNT.set(2);
        let mut talk = resume();
        assert!(matches!(talk.advance(), Turn::Waiting) && talk.approve(id).is_err());
        let id = talk.awaiting_approval()[0].0;
        talk.approve(id).unwrap();
        assert!(matches!(talk.advance(), Turn::Run(..)));
    }
}

struct Orders(Mutex<Vec<String>>);

impl Orders {
    fn new() -> Self {
        Self(Mutex::new(vec!["ORD-1".to_owned()]))
    }

    fn all(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    fn add(&self, id: &str) {
        self.0.lock().unwrap().push(id.to_owned());
    }
}

#[derive(Debug, Deserialize, LlmContract)]
#[contract(context = Orders)]
struct Pick {
    #[invariant(one_of = ctx.all(), retry)]
    order: String,
}

#[derive(Debug, LlmTools)]
#[contract(context = Orders)]
#[expect(dead_code)]
enum Shop {
    /// Refunds an order.
    Refund(Pick),
}

#[test]
fn each_request_has_the_lists_as_they_are() {
    for (api, mode) in APIS
        .into_iter()
        .flat_map(|api| [Mode::Structured, Mode::Tool, Mode::Prompt].map(|mode| (api, mode)))
    {
        let orders = Orders::new();
        let prompt = Prompt::from("Go").mode(mode);
        let session =
            Session::new(Pick::checker().context(&orders), api, "m", prompt.clone()).unwrap();
        let talk = Conversation::new(
            Shop::toolbox().context(&orders),
            bool::checker(),
            api,
            "m",
            prompt,
        )
        .unwrap();
        orders.add("ORD-7");
        for request in [session.request(), talk.streaming_request()] {
            assert!(request.to_string().contains("ORD-7"), "{request}");
        }
    }
}

#[test]
fn thinking_is_left_out_only_if_it_was_signed_for_other_tools() {
    let reply = |signature: &str| {
        let thinking = json!({ "type": "thinking", "thinking": "", "signature": signature });
        let call = json!({ "type": "tool_use", "id": "t", "name": "refund", "input": { "order": "ORD-1" } });
        let body = json!({ "type": "message", "role": "assistant", "content": [thinking, call], "stop_reason": "tool_use" });
        Completion::read(body.to_string())
    };
    let has = |request: Value| ["first", "second"].map(|it| request.to_string().contains(it));
    let orders = Orders::new();
    let toolbox = || Shop::toolbox().context(&orders);
    let mut talk = Conversation::new(
        toolbox(),
        bool::checker(),
        Api::Anthropic,
        "claude-opus-5-5",
        "Go",
    )
    .unwrap();
    for (signature, kept) in [("first", [true, false]), ("second", [false, true])] {
        let Turn::Run(id, _) = talk.receive(&reply(signature)) else {
            panic!("the call is good")
        };
        talk.finish(id, Ok::<_, String>("done")).unwrap();
        assert_eq!(has(talk.request()), kept);
        let parked = talk.park();
        let resumed = || {
            Conversation::resume(toolbox(), bool::checker(), &parked)
                .unwrap()
                .request()
        };
        assert_eq!(has(resumed()), kept);

        orders.add(&format!("ORD-{}", signature.len()));
        assert_eq!([has(talk.request()), has(resumed())], [[false; 2]; 2]);
    }
}

fn chat(target: impl Into<Target>, prompt: impl Into<Prompt>) -> Conversation<(), String> {
    Conversation::new(tools(&["find"]), String::checker(), target, "m", prompt).unwrap()
}

const ANSWERS: [(&str, &str); 8] = [
    ("Which order do you mean?\n", "Which order do you mean?"),
    (
        "<think>Hm.</think>\nIt is [1] or {2}, as 1 < 2.\n\nOK?<|im_end|>",
        "It is [1] or {2}, as 1 < 2.\n\nOK?",
    ),
    ("Hm.\n</think>\nYes.", "Yes."),
    (r#""Line\nline""#, "Line\nline"),
    (r#"{"value": "Hi"}"#, "Hi"),
    (r#""Mug" is sold out."#, r#""Mug" is sold out."#),
    ("42", "42"),
    ("Write `<think>` first. 好", "Write `<think>` first. 好"),
];

#[test]
fn an_agent_answers_in_plain_text() {
    for (api, (reply, text)) in APIS
        .into_iter()
        .flat_map(|api| ANSWERS.map(|row| (api, row)))
    {
        let parked = chat(api, "Go").park();
        let mut talk = Conversation::resume(tools(&["find"]), String::checker(), &parked).unwrap();
        assert!(!talk.request().to_string().contains(r#""value""#));
        let turn = talk.receive(&Completion::from_text(reply));
        assert!(
            matches!(&turn, Turn::Answer(answer) if **answer.value() == text),
            "{reply}: {turn:?}"
        );
    }
    assert!(
        Session::new(
            u8::checker(),
            Api::Chat,
            "m",
            Prompt::from("Go").mode(Mode::Text)
        )
        .is_err()
    );
    assert!(
        chat(Api::Chat, Prompt::from("Go").mode(Mode::Structured)).request()["response_format"]
            .is_object()
    );
}

#[test]
fn plain_text_passes_every_layer() {
    let text = Completion::from_text;
    for (reply, layer) in [
        (
            text("It is").with_finish_reason("length"),
            Layer::Truncation,
        ),
        (text("<think>Hm"), Layer::Empty),
        (
            text(r#"Sure. <tool_call>{"name": "find"}</tool_call>"#),
            Layer::Extract,
        ),
        (
            text(r#"Sure: {"name": "find", "arguments": {}}"#),
            Layer::Extract,
        ),
        (text("Done.<|im_start|>user"), Layer::Extract),
        (text("Use the <analysis> tag for that."), Layer::Extract),
    ] {
        let mut talk = chat(Api::Chat, "Go");
        assert!(
            matches!(talk.receive(&reply), Turn::Ask),
            "{}",
            reply.text()
        );
        assert_eq!(talk.attempts()[0].rejection().unwrap().layer(), layer);
        assert!(!talk.request().to_string().contains("JSON"));
    }

    #[derive(Deserialize, LlmContract)]
    struct Brief(#[invariant(length = ..=5, retry)] String);
    let prompt = Prompt::from("Go").mode(Mode::Text);
    let mut session = Session::new(Brief::checker(), Api::Chat, "m", prompt).unwrap();
    let _ = session.receive(&text("Far too long"));
    let rejection = session.attempts()[0].rejection().unwrap();
    assert_eq!(
        (rejection.layer(), rejection.raw()),
        (Layer::Domain, "Far too long")
    );
}

#[test]
fn plain_text_grows_as_it_streams() {
    for (reply, text) in ANSWERS {
        let (mut stream, mut partials, mut shown) =
            (Stream::new(), chat(Api::Chat, "Go").partials(), None);
        let mut steps = 0;
        for character in reply.chars() {
            stream.feed_text(&character.to_string());
            steps += usize::from(partials.update(&stream, &mut shown));
        }
        assert_eq!(shown.as_deref(), Some(text));
        assert!(steps > 1, "{reply}");
    }
}

#[test]
fn examples_are_sent_once() {
    for (api, mode) in APIS
        .into_iter()
        .flat_map(|api| [(api, Mode::Text), (api, Mode::Tool)])
    {
        let base = Prompt::new()
            .mode(mode)
            .example("A sample", "Fine.")
            .unwrap();
        let mut history = Vec::new();
        for _ in 0..3 {
            let talk = chat(api, base.clone().messages(history).user("Next"));
            assert_eq!(talk.request().to_string().matches("A sample").count(), 1);
            history = talk.history().to_vec();
        }
    }
}

#[test]
fn the_user_never_follows_a_result_where_that_is_refused() {
    for target in [
        Target::from(Api::Chat).compatible_host(),
        Api::Bedrock.into(),
    ] {
        let mut talk = chat(target, "Go");
        let Turn::Run(id, _) = talk.receive(&calls(&[("find", "{}")])) else {
            panic!("the call is good")
        };
        talk.finish(id, Ok::<_, String>("done")).unwrap();
        let next = chat(
            target,
            Prompt::new().messages(talk.history().to_vec()).user("More"),
        );
        talk.say("More").unwrap();
        assert_eq!(talk.history(), next.history());
        let roles = Vec::from_iter(talk.history()[3..].iter().map(|it| it["role"].clone()));
        assert_eq!(roles, ["assistant", "user"]);
    }
}
