package dev.merapi.runtime;

import dev.merapi.internal.runtime.GraphRecorder;

/** Takes the commands and algorithms of a {@link Graph}. It works only until {@link Context#record} returns. */
public sealed interface Recorder extends Commands permits GraphRecorder {}
