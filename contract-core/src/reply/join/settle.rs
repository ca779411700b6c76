//! Makes the list of calls once all the pieces have come, with each call once.

use std::collections::{HashMap, HashSet, VecDeque};

use super::arguments::Progress;
use super::{Conflict, Input, Joiner, PartialCall, Twin};
use crate::reply::ToolCall;

/// The calls of a reply.
pub(in crate::reply) struct Settled {
    pub(in crate::reply) calls: Vec<ToolCall>,
    /// The arguments of a call stop short.
    pub(in crate::reply) is_cut: bool,
    /// A call was announced, and nothing more came of it.
    pub(in crate::reply) is_unfinished: bool,
}

impl Joiner {
    /// Makes the list of calls. `restated` holds the calls as the last event of the stream lists
    /// them, if it does.
    pub(in crate::reply) fn settle(self, restated: Self) -> Result<Settled, Conflict> {
        let restated = restated.distinct_calls()?;
        let calls = match self.distinct_calls() {
            Ok(streamed) => reconcile(streamed, restated)?,
            // A list that gives every call its arguments needs nothing from the pieces.
            Err(_) if !restated.is_empty() && restated.iter().all(PartialCall::has_arguments) => {
                restated
            }
            Err(conflict) => return Err(conflict),
        };
        Ok(Settled {
            is_cut: calls
                .iter()
                .any(|call| call.input == Input::Json && call.arguments.are_cut()),
            is_unfinished: calls
                .iter()
                .any(|call| call.only_announced && !call.has_arguments()),
            calls: calls.into_iter().map(PartialCall::into_tool_call).collect(),
        })
    }

    /// Folds the repeats among the calls, and refuses any list that could be read in two ways. A
    /// call that is run twice, or with another call's arguments, is worse than a rejection.
    fn distinct_calls(self) -> Result<Vec<PartialCall>, Conflict> {
        if let Some(conflict) = self.conflict {
            return Err(conflict);
        }
        let calls = fold_heads(fold_twins(self.calls)?)?;
        for call in &calls {
            call.check(&self.strayed)?;
            // Broken JSON is the model's own slip only where there was no doubt about any piece.
            let has_own_index = call
                .index
                .and_then(|index| self.by_index.get(&index))
                .is_some_and(|owners| !owners.several);
            let had_rivals = calls.len() > 1 && !call.listed && !has_own_index;
            let had_doubt = had_rivals || call.drifted || call.named_twice;
            if had_doubt && call.input == Input::Json && call.arguments.are_broken() {
                return Err(Conflict::SeveralOwners);
            }
        }
        check_heads(&calls)?;
        check_repeats_without_ids(&calls)?;
        fold_ids(calls)
    }
}

impl PartialCall {
    fn has_arguments(&self) -> bool {
        !self.arguments.are_absent()
    }

    fn is_blank(&self) -> bool {
        self.arguments.progress() == Progress::Blank && !self.ended
    }

    /// Whether its pieces have each looked like the start of a call, with the name and with new
    /// labels.
    fn is_named_under_new_labels(&self) -> bool {
        self.drifted && self.named_twice
    }

    /// Refuses a call that has no name, or whose lack of arguments may be a fault of the joining.
    fn check(&self, strayed: &HashSet<Option<u64>>) -> Result<(), Conflict> {
        if self.name.is_empty() {
            return Err(Conflict::NoOwner);
        }
        // The piece that strayed from this index may have been this call's arguments, sent ahead of
        // its name.
        if self.is_blank() && strayed.contains(&self.index) {
            return Err(Conflict::SeveralOwners);
        }
        if self.is_blank() && self.named_twice && self.id.is_empty() {
            return Err(Conflict::OneOrTwo);
        }
        Ok(())
    }

    /// Whether this call got a name late, and has an id or an index that `other` has not.
    fn stands_apart_from(&self, other: &Self) -> bool {
        let has_own_id = !self.id.is_empty() && self.id != other.id && !other.drifted;
        let has_own_index =
            self.index.is_some() && self.index != other.index && self.name != other.name;
        !self.name.is_empty() && (has_own_id || has_own_index)
    }

