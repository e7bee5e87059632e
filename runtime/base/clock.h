#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

/* Seconds on a monotonic clock. */
double clock_seconds(void);

/* For the rest of the process, waits spin as CUDA's own do, since no work needs their cores. */
void clock_allow_long_spins(void);
double clock_spin_seconds(double usual);

/* Paces a polling loop that began at `started`: it spins at first, then sleeps for a small part of
 * the time waited so far, so that a long wait neither burns a core nor ends late. */
void clock_pause_since(double started);

#endif
