/**
 * What a binary declares: its instructions, types, variables and functions, read, checked and linked. It builds no IR,
 * and uses no other part of the SPIR-V front end.
 */
@NullMarked
package dev.merapi.internal.spirv.module;

import org.jspecify.annotations.NullMarked;
