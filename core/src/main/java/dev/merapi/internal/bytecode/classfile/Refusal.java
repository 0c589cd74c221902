package dev.merapi.internal.bytecode.classfile;

import dev.merapi.error.ComputeException;

/** Code that cannot run on a device. The compilation adds the place, and hands the user a {@link ComputeException}. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String hint;

    /**
     * @param problem a clause that says what the code does
     * @param hint a clause that says what to write instead
     */
    public Refusal(String problem, String hint) {
        super(problem);
        this.hint = hint;
    }

    public static Refusal strings() {
        return strings("");
    }

    /** For the use of a string that was made before, and might have been meant for a message. */
    public static Refusal stringMadeBy(String maker) {
        return strings("the string that is used here was made by " + maker + ", and ");
    }

    /** For a {@code CharSequence} that is no string, such as a builder. */
    public static Refusal otherText(Class<?> type) {
        return strings("a " + type.getSimpleName() + " is used here, and ");
    }

    private static Refusal strings(String origin) {
        return new Refusal(
                origin
                        + "new strings cannot be built on a device, but as an exception's message or for KernelThread.printf",
                "take a substring or an enum's name(), keep the parts in a record, or build the string on the host");
    }

    public static Refusal parsing(Object use) {
        return new Refusal(
                use + " cannot run on a device",
                "use parseInt or parseLong with a radix, read the characters with charAt, or switch over the string");
    }

    public static Refusal locks() {
        return new Refusal("locks cannot be used on a device", "use Atomics, or KernelThread.barrier");
    }

    public static Refusal hostWrite(String what) {
        return new Refusal(
                "a device cannot write to host state, here " + what,
                "write through a DevicePtr or a DeviceVector, and read that on the host");
    }

    public static Refusal changedException() {
        return new Refusal(
                "an exception cannot change once it is made on a device", "pass the value to its constructor");
    }

    public static Refusal escape() {
        return new Refusal(
                "an allocation escapes: objects pile up from one iteration of a loop to the next",
                "keep a fixed number of values, in records or in arrays that are made before the loop");
    }

    /** What the code does, and what to write instead. */
    public String advice() {
        return getMessage() + ". Instead, " + hint + ".";
    }
}
