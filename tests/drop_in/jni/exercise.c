/* Calls every function of JNI. A failed check prints its line and ends the process. See Exercise.java. */
#include <jni.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JNI(function, ...) ((*env)->function(env __VA_OPT__(,) __VA_ARGS__))
#define NATIVE(result, name, ...) \
    JNIEXPORT result JNICALL Java_Exercise_##name(JNIEnv *env, jclass self, ##__VA_ARGS__)
#define CHECK(condition) check(env, condition, #condition, __LINE__)
#define THROWS(call, class_name) ((void)(call), CHECK(caught(env, "java/lang/" class_name)))

/* Each primitive type: its word in function names, its C type, its letter, its member of jvalue, and a sample. */
#define PRIMITIVES(each)                                                                             \
    each(Boolean, jboolean, "Z", z, JNI_TRUE) each(Byte, jbyte, "B", b, -7)                          \
    each(Char, jchar, "C", c, 0xfffe) each(Short, jshort, "S", s, -300) each(Int, jint, "I", i, -70000) \
    each(Long, jlong, "J", j, -(1LL << 40)) each(Float, jfloat, "F", f, 1.5f) each(Double, jdouble, "D", d, -2.25)

static JavaVM *java_vm;

static void check(JNIEnv *env, int holds, const char *text, int line) {
    if (!holds || JNI(ExceptionCheck)) {
        printf("line %d: %s\n", line, text);
        JNI(ExceptionDescribe);
        exit(3);
    }
}

static int caught(JNIEnv *env, const char *class_name) {
    jthrowable exception = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    return exception && JNI(IsSameObject, JNI(GetObjectClass, exception), JNI(FindClass, class_name));
}

static int reads(JNIEnv *env, jobject string, const char *expected) {
    CHECK(string != NULL);
    const char *text = JNI(GetStringUTFChars, string, NULL);
    int equal = strcmp(text, expected) == 0;
    JNI(ReleaseStringUTFChars, string, text);
    return equal;
}

static void collect(JNIEnv *env) {
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
    CHECK(1);
}

/* Defines a function that calls the V form of `family`. */
#define VIA_LIST(type, family, ...)                                                             \
    static type family##L(JNIEnv *env, jobject target, jclass class, jmethodID method, ...) {   \
        va_list list;                                                                           \
        va_start(list, method);                                                                 \
        type result = JNI(family##V, __VA_ARGS__, method, list);                                \
        va_end(list);                                                                           \
        return result;                                                                          \
    }
