//! Random types, values, heap graphs and edits, with each migration checked against a model.
//!
//! The model holds values as trees and pointers as paths, so it knows nothing of layout. It writes
//! the C that builds its state, and after each edit the C that compares the program's with it.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;
use hotc::{Context, ErrorKind};

use crate::{NAME, call};

const SEEDS: u64 = 120;
const EDITS: usize = 4;
const STRUCTS: usize = 3;
/// The member through which each heap block leads to the next of its type. No edit removes it.
const CHAIN: usize = 0;

/// Each with its bits and whether it is signed. A float has none.
const NUMBERS: [(&str, u32, bool); 10] = [
    ("_Bool", 1, false),
    ("signed char", 8, true),
    ("unsigned char", 8, false),
    ("short", 16, true),
    ("unsigned short", 16, false),
    ("int", 32, true),
    ("long", 64, true),
    ("float", 0, true),
    ("double", 0, true),
    ("long double", 0, true),
];

#[derive(Clone, PartialEq)]
enum Type {
    Number(usize),
    BitField(u32, bool),
    Enum,
    Pointer(usize),
    /// It points to the last struct, which no other contains.
    VoidPointer,
    Struct(usize),
    Array(Box<Type>, usize),
}

#[derive(Clone)]
enum Value {
    Number(i64),
    /// The C expression for the object that it points to.
    Pointer(Option<String>),
    Struct(BTreeMap<usize, Value>),
    Array(Vec<Value>),
}

#[derive(Clone)]
struct Types {
    /// Each struct's tag, and its members with the numbers that name them.
    structs: Vec<(usize, Vec<(usize, Type)>)>,
    enumerators: Vec<usize>,
    names: usize,
}

#[derive(Clone)]
struct Object {
    /// The struct of a heap block.
    heap: Option<usize>,
    ty: Type,
    value: Value,
}

#[derive(Clone)]
struct Model {
    types: Types,
    objects: Vec<Object>,
}

impl Types {
    fn random(rng: &mut Rng) -> Self {
        let mut types = Self { structs: Vec::new(), enumerators: vec![1, 2, 3], names: 3 };
        for index in 0..STRUCTS {
            let mut members = vec![(CHAIN, Type::Pointer(index))];
            members.extend((0..rng.usize(1..6)).map(|_| (types.name(), Type::member(rng, index))));
            rng.shuffle(&mut members);
            let tag = types.name();
            types.structs.push((tag, members));
        }
        types
    }

    fn name(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    fn edit(&mut self, rng: &mut Rng) {
        let (index, name) = (rng.usize(..STRUCTS), self.name());
        let (tag, members) = &mut self.structs[index];
        let at = rng.usize(..members.len());
        match rng.usize(..8) {
            0 => *tag = name,
            1 => rng.shuffle(members),
            2 => self.enumerators.insert(rng.usize(..=self.enumerators.len()), name),
            3 if members[at].0 != CHAIN => _ = members.remove(at),
            4..7 if members[at].0 != CHAIN => members[at].1.edit(rng),
            _ => members.insert(at, (name, Type::member(rng, index))),
        }
    }

    fn declare(&self, ty: &Type, name: &str) -> String {
        match ty {
            Type::Number(number) => format!("{} {name}", NUMBERS[*number].0),
            Type::BitField(width, true) => format!("int {name} : {width}"),
            Type::BitField(width, false) => format!("unsigned {name} : {width}"),
            Type::Enum => format!("enum e {name}"),
            Type::Pointer(index) => format!("struct s{} *{name}", self.structs[*index].0),
            Type::VoidPointer => format!("void *{name}"),
            Type::Struct(index) => format!("struct s{} {name}", self.structs[*index].0),
            Type::Array(element, length) => self.declare(element, &format!("{name}[{length}]")),
        }
    }

    fn zero(&self, ty: &Type) -> Value {
        match ty {
            Type::Pointer(_) | Type::VoidPointer => Value::Pointer(None),
            Type::Struct(index) => Value::Struct(
                self.structs[*index].1.iter().map(|(name, ty)| (*name, self.zero(ty))).collect(),
            ),
            Type::Array(element, length) => Value::Array(vec![self.zero(element); *length]),
            _ => Value::Number(0),
        }
    }

    /// The rules of a reload. `self` has the new types.
    fn convert(&self, before: &Self, value: &Value, old: &Type, new: &Type) -> Value {
        match (value, old, new) {
            (&Value::Number(number), Type::Enum, Type::Enum) => {
                let name = usize::try_from(number).ok().and_then(|it| before.enumerators.get(it));
                let index = self.enumerators.iter().position(|it| Some(it) == name);
                Value::Number(index.map_or(number, |index| index as i64))
            }
            (&Value::Number(number), _, Type::Number(_) | Type::BitField(..) | Type::Enum) => {
                Value::Number(new.cast(number))
            }
            (Value::Pointer(_), _, Type::Pointer(_) | Type::VoidPointer) => value.clone(),
            (Value::Struct(values), _, &Type::Struct(index)) => {
                let convert = |(name, new): &(usize, Type)| {
                    let old = before.structs[index].1.iter().find(|member| member.0 == *name);
                    let kept = old.map(|(_, old)| self.convert(before, &values[name], old, new));
                    (*name, kept.unwrap_or_else(|| self.zero(new)))
                };
                Value::Struct(self.structs[index].1.iter().map(convert).collect())
            }
            (Value::Array(values), Type::Array(old, _), Type::Array(new, length)) => {
                let mut values: Vec<_> =
                    values.iter().map(|it| self.convert(before, it, old, new)).collect();
                values.resize(*length, self.zero(new));
                Value::Array(values)
            }
            _ => self.zero(new),
        }
    }

    /// Visits a value and all its parts, each with its C expression.
    fn visit(
        &self,
        path: &str,
        ty: &Type,
        value: &mut Value,
        visit: &mut impl FnMut(&str, &Type, &mut Value),
    ) {
        visit(path, ty, value);
        match (ty, value) {
            (Type::Struct(index), Value::Struct(values)) => {
                for (name, ty) in &self.structs[*index].1 {
                    self.visit(
                        &format!("{path}.f{name}"),
                        ty,
                        values.get_mut(name).unwrap(),
                        visit,
                    );
                }
            }
            (Type::Array(element, _), Value::Array(values)) => {
                for (index, value) in values.iter_mut().enumerate() {
                    self.visit(&format!("{path}[{index}]"), element, value, visit);
                }
            }
            _ => {}
        }
    }
}

impl Type {
    /// It can contain the structs below `owner`.
    fn member(rng: &mut Rng, owner: usize) -> Self {
        match rng.usize(..8) {
            0 => Self::BitField(rng.u32(2..20), rng.bool()),
            _ => Self::element(rng, owner),
        }
    }

