// Preloaded into the frame benchmark's hosts, to count each thread's allocations. It needs glibc.

#include <errno.h>
#include <stddef.h>
#include <stdint.h>

void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *block, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);

static __thread __attribute__((tls_model("initial-exec"))) uint64_t allocations;

uint64_t allocation_count(void) { return allocations; }

void *malloc(size_t bytes) { return allocations++, __libc_malloc(bytes); }

void *calloc(size_t count, size_t bytes) { return allocations++, __libc_calloc(count, bytes); }

void *realloc(void *block, size_t bytes) { return allocations++, __libc_realloc(block, bytes); }

int posix_memalign(void **block, size_t alignment, size_t bytes) {
  allocations++;
  *block = __libc_memalign(alignment, bytes);
  return *block ? 0 : ENOMEM;
}
