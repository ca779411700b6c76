//! What the derive's output calls to describe a type.

use std::any::TypeId;
use std::collections::HashMap;

use super::{Choice, Def, Kind, MergeRules, Node, Object, Probe, Prop, Remark, Rest, Shape};
use crate::shape::source::{KeywordCompiler, Source};

/// Collects the definitions of one shape.
pub struct Builder {
    pub(crate) defs: Vec<Def>,
    by_type: HashMap<TypeId, usize>,
    /// The rules of the merge that is under way.
    pub(super) merge_rules: MergeRules,
    /// What to add to the schema that is being imported, by the JSON Pointer of each subschema.
    pub(crate) marks: Vec<(String, Mark)>,
    /// The full names of the Rust types whose rules the shape runs.
    pub(crate) types: Vec<&'static str>,
    /// The import of a document sets this.
    pub(crate) keyword_compiler: Option<&'static dyn KeywordCompiler>,
    /// The Rust names of the fields that are hidden.
    pub(super) hidden: Vec<&'static str>,
    skipped_defaults: Vec<super::MakeDefault>,
    pub(crate) has_opaque_rules: bool,
    pub(crate) audience: Audience,
}

/// What a shape is for, which decides what becomes of hidden fields.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    /// The model is told nothing of them, and may not set them.
    Model,
    /// They are described like any others.
    Storage,
    /// Their own keys are left out, but the rules and the schemars types that name them are whole.
    Hash,
}

/// What the derived type at a subschema adds to it.
#[cfg_attr(not(feature = "schemars"), expect(dead_code))]
pub(crate) enum Mark {
    /// Its rules.
    Rules(Probe),
    /// The key of one of its hidden fields.
    Hidden(&'static str),
    /// The key of one of its fields that are `verbatim`.
    Verbatim(&'static str),
}

impl Builder {
    pub(super) fn new(merge_rules: MergeRules) -> Self {
        Self {
            defs: Vec::new(),
            by_type: HashMap::new(),
            merge_rules,
            marks: Vec::new(),
            types: Vec::new(),
            keyword_compiler: None,
            hidden: Vec::new(),
            skipped_defaults: Vec::new(),
            has_opaque_rules: false,
            audience: Audience::Model,
        }
    }

    /// The finished shape of a Rust type or of a run-time schema.
    pub(crate) fn shape(source: &Source, audience: Audience) -> Shape {
        let rules = match source {
            Source::Derived(_) => MergeRules::Flatten,
            Source::Given(_) => MergeRules::AllOf,
        };
        let mut builder = Self {
            audience,
            ..Self::new(rules)
        };
        let root = match source {
            Source::Derived(describe) => describe(&mut builder),
            Source::Given(schema) => schema.import(&mut builder),
        };
        builder.merge_from(0, rules);
        Shape {
            root,
            defs: builder.defs,
            types: builder.types,
            hidden: builder.hidden,
            skipped_defaults: builder.skipped_defaults,
            has_opaque_rules: builder.has_opaque_rules,
            source: source.clone(),
            keyword_compiler: builder.keyword_compiler,
        }
    }

    /// Notes the default of a field that serde skips.
    pub fn note_skipped_default(&mut self, make: super::MakeDefault) {
        self.skipped_defaults.push(make);
    }

    /// Adds a definition, and returns its index.
    pub(crate) fn define(&mut self, name: &str, node: Node) -> usize {
        self.defs.push(Def {
            name: name.to_owned(),
            node,
            size: 0,
        });
        self.defs.len() - 1
    }

    /// A reference to the definition of `T`, which `build` gives the first time.
    pub fn named<T: 'static>(&mut self, name: &str, build: fn(&mut Self) -> Node) -> Node {
        self.types.push(std::any::type_name::<T>());
        self.named_by_id(TypeId::of::<T>(), size_of::<T>(), name, build)
    }

    /// This is not generic, so that it is compiled once and not for every type.
    fn named_by_id(
        &mut self,
        id: TypeId,
        size: usize,
        name: &str,
        build: fn(&mut Self) -> Node,
    ) -> Node {
        if !self.by_type.contains_key(&id) {
            let def = self.define(name, Node::default());
            // The index is known before the type is described, since the type may contain itself.
            self.by_type.insert(id, def);
            self.defs[def].size = size;
            self.defs[def].node = build(self);
        }
        Node::of(Kind::Ref(self.by_type[&id]))
    }

    /// Whether a rule may be told in words that name a hidden field.
    pub fn names_hidden_fields(&self) -> bool {
        self.audience == Audience::Hash
    }

    /// Notes the Rust name of a hidden field.
    pub fn note_hidden(&mut self, name: &'static str) {
        self.hidden.push(name);
    }

    /// Whether a rule may be told in these words, which quote its code.
    pub fn may_tell(&self, words: &str) -> bool {
        self.names_hidden_fields() || !reads_inner_field(words, &self.hidden)
    }

    /// Lists the marks of the subschema at `pointer`.
    pub(crate) fn marks_at(&self, pointer: &str) -> impl Iterator<Item = &Mark> {
        let here = self.marks.iter().filter(move |(at, _)| at == pointer);
        here.map(|(_, mark)| mark)
    }

    /// One value that has all these shapes. They are merged once every definition is known.
    pub fn all(&mut self, parts: Vec<Node>) -> Node {
        Node::of(Kind::Ref(self.define("Part", Node::of(Kind::All(parts)))))
    }
}

impl Node {
    /// `null`.
    pub fn null() -> Self {
        Self::of(Kind::Null)
    }

