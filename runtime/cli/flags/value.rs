//! The kinds of value that a `-XX:` flag can hold, spelt as `java` takes and prints them.

use tenure_alloc::Bytes;

/// A type that a `-XX:` flag can have.
pub trait Value: Sized {
    /// The type's name in `-XX:+PrintFlagsFinal` and in range errors.
    const TYPE: &'static str;
    /// What stands for a value in the help. A switch, which is set by `+` or `-`, has nothing.
    const PLACEHOLDER: Option<&'static str>;

    /// Reads the text after `=`, or the sign of a switch.
    fn parse(text: &str) -> Option<Self>;

    /// The value as `-XX:+PrintFlagsFinal` prints it.
    fn exact(&self) -> String;

    /// Takes the value of a later flag.
    fn assign(&mut self, later: Self) {
        *self = later;
    }

    /// The value as a person would write it.
    fn short(&self) -> String {
        self.exact()
    }
}

const UNITS: [(char, u32); 4] = [('t', 40), ('g', 30), ('m', 20), ('k', 10)];

/// A decimal or `0x` integer, with at most one of k, m, g and t after it in either case.
fn scaled_integer(text: &str) -> Option<usize> {
    let text = text.to_ascii_lowercase();
    let unit = UNITS.iter().find_map(|&(unit, shift)| Some((text.strip_suffix(unit)?, shift)));
    let (number, shift) = unit.unwrap_or((&text, 0));
    let (digits, radix) = number.strip_prefix("0x").map_or((number, 10), |digits| (digits, 16));
    if digits.starts_with('+') {
        return None;
    }
    usize::from_str_radix(digits, radix).ok()?.checked_mul(1 << shift)
}

impl Value for bool {
    const TYPE: &'static str = "bool";
    const PLACEHOLDER: Option<&'static str> = None;

    fn parse(sign: &str) -> Option<Self> {
        Some(sign == "+")
    }

    fn exact(&self) -> String {
        self.to_string()
    }

    fn short(&self) -> String {
        if *self { "on" } else { "off" }.into()
    }
}

impl Value for usize {
    const TYPE: &'static str = "uintx";
    const PLACEHOLDER: Option<&'static str> = Some("n");

    fn parse(text: &str) -> Option<Self> {
        scaled_integer(text)
    }

    fn exact(&self) -> String {
        self.to_string()
    }
}

impl Value for isize {
    const TYPE: &'static str = "intx";
    const PLACEHOLDER: Option<&'static str> = Some("n");

    fn parse(text: &str) -> Option<Self> {
        let (magnitude, sign) = text.strip_prefix('-').map_or((text, 1), |magnitude| (magnitude, -1));
        Some(isize::try_from(scaled_integer(magnitude)?).ok()? * sign)
    }

    fn exact(&self) -> String {
        self.to_string()
    }
}

impl Value for f64 {
    const TYPE: &'static str = "double";
    const PLACEHOLDER: Option<&'static str> = Some("percent");

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &f64| number.is_finite())
    }

    fn exact(&self) -> String {
        format!("{self:.6}")
    }

    fn short(&self) -> String {
        self.to_string()
    }
}

impl Value for String {
    const TYPE: &'static str = "ccstr";
    const PLACEHOLDER: Option<&'static str> = Some("path");

    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }

    fn exact(&self) -> String {
        self.clone()
    }
}

/// Shell commands. Each flag adds one.
#[derive(Clone, Debug, Default, PartialEq, PartialOrd)]
pub struct Commands(pub Vec<String>);

impl Value for Commands {
    const TYPE: &'static str = "ccstrlist";
    const PLACEHOLDER: Option<&'static str> = Some("command");

    fn parse(text: &str) -> Option<Self> {
        Some(Self(Vec::from_iter((!text.is_empty()).then(|| text.into()))))
    }

    fn exact(&self) -> String {
        self.0.join("; ")
    }

    fn assign(&mut self, later: Self) {
        self.0.extend(later.0);
    }
}

impl Value for Bytes {
    const TYPE: &'static str = "size_t";
    const PLACEHOLDER: Option<&'static str> = Some("size");

    fn parse(text: &str) -> Option<Self> {
        scaled_integer(text).map(Bytes)
    }

    fn exact(&self) -> String {
        self.0.to_string()
    }

    fn short(&self) -> String {
        self.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_java_reads_them() {
        for (text, size) in [("64m", 64 << 20), ("1G", 1 << 30), ("0x10k", 16 << 10), ("7", 7), ("2t", 2 << 40)] {
            assert_eq!(Bytes::parse(text), Some(Bytes(size)), "{text}");
        }
        for text in ["", "m", "64mb", "1.5g", "-1", "+1", "0x", "1kk", " 1", "99999999999t", "é"] {
            assert_eq!(Bytes::parse(text), None, "{text}");
        }
    }

    #[test]
    fn the_short_form_of_a_size_reads_back() {
        for size in [0, 1000, 1024, 3 << 20, (1 << 30) + 1024].map(Bytes) {
            assert_eq!(Bytes::parse(&size.short()), Some(size));
        }
    }
}
