/* Additions to the linker's default script, for the static release binaries. */
SECTIONS
{
  /* The binaries abort on a panic and have no symbols, so nothing ever unwinds their stack. */
  /DISCARD/ : { *(.eh_frame .gcc_except_table .gcc_except_table.*) }

  /*
   * Linux maps a binary in windows of 64 kB, so code that never runs costs memory if it lies between code that does.
   * This keeps together what a running controller seldom needs. A pattern that is wrong costs memory and nothing else.
   */
  .text.seldom : {
    /* YAML. In a pod there is no kubeconfig to read. */
    *(.text.*serde_saphyr* .text.*granit_parser* .text.*encoding_rs*)
    /* Errors, panics and backtraces. */
    *(.text.unlikely.* .text.*core..fmt..Debug*)
    *(.text.*annotate_snippets* .text.*backtrace_rs* .text.*gimli* .text.*addr2line* .text.*rustc_demangle* .text.*miniz_oxide*)
    /* kube needs these only for the gcp auth provider. */
    *(.text.*jsonpath_rust* .text.*pest* .text.*regex* .text.*aho_corasick*)
    /* The commands that print a CRD, read manifests or print a report. */
    *(.text.*schemars* .text.*apiextensions* .text.*outrigger_common*manifest* .text.*outrigger_common*report*)
    /* Sorting, of which there is a copy for each type. */
    *(.text.*slice*sort*)
    /* glibc: name lookups, and the shared libraries and locales that they can load. In a pod the API server has an IP address. */
    *libc.a:getaddrinfo.o(.text) *libc.a:res[_-]*(.text) *libc.a:dns-*(.text) *libc.a:files-*(.text) *libc.a:ns*(.text)
    *libc.a:dl-load.o(.text) *libc.a:dl-lookup.o(.text) *libc.a:dl-open.o(.text) *libc.a:dl-close.o(.text) *libc.a:dl-reloc.o(.text)
    *libc.a:gconv*(.text) *libc.a:*gettext*(.text) *libc.a:loadmsgcat.o(.text)
    /* glibc: formatted, wide and case-insensitive text. */
    *libc.a:*printf*(.text) *libc.a:*scanf*(.text) *libc.a:strto[fd]*(.text) *libc.a:strtold*(.text)
    *libc.a:wc*(.text*) *libc.a:wfile*(.text) *libc.a:str*case*(.text*)
  }
}
INSERT AFTER .text;
