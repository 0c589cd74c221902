package dev.merapi.internal.spirv.math;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

/** The library at hard arguments, run as plain Java. The exact values are mpmath's, and the bounds OpenCL's. */
class LibraryAccuracyTest {
    private static void assertClose(double actual, double exact, int ulps) {
        assertThat(actual).isCloseTo(exact, within(ulps * Math.ulp(exact)));
    }

    @Test
    void theErrorFunctionsHoldTheirBoundFromTinyArgumentsToTheTail() {
        assertClose(SpecialFunctions.erf(1e-300), 1.1283791670955126e-300, 16);
        assertClose(SpecialFunctions.erf(0.49), 0.511668261188523, 16);
        assertClose(SpecialFunctions.erf(3.5), 0.9999992569016276, 16);
        assertClose(SpecialFunctions.erfc(0.5), 0.4795001221869535, 16);
        assertClose(SpecialFunctions.erfc(6.2), 1.816675617238127e-18, 16);
        assertClose(SpecialFunctions.erfc(26.5), 2.2109076642637343e-307, 16);
    }

    @Test
    void gammaHoldsItsBoundNearPolesAndOverflow() {
        assertClose(SpecialFunctions.tgamma(171.5), 9.4833675668248e+307, 16);
        assertClose(SpecialFunctions.tgamma(-170.25), -1.6938387496514192e-307, 16);
        assertClose(SpecialFunctions.tgamma(-9.000001), 2.7557257192458633, 16);
        assertClose(SpecialFunctions.tgamma(1e-200), 1e+200, 16);
        assertThat(SpecialFunctions.tgamma(11)).isEqualTo(3_628_800);
        assertThat(SpecialFunctions.tgamma(-3)).isNaN();
        assertThat(SpecialFunctions.lgamma(2)).isZero();
    }

    @Test
    void elementaryFunctionsHoldTheirBoundsWherePlainFormulasCancel() {
        assertClose(ElementaryFunctions.acosh(1.0000001), 0.0004472135919037347, 4);
        assertClose(ElementaryFunctions.acosh(1e300), 691.4686750787737, 4);
        assertClose(ElementaryFunctions.asinh(-1e-9), -1e-9, 4);
        assertClose(ElementaryFunctions.atanh(0.999999), 7.254328619247669, 5);
        assertClose(ElementaryFunctions.sinpi(1e14 + 0.25), 0.7071067811865476, 4);
        assertClose(ElementaryFunctions.cospi(0.4999999), 3.14159265368008e-07, 4);
        assertClose(ElementaryFunctions.tanpi(-2.4999), -3183.0987571114338, 6);
        assertClose(ElementaryFunctions.log2(1.0000001), 1.4426949695965583e-07, 3);
        assertClose(ElementaryFunctions.log2(Double.MIN_VALUE), -1074, 0);
        assertClose(ElementaryFunctions.rootn(1e300, 7), 7.19685673001152e+42, 16);
    }
}
