//! Readable names for kernels.
//!
//! A C++ or SYCL name is demangled, then loses its namespaces and parameters. An OpenMP target region is named by its
//! function and line. Any other name stays as it is. Distinct symbols never share a short name.

pub(crate) mod calls;
pub mod collectives;
mod demangle;
pub mod frames;
pub mod ranges;

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use demangle::demangle;

const MAX_SHORT_CHARS: usize = 96;

/// Templates that wrap a kernel's name to make a variant of it, and would hide that name in a narrow column.
const WRAPPERS: [(&str, &str); 3] = [
    ("__pf_kernel_wrapper<", "rounded"),
    ("RoundedRangeKernel<", "rounded"),
    ("disabled_sg_loadstore_wrapper_krn<", "unaligned"),
];
const SPELLINGS: [(&str, &str); 9] = [
    ("(anonymous namespace)::", ""),
    ("unsigned long long", "ulonglong"),
    ("unsigned long", "ulong"),
    ("unsigned int", "uint"),
    ("unsigned short", "ushort"),
    ("unsigned char", "uchar"),
    ("::operator()", ""),
    (" const", ""),
    (" >", ">"),
];

static IN_LAMBDA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\w+(?:::\{lambda#\d+\})+::(\w)").expect("the pattern is valid"));
/// The two numbers in front are the source file's device and inode, which differ between checkouts. The last is there
/// when a line has several regions: Intel's compiler puts a dot before it.
static TARGET_REGION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^__omp_offloading_[0-9a-f]+_[0-9a-f]+_([!-~]+)_l(\d{1,10})(?:[_.](\d{1,10}))?$")
        .expect("the pattern is valid")
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub short: String,
    /// With namespaces and parameters. `diff` matches kernels by it.
    pub full: String,
}

/// Hands out short names, first come, first served.
#[derive(Default)]
pub struct KernelNames {
    by_symbol: FxHashMap<String, Name>,
    taken: FxHashSet<String>,
}

impl KernelNames {
    pub fn of(&mut self, symbol: &str) -> &Name {
        self.by_symbol.entry(symbol.to_owned()).or_insert_with(|| {
            let (function, place) = target_region(symbol).unwrap_or((symbol, String::new()));
            let Name { mut short, full } = of_function(function);
            short += &place;
            while !self.taken.insert(short.clone()) {
                short += &tag(symbol);
            }
            Name { short, full: full + &place }
        })
    }
}

fn of_function(symbol: &str) -> Name {
    // Other profilers demangle before they write.
    let is_demangled = symbol.starts_with("void ") || symbol.contains("::") && symbol.contains('<');
    let demangled = demangle(symbol).or_else(|| is_demangled.then(|| symbol.to_owned()));
    let mut short = demangled.as_deref().map_or_else(|| symbol.to_owned(), shorten);
    // Plain names are cut only when so long that repeating them would swell the trace.
    let limit = if symbol.starts_with("_Z") || is_demangled { MAX_SHORT_CHARS } else { 1024 };
    if short.chars().count() > limit {
        short = format!("{}…{}", short.chars().take(MAX_SHORT_CHARS - 6).collect::<String>(), tag(symbol));
    }
    Name { short, full: demangled.unwrap_or_else(|| symbol.to_owned()) }
}

/// The symbol of the function that holds the region, and what to put after that function's name.
fn target_region(symbol: &str) -> Option<(&str, String)> {
    // Most programs need not pay for compiling the pattern.
    let parts = symbol.starts_with("__omp").then(|| TARGET_REGION.captures(symbol))??;
    let count = parts.get(3).map_or_else(String::new, |count| format!(".{}", count.as_str()));
    Some((parts.get(1)?.as_str(), format!(" [line {}{count}]", &parts[2])))
}

/// A mark that tells similar names apart. It is FNV-1a, so the same in every run and release.
pub fn tag(text: &str) -> String {
    let hash =
        text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("#{:04x}", (hash >> 16) ^ (hash & 0xffff))
}

fn shorten(full: &str) -> String {
    let respelled = SPELLINGS
        .iter()
        .fold(full.trim_start_matches("void ").to_owned(), |text, (long, short)| text.replace(long, short));
    let mut short = String::new();
    let (mut parentheses, mut chars) = (0_u32, respelled.chars().peekable());
    while let Some(next) = chars.next() {
        match next {
            '(' => parentheses += 1,
            ')' => parentheses = parentheses.saturating_sub(1),
            _ if parentheses > 0 => {}
            ':' if chars.next_if_eq(&':').is_some() => {
                let scope = short.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
                // A lambda has no name of its own: its function is all that tells what it is.
                if scope == short.len() || chars.peek() == Some(&'{') {
                    short += "::";
                } else {
                    short.truncate(scope);
                }
            }
            _ => short.push(next),
        }
    }
    // SYCL nests a kernel in a command group's lambda. Of the two, keep the one that tells which kernel it is.
    let short = short.replace("}::{lambda#1}", "}");
    // Most programs need not pay for compiling the pattern.
    let short =
        if short.contains("{lambda#") { IN_LAMBDA.replace_all(&short, "$1").into_owned() } else { short };
    match WRAPPERS
        .iter()
        .find_map(|(wrapper, mark)| Some((short.strip_prefix(wrapper)?.strip_suffix('>')?, mark)))
    {
        Some((inner, mark)) => format!("{} [{mark}]", last_argument(inner)),
        None if short.is_empty() => full.to_owned(),
        None => short,
    }
}

fn last_argument(arguments: &str) -> &str {
    let mut depth = 0;
    let comma = arguments.rfind(|c| {
        depth += i32::from(c == '>') - i32::from(c == '<');
        c == ',' && depth == 0
    });
    comma.map_or(arguments, |at| arguments[at + 1..].trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn short(symbol: &str) -> String {
        KernelNames::default().of(symbol).short.clone()
    }

    #[test]
    fn cpp_and_sycl_names_lose_what_does_not_tell_them_apart() {
        for (symbol, expected) in [
            ("_Z4axpyPffi", "axpy"),
            ("void at::native::fill<4, c10::Half>(int, c10::Half*)", "fill<4, Half>"),
            ("_ZN4blas12_GLOBAL__N_14gemmIfLi16EEEvPT_", "gemm<float, 16>"),
            ("_ZTSN2ns3krnImSt4plusIjEEE", "krn<ulong, plus<uint>>"),
            ("_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_EUlNS0_2idILi1EEEE_", "main::{lambda#1}"),
            ("_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE0_clES2_EUlNS0_2idILi1EEEE_", "main::{lambda#2}"),
            ("_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E9VectorAdd", "VectorAdd"),
            ("_ZTSN4sycl3_V16detail19__pf_kernel_wrapperIN2ns4fillIifEEEE", "fill<int, float> [rounded]"),
        ] {
            assert_eq!(short(symbol), expected);
        }
    }

    #[test]
    fn an_openmp_region_is_named_by_its_function_and_line_alone() {
        for (rest, short, full) in [
            ("10303_4e2ec6__Z4main_l21", "main [line 21]", "main [line 21]"),
            ("fe00_a1__ZN2ns1fEi_l8", "f [line 8]", "ns::f(int) [line 8]"),
            ("fe00_a1_MAIN___l8", "MAIN__ [line 8]", "MAIN__ [line 8]"),
            ("fe00_a1_add_l2_l8_1", "add_l2 [line 8.1]", "add_l2 [line 8.1]"),
            ("fe00_9a88d6__ZN2ns1fEi_l3.1", "f [line 3.1]", "ns::f(int) [line 3.1]"),
        ] {
            let name = KernelNames::default().of(&format!("__omp_offloading_{rest}")).clone();
            assert_eq!(name, Name { short: short.into(), full: full.into() });
        }
    }

    #[test]
    fn other_names_stay_as_they_are() {
        for name in ["f", "r_64_16n1", "_Zebra", "a::b(c)", "", "__omp_offloading_1_2_f"] {
            assert_eq!(short(name), name);
        }
    }

    #[test]
    fn distinct_symbols_get_distinct_names_and_keep_them() {
        let mut names = KernelNames::default();
        let shorts = ["_Z1fi", "_Z1ff", "f", "_Z1fi"].map(|symbol| names.of(symbol).short.clone());
        assert_eq!(
            shorts,
            ["f".to_owned(), format!("f{}", tag("_Z1ff")), format!("f{}", tag("f")), "f".to_owned()]
        );
        assert_eq!(names.of("_Z1ff").full, "f(float)");
    }
}
