; Code reaches a dso_local symbol directly, which a linker allows in a shared library only if it names no symbol that
; another module could take over.
; RUN: for triple in x86_64-linux-gnu aarch64-linux-gnu armv7-linux-gnueabihf; do \
; RUN:   %belay -mtriple=$triple -relocation-model=pic -filetype=obj %s -o %t.o && ld.lld -shared %t.o -o %t.so || exit 1; \
; RUN: done

@promised = dso_local global i32 1
@open = global i32 2

define dso_local ptr @get(i1 %which) {
  %address = select i1 %which, ptr @promised, ptr @open
  store ptr @get, ptr %address
  ret ptr %address
}
