/** Flight Recorder events and the timeline file. Uses {@code internal.driver} and below. */
@NullMarked
package dev.merapi.internal.profile;

import org.jspecify.annotations.NullMarked;
