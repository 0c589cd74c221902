package dev.merapi.internal.bytecode;

import dev.merapi.internal.kernel.Scalar;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import org.jspecify.annotations.Nullable;

/** A method as a call names it, before any dispatch. */
final class Callee {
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

    @Override
    public String toString() {
        return owner.getName() + "." + name;
    }
}
