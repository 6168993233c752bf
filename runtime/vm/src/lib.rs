//! The object model, method area and interpreter of the tenure JVM.
