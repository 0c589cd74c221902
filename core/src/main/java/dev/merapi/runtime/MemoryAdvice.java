package dev.merapi.runtime;

/** A hint on how managed memory is used. It changes no result, and a device may ignore it. */
public enum MemoryAdvice {
    /** It is seldom written, so the host and the device may each keep a copy. */
    READ_MOSTLY,
    /** It should stay on the device. */
    PREFER_DEVICE,
    /** It should stay on the host. */
    PREFER_HOST,
    /** Takes back earlier advice. */
    NONE
}
