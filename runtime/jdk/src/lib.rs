//! What the JDK's class library needs from the tenure JVM.
