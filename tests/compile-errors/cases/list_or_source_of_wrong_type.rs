use contract_core::LlmContract;

#[derive(serde::Deserialize, LlmContract)]
#[contract(context = Vec<String>)]
struct Ticket {
    #[invariant(one_of = ctx)]
    topics: Vec<String>,
    #[invariant(one_of = ctx)]
    seat: u8,
    #[invariant(quote_of = ctx[0])]
    urgent: bool,
    #[invariant(quote_of = ctx)]
    city: String,
}

fn main() {}
