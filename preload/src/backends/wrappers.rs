//! Expands an API's entry points into wrappers.
//!
//! Each becomes a struct of its arguments, named as the function is. A call that needs logic of its own gets an
//! inherent `intercept` on that struct, which hides the default one of `EntryPoint`. All of this is statically
//! dispatched.

/// Makes a call in one of the ways in which a function tells of failure.
macro_rules! with_error_code {
    (returned, $args:ident, $call:expr) => {{
        let code = $call;
        (code, code)
    }};
    (answers, $args:ident, $call:expr) => {{
        let result = $call;
        (result, error_in_answer(result))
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

/// The module that uses this has its back end's `id`, `for_slot`, `effect`, `pick`, `divert` and `untraced` in scope.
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

            impl $crate::intercept::entry_point::EntryPoint for $id {
                type Output = $returns;
                const ID: u16 = id::$id;
                const CLASS: xpuprof_api::Class = xpuprof_api::Class::$class;

                #[inline(always)]
                unsafe fn call(self, address: usize) -> ($returns, i32) {
                    divert!(self, address, $($param)*);
                    // SAFETY: the caller's promise.
                    unsafe { self.call_as_given(address) }
                }
            }

            #[allow(clippy::too_many_arguments)]
            impl $id {
                #[inline(always)]
                pub unsafe fn call_as_given(self, address: usize) -> ($returns, i32) {
                    #[allow(unused_mut, unused_variables)]
                    let mut args = self;
                    // SAFETY: the caller's promise.
                    unsafe {
                        let function =
                            std::mem::transmute::<usize, unsafe extern "C-unwind" fn($($type),*) -> $returns>(address);
                        $crate::backends::wrappers::with_error_code!($fails $(($out))?, args, function($(args.$param),*))
                    }
                }

                /// The call from inside another, or from a thread that has no writer.
                #[inline(always)]
                unsafe fn pass_by(self, driver: &$crate::intercept::driver::Driver) -> $returns {
                    use $crate::intercept::entry_point::EntryPoint;
                    // SAFETY: the caller's promise.
                    unsafe {
                        $(untraced!(self, $param);)*
                        self.call(driver.function(Self::ID)).0
                    }
                }

                /// "C-unwind": a thread may be cancelled in a driver, and a callback may throw.
                unsafe extern "C-unwind" fn thunk<const SLOT: usize>($($param: $type),*) -> $returns {
                    // SAFETY: a thunk is handed out only once its slot's driver has the function.
                    unsafe { Self::wrapper($($param,)* &$crate::intercept::driver::DRIVERS[SLOT]) }
                }

                /// A [`Wrapper`]($crate::intercept::layer::Wrapper).
                unsafe fn again(args: *const u8, driver: &'static $crate::intercept::driver::Driver) -> u64 {
                    // SAFETY: they are the arguments that `wrapper` was given.
                    unsafe {
                        let Self { $($param),* } = *args.cast();
                        $crate::intercept::layer::Word::to_word(Self::wrapper($($param,)* driver))
                    }
                }

                const FOLLOWED_UNDER: u8 = effect(id::$id).followed_under(xpuprof_api::Class::$class);

                /// The call while stacks are taken.
                #[cold]
                #[inline(never)]
                unsafe fn followed(self, driver: &'static $crate::intercept::driver::Driver) -> $returns {
                    #[allow(unused_imports, reason = "a struct may have an `intercept` of its own")]
                    use $crate::intercept::entry_point::EntryPoint;
                    #[allow(unused_mut)]
                    let mut links = $crate::features::stacks::Links::new(const { effect(id::$id) });
                    $(pick!(links, $param, self.$param);)*
                    // SAFETY: the arguments are the program's.
                    unsafe {
                        match &$crate::intercept::scope::CallScope::enter(driver) {
                            Some(scope) => $crate::features::stacks::follow::<Self>(scope, links, || self.intercept(scope)),
                            None => self.pass_by(driver),
                        }
                    }
                }

                #[inline(never)]
                unsafe extern "C-unwind" fn wrapper(
                    $($param: $type,)*
                    driver: &'static $crate::intercept::driver::Driver,
                ) -> $returns {
                    use $crate::intercept::entry_point::EntryPoint;
                    use $crate::intercept::switches::{LAYERS, any_is_on};
                    if any_is_on(LAYERS | Self::FOLLOWED_UNDER) {
                        let mut copy = Self { $($param),* };
                        if any_is_on(LAYERS)
                            // SAFETY: the struct and the function are this entry point's.
                            && let Some(word) = unsafe { $crate::intercept::layer::call(Self::ID, (&raw mut copy).cast(), driver, Self::again) }
                        {
                            return $crate::intercept::layer::Word::from_word(word);
                        }
                        if Self::FOLLOWED_UNDER != 0 && any_is_on(Self::FOLLOWED_UNDER) {
                            // SAFETY: the arguments are the program's.
                            return unsafe { copy.followed(driver) };
                        }
                    }
                    let args = Self { $($param),* };
                    // SAFETY: the arguments are the program's, and go to the function that it called.
                    unsafe {
                        match $crate::intercept::scope::CallScope::enter(driver) {
                            Some(scope) => args.intercept(&scope),
                            None => args.pass_by(driver),
                        }
                    }
                }
            }
        )*

        /// The address to hand out in place of a function of the driver in `slot`.
        pub fn thunk(function: u16, slot: usize) -> usize {
            match function {
                $(id::$id => for_slot!(slot, $id::thunk),)*
                _ => unreachable!("function {function} is another API's"),
            }
        }
    };
}

pub(crate) use {with_error_code, wrappers};
