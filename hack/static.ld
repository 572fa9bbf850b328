/*
 * Additions to the linker's default script, for the static release binaries.
 * cargo does not watch this file. After a change, touch each main.rs to have it link again.
 */
SECTIONS
{
  /* The binaries abort on a panic and have no symbols, so nothing ever unwinds their stack. */
  /DISCARD/ : { EXCLUDE_FILE(*crtbegin*.o *crtend*.o) *(.eh_frame) *(.gcc_except_table .gcc_except_table.*) }

  /*
   * Linux maps a binary in windows of 64 kB, so code that never runs costs memory if it lies between code that does.
   * This keeps together what a running controller seldom needs. A pattern that is wrong costs memory and nothing else.
   */
  .text.seldom : {
    /* The first match wins. These do run, although their names may mention a type from further down. */
    *(.text.*drop_in_place* .text.*raw_vec* .text.*insert_tail* .text.*insertion_sort* .text.unlikely.*)
    /* YAML. In a pod there is no kubeconfig to read. */
    *(.text.*serde_saphyr* .text.*granit_parser*)
    /* Errors, panics and backtraces. */
    *(.text.*core..fmt..Debug* .text.*annotate_snippets* .text.*jiff..error* .text.*serde_path_to_error*)
    *(.text.*backtrace_rs* .text.*gimli* .text.*addr2line* .text.*rustc_demangle* .text.*miniz_oxide*)
    /* kube needs these only for the gcp auth provider. */
    *(.text.*jsonpath_rust* .text.*pest* .text.*regex* .text.*aho_corasick*)
    /* The commands that print help, a CRD or a report. */
    *(.text.*help_template* .text.*schemars* .text.*apiextensions* .text.*kube_core*schema* .text.*encoding_rs*)
    *(.text.*outrigger_common?report* .text.*outrigger_common..report*)
    /* Sorting more than a few values, of which there is a copy for each type. */
    *(.text.*4sort6stable* .text.*4sort8unstable* .text.*4sort6shared*)
    /* Ciphers and curves that an API server seldom picks. */
    *libring-*:*chacha*(.text*) *libring-*:*poly1305*(.text*) *libring-*:*p384*(.text*) *libring-*:*p256*(.text*)
    /* glibc: name lookups, and the libraries and locales that they can load. In a pod the API server has an IP address. */
    *libc.a:getaddrinfo.o(.text) *libc.a:res[_-]*(.text) *libc.a:dns-*(.text) *libc.a:files-*(.text) *libc.a:ns*(.text)
    *libc.a:dl-lookup.o(.text) *libc.a:dl-open.o(.text) *libc.a:dl-close.o(.text) *libc.a:gconv*(.text) *libc.a:*gettext*(.text)
    /* glibc: printf, floating-point numbers, wide and case-insensitive text, and string functions for other processors. */
    *libc.a:*printf*(.text) *libc.a:strto[fd]*(.text) *libc.a:strtold*(.text) *libc.a:wcsto*(.text) *libc.a:wfile*(.text)
    *libc.a:wc*-*(.text*) *libc.a:str*case*-*(.text*) *libc.a:*-sse*(.text*) *libc.a:*-ssse3*(.text*) *libc.a:*-rtm.o(.text*)
  }
}
INSERT AFTER .text;
