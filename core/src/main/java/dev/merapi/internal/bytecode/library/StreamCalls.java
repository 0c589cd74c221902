package dev.merapi.internal.bytecode.library;

import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.ClassCode;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.interpret.Instances;
import dev.merapi.internal.bytecode.value.Closure;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.ObjectLayout;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a call of one of the JDK's streams into that of a {@link Pipe}: it boxes numbers, and adapts the functions of numbers. */
final class StreamCalls {
    /** By the descriptor of a kind of stream. */
    private static final Map<String, Class<?>> FACES = Map.of(
            Stream.class.descriptorString(), Face.OfObjects.class,
            IntStream.class.descriptorString(), Face.OfInts.class,
            LongStream.class.descriptorString(), Face.OfLongs.class,
            DoubleStream.class.descriptorString(), Face.OfDoubles.class);

    private static final Callee IS_SIZED = new Callee(Pipe.class, "isSized", "()Z");

    private final Compilation compilation;
    private final Callee callee;
    private final Datum[] arguments;

    StreamCalls(Compilation compilation, Callee callee, Datum[] arguments) {
        this.compilation = compilation;
        this.callee = callee;
        this.arguments = arguments;
    }

    /** A static method that makes a stream. */
    Datum open() {
        boolean ofArray =
                callee.name.equals("of") && callee.signature.parameterType(0).isArray();
        return open(ofArray ? "stream" : callee.name);
    }

    /** The same by a static method of the pipe, which takes all arguments. */
    Datum open(String name) {
        Method method = find(name, true, arguments.length);
        return resultOf(method, compilation.calls.invokeStatic(calleeOf(method), adapted(method, 0)), null);
    }

    private boolean isAlwaysSized(Datum pipe) {
        Value sized = compilation.calls.invokeVirtual(IS_SIZED, pipe).value();
        return sized.isConstant() && sized.bits() != 0;
    }

    /** Gives null for a method that the face has itself. */
    @Nullable
    Datum invokeVirtual() {
        Composite face = (Composite) arguments[0];
        Datum pipe = face.parts[0];
        if (callee.name.equals("toArray") && !isAlwaysSized(pipe))
            throw new Refusal(
                    "this stream's length is not known before it runs", "store into a local array with forEach");
        if (!callee.owner.isInterface() || ClassCode.of(face.form.type()).declared(callee) != null) return null;
        String name = switch (callee.name) {
            case "mapToInt", "mapToLong", "mapToDouble", "mapToObj" -> "map";
            case "flatMapToInt", "flatMapToLong", "flatMapToDouble" -> "flatMap";
            case "forEachOrdered" -> "forEach";
            case "findAny" -> "findFirst";
            case "sequential", "parallel", "unordered" -> null;
            default -> callee.name;
        };
        if (name == null) return face;
        Method method = find(name, false, arguments.length - 1);
        Datum[] passed = adapted(method, 1);
        passed[0] = pipe;
        return resultOf(method, compilation.calls.invokeVirtual(calleeOf(method), passed), face.form.type());
    }

    /** Only the ranges have overloads of one length, and their parameters are the call's own. */
    private Method find(String name, boolean isStatic, int parameters) {
        for (Method method : Pipe.class.getDeclaredMethods()) {
            if (method.getName().equals(name)
                    && Modifier.isStatic(method.getModifiers()) == isStatic
                    && method.getParameterCount() == parameters
                    && (!name.startsWith("range") || method.getParameterTypes()[0] == callee.parameterTypes()[0]))
                return method;
        }
        throw new Refusal(
                callee.owner.getSimpleName() + "." + callee.name + " cannot run on a device",
                "store into a local array with forEach or toArray, which Arrays.sort can sort, or end the stream in a reduce");
    }

    private static Callee calleeOf(Method method) {
        return new Callee(method.getDeclaringClass(), method.getName(), descriptorOf(method));
    }

    private static String descriptorOf(Method method) {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                .toMethodDescriptorString();
    }

    /** A list or a string that gives a stream is an argument of the pipe's method, and no parameter of the call. */
    private Datum[] adapted(Method method, int first) {
        Class<?>[] given = callee.parameterTypes();
        Class<?>[] wanted = method.getParameterTypes();
        Datum[] passed = arguments.clone();
        for (int i = 0; i < given.length; i++) {
            Datum argument = arguments[first + i];
            Scalar scalar = Scalar.of(given[i]);
            if (scalar != null && !wanted[i].isPrimitive()) argument = Instances.box(scalar, argument);
            if (given[i].isInterface()) argument = compilation.nonNull(argument);
            if (!wanted[i].isAssignableFrom(given[i]) && scalar == null)
                argument = reference(argument, given[i], wanted[i]);
            passed[first + i] = argument;
        }
        return passed;
    }

    /** What {@code function::method} would give as an object of another interface. */
    private Datum reference(Datum function, Class<?> given, Class<?> wanted) {
        Method target = abstractMethodOf(given);
        DirectMethodHandleDesc handle = MethodHandleDesc.of(
                DirectMethodHandleDesc.Kind.INTERFACE_VIRTUAL,
                ClassDesc.ofDescriptor(given.descriptorString()),
                target.getName(),
                descriptorOf(target));
        MethodTypeDesc erased = MethodTypeDesc.ofDescriptor(descriptorOf(abstractMethodOf(wanted)));
        return new Composite(new Closure(compilation.host, given, List.of(wanted), handle, erased), function);
    }

    private static Method abstractMethodOf(Class<?> functional) {
        return Stream.of(functional.getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()))
                .findAny()
                .orElseThrow();
    }

    private Datum resultOf(Method method, Datum result, @Nullable Class<?> face) {
        ClassDesc declared = callee.signature.returnType();
        Class<?> next = FACES.get(declared.descriptorString());
        if (next != null) return new Composite(ObjectLayout.of(next), result);
        Scalar scalar = Callee.scalar(declared);
        if (scalar != null && !method.getReturnType().isPrimitive()) return compilation.instances.unbox(result, scalar);
        if (method.getReturnType() != Optional.class || face == null || face == Face.OfObjects.class) return result;
        String descriptor = "(" + Optional.class.descriptorString() + ")" + declared.descriptorString();
        return compilation.calls.invokeStatic(new Callee(face, "optional", descriptor), result);
    }
}
