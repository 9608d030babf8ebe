/*
 * The hook of -pg, which is an ordinary call here: the compiler has put the arguments away. GCC
 * passes the return address and Clang does not, but both have made a frame record by now.
 */
    .text
    .globl _mcount
    .type _mcount, %function
    .p2align 4
_mcount:
    .cfi_startproc
    hint #34                        /* bti c */
    adrp x9, :got:rtgprof_arc_gate
    ldr x9, [x9, :got_lo12:rtgprof_arc_gate]
    ldr x9, [x9]
    cbz x9, 1f
    mov x1, x30
    .cfi_register x30, x1
    ldr x30, [x29, #8]
    hint #7                         /* xpaclri: the saved address may be signed */
    mov x0, x30
    mov x30, x1
    .cfi_restore x30
    b rtgprof_lane_call
1:  ret
    .cfi_endproc
    .size _mcount, . - _mcount

/* One object without this note would turn branch protection off for the whole program. */
    .section .note.gnu.property, "a"
    .p2align 3
    .long 4, 16, 5                  /* the sizes of name and value; NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0       /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI and PAC */

    .section .note.GNU-stack, "", %progbits
