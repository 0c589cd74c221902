package dev.merapi.internal.driver.hip;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.driver.cudalike.Api;
import dev.merapi.internal.driver.cudalike.DriverCall;
import dev.merapi.internal.driver.cudalike.DriverConstant;
import dev.merapi.internal.driver.cudalike.Flavor;
import dev.merapi.internal.driver.cudalike.GpuDevice;
import dev.merapi.internal.driver.cudalike.SourceCompiler;
import dev.merapi.internal.driver.ffi.NativeDriver;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import dev.merapi.internal.driver.ffi.Scratch;
import java.io.File;
import java.util.List;

/** AMD GPUs, through the HIP runtime of ROCm 6 or 7. */
public final class HipDriver extends NativeDriver {
    private static final List<String> HOMES = NativeLibrary.homes("/opt/rocm", "ROCM_PATH", "HIP_PATH");

    private static final NativeLibrary.Search RUNTIME = new NativeLibrary.Search(
            List.of("libamdhip64.so.7", "libamdhip64.so.6"),
            List.of("amdhip64_7.dll", "amdhip64_6.dll"),
            HOMES,
            "install ROCm 6 or 7, and set ROCM_PATH if it is not on the library path");

    public HipDriver() {}

    /** The real compiler for an architecture such as {@code gfx90a}. It needs no card. */
    public static SourceCompiler compiler(String architecture) {
        return compiler(architecture, CompilerNames.NEWEST_LISTED);
    }

    private static SourceCompiler compiler(String architecture, int runtimeVersion) {
        NativeLibrary.Search search = new NativeLibrary.Search(
                CompilerNames.linux(runtimeVersion),
                CompilerNames.windows(runtimeVersion),
                HOMES,
                "install ROCm's hiprtc (on Windows, the HIP SDK), and set ROCM_PATH if it is not on the library path");
        return new SourceCompiler(
                Flavor.HIP, search.open(ErrorCode.UNSUPPORTED_FEATURE), "--offload-arch=" + architecture);
    }

    @Override
    public String name() {
        return "hip";
    }

    @Override
    protected void search() {
        if (!mayHaveCard())
            throw new ComputeException(
                    ErrorCode.DEVICE_NOT_FOUND,
                    "there is no AMD card, or its kernel driver is not loaded: /dev/kfd is missing (a container needs --device=/dev/kfd)");
        Api api = Api.bind(Flavor.HIP, RUNTIME.open(ErrorCode.DEVICE_NOT_FOUND));
        for (int device : api.start()) {
            offer(api.deviceName(device), () -> {
                String architecture = architecture(api, device);
                int version = (int) api.get(DriverCall.VERSION);
                return new GpuDevice(
                        api,
                        device,
                        new Amd(
                                device,
                                Targets.amd(architecture),
                                architecture + "-hip" + version,
                                compiler(architecture, version)));
            });
        }
    }

    /**
     * ROCm is not loaded where it can find no card: it brings an LLVM, and some builds abort the process beside an
     * OpenCL driver's. WSL reaches cards through /dev/dxg, and a stand-in for ROCm says that it needs neither file.
     */
    private static boolean mayHaveCard() {
        if (NativeLibrary.WINDOWS || new File("/dev/kfd").exists() || new File("/dev/dxg").exists()) return true;
        return new File(HOMES.getFirst(), "needs-no-kfd").exists();
    }

    /** With its features, as in {@code gfx90a:sramecc+:xnack-}. */
    private static String architecture(Api api, int device) {
        try (Scratch scratch = new Scratch()) {
            long properties = scratch.zeros(api.value(DriverConstant.PROPERTIES_BYTES));
            api.call(DriverCall.DEVICE_PROPERTIES, properties, device);
            return Scratch.textAt(properties + api.value(DriverConstant.PROPERTIES_ARCHITECTURE));
        }
    }
}
