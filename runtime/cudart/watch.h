/* The stand-in's one call into the library that `cleave run` preloads beside it. */
#ifndef CUDART_WATCH_H
#define CUDART_WATCH_H

/* Says that this process uses the stand-in. It is NULL where nothing watches. */
__attribute__((weak)) void cleave_watch_arm(void);

#endif
