//! Makes one shape of several that describe the same value: `flatten`, an internal tag, `allOf`.

use super::build::Builder;
use super::{Flat, Kind, Node, Object, Prop, Rest, Test};

/// How many definitions a shape may have, and how many alternatives one value.
const MAX_DEFS: usize = 20_000;
const MAX_BRANCHES: usize = 2_000;

fn too_many() -> Node {
    Node::unsayable(
        "its parts combine in too many ways",
        "nest the parts under keys of their own",
    )
}

impl Builder {
    /// Replaces each `All`, and cuts what would refer to itself for the same value.
    ///
    /// `derived` picks serde's rules for `flatten` over JSON Schema's for `allOf`.
    pub(crate) fn merge_from(&mut self, mut def: usize, derived: bool) {
        let mut sizes = Vec::new();
        self.derived = derived;
        self.add_rules_by_name(def);
        while def < self.defs.len() {
            self.settle(def, &mut sizes);
            def += 1;
        }
    }

    /// Puts `rules_by_name` on the definitions after `root`. A merge copies definitions, so this comes first.
    fn add_rules_by_name(&mut self, root: usize) {
        for (name, rules) in &self.rules_by_name {
            for def in self
                .defs
                .iter_mut()
                .skip(root + 1)
                .filter(|def| def.name == *name)
            {
                def.node = std::mem::take(&mut def.node).probed(*rules);
            }
        }
    }

    /// Finishes a definition, and gives its number of alternatives. `Some(0)` marks one that is being settled.
    fn settle(&mut self, def: usize, sizes: &mut Vec<Option<usize>>) -> usize {
        sizes.resize(self.defs.len(), None);
        if let Some(size) = sizes[def] {
            return size;
        }
        sizes[def] = Some(0);
        let mut node = std::mem::take(&mut self.defs[def].node);
        let mut size = self.settle_node(&mut node, sizes);
        if size > MAX_BRANCHES || def > MAX_DEFS {
            (node, size) = (too_many(), 1);
        } else if let Kind::All(parts) = &mut node.kind {
            let merged = std::mem::take(parts)
                .into_iter()
                .reduce(|a, b| self.both(a, b))
                .unwrap_or_default();
            node = with(merged, &node);
        }
        self.defs[def].node = node;
        *sizes[def].insert(size.max(1))
    }

    fn settle_node(&mut self, node: &mut Node, sizes: &mut Vec<Option<usize>>) -> usize {
        match &mut node.kind {
            Kind::Ref(def) => match self.settle(*def, sizes) {
                0 => {
                    *node = Node::unsayable(
                        "the type contains itself with no key or list between",
                        "add a field",
                    );
                    1
                }
                size => size,
            },
            Kind::Union(nodes) => nodes
                .iter_mut()
                .map(|node| self.settle_node(node, sizes))
                .sum(),
            Kind::All(nodes) => nodes.iter_mut().fold(1, |size, node| {
                self.settle_node(node, sizes).saturating_mul(size)
            }),
            _ => 1,
        }
    }

    /// A copy of what `node` refers to.
    fn opened(&self, mut node: Node) -> Node {
        while let Kind::Ref(def) = node.kind {
            node = with(self.defs[def].node.clone(), &node);
        }
        node
    }

