//! The values of each type that conditions compare, exactly as a run will see them.

use super::Ty;

/// Two numbers of one [`Domain`] are of one kind, and so compare by value.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Integer(i128),
    /// Finite. An `f32` is the `f64` that its shortest digits stand for, as it is after JSON.
    Float(f64),
}

/// The values of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Integer { signed: bool, bits: u8 },
    F32,
    F64,
    Text,
}

impl Domain {
    pub(crate) const LENGTH: Self = Self::Integer { signed: false, bits: 64 };

    pub(crate) fn of(ty: &Ty) -> Option<Self> {
        let name = match ty {
            Ty::Text => return Some(Self::Text),
            Ty::Number(name) => name.to_string(),
            _ => return None,
        };
        Some(match name.split_at(1) {
            ("f", "32") => Self::F32,
            ("f", _) => Self::F64,
            (kind, bits) => Self::Integer { signed: kind == "i", bits: bits.parse().unwrap_or(64) },
        })
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Integer { .. })
    }

    /// Its least and its greatest number.
    pub(crate) fn ends(self) -> [Number; 2] {
        match self {
            Self::Integer { signed, bits } => {
                let count = 1_i128 << (bits - u8::from(signed));
                [if signed { -count } else { 0 }, count - 1].map(Number::Integer)
            }
            Self::F32 => [f32::MIN, f32::MAX].map(|end| Number::Float(widen(end))),
            Self::F64 | Self::Text => [f64::MIN, f64::MAX].map(Number::Float),
        }
    }

    /// The value of a literal, if the type has it.
    pub(crate) fn number(self, digits: &str) -> Option<Number> {
        let number = match self {
            Self::Integer { .. } => Number::Integer(digits.parse().ok()?),
            Self::F32 => Number::Float(widen(digits.parse().ok()?)),
            Self::F64 => Number::Float(digits.parse().ok()?),
            Self::Text => return None,
        };
        let [least, most] = self.ends();
        (least..=most).contains(&number).then_some(number)
    }

    /// A number strictly between two, if there is one: whichever is the easiest to read.
    pub(crate) fn between(self, low: Number, high: Number) -> Option<Number> {
        let is_inside = |number: &Number| low < *number && *number < high;
        match (low, high) {
            (Number::Integer(low), Number::Integer(high)) => {
                [0, if low < 0 { high - 1 } else { low + 1 }]
                    .map(Number::Integer)
                    .into_iter()
                    .find(is_inside)
            }
            (Number::Float(low), Number::Float(high)) => {
                let whole = if low < 0.0 { high.ceil() - 1.0 } else { low.floor() + 1.0 };
                let middle = low / 2.0 + high / 2.0;
                let next =
                    if self == Self::F32 { widen((low as f32).next_up()) } else { low.next_up() };
                let rounded = (0..17).map(|places| format!("{middle:.places$e}"));
                let texts = ["0".to_owned(), whole.to_string()].into_iter().chain(rounded);
                texts
                    .filter_map(|text| self.number(&text))
                    .chain([Number::Float(next)])
                    .find(is_inside)
            }
            _ => None,
        }
    }
}

fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}
