//! Expands an API's rows into wrappers.
//!
//! Each row becomes a struct of its arguments, named as the function is. A call that needs logic of its
//! own gets an inherent `intercept` on that struct, which hides the default [`Row::intercept`].

use std::ffi::CStr;

use xpuprof_api::Class;

use crate::scope::Scope;

pub trait Row: Copy {
    type Output: Copy;
    const ID: u16;
    const CLASS: Class;

    /// Calls the function at `address`. Returns its result and its error code, which is zero for success.
    ///
    /// # Safety
    /// The function has this row's signature, and the arguments are fit for it.
    unsafe fn call(self, address: usize) -> (Self::Output, i32);

    /// Makes the call on the program's behalf, and records it.
    ///
    /// # Safety
    /// Here and in every `intercept`: the arguments are the program's, as valid as its API requires. What
    /// they point to is read only after the driver has accepted them, wherever that is possible.
    #[inline(always)]
    unsafe fn intercept(self, scope: &Scope) -> Self::Output {
        // SAFETY: the caller's promise.
        unsafe { scope.call(self) }
    }
}

/// The elements that an array argument points to.
///
/// # Safety
/// `first` is null, or the driver has accepted it with this `count`.
pub unsafe fn array<'a, T>(first: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller's promise.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

/// As [`array`], for a length in bytes.
///
/// # Safety
/// `first` is null, or the driver has accepted it with this `length`.
pub unsafe fn bytes<'a>(first: *const u8, length: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, length) } }
}

/// A string argument, without its NUL.
///
/// # Safety
/// `first` is null, or a C string that lasts for `'a`.
pub unsafe fn text<'a>(first: *const u8) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if first.is_null() { &[] } else { unsafe { CStr::from_ptr(first.cast()) }.to_bytes() }
}

/// Makes a call in one of the ways in which a function tells of failure.
macro_rules! with_error_code {
    (returned, $args:ident, $call:expr) => {{
        let code = $call;
        (code, code)
    }};
    (answers, $args:ident, $call:expr) => {{
        let result = $call;
        (result, xpuprof_api::level_zero::error_in_answer(result))
    }};
    (never_fails, $args:ident, $call:expr) => {
        ($call, 0)
    };
    (null_fails, $args:ident, $call:expr) => {{
        let pointer = $call;
        (pointer, if pointer.is_null() { xpuprof_api::RETURNED_NULL } else { 0 })
    }};
    (through($out:ident), $args:ident, $call:expr) => {{
        // Some drivers write the code only on failure, so the program's own variable may not hold one.
        let (mut code, wanted) = (i32::MAX, $args.$out);
        $args.$out = &raw mut code;
        let output = $call;
        if code != i32::MAX && !wanted.is_null() {
            *wanted = code;
        }
        (output, if code == i32::MAX { 0 } else { code })
    }};
}

/// The module that uses this has its API's `id` module and its `for_seat` in scope.
macro_rules! wrappers {
    ($($id:ident $name:literal $class:ident [$binding:expr]
        ($($param:ident: $type:ty;)*) -> $returns:ty, $fails:ident $(($out:ident))?;
    )*) => {
        $(
            #[allow(non_camel_case_types)]
            #[derive(Clone, Copy)]
            #[repr(C)]
            pub struct $id { $(pub $param: $type,)* }
            const _: () = assert!(size_of::<$id>() == xpuprof_api::plan::size_of_arguments(id::$id));

            impl $crate::row::Row for $id {
                type Output = $returns;
                const ID: u16 = id::$id;
                const CLASS: xpuprof_api::Class = xpuprof_api::Class::$class;

                #[inline(always)]
                unsafe fn call(self, address: usize) -> ($returns, i32) {
                    #[allow(unused_mut, unused_variables)]
                    let mut args = self;
                    // SAFETY: the caller's promise.
                    unsafe {
                        let function =
                            std::mem::transmute::<usize, unsafe extern "C-unwind" fn($($type),*) -> $returns>(address);
                        $crate::row::with_error_code!($fails $(($out))?, args, function($(args.$param),*))
                    }
                }
            }

            #[allow(clippy::too_many_arguments)]
            impl $id {
                /// "C-unwind": a thread may be cancelled in a driver, and a callback may throw.
                unsafe extern "C-unwind" fn thunk<const SEAT: usize>($($param: $type),*) -> $returns {
                    // SAFETY: a thunk is handed out only once its seat's driver has the function.
                    unsafe { Self::wrapper($($param,)* &$crate::driver::DRIVERS[SEAT]) }
                }

                /// A [`Wrapper`]($crate::watch::Wrapper).
                unsafe fn again(args: *const u8, driver: &'static $crate::driver::Driver) -> u64 {
                    // SAFETY: they are the arguments that `wrapper` was given.
                    unsafe {
                        let Self { $($param),* } = *args.cast();
                        $crate::watch::Word::to_word(Self::wrapper($($param,)* driver))
                    }
                }

                const IS_FOLLOWED: bool = $crate::origin::is_followed(id::$id, xpuprof_api::Class::$class);

                /// The call under `--stacks`.
                #[cold]
                #[inline(never)]
                unsafe fn followed(self, scope: &$crate::scope::Scope) -> $returns {
                    #[allow(unused_imports)]
                    use $crate::row::Row;
                    #[allow(unused_mut)]
                    let mut links = $crate::origin::Links::NONE;
                    $($crate::origin::pick!(links, $param, self.$param);)*
                    // SAFETY: the arguments are the program's.
                    unsafe { $crate::origin::follow::<Self>(scope, links, || self.intercept(scope)) }
                }

                #[inline(never)]
                unsafe extern "C-unwind" fn wrapper(
                    $($param: $type,)*
                    driver: &'static $crate::driver::Driver,
                ) -> $returns {
                    use $crate::row::Row;
                    if $crate::watch::is_on() {
                        let mut copy = Self { $($param),* };
                        // SAFETY: the struct and the function are this row's.
                        if let Some(word) = unsafe { $crate::watch::call(Self::ID, (&raw mut copy).cast(), driver, Self::again) } {
                            return $crate::watch::Word::from_word(word);
                        }
                    }
                    let args = Self { $($param),* };
                    // SAFETY: the arguments are the program's, and go to the function that it called.
                    unsafe {
                        match $crate::scope::Scope::enter(driver) {
                            Some(scope) if Self::IS_FOLLOWED && scope.outlet.stacks => args.followed(&scope),
                            Some(scope) => args.intercept(&scope),
                            None => args.call(driver.function(Self::ID)).0,
                        }
                    }
                }
            }
        )*

        /// The address to hand out in place of a function of the driver in `seat`.
        pub fn thunk(function: u16, seat: usize) -> usize {
            match function {
                $(id::$id => for_seat!(seat, $id::thunk),)*
                _ => unreachable!("row {function} is another API's"),
            }
        }
    };
}

pub(crate) use {with_error_code, wrappers};