    fn into_tool_call(self) -> ToolCall {
        ToolCall {
            input: self.input,
            ..ToolCall::new(self.id, self.name, self.arguments.text)
        }
    }
}

/// Drops each call that only repeats its twin.
fn fold_twins(calls: Vec<PartialCall>) -> Result<Vec<PartialCall>, Conflict> {
    let mut kept: Vec<PartialCall> = Vec::new();
    // For each call as it came, the position in `kept` of the call that it turned out to be.
    let mut positions = Vec::new();
    for mut call in calls {
        let folded = match call.twin {
            Some(Twin::Same(twin)) => fold_repeat(&mut call, positions[twin], &mut kept)?,
            Some(Twin::Namesake(twin)) => {
                check_differs(&call, &kept[positions[twin]])?;
                None
            }
            None => None,
        };
        positions.push(folded.unwrap_or(kept.len()));
        if folded.is_none() {
            kept.push(call);
        }
    }
    Ok(kept)
}

/// Folds a call into the one at `twin`, whose labels it has. Gives where it went, or `None` if it
/// is a call of its own.
fn fold_repeat(
    call: &mut PartialCall,
    twin: usize,
    kept: &mut [PartialCall],
) -> Result<Option<usize>, Conflict> {
    if call.stands_apart_from(&kept[twin]) {
        return Ok(None);
    }
    if !call.name.is_empty() && call.name != kept[twin].name {
        return Err(Conflict::TwoNames);
    }
    let repeats =
        !call.has_arguments() || call.arguments.fingerprint() == kept[twin].arguments.fingerprint();
    // Some gateways number the names of their calls, and send all the arguments at the first index.
    let last = kept.len() - 1;
    let may_be_the_lasts =
        last != twin && call.id.is_empty() && call.name.is_empty() && !kept[last].has_arguments();
    match (repeats, may_be_the_lasts) {
        (true, true) if call.has_arguments() => Err(Conflict::SeveralOwners),
        (true, _) => Ok(Some(twin)),
        (false, true) if kept[last].is_blank() && last == twin + 1 => {
            kept[last].arguments = std::mem::take(&mut call.arguments);
            kept[last].drifted = true;
            Ok(Some(last))
        }
        (false, _) => Err(Conflict::TwoArguments),
    }
}

/// With nothing else to tell two calls of one tool apart, each needs arguments of its own.
fn check_differs(call: &PartialCall, namesake: &PartialCall) -> Result<(), Conflict> {
    let both_have_arguments = call.has_arguments() && namesake.has_arguments();
    if both_have_arguments && call.arguments.fingerprint() != namesake.arguments.fingerprint() {
        Ok(())
    } else {
        Err(Conflict::OneOrTwo)
    }
}

/// Drops a call that is only the head of the next one: its first piece, which had a name and no
/// arguments, and was taken for a call because its labels differ.
fn fold_heads(calls: Vec<PartialCall>) -> Result<Vec<PartialCall>, Conflict> {
    let mut kept: Vec<PartialCall> = Vec::new();
    for call in calls {
        if let Some(head) = kept.last()
            && head.name == call.name
            && !head.ended
            && !head.has_arguments()
            && call.has_arguments()
        {
            if call.is_named_under_new_labels() {
                kept.pop();
            } else if head.index == call.index && head.id != call.id && head.is_blank() {
                return Err(Conflict::OneOrTwo);
            }
        }
        kept.push(call);
    }
    Ok(kept)
}

/// A call with no arguments may also be the head of a later call, where that call's labels count
/// for little.
fn check_heads(calls: &[PartialCall]) -> Result<(), Conflict> {
    let mut heads = HashSet::new();
    for call in calls.iter().filter(|call| !call.listed) {
        let has_weak_labels =
            call.named_twice && (call.drifted || call.id.is_empty() || call.index.is_none());
        if call.has_arguments() && has_weak_labels && heads.contains(&call.name) {
            return Err(Conflict::OneOrTwo);
        }
        if !call.has_arguments() && !call.ended {
            heads.insert(&call.name);
        }
    }
    Ok(())
}

