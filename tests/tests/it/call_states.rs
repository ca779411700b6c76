//! A call's state is stored and only moves forward, and a chat goes on after whatever happens.

use std::error::Error;

use contract_core::{
    Api, CallId, Completion, Conversation, ConversationError, Document, ForModel, LlmContract,
    LlmTools, Prompt, Session, Step, Stop, ToolCall, Turn,
};
use serde_json::json;

#[derive(Debug, LlmTools)]
#[contract(context = u32)]
#[expect(dead_code, reason = "only the rules read the amounts")]
enum Shop {
    Pay {
        #[invariant(range = ..=*ctx, retry)]
        cents: u32,
    },
    #[tool(approval)]
    Refund {
        #[invariant(range = ..=*ctx)]
        cents: u32,
    },
}

type Talk = Conversation<Shop, bool, &'static u32>;

fn start(prompt: impl Into<Prompt>) -> Talk {
    let tools = Shop::toolbox().context(&100);
    Conversation::new(tools, bool::checker(), Api::Chat, "gpt-5", prompt).unwrap()
}

fn resume(talk: &Talk, limit: &'static u32) -> Talk {
    Conversation::resume(
        Shop::toolbox().context(limit),
        bool::checker(),
        &talk.park(),
    )
    .unwrap()
}

fn calls(list: &[(&str, u32)]) -> Completion {
    let add = |reply: Completion, (tool, cents): &(&str, u32)| {
        let id = format!("call{}", reply.calls().len());
        reply.with_call(ToolCall::new(
            id,
            *tool,
            json!({ "cents": cents }).to_string(),
        ))
    };
    list.iter().fold(Completion::from_text(""), add)
}

#[track_caller]
fn handed_out(turn: Turn<Shop, bool>) -> CallId {
    let Turn::Run(id, call) = turn else {
        panic!("{turn:?}");
    };
    assert_eq!(call.id(), Some(id));
    id
}

fn stop_of(turn: Turn<Shop, bool>) -> Option<Stop> {
    match turn {
        Turn::Failed(failure) => Some(failure.stop()),
        _ => None,
    }
}

fn waiting_for(talk: &mut Talk, cents: u32) -> CallId {
    let _ = talk.receive(&calls(&[("refund", cents)]));
    talk.awaiting_approval()[0].0
}

fn history(talk: &Talk) -> String {
    json!(talk.history()).to_string()
}

#[test]
fn an_approval_fits_only_the_call_that_was_shown() {
    let before = start("Go.");
    let one_cent = waiting_for(&mut resume(&before, &100), 1);
    assert_eq!(waiting_for(&mut resume(&before, &100), 1), one_cent);
    assert_eq!(one_cent.to_string().parse(), Ok(one_cent));
    assert_eq!(
        serde_json::from_value::<CallId>(json!(one_cent)).unwrap(),
        one_cent
    );

    let next_turn = start(Prompt::new().messages(before.history().to_vec()));
    for (mut talk, cents) in [(resume(&before, &100), 100), (next_turn, 1)] {
        waiting_for(&mut talk, cents);
        assert!(talk.approve(one_cent).is_err());
        assert!(talk.approve("1.0".parse().unwrap()).is_err());
    }

    let mut talk = resume(&before, &100);
    waiting_for(&mut talk, 1);
    talk.say("Again.").unwrap();
    assert_ne!(waiting_for(&mut talk, 1), one_cent);
}

#[test]
fn a_call_that_may_have_run_comes_again_though_its_neighbour_ends_the_turn() {
    let mut talk = start(Prompt::from("Go.").fallback_model("big"));
    let id = handed_out(talk.receive(&calls(&[("pay", 5), ("refund", 60)])));
    let mut talk = resume(&talk, &50);
    assert_eq!(handed_out(talk.advance()), id);
    talk.finish(id, Ok::<_, String>("paid")).unwrap();
    assert_eq!(stop_of(talk.advance()), Some(Stop::Domain));
    assert_eq!(talk.history()[2]["content"], "paid");
}

