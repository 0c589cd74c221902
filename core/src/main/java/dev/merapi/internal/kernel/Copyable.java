package dev.merapi.internal.kernel;

/** One of Merapi's own objects that kernels capture. The simulator can copy it whichever modules the JVM has. */
public interface Copyable {
    /** An object of the same class with the same fields, which only device code will use. */
    Object shallowCopy();
}
