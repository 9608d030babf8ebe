/* profile_on() starts the threads that serve the profile. They wait at this priority, so that a
 * thread spinning below it cannot starve them, and drop to the lowest after every few packets or
 * lines. */
#ifndef SERVERS_H
#define SERVERS_H

#define SERVER_PRIORITY 4

#endif
