package dev.merapi.cli;

import dev.merapi.error.ComputeException;
import dev.merapi.runtime.Context;
import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The command line's entry. */
@Command(
        name = "merapi",
        description = "Runs Java lambdas and SPIR-V on GPUs and CPUs.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Merapi.Version.class,
        subcommands = {
            RunCommand.class,
            DevicesCommand.class,
            InspectCommand.class,
            CodeCommand.class,
            BenchCommand.class
        })
public final class Merapi {
    private Merapi() {}

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"merapi " + Context.class.getPackage().getImplementationVersion()};
        }
    }

    /** Runs one command. The status is 2 for a wrong command line, and 1 for any other failure. */
    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        CommandLine merapi = new CommandLine(new Merapi()).setExpandAtFiles(false);
        merapi.getSubcommands()
                .forEach((name, command) -> command.setStopAtPositional(name.equals("run") || name.equals("code")));
        merapi.setParameterExceptionHandler((e, _) -> {
            CommandLine command = e.getCommandLine();
            complain(
                    command,
                    e.getMessage() + "; see '" + command.getCommandSpec().qualifiedName() + " --help'");
            return CommandLine.ExitCode.USAGE;
        });
        merapi.setExecutionExceptionHandler((e, command, _) -> {
            switch (e) {
                case Mistake _, ComputeException _ -> complain(command, String.valueOf(e.getMessage()));
                case IOException _ -> complain(command, e.toString());
                default -> throw e;
            }
            return CommandLine.ExitCode.SOFTWARE;
        });
        return merapi;
    }

    private static void complain(CommandLine command, String message) {
        command.getErr().println("merapi: " + message.strip().replaceAll("\\s*\\R\\s*", " "));
    }
}
