package dev.merapi.internal.artifact;

/** A kernel's code, in a form that its back end can load. */
public sealed interface Emitted permits SourceCode, JvmCode {
    /** The content of its file. */
    byte[] bytes();
}
