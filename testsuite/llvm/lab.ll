; Instructions that the reader turns into several of the IR's, or into none.
%pair = type { i32, i32 }
@g = global i32 0
declare void @may_throw(i32)
declare i32 @__gxx_personality_v0(...)

define i32 @f(i32 %0, i8 signext %"a b", %pair* %pair) personality i32 (...)* @__gxx_personality_v0 {
  %x = alloca i32
  %both = alloca %pair
  store i32 %0, i32* %x
  store %pair zeroinitializer, %pair* %both
  br label %loop
exit:
  ret i32 %sum
loop:
  %i = phi i32 [ 0, %1 ], [ %next, %body ]
  %first = getelementptr %pair, %pair* %pair, i32 0, i32 0
  %cell = getelementptr inbounds %pair, %pair* %pair, i32 %i, i32 1
  %2 = load i32, i32* @g, align 4
  %sum = add nsw i32 %0, 1 ; A comment.
  switch i32 %i, label %body [
    i32 9, label %exit
  ]
body:
  add i32 %0, 1
  store i32 %3, i32* %x
  store %pair zeroinitializer, %pair* %both
  %next = load i32, i32* %x
  invoke void @may_throw(i32 %2)
          to label %loop unwind label %cleanup
cleanup:
  %caught = landingpad { i8*, i32 }
          cleanup
  %wide = sext i8 %"a b" to i32
  resume { i8*, i32 } %caught
}
