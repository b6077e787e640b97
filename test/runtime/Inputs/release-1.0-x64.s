
	.section .text,"ax",@progbits
	.balign 16

	.globl innermost
	.type innermost, @function
	.size innermost, 116
innermost:
.L$16:
	.cfi_startproc
.L1_0:
	pushq	%rbx
	.cfi_def_cfa 7, 16
	subq	$32, %rsp
	.cfi_def_cfa 7, 48
	.cfi_offset 3, -16
	movq	real@GOTPCREL(%rip), %rax
	movsd	(%rax), %xmm0
	movsd	%xmm0, (%rsp)
	movsd	(%rax), %xmm1
	movsd	%xmm1, 8(%rsp)
	movaps	%xmm0, %xmm2
	addsd	%xmm1, %xmm2
	movsd	%xmm2, 16(%rsp)
	movl	$1, %edi
	callq	new_cell@PLT
	movq	%rax, %rbx
	callq	collect@PLT
	movl	(%rbx), %edi
	movl	$1, %esi
	callq	expect@PLT
	movsd	(%rsp), %xmm0
	movq	real@GOTPCREL(%rip), %rax
	movsd	%xmm0, (%rax)
	movsd	16(%rsp), %xmm0
	movsd	%xmm0, (%rax)
	movsd	8(%rsp), %xmm0
	movsd	%xmm0, (%rax)
	addq	$32, %rsp
	.cfi_def_cfa 7, 16
	popq	%rbx
	.cfi_def_cfa 7, 8
	retq
	.cfi_endproc
	.fill 3, 4, 0xcccccccc

	.globl variadic
	.type variadic, @function
	.size variadic, 206
variadic:
	.cfi_startproc
.L2_0:
	pushq	%rbx
	.cfi_def_cfa 7, 16
	subq	$208, %rsp
	.cfi_def_cfa 7, 224
	.cfi_offset 3, -16
	movq	%rsi, 40(%rsp)
	movq	%rdx, 48(%rsp)
	movq	%rcx, 56(%rsp)
	movq	%r8, 64(%rsp)
	movq	%r9, 72(%rsp)
	movaps	%xmm0, 80(%rsp)
	movaps	%xmm1, 96(%rsp)
	movaps	%xmm2, 112(%rsp)
	movaps	%xmm3, 128(%rsp)
	movaps	%xmm4, 144(%rsp)
	movaps	%xmm5, 160(%rsp)
	movaps	%xmm6, 176(%rsp)
	movaps	%xmm7, 192(%rsp)
	movl	$8, (%rsp)
	movl	$48, 4(%rsp)
	leaq	224(%rsp), %rax
	movq	%rax, 8(%rsp)
	leaq	32(%rsp), %rax
	movq	%rax, 16(%rsp)
	movl	$2, %edi
	callq	new_cell@PLT
	movq	%rax, %rbx
	callq	innermost@PLT
	movq	8(%rsp), %rax
	leaq	8(%rax), %rcx
	movl	(%rsp), %edx
	movl	%edx, %esi
	addq	16(%rsp), %rsi
	leal	8(%rdx), %edi
	cmpl	$40, %edx
	cmoval	%edx, %edi
	movl	%edi, (%rsp)
	cmovbeq	%rax, %rcx
	movq	%rcx, 8(%rsp)
	cmovbeq	%rsi, %rax
	movl	(%rax), %esi
	movl	(%rbx), %edi
	callq	expect@PLT
	addq	$208, %rsp
	.cfi_def_cfa 7, 16
	popq	%rbx
	.cfi_def_cfa 7, 8
	retq
	.cfi_endproc
	.fill 2, 1, 0xcc

	.globl large
	.type large, @function
	.size large, 88
large:
	.cfi_startproc
