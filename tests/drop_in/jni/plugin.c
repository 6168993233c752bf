/* A library that goes with its class loader. See Plugin.java. */
#include <jni.h>

static jint JNICALL answer(JNIEnv *env, jclass self) { return 42; }

static JNIEnv *env_of(JavaVM *vm) {
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    return env;
}

/* The class must be the one of the loader that is loading the library. */
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env = env_of(vm);
    (*env)->RegisterNatives(env, (*env)->FindClass(env, "Plugin"), &(JNINativeMethod){"answer", "()I", answer}, 1);
    return JNI_VERSION_1_8;
}

JNIEXPORT void JNICALL JNI_OnUnload(JavaVM *vm, void *reserved) {
    JNIEnv *env = env_of(vm);
    jclass host = (*env)->FindClass(env, "Exercise");
    (*env)->SetStaticBooleanField(env, host, (*env)->GetStaticFieldID(env, host, "unloaded", "Z"), JNI_TRUE);
}
