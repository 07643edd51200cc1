//! Finds NaN and the infinities, which serde_json would quietly write as null.

use serde::ser::{self, Error as _, Serialize};
use serde_json::{Error, Result};

pub(super) fn check<T: Serialize + ?Sized>(value: &T) -> Result<()> {
    value.serialize(Finite)
}

/// A serializer that writes nothing, and looks only at floats.
struct Finite;

macro_rules! pass {
    ($($method:ident($($argument:ty),*)),* => $ok:ty = $value:expr) => {$(
        fn $method(self, $(_: $argument),*) -> Result<$ok> {
            Ok($value)
        }
    )*};
}

macro_rules! look_inside {
    ($receiver:ty: $($method:ident($($argument:ty),*)),*) => {$(
        fn $method<T: Serialize + ?Sized>(self: $receiver, $(_: $argument,)* value: &T) -> Result<()> {
            check(value)
        }
    )*};
}

macro_rules! compound {
    ($($kind:ident { $($methods:tt)* })*) => {$(
        impl ser::$kind for Finite {
            type Ok = ();
            type Error = Error;
            look_inside!(&mut Self: $($methods)*);
            pass!(end() => () = ());
        }
    )*};
}

/// The same for those whose fields have names, which the error gives.
macro_rules! named {
    ($($kind:ident)*) => {$(
        impl ser::$kind for Finite {
            type Ok = ();
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Result<()> {
                check(value).map_err(|why| Error::custom(format!("in `{name}`, {why}")))
            }

            pass!(end() => () = ());
        }
    )*};
}

type Name = &'static str;

impl ser::Serializer for Finite {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    fn serialize_f32(self, number: f32) -> Result<()> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<()> {
        if number.is_finite() { Ok(()) } else { Err(Error::custom(format!("it holds {number}"))) }
    }

    pass! {
        serialize_bool(bool), serialize_char(char), serialize_str(&str), serialize_bytes(&[u8]),
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_i128(i128), serialize_u128(u128), serialize_none(), serialize_unit(),
        serialize_unit_struct(Name), serialize_unit_variant(Name, u32, Name)
        => () = ()
    }

    pass! {
        serialize_seq(Option<usize>), serialize_map(Option<usize>), serialize_tuple(usize),
        serialize_struct(Name, usize), serialize_struct_variant(Name, u32, Name, usize),
        serialize_tuple_struct(Name, usize), serialize_tuple_variant(Name, u32, Name, usize)
        => Self = Finite
    }

    look_inside! {
        Self: serialize_some(), serialize_newtype_struct(Name), serialize_newtype_variant(Name, u32, Name)
    }
}

compound! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
}

named!(SerializeStruct SerializeStructVariant);
