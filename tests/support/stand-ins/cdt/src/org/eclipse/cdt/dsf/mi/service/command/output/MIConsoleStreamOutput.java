package org.eclipse.cdt.dsf.mi.service.command.output;

public record MIConsoleStreamOutput(String getString) {
}
