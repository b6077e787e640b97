	.arch armv8.2-a+crypto+dotprod

	.section .text,"ax",@progbits
	.balign 4

	.globl innermost
	.type innermost, @function
	.size innermost, 96
innermost:
.L$16:
	.cfi_startproc
.L1_0:
	stp	x19, x30, [sp, #-48]!
	.cfi_def_cfa 31, 48
	stp	d8, d9, [sp, #16]
	str	d10, [sp, #32]
	.cfi_offset 19, -48
	.cfi_offset 30, -40
	.cfi_offset 72, -32
	.cfi_offset 73, -24
	.cfi_offset 74, -16
	adrp	x8, :got:real
	ldr	x8, [x8, :got_lo12:real]
	ldr	d8, [x8]
	ldr	d9, [x8]
	fadd	d10, d8, d9
	movz	w0, #1
	bl	new_cell
	mov	x19, x0
	bl	collect
	ldr	w0, [x19]
	movz	w1, #1
	bl	expect
	adrp	x8, :got:real
	ldr	x8, [x8, :got_lo12:real]
	str	d8, [x8]
	str	d10, [x8]
	str	d9, [x8]
	ldr	d10, [sp, #32]
	ldp	d8, d9, [sp, #16]
	ldp	x19, x30, [sp], #48
	.cfi_def_cfa 31, 0
	.cfi_restore 19
	.cfi_restore 30
	.cfi_restore 72
	.cfi_restore 73
	.cfi_restore 74
	ret
	.cfi_endproc

	.globl variadic
	.type variadic, @function
	.size variadic, 172
variadic:
	.cfi_startproc
.L2_0:
	stp	x19, x30, [sp, #-16]!
	.cfi_def_cfa 31, 16
	.cfi_offset 19, -16
	.cfi_offset 30, -8
	sub	sp, sp, #224
	.cfi_def_cfa 31, 240
	stp	x1, x2, [sp, #168]
	stp	x3, x4, [sp, #184]
	stp	x5, x6, [sp, #200]
	str	x7, [sp, #216]
	stp	q0, q1, [sp, #32]
	stp	q2, q3, [sp, #64]
	stp	q4, q5, [sp, #96]
	stp	q6, q7, [sp, #128]
	add	x8, sp, #240
	add	x9, sp, #224
	stp	x8, x9, [sp]
	add	x8, sp, #160
	str	x8, [sp, #16]
	movn	w8, #55
	movn	w9, #127
	stp	w8, w9, [sp, #24]
	movz	w0, #2
	bl	new_cell
	mov	x19, x0
	bl	innermost
	ldr	w8, [sp, #24]
	add	w8, w8, #7
	and	w8, w8, #0xfffffff8
	ldp	x9, x10, [sp]
	add	x11, x9, #7
	and	x11, x11, #0xfffffffffffffff8
	add	w12, w8, #8
	cmp	w8, #0
	csel	w12, w8, w12, ge
	str	w12, [sp, #24]
	add	x12, x11, #8
	csel	x9, x12, x9, ge
	str	x9, [sp]
	add	x8, x10, w8, sxtw
	csel	x8, x11, x8, ge
	ldr	w1, [x8]
	ldr	w0, [x19]
	bl	expect
	add	sp, sp, #224
	.cfi_def_cfa 31, 16
	ldp	x19, x30, [sp], #16
	.cfi_def_cfa 31, 0
	.cfi_restore 19
	.cfi_restore 30
	ret
	.cfi_endproc

	.globl large
	.type large, @function
	.size large, 100
large:
	.cfi_startproc
.L3_0:
	stp	x19, x30, [sp, #-16]!
	.cfi_def_cfa 31, 16
	.cfi_offset 19, -16
	.cfi_offset 30, -8
	sub	sp, sp, #299008
	sub	sp, sp, #1008
	.cfi_def_cfa 31, 300032
	movi	v0.16b, #0
	str	q0, [sp]
	movz	w0, #3
	bl	new_cell
	mov	x19, x0
	movz	w8, #1
	strb	w8, [sp, #16]
	str	x19, [sp]
	movz	w0, #0
	movz	w1, #2
	bl	variadic
	ldr	x8, [sp]
	ldr	w0, [x8]
	movz	w1, #3
	bl	expect
	ldr	w0, [x19]
	movz	w1, #3
	bl	expect
	add	sp, sp, #299008
	add	sp, sp, #1008
	.cfi_def_cfa 31, 16
	ldp	x19, x30, [sp], #16
	.cfi_def_cfa 31, 0
	.cfi_restore 19
	.cfi_restore 30
	ret
	.cfi_endproc

	.globl realigned
	.type realigned, @function
	.size realigned, 72
realigned:
	.cfi_startproc
.L4_0:
	stp	x29, x30, [sp, #-32]!
	.cfi_def_cfa 31, 32
	str	x19, [sp, #16]
	.cfi_offset 19, -16
	.cfi_offset 29, -32
	.cfi_offset 30, -24
	add	x29, sp, #0
	.cfi_def_cfa 29, 32
	sub	x16, sp, #16
	and	sp, x16, #0xffffffffffffff00
	movz	w0, #4
	bl	new_cell
	mov	x19, x0
	movz	w8, #1
	strb	w8, [sp]
	bl	large
	ldr	w0, [x19]
	movz	w1, #4
	bl	expect
	add	sp, x29, #0
	.cfi_def_cfa 31, 32
	ldr	x19, [sp, #16]
	ldp	x29, x30, [sp], #32
	.cfi_def_cfa 31, 0
	.cfi_restore 19
	.cfi_restore 29
	.cfi_restore 30
	ret
	.cfi_endproc

	.globl dynamic
	.type dynamic, @function
	.size dynamic, 92
dynamic:
	.cfi_startproc
.L5_0:
	stp	x29, x30, [sp, #-32]!
	.cfi_def_cfa 31, 32
	stp	x19, x20, [sp, #16]
	.cfi_offset 19, -16
	.cfi_offset 20, -8
	.cfi_offset 29, -32
	.cfi_offset 30, -24
	add	x29, sp, #0
	.cfi_def_cfa 29, 32
	mov	w19, w0
	movz	w0, #5
	bl	new_cell
	mov	x20, x0
	mov	w8, w19
	add	x8, x8, #15
	and	x8, x8, #0xfffffffffffffff0
	add	x9, sp, #0
	sub	x8, x9, x8
	add	sp, x8, #0
	movz	w9, #1
	strb	w9, [x8]
	bl	realigned
	ldr	w0, [x20]
	movz	w1, #5
	bl	expect
	add	sp, x29, #0
	.cfi_def_cfa 31, 32
	ldp	x19, x20, [sp, #16]
	ldp	x29, x30, [sp], #32
	.cfi_def_cfa 31, 0
	.cfi_restore 19
	.cfi_restore 20
	.cfi_restore 29
	.cfi_restore 30
	ret
	.cfi_endproc

	.globl wrapped
	.type wrapped, @function
	.size wrapped, 44
wrapped:
	.cfi_startproc
.L6_0:
	tbz	x1, #0, .L6_2
.L6_1:
	ldr	w0, [x0]
	ret
.L6_2:
	stp	x19, x30, [sp, #-16]!
	.cfi_def_cfa 31, 16
	.cfi_offset 19, -16
	.cfi_offset 30, -8
	mov	x19, x0
	movz	w0, #40
	bl	dynamic
	mov	x0, x19
	ldp	x19, x30, [sp], #16
	.cfi_def_cfa 31, 0
	.cfi_restore 19
	.cfi_restore 30
	ldr	w0, [x0]
	ret
	.cfi_endproc

	.globl cold
	.type cold, @function
	.size cold, 48
cold:
	.cfi_startproc
.L7_0:
	stp	x19, x30, [sp, #-16]!
	.cfi_def_cfa 31, 16
	.cfi_offset 19, -16
	.cfi_offset 30, -8
	movz	w0, #6
	bl	new_cell
	mov	x19, x0
	movz	w1, #0
	bl	wrapped
	ldr	w8, [x19]
	mov	w1, w0
	mov	w0, w8
	bl	expect
	ldp	x19, x30, [sp], #16
	.cfi_def_cfa 31, 0
	.cfi_restore 19
	.cfi_restore 30
	ret
	.cfi_endproc

	.globl preserves_all
	.type preserves_all, @function
	.size preserves_all, 176
preserves_all:
	.cfi_startproc
.L8_0:
	sub	sp, sp, #464
	.cfi_def_cfa 31, 464
	stp	x9, x10, [sp]
	stp	x11, x12, [sp, #16]
	stp	x13, x14, [sp, #32]
	stp	x15, x19, [sp, #48]
	str	x30, [sp, #64]
	stp	q8, q9, [sp, #80]
	stp	q10, q11, [sp, #112]
	stp	q12, q13, [sp, #144]
	stp	q14, q15, [sp, #176]
	stp	q16, q17, [sp, #208]
	stp	q18, q19, [sp, #240]
	stp	q20, q21, [sp, #272]
	stp	q22, q23, [sp, #304]
	stp	q24, q25, [sp, #336]
	stp	q26, q27, [sp, #368]
	stp	q28, q29, [sp, #400]
	stp	q30, q31, [sp, #432]
	.cfi_offset 9, -464
	.cfi_offset 10, -456
	.cfi_offset 11, -448
	.cfi_offset 12, -440
	.cfi_offset 13, -432
	.cfi_offset 14, -424
	.cfi_offset 15, -416
	.cfi_offset 19, -408
	.cfi_offset 30, -400
	.cfi_offset 72, -384
	.cfi_offset 73, -368
	.cfi_offset 74, -352
	.cfi_offset 75, -336
	.cfi_offset 76, -320
	.cfi_offset 77, -304
	.cfi_offset 78, -288
	.cfi_offset 79, -272
	.cfi_offset 80, -256
	.cfi_offset 81, -240
	.cfi_offset 82, -224
	.cfi_offset 83, -208
	.cfi_offset 84, -192
	.cfi_offset 85, -176
	.cfi_offset 86, -160
	.cfi_offset 87, -144
	.cfi_offset 88, -128
	.cfi_offset 89, -112
	.cfi_offset 90, -96
	.cfi_offset 91, -80
	.cfi_offset 92, -64
	.cfi_offset 93, -48
	.cfi_offset 94, -32
	.cfi_offset 95, -16
	movz	w0, #7
	bl	new_cell
	mov	x19, x0
	bl	cold
	ldr	w0, [x19]
	movz	w1, #7
	bl	expect
	ldp	q30, q31, [sp, #432]
	ldp	q28, q29, [sp, #400]
	ldp	q26, q27, [sp, #368]
	ldp	q24, q25, [sp, #336]
	ldp	q22, q23, [sp, #304]
	ldp	q20, q21, [sp, #272]
	ldp	q18, q19, [sp, #240]
	ldp	q16, q17, [sp, #208]
	ldp	q14, q15, [sp, #176]
	ldp	q12, q13, [sp, #144]
	ldp	q10, q11, [sp, #112]
	ldp	q8, q9, [sp, #80]
	ldr	x30, [sp, #64]
	ldp	x15, x19, [sp, #48]
	ldp	x13, x14, [sp, #32]
	ldp	x11, x12, [sp, #16]
	ldp	x9, x10, [sp]
	.cfi_restore 9
	.cfi_restore 10
	.cfi_restore 11
	.cfi_restore 12
	.cfi_restore 13
	.cfi_restore 14
	.cfi_restore 15
	.cfi_restore 19
	.cfi_restore 30
	.cfi_restore 72
	.cfi_restore 73
	.cfi_restore 74
	.cfi_restore 75
	.cfi_restore 76
	.cfi_restore 77
	.cfi_restore 78
	.cfi_restore 79
	.cfi_restore 80
	.cfi_restore 81
	.cfi_restore 82
	.cfi_restore 83
	.cfi_restore 84
	.cfi_restore 85
	.cfi_restore 86
	.cfi_restore 87
	.cfi_restore 88
	.cfi_restore 89
	.cfi_restore 90
	.cfi_restore 91
	.cfi_restore 92
	.cfi_restore 93
	.cfi_restore 94
	.cfi_restore 95
	add	sp, sp, #464
	.cfi_def_cfa 31, 0
	ret
	.cfi_endproc

	.globl test
	.type test, @function
	.size test, 96
test:
	.cfi_startproc
.L9_0:
	stp	x19, x20, [sp, #-32]!
	.cfi_def_cfa 31, 32
	stp	x21, x30, [sp, #16]
	.cfi_offset 19, -32
	.cfi_offset 20, -24
	.cfi_offset 21, -16
	.cfi_offset 30, -8
	movz	w0, #8
	bl	new_cell
	mov	x19, x0
	movz	w0, #9
	bl	new_cell
	mov	x20, x0
	movz	w0, #10
	bl	new_cell
	mov	x21, x0
	bl	preserves_all
	ldr	w0, [x19]
	movz	w1, #8
	bl	expect
	ldr	w0, [x20]
	movz	w1, #9
	bl	expect
	ldr	w0, [x21]
	movz	w1, #10
	bl	expect
	ldp	x21, x30, [sp, #16]
	ldp	x19, x20, [sp], #32
	.cfi_def_cfa 31, 0
	.cfi_restore 19
	.cfi_restore 20
	.cfi_restore 21
	.cfi_restore 30
	ret
	.cfi_endproc

	.section .belay_gcmap,"ao",@progbits,.L$16
	.balign 4
.L$27:
	.byte 0x01,0x02,0x08,0x00,0xf2,0x01,0x00,0x00,0x28,0x00,0x00,0x00,0x04,0x00,0x00,0x00
	.byte 0x13,0x00,0x00,0x00,0x00,0x00,0x04,0x00,0x0a,0x00,0x0f,0x00,0x13,0x00,0x21,0x00
	.byte 0x24,0x00,0x3e,0x00,0x41,0x00,0x5b,0x00,0x5e,0x00,0x7c,0x00,0x7f,0x00,0xa1,0x00
	.byte 0xa5,0x00,0xc0,0x00,0xc7,0x00,0xc0,0x00,0x5b,0x01,0x5f,0x01,0x82,0x01,0x86,0x01
	.byte 0x8d,0x01,0x94,0x01,0x00,0x08,0x88,0x90,0x00,0x1c,0x64,0x74,0xa8,0xd0,0x08,0x24
	.byte 0x30,0x98,0xa0,0x08,0x14,0x20,0x28,0x00,0x30,0x00,0x00,0x00,0x00,0x00,0x00,0x00
	.byte 0xd8,0xff,0xff,0xff,0x1f,0x1f,0x00,0x04,0x13,0x00,0xfa,0xff,0x48,0x00,0xfc,0xff
	.byte 0x49,0x00,0xfd,0xff,0x4a,0x00,0xfe,0xff,0x01,0x00,0x00,0x01,0x80,0x80,0x80,0x01
	.byte 0x00,0xf0,0x00,0x00,0x00,0x00,0x00,0x00,0x00,0xf8,0xff,0xff,0xff,0x1f,0x1f,0x00
	.byte 0x01,0x13,0x00,0xfe,0xff,0x2a,0x00,0x00,0x2a,0x80,0x80,0x80,0x01,0x00,0x00,0x94
	.byte 0x04,0x00,0x00,0x00,0x00,0x00,0xf8,0xff,0xff,0xff,0x1f,0x1f,0x00,0x01,0x13,0x00
	.byte 0xfe,0xff,0x47,0x00,0x03,0x47,0x80,0x80,0x80,0x01,0x03,0x20,0x00,0x00,0x00,0x00
	.byte 0x00,0x00,0x00,0xe8,0xff,0xff,0xff,0x1d,0x1f,0x00,0x02,0x13,0x00,0xfe,0xff,0x1d
	.byte 0x00,0xfc,0xff,0x64,0x00,0x00,0x64,0x80,0x80,0x80,0x01,0x00,0x20,0x00,0x00,0x00
	.byte 0x00,0x00,0x00,0x00,0xe8,0xff,0xff,0xff,0x1d,0x1f,0x00,0x03,0x13,0x00,0xfe,0xff
	.byte 0x14,0x00,0xff,0xff,0x1d,0x00,0xfc,0xff,0x85,0x01,0x00,0x00,0x85,0x01,0x80,0x80
	.byte 0x80,0x02,0x00,0x10,0x00,0x00,0x00,0x00,0x00,0x00,0x00,0xf8,0xff,0xff,0xff,0x1f
	.byte 0x1f,0x00,0x01,0x13,0x00,0xfe,0xff,0xac,0x01,0x80,0x80,0x80,0x01,0x00,0xac,0x01
	.byte 0x00,0x00,0xd0,0x01,0x00,0x00,0x00,0x00,0x00,0x00,0x70,0xfe,0xff,0xff,0x1f,0x1f
	.byte 0x00,0x20,0x09,0x00,0xc6,0xff,0x0a,0x00,0xc7,0xff,0x0b,0x00,0xc8,0xff,0x0c,0x00
	.byte 0xc9,0xff,0x0d,0x00,0xca,0xff,0x0e,0x00,0xcb,0xff,0x0f,0x00,0xcc,0xff,0x13,0x00
	.byte 0xcd,0xff,0x48,0x00,0xd0,0xff,0x49,0x00,0xd2,0xff,0x4a,0x00,0xd4,0xff,0x4b,0x00
	.byte 0xd6,0xff,0x4c,0x00,0xd8,0xff,0x4d,0x00,0xda,0xff,0x4e,0x00,0xdc,0xff,0x4f,0x00
	.byte 0xde,0xff,0x50,0x00,0xe0,0xff,0x51,0x00,0xe2,0xff,0x52,0x00,0xe4,0xff,0x53,0x00
	.byte 0xe6,0xff,0x54,0x00,0xe8,0xff,0x55,0x00,0xea,0xff,0x56,0x00,0xec,0xff,0x57,0x00
	.byte 0xee,0xff,0x58,0x00,0xf0,0xff,0x59,0x00,0xf2,0xff,0x5a,0x00,0xf4,0xff,0x5b,0x00
	.byte 0xf6,0xff,0x5c,0x00,0xf8,0xff,0x5d,0x00,0xfa,0xff,0x5e,0x00,0xfc,0xff,0x5f,0x00
	.byte 0xfe,0xff,0xcb,0x01,0x00,0x00,0xcb,0x01,0x80,0x80,0x80,0x01,0x00,0x20,0x00,0x00
	.byte 0x00,0x00,0x00,0x00,0x00,0xf8,0xff,0xff,0xff,0x1f,0x1f,0x00,0x03,0x13,0x00,0xfc
	.byte 0xff,0x14,0x00,0xfd,0xff,0x15,0x00,0xfe,0xff,0xe6,0x02,0x00,0x00,0xe6,0x02,0x80
	.byte 0x80,0x80,0x01,0x00,0xe6,0x02,0x80,0x80,0x80,0x03,0x00,0xe6,0x02,0x80,0x80,0x80
	.byte 0x07,0x00

	.section .belay_gcmap_index,"ao",@note,.L$16
	.balign 4
	.byte 0x06,0x00,0x00,0x00,0x08,0x00,0x00,0x00,0x67,0x6d,0x61,0x70,0x62,0x65,0x6c,0x61
	.byte 0x79,0x00,0x00,0x00
	.long .L$16-.
	.long .L$27-.

	.section .data,"aw",@progbits
	.balign 8

	.globl real
	.type real, @object
	.size real, 8
real:
	.byte 0x00,0x00,0x00,0x00,0x00,0x00,0xf8,0x3f

	.section ".note.GNU-stack","",@progbits
