; Returns the number of its arguments, and throws if that is not 1. It calls what local statics do.
@_ZTIPKc = external constant ptr
@guard = internal global i64 0
declare ptr @__cxa_allocate_exception(i32)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare i32 @__cxa_guard_acquire(ptr)
declare void @__cxa_guard_release(ptr)
declare i32 @__gxx_personality_v0(...)
declare i32 @llvm.eh.typeid.for(ptr)

define i32 @check(i32 %count) {
  %is_one = icmp eq i32 %count, 1
  br i1 %is_one, label %fine, label %throw
fine:
  %first = call i32 @__cxa_guard_acquire(ptr @guard)
  call void @__cxa_guard_release(ptr @guard)
  %second = call i32 @__cxa_guard_acquire(ptr @guard)
  %one = sub i32 %first, %second
  ret i32 %one
throw:
  %object = call ptr @__cxa_allocate_exception(i32 4)
  call void @__cxa_throw(ptr %object, ptr @_ZTIPKc, ptr null)
  unreachable
}

define i32 @main(i32 %count) personality ptr @__gxx_personality_v0 {
entry:
  %result = invoke i32 @check(i32 %count)
          to label %filter unwind label %cleanup
  cleanup:
  %code = phi i32 [ 9, %entry ]
  %pad = landingpad { ptr, i32 }
          cleanup
          catch ptr @_ZTIPKc
          filter [0 x ptr] zeroinitializer
  %selector = extractvalue { ptr, i32 } %pad, 1
  %wanted = tail call i32 @llvm.eh.typeid.for(ptr @_ZTIPKc)
  %matches = icmp eq i32 %selector, %wanted
  br i1 %matches, label %catch, label %resume
resume:
  resume { ptr, i32 } %pad
  catch:
  %caught = call ptr @__cxa_begin_catch(ptr null)
  ret i32 %code
filter:
  ret i32 %result
}