.L3_0:
	pushq	%rbx
	.cfi_def_cfa 7, 16
	subq	$300016, %rsp
	.cfi_def_cfa 7, 300032
	.cfi_offset 3, -16
	xorps	%xmm0, %xmm0
	movups	%xmm0, (%rsp)
	movl	$3, %edi
	callq	new_cell@PLT
	movq	%rax, %rbx
	movb	$1, 16(%rsp)
	movq	%rbx, (%rsp)
	xorl	%edi, %edi
	movl	$2, %esi
	xorl	%eax, %eax
	callq	variadic@PLT
	movq	(%rsp), %rax
	movl	(%rax), %edi
	movl	$3, %esi
	callq	expect@PLT
	movl	(%rbx), %edi
	movl	$3, %esi
	callq	expect@PLT
	addq	$300016, %rsp
	.cfi_def_cfa 7, 16
	popq	%rbx
	.cfi_def_cfa 7, 8
	retq
	.cfi_endproc
	.fill 2, 4, 0xcccccccc

	.globl realigned
	.type realigned, @function
	.size realigned, 54
realigned:
	.cfi_startproc
.L4_0:
	pushq	%rbp
	.cfi_def_cfa 7, 16
	.cfi_offset 6, -16
	movq	%rsp, %rbp
	.cfi_def_cfa 6, 16
	pushq	%rbx
	pushq	%rax
	.cfi_offset 3, -24
	andq	$-256, %rsp
	movl	$4, %edi
	callq	new_cell@PLT
	movq	%rax, %rbx
	movb	$1, (%rsp)
	callq	large@PLT
	movl	(%rbx), %edi
	movl	$4, %esi
	callq	expect@PLT
	leaq	-8(%rbp), %rsp
	popq	%rbx
	popq	%rbp
	.cfi_def_cfa 7, 8
	retq
	.cfi_endproc
	.fill 10, 1, 0xcc

	.globl dynamic
	.type dynamic, @function
	.size dynamic, 73
dynamic:
	.cfi_startproc
.L5_0:
	pushq	%rbp
	.cfi_def_cfa 7, 16
	.cfi_offset 6, -16
	movq	%rsp, %rbp
	.cfi_def_cfa 6, 16
	pushq	%r12
	pushq	%rbx
	.cfi_offset 3, -32
	.cfi_offset 12, -24
	movl	%edi, %ebx
	movl	$5, %edi
	callq	new_cell@PLT
	movq	%rax, %r12
	movl	%ebx, %ebx
	addq	$15, %rbx
	andq	$-16, %rbx
	leaq	(%rsp), %rax
	subq	%rbx, %rax
	leaq	(%rax), %rsp
	movb	$1, (%rax)
	callq	realigned@PLT
	movl	(%r12), %edi
	movl	$5, %esi
	callq	expect@PLT
	leaq	-16(%rbp), %rsp
	popq	%rbx
	popq	%r12
	popq	%rbp
	.cfi_def_cfa 7, 8
	retq
	.cfi_endproc
	.fill 7, 1, 0xcc

	.globl wrapped
	.type wrapped, @function
	.size wrapped, 30
wrapped:
	.cfi_startproc
.L6_0:
	testb	$1, %sil
	je	.L6_2
.L6_1:
	movl	(%rdi), %eax
	retq
.L6_2:
	pushq	%rbx
	.cfi_def_cfa 7, 16
	.cfi_offset 3, -16
	movq	%rdi, %rbx
	movl	$40, %edi
	callq	dynamic@PLT
	movq	%rbx, %rdi
	popq	%rbx
	.cfi_def_cfa 7, 8
	movl	(%rdi), %eax
	retq
	.cfi_endproc
	.fill 2, 1, 0xcc

	.globl cold
	.type cold, @function
	.size cold, 295
cold:
	.cfi_startproc
