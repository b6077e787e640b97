; Return barriers and deoptimization. Inputs/handlers.c marks these frames while they wait, and moves every cell each time
; that a handler runs.
; RUN: %run-all %s %S/Inputs/handlers.c %S/Inputs/catch.cpp %heap
; RUN: %run-all --gc-map=compact %s %S/Inputs/handlers.c %S/Inputs/catch.cpp %heap
; RUN: env ON_ANOTHER_THREAD=1 %run-all --gc-map=compact -frame-pointer=all %s %S/Inputs/handlers.c %S/Inputs/catch.cpp %heap
; RUN: %run-x64 --optimize --gc-map=compact %s %S/Inputs/handlers.c %S/Inputs/catch.cpp %heap

declare ptr addrspace(1) @new_cell(i32)
declare i32 @wait_for_marks()
declare i32 @__gcc_personality_v0(...)

; Each of `depth` frames holds a cell, and adds its value to the result.
define i32 @descend(i32 %depth) gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 %depth)
  %done = icmp eq i32 %depth, 0
  br i1 %done, label %bottom, label %deeper
bottom:
  %zero = call i32 @wait_for_marks()
  ret i32 %zero
deeper:
  %less = sub i32 %depth, 1
  %inner = call i32 @descend(i32 %less) "statepoint-id"="1" [ "deopt"(i32 %depth, ptr addrspace(1) %cell, i32 7) ]
  %value = load i32, ptr addrspace(1) %cell
  %sum = add i32 %inner, %value
  ret i32 %sum
}

; The results: a reference; a float; and more than C has registers for, with a callee that pops its arguments.
define internal ptr addrspace(1) @make_cell() noinline gc "statepoint-example" {
  call i32 @wait_for_marks()
  %cell = call ptr addrspace(1) @new_cell(i32 5)
  ret ptr addrspace(1) %cell
}

define i32 @read_made_cell() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @make_cell() "statepoint-id"="1"
  %value = load i32, ptr addrspace(1) %cell
  ret i32 %value
}

define internal double @make_zero() noinline gc "statepoint-example" {
  %zero = call i32 @wait_for_marks()
  %real = sitofp i32 %zero to double
  ret double %real
}

define double @add_real(double %kept) gc "statepoint-example" {
  %real = call double @make_zero() "statepoint-id"="1" [ "deopt"(double %kept) ]
  %sum = fadd double %real, %kept
  ret double %sum
}

%Many = type { i32, i32, i32, double, double }

define internal tailcc %Many @make_many(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32 %last) noinline
    gc "statepoint-example" {
  call i32 @wait_for_marks()
  %many = insertvalue %Many { i32 1, i32 20, i32 0, double 4000.0, double 50000.0 }, i32 %last, 2
  ret %Many %many
}

define i32 @add_many() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 600000)
  %many = call tailcc %Many @make_many(i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 300)
      "statepoint-id"="1"
  %a = extractvalue %Many %many, 0
  %b = extractvalue %Many %many, 1
  %c = extractvalue %Many %many, 2
  %x = extractvalue %Many %many, 3
  %y = extractvalue %Many %many, 4
  %xy = fadd double %x, %y
  %d = fptosi double %xy to i32
  %e = load i32, ptr addrspace(1) %cell
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %e
  ret i32 %sum
}

; Its clean-up stores the value of a cell that it held while the exception passed its mark.
define i32 @clean_up(ptr %seen) gc "statepoint-example" personality ptr @__gcc_personality_v0 {
  %cell = call ptr addrspace(1) @new_cell(i32 9)
  %sum = invoke i32 @descend(i32 2) "statepoint-id"="1" to label %done unwind label %pad
done:
  ret i32 %sum
pad:
  %exception = landingpad { ptr, i32 } cleanup
  %value = load i32, ptr addrspace(1) %cell
  store i32 %value, ptr %seen
  resume { ptr, i32 } %exception
}
