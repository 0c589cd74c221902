package dev.merapi.internal.runtime.program;

import dev.merapi.internal.driver.DriverProgram;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a program holds, in one format. It is used by one thread at a time, and refers to no resource. */
interface ProgramContents {
    List<String> kernelNames();

    @Nullable
    Signature kernel(String name);

    DriverProgram.@Nullable Global global(String name);

    void unload();
}
