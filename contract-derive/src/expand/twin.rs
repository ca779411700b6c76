//! Writes the twin that `#[contract(partial)]` asks for, and the code that grows it.
//!
//! The twin of a struct is a struct, and that of a tool set is an enum. It stands beside the user's
//! type, so its declaration names `contract-core` in full.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Generics, Ident, Member, parse_quote};

use super::core_path;
use crate::mention::mention;
use crate::parse::{Arguments, Field, Fields, Model, ToolSet, inside};

/// What a derive adds for a twin.
pub(super) struct Twin {
    pub(super) declaration: TokenStream,
    /// Its `Clone`, `Debug` and so on.
    pub(super) impls: TokenStream,
    /// The items for the impl of `Shaped` or `LlmTools`.
    pub(super) items: TokenStream,
}

impl Twin {
    /// Stands for no twin, with the `items` that the trait needs all the same.
    pub(super) fn none(items: TokenStream) -> Self {
        Self {
            declaration: TokenStream::new(),
            impls: TokenStream::new(),
            items,
        }
    }
}

/// The struct, or one variant of the enum.
struct Case<'a> {
    variant: Option<&'a Ident>,
    slots: Vec<Slot<'a>>,
}

/// One field of a twin.
struct Slot<'a> {
    field: &'a Field<'a>,
    /// The contract whose partial value it holds, or `None` if it holds the field's own value.
    contract: Option<TokenStream>,
    /// The type inside its `Option`.
    held: TokenStream,
}

/// The items of `Shaped` for a type that has no twin.
pub(super) fn appears_whole() -> TokenStream {
    quote! {
        type __Partial = Self;

        #[inline]
        fn __grow(__slot: &mut ::core::option::Option<Self>, __segments: &[__p::Segment], __growth: __p::Growth<'_>) {
            if __segments.is_empty() {
                __p::grow_whole(__slot, __growth, __p::read_part);
            }
        }
    }
}

