//! Seeded chats that move money, while workers crash, race and are cancelled.
//!
//! Each call has a `slot`, which is the number of calls before it. A model that is asked again after
//! a crash fills the slot again, with another amount. No slot may be paid twice.

use std::collections::{HashMap, HashSet};
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, Waker};

use contract_client::{Client, Script};
use contract_core::{
    Api, Call, CallId, Checkpoint, Completion, Conversation, LlmContract, LlmTools, ToolCall,
    Toolbox,
};
use contract_tests::APIS;
use fastrand::Rng;
use serde_json::{Value, json};

#[derive(LlmTools)]
#[contract(context = u64)]
enum Bank {
    Pay {
        slot: u64,
        #[invariant(range = ..=*ctx, retry)]
        cents: u64,
    },
    #[tool(approval)]
    Refund {
        slot: u64,
        #[invariant(range = ..=*ctx, retry)]
        cents: u64,
    },
}

type Talk = Conversation<Bank, bool, Box<u64>>;
/// A slot and its cents.
type Action = (u64, u64);

/// The guard that a control run goes without.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Without {
    Nothing,
    Revisions,
    StoringFirst,
    Idempotency,
    BoundIds,
}

struct World {
    rng: Rng,
    without: Without,
    /// Nothing goes wrong any more, so that the chat can end.
    is_calm: bool,
    row: (u64, String),
    ledger: Vec<(CallId, Action)>,
    /// Each call that a person was shown, also by a worker that then crashed.
    shown: Vec<(CallId, Action)>,
    approved: HashSet<Action>,
    /// The calls that the store has had as waiting, and as approved.
    waited: HashSet<CallId>,
    owed: HashSet<CallId>,
    /// The approved calls that a worker reported as dropped, since they broke a rule.
    dropped: HashSet<CallId>,
}

#[derive(Clone)]
struct Shared(Arc<Mutex<World>>);

impl Shared {
    fn get(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap()
    }

    /// Is true once in so many times.
    fn happens(&self, times: u32) -> bool {
        let mut world = self.get();
        !world.is_calm && world.rng.u32(..times) == 0
    }
}

/// A point at which a worker can crash, be cancelled, or be overtaken.
async fn gap() {
    let mut is_over = false;
    let once = |_: &mut Context<'_>| match std::mem::replace(&mut is_over, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    };
    std::future::poll_fn(once).await;
}

fn poll<F: Future + ?Sized>(work: Pin<&mut F>) -> Poll<F::Output> {
    work.poll(&mut Context::from_waker(Waker::noop()))
}

fn action_of(call: &Call<Bank>) -> Action {
    match call {
        Call::Typed(call) => {
            let (Bank::Pay { slot, cents } | Bank::Refund { slot, cents }) = **call;
            (slot, cents)
        }
        Call::Dynamic { arguments, .. } => {
            let arguments: Value = arguments.as_str().parse().unwrap();
            let number = |key: &str| arguments[key].as_u64().unwrap();
            (number("slot"), number("cents"))
        }
    }
}

/// A worker may lack an approval that another has, or have a limit that every call breaks.
fn toolbox(world: &Shared, is_strict: bool) -> Toolbox<Bank, Box<u64>> {
    let integer = json!({ "type": "integer" });
    let schema = json!({ "properties": { "slot": integer, "cents": integer }, "required": ["slot", "cents"] });
    let mut tools = Bank::toolbox().with_tool("wire", "Wires.", schema).unwrap();
    if !world.happens(3) {
        tools = tools.with_approval("wire").unwrap();
    }
    if is_strict {
        return tools.context(Box::new(0));
    }
    tools.context(Box::new(u64::MAX))
}

async fn store(world: Shared, checkpoint: Checkpoint) -> Result<(), &'static str> {
    gap().await;
    if world.happens(25) {
        return Err("the write failed");
    }
    if world.get().row.0 != checkpoint.replaces && world.get().without != Without::Revisions {
        return Err("another worker has this chat");
    }
    world.get().row = (checkpoint.revision, checkpoint.text);
    gap().await;
    if world.happens(25) {
        return Err("the write was made, and its answer was lost");
    }
    Ok(())
}

async fn run(world: &Shared, call: Call<Bank>) -> Result<String, String> {
    gap().await;
    let (id, action) = (call.id().unwrap(), action_of(&call));
    let is_new = world.get().ledger.iter().all(|(known, _)| *known != id);
    if is_new || world.get().without == Without::Idempotency {
        world.get().ledger.push((id, action));
    }
    let needs_approval =
        matches!(&call, Call::Typed(call) if matches!(**call, Bank::Refund { .. }));
    if needs_approval {
        world.get().waited.insert(id);
    }
    gap().await;
    Ok(format!("paid #{}", action.0))
}

