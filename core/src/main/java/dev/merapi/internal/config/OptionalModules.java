package dev.merapi.internal.config;

import java.util.Optional;

/** The JDK's modules that Merapi uses where it finds them. It needs only {@code java.base}. */
public final class OptionalModules {
    private OptionalModules() {}

    /** Whether Merapi's code can link to the module's classes. */
    public static boolean has(String name) {
        Optional<Module> module = ModuleLayer.boot().findModule(name);
        return module.isPresent() && OptionalModules.class.getModule().canRead(module.get());
    }
}
