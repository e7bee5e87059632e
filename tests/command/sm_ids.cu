// Marks the multiprocessor that each block runs on, and lingers so that blocks spread over all.
extern "C" __global__ void mark_multiprocessor(unsigned char *seen)
{
    unsigned id;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    seen[id] = 1;
    __nanosleep(20000);
}
