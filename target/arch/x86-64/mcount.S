/*
 * The hooks of -pg. GCC calls them with the function's arguments still in their registers, so all
 * but the flags and %xmm8 to %xmm15 are kept. A call that this thread has made before is counted
 * here; any other goes to rtgprof_lane_call().
 */
#include <cet.h>

#include "../../../gmon/snapshot_format.h"
#include "../../os/posix/calls.h"

#define ENTRY_SHIFT 5

.macro hook name, caller
    .globl \name
    .type \name, @function
    .p2align 6
\name:
    .cfi_startproc
    _CET_ENDBR
    movq %rax, -8(%rsp)             /* the red zone is safe from signals */
    movq rtgprof_arc_gate@GOTPCREL(%rip), %rax
    cmpq $0, (%rax)
    je 3f
    movq %rdi, -16(%rsp)
    movq %rsi, -24(%rsp)
    movq %rcx, -32(%rsp)
    movq \caller, %rdi
    movq (%rsp), %rsi
    movq rtgprof_self@GOTTPOFF(%rip), %rax
    movq %fs:(%rax), %rax
    testq %rax, %rax
    jz 5f
    movl %esi, %ecx                 /* rtgprof_home(rtgprof_arc_key()) */
    shll $7, %ecx
    addl %edi, %ecx
    imull $RTGPROF_HASH_MULTIPLIER, %ecx, %ecx
    shrl $32 - RTGPROF_LANE_BITS, %ecx
    shll $ENTRY_SHIFT, %ecx
    addq %rcx, %rax
    movl $RTGPROF_LANE_PROBES, %ecx
1:  cmpq %rdi, (%rax)
    jne 4f
    cmpq %rsi, 8(%rax)
    jne 4f
    addq $1, 16(%rax)               /* one instruction, which no signal can divide */
2:  movq -32(%rsp), %rcx
    movq -24(%rsp), %rsi
    movq -16(%rsp), %rdi
3:  movq -8(%rsp), %rax
    ret

4:  addq $1 << ENTRY_SHIFT, %rax
    subl $1, %ecx
    jnz 1b
5:  leaq -32(%rsp), %rsp
    .cfi_adjust_cfa_offset 32
    call mcount_slowly
    leaq 32(%rsp), %rsp
    .cfi_adjust_cfa_offset -32
    jmp 2b
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
    hook mcount, 8(%rbp)            /* after the frame is set up */
    hook __fentry__, 8(%rsp)        /* before it, with -mfentry */

/* The library is built without AVX, and SSE leaves the upper parts of vector registers alone. */
    .type mcount_slowly, @function
mcount_slowly:
    .cfi_startproc
    pushq %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_offset %rbp, -16
    movq %rsp, %rbp
    .cfi_def_cfa_register %rbp
    pushq %rdx
    pushq %r8
    pushq %r9
    pushq %r10
    pushq %r11
    subq $128, %rsp
    andq $-16, %rsp
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movaps %xmm\n, 16 * \n(%rsp)
    .endr
    call rtgprof_lane_call@PLT
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movaps 16 * \n(%rsp), %xmm\n
    .endr
    leaq -40(%rbp), %rsp
    popq %r11
    popq %r10
    popq %r9
    popq %r8
    popq %rdx
    popq %rbp
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size mcount_slowly, . - mcount_slowly

    .section .note.GNU-stack, "", @progbits
