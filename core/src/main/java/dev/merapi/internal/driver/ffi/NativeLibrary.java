package dev.merapi.internal.driver.ffi;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A shared library. It stays loaded until the process ends, since drivers leave threads running in it. */
public final class NativeLibrary {
    public static final boolean WINDOWS = System.getProperty("os.name", "").startsWith("Windows");

    private final String name;
    private final SymbolLookup symbols;

    private NativeLibrary(String name, SymbolLookup symbols) {
        this.name = name;
        this.symbols = symbols;
    }

    /**
     * Where a library may be.
     *
     * @param linux its file names on Linux, the best first
     * @param homes the folders of toolkits, searched after the system's own path
     * @param remedy what to do if it is missing
     */
    public record Search(List<String> linux, List<String> windows, List<String> homes, String remedy) {
        /** Loads the first that is there, and throws the given code if none is. */
        public NativeLibrary open(ErrorCode missing) {
            List<String> names = WINDOWS ? windows : linux;
            for (String name : names) {
                for (String place : places(name)) {
                    SymbolLookup symbols = load(place, missing);
                    if (symbols != null) return new NativeLibrary(place, symbols);
                }
            }
            throw new ComputeException(missing, "could not load " + String.join(" or ", names) + ": " + remedy);
        }

        private List<String> places(String name) {
            List<String> places = new ArrayList<>(List.of(name));
            for (String home : homes) {
                for (String folder : WINDOWS ? List.of("\\bin\\", "\\bin\\x64\\") : List.of("/lib64/", "/lib/")) {
                    places.add(home + folder + name);
                }
            }
            return places;
        }
    }

    /** The C library, as far as the JDK finds it. */
    public static NativeLibrary standard() {
        return new NativeLibrary("the C library", Linker.nativeLinker().defaultLookup());
    }

    /** One whose every function takes any arguments, does nothing, and gives 0. */
    public static NativeLibrary idle() {
        // It gives the rounding mode, which in a JVM is the first.
        Optional<MemorySegment> nothing = standard().symbols.find("fegetround");
        return new NativeLibrary("the C library", _ -> nothing);
    }

    /** Links the handle through which all functions are called, which is the slowest step in a new JVM. */
    @SuppressWarnings("restricted")
    public static void linkCalls() {
        var _ = Linker.nativeLinker();
        // A denial of native access is thrown here, and so cannot spoil the class's initialization.
        var _ = new NativeFunction("", MemorySegment.NULL.reinterpret(0), 0);
    }

    /** The folders that the environment variables name, and then the usual one. */
    public static List<String> homes(String usual, String... variables) {
        List<String> homes = new ArrayList<>();
        for (String variable : variables) {
            String home = System.getenv(variable);
            if (home != null && !home.isBlank()) homes.add(home);
        }
        homes.add(usual);
        return homes;
    }

    @SuppressWarnings("restricted") // A denial is reported with its remedy.
    private static @Nullable SymbolLookup load(String place, ErrorCode missing) {
        try {
            return SymbolLookup.libraryLookup(place, Arena.global());
        } catch (IllegalArgumentException absent) {
            return null;
        } catch (IllegalCallerException denied) {
            Module module = NativeLibrary.class.getModule();
            String grantee = module.isNamed() ? module.getName() : "ALL-UNNAMED";
            throw new ComputeException(
                    missing, "the JVM denies native access: start it with --enable-native-access=" + grantee, denied);
        }
    }

    public NativeFunction function(String symbol, int arity) {
        Optional<MemorySegment> address = symbols.find(symbol);
        if (address.isEmpty())
            throw new ComputeException(ErrorCode.UNSUPPORTED_FEATURE, name + " is too old: it lacks " + symbol);
        return new NativeFunction(symbol, address.get(), arity);
    }
}
