// Preloaded into tenure, this makes calls of the C library fail.
//
// FAULT names the kind of call. Those numbered from FAULT_FIRST to FAULT_LAST fail, counting from 1. At exit, the number of
// calls of that kind goes to the file "calls".
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *fault = "";
static long first, last;
static atomic_long calls;

__attribute__((constructor)) static void begin(void) {
    first = atol(getenv("FAULT_FIRST"));
    last = atol(getenv("FAULT_LAST"));
    fault = getenv("FAULT");
}

__attribute__((destructor)) static void end(void) {
    if (first != 0) return;
    FILE *file = fopen("calls", "w");
    fprintf(file, "%ld", (long) calls);
    fclose(file);
}

static int fails(const char *kind, int error) {
    if (strcmp(kind, fault) != 0) return 0;
    long number = ++calls;
    if (number < first || number > last) return 0;
    errno = error;
    return 1;
}

void *mmap(void *start, size_t size, int protection, int flags, int file, off_t offset) {
    return fails("mmap", ENOMEM) ? MAP_FAILED : (void *) syscall(SYS_mmap, start, size, protection, flags, file, offset);
}

void *mmap64(void *start, size_t size, int protection, int flags, int file, off64_t offset) {
    return mmap(start, size, protection, flags, file, offset);
}

int mprotect(void *start, size_t size, int protection) {
    return fails("commit", ENOMEM) ? -1 : (int) syscall(SYS_mprotect, start, size, protection);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *), void *argument) {
    __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    // With the second kind the program picks the moment, by making a file.
    int is_refused = fails("thread", EAGAIN) || (access("refuse", F_OK) == 0 && fails("thread-on-cue", EAGAIN));
    return is_refused ? EAGAIN : real(thread, attributes, body, argument);
}

ssize_t write(int file, const void *bytes, size_t size) {
    int is_on_disk = file > STDERR_FILENO && lseek(file, 0, SEEK_CUR) >= 0;
    return is_on_disk && fails("disk", ENOSPC) ? -1 : syscall(SYS_write, file, bytes, size);
}

void *malloc(size_t size) {
    extern void *__libc_malloc(size_t);
    // Only the executable's own calls fail. It lies beneath the break, and the libraries above.
    int is_ours = __builtin_return_address(0) < sbrk(0);
    return is_ours && fails("malloc", ENOMEM) ? NULL : __libc_malloc(size);
}
