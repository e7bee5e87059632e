#include "base/error.h"
#include "interpreter/machine.h"

#include <stdarg.h>

static void describe_place(const ptx_module *source, const ptx_instruction *instruction, char *text,
                           size_t room)
{
    const char *file =
        instruction->source.line ? ptx_file_name(source, instruction->source.file) : NULL;
    if (file)
        snprintf(text, room, " (%s:%u)", file, instruction->source.line);
    else
        snprintf(text, room, " (line %u of the PTX)", instruction->line);
}

void fault_record(const warp *w, const op *o, unsigned lane, const char *format, ...)
{
    char what[ERROR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);

    const machine *m = w->machine;
    char place[1024] = "";
    if (o && o->instruction)
        describe_place(m->kernel->module->source, o->instruction, place, sizeof place);
    const uint32_t *offset = m->launch->block_offset;
    error_record("block (%u,%u,%u), thread (%u,%u,%u) %s%s", m->block[0] + offset[0],
                 m->block[1] + offset[1], m->block[2] + offset[2],
                 (unsigned)w->thread[0].lane[lane], (unsigned)w->thread[1].lane[lane],
                 (unsigned)w->thread[2].lane[lane], what, place);
}