/// Two equal calls of a stream are two only if both have an id, or neither has and their indexes
/// differ.
fn check_repeats_without_ids(calls: &[PartialCall]) -> Result<(), Conflict> {
    let streamed = || calls.iter().filter(|call| !call.listed);
    if calls.len() < 2 || streamed().all(|call| !call.id.is_empty()) {
        return Ok(());
    }
    let with_ids: HashSet<_> = streamed()
        .filter(|call| !call.id.is_empty())
        .map(|call| (&call.name, call.arguments.fingerprint()))
        .collect();
    let mut without_ids: HashMap<_, HashSet<Option<u64>>> = HashMap::new();
    for call in streamed().filter(|call| call.id.is_empty()) {
        let content = (&call.name, call.arguments.fingerprint());
        let indexes = without_ids.entry(content).or_default();
        let is_new_index = indexes.insert(call.index);
        let lacks_an_index = indexes.len() > 1 && indexes.contains(&None);
        if with_ids.contains(&content) || !is_new_index || lacks_an_index {
            return Err(Conflict::OneOrTwo);
        }
    }
    Ok(())
}

/// Lists a call once where its id, name and arguments come again. Some hosts give all their calls
/// one id.
fn fold_ids(calls: Vec<PartialCall>) -> Result<Vec<PartialCall>, Conflict> {
    let mut groups: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, call) in calls
        .iter()
        .enumerate()
        .filter(|(_, call)| !call.id.is_empty())
    {
        groups.entry(&call.id).or_default().push(at);
    }
    let mut repeats = HashSet::new();
    for group in groups.values().filter(|group| group.len() > 1) {
        let mut distinct = HashSet::new();
        let is_one_tool = group
            .iter()
            .all(|&at| calls[at].name == calls[group[0]].name);
        let has_arguments = group.iter().any(|&at| calls[at].has_arguments());
        for &at in group {
            let call = &calls[at];
            let is_head = is_one_tool && has_arguments && !call.has_arguments();
            if is_head || !distinct.insert((&call.name, call.arguments.fingerprint())) {
                repeats.insert(at);
            }
        }
        // An id that different calls share does not show that two equal calls are one.
        if distinct.len() > 1 && distinct.len() < group.len() {
            return Err(Conflict::OneOrTwo);
        }
    }
    Ok(calls
        .into_iter()
        .enumerate()
        .filter(|(at, _)| !repeats.contains(at))
        .map(|(_, call)| call)
        .collect())
}

/// Holds the streamed calls against the final list. The list decides, but may not drop or change
/// what was streamed.
fn reconcile(
    streamed: Vec<PartialCall>,
    mut restated: Vec<PartialCall>,
) -> Result<Vec<PartialCall>, Conflict> {
    if restated.is_empty() {
        return Ok(streamed);
    }
    let mut by_id: HashMap<(String, String), VecDeque<usize>> = HashMap::new();
    let mut by_name: HashMap<String, VecDeque<usize>> = HashMap::new();
    let streamed_ids: HashSet<&str> = streamed.iter().map(|call| &*call.id).collect();
    for (at, call) in restated.iter().enumerate() {
        if streamed_ids.contains(&*call.id) {
            by_id
                .entry((call.id.clone(), call.name.clone()))
                .or_default()
                .push_back(at);
        } else {
            // Some hosts make up new ids for the list.
            by_name.entry(call.name.clone()).or_default().push_back(at);
        }
    }
    for mut call in streamed {
        let same_id = by_id
            .get_mut(&(call.id, call.name.clone()))
            .and_then(VecDeque::pop_front);
        let at = same_id
            .or_else(|| by_name.get_mut(&call.name)?.pop_front())
            .ok_or(Conflict::Unlisted)?;
        let listed = &mut restated[at];
        listed.only_announced =
            call.only_announced && listed.arguments.progress() == Progress::Blank;
        if !call
            .arguments
            .confirm(std::mem::take(&mut listed.arguments))
        {
            return Err(Conflict::TwoArguments);
        }
        listed.arguments = call.arguments;
    }
    Ok(restated)
}
