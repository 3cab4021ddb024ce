//! The Rust types that stand for a pointer to a C function.

use std::ffi::c_void;

use crate::signature::RustType;

/// A pointer to a C function: `extern "C" fn(A, B, …) -> R`, safe or `unsafe`, with up to twelve
/// parameters and perhaps a trailing `...`.
///
/// A Rust function has a type of its own, so name the pointer type or cast to it:
/// `square as extern "C" fn(_) -> _`.
pub trait FunctionPointer: Copy + sealed::Sealed {}

pub(crate) mod sealed {
    use super::{RustType, c_void};

    pub trait Sealed {
        const IS_VARIADIC: bool;

        fn result() -> RustType;

        fn parameters() -> Vec<RustType>;

        fn to_pointer(self) -> *mut c_void;

        /// # Safety
        ///
        /// `pointer` must point to a function of this type.
        unsafe fn from_pointer(pointer: *mut c_void) -> Self;
    }
}

macro_rules! function_pointer {
    ([$($param:ident)*] $function:ty $(, $is_variadic:literal)?) => {
        impl<R, $($param),*> FunctionPointer for $function {}

        impl<R, $($param),*> sealed::Sealed for $function {
            const IS_VARIADIC: bool = false $(| $is_variadic)?;

            fn result() -> RustType {
                RustType::of::<R>()
            }

            fn parameters() -> Vec<RustType> {
                vec![$(RustType::of::<$param>()),*]
            }

            fn to_pointer(self) -> *mut c_void {
                self as *mut c_void
            }

            unsafe fn from_pointer(pointer: *mut c_void) -> Self {
                // SAFETY: as the caller promises.
                unsafe { std::mem::transmute::<*mut c_void, Self>(pointer) }
            }
        }
    };
}

macro_rules! function_pointers {
    () => {
        function_pointer!([] extern "C" fn() -> R);
        function_pointer!([] unsafe extern "C" fn() -> R);
    };
    ($first:ident $($rest:ident)*) => {
        function_pointer!([$first $($rest)*] extern "C" fn($first, $($rest),*) -> R);
        function_pointer!([$first $($rest)*] unsafe extern "C" fn($first, $($rest),*) -> R);
        function_pointer!([$first $($rest)*] unsafe extern "C" fn($first, $($rest,)* ...) -> R, true);
        function_pointers!($($rest)*);
    };
}

function_pointers!(A B C D E F G H I J K L);
