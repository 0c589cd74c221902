package dev.merapi.internal.emit.jvm;

import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.FieldRefEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * The names in {@code jdk.incubator.vector}. Only generated code links to it: javac warns of the module in every program that requires one
 * which requires it, even statically.
 */
public final class VectorApi {
    public static final String MODULE = "jdk.incubator.vector";

    static final ClassDesc VECTOR = named("Vector");
    static final ClassDesc MASK = named("VectorMask");
    static final ClassDesc SHUFFLE = named("VectorShuffle");
    static final ClassDesc SPECIES = named("VectorSpecies");
    static final ClassDesc OPERATORS = named("VectorOperators");

    private VectorApi() {}

    static ClassDesc named(String name) {
        return ClassDesc.of(MODULE, name);
    }

    /** The size of this processor's best vectors in bits, or 0 if the JVM has no such module, or one that is not as expected. */
    public static int preferredBits() {
        Module module = ModuleLayer.boot().findModule(MODULE).orElse(null);
        if (module == null) return 0;
        VectorApi.class.getModule().addReads(module);
        try {
            Class<?> shape = Class.forName(MODULE + ".VectorShape", true, module.getClassLoader());
            return (Integer) shape.getMethod("vectorBitSize")
                    .invoke(shape.getMethod("preferredShape").invoke(null));
        } catch (ReflectiveOperationException differs) {
            return 0;
        }
    }

    /** Throws unless each member of the module that a class names is there. The JVM would find out only in the middle of a kernel. */
    public static void link(byte[] classFile) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        for (PoolEntry entry : ClassFile.of().parse(classFile).constantPool()) {
            if (!(entry instanceof MemberRefEntry member)
                    || !member.owner().asSymbol().packageName().equals(MODULE)) continue;
            Class<?> owner = member.owner().asSymbol().resolveConstantDesc(lookup);
            String name = member.name().stringValue();
            Class<?> found;
            Class<?> expected;
            if (member instanceof FieldRefEntry field) {
                found = owner.getField(name).getType();
                expected = field.typeSymbol().resolveConstantDesc(lookup);
            } else {
                MethodType type =
                        MethodTypeDesc.ofDescriptor(member.type().stringValue()).resolveConstantDesc(lookup);
                found = owner.getMethod(name, type.parameterArray()).getReturnType();
                expected = type.returnType();
            }
            if (!expected.isAssignableFrom(found))
                throw new NoSuchMethodException(owner.getName() + "." + name + " gives " + found);
        }
    }
}
