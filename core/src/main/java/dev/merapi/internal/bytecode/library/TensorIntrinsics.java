package dev.merapi.internal.bytecode.library;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.ClassFields;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.interpret.Instances;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.matrix.Factor;
import dev.merapi.internal.kernel.matrix.TensorCores;
import dev.merapi.internal.kernel.matrix.WarpGroups;
import dev.merapi.internal.kernel.reflect.Reflection;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;

/** One call of a method of {@link TensorCores} or {@link WarpGroups}, as IR. */
final class TensorIntrinsics {
    private final Compilation compilation;
    private final Output out;
    private final Datum[] arguments;
    private final List<Value> operands = new ArrayList<>();

    TensorIntrinsics(Compilation compilation, Datum[] arguments) {
        this.compilation = compilation;
        this.out = compilation.out;
        this.arguments = arguments;
    }

    Datum invoke(Callee callee) {
        Target target = compilation.settings.target();
        return switch (callee.name) {
            case "multiplies" -> new Primitive(out.i32(target.multiplies(known(Factor.class)) ? 1 : 0));
            case "present" -> new Primitive(out.i32(target.hasWarpGroups() ? 1 : 0));
            case "load" -> {
                addInts(0, 2);
                yield emit(new Op.TileLoad(Compilation.constant(arguments[2], "the direction") != 0), Scalar.INT);
            }
            case "multiply" -> callee.owner == TensorCores.class ? warpProduct() : groupProduct();
            case "copy" -> copy();
            case "prepare" -> handshake(Op.Handshake.PREPARE);
            case "arrive" -> handshake(Op.Handshake.ARRIVE);
            case "expect" -> handshake(Op.Handshake.EXPECT);
            case "await" -> handshake(Op.Handshake.AWAIT);
            case "publish" -> handshake(Op.Handshake.PUBLISH);
            case "awaitProducts" -> handshake(Op.Handshake.AWAIT_PRODUCTS);
            default -> throw new IllegalArgumentException(callee + " is no intrinsic");
        };
    }

    private Datum warpProduct() {
        for (int i = 1; i < arguments.length; i++) addItems(i);
        Factor factor = known(Factor.class);
        return emit(new Op.WarpProduct(factor), factor.sum());
    }

    private Datum groupProduct() {
        addInts(1, 3);
        addItems(3);
        WarpGroups.Step step = described(WarpGroups.Step.class);
        return emit(new Op.GroupProduct(step), step.factor().sum());
    }

    private Datum copy() {
        operands.add(arguments[1].value());
        for (Datum part : compilation.instances.open(arguments[2]).parts) operands.add(part.value());
        addInts(3, arguments.length);
        out.emit(new Op.BoxCopy(described(WarpGroups.Box.class)), Type.VOID, operands.toArray(Value[]::new));
        return Null.NULL;
    }

    private Datum handshake(Op.Handshake op) {
        addInts(0, arguments.length);
        out.emit(op, Type.VOID, operands.toArray(Value[]::new));
        return Null.NULL;
    }

    /** Ints, or addresses in shared memory. */
    private void addInts(int from, int to) {
        for (int i = from; i < to; i++) operands.add(out.cast(Type.I32, arguments[i].value()));
    }

    private void addItems(int index) {
        for (Datum box : Banks.itemsOf(arguments[index]))
            operands.add(compilation.instances.open(box).parts[0].value());
    }

    private Datum emit(Op.Tensor op, Scalar scalar) {
        List<Value> results = out.emitAll(op, op.results(), operands.toArray(Value[]::new));
        Datum[] boxes = new Datum[results.size()];
        for (int i = 0; i < boxes.length; i++) boxes[i] = Instances.box(scalar, new Primitive(results.get(i)));
        return Banks.of(boxes);
    }

    private <T> T known(Class<T> type) {
        return type.cast(((Known) arguments[0]).object());
    }

    /** The emitter reads all of its fields, so the transcript must have them. */
    private <T extends Record> T described(Class<T> type) {
        T constant = known(type);
        for (Field field : ClassFields.ofInstance(type)) compilation.host.field(constant, Reflection.opened(field));
        return constant;
    }
}
