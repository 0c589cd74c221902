package dev.merapi.internal.bytecode.value;

import dev.merapi.internal.bytecode.capture.Transcript;
import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.HostLambda;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.List;

/** A lambda or a method reference: the method that it stands for. Its parts are the values that it captured. */
public final class Closure implements Form {
    /** The functional interface, and then any markers. */
    public final List<Class<?>> interfaces;

    public final DirectMethodHandleDesc.Kind kind;
    public final Callee target;
    /** The target's signature with its receiver as a parameter, and a constructor's object as the result. */
    public final MethodTypeDesc signature;
    /** The interface method's signature with its type arguments put in. The JVM casts each argument to it. */
    public final MethodTypeDesc instantiated;
    /** A class whose loader knows the names in {@link #instantiated}. */
    public final Class<?> home;

    public Closure(
            Transcript host,
            Class<?> home,
            List<Class<?>> interfaces,
            DirectMethodHandleDesc target,
            MethodTypeDesc instantiated) {
        this.home = home;
        this.instantiated = instantiated;
        this.interfaces = interfaces;
        this.kind = target.kind();
        this.target = new Callee(
                host.resolve(home, target.owner().descriptorString()), target.methodName(), target.lookupDescriptor());
        this.signature = target.invocationType();
    }

    /** What a serializable lambda of the host tells about itself. */
    public static Closure of(Transcript host, Object lambda) {
        Class<?> type = lambda.getClass();
        HostLambda form = HostLambda.of(lambda);
        ClassDesc owner = ClassDesc.ofInternalName(form.owner());
        boolean inInterface = host.resolve(type, owner.descriptorString()).isInterface();
        DirectMethodHandleDesc target = MethodHandleDesc.of(
                DirectMethodHandleDesc.Kind.valueOf(form.kind(), inInterface), owner, form.name(), form.descriptor());
        return new Closure(
                host, type, List.of(type.getInterfaces()), target, MethodTypeDesc.ofDescriptor(form.instantiated()));
    }

    @Override
    public Class<?> type() {
        return interfaces.getFirst();
    }
}
