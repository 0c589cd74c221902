package dev.merapi.internal.bytecode.classfile;

import java.lang.classfile.Instruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.List;

/**
 * The only way into a class file's constant pool. The JDK parses that on demand and for one thread: two that ask at once
 * can leave it with one lambda in another's place. So all reading of a file happens under the lock of its one instance
 * of this class, and gives plain values.
 */
public final class Symbols {
    /** A field or a method, as an instruction names it. */
    public record Member(ClassDesc owner, String name, String descriptor) {}

    /** An {@code invokedynamic} instruction. */
    public record Site(
            DirectMethodHandleDesc bootstrap, List<ConstantDesc> constants, String name, MethodTypeDesc type) {}

    Symbols() {}

    /** Of a field's access or a call. */
    public synchronized Member member(Instruction instruction) {
        var entry = instruction instanceof FieldInstruction access
                ? access.field()
                : ((InvokeInstruction) instruction).method();
        return new Member(
                entry.owner().asSymbol(),
                entry.name().stringValue(),
                entry.type().stringValue());
    }

    public synchronized Site site(Instruction instruction) {
        InvokeDynamicInstruction site = (InvokeDynamicInstruction) instruction;
        return new Site(
                site.bootstrapMethod(), site.bootstrapArgs(), site.name().stringValue(), site.typeSymbol());
    }

    /** Of an {@code invokedynamic} instruction. It costs far less than the whole site. */
    public synchronized int arguments(Instruction instruction) {
        return ((InvokeDynamicInstruction) instruction).typeSymbol().parameterCount();
    }

    public synchronized ConstantDesc constant(Instruction instruction) {
        return ((ConstantInstruction) instruction).constantValue();
    }

    /** Of an allocation or a test of a type. For an array of one dimension, it is the element's. */
    public synchronized ClassDesc type(Instruction instruction) {
        if (instruction instanceof NewObjectInstruction creation)
            return creation.className().asSymbol();
        if (instruction instanceof NewReferenceArrayInstruction creation)
            return creation.componentType().asSymbol();
        if (instruction instanceof NewMultiArrayInstruction creation)
            return creation.arrayType().asSymbol();
        return ((TypeCheckInstruction) instruction).type().asSymbol();
    }
}
