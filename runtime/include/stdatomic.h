#error "atomics are not supported"