    fn both(&mut self, a: Node, b: Node) -> Node {
        // An untyped part with nothing to judge leaves a reference as it is, so recursion stays finite.
        match (&a.kind, &b.kind) {
            (Kind::Any, _) if a.keywords.is_empty() => return with(b, &a),
            (_, Kind::Any) if b.keywords.is_empty() && !self.derived => return with(a, &b),
            _ => {}
        }
        let (mut a, mut b) = (self.opened(a), self.opened(b));
        let kind = match (std::mem::take(&mut a.kind), std::mem::take(&mut b.kind)) {
            (Kind::Union(branches), kind) => {
                let (other, outer) = (Node { kind, ..b }, a);
                return self.spread(branches, &outer, |builder, branch| {
                    builder.both(branch, other.clone())
                });
            }
            (kind, Kind::Union(branches)) => {
                let (other, outer) = (Node { kind, ..a }, b);
                return self.spread(branches, &outer, |builder, branch| {
                    builder.both(other.clone(), branch)
                });
            }
            (Kind::Object(first), Kind::Object(second)) => {
                hide(&mut a, &second);
                hide(&mut b, &first);
                Kind::Object(self.objects(first, second, &a, &b))
            }
            (Kind::Object(object), other) if self.derived => {
                return self.flattened(object, a, other, b);
            }
            (Kind::Any, kind) | (kind, Kind::Any) => kind,
            (Kind::Enum(mut first), Kind::Enum(second)) => {
                first.retain(|choice| second.iter().any(|other| other.value == choice.value));
                if first.is_empty() {
                    Kind::Never
                } else {
                    Kind::Enum(first)
                }
            }
            (Kind::Enum(mut choices), kind) | (kind, Kind::Enum(mut choices)) => {
                let shape = super::Shape {
                    root: Node::of(kind),
                    defs: Vec::new(),
                    source: crate::model::source::Source::Derived(|_| Node::default()),
                    keyword_compiler: None,
                };
                choices.retain(|choice| shape.takes(&shape.root, super::kind_of(&choice.value)));
                if choices.is_empty() {
                    Kind::Never
                } else {
                    Kind::Enum(choices)
                }
            }
            (
                Kind::Array {
                    item: first,
                    length,
                },
                Kind::Array { item: second, .. },
            ) => Kind::Array {
                item: Box::new(self.later(*first, *second)),
                length,
            },
            (kind @ Kind::Tuple(_), Kind::Array { .. })
            | (Kind::Array { .. }, kind @ Kind::Tuple(_)) => kind,
            (kind @ Kind::Integer(_), Kind::Number { .. })
            | (Kind::Number { .. }, kind @ Kind::Integer(_)) => kind,
            (first, second)
                if std::mem::discriminant(&first) == std::mem::discriminant(&second) =>
            {
                first
            }
            _ => Kind::Never,
        };
        b.unsure |= matches!(&kind, Kind::Object(object) if object.has_doubled_keys());
        // What is buffered or flattened is now marked field by field.
        Node {
            buffered: false,
            flat: None,
            ..with(Node { kind, ..b }, &a)
        }
    }

    /// A union of `merge` applied to each branch. The union's probes move down, where keys can be hidden from them.
    fn spread(
        &mut self,
        branches: Vec<Node>,
        outer: &Node,
        merge: impl Fn(&mut Self, Node) -> Node,
    ) -> Node {
        let shared = Node {
            probes: outer.probes.clone(),
            buffered: outer.buffered,
            flat: outer.flat,
            ..Node::default()
        };
        let merged = branches
            .into_iter()
            .map(|branch| merge(self, with(branch, &shared)));
        let possible = merged.filter(Node::counts_as_branch).collect();
        let shares_fields = outer.shares_fields || outer.flat.is_some();
        let rest = Node {
            probes: Vec::new(),
            buffered: false,
            flat: None,
            shares_fields,
            ..outer.clone()
        };
        with(Node::union(possible), &rest)
    }

    /// A Rust type that is no object, flattened into one.
    fn flattened(&mut self, object: Object, outer: Node, kind: Kind, mut inner: Node) -> Node {
        if matches!(kind, Kind::Null) {
            inner
                .probes
                .retain(|probe| !matches!(probe.test, Test::Present(_)));
        }
        let part = match kind {
            // A flattened `None` or unit adds no key. serde also gives `None` for a value that it failed to read.
            Kind::Null => Node {
                unsure: true,
                ..Node::object(Vec::new())
            },
            Kind::Any => Node::map(Node::of(Kind::String(None)), Node::default()),
            Kind::Enum(choices) => {
                let unit = |name: &str, aliases| {
                    Node::object(vec![Prop::tag(name, aliases, Node::null())])
                };
                Node::union(
                    choices
                        .iter()
                        .filter_map(|c| Some(unit(c.value.as_str()?, c.aliases)))
                        .collect(),
                )
            }
            _ => {
                let problem = "a flattened field, or the content of an internally tagged variant, must be an object";
                return Node::unsayable(problem, "give it a field of its own");
            }
        };
        self.both(
            Node {
                kind: Kind::Object(object),
                ..outer
            },
            with(part, &inner),
        )
    }

