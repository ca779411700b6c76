//! Writes what adds a format, examples and a default to the expression for a `Node`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::shape::{Missing, inside_option};
use super::tokens::{amended, at};
use crate::formats::is_standard_format;
use crate::mention::mention;
use crate::parse::{Attrs, Field, Model};

/// Adds the `format` and each `example` of `#[contract(..)]`.
pub(super) fn annotated(mut node: TokenStream, attrs: &Attrs) -> TokenStream {
    for example in &attrs.examples {
        let text = quote_spanned!(at(example)=> __p::serde_json::to_string(&(#example)));
        node = quote!(#node.with_example(|| #text.ok()));
    }
    let format = match &attrs.format {
        Some(name) if is_standard_format(&name.value()) => {
            quote!(__p::require_format(__builder, &mut __node, #name);)
        }
        Some(name) => quote!(__node.each(|__node| __node.tell_format(#name));),
        None => TokenStream::new(),
    };
    amended(node, format)
}

/// Adds the value that serde gives the field if its key is missing, if the model may see it.
pub(super) fn with_default(
    node: TokenStream,
    model: &Model<'_>,
    field: &Field<'_>,
    missing: Missing,
) -> TokenStream {
    if field.attrs.show_default.is_none() {
        return node;
    }
    // The `Serialize` of any other field would not write the JSON that is read.
    let is_written_as_read = field.attrs.as_type.is_none() && field.deserialize_with.is_none();
    let Some(value) = default_value(model, field, missing) else {
        return node;
    };
    if !is_written_as_read || field.attrs.required.is_some() {
        return node;
    }
    // A plain enum that lacks `Serialize` still knows the name of its variant.
    quote!(#node.with_default(|| {
        let __value = &#value;
        __p::Built(__value).json().or_else(|| __p::serde_json::to_string(&__p::Nested(__value).key()?).ok())
    }))
}

/// Writes a function that says what the field's default is today, so that a call can be held to the
/// one that was approved. Gives `None` if the field has none that could change.
pub(super) fn made_default(
    model: &Model<'_>,
    field: &Field<'_>,
    missing: Missing,
) -> Option<TokenStream> {
    let has_function = match field.default {
        Some(_) => field.default_function.is_some(),
        None => missing == Missing::Defaulted,
    };
    let is_none = inside_option(field.ty).is_some();
    if !has_function && (field.default.is_none() || field.is_skipped || is_none) {
        return None;
    }
    let nothing = quote!(::core::option::Option::None);
    let Some(value) = default_value(model, field, missing) else {
        return has_function.then(|| quote!(|| __p::Made { json: #nothing, print: #nothing }));
    };
    let json = match (&field.attrs.as_type, &field.deserialize_with) {
        (None, None) => quote!(__p::Built(__value).exact_json()),
        _ => nothing,
    };
    // The default of a type that cannot be shown is taken to be the same each time.
    let last = (!has_function)
        .then(|| quote!(.or(::core::option::Option::Some(::std::string::String::new()))));
    Some(quote!(|| {
        let __value = &#value;
        let __print = __p::Built(__value).json().or_else(|| __p::Built(__value).debug_text());
        __p::Made { json: #json, print: __print.or_else(|| __p::Nested(__value).key()) #last }
    }))
}

/// Gives `None` where the value depends on a generic parameter, whose bounds only serde has.
fn default_value(model: &Model<'_>, field: &Field<'_>, missing: Missing) -> Option<TokenStream> {
    let (ty, member) = (field.ty, &field.member);
    if field.default.is_some() {
        let value = match &field.default_function {
            Some(function) => quote!({ let __made: #ty = #function(); __made }),
            None => quote!(<#ty as ::core::default::Default>::default()),
        };
        return (!is_generic(model, &value)).then_some(value);
    }
    if missing != Missing::Defaulted || !model.input.generics.params.is_empty() {
        return None;
    }
    Some(match &model.default_function {
        Some(function) => quote!({ let __made: Self = #function(); __made }.#member),
        None => quote!(<Self as ::core::default::Default>::default().#member),
    })
}

fn is_generic(model: &Model<'_>, code: &impl ToTokens) -> bool {
    let generics = &model.input.generics;
    let types = generics.type_params().map(|param| param.ident.to_string());
    let constants = generics.const_params().map(|param| param.ident.to_string());
    let own =
        (!generics.params.is_empty()).then(|| ["Self".to_owned(), model.input.ident.to_string()]);
    types
        .chain(constants)
        .chain(own.into_iter().flatten())
        .any(|name| mention(code, &name).is_some())
}
