package rtgprof.eclipse.target;

import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.OperationCanceledException;
import org.eclipse.debug.core.ILaunch;
import rtgprof.eclipse.tool.Plugin;

/** The GDB of a CDT launch. Most GDB servers take one client, and this is it. */
final class CdtDebugger {
    private static final long HALT_SECONDS = 30;
    private static final long POLL_NANOSECONDS = TimeUnit.MILLISECONDS.toNanos(5);
    /** How CDT names a stop that an interrupt caused. */
    private static final Set<String> INTERRUPTED = Set.of("SIGNAL", "USER_REQUEST", "UNKNOWN");

    private final DsfSession session;
    private final Object commands;
    private final Object runControl;
    private final Object gdb;
    private final Object process;

    CdtDebugger(ILaunch launch) throws CoreException {
        session = new DsfSession(launch);
        commands = session.service("debug.service.command.ICommandControlService");
        runControl = session.service("debug.service.IRunControl");
        gdb = session.ask(commands, "getContext");
        Object[] processes = (Object[]) session.request(
                session.service("debug.service.IProcesses"), "getProcessesBeingDebugged", gdb);
        if (processes.length == 0) {
            throw Plugin.failure("GDB is not connected to a target.");
        }
        process = processes[0];
    }

    /**
     * Returns what the last command prints. A running target is halted for them, and resumed even
     * after an error. Cancelling waits for the command in hand, which GDB cannot abandon.
     */
    String runHalted(List<String> lines, IProgressMonitor monitor) throws CoreException {
        boolean resume = !isHalted() && halt();
        try {
            String said = "";
            for (String line : lines) {
                if (monitor.isCanceled()) {
                    throw new OperationCanceledException();
                }
                said = run(line);
            }
            return said;
        } finally {
            if (resume && isHalted()) {
                session.request(runControl, "resume", process);
            }
        }
    }

    private boolean isHalted() throws CoreException {
        return (Boolean) session.ask(runControl, "isSuspended", process);
    }

    /** False if the target met a breakpoint first: the user wants it to stay there. */
    private boolean halt() throws CoreException {
        if ((Boolean) session.ask(runControl, "isStepping", process)) {
            throw Plugin.failure("The target is in the middle of a step, which halting it would "
                    + "abandon. Try again when the step has ended.");
        }
        try {
            session.request(runControl, "suspend", process);
        } catch (CoreException refused) {
            if (isHalted()) {
                return false;
            }
            throw refused;
        }
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(HALT_SECONDS);
        while (!isHalted()) {
            if (System.nanoTime() - deadline > 0) {
                throw Plugin.failure("The target did not halt within " + HALT_SECONDS + " s.");
            }
            LockSupport.parkNanos(POLL_NANOSECONDS);
        }
        return wasInterrupted();
    }

    private boolean wasInterrupted() {
        try {
            Object stop = session.request(runControl, "getExecutionData", process);
            Object reason = DsfSession.call(stop, "getStateChangeReason");
            return reason == null || INTERRUPTED.contains(reason.toString());
        } catch (CoreException noReason) {
            // In non-stop mode, only threads have one.
            return true;
        }
    }

    private String run(String line) throws CoreException {
        Object result = session.request(commands, "queueCommand",
                session.create("mi.service.command.commands.MIInterpreterExecConsole", gdb, line));
        Class<?> printed = session.type("mi.service.command.output.MIConsoleStreamOutput");
        StringBuilder said = new StringBuilder();
        for (Object record : (Object[]) DsfSession.call(DsfSession.call(result, "getMIOutput"),
                "getMIOOBRecords")) {
            if (printed.isInstance(record)) {
                said.append(DsfSession.call(record, "getString"));
            }
        }
        return said.toString();
    }
}
