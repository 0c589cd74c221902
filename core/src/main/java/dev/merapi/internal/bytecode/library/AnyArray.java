package dev.merapi.internal.bytecode.library;

/** For device code: an array of any type, with its numbers boxed. {@link ArraysCalls} compiles each method. */
final class AnyArray {
    private AnyArray() {}

    static native int length(Object array);

    static native Object get(Object array, int index);

    static native void set(Object array, int index, Object element);
}
