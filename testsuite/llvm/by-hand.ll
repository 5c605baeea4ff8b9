; Typed and opaque pointers side by side, unnamed values, odd widths and aggregates as values.
%pair = type { i8, %inner }
%inner = type { [2 x i16], i64, %pair* }

@format = private constant [22 x i8] c"%d %d %d %d %d %d %g\0A\00"
@greeting = private constant [6 x i8] c"ready\00"
@data = global %pair { i8 1, %inner { [2 x i16] [i16 5, i16 -3], i64 42, %pair* @data } }
@second = global i16* getelementptr (%pair, %pair* @data, i32 0, i32 1, i32 0, i32 1)
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @greet, ptr null }]

declare i32 @printf(i8*, ...)
declare i32 @puts(ptr)
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
declare i8 @llvm.uadd.sat.i8(i8, i8)

define internal void @greet() {
  call i32 @puts(ptr @greeting)
  ret void
}

define signext i8 @choose(i24) {
  switch i24 %0, label %3 [
    i24 1193046, label %2
    i24 -1, label %2
  ]
  br label %3
3:
  %4 = phi i8 [ 7, %2 ], [ -1, %1 ]
  ret i8 %4
}

define i32 @main() {
entry:
  %odd = alloca i24
  %inner = load %inner, ptr getelementptr (%pair, ptr @data, i32 0, i32 1)
  %wide = extractvalue %inner %inner, 1
  %answer = trunc i64 %wide to i32
  %address = load i16*, i16** @second
  %half = load i16, i16* %address
  %negative = sext i16 %half to i32
  %wrapped = add i24 -1, 1193047
  store i24 %wrapped, ptr %odd
  %again = load i24, ptr %odd
  %three.bytes = zext i24 %again to i32
  %full = call i8 @llvm.uadd.sat.i8(i8 200, i8 100)
  %byte = zext i8 %full to i32
  %sum = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 2147483647, i32 1)
  %overflows = extractvalue { i32, i1 } %sum, 1
  %flag = zext i1 %overflows to i32
  %chosen = call signext i8 @choose(i24 %again)
  %seven = sext i8 %chosen to i32
  %real = fpext float 2.500000e+00 to double
  call i32 (i8*, ...) @printf(ptr @format, i32 %answer, i32 %negative, i32 %three.bytes, i32 %byte, i32 %flag, i32 %seven, double %real)
  ret i32 0
}
