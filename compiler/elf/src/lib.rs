//! Assembler, ELF object writer and linker for Cpu0.
