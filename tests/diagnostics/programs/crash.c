void Java_Crash_store(void) {
    *(volatile int *)16 = 1;
}

int Java_Crash_recurse(void *env, void *type, int depth) {
    volatile int next = depth + 1;
    return Java_Crash_recurse(env, type, next) + next;
}
