package org.eclipse.cdt.dsf.debug.service;

import org.eclipse.cdt.dsf.concurrent.DataRequestMonitor;

public interface IRunControl {
    boolean isSuspended(Object context);

    boolean isStepping(Object context);

    void suspend(Object context, DataRequestMonitor request);

    void resume(Object context, DataRequestMonitor request);

    void getExecutionData(Object context, DataRequestMonitor request);
}
