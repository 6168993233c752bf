// A main method that is neither static nor public, and takes no arguments.
final String greeting = "constructed";

void main() {
    IO.println(greeting + " " + getClass().getName());
}
