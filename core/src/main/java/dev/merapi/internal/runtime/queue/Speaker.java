package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.report.Reports;

/**
 * A launch that may fault or print.
 *
 * @param hostValues the captured objects that only go into its messages
 */
@SuppressWarnings("ArrayRecordComponent") // never changed and never compared
public record Speaker(Reports reports, Object[] hostValues) {
    public static final Speaker[] NONE = {};
}
