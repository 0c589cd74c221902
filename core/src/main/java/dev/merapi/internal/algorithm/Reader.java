package dev.merapi.internal.algorithm;

/** How a derived stream is {@linkplain FusedStream#read read}. */
public interface Reader<T> {
    Operand<T> read(long from, long count);
}
