package org.eclipse.cdt.dsf.gdb.launching;

import java.io.IOException;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.Status;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.model.IStreamsProxy;
import org.eclipse.debug.core.model.LaunchConfigurationDelegate;
import org.eclipse.debug.core.model.RuntimeProcess;

/** Starts a real GDB on `standin.symbols`, and gives it the MI commands in `standin.commands`. */
public final class Delegate extends LaunchConfigurationDelegate {
    @Override
    public ILaunch getLaunch(ILaunchConfiguration configuration, String mode) {
        return new GdbLaunch(configuration, mode);
    }

    @Override
    public void launch(ILaunchConfiguration configuration, String mode, ILaunch launch,
            IProgressMonitor monitor) throws CoreException {
        try {
            Process gdb = new ProcessBuilder("gdb-multiarch", "-nx", "--interpreter=mi2",
                    configuration.getAttribute("standin.symbols", "")).start();
            ((GdbLaunch) launch).getSession().start(gdb,
                    configuration.getAttribute("standin.commands", "").lines().toList());
            new RuntimeProcess(launch, gdb, "gdb-multiarch", null) {
                @Override
                protected IStreamsProxy createStreamsProxy() {
                    return null;
                }
            };
        } catch (IOException failed) {
            throw new CoreException(Status.error("Cannot start GDB", failed));
        }
    }
}
