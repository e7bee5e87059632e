#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

/* Seconds on a monotonic clock. */
double clock_seconds(void);

/* Paces a polling loop that began at `started`: it spins at first, then sleeps for a small part of
 * the time waited so far, so that a long wait neither burns a core nor ends late. */
void clock_pause_since(double started);

#endif
