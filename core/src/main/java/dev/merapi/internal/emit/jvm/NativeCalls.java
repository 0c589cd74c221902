package dev.merapi.internal.emit.jvm;

import static java.lang.constant.ConstantDescs.CD_MethodHandle;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.HashSet;
import java.util.Set;

/**
 * Writes one method's calls of {@link NativeAccess}. HotSpot stops inlining ordinary methods into one that has grown to
 * 18,000 nodes, which some fifty accesses make. It always inlines a constant method handle, though, and does so in a
 * later phase with a far higher limit. So a method with many accesses calls through handles, which costs more only
 * until it is fully compiled.
 */
final class NativeCalls {
    private static final ClassDesc ACCESS = ClassDesc.of(NativeAccess.class.getName());
    private static final int MAX_DIRECT_ACCESSES = 24;

    private final CodeBuilder code;
    private final boolean direct;

    NativeCalls(CodeBuilder code, MethodRegion region) {
        this.code = code;
        direct = hasFewAccesses(region);
    }

    /** What leads only to an abort has never run when the method is compiled, and is left out. */
    private static boolean hasFewAccesses(MethodRegion region) {
        int accesses = 0;
        Set<Block> doomed = new HashSet<>();
        for (Block block : region.blocks.reversed()) {
            boolean aborts = !(block.terminator() instanceof Terminator.Return);
            for (Edge edge : block.terminator().edges()) aborts &= doomed.contains(edge.target());
            if (aborts) {
                doomed.add(block);
                continue;
            }
            for (Value value : block.body()) {
                // A function that is inlined brings its own.
                if (value.effects().has(Effect.CALLS)) return false;
                if (!value.effects().reaches().isEmpty()) accesses++;
            }
        }
        return accesses <= MAX_DIRECT_ACCESSES;
    }

    void load(Scalar scalar, Runnable pushAddress) {
        call("load", scalar, MethodTypeDesc.of(bitsOf(scalar), CD_long), pushAddress);
        if (scalar == Scalar.CHAR) code.i2c();
        if (Type.of(scalar).isFloat()) new JvmArithmetic(code).reinterpret(Type.of(scalar));
    }

    void store(Scalar scalar, Runnable pushAddress, Runnable pushValue) {
        call("store", scalar, MethodTypeDesc.of(CD_void, CD_long, bitsOf(scalar)), () -> {
            pushAddress.run();
            pushValue.run();
            Type type = Type.of(scalar);
            if (type.isFloat()) new JvmArithmetic(code).reinterpret(type.isWide() ? Type.I64 : Type.I32);
        });
    }

    private static ClassDesc bitsOf(Scalar scalar) {
        return scalar.bytes() == Long.BYTES ? CD_long : CD_int;
    }

    private void call(String verb, Scalar scalar, MethodTypeDesc signature, Runnable pushArguments) {
        String name = verb + Byte.SIZE * scalar.bytes();
        if (!direct)
            code.loadConstant(MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, ACCESS, name, signature));
        pushArguments.run();
        if (direct) code.invokestatic(ACCESS, name, signature);
        else code.invokevirtual(CD_MethodHandle, "invokeExact", signature);
    }
}
