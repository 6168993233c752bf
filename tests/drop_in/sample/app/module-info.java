module app {
    requires java.management;
}
