/* call, invoke and callbr. */
#include "ir/print/print.h"
#include "read/common/upgrade.h"
#include "read/text/body/instructions.h"

static IrValue parse_inline_asm(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  IrInlineAsm *assembly = ARENA_NEW(lexer->arena, IrInlineAsm);
  assembly->has_side_effects = LEX_ACCEPT_WORD(lexer, "sideeffect");
  assembly->aligns_stack = LEX_ACCEPT_WORD(lexer, "alignstack");
  assembly->is_intel = LEX_ACCEPT_WORD(lexer, "inteldialect");
  assembly->can_unwind = LEX_ACCEPT_WORD(lexer, "unwind");
  assembly->text = lex_string(lexer);
  lex_expect(lexer, ',');
  assembly->constraints = lex_string(lexer);
  return body_inline_asm(parser->body, assembly);
}

/* An intrinsic needs no declaration. Since threads share the module, the one made up for it belongs to the body. */
static IrGlobal *declare_intrinsic(Parser *parser, String name) {
  IrGlobal *global = ARENA_NEW(parser->lexer.arena, IrGlobal);
  *global =
      (IrGlobal){.kind = IR_GLOBAL_FUNCTION, .index = IR_UNLISTED, .position = parser->reader->position, .name = name};
  global->intrinsic = upgrade_find_intrinsic(parser->reader, name);
  return global;
}

/* Sets `*direct` if the callee is a global. */
static IrValue parse_callee(Parser *parser, const IrType *pointer, IrGlobal **direct) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  if (*start != '@') return LEX_ACCEPT_WORD(lexer, "asm") ? parse_inline_asm(parser) : parse_operand(parser, pointer);
  Name name = lex_name(lexer, start + 1);
  *direct = parser_find_global(parser, name);
  if (!*direct && string_starts_with(name.text, STRING("llvm."))) *direct = declare_intrinsic(parser, name.text);
  if (!*direct || (*direct)->address_space != pointer->address_space) {
    lexer->at = start;
    return parse_operand(parser, pointer); /* Which says what is wrong. */
  }
  return body_address(parser->body, pointer, *direct);
}

static void check_argument(Parser *parser, const IrType *function, uint32_t index, const IrType *type, const char *at) {
  Arena *arena = parser->lexer.arena;
  if (index >= function->count && !function->is_variadic)
    lex_reject_at(&parser->lexer, at, "too many arguments for '%s'", ir_type_name(arena, function));
  if (index < function->count && function->members[index] != type)
    lex_reject_at(&parser->lexer, at, "this argument must have type '%s', not '%s'",
                  ir_type_name(arena, function->members[index]), ir_type_name(arena, type));
}

/* Takes the arguments and their brackets, and pushes each one's value, type and attributes. `written` is the function's
 * type if the call spells that out. Returns what the argument points to that would be a statepoint's callee, if it is a
 * typed pointer. */
static const IrType *parse_arguments(Parser *parser, IrCall *call, const IrType *written) {
  Lexer *lexer = &parser->lexer;
  const IrType *pointee = NULL;
  bool has_attributes = false;
  uint32_t count = 0;
  lex_expect(lexer, '(');
  for (bool has_more = *lexer->at != ')'; has_more; count++) {
    const char *start = lexer->at;
    if (*start == '.' && call->tail == IR_MUST_TAIL && LEX_ACCEPT_WORD(lexer, "...")) break;
    const Phrase *argument = parse_argument_phrase(parser);
    if (count == STATEPOINT_CALLEE) pointee = argument->pointee;
    if (written) check_argument(parser, written, count, argument->type, start);
    has_attributes |= argument->attributes != NULL;
    VEC_PUSH(lexer->arena, &parser->attribute_stack, argument->attributes);
    body_push(parser->body, parse_operand(parser, argument->type));
    VEC_PUSH(lexer->arena, &parser->type_stack, argument->type);
    has_more = *lexer->at == ',';
    if (has_more) lex_take_comma(lexer);
  }
  if (*lexer->at != ')') lex_expected_char(lexer, ')');
  if (written && count < written->count)
    lex_reject(lexer, "too few arguments for '%s'", ir_type_name(lexer->arena, written));
  if (!lex_advance_quickly(lexer, lexer->at + 1)) lex_advance(lexer, lexer->at + 1);
  if (has_attributes)
    call->signature.parameters =
        arena_copy(lexer->arena, parser->attribute_stack.items, count * sizeof(const IrAttributes *));
  return pointee;
}

