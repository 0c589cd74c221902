package dev.merapi.internal.bytecode.classfile;

import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.report.UserCode;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What is known of a loaded class without parsing its file. */
public final class ClassFiles {
    private static final byte[] MISSING = {};

    private static final ClassValue<byte[]> BYTES = new ClassValue<>() {
        @Override
        protected byte[] computeValue(Class<?> type) {
            return read(type);
        }
    };

    private static final ClassValue<AtomicReference<@Nullable Throwable>> FAILURES = new ClassValue<>() {
        @Override
        protected AtomicReference<@Nullable Throwable> computeValue(Class<?> type) {
            return new AtomicReference<>();
        }
    };

    private ClassFiles() {}

    /**
     * The class's file, or no bytes if its loader has none. It is one and the same array for as long as the class has that
     * code, so what is compiled is what was hashed.
     */
    public static byte[] bytesOf(Class<?> type) {
        if (mayChange(type) && !Arrays.equals(BYTES.get(type), read(type))) BYTES.remove(type);
        return BYTES.get(type);
    }

    private static byte[] read(Class<?> type) {
        try (InputStream in = open(type)) {
            return in == null ? MISSING : in.readAllBytes();
        } catch (IOException e) {
            throw unreadable(type, e);
        }
    }

    /** A loader that defines its own version of a class before it asks its parent may still offer the parent's file first. */
    private static @Nullable InputStream open(Class<?> type) throws IOException {
        String name = type.getName().replace('.', '/') + ".class";
        ClassLoader loader = type.getClassLoader();
        boolean parentFirst = type.getModule().isNamed()
                || isBuiltIn(type)
                || ClassLoader.getSystemClassLoader().equals(loader);
        CodeSource source = parentFirst ? null : type.getProtectionDomain().getCodeSource();
        if (source != null && source.getLocation() != null) {
            List<URL> files = Collections.list(loader.getResources(name));
            String home = source.getLocation().toString();
            for (URL file : files.size() > 1 ? files : List.<URL>of()) {
                if (!file.toString().equals(home + name) && !file.toString().startsWith("jar:" + home + "!/")) continue;
                URLConnection connection = file.openConnection();
                // A cached jar would stay open after its loader is closed.
                connection.setUseCaches(false);
                return connection.getInputStream();
            }
        }
        return type.getResourceAsStream("/" + name);
    }

    static Refusal unreadable(Class<?> type, Exception cause) {
        return new Refusal("the class file of " + type.getName() + " cannot be read (" + cause + ")", "build it again");
    }

    /** JShell swaps new code into a loaded class when a method is typed in again. */
    public static boolean mayChange(Class<?> type) {
        return type.getName().startsWith("REPL.$JShell$");
    }

    /** The class that a descriptor names in the code of {@code home}. It is not initialized. */
    public static Class<?> resolve(Class<?> home, String descriptor) {
        return switch (descriptor.charAt(0)) {
            case '[' -> resolve(home, descriptor.substring(1)).arrayType();
            case 'L' ->
                load(home, descriptor.substring(1, descriptor.length() - 1).replace('/', '.'));
            case 'V' -> void.class;
            default -> Objects.requireNonNull(scalarOf(descriptor)).primitive();
        };
    }

    private static Class<?> load(Class<?> home, String name) {
        try {
            return Class.forName(name, false, home.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new Refusal("the class " + name + " cannot be loaded", "put it on the class path");
        }
    }

    /** The primitive that a descriptor names, or null for a reference or void. */
    static @Nullable Scalar scalarOf(String descriptor) {
        return switch (descriptor.charAt(0)) {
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

    /** The element of an array of primitives, or null for any other class. */
    public static @Nullable Scalar elementOf(Class<?> type) {
        return type.isArray() && type.componentType().isPrimitive() ? Scalar.of(type.componentType()) : null;
    }

    /** Whether the class belongs to the JDK. */
    public static boolean isPlatform(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
    }

    /** Whether it is the JDK's or Merapi's, so that their versions tell all about it. */
    public static boolean isBuiltIn(Class<?> type) {
        return isPlatform(type) || UserCode.isMerapis(type);
    }

    /** Runs the class's static initializer, and gives null or its first failure, which the JVM reports only once. */
    public static @Nullable Throwable initialize(Class<?> type) {
        try {
            Class.forName(type.getName(), true, type.getClassLoader());
            return null;
        } catch (ExceptionInInitializerError | NoClassDefFoundError | ClassNotFoundException e) {
            Throwable first = FAILURES.get(type).compareAndExchange(null, e);
            return first != null ? first : e;
        }
    }
}
