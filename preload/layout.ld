/* Keeps the code of each API and of each optional feature together.

   The kernel maps at least 64 KB of a file around each page that is touched. The compiler orders functions by their
   mangled names, which mixes them, so every program would have nearly all of the library resident. A function goes by
   the first pattern that its name matches. */
SECTIONS
{
  .text : {
    *(.text.*gimli* .text.*addr2line* .text.*rustc_demangle* .text.*backtrace* .text.*miniz_oxide*)
    *(.text.*replay* .text.*spirv* .text.*postcard*)
    *(.text.*9transfers* .text.*8features9serialize* .text.*call_log* .text.*8features7capture* .text.*xxhash*)
    *(.text.*7sources*)
    *(.text.*4cuda*)
    *(.text.*level_zero*)
    *(.text.*6python*)
    *(.text.*6opencl*)
    *(.text .text.*)
  }
}
INSERT AFTER .init;
