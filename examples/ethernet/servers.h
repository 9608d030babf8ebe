/* The threads that serve the profile. Each waits at `priority`, so that a thread spinning below
 * that cannot starve it, and drops to the lowest for a while after every few packets or lines. */
#ifndef SERVERS_H
#define SERVERS_H

void start_servers(int priority);

#endif
