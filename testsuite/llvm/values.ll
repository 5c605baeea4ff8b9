; Values that our IR has no type for. It prints "done", or exits with the number of a check.
@big = global i128 18446744073709551617
@count = global i65 63
@lanes = global <4 x i16> <i16 1, i16 2, i16 3, i16 4>
@cell = global i32 0
@labels = constant [2 x ptr] [ptr blockaddress(@jump, %ten), ptr blockaddress(@jump, %twenty)]
@done = constant [5 x i8] c"done\00"

declare i32 @puts(ptr)
declare void @exit(i32)

define void @check(i1 %holds, i32 %number) noinline {
  br i1 %holds, label %good, label %bad
bad:
  call void @exit(i32 %number)
  unreachable
good:
  ret void
}

define i32 @choose(i128 %x) {
  switch i128 %x, label %other [ i128 1, label %other i128 18446744073709551617, label %it ]
it:
  ret i32 2
other:
  ret i32 0
}

define { i8, ptr } @pair(i8 %x) noinline {
  %both = insertvalue { i8, ptr } { i8 0, ptr @big }, i8 %x, 0
  ret { i8, ptr } %both
}

define { double, double } @conjugate(double %x, ...) noinline {
  %negated = fneg double %x
  %both = insertvalue { double, double } zeroinitializer, double %negated, 1
  ret { double, double } %both
}

define i32 @jump(i32 %index) noinline {
  %entry = getelementptr ptr, ptr @labels, i32 %index
  %label = load ptr, ptr %entry
  indirectbr ptr %label, [label %twenty, label %ten, label %twenty]
ten:
  ret i32 10
twenty:
  ret i32 20
}

