package dev.merapi.algorithm;

/**
 * The least and the greatest element of a range, each at the first place where it occurs.
 *
 * @param <T> the element type
 * @param min the least element
 * @param max the greatest element
 */
public record Extremes<T>(Indexed<T> min, Indexed<T> max) {}
