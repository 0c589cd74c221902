/**
 * Classes as the JVM sees them: their files, fields, methods and lambdas, and the refusal of code. Uses no other part
 * of the front end.
 */
@NullMarked
package dev.merapi.internal.bytecode.classfile;

import org.jspecify.annotations.NullMarked;
