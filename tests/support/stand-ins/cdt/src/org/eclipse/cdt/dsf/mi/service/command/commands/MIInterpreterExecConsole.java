package org.eclipse.cdt.dsf.mi.service.command.commands;

public record MIInterpreterExecConsole(Object context, String line) {
}