.L7_0:
	pushq	%r11
	.cfi_def_cfa 7, 16
	pushq	%r10
	.cfi_def_cfa 7, 24
	pushq	%r9
	.cfi_def_cfa 7, 32
	pushq	%r8
	.cfi_def_cfa 7, 40
	pushq	%rdi
	.cfi_def_cfa 7, 48
	pushq	%rsi
	.cfi_def_cfa 7, 56
	pushq	%rbx
	.cfi_def_cfa 7, 64
	pushq	%rdx
	.cfi_def_cfa 7, 72
	pushq	%rcx
	.cfi_def_cfa 7, 80
	subq	$256, %rsp
	.cfi_def_cfa 7, 336
	movaps	%xmm0, 240(%rsp)
	movaps	%xmm1, 224(%rsp)
	movaps	%xmm2, 208(%rsp)
	movaps	%xmm3, 192(%rsp)
	movaps	%xmm4, 176(%rsp)
	movaps	%xmm5, 160(%rsp)
	movaps	%xmm6, 144(%rsp)
	movaps	%xmm7, 128(%rsp)
	movaps	%xmm8, 112(%rsp)
	movaps	%xmm9, 96(%rsp)
	movaps	%xmm10, 80(%rsp)
	movaps	%xmm11, 64(%rsp)
	movaps	%xmm12, 48(%rsp)
	movaps	%xmm13, 32(%rsp)
	movaps	%xmm14, 16(%rsp)
	movaps	%xmm15, (%rsp)
	.cfi_offset 2, -80
	.cfi_offset 1, -72
	.cfi_offset 3, -64
	.cfi_offset 4, -56
	.cfi_offset 5, -48
	.cfi_offset 8, -40
	.cfi_offset 9, -32
	.cfi_offset 10, -24
	.cfi_offset 11, -16
	.cfi_offset 17, -96
	.cfi_offset 18, -112
	.cfi_offset 19, -128
	.cfi_offset 20, -144
	.cfi_offset 21, -160
	.cfi_offset 22, -176
	.cfi_offset 23, -192
	.cfi_offset 24, -208
	.cfi_offset 25, -224
	.cfi_offset 26, -240
	.cfi_offset 27, -256
	.cfi_offset 28, -272
	.cfi_offset 29, -288
	.cfi_offset 30, -304
	.cfi_offset 31, -320
	.cfi_offset 32, -336
	movl	$6, %edi
	callq	new_cell@PLT
	movq	%rax, %rbx
	movq	%rbx, %rdi
	xorl	%esi, %esi
	callq	wrapped@PLT
	movl	(%rbx), %edi
	movl	%eax, %esi
	callq	expect@PLT
	movaps	240(%rsp), %xmm0
	movaps	224(%rsp), %xmm1
	movaps	208(%rsp), %xmm2
	movaps	192(%rsp), %xmm3
	movaps	176(%rsp), %xmm4
	movaps	160(%rsp), %xmm5
	movaps	144(%rsp), %xmm6
	movaps	128(%rsp), %xmm7
	movaps	112(%rsp), %xmm8
	movaps	96(%rsp), %xmm9
	movaps	80(%rsp), %xmm10
	movaps	64(%rsp), %xmm11
	movaps	48(%rsp), %xmm12
	movaps	32(%rsp), %xmm13
	movaps	16(%rsp), %xmm14
	movaps	(%rsp), %xmm15
	addq	$256, %rsp
	.cfi_def_cfa 7, 80
	popq	%rcx
	.cfi_def_cfa 7, 72
	popq	%rdx
	.cfi_def_cfa 7, 64
	popq	%rbx
	.cfi_def_cfa 7, 56
	popq	%rsi
	.cfi_def_cfa 7, 48
	popq	%rdi
	.cfi_def_cfa 7, 40
	popq	%r8
	.cfi_def_cfa 7, 32
	popq	%r9
	.cfi_def_cfa 7, 24
	popq	%r10
	.cfi_def_cfa 7, 16
	popq	%r11
	.cfi_def_cfa 7, 8
	retq
	.cfi_endproc
	.fill 9, 1, 0xcc

	.globl preserves_all
	.type preserves_all, @function
	.size preserves_all, 291
