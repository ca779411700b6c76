//! Puts a guard before each operation of a rule that could wrap. The guards are in contract-core's
//! `check::domain::arithmetic`, and report to `__overflow`.
//!
//! Each operation is still there as the user wrote it, so it means and infers what it did.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{
    BinOp, Expr, ExprBinary, ExprCast, ExprMethodCall, ExprPath, Macro, Pat, Token, Type, UnOp,
    parse_quote,
};

use super::tokens::at;
use super::types::is_integer;

/// Rewrites the expressions of one rule.
pub(super) struct Guards {
    is_generic: bool,
    count: usize,
}

impl Guards {
    pub(super) fn new(is_generic: bool) -> Self {
        Self {
            is_generic,
            count: 0,
        }
    }

    /// Returns `expr` with its guards.
    pub(super) fn guarded(&mut self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        self.visit_expr_mut(&mut expr);
        expr
    }

    /// Whether any guard was written.
    pub(super) fn are_used(&self) -> bool {
        self.count > 0
    }

    /// Writes the guarded form of `expr`, whose parts have their guards already.
    fn guard(&self, expr: &Expr) -> Option<TokenStream> {
        match expr {
            _ if is_literal(expr) => None,
            Expr::Binary(binary) => self.binary(binary),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                let (minus, operand) = (&unary.op, &unary.expr);
                let value = Ident::new("__left", at(operand));
                let result =
                    self.unless_overflow("Neg", [&quote!(&#value); 2], quote!(#minus #value));
                Some(quote!(match (#operand) { #value => #result }))
            }
            Expr::Cast(cast) => guarded_cast(cast),
            Expr::MethodCall(call) => match (call.method.to_string().as_str(), call.args.len()) {
                ("abs", 0) => Some(self.method("Abs", call)),
                ("pow", 1) => Some(self.method("Pow", call)),
                ("sum", 0) => guarded_total("Add", call),
                ("product", 0) => guarded_total("Mul", call),
                _ => None,
            },
            _ => None,
        }
    }

    fn binary(&self, binary: &ExprBinary) -> Option<TokenStream> {
        let ExprBinary {
            left, op, right, ..
        } = binary;
        let (name, assigns) = operation(op)?;
        let (a, b) = (
            Ident::new("__left", at(left)),
            Ident::new("__right", at(right)),
        );
        if assigns {
            let operands = [&quote!(&*#a), &quote!(&#b)];
            let result = self.unless_overflow(name, operands, quote!(*#a #op #b));
            return Some(quote!(match (#right, &mut (#left)) { (#b, #a) => #result }));
        }
        let result = self.unless_overflow(name, [&quote!(&#a), &quote!(&#b)], quote!(#a #op #b));
        Some(quote!(match (#left, #right) { (#a, #b) => #result }))
    }

    /// Guards `abs` or `pow`. Another type's method of that name may take `self` or `&self`, so the
    /// receiver is moved only if it is a temporary.
    fn method(&self, name: &str, call: &ExprMethodCall) -> TokenStream {
        let receiver = &call.receiver;
        let (bound, place) = match unwrapped(receiver) {
            Expr::Path(_) => (quote!(()), quote!(#receiver)),
            _ if is_projection(receiver) => (quote!(&(#receiver)), quote!((*__left))),
            _ => (quote!(#receiver), quote!(__left)),
        };
        let left = quote!(__a::Receiver(&#place).operand());
        let (argument, right, passed) = match call.args.first() {
            Some(argument) => (quote!(#argument), quote!(&__right), quote!(__right)),
            None => (quote!(()), left.clone(), TokenStream::new()),
        };
        let (method, turbofish) = (&call.method, &call.turbofish);
        let call = quote!(#place.#method #turbofish(#passed));
        let result = self.unless_overflow(name, [&left, &right], call);
        quote!(match (#bound, #argument) { (mut __left, __right) => #result })
    }

    fn unless_overflow(
        &self,
        name: &str,
        [left, right]: [&TokenStream; 2],
        operation: TokenStream,
    ) -> TokenStream {
        let (op, is_generic) = (op(name), self.is_generic);
        quote! {
            match __a::Operands::<_, _, #is_generic>(#left, #right).instead(#op, __overflow) {
                ::core::option::Option::None => #operation,
                ::core::option::Option::Some(__zero) => __zero,
            }
        }
    }

    /// Guards the arguments of a macro, if they are a list of expressions or those of `matches!`.
    fn macro_arguments(&mut self, call: &Macro) -> syn::Result<TokenStream> {
        if call
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident == "matches")
        {
            return call.parse_body_with(|input: ParseStream<'_>| self.matches_arguments(input));
        }
        let parser = Punctuated::<Expr, Token![,]>::parse_terminated;
        let mut arguments = parser.parse2(call.tokens.clone())?;
        for argument in &mut arguments {
            self.visit_expr_mut(argument);
        }
        Ok(arguments.into_token_stream())
    }

    fn matches_arguments(&mut self, input: ParseStream<'_>) -> syn::Result<TokenStream> {
        let value = self.guarded(&input.parse()?);
        input.parse::<Token![,]>()?;
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let condition = match input.parse::<Option<Token![if]>>()? {
            Some(_) => Some(self.guarded(&input.parse()?)),
            None => None,
        };
        input.parse::<Option<Token![,]>>()?;
        let condition = condition.iter();
        Ok(quote!(#value, #pattern #(if #condition)*))
    }
}

impl VisitMut for Guards {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Path(path) = expr
            && let Some(closure) = as_closure(path)
        {
            *expr = closure;
        }
        let before = self.count;
        match expr {
            // The compiler works out a constant, and refuses one that overflows.
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        // The zero that stands in for a result could keep a loop from ending.
        if let Expr::While(repeated) = expr
            && self.count > before
        {
            let stop = parse_quote!(if __overflow.happened() {
                break;
            });
            repeated.body.stmts.insert(0, stop);
        }
        if let Some(guarded) = self.guard(expr) {
            self.count += 1;
            // An error about the result's type then points at the user's code.
            let span = at(expr);
            let guarded = guarded.into_iter().map(|mut token| {
                token.set_span(span);
                token
            });
            *expr = Expr::Verbatim(quote_spanned!(span=> (#(#guarded)*)));
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let before = self.count;
        if let Ok(arguments) = self.macro_arguments(call)
            && self.count > before
        {
            call.tokens = arguments;
        }
    }

    // These hold only constants, or code that cannot see `__overflow`.
    fn visit_type_mut(&mut self, _: &mut Type) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_angle_bracketed_generic_arguments_mut(
        &mut self,
        _: &mut syn::AngleBracketedGenericArguments,
    ) {
    }
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

fn guarded_cast(cast: &ExprCast) -> Option<TokenStream> {
    let ExprCast { expr, ty, .. } = cast;
    // A literal takes its type from the cast, and a pointer is no number.
    if is_literal(expr) || !matches!(**ty, Type::Path(_) | Type::Infer(_) | Type::Group(_)) {
        return None;
    }
    let value = Ident::new("__left", at(expr));
    Some(quote!(match (#expr) {
        #value => __a::Cast(&#value).guard().pass(#value as #ty, __overflow)
    }))
}

/// A field cannot be moved into the guard. Nor could `Iterator::sum` move it, so its method is
/// another.
fn guarded_total(name: &str, call: &ExprMethodCall) -> Option<TokenStream> {
    let (receiver, method, turbofish) = (&call.receiver, &call.method, &call.turbofish);
    let op = op(name);
    (!is_projection(receiver)).then(|| {
        quote!(match (#receiver) {
            __left => __a::Items(&__left).kind().wrap(__left, #op, __overflow).#method #turbofish()
        })
    })
}

/// Writes `i32::abs` or `u64::pow` as a closure that calls the method, which then gets its guard.
fn as_closure(path: &ExprPath) -> Option<Expr> {
    let mut names = path.path.segments.iter().rev().map(|each| &each.ident);
    let (method, ty) = (names.next()?, names.next()?);
    match method.to_string().as_str() {
        _ if !is_integer(&ty.to_string()) => None,
        "abs" => Some(parse_quote!((|__base: #ty| __base.abs()))),
        "pow" => Some(parse_quote!((|__base: #ty, __power: u32| __base.pow(__power)))),
        _ => None,
    }
}

fn op(name: &str) -> TokenStream {
    let name = Ident::new(name, Span::call_site());
    quote!(__a::Op::#name)
}

/// Returns the name of an operator that can overflow, and whether it assigns.
fn operation(op: &BinOp) -> Option<(&'static str, bool)> {
    Some(match op {
        BinOp::Add(_) => ("Add", false),
        BinOp::Sub(_) => ("Sub", false),
        BinOp::Mul(_) => ("Mul", false),
        BinOp::Div(_) => ("Div", false),
        BinOp::Rem(_) => ("Rem", false),
        BinOp::Shl(_) => ("Shl", false),
        BinOp::Shr(_) => ("Shr", false),
        BinOp::AddAssign(_) => ("Add", true),
        BinOp::SubAssign(_) => ("Sub", true),
        BinOp::MulAssign(_) => ("Mul", true),
        BinOp::DivAssign(_) => ("Div", true),
        BinOp::RemAssign(_) => ("Rem", true),
        BinOp::ShlAssign(_) => ("Shl", true),
        BinOp::ShrAssign(_) => ("Shr", true),
        _ => return None,
    })
}

/// Whether `expr` is made of literals alone, so that no reply has a say in it.
fn is_literal(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => is_literal(&unary.expr),
        Expr::Binary(binary) => is_literal(&binary.left) && is_literal(&binary.right),
        _ => false,
    }
}

/// Whether `expr` is a part of another value: a field, an item or what a pointer leads to.
fn is_projection(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

fn unwrapped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => unwrapped(&inner.expr),
        Expr::Group(inner) => unwrapped(&inner.expr),
        _ => expr,
    }
}