/// The model's next replies. After them, the provider is down.
fn model(world: &Shared, talk: &Talk) -> Script {
    let mut slot = slots_in(&talk.request().to_string()).len();
    let mut script = Script::new();
    for _ in 0..3 {
        let mut reply = Completion::from_text("");
        if world.happens(6) {
            reply = Completion::from_error("HTTP 503");
        } else if !world.happens(2) {
            reply = match talk.request().to_string().contains("by calling the tool") {
                true => reply.with_call(ToolCall::new("last", "answer", r#"{"value": true}"#)),
                false => Completion::from_text("true"),
            };
        } else {
            let rng = &mut world.get().rng;
            for _ in 0..rng.usize(1..=3) {
                let tool = ["pay", "refund", "wire"][rng.usize(..3)];
                let arguments = json!({ "slot": slot, "cents": rng.u64(1..1000) }).to_string();
                reply = reply.with_call(ToolCall::new(format!("call{slot:05}"), tool, arguments));
                slot += 1;
            }
        }
        script = script.completion(reply);
    }
    script
}

/// A person decides on a call that they were shown at some time, perhaps for the second time.
fn decide(world: &Shared, talk: &mut Talk) -> Option<CallId> {
    let waiting: Vec<_> = talk.awaiting_approval().iter().map(|(id, _)| *id).collect();
    let (is_denied, mut world) = (world.happens(5), world.get());
    let shown = world.shown.len().checked_sub(1)?;
    let recent = world.rng.usize(shown.saturating_sub(4)..=shown);
    let (mut id, action) = world.shown[recent];
    if is_denied {
        let _ = talk.deny(id, "no");
        return None;
    }
    if world.without == Without::BoundIds {
        id = *waiting.first()?;
    }
    world.approved.insert(action);
    talk.approve(id).ok().map(|()| id)
}

fn show(world: &Shared, talk: &Talk) {
    let waiting = talk.awaiting_approval().into_iter();
    (world.get().shown).extend(waiting.map(|(id, call)| (id, action_of(call))));
}

fn load(world: &Shared, is_strict: bool) -> Talk {
    let text = world.get().row.1.clone();
    let talk = Conversation::resume(toolbox(world, is_strict), bool::checker(), &text).unwrap();
    let dropped = talk.tool_errors().iter().map(|(id, _)| *id);
    world.get().dropped.extend(dropped);
    if talk.revision() == world.get().row.0 {
        let waiting = talk.awaiting_approval().into_iter();
        world.get().waited.extend(waiting.map(|(id, _)| id));
    }
    talk
}

fn with_store(world: &Shared, talk: Talk) -> Talk {
    let world = world.clone();
    talk.store_with(move |checkpoint| store(world.clone(), checkpoint))
}

/// Serves one request: takes the chat from the store, adds what people did, and lets it go on.
async fn work(world: Shared, api: Api) -> Result<(), String> {
    let is_strict = world.happens(12);
    let mut talk = load(&world, is_strict);
    let stores_late = world.get().without == Without::StoringFirst;
    if !stores_late {
        talk = with_store(&world, talk);
    }
    show(&world, &talk);
    let approved = decide(&world, &mut talk);
    if world.happens(3) {
        talk.say("And another thing.").unwrap();
    }
    if world.happens(2) && talk.store().await.is_ok() && !stores_late {
        world.get().owed.extend(approved);
    }
    for _ in 0..2 {
        let script = model(&world, &talk);
        let client = Client::scripted(api, &script);
        let mut turn = Box::pin(client.converse(&mut talk, async |call| run(&world, call).await));
        // A cancelled loop leaves the conversation to be run again.
        while poll(turn.as_mut()).is_pending() && !world.happens(15) {
            gap().await;
        }
        drop(turn);
        show(&world, &talk);
        for request in script.requests() {
            results_in(&request.to_string())?;
        }
    }
    if stores_late {
        let _ = with_store(&world, talk).store().await;
    }
    Ok(())
}

fn slots_in(history: &str) -> Vec<u64> {
    let after_key = history.split("slot").skip(1);
    let numbers = after_key.filter_map(|rest| {
        let rest = rest.trim_start_matches('\\').strip_prefix("\":")?;
        rest.split([',', '}']).next()?.parse().ok()
    });
    numbers.collect()
}

/// Pairs each call of a history with whether it is said to have run.
fn results_in(history: &str) -> Result<Vec<(u64, bool)>, String> {
    let paid = history.match_indices("paid #").map(|(at, _)| (at, true));
    let unpaid = history
        .match_indices("did not run")
        .map(|(at, _)| (at, false));
    let mut results: Vec<_> = paid.chain(unpaid).collect();
    results.sort_unstable();
    let slots = slots_in(history);
    if slots.len() != results.len() {
        return Err(format!("a call has no result: {history}"));
    }
    Ok(slots
        .into_iter()
        .zip(results.into_iter().map(|it| it.1))
        .collect())
}

/// Lets the chat end, with each call that still waits denied.
fn finish(world: &Shared, api: Api) -> Result<String, String> {
    world.get().is_calm = true;
    let mut talk = load(world, false);
    talk.say("That is all.").unwrap();
    let client = Client::scripted(api, &model(world, &talk));
    {
        let mut turn = pin!(client.converse(&mut talk, async |call| run(world, call).await));
        loop {
            if let Poll::Ready(outcome) = poll(turn.as_mut()) {
                break outcome.map_err(|error| format!("the chat cannot end: {error}"))?;
            }
        }
    };
    Ok(json!(talk.history()).to_string())
}

fn audit(world: &World, history: &str) -> Result<(), String> {
    let mut paid = HashMap::new();
    for (id, action) in &world.ledger {
        if paid.insert(action.0, id).is_some() {
            return Err("an action happened twice".to_owned());
        }
        if world.waited.contains(id) && !world.approved.contains(action) {
            return Err("an action had no approval".to_owned());
        }
    }
    if !world
        .owed
        .difference(&world.dropped)
        .all(|id| paid.values().any(|it| *it == id))
    {
        return Err("an approved action was lost".to_owned());
    }
    let results = results_in(history)?;
    let is_true = |(slot, has_run): &(u64, bool)| paid.contains_key(slot) == *has_run;
    if !results.iter().all(is_true) || results.iter().filter(|it| it.1).count() != paid.len() {
        return Err("the history says what is false".to_owned());
    }
    Ok(())
}

/// Runs one chat, and gives the number of its payments.
fn simulate(seed: u64, without: Without) -> Result<usize, String> {
    let api = APIS[seed as usize % APIS.len()];
    let world = Shared(Arc::new(Mutex::new(World {
        rng: Rng::with_seed(seed),
        without,
        is_calm: false,
        row: Default::default(),
        ledger: Vec::new(),
        shown: Vec::new(),
        approved: HashSet::new(),
        waited: HashSet::new(),
        owed: HashSet::new(),
        dropped: HashSet::new(),
    })));
    let talk =
        Conversation::new(toolbox(&world, false), bool::checker(), api, "gpt-5", "Go.").unwrap();
    world.get().row = (talk.revision(), talk.park());

    let mut workers = Vec::new();
    let mut requests = 6;
    while requests > 0 || !workers.is_empty() {
        if requests > 0 && (workers.is_empty() || (workers.len() == 1 && world.happens(10))) {
            requests -= 1;
            workers.push(Box::pin(work(world.clone(), api)));
        }
        let index = world.get().rng.usize(..workers.len());
        let has_ended = poll(workers[index].as_mut())?.is_ready();
        if has_ended || world.happens(20) {
            drop(workers.swap_remove(index));
        }
    }
    let history = finish(&world, api)?;
    audit(&world.get(), &history)?;
    Ok(world.get().ledger.len())
}

fn assert_safe(chats: u64) {
    let run = |seed| simulate(seed, Without::Nothing).unwrap_or_else(|why| panic!("{seed}: {why}"));
    let half = |first: u64| move || (first..chats).step_by(2).map(run).sum::<usize>();
    let payments = std::thread::scope(|scope| {
        let odd = scope.spawn(half(1));
        half(0)() + odd.join().unwrap()
    });
    println!("{chats} chats made {payments} payments");
    assert!(payments as u64 > chats);
}

#[test]
fn no_action_is_doubled_unapproved_lost_or_misreported() {
    assert_safe(120);
}

#[test]
#[ignore = "takes minutes"]
fn ten_thousand_chats_are_safe() {
    assert_safe(10_000);
}

#[test]
fn the_simulation_fails_without_any_one_guard() {
    let controls = [
        (Without::Revisions, "twice"),
        (Without::StoringFirst, "twice"),
        (Without::Idempotency, "twice"),
        (Without::BoundIds, "no approval"),
    ];
    for (without, fault) in controls {
        let mut faults = (0..500).filter_map(|seed| simulate(seed, without).err());
        assert!(faults.any(|it| it.contains(fault)), "{without:?}");
    }
}
