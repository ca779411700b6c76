//! A type as serde reads it, together with our own attributes.

use quote::ToTokens;
use syn::{DeriveInput, ExprPath, Ident, Member, Path, Type};

use super::Attrs;

/// The struct or the enum that a derive stands on.
pub(crate) struct Model<'a> {
    pub(crate) input: &'a DeriveInput,
    /// The type's name, after `#[serde(rename)]`.
    pub(crate) name: String,
    pub(crate) tagging: Tagging,
    /// Whether `#[serde(default)]` on the type lets every field be missing.
    pub(crate) has_default: bool,
    /// The function in `#[serde(default = "..")]` on the type.
    pub(crate) default_function: Option<ExprPath>,
    pub(crate) denies_unknown_fields: bool,
    /// The type in `#[serde(from)]` or `#[serde(try_from)]`.
    pub(crate) converted_from: Option<Type>,
    /// Whether the type has `#[serde(into)]`.
    pub(crate) has_into: bool,
    pub(crate) remote: Option<Path>,
    pub(crate) attrs: Attrs,
    pub(crate) body: Body<'a>,
}

/// Where the JSON of an enum names its variant.
pub(crate) enum Tagging {
    External,
    Internal { tag: String },
    Adjacent { tag: String, content: String },
    Untagged,
}

pub(crate) enum Body<'a> {
    Struct(Fields<'a>),
    Enum(Vec<Variant<'a>>),
}

pub(crate) struct Variant<'a> {
    pub(crate) original: &'a syn::Variant,
    pub(crate) ident: Ident,
    /// The variant's name in the JSON.
    pub(crate) name: String,
    /// The other names that serde reads.
    pub(crate) aliases: Vec<String>,
    /// Whether serde never reads this variant.
    pub(crate) is_skipped: bool,
    pub(crate) is_untagged: bool,
    pub(crate) deserialize_with: Option<ExprPath>,
    pub(crate) attrs: Attrs,
    pub(crate) fields: Fields<'a>,
}

/// The fields of a struct or a variant.
pub(crate) struct Fields<'a> {
    pub(crate) style: Style,
    pub(crate) list: Vec<Field<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    /// The fields have names.
    Named,
    /// There is exactly one field, and it has no name.
    Newtype,
    /// There is any other number of fields in parentheses.
    Tuple,
    /// There are no fields and no brackets.
    Unit,
}

pub(crate) struct Field<'a> {
    pub(crate) original: &'a syn::Field,
    pub(crate) member: Member,
    pub(crate) ty: &'a Type,
    /// The field's key in the JSON.
    pub(crate) name: String,
    /// The other keys that serde reads.
    pub(crate) aliases: Vec<String>,
    pub(crate) default: Option<FieldDefault>,
    /// The function in `#[serde(default = "..")]`.
    pub(crate) default_function: Option<ExprPath>,
    /// Whether serde never reads this field.
    pub(crate) is_skipped: bool,
    pub(crate) is_flattened: bool,
    /// Whether this is the field that a `#[serde(transparent)]` struct is read as.
    pub(crate) is_transparent: bool,
    pub(crate) deserialize_with: Option<ExprPath>,
    pub(crate) attrs: Attrs,
}

/// What gives a missing field its value.
#[derive(Clone, Copy)]
pub(crate) enum FieldDefault {
    /// `#[serde(default)]` calls the `Default` trait.
    Trait,
    /// `#[serde(default = "..")]` calls a function.
    Function,
}

impl<'a> Model<'a> {
    /// Returns the type whose JSON this one has, if that JSON is not made of its own fields.
    pub(crate) fn read_through(&self) -> Option<&Type> {
        self.attrs.as_type.as_ref().or(self.converted_from.as_ref())
    }

