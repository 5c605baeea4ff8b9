; LLVM's notation compiles too, and links with C.
define i32 @gcd(i32 %a, i32 %b) {
entry:
  br label %test
test:
  %x = phi i32 [ %a, %entry ], [ %y, %again ]
  %y = phi i32 [ %b, %entry ], [ %r, %again ]
  %done = icmp eq i32 %y, 0
  br i1 %done, label %end, label %again
again:
  %r = urem i32 %x, %y
  br label %test
end:
  ret i32 %x
}
