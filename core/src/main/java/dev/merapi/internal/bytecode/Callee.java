package dev.merapi.internal.bytecode;

import dev.merapi.internal.kernel.Scalar;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import org.jspecify.annotations.Nullable;

/** A method as a call names it, before any dispatch. */
final class Callee {
    static {
        // The JDK's descriptors of primitives initialize in a cycle, which fails unless it is entered here.
        var _ = ConstantDescs.CD_void;
    }

    final Class<?> owner;
    final String name;
    final String descriptor;
    final MethodTypeDesc signature;
    /** The name and the descriptor together. */
    final String key;

    Callee(Class<?> owner, String name, String descriptor) {
        this.owner = owner;
        this.name = name;
        this.descriptor = descriptor;
        this.signature = MethodTypeDesc.ofDescriptor(descriptor);
        this.key = name.concat(descriptor);
    }

    /** The primitive that a descriptor names, or null for a reference or void. */
    static @Nullable Scalar scalar(ClassDesc type) {
        return switch (type.descriptorString().charAt(0)) {
            case 'Z' -> Scalar.BOOLEAN;
            case 'B' -> Scalar.BYTE;
            case 'S' -> Scalar.SHORT;
            case 'C' -> Scalar.CHAR;
            case 'I' -> Scalar.INT;
            case 'J' -> Scalar.LONG;
            case 'F' -> Scalar.FLOAT;
            case 'D' -> Scalar.DOUBLE;
            default -> null;
        };
    }

    /** Runs the method on the host, as {@code declarer} declares it. The receiver is null for a static method. */
    @Nullable
    Object invoke(Class<?> declarer, @Nullable Object receiver, @Nullable Object[] arguments) {
        try {
            return declarer.getDeclaredMethod(name, parameterTypes()).invoke(receiver, arguments);
        } catch (NoSuchMethodException | IllegalAccessException e) {
            throw Platform.refusal(declarer, this);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof RuntimeException thrown) throw thrown;
            throw new IllegalStateException(this + " failed", e.getCause());
        }
    }

    Class<?>[] parameterTypes() {
        Class<?>[] types = new Class<?>[signature.parameterCount()];
        for (int i = 0; i < types.length; i++) types[i] = ClassCode.resolve(owner, signature.parameterType(i));
        return types;
    }

    @Override
    public String toString() {
        return owner.getName() + "." + name;
    }
}
