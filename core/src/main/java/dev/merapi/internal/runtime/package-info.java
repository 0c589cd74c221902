/**
 * The implementation of {@code runtime}, where all validation happens: contexts, and the queues, events and graphs that
 * users hold. Its parts lie in the packages under it, each of which uses only those after it in this list: {@code
 * operation}, {@code program}, {@code virtual}, {@code memory}, {@code queue}, {@code fault}, {@code heap}, {@code
 * lifetime} and {@code device}.
 */
@NullMarked
package dev.merapi.internal.runtime;

import org.jspecify.annotations.NullMarked;
