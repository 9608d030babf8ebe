/* Shared by the boards, each of which first names its FLASH, BANK2 and RAM. */
ENTRY(Reset_Handler)

SECTIONS
{
    .vectors : { _stext = .; KEEP(*(.vectors.cpu)) KEEP(*(.vectors.board)) } > FLASH
    .text : { *(.text .text.*) _etext = .; } > FLASH
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    /* Optional: with it, rtgprof refuses a snapshot of any other build. */
    .note.gnu.build-id : { rtgprof_build_id = .; KEEP(*(.note.gnu.build-id)) } > FLASH

    .bank2 : { *(.bank2) } > BANK2

    .data : ALIGN(8) {
        data_start = .;
        *(.ram_code .data .data.* .sdata .sdata.*)
        data_end = .;
    } > RAM AT > FLASH
    data_in_flash = LOADADDR(.data);

    .bss (NOLOAD) : ALIGN(8) {
        bss_start = .;
        *(.bss .bss.* .sbss .sbss.* COMMON)
        bss_end = .;
    } > RAM

    stack_end = ORIGIN(RAM) + LENGTH(RAM);
    ASSERT(stack_end - bss_end >= 1024, "no room is left for the main stack")
}
