use contract_core::{Accepted, LlmContract, Stream};

fn act(_: Accepted<u8>) {}

fn main() {
    act(u8::checker().elements().take(&Stream::new()).remove(0).unwrap());
    *u8::check("1").unwrap() = 2;
}