#define LISTS(Name, type, ...)                                \
    VIA_LIST(type, Call##Name##Method, target)                \
    VIA_LIST(type, CallNonvirtual##Name##Method, target, class) \
    VIA_LIST(type, CallStatic##Name##Method, class)
PRIMITIVES(LISTS)
LISTS(Object, jobject)
VIA_LIST(jobject, NewObject, class)

/* Checks all nine forms of a call. `child` overrides `echo` to return zero or null. */
#define NINE_CALLS(Name, letter, member, sample, SAME)                                         \
    {                                                                                          \
        jmethodID echo = JNI(GetMethodID, self, "echo", "(" letter ")" letter);                \
        jmethodID same = JNI(GetStaticMethodID, self, "same", "(" letter ")" letter);          \
        jvalue value = {.member = sample};                                                     \
        CHECK(!JNI(Call##Name##Method, child, echo, sample));                                  \
        CHECK(SAME(JNI(Call##Name##Method, parent, echo, sample), sample));                    \
        CHECK(SAME(JNI(Call##Name##MethodA, parent, echo, &value), sample));                   \
        CHECK(SAME(Call##Name##MethodL(env, parent, self, echo, sample), sample));             \
        CHECK(SAME(JNI(CallNonvirtual##Name##Method, child, self, echo, sample), sample));     \
        CHECK(SAME(JNI(CallNonvirtual##Name##MethodA, child, self, echo, &value), sample));    \
        CHECK(SAME(CallNonvirtual##Name##MethodL(env, child, self, echo, sample), sample));    \
        CHECK(SAME(JNI(CallStatic##Name##Method, self, same, sample), sample));                \
        CHECK(SAME(JNI(CallStatic##Name##MethodA, self, same, &value), sample));               \
        CHECK(SAME(CallStatic##Name##MethodL(env, NULL, self, same, sample), sample));         \
    }
#define EQUAL(left, right) ((left) == (right))
#define IDENTICAL(left, right) identical(env, left, right)

static int identical(JNIEnv *env, jobject left, jobject right) {
    CHECK(1);
    return JNI(IsSameObject, left, right);
}

static void void_lists(JNIEnv *env, int form, jobject target, jclass class, jmethodID method, ...) {
    va_list list;
    va_start(list, method);
    if (form == 0) JNI(CallVoidMethodV, target, method, list);
    if (form == 1) JNI(CallNonvirtualVoidMethodV, target, class, method, list);
    if (form == 2) JNI(CallStaticVoidMethodV, class, method, list);
    va_end(list);
}

NATIVE(void, calls, jobject parent, jobject child) {
    CHECK(JNI(EnsureLocalCapacity, 200) == JNI_OK);
#define CALLS(Name, type, letter, member, sample) NINE_CALLS(Name, letter, member, (type)(sample), EQUAL)
    PRIMITIVES(CALLS)
    NINE_CALLS(Object, "Ljava/lang/Object;", l, self, IDENTICAL)

    jmethodID add = JNI(GetMethodID, self, "add", "(I)V"), count = JNI(GetStaticMethodID, self, "count", "(I)V");
    CHECK((JNI(CallVoidMethod, parent, add, 1), 1));
    CHECK((JNI(CallVoidMethodA, parent, add, &(jvalue){.i = 2}), 1));
    CHECK((void_lists(env, 0, parent, self, add, 4), 1));
    CHECK((JNI(CallNonvirtualVoidMethod, child, self, add, 8), 1));
    CHECK((JNI(CallNonvirtualVoidMethodA, child, self, add, &(jvalue){.i = 16}), 1));
    CHECK((void_lists(env, 1, child, self, add, 32), 1));
    CHECK((JNI(CallStaticVoidMethod, self, count, 64), 1));
    CHECK((JNI(CallStaticVoidMethodA, self, count, &(jvalue){.i = 128}), 1));
    CHECK((void_lists(env, 2, NULL, self, count, 256), 1));
    CHECK(JNI(GetStaticIntField, self, JNI(GetStaticFieldID, self, "total", "I")) == 511);

    jmethodID make = JNI(GetMethodID, self, "<init>", "(I)V");
    jfieldID number = JNI(GetFieldID, self, "ownI", "I");
    CHECK(JNI(GetIntField, JNI(NewObject, self, make, 1), number) == 1);
    CHECK(JNI(GetIntField, JNI(NewObjectA, self, make, &(jvalue){.i = 2}), number) == 2);
    CHECK(JNI(GetIntField, NewObjectL(env, NULL, self, make, 3), number) == 3);
    CHECK(JNI(GetIntField, JNI(AllocObject, self), number) == 0);
    THROWS(JNI(AllocObject, JNI(FindClass, "java/lang/Number")), "InstantiationException");

    jclass sequence = JNI(FindClass, "java/lang/CharSequence");
    CHECK(JNI(CallIntMethod, JNI(NewStringUTF, "four"), JNI(GetMethodID, sequence, "length", "()I")) == 4);
    THROWS(JNI(GetMethodID, self, "count", "(I)V"), "NoSuchMethodError");
    THROWS(JNI(GetStaticMethodID, self, "nowhere", "()V"), "NoSuchMethodError");
}

/* More integers and more floating-point numbers than there are registers for, in both directions. */
NATIVE(jobject, wide, jbyte a, jfloat b, jlong c, jdouble d, jobject e, jfloat f, jchar g, jdouble h, jshort i, jfloat j,
       jboolean k, jdouble l, jint m, jfloat n, jobject o, jdouble p, jlong q, jfloat r, jint s, jdouble t, jint u,
       jint v, jint w, jint x, jint y) {
    collect(env);
    const char *signature = "(BFJDLjava/lang/Object;FCDSFZDIFLjava/lang/Object;DJFIDIIIII)Ljava/lang/String;";
    jmethodID join = JNI(GetStaticMethodID, self, "join", signature);
    return JNI(CallStaticObjectMethod, self, join, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y);
}

/* Overloads, which are found by their long names. */
#define IDENTITY(type, letter) NATIVE(type, identity__##letter, type value) { return value; }
IDENTITY(jboolean, Z) IDENTITY(jbyte, B) IDENTITY(jchar, C) IDENTITY(jshort, S) IDENTITY(jlong, J)
IDENTITY(jfloat, F) IDENTITY(jdouble, D) IDENTITY(jobject, _3Ljava_lang_String_2)

NATIVE(void, fields, jobject object) {
#define FIELDS(Name, type, letter, member, sample)                                             \
    {                                                                                          \
        jfieldID own = JNI(GetFieldID, self, "own" letter, letter);                            \
        jfieldID shared = JNI(GetStaticFieldID, self, "shared" letter, letter);                \
        JNI(Set##Name##Field, object, own, sample);                                            \
        JNI(SetStatic##Name##Field, self, shared, sample);                                     \
        CHECK(JNI(Get##Name##Field, object, own) == sample);                                   \
        CHECK(JNI(GetStatic##Name##Field, self, shared) == sample);                            \
    }
    PRIMITIVES(FIELDS)
    jfieldID own = JNI(GetFieldID, self, "ownL", "Ljava/lang/Object;");
    jfieldID shared = JNI(GetStaticFieldID, self, "sharedL", "Ljava/lang/Object;");
    JNI(SetObjectField, object, own, JNI(NewStringUTF, "own"));
    JNI(SetStaticObjectField, self, shared, JNI(NewStringUTF, "shared"));
    collect(env);
    CHECK(reads(env, JNI(GetObjectField, object, own), "own"));
    CHECK(reads(env, JNI(GetStaticObjectField, self, shared), "shared"));
    THROWS(JNI(GetFieldID, self, "sharedI", "I"), "NoSuchFieldError");
    THROWS(JNI(GetStaticFieldID, self, "ownI", "I"), "NoSuchFieldError");

    CHECK(JNI(FromReflectedField, JNI(ToReflectedField, self, own, JNI_FALSE)) == own);
    jmethodID add = JNI(GetMethodID, self, "add", "(I)V"), make = JNI(GetMethodID, self, "<init>", "(I)V");
    jobject constructor = JNI(ToReflectedMethod, self, make, JNI_FALSE);
    CHECK(JNI(IsInstanceOf, constructor, JNI(FindClass, "java/lang/reflect/Constructor")));
    CHECK(JNI(FromReflectedMethod, constructor) == make);
    CHECK(JNI(FromReflectedMethod, JNI(ToReflectedMethod, self, add, JNI_FALSE)) == add);
}

NATIVE(void, arrays) {
    CHECK(JNI(EnsureLocalCapacity, 200) == JNI_OK);
#define ARRAYS(Name, type, letter, member, sample)                                             \
    {                                                                                          \
        type##Array array = JNI(New##Name##Array, 4);                                          \
        type seen[4], value = sample;                                                          \
        CHECK(JNI(IsInstanceOf, array, JNI(FindClass, "[" letter)));                           \
        CHECK((JNI(Set##Name##ArrayRegion, array, 3, 1, &value), 1));                          \
        type *lent = JNI(Get##Name##ArrayElements, array, NULL);                               \
        CHECK(lent[0] == 0 && lent[3] == value);                                               \
        lent[0] = value;                                                                       \
        collect(env);                                                                          \
        JNI(Release##Name##ArrayElements, array, lent, JNI_COMMIT);                            \
        lent[1] = value;                                                                       \
        JNI(Release##Name##ArrayElements, array, lent, JNI_ABORT);                             \
        type *pinned = JNI(GetPrimitiveArrayCritical, array, NULL);                            \
        pinned[2] = pinned[3];                                                                 \
        JNI(ReleasePrimitiveArrayCritical, array, pinned, 0);                                  \
        JNI(Get##Name##ArrayRegion, array, 0, 4, seen);                                        \
        CHECK(seen[0] == value && seen[1] == 0 && seen[2] == value);                           \
        THROWS(JNI(Get##Name##ArrayRegion, array, 3, 2, seen), "ArrayIndexOutOfBoundsException"); \
        THROWS(JNI(Set##Name##ArrayRegion, array, 1, -1, seen), "ArrayIndexOutOfBoundsException"); \
    }
    PRIMITIVES(ARRAYS)
    jobjectArray strings = JNI(NewObjectArray, 3, JNI(FindClass, "java/lang/String"), JNI(NewStringUTF, "first"));
    CHECK((JNI(SetObjectArrayElement, strings, 1, NULL), JNI(ExceptionCheck) || JNI(GetArrayLength, strings) == 3));
    CHECK(reads(env, JNI(GetObjectArrayElement, strings, 2), "first") && !JNI(GetObjectArrayElement, strings, 1));
    THROWS(JNI(SetObjectArrayElement, strings, 0, self), "ArrayStoreException");
    THROWS(JNI(GetObjectArrayElement, strings, 3), "ArrayIndexOutOfBoundsException");
    THROWS(JNI(NewIntArray, -1), "NegativeArraySizeException");
}

/* Nested critical sections, while other threads need collections. */
NATIVE(void, copy, jintArray from, jintArray to, jint length) {
    jint *source = JNI(GetPrimitiveArrayCritical, from, NULL), *target = JNI(GetPrimitiveArrayCritical, to, NULL);
    memcpy(target, source, length * sizeof(jint));
    JNI(ReleasePrimitiveArrayCritical, to, target, 0);
    JNI(ReleasePrimitiveArrayCritical, from, source, JNI_ABORT);
}

NATIVE(void, strings) {
    const jchar units[] = {'a', 0, 0xe9, 0xd83d, 0xde00};
    const char *modified = "a\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80";
    jstring string = JNI(NewString, units, 5);
    CHECK(JNI(GetStringLength, string) == 5 && JNI(GetStringUTFLength, string) == 11 && reads(env, string, modified));
    const jchar *lent = JNI(GetStringChars, JNI(NewStringUTF, modified), NULL);
    CHECK(memcmp(lent, units, sizeof units) == 0);
    JNI(ReleaseStringChars, string, lent);
    jstring latin = JNI(NewString, units, 3);
    lent = JNI(GetStringCritical, latin, NULL);
    int equal = memcmp(lent, units, 3 * sizeof(jchar)) == 0;
    JNI(ReleaseStringCritical, latin, lent);
    jchar two[2];
    char bytes[8];
    CHECK((JNI(GetStringRegion, string, 2, 2, two), equal && two[0] == 0xe9 && two[1] == 0xd83d));
    CHECK((JNI(GetStringUTFRegion, latin, 1, 2, bytes), strcmp(bytes, "\xc0\x80\xc3\xa9") == 0));
    THROWS(JNI(GetStringRegion, string, 4, 2, two), "StringIndexOutOfBoundsException");
}

NATIVE(void, references) {
    CHECK(JNI(PushLocalFrame, 8) == JNI_OK);
    jobject global = JNI(NewGlobalRef, JNI(NewStringUTF, "kept"));
    jweak kept = JNI(NewWeakGlobalRef, global), lost = JNI(NewWeakGlobalRef, JNI(NewStringUTF, "lost"));
    jobject result = JNI(PopLocalFrame, JNI(NewStringUTF, "result")), deleted = JNI(NewStringUTF, "deleted");
    jweak of_deleted = JNI(NewWeakGlobalRef, deleted);
    JNI(DeleteLocalRef, deleted);
    collect(env);
    CHECK(reads(env, result, "result") && JNI(IsSameObject, kept, global));
    CHECK(JNI(IsSameObject, lost, NULL) && JNI(IsSameObject, of_deleted, NULL) && !JNI(NewLocalRef, lost));
    CHECK(JNI(GetObjectRefType, result) == JNILocalRefType && JNI(GetObjectRefType, global) == JNIGlobalRefType);
    CHECK(JNI(GetObjectRefType, kept) == JNIWeakGlobalRefType);
    JNI(DeleteGlobalRef, global);
    collect(env);
    CHECK(JNI(IsSameObject, kept, NULL));
    JNI(DeleteWeakGlobalRef, kept);
    JNI(DeleteWeakGlobalRef, lost);
    JNI(DeleteWeakGlobalRef, of_deleted);

    /* This is more than the heap holds, unless deleting frees. */
    for (int round = 0; round < 200; round++) JNI(DeleteLocalRef, JNI(NewByteArray, 1 << 20));
    jobject many[500];
    CHECK(JNI(EnsureLocalCapacity, 600) == JNI_OK);
    for (int index = 0; index < 500; index++) many[index] = JNI(NewIntArray, index);
    for (int index = 0; index < 500; index++) CHECK(JNI(GetArrayLength, many[index]) == index);
    /* A frame that is never popped ends with the method. */
    JNI(PushLocalFrame, 1);
}

static jint JNICALL one(JNIEnv *env, jclass self) { return 1; }

NATIVE(jint, rebound) { return 2; }

NATIVE(void, classes, jobject loader, jbyteArray file) {
#if defined(JNI_VERSION_24)
    CHECK(JNI(GetVersion) == JNI_VERSION_24 && JNI(GetStringUTFLengthAsLong, JNI(NewStringUTF, "caf\xc3\xa9")) == 5);
#elif defined(JNI_VERSION_21)
    CHECK(JNI(GetVersion) == JNI_VERSION_21);
#else
    CHECK(JNI(GetVersion) == JNI_VERSION_10);
#endif
#ifdef JNI_VERSION_21
    jclass thread = JNI(FindClass, "java/lang/Thread");
    jmethodID start = JNI(GetStaticMethodID, thread, "startVirtualThread", "(Ljava/lang/Runnable;)Ljava/lang/Thread;");
    jobject platform = JNI(NewObject, thread, JNI(GetMethodID, thread, "<init>", "()V"));
    CHECK(JNI(IsVirtualThread, JNI(CallStaticObjectMethod, thread, start, platform)));
    CHECK(!JNI(IsVirtualThread, platform) && !JNI(IsVirtualThread, NULL));
#endif
    CHECK(JNI(EnsureLocalCapacity, 100) == JNI_OK);
    jclass object = JNI(FindClass, "java/lang/Object"), child = JNI(FindClass, "Exercise$Child");
    CHECK(JNI(IsSameObject, JNI(GetSuperclass, child), self) && !JNI(GetSuperclass, object));
    CHECK(!JNI(GetSuperclass, JNI(FindClass, "java/lang/Runnable")));
    CHECK(JNI(IsAssignableFrom, child, self) && !JNI(IsAssignableFrom, self, child) && JNI(IsInstanceOf, NULL, self));
    CHECK(JNI(IsInstanceOf, JNI(GetModule, object), JNI(FindClass, "java/lang/Module")));
    THROWS(JNI(FindClass, "no/Such"), "NoClassDefFoundError");

    jbyte *bytes = JNI(GetByteArrayElements, file, NULL);
    THROWS(JNI(DefineClass, "Exercise$Child", loader, bytes, 20), "ClassFormatError");
    jclass twin = JNI(DefineClass, "Exercise$Child", loader, bytes, JNI(GetArrayLength, file));
    JNI(ReleaseByteArrayElements, file, bytes, JNI_ABORT);
    CHECK(twin && !JNI(IsSameObject, twin, child) && JNI(IsAssignableFrom, twin, self));

    jmethodID rebound = JNI(GetStaticMethodID, self, "rebound", "()I");
    CHECK(JNI(CallStaticIntMethod, self, rebound) == 2);
    CHECK(JNI(RegisterNatives, self, &(JNINativeMethod){"rebound", "()I", one}, 1) == JNI_OK);
    CHECK(JNI(CallStaticIntMethod, self, rebound) == 1);
    CHECK(JNI(UnregisterNatives, self) == JNI_OK && JNI(CallStaticIntMethod, self, rebound) == 2);
    THROWS(JNI(RegisterNatives, self, &(JNINativeMethod){"count", "(I)V", one}, 1), "NoSuchMethodError");
}

NATIVE(void, exceptions, jthrowable given) {
    CHECK(!JNI(ExceptionOccurred));
    THROWS(JNI(ThrowNew, JNI(FindClass, "java/lang/IllegalStateException"), NULL), "IllegalStateException");
    THROWS(JNI(CallStaticIntMethod, self, JNI(GetStaticMethodID, self, "divide", "(I)I"), 0), "ArithmeticException");
    JNI(ThrowNew, JNI(FindClass, "java/lang/Error"), "described");
    JNI(ExceptionDescribe);
    CHECK(1);
    JNI(Throw, given);
}

NATIVE(void, monitors, jobject lock) {
    jclass thread = JNI(FindClass, "java/lang/Thread");
    jmethodID holds = JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z");
    CHECK(JNI(CallStaticBooleanMethod, thread, holds, self));
    CHECK(JNI(MonitorEnter, lock) == JNI_OK && JNI(CallStaticBooleanMethod, thread, holds, lock));
    CHECK(JNI(MonitorExit, lock) == JNI_OK && !JNI(CallStaticBooleanMethod, thread, holds, lock));
    THROWS(JNI(MonitorExit, lock), "IllegalMonitorStateException");
}

NATIVE(jobject, buffers, jobject on_heap) {
    static char memory[] = "direct";
    jobject buffer = JNI(NewDirectByteBuffer, memory, 6);
    CHECK(JNI(GetDirectBufferAddress, buffer) == memory && JNI(GetDirectBufferCapacity, buffer) == 6);
    CHECK(!JNI(GetDirectBufferAddress, on_heap) && JNI(GetDirectBufferCapacity, on_heap) == -1);
    return buffer;
}

static void *visit(void *name) {
    JNIEnv *env, *again;
    if ((*java_vm)->GetEnv(java_vm, (void **)&env, JNI_VERSION_1_8) != JNI_EDETACHED) exit(4);
    JavaVMAttachArgs arguments = {JNI_VERSION_1_8, name, NULL};
    if (name ? (*java_vm)->AttachCurrentThread(java_vm, (void **)&env, &arguments)
             : (*java_vm)->AttachCurrentThreadAsDaemon(java_vm, (void **)&env, NULL)) exit(5);
    CHECK((*java_vm)->GetEnv(java_vm, (void **)&again, JNI_VERSION_1_8) == JNI_OK && again == env);
    jclass self = JNI(FindClass, "Exercise");
    CHECK((JNI(CallStaticVoidMethod, self, JNI(GetStaticMethodID, self, "visited", "()V")), 1));
    /* Detaching gives the monitor up. */
    JNI(MonitorEnter, self);
    if ((*java_vm)->DetachCurrentThread(java_vm) != JNI_OK) exit(6);
    return NULL;
}

NATIVE(void, threads) {
    JavaVM *found;
    jsize count;
    CHECK(JNI(GetJavaVM, &found) == JNI_OK && found == java_vm);
    CHECK(JNI_GetCreatedJavaVMs(&found, 1, &count) == JNI_OK && count == 1 && found == java_vm);
    CHECK((*java_vm)->DetachCurrentThread(java_vm) == JNI_ERR);
    pthread_t threads[8];
    for (int index = 0; index < 8; index++) pthread_create(&threads[index], NULL, visit, index % 2 ? "visitor" : NULL);
    for (int index = 0; index < 8; index++) pthread_join(threads[index], NULL);
}

NATIVE(void, recurse) { JNI(CallStaticVoidMethod, self, JNI(GetStaticMethodID, self, "recurse", "()V")); }

static JNIEnv *foreign_env;

static void *borrow_env(void *unused) {
    (*foreign_env)->GetVersion(foreign_env);
    return NULL;
}

NATIVE(void, misuse, jstring which, jobject object) {
    if (reads(env, which, "fatal")) JNI(FatalError, "as asked");
    if (reads(env, which, "not-a-class")) JNI(GetSuperclass, object);
    if (reads(env, which, "field-type")) JNI(GetShortField, object, JNI(GetFieldID, self, "ownI", "I"));
    if (reads(env, which, "array-type")) JNI(GetIntArrayElements, JNI(NewByteArray, 4), NULL);
    if (reads(env, which, "static-call")) JNI(CallStaticVoidMethod, self, JNI(GetMethodID, self, "add", "(I)V"), 1);
    if (reads(env, which, "deleted-global")) {
        jobject global = JNI(NewGlobalRef, object);
        JNI(DeleteGlobalRef, global);
        JNI(GetObjectClass, global);
    }
    if (reads(env, which, "popped-local")) {
        JNI(PushLocalFrame, 1);
        jobject local = JNI(NewLocalRef, object);
        JNI(PopLocalFrame, NULL);
        JNI(GetObjectClass, local);
    }
    if (reads(env, which, "overrun")) {
        jintArray array = JNI(NewIntArray, 4);
        jint *lent = JNI(GetIntArrayElements, array, NULL);
        lent[4] = 1;
        JNI(ReleaseIntArrayElements, array, lent, 0);
    }
    if (reads(env, which, "wrong-thread")) {
        pthread_t thread;
        foreign_env = env;
        pthread_create(&thread, NULL, borrow_env, NULL);
        pthread_join(thread, NULL);
    }
    if (reads(env, which, "pending")) {
        JNI(FindClass, "no/Such");
        JNI(FindClass, "java/lang/String");
        CHECK(caught(env, "java/lang/NoClassDefFoundError"));
    }
    if (reads(env, which, "critical")) {
        jintArray array = JNI(NewIntArray, 4);
        void *pinned = JNI(GetPrimitiveArrayCritical, array, NULL);
        JNI(GetArrayLength, array);
        JNI(ReleasePrimitiveArrayCritical, array, pinned, 0);
    }
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    java_vm = vm;
    return JNI_VERSION_1_8;
}
