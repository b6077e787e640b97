; Pass narrow values through `returned` callees that leave rubbish in the result's upper bits.
; RUN: %run-all %s %S/Inputs/returned-narrow.c

declare i16 @same16(i16 returned)
declare i16 @same16_zext_in(i16 zeroext returned)
declare i32 @same32(i32 returned)
declare ptr @construct(ptr returned)

define i16 @widen_result(i16 %x) nounwind {
  %first = tail call i16 @same16_zext_in(i16 zeroext %x)
  %wide = zext i16 %first to i32
  %second = tail call i32 @same32(i32 %wide)
  %third = tail call i16 @same16_zext_in(i16 zeroext %first)
  ret i16 %third
}

define i16 @widen_argument(i16 %x) nounwind {
  %first = tail call i16 @same16_zext_in(i16 zeroext %x)
  %wide = zext i16 %x to i32
  %second = tail call i32 @same32(i32 %wide)
  %third = tail call i16 @same16_zext_in(i16 zeroext %first)
  ret i16 %third
}

define i16 @extension_lost(i16 zeroext %x) nounwind {
  %first = tail call i16 @same16(i16 %x)
  %wide = zext i16 %x to i32
  %second = tail call i32 @same32(i32 %wide)
  ret i16 %first
}

define ptr @construct_twice(ptr %this) nounwind {
  %base = tail call ptr @construct(ptr %this)
  %member = tail call ptr @construct(ptr %this)
  ret ptr %this
}
