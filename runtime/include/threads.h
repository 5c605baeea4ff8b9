#error "threads are not supported"
