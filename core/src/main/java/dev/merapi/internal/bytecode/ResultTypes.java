package dev.merapi.internal.bytecode;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.bytecode.Datum.*;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Unknown;
import dev.merapi.kernel.DeviceFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the type of element that a function gives, by compiling it. */
public final class ResultTypes {
    private static final Callee APPLY =
            new Callee(DeviceFunction.class, "apply", "(Ljava/lang/Object;)Ljava/lang/Object;");
    private static final ShapeTree<Found> SHAPES = new ShapeTree<>(ResultTypes::compile, ShapeTree.CAPACITY);

    private record Found(ElementType<?> type, boolean repeats) {}

    private ResultTypes() {}

    /**
     * The type of the probe's results that are not null. The probe is never run. If it always throws, as with a
     * captured null, the type is what the signatures on its way declare, or {@link Unknown} where they are erased.
     *
     * @throws ComputeException if its code cannot run on a device, or its results have no one storable type
     */
    @SuppressWarnings("unchecked") // the type was found from the probe's own results
    public static <T> ElementType<T> of(DeviceFunction<Long, ? extends @Nullable T> probe) {
        return (ElementType<T>) SHAPES.bind(probe).kernel().type();
    }

    /** Whether a probe is sure to give the same result each time, as it neither writes memory nor uses atomics. */
    public static boolean repeats(DeviceFunction<Long, ? extends @Nullable Object> probe) {
        return SHAPES.bind(probe).kernel().repeats();
    }

    private static ShapeTree.Compiled<Found> compile(Object probe) {

        Compilation compilation =
                new Compilation(new Block(), new Compilation.Settings(32, true, null), new Procedures());
        Datum root = compilation.captures.root(probe);
        Datum index = Instances.box(Scalar.LONG, new Primitive(compilation.out.parameter(Type.I64)));
        Supplier<Datum> call = () -> compilation.fields.constant(
                compilation.elements.typeOf(compilation.calls.invokeVirtual(APPLY, root, index)));
        Datum found = compilation.run(call);
        if (found == null) found = declared(compilation, call);
        if (found instanceof Known(ElementType<?> type)) {
            Found result = new Found(type, !compilation.out.sharesMemory());
            return new ShapeTree.Compiled<>(() -> result, compilation.captures);
        }
        throw new ComputeException(
                ErrorCode.UNSUPPORTED_TYPE,
                "the type of the elements is unknown, since their function always gives null");
    }

    /** What a function that always throws would give. Its exception is for the kernel to throw, if there are elements. */
    private static Datum declared(Compilation compilation, Supplier<Datum> call) {
        compilation.standIns = new StandIns(compilation);
        try {
            if (compilation.run(call) instanceof Known type) return type;
        } catch (ComputeException refusal) {
            // The refused code lies behind the fault, so no kernel will hold it.
        }
        return new Known(Unknown.TYPE);
    }
}
