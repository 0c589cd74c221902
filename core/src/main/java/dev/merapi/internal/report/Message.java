package dev.merapi.internal.report;

import dev.merapi.internal.kernel.Scalar;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the host makes an exception, a text or a part of one. A device only gathers the numbers that go into it. A message
 * lives as long as its kernel, and is stored with it.
 */
public sealed interface Message {
    /**
     * Makes the object, which may run the user's code.
     *
     * @param bits the raw bits of the gathered values
     * @param hostValues the objects that the launch captured for its messages
     */
    @Nullable
    Object build(long[] bits, Object[] hostValues);

    /** An object that is part of the code. */
    record Fixed(@Nullable Object value) implements Message {
        @Override
        public @Nullable Object build(long[] bits, Object[] hostValues) {
            return value;
        }
    }

    /** One of the launch's host values. */
    record HostValue(int index) implements Message {
        @Override
        public Object build(long[] bits, Object[] hostValues) {
            return hostValues[index];
        }
    }

    /** A gathered value, as a box or as the constant of an enum that has this ordinal. */
    record Gathered(Class<?> type, int index) implements Message {
        @Override
        public Object build(long[] bits, Object[] hostValues) {
            Scalar scalar = Scalar.of(type);
            return scalar != null ? scalar.fromBits(bits[index]) : type.getEnumConstants()[(int) bits[index]];
        }
    }

    /** The option that a gathered value picks, or null if that is negative. */
    record OneOf(int index, List<Message> options) implements Message {
        @Override
        public @Nullable Object build(long[] bits, Object[] hostValues) {
            int chosen = (int) bits[index];
            return chosen < 0 ? null : options.get(chosen).build(bits, hostValues);
        }
    }

    /** What a maker makes of other messages. */
    record Made(Maker maker, List<Message> parts) implements Message {
        @Override
        public Object build(long[] bits, Object[] hostValues) {
            @Nullable Object[] objects = new Object[parts.size()];
            for (int i = 0; i < objects.length; i++) objects[i] = parts.get(i).build(bits, hostValues);
            return maker.make(objects);
        }
    }

    /** One of the JDK's exceptions, whose message joins texts and {@link Message}s. With none it has no message. */
    static Message exception(Class<? extends Throwable> type, Object... pieces) {
        if (pieces.length == 0) return new Made(new Maker.Call(type, Maker.Call.CONSTRUCTOR, "()V"), List.of());
        List<Message> parts = new ArrayList<>();
        for (Object piece : pieces) parts.add(piece instanceof Message message ? message : new Fixed(piece));
        return new Made(
                new Maker.Call(type, Maker.Call.CONSTRUCTOR, "(Ljava/lang/String;)V"),
                List.of(new Made(Maker.Simple.CONCAT, parts)));
    }
}
