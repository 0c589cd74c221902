package dev.merapi.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.Raster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriter;
import javax.imageio.stream.FileImageOutputStream;
import javax.imageio.stream.ImageOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExamplesTest {
    @TempDir
    Path folder;

    private Shell.Outcome example(Object... nameAndArguments) {
        return Shell.in(folder).java(nameAndArguments);
    }

    @Test
    void quickstartNamesItsDeviceAndGetsJavasAnswer() {
        double exposure = LongStream.range(0, 1_000_000)
                .filter(i -> i % 13 > 10)
                .mapToDouble(i -> i % 400 * 0.25 * (i % 13))
                .sum();
        assertThat(example("Quickstart").output())
                .contains("(cpu)", String.format(Locale.ROOT, "%.2f", exposure), "price=99.75, quantity=12]");
    }

    @ParameterizedTest
    @MethodSource(Gpus.WITH_CPU)
    void optionPricingIsWithinThreeStandardErrorsOfBlackScholes(String device) {
        double[] figures = Shell.in(folder)
                .on(device)
                .java("OptionPricing", 1_000_000)
                .output()
                .lines()
                .skip(1)
                .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(':') + 1)))
                .toArray();
        assertThat(figures[2]).isCloseTo(8.0214, within(1e-4));
        assertThat(figures[1]).isBetween(0.01, 0.02);
        assertThat(figures[0]).isCloseTo(figures[2], within(3 * figures[1]));
        example("OptionPricing", "-5").assertOneLineError("number of paths");
    }

    @ParameterizedTest
    @MethodSource(Gpus.WITH_CPU)
    void conjugateGradientFindsItsKnownSolutionByReplayAndByPlainCalls(String device) {
        assertThat(Shell.in(folder).on(device).java("ConjugateGradient", 24).output())
                .contains("576 unknowns", "by replay", "by plain calls", "The answer is right");
        example("ConjugateGradient", "1").assertOneLineError("side");
    }

    @ParameterizedTest
    @MethodSource(Gpus.WITH_CPU)
    void attentionAgreesWithTheSameInDoubles(String device) {
        assertThat(Shell.in(folder).on(device).java("Attention", 2, 256).output())
                .contains("2 heads of length 256", "The answer is right");
        example("Attention", 1, 100).assertOneLineError("multiple of 128");
    }

    @Test
    void blurSpreadsAPointAsAGaussianAndClearPixelsLendNoColour() throws IOException {
        BufferedImage image = new BufferedImage(31, 17, BufferedImage.TYPE_INT_ARGB);
        for (int i = 0; i < 31 * 17; i++) image.setRGB(i % 31, i / 31, 0x00ff0000);
        image.setRGB(20, 8, 0xff0000ff);
        ImageIO.write(image, "png", folder.resolve("a point.PNG").toFile());
        example("Blur", "a point.PNG", "out.png", 2).output();
        BufferedImage blurred = ImageIO.read(folder.resolve("out.png").toFile());
        double total = 1 + 2 * Math.exp(-0.5) + 2 * Math.exp(-2);
        for (int i = 0; i < 31 * 17; i++) {
            int dx = i % 31 - 20;
            int dy = i / 31 - 8;
            double weight = Math.max(Math.abs(dx), Math.abs(dy)) > 2
                    ? 0
                    : Math.exp(-0.5 * (dx * dx + dy * dy)) / (total * total);
            assertThat((double) (blurred.getRGB(i % 31, i / 31) >>> 24)).isCloseTo(255 * weight, within(1.0));
            assertThat(blurred.getRGB(i % 31, i / 31) & 0xff0000).isZero();
        }
    }

    @Test
    void blurKeepsAGreyJpegsBrightnessAndNamesBadFiles() throws IOException {
        BufferedImage image = new BufferedImage(3, 40, BufferedImage.TYPE_BYTE_GRAY);
        for (int i = 0; i < 120; i++) image.getRaster().setSample(i % 3, i / 3, 0, 100);
        ImageIO.write(image, "jpeg", folder.resolve("grey.jpg").toFile());
        example("Blur", "grey.jpg", "out.JPEG").output();
        assertThat(ImageIO.read(folder.resolve("out.JPEG").toFile()).getRGB(1, 20) & 255)
                .isCloseTo(100, within(2));

        Files.writeString(folder.resolve("text.png"), "no picture");
        Files.write(folder.resolve("cut.jpg"), Arrays.copyOf(Files.readAllBytes(folder.resolve("grey.jpg")), 40));
        example("Blur", "text.png", "out.png").assertOneLineError("text.png is not a PNG");
        example("Blur", "cut.jpg", "out.png").assertOneLineError("cut.jpg is damaged");
        example("Blur", "absent.png", "out.png").assertOneLineError("absent.png");
        example("Blur", "grey.jpg", "out.gif").assertOneLineError(".png");
    }

    @Test
    void blurKeepsTheGreysOfAPngWithAlpha() throws IOException {
        BufferedImage image = ImageTypeSpecifier.createGrayscale(8, DataBuffer.TYPE_BYTE, false, false)
                .createBufferedImage(3, 3);
        for (int i = 0; i < 9; i++) image.getRaster().setPixel(i % 3, i / 3, new int[] {100, 255});
        ImageIO.write(image, "png", folder.resolve("grey.png").toFile());
        example("Blur", "grey.png", "out.png").output();
        assertThat(ImageIO.read(folder.resolve("out.png").toFile()).getRGB(1, 1))
                .isEqualTo(0xff646464);
    }

    @Test
    void blurRefusesHalfAJpegAndKeepsAFileThatItCannotReplace() throws IOException {
        BufferedImage noise = new BufferedImage(64, 64, BufferedImage.TYPE_INT_RGB);
        noise.setRGB(0, 0, 64, 64, new SplittableRandom(1).ints(64 * 64).toArray(), 0, 64);
        Path jpeg = folder.resolve("noise.jpg");
        ImageIO.write(noise, "jpeg", jpeg.toFile());
        byte[] whole = Files.readAllBytes(jpeg);
        Files.write(folder.resolve("half.jpg"), Arrays.copyOf(whole, whole.length / 2));
        example("Blur", "half.jpg", "out.png").assertOneLineError("half.jpg is damaged");

        BufferedImage tooWideForJpeg = new BufferedImage(70_000, 1, BufferedImage.TYPE_INT_RGB);
        ImageIO.write(tooWideForJpeg, "png", folder.resolve("wide.png").toFile());
        example("Blur", "wide.png", "noise.jpg", 1).assertOneLineError("cannot be written");
        assertThat(jpeg).hasBinaryContent(whole);
    }

    @Test
    void blurRefusesAJpegInCmyk() throws IOException {
        // A JPEG of four channels and no marker that says otherwise is CMYK.
        Raster inks = Raster.createInterleavedRaster(DataBuffer.TYPE_BYTE, 8, 8, 4, null);
        ImageWriter writer = ImageIO.getImageWritersByFormatName("jpeg").next();
        try (ImageOutputStream out =
                new FileImageOutputStream(folder.resolve("print.jpg").toFile())) {
            writer.setOutput(out);
            writer.write(new IIOImage(inks, null, null));
        } finally {
            writer.dispose();
        }
        example("Blur", "print.jpg", "out.png").assertOneLineError("print.jpg is in CMYK", "convert it to RGB");
        assertThat(folder.resolve("out.png")).doesNotExist();
    }

    private Path fvecs(String name, List<float[]> vectors) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(vectors.stream()
                        .mapToInt(vector -> 4 + 4 * vector.length)
                        .sum())
                .order(ByteOrder.LITTLE_ENDIAN);
        for (float[] vector : vectors) {
            bytes.putInt(vector.length);
            for (float component : vector) bytes.putFloat(component);
        }
        return Files.write(folder.resolve(name), bytes.array());
    }

    @ParameterizedTest
    @MethodSource(Gpus.WITH_CPU)
    void nearestNeighboursAgreesWithAPlainSearchTiesIncluded(String device) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        Supplier<float[]> vector = () -> new float[] {
            random.nextInt(9), random.nextInt(9), random.nextInt(9), random.nextInt(9), -random.nextInt(9)
        };
        List<float[]> base = Stream.generate(vector).limit(5000).toList();
        List<float[]> queries = Stream.generate(vector).limit(7).toList();
        Stream<String> expected = queries.stream()
                .map(query -> IntStream.range(0, base.size())
                        .boxed()
                        .sorted(Comparator.comparingDouble(i -> IntStream.range(0, 5)
                                .mapToDouble(axis -> Math.pow(base.get(i)[axis] - query[axis], 2))
                                .sum()))
                        .limit(10)
                        .map(String::valueOf)
                        .collect(Collectors.joining(" ")));
        assertThat(Shell.in(folder)
                        .on(device)
                        .java("NearestNeighbours", fvecs("base", base), fvecs("queries", queries), 10)
                        .output()
                        .lines())
                .isEqualTo(expected.toList());
    }

    @Test
    void nearestNeighboursNamesBadFiles() throws IOException {
        Path good = fvecs("good", List.of(new float[3]));
        example("NearestNeighbours", fvecs("empty", List.of()), good, 1).assertOneLineError("holds no vector");
        example("NearestNeighbours", Files.writeString(folder.resolve("text"), "1.0,2.0\r\n"), good, 1)
                .assertOneLineError(".fvecs format");
        example("NearestNeighbours", fvecs("mixed", List.of(new float[3], new float[1], new float[1])), good, 1)
                .assertOneLineError("vector 1");
        example("NearestNeighbours", good, fvecs("other", List.of(new float[2])), 1)
                .assertOneLineError("3 dimensions");
    }

    @Test
    void cublasSaysThatItNeedsAnNvidiaGpu() {
        example("Cublas").assertOneLineError("NVIDIA GPU");
    }

    @Test
    void cublasMultipliesMerapisVectors() {
        String library = System.getenv("MERAPI_TEST_CUBLAS");
        assumeTrue(library != null, "needs an NVIDIA GPU, and MERAPI_TEST_CUBLAS set to the path of libcublas.so");
        assertThat(Shell.in(folder)
                        .with("MERAPI_DEVICE", "cuda")
                        .java("Cublas", library)
                        .output())
                .contains("agree");
    }
}