pub(super) fn of_struct(model: &Model<'_>, fields: &Fields<'_>) -> Twin {
    let input = model.input;
    let case = Case::of_fields(input, None, fields);
    let generics = with_contract_bounds(input, &case);
    let (_, type_generics, where_clause) = generics.split_for_impl();
    let (name, heading) = heading(input);
    let slots = case.slots.iter().map(|slot| {
        let (vis, member, held) = (&slot.field.original.vis, &slot.field.member, &slot.held);
        quote!(#[doc = "The field, once some of it has come."] #vis #member: ::core::option::Option<#held>)
    });
    let empty = case.empty(&name);
    let growth = case.growth(&name);
    let cases = std::slice::from_ref(&case);
    let mut impls = clone_and_debug(input, &generics, cases);
    impls.extend(default_and_serialize(input, &generics, &case));
    Twin {
        declaration: quote!(#heading struct #name #generics #where_clause { #(#slots),* }),
        impls,
        items: grow_items(
            &quote!(#name #type_generics),
            &quote!(let __twin = __p::opened(__slot, __segments, __growth, || #empty); #growth),
        ),
    }
}

pub(super) fn of_tools(set: &ToolSet<'_>) -> Twin {
    let input = set.model.input;
    let (name, heading) = heading(input);
    let mut cases = Vec::new();
    let mut variants = Vec::new();
    let mut arms = Vec::new();
    for (index, tool) in set.tools.iter().enumerate() {
        let ident = &tool.variant.ident;
        let mut case = Case::of_fields(input, Some(ident), &tool.variant.fields);
        if let Arguments::Accepted(field, contract) = tool.arguments {
            case.slots = vec![Slot::of_contract(
                set.model.input,
                field,
                contract.to_token_stream(),
            )];
        }
        let held = case.slots.iter().map(|slot| &slot.held);
        let members = case.slots.iter().map(|slot| &slot.field.member);
        variants.push(match tool.arguments {
            Arguments::Fields { .. } if case.slots.is_empty() => quote!(#ident),
            Arguments::Fields { .. } => {
                quote!(#ident { #(#members: ::core::option::Option<#held>),* })
            }
            _ => quote!(#ident(#(::core::option::Option<#held>)*)),
        });
        let (empty, growth) = (case.empty(&name), case.growth(&name));
        arms.push(quote! {
            [__p::Segment::Index(#index), __segments @ ..] => {
                let __twin = ::core::option::Option::Some(__slot.get_or_insert_with(|| #empty));
                #growth
            }
        });
        cases.push(case);
    }
    let mut impls = clone_and_debug(input, &input.generics, &cases);
    impls.extend(serialize_calls(set, &cases));
    Twin {
        declaration: quote!(#[allow(missing_docs)] #heading enum #name { #(#variants),* }),
        impls,
        items: grow_items(
            &quote!(#name),
            &quote!(match __segments { #(#arms)* _ => {} }),
        ),
    }
}

/// Gives the twin's name, and all that stands before `struct` or `enum`.
fn heading(input: &DeriveInput) -> (Ident, TokenStream) {
    let DeriveInput { ident, vis, .. } = input;
    let doc = format!(
        "What has come so far of a `{ident}` that is streaming. Nothing in it has been checked."
    );
    (
        format_ident!("Partial{ident}"),
        quote!(#[doc = #doc] #[allow(dead_code)] #vis),
    )
}

fn grow_items(twin: &TokenStream, body: &TokenStream) -> TokenStream {
    quote! {
        type __Partial = #twin;

        fn __grow(__slot: &mut ::core::option::Option<#twin>, __segments: &[__p::Segment], __growth: __p::Growth<'_>) {
            #body
        }
    }
}

fn with_contract_bounds(input: &DeriveInput, case: &Case<'_>) -> Generics {
    let (core, generics) = (core_path(input), &input.generics);
    let mut bounded = generics.clone();
    for param in generics.type_params().map(|param| &param.ident) {
        let mut contracts = case.slots.iter().filter_map(|slot| slot.contract.as_ref());
        if contracts.any(|contract| mention(contract, &param.to_string()).is_some()) {
            bounded
                .make_where_clause()
                .predicates
                .push(parse_quote!(#param: #core::LlmContract));
        }
    }
    bounded
}

impl<'a> Slot<'a> {
    fn of_contract(input: &DeriveInput, field: &'a Field<'a>, contract: TokenStream) -> Self {
        let core = core_path(input);
        Self {
            field,
            held: quote!(#core::Partial<#contract>),
            contract: Some(contract),
        }
    }

    /// The statement that hands news to this slot, which is bound to `slot`.
    fn grow(&self, slot: &Ident, segments: &TokenStream) -> TokenStream {
        if let Some(contract) = &self.contract {
            return quote!(<#contract as __p::Shaped>::__grow(#slot, #segments, __growth););
        }
        let read = match &self.field.deserialize_with {
            Some(function) => {
                quote!(|__text| __p::read_with(__text, |__json| #function(__json)).ok())
            }
            None => quote!(__p::read_part),
        };
        quote!(if #segments.is_empty() { __p::grow_whole(#slot, __growth, #read); })
    }
}

impl<'a> Case<'a> {
    fn of_fields(input: &DeriveInput, variant: Option<&'a Ident>, fields: &'a Fields<'a>) -> Self {
        let (_, type_generics, _) = input.generics.split_for_impl();
        let ident = &input.ident;
        let spelled_out =
            |ty: &syn::Type| without_self(ty.to_token_stream(), &quote!(#ident #type_generics));
        let slot = |field: &'a Field<'a>| {
            if !field.is_plain() {
                return Slot {
                    field,
                    contract: None,
                    held: spelled_out(field.ty),
                };
            }
            // The slot is an `Option` already.
            Slot::of_contract(
                input,
                field,
                spelled_out(inside("Option", field.ty).unwrap_or(field.ty)),
            )
        };
        Self {
            variant,
            slots: fields.read().map(slot).collect(),
        }
    }

    fn bindings(&self) -> Vec<Ident> {
        (0..self.slots.len())
            .map(|index| format_ident!("__field{index}"))
            .collect()
    }

    /// Writes a value or a pattern, with one of `values` in each slot.
    fn with(&self, twin: &Ident, values: impl IntoIterator<Item = impl ToTokens>) -> TokenStream {
        let variant = self.variant.iter();
        let members = self.slots.iter().map(|slot| &slot.field.member);
        let values = values.into_iter();
        quote!(#twin #(::#variant)* { #(#members: #values),* })
    }

    fn empty(&self, twin: &Ident) -> TokenStream {
        self.with(
            twin,
            self.slots
                .iter()
                .map(|_| quote!(::core::option::Option::None)),
        )
    }

    /// Hands the news at `__segments` to the slots of `__twin`.
    fn growth(&self, twin: &Ident) -> TokenStream {
        let bindings = self.bindings();
        let mut arms = Vec::new();
        let mut for_other_keys = TokenStream::new();
        for (slot, binding) in self.slots.iter().zip(&bindings) {
            if let Member::Unnamed(_) = slot.field.member {
                // The one field of a variant is all of the tool's arguments.
                let grow = slot.grow(binding, &quote!(__segments));
                arms.push(quote!(_ => { #grow }));
            } else if slot.field.is_flattened {
                for_other_keys.extend(slot.grow(binding, &quote!(__segments)));
            } else {
                let (key, grow) = (&slot.field.name, slot.grow(binding, &quote!(__rest)));
                arms.push(quote!([__p::Segment::Key(#key), __rest @ ..] => { #grow }));
            }
        }
        let pattern = self.with(twin, &bindings);
        quote! {
            if let ::core::option::Option::Some(#pattern) = __twin {
                match __segments { #(#arms)* [] => {} _ => { #for_other_keys } }
            }
        }
    }
}

/// Opens an impl that holds only where each slot has the trait too. The unused lifetime defers that
/// question, so a field that lacks the trait is no error until the impl is used.
fn conditional_impl(
    input: &DeriveInput,
    generics: &Generics,
    cases: &[Case<'_>],
    of: &TokenStream,
) -> TokenStream {
    let mut generics = generics.clone();
    for Slot { held, .. } in cases.iter().flat_map(|case| &case.slots) {
        // A bound on a slot that holds the twin itself would never end.
        if mention(held, &input.ident.to_string()).is_none() {
            generics
                .make_where_clause()
                .predicates
                .push(parse_quote!(for<'__unused> #held: #of));
        }
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let (name, _) = heading(input);
    quote!(#[automatically_derived] impl #impl_generics #of for #name #type_generics #where_clause)
}

fn clone_and_debug(input: &DeriveInput, generics: &Generics, cases: &[Case<'_>]) -> TokenStream {
    let (name, _) = heading(input);
    let mut clone_arms = Vec::new();
    let mut debug_arms = Vec::new();
    for case in cases {
        let bindings = case.bindings();
        let pattern = case.with(&name, bindings.iter().map(|binding| quote!(ref #binding)));
        let copy = case.with(
            &name,
            bindings
                .iter()
                .map(|binding| quote!(::core::clone::Clone::clone(#binding))),
        );
        clone_arms.push(quote!(#pattern => #copy,));
        let label = case.variant.unwrap_or(&name).to_string();
        let names = case
            .slots
            .iter()
            .map(|slot| slot.field.member.to_token_stream().to_string());
        debug_arms.push(
            quote!(#pattern => __f.debug_struct(#label) #(.field(#names, #bindings))* .finish(),),
        );
    }
    let clone = conditional_impl(input, generics, cases, &quote!(::core::clone::Clone));
    let debug = conditional_impl(input, generics, cases, &quote!(::core::fmt::Debug));
    quote! {
        #clone {
            fn clone(&self) -> Self { match *self { #(#clone_arms)* } }
        }
        #debug {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match *self { #(#debug_arms)* }
            }
        }
    }
}

/// A twin is written with the JSON name of each field that has come.
fn default_and_serialize(input: &DeriveInput, generics: &Generics, case: &Case<'_>) -> TokenStream {
    let empty = case.empty(&heading(input).0);
    let default = conditional_impl(input, generics, &[], &quote!(::core::default::Default));
    let serialize = conditional_impl(
        input,
        generics,
        std::slice::from_ref(case),
        &quote!(__p::serde::Serialize),
    );
    let members = case.slots.iter().map(|slot| &slot.field.member);
    let keys = case.slots.iter().map(|slot| &slot.field.name);
    quote! {
        #default {
            fn default() -> Self { #empty }
        }
        #serialize {
            fn serialize<__S: __p::serde::Serializer>(&self, __out: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                use __p::serde::ser::SerializeMap as _;
                let mut __map = __out.serialize_map(::core::option::Option::None)?;
                #(if let ::core::option::Option::Some(__value) = &self.#members {
                    __map.serialize_entry(#keys, __value)?;
                })*
                __map.end()
            }
        }
    }
}

/// The twin of a call is written as its tool's name, and under that the arguments that have come.
fn serialize_calls(set: &ToolSet<'_>, cases: &[Case<'_>]) -> TokenStream {
    let input = set.model.input;
    let (name, _) = heading(input);
    let arms = set.tools.iter().zip(cases).zip(0_u32..).map(|((tool, case), index)| {
        let (label, tool_name, bindings) = (name.to_string(), &tool.name, case.bindings());
        let pattern = case.with(&name, bindings.iter().map(|binding| quote!(ref #binding)));
        if let [Slot { field, .. }] = case.slots.as_slice()
            && let Member::Unnamed(_) = field.member
        {
            return quote!(#pattern => __out.serialize_newtype_variant(#label, #index, #tool_name, __field0),);
        }
        let keys = case.slots.iter().map(|slot| &slot.field.name);
        quote!(#pattern => {
            let __count = 0 #(+ ::core::primitive::usize::from(#bindings.is_some()))*;
            #[allow(unused_mut)]
            let mut __call = __out.serialize_struct_variant(#label, #index, #tool_name, __count)?;
            #(if let ::core::option::Option::Some(__value) = #bindings {
                __p::serde::ser::SerializeStructVariant::serialize_field(&mut __call, #keys, __value)?;
            })*
            __p::serde::ser::SerializeStructVariant::end(__call)
        })
    });
    let serialize = conditional_impl(
        input,
        &input.generics,
        cases,
        &quote!(__p::serde::Serialize),
    );
    quote! {
        #serialize {
            fn serialize<__S: __p::serde::Serializer>(&self, __out: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                match *self { #(#arms)* }
            }
        }
    }
}

/// Writes `own` for each `Self`, which inside the twin would mean the twin.
fn without_self(ty: TokenStream, own: &TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => own.clone(),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), without_self(group.stream(), own)).into_token_stream()
        }
        other => other.into(),
    };
    ty.into_iter().map(replace).collect()
}
