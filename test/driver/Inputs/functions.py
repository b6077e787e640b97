"""Prints many functions that share constants and runtime symbols. Those whose numbers are given have an error."""

import sys

for i in range(800):
    operand = "%missing" if str(i) in sys.argv[1:] else "%x"
    print(f"""define double @f{i}(double %x, ptr addrspace(1) %p) gc "statepoint-example" {{
  %a = frem double {operand}, {i % 7}.5
  %b = call double @f{i // 2}(double %a, ptr addrspace(1) %p)
  store double %b, ptr addrspace(1) %p
  ret double %b
}}""")
