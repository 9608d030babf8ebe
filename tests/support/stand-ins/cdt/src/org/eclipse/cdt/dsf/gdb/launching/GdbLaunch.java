package org.eclipse.cdt.dsf.gdb.launching;

import org.eclipse.cdt.dsf.service.DsfSession;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.Launch;

public final class GdbLaunch extends Launch {
    private final DsfSession session = new DsfSession();

    GdbLaunch(ILaunchConfiguration configuration, String mode) {
        super(configuration, mode, null);
    }

    public DsfSession getSession() {
        return session;
    }
}