    fn element(rng: &mut Rng, owner: usize) -> Self {
        match rng.usize(..10) {
            0 => Self::Enum,
            1 | 2 => Self::Pointer(rng.usize(..STRUCTS)),
            3 => Self::VoidPointer,
            4 if owner > 0 => Self::Struct(rng.usize(..owner)),
            5 | 6 => Self::Array(Box::new(Self::element(rng, owner)), rng.usize(1..4)),
            _ => Self::Number(rng.usize(..NUMBERS.len())),
        }
    }

    fn edit(&mut self, rng: &mut Rng) {
        match self {
            Self::Array(_, length) if rng.bool() => *length = rng.usize(1..5),
            Self::Array(element, _) => element.edit(rng),
            Self::BitField(width, _) if rng.bool() => *width = rng.u32(2..20),
            Self::Number(_) if rng.usize(..4) == 0 => *self = Self::Pointer(0),
            Self::Number(_) if rng.usize(..4) == 0 => *self = Self::Enum,
            _ => *self = Self::Number(rng.usize(..NUMBERS.len())),
        }
    }

    fn cast(&self, number: i64) -> i64 {
        let (bits, is_signed) = match *self {
            Self::Number(index) => (NUMBERS[index].1, NUMBERS[index].2),
            Self::BitField(bits, is_signed) => (bits, is_signed),
            _ => (32, false),
        };
        match (bits, is_signed) {
            _ if *self == Self::Number(7) => number as f32 as i64,
            (0, _) => number,
            (1, _) => (number != 0).into(),
            (_, true) => number << (64 - bits) >> (64 - bits),
            (_, false) => number & ((1 << bits) - 1),
        }
    }
}

impl Model {
    fn random(rng: &mut Rng) -> Self {
        let types = Types::random(rng);
        let object = |heap, ty: Type| Object { heap, value: types.zero(&ty), ty };
        let mut objects: Vec<_> =
            (0..3).map(|_| object(None, Type::element(rng, STRUCTS))).collect();
        for _ in 0..rng.usize(2..8) {
            let (index, count) = (rng.usize(..STRUCTS), rng.usize(1..4));
            objects.push(object(Some(index), Type::Array(Box::new(Type::Struct(index)), count)));
        }
        let mut model = Self { types, objects };
        let mut targets = vec![Vec::new(); STRUCTS];
        model.visit(|path, ty, _| {
            if let Type::Struct(index) = ty {
                targets[*index].push(path.to_owned());
            }
        });
        model.visit(|_, ty, value| match (ty, &value) {
            (Type::Enum, _) => *value = Value::Number(rng.i64(0..4)),
            (_, Value::Number(_)) => *value = Value::Number(ty.cast(rng.i64(-70_000..70_000))),
            (Type::Pointer(index), _) => {
                *value = Value::Pointer(rng.choice(&targets[*index]).cloned())
            }
            (Type::VoidPointer, _) => {
                *value = Value::Pointer(rng.choice(&targets[STRUCTS - 1]).cloned())
            }
            _ => {}
        });
        let mut last = [const { None }; STRUCTS];
        for (number, object) in model.objects.iter_mut().enumerate() {
            if let (Some(index), Value::Array(elements)) = (object.heap, &mut object.value)
                && let Value::Struct(members) = &mut elements[0]
            {
                members.insert(CHAIN, Value::Pointer(last[index].replace(format!("o{number}[0]"))));
            }
        }
        model
    }

