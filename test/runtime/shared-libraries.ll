; The maps of a library are found after dlopen and forgotten after dlclose. The runtime may be a library itself.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: %belay --rewrite-statepoints -filetype=obj -relocation-model=pic --gc-map=compact %s -o compact.o
; RUN: %belay --rewrite-statepoints -filetype=obj -relocation-model=pic %s -o llvm.o
; RUN: cc -shared -Wl,-z,text compact.o -o compact.so
; RUN: cc -shared -Wl,-z,text llvm.o -o llvm.so
; RUN: cc -O1 -shared -fPIC %runtime -o libruntime.so
; RUN: cc -O1 -fno-pie -no-pie -rdynamic -I%root/include %S/Inputs/heap.c %S/Inputs/libraries.c ./libruntime.so -o host
; RUN: ./host ./compact.so ./llvm.so ./compact.so

define i32 @in_library(i32 %depth) gc "statepoint-example" {
entry:
  %cell = call ptr addrspace(1) @new_cell(i32 %depth)
  %is.last = icmp eq i32 %depth, 0
  br i1 %is.last, label %done, label %deeper

deeper:
  %next = sub i32 %depth, 1
  %below = call i32 @call_back(ptr @in_library, i32 %next)
  %value = load i32, ptr addrspace(1) %cell
  %sum = add i32 %below, %value
  ret i32 %sum

done:
  ret i32 0
}

declare ptr addrspace(1) @new_cell(i32)
declare i32 @call_back(ptr, i32)
