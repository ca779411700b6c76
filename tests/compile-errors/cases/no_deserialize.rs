use contract_core::LlmContract;

#[derive(LlmContract)]
struct Ticket {
    #[invariant(range = 1..=5)]
    priority: u8,
}

fn main() {
    let _ = Ticket::check("");
}
