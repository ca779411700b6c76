use contract_core::LlmTools;

#[derive(LlmTools)]
enum Tools {
    Move(u8, u8),
    Count(#[contract(as = u8)] u32),
}

#[derive(LlmTools)]
enum Generic<T> {
    Send(T),
}

// The mistakes above are the only errors: the enums are still tool sets.
fn main() {
    let _ = Tools::toolbox().check_call("move", "{}");
    let _ = Generic::<u8>::toolbox();
}
