package org.eclipse.cdt.dsf.debug.service.command;

import org.eclipse.cdt.dsf.concurrent.DataRequestMonitor;
import org.eclipse.cdt.dsf.mi.service.command.commands.MIInterpreterExecConsole;

public interface ICommandControlService {
    Object getContext();

    void queueCommand(MIInterpreterExecConsole command, DataRequestMonitor request);
}
