package rtgprof.eclipse.settings;

import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where to fetch from. The host and port are as typed, so see {@link #problem}. */
public record Connection(Transport transport, String host, String port) {
    static final Connection DEFAULT = new Connection(Transport.GDB, "", Transport.TFTP.usualPort);
    static final String TRANSPORT = "transport";

    private static final String HOST = "host";
    private static final String PORT = "port";
    private static final int LAST_PORT = 65535;
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final String IPV4 = OCTET + "(\\." + OCTET + "){3}";
    private static final String IPV6 = "(\\p{XDigit}{0,4}:){2,7}(\\p{XDigit}{0,4}|" + IPV4 + ")";
    private static final String NAME = "(?![\\d.]+$)\\w[\\w.-]{0,252}";
    private static final Pattern ANY_HOST =
            Pattern.compile(String.join("|", IPV4, IPV6, "\\[" + IPV6 + "]", NAME));

    /** `store` gives the value for a key and a default. */
    static Connection read(BinaryOperator<String> store) {
        String name = store.apply(TRANSPORT, "");
        return new Connection(
                Stream.of(Transport.values()).filter(each -> each.name().equals(name)).findAny()
                        .orElse(DEFAULT.transport),
                store.apply(HOST, DEFAULT.host), store.apply(PORT, DEFAULT.port));
    }

    Map<String, String> values() {
        return Map.of(TRANSPORT, transport.name(), HOST, host, PORT, port);
    }

    public Optional<String> problem() {
        if (!transport.needsAddress()) {
            return Optional.empty();
        }
        if (host.isEmpty()) {
            return Optional.of("Enter the host's name or address.");
        }
        if (!ANY_HOST.matcher(host).matches()) {
            return Optional.of("'" + host + "' is not a host name or address.");
        }
        if (!port.matches("[1-9]\\d{0,4}") || Integer.parseInt(port) > LAST_PORT) {
            return Optional.of("The port must be a number from 1 to " + LAST_PORT + ".");
        }
        return Optional.empty();
    }

    /** The target as the rtgprof command takes it. */
    public String address() {
        boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
        return transport.scheme + "://" + (bareIpv6 ? "[" + host + "]" : host) + ":" + port;
    }
}
