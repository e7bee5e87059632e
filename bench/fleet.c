#include "fleet.h"

#include "company.h"

fleet fleet_part(const fleet *whole, size_t first, size_t count)
{
    fleet part = *whole;
    part.count = count;
    memcpy(part.members, whole->members + first, count * sizeof *part.members);
    return part;
}

fleet fleet_sharing(const fleet *model, size_t count)
{
    fleet shared = *model;
    shared.kind = DEVICES_SHARED;
    shared.count = count;
    for (size_t i = 0; i < count; i++)
        shared.members[i] = (struct member){.gpu = model->members[0].gpu};
    return shared;
}

fleet fleet_slicing(const fleet *model, const int *multiprocessors, size_t count)
{
    fleet slices = fleet_sharing(model, count);
    slices.kind = DEVICES_SLICES;
    for (size_t i = 0; i < count; i++)
        slices.members[i].multiprocessors = (int16_t)multiprocessors[i];
    return slices;
}

bool fleet_has_real_gpus(const fleet *devices)
{
    return devices->kind != DEVICES_CPU && !devices->is_simulated;
}

static bool slices_are_alike(const fleet *slices)
{
    for (size_t i = 1; i < slices->count; i++)
        if (slices->members[i].multiprocessors != slices->members[0].multiprocessors)
            return false;
    return true;
}

uint32_t fleet_rank_count(const fleet *devices)
{
    return devices->count ? devices->members[devices->count - 1].rank + 1U : 1;
}

bool fleet_is_here(const fleet *devices)
{
    return launcher_rank() < fleet_rank_count(devices);
}

static selector_text selector_of(const fleet *devices)
{
    selector_text words = {""};
    const struct member *members = devices->members;
    if (devices->kind == DEVICES_CPU) {
        APPEND_TEXT(words.text, "cpu:%zu", devices->count);
    } else if (devices->kind == DEVICES_SHARED) {
        APPEND_TEXT(words.text, "%d,share:%zu", members->gpu, devices->count);
    } else if (devices->kind == DEVICES_GPUS) {
        for (size_t i = 0; i < devices->count; i++)
            APPEND_TEXT(words.text, "%s%d", i ? "," : "", members[i].gpu);
    } else if (slices_are_alike(devices)) {
        APPEND_TEXT(words.text, "%d,slices:%zux%d", members->gpu, devices->count,
                    members->multiprocessors);
    } else {
        APPEND_TEXT(words.text, "%d,slices:", members->gpu);
        for (size_t i = 0; i < devices->count; i++)
            APPEND_TEXT(words.text, "%s%d", i ? "+" : "", members[i].multiprocessors);
    }
    return words;
}

selector_text fleet_selector(const fleet *devices)
{
    const uint32_t rank = launcher_rank();
    fleet own = *devices;
    own.count = 0;
    for (size_t i = 0; i < devices->count; i++)
        if (devices->members[i].rank == rank)
            own.members[own.count++] = devices->members[i];
    return selector_of(&own);
}

static const char *plural_of(size_t count)
{
    return count == 1 ? "" : "s";
}

static devices_label label_across_ranks(const fleet *devices)
{
    const size_t count = devices->count;
    devices_label label = {.kind = devices->kind,
                           .is_simulated = devices->is_simulated,
                           .partitions = count,
                           .ranks = fleet_rank_count(devices)};
    for (size_t i = 0; i < count; i++) {
        label.nodes += devices->members[i].node == i;
        label.gpus += devices->kind != DEVICES_CPU && devices->members[i].physical_gpu == i;
    }
    if (label.kind == DEVICES_GPUS && label.gpus < count)
        label.kind = DEVICES_SHARED;
    APPEND_TEXT(label.description, "%s%zu ", devices->is_simulated ? "(simulated) " : "", count);
    if (label.kind == DEVICES_CPU)
        APPEND_TEXT(label.description, "CPU devices");
    else if (label.gpus == 1)
        APPEND_TEXT(label.description, "%s one %s",
                    label.kind == DEVICES_SLICES ? "slices of" : "partitions sharing",
                    devices->first_name);
    else
        APPEND_TEXT(label.description, "%s %zu GPUs",
                    label.kind == DEVICES_SLICES ? "slices of" : "partitions on", label.gpus);
    APPEND_TEXT(label.description, ", in %zu ranks on %zu node%s", label.ranks, label.nodes,
                plural_of(label.nodes));
    return label;
}

devices_label fleet_label(const fleet *devices)
{
    if (fleet_rank_count(devices) > 1)
        return label_across_ranks(devices);
    size_t count = devices->count;
    const char *plural = plural_of(count);
    devices_label label = {
        .kind = devices->kind, .is_simulated = devices->is_simulated, .partitions = count};
    APPEND_TEXT(label.description, "%s", devices->is_simulated ? "(simulated) " : "");
    if (devices->kind == DEVICES_CPU) {
        APPEND_TEXT(label.description, "%zu CPU device%s", count, plural);
    } else if (devices->kind == DEVICES_GPUS) {
        APPEND_TEXT(label.description, "%zu GPU%s (CUDA %s)", count, plural,
                    selector_of(devices).text);
    } else if (devices->kind == DEVICES_SHARED) {
        APPEND_TEXT(label.description, "%zu %s one %s", count,
                    count == 1 ? "partition on" : "partitions sharing", devices->first_name);
    } else {
        APPEND_TEXT(label.description, "%zu slice%s of one %s, with ", count, plural,
                    devices->first_name);
        bool alike = slices_are_alike(devices);
        for (size_t i = 0; i < (alike ? 1 : count); i++)
            APPEND_TEXT(label.description, "%s%d", i ? "+" : "",
                        devices->members[i].multiprocessors);
        APPEND_TEXT(label.description, " SMs%s", alike && count > 1 ? " each" : "");
    }
    return label;
}

bool fleet_open(const fleet *devices, cleave_context_desc desc, cleave_context **context)
{
    *context = NULL;
    if (!fleet_is_here(devices))
        return true;
    if (fleet_rank_count(devices) > 1)
        desc.ranks = company_ranks();
    selector_text selector = fleet_selector(devices);
    desc.devices = selector.text;
    desc.split = CLEAVE_SPLIT_ALWAYS;
    return SUCCEEDS(cleave_context_create(&desc, context));
}
