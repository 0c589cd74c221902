package dev.merapi.internal.primitive;

/**
 * Estimates for radix sorts of some data, as parts of the time of its merge sort.
 *
 * @param each what every radix sort costs
 * @param digit what it adds for each byte of its key
 * @param waits whether it waits for the device to learn which bytes are the same in all keys. Those then cost nothing
 */
public record RadixCosts(double each, double digit, boolean waits) {
    /** Whether so many sorts, with so many bytes of keys in all, beat one merge sort. */
    public boolean pay(int sorts, int digits) {
        return sorts * each + digits * digit < 1;
    }
}
