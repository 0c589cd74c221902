package dev.merapi.internal.algorithm.array;

import java.util.Objects;

/**
 * The input of a formula that a kernel should read in the memory's order: the largest.
 *
 * @param bytes the least that is loaded for an element of any input so large; 0 if they all are only computed
 */
record Lead(Layout layout, int bytes) {
    static Lead of(Formula<?> formula) {
        Lead lead = null;
        for (View<?> view : formula.views()) {
            Lead next = new Lead(view.layout(), view.loadedBytes());
            if (lead == null || next.weight() > lead.weight()) lead = next;
            else if (next.weight() == lead.weight() && next.bytes < lead.bytes)
                lead = new Lead(lead.layout, next.bytes);
        }
        return Objects.requireNonNull(lead);
    }

    /** How many different elements it loads. */
    private long weight() {
        long count = bytes == 0 ? 0 : 1;
        for (int axis = 0; axis < layout.shape().length; axis++)
            count *= layout.strides()[axis] == 0 ? 1 : layout.shape()[axis];
        return count;
    }

    int bytesOr(int otherwise) {
        return bytes == 0 ? otherwise : bytes;
    }
}
