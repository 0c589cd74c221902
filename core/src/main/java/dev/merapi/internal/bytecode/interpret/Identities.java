package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.HostLambda;
import dev.merapi.internal.bytecode.classfile.Platform;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.value.Closure;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.Form;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.kernel.element.Substitute;
import dev.merapi.kernel.Constant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Java's {@code ==} on references.
 *
 * <p>Composites merge part by part, which forgets which object each was. So the first {@code ==} between those of a
 * class starts the compilation again, with that class <em>tracked</em>: each object of it gets a number, which
 * merges as a part does. Other classes pay nothing.
 */
public final class Identities {
    /** The number of an object of which the JVM has only one, in all threads. */
    private static final long SINGLETON = 0;
    /** Code that runs once numbers its objects with serials, which are all below this. Loops count on from here. */
    private static final long FIRST_COUNTED = 1L << 32;
    /** From this bit up, the number of an object that another lane has made holds that lane plus one. */
    private static final int MAKER_SHIFT = 56;

    private final Compilation compilation;
    private final Output out;
    private final Set<Class<?>> tracked = new HashSet<>();
    private final Set<Class<?>> comparedWithRows = new HashSet<>();

    /** The host's objects that have numbers, by their first slots. */
    private final Map<Integer, Datum> numbered = new LinkedHashMap<>();

    private final Variable counter = Variable.of(Space.PRIVATE, Long.BYTES, Long.BYTES);

    Identities(Compilation compilation) {
        this.compilation = compilation;
        this.out = compilation.out;
    }

    /** Emits what must come before an attempt's code. */
    void begin() {
        if (!tracked.isEmpty()) out.store(Space.PRIVATE, Scalar.LONG, out.address(counter), out.i64(FIRST_COUNTED));
    }

    /** An object that the kernel makes here, and that differs from all others. */
    Composite fresh(Form form, Datum... parts) {
        return new Composite(form, 0, tracked.contains(form.type()) ? nextNumber() : null, parts);
    }

    /** Whether the objects of a form have numbers. A row is told from others by its index. */
    boolean numbers(Form form) {
        return tracked.contains(form.type()) && !(form instanceof Form.Row);
    }

    /** The same as {@link #fresh}, except that while the condition holds it is the one instance that the JVM hands out again and again. */
    public Composite freshUnless(Value singleton, Form form, Datum... parts) {
        if (!tracked.contains(form.type())) return new Composite(form, parts);
        return new Composite(form, 0, out.select(singleton, out.i64(SINGLETON), nextNumber()), parts);
    }

    private Value nextNumber() {
        if (compilation.loops == 0) return out.i64(compilation.nextSerial());
        Value number = out.offset(out.load(Space.PRIVATE, Scalar.LONG, out.address(counter)), 1);
        out.store(Space.PRIVATE, Scalar.LONG, out.address(counter), number);
        return number;
    }

    /** Each thread numbers its own objects, so a number names its maker for as long as it is away from that lane. */
    Value shuffled(Value number, UnaryOperator<Value> shuffle) {
        Value lane = out.cast(Type.I64, out.offset(out.emit(new Op.LaneIndex(), Type.I32), 1));
        Value mark = out.binary(Op.Binary.SHIFT_LEFT, lane, out.i32(MAKER_SHIFT));
        Value own = out.and(out.equal(makerOf(number), out.i64(0)), out.not(out.equal(number, out.i64(SINGLETON))));
        Value theirs = shuffle.apply(out.select(own, out.binary(Op.Binary.OR, number, mark), number));
        return out.select(out.equal(makerOf(theirs), lane), out.binary(Op.Binary.XOR, theirs, mark), theirs);
    }