preserves_all:
	.cfi_startproc
.L8_0:
	pushq	%r10
	.cfi_def_cfa 7, 16
	pushq	%r9
	.cfi_def_cfa 7, 24
	pushq	%r8
	.cfi_def_cfa 7, 32
	pushq	%rdi
	.cfi_def_cfa 7, 40
	pushq	%rsi
	.cfi_def_cfa 7, 48
	pushq	%rbx
	.cfi_def_cfa 7, 56
	pushq	%rdx
	.cfi_def_cfa 7, 64
	pushq	%rcx
	.cfi_def_cfa 7, 72
	pushq	%rax
	.cfi_def_cfa 7, 80
	subq	$256, %rsp
	.cfi_def_cfa 7, 336
	movaps	%xmm0, 240(%rsp)
	movaps	%xmm1, 224(%rsp)
	movaps	%xmm2, 208(%rsp)
	movaps	%xmm3, 192(%rsp)
	movaps	%xmm4, 176(%rsp)
	movaps	%xmm5, 160(%rsp)
	movaps	%xmm6, 144(%rsp)
	movaps	%xmm7, 128(%rsp)
	movaps	%xmm8, 112(%rsp)
	movaps	%xmm9, 96(%rsp)
	movaps	%xmm10, 80(%rsp)
	movaps	%xmm11, 64(%rsp)
	movaps	%xmm12, 48(%rsp)
	movaps	%xmm13, 32(%rsp)
	movaps	%xmm14, 16(%rsp)
	movaps	%xmm15, (%rsp)
	.cfi_offset 0, -80
	.cfi_offset 2, -72
	.cfi_offset 1, -64
	.cfi_offset 3, -56
	.cfi_offset 4, -48
	.cfi_offset 5, -40
	.cfi_offset 8, -32
	.cfi_offset 9, -24
	.cfi_offset 10, -16
	.cfi_offset 17, -96
	.cfi_offset 18, -112
	.cfi_offset 19, -128
	.cfi_offset 20, -144
	.cfi_offset 21, -160
	.cfi_offset 22, -176
	.cfi_offset 23, -192
	.cfi_offset 24, -208
	.cfi_offset 25, -224
	.cfi_offset 26, -240
	.cfi_offset 27, -256
	.cfi_offset 28, -272
	.cfi_offset 29, -288
	.cfi_offset 30, -304
	.cfi_offset 31, -320
	.cfi_offset 32, -336
	movl	$7, %edi
	callq	new_cell@PLT
	movq	%rax, %rbx
	callq	cold@PLT
	movl	(%rbx), %edi
	movl	$7, %esi
	callq	expect@PLT
	movaps	240(%rsp), %xmm0
	movaps	224(%rsp), %xmm1
	movaps	208(%rsp), %xmm2
	movaps	192(%rsp), %xmm3
	movaps	176(%rsp), %xmm4
	movaps	160(%rsp), %xmm5
	movaps	144(%rsp), %xmm6
	movaps	128(%rsp), %xmm7
	movaps	112(%rsp), %xmm8
	movaps	96(%rsp), %xmm9
	movaps	80(%rsp), %xmm10
	movaps	64(%rsp), %xmm11
	movaps	48(%rsp), %xmm12
	movaps	32(%rsp), %xmm13
	movaps	16(%rsp), %xmm14
	movaps	(%rsp), %xmm15
	addq	$256, %rsp
	.cfi_def_cfa 7, 80
	popq	%rax
	.cfi_def_cfa 7, 72
	popq	%rcx
	.cfi_def_cfa 7, 64
	popq	%rdx
	.cfi_def_cfa 7, 56
	popq	%rbx
	.cfi_def_cfa 7, 48
	popq	%rsi
	.cfi_def_cfa 7, 40
	popq	%rdi
	.cfi_def_cfa 7, 32
	popq	%r8
	.cfi_def_cfa 7, 24
	popq	%r9
	.cfi_def_cfa 7, 16
	popq	%r10
	.cfi_def_cfa 7, 8
	retq
	.cfi_endproc
	.fill 13, 1, 0xcc

	.globl test
	.type test, @function
	.size test, 92
