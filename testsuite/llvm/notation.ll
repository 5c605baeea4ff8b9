; Spellings from LLVM 3 to 22, and some that no version has yet. It exits with 42.
target datalayout = "E-p:32:32:32-i1:8:8-i8:8:32-i16:16:32-i64:32:64-f64:64:64-v128:128:128-a0:0:64"
target triple = "mipsallegrex-unknown-psp-elf"

%pair = type { i32, i32 }
$shared = comdat any

@seven = linkonce_odr thread_local(initialexec) global %pair { i32 3, i32 u0x4 }, comdat($shared), align 4
@table = constant { [2 x ptr] } { [2 x ptr] [ptr null, ptr dso_local_equivalent @sum] }
@distance = global i32 sub (i32 ptrtoint (ptr getelementptr (i8, ptr @seven, i32 5) to i32), i32 ptrtoint (ptr @seven to i32))
@relative = constant [2 x i32] [i32 4, i32 30]

define internal range(i32 0, 100) i32 @sum(%pair* byval align(4) "key"="value" %0) #0 !unheard.of !0 {
  load i32, ptr %0, !noundef !{}
  getelementptr inbounds nuw %pair, ptr %0, i32 0, i32 1
  load i32, ptr %3
  add nuw someday i32 %2, %4
  ret i32 %5
}

define i32 @forward(ptr noundef captures(none) initializes((0, 4), (4, 8)) dead_on_unwind %p) {
  %r = musttail call i32 @second(ptr %p)
  ret i32 %r
}

define i32 @second(ptr %p) memory(argmem: read) {
  %r = tail call i32 @sum(ptr byval(%pair) %p) nounwind
  ret i32 %r
}

define i32 @main() {
  %copy = alloca %pair
  call void @llvm.lifetime.start.p0(ptr %copy)
    #dbg_value(ptr %copy, !0, !DIExpression(DW_OP_deref), !0)
  call void @llvm.assume(i1 true) [ "align"(ptr %copy, i32 4) ]
  %source = call align 4 ptr @llvm.threadlocal.address.p0(ptr @seven)
  call void @llvm.memset.p0i8.i32(ptr %copy, i8 1, i32 8, i32 0, i1 false)
  call void @llvm.memcpy.p0i8.p0i8.i32(ptr %copy, ptr %source, i32 8, i32 4, i1 false)
  %callee = load ptr, ptr getelementptr inbounds inrange(-4, 4) ({ [2 x ptr] }, ptr @table, i32 0, i32 0, i32 1)
  %is.sum = icmp samesign eq ptr %callee, @sum
  %seven = call i32 @forward(ptr %copy)
  %entry = call ptr @llvm.load.relative.i32(ptr @relative, i32 0)
  %thirty = load i32, ptr %entry
  %five = load i32, ptr @distance
  %byte = trunc nuw nsw i32 %five to i8
  %real = uitofp nneg i8 %byte to float
  %same = fmul reassoc nnan float %real, f0x3F800000
  %less = call nofpclass(nan inf) float @llvm.minnum.f32(float %same, float +inf)
  %sum = call float @llvm.experimental.constrained.fadd.f32(float %less, float 0.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %again = fptosi float %sum to i32
  %address = ptrtoaddr ptr %copy to i32
  %zero = and i32 %address, 3
  %some = add i32 %seven, %thirty
  %all = add i32 %some, %again
  %result = or disjoint i32 %all, %zero
  %status = select i1 %is.sum, i32 %result, i32 1
  ret i32 %status
}

attributes #0 = { nounwind unheard_of(1, 2) "frame-pointer"="all" }
!0 = distinct !{!0, !"define"}
^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