    private Value makerOf(Value number) {
        return out.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, number, out.i32(MAKER_SHIFT));
    }

    /** The I64 that tells an object of a tracked class from the others, or null. Those of the host are negative. */
    @Nullable
    public Value numberOf(Datum object) {
        if (object instanceof Composite composite && composite.host == null) return composite.number;
        return tracked.contains(Instances.classOf(object)) ? numberOfHosts(object) : null;
    }

    private Value numberOfHosts(Datum object) {
        int slot = compilation.captures.firstSlotOf(object);
        // A loop could bring it to a comparison that has been compiled without it.
        if (numbered.putIfAbsent(slot, object) == null && comparedWithRows.contains(Instances.classOf(object)))
            throw new Restart();
        return out.i64(~slot);
    }

    public Value identical(Datum a, Datum b) {
        return identical(a, b, type -> {
            boolean box = Scalar.of(type) != null;
            throw new Refusal(
                    "== on " + (box ? "boxes" : type.getSimpleName())
                            + " compares identity, which a device does not keep",
                    box ? "use equals, or unbox one side" : "use equals");
        });
    }

    /** The same, but false for boxes and the other values whose identity a device does not keep. */
    public Value surelyIdentical(Datum a, Datum b) {
        return identical(a, b, type -> out.bool(false));
    }

    private Value identical(Datum a, Datum b, Function<Class<?>, Value> ifLost) {
        Instances instances = compilation.instances;
        Value bothNull = out.and(out.not(Choice.of(out, a).present), out.not(Choice.of(out, b).present));
        return out.or(bothNull, instances.test(a, x -> instances.test(b, y -> identicalObjects(x, y, ifLost))));
    }

    private Value identicalObjects(Datum a, Datum b, Function<Class<?>, Value> ifLost) {
        if (a instanceof Cell || b instanceof Cell) return out.bool(Datum.same(a, b));
        Class<?> type = Instances.classOf(a);
        if (a instanceof Known x && b instanceof Known y) {
            // Equal constants share a kernel, whichever objects they are.
            boolean conflated = type == Constant.class && x.object().equals(y.object());
            return conflated ? ifLost.apply(type) : out.bool(Datum.same(a, b));
        }
        if (Enum.class.isAssignableFrom(type) && Enum.class.isAssignableFrom(Instances.classOf(b))) {
            Composite x = compilation.instances.open(a);
            Composite y = compilation.instances.open(b);
            return x.form.equals(y.form) ? out.equal(x.parts[0].value(), y.parts[0].value()) : out.bool(false);
        }
        if (mayBeOneSingleton(a, b)) return ifLost.apply(type);
        if (mayBeOneSingleton(b, a)) return ifLost.apply(Instances.classOf(b));
        if (type != Instances.classOf(b)) return out.bool(false);
        if (Substitute.of(type) != null || type == Constant.class || Scalar.of(type) != null) return ifLost.apply(type);
        if (isLocalArray(a) && isLocalArray(b))
            return equal(((Composite) a).parts[0].value(), ((Composite) b).parts[0].value());
        if (isLocalArray(a) || isLocalArray(b)) return out.bool(false);
        if (HostTables.isRow(a) || HostTables.isRow(b)) {
            if (Platform.isOptional(type)) return ifLost.apply(type);
            return HostTables.isRow(a) ? identicalToRow((Composite) a, b) : identicalToRow((Composite) b, a);
        }
        if (!(a instanceof Composite || b instanceof Composite))
            return Datum.same(a, b) ? out.bool(true) : equal(numberOfHosts(a), numberOfHosts(b));
        // A host object that is never opened differs from every object that the kernel has made.
        if (Instances.formOf(a) == null || Instances.formOf(b) == null) return out.bool(false);
        if (tracked.add(type)) throw new Restart();
        // The lambdas of one interface may have different forms, and those that capture nothing all have one number.
        if (Instances.formOf(a) instanceof Closure closure && !closure.equals(Instances.formOf(b)))
            return out.bool(false);
        return equal(Objects.requireNonNull(numberOf(a)), Objects.requireNonNull(numberOf(b)));
    }

    private Value identicalToRow(Composite row, Datum other) {
        if (!(other instanceof Composite made) || made.host != null || HostTables.isRow(other))
            return compilation.arrays.tables.isSame(row, other);
        Class<?> type = made.form.type();
        if (tracked.add(type)) throw new Restart();
        comparedWithRows.add(type);
        // What the kernel has made is no row, but a merge may have opened any numbered object of the host.
        Value same = out.bool(false);
        if (made.number == null) return same;
        for (Map.Entry<Integer, Datum> host : numbered.entrySet()) {
            if (Instances.classOf(host.getValue()) != type) continue;
            Value isHost = out.equal(made.number, out.i64(~host.getKey()));
            if (!Output.isFalse(isHost))
                same = out.or(same, out.and(isHost, compilation.arrays.tables.isSame(row, host.getValue())));
        }
        return same;
    }

    private Value equal(Value a, Value b) {
        return a.equals(b) ? out.bool(true) : out.equal(a, b);
    }

    /** The JVM gives the host and the kernel the same empty optional, and the same lambda if it captures nothing. */
    private boolean mayBeOneSingleton(Datum made, Datum other) {
        if (!(made instanceof Composite object) || other instanceof Composite) return false;
        Object host = Instances.hostObject(other);
        if (!(object.form instanceof Closure closure))
            return host.getClass() == object.form.type() && Platform.isOptional(host.getClass());
        if (object.parts.length > 0 || !HostLambda.tellsItsCode(host)) return false;
        Callee target = compilation.closureOf(host).target;
        return target.owner == closure.target.owner && target.key.equals(closure.target.key);
    }

    private static boolean isLocalArray(Datum object) {
        return object instanceof Composite array
                && (array.form instanceof Form.Large
                        || (array.form instanceof Form.Numbers form && form.space == Space.PRIVATE));
    }
}
