package org.eclipse.cdt.dsf.concurrent;

import java.util.concurrent.Executor;
import org.eclipse.core.runtime.IStatus;

public final class DataRequestMonitor {
    private final Executor executor;
    private Object data;
    private IStatus status;

    public DataRequestMonitor(Executor executor, DataRequestMonitor parent) {
        this.executor = executor;
    }

    public void done(Object result, IStatus outcome) {
        data = result;
        status = outcome;
        executor.execute(() -> { });
    }

    public Object getData() {
        return data;
    }

    public IStatus getStatus() {
        return status;
    }
}