    fn objects(&mut self, mut first: Object, mut second: Object, a: &Node, b: &Node) -> Object {
        for (object, part) in [(&mut first, a), (&mut second, b)] {
            object
                .props
                .iter_mut()
                .for_each(|prop| prop.node.buffered |= part.buffered);
            if let Rest::Entries(entry) = &mut object.rest {
                entry.0.buffered |= part.buffered;
                entry.1.buffered |= part.buffered;
            }
        }
        if let Some(flat) = b.flat {
            mark_flattened(&first, &mut second, flat);
            if matches!(second.rest, Rest::Entries(_)) {
                mark_seen_by_map(&mut first);
            }
        }
        for prop in second.props {
            let Some(same) = first.props.iter_mut().find(|same| same.name == prop.name) else {
                first.props.push(prop);
                continue;
            };
            same.node = match self.derived {
                true => {
                    Node::unsayable("two flattened fields have this name", "rename one of them")
                }
                false => self.later(std::mem::take(&mut same.node), prop.node),
            };
            same.tag |= prop.tag;
            if prop.presence == super::Presence::Required {
                same.presence = prop.presence;
            }
        }
        // A schema that only lists `required` takes any key, and must not open the part that lists them.
        let any =
            |rest: &Rest| matches!(rest, Rest::Entries(entry) if matches!(entry.1.kind, Kind::Any));
        first.rest = match (first.rest, second.rest) {
            (Rest::Closed, other) | (other, Rest::Closed) if !self.derived && any(&other) => {
                Rest::Closed
            }
            (Rest::Open, other) | (other, Rest::Open) if !self.derived && any(&other) => Rest::Open,
            (rest @ Rest::Entries(_), _) | (_, rest @ Rest::Entries(_)) => rest,
            (Rest::Open, Rest::Open) => Rest::Open,
            _ => Rest::Closed,
        };
        first
    }

    /// Two shapes of a value further in. Their merge waits, since they may lead back here.
    fn later(&mut self, a: Node, b: Node) -> Node {
        match (&a.kind, &b.kind) {
            (Kind::Ref(first), Kind::Ref(second)) if first == second => a,
            (Kind::Any, _) if a.keywords.is_empty() => with(b, &a),
            (_, Kind::Any) if b.keywords.is_empty() => with(a, &b),
            _ => self.all(vec![a, b]),
        }
    }
}

fn with(mut node: Node, outer: &Node) -> Node {
    node.absorb(outer);
    node
}

/// Notes how the fields of `part` are flattened. A flattened map that stands `before` them has seen their keys.
fn mark_flattened(before: &Object, part: &mut Object, flat: Flat) {
    let follows_map = matches!(before.rest, Rest::Entries(_));
    for prop in part
        .props
        .iter_mut()
        .filter(|prop| prop.flat != Flat::Doubled)
    {
        prop.flat = if follows_map { Flat::Doubled } else { flat };
    }
}

/// Notes the keys that the fields `before` a flattened map leave for it to see as well.
fn mark_seen_by_map(before: &mut Object) {
    for prop in before
        .props
        .iter_mut()
        .filter(|prop| prop.flat == Flat::Left)
    {
        prop.flat = Flat::Doubled;
    }
    if let Rest::Entries(entry) = &mut before.rest {
        entry.0.flat = Some(Flat::Doubled);
    }
}

/// Keeps the keys of `other` from the probes of `part`.
fn hide(part: &mut Node, other: &Object) {
    for probe in &mut part.probes {
        probe
            .hidden
            .extend(other.props.iter().map(|prop| prop.name.clone()));
    }
}
