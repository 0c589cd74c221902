package dev.merapi.internal.driver.cuda;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.cudalike.Api;
import dev.merapi.internal.driver.cudalike.DriverConstant;
import dev.merapi.internal.driver.cudalike.Flavor;
import dev.merapi.internal.driver.cudalike.GpuDevice;
import dev.merapi.internal.driver.ffi.NativeDriver;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import dev.merapi.internal.driver.ffi.Scratch;
import java.util.List;

/** NVIDIA GPUs, through the CUDA driver API. */
public final class CudaDriver extends NativeDriver {
    /** CUDA 12.4 is the first to tell a kernel's parameters. */
    private static final int MIN_VERSION = 12_040;

    private static final int MIN_SM = 70;

    private static final NativeLibrary.Search DRIVER = new NativeLibrary.Search(
            List.of("libcuda.so.1", "libcuda.so"),
            List.of("nvcuda.dll"),
            List.of(),
            "install NVIDIA's driver, release 550 or newer");

    public CudaDriver() {}

    @Override
    public String name() {
        return "cuda";
    }

    @Override
    protected void search() {
        NativeLibrary library = DRIVER.open(ErrorCode.DEVICE_NOT_FOUND);
        int version = version(library);
        Api api = Api.bind(Flavor.CUDA, library);
        for (int device : api.start()) {
            offer(api.deviceName(device), () -> {
                int sm = 10 * api.attribute(DriverConstant.MAJOR, device) + api.attribute(DriverConstant.MINOR, device);
                if (sm < MIN_SM) {
                    throw new ComputeException(
                            ErrorCode.DEVICE_NOT_FOUND,
                            "it is sm_" + sm + ", and cuda needs sm_" + MIN_SM
                                    + " (Volta) or newer; try the opencl device");
                }
                return new GpuDevice(api, device, new Nvidia(api, device, sm, version));
            });
        }
    }

    /** Asked first, so that an old driver is refused for its age and not for a symbol. */
    private static int version(NativeLibrary library) {
        try (Scratch scratch = new Scratch()) {
            long result = scratch.word();
            int status = (int) library.function("cuDriverGetVersion", 1).call(result);
            int version = (int) Scratch.wordAt(result);
            if (status == 0 && version < MIN_VERSION) {
                throw new ComputeException(
                        ErrorCode.DEVICE_NOT_FOUND,
                        "the driver is for CUDA " + version / 1000 + "." + version % 1000 / 10
                                + ", and 12.4 or newer is needed: update it to release 550 or newer");
            }
            return version;
        }
    }
}
