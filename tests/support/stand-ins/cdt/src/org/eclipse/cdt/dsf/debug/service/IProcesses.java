package org.eclipse.cdt.dsf.debug.service;

import org.eclipse.cdt.dsf.concurrent.DataRequestMonitor;

public interface IProcesses {
    void getProcessesBeingDebugged(Object context, DataRequestMonitor request);
}
