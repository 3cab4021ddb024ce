//! Writes a C program that calls each intrinsic and prints a hash of what it returned and stored.

use std::fmt::Write;

/// An intrinsic as gcc declares it.
pub struct Prototype<'a> {
    pub name: &'a str,
    result: &'a str,
    /// The type and the name of each.
    parameters: Vec<(&'a str, &'a str)>,
}

/// Parts of the names of those that give no repeatable result, or need the kernel's rights.
const UNREPEATABLE: &[&str] =
    &["undefined", "rdtsc", "rdpmc", "eflags", "setcsr", "getcsr", "_MM_", "prefetch"];

/// The bits that an immediate may have, by part of the name. The first match counts.
#[rustfmt::skip]
const IMMEDIATE_MASKS: &[(&str, u8)] = &[
    ("256_extract_epi8", 31), ("256_extract_epi16", 15), ("256_extract_epi32", 7),
    ("256_extract_epi64", 3), ("256_insert_epi8", 31), ("256_insert_epi16", 15),
    ("256_insert_epi32", 7), ("256_insert_epi64", 3), ("extract_epi8", 15), ("extract_epi16", 7),
    ("extract_epi64", 1), ("insert_epi8", 15), ("insert_epi16", 7), ("insert_epi32", 3),
    ("insert_epi64", 1), ("insert_pi16", 3), ("extract_", 3), ("extract", 1), ("insertf", 1),
    ("inserti", 1), ("pextrw", 3), ("pinsrw", 3), ("round", 15), ("_cmp_", 31), ("rnds4", 3),
    ("256_blend_pd", 15), ("256_permute_pd", 15), ("256_shuffle_pd", 15), ("blend_pd", 3),
    ("permute_pd", 3), ("shuffle_pd", 3), ("mm_blend_ps", 15), ("mm_blend_epi32", 15),
    ("li_si128", 31), ("li_si256", 31), ("li_epi128", 31), ("alignr", 63),
];

impl<'a> Prototype<'a> {
    /// Reads `extern int _mm_name (__m128 __A, int __B)`.
    pub fn parse(declaration: &'a str) -> Option<Self> {
        let (head, parameters) = declaration.strip_prefix("extern ")?.split_once(" (")?;
        let (result, name) = head.rsplit_once(' ')?;
        let parameters = parameters.strip_suffix(')')?.split(", ").filter(|&text| text != "void");
        let parameters = parameters.map(|text| Some(text.split_at(text.rfind([' ', '*'])? + 1)));
        let prototype = Self { name, result, parameters: parameters.collect::<Option<_>>()? };
        (!prototype.is_any_of(UNREPEATABLE)).then_some(prototype)
    }

    fn is_any_of(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.name.contains(part))
    }

    /// The constants to try as the last argument.
    fn immediates(&self) -> Vec<i32> {
        if self.is_any_of(&["gather"]) {
            return vec![1, 2, 4, 8];
        }
        if self.is_shift() {
            return vec![0, 3, 17, 64, 257];
        }
        let mask = IMMEDIATE_MASKS.iter().find(|(part, _)| self.name.contains(part));
        let mask = mask.map_or(0xFF, |&(_, mask)| mask);
        let mut values = [0, 1, 0x1B, 0x4C, 0x76, 0xFF].map(|value| (value & mask).into()).to_vec();
        values.sort_unstable();
        values.dedup();
        values
    }

    /// Whether the last argument is a count that may or may not be a constant.
    fn is_shift(&self) -> bool {
        self.is_any_of(&["lli_", "rli_", "rai_", "__ro"]) && !self.has_immediate()
    }

    fn has_immediate(&self) -> bool {
        self.parameters.last().is_some_and(|(ty, _)| ty.ends_with("const int "))
    }

    /// The expression for the argument at `position`.
    fn argument(&self, position: usize) -> String {
        let (ty, name) = self.parameters[position];
        let ty = ty.trim_start_matches("const ").trim_end();
        let input = position % 4;
        let source = match ty {
            _ if ty.ends_with('*') => return format!("({ty})&memory[{}]", 6 + input),
            _ if name == "__index" && self.is_any_of(&["i32gather"]) => "&indices32".to_owned(),
            _ if name == "__index" => "&indices64".to_owned(),
            "float" => format!("&floats[{input}].floats[{}]", position / 4),
            "__m128" | "__m256" => format!("&floats[{input}]"),
            "double" | "__m128d" | "__m256d" => format!("&doubles[{input}]"),
            "char" | "short int" | "int" => format!("&bits[{input}].ints[{}]", position / 4),
            _ => format!("&bits[{input}]"),
        };
        // A scan of zero has no defined result.
        let nonzero = if self.is_any_of(&["__bsf", "__bsr"]) { " | 1 << 20" } else { "" };
        format!("*({ty} *){source}{nonzero}")
    }

    fn write_call(&self, out: &mut String, arguments: &[String]) {
        let call = format!("{}({})", self.name, arguments.join(", "));
        // A cast to a longer vector defines only the low half.
        let is_widening = self.is_any_of(&["castps128", "castpd128", "castsi128_si256"]);
        let size = if is_widening { "16" } else { "sizeof r" };
        match self.result {
            "void" => writeln!(out, "  {call};"),
            result => writeln!(out, "  {{ {result} r = {call}; record(&r, {size}); }}"),
        }
        .unwrap();
    }

    /// Calls it with temporaries, whose registers are free for the result, and then with
    /// variables, which must come through unchanged.
    fn write_function(&self, out: &mut String) {
        let count = self.parameters.len() - usize::from(self.has_immediate());
        let loads: Vec<_> = (0..count).map(|position| self.argument(position)).collect();
        let mut variables: Vec<_> = (0..count).map(|position| format!("a{position}")).collect();
        writeln!(out, "static void call{}(void) {{", self.name).unwrap();

        if self.has_immediate() || self.is_shift() {
            for immediate in self.immediates() {
                let others = &loads[..self.parameters.len() - 1];
                self.write_call(out, &[others, &[immediate.to_string()]].concat());
            }
        }
        if !self.has_immediate() {
            self.write_call(out, &loads);
        }

        for (variable, load) in variables.iter().zip(&loads) {
            writeln!(out, "  __auto_type {variable} = {load};").unwrap();
        }
        if self.has_immediate() {
            variables.push(self.immediates()[1].to_string());
        }
        self.write_call(out, &variables);
        for (variable, load) in
            variables.iter().zip(&loads).filter(|(_, load)| load.starts_with('*'))
        {
            writeln!(out, "  {{ __typeof__({load}) r = {variable}; record(&r, sizeof r); }}")
                .unwrap();
        }
        out.push_str("}\n");
    }
}

/// A program whose `main` writes a line for each intrinsic to the file that its argument names.
pub fn write(prototypes: &[Prototype]) -> String {
    let mut out = include_str!("harness.h").to_owned();
    prototypes.iter().for_each(|prototype| prototype.write_function(&mut out));
    out.push_str("int main(int argc, char **argv) {\n  FILE *out = fopen(argv[1], \"w\");\n");
    for prototype in prototypes {
        let name = prototype.name;
        // gcc 12 departs from Intel's definition of these for a NaN, or of its sign.
        let with_nan = u8::from(!prototype.is_any_of(&["comieq", "comineq", "comil", "fmsubadd"]));
        let uses_memory = u8::from(prototype.parameters.iter().any(|(ty, _)| ty.ends_with('*')));
        writeln!(out, "  run(out, \"{name}\", call{name}, {with_nan}, {uses_memory});").unwrap();
    }
    out + "  return fclose(out);\n}\n"
}
