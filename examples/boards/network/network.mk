# lwIP, the LAN9118 driver and the profiler's adapter. LWIP names lwIP's source tree.

NETWORK_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
NETWORK_CPPFLAGS := -I$(NETWORK_DIR) -isystem $(LWIP)/src/include -I$(RTGPROF_ROOT)
LWIP_SOURCES := $(patsubst %,$(LWIP)/src/%.c,netif/ethernet \
    $(addprefix core/,def inet_chksum init ip mem memp netif pbuf timeouts udp) \
    $(addprefix core/ipv4/,etharp ip4 ip4_addr))
NETWORK_SOURCES := $(LWIP_SOURCES) $(NETWORK_DIR)/lan9118.c $(NETWORK_DIR)/network.c
