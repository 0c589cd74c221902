package dev.merapi.error;

/** Why a call was refused. One mistake has the same code on every back end. Later releases may add codes. */
public enum ErrorCode {
    /** The device that was asked for is missing or unusable. */
    DEVICE_NOT_FOUND,
    /** The device lacks something that the call needs. */
    UNSUPPORTED_FEATURE,
    /** A lambda does something that cannot run on a device. */
    UNSUPPORTED_CODE,
    /** A class cannot be stored in device memory. */
    UNSUPPORTED_TYPE,
    /** A size is negative, zero where that is not allowed, too large, or unequal to another that it must equal. */
    INVALID_SIZE,
    /** A value is out of range, or does not fit the other values of the call. */
    INVALID_VALUE,
    /** A program's bytes are damaged or in no known format. */
    INVALID_BINARY,
    /** A kernel argument has the wrong type or size. */
    INVALID_ARGUMENT,
    /** A kernel has no argument at that index. */
    INVALID_ARGUMENT_INDEX,
    /** A kernel was launched before all its arguments were set. */
    MISSING_ARGUMENT,
    /** A grid does not suit the device or the kernel. */
    INVALID_GRID,
    /** Memory is not mapped, is read-only, or cannot be reached from where it is used. */
    INVALID_ACCESS,
    /** A program has no kernel of that name. */
    UNKNOWN_KERNEL,
    /** Source code did not compile, or modules did not link. The message holds the log. */
    BUILD_FAILED,
    /** The device, the host or a pool has too little memory left. */
    OUT_OF_MEMORY,
    /** Only some threads of a block or warp reached an operation that all must reach. */
    DIVERGENT_BARRIER,
    /** A foreign kernel crashed, a kernel ran past the driver's time limit, or the device failed. The context can only be closed. */
    CONTEXT_LOST,
    /** The driver failed for another reason. The message holds its error's name and text, and the call. */
    DRIVER_ERROR
}
