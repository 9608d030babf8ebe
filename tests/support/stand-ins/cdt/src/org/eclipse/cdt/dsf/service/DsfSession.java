package org.eclipse.cdt.dsf.service;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

public final class DsfSession {
    static final Map<String, Gdb> SERVICES = new ConcurrentHashMap<>();

    private final String id = UUID.randomUUID().toString();
    private final Executor executor =
            Executors.newSingleThreadExecutor(work -> new Thread(work, Gdb.EXECUTOR_THREAD));

    public void start(Process process, List<String> commands) {
        Gdb gdb = new Gdb(process, executor);
        commands.forEach(gdb::complete);
        SERVICES.put(id, gdb);
    }

    public String getId() {
        return id;
    }

    public Executor getExecutor() {
        return executor;
    }
}
