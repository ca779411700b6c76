//! A type as serde sees it, with our attributes beside serde's, and the checks that need both.

use proc_macro2::Span;
use serde_derive_internals::ast::{self, Style};
use serde_derive_internals::{Ctxt, Derive, attr};
use syn::{DeriveInput, Ident, Member, Type};

use crate::attrs::{Attrs, Site};
use crate::errors::Errors;
use crate::invariant::{Bound, Invariant, Rule};
use crate::tokens::mention;

pub(crate) struct Model<'a> {
    pub(crate) input: &'a DeriveInput,
    pub(crate) serde: attr::Container,
    pub(crate) attrs: Attrs,
    pub(crate) body: Body<'a>,
}

pub(crate) enum Body<'a> {
    Struct(Fields<'a>),
    Enum(Vec<Variant<'a>>),
}

pub(crate) struct Variant<'a> {
    pub(crate) ident: Ident,
    pub(crate) serde: attr::Variant,
    pub(crate) attrs: Attrs,
    pub(crate) fields: Fields<'a>,
}

pub(crate) struct Fields<'a> {
    pub(crate) style: Style,
    pub(crate) list: Vec<Field<'a>>,
}

pub(crate) struct Field<'a> {
    pub(crate) member: Member,
    pub(crate) ty: &'a Type,
    pub(crate) serde: attr::Field,
    pub(crate) attrs: Attrs,
}

impl Field<'_> {
    pub(crate) fn name(&self) -> &str {
        &self.serde.name().deserialize_name().value
    }

    /// Whether the JSON is that of the field's own type.
    pub(crate) fn is_plain(&self) -> bool {
        self.attrs.shape.is_none()
            && self.attrs.opaque.is_none()
            && !self.serde.skip_deserializing()
    }
}

impl<'a> Fields<'a> {
    fn new(style: Style, fields: Vec<ast::Field<'a>>, errors: &mut Errors) -> Self {
        let field = |field: ast::Field<'a>| {
            let attrs = Attrs::parse(&field.original.attrs, Site::Field, errors);
            Field {
                member: field.member,
                ty: field.ty,
                serde: field.attrs,
                attrs,
            }
        };
        Self {
            style,
            list: fields.into_iter().map(field).collect(),
        }
    }

    /// The fields that are in the JSON.
    pub(crate) fn read(&self) -> impl Iterator<Item = &Field<'a>> {
        self.list
            .iter()
            .filter(|field| !field.serde.skip_deserializing())
    }

    /// The field whose JSON is that of the whole.
    pub(crate) fn sole(&self) -> Option<&Field<'a>> {
        let newtype = self
            .read()
            .next()
            .filter(|_| matches!(self.style, Style::Newtype));
        newtype.or(self.list.iter().find(|field| field.serde.transparent()))
    }
}

impl<'a> Model<'a> {
    pub(crate) fn parse(input: &'a DeriveInput, errors: &mut Errors) -> Option<Self> {
        let serde_errors = Ctxt::new();
        let private = Ident::new("__private", Span::call_site());
        let container =
            ast::Container::from_ast(&serde_errors, input, Derive::Deserialize, &private);
        errors.keep(serde_errors.check())?;
        let container = container?;
        let body = match container.data {
            ast::Data::Struct(style, fields) => Body::Struct(Fields::new(style, fields, errors)),
            ast::Data::Enum(variants) => Body::Enum(
                variants
                    .into_iter()
                    .map(|variant| Variant {
                        attrs: Attrs::parse(&variant.original.attrs, Site::Variant, errors),
                        fields: Fields::new(variant.style, variant.fields, errors),
                        ident: variant.ident,
                        serde: variant.attrs,
                    })
                    .collect(),
            ),
        };
        Some(Self {
            input,
            serde: container.attrs,
            attrs: Attrs::parse(&input.attrs, Site::Type, errors),
            body,
        })
    }

    /// The type whose JSON this one has, if that is not made of its own fields.
    pub(crate) fn source(&self) -> Option<&Type> {
        self.attrs
            .shape
            .as_ref()
            .or(self.serde.type_from())
            .or(self.serde.type_try_from())
    }

