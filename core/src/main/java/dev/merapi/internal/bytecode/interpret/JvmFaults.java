package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.report.Maker;
import dev.merapi.internal.report.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The exceptions that the JVM's own checks throw, with its words. Each says which values it gathers. */
public final class JvmFaults {
    public static final Message NULL = Message.exception(NullPointerException.class);
    static final Message DIVISION = Message.exception(ArithmeticException.class, "/ by zero");
    static final Message ARRAY_STORE = Message.exception(ArrayStoreException.class);
    public static final Message STACK_OVERFLOW = Message.exception(StackOverflowError.class);

    static final Message OUT_OF_MEMORY = Message.exception(OutOfMemoryError.class);

    /** The length. */
    static final Message NEGATIVE_LENGTH =
            Message.exception(NegativeArraySizeException.class, "", new Message.Gathered(Integer.class, 0));

    /** An index and a length, as longs. */
    public static final Message INDEX = outOfBounds(IndexOutOfBoundsException.class, Long.class);

    /** An index and a length. */
    static final Message ARRAY_INDEX = outOfBounds(ArrayIndexOutOfBoundsException.class, Integer.class);

    /** A start, a count and a length. */
    static final Message ARRAY_RANGE = Message.exception(
            ArrayIndexOutOfBoundsException.class,
            "arraycopy: ",
            new Message.Gathered(Integer.class, 1),
            " elements from index ",
            new Message.Gathered(Integer.class, 0),
            " out of bounds for length ",
            new Message.Gathered(Integer.class, 2));

    private JvmFaults() {}

    private static Message outOfBounds(Class<? extends Throwable> type, Class<?> box) {
        return Message.exception(
                type,
                "Index ",
                new Message.Gathered(box, 0),
                " out of bounds for length ",
                new Message.Gathered(box, 1));
    }

    static Message cast(Class<?> from, Class<?> to) {
        return Message.exception(
                ClassCastException.class, "class " + from.getName() + " cannot be cast to class " + to.getName());
    }

    static Message initializer(@Nullable Throwable cause) {
        return new Message.Made(
                new Maker.Call(ExceptionInInitializerError.class, Maker.Call.CONSTRUCTOR, "(Ljava/lang/Throwable;)V"),
                List.of(new Message.Fixed(cause)));
    }
}
