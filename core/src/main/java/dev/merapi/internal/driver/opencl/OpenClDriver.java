package dev.merapi.internal.driver.opencl;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.driver.ffi.NativeDriver;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import java.util.List;

/** Any device with an OpenCL driver that has real pointers. */
public final class OpenClDriver extends NativeDriver {
    private static final NativeLibrary.Search LOADER = new NativeLibrary.Search(
            List.of("libOpenCL.so.1", "libOpenCL.so"),
            List.of("OpenCL.dll"),
            List.of(),
            "install the OpenCL loader (on Debian, ocl-icd-libopencl1) and the device's OpenCL driver");

    public OpenClDriver() {}

    @Override
    public String name() {
        return "opencl";
    }

    /**
     * The loader starts every installed driver, so it is asked only if all of them are known to be for GPUs. Windows
     * lists them in its registry, which is not read, so there none is known.
     */
    @Override
    public List<DriverDevice> gpus() {
        if (NativeLibrary.WINDOWS || !Icds.areAllForGpus(System.getenv())) return List.of();
        return super.gpus();
    }

    @Override
    protected void search() {
        Cl loader = new Cl(LOADER.open(ErrorCode.DEVICE_NOT_FOUND));
        // The drivers start here. What becomes of their handlers decides what memory their devices have.
        Signals.guard(() -> platforms(loader));
        Signals.guard(() -> {
            long[] platforms = platforms(loader);
            if (platforms.length == 0) {
                throw new ComputeException(
                        ErrorCode.DEVICE_NOT_FOUND,
                        "the OpenCL loader finds no driver: install the device's, or name its folder in OCL_ICD_VENDORS");
            }
            for (ClConstant type : List.of(
                    ClConstant.DEVICE_TYPE_GPU, ClConstant.DEVICE_TYPE_ACCELERATOR, ClConstant.DEVICE_TYPE_CPU)) {
                for (long platform : platforms) offerAll(loader, platform, type);
            }
        });
    }

    private static long[] platforms(Cl loader) {
        return loader.list(ClCall.PLATFORMS, ClConstant.PLATFORM_NOT_FOUND_KHR);
    }

    /** One broken driver must not hide the others' devices. */
    private void offerAll(Cl loader, long platform, ClConstant type) {
        try {
            for (long device : loader.list(ClCall.DEVICES, ClConstant.DEVICE_NOT_FOUND, platform, type.value)) {
                String name = loader.text(ClCall.DEVICE_INFO, ClConstant.DEVICE_NAME, device);
                offer(name, () -> new ClDevice(new Cl(loader, platform), platform, device));
            }
        } catch (ComputeException failure) {
            refuse("an OpenCL driver", failure);
        }
    }
}
