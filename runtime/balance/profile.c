#include "balance/profile.h"

#include <math.h>

void profile_create(work_profile *profile, arena *memory, uint32_t partitions)
{
    *profile = (work_profile){.partitions = partitions};
    for (size_t i = 0; i < PROFILE_ROUNDS; i++)
        profile->cuts[i] = ARENA_NEW(memory, profile_point, partitions + 1);
}

void profile_add(work_profile *profile, const double *shares, const double *work)
{
    uint32_t count = profile->partitions;
    profile_point *cuts = profile->cuts[profile->rounds++ % PROFILE_ROUNDS];
    for (uint32_t p = 0; p < count; p++)
        cuts[p + 1] = (profile_point){cuts[p].place + shares[p], cuts[p].work + work[p]};
    for (uint32_t p = 1; p <= count; p++)
        cuts[p].work /= cuts[count].work;
}

/* Between the nearest points on either side. One that disagrees with newer ones is passed over. */
static double place_of(const work_profile *profile, double work)
{
    profile_point low = {0, 0};
    profile_point high = {1, 1};
    for (uint32_t age = 0; age < PROFILE_ROUNDS && age < profile->rounds; age++) {
        const profile_point *cuts = profile->cuts[(profile->rounds - 1 - age) % PROFILE_ROUNDS];
        for (const profile_point *cut = cuts + 1; cut < cuts + profile->partitions; cut++)
            if (cut->place > low.place && cut->place < high.place && cut->work > low.work &&
                cut->work < high.work)
                *(cut->work <= work ? &low : &high) = *cut;
    }
    return low.place + (high.place - low.place) * (work - low.work) / (high.work - low.work);
}

void profile_divide(const work_profile *profile, const double *parts, double *shares)
{
    double work = 0;
    double start = 0;
    for (uint32_t p = 0; p < profile->partitions; p++) {
        work += parts[p];
        shares[p] = fmax(place_of(profile, work) - start, 0);
        start += shares[p];
    }
}