test:
	.cfi_startproc
.L9_0:
	pushq	%r12
	.cfi_def_cfa 7, 16
	pushq	%rbp
	.cfi_def_cfa 7, 24
	pushq	%rbx
	.cfi_def_cfa 7, 32
	.cfi_offset 3, -32
	.cfi_offset 6, -24
	.cfi_offset 12, -16
	movl	$8, %edi
	callq	new_cell@PLT
	movq	%rax, %rbx
	movl	$9, %edi
	callq	new_cell@PLT
	movq	%rax, %rbp
	movl	$10, %edi
	callq	new_cell@PLT
	movq	%rax, %r12
	callq	preserves_all@PLT
	movl	(%rbx), %edi
	movl	$8, %esi
	callq	expect@PLT
	movl	(%rbp), %edi
	movl	$9, %esi
	callq	expect@PLT
	movl	(%r12), %edi
	movl	$10, %esi
	callq	expect@PLT
	popq	%rbx
	.cfi_def_cfa 7, 24
	popq	%rbp
	.cfi_def_cfa 7, 16
	popq	%r12
	.cfi_def_cfa 7, 8
	retq
	.cfi_endproc

	.section .belay_gcmap,"ao",@progbits,.L$16
	.balign 4
.L$27:
	.byte 0x01,0x02,0x08,0x00,0x29,0x02,0x00,0x00,0x36,0x00,0x00,0x00,0x05,0x00,0x00,0x00
	.byte 0x13,0x00,0x00,0x00,0x00,0x00,0x04,0x00,0x0a,0x00,0x0d,0x00,0x0f,0x00,0x13,0x00
	.byte 0x15,0x00,0x18,0x00,0x2f,0x00,0x32,0x00,0x49,0x00,0x4c,0x00,0x67,0x00,0x6a,0x00
	.byte 0x89,0x00,0x8c,0x00,0xa5,0x00,0x1d,0x01,0x21,0x01,0x99,0x01,0x9d,0x01,0xbd,0x01
	.byte 0xc1,0x01,0xc5,0x01,0xca,0x01,0x00,0x08,0xd2,0xda,0x33,0x4d,0x91,0x9d,0xcd,0xec
	.byte 0x21,0xb7,0xc4,0xe6,0xee,0x98,0xa5,0xb2,0xba,0x00,0x30,0x00,0x00,0x00,0x00,0x00
	.byte 0x00,0x00,0xf8,0xff,0xff,0xff,0x07,0x07,0x00,0x01,0x03,0x00,0xfe,0xff,0x01,0x00
	.byte 0x00,0x01,0x20,0x00,0xe0,0x00,0x00,0x00,0x00,0x00,0x00,0x00,0xf8,0xff,0xff,0xff
	.byte 0x07,0x07,0x00,0x01,0x03,0x00,0xfe,0xff,0x1b,0x00,0x00,0x1b,0x20,0x00,0x00,0x94
	.byte 0x04,0x00,0x00,0x00,0x00,0x00,0xf8,0xff,0xff,0xff,0x07,0x07,0x00,0x01,0x03,0x00
	.byte 0xfe,0xff,0x35,0x00,0x03,0x35,0x20,0x03,0x10,0x00,0x00,0x00,0x00,0x00,0x00,0x00
	.byte 0xf8,0xff,0xff,0xff,0x06,0x07,0x00,0x02,0x03,0x00,0xfd,0xff,0x06,0x00,0xfe,0xff
	.byte 0x4f,0x00,0x00,0x4f,0x20,0x00,0x10,0x00,0x00,0x00,0x00,0x00,0x00,0x00,0xf8,0xff
	.byte 0xff,0xff,0x06,0x07,0x00,0x03,0x03,0x00,0xfc,0xff,0x06,0x00,0xfe,0xff,0x0c,0x00
	.byte 0xfd,0xff,0x6d,0x00,0x00,0x6d,0x80,0x80,0x01,0x00,0x10,0x00,0x00,0x00,0x00,0x00
	.byte 0x00,0x00,0xf8,0xff,0xff,0xff,0x07,0x07,0x00,0x01,0x03,0x00,0xfe,0xff,0x91,0x01
	.byte 0x20,0x00,0x50,0x01,0x00,0x00,0x00,0x00,0x00,0x00,0xf8,0xff,0xff,0xff,0x07,0x07
	.byte 0x00,0x19,0x02,0x00,0xf6,0xff,0x01,0x00,0xf7,0xff,0x03,0x00,0xf8,0xff,0x04,0x00
	.byte 0xf9,0xff,0x05,0x00,0xfa,0xff,0x08,0x00,0xfb,0xff,0x09,0x00,0xfc,0xff,0x0a,0x00
	.byte 0xfd,0xff,0x0b,0x00,0xfe,0xff,0x11,0x00,0xf4,0xff,0x12,0x00,0xf2,0xff,0x13,0x00
	.byte 0xf0,0xff,0x14,0x00,0xee,0xff,0x15,0x00,0xec,0xff,0x16,0x00,0xea,0xff,0x17,0x00
	.byte 0xe8,0xff,0x18,0x00,0xe6,0xff,0x19,0x00,0xe4,0xff,0x1a,0x00,0xe2,0xff,0x1b,0x00
	.byte 0xe0,0xff,0x1c,0x00,0xde,0xff,0x1d,0x00,0xdc,0xff,0x1e,0x00,0xda,0xff,0x1f,0x00
	.byte 0xd8,0xff,0x20,0x00,0xd6,0xff,0xa9,0x01,0x00,0x00,0xa9,0x01,0x20,0x00,0x50,0x01
	.byte 0x00,0x00,0x00,0x00,0x00,0x00,0xf8,0xff,0xff,0xff,0x07,0x07,0x00,0x19,0x00,0x00
	.byte 0xf6,0xff,0x02,0x00,0xf7,0xff,0x01,0x00,0xf8,0xff,0x03,0x00,0xf9,0xff,0x04,0x00
	.byte 0xfa,0xff,0x05,0x00,0xfb,0xff,0x08,0x00,0xfc,0xff,0x09,0x00,0xfd,0xff,0x0a,0x00
	.byte 0xfe,0xff,0x11,0x00,0xf4,0xff,0x12,0x00,0xf2,0xff,0x13,0x00,0xf0,0xff,0x14,0x00
	.byte 0xee,0xff,0x15,0x00,0xec,0xff,0x16,0x00,0xea,0xff,0x17,0x00,0xe8,0xff,0x18,0x00
	.byte 0xe6,0xff,0x19,0x00,0xe4,0xff,0x1a,0x00,0xe2,0xff,0x1b,0x00,0xe0,0xff,0x1c,0x00
	.byte 0xde,0xff,0x1d,0x00,0xdc,0xff,0x1e,0x00,0xda,0xff,0x1f,0x00,0xd8,0xff,0x20,0x00
	.byte 0xd6,0xff,0xa5,0x02,0x00,0x00,0xa5,0x02,0x20,0x00,0x20,0x00,0x00,0x00,0x00,0x00
	.byte 0x00,0x00,0xf8,0xff,0xff,0xff,0x07,0x07,0x00,0x03,0x03,0x00,0xfc,0xff,0x06,0x00
	.byte 0xfd,0xff,0x0c,0x00,0xfe,0xff,0xa1,0x03,0x00,0x00,0xa1,0x03,0x20,0x00,0xa1,0x03
	.byte 0xa0,0x02,0x00,0xa1,0x03,0xa0,0x82,0x01,0x00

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
