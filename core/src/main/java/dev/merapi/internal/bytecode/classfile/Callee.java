package dev.merapi.internal.bytecode.classfile;

import dev.merapi.internal.kernel.Scalar;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import org.jspecify.annotations.Nullable;

/** A method as a call names it, before any dispatch. */
public final class Callee {
    static {
        // The JDK's descriptors of primitives initialize in a cycle, which fails unless it is entered here.
        var _ = ConstantDescs.CD_void;
    }

    public final Class<?> owner;
    public final String name;
    public final String descriptor;
    public final MethodTypeDesc signature;
    /** The name and the descriptor together. */
    public final String key;

    public Callee(Class<?> owner, String name, String descriptor) {
        this.owner = owner;
        this.name = name;
        this.descriptor = descriptor;
        this.signature = MethodTypeDesc.ofDescriptor(descriptor);
        this.key = name.concat(descriptor);
    }

    /** The primitive that a descriptor names, or null for a reference or void. */
    public static @Nullable Scalar scalar(ClassDesc type) {
        return ClassFiles.scalarOf(type.descriptorString());
    }

    /** Runs the method on the host, as {@code declarer} declares it. The receiver is null for a static method. */
    public @Nullable Object invoke(Class<?> declarer, @Nullable Object receiver, @Nullable Object[] arguments) {
        try {
            return declarer.getDeclaredMethod(name, parameterTypes()).invoke(receiver, arguments);
        } catch (NoSuchMethodException | IllegalAccessException e) {
            throw Platform.refusal(declarer, this);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof RuntimeException thrown) throw thrown;
            throw new IllegalStateException(this + " failed", e.getCause());
        }
    }

    public Class<?>[] parameterTypes() {
        Class<?>[] types = new Class<?>[signature.parameterCount()];
        for (int i = 0; i < types.length; i++)
            types[i] = ClassFiles.resolve(owner, signature.parameterType(i).descriptorString());
        return types;
    }

    @Override
    public String toString() {
        return owner.getName() + "." + name;
    }
}
