; Rust writes its x86 assembly in Intel's dialect.
; RUN: %run-x64 %s

define i32 @main() {
  %slot = alloca i32
  store i32 40, ptr %slot
  %sum = call i32 asm inteldialect "mov ${0:k}, dword ptr $1\0Aadd ${0:k}, $2\0A$(addl $$9, $0$|dec $0$)",
                                   "=&r,*m,i,~{flags}"(ptr elementtype(i32) %slot, i32 3)
  %status = sub i32 %sum, 42
  ret i32 %status
}