define i32 @main() {
  ; Wide integers.
  %big = load i128, ptr @big
  %square = mul i128 %big, %big
  %is.1 = icmp eq i128 %square, 36893488147419103233
  call void @check(i1 %is.1, i32 1)
  %quotient = sdiv i128 -170141183460469231731687303715884105728, %big
  %is.2 = icmp eq i128 %quotient, -9223372036854775807
  call void @check(i1 %is.2, i32 2)
  %rest = urem i128 %big, 10
  %is.3 = icmp eq i128 %rest, 7
  call void @check(i1 %is.3, i32 3)
  %count = load i65, ptr @count
  %shifted = ashr i65 -18446744073709551616, %count
  %is.4 = icmp eq i65 %shifted, -2
  call void @check(i1 %is.4, i32 4)
  %zeros = call i65 @llvm.cttz.i65(i65 %shifted, i1 false)
  %is.5 = icmp eq i65 %zeros, 1
  call void @check(i1 %is.5, i32 5)
  %swapped = call i128 @llvm.bswap.i128(i128 %big)
  %is.6 = icmp eq i128 %swapped, u0x01000000000000000100000000000000
  call void @check(i1 %is.6, i32 6)
  %rounded = uitofp i128 18446744073709553665 to double
  %whole = fptoui double %rounded to i128
  %is.7 = icmp eq i128 %whole, 18446744073709555712
  call void @check(i1 %is.7, i32 7)
  %order = call i8 @llvm.scmp.i8.i128(i128 %quotient, i128 %big)
  %is.8 = icmp eq i8 %order, -1
  call void @check(i1 %is.8, i32 8)
  %chosen = call i32 @choose(i128 %big)
  %is.9 = icmp eq i32 %chosen, 2
  call void @check(i1 %is.9, i32 9)

  ; Vectors.
  %lanes = load <4 x i16>, ptr @lanes
  %raised = add <4 x i16> %lanes, splat (i16 10)
  %mixed = shufflevector <4 x i16> %lanes, <4 x i16> %raised, <3 x i32> <i32 7, i32 poison, i32 0>
  %filled = insertelement <3 x i16> %mixed, i16 100, i32 1
  %total = call i16 @llvm.vector.reduce.add.v3i16(<3 x i16> %filled)
  %is.10 = icmp eq i16 %total, 115
  call void @check(i1 %is.10, i32 10)
  %lane = extractelement <4 x i16> %raised, i32 %chosen
  %is.11 = icmp eq i16 %lane, 13
  call void @check(i1 %is.11, i32 11)
  %cast = bitcast <4 x i16> %lanes to i64
  %stored = load i64, ptr @lanes
  %is.12 = icmp eq i64 %cast, %stored
  call void @check(i1 %is.12, i32 12)
  %mask = icmp ugt <4 x i16> %lanes, <i16 0, i16 2, i16 3, i16 0>
  %nibble = bitcast <4 x i1> %mask to i4
  %is.13 = icmp eq i4 %nibble, -7
  call void @check(i1 %is.13, i32 13)
  %addresses = getelementptr i16, ptr @lanes, <2 x i32> <i32 0, i32 3>
  %address = extractelement <2 x ptr> %addresses, i32 1
  %last = load i16, ptr %address
  %is.14 = icmp eq i16 %last, 4
  call void @check(i1 %is.14, i32 14)

  ; Results of two words and of more.
  %pair = call { i8, ptr } @pair(i8 -5)
  %first = extractvalue { i8, ptr } %pair, 0
  %is.15 = icmp eq i8 %first, -5
  call void @check(i1 %is.15, i32 15)
  %second = extractvalue { i8, ptr } %pair, 1
  %is.16 = icmp eq ptr %second, @big
  call void @check(i1 %is.16, i32 16)
  %complex = call { double, double } (double, ...) @conjugate(double 2.5, i32 0)
  %imaginary = extractvalue { double, double } %complex, 1
  %is.17 = fcmp oeq double %imaginary, -2.5
  call void @check(i1 %is.17, i32 17)

  ; Floats.
  %third = fdiv half 1.0, 0xH4200
  %bits = bitcast half %third to i16
  %is.18 = icmp eq i16 %bits, 13653
  call void @check(i1 %is.18, i32 18)
  %tiny = fptrunc double 9.0e-8 to half
  %is.subnormal = call i1 @llvm.is.fpclass.f16(half %tiny, i32 128)
  %is.19 = icmp eq i1 %is.subnormal, true
  call void @check(i1 %is.19, i32 19)
  %parts = call { double, double } @llvm.modf.f64(double %imaginary)
  %integral = extractvalue { double, double } %parts, 1
  %is.20 = fcmp oeq double %integral, -2.0
  call void @check(i1 %is.20, i32 20)
  %split = call { double, i32 } @llvm.frexp.f64.i32(double 48.0)
  %exponent = extractvalue { double, i32 } %split, 1
  %scaled = call double @llvm.ldexp.f64.i32(double 0.75, i32 %exponent)
  %is.21 = fcmp oeq double %scaled, 48.0
  call void @check(i1 %is.21, i32 21)
  %nan = call double @llvm.maximum.f64(double 0x7FF8000000000000, double %scaled)
  %is.nan = call i1 @llvm.is.fpclass.f64(double %nan, i32 3)
  %is.22 = icmp eq i1 %is.nan, true
  call void @check(i1 %is.22, i32 22)
  %nearest = call i32 @llvm.lround.i32.f64(double %imaginary)
  %is.23 = icmp eq i32 %nearest, -3
  call void @check(i1 %is.23, i32 23)

  ; Atomics.
  store atomic i32 12, ptr @cell release, align 4
  %old = atomicrmw volatile nand ptr @cell, i32 10 seq_cst
  %is.24 = icmp eq i32 %old, 12
  call void @check(i1 %is.24, i32 24)
  atomicrmw max ptr @cell, i32 5 syncscope("singlethread") monotonic, align 4
  %failed = cmpxchg weak ptr @cell, i32 4, i32 9 acq_rel monotonic
  %did = extractvalue { i32, i1 } %failed, 1
  %is.25 = icmp eq i1 %did, false
  call void @check(i1 %is.25, i32 25)
  cmpxchg ptr @cell, i32 5, i32 0 seq_cst seq_cst
  atomicrmw udec_wrap ptr @cell, i32 7 monotonic
  atomicrmw uinc_wrap ptr @cell, i32 9 monotonic
  fence seq_cst
  %now = load atomic i32, ptr @cell acquire, align 4
  %is.26 = icmp eq i32 %now, 8
  call void @check(i1 %is.26, i32 26)

  ; Labels.
  %went = call i32 @jump(i32 1)
  %is.27 = icmp eq i32 %went, 20
  call void @check(i1 %is.27, i32 27)
  call i32 @puts(ptr @done)
  ret i32 0
}
