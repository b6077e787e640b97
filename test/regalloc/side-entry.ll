; %kept is live round the loop at %spin only because that loop's exit enters another from the side, whose header uses it.
; RUN: %belay -O2 --rewrite-statepoints -mtriple=x86_64-linux-gnu -filetype=null %s
; RUN: %python %root/test/random/graphs.py | %belay -O2 --rewrite-statepoints -mtriple=x86_64-linux-gnu -filetype=null -

@cell = external dso_local global ptr addrspace(1)
declare i1 @ask()

define void @side_entry() gc "statepoint-example" {
entry:
  br label %outer
outer:
  %kept = load volatile ptr addrspace(1), ptr @cell
  %a = call i1 @ask()
  br i1 %a, label %spin, label %header
spin:
  %b = call i1 @ask()
  br i1 %b, label %again, label %side
again:
  call i1 @ask()
  br label %spin
header:
  store volatile ptr addrspace(1) %kept, ptr @cell
  %c = call i1 @ask()
  br i1 %c, label %side, label %outer
side:
  call i1 @ask()
  br label %header
}
