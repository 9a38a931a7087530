//! Questions about the loaded libraries, and the few changes that we make to them.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;

use libc::dl_phdr_info;

use super::forks::between_forks;
use crate::mappings::while_writable;
use crate::row::array;

/// The first answer that `ask` gives for a loaded object. Unlike `dladdr`, this waits for no constructor.
pub fn find_object<T>(mut ask: impl FnMut(&dl_phdr_info) -> Option<T>) -> Option<T> {
    type Visit<'a> = &'a mut dyn FnMut(&dl_phdr_info) -> bool;
    unsafe extern "C" fn each(object: *mut dl_phdr_info, _: usize, visit: *mut c_void) -> c_int {
        // SAFETY: the loader passes an object, and the closure below.
        unsafe { (*visit.cast::<Visit>())(&*object).into() }
    }
    let mut answer = None;
    let mut visit: Visit = &mut |object| {
        answer = ask(object);
        answer.is_some()
    };
    // SAFETY: `each` takes its last argument for what it is.
    between_forks(|| unsafe { libc::dl_iterate_phdr(Some(each), (&raw mut visit).cast()) });
    answer
}

/// The addresses of the part of `object` that holds `address`.
pub fn segment_at(object: &dl_phdr_info, address: usize) -> Option<Range<usize>> {
    // SAFETY: the loader gives this many headers.
    let headers = unsafe { array(object.dlpi_phdr, object.dlpi_phnum.into()) };
    headers.iter().filter(|header| header.p_type == libc::PT_LOAD).find_map(|header| {
        let start = object.dlpi_addr.wrapping_add(header.p_vaddr) as usize;
        Some(start..start + header.p_memsz as usize).filter(|addresses| addresses.contains(&address))
    })
}

fn locate(address: usize) -> Option<libc::Dl_info> {
    // SAFETY: `dladdr` takes any address, and fills the struct.
    unsafe {
        let mut info = std::mem::zeroed::<libc::Dl_info>();
        (libc::dladdr(address as _, &mut info) != 0).then_some(info)
    }
}

fn text(name: *const c_char) -> Option<&'static CStr> {
    // SAFETY: it is a name from `dladdr`. Callers ask of libraries that stay loaded.
    (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) })
}

/// The file that holds `address`, and where it is loaded.
pub fn library_of(address: usize) -> Option<(&'static CStr, usize)> {
    locate(address).and_then(|info| Some((text(info.dli_fname)?, info.dli_fbase as usize)))
}

/// The exported function that holds `address`.
pub fn symbol_at(address: usize) -> Option<&'static CStr> {
    text(locate(address)?.dli_sname)
}

/// Keeps the library that holds `address` loaded for good, since we hold on to its functions.
pub fn pin_library(address: usize) {
    if let Some((path, _)) = library_of(address) {
        // SAFETY: with `RTLD_NOLOAD`, no code is loaded or run.
        unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE) };
    }
}

/// Makes the library that holds `address` call `function` where it calls `name`.
pub fn rebind(address: usize, name: &CStr, function: usize) -> Option<()> {
    /// The public start of glibc's `link_map`.
    #[repr(C)]
    struct Object {
        bias: usize,
        name: *const c_char,
        /// Tags and values, up to a tag of zero. The loader has made the addresses among them absolute.
        dynamic: *const [usize; 2],
    }
    const RTLD_DL_LINKMAP: i32 = 2;
    const DT_STRTAB: usize = 5;
    const DT_SYMTAB: usize = 6;
    /// The tags of the address and the size of each table of relocations: `DT_JMPREL`'s and `DT_RELA`'s.
    const TABLES: [(usize, usize); 2] = [(23, 2), (7, 8)];

    // SAFETY: all that is read is the loader's description of a library that it has linked.
    unsafe {
        let (mut info, mut object) = (std::mem::zeroed(), std::ptr::null_mut::<c_void>());
        libc::dladdr1(address as _, &mut info, &mut object, RTLD_DL_LINKMAP);
        let object = object.cast::<Object>().as_ref()?;
        let entries = || (0..).map(|index| *object.dynamic.add(index)).take_while(|[tag, _]| *tag != 0);
        let value = |wanted| entries().find(|[tag, _]| *tag == wanted).map(|[_, value]| value);
        let names = value(DT_STRTAB).filter(|&names| names >= object.bias)? as *const c_char;
        let symbols = value(DT_SYMTAB)? as *const libc::Elf64_Sym;
        let table = |(start, bytes)| {
            Some(std::slice::from_raw_parts(
                value(start)? as *const [usize; 3],
                value(bytes)? / size_of::<[usize; 3]>(),
            ))
        };
        for [offset, info, _addend] in TABLES.into_iter().filter_map(table).flatten() {
            let slot = (object.bias + offset) as *mut usize;
            if CStr::from_ptr(names.add((*symbols.add(info >> 32)).st_name as usize)) == name
                && *slot != function
            {
                while_writable(slot as usize, size_of::<usize>(), || slot.write_volatile(function)).ok()?;
            }
        }
    }
    Some(())
}

/// Whether the library that holds `address` itself defines `name`.
pub fn library_exports(address: usize, name: &CStr) -> bool {
    let Some((path, base)) = library_of(address) else { return false };
    // SAFETY: with `RTLD_NOLOAD` no code is loaded or run, and the caller's own handle keeps the library.
    let found = unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        let found = if library.is_null() { library } else { libc::dlsym(library, name.as_ptr()) };
        if !library.is_null() {
            libc::dlclose(library);
        }
        // The program's own lookup succeeded, so it must find no error.
        libc::dlerror();
        found
    };
    library_of(found as usize).is_some_and(|(_, holder)| holder == base)
}
