package dev.merapi.algorithm;

/**
 * An element with its place in a range.
 *
 * @param <T> the element type
 * @param index the place
 * @param value the element
 */
public record Indexed<T>(long index, T value) {}
