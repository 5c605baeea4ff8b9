//! The validator, the debugger and the profiler agree on which calls are under way.

use serde_json::Value;

use crate::support::{Folder, repository};

/// Each `probe` draws a warning, so that the validator gives its backtrace.
const PROGRAM: &str = r#"#include "frames.h"
	.macro	probe name
	function \name
	ld	$2, 1($sp)
	ret	$lr
	nop
	.endm

	function main
	enter
	call	plain
	call	hands_over
	la	$4, buffer
	call	setjmp
	bne	$2, $zero, 1f
	nop
	call	outer
1:	call	after_longjmp
	ori	$sw, $sw, 0x200
	call	overflows
	call	after_interrupt
	bal	2f
	nop
2:	call	after_reading_pc
	li	$2, 0
	leave

	function hands_over
	jmp	takes_over
	nop

	function takes_over
	enter
	la	$t9, after_tail_call
	jalr	$t9
	nop
	ld	$lr, 12($sp)
	ret	$lr
	addiu	$sp, $sp, 16

	function outer
	enter
	call	inner

	function inner
	enter
	call	before_longjmp
	la	$4, buffer
	li	$5, 1
	call	longjmp

// The interrupt comes between the delay slot and the callee's first instruction.
	function overflows
	enter
	lui	$7, 0x7fff
	jsub	interrupted
	add	$8, $7, $7
	leave

	function interrupted
	ret	$lr
	nop

	function __cpu0_interrupt
	enter
	call	in_handler
	ld	$lr, 12($sp)
	addiu	$sp, $sp, 16
	c0mov	$pc, $epc

	probe	plain
	probe	after_tail_call
	probe	before_longjmp
	probe	after_longjmp
	probe	in_handler
	probe	after_interrupt
	probe	after_reading_pc
	.data
buffer:	.space	64
"#;

/// What leads to each probe, in the order in which they run.
const CHAINS: [&str; 7] = [
    "main plain",
    "main takes_over after_tail_call",
    "main outer inner before_longjmp",
    "main after_longjmp",
    "main overflows interrupted __cpu0_interrupt in_handler",
    "main after_interrupt",
    "main after_reading_pc",
];

/// Without the start-up code, which also holds the vectors.
fn chain<'a>(outermost_first: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(outermost_first.filter(|name| !name.ends_with("_start"))).join(" ")
}

#[test]
fn the_three_agree_on_calls_tail_calls_longjmp_and_interrupts() {
    let folder = Folder::with(&[("x.S", PROGRAM)]);
    folder.copy(&repository("testsuite/validator/frames.h"));
    folder.cc("x.S").succeeds();

    folder.sim("a.out --interrupts --check=all --json=result.json").succeeds();
    let result: Value = serde_json::from_slice(&folder.read("result.json")).unwrap();
    let validated = result["findings"].as_array().unwrap().iter().map(|finding| {
        let places = finding["backtrace"].as_array().unwrap().iter().rev().chain([finding]);
        chain(places.map(|place| place["symbol"].as_str().unwrap()))
    });
    assert_eq!(Vec::from_iter(validated), CHAINS);

    let visit =
        |chain: &str| format!("break {}\ncontinue\nbacktrace\n", chain.rsplit(' ').next().unwrap());
    folder.write("script", CHAINS.map(visit).concat());
    let session = folder.sim("a.out --interrupts --check=none --debug=script").succeeds().errors;
    let debugged = session.split("(cpu0) backtrace\n").skip(1).map(|reply| {
        let frames = Vec::from_iter(reply.lines().take_while(|line| line.starts_with('#')));
        chain(frames.iter().rev().map(|frame| frame.split(['<', '+', '>']).nth(1).unwrap()))
    });
    assert_eq!(Vec::from_iter(debugged), CHAINS);

    // A profile also shows the function that made a tail call.
    let folded = folder.sim("a.out --interrupts --check=none --folded=-").succeeds().output;
    let stacks = folded.replace("hands_over;", "");
    let profiled = Vec::from_iter(
        stacks.lines().map(|line| chain(line.split(' ').next().unwrap().split(';'))),
    );
    for expected in CHAINS {
        assert!(profiled.iter().any(|chain| chain == expected), "{expected} in {folded}");
    }
}
