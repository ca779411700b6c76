//! The impls that `#[derive(LlmContract)]` writes.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{DeriveInput, Generics, Type, parse_quote};

use crate::errors::Errors;
use crate::model::Model;
use crate::tokens::mention;
use crate::{registry, shape, walk};

/// The standard types that have nothing inside them.
pub(crate) const SCALARS: [&str; 15] = [
    "String", "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32",
    "u64", "usize",
];

pub(crate) fn contract(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let model = Model::parse(input, &mut errors);
    model.iter().for_each(|model| model.validate(&mut errors));
    match (errors.into_tokens(), model) {
        (None, Some(model)) => implement(&model),
        (errors, _) => {
            let stub = stub(input);
            scoped(quote!(#errors #stub))
        }
    }
}

/// An impl to stand beside errors, which keeps each use of the type from adding one of its own.
fn stub(input: &DeriveInput) -> TokenStream {
    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(Self: __p::serde::de::DeserializeOwned + 'static));
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let ident = &input.ident;
    let fits = fits(input, None, &[]);
    quote! {
        impl #impl_generics __p::Shaped for #ident #type_generics #where_clause {
            fn __shape(_: &mut __p::Builder) -> __p::Node { __p::Node::null() }
        }
        #fits
    }
}

/// Puts generated items where their names meet none of the user's.
pub(crate) fn scoped(items: TokenStream) -> TokenStream {
    quote! {
        #[allow(unused_imports, unused_variables, unused_mut, unreachable_patterns, deprecated, non_snake_case)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = {
            use ::contract_core::__private::{
                self as __p, NamingOther as _, BuiltOther as _, NestedOther as _, PeelOther as _, RouteContainer as _, RouteOther as _,
            };
            #items
        };
    }
}

fn implement(model: &Model<'_>) -> TokenStream {
    let (input, ident) = (model.input, &model.input.ident);
    let fields = model.fields();
    let inner: Vec<&Type> = match model.source() {
        Some(source) => vec![source],
        None => fields
            .iter()
            .filter_map(|field| {
                field
                    .attrs
                    .shape
                    .as_ref()
                    .or(field.is_plain().then_some(field.ty))
            })
            .collect(),
    };
    let mut generics = input.generics.clone();
    let generic = !generics.params.is_empty();
    if generic {
        let predicates = &mut generics.make_where_clause().predicates;
        predicates.push(parse_quote!(Self: __p::serde::de::DeserializeOwned + 'static));
        for param in input.generics.type_params().map(|param| &param.ident) {
            if inner
                .iter()
                .any(|ty| mention(ty, &param.to_string()).is_some())
            {
                predicates.push(parse_quote!(#param: ::contract_core::LlmContract));
            }
        }
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let name = &model.serde.name().deserialize_name().value;
    let (shape, walk, key) = (shape::shape(model), walk::walk(model), walk::key(model));
    // A `static` is shared by every instance of a generic type, so those use the trait's registry.
    let slot = (!generic).then(|| {
        quote! {
            #[inline]
            fn __slot() -> ::core::option::Option<&'static __p::Slot> {
                static SLOT: __p::Slot = __p::Slot::new();
                ::core::option::Option::Some(&SLOT)
            }
        }
    });
    let fits = fits(input, model.attrs.context.as_ref(), &inner);
    let entry = registry::entry(model);
    scoped(quote! {
        #[automatically_derived]
        impl #impl_generics __p::Shaped for #ident #type_generics #where_clause {
            fn __shape(__builder: &mut __p::Builder) -> __p::Node {
                __builder.named::<Self>(#name, |__builder| #shape)
            }

            #[inline]
            fn __walk(&self, __path: &__p::Path<'_>, __walk: &mut __p::Walk<'_>) {
                #walk
            }

            #key
            #slot
        }
        #fits
        #entry
    })
}

/// Says which contexts the type can be checked with: its own if it names one, and else those that `inner` take.
pub(crate) fn fits(input: &DeriveInput, context: Option<&Type>, inner: &[&Type]) -> TokenStream {
    let mut generics: Generics = input.generics.clone();
    generics.params.iter_mut().for_each(|param| match param {
        syn::GenericParam::Type(param) => param.default = None,
        syn::GenericParam::Const(param) => param.default = None,
        syn::GenericParam::Lifetime(_) => {}
    });
    generics.params.push(parse_quote!(__Levels));
    let context = context.map_or_else(
        || {
            generics.params.push(parse_quote!(__Context));
            quote!(__Context)
        },
        ToTokens::to_token_stream,
    );
    let mut seen: Vec<String> = SCALARS.map(str::to_owned).into();
    seen.push("Self".to_owned());
    for ty in inner {
        let text = ty.to_token_stream().to_string();
        if !seen.contains(&text) {
            seen.push(text);
            generics
                .make_where_clause()
                .predicates
                .push(parse_quote!(#ty: __p::Fits<#context, __Levels>));
        }
    }
    let (ident, (_, type_generics, _)) = (&input.ident, input.generics.split_for_impl());
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #impl_generics __p::Fits<#context, __p::Deeper<__Levels>> for #ident #type_generics #where_clause {}
    }
}
