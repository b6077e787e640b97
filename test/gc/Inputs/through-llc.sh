#!/bin/sh
# through-llc.sh BELAY... -O2 -filetype=obj -relocation-model=pic IN -o OUT: has llc compile what belay prints.
set -e
for output; do :; done
"$@" --rewrite-statepoints --emit=llvm -o "$output.ll"
llc-22 -O1 -filetype=obj -relocation-model=pic "$output.ll" -o "$output"