/* The type of a call that gives only its result's. It is usually that of the callee, which saves looking it up. */
static const IrType *infer_type(Parser *parser, const IrType *result, const IrGlobal *direct) {
  const IrType *guess = direct ? direct->signature.type : NULL, **types = parser->type_stack.items;
  uint32_t count = parser->type_stack.count;
  bool is_right = guess && guess->element == result && guess->count == count && !guess->is_variadic;
  for (uint32_t i = 0; i < count && is_right; i++) is_right = guess->members[i] == types[i];
  return is_right ? guess : ir_function_type(parser->reader->module, parser->trap, result, types, count, false);
}

static void parse_bundles(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  do {
    body_open_bundle(parser->body, lex_string(lexer));
    lex_expect(lexer, '(');
    if (*lexer->at != ')') do
        body_push_bundled(parser->body, parse_operand(parser, parse_type(parser)));
      while (lex_accept(lexer, ','));
    lex_expect(lexer, ')');
  } while (lex_accept(lexer, ','));
  lex_expect(lexer, ']');
}

static void parse_destinations(Parser *parser, IrOp op) {
  LEX_EXPECT_WORD(&parser->lexer, "to");
  IrBlockId normal = parse_label(parser);
  if (op == IR_INVOKE) {
    LEX_EXPECT_WORD(&parser->lexer, "unwind");
    IrBlockId *successors = body_successors(parser->body, 2);
    successors[0] = normal;
    successors[1] = parse_label(parser);
    return;
  }
  parse_label_list(parser);
  IrBlockId *successors = body_successors(parser->body, 1 + parser->labels.count);
  *successors++ = normal;
  VEC_FOR_EACH (label, &parser->labels) *successors++ = *label;
  parser->labels.count = 0;
}

IrInst *parse_call(Parser *parser, const Phrase *opening) {
  Lexer *lexer = &parser->lexer;
  Body *body = parser->body;
  IrOp op = opening->op;
  const IrType *type = opening->type, *written = type->kind == IR_TYPE_FUNCTION ? type : NULL;
  IrGlobal *direct = NULL;
  IrValue callee = parse_callee(parser, opening->address, &direct);
  IrIntrinsic intrinsic = direct ? direct->intrinsic : IR_NO_INTRINSIC;
  if (body_is_debug_intrinsic(intrinsic) && op == IR_CALL) {
    parse_debug_call(parser, intrinsic);
    return NULL;
  }
  IrCall *call = ARENA_NEW(lexer->arena, IrCall);
  call->tail = opening->detail;
  call->signature.convention = opening->convention;
  call->signature.result = opening->attributes;
  body_push(body, callee);
  const IrType *pointee = parse_arguments(parser, call, written);
  if (intrinsic == IR_INTRINSIC_GC_STATEPOINT) upgrade_typed_callee(body, call, pointee);
  call->signature.type = written ? written : infer_type(parser, type, direct);
  parser->type_stack.count = parser->attribute_stack.count = 0;
  if (*lexer->at != '%' && *lexer->at != ',') call->signature.function = parse_function_attributes(parser);
  if (lex_accept(lexer, '[')) parse_bundles(parser);
  if (op != IR_CALL) parse_destinations(parser, op);
  IrInst *inst = body_emit_call(body, op, call);
  inst->flags = opening->flags;
  if (direct && direct->index == IR_UNLISTED) {
    direct->signature.type = direct->value_type = call->signature.type;
    direct->signature.convention = call->signature.convention;
  }
  return inst;
}
