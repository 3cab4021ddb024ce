//! Random signatures, each with a C function that has it and one that calls it.

use fastrand::Rng;

use super::types::{Kind, Type, choose};

pub struct Signature<'a> {
    result: Option<&'a Type>,
    arguments: Vec<&'a Type>,
    /// The other arguments go through `...`.
    named: usize,
    is_variadic: bool,
}

/// The seed of a result's value. An argument's is its place, counted from 1.
const RESULT_SEED: usize = 0;

impl<'a> Signature<'a> {
    pub fn random(rng: &mut Rng, types: &'a [Type]) -> Self {
        let mut arguments = Vec::new();
        // Plain arguments use up all or nearly all of the 6 integer and 8 vector registers.
        for (kind, counts) in [(Kind::Integer(64), 3..=7), (Kind::Double, 6..=9)] {
            if rng.u32(..3) == 0 {
                arguments.extend(
                    (0..rng.usize(counts)).map(|_| choose(rng, types, |ty| ty.kind == kind)),
                );
            }
        }
        rng.shuffle(&mut arguments);
        arguments.extend((0..rng.usize(1..=6)).map(|_| choose(rng, types, |_| true)));
        let result = (rng.u32(..10) > 0).then(|| choose(rng, types, |_| true));
        let is_variadic = rng.u32(..5) < 2;
        let named = if is_variadic { rng.usize(1..=arguments.len()) } else { arguments.len() };
        Self { result, arguments, named, is_variadic }
    }

    /// What `CALL(index)` of `side.h` refers to.
    pub fn functions(&self, index: usize) -> String {
        let unnamed: String =
            self.arguments[self.named..].iter().map(|ty| format!(" {}", ty.name)).collect();
        let description =
            format!("static const char text_{index}[] = \"{}{unnamed}\";\n", self.prototype("f"));
        description + &self.callee(index) + &self.caller(index) + "\n"
    }

    fn prototype(&self, name: &str) -> String {
        let named =
            self.places().take(self.named).map(|(place, ty)| format!("{} a{place}", ty.name));
        let parameters: Vec<_> = named.chain(self.is_variadic.then(|| "...".into())).collect();
        format!("{} {name}({})", self.result.map_or("void", |ty| &ty.name), parameters.join(", "))
    }

    fn places(&self) -> impl Iterator<Item = (usize, &'a Type)> {
        (1..).zip(self.arguments.iter().copied())
    }

    fn callee(&self, index: usize) -> String {
        let mut lines = Vec::new();
        if self.is_variadic {
            lines.push(format!("va_list rest; va_start(rest, a{});", self.named));
        }
        for (place, ty) in self.places() {
            if place > self.named {
                lines.push(format!("{} a{place} = va_arg(rest, {});", ty.name, promoted(ty)));
            }
            lines.push(expect(ty, &format!("a{place}"), place));
        }
        if self.is_variadic {
            lines.push("va_end(rest);".into());
        }
        if let Some(ty) = self.result {
            lines.push(format!("MAKE({}, result, {RESULT_SEED}); return result;", ty.name));
        }
        function(&self.prototype(&format!("callee_{index}")), &lines)
    }

    fn caller(&self, index: usize) -> String {
        let make = |(place, ty): (usize, &Type)| format!("MAKE({}, a{place}, {place});", ty.name);
        let mut lines: Vec<_> = self.places().map(make).collect();
        let arguments: Vec<_> = self.places().map(|(place, _)| format!("a{place}")).collect();
        let call = format!("((__typeof__(&callee_{index}))callee)({})", arguments.join(", "));
        lines.push(match self.result {
            Some(ty) => {
                format!("{} result = {call}; {}", ty.name, expect(ty, "result", RESULT_SEED))
            }
            None => format!("{call};"),
        });
        function(&format!("void caller_{index}(Function callee)"), &lines)
    }
}

fn function(prototype: &str, lines: &[String]) -> String {
    format!("static {prototype} {{\n    {}\n}}\n", lines.join("\n    "))
}

/// Integers are compared by value, which also shows whether they were extended.
fn expect(ty: &Type, value: &str, seed: usize) -> String {
    let by = if matches!(ty.kind, Kind::Bool | Kind::Integer(_)) { "VALUE" } else { "OBJECT" };
    format!("EXPECT_{by}({}, {value}, {seed});", ty.name)
}

fn promoted(ty: &Type) -> &str {
    match ty.kind {
        Kind::Bool | Kind::Integer(..32) => "int",
        Kind::Float => "double",
        _ => &ty.name,
    }
}
