//! Random C types, and the C functions that fill, compare and measure them.

use fastrand::Rng;

pub struct Type {
    /// The name of its typedef.
    pub name: String,
    pub kind: Kind,
    declaration: String,
    leaves: Vec<Leaf>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Bool,
    /// With its width in bits.
    Integer(u32),
    Float,
    Double,
    /// Each part has six bytes of padding.
    LongDouble,
    /// Any other scalar, all of whose bytes count.
    Plain,
    Vector,
    Record,
}

/// A scalar somewhere in a type.
struct Leaf {
    /// What follows the name of an object to reach it, such as `.m1[2].m0`.
    path: String,
    kind: Kind,
    is_bit_field: bool,
}

/// The shapes that conventions treat specially, and that compilers get wrong.
#[derive(Clone, Copy)]
enum Theme {
    Empty,
    OneByte,
    LoneLongDouble,
    LoneScalar,
    MixedPair,
    Floats,
    Packed,
    BitFields,
    Vectors,
    Union,
    OverAligned,
    Nested,
}

const THEMES: [Theme; 12] = {
    use Theme::*;
    [
        Empty,
        OneByte,
        LoneLongDouble,
        LoneScalar,
        MixedPair,
        Floats,
        Packed,
        BitFields,
        Vectors,
        Union,
        OverAligned,
        Nested,
    ]
};

const SCALARS: &[(&str, &str, Kind)] = &[
    ("b", "_Bool", Kind::Bool),
    ("i8", "signed char", Kind::Integer(8)),
    ("u8", "unsigned char", Kind::Integer(8)),
    ("i16", "short", Kind::Integer(16)),
    ("u16", "unsigned short", Kind::Integer(16)),
    ("i32", "int", Kind::Integer(32)),
    ("u32", "unsigned", Kind::Integer(32)),
    ("i64", "long", Kind::Integer(64)),
    ("u64", "unsigned long long", Kind::Integer(64)),
    ("i128", "__int128", Kind::Integer(128)),
    ("ptr", "void *", Kind::Plain),
    ("f32", "float", Kind::Float),
    ("f64", "double", Kind::Double),
    ("f80", "long double", Kind::LongDouble),
    ("f128", "_Float128", Kind::Plain),
    ("c32", "_Complex float", Kind::Plain),
    ("c64", "_Complex double", Kind::Plain),
    ("c80", "_Complex long double", Kind::LongDouble),
    ("i16x4", "short __attribute__((vector_size(8)))", Kind::Vector),
    ("f32x2", "float __attribute__((vector_size(8)))", Kind::Vector),
    ("i32x4", "int __attribute__((vector_size(16)))", Kind::Vector),
    ("f64x2", "double __attribute__((vector_size(16)))", Kind::Vector),
    ("f32x8", "float __attribute__((vector_size(32)))", Kind::Vector),
    ("i64x4", "long __attribute__((vector_size(32)))", Kind::Vector),
];

/// Keeps nesting from multiplying the size of the generated file.
const MOST_LEAVES_IN_A_MEMBER: usize = 6;

/// Every scalar type, then `records` structs and unions, which take the themes in turn.
pub fn generate(rng: &mut Rng, records: usize) -> Vec<Type> {
    let scalar = |&(name, spelling, kind): &(&str, &str, Kind)| Type {
        name: name.to_owned(),
        kind,
        declaration: format!("typedef {spelling} {name};"),
        leaves: vec![Leaf { path: String::new(), kind, is_bit_field: false }],
    };
    let mut types: Vec<_> = SCALARS.iter().map(scalar).collect();
    for (index, &theme) in THEMES.iter().cycle().take(records).enumerate() {
        let members =
            Members { rng, types: &types, text: String::new(), count: 0, leaves: Vec::new() };
        types.push(members.into_record(format!("R{index}"), theme));
    }
    types
}

/// A random one of the types that are `wanted`.
pub fn choose<'a>(rng: &mut Rng, types: &'a [Type], wanted: impl Fn(&Type) -> bool) -> &'a Type {
    let candidates: Vec<_> = types.iter().filter(|ty| wanted(ty)).collect();
    candidates[rng.usize(..candidates.len())]
}

impl Type {
    /// The typedef, with `fill_T`, which makes a value from a seed, and `same_T`.
    pub fn definition(&self) -> String {
        let Self { name, declaration, leaves, .. } = self;
        let bools = leaves.iter().filter(|leaf| leaf.kind == Kind::Bool && !leaf.is_bit_field);
        let bools: String = bools.map(|leaf| format!(" MAKE_BOOL((*x){});", leaf.path)).collect();
        let comparison = |leaf: &Leaf| {
            let same = match leaf.kind {
                _ if leaf.is_bit_field => "SAME_VALUE",
                Kind::LongDouble => "SAME_X87",
                _ => "SAME_BYTES",
            };
            format!(" && {same}((*x){0}, (*y){0})", leaf.path)
        };
        let comparisons: String = leaves.iter().map(comparison).collect();
        format!(
            "{declaration}\n\
             static void fill_{name}({name} *x, int seed) {{ scramble(x, sizeof *x, seed);{bools} }}\n\
             static int same_{name}({name} *x, {name} *y) {{ return 1{comparisons}; }}\n\n"
        )
    }

    /// Statements that measure the layout.
    pub fn facts(&self) -> String {
        let name = &self.name;
        let mut text = format!("    FACT(sizeof({name}));\n    FACT(__alignof__({name}));\n");
        for leaf in &self.leaves {
            let Some(member) = leaf.path.strip_prefix('.') else { continue };
            text += &match leaf.is_bit_field {
                true => format!("    BIT_FIELD_FACTS({name}, {member});\n"),
                false => format!("    FACT(offsetof({name}, {member}));\n"),
            };
        }
        text
    }