#[test]
fn a_call_that_may_have_run_and_now_fails_is_in_doubt_until_it_is_looked_up() {
    let mut talk = start(Prompt::from("Go.").fallback_model("big"));
    let id = handed_out(talk.receive(&calls(&[("pay", 60)])));
    talk.hand_back(id);
    assert_eq!(handed_out(talk.advance()), id);

    let mut talk = resume(&talk, &40);
    talk.say("Well?").unwrap();
    let Turn::Failed(failure) = talk.advance() else {
        panic!("the call is in doubt");
    };
    assert_eq!((failure.stop(), talk.in_doubt()), (Stop::InDoubt, vec![id]));
    assert!(
        failure.history()[2]
            .to_string()
            .contains("not known whether")
    );

    talk.finish(id, Ok::<_, String>("paid")).unwrap();
    assert!(matches!(talk.advance(), Turn::Ask));
    assert!(history(&talk).ends_with(r#""paid"},{"role":"user","content":"Well?"}]"#));
}

#[test]
fn no_later_call_overtakes_one_that_waits() {
    let mut talk = start("Go.");
    let first = handed_out(talk.receive(&calls(&[("pay", 1), ("refund", 2), ("pay", 3)])));
    talk.finish(first, Ok::<_, String>("paid")).unwrap();
    assert!(matches!(talk.advance(), Turn::Waiting));
    let refund = talk.awaiting_approval()[0].0;
    talk.approve(refund).unwrap();
    assert_eq!(handed_out(talk.advance()), refund);
    assert!(matches!(talk.advance(), Turn::Waiting));
    talk.finish(refund, Ok::<_, String>("paid")).unwrap();
    let last = handed_out(talk.advance());
    assert_eq!(talk.arguments_of(last), Some(r#"{"cents":3}"#));
}

#[test]
fn speaking_drops_what_was_not_approved_and_keeps_what_was() {
    let mut talk = start("Go.");
    let _ = talk.receive(&calls(&[("refund", 1), ("refund", 2), ("pay", 3)]));
    let [approved, late] = [0, 1].map(|index| talk.awaiting_approval()[index].0);
    talk.approve(approved).unwrap();
    assert!(matches!(talk.say(" \n"), Err(ConversationError::Blank)));
    talk.say("Wait!").unwrap();
    assert!(talk.approve(late).is_err());

    let mut talk = resume(&talk, &100);
    assert_eq!(handed_out(talk.advance()), approved);
    talk.finish(approved, Ok::<_, String>("paid")).unwrap();
    assert!(matches!(talk.advance(), Turn::Ask));
    assert_eq!(history(&talk).matches("wrote again").count(), 2);
    assert_eq!(talk.history()[5]["content"], "Wait!");
}

#[test]
fn no_request_has_a_call_without_a_result() {
    let mut talk = start("Go.");
    waiting_for(&mut talk, 1);
    assert!(
        talk.request()["messages"][2]
            .to_string()
            .contains("not been started")
    );

    let prompt = Prompt::new()
        .messages(talk.history().to_vec())
        .user("Hello?");
    let next = Conversation::new(
        Shop::toolbox().context(&1),
        bool::checker(),
        Api::Chat,
        "m",
        prompt,
    );
    assert!(next.unwrap_err().to_string().contains("no result"));
}

#[test]
fn retries_count_for_each_step_and_limits_for_each_turn_of_the_user() {
    let mut talk = start(Prompt::from("Go.").retries(1)).max_turns(7);
    for _ in 0..3 {
        for step in 0..3 {
            assert!(matches!(
                talk.receive(&calls(&[("pay", 101 + step)])),
                Turn::Ask
            ));
            let id = handed_out(talk.receive(&calls(&[("pay", 1)])));
            talk.finish(id, Ok::<_, String>("paid")).unwrap();
        }
        let answer = talk.receive(&Completion::from_text("true"));
        assert!(matches!(answer, Turn::Answer(it) if it.validation_attempts() == 7));
        talk.say("More.").unwrap();
        talk = resume(&talk, &100);
    }
    let _ = talk.receive(&calls(&[("pay", 101)]));
    let mut talk = resume(&talk, &100);
    assert_eq!(
        stop_of(talk.receive(&calls(&[("pay", 102)]))),
        Some(Stop::Retries)
    );
}

#[test]
fn an_outage_is_a_pause_that_costs_no_retry_and_no_turn() {
    let overloaded = Completion::read(r#"{"error": {"type": "overloaded_error"}}"#);
    let mut talk = start(Prompt::from("Go.").retries(1)).max_turns(3);
    let _ = talk.receive(&Completion::from_text("[").with_finish_reason("length"));
    let id = handed_out(talk.receive(&calls(&[("pay", 1)])));
    talk.finish(id, Ok::<_, String>("paid")).unwrap();
    let refused = Completion::from_error("HTTP 400").with_http_status(400);
    assert_eq!(stop_of(talk.receive(&refused)), Some(Stop::Provider));
    for _ in 0..5 {
        talk = resume(&talk, &100);
        assert!(matches!(talk.advance(), Turn::Ask));
        assert!(matches!(talk.receive(&overloaded), Turn::Ask));
        assert_eq!(stop_of(talk.receive(&overloaded)), Some(Stop::Provider));
    }
    assert!(matches!(
        talk.receive(&Completion::from_text("true")),
        Turn::Answer(_)
    ));

    let mut session = Session::new(u8::checker(), Api::Chat, "gpt-5", "A number?").unwrap();
    assert!(matches!(session.receive(&refused), Step::Failed(_)));
    assert!(matches!(
        session.receive(&Completion::from_text("7")),
        Step::Accepted(_)
    ));
}

#[test]
fn a_document_goes_on_after_an_outage_with_the_piece_that_it_lacks() {
    #[derive(serde::Deserialize, LlmContract)]
    #[contract(context = str)]
    struct City(#[invariant(quote_of = ctx)] String);

    let text = "Oslo\nBern\n";
    let prompt = Prompt::from("List.").over(Document::new(text).piece_bytes(5));
    let checker = Vec::<City>::checker().context(text);
    let mut session = Session::new(checker, Api::Chat, "gpt-5", prompt).unwrap();
    let _ = session.receive(&Completion::from_error("HTTP 503"));
    assert!(matches!(
        session.receive(&Completion::from_text(r#"["Bern"]"#)),
        Step::Failed(_)
    ));
    assert!(session.request().to_string().contains("Oslo"));
    let step = session.receive(&Completion::from_text(r#"["Oslo"]"#));
    assert!(matches!(step, Step::Accepted(all) if all.value()[1].0 == "Bern"));
}

#[test]
fn the_model_reads_only_plain_and_marked_errors() {
    fn told(error: impl std::fmt::Display) -> (bool, bool) {
        let mut talk = start("Go.");
        let id = handed_out(talk.receive(&calls(&[("pay", 1)])));
        talk.finish(id, Err::<(), _>(error)).unwrap();
        let is_kept =
            matches!(talk.tool_errors(), [(of, text)] if *of == id && text.contains("secret"));
        (talk.park().contains("secret"), is_kept)
    }
    let borrowed = String::from("secret");
    let marked: Box<dyn Error> = ForModel::new("secret").into();
    for seen in [
        told(&*borrowed),
        told(&borrowed),
        told(borrowed.clone()),
        told(&marked),
    ] {
        assert_eq!(seen, (true, false));
    }
    // A marked error that was only logged must not stand in for the next.
    drop(marked.to_string());
    let private = || std::io::Error::other("postgres://secret");
    for seen in [told(private()), told(Box::<dyn Error>::from(private()))] {
        assert_eq!(seen, (false, true));
    }
}

#[test]
fn an_approved_call_that_fails_its_new_check_is_reported() {
    let mut talk = start("Go.");
    let id = waiting_for(&mut talk, 60);
    talk.approve(id).unwrap();
    assert!(resume(&talk, &100).tool_errors().is_empty());
    assert!(matches!(resume(&talk, &50).tool_errors(), [(of, _)] if *of == id));
}
