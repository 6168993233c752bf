// The native methods of Jni.java.
#include <jni.h>

JNIEXPORT jint JNICALL Java_everyday_Jni_add(JNIEnv *env, jclass class, jint left, jint right) {
    return left + right;
}

JNIEXPORT jint JNICALL Java_everyday_Jni_sum(JNIEnv *env, jclass class, jintArray numbers) {
    jint sum = 0, length = (*env)->GetArrayLength(env, numbers);
    jint *elements = (*env)->GetPrimitiveArrayCritical(env, numbers, NULL);
    for (jint i = 0; i < length; i++) sum += elements[i];
    (*env)->ReleasePrimitiveArrayCritical(env, numbers, elements, JNI_ABORT);
    return sum;
}

JNIEXPORT jstring JNICALL Java_everyday_Jni_echo(JNIEnv *env, jclass class, jstring text) {
    const char *bytes = (*env)->GetStringUTFChars(env, text, NULL);
    jstring copy = (*env)->NewStringUTF(env, bytes);
    (*env)->ReleaseStringUTFChars(env, text, bytes);
    return copy;
}

JNIEXPORT void JNICALL Java_everyday_Jni_callBack(JNIEnv *env, jobject self, jint count) {
    jmethodID accept = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, self), "accept", "(I)V");
    for (jint i = 0; i < count && !(*env)->ExceptionCheck(env); i++) (*env)->CallVoidMethod(env, self, accept, i);
}
