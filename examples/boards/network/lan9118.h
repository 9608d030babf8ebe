/* The MPS2's Ethernet controller, as far as the emulator needs it: the PHY is left as it starts. */
#ifndef LAN9118_H
#define LAN9118_H

#include <lwip/netif.h>
#include <stdbool.h>

/* For netif_add(). */
err_t lan9118_init(struct netif *interface);

/* Passes one received frame to lwIP. False if there was none. */
bool lan9118_receive(struct netif *interface);

/* While on, ETHERNET_IRQ is raised by each frame that arrives. */
void lan9118_set_interrupt(bool on);

#endif