    /// A closed object.
    pub fn object(props: Vec<Prop>) -> Self {
        Self::of(Kind::Object(Object {
            props,
            rest: Rest::Closed,
        }))
    }

    /// An array with one item of each shape.
    pub fn tuple(items: Vec<Self>) -> Self {
        if items.is_empty() {
            Self::list(Self::null(), Some(0))
        } else {
            Self::of(Kind::Tuple(items))
        }
    }

    /// One of some strings.
    pub fn choices(choices: Vec<Choice>) -> Self {
        Self::of(Kind::Enum(choices))
    }

    /// Any of the branches.
    pub fn union(mut branches: Vec<Self>) -> Self {
        match branches.len() {
            0 => Self::of(Kind::Never),
            1 => branches.remove(0),
            _ => Self::of(Kind::Union(branches)),
        }
    }

    /// This shape, or `null`.
    pub(crate) fn or_null(self) -> Self {
        if self.present().is_some() {
            self
        } else {
            Self::of(Kind::Union(vec![self, Self::null()]))
        }
    }

    /// The shape of the value inside, if this is the shape of an `Option`.
    pub(crate) fn present(&self) -> Option<&Self> {
        let Kind::Union(branches) = &self.kind else {
            return None;
        };
        match &branches[..] {
            [inner, last] if matches!(last.kind, Kind::Null) => Some(inner),
            _ => None,
        }
    }

    /// Puts `text` before any description that the node has.
    pub fn doc(mut self, text: &str) -> Self {
        self.absorb(&Self {
            description: Some(text.to_owned()),
            ..Self::default()
        });
        self
    }

    /// Marks a value that serde buffers.
    pub fn buffered(mut self) -> Self {
        self.buffered = true;
        self
    }

    /// Marks a value whose strings are taken as they are, even if they look like debris.
    pub fn verbatim(mut self) -> Self {
        self.is_verbatim = true;
        self
    }

    /// Notes that the model is not asked again if it breaks a rule on this value.
    pub fn note_final_rule(&mut self) {
        self.has_final_rule = true;
    }

    /// Adds a remark, if there is one, on the value that `keys` lead to.
    pub fn remark(&mut self, keys: &'static [&'static str], remark: Option<Remark>) {
        self.remarks
            .extend(remark.map(|remark| Remark { keys, ..remark }));
    }
}

/// Whether the code in `words` reads one of these fields of another value than `self`.
pub(crate) fn reads_inner_field(words: &str, fields: &[&str]) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    words.match_indices('.').any(|(dot, _)| {
        let name = words[dot + 1..].split(|c| !is_name(c)).next();
        !words[..dot].ends_with("self") && name.is_some_and(|name| fields.contains(&name))
    })
}
