package java.util;

public class Patched {}