    fn visit(&mut self, mut visit: impl FnMut(&str, &Type, &mut Value)) {
        for (number, Object { ty, value, .. }) in self.objects.iter_mut().enumerate() {
            self.types.visit(&format!("o{number}"), ty, value, &mut visit);
        }
    }

    /// The program after some edits, and whether all its pointers still have their targets.
    fn edited(&self, rng: &mut Rng) -> (Self, bool) {
        let mut new = self.clone();
        (0..rng.usize(1..4)).for_each(|_| new.types.edit(rng));
        for (object, old) in new.objects.iter_mut().zip(&self.objects) {
            if object.heap.is_none() && rng.usize(..4) == 0 {
                object.ty.edit(rng);
            }
            object.value = new.types.convert(&self.types, &old.value, &old.ty, &object.ty);
        }
        let (mut structs, mut targets) = (Vec::new(), Vec::new());
        new.visit(|path, ty, value| match (ty, value) {
            (Type::Struct(_), _) => structs.push(path.to_owned()),
            (_, Value::Pointer(target)) => targets.extend(target.clone()),
            _ => {}
        });
        let is_whole = targets.iter().all(|target| structs.contains(target));
        (new, is_whole)
    }

    /// With `setup`, which builds the state, and `check`, which returns the line of a difference.
    fn source(&mut self, with_values: bool) -> String {
        let Self { types, objects } = &*self;
        let enumerators: Vec<_> = types.enumerators.iter().map(|name| format!("E{name}")).collect();
        let mut text =
            format!("void *malloc(unsigned long);\nenum e {{ {} }};\n", enumerators.join(", "));
        for (index, (tag, members)) in types.structs.iter().enumerate() {
            let members =
                members.iter().map(|(name, ty)| types.declare(ty, &format!("f{name}")) + "; ");
            writeln!(text, "struct s{tag} {{ {}}} *last{index};", members.collect::<String>())
                .unwrap();
        }
        let (mut setup, mut check) = (String::new(), String::new());
        let mut next: Vec<_> = (0..STRUCTS).map(|index| format!("last{index}")).collect();
        for (number, object) in objects.iter().enumerate().rev() {
            let (name, Some(index), Type::Array(_, count)) =
                (format!("o{number}"), object.heap, &object.ty)
            else {
                writeln!(text, "{};", types.declare(&object.ty, &format!("o{number}"))).unwrap();
                continue;
            };
            let pointer = types.declare(&Type::Pointer(index), &name);
            writeln!(setup, "{pointer} = {} = malloc({count} * sizeof *{name});", next[index])
                .unwrap();
            writeln!(check, "{pointer} = {};", next[index]).unwrap();
            next[index] = format!("{name}->f{CHAIN}");
        }
        self.visit(|path, _, value| {
            let value = match value {
                Value::Number(number) => format!("{number}L"),
                Value::Pointer(target) => {
                    target.as_ref().map_or("0".to_owned(), |it| format!("&{it}"))
                }
                _ => return,
            };
            if with_values {
                writeln!(setup, "{path} = {value};").unwrap();
                writeln!(check, "if ({path} != {value}) return __LINE__;").unwrap();
            }
        });
        format!(
            "{text}int setup(void) {{\n{setup}return 0;\n}}\nint check(void) {{\n{check}return 0;\n}}\n"
        )
    }
}

#[test]
fn migrations_agree_with_the_model() {
    let (mut blocks, mut refusals) = (0, 0);
    for seed in 0..SEEDS {
        let (mut rng, mut context) = (Rng::with_seed(seed), Context::new());
        let mut model = Model::random(&mut rng);
        let mut running = model.source(true);
        context.compile_str(NAME, &running).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        call(&mut context, "setup");
        for _ in 0..EDITS {
            let (mut edited, is_whole) = model.edited(&mut rng);
            let (before, text) = (running.clone(), edited.source(is_whole));
            match context.reload_str(NAME, &text) {
                Ok(report) if is_whole => {
                    blocks += report.blocks_migrated;
                    (model, running) = (edited, text);
                }
                Err(error) if !is_whole && error.kind() == ErrorKind::Refused => refusals += 1,
                other => panic!("seed {seed}: {other:?}\nfrom\n{before}\nto\n{text}"),
            }
            assert_eq!(
                call(&mut context, "check"),
                0,
                "seed {seed}: from\n{before}\nto\n{running}"
            );
        }
    }
    assert!(
        blocks > 500 && refusals > 5,
        "{blocks} blocks and {refusals} refusals are too few to tell"
    );
}
