; What the back end was given: the sum of some signed bytes.
define i32 @sum(i8* %bytes, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i8, i8* %bytes, i32 %i
  %byte = load i8, i8* %at
  %word = sext i8 %byte to i32
  %more = add i32 %total, %word
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}
