/* The constants of DWARF that metadata names, without their "DW_" and with the numbers of the standard. */
#ifndef BELAY_IR_DWARF_H
#define BELAY_IR_DWARF_H

// clang-format off
#define DWARF_TAGS(X) \
  X(TAG_array_type, 0x01) X(TAG_class_type, 0x02) X(TAG_enumeration_type, 0x04) X(TAG_formal_parameter, 0x05) \
  X(TAG_imported_declaration, 0x08) X(TAG_lexical_block, 0x0b) X(TAG_member, 0x0d) X(TAG_pointer_type, 0x0f) \
  X(TAG_reference_type, 0x10) X(TAG_compile_unit, 0x11) X(TAG_string_type, 0x12) X(TAG_structure_type, 0x13) \
  X(TAG_subroutine_type, 0x15) X(TAG_typedef, 0x16) X(TAG_union_type, 0x17) X(TAG_unspecified_parameters, 0x18) \
  X(TAG_variant, 0x19) X(TAG_inheritance, 0x1c) X(TAG_inlined_subroutine, 0x1d) X(TAG_module, 0x1e) \
  X(TAG_ptr_to_member_type, 0x1f) X(TAG_set_type, 0x20) X(TAG_subrange_type, 0x21) X(TAG_base_type, 0x24) \
  X(TAG_const_type, 0x26) X(TAG_enumerator, 0x28) X(TAG_friend, 0x2a) X(TAG_subprogram, 0x2e) \
  X(TAG_template_type_parameter, 0x2f) X(TAG_template_value_parameter, 0x30) X(TAG_variant_part, 0x33) \
  X(TAG_variable, 0x34) X(TAG_volatile_type, 0x35) X(TAG_restrict_type, 0x37) X(TAG_interface_type, 0x38) \
  X(TAG_namespace, 0x39) X(TAG_imported_module, 0x3a) X(TAG_unspecified_type, 0x3b) X(TAG_rvalue_reference_type, 0x42) \
  X(TAG_template_alias, 0x43) X(TAG_atomic_type, 0x47) X(TAG_immutable_type, 0x4b) \
  X(TAG_GNU_template_template_param, 0x4106) X(TAG_GNU_template_parameter_pack, 0x4107)

#define DWARF_ENCODINGS(X) \
  X(ATE_address, 1) X(ATE_boolean, 2) X(ATE_complex_float, 3) X(ATE_float, 4) X(ATE_signed, 5) X(ATE_signed_char, 6) \
  X(ATE_unsigned, 7) X(ATE_unsigned_char, 8) X(ATE_imaginary_float, 9) X(ATE_packed_decimal, 10) \
  X(ATE_numeric_string, 11) X(ATE_edited, 12) X(ATE_signed_fixed, 13) X(ATE_unsigned_fixed, 14) \
  X(ATE_decimal_float, 15) X(ATE_UTF, 16) X(ATE_UCS, 17) X(ATE_ASCII, 18)

#define DWARF_LANGUAGES(X) \
  X(LANG_C89, 1) X(LANG_C, 2) X(LANG_Ada83, 3) X(LANG_C_plus_plus, 4) X(LANG_Cobol74, 5) X(LANG_Cobol85, 6) \
  X(LANG_Fortran77, 7) X(LANG_Fortran90, 8) X(LANG_Pascal83, 9) X(LANG_Modula2, 10) X(LANG_Java, 11) X(LANG_C99, 12) \
  X(LANG_Ada95, 13) X(LANG_Fortran95, 14) X(LANG_PLI, 15) X(LANG_ObjC, 16) X(LANG_ObjC_plus_plus, 17) X(LANG_UPC, 18) \
  X(LANG_D, 19) X(LANG_Python, 20) X(LANG_OpenCL, 21) X(LANG_Go, 22) X(LANG_Modula3, 23) X(LANG_Haskell, 24) \
  X(LANG_C_plus_plus_03, 25) X(LANG_C_plus_plus_11, 26) X(LANG_OCaml, 27) X(LANG_Rust, 28) X(LANG_C11, 29) \
  X(LANG_Swift, 30) X(LANG_Julia, 31) X(LANG_Dylan, 32) X(LANG_C_plus_plus_14, 33) X(LANG_Fortran03, 34) \
  X(LANG_Fortran08, 35) X(LANG_RenderScript, 36) X(LANG_BLISS, 37) X(LANG_Kotlin, 38) X(LANG_Zig, 39) \
  X(LANG_Crystal, 40) X(LANG_C_plus_plus_17, 42) X(LANG_C_plus_plus_20, 43) X(LANG_C17, 44) X(LANG_Fortran18, 45) \
  X(LANG_Ada2005, 46) X(LANG_Ada2012, 47) X(LANG_HIP, 48) X(LANG_Assembly, 49) X(LANG_C_sharp, 50) X(LANG_Mojo, 51) \
  X(LANG_Mips_Assembler, 0x8001)

#define DWARF_OPERATIONS(X) \
  X(OP_addr, 0x03) X(OP_deref, 0x06) X(OP_const4u, 0x0c) X(OP_const8u, 0x0e) X(OP_constu, 0x10) X(OP_consts, 0x11) \
  X(OP_dup, 0x12) X(OP_over, 0x14) X(OP_swap, 0x16) X(OP_and, 0x1a) X(OP_div, 0x1b) X(OP_minus, 0x1c) X(OP_mod, 0x1d) \
  X(OP_mul, 0x1e) X(OP_neg, 0x1f) X(OP_not, 0x20) X(OP_or, 0x21) X(OP_plus, 0x22) X(OP_plus_uconst, 0x23) \
  X(OP_shl, 0x24) X(OP_shr, 0x25) X(OP_shra, 0x26) X(OP_xor, 0x27) X(OP_eq, 0x29) X(OP_ge, 0x2a) X(OP_gt, 0x2b) \
  X(OP_le, 0x2c) X(OP_lt, 0x2d) X(OP_ne, 0x2e) X(OP_lit0, 0x30) X(OP_reg0, 0x50) X(OP_breg0, 0x70) X(OP_regx, 0x90) \
  X(OP_fbreg, 0x91) X(OP_bregx, 0x92) X(OP_piece, 0x93) X(OP_deref_size, 0x94) X(OP_form_tls_address, 0x9b) \
  X(OP_call_frame_cfa, 0x9c) X(OP_bit_piece, 0x9d) X(OP_implicit_value, 0x9e) X(OP_stack_value, 0x9f) \
  X(OP_LLVM_fragment, 0x1000) X(OP_LLVM_convert, 0x1001) X(OP_LLVM_arg, 0x1005)
// clang-format on

#define DWARF_CONSTANTS(X) DWARF_TAGS(X) DWARF_ENCODINGS(X) DWARF_LANGUAGES(X) DWARF_OPERATIONS(X)

enum {
#define X(name, number) DW_##name = (number),
  DWARF_CONSTANTS(X)
#undef X
};

#endif
