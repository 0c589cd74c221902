package dev.merapi.internal.runtime.program;

import dev.merapi.internal.artifact.KernelLabel;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverProgram;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A program that the driver loaded or built. */
record VendorProgram(DeviceInfo device, DriverProgram program) implements ProgramContents {
    @Override
    public List<String> kernelNames() {
        return program.kernelNames();
    }

    @Override
    public @Nullable Signature kernel(String name) {
        DriverKernel kernel = program.kernel(name);
        if (kernel == null) return null;
        List<Signature.Slot> slots =
                kernel.parameters().stream().map(VendorProgram::slot).toList();
        int bytes = slots.stream()
                .mapToInt(slot -> slot.offset() + slot.bytes())
                .max()
                .orElse(0);
        return new Signature(
                new LoadedKernel(device, kernel, new KernelLabel(name, "")),
                null,
                slots,
                new long[Math.ceilDiv(bytes, Long.BYTES)],
                List.of(),
                -1);
    }

    private static Signature.Slot slot(DriverKernel.Parameter parameter) {
        Signature.Kind kind = switch (parameter.kind()) {
            case UNKNOWN -> Signature.Kind.ANY;
            case VALUE -> Signature.Kind.VALUE;
            case POINTER -> Signature.Kind.POINTER;
            case SHARED -> Signature.Kind.SHARED_SIZE;
        };
        String description = switch (parameter.kind()) {
            case UNKNOWN, VALUE -> "a value of " + parameter.bytes() + " bytes";
            case POINTER -> "a pointer";
            case SHARED -> "a local pointer";
        };
        return new Signature.Slot(kind, parameter.offset(), parameter.bytes(), 1, description);
    }

    @Override
    public DriverProgram.@Nullable Global global(String name) {
        return program.global(name);
    }

    @Override
    public void unload() {
        program.close();
    }
}