    pub(crate) fn fields(&self) -> Vec<&Field<'a>> {
        match &self.body {
            Body::Struct(fields) => fields.list.iter().collect(),
            Body::Enum(variants) => variants
                .iter()
                .filter(|v| !v.serde.skip_deserializing())
                .flat_map(|variant| &variant.fields.list)
                .collect(),
        }
    }

    /// [`fields`](Self::fields), with those of variants that are never read too.
    pub(crate) fn all_fields(&self) -> Vec<&Field<'a>> {
        match &self.body {
            Body::Struct(fields) => fields.list.iter().collect(),
            Body::Enum(variants) => variants
                .iter()
                .flat_map(|variant| &variant.fields.list)
                .collect(),
        }
    }

    pub(crate) fn validate(&self, errors: &mut Errors) {
        for lifetime in self.input.generics.lifetimes() {
            errors.at(
                lifetime,
                "a contract owns its data; use `String` or `Cow<'static, str>`, and drop the lifetime",
            );
        }
        if let Some(remote) = self.serde.remote() {
            errors.at(
                remote,
                "a `remote` definition is no contract; put `#[contract(as = ..)]` on the field that uses it",
            );
        }
        let own = match &self.body {
            Body::Struct(fields) => Some(fields),
            Body::Enum(_) => None,
        };
        self.attrs
            .invariants
            .iter()
            .for_each(|invariant| self.check(invariant, Site::Type, own, errors));
        if let Body::Enum(variants) = &self.body {
            for variant in variants {
                variant.attrs.invariants.iter().for_each(|rule| {
                    self.check(rule, Site::Variant, Some(&variant.fields), errors)
                });
                if let Some(path) = variant
                    .serde
                    .deserialize_with()
                    .filter(|_| self.source().is_none())
                {
                    errors.at(path, "the JSON shape of this variant is not known; move `deserialize_with` to its field, with `#[contract(as = ..)]`");
                }
            }
        }
        for field in self.fields() {
            field
                .attrs
                .invariants
                .iter()
                .for_each(|invariant| self.check(invariant, Site::Field, None, errors));
            if let Some(path) = field
                .serde
                .deserialize_with()
                .filter(|_| field.is_plain() && self.source().is_none())
            {
                errors.at(path, "the JSON shape that this function reads is not known; add `#[contract(as = String)]`, with the type that it reads");
            }
            if let Some(required) = field
                .attrs
                .required
                .as_ref()
                .filter(|_| field.serde.flatten() || field.serde.skip_deserializing())
            {
                errors.at(
                    required,
                    "this field has no key of its own to require; remove `required`",
                );
            }
        }
    }

    /// `fields` are those of the struct or the variant that the invariant stands on.
    fn check(
        &self,
        invariant: &Invariant,
        site: Site,
        fields: Option<&Fields<'_>>,
        errors: &mut Errors,
    ) {
        if let Some(at) = &invariant.at {
            match fields {
                Some(fields) if fields.list.iter().any(|field| field.member == *at) => {}
                Some(fields) => {
                    let names: Vec<_> = fields.list.iter().map(|f| quote::ToTokens::to_token_stream(&f.member).to_string()).collect();
                    errors.at(at, format!("no such field; expected one of `{}`", names.join("`, `")));
                }
                None => errors.at(at, "`at` names a field of the struct or the variant that the invariant stands on; remove it here"),
            }
        }
        for rule in &invariant.rules {
            let mut expressions = Vec::new();
            let keyword = match rule {
                Rule::Expression(expr) | Rule::With(expr) => {
                    expressions.push(expr);
                    None
                }
                Rule::Range(name, bounds) | Rule::Length(name, bounds) => {
                    let ends = bounds.low.iter().chain(&bounds.high);
                    expressions.extend(ends.filter_map(|end| {
                        if let Bound::Expression(expr) = end {
                            Some(expr)
                        } else {
                            None
                        }
                    }));
                    Some(name.span())
                }
                Rule::Pattern(pattern) => Some(pattern.span()),
                Rule::Each(name, inner) => {
                    self.check(inner, Site::Field, None, errors);
                    Some(name.span())
                }
            };
            if let Some(span) =
                keyword.filter(|_| site != Site::Field && fields.and_then(Fields::sole).is_none())
            {
                errors.keep::<()>(Err(syn::Error::new(
                    span,
                    "this rule is for one value; move it to a field",
                )));
            }
            let is_field = |word: &str| {
                fields.is_some_and(|f| {
                    f.list
                        .iter()
                        .any(|f| matches!(&f.member, Member::Named(name) if name == word))
                })
            };
            for expr in expressions {
                if let Some(span) = mention(expr, "ctx")
                    .filter(|_| self.attrs.context.is_none() && !is_field("ctx"))
                {
                    errors.keep::<()>(Err(syn::Error::new(
                        span,
                        "`ctx` needs `#[contract(context = YourType)]` on the type",
                    )));
                }
                if let Some(span) = mention(expr, "self").filter(|_| site == Site::Field) {
                    let message = "a field's invariant sees `value`; to compare fields, put the invariant on the type, with `at`";
                    errors.keep::<()>(Err(syn::Error::new(span, message)));
                }
            }
        }
    }
}