    fn is_one_of(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }

    fn fits_in_a_register(&self) -> bool {
        matches!(self.kind, Kind::Bool | Kind::Integer(..=64) | Kind::Float | Kind::Double)
    }
}

/// The body of a struct or union in the making.
struct Members<'a> {
    rng: &'a mut Rng,
    types: &'a [Type],
    text: String,
    count: usize,
    leaves: Vec<Leaf>,
}

impl Members<'_> {
    fn into_record(mut self, name: String, theme: Theme) -> Type {
        let (mut keyword, mut attribute, mut pack) = ("struct", String::new(), None);
        match theme {
            Theme::Empty => {}
            Theme::OneByte => self.add(|ty| ty.is_one_of(&["b", "i8", "u8"]), None),
            Theme::LoneLongDouble => self.add(|ty| ty.kind == Kind::LongDouble, None),
            Theme::LoneScalar => self.add(|ty| ty.kind != Kind::Record, None),
            Theme::MixedPair => {
                let float_first = self.rng.bool();
                for is_float in [float_first, !float_first] {
                    self.add(
                        |ty| ty.fits_in_a_register() && ty.is_one_of(&["f32", "f64"]) == is_float,
                        None,
                    );
                }
            }
            Theme::Floats => self.several(3, |members| {
                members.add_maybe_array(|ty| ty.is_one_of(&["f32", "f64", "c32"]))
            }),
            Theme::Packed => {
                self.several(4, Self::add_any);
                match self.rng.u32(..5) {
                    power @ 0..3 => pack = Some(1 << power),
                    _ => attribute = "__attribute__((packed)) ".into(),
                }
            }
            Theme::BitFields => self.several(6, |members| match members.rng.u32(..4) {
                0 => members.add(Type::fits_in_a_register, None),
                _ => members.add_bit_field(),
            }),
            Theme::Vectors => {
                self.several(2, |members| members.add(|ty| ty.kind == Kind::Vector, None))
            }
            Theme::Union => {
                keyword = "union";
                self.add_any();
                self.several(2, Self::add_any);
            }
            Theme::OverAligned => {
                self.several(2, Self::add_any);
                let aligned = format!("__attribute__((aligned({}))) ", 8 << self.rng.u32(..4));
                if self.rng.bool() {
                    attribute = aligned;
                } else {
                    self.text += &aligned;
                    self.add(Type::fits_in_a_register, None);
                }
            }
            Theme::Nested => {
                self.several(2, |members| members.add_maybe_array(|ty| ty.kind == Kind::Record));
                self.several(2, Self::add_any);
            }
        }
        let mut declaration = format!("typedef {keyword} {attribute}{{ {}}} {name};", self.text);
        if let Some(bytes) = pack {
            declaration = format!("#pragma pack(push, {bytes})\n{declaration}\n#pragma pack(pop)");
        }
        Type { name, kind: Kind::Record, declaration, leaves: self.leaves }
    }

    fn several(&mut self, most: usize, add: impl Fn(&mut Self)) {
        for _ in 0..self.rng.usize(1..=most) {
            add(self);
        }
    }

    /// Small members are the likeliest, because only small records travel in registers.
    fn add_any(&mut self) {
        match self.rng.u32(..8) {
            0 => self.add_bit_field(),
            1 => self.add_maybe_array(|ty| ty.kind == Kind::Record),
            2 | 3 => self.add(|ty| ty.kind != Kind::Record, None),
            _ => self.add_maybe_array(Type::fits_in_a_register),
        }
    }

    fn add_maybe_array(&mut self, wanted: impl Fn(&Type) -> bool) {
        let length = (self.rng.u32(..4) == 0).then(|| self.rng.usize(1..=3));
        self.add(wanted, length);
    }

    fn add(&mut self, wanted: impl Fn(&Type) -> bool, array_length: Option<usize>) {
        let fits =
            |ty: &Type| ty.leaves.len() * array_length.unwrap_or(1) <= MOST_LEAVES_IN_A_MEMBER;
        let ty = choose(self.rng, self.types, |ty| wanted(ty) && fits(ty));
        let name = self.next_name();
        let subscript = |index| array_length.map_or(String::new(), |_| format!("[{index}]"));
        let length = array_length.unwrap_or(1);
        self.text += &format!("{} {name}{}; ", ty.name, subscript(length));
        for index in 0..length {
            let path = |leaf: &Leaf| format!(".{name}{}{}", subscript(index), leaf.path);
            self.leaves.extend(ty.leaves.iter().map(|leaf| Leaf { path: path(leaf), ..*leaf }));
        }
    }

    fn add_bit_field(&mut self) {
        let ty =
            choose(self.rng, self.types, |ty| matches!(ty.kind, Kind::Bool | Kind::Integer(_)));
        let bits = if let Kind::Integer(bits) = ty.kind { bits } else { 1 };
        let widest = if self.rng.bool() { bits } else { bits.min(9) };
        let width = self.rng.u32(1..=widest);
        let declarator = match self.rng.u32(..8) {
            0 => ": 0".to_owned(),
            1 => format!(": {width}"),
            _ => {
                let name = self.next_name();
                self.leaves.push(Leaf {
                    path: format!(".{name}"),
                    kind: ty.kind,
                    is_bit_field: true,
                });
                format!("{name} : {width}")
            }
        };
        self.text += &format!("{} {declarator}; ", ty.name);
        // ISO C leaves a record of nothing but unnamed bit-fields undefined.
        if self.leaves.is_empty() {
            self.add_bit_field();
        }
    }

    fn next_name(&mut self) -> String {
        self.count += 1;
        format!("m{}", self.count)
    }
}