    /// Returns the fields of a struct, or `None` for an enum.
    pub(crate) fn struct_fields(&self) -> Option<&Fields<'a>> {
        match &self.body {
            Body::Struct(fields) => Some(fields),
            Body::Enum(_) => None,
        }
    }

    /// Returns the fields of a struct whose JSON is an object with a key for each.
    pub(crate) fn named_fields(&self) -> Option<&Fields<'a>> {
        let fields = self.struct_fields()?;
        let is_object = fields.style == Style::Named && fields.sole().is_none();
        (is_object && self.read_through().is_none()).then_some(fields)
    }

    /// Returns the variants of an enum. A struct has none.
    pub(crate) fn variants(&self) -> &[Variant<'a>] {
        match &self.body {
            Body::Struct(_) => &[],
            Body::Enum(variants) => variants,
        }
    }

    /// Returns the fields of the struct, or those of every variant that serde reads.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        let variants = self.variants().iter().filter(|variant| !variant.is_skipped);
        let groups = variants.map(|variant| &variant.fields);
        groups
            .chain(self.struct_fields())
            .flat_map(|fields| &fields.list)
    }

    /// Returns the same as [`fields`](Self::fields), and the fields of skipped variants too.
    pub(crate) fn all_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        let groups = self.variants().iter().map(|variant| &variant.fields);
        groups
            .chain(self.struct_fields())
            .flat_map(|fields| &fields.list)
    }

    /// Hands the options of the type and of each variant down to all inside it.
    pub(super) fn hand_down_options(&mut self) {
        let of_type = self.attrs.for_parts();
        self.attrs.inherit(of_type);
        let to_fields = |fields: &mut Fields<'a>, options| {
            for field in &mut fields.list {
                field.attrs.inherit(options);
            }
        };
        match &mut self.body {
            Body::Struct(fields) => to_fields(fields, of_type),
            Body::Enum(variants) => {
                for variant in variants {
                    variant.attrs.inherit(of_type);
                    to_fields(&mut variant.fields, of_type);
                    to_fields(&mut variant.fields, variant.attrs.for_parts());
                }
            }
        }
    }

    /// Tells each `quote_of` what the rules and the fields around it say.
    pub(super) fn complete_quotations(&mut self) {
        let own = self.attrs.invariants.iter_mut().collect();
        super::quotation::complete(own, self.attrs.format.as_ref(), &[]);
        match &mut self.body {
            Body::Struct(fields) => fields.complete_quotations(),
            Body::Enum(variants) => {
                for variant in variants {
                    variant.fields.complete_quotations();
                }
            }
        }
    }

    /// Returns whether `code` has the Rust name of a hidden field.
    pub(crate) fn names_hidden_field(&self, code: &impl ToTokens) -> bool {
        let text = code.to_token_stream().to_string();
        let words = || text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '#');
        let mut hidden = self
            .all_fields()
            .filter(|field| field.attrs.hidden.is_some());
        hidden.any(|field| words().any(|word| field.member.to_token_stream().to_string() == word))
    }

    /// Returns the attributes of the type, of each variant and of each field.
    pub(crate) fn all_attrs(&self) -> Vec<&Attrs> {
        let mut all = vec![&self.attrs];
        all.extend(self.variants().iter().map(|variant| &variant.attrs));
        all.extend(self.all_fields().map(|field| &field.attrs));
        all
    }
}

impl<'a> Fields<'a> {
    /// Returns the fields that are in the JSON.
    pub(crate) fn read(&self) -> impl Iterator<Item = &Field<'a>> {
        self.list.iter().filter(|field| !field.is_skipped)
    }

    /// Returns the field whose JSON is that of the whole, as in a newtype or a transparent struct.
    pub(crate) fn sole(&self) -> Option<&Field<'a>> {
        if self.style == Style::Newtype
            && let Some(field) = self.read().next()
        {
            return Some(field);
        }
        self.list.iter().find(|field| field.is_transparent)
    }

    /// Returns the field that has this name or position in Rust.
    pub(crate) fn get(&self, member: &Member) -> Option<&Field<'a>> {
        self.list.iter().find(|field| field.member == *member)
    }
}

impl Field<'_> {
    /// Returns whether the field's JSON is that of its own type, which must then be a contract.
    pub(crate) fn is_plain(&self) -> bool {
        self.attrs.as_type.is_none() && self.attrs.opaque.is_none() && !self.is_skipped
    }
}
